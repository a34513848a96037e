//! The `path` verb.

use super::Mover;

pub(super) const MOVERS: &[Mover] = &[];
