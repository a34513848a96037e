//! Keys for a skeleton.
//!
//! The bones of a chain share their keys, which are chosen by where the points end up. Along a wave the joints' errors
//! mostly cancel, so this takes several times fewer keys than a share of the tolerance for each bone would.

use glam::{DAffine3, DQuat, Vec3};
use rayon::prelude::*;

use super::FINEST_TURN;
use super::channels::{Budget, Channels, LOOSEST_TURN, bake_transform, chord, turn_between};
use super::sample::Subject;
use crate::base::diag::Result;
use crate::base::job::Job;
use crate::base::limits::Limit;
use crate::base::space::{COARSEN_LOSS, Frame, Transform, coarsen};
use crate::body::{Bone, Weight};
use crate::language::rig::{JointId, Rig};
use crate::motion::clocks::{common_period, distinct};
use crate::motion::{Clip, Linkage};

/// The shares of a chain's tolerance for its own keys, and for those of all the chains above it.
const OWN_SHARE: f64 = 0.68;
const ABOVE_SHARE: f64 = 0.27;
/// The share for a half-way bone, whose error comes on top of its chain's.
const HALF_SHARE: f64 = 0.1;

/// For each bone, how far from it the `points` are that it pulls.
pub fn reaches(bones: &[Bone], points: &[Vec3], weights: &[Weight]) -> Vec<f64> {
    let mut reaches = vec![0.0f64; bones.len()];
    for (point, weight) in std::iter::zip(points, weights) {
        for (bone, _) in weight.pulls() {
            reaches[bone] = reaches[bone].max(point.as_dvec3().distance(bones[bone].rest.origin));
        }
    }
    reaches
}

/// Bones in a row that move on one clock, or a single bone.
struct Chain {
    bones: Vec<usize>,
    period: Option<f64>,
    /// How many chains carry it, itself included, and how many of those move.
    depth: usize,
    moving: usize,
}

/// A skeleton that lies in `frame`, and its motion.
pub struct Armature<'a> {
    pub rig: &'a Rig,
    pub clip: &'a Clip,
    pub bones: &'a [Bone],
    pub frame: Frame,
}

impl Armature<'_> {
    fn joint(&self, bone: usize) -> JointId {
        self.bones[bone].influence.joints[1]
    }

    /// The joints whose motion a bone adds to that of the one above it.
    fn joints(&self, bone: usize) -> impl Iterator<Item = JointId> {
        let top = self.joint(self.bones[bone].above);
        self.rig.ancestry(self.joint(bone)).take_while(move |&joint| joint != top)
    }

    /// The chains, and the one that each bone is in.
    fn chains(&self) -> (Vec<Chain>, Vec<usize>) {
        let period =
            |bone| common_period(&distinct(self.joints(bone).flat_map(|joint| self.clip.periods(joint))), usize::MAX);
        let periods: Vec<Option<f64>> = (0..self.bones.len()).map(period).collect();
        let links =
            |bone: usize| periods[bone].is_some() && !self.bones[bone].scales && !self.bones[bone].influence.is_half();
        let mut forks = vec![0; self.bones.len()];
        (1..self.bones.len()).filter(|&bone| links(bone)).for_each(|bone| forks[self.bones[bone].above] += 1);

        let (mut chains, mut chain_of) = (vec![Chain { bones: vec![0], period: None, depth: 0, moving: 0 }], vec![0]);
        for (index, &Bone { parent, above, .. }) in self.bones.iter().enumerate().skip(1) {
            let last = chain_of[above];
            let hangs_there = chain_of[parent] == last || parent == self.bones[chains[last].bones[0]].parent;
            if links(index) && links(above) && forks[above] == 1 && periods[index] == periods[above] && hangs_there {
                chains[last].bones.push(index);
                chain_of.push(last);
            } else {
                let Chain { depth, moving, .. } = chains[chain_of[parent]];
                let moving = moving + usize::from(periods[index].is_some() || parent != above);
                chain_of.push(chains.len());
                chains.push(Chain { bones: vec![index], period: periods[index], depth: depth + 1, moving });
            }
        }
        (chains, chain_of)
    }

    /// Keys for each bone against its parent, and the root at the origin. `reaches` says how far each bone's own
    /// points are from it, and `tolerance(joint, reach)` how far what rides on a joint may stray.
    pub fn bake(
        &self,
        mut reaches: Vec<f64>,
        tolerance: impl Fn(JointId, f64) -> f64 + Sync,
        job: &Job,
    ) -> Result<Vec<Channels>> {
        let (chains, chain_of) = self.chains();
        let mut order: Vec<usize> = (1..chains.len()).collect();
        order.sort_by_key(|&chain| std::cmp::Reverse(chains[chain].depth));
        let mut baked = vec![Channels::still(Transform::IDENTITY); self.bones.len()];
        // The deepest chains come first, since keys depend on how far the chains below reach and what they ask.
        let (mut asked, mut keys, mut done) = (vec![f64::INFINITY; chains.len()], 0, 0);
        for some in order.chunk_by(|&a, &b| chains[a].depth == chains[b].depth).flat_map(|level| level.chunks(256)) {
            let bake = |&index: &usize| {
                let Chain { bones, period, moving, .. } = &chains[index];
                let origin = self.bones[bones[0]].rest.origin;
                let span = |&bone: &usize| self.bones[bone].rest.origin.distance(origin) + reaches[bone];
                let reach = bones.iter().map(span).fold(0.0, f64::max);
                let joints = bones.iter().flat_map(|&bone| self.joints(bone));
                let own = joints.map(|joint| tolerance(joint, reach)).fold(f64::INFINITY, f64::min);
                let half = self.bones[bones[0]].influence.is_half();
                let share = if half { HALF_SHARE } else { OWN_SHARE + if *moving > 1 { 0.0 } else { ABOVE_SHARE } };
                let asks =
                    if half || period.is_none() { f64::INFINITY } else { ABOVE_SHARE * own / (*moving - 1) as f64 };
                let own = coarsen((share * own).min(asked[index]).max(FINEST_TURN * reach));
                Ok((self.bake_chain(bones, &reaches, Budget { tolerance: own, reach }, job)?, asks.min(asked[index])))
            };
            for (&index, outcome) in some.iter().zip(some.par_iter().map(bake).collect::<Vec<Result<_>>>()) {
                let ((channels, asks), bones) = (outcome?, &chains[index].bones);
                // A bone's points are no further from the chain's parent than if the chain were pulled straight.
                for (&bone, channels) in bones.iter().zip(channels).rev() {
                    let parent = self.bones[bone].parent;
                    reaches[parent] = reaches[parent].max(channels.reach(reaches[bone]));
                    (keys, done, baked[bone]) = (keys + channels.size(), done + 1, channels);
                }
                let above = &mut asked[chain_of[self.bones[bones[0]].parent]];
                *above = above.min(asks);
            }
            job.limits.foresee(Limit::Keys, keys as f64, done as f64 / self.bones.len() as f64, "use fewer joints")?;
            job.proceed()?;
        }
        Ok(baked)
    }

    fn bake_chain(&self, chain: &[usize], reaches: &[f64], budget: Budget, job: &Job) -> Result<Vec<Channels>> {
        let (top, Budget { tolerance, reach }) = (self.bones[chain[0]].parent, budget);
        let linkage = Linkage::new(
            self.rig,
            self.clip,
            self.joint(top),
            self.frame,
            chain.iter().flat_map(|&bone| self.bones[bone].influence.joints),
        );
        let inward = self.bones[top].rest.inverse().affine();
        let placed = |bone: usize, pose: &[DAffine3]| {
            let Bone { influence, rest, .. } = self.bones[bone];
            inward * influence.frame(|joint| pose[linkage.slot(joint)], rest.origin) * rest.affine()
        };
        let (Some(period), [_, _, ..]) = (linkage.period, chain) else {
            let budget = Budget { tolerance, reach: COARSEN_LOSS * coarsen(reach.max(tolerance / LOOSEST_TURN)) };
            return Ok(vec![bake_transform(
                &linkage,
                budget,
                |cycle| placed(chain[0], &linkage.pose(cycle)).into(),
                job,
            )?]);
        };

        let parents: Vec<_> = chain.iter().map(|&bone| chain.binary_search(&self.bones[bone].parent).ok()).collect();
        let reaches: Vec<f64> = chain.iter().map(|&bone| COARSEN_LOSS * coarsen(reaches[bone])).collect();
        let pose = |cycle: f64| -> Pose {
            let pose = linkage.pose(cycle);
            let frame = |&bone: &usize| {
                let frame = placed(bone, &pose);
                Frame { origin: frame.translation, rotation: DQuat::from_mat3(&frame.matrix3) }
            };
            let frames: Vec<Frame> = chain.iter().map(frame).collect();
            let local = |parent: Option<usize>, frame| parent.map_or(frame, |parent| frames[parent].inverse() * frame);
            parents.iter().zip(&frames).map(|(&parent, &frame)| [local(parent, frame), frame]).collect()
        };
        let stray = |from: &Pose, to: &Pose, share: f64, truth: &Pose| {
            let (mut played, mut worst, mut doubts) = (Vec::<Frame>::with_capacity(chain.len()), 0.0f64, 0.0);
            for (index, parent) in parents.iter().enumerate() {
                let ([from, _], [to, _], [_, truth]) = (from[index], to[index], truth[index]);
                let Some((rotation, doubt)) = turn_between(from.rotation, to.rotation, share) else {
                    return f64::INFINITY;
                };
                let local = Frame { origin: from.origin.lerp(to.origin, share), rotation };
                let frame = parent.map_or(local, |parent| played[parent] * local);
                let off = frame.origin.distance(truth.origin) + reaches[index] * chord(frame.rotation, truth.rotation);
                (worst, doubts) = (worst.max(off), doubt.max(doubts));
                played.push(frame);
            }
            (worst + doubts * reach) / tolerance
        };
        let cost = 9 * chain.len() + linkage.size() / 4;
        let samples = Subject { period, pose, stray, cost }.sample(linkage.knots(), job)?;
        let kept = samples.choose(stray);
        let channels = |index: usize| {
            let start = samples.values[0][index][0];
            let origins = samples.pick(&kept, |sample| samples.values[sample][index][0].origin);
            let rotations = samples.pick(&kept, |sample| samples.values[sample][index][0].rotation).on_one_side();
            let slides = origins.values.iter().any(|origin| origin.distance(start.origin) > 1e-4 * tolerance);
            let turns = rotations.values.iter().any(|&rotation| chord(rotation, start.rotation) > 1e-9);
            let (translation, rotation) = (slides.then_some(origins), turns.then_some(rotations));
            Channels { start: start.into(), translation, rotation, scale: None }
        };
        Ok((0..chain.len()).map(channels).collect())
    }
}

/// For each bone of a chain, its frame against its parent's, and against that of the chain's parent.
type Pose = Vec<[Frame; 2]>;
