//! The studio: a gallery, an editor and the living world, served to a browser on this machine.
//!
//! Each request brings the text that it is about. The server keeps only slow results that a later build may need again,
//! and the creatures of Play mode.

mod builds;
mod folder;
mod http;
mod input;
mod overlay;
mod page;
mod pick;
mod play;
mod preview;
mod relay;
mod report;
mod requests;
mod routes;
mod store;
mod studio;
mod text;
mod vary;
mod vendor;
mod words;

use std::io;
use std::net::TcpListener;
use std::sync::Arc;

use crate::base::cache::Cache;
use crate::base::diag::{Diagnostic, Result};
use folder::Folder;
use relay::listen;
pub use studio::Config;
use studio::Studio;

/// The usual port of the built-in creatures. Each folder has one of the next thousand.
const PORT: u16 = 23_000;

/// Bytes of painted meshes that are kept for later builds.
const CACHED: usize = 128 << 20;

/// A studio that is listening, but not yet answering.
pub struct Server {
    listener: TcpListener,
    studio: Studio,
}

impl Server {
    /// Checks the path and takes a port on the loopback interface.
    pub fn bind(config: Config) -> Result<Self> {
        let folder = Folder::open(config.path.as_deref(), &config.limits)?;
        let listener = match config.port {
            Some(port) => listen(port).map_err(|fault| {
                Diagnostic::error(format!("cannot listen on port {port}: {fault}"))
                    .hint("choose another, or leave out `--port` to take a free one")
            })?,
            None => {
                let usual = usual_port(&folder);
                (usual..usual + 50)
                    .find_map(|port| listen(port).ok())
                    .map_or_else(|| listen(0), Ok)
                    .map_err(cannot_listen)?
            }
        };
        let port = listener.local_addr().map_err(cannot_listen)?.port();
        let cache = Arc::new(Cache::new(CACHED));
        let (builds, sessions, vendor) = <_>::default();
        Ok(Self { listener, studio: Studio { config, port, folder, builds, cache, sessions, vendor } })
    }

    /// The address to open in a browser.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/", self.studio.port)
    }

    /// Answers requests until the process ends.
    pub fn run(self) -> Result<()> {
        Ok(requests::serve(&self.listener, &self.studio).map_err(cannot_listen)?)
    }
}

/// A folder gets the same port each time, whatever else is served, so that open tabs and bookmarks find it again.
fn usual_port(folder: &Folder) -> u16 {
    if folder.chosen {
        PORT + 1 + (folder::checksum(folder.root.as_os_str().as_encoded_bytes()) % 1000) as u16
    } else {
        PORT
    }
}

fn cannot_listen(fault: io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot listen on the loopback interface: {fault}"))
}
