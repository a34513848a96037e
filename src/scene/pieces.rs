//! A body's pieces, with the motion that a clip gives them.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::bake::HASH_STEPS;
use crate::base::cycle::golden;
use crate::base::space::coarsen;
use crate::body::{Body, Fit, Item, Piece, SkinnedMesh, is_sharp};
use crate::language::growth::GROWING;
use crate::language::rig::{JointRole, SegmentId};
use crate::motion::clocks::{common_period, distinct};
use crate::motion::{Clip, Linkage, TOLERANCE};

/// A tube goes on past a joint with a new clock if it then repeats within this many of the longer period.
const MOST_CYCLES: usize = 4;
/// Poses at which a bending tube is looked at, to place its rings.
const MOMENTS: usize = 24;
/// A tube of a few steps, such as a leg, has little shape to lose. With more even samples than this it has fewer sides.
const MANY_SAMPLES: usize = 300;
const FEW_STEPS: u32 = 4;
const FEW_SIDES: usize = 8;

/// A piece, and the joints that bend it.
pub struct Posed<'a> {
    body: &'a Body<'a>,
    pub piece: Piece<'a>,
    pub linkage: Linkage<'a>,
    /// How far its points may stray from the simulation in the written world.
    pub tolerance: f64,
    /// The size of the placed model that it is a part of, if a copy at another size is the same but for its scale.
    pub unit: f64,
}

impl<'a> Posed<'a> {
    pub fn new(body: &'a Body, clip: &'a Clip, item: Item) -> Self {
        let piece = body.piece(item);
        let linkage = Linkage::new(body.rig, clip, piece.base, piece.frame, piece.joints.iter().copied());
        let asked = piece.joints.iter().map(|&joint| clip.tolerance(joint)).fold(f64::INFINITY, f64::min);
        let tolerance = if asked.is_finite() { asked.max(1e-4 * piece.length) } else { TOLERANCE * piece.length };
        // A slide's fingerprint tells its length in the world, not in the model.
        let slides = |joint| clip.drives(joint).iter().any(|drive| drive.curve.effects().slides);
        let scales = || !body.rig.joints_up_to(piece.base, piece.joints.iter().copied()).into_iter().any(slides);
        let unit = body.rig.placement_at(piece.base).filter(|_| scales()).map_or(1.0, |model| model.size);
        Self { body, piece, linkage, tolerance: tolerance.max(1e-9 * body.size), unit }
    }

    /// The tolerance, rounded down to a step that rounding errors in it do not change.
    pub fn grain(&self) -> f64 {
        self.unit * coarsen(self.tolerance / self.unit)
    }

    /// Equal for pieces that look alike and move alike, wherever they stand and whatever their [`unit`](Self::unit).
    pub fn fingerprint(&self) -> u64 {
        let (mut hasher, grain) = (DefaultHasher::new(), self.grain() / HASH_STEPS);
        coarsen(self.tolerance / self.unit).to_bits().hash(&mut hasher);
        self.linkage.hash(grain, &mut hasher);
        self.piece.hash(grain, |joint| self.linkage.slot(joint), &mut hasher);
        hasher.finish()
    }

    /// Its skin with the rings and sides that this motion needs, where a bend may narrow it by `pinch`.
    pub fn skin(&self, pinch: f64) -> SkinnedMesh {
        let (bends, from) = (self.linkage.period.is_some(), self.body.growth.map_or(0.0, |_| GROWING));
        let cycle = |moment: usize| from + (1.0 - from) * golden(moment);
        let poses: Vec<_> =
            (0..if bends { MOMENTS } else { 1 }).map(|moment| self.linkage.pose(cycle(moment))).collect();
        let costly = matches!(self.piece.item, Item::Run(_, ..=FEW_STEPS)) && self.linkage.detail() > MANY_SAMPLES;
        let keyed_sides = bends.then_some(if costly { FEW_SIDES } else { usize::MAX });
        let slot = |joint| self.linkage.slot(joint);
        self.piece.fitted(&Fit { poses: &poses, slot: &slot, tolerance: self.grain(), pinch, keyed_sides })
    }
}

/// The items, with each tube parted where its clocks would have no short common period, and at sharp corners that
/// turn out to be still.
pub fn split_at_clocks(body: &Body, clip: &Clip, items: &[Item]) -> Vec<Item> {
    let (rig, mut parts) = (body.rig, Vec::with_capacity(items.len()));
    let period_of = |joint| common_period(&distinct(clip.periods(joint)), usize::MAX);
    for &item in items {
        let Item::Run(first, count @ 2..) = item else {
            parts.push(item);
            continue;
        };
        let own_period = |step: SegmentId| {
            let joint = rig.segments[step].joint;
            period_of(joint).filter(|_| rig.joints[joint].role == JointRole::Bone(step))
        };
        let (mut start, mut length, mut period) = (first, 1, own_period(first));
        for (last, next) in body.steps(first, count).zip(body.steps(first, count).skip(1)) {
            let (last, step) = (&rig.segments[last], &rig.segments[next]);
            let hinges = rig.joints_between(last.joint, step.joint);
            let periods = distinct(hinges.iter().filter_map(|&joint| period_of(joint)).chain(period));
            let joined = common_period(&periods, MOST_CYCLES);
            let is_still = hinges.iter().all(|&joint| clip.drives(joint).is_empty());
            if (joined.is_none() && !periods.is_empty()) || (is_still && is_sharp(last, step)) {
                parts.push(Item::Run(start, length));
                (start, length, period) = (next, 1, own_period(next));
            } else {
                (length, period) = (length + 1, joined);
            }
        }
        parts.push(Item::Run(start, length));
    }
    parts
}
