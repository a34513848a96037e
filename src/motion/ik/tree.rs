//! A branching rig, and the goals of its ends.

use glam::{DQuat, DVec3};

use super::Link;
use super::scratch::{Scratch, pooled};
use crate::base::space::Frame;

/// A tree of links.
#[derive(Clone, Copy, Debug)]
pub struct Body<'a> {
    /// Each comes after the one that carries it.
    pub links: &'a [Link],
    /// The link that carries each, or `None` for those on the root.
    pub parents: &'a [Option<usize>],
    /// Whether the root may slide.
    pub free_root: bool,
}

/// Where one end of a body should be.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    /// The link that carries the end.
    pub link: usize,
    /// The end, in that link's frame.
    pub tip: Frame,
    /// The place to go to.
    pub target: Frame,
    /// How much the target's orientation counts. With 1, half a turn weighs as much as a miss by the body's length.
    pub rotation: f64,
    /// Whether it holds even when the other goals must then be missed, as a pinned foot does.
    pub firm: bool,
}

pooled!(Goal);

impl Body<'_> {
    /// The frame of each link in a pose, with the root slid by `shift`.
    pub fn frames(&self, pose: &[DQuat], shift: DVec3) -> Vec<Frame> {
        self.posed(pose, shift).to_vec()
    }

    pub(crate) fn posed(&self, pose: &[DQuat], shift: DVec3) -> Scratch<Frame> {
        let (root, mut frames) = (Frame { origin: shift, rotation: DQuat::IDENTITY }, Scratch::<Frame>::new());
        for ((link, parent), &turn) in self.links.iter().zip(self.parents).zip(pose) {
            let frame = parent.map_or(root, |parent| frames[parent]) * link.turned(turn);
            frames.push(frame);
        }
        frames
    }
}
