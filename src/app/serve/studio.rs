//! What every request shares.

use std::path::PathBuf;
use std::sync::Arc;

use super::folder::Folder;
use super::play::Sessions;
use super::{builds, vendor};
use crate::Options;
use crate::base::cache::Cache;
use crate::base::limits::Limits;
use crate::output::export::Templates;

/// What to serve, and how to build it.
#[derive(Default)]
pub struct Config {
    /// A folder, a file or the name of a built-in creature. With none, the built-in creatures are served.
    pub path: Option<PathBuf>,
    /// With none, the folder's usual port is taken, or else the next that is free.
    pub port: Option<u16>,
    /// Its `includes` are replaced by ones that stay inside the folder.
    pub options: Options,
    /// The limits of every build.
    pub limits: Limits,
    /// What worlds are written with.
    pub templates: Templates,
}

/// What every request shares.
pub struct Studio {
    pub config: Config,
    pub port: u16,
    pub folder: Folder,
    pub builds: builds::Builds,
    pub cache: Arc<Cache>,
    pub sessions: Sessions,
    pub vendor: vendor::Vendor,
}
