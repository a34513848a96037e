//! Which bones carry a point, and by what shares.

use super::row::{Step, bracket};
use crate::base::space::ease;
use crate::body::Influence;
use crate::language::rig::JointId;

/// A chain with more joints than this bends a little at each, and needs no rings between them.
const FEW_JOINTS: usize = 6;
/// In a chain with more than this, a plain blend of two bones narrows it too little to need a half-way bone.
const MANY_JOINTS: usize = 14;
/// A joint that may bend far is spread over this many radii on either side.
const SPREAD: f64 = 1.5;
/// The spans of each side of such a joint, and of one that is drawn folded.
const SPREAD_SPANS: usize = 3;
const FOLD_SPANS: usize = 5;

/// The four largest of `shares`, in which a bone may come more than once.
pub fn strongest(shares: impl IntoIterator<Item = (Influence, f64)>) -> Vec<(Influence, f32)> {
    let mut summed: Vec<(Influence, f64)> = Vec::with_capacity(8);
    for (bone, share) in shares {
        match summed.iter_mut().find(|known| known.0 == bone) {
            Some(known) => known.1 += share,
            None => summed.push((bone, share)),
        }
    }
    summed.sort_by(|a, b| b.1.total_cmp(&a.1));
    // Each loses most of the fifth share, so that there is no step in the skin where the fourth and fifth change places.
    let floor = 0.9 * summed.get(4).map_or(0.0, |fifth| fifth.1) + 1e-3 * summed[0].1;
    summed.truncate(4);
    summed.retain(|(_, share)| *share > floor);
    let total: f64 = summed.iter().map(|(_, share)| share - floor).sum();
    let weight = |&(bone, share): &(Influence, f64)| (bone, ((share - floor) / total) as f32);
    summed.iter().map(weight).collect()
}

/// Where a fillet blends branches with the limb at whose tip they turn, a half-way bone takes the place of each pair,
/// or the joint would pinch as it turned far. `host` gives that limb's joint for a branch's.
pub fn by_halves(shares: &mut Vec<(Influence, f64)>, host: impl Fn(JointId) -> Option<JointId>) {
    let host = |bone: Influence| host(bone.joints[1]).filter(|_| !bone.is_half()).map(Influence::of);
    if shares.iter().all(|own| host(own.0).is_none()) {
        return;
    }
    let drawn = shares.clone();
    let sum = |is_meant: &dyn Fn(Influence) -> bool| -> f64 {
        drawn.iter().filter(|own| is_meant(own.0)).map(|own| own.1).sum()
    };
    for (index, &(bone, share)) in drawn.iter().enumerate().filter(|(_, own)| own.1 > 0.0) {
        // The share of a limb's weight, and of its branches', that meets the other.
        let met = |limb: Influence| {
            let (own, branches) = (sum(&|other| other == limb), sum(&|other| host(other) == Some(limb)));
            [own, branches].map(|whole| if whole > 0.0 { own.min(branches) / whole } else { 0.0 })
        };
        let as_branch = host(bone).map_or(0.0, |limb| met(limb)[1]);
        shares[index].1 = (share * (1.0 - met(bone)[0] - as_branch)).max(0.0);
        let half = host(bone).map(|limb| Influence { joints: [limb.joints[0], bone.joints[0]] });
        shares.extend(half.map(|half| (half, 2.0 * share * as_branch)));
    }
}

/// The bones along a chain.
pub struct Binding {
    /// Distances along the chain that one bone carries alone.
    knots: Vec<(f64, Influence)>,
    /// Where rings must stand for the chain to bend well.
    pub stations: Vec<f64>,
}

impl Binding {
    pub fn new(steps: &[Step]) -> Self {
        let bones: Vec<&[Step]> = steps.chunk_by(|a, b| a.joint == b.joint).collect();
        let lengths: Vec<f64> = bones.iter().map(|steps| steps.iter().map(Step::length).sum()).collect();
        let mut binding = Self { knots: Vec::new(), stations: Vec::new() };
        let mut at = 0.0;
        for (index, pair) in bones.windows(2).enumerate() {
            let (joints, radius) = ([pair[0][0].joint, pair[1][0].joint], pair[1][0].radii.max_element());
            let (before, after) = (lengths[index], lengths[index + 1]);
            let is_fold = pair[0][0].refold != pair[1][0].refold;
            at += before;
            // How far the joint reaches into a bone, if that has a stiff part.
            let spread = |own: f64, other: f64| {
                let is_long = is_fold || own > 1.2 * radius && (bones.len() <= FEW_JOINTS + 1 || own > 3.0 * other);
                is_long.then(|| (SPREAD * radius).clamp(0.02 * own, 0.5 * own))
            };
            let [back, on] = [spread(before, after), spread(after, before)];
            binding.knots.push((at - back.unwrap_or(0.5 * before), Influence::of(joints[0])));
            if pair[1][0].is_hinged && (is_fold || bones.len() <= MANY_JOINTS) {
                binding.knots.push((at, Influence { joints }));
            }
            binding.knots.push((at + on.unwrap_or(0.5 * after), Influence::of(joints[1])));
            binding.stations.push(at);
            let spans = if is_fold { FOLD_SPANS } else { SPREAD_SPANS };
            for reach in back.map(|back| -back).into_iter().chain(on) {
                binding.stations.extend((1..=spans).map(|span| at + reach * span as f64 / spans as f64));
            }
        }
        binding.knots.extend(binding.knots.is_empty().then_some((0.0, Influence::of(steps[0].joint))));
        binding.knots.sort_by(|a, b| a.0.total_cmp(&b.0));
        binding.stations.sort_by(f64::total_cmp);
        binding
    }

    pub fn bones(&self, at: f64) -> [(Influence, f64); 2] {
        let (from, to, share) = bracket(&self.knots, at, |knot| knot.0);
        let share = match (from.1.is_half(), to.1.is_half()) {
            (false, true) => 2.0 * ease(0.5 * share),
            (true, false) => 2.0 * ease(0.5 + 0.5 * share) - 1.0,
            _ => share,
        };
        [(from.1, 1.0 - share), (to.1, share)]
    }

    /// The longest edge that can follow its bends near `at`.
    pub fn spacing(&self, at: f64) -> f64 {
        let next = self.stations.partition_point(|&station| station <= at);
        let around = |index: usize| {
            let gap = |other: Option<&f64>| other.map_or(f64::INFINITY, |other| (other - self.stations[index]).abs());
            let own = gap(self.stations.get(index + 1)).min(gap(self.stations.get(index.wrapping_sub(1))));
            own.max((at - self.stations[index]).abs())
        };
        (next.saturating_sub(1)..self.stations.len().min(next + 1)).map(around).fold(f64::INFINITY, f64::min)
    }
}
