//! Hashes of places that are equal but for rounding.

use glam::DVec3;

use super::space::Frame;

/// A scale that keeps round numbers, which grammars are full of, away from the edges of a rounding to any power of ten.
pub const OFF_GRID: f64 = std::f64::consts::PI * 0.3;

/// Hashes a point that is rounded to `grain`.
pub fn hash_point(point: DVec3, grain: f64, hasher: &mut impl std::hash::Hasher) {
    (point / grain * OFF_GRID).round().to_array().into_iter().for_each(|part| hasher.write_i64(part as i64));
}

/// Hashes a frame, with its origin rounded to `grain`. The two signs of a quaternion hash alike.
pub fn hash_frame(frame: Frame, grain: f64, hasher: &mut impl std::hash::Hasher) {
    hash_point(frame.origin, grain, hasher);
    [DVec3::X, DVec3::Y].into_iter().for_each(|axis| hash_point(frame.rotation * axis, 1e-6, hasher));
}
