//! Joins rings into one surface, and rounds off its ends.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::DVec2;

use super::mesh::finish;
use super::rings::{Ring, Step, dome_height, dome_radius};
use super::skin::{Influence, RingSpan, SkinnedMesh, Weight};
use super::{Face, Part, Surface};
use crate::language::rig::{self, Object};

/// The most sides that anything round has, at a `detail` of 1 and at any.
pub const USUAL_SIDES: usize = 32;
pub const MOST_SIDES: usize = 128;

/// Where a tube is this much thinner than at its widest, it has fewer sides.
const THIN: f64 = 0.36;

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
        // Each corner of the finer loop is joined to the nearest of the coarser.
        let edge =
            |first: u32, count: u32| [side, side + 1].map(|side| first + (side * count + sides / 2) / sides % count);
        let ([a, b], [d, c]) = (edge(from, from_sides), edge(to, to_sides));
        match (a == b, c == d) {
            (true, true) => Face::line(a, c),
            (true, false) => Face::triangle(a, c, d),
            (false, _) => Face([a, b, c, d]),
        }
    })
}

/// The surface through `rings`, for a tube, a shell or a line. A ring that a blend of its two joints would narrow by
/// more than `pinch` turns half way between them.
pub fn surface(rings: &[Ring], steps: &[Step], object: Object, sides: usize, pinch: f64) -> SkinnedMesh {
    let surface = match object {
        Object::Line => Surface::Lines,
        Object::Shell => Surface::Sheet,
        _ => Surface::Smooth,
    };
    let widest = rings.iter().map(|ring| ring.radius).fold(0.0, f64::max);
    let sides_of = |ring: &Ring| match surface {
        Surface::Lines => 1,
        Surface::Smooth if sides >= 8 && ring.radius < THIN * widest => (3 * sides)
            .div_ceil(5)
            .next_multiple_of(if steps[ring.step].section == rig::Section::CIRCLE { 1 } else { 4 }),
        _ => sides,
    };
    let (first, length) = (&rings[0], rings[rings.len() - 1].along);
    let dome = |ring: &Ring, inward: &mut dyn Iterator<Item = &Ring>| {
        let near = inward
            .take(3)
            .enumerate()
            .take_while(|(index, inner)| *index == 0 || (inner.along - ring.along).abs() < ring.radius);
        let inner = near.last().map_or(ring, |(_, inner)| inner);
        let slope = ((inner.radius - ring.radius) / (inner.along - ring.along).abs().max(1e-9 * widest)).max(0.0);
        let radius = ring.radius * dome_radius(DVec2::from(steps[ring.step].section.shares.map(f64::from)));
        let height = dome_height(radius, slope, length);
        let (sides, levels) = (
            sides_of(ring),
            if surface == Surface::Smooth { (sides_of(ring) / 4).clamp(1, 5.max(sides / 7)) } else { 0 },
        );
        (1..=levels).map(move |level| {
            let (rise, width) = libm::sincos(FRAC_PI_2 * level as f64 / levels as f64);
            if level == levels { (height, 0.0, 1) } else { (rise * height, width, sides) }
        })
    };

    let mut loft = Loft { skin: SkinnedMesh::default(), surface, last: None, part: 0 };
    loft.bone(first.influence);
    for (index, ring) in rings.iter().enumerate() {
        let (start, sides) = (loft.skin.mesh.points.len(), sides_of(ring));
        if index == 0 {
            loft.choose_part(&steps[ring.step]);
            dome(ring, &mut rings[1..].iter())
                .rev()
                .for_each(|(rise, width, sides)| loft.add(ring, -rise, width, sides));
        }
        loft.add(ring, 0.0, if sides == 1 { 0.0 } else { 1.0 }, sides);
        loft.choose_part(&steps[ring.step]);
        if index == rings.len() - 1 {
            dome(ring, &mut rings[..index].iter().rev())
                .for_each(|(rise, width, sides)| loft.add(ring, rise, width, sides));
        }
        let points = start..loft.skin.mesh.points.len();
        let across = (points.len() == sides && ring.round <= 2.0).then_some(ring.across);
        if steps[0].joint != steps[steps.len() - 1].joint {
            let weight = loft.weight(ring, pinch);
            loft.skin.weights.resize(points.end, weight);
        }
        loft.skin.sections.push(RingSpan { points, center: ring.center, step: ring.step, across });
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
    skin: SkinnedMesh,
    surface: Surface,
    /// The first point of the last loop, and how many it has.
    last: Option<(u32, u32)>,
    part: usize,
}

impl Loft {
    /// The index of an influence. They come in order along the tube, so it is one of the last or a new one.
    fn bone(&mut self, influence: Influence) -> usize {
        let known = &mut self.skin.influences;
        (known.len().saturating_sub(2)..known.len()).find(|&bone| known[bone] == influence).unwrap_or_else(|| {
            known.push(influence);
            known.len() - 1
        })
    }

    fn weight(&mut self, ring: &Ring, pinch: f64) -> Weight {
        if !ring.influence.is_half() || ring.radius * (1.0 - libm::cos(ring.bend / 2.0)) > pinch {
            return Weight::on(self.bone(ring.influence));
        }
        let [before, after] = ring.influence.joints.map(|joint| self.bone(Influence::of(joint)) as u32);
        Weight { bones: [before, after, 0, 0], shares: [0.5, 0.5, 0.0, 0.0] }
    }

    fn choose_part(&mut self, step: &Step) {
        let parts = &mut self.skin.mesh.parts;
        self.part =
            parts.iter().position(|part| finish(&part.material) == finish(&step.material)).unwrap_or(parts.len());
        if self.part == parts.len() {
            parts.push(Part {
                material: crate::language::rig::Material { blend: None, ..step.material },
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
            |corner: DVec2| (center + (ring.across[0] * corner.x + ring.across[1] * corner.y) * width).as_vec3();
        mesh.points.extend(circle(sides).iter().map(|&corner| point(rig::Section::outline(ring.round, corner))));
        mesh.colors.resize(mesh.points.len(), ring.shade);
        if let Some((last, last_sides)) = self.last.replace((start, sides as u32)) {
            mesh.parts[self.part].faces.extend(band([last, start], [last_sides, sides as u32]));
        }
    }
}
