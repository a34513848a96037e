//! A material in glTF's terms, whose colours are linear where the scene's are sRGB.

use serde_json::{Value, json};

use super::document::Document;
use crate::base::diag::Result;
use crate::scene::{Color, Image, Material, Surface, Texture};

/// The extension that lines need.
pub const UNLIT: &str = "KHR_materials_unlit";

/// Words for a `shine`, and how many of them its range of 0 to 1 spans. That must be less than their number.
const FINISHES: [&str; 4] = ["matt", "satin", "glossy", "wet"];
const FINISHES_TO_A_SHINE: f32 = 3.4;
/// The roughness at a `shine` of 0, and how much less it is at 1.
const MATT_ROUGHNESS: f32 = 0.9;
const ROUGHNESS_RANGE: f32 = 0.75;

pub fn linear(color: Color) -> Color {
    color.map(|value| if value <= 0.04045 { value / 12.92 } else { libm::powf((value + 0.055) / 1.055, 2.4).min(1.0) })
}

/// A few words for how a material looks.
pub fn describe(material: &Material, surface: Surface) -> String {
    let words = [
        (material.alpha < 1.0, "clear"),
        (material.glow > 0.0, "glowing"),
        (true, FINISHES[(material.shine * FINISHES_TO_A_SHINE) as usize]),
        (surface == Surface::Sheet, "sheet"),
        (surface == Surface::Lines, "lines"),
    ];
    words.into_iter().filter(|word| word.0).map(|word| word.1).collect::<Vec<_>>().join("-")
}

/// `painted` says that the mesh has a colour for each point, which glTF multiplies by the material's.
pub fn material(material: &Material, surface: Surface, painted: bool) -> Value {
    let short = |value: f32| (f64::from(value) * 1e5).round() / 1e5;
    let [red, green, blue] = if painted { [1.0; 3] } else { linear(material.color) };
    let mut result = json!({
        "pbrMetallicRoughness": {
            "baseColorFactor": ([red, green, blue, material.alpha].map(short)),
            "metallicFactor": 0,
            "roughnessFactor": short(roughness(material.shine)),
        },
    });
    if surface == Surface::Lines {
        result["extensions"] = json!({ UNLIT: {} });
    } else if material.glow > 0.0 {
        result["emissiveFactor"] = linear(material.color).map(|value| short(value * material.glow)).into();
    }
    if material.alpha < 1.0 {
        result["alphaMode"] = "BLEND".into();
    }
    if surface == Surface::Sheet {
        result["doubleSided"] = true.into();
    }
    result
}

fn roughness(shine: f32) -> f32 {
    MATT_ROUGHNESS - ROUGHNESS_RANGE * shine
}

/// Adds a texture's images, and gives the fields that it sets: those of a material, and those of its
/// `pbrMetallicRoughness`.
pub fn maps(document: &mut Document, texture: &Texture) -> Result<[Value; 2]> {
    let mut add = |name: &str, image: &Image| document.texture(name, image).map(|index| json!({ "index": index }));
    let color = if texture.is_grain() { "grain" } else { "paint" };
    let (mut outer, mut inner) = (json!({}), json!({ "baseColorTexture": add(color, &texture.color)? }));
    if !texture.is_grain() {
        inner["baseColorFactor"] = json!([1, 1, 1, 1]);
    }
    if let Some(shine) = &texture.shine {
        let levels = shine.levels.iter().map(|&level| (255.0 * roughness(f32::from(level) / 255.0)) as u8).collect();
        (inner["metallicRoughnessTexture"], inner["roughnessFactor"]) =
            (add("roughness", &Image { levels, ..*shine })?, 1.into());
    }
    if let Some(glow) = &texture.glow {
        (outer["emissiveTexture"], outer["emissiveFactor"]) = (add("glow", glow)?, linear(texture.brightest).into());
    }
    if let Some(normal) = &texture.normal {
        outer["normalTexture"] = add("normal", normal)?;
    }
    Ok([outer, inner])
}
