//! Takes the points of a skin that was made with its [folds](super::fold) opened back to the pose that was drawn.

use glam::{DQuat, DVec3};
use rustc_hash::FxHashMap;

use super::plan::Plan;
use crate::base::space::Frame;
use crate::body::Influence;
use crate::language::rig::JointId;

/// A rigid motion as a dual quaternion. A blend of these turns about the joint, where one of matrices shrinks towards it
/// (Kavan, Collins, Žára and O'Sullivan, "Skinning with dual quaternions", 2007).
#[derive(Clone, Copy)]
struct Screw([DQuat; 2]);

impl Screw {
    fn new(Frame { origin, rotation }: Frame) -> Self {
        Self([rotation, DQuat::from_vec4(origin.extend(0.0) / 2.0) * rotation])
    }

    /// The first part has the largest share.
    fn blend(parts: impl Iterator<Item = (Self, f64)>) -> Self {
        let mut sum = [DQuat::IDENTITY * 0.0; 2];
        for (Self(own), share) in parts {
            let share = if sum[0].dot(own[0]) < 0.0 { -share } else { share };
            sum = [0, 1].map(|part| sum[part] + own[part] * share);
        }
        Self(sum.map(|part| part / sum[0].length()))
    }

    fn apply(self, point: DVec3) -> DVec3 {
        let [real, dual] = self.0;
        real * point + 2.0 * (dual * real.conjugate()).xyz()
    }
}

/// What takes each joint that lies beyond a fold back to where it was drawn.
pub struct Refolding(FxHashMap<JointId, Frame>);

impl Refolding {
    pub fn new(plan: &Plan) -> Self {
        let ribs = plan.webs.iter().flat_map(|web| &web.ribs).flat_map(|rib| rib.root.iter().chain([&rib.row]));
        let steps = plan.rows.iter().chain(ribs).flat_map(|row| &row.steps);
        Self(steps.filter(|step| step.refold != Frame::IDENTITY).map(|step| (step.joint, step.refold)).collect())
    }

    /// Where a point that these bones carry was drawn. The strongest comes first.
    pub fn point(&self, point: DVec3, bones: &[(Influence, f32)]) -> DVec3 {
        if !bones.iter().flat_map(|bone| &bone.0.joints).any(|joint| self.0.contains_key(joint)) {
            return point;
        }
        let of = |joint: JointId| (Screw::new(self.0.get(&joint).copied().unwrap_or(Frame::IDENTITY)), 1.0);
        let pull = |&(bone, share): &(Influence, f32)| (Screw::blend(bone.joints.into_iter().map(of)), share.into());
        Screw::blend(bones.iter().map(pull)).apply(point)
    }
}
