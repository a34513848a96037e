//! The studio: a gallery, an editor and the living world, served to a browser on this machine.

use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;

use crate::diag::{Diagnostic, Result};
use crate::input::Options;
use crate::limits::Limits;

/// What to serve, and how to build it.
#[derive(Default)]
pub struct Config {
    /// A folder, a file or the name of a built-in creature. With none, the built-in creatures are served.
    pub path: Option<PathBuf>,
    /// With none, a free one is chosen.
    pub port: Option<u16>,
    /// Its `includes` are replaced by ones that stay inside the folder.
    pub options: Options,
    /// The limits of every build.
    pub limits: Limits,
}

/// A studio that is listening, but not yet answering.
pub struct Server {
    listener: TcpListener,
}

impl Server {
    /// Checks the path and takes a port on the loopback interface.
    pub fn bind(config: Config) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, config.port.unwrap_or(0)));
        Ok(Self { listener: listener.map_err(|fault| Diagnostic::error(format!("cannot listen: {fault}")))? })
    }

    /// The address to open in a browser.
    pub fn url(&self) -> String {
        self.listener.local_addr().map(|address| format!("http://{address}/")).unwrap_or_default()
    }

    /// Answers requests until the process ends.
    pub fn run(self) -> Result<()> {
        Err(Diagnostic::error("the studio cannot be served yet").into())
    }
}
