//! A foot, and the shape of its way from one print to the next.

use glam::{DQuat, DVec3};

use crate::base::space::ease;

/// The share of a swing, at each end, in which the foot only rises or falls. It never scuffs the ground.
pub const UPRIGHT: f64 = 0.08;

/// The end of a leg, in the world.
#[derive(Clone, Copy, Default)]
pub struct Foot {
    pub point: DVec3,
    /// From the way that it is drawn, to lie on the ground.
    pub turn: DQuat,
    /// Radians by which its toe points down besides, in a swing.
    pub pitch: f64,
    /// The share by which its toes hang as they are drawn on the leg, and not as they would lie.
    pub slack: f64,
    pub planted: bool,
}

impl Foot {
    pub fn pitched(&self) -> DQuat {
        if self.pitch == 0.0 { self.turn } else { self.turn * DQuat::from_rotation_x(self.pitch) }
    }
}

/// The share of the way that a foot has gone, this far through its swing.
pub fn progress(swing: f64) -> f64 {
    ease((swing - UPRIGHT) / (1.0 - 2.0 * UPRIGHT))
}

/// The share of its height that a foot has, this far through its swing.
pub fn arc(swing: f64) -> f64 {
    let parabola = (4.0 * swing * (1.0 - swing)).max(0.0);
    parabola * parabola.sqrt()
}
