//! A finished skin, and what each of its points lies on.

use crate::body::{Influence, Mesh, Weight};
use crate::language::rig::{JointId, Rig, SegmentId, TildeId};

/// What a point of flesh mostly lies on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    /// On a web, the step of the nearest rib.
    pub step: SegmentId,
    /// Whether that step ends its limb, so that what lies past its end is a dome and no corner.
    pub is_last: bool,
    /// The web's tilde, and the shares of the way from its root to its free edge and from its first rib to its last.
    pub web: Option<(TildeId, [f32; 2])>,
}

impl Place {
    /// The joint that the turtle was on as it drew this.
    pub fn joint(self, rig: &Rig) -> JointId {
        self.web.map_or(rig.segments[self.step].joint, |(web, _)| rig.tildes[web].hub)
    }
}

/// The skin of a plan, in the plan's frame and numbers.
#[derive(Default)]
pub struct FusedMesh {
    pub mesh: Mesh,
    pub influences: Vec<Influence>,
    pub weights: Vec<Weight>,
    pub places: Vec<Place>,
    /// The work that it took.
    pub probes: u64,
}
