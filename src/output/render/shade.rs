//! The light that leaves a point of a surface, in the camera's frame.
//!
//! Light is added up as the square of its sRGB level, which is near enough to linear and quick to undo.

use std::sync::LazyLock;

use glam::{DVec3, Vec2, Vec3A};

use super::camera::Camera;
use super::occlusion::Occlusion;
use super::posed::Posed;
use super::shadow::Shadow;
use crate::base::diag::Result;
use crate::base::job::Job;
use crate::language::expr::chance::unit;
use crate::scene::Scene;

/// How much of the first light and of the others is used. Light that adds up in squares needs more contrast than a viewer's.
const KEY: f32 = 1.15;
const FILL: f32 = 0.42;
/// The share of the first light that a shadow takes away.
const SHADOW: f32 = 0.92;
/// How far round a limb light seeps under its skin, as the cosine by which it passes the edge of the light.
const SEEP: f32 = 0.45;
/// The share of the light on one side of a sheet that comes through it.
const THROUGH: f32 = 0.45;
/// The width of the ripples in a wet skin, in the camera's unit: about a hundredth of the creature.
const RIPPLE: f32 = 0.0052;
/// How far they tilt the film of water, as a slope.
const RIPPLE_SLOPE: f32 = 0.24;
/// The share of that which shows in the skin's own shading and colour.
const MATT_RIPPLE: f32 = 0.4;
/// The share of its glints that a sheet keeps. It is flat, so all of it catches the light at once.
const SHEET_GLINT: f32 = 0.12;
/// The shares of the ambient light that come from above, from a background below, and back from a ground's colour.
const SKY_LIGHT: f32 = 0.75;
const DEPTH_LIGHT: f32 = 0.25;
const SOIL_LIGHT: f32 = 0.7;
/// The share of the light that a fold shuts out which comes back in the skin's colour.
const FOLD_LIGHT: f32 = 0.15;
/// The share of the light that seeps under a skin which comes out again.
const SEEP_LIGHT: f32 = 0.4;
/// The factors on the light from behind, at the outline of flesh and of anything else.
const FLESH_RIM: f32 = 1.9;
const OTHER_RIM: f32 = 0.4;
/// The `shine` at which a skin begins to be wet, and how much more makes it wholly so.
const DAMP: f32 = 0.3;
const WETTING: f32 = 0.4;
/// The share of the first light in the broad sheen, at a `shine` of 1.
const SHEEN: f32 = 0.17;
/// The factor on the first light in a wet skin's glints, and their roughness. Then the same for the other lights.
const KEY_GLINT: f32 = 2.6;
const KEY_GLINT_ROUGHNESS: f32 = 0.075;
const FILL_GLINT: f32 = 0.7;
const FILL_GLINT_ROUGHNESS: f32 = 0.09;
/// The share of the sky that a shiny skin mirrors face on, and how much more it does edge on.
const FACING_MIRROR: f32 = 0.035;
const GRAZING_MIRROR: f32 = 0.5;

/// A point that is to be lit.
pub struct Fragment {
    /// Where it shows in the picture.
    pub pixel: Vec2,
    pub point: Vec3A,
    /// A unit vector.
    pub normal: Vec3A,
    /// Where it lies in its own mesh, in the camera's unit. That holds ripples in their place on a skin that moves.
    pub home: Vec3A,
    pub color: Vec3A,
    pub alpha: f32,
    pub shine: f32,
    /// The light that it gives off, in sRGB.
    pub glow: Vec3A,
    pub scattering: Scattering,
}

/// What light does inside a surface.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scattering {
    None,
    /// It seeps a little way, and takes on the colour.
    Flesh,
    /// It comes through.
    Sheet,
}

struct Lamp {
    /// A unit vector towards it.
    way: Vec3A,
    light: Vec3A,
}

/// A scene's lights, air and shadows at one moment.
pub struct Lighting {
    lamps: Vec<Lamp>,
    up: Vec3A,
    /// The surrounding light on a surface that faces up, and on one that faces down.
    above: Vec3A,
    below: Vec3A,
    /// The colour of the fog, and one over the distance at which it hides all.
    fog: (Vec3A, f32),
    /// Pixels for one unit, one unit away.
    focus: f32,
    shade: Option<(Option<Shadow>, Occlusion)>,
}

impl Lighting {
    pub fn new(scene: &Scene, shapes: &[Posed], camera: &Camera, job: &Job) -> Result<Self> {
        let linear = |color: [f32; 3]| Vec3A::from(color) * Vec3A::from(color);
        let lamps = scene.lights.iter().map(|light| Lamp {
            way: (camera.lights_from_world * -light.direction).normalize_or_zero().as_vec3().into(),
            light: linear(light.color) * light.intensity,
        });
        let lamps: Vec<Lamp> = lamps.collect();
        let ambient: Vec3A = scene.lights.iter().map(|light| linear(light.color) * light.ambient).sum();
        // The surroundings lend their hue, but a dark background does not dim the creature.
        let hue = |color: Vec3A, share: f32| Vec3A::ONE.lerp((color + 0.02) / (color + 0.02).max_element(), share);
        let (background, ground) = (Vec3A::from(scene.background), shapes.last().filter(|shape| shape.is_ground));
        let soil = ground.and_then(|ground| ground.mesh.colors.get(ground.mesh.colors.len() / 2));
        let below = soil.map_or(hue(background, 0.6) * DEPTH_LIGHT, |&soil| linear(soil) * SOIL_LIGHT);
        let shade = match lamps.first().filter(|_| scene.stage.shadows) {
            Some(key) => Some((Shadow::new(shapes, key.way, camera, job)?, Occlusion::new(shapes, camera, job)?)),
            None => None,
        };
        Ok(Self {
            lamps,
            up: camera.direction(DVec3::Y),
            above: ambient * hue(background, 0.4) * SKY_LIGHT,
            below: ambient * below,
            fog: (background, scene.stage.fog.map_or(0.0, |fog| (camera.distance / fog) as f32)),
            focus: camera.focus as f32,
            shade,
        })
    }

    /// The colour in sRGB, and the alpha.
    #[inline]
    pub fn shade(&self, at: &Fragment) -> (Vec3A, f32) {
        let distance = at.point.length();
        let (eye, slope) = (at.point * (-1.0 / distance), self.unevenness(at));
        let (normal, albedo) = (at.normal + slope * MATT_RIPPLE, at.color * at.color * (1.0 + slope.x * MATT_RIPPLE));
        let (sun, open) = self.shade.as_ref().map_or((1.0, 1.0), |(shadow, occlusion)| {
            let sun = shadow.as_ref().map_or(1.0, |shadow| 1.0 - SHADOW * (1.0 - shadow.light(at.point, at.normal)));
            (sun, occlusion.light(at.pixel, -1.0 / at.point.z))
        });
        // Light that has been inside the skin, or between two folds of it, has its colour twice over.
        let tinge = albedo / (albedo.max_element() + 0.08);
        let surround = Vec3A::splat(open * open) + tinge * (FOLD_LIGHT * (1.0 - open * open));
        let mut light = self.below.lerp(self.above, 0.5 + 0.5 * normal.dot(self.up)) * surround;
        for (index, lamp) in self.lamps.iter().enumerate() {
            let facing = normal.dot(lamp.way);
            let direct = facing.max(0.0);
            if index > 0 {
                light += lamp.light * surround * (FILL * direct);
                continue;
            }
            let lit = KEY * direct * sun * (0.35 + 0.65 * open);
            let inner = match at.scattering {
                Scattering::None => 0.0,
                Scattering::Flesh => {
                    let wrapped = ((facing + SEEP) / (1.0 + SEEP)).max(0.0);
                    SEEP_LIGHT * (wrapped * (0.3 + 0.7 * sun) * (0.5 + 0.5 * open) - lit).max(0.0)
                }
                Scattering::Sheet => THROUGH * (-facing).max(0.0) + 0.15 * direct * (1.0 - sun),
            };
            light += lamp.light * (tinge * inner + lit);
        }
        let (mut color, mut alpha) = (albedo * light, at.alpha);
        if at.scattering != Scattering::None || at.shine > 0.0 {
            let graze = 1.0 - at.normal.dot(eye).clamp(0.0, 1.0);
            let edge = graze * graze * graze;
            let gleam = self.rim(at, edge, tinge) * open + self.gloss(at, [eye, slope], edge, sun, open);
            color += (Vec3A::ONE - color).max(Vec3A::ZERO) * (gleam / (0.75 * gleam + 1.0)).min(Vec3A::ONE);
            // A clear body is thicker where the eye grazes it, and its highlights are not clear.
            alpha += (1.0 - alpha) * (alpha * edge + 0.7 * alpha.sqrt() * gleam.max_element()).min(0.9);
        }
        (self.fogged(color.max(Vec3A::ZERO).map(f32::sqrt) + at.glow, distance), alpha)
    }

    /// A colour, as it looks from this far away. The air is clear close by, where a viewer's fog would already haze it.
    #[inline]
    pub fn fogged(&self, color: Vec3A, distance: f32) -> Vec3A {
        let depth = (distance * self.fog.1).min(1.0);
        color.min(Vec3A::ONE).lerp(self.fog.0, depth * depth * (3.0 - 2.0 * depth))
    }

    /// How a skin is tilted by its ripples. At a shine of 1 it is an eye or a glass, and has none.
    #[inline]
    fn unevenness(&self, at: &Fragment) -> Vec3A {
        let pixels = RIPPLE * self.focus / -at.point.z;
        let uneven = (5.0 * at.shine.min(1.0 - at.shine)).min(1.0) * (0.6 * pixels - 0.4).clamp(0.0, 1.0);
        if uneven > 0.0 { ripple(at.home / RIPPLE) * (RIPPLE_SLOPE * uneven) } else { Vec3A::ZERO }
    }

    /// The light from behind that catches an outline.
    #[inline]
    fn rim(&self, at: &Fragment, edge: f32, tinge: Vec3A) -> Vec3A {
        let mut rim = Vec3A::ZERO;
        for lamp in self.lamps.iter().filter(|lamp| lamp.way.z < 0.0) {
            rim += lamp.light * (at.normal.dot(lamp.way) + 0.35).max(0.0);
        }
        // A whole sheet can be edge on.
        rim * (tinge * 0.75 + 0.25) * (edge * if at.scattering == Scattering::Flesh { FLESH_RIM } else { OTHER_RIM })
    }

    /// What is mirrored: a broad sheen from the skin, and from a wet one sharp glints and the bright sky too.
    #[inline]
    fn gloss(&self, at: &Fragment, [eye, slope]: [Vec3A; 2], edge: f32, sun: f32, open: f32) -> Vec3A {
        let Some(key) = self.lamps.first().filter(|_| at.shine > 0.0) else { return Vec3A::ZERO };
        // GGX's highlight, 1 at its peak. Its long skirt is what a power of the cosine lacks.
        let highlight = |normal: Vec3A, lamp: &Lamp, roughness: f32| {
            let aim = normal.dot((lamp.way + eye).normalize_or_zero()).max(0.0);
            let peak = 1.0 / (1.0 + (1.0 - aim * aim) / (roughness * roughness));
            peak * peak * (4.0 * at.normal.dot(lamp.way)).clamp(0.0, 1.0)
        };
        let wet = ((at.shine - DAMP) / WETTING).clamp(0.0, 1.0)
            * if at.scattering == Scattering::Sheet { SHEET_GLINT } else { 1.0 };
        let film = (at.normal + slope).normalize_or(at.normal);

        let sheen = SHEEN * at.shine * (1.0 - 0.5 * wet) * highlight(film, key, 0.5 - 0.3 * at.shine);
        let mut gleam = key.light * (sheen * sun);
        if wet > 0.0 {
            gleam += key.light * (KEY_GLINT * wet * sun * sun * highlight(film, key, KEY_GLINT_ROUGHNESS));
            for lamp in &self.lamps[1..] {
                gleam += lamp.light * (FILL_GLINT * wet * open * highlight(film, lamp, FILL_GLINT_ROUGHNESS));
            }
        }
        let height = (film * (2.0 * film.dot(eye)) - eye).dot(self.up);
        let sky = 0.25 + 2.2 * ((height - 0.35) / 0.4).clamp(0.0, 1.0);
        gleam + self.above * (sky * open * at.shine * (FACING_MIRROR + GRAZING_MIRROR * edge))
    }
}

/// Smooth noise with a vector from -1 to 1 at each whole place. Two scales hide its lattice.
#[inline]
fn ripple(place: Vec3A) -> Vec3A {
    const SIDE: usize = 16;
    static VALUES: LazyLock<Vec<Vec3A>> = LazyLock::new(|| {
        let value = |index: usize| Vec3A::from([0, 1, 2].map(|axis| 2.0 * unit(index as u64, axis) as f32 - 1.0));
        (0..SIDE.pow(3)).map(value).collect()
    });
    let values = &VALUES[..];
    let octave = |place: Vec3A| {
        let floor = place.floor();
        let (share, [x, y, z]) =
            (place - floor, [floor.x as i64 as usize, floor.y as i64 as usize, floor.z as i64 as usize]);
        let share = share * share * (3.0 - 2.0 * share);
        let row = |down: usize, back: usize| {
            let start = (z.wrapping_add(back) % SIDE * SIDE + y.wrapping_add(down) % SIDE) * SIDE;
            values[start + x % SIDE].lerp(values[start + x.wrapping_add(1) % SIDE], share.x)
        };
        row(0, 0).lerp(row(1, 0), share.y).lerp(row(0, 1).lerp(row(1, 1), share.y), share.z)
    };
    let turned = Vec3A::new(0.6 * place.x + 0.8 * place.y, 0.8 * place.x - 0.6 * place.y, place.z + 0.4 * place.x);
    0.6 * octave(turned) + 0.6 * octave(place * 0.37)
}
