//! Verbs that carry a body over the ground.

use super::Mover;

pub(super) const MOVERS: &[Mover] = &[];
