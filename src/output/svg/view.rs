//! The side that a drawing is seen from.

use glam::{DQuat, DVec3};

use crate::base::space::{Bounds, from_y_and_z};
use crate::language::rig::{Object, Rig, Segment};
use crate::motion::Clip;
use crate::output::render::Shot;
use crate::scene::camera::angles;

/// How far a flat drawing may stand out of its plane, as a share of its size.
const FLATNESS: f64 = 1e-5;

/// Shares of the longest period at which the drawing is looked at. They are irrational, so that no swing is at rest in all.
const MOMENTS: [f64; 3] = [0.0, 0.381_966, 0.763_932];

/// What takes the page's right, its up and its normal into the world.
pub fn orientation(rig: &Rig, clip: &Clip, shot: &Shot) -> DQuat {
    let period = clip.all_periods().last().copied();
    let times = MOMENTS.iter().take(if period.is_some() { MOMENTS.len() } else { 1 });
    let points: Vec<DVec3> =
        times.flat_map(|share| lines(rig, clip, share * period.unwrap_or(0.0))).flatten().collect();
    let usual = || {
        let (round, up) = angles(Bounds::of(points.iter().copied()), &rig.setting, !clip.travellers.is_empty());
        DQuat::from_rotation_y(round.to_radians()) * DQuat::from_rotation_x(-up.to_radians())
    };
    let turn = DQuat::from_rotation_y((shot.turn % 360.0).to_radians());
    let tilt = DQuat::from_rotation_x(-(shot.tilt % 360.0).to_radians());
    match plane(&points).filter(|_| rig.setting.view.is_none()) {
        Some(normal) => turn * facing(normal) * tilt,
        None => turn * usual() * tilt,
    }
}

/// The normal of a plane that holds all `points`, if there is one. Of the planes through a line, it is the nearest to XY.
fn plane(points: &[DVec3]) -> Option<DVec3> {
    let origin = *points.first()?;
    let furthest = |measure: &dyn Fn(DVec3) -> f64| {
        points.iter().map(|&point| point - origin).max_by(|&a, &b| measure(a).total_cmp(&measure(b)))
    };
    let span = furthest(&DVec3::length_squared)?;
    let (along, slack) = (span.try_normalize()?, FLATNESS * span.length());
    let across = along.cross(furthest(&|offset| along.cross(offset).length_squared())?);
    let normal = match across.length() > slack {
        true => across.normalize(),
        false => first_across(along, [DVec3::Z, DVec3::Y])?,
    };
    points.iter().all(|&point| (point - origin).dot(normal).abs() <= slack).then_some(normal)
}

/// The first of `axes` that does not lie along the unit vector `normal`, turned square to it.
fn first_across(normal: DVec3, axes: [DVec3; 2]) -> Option<DVec3> {
    let across = axes.into_iter().map(|axis| axis.reject_from_normalized(normal));
    across.into_iter().find(|axis| axis.length() > FLATNESS).map(DVec3::normalize)
}

/// Looks at a plane from the front, or else from above or from the right, with +Y up if it can be.
fn facing(normal: DVec3) -> DQuat {
    let side = [normal.z, normal.y, normal.x].into_iter().find(|part| part.abs() > FLATNESS).unwrap_or(1.0);
    let back = normal * side.signum();
    let up = first_across(back, [DVec3::Y, DVec3::NEG_Z]).unwrap_or(DVec3::Y);
    from_y_and_z(up, back)
}

/// The two ends of each step that draws, and of each edge of a polygon, in the world at `time`.
pub fn lines(rig: &Rig, clip: &Clip, time: f64) -> Vec<[DVec3; 2]> {
    let (pose, are_all_thin) = (clip.pose(rig, time), rig.segments.iter().all(|step| step.width == 0.0));
    let draws = |step: &&Segment| {
        let tapers = step.follows.is_some_and(|before| rig.segments[before].width > 0.0);
        step.width > 0.0 || step.object == Object::Line || tapers || are_all_thin
    };
    let steps = rig.segments.iter().filter(draws).map(|step| [(step.start, step.joint), (step.end, step.joint)]);
    let edges = rig.polygons.iter().flat_map(|polygon| {
        polygon.corners.iter().zip(polygon.corners.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
    });
    steps.chain(edges).map(|ends| ends.map(|(point, joint)| pose[joint.index()].transform_point3(point))).collect()
}
