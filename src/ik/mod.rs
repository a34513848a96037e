//! Inverse kinematics: solvers that turn a chain's joints until its tip is on a goal.
//!
//! A [`Chain`] describes a limb at rest. A *pose* is one rotation for each of its links, away from rest and in the
//! link's own frame. Every solver starts from the pose that it is given, leaves its answer there, and returns a
//! [`Report`]. Goals are in the frame that carries the first link, and angles are in radians.

mod chain;
mod joint;
pub mod two_bone;

pub use chain::{Chain, Link};
pub use joint::{Joint, arc};

/// How a solve ended.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Report {
    /// The distance from the tip to the goal.
    pub miss: f64,
    /// Passes over the chain, those of restarts included.
    pub iterations: usize,
}
