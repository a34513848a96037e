//! The simulated motion of every joint, at any time.

use glam::{DAffine3, DVec3};

use super::curve::Drive;
use crate::base::space::{Frame, Transform};
use crate::language::rig::{JointId, MarkId, Rig};

/// What the simulation found: a pose for every joint of a rig at every time, and what baking must keep of it.
#[derive(Clone)]
pub struct Clip {
    joints: Vec<Link>,
    /// Joints that carry a creature along a course, for a viewpoint to follow.
    pub travellers: Vec<JointId>,
    /// For those that go by leaps, each moment's [`Surge`](super::Surge).
    pub surges: Vec<(JointId, Drive)>,
    /// Marks that something goes for.
    pub goals: Vec<MarkId>,
    /// Where feet are planted, in the world.
    pub footfalls: Vec<DVec3>,
    /// How far the drawn ground may be from its formula, if anything stands on it.
    pub ground_tolerance: Option<f64>,
    /// The common period of all clocks, when one loop was asked for.
    pub duration: Option<f64>,
    /// In a clip in place, how far along +Z its first traveller would go in a second. It is 0 for one that stands.
    pub speed: Option<f64>,
}

#[derive(Clone)]
struct Link {
    parent: JointId,
    /// Against the parent.
    rest: Frame,
    drives: Vec<Drive>,
    tolerance: f64,
}

impl Clip {
    /// Every joint at rest.
    pub fn new(rig: &Rig) -> Self {
        let link = |joint: &crate::language::rig::Joint| Link {
            parent: joint.parent,
            rest: rig.joints[joint.parent].rest.inverse() * joint.rest,
            drives: Vec::new(),
            tolerance: f64::INFINITY,
        };
        Self {
            joints: rig.joints.iter().map(link).collect(),
            travellers: Vec::new(),
            surges: Vec::new(),
            goals: Vec::new(),
            footfalls: Vec::new(),
            ground_tolerance: None,
            duration: None,
            speed: None,
        }
    }

    /// The same motion for the joints of `rig`, if they are to rest as in `own`. That is this clip's rig, perhaps with
    /// joints added, and differs from `rig` only in where its joints rest.
    pub fn retarget(self, own: &Rig, rig: &Rig) -> Self {
        let mut joints = Self::new(rig).joints;
        let mut known = self.joints.into_iter();
        for (link, posed) in joints.iter_mut().zip(Self::new(own).joints) {
            link.drives
                .extend((link.rest != posed.rest).then(|| Drive::still((link.rest.inverse() * posed.rest).into())));
            if let Some(known) = known.next() {
                link.drives.extend(known.drives);
                link.tolerance = known.tolerance;
            }
        }
        Self { joints, ..self }
    }

    /// How many even samples of `period` miss no swing of these joints.
    pub fn detail(&self, joints: impl Iterator<Item = JointId>, period: f64) -> usize {
        let drives = joints.flat_map(|joint| self.drives(joint));
        let each = drives.filter_map(|drive| Some(drive.curve.detail() * (period / drive.period?).round() as usize));
        each.max().unwrap_or(0)
    }

    /// A joint's motions, outermost first.
    pub fn drives(&self, joint: JointId) -> &[Drive] {
        &self.joints[joint.index()].drives
    }

    pub(super) fn drives_mut(&mut self, joint: JointId) -> &mut Vec<Drive> {
        &mut self.joints[joint.index()].drives
    }

    /// The periods of a joint's motions.
    pub fn periods(&self, joint: JointId) -> impl Iterator<Item = f64> + '_ {
        self.drives(joint).iter().filter_map(|drive| drive.period)
    }

    /// Whether a joint ever moves against its parent.
    pub fn moves(&self, joint: JointId) -> bool {
        self.periods(joint).next().is_some()
    }

    /// How far what rides on a joint may stray from the simulation in the written world. Infinite if no tilde says.
    pub fn tolerance(&self, joint: JointId) -> f64 {
        self.joints[joint.index()].tolerance
    }

    pub(super) fn tighten(&mut self, joint: JointId, tolerance: f64) {
        let known = &mut self.joints[joint.index()].tolerance;
        *known = known.min(tolerance);
    }

    pub(super) fn parent(&self, joint: JointId) -> JointId {
        self.joints[joint.index()].parent
    }

    /// A joint's rest frame against its parent.
    pub fn rest(&self, joint: JointId) -> Frame {
        self.joints[joint.index()].rest
    }

    /// A joint's departure from rest, in its own rest frame.
    pub fn delta(&self, joint: JointId, time: f64) -> Transform {
        self.drives(joint)
            .iter()
            .map(|drive| drive.at(time))
            .reduce(|outer, inner| outer * inner)
            .unwrap_or(Transform::IDENTITY)
    }

    /// A joint against its parent.
    pub fn local(&self, joint: JointId, time: f64) -> Transform {
        Transform::from(self.rest(joint)) * self.delta(joint, time)
    }

    /// The frame of `joint` as seen from `observer`. Only the joints between the two are worked out.
    pub fn relative(&self, observer: JointId, joint: JointId, time: f64) -> DAffine3 {
        self.at(time).relative(observer, joint)
    }

    /// A joint's frame in the world.
    pub fn world(&self, joint: JointId, time: f64) -> DAffine3 {
        self.relative(JointId::WORLD, joint, time)
    }

    /// A mark's frame as seen from `observer`.
    pub fn mark(&self, rig: &Rig, observer: JointId, mark: MarkId, time: f64) -> DAffine3 {
        self.at(time).mark(rig, observer, mark)
    }

    /// For every joint, what takes a point that rides on it from rest space to the world.
    pub fn pose(&self, rig: &Rig, time: f64) -> Vec<DAffine3> {
        let mut frames = vec![DAffine3::IDENTITY];
        for (index, link) in self.joints.iter().enumerate().skip(1) {
            frames.push(frames[link.parent.index()] * self.local(JointId::new(index), time).affine());
        }
        frames.iter().zip(&rig.joints).map(|(frame, joint)| *frame * joint.rest.inverse().affine()).collect()
    }

    /// Every distinct period, shortest first.
    pub fn all_periods(&self) -> Vec<f64> {
        super::clocks::distinct(self.joints.iter().flat_map(|link| &link.drives).filter_map(|drive| drive.period))
    }
}
