//! Finds a person's parts in a clip's skeleton, and how its head and hands are turned at rest.
//!
//! Names only say which joints are the head and the right hand. All else comes from the skeleton's shape and motion,
//! since rigs lay their bones along any axis, and many have a rest pose that is no pose of a person's.

use glam::{DQuat, DVec3};

use super::Channel;
use super::bvh::Bvh;
use super::source::{Source, plain, quantile};
use crate::base::diag::Diagnostic;
use crate::base::space::{Frame, from_y_and_z};

/// How many frames are looked at to measure the whole skeleton.
const SURVEY: usize = 64;

/// The usual way from wrist to shoulder, as a share of the way from head to toe, and the forearm's share of that.
const ARM: f64 = 0.3;
const FOREARM: f64 = 0.45;

/// Radians by which a head may be turned from its trunk for a whole clip. Wrong axes are a quarter turn out.
const POSTURE: f64 = 0.95;

/// Radians within which a direction that motion tells is taken to be one of the joint's own axes.
const SNAP: f64 = 0.6;

/// The joints of one arm.
#[derive(Clone, Copy)]
pub(super) struct Arm {
    pub shoulder: usize,
    pub elbow: usize,
    pub wrist: usize,
}

pub(super) struct Anatomy<'a> {
    clip: &'a Bvh<'a>,
    /// Every joint, in frames spread over the clip.
    pub poses: Vec<Vec<Frame>>,
    /// The length of the bones from the root to each joint.
    depths: Vec<f64>,
    pub head: usize,
    /// Where the legs leave the spine.
    pub hips: usize,
    /// The end of the longest leg, or the hips if there is none.
    pub toe: usize,
    /// The length of the bones from the head to that toe.
    pub stature: f64,
    pub right: Arm,
    pub left: Option<Arm>,
}

impl<'a> Anatomy<'a> {
    pub fn find(source: &Source, clip: &'a Bvh<'a>) -> Result<Self, Diagnostic> {
        let require = |channel| named(source, clip, channel)?.ok_or_else(|| unnamed(source, clip, channel));
        let (head, hand) = (require(Channel::Head)?, require(Channel::Hand)?);
        // The first frame may be a pose for fitting a rig.
        let frames = (usize::from(clip.frames > 2)..clip.frames).step_by(clip.frames.div_ceil(SURVEY));
        let poses: Vec<_> = frames.map(|frame| clip.pose(|joint| clip.local(joint, frame))).collect();
        let right = Arm { shoulder: hand, elbow: hand, wrist: hand };
        let mut body = Self { clip, poses, depths: Vec::new(), head, hips: 0, toe: 0, stature: 0.0, right, left: None };
        for (index, joint) in clip.joints.iter().enumerate() {
            body.depths.push(joint.parent.map_or(0.0, |parent| body.depths[parent] + body.span(parent, index)));
        }

        let mut is_tip = vec![true; clip.joints.len()];
        clip.joints.iter().filter_map(|joint| joint.parent).for_each(|parent| is_tip[parent] = false);
        let (from_head, from_hand) = (body.forks(head), body.forks(hand));
        let tips = (0..is_tip.len()).filter(|&joint| is_tip[joint]).filter_map(|tip| Some((tip, from_head[tip]?)));
        let way = |&(tip, fork): &(usize, usize)| body.depths[head] + body.depths[tip] - 2.0 * body.depths[fork];
        let legs = tips.filter(|&(tip, fork)| from_hand[tip].is_some_and(|other| other <= fork));
        let longest = legs.max_by(|a, b| way(a).total_cmp(&way(b)));
        body.stature = longest.as_ref().map_or(0.0, way);
        (body.toe, body.hips) = longest.unwrap_or_default();

        body.right = body.arm(hand, from_head[hand]);
        let left = named(source, clip, Channel::LeftHand)?.or_else(|| body.twin(hand, &from_head, &from_hand));
        body.left = left.filter(|&left| left != hand).map(|left| body.arm(left, from_head[left]));
        Ok(body)
    }

    /// The usual distance between two joints.
    pub fn span(&self, a: usize, b: usize) -> f64 {
        quantile(self.poses.iter().map(|pose| pose[a].origin.distance(pose[b].origin)), 0.5)
    }

    /// For each joint, where the way from it to the root meets the way from `joint`.
    fn forks(&self, joint: usize) -> Vec<Option<usize>> {
        let mut forks = vec![None; self.clip.joints.len()];
        self.clip.ancestry(joint).for_each(|above| forks[above] = Some(above));
        for (index, joint) in self.clip.joints.iter().enumerate() {
            forks[index] = forks[index].or_else(|| forks[joint.parent?]);
        }
        forks
    }

    /// The joints above a wrist that are nearest the usual places, whatever collars and twist bones lie between.
    fn arm(&self, wrist: usize, fork: Option<usize>) -> Arm {
        let way = |joint: usize| self.depths[wrist] - self.depths[joint];
        let nearest = |length: f64| {
            let joints = self.clip.ancestry(wrist).skip(1).take_while(|&joint| Some(joint) != fork);
            joints.min_by(|&a, &b| (way(a) - length).abs().total_cmp(&(way(b) - length).abs())).unwrap_or(wrist)
        };
        let shoulder = nearest(ARM * self.stature);
        Arm { shoulder, elbow: nearest(FOREARM * way(shoulder)), wrist }
    }

    /// The joint that is as far along another branch from the chest as `hand` is along its own.
    fn twin(&self, hand: usize, from_head: &[Option<usize>], from_hand: &[Option<usize>]) -> Option<usize> {
        let chest = from_head[hand]?;
        let mut generations: Vec<usize> = Vec::new();
        for joint in &self.clip.joints {
            generations.push(joint.parent.map_or(0, |parent| generations[parent] + 1));
        }
        let is_beside = |&joint: &usize| from_head[joint] == Some(chest) && from_hand[joint] == Some(chest);
        let gap = |joint: usize| (self.depths[joint] - self.depths[hand]).abs();
        let peers = (0..generations.len()).filter(is_beside).filter(|&joint| generations[joint] == generations[hand]);
        let twin = peers.min_by(|&a, &b| gap(a).total_cmp(&gap(b)))?;
        (chest != self.hips && gap(twin) < 0.1 * (self.depths[hand] - self.depths[chest])).then_some(twin)
    }

    /// The orientation of the trunk in a pose, with +Y up the spine and +X to the left.
    fn trunk(&self, pose: &[Frame]) -> Option<DQuat> {
        let other = self.left.map_or(self.head, |left| left.shoulder);
        let (up, left) = (pose[self.head].origin - pose[self.hips].origin, pose[other].origin);
        orientation(left - pose[self.right.shoulder].origin, up)
    }

    /// The mean direction of `way`, as a joint sees it.
    fn seen_from(&self, joint: usize, way: impl Fn(&[Frame]) -> DVec3) -> DVec3 {
        self.poses.iter().map(|pose| pose[joint].rotation.inverse() * way(pose)).sum::<DVec3>().normalize_or_zero()
    }

    fn along_trunk(&self, pose: &[Frame], axis: DVec3) -> DVec3 {
        self.trunk(pose).map_or(DVec3::ZERO, |trunk| trunk * axis)
    }

    /// What turns a head that is upright and looks along +Z into the head's joint.
    pub fn head_axes(&self) -> DQuat {
        let [left, up] =
            [DVec3::X, DVec3::Y].map(|axis| self.seen_from(self.head, |pose| self.along_trunk(pose, axis)));
        let Some(seen) = orientation(left, up) else { return DQuat::IDENTITY };
        let squared = |turn: DQuat| orientation(nearest_axis(turn * DVec3::X), nearest_axis(turn * DVec3::Y));
        let rest = self.clip.pose(|joint| Frame { origin: self.clip.joints[joint].offset, ..Frame::IDENTITY });
        let drawn = self.trunk(&rest).and_then(squared).filter(|drawn| drawn.angle_between(seen) < POSTURE);
        drawn.or(squared(seen).filter(|square| square.angle_between(seen) < POSTURE)).unwrap_or(seen)
    }

    /// What turns a hand that points to its own side, with its thumb along +Z, into the wrist's joint.
    pub fn hand_axes(&self, arm: Arm, side: f64) -> DQuat {
        let bone = |pose: &[Frame], from: usize, to: usize| (pose[to].origin - pose[from].origin).normalize_or_zero();
        let seen = self.seen_from(arm.wrist, |pose| bone(pose, arm.elbow, arm.wrist));
        let drawn = self.clip.ancestry(arm.wrist).find_map(|joint| self.clip.joints[joint].offset.try_normalize());
        let fingers = drawn.filter(|drawn| drawn.angle_between(seen) < POSTURE).unwrap_or_else(|| snapped(seen));
        // A thumb is mostly on the side to which the elbow bends, and forwards on an arm that is straight.
        let thumb = self
            .seen_from(arm.wrist, |pose| bone(pose, arm.elbow, arm.shoulder) + 0.7 * self.along_trunk(pose, DVec3::Z));
        let thumb = nearest_axis(thumb.reject_from_normalized(fingers));
        orientation(side * fingers, thumb.cross(side * fingers)).unwrap_or(DQuat::IDENTITY)
    }
}

/// The orientation whose +Y is `up`, and whose +X is as near `left` as can be.
fn orientation(left: DVec3, up: DVec3) -> Option<DQuat> {
    let up = up.try_normalize()?;
    let ahead = left.cross(up).try_normalize()?;
    Some(from_y_and_z(up, ahead))
}

fn nearest_axis(way: DVec3) -> DVec3 {
    let axis = way.abs().max_position();
    DVec3::AXES[axis] * way[axis].signum()
}

fn snapped(way: DVec3) -> DVec3 {
    if nearest_axis(way).angle_between(way) < SNAP { nearest_axis(way) } else { way }
}

/// The first joint with one of these plain names, or else with one after a rig's prefix, as `mixamorig:Head` has.
fn called(clip: &Bvh, names: &[String]) -> Option<usize> {
    let first = |fits: fn(&str, &str) -> bool| {
        clip.joints.iter().map(|joint| plain(joint.name)).position(|joint| names.iter().any(|name| fits(&joint, name)))
    };
    // Any left hand ends in `hand`.
    first(|joint, name| joint == name).or_else(|| first(|joint, name| name != "hand" && joint.ends_with(name)))
}

/// The joint that the user names for a channel, or else one with a common name.
fn named(source: &Source, clip: &Bvh, channel: Channel) -> Result<Option<usize>, Diagnostic> {
    if let Some(name) = source.options.name(channel).filter(|_| source.options.wants(channel)) {
        return called(clip, &[plain(name)]).map(Some).ok_or_else(|| unnamed(source, clip, channel));
    }
    Ok(called(clip, &channel.joint_names()).or_else(|| match channel {
        Channel::Head => called(clip, &["face".into(), "skull".into()]),
        _ => {
            let forearm = called(clip, &channel.sided(&["forearm", "lowerarm", "elbow"]));
            clip.joints.iter().position(|joint| joint.name.is_empty() && joint.parent == forearm)
        }
    }))
}

fn unnamed(source: &Source, clip: &Bvh, channel: Channel) -> Diagnostic {
    let names = || clip.joints.iter().map(|joint| joint.name).filter(|name| !name.is_empty()).take(80);
    let (file, what, all) = (source.name, channel.words(), names().collect::<Vec<_>>().join(", "));
    let hint = format!("name one of its joints with `{}`: {all}", channel.flag());
    match source.options.name(channel) {
        Some(name) => Diagnostic::error(format!("{file} has no joint named `{name}`")).suggest(name, names(), hint),
        None => Diagnostic::error(format!("{file} has no joint that is known to be the {what}")).hint(hint),
    }
}
