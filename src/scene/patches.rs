//! Keyed points in place of the bones that a huge skin was given.
//!
//! For VRML97, a skin that is too large to key whole is cut into patches, one for each bone. A patch rides on a node for its bone, so
//! its keys hold only how it bends, and a stiff one needs none. Patches overlap by a row of faces, which hides the seams.

use glam::Vec3;
use rayon::prelude::*;

use super::bake::{Keys, points_stray};
use super::budget::{self, strays};
use super::nodes::add;
use super::shapes::push;
use super::store::{Store, decimals, grain};
use super::{Bend, Mesh, NodeId, Scene, Shape, ShapeId, Skeleton, Weight};
use crate::base::cycle::even_keys;
use crate::base::diag::{Diagnostic, Result};
use crate::base::job::Job;
use crate::base::limits::Limit;
use crate::motion::clocks::{common_period, distinct};

/// The most keyed positions of one skin, which take about 15 MB of text.
const BUDGET: usize = 600_000;
/// Poses that are looked at in a second, and at least in each cycle of the quickest clock.
const RATE: f64 = 30.0;
const POSES_TO_A_CYCLE: f64 = 48.0;
/// The points of a patch by which its keys are chosen.
const PROBES: usize = 64;
/// The tolerance may be doubled this often to meet the budget. By then every patch is as good as rigid.
const DOUBLINGS: i32 = 10;
/// Where a format has bones, keyed points replace them only if they stray by at most this share of the skin's size.
const LOOSEST_BY_CHOICE: f64 = 0.004;

/// Some faces of a skin, in the frame of one bone.
struct Submesh {
    bone: usize,
    mesh: Mesh,
    /// For each of its points, the index in the skin.
    points: Vec<usize>,
    /// The poses to key at each doubling of the tolerance.
    keys: Vec<Vec<usize>>,
}

/// A skin, and the frames of its bones at even shares of its period.
struct Poses<'a> {
    scene: &'a Scene,
    shape: &'a Shape,
    skeleton: &'a Skeleton,
    frames: Keys<Vec<glam::DAffine3>>,
}

impl<'a> Poses<'a> {
    fn new(scene: &'a Scene, shape: &'a Shape, skeleton: &'a Skeleton, job: &Job) -> Result<Self> {
        let clocks = skeleton.bones.iter().filter_map(|bone| scene.clock_of(&bone.placement));
        let periods = distinct(clocks.map(|clock| scene.clocks[clock].period));
        let period = common_period(&periods, usize::MAX).unwrap_or(1.0);
        let steps = (POSES_TO_A_CYCLE * period / periods.first().unwrap_or(&period)).max(RATE * period).ceil().min(1e6);
        let advice = "VRML97 keys every point: write .x3d or .glb";
        job.limits.check(Limit::Keys, 4.0 * steps * skeleton.bones.len() as f64, advice)?;
        let cycles = even_keys(steps);
        let bones = || skeleton.bones.iter().map(|bone| (bone.parent, &bone.placement));
        let values = cycles.par_iter().map(|cycle| scene.compose(bones(), cycle.min(1.0 - 1e-9) * period)).collect();
        Ok(Self { scene, shape, skeleton, frames: Keys { period, cycles, values } })
    }

    /// Some of the skin's points in one of the poses, as `bone` sees them.
    fn points(&self, points: &[usize], bone: usize, pose: usize) -> Vec<Vec3> {
        let (frames, Skeleton { bones, weights, growth, .. }) = (&self.frames.values[pose], self.skeleton);
        let time = self.frames.cycles[pose].min(1.0 - 1e-9) * self.frames.period;
        let grown = growth.as_ref().map(|track| self.scene.around(track, time));
        let rest = |&point: &usize| {
            grown.map_or(self.shape.mesh.points[point], |(from, to, share)| from[point].lerp(to[point], share as f32))
        };
        let inward = frames[bone].inverse();
        let skinned = |point: &usize| {
            let moved = |(own, share): (usize, f64)| {
                frames[own].transform_point3(rest(point).as_dvec3() - bones[own].center) * share
            };
            inward.transform_point3(weights[*point].pulls().map(moved).sum()).as_vec3()
        };
        points.iter().map(skinned).collect()
    }

    /// The patch of `bone`, with the faces that have a corner for which `owns` holds.
    fn patch(&self, bone: usize, owns: impl Fn(&Weight) -> bool, tolerance: f64, doublings: i32) -> Submesh {
        let (mesh, points) =
            self.shape.mesh.select(|face| face.0.iter().any(|&corner| owns(&self.skeleton.weights[corner as usize])));
        let probes: Vec<usize> =
            points.iter().copied().step_by(1 + points.len() / if bone == 0 { 16 * PROBES } else { PROBES }).collect();
        let all: Vec<usize> = (0..self.frames.cycles.len()).collect();
        let samples = self.frames.pick(&all, |pose| self.points(&probes, bone, pose));
        let keys = |doubling: i32| {
            let (stray, first) = (points_stray(tolerance * f64::from(1 << doubling)), &samples.values[0]);
            if samples.values.iter().all(|pose| stray(first, first, 0.0, pose) < 1.0) {
                vec![0]
            } else {
                samples.choose(stray)
            }
        };
        Submesh { bone, mesh, points, keys: (0..=doublings).map(keys).collect() }
    }

    /// The whole skin as one patch if that meets the budget, or else one for each bone, and the doublings that it took.
    fn patches(&self, tolerance: f64) -> (Vec<Submesh>, usize) {
        let fits = |patches: &[Submesh], doubling: usize| {
            patches.iter().map(|patch| patch.points.len() * (patch.keys[doubling].len() - 1)).sum::<usize>() <= BUDGET
        };
        let whole = vec![self.patch(0, |_| true, tolerance, 1)];
        if let Some(doubling) = (0..2).find(|&doubling| fits(&whole, doubling)) {
            return (whole, doubling);
        }
        let strongest = |weight: &Weight| weight.pulls().max_by(|a, b| a.1.total_cmp(&b.1)).map(|pull| pull.0);
        let each = (0..self.skeleton.bones.len()).into_par_iter();
        let each = each.map(|bone| self.patch(bone, |weight| strongest(weight) == Some(bone), tolerance, DOUBLINGS));
        let patches: Vec<Submesh> = each.filter(|patch| !patch.points.is_empty()).collect();
        let doubling = (0..DOUBLINGS as usize).find(|&doubling| fits(&patches, doubling)).unwrap_or(DOUBLINGS as usize);
        (patches, doubling)
    }
}

impl Scene {
    /// The shapes that bend by bones although none were asked for.
    pub(crate) fn unasked_bones(&self) -> impl Iterator<Item = (ShapeId, &Skeleton, f64)> {
        self.shapes.iter().enumerate().filter_map(|(index, shape)| match &shape.bend {
            Some(Bend::Bones(skeleton)) => Some((ShapeId::new(index), skeleton, skeleton.slack?)),
            _ => None,
        })
    }

    /// The same scene with each of those shapes keyed whole, which every viewer plays, if that meets the budget.
    pub(crate) fn with_whole_keyed_points(&self, job: &Job) -> Result<Option<Self>> {
        let (mut positions, mut keyed) = (self.keyed_positions(), Vec::new());
        for (id, skeleton, _) in self.unasked_bones() {
            let shape = &self.shapes[id];
            // Even one key a second may be too many.
            let clocks = skeleton.bones.iter().filter_map(|bone| self.clock_of(&bone.placement));
            if clocks.map(|clock| self.clocks[clock].period).fold(0.0, f64::max) * shape.mesh.points.len() as f64
                > budget::BUDGET as f64
            {
                return Ok(None);
            }
            let Ok(poses) = Poses::new(self, shape, skeleton, job) else { return Ok(None) };
            let patch = poses.patch(0, |_| true, LOOSEST_BY_CHOICE * shape.size(), 0);
            positions += patch.points.len() * patch.keys[0].len();
            if positions > budget::BUDGET {
                return Ok(None);
            }
            keyed.push((
                id,
                poses.frames.pick(&patch.keys[0], |pose| poses.points(&patch.points, 0, pose)),
                patch.mesh,
            ));
        }
        let (mut scene, mut store) = (self.clone(), Store::of(self));
        for (id, keys, mut mesh) in keyed {
            mesh.points.clone_from(&keys.values[0]);
            let decimals = decimals(grain(&mesh, 0.1 * LOOSEST_BY_CHOICE * self.shapes[id].size()));
            let bend = (keys.values.len() > 1).then(|| Bend::Vertices(store.track(&mut scene.clocks, keys)));
            scene.shapes[id] = Shape { mesh, decimals, bend };
        }
        job.remark(strays(LOOSEST_BY_CHOICE));
        Ok(Some(scene))
    }

    /// The same scene for a format that has no skeletons: those shapes have keyed points after all.
    pub(crate) fn with_keyed_points(&self, job: &Job) -> Result<Self> {
        let (mut scene, mut store) = (self.clone(), Store::of(self));
        for (id, skeleton, slack) in self.unasked_bones() {
            job.proceed()?;
            let (decimals, poses) = (self.shapes[id].decimals, Poses::new(self, &self.shapes[id], skeleton, job)?);
            let (patches, doubling) = poses.patches(slack);
            if doubling > 0 {
                let within = format!("{:.2e}", slack * f64::from(1 << doubling));
                let note = Diagnostic::note(format!(
                    "to keep the VRML97 file small, a skin may stray by {within} between keys"
                ));
                job.remark(note.hint("`--bones` and .glb bend it exactly, by bones"));
            }
            let is_whole = patches.len() == 1 && patches[0].bone == 0;
            let add_shape = |Submesh { bone, mut mesh, points, keys }: Submesh| {
                let keys = poses.frames.pick(&keys[doubling], |pose| poses.points(&points, bone, pose));
                mesh.points.clone_from(&keys.values[0]);
                let bend = (keys.values.len() > 1).then(|| Bend::Vertices(store.track(&mut scene.clocks, keys)));
                (bone, push(&mut scene, mesh, decimals.saturating_sub(1), bend))
            };
            let shapes: Vec<(usize, ShapeId)> = patches.into_iter().map(add_shape).collect();
            scene.shapes[id] = Shape { mesh: Mesh::default(), decimals, bend: None };
            for holder in (0..self.nodes.len()).map(NodeId::new).filter(|&node| self.nodes[node].shapes.contains(&id)) {
                scene.nodes[holder].shapes.retain(|&shape| shape != id);
                let mut nodes = vec![holder];
                for bone in skeleton.bones.iter().skip(1).filter(|_| !is_whole) {
                    nodes.push(add(&mut scene, nodes[bone.parent], bone.placement, libm::exp10(-f64::from(decimals))));
                }
                shapes.iter().for_each(|&(bone, shape)| scene.nodes[nodes[bone]].shapes.push(shape));
            }
        }
        Ok(scene)
    }
}
