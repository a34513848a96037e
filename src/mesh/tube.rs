//! Joins rings into one surface, and rounds off its ends.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::DVec2;

use super::data::finish;
use super::rings::{Ring, Step};
use super::skin::{Skin, Station};
use super::{Face, Part, Surface};
use crate::rig::Object;

/// The most sides that anything round has.
pub const MOST_SIDES: usize = 32;

/// The corners of a regular polygon in the unit circle.
pub fn circle(sides: usize) -> &'static [DVec2] {
    static CIRCLES: std::sync::LazyLock<Vec<Vec<DVec2>>> = std::sync::LazyLock::new(|| {
        let corner = |side: usize, sides: usize| {
            let (sin, cos) = libm::sincos(TAU * side as f64 / sides as f64);
            DVec2::new(cos, sin)
        };
        (0..=MOST_SIDES).map(|sides| (0..sides).map(|side| corner(side, sides)).collect()).collect()
    });
    &CIRCLES[sides]
}

/// The faces between a loop of points that starts at `from` and one that starts at `to`. A loop may be a single point.
pub fn band([from, to]: [u32; 2], [from_sides, to_sides]: [u32; 2]) -> impl Iterator<Item = Face> {
    let sides = from_sides.max(to_sides);
    (0..sides).map(move |side| {
        let next = (side + 1) % sides;
        match (from_sides, to_sides) {
            (1, 1) => Face::line(from, to),
            (1, _) => Face::triangle(from, to + next, to + side),
            (_, 1) => Face::triangle(from + side, from + next, to),
            _ => Face([from + side, from + next, to + next, to + side]),
        }
    })
}

/// The surface through `rings`, for a tube, a shell or a line.
pub fn surface(rings: &[Ring], steps: &[Step], object: Object, sides: usize) -> Skin {
    let (surface, sides) = match object {
        Object::Line => (Surface::Lines, 1),
        Object::Shell => (Surface::Sheet, sides),
        _ => (Surface::Smooth, sides),
    };
    let mut loft = Loft { skin: Skin { chain: true, ..Skin::default() }, surface, last: None, part: 0 };
    let (first, last) = (&rings[0], &rings[rings.len() - 1]);
    // A stubby tube gets flatter ends, so that a disc stays a disc.
    let height = |ring: &Ring| ring.radius.min(0.4 * last.along);
    let levels = if surface == Surface::Smooth { (sides / 4).clamp(1, 5) } else { 0 };
    let dome = |level: usize| {
        let (rise, width) = libm::sincos(FRAC_PI_2 * level as f64 / levels as f64);
        if level == levels { (1.0, 0.0, 1) } else { (rise, width, sides) }
    };

    for (index, ring) in rings.iter().enumerate() {
        let start = loft.skin.mesh.points.len();
        if index == 0 {
            loft.choose_part(&steps[ring.step]);
            (1..=levels)
                .rev()
                .map(dome)
                .for_each(|(rise, width, sides)| loft.add(ring, -rise * height(ring), width, sides));
        }
        loft.add(ring, 0.0, if sides == 1 { 0.0 } else { 1.0 }, sides);
        loft.choose_part(&steps[ring.step]);
        if index == rings.len() - 1 {
            (1..=levels).map(dome).for_each(|(rise, width, sides)| loft.add(ring, rise * height(ring), width, sides));
        }
        let points = start..loft.skin.mesh.points.len();
        let across = (points.len() == sides).then_some(ring.across);
        let Ring { seat, center, radius, bend, step, .. } = *ring;
        loft.skin.stations.push(Station { seat, points, center, radius, step, across, bend });
    }

    let mesh = &mut loft.skin.mesh;
    if rings.iter().all(|ring| ring.shade == first.shade) {
        mesh.colors.clear();
        mesh.parts.iter_mut().for_each(|part| part.material.color = first.shade);
    }
    mesh.parts.retain(|part| !part.faces.is_empty());
    loft.skin
}

struct Loft {
    skin: Skin,
    surface: Surface,
    /// The first point of the last loop, and how many it has.
    last: Option<(u32, u32)>,
    part: usize,
}

impl Loft {
    fn choose_part(&mut self, step: &Step) {
        let parts = &mut self.skin.mesh.parts;
        self.part =
            parts.iter().position(|part| finish(&part.material) == finish(&step.material)).unwrap_or(parts.len());
        if self.part == parts.len() {
            parts.push(Part {
                material: crate::rig::Material { blend: None, ..step.material },
                surface: self.surface,
                faces: Vec::new(),
            });
        }
    }

    /// Adds a loop like `ring`, `rise` further along and `width` times as wide.
    fn add(&mut self, ring: &Ring, rise: f64, width: f64, sides: usize) {
        let mesh = &mut self.skin.mesh;
        let (start, center) = (mesh.points.len() as u32, ring.center + ring.heading * rise);
        let point =
            |corner: &DVec2| (center + (ring.across[0] * corner.x + ring.across[1] * corner.y) * width).as_vec3();
        mesh.points.extend(circle(sides).iter().map(point));
        mesh.colors.resize(mesh.points.len(), ring.shade);
        if let Some((last, last_sides)) = self.last.replace((start, sides as u32)) {
            mesh.parts[self.part].faces.extend(band([last, start], [last_sides, sides as u32]));
        }
    }
}
