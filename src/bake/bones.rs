//! A skeleton and skin weights for a bending surface.

use glam::{DQuat, DVec3};

use super::channels::{Budget, Channels, bake_transforms};
use super::shallow_parent;
use crate::diag::Result;
use crate::job::Job;
use crate::mesh::{Seat, Skin};
use crate::motion::Linkage;
use crate::space::{Frame, Transform};

/// Bones nest plainly up to this many in a row.
const BLOCK: usize = 24;
/// The share of the tolerance by which blending two bones may pinch a ring. Past it, the ring gets a bone of its own.
const PINCH: f64 = 0.25;

/// The two bones that move a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weight {
    pub bones: [u32; 2],
    /// The second bone's share, from 0 up to but not including 1. With 0 the second bone means nothing.
    pub share: f32,
}

/// A bone that is neither turned nor scaled at rest. The first is a still root.
#[derive(Clone, Debug)]
pub struct BakedBone {
    pub parent: usize,
    pub center: DVec3,
    pub channels: Channels,
}

/// A bone before it has keys.
struct Draft {
    seat: Seat,
    parent: usize,
    depth: usize,
    reach: f64,
}

/// The bones so far.
struct Drafts {
    bones: Vec<Draft>,
    /// The root, and the bones that follow joints of the chain.
    spine: Vec<usize>,
}

impl Drafts {
    fn add(&mut self, seat: Seat, parent: usize) -> usize {
        self.bones.push(Draft { seat, parent, depth: self.bones[parent].depth + 1, reach: 0.0 });
        self.bones.len() - 1
    }

    /// The bone for a slot. Slots come in order, so it is the last of the spine or a new one.
    fn on_spine(&mut self, slot: usize, linkage: &Linkage) -> usize {
        let last = self.spine[self.spine.len() - 1];
        if self.bones[last].seat.slots[0] == slot {
            return last;
        }
        let bone = self.add(Seat::on(slot, linkage.origin(slot)), self.spine[shallow_parent(self.spine.len(), BLOCK)]);
        self.spine.push(bone);
        bone
    }
}

/// Bones and a weight for each point, such that no point strays further than `tolerance`.
pub fn bake_bones(skin: &Skin, linkage: &Linkage, tolerance: f64, job: &Job) -> Result<(Vec<BakedBone>, Vec<Weight>)> {
    let root = Draft { seat: Seat::on(0, DVec3::ZERO), parent: 0, depth: 0, reach: 0.0 };
    let (mut drafts, mut weights) = (Drafts { bones: vec![root], spine: vec![0] }, Vec::new());
    for station in &skin.stations {
        let (seat, [before, after]) = (station.seat, station.seat.slots);
        let bones = if !skin.chain {
            [drafts.add(seat, 0); 2]
        } else if 1.5 * station.radius * (1.0 - libm::cos(station.bend / 2.0)) > PINCH * tolerance {
            let parent = drafts.on_spine(before, linkage);
            [drafts.add(seat, parent); 2]
        } else {
            [before, after].map(|slot| drafts.on_spine(slot, linkage))
        };
        for bone in
            bones.map(|bone| (bone, station.center.distance(drafts.bones[bone].seat.pivot) + 1.5 * station.radius))
        {
            drafts.bones[bone.0].reach = drafts.bones[bone.0].reach.max(bone.1);
        }
        let share = if bones[0] == bones[1] { 0.0 } else { 0.5 };
        weights.resize(station.points.end, Weight { bones: bones.map(|bone| bone as u32), share });
    }

    let mut bones = drafts.bones;
    for index in (1..bones.len()).rev() {
        let Draft { seat, parent, reach, .. } = bones[index];
        bones[parent].reach = bones[parent].reach.max(reach + linkage.span(bones[parent].seat.slots[1], seat.slots[1]));
    }
    let tolerance = (1.0 - PINCH) * tolerance / bones.iter().map(|bone| bone.depth).fold(1, usize::max) as f64;
    let budgets: Vec<Budget> =
        bones.iter().map(|bone| Budget { tolerance, reach: bone.reach.max(tolerance) }).collect();
    let pose = |cycle: f64| {
        let pose = linkage.pose(cycle);
        let frame = |bone: &Draft| {
            let frame = bone.seat.frame(&pose);
            // A polygon's corner is one point, and may ride on a joint that scales.
            let rotation = if skin.chain { DQuat::from_mat3(&frame.matrix3) } else { DQuat::IDENTITY };
            Frame { origin: frame.transform_point3(bone.seat.pivot), rotation }
        };
        let frames: Vec<Frame> = bones.iter().map(frame).collect();
        bones.iter().zip(&frames).map(|(bone, frame)| Transform::from(frames[bone.parent].inverse() * *frame)).collect()
    };
    let channels = bake_transforms(linkage, &budgets, pose, job)?;
    let baked = bones.iter().zip(channels).map(|(bone, channels)| BakedBone {
        parent: bone.parent,
        center: bone.seat.pivot,
        channels,
    });
    Ok((baked.collect(), weights))
}
