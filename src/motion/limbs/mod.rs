//! Verbs that make limbs reach, point and follow.

use super::Mover;

pub(super) const MOVERS: &[Mover] = &[];
