//! The lights of a scene, which are set against its first viewpoint.

use glam::{DQuat, DVec3, dvec3};

use super::Light;

/// A warm key light from above the camera's left shoulder, a cool fill, and a rim light from behind.
pub fn lights(orientation: DQuat) -> Vec<Light> {
    let light = |from: DVec3, color, intensity, ambient| Light {
        direction: orientation * -from.normalize(),
        color,
        intensity,
        ambient,
    };
    vec![
        light(dvec3(-0.5, 0.68, 0.62), [1.0, 0.97, 0.92], 0.78, 0.3),
        light(dvec3(0.8, -0.35, 0.5), [0.85, 0.92, 1.0], 0.25, 0.0),
        light(dvec3(0.35, 0.5, -0.8), [0.9, 0.96, 1.0], 0.45, 0.0),
    ]
}
