//! The bones that some skins need.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Influence;
use super::mobility::hub_motion;
use crate::base::nesting::shallow_parent;
use crate::base::space::Frame;
use crate::language::rig::{JointId, Rig};
use crate::language::vocabulary::Hub;

/// Bones nest plainly up to this many in a row. Readers recurse on the tree, and some stop at 256 levels.
const BLOCK: usize = 64;

/// A bone of a skeleton. Its local Y runs along the step that it carries.
#[derive(Clone, Debug)]
pub struct Bone {
    /// That of the mark at its base, as in `knee_2-bone`, or of the rule that made it, as in `Arm_3-07`.
    pub name: String,
    /// The index of an earlier bone. The first is the only root, and is its own parent.
    pub parent: usize,
    /// Where it rests, in the frame of the mesh.
    pub rest: Frame,
    pub(crate) influence: Influence,
    /// The bone next above it in the rig. That is its parent, except where a long chain nests in blocks.
    pub(crate) above: usize,
    pub(crate) scales: bool,
}

/// Unnamed bones, in `frame`, for `influences` and for the joints between them and `base` that scale or that `keep`
/// asks for. The root is that of `base`.
pub fn skeleton(
    rig: &Rig,
    base: JointId,
    frame: Frame,
    influences: impl Iterator<Item = Influence>,
    keep: impl Fn(JointId) -> bool,
) -> Vec<Bone> {
    let influences: FxHashSet<Influence> = influences.collect();
    let carrying: FxHashSet<JointId> = influences.iter().flat_map(|influence| influence.joints).collect();
    let root = Bone {
        name: String::new(),
        parent: 0,
        rest: Frame::IDENTITY,
        influence: Influence::of(base),
        above: 0,
        scales: false,
    };
    // For each joint, the nearest bone at or above it; for each bone, its place in a row that does not scale.
    let (mut bones, mut nearest, mut places) = (vec![root], FxHashMap::from_iter([(base, 0)]), vec![0]);
    for joint in rig.joints_up_to(base, carrying.iter().copied()) {
        let above = nearest[&rig.joints[joint].parent];
        let scales = matches!(hub_motion(rig, joint), Hub::Scales | Hub::Stretches);
        if !(scales || carrying.contains(&joint) || keep(joint)) {
            nearest.insert(joint, above);
            continue;
        }
        let place = if scales { 0 } else { places[above] + 1 };
        let skipped = if scales { 0 } else { place - shallow_parent(place, BLOCK) - 1 };
        let parent = (0..skipped).fold(above, |bone, _| bones[bone].above);
        let rest = frame.inverse() * rig.joints[joint].rest;
        nearest.insert(joint, bones.len());
        places.push(place);
        bones.push(Bone { name: String::new(), parent, rest, influence: Influence::of(joint), above, scales });
    }
    let mut halves: Vec<Influence> = influences.into_iter().filter(|influence| influence.is_half()).collect();
    halves.sort_unstable_by_key(|&influence| order(influence));
    for influence in halves {
        let [before, after] = influence.joints;
        let [parent, own] = [rig.common_ancestor(before, after), after].map(|joint| nearest[&joint]);
        bones.push(Bone { parent, influence, above: parent, scales: false, ..bones[own].clone() });
    }
    bones
}

fn order(influence: Influence) -> (bool, JointId, JointId) {
    (influence.is_half(), influence.joints[1], influence.joints[0])
}

/// The index in a [`skeleton`] of the bone for an influence.
pub fn bone_of(bones: &[Bone], influence: Influence) -> Option<usize> {
    bones.binary_search_by_key(&order(influence), |bone| order(bone.influence)).ok()
}
