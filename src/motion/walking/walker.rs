//! The legs that step together, and the joints that they hang on: all that is known of a walker before it moves.

use std::collections::BTreeSet;

use glam::{DQuat, DVec3};

use super::course::Course;
use super::gait::Gait;
use super::grouping::members;
use super::leg::Leg;
use super::workspace::{Neighbour, neighbours};
use crate::base::diag::{Diagnostic, Result};
use crate::base::space::Frame;
use crate::language::rig::{JointId, Rig, Segment, Tilde, TildeId};
use crate::language::vocabulary::{Bones, Hub, Physics};
use crate::motion::{Clip, Pose, Site};

/// The sine below which an axis counts as level.
const LEVEL: f64 = 1e-6;
/// A body bends if it has more legs than an insect, and its hips spread over more than so many leg lengths.
const STIFF_LEGS: usize = 6;
const LONG_BODY: f64 = 2.0;
/// A body with no legs is slender if it has so many lengthwise steps, and is so many times as long as it is wide.
const SEVERAL_STEPS: usize = 4;
const SLENDER: f64 = 5.0;
/// The cosine, of 37°, within which a step runs along the body.
const LENGTHWISE: f64 = 0.8;
/// The same, of 73°, for a neck or a tail.
const OUTWARDS: f64 = 0.3;

/// A walk and its legs, or the legs that something else carries.
pub struct Walker {
    pub course: Option<Course>,
    /// On a treadmill, the speed at which the ground passes under the legs.
    pub belt: f64,
    /// From rest space to *body space*, in which the body faces +Z.
    pub unturn: Frame,
    pub legs: Vec<Leg>,
    /// For each leg, those that it keeps clear of.
    pub neighbours: Vec<Vec<Neighbour>>,
    pub gait: Gait,
    /// Every joint from the world down to the hips, and the spine. Parents come first.
    pub trunk: Vec<JointId>,
    /// The lengthwise bones that it turns: those of a long body, or the back of one that may gallop. Parents come first.
    pub spine: Vec<JointId>,
    /// The bones that begin the neck and the tail, which undo some of what the back does.
    pub steadied: Vec<JointId>,
    /// Whether the spine bends over the ground, and whether it also winds along the course.
    pub bends: bool,
    pub winds: bool,
}

impl Walker {
    /// The walker that this tilde solves. A walk solves its own; other legs are solved by the first of them.
    pub fn led_by(site: &Site) -> Result<Option<Self>> {
        let (rig, walks) = (site.rig, site.tilde.verb.walks);
        let Some(members) = members(site) else { return Ok(None) };
        let members: Vec<&Tilde> = members.into_iter().map(|leg| &rig.tildes[leg]).collect();
        let walk = rig.tildes_above(site.tilde.hub).map(|id| &rig.tildes[id]).find(|tilde| tilde.verb.walks);
        let course = walk.map(|walk| Course::new(walk, site.in_place)).transpose()?;
        let treadmill = course.as_ref().and_then(|course| course.treadmill).filter(|_| !members.is_empty());
        let (belt, course) = (treadmill.map_or(0.0, |treadmill| treadmill.speed), course.filter(|_| walks));
        let yaw = walk.map_or(0.0, |walk| yaw(rig.joints[walk.hub].rest.rotation));
        let unturn = Frame { rotation: DQuat::from_rotation_y(-yaw), ..Frame::IDENTITY };
        let leader = walk.unwrap_or(site.tilde);
        let mut legs = members.iter().map(|tilde| Leg::new(rig, tilde, leader, unturn)).collect::<Result<Vec<_>>>()?;
        let gait = Gait::new(leader, &members, &legs)?;
        if gait.is_quadrupedal() {
            legs.iter_mut().enumerate().for_each(|(index, leg)| leg.suit_quadruped(gait.is_fore(index)));
        }

        let mut trunk = BTreeSet::new();
        for joint in legs.iter().map(|leg| leg.base).chain(walks.then_some(site.tilde.hub)) {
            rig.ancestry(joint).find(|&joint| !trunk.insert(joint));
        }
        let mut thighs = BTreeSet::new();
        if let Some(leg) = legs.iter().find(|leg| trunk.contains(&leg.bones[0]) || !thighs.insert(leg.bones[0])) {
            let fault = Diagnostic::error("another leg hangs on this leg").at(leg.span);
            return Err(fault.hint("put each leg in brackets of its own, as `[ ~(leg) F F ]`").into());
        }
        let winds = walks && (legs.is_empty() || !gait.hops) && winds(site.tilde, &legs);
        let mut spine = if walks { spine(rig, site.id, unturn, &legs, &trunk) } else { Vec::new() };
        let bends = winds || (walks && drapes(site, &spine));
        let mut steadied = Vec::new();
        if !bends {
            let between_hips = |step: &Segment| {
                let middle = (unturn * step.start.midpoint(step.end)).z;
                legs.iter().any(|leg| leg.hip.z > middle) && legs.iter().any(|leg| leg.hip.z < middle)
            };
            let flexes = |bone: &JointId| trunk.contains(bone) && rig.bone(*bone).is_some_and(between_hips);
            spine.retain(|bone| gait.is_quadrupedal() && flexes(bone));
            let ends = [1.0, -1.0].into_iter().filter(|_| !spine.is_empty());
            steadied.extend(ends.filter_map(|way| end_of_back(rig, site.id, (unturn, way), &legs, &trunk)));
        }
        for &bone in &spine {
            rig.ancestry(bone).find(|&joint| !trunk.insert(joint));
        }
        let (neighbours, trunk) = (neighbours(&legs, &gait), trunk.into_iter().collect());
        Ok(Some(Self { course, belt, unturn, legs, neighbours, gait, trunk, spine, steadied, bends, winds }))
    }

    /// Whether it goes by leaps, as a walk with legs does that has `gait=hop`.
    pub fn leaps(&self) -> bool {
        self.gait.hops && self.course.is_some() && !self.legs.is_empty()
    }

    /// The joints that it moves: the walk's hub, the spine, the neck and the tail, and then each leg's.
    pub fn driven(&self) -> impl Iterator<Item = JointId> + '_ {
        let hub = self.course.as_ref().map(|course| course.tilde.hub);
        hub.into_iter()
            .chain(self.spine.iter().chain(&self.steadied).copied())
            .chain(self.legs.iter().flat_map(Leg::joints))
    }

    /// The place among those of the first leg's first joint.
    pub fn legs_start(&self) -> usize {
        usize::from(self.course.is_some()) + self.spine.len() + self.steadied.len()
    }

    /// The first leg that swings `against` a mark, and how many of its lengths that mark is ahead in a pose.
    pub fn beat(&self, rig: &Rig, pose: Pose) -> Option<(usize, f64)> {
        let (index, leg, mark) = self.legs.iter().enumerate().find_map(|(at, leg)| Some((at, leg, leg.against?)))?;
        Some((index, (leg.mount * pose.mark(rig, leg.base, mark).translation).z / leg.length))
    }

    /// The joints that it reads, and does not move.
    pub fn watches(&self, rig: &Rig) -> Vec<JointId> {
        let beats =
            self.legs.iter().filter_map(|leg| Some(rig.joints_between(leg.base, rig.marks[leg.against?].joint)));
        let inner = self.legs.iter().flat_map(|leg| leg.inner_hubs(rig));
        let driven: BTreeSet<JointId> = self.driven().collect();
        self.trunk.iter().copied().chain(inner).chain(beats.flatten()).filter(|joint| !driven.contains(joint)).collect()
    }

    /// A leg is solved as it is drawn, so nothing else may move its steps against each other.
    pub fn refuse_loose_joints(&self, rig: &Rig, clip: &Clip) -> Result<()> {
        let loose = self.legs.iter().flat_map(|leg| leg.inner_hubs(rig)).find(|&hub| !clip.drives(hub).is_empty());
        let Some(tilde) = loose.and_then(|hub| rig.tilde_at(hub)).map(|id| &rig.tildes[id]) else {
            return Ok(());
        };
        let fault = Diagnostic::error(format!("a `{}` cannot stand between the steps of a leg", tilde.verb.name));
        Err(fault.at(tilde.span).hint("put it before the leg, in a side branch, or after the leg's `end=` mark").into())
    }
}

/// The radians about Y by which a turtle was turned before it pitched or turned aside. One that has done both, or that
/// is upside down, tells no such angle, and gives 0.
pub fn yaw(rotation: DQuat) -> f64 {
    let [right, heading, up] = DVec3::AXES.map(|axis| rotation * axis);
    if heading.y < LEVEL - 1.0 {
        0.0
    } else if up.y.abs() < LEVEL {
        libm::atan2(up.x, up.z)
    } else if right.y.abs() < LEVEL {
        libm::atan2(-right.z, right.x)
    } else {
        0.0
    }
}

/// A slender body with no legs lies along the hills, unless it is told how to bend, something else aims a part of it, or
/// its spine moves other than from side to side.
fn drapes(site: &Site, spine: &[JointId]) -> bool {
    let rig = site.rig;
    let steps = || spine.iter().filter_map(|&bone| rig.bone(bone));
    let (length, width) =
        (steps().map(Segment::length).sum::<f64>(), steps().map(|step| step.width).fold(0.0, f64::max));
    let busy = rig.tildes_below(site.id).any(|id| rig.tildes[id].verb.stands || rig.tildes[id].aims());
    let lifts = |tilde: &Tilde| {
        let level = |axis: usize| (rig.joints[tilde.hub].rest.rotation * DVec3::AXES[axis]).y.abs() < LENGTHWISE;
        match tilde.hub_motion() {
            hub if hub == Hub::Swings || tilde.verb.waves => (0..3).any(|axis| tilde.axes[axis] && level(axis)),
            Hub::Still | Hub::Mirrors | Hub::Stretches => tilde.verb.physics != Physics::None,
            _ => true,
        }
    };
    let above = rig.joints_up_to(site.tilde.hub, spine.iter().copied());
    let mut bearers = above.into_iter().filter_map(|joint| rig.tilde_at(joint)).filter(|&id| id != site.id);
    let busy = busy || bearers.any(|id| lifts(&rig.tildes[id]));
    let free = rig.setting.ground.is_some() && site.tilde.arg("bend").is_none() && !site.in_place && !busy;
    free && spine.len() >= SEVERAL_STEPS && length >= SLENDER * width
}

/// A body winds when it has many legs, and is much longer than they are.
fn winds(walk: &Tilde, legs: &[Leg]) -> bool {
    let along = || legs.iter().map(|leg| leg.hip.z);
    let length = along().fold(f64::MIN, f64::max) - along().fold(f64::MAX, f64::min);
    let long = legs.len() > STIFF_LEGS && legs.iter().all(|leg| length > LONG_BODY * leg.length);
    walk.try_number("bend").map_or(long, |bend| bend > 0.0)
}

/// The lengthwise bones of the trunk and those that continue them. With no legs, all that a body is drawn of.
fn spine(rig: &Rig, walk: TildeId, unturn: Frame, legs: &[Leg], trunk: &BTreeSet<JointId>) -> Vec<JointId> {
    let limbs: BTreeSet<JointId> = legs.iter().flat_map(Leg::joints).collect();
    let mut spine = BTreeSet::new();
    for joint in rig.joints_below(walk) {
        let Some(step) = rig.bone(joint) else { continue };
        let before = rig.ancestry(joint).skip(1).find(|&above| rig.bone(above).is_some());
        let lengthwise = (unturn * (step.end - step.start)).z.abs() > LENGTHWISE * step.length();
        let continues =
            step.follows.is_some() && before.is_some_and(|bone| spine.contains(&bone)) && !limbs.contains(&joint);
        let starts = legs.is_empty() && step.follows.is_none() && before.is_none_or(|bone| bone < rig.tildes[walk].hub);
        if lengthwise && (trunk.contains(&joint) || continues || starts) {
            spine.insert(joint);
        }
    }
    spine.into_iter().collect()
}

/// The first bone of the neck, if `way` is 1, or of the tail, if it is -1: the thickest that leaves the trunk that way
/// and that no other tilde bends or aims.
fn end_of_back(
    rig: &Rig,
    walk: TildeId,
    (unturn, way): (Frame, f64),
    legs: &[Leg],
    trunk: &BTreeSet<JointId>,
) -> Option<JointId> {
    let middle = legs.iter().map(|leg| leg.hip.z).sum::<f64>() / legs.len() as f64;
    let inert = |joint: JointId| {
        let moves = |id: TildeId| rig.tildes[id].verb.anchors || rig.tildes[id].verb.bones != Bones::None;
        rig.bone(joint).is_none() && !rig.tilde_at(joint).is_some_and(moves)
    };
    let leaves = |&(bone, step): &(JointId, &Segment)| {
        let [start, end] = [step.start, step.end].map(|point| way * ((unturn * point).z - middle));
        let outwards =
            start > 0.0 && end - start > OUTWARDS * step.length() && legs.iter().all(|leg| leg.bones[0] != bone);
        outwards
            && !trunk.contains(&bone)
            && rig.ancestry(bone).skip(1).take_while(|joint| !trunk.contains(joint)).all(inert)
    };
    let bones = rig.joints_below(walk).filter_map(|joint| Some((joint, rig.bone(joint)?)));
    bones.filter(leaves).max_by(|a, b| a.1.width.total_cmp(&b.1.width)).map(|(bone, _)| bone)
}
