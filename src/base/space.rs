//! Frames and local transforms.

use std::f64::consts::TAU;
use std::ops::Mul;

use glam::{DAffine3, DMat3, DQuat, DVec3};

/// A place and an orientation. For the turtle, local X is its right, Y its heading and Z its up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Frame {
    /// Where it is.
    pub origin: DVec3,
    /// How it is turned.
    pub rotation: DQuat,
}

impl Frame {
    /// No change at all.
    pub const IDENTITY: Self = Self { origin: DVec3::ZERO, rotation: DQuat::IDENTITY };

    /// The frame that undoes this one.
    #[inline]
    pub fn inverse(self) -> Self {
        let rotation = self.rotation.conjugate();
        Self { origin: rotation * -self.origin, rotation }
    }

    /// The same as a matrix.
    #[inline]
    pub fn affine(self) -> DAffine3 {
        DAffine3::from_rotation_translation(self.rotation, self.origin)
    }
}

impl Mul for Frame {
    type Output = Self;

    #[inline]
    fn mul(self, inner: Self) -> Self {
        Self { origin: self * inner.origin, rotation: self.rotation * inner.rotation }
    }
}

impl Mul<DVec3> for Frame {
    type Output = DVec3;

    #[inline]
    fn mul(self, point: DVec3) -> DVec3 {
        self.origin + self.rotation * point
    }
}

/// A scale, then a rotation, then a translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// The slide.
    pub translation: DVec3,
    /// How it is turned.
    pub rotation: DQuat,
    /// The factor along each axis.
    pub scale: DVec3,
}

impl Transform {
    /// No change at all.
    pub const IDENTITY: Self = Self { translation: DVec3::ZERO, rotation: DQuat::IDENTITY, scale: DVec3::ONE };

    /// A rotation alone.
    pub fn turn(rotation: DQuat) -> Self {
        Self { rotation, ..Self::IDENTITY }
    }

    /// A translation alone.
    pub fn slide(translation: DVec3) -> Self {
        Self { translation, ..Self::IDENTITY }
    }

    /// A scale alone.
    pub fn swell(scale: DVec3) -> Self {
        Self { scale, ..Self::IDENTITY }
    }

    /// The same as a matrix.
    #[inline]
    pub fn affine(self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// The transform `share` of the way to `other`, as viewers interpolate: rotations take the short way round.
    #[inline]
    pub fn lerp(self, other: Self, share: f64) -> Self {
        Self {
            translation: self.translation.lerp(other.translation, share),
            rotation: self.rotation.slerp(other.rotation, share),
            scale: self.scale.lerp(other.scale, share),
        }
    }
}

impl From<Frame> for Transform {
    #[inline]
    fn from(frame: Frame) -> Self {
        Self { translation: frame.origin, rotation: frame.rotation, scale: DVec3::ONE }
    }
}

/// Exact for a matrix that does not shear.
impl From<DAffine3> for Transform {
    #[inline]
    fn from(matrix: DAffine3) -> Self {
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        let scale = DVec3::select((scale - 1.0).abs().cmplt(DVec3::splat(1e-9)), DVec3::ONE, scale);
        Self { translation, rotation: rotation.normalize(), scale }
    }
}

/// Exact unless the outer scale is uneven and the inner transform turns.
impl Mul for Transform {
    type Output = Self;

    #[inline]
    fn mul(self, inner: Self) -> Self {
        Self {
            translation: self.translation + self.rotation * (self.scale * inner.translation),
            rotation: self.rotation * inner.rotation,
            scale: self.scale * inner.scale,
        }
    }
}

/// A box along the axes, which grows to hold what it is given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: DVec3,
    /// The highest corner.
    pub max: DVec3,
}

impl Bounds {
    /// A box that holds nothing.
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    /// The least box that holds `points`.
    pub fn of(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, Self::with)
    }

    /// This box, grown to hold `point`.
    pub fn with(self, point: DVec3) -> Self {
        Self { min: self.min.min(point), max: self.max.max(point) }
    }

    /// The least box that holds both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Whether it holds nothing.
    pub fn is_empty(self) -> bool {
        self.min.x > self.max.x
    }

    /// Its middle, or the origin if it is empty.
    pub fn center(self) -> DVec3 {
        if self.is_empty() { DVec3::ZERO } else { (self.min + self.max) / 2.0 }
    }

    /// The distance between its corners, or 0 if it is empty.
    pub fn diagonal(self) -> f64 {
        if self.is_empty() { 0.0 } else { self.min.distance(self.max) }
    }

    /// Its corners. Bits 0, 1 and 2 of the index choose the high side of X, Y and Z.
    pub fn corners(self) -> [DVec3; 8] {
        std::array::from_fn(|bits| {
            DVec3::select(glam::BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), self.max, self.min)
        })
    }
}

/// The factor that makes up for the most that [`coarsen`] takes.
pub(crate) const COARSEN_LOSS: f64 = 1.05;

/// A length rounded down by at most 5%, so that lengths which differ by rounding alone come out equal.
pub fn coarsen(length: f64) -> f64 {
    libm::exp2((libm::log2(length) * 16.0 - 0.123).floor() / 16.0)
}

/// The orientation of a frame that may be scaled and sheared. The heading is kept exactly.
pub(crate) fn orientation(frame: DAffine3) -> DQuat {
    let heading = frame.matrix3.y_axis.normalize_or(DVec3::Y);
    let up = frame.matrix3.x_axis.cross(heading).normalize_or(heading.any_orthonormal_vector());
    from_y_and_z(heading, up)
}

/// The rotation that takes Y and Z to these unit vectors, which are at right angles.
pub(crate) fn from_y_and_z(y: DVec3, z: DVec3) -> DQuat {
    DQuat::from_mat3(&DMat3::from_cols(y.cross(z), y, z))
}

/// The outer product, `a bᵀ`.
#[inline(always)]
pub(crate) fn outer(a: DVec3, b: DVec3) -> DMat3 {
    DMat3::from_cols(a * b.x, a * b.y, a * b.z)
}

/// The radians between two vectors, or 0 if one has no length.
pub(crate) fn angle(a: DVec3, b: DVec3) -> f64 {
    libm::atan2(a.cross(b).length(), a.dot(b) + 0.0)
}

/// An angle in radians, taken the short way round.
pub(crate) fn short_way(angle: f64) -> f64 {
    angle - TAU * (angle / TAU).round()
}

/// Eases from 0 to 1 as `share` does, with no speed at either end, and stays there beyond them.
pub(crate) fn ease(share: f64) -> f64 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// Whether two rotations are one but for rounding, with either sign.
pub(crate) fn same_turn(a: &DQuat, b: &DQuat) -> bool {
    a.abs_diff_eq(*b, 1e-9) || a.abs_diff_eq(-*b, 1e-9)
}
