//! Bakes the moving frames, and hangs shapes and marks on them.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hasher};
use std::sync::Arc;

use glam::DAffine3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::anchors::{Anchors, Pivot};
use super::outline::Outlines;
use super::shapes::Attachments;
use super::store::{Store, decimals};
use super::{Node, NodeId, Placement, Scene};
use crate::base::diag::Result;
use crate::base::hashing::hash_frame;
use crate::base::job::Job;
use crate::base::limits::Limit;
use crate::base::space::{COARSEN_LOSS, Frame, Transform, coarsen};
use crate::language::rig::{JointId, Mark, Rig};
use crate::motion::{Clip, Linkage, TOLERANCE};
use crate::scene::bake::{
    Budget, Channels, FINEST_TURN, HASH_STEPS, LEAST_REACH, LOOSEST_TURN, ROUNDING_SHARE, bake_transform,
};

/// Below this depth, pivots that move alike in different places each get a still node, so that they can share keys.
const SHARING_DEPTH: usize = 8;

/// All that the nodes are made from.
pub struct Frames<'a> {
    pub rig: &'a Rig,
    pub clip: &'a Clip,
    pub anchors: &'a Anchors<'a>,
    pub loads: &'a BTreeMap<JointId, Attachments>,
    pub outlines: &'a Outlines,
    /// The diagonal of the model at rest.
    pub size: f64,
}

/// A pivot's keys.
#[derive(Clone)]
struct Baked {
    /// A still frame between its parent and it.
    holder: Option<Frame>,
    channels: Arc<Channels>,
    tolerance: f64,
}

impl Frames<'_> {
    /// Adds the nodes for the loads, for some marks with their names, and for some `travellers`, whose nodes it returns.
    pub fn add_nodes(
        &self,
        scene: &mut Scene,
        store: &mut Store,
        named: Vec<(&Mark, String)>,
        travellers: &[JointId],
        job: &Job,
    ) -> Result<Vec<NodeId>> {
        let marks: Vec<_> = named.iter().map(|(mark, _)| self.anchors.place(mark.joint, mark.rest)).collect();
        let travellers = || travellers.iter().map(|&joint| self.anchors.place(joint, Frame::IDENTITY).0);
        let needed = self.loads.keys().copied().chain(marks.iter().map(|mark| mark.0)).chain(travellers());
        let pivots = self.anchors.pivots(needed, job)?;
        let pivot_of = |anchor: JointId| pivots.partition_point(|pivot| pivot.joint < anchor);

        let mut budgets = vec![Budget { tolerance: f64::INFINITY, reach: 0.0 }; pivots.len()];
        for (&anchor, load) in self.loads {
            let (budget, depth) = (&mut budgets[pivot_of(anchor)], pivots[pivot_of(anchor)].depth.max(1) as f64);
            let still = load.still.iter().map(|&shape| (shape, DAffine3::IDENTITY));
            let shapes = still.chain(load.bending.iter().map(|bending| (bending.shape, bending.place)));
            budget.reach = shapes.map(|(shape, place)| self.outlines.reach(shape, place)).fold(0.0, f64::max);
            budget.tolerance =
                load.bending.iter().map(|bending| bending.tolerance / depth).fold(f64::INFINITY, f64::min);
        }
        for (anchor, place) in &marks {
            let reach = &mut budgets[pivot_of(*anchor)].reach;
            *reach = reach.max(place.translation.length());
        }
        let baked = self.bake(&pivots, budgets, job)?;

        let fine = 1e-5 * self.size;
        let mut nodes = vec![NodeId::ROOT];
        let mut stored = FxHashMap::default();
        for (pivot, Baked { holder, channels, tolerance }) in pivots.iter().zip(&baked).skip(1) {
            let (parent, grain) = (nodes[pivot.parent], ROUNDING_SHARE * tolerance);
            let parent = holder.map_or(parent, |frame| add(scene, parent, Placement::still(frame.into()), grain));
            let placement = *stored.entry(Arc::as_ptr(channels)).or_insert_with(|| store.placement(scene, channels));
            nodes.push(add(scene, parent, placement, grain));
        }
        let hang = |scene: &mut Scene, anchor: JointId, place: DAffine3, grain: f64| {
            let pivot = pivot_of(anchor);
            add(
                scene,
                nodes[pivot],
                Placement::still(place.into()),
                grain.min(fine).min(ROUNDING_SHARE * baked[pivot].tolerance),
            )
        };
        for (&anchor, load) in self.loads {
            scene.nodes[nodes[pivot_of(anchor)]].shapes.extend(&load.still);
            for bending in &load.bending {
                let node = hang(scene, anchor, bending.place, ROUNDING_SHARE * bending.tolerance);
                scene.nodes[node].shapes.push(bending.shape);
            }
        }
        for ((anchor, place), (_, name)) in marks.into_iter().zip(named) {
            let node = hang(scene, anchor, place, 0.1 * fine);
            scene.nodes[node].name = Some(name);
        }
        Ok(travellers().map(|anchor| nodes[pivot_of(anchor)]).collect())
    }

    /// Bakes the deepest pivots first, since a pivot's keys depend on how far those below it reach and what they ask.
    fn bake(&self, pivots: &[Pivot], mut budgets: Vec<Budget>, job: &Job) -> Result<Vec<Baked>> {
        let world =
            Baked { holder: None, channels: Arc::new(Channels::still(Transform::IDENTITY)), tolerance: f64::INFINITY };
        let (mut baked, mut keyed, mut done) = (vec![world; pivots.len()], 0, 0);
        let mut order: Vec<usize> = (1..pivots.len()).collect();
        order.sort_by_key(|&index| std::cmp::Reverse(pivots[index].depth));
        for level in order.chunk_by(|&a, &b| pivots[a].depth == pivots[b].depth) {
            let tasks: Vec<Task> = level.par_iter().map(|&index| self.task(pivots, index, budgets[index])).collect();
            let mut alike: BTreeMap<u64, Vec<&Task>> = BTreeMap::new();
            tasks.iter().for_each(|task| alike.entry(task.fingerprint).or_default().push(task));
            let groups: Vec<Vec<&Task>> = alike.into_values().collect();
            for some in groups.chunks(256) {
                job.step("baking", done, pivots.len())?;
                for (group, channels) in
                    some.iter().zip(some.par_iter().map(|group| bake_group(group, job)).collect::<Vec<_>>())
                {
                    let (held, channels) = channels?;
                    (keyed, done) = (keyed + channels.size(), done + group.len());
                    let channels = Arc::new(channels);
                    for task in group {
                        let (holder, Budget { tolerance, reach }) = (held.then_some(task.offset), task.budget);
                        let above = &mut budgets[pivots[task.index].parent];
                        above.reach =
                            above.reach.max(holder.map_or(0.0, |frame| frame.origin.length()) + channels.reach(reach));
                        above.tolerance = above.tolerance.min(tolerance);
                        baked[task.index] = Baked { holder, channels: channels.clone(), tolerance };
                    }
                }
                let advice = "use fewer tildes, or let more of them move alike";
                job.limits.foresee(Limit::Keys, keyed as f64, done as f64 / pivots.len() as f64, advice)?;
            }
        }
        Ok(baked)
    }

    fn task(&self, pivots: &[Pivot], index: usize, below: Budget) -> Task<'_> {
        let (rig, clip, pivot) = (self.rig, self.clip, &pivots[index]);
        let parent = pivots[pivot.parent].joint;
        let joints = || rig.ancestry(pivot.joint).take_while(|&joint| joint != parent);
        // The still joints at the top of the way make one fixed offset.
        let first = joints().filter(|&joint| joint == pivot.joint || clip.moves(joint)).last().unwrap_or(pivot.joint);
        let (base, frame) = (rig.joints[first].parent, rig.joints[first].rest);
        let offset = Transform::from(self.anchors.place(base, frame).1);
        let offset = Frame { origin: offset.translation, rotation: offset.rotation };

        let asked = joints().map(|joint| clip.tolerance(joint)).fold(f64::INFINITY, f64::min);
        let own =
            if asked.is_finite() { asked } else { TOLERANCE * below.reach.clamp(LEAST_REACH * self.size, self.size) };
        let tolerance =
            (0.9 * own / pivot.depth as f64).min(below.tolerance).max(FINEST_TURN * below.reach).max(1e-9 * self.size);
        let budget = Budget {
            tolerance: coarsen(tolerance),
            reach: COARSEN_LOSS * coarsen(below.reach.max(tolerance / LOOSEST_TURN)),
        };

        let linkage = Linkage::new(rig, clip, base, frame, std::iter::once(pivot.joint));
        let mut hasher = DefaultHasher::new();
        linkage.hash(budget.tolerance / HASH_STEPS, &mut hasher);
        [budget.tolerance, budget.reach].into_iter().for_each(|length| hasher.write_u64(length.to_bits()));
        let mut placed = hasher.clone();
        hash_frame(offset, budget.tolerance / HASH_STEPS, &mut placed);
        let fingerprint =
            if pivot.depth < SHARING_DEPTH && linkage.period.is_some() { hasher.finish() } else { placed.finish() };
        let rest = frame.inverse() * rig.joints[pivot.joint].rest;
        Task { index, linkage, offset, rest, budget, fingerprint, placed: placed.finish() }
    }
}

/// A pivot that is about to be baked.
struct Task<'a> {
    index: usize,
    linkage: Linkage<'a>,
    /// The linkage's frame in the parent pivot's.
    offset: Frame,
    /// The pivot's rest frame in the linkage's.
    rest: Frame,
    budget: Budget,
    /// Equal for pivots that move alike, and for those that also have the same offset.
    fingerprint: u64,
    placed: u64,
}

/// The keys that pivots which move alike share, and whether each needs a holder for its offset.
fn bake_group(group: &[&Task], job: &Job) -> Result<(bool, Channels)> {
    let task = group[0];
    let held = group.iter().any(|other| other.placed != task.placed);
    let (offset, rest) = (if held { Frame::IDENTITY } else { task.offset }.affine(), task.rest.affine());
    let pose = |cycle: f64| Transform::from(offset * task.linkage.pose(cycle)[task.linkage.size()] * rest);
    Ok((held, bake_transform(&task.linkage, task.budget, pose, job)?))
}

/// Adds a node whose translations may be rounded to `grain`.
pub fn add(scene: &mut Scene, parent: NodeId, placement: Placement, grain: f64) -> NodeId {
    scene.nodes.push(Node { parent, name: None, bone: None, placement, decimals: decimals(grain), shapes: Vec::new() });
    NodeId::new(scene.nodes.len() - 1)
}
