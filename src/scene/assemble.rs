//! Rig and clip → scene.

use super::{Form, Scene};
use crate::diag::{Diagnostic, Result};
use crate::job::Job;
use crate::motion::Clip;
use crate::rig::Rig;

/// Meshes a rig and bakes its clip.
pub fn assemble(_rig: &Rig, _clip: &Clip, _form: Form, _job: &Job) -> Result<Scene> {
    Err(Diagnostic::error("scenes cannot be built yet").into())
}
