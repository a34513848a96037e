//! Tells the user where a leg misses the ground or passes a limit, and by how much.

use glam::{DVec3, Vec3Swizzles};

use super::foot::Foot;
use super::leg::Leg;
use super::terrain::Terrain;
use crate::base::diag::{Diagnostic, Span};
use crate::base::job::Job;
use crate::base::space::Transform;
use crate::language::rig::Rig;
use crate::motion::limbs::{declaration, declared_joint};

/// In leg lengths, how far a foot on the ground may be from its place. Keys add their own error to that.
const SLIP: f64 = 0.003;
/// In leg lengths, the height below which a foot is on the ground, and the most by which it may be late in getting there.
const TOUCHING: f64 = 0.007;
const HOVER: f64 = 0.1;
/// Degrees by which a joint may pass its limit.
const STRAIN: f64 = 0.5;

/// How much too far something goes, and when.
#[derive(Clone, Copy)]
pub struct Shortfall {
    amount: f64,
    time: f64,
    span: Span,
    /// Whether its leg is drawn too high to reach even level ground.
    hangs: bool,
}

pub fn worse(a: Option<Shortfall>, b: Option<Shortfall>) -> Option<Shortfall> {
    a.into_iter().chain(b).max_by(|a, b| a.amount.total_cmp(&b.amount))
}

/// By how much a foot of a leg of this `length` misses its place, if it hangs above that or is dragged.
pub fn slip(
    leg: &Leg,
    (length, hangs): (f64, bool),
    foot: &Foot,
    miss: DVec3,
    terrain: &Terrain,
    time: f64,
) -> Option<Shortfall> {
    let (amount, point) = (miss.length() / length, foot.point + miss);
    let touches = || point.y < terrain.height(point.xz()) + leg.sole / leg.length * length + TOUCHING * length;
    let slides = miss.xz().length().max(-miss.y) > SLIP * length;
    let shows = (foot.planted && amount > HOVER) || (slides && touches());
    shows.then_some(Shortfall { amount, time, span: leg.span, hangs })
}

/// The most degrees by which a joint passes its `hinge` or `socket`. Only a hip or a heel can.
pub fn strain(rig: &Rig, leg: &Leg, poses: &[Transform], time: f64) -> Option<Shortfall> {
    let mut worst = None;
    for (&bone, pose) in leg.bones.iter().zip(poses) {
        let Some((tilde, joint)) = declaration(rig, bone).zip(declared_joint(rig, bone)) else { continue };
        let amount = 2.0 * libm::acos(joint.limit(pose.rotation).dot(pose.rotation).abs().min(1.0)).to_degrees();
        worst = worse(worst, (amount > STRAIN).then_some(Shortfall { amount, time, span: tilde.span, hangs: false }));
    }
    worst
}

pub fn report(job: &Job, slip: Option<Shortfall>, strain: Option<Shortfall>) {
    if let Some(Shortfall { amount, time, span, hangs }) = slip {
        let share = 100.0 * amount;
        let message = format!("a foot cannot reach its place on the ground, by {share:.1}% of its leg at {time:.2} s");
        let hint = match hangs {
            true => "this foot is drawn too far above the lowest foot or the belly: draw it lower, or its leg longer",
            false => "use longer or more supple legs, gentler `ground` or a course without jumps",
        };
        job.remark(Diagnostic::warning(message).at(span).hint(hint));
    }
    if let Some(Shortfall { amount, time, span, .. }) = strain {
        let message = format!("to keep its foot in place, a leg passes this limit by {amount:.1}° at {time:.2} s");
        let hint = "give this joint a wider `socket`, or the walk a shorter `stride` and a lower `lift`";
        job.remark(Diagnostic::warning(message).at(span).hint(hint));
    }
}
