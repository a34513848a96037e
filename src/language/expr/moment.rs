//! Where and when a formula is worked out, and what it may ask there.

use crate::language::vocabulary::Coordinate;

/// A question about the moving model. Marks are indices into [`Formula::marks`](super::Formula::marks).
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Probe {
    /// `dist(a, b)`
    Distance(usize, usize),
    /// `dx(mark)`, `dy(mark)` and `dz(mark)`: axis 0, 1 or 2 of the place, in the tilde's own frame.
    Offset(usize, usize),
    /// `vx(mark)`, `vy(mark)` and `vz(mark)`: axis 0, 1 or 2 of the velocity, in the tilde's own frame.
    Velocity(usize, usize),
    /// `speed(mark)`
    Speed(usize),
}

/// The moment and place at which a [`Formula`](super::Formula) is worked out.
#[derive(Clone, Copy, Default)]
pub struct Moment<'a> {
    pub t: f64,
    pub x: f64,
    pub z: f64,
    pub probe: Option<&'a dyn Fn(Probe) -> f64>,
    /// A single place.
    pub skin: Option<&'a dyn SkinPoints>,
}

/// The share of the skin that spots cover, unless the formula says.
pub const COVER: f64 = 0.3;

/// Some places on a skin. Each question is answered with one value for each.
pub trait SkinPoints {
    fn coordinate(&self, coordinate: Coordinate, values: &mut [f64]);

    /// The values of the [`PatternCall`](super::PatternCall) with this `id`.
    fn pattern(&self, id: u64, covers: &[f64], values: &mut [f64]);
}

/// The answer to a question about a single place.
pub(super) fn single(ask: impl FnOnce(&mut [f64])) -> f64 {
    let mut value = [0.0];
    ask(&mut value);
    value[0]
}
