//! Lays what is drawn after a leg's end flat on the ground.

use glam::{DMat3, DQuat, DVec3, Vec3Swizzles};

use crate::base::space::{Frame, outer};
use crate::language::rig::{JointId, Rig, TildeId};

/// The sine of the slant, 10°, up to which toes are as good as level, and keep the way that they are drawn.
const LEVEL: f64 = 0.174;
/// The cosine of the slant, 72°, from which a step is a hoof or a spur, and has no side to lie on.
const UPRIGHT: f64 = 0.3;
/// The share of its size by which a foot may stand out of its own plane, and still be flat.
const FLAT: f64 = 0.35;
/// The share of their spread that is added to the toes in every direction, so that a single one has a plane too.
const GIRTH: f64 = 1e-4;

/// The turn in body space that levels the steps on these `riders`, about the `foot` of a `leg` with this `sole`. Those
/// that are about level, that slope down to the ground from a raised end, or that are not flat, are left as they are.
pub fn levelling(rig: &Rig, leg: TildeId, riders: &[JointId], unturn: Frame, foot: DVec3, sole: f64) -> DQuat {
    let rides = |joint: JointId| rig.ancestry(joint).any(|above| riders.binary_search(&above).is_ok());
    let steps = rig.segments_below(leg).iter().filter(|step| !riders.is_empty() && rides(step.joint));
    let tips: Vec<DVec3> = steps.map(|step| unturn * step.end - foot).collect();
    let size = tips.iter().map(|tip| tip.length()).fold(0.0, f64::max);
    if tips.iter().all(|tip| (-sole - LEVEL * size..=LEVEL * size).contains(&tip.y)) {
        return DQuat::IDENTITY;
    }
    // The normal of the plane that fits them best, and of several such planes the most level.
    let square = |tip: &DVec3| outer(*tip, *tip) / (size * size);
    let spread = tips.iter().map(square).sum::<DMat3>() + DMat3::IDENTITY * GIRTH * tips.len() as f64;
    let way = tips.iter().sum::<DVec3>().normalize_or_zero();
    let slender = tips.iter().all(|tip| tip.reject_from_normalized(way).length() < FLAT * size);
    let normal = if slender { DVec3::Y.reject_from_normalized(way) } else { spread.inverse() * DVec3::Y };
    let normal = normal.normalize_or(DVec3::X);
    let flat = tips.iter().all(|tip| tip.dot(normal).abs() < FLAT * size);
    let lies = normal.y > UPRIGHT && tips.iter().any(|tip| tip.xz().length() > UPRIGHT * size);
    if flat && lies { DQuat::from_rotation_arc(normal, DVec3::Y) } else { DQuat::IDENTITY }
}
