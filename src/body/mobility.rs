//! Which joints can move, as the rig alone tells.

use glam::DAffine3;
use rustc_hash::FxHashMap;

use crate::language::rig::{JointId, JointRole, Rig};
use crate::language::vocabulary::Hub;

/// For each joint, the nearest at or above it that needs a bone.
pub struct Mobility {
    carriers: Vec<JointId>,
    /// What the stretches between a joint and its carrier do to rest space, where there are any.
    stretches: FxHashMap<JointId, DAffine3>,
}

/// What may be done to a joint.
pub(super) fn hub_motion(rig: &Rig, joint: JointId) -> Hub {
    match rig.joints[joint].role {
        JointRole::Hub(tilde) => rig.tildes[tilde].hub_motion(),
        JointRole::Rider(_) => Hub::Scales,
        JointRole::Bone(_) | JointRole::Offset => Hub::Moves,
        _ => Hub::Still,
    }
}

impl Mobility {
    pub fn new(rig: &Rig, grows: bool) -> Self {
        // A stretch is worked into the mesh, unless it must also shear a mark or a bone below it.
        let mut holds = vec![false; rig.joints.len()];
        let moves = |joint: JointId| {
            grows
                || rig.joints[joint].role == JointRole::Goal
                || rig.reposed.binary_search(&joint).is_ok()
                || !matches!(hub_motion(rig, joint), Hub::Still | Hub::Mirrors | Hub::Stretches)
        };
        rig.marks.iter().for_each(|mark| holds[mark.joint.index()] = true);
        for (index, joint) in rig.joints.iter().enumerate().rev() {
            holds[joint.parent.index()] |= holds[index] || moves(JointId::new(index));
        }
        let mut mobility = Self { carriers: vec![JointId::WORLD], stretches: FxHashMap::default() };
        for (index, joint) in rig.joints.iter().enumerate().skip(1) {
            let id = JointId::new(index);
            let stretch = rig
                .tilde_at(id)
                .map(|tilde| &rig.tildes[tilde])
                .filter(|tilde| tilde.verb.hub == Hub::Stretches && !tilde.reshapes);
            if moves(id) || (holds[index] && stretch.is_some()) {
                mobility.carriers.push(id);
                continue;
            }
            mobility.carriers.push(mobility.carrier(joint.parent));
            let own = stretch.map(|tilde| {
                let scale = DAffine3::from_scale(tilde.factors());
                joint.rest.affine() * scale * joint.rest.inverse().affine()
            });
            let all = mobility.stretches.get(&joint.parent).copied().into_iter().chain(own).reduce(|a, b| a * b);
            mobility.stretches.extend(all.map(|all| (id, all)));
        }
        mobility
    }

    /// The joint whose bone moves what rides on `joint`.
    pub fn carrier(&self, joint: JointId) -> JointId {
        self.carriers[joint.index()]
    }

    /// What takes a point that rides on `joint` to where it lies on its [carrier](Self::carrier), in rest space.
    pub fn stretch(&self, joint: JointId) -> DAffine3 {
        self.stretches.get(&joint).copied().unwrap_or_default()
    }
}
