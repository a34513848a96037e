//! What a point knows of one member of a junction.

use glam::{DVec2, DVec3};

/// A member, as seen from a point.
#[derive(Clone, Copy, Debug)]
pub struct DistanceSample {
    pub member: usize,
    pub distance: f64,
    pub normal: DVec3,
    pub fillet: f64,
    /// Half its least thickness there, and half its greatest.
    pub thin: f64,
    pub wide: f64,
    /// On a chain, `x` is the distance along it. On a web it is the share of the way out, and `y` counts ribs.
    pub place: DVec2,
    /// What moves the point back to the shape that was drawn.
    pub restore: DVec3,
    /// Its part in the surface there, once the members are blended.
    pub share: f64,
}

impl DistanceSample {
    pub fn nearness(&self) -> f64 {
        1.0 - self.distance / self.fillet
    }
}
