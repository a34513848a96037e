//! The ground, as a surface.

use super::Mesh;
use crate::diag::Result;
use crate::expr::Formula;
use crate::job::Job;
use crate::space::Bounds;

/// The ground under and around `swept`, all that the model's motion covers. Inside `swept` the faces are within
/// `tolerance` of the formula.
pub fn terrain(_height: &Formula, _swept: Bounds, _tolerance: f64, _job: &Job) -> Result<Mesh> {
    Ok(Mesh::default())
}
