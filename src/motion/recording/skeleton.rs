//! Takes the head and the hands from a BVH clip, and brings them to metres, with Y up and the floor at 0.

use glam::{DQuat, DVec3};

use super::anatomy::{Anatomy, Arm};
use super::bvh::Bvh;
use super::figure::Lengths;
use super::source::{Source, quantile};
use super::{Axes, Channel, Track, unit};
use crate::base::diag::Diagnostic;
use crate::base::space::Frame;

/// Feet that stay further than this from the floor, in metres, belong to a clip whose origin is not on it.
const OFF_THE_FLOOR: f64 = 0.4;

/// How high a head stands, as a share of the bones from it to the toes, and the share below which it never did stand.
const STANDING: f64 = 0.85;
const CROUCHED: f64 = 0.8;

pub(super) fn read(source: &Source) -> Result<([Track; 3], Lengths), Diagnostic> {
    let clip = Bvh::parse(source)?;
    let body = Anatomy::find(source, &clip)?;
    let upright = upright(source, &body);
    let lowest = |pose: &[Frame]| {
        // Some clips leave their root at the origin, and move the hips from there.
        pose[body.hips..].iter().map(|joint| (upright * joint.origin).y).fold(f64::MAX, f64::min)
    };
    let height = quantile(body.poses.iter().map(|pose| (upright * pose[body.head].origin).y - lowest(pose)), 0.9);
    let height = if height < CROUCHED * body.stature { STANDING * body.stature } else { height };
    let metres = source.options.unit.unwrap_or_else(|| tell_unit(source, height));
    unit::check(source.name, height, metres)?;
    let mut floor = metres * quantile(body.poses.iter().map(|pose| lowest(pose)), 0.1);
    if let Some(given) = source.options.floor {
        floor = given * metres;
    } else if floor.abs() > OFF_THE_FLOOR {
        source.note(format!("has its feet at a height of {floor:.2} m, and is moved onto the floor"));
    } else {
        floor = 0.0;
    }

    let first = usize::from(opens_with_rest_pose(&clip, body.right.wrist, height));
    let track = |joint: usize, axes: DQuat| -> Result<Track, Diagnostic> {
        let mut track = Track::default();
        for frame in first..clip.frames {
            source.job.proceed()?;
            let (time, Frame { origin, rotation }) = ((frame - first) as f64 * clip.step, clip.world(joint, frame));
            track.places.push((time, upright * origin * metres - DVec3::Y * floor));
            track.turns.push((time, (upright * rotation * axes).normalize()));
        }
        Ok(track)
    };
    let hand = |arm: Option<Arm>, channel: Channel| match (arm, source.options.wants(channel)) {
        (Some(arm), true) => track(arm.wrist, body.hand_axes(arm, channel.side())),
        _ => Ok(Track::default()),
    };
    let (right, left) = (hand(Some(body.right), Channel::Hand)?, hand(body.left, Channel::LeftHand)?);
    Ok(([track(body.head, body.head_axes())?, right, left], lengths(&body, metres)))
}

/// The lengths of its parts in metres. Without a left arm, those that need one are 0.
fn lengths(body: &Anatomy, metres: f64) -> Lengths {
    let Arm { shoulder, elbow, wrist } = body.right;
    let from_nape = |joint: usize| {
        let Some(left) = body.left else { return 0.0 };
        let span =
            |pose: &Vec<Frame>| pose[shoulder].origin.midpoint(pose[left.shoulder].origin).distance(pose[joint].origin);
        metres * quantile(body.poses.iter().map(span), 0.5)
    };
    Lengths {
        upper_arm: metres * body.span(shoulder, elbow),
        forearm: metres * body.span(elbow, wrist),
        shoulder: from_nape(shoulder),
        neck: from_nape(body.head),
        trunk: metres * body.span(body.head, body.hips),
    }
}

/// What stands the clip up along Y.
fn upright(source: &Source, body: &Anatomy) -> DQuat {
    let rise: DVec3 = body.poses.iter().map(|pose| pose[body.head].origin - pose[body.toe].origin).sum();
    let up = source.options.axes.map(Axes::up).unwrap_or_else(|| {
        let has_z_up = rise.z > 2.0 * rise.y.abs().max(rise.x.abs());
        if has_z_up {
            source.note("has Z up, and is stood upright; `--track-axes undula` leaves it as it lies".to_owned());
        }
        if has_z_up { DVec3::Z } else { DVec3::Y }
    });
    DQuat::from_rotation_arc(up, DVec3::Y)
}

/// The metres in the unit of a skeleton whose head is `height` above its feet.
fn tell_unit(source: &Source, height: f64) -> f64 {
    let (words, metres) = match unit::likeliest(height) {
        Some(unit) => (unit.words.to_owned(), unit.metres),
        None if height > 0.0 => (format!("a unit of {:.4} m", unit::USUAL_HEAD / height), unit::USUAL_HEAD / height),
        None => return 1.0,
    };
    if metres != 1.0 {
        source
            .note(format!("is read in {words}, which makes it a grown person's size; `--track-unit` chooses another"));
    }
    metres
}

/// Whether the first frame is a pose for fitting a rig, from which the hand jumps into the real motion.
fn opens_with_rest_pose(clip: &Bvh, hand: usize, height: f64) -> bool {
    let step = |frame: usize| clip.world(hand, frame).origin.distance(clip.world(hand, frame + 1).origin);
    clip.frames > 2 && step(0) > (0.05 * height).max(6.0 * step(1))
}
