//! Takes the points of a skin that was made with its [folds](super::fold) opened back to the pose that was drawn.

use glam::{DAffine3, DMat4, DQuat, DVec3};
use rustc_hash::FxHashMap;

use super::plan::Plan;
use crate::base::space::Frame;
use crate::body::Influence;
use crate::language::rig::JointId;

/// What takes each joint that lies beyond a fold from where it was drawn to where its skin was made.
pub struct Refolding(FxHashMap<JointId, Frame>);

impl Refolding {
    pub fn new(plan: &Plan) -> Self {
        let ribs = plan.webs.iter().flat_map(|web| &web.ribs).flat_map(|rib| rib.root.iter().chain([&rib.row]));
        let steps = plan.rows.iter().chain(ribs).flat_map(|row| &row.steps);
        Self(
            steps
                .filter(|step| step.refold != Frame::IDENTITY)
                .map(|step| (step.joint, step.refold.inverse()))
                .collect(),
        )
    }

    /// The place from which these bones take a point to where it was made, as they open the folds.
    pub fn point(&self, point: DVec3, bones: &[(Influence, f32)]) -> DVec3 {
        if !bones.iter().flat_map(|bone| &bone.0.joints).any(|joint| self.0.contains_key(joint)) {
            return point;
        }
        let opening = |joint: JointId| self.0.get(&joint).copied().unwrap_or(Frame::IDENTITY);
        let pull =
            |&(bone, share): &(Influence, f32)| DMat4::from(halfway(bone.joints.map(opening))) * f64::from(share);
        bones.iter().map(pull).sum::<DMat4>().inverse().transform_point3(point)
    }
}

/// The turn half-way between two about one pivot. It is the blend of their dual quaternions, which needs no pivot.
fn halfway(frames: [Frame; 2]) -> DAffine3 {
    let dual = |Frame { origin, rotation }: Frame| [rotation, DQuat::from_vec4(origin.extend(0.0) / 2.0) * rotation];
    let [one, other] = frames.map(dual);
    let sum = [0, 1].map(|part| one[part] + other[part] * one[0].dot(other[0]).signum());
    let [real, dual] = sum.map(|part| part / sum[0].length());
    DAffine3::from_rotation_translation(real, 2.0 * (dual * real.conjugate()).xyz())
}
