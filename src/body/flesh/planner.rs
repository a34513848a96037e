//! What plans are made from, and which of its joints are hinges.

use glam::DVec3;

use crate::body::Mobility;
use crate::body::feet::Feet;
use crate::body::mobility::hub_motion;
use crate::body::runs::Shades;
use crate::language::rig::{JointId, Rig, SegmentId};
use crate::language::vocabulary::Hub;

/// A step that is shorter than this many radii is a trunk, and what branches from its tip has its root in it.
pub const SLENDER: f64 = 5.0;

pub struct Planner<'a> {
    pub rig: &'a Rig,
    pub mobility: &'a Mobility,
    pub shades: &'a Shades<'a>,
    pub feet: &'a Feet,
}

impl Planner<'_> {
    /// The nearest joint at or above `joint` that does anything, or is the root of a placed model.
    pub fn settled(&self, joint: JointId) -> JointId {
        let acts = |&own: &JointId| self.mobility.carrier(own) == own || hub_motion(self.rig, own) == Hub::Stretches;
        let root = self.rig.placement_at(joint).map(|placement| placement.root);
        self.rig.ancestry(joint).find(|own| acts(own) || Some(*own) == root).unwrap_or(JointId::WORLD)
    }

    /// Whether a joint can turn, and does so about `pivot`.
    pub fn turns_at(&self, joint: JointId, pivot: DVec3) -> bool {
        matches!(hub_motion(self.rig, joint), Hub::Swings | Hub::Moves) && self.rig.joints[joint].rest.origin == pivot
    }

    /// The joint of the limb on whose end this one is hinged, if that is another than its own.
    pub fn host(&self, id: SegmentId) -> Option<JointId> {
        let (steps, step) = (&self.rig.segments, &self.rig.segments[id]);
        let is_limb = |last: SegmentId| steps[last].length() > SLENDER * steps[last].radii().max_element();
        let last =
            step.parent.filter(|&last| steps[last].end == step.start && is_limb(last) && self.is_hinged(last, id))?;
        Some(self.settled(steps[last].joint)).filter(|&host| host != self.settled(step.joint))
    }

    /// Whether a step does no more than turn, at its start, against the step `last`.
    pub fn is_hinged(&self, last: SegmentId, id: SegmentId) -> bool {
        let (rig, step) = (self.rig, &self.rig.segments[id]);
        let turns = |joint: JointId| {
            matches!(hub_motion(rig, joint), Hub::Still | Hub::Mirrors) || self.turns_at(joint, step.start)
        };
        rig.joints_between(rig.segments[last].joint, step.joint).into_iter().all(turns)
    }
}
