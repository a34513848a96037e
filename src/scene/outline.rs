//! A few points for each shape that stand for all that it sweeps.

use glam::{DAffine3, DVec3, Vec3};
use rayon::prelude::*;

use super::{Bend, Placement, Scene, Shape, ShapeId};
use crate::base::cycle::golden;

/// Moments of a bending shape's cycle that are looked at.
const MOMENTS: usize = 24;
/// The factor on a reach that allows for what lies between an outline's points.
const MARGIN: f64 = 1.05;

/// The outermost points of each shape over its whole cycle, in its own frame.
pub struct Outlines(Vec<Vec<Vec3>>);

impl Outlines {
    pub fn new(scene: &Scene) -> Self {
        Self(scene.shapes.par_iter().map(|shape| outline(scene, shape)).collect())
    }

    pub fn points(&self, shape: ShapeId) -> impl ExactSizeIterator<Item = DVec3> + '_ {
        self.0[shape.index()].iter().map(|point| point.as_dvec3())
    }

    /// How far a shape at `place` gets from the origin.
    pub fn reach(&self, shape: ShapeId, place: DAffine3) -> f64 {
        MARGIN * self.points(shape).map(|point| place.transform_point3(point).length()).fold(0.0, f64::max)
    }
}

fn outline(scene: &Scene, shape: &Shape) -> Vec<Vec3> {
    let fineness = if shape.mesh.points.len() > 20_000 { 1 } else { 2 };
    let placements: Vec<&Placement> = match &shape.bend {
        None => return outermost(&shape.mesh.points, fineness),
        Some(Bend::Vertices(track)) if track.values.len() <= MOMENTS => {
            return outermost(&track.values.concat(), fineness);
        }
        Some(Bend::Vertices(_)) => Vec::new(),
        Some(Bend::Bones(skeleton)) => skeleton.bones.iter().map(|bone| &bone.placement).collect(),
        Some(Bend::Skin(skin)) => skin.joints.iter().map(|&(node, _)| &scene.nodes[node].placement).collect(),
    };
    let clocks = placements.into_iter().filter_map(|placement| scene.clock_of(placement));
    let clocks = clocks.chain(shape.keyed_points().map(|track| track.clock));
    let period = clocks.map(|clock| scene.clocks[clock].period).fold(0.0, f64::max);
    let times = (0..MOMENTS).map(|moment| golden(moment) * period);
    outermost(&times.flat_map(|time| outermost(&scene.points(shape, time), 1)).collect::<Vec<_>>(), 2)
}

/// The points that lie furthest in the direction of each whole vector whose parts are at most `fineness`.
fn outermost(points: &[Vec3], fineness: i32) -> Vec<Vec3> {
    let range = || -fineness..=fineness;
    let vectors = range().flat_map(|x| range().flat_map(move |y| range().map(move |z| [x, y, z])));
    let mut found = Vec::new();
    for direction in vectors.filter(|&vector| vector > [0; 3] && vector.iter().any(|part| part.abs() == fineness)) {
        let direction = glam::IVec3::from(direction).as_vec3();
        let (mut low, mut high) = ((f32::INFINITY, 0), (f32::NEG_INFINITY, 0));
        for (index, point) in points.iter().enumerate() {
            let height = point.dot(direction);
            low = if height < low.0 { (height, index) } else { low };
            high = if height > high.0 { (height, index) } else { high };
        }
        found.extend([low.1, high.1]);
    }
    found.sort_unstable();
    found.dedup();
    found.into_iter().filter_map(|index| points.get(index).copied()).collect()
}
