//! A piece's mesh, with its places for paint and its forms for growth.

use std::hash::{Hash, Hasher};

use glam::{DAffine3, DQuat, DVec3};

use super::piece::{Piece, Shape, widest};
use super::rings::{Fit, Step};
use super::{Influence, Mesh, Part, SkinnedMesh, Surface, Weight, growth, polygon, rings, runs, solids, tube};
use crate::base::hashing::hash_point;
use crate::language::rig::{JointId, Material, Object, Section};

/// How far a flat side may be from a round surface, as a share of the model's size.
const ROUNDNESS: f64 = 0.000_45;
/// The share of a piece's tolerance that dropping rings may use.
pub const RING_SHARE: f64 = 0.15;
/// The share of a piece's length that is its tolerance, where no motion asks for less.
const SHAPE_TOLERANCE: f64 = 0.002;

impl Piece<'_> {
    /// Hashes all that decides its looks, wherever it stands. Lengths are rounded to `grain`, and `slot` numbers its joints.
    pub fn hash(&self, grain: f64, slot: impl Fn(JointId) -> usize, hasher: &mut impl Hasher) {
        match &self.shape {
            Shape::Steps { steps, object } => {
                for step in steps {
                    [step.end, DVec3::splat(step.radius)]
                        .into_iter()
                        .for_each(|point| hash_point(point, grain, hasher));
                    let shades = step.shades.map(|shade| shade.map(|part| (part * 997.0) as u32));
                    (slot(step.joint), shades, step.material.key()).hash(hasher);
                    if step.section != Section::CIRCLE {
                        (step.section.shares.map(f32::to_bits), step.section.round.to_bits()).hash(hasher);
                        hash_point(step.rotation * DVec3::X * step.radius, grain, hasher);
                    }
                }
                (object, self.body.rig.detail_at(self.joints[0]).to_bits()).hash(hasher);
            }
            Shape::Flesh(flesh) => flesh.hash(grain, &slot, hasher),
            Shape::Polygon { polygon, material } => {
                for &(corner, joint) in &polygon.corners {
                    hash_point(self.frame.inverse() * corner, grain, hasher);
                    slot(joint).hash(hasher);
                }
                (polygon.fan, material.key()).hash(hasher);
            }
        }
        self.body.paints.iter().for_each(|paints| paints.key(self.item).hash(hasher));
        if self.body.growth.is_some() {
            growth::hash(self.body, self, grain, hasher);
        }
    }

    /// Its skin for any motion.
    pub fn skin(&self) -> SkinnedMesh {
        let tolerance = (SHAPE_TOLERANCE * self.length).max(1e-9 * self.body.size);
        self.fitted(&Fit { poses: &[], slot: &|_| 0, tolerance, pinch: tolerance, keyed_sides: None })
    }

    /// Its skin with no more points than `fit` needs.
    pub fn fitted(&self, fit: &Fit) -> SkinnedMesh {
        let mut skin = match &self.shape {
            Shape::Steps { steps, object: object @ (Object::Tube | Object::Shell | Object::Line) } => {
                let sides = self.sides(steps, fit);
                let mut rings = rings::rings(steps, fit, sides > 4 && *object == Object::Tube);
                let painted = self.body.paints.as_ref().is_some_and(|paints| paints.needs_rings(self.body, self.item));
                if !(painted || growth::straightens(self.body, self.item)) {
                    rings =
                        rings::decimate_rings(rings, steps, fit, RING_SHARE * fit.tolerance / self.detail().max(1.0));
                }
                tube::surface(&rings, steps, *object, sides, fit.pinch)
            }
            Shape::Flesh(flesh) => flesh.skin(),
            Shape::Steps { steps, object } => {
                let Step { start, end, section, shades, material, joint, .. } = steps[0];
                let (points, faces, surface) = solids::solid(*object, self.sides(steps, fit), section.round.into());
                let [width, height] = steps[0].radii().to_array();
                let scale = DVec3::new(width, start.distance(end) / 2.0, height);
                let place = DAffine3::from_scale_rotation_translation(scale, DQuat::IDENTITY, (start + end) / 2.0);
                let material = Material { color: runs::mix(shades[0], shades[1], 0.5), blend: None, ..material };
                let points = points.into_iter().map(|point| place.transform_point3(point).as_vec3()).collect();
                SkinnedMesh::rigid(
                    Mesh { points, parts: vec![Part { material, surface, faces }], ..Mesh::default() },
                    joint,
                )
            }
            Shape::Polygon { polygon, material } => {
                let corners: Vec<DVec3> =
                    polygon.corners.iter().map(|corner| self.frame.inverse() * corner.0).collect();
                let faces = polygon::fill(&corners, polygon);
                let part = (!faces.is_empty()).then_some(Part { material: *material, surface: Surface::Sheet, faces });
                let points = corners.iter().map(|corner| corner.as_vec3()).collect();
                let weight = |corner: &(DVec3, JointId)| Weight::on(self.joints.partition_point(|&own| own < corner.1));
                SkinnedMesh {
                    mesh: Mesh { points, parts: part.into_iter().collect(), ..Mesh::default() },
                    influences: self.joints.iter().copied().map(Influence::of).collect(),
                    weights: polygon.corners.iter().map(weight).collect(),
                    ..SkinnedMesh::default()
                }
            }
        };
        skin.mesh.sites =
            self.body.paints.as_ref().map_or_else(Vec::new, |paints| paints.sites(self.body, self, &skin));
        growth::add_forms(self.body, self, &mut skin);
        skin
    }

    fn detail(&self) -> f64 {
        self.body.rig.detail_at(self.joints[0])
    }

    fn sides(&self, steps: &[Step], fit: &Fit) -> usize {
        let whole = self.body.size_at(self.joints[0]);
        // Keyed points get fewer sides, but never so few that it shows.
        let (size, fewest, most) = match fit.keyed_sides {
            // A stub is seen against the whole body, having no length of its own to be seen against.
            Some(most) if self.length < widest(steps) => (2.0 * whole, 5, most),
            Some(most) => (2.0 * whole.min(4.0 * self.length), 5, most),
            None => (whole, if self.joints.len() > 1 { 5 } else { 3 }, usize::MAX),
        };
        let sides = (std::f64::consts::PI * (widest(steps) / (2.0 * ROUNDNESS * size)).sqrt()).ceil() as usize;
        // A ball gains loops with its sides, and a tube's rings stand where its steps are.
        let is_ball = matches!(self.shape, Shape::Steps { object: Object::Ball, .. });
        let factor = if is_ball { self.detail().sqrt() } else { libm::pow(self.detail(), 0.75) };
        let sides = (sides.min(most).min(tube::USUAL_SIDES).max(fewest) as f64 * factor).round() as usize;
        // Any other section needs a corner on each of its axes, and one between them.
        let is_round = steps.iter().all(|step| step.section == Section::CIRCLE);
        let sides = if is_round { sides } else { (sides + sides / 4).next_multiple_of(8) };
        sides.min(self.body.most_sides).max(if factor < 1.0 { 3 } else { fewest })
    }
}
