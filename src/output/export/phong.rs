//! A material in the terms of VRML's lighting equation.

use crate::scene::{Color, Material, Surface};

/// The `shininess` at a `shine` of 0, and how much more it is at 1.
const MATT_SHININESS: f32 = 0.12;
const SHININESS_RANGE: f32 = 0.6;

/// The fields of a `Material` node. Viewers work on these sRGB numbers as they are, and show
///
/// ```text
/// emissive + Σ light.color · (light.ambient · ambient · diffuse
///                             + light.intensity · (diffuse · N·L + specular · (N·H)^(128 · shininess)))
/// ```
///
/// A point's own colour replaces `diffuse`. A line is unlit: it shows its points' colours, or else `emissive`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Phong {
    /// The colour that it scatters.
    pub diffuse: Color,
    /// The colour that it gives off.
    pub emissive: Color,
    /// The colour of its highlights.
    pub specular: Color,
    /// How tight its highlights are, from 0 to 1.
    pub shininess: f32,
    /// The share of ambient light that it scatters.
    pub ambient: f32,
    /// 0 is opaque.
    pub transparency: f32,
}

impl Phong {
    /// The `specular` of a `shine` of 1.
    pub const BRIGHTEST_HIGHLIGHT: f32 = 0.8;

    /// The share of the brightest highlight that a `shine` has. A broad highlight is faint, or it would look like
    /// plastic: it spreads the same light as a tight one, and viewers add it to levels that are not linear.
    pub(super) fn gloss(shine: f32) -> f32 {
        shine * (0.25 + 0.75 * shine)
    }

    /// How `material` looks on `surface`.
    pub fn new(material: &Material, surface: Surface) -> Self {
        let (lit, glow) = if surface == Surface::Lines { (0.0, 1.0) } else { (1.0, material.glow) };
        Self {
            diffuse: material.color.map(|channel| channel * lit),
            emissive: material.color.map(|channel| channel * glow),
            specular: [Self::BRIGHTEST_HIGHLIGHT * Self::gloss(material.shine) * lit; 3],
            shininess: MATT_SHININESS + SHININESS_RANGE * material.shine * material.shine,
            ambient: 1.0,
            transparency: 1.0 - material.alpha,
        }
    }
}
