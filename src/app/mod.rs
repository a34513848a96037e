//! The command, the studio and the language server: the only code that touches files, sockets or the clock.

#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod files;
pub mod finder;
#[doc(hidden)]
pub mod lsp;
mod serve;
