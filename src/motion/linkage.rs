//! Some joints, posed together against one that carries them all.

use std::hash::Hasher;

use glam::{DAffine3, DVec3};

use super::clip::Clip;
use super::clocks::{common_period, distinct};
use super::curve::fingerprint;
use crate::base::hashing::hash_frame;
use crate::base::space::Frame;
use crate::language::rig::{JointId, Rig};

/// The joints between a base and some that ride on it. Posing it costs one step for each, however deep the base is.
pub struct Linkage<'a> {
    clip: &'a Clip,
    pub base: JointId,
    /// In order. The joint at index `i` has slot `i + 1`, and the base has slot 0.
    links: Vec<Link>,
    /// The common period of the joints, if any moves.
    pub period: Option<f64>,
}

struct Link {
    joint: JointId,
    parent: usize,
    /// Its rest frame, in the linkage's own frame.
    rest: Frame,
}

impl<'a> Linkage<'a> {
    /// Links `joints` to `base`. Poses are given in `frame`, a frame in rest space that rides on the base.
    pub fn new(rig: &Rig, clip: &'a Clip, base: JointId, frame: Frame, joints: impl Iterator<Item = JointId>) -> Self {
        let found = rig.joints_up_to(base, joints);
        let inward = frame.inverse();
        let link = |&joint: &JointId| Link {
            joint,
            parent: found.binary_search(&rig.joints[joint].parent).map_or(0, |index| index + 1),
            rest: inward * rig.joints[joint].rest,
        };
        let period = common_period(&distinct(found.iter().flat_map(|&joint| clip.periods(joint))), usize::MAX);
        Self { clip, base, links: found.iter().map(link).collect(), period }
    }

    /// How many joints a pose works out.
    pub fn size(&self) -> usize {
        self.links.len()
    }

    /// Where a joint is in a [`pose`](Self::pose).
    pub fn slot(&self, joint: JointId) -> usize {
        self.links.binary_search_by_key(&joint, |link| link.joint).map_or(0, |index| index + 1)
    }

    /// Where the joint in a slot rests. The base counts as resting at the origin.
    pub fn origin(&self, slot: usize) -> DVec3 {
        slot.checked_sub(1).map_or(DVec3::ZERO, |index| self.links[index].rest.origin)
    }

    /// For each slot, what takes a point that rides on it from rest to where it is after this share of the period.
    pub fn pose(&self, cycle: f64) -> Vec<DAffine3> {
        let time = cycle * self.period.unwrap_or(0.0);
        let mut frames = Vec::with_capacity(self.links.len() + 1);
        frames.push(DAffine3::IDENTITY);
        for &Link { joint, parent, rest } in &self.links {
            let delta = self.clip.delta(joint, time);
            let moved = if delta.scale == DVec3::ONE {
                (rest * Frame { origin: delta.translation, rotation: delta.rotation } * rest.inverse()).affine()
            } else {
                rest.affine() * delta.affine() * rest.inverse().affine()
            };
            frames.push(frames[parent] * moved);
        }
        frames
    }

    /// How many even samples of the period miss no swing of any joint.
    pub fn detail(&self) -> usize {
        self.period.map_or(0, |period| self.clip.detail(self.links.iter().map(|link| link.joint), period))
    }

    /// Cycles, in no order, at which the joints' curves ask to be looked at.
    pub fn knots(&self) -> impl Iterator<Item = f64> + '_ {
        let mut seen = rustc_hash::FxHashSet::default();
        let drives = self.links.iter().flat_map(|link| self.clip.drives(link.joint));
        let timed = drives.filter_map(|drive| Some(((self.period? / drive.period?).round(), drive.curve.knots())));
        // The joints of one tilde share their knots.
        let distinct =
            timed.filter(move |(repeats, knots)| seen.insert((*repeats as u64, fingerprint(knots.iter().copied()))));
        distinct.flat_map(|(repeats, knots)| {
            (0..repeats as usize * knots.len())
                .map(move |at| ((at / knots.len()) as f64 + knots[at % knots.len()]) / repeats)
        })
    }

    /// Hashes all that decides its poses, with lengths rounded to `grain`.
    pub fn hash(&self, grain: f64, hasher: &mut impl Hasher) {
        for link in &self.links {
            hasher.write_usize(link.parent);
            hash_frame(link.rest, grain, hasher);
            for drive in self.clip.drives(link.joint) {
                hasher.write_u64(drive.period.map_or(0, f64::to_bits));
                hasher.write_u64(drive.curve.fingerprint());
            }
        }
    }
}
