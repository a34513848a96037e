//! Which pieces are painted alike, so that they can share a mesh and their texels.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::layers::{Layers, straight_way};
use crate::base::diag::Result;
use crate::base::hashing::hash_point;
use crate::base::job::Job;
use crate::base::space::coarsen;
use crate::body::{Body, Item};
use crate::language::rig::SegmentId;
use crate::language::vocabulary::Coordinate;

/// Like pieces that are this many times as long as a pattern's size all get the same part of it. Shorter ones do not,
/// or a row of beads would be all spot or all gap.
const REPEATS: f64 = 4.0;
/// Shares and directions that differ by less than this are the same.
const FINE: f64 = 1e-3;

/// For each painted piece, the first that looks the same.
#[derive(Default)]
pub struct Twins {
    /// The first piece of each kind.
    pub firsts: Vec<Item>,
    /// For each step, polygon and flesh that is painted: its kind from 1, and what stands for it in the first piece.
    steps: FxHashMap<SegmentId, (u32, SegmentId)>,
    polygons: FxHashMap<usize, (u32, usize)>,
    flesh: FxHashMap<usize, (u32, usize)>,
}

impl Twins {
    pub fn new(body: &Body, layers: &Layers, job: &Job) -> Result<Self> {
        let keys = body.items.par_iter().map(|&item| job.proceed().map(|()| key(body, layers, item)));
        let (mut twins, mut kinds) = (Self::default(), FxHashMap::default());
        for (&item, key) in body.items.iter().zip(keys.collect::<Vec<_>>()) {
            let Some(key) = key? else { continue };
            let kind = *kinds.entry(key).or_insert_with(|| {
                twins.firsts.push(item);
                twins.firsts.len() as u32
            });
            let first = twins.firsts[kind as usize - 1];
            twins
                .steps
                .extend(steps(body, item).into_iter().zip(steps(body, first).into_iter().map(|step| (kind, step))));
            match (item, first) {
                (Item::Polygon(own), Item::Polygon(first)) => twins.polygons.insert(own, (kind, first)),
                (Item::Flesh(own), Item::Flesh(first)) => twins.flesh.insert(own, (kind, first)),
                _ => None,
            };
        }
        Ok(twins)
    }

    /// The kind of an item, which may be a part of a run, and the index of its polygon or first step in the first piece.
    pub fn of(&self, item: Item) -> Option<(u32, usize)> {
        match item {
            Item::Run(first, _) => self.steps.get(&first).map(|&(kind, step)| (kind, step.index())),
            Item::Polygon(index) => self.polygons.get(&index).copied(),
            Item::Flesh(index) => self.flesh.get(&index).copied(),
        }
    }

    pub fn step(&self, step: SegmentId) -> SegmentId {
        self.steps.get(&step).map_or(step, |twin| twin.1)
    }
}

fn steps(body: &Body, item: Item) -> Vec<SegmentId> {
    match item {
        Item::Run(first, count) => body.steps(first, count).collect(),
        Item::Polygon(_) | Item::Flesh(_) => Vec::new(),
    }
}

/// Equal for pieces of one shape on which all that their paints read is the same. `None` for a bare piece.
fn key(body: &Body, layers: &Layers, item: Item) -> Option<u64> {
    let rig = body.rig;
    // Flesh names only the joints that move, and paint may start at any.
    let joints: Vec<_> = match item {
        Item::Flesh(index) => body.flesh[index].places().map(|place| place.joint(rig)).collect(),
        _ => body.joints(item),
    };
    let under: BTreeSet<usize> =
        joints.iter().flat_map(|&joint| layers.stack(layers.top(joint))).map(|layer| layer.0).collect();
    under.first()?;
    let (piece, steps, mut hasher) = (body.piece(item), steps(body, item), DefaultHasher::new());
    let unit = rig.unit_at(joints[0]);
    let grain = unit * coarsen(FINE * piece.length.max(FINE * body.size) / unit);
    piece.hash(grain, |joint| layers.all[layers.top(joint)].fingerprint as usize, &mut hasher);
    if let Item::Flesh(_) = item {
        joints
            .iter()
            .for_each(|&own| (layers.all[layers.top(own)].fingerprint, layers.is_mirrored(own)).hash(&mut hasher));
    }
    let way =
        steps.first().map_or_else(|| straight_way(rig, joints[0], piece.frame.origin), |&step| rig.segments[step].way);
    for (layer, ink) in under.iter().filter_map(|&index| Some((&layers.all[index], layers.all[index].ink.as_ref()?))) {
        ((layer.scale / unit) as f32).to_bits().hash(&mut hasher);
        let seen = layer.inward * piece.frame.affine();
        let is_short = ink.patterns.iter().any(|call| piece.length < REPEATS * call.size * layer.scale);
        for axis in 0..3 {
            let placed = is_short || ink.reads(Coordinate::POINT[axis]);
            if placed || ink.reads(Coordinate::NORMAL[axis]) {
                hash_point(seen.matrix3.row(axis) * layer.scale, FINE, &mut hasher);
            }
            if placed {
                hash_point(DVec3::X * seen.translation[axis] * layer.scale, grain, &mut hasher);
            }
        }
        if ink.reads(Coordinate::U) {
            hash_point(DVec3::new(way - layer.start, layer.length, 0.0), grain, &mut hasher);
        }
        if ink.reads(Coordinate::Edge) {
            let on = match item {
                Item::Flesh(index) => body.flesh[index].places().map(|place| place.step).collect(),
                _ => steps.clone(),
            };
            for (id, step) in on.into_iter().map(|id| (id, &rig.segments[id])) {
                let [start, end] = [0.0, step.length()].map(|along| layers.share_of_limb(id, step.way + along));
                hash_point(DVec3::new(start.into(), end.into(), 0.0), FINE, &mut hasher);
            }
        }
        for step in steps.iter().filter(|_| ink.reads(Coordinate::V)).map(|&step| &rig.segments[step]) {
            hash_point(piece.frame.rotation.conjugate() * step.rotation * DVec3::Z, FINE, &mut hasher);
            layers.is_mirrored(step.joint).hash(&mut hasher);
        }
    }
    Some(hasher.finish())
}
