//! Verbs that follow a recording, trail a mark, swim, fly or slither.

mod circuit;
mod cruise;
mod drag;
mod fly;
mod hull;
mod itinerary;
mod journey;
mod pilot;
mod reaction;
mod shape;
mod slither;
mod spine;
mod stature;
mod stroke;
mod swim;
mod track;
mod trail;
mod wetted;
mod world;

use super::Mover;

pub(super) const MOVERS: &[Mover] =
    &[track::MOVER, trail::MOVER, stature::MOVER, swim::MOVER, fly::MOVER, slither::MOVER];
