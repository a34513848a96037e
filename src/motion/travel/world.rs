//! What the verbs share whose motion is worked out in the world.

use glam::DAffine3;

use crate::base::space::{Frame, Transform};

/// Samples in a second of a motion that is worked out in the world.
pub const RATE: f64 = 60.0;

/// How far a tracked or trailing thing may stray in the written world: a millimetre, as recordings are in metres.
pub const TRACK_TOLERANCE: f64 = 0.001;

/// The pose that brings a joint from where it would `rest` in the world to `goal`.
pub fn bring(rest: DAffine3, goal: Frame) -> Transform {
    let (_, turned, _) = rest.to_scale_rotation_translation();
    let (origin, rotation) =
        (rest.inverse().transform_point3(goal.origin), turned.normalize().inverse() * goal.rotation);
    Frame { origin, rotation }.into()
}
