//! Steps in a row, as they were drawn.

use glam::{DVec2, DVec3};

use crate::base::space::Frame;
use crate::language::rig::{Color, JointId, Material, SegmentId};

/// A drawn step, with all that flesh needs of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    pub id: SegmentId,
    pub start: DVec3,
    pub end: DVec3,
    /// The turtle's right.
    pub right: DVec3,
    pub radii: DVec2,
    pub round: f64,
    pub shades: [Color; 2],
    pub material: Material,
    pub joint: JointId,
    /// Whether it does no more than turn, at its start, against the step before it.
    pub is_hinged: bool,
    /// The other joint on whose step's end it turns, as a toe does on a foot.
    pub host: Option<JointId>,
    /// What takes it back to where it was drawn, if it lies beyond a [fold](super::fold) that was opened.
    pub refold: Frame,
}

impl Step {
    pub fn length(&self) -> f64 {
        self.start.distance(self.end)
    }

    pub fn heading(&self) -> DVec3 {
        (self.end - self.start).normalize_or(DVec3::Y)
    }
}

/// Steps that make one solid, before it is shaped.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// At least one, and each has a length.
    pub steps: Vec<Step>,
    /// The radii at its end, if a further step gives them.
    pub end: Option<DVec2>,
    pub is_ball: bool,
    /// The radius of the fillets at its root.
    pub fillet: f64,
}

/// The two neighbours in a sorted list that `at` lies between, and the share of the way from the first.
pub fn bracket<T>(list: &[T], at: f64, key: impl Fn(&T) -> f64) -> (&T, &T, f64) {
    let next = list.partition_point(|item| key(item) <= at);
    let (from, to) = (&list[next.saturating_sub(1)], &list[next.min(list.len() - 1)]);
    let span = key(to) - key(from);
    (from, to, if span > 0.0 { (at - key(from)) / span } else { 0.0 })
}
