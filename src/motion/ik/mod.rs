//! Inverse kinematics: solvers that turn a chain's joints until its tip is on a goal.
//!
//! A [`Chain`] describes a limb at rest. A *pose* is one rotation for each of its links, away from rest and in the
//! link's own frame. Every solver starts from the pose that it is given, leaves its answer there, and returns a
//! [`Report`]. Goals are in the frame that carries the first link, and angles are in radians.

pub mod body;
pub mod ccd;
mod chain;
mod clearance;
pub mod fabrik;
pub(crate) mod fold;
pub mod gradient;
pub mod jacobian;
mod joint;
mod newton;
pub mod pole;
pub(crate) mod scratch;
mod search;
mod tree;
pub mod two_bone;

pub use chain::{Chain, Link};
pub use joint::{Joint, arc};
pub use search::{Effort, Report, scatter};
