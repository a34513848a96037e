//! A model that grows from its axiom.

use crate::diag::{Diagnostic, Result};
use crate::input::Options;
use crate::job::Job;
use crate::scene::{Form, Scene};

/// A world in which the model of the file `name` grows for `seconds`, lives as long again, and starts over.
pub fn scene(_name: &str, _bytes: &[u8], _options: &Options, _seconds: f64, _form: Form, _job: &Job) -> Result<Scene> {
    Err(Diagnostic::error("models cannot grow yet").into())
}
