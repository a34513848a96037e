//! The lights of a scene, which are set against its first viewpoint.

use glam::{DQuat, dvec3};

use super::Light;

/// A warm light from above the camera's left shoulder. Directions here are in the camera's frame, and of any length.
const KEY: Light =
    Light { direction: dvec3(0.5, -0.68, -0.62), color: [1.0, 0.97, 0.92], intensity: 0.78, ambient: 0.3 };
/// A cool light from below on the right.
const FILL: Light =
    Light { direction: dvec3(-0.8, 0.35, -0.5), color: [0.85, 0.92, 1.0], intensity: 0.25, ambient: 0.0 };
/// A light from behind, which catches the outline.
const RIM: Light = Light { direction: dvec3(-0.35, -0.5, 0.8), color: [0.9, 0.96, 1.0], intensity: 0.45, ambient: 0.0 };

/// The lights for a camera with this `orientation`.
pub fn lights(orientation: DQuat) -> Vec<Light> {
    [KEY, FILL, RIM].map(|light| Light { direction: orientation * light.direction.normalize(), ..light }).into()
}
