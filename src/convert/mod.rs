//! Lparser and Fractint files → `.lsys`.

use crate::diag::{Diagnostic, Result};
use crate::input::Options;
use crate::job::Job;

/// The text of an `.lsys` file that draws what the Lparser or Fractint file `name` does.
pub fn convert(_name: &str, _bytes: &[u8], _options: &Options, _job: &Job) -> Result<String> {
    Err(Diagnostic::error("files cannot be converted yet").into())
}
