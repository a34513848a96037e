//! Verbs that follow a recording or swim.

use super::Mover;

pub(super) const MOVERS: &[Mover] = &[];
