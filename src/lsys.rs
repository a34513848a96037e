//! An `.lsys` file, from bytes to a rig.

use crate::diag::{Diagnostic, Result};
use crate::input::{Drawing, Options};
use crate::job::Job;

/// Reads, derives and draws the file `name`.
pub fn draw(_name: &str, _bytes: &[u8], _options: &Options, _job: &Job) -> Result<Drawing> {
    Err(Diagnostic::error("this kind of file cannot be read yet").into())
}

/// The derived string of the file `name`.
pub fn expand(_name: &str, _bytes: &[u8], _options: &Options, _job: &Job) -> Result<String> {
    Err(Diagnostic::error("this kind of file cannot be read yet").into())
}
