//! Which joints become nodes. Only what moves is nested, and a long chain is nested in blocks.

use glam::DAffine3;

use crate::base::diag::Result;
use crate::base::job::Job;
use crate::base::limits::Limit;
use crate::base::nesting::shallow_parent;
use crate::base::space::Frame;
use crate::language::rig::{JointId, JointRole, Rig};
use crate::motion::Clip;
use crate::motion::clocks::{SHORT, common_period, distinct};

/// Nodes nest plainly up to this many in a row.
const BLOCK: usize = 32;
/// Joints are baked into one node if they then repeat within this many of their longest period, and
/// within [`SHORT`] times their shortest.
const MOST_CYCLES: usize = 4;

/// For each joint, its anchor: the nearest joint at or above it that cannot be folded into what it carries.
pub struct Anchors<'a> {
    rig: &'a Rig,
    clip: &'a Clip,
    /// The anchor, and the joint's frame in the anchor's.
    joints: Vec<(JointId, DAffine3)>,
}

/// An anchor that gets a node.
pub struct Pivot {
    pub joint: JointId,
    /// The index of the pivot that it hangs on. The first pivot is the world.
    pub parent: usize,
    pub depth: usize,
}

fn scales(clip: &Clip, joint: JointId) -> bool {
    clip.drives(joint).iter().any(|drive| drive.curve.effects().scales)
}

impl<'a> Anchors<'a> {
    pub fn new(rig: &'a Rig, clip: &'a Clip) -> Self {
        // A node's transform cannot shear, so a stretch above a node must be a node too.
        let mut holds_node = vec![false; rig.joints.len()];
        rig.marks.iter().for_each(|mark| holds_node[mark.joint.index()] = true);
        for (index, joint) in rig.joints.iter().enumerate().rev() {
            holds_node[joint.parent.index()] |= holds_node[index] || clip.moves(JointId::new(index));
        }
        let mut joints = vec![(JointId::WORLD, DAffine3::IDENTITY)];
        for (index, joint) in rig.joints.iter().enumerate().skip(1) {
            let (id, (anchor, above)) = (JointId::new(index), joints[joint.parent.index()]);
            let own = clip.moves(id) || (holds_node[index] && scales(clip, id));
            joints.push(if own { (id, DAffine3::IDENTITY) } else { (anchor, above * clip.local(id, 0.0).affine()) });
        }
        Self { rig, clip, joints }
    }

    /// The anchor of `joint`, and where in its frame a rest `frame` lies that rides on `joint`.
    pub fn place(&self, joint: JointId, frame: Frame) -> (JointId, DAffine3) {
        let (anchor, place) = self.joints[joint.index()];
        (anchor, place * (self.rig.joints[joint].rest.inverse() * frame).affine())
    }

    /// How far what rides on an anchor may stray.
    pub fn tolerance(&self, anchor: JointId) -> f64 {
        self.clip.tolerance(anchor)
    }

    fn above(&self, joint: JointId) -> JointId {
        self.joints[self.rig.joints[joint].parent.index()].0
    }

    /// The anchors that get nodes, with parents first: the `needed` ones, and those that cannot be baked into them.
    pub fn pivots(&self, needed: impl Iterator<Item = JointId>, job: &Job) -> Result<Vec<Pivot>> {
        let (rig, clip) = (self.rig, self.clip);
        let anchors = || (1..rig.joints.len()).map(JointId::new).filter(|&joint| self.joints[joint.index()].0 == joint);
        // 1 where a node hangs somewhere below, and 2 where there is one here. A fork is a node, and so is a tilde's hub.
        let mut uses = vec![0u8; rig.joints.len()];
        needed.for_each(|joint| uses[joint.index()] = 2);
        for joint in anchors().rev() {
            if uses[joint.index()] > 0 {
                let above = self.above(joint).index();
                uses[above] =
                    if matches!(rig.joints[above].role, JointRole::Bone(_)) { (uses[above] + 1).min(2) } else { 2 };
            }
        }

        let count = uses.iter().filter(|&&uses| uses == 2).count() as f64;
        job.limits.check(Limit::Nodes, count, "use `skin: smooth`, and hang fewer things on moving joints")?;

        // A row is anchors, one under another, that can be baked together. A scale or a clock that does not fit starts
        // a new one, and its parent must then be a node.
        let mut periods: Vec<Option<f64>> = vec![None; rig.joints.len()];
        let mut starts_row = vec![false; rig.joints.len()];
        for joint in anchors() {
            if uses[joint.index()] == 0 {
                continue;
            }
            let (above, own) = (self.above(joint).index(), common_period(&distinct(clip.periods(joint)), usize::MAX));
            let own = own.filter(|_| !scales(clip, joint));
            let joined = own.zip(periods[above]).and_then(|(own, row)| {
                common_period(&[own, row], MOST_CYCLES).filter(|&total| total <= SHORT as f64 * own.min(row))
            });
            (periods[joint.index()], starts_row[joint.index()]) = (joined.or(own), joined.is_none());
            uses[above] = if joined.is_none() { 2 } else { uses[above] };
        }

        let mut pivots = vec![Pivot { joint: JointId::WORLD, parent: 0, depth: 0 }];
        // For each anchor, the nearest pivot at or above it, and how many pivots of its row that makes.
        let mut nearest = vec![(0, 0); rig.joints.len()];
        // For each pivot, the one just above it, before any is skipped.
        let mut previous = vec![0];
        for joint in anchors().filter(|joint| uses[joint.index()] > 0) {
            let (above, count) = nearest[self.above(joint).index()];
            let place = if starts_row[joint.index()] { 1 } else { count + 1 };
            if uses[joint.index()] < 2 {
                nearest[joint.index()] = (above, place - 1);
                continue;
            }
            let parent = (shallow_parent(place, BLOCK) + 1..place).fold(above, |pivot, _| previous[pivot]);
            let depth = pivots[parent].depth + 1;
            job.limits.check(
                Limit::Nesting,
                depth as f64,
                "give nested tildes the same duration, and nest fewer scales",
            )?;
            nearest[joint.index()] = (pivots.len(), place);
            previous.push(above);
            pivots.push(Pivot { joint, parent, depth });
        }
        Ok(pivots)
    }
}
