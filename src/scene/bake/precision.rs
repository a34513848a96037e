//! How exact the parts of a scene are, where no motion says.

/// Radians. No tolerance is finer than this turn at the end of its reach.
pub const FINEST_TURN: f64 = 2e-5;
/// What a joint carries counts as reaching no less than this share of the model's size.
pub const LEAST_REACH: f64 = 0.05;
/// The share of a tolerance that is spent on writing few decimals.
pub const ROUNDING_SHARE: f64 = 0.05;
/// How far a growing point may stray between its keys, as a share of the model's size.
pub const GROWTH_TOLERANCE: f64 = 1e-4;
/// Lengths are hashed in so many steps to a tolerance, so that only things far closer than that count as alike.
pub const HASH_STEPS: f64 = 64.0;
