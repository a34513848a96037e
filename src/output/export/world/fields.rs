//! The values of fields, as text.

use glam::DVec3;
use serde_json::{Value, json};

use crate::output::export::numbers::{self, COLOR_DECIMALS};
use crate::scene::{Color, Light, Scene};

/// The strongest ambient light. Materials are multiplied by it and lights divided, which the lighting equation cannot
/// tell apart, so that a viewer that adds ambient light of its own adds little.
pub fn ambience(scene: &Scene) -> f32 {
    scene.lights.iter().map(|light| light.ambient).fold(0.01, f32::max)
}

pub fn light(light: &Light, ambience: f32) -> Value {
    json!({
        "direction": vector(light.direction, 4),
        "color": color(light.color),
        "intensity": share(light.intensity),
        "ambient": share(light.ambient / ambience),
    })
}

pub fn vector(vector: DVec3, decimals: u8) -> String {
    numbers::text(|out| out.triple(vector.to_array(), decimals))
}

pub fn color(color: Color) -> String {
    numbers::text(|out| out.triple(color, COLOR_DECIMALS))
}

pub fn share(share: f32) -> String {
    numbers::text(|out| out.number(share.into(), COLOR_DECIMALS))
}

/// A field's text, or nothing if it is the field's default.
pub fn unless(default: &str, text: String) -> Option<String> {
    (text != default).then_some(text)
}
