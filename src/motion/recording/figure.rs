//! The measures of the recorded person, which a grammar reads to fit its figure.

use std::ops::Range;

use glam::{DQuat, DVec3};

use super::source::quantile;
use super::{Channel, Track, heading};

/// The height of the joint that a standing head turns on, as a share of the person's.
const HEAD: f64 = 0.87;

/// From that joint to the point between the eyes that a headset tracks, in heights.
const EYES: DVec3 = DVec3::new(0.0, 0.05, 0.05);

/// How much people's upper arms and forearms differ from the usual, in heights.
const UPPER_SPREAD: f64 = 0.012;
const LOWER_SPREAD: f64 = 0.018;

/// Seconds between the moments that are measured.
const STEP: f64 = 0.05;

/// Radians within which the way to the elbow is taken to be one of the hand's own axes.
const SNAP: f64 = 0.55;

/// The shares of the usual length that a person's part can have.
const LIKELY: Range<f64> = 0.6..1.6;
/// The share of its standing height above which a head is on an upright body.
const UPRIGHT: f64 = 0.88;
/// Metres before the neck's axis at which a tracked point is taken to be between the eyes.
const EYE_LEVER: Range<f64> = 0.05..0.2;
/// The heights of a grown person's head and of a tall one's, in metres.
const GROWN: f64 = 1.3;
const TALL: f64 = 1.75;

/// The lengths of a person's parts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Lengths {
    pub upper_arm: f64,
    pub forearm: f64,
    /// From a shoulder to the point between the two.
    pub shoulder: f64,
    /// From the head's joint to that point.
    pub neck: f64,
    /// From the head's joint to the hips.
    pub trunk: f64,
}

impl Lengths {
    /// In heights.
    const USUAL: Self = Self { upper_arm: 0.175, forearm: 0.135, shoulder: 0.105, neck: 0.08, trunk: 0.33 };

    /// These in heights, if they can be a person's.
    fn shares(self, height: f64) -> Option<Self> {
        let share = |length: f64, usual: f64| Some(length / height).filter(|share| LIKELY.contains(&(share / usual)));
        let usual = Self::USUAL;
        Some(Self {
            upper_arm: share(self.upper_arm, usual.upper_arm)?,
            forearm: share(self.forearm, usual.forearm)?,
            shoulder: share(self.shoulder, usual.shoulder).unwrap_or(usual.shoulder),
            neck: share(self.neck, usual.neck).unwrap_or(usual.neck),
            trunk: share(self.trunk, usual.trunk).unwrap_or(usual.trunk),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Figure {
    pub height: f64,
    /// Whether the tracked point is between the eyes.
    pub eyes: bool,
    /// In heights.
    pub lengths: Lengths,
    /// The right and the left, both as a right hand would have them.
    pub wrists: [Wrist; 2],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Wrist {
    /// The hand's own axis that points to the elbow.
    pub axis: DVec3,
    /// How far that axis can be believed, from 0 to 1.
    pub trust: f64,
}

impl Wrist {
    const UNKNOWN: Self = Self { axis: DVec3::X, trust: 0.0 };
    /// The hand points along its own axis, as Undula's convention has it.
    const KNOWN: Self = Self { axis: DVec3::X, trust: 1.0 };
}

/// A right wrist against its shoulder, in heights, on a body that faces +Z.
type Reach = (DVec3, DQuat);

impl Figure {
    pub const USUAL: Self = Self { height: 1.75, eyes: false, lengths: Lengths::USUAL, wrists: [Wrist::UNKNOWN; 2] };
    pub const LIVE: Self = Self { wrists: [Wrist::KNOWN; 2], ..Self::USUAL };

    /// A clip's `skeleton` gives its lengths in metres. For a log they are fitted to the hand's motion.
    pub fn measure(tracks: &[Track; 3], end: f64, skeleton: Option<Lengths>) -> Self {
        let head = &tracks[0];
        let times: Vec<f64> = (0..=(end / STEP) as usize).map(|step| step as f64 * STEP).collect();
        let level = standing(&times.iter().map(|&time| head.place(time).y).collect::<Vec<_>>());
        let eyes = skeleton.is_none() && is_tracked_at_the_eyes(head, &times);
        let lead = if eyes { EYES } else { DVec3::ZERO };
        let height = level / (HEAD + lead.y);
        if let Some(lengths) = skeleton.and_then(|lengths| lengths.shares(height)) {
            return Self { height, eyes, lengths, wrists: [Wrist::KNOWN; 2] };
        }

        let upright: Vec<f64> = times.into_iter().filter(|&time| head.place(time).y > UPRIGHT * level).collect();
        let [right, left] = [Channel::Hand, Channel::LeftHand].map(|channel| {
            let hand = &tracks[channel as usize];
            let reach = |&time: &f64| {
                let unturn = DQuat::from_rotation_y(-heading(head.at(time).affine()));
                let place = unturn * ((hand.place(time) - head.place(time)) / height + head.turn(time) * lead);
                let (flip, turn) = (-channel.side(), unturn * hand.turn(time));
                let shoulder = DVec3::new(-Lengths::USUAL.shoulder, -Lengths::USUAL.neck, 0.0);
                (
                    place.with_x(flip * place.x) - shoulder,
                    DQuat::from_xyzw(turn.x, flip * turn.y, flip * turn.z, turn.w),
                )
            };
            let reaches: Vec<Reach> = upright.iter().step_by(upright.len().div_ceil(400).max(1)).map(reach).collect();
            // An orientation that never changes, in the world or against the body, was made up by whatever wrote the file.
            let real = varies(hand.turns.iter().map(|turn| turn.1)) && varies(reaches.iter().map(|reach| reach.1));
            (if real { fit_wrist(&reaches) } else { Wrist::UNKNOWN }, reaches)
        });
        Self { height, eyes, lengths: fit_arm(&right.1, right.0), wrists: [right.0, left.0] }
    }
}

fn varies(mut turns: impl Iterator<Item = DQuat>) -> bool {
    turns.next().is_some_and(|first| turns.any(|turn| turn.angle_between(first) > 0.05))
}

/// Whether the tracked point plainly swings sideways as the head turns, as one does that is well before the neck.
fn is_tracked_at_the_eyes(head: &Track, times: &[f64]) -> bool {
    let gaze = |time| DQuat::from_rotation_y(heading(head.at(time).affine())) * DVec3::Z;
    // Second differences leave out steady walking.
    let swerves = times.iter().step_by(2).skip(1).map(|&time| {
        let side = DVec3::Y.cross(gaze(time));
        let swerve =
            |at: &dyn Fn(f64) -> DVec3| (at(time - 2.0 * STEP) + at(time + 2.0 * STEP) - 2.0 * at(time)).dot(side);
        (swerve(&gaze), swerve(&|time| head.place(time)))
    });
    let mut swerves: Vec<(f64, f64)> = swerves.collect();
    swerves.pop();
    let turning: f64 = swerves.iter().map(|(turn, _)| turn * turn).sum();
    let lever = swerves.iter().map(|(turn, slide)| turn * slide).sum::<f64>() / turning;
    let scatter =
        swerves.iter().map(|(turn, slide)| (slide - lever * turn).powi(2)).sum::<f64>() / swerves.len() as f64;
    turning > 1e-4 && EYE_LEVER.contains(&lever) && lever > 3.0 * (scatter / turning).sqrt()
}

/// The head's usual height when upright: near the highest level that it keeps for longer than a jump lasts.
fn standing(heights: &[f64]) -> f64 {
    let lowest = |run: &[f64]| run.iter().copied().fold(f64::MAX, f64::min);
    let mut kept = heights.windows(heights.len().min(12)).map(lowest);
    let first = kept.next().unwrap_or(0.0);
    let top = kept.fold(first, f64::max);
    // Someone who starts at a grown person's height and rises past a tall one's has climbed onto something.
    let (level, ceiling) =
        if first > GROWN && top > TALL && top > 1.2 * first { (first, 1.08 * first) } else { (top, f64::MAX) };
    let near = heights.iter().copied().filter(|height| (0.94 * level..ceiling).contains(height));
    quantile(near, 0.5).max(0.4)
}

/// The hand's own direction that keeps nearest to where a relaxed elbow would be: below, behind and a little outside.
fn fit_wrist(reaches: &[Reach]) -> Wrist {
    let Lengths { upper_arm, forearm, .. } = Lengths::USUAL;
    let to_elbow = |&(place, turn): &Reach| {
        let (along, span) = (place.normalize_or(DVec3::NEG_Y), place.length().max(1e-6));
        let cosine =
            ((forearm * forearm + span * span - upper_arm * upper_arm) / (2.0 * forearm * span)).clamp(-1.0, 1.0);
        let pole = DVec3::new(-0.4, -0.75, (5.0 * place.y).clamp(-1.0, 0.5)).reject_from_normalized(along);
        turn.inverse() * (pole.normalize_or_zero() * (1.0 - cosine * cosine).sqrt() - along * cosine)
    };
    let mean = reaches.iter().map(to_elbow).sum::<DVec3>() / reaches.len() as f64;
    let seen = mean.normalize_or(DVec3::X);
    let own = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).find(|axis| axis.angle_between(seen) < SNAP);
    // Directions that scatter have a short mean.
    Wrist { axis: own.unwrap_or(seen), trust: ((mean.length() - 0.45) / 0.2).clamp(0.0, 1.0) }
}

/// The arm that is about as long as the hand ever reaches, and that best keeps the elbow at one distance from the
/// shoulder. Short or calm takes tell little, so the usual lengths weigh in too.
fn fit_arm(reaches: &[Reach], wrist: Wrist) -> Lengths {
    let usual = Lengths::USUAL;
    let furthest = quantile(reaches.iter().map(|reach| reach.0.length()), 0.9);
    // A hand that stays near tells nothing of the arm's length, and one far past it is carried by the trunk.
    let stretches = (0.85..1.25).contains(&(furthest / (usual.upper_arm + usual.forearm)));
    let mut best = (f64::MAX, usual);
    for (forearm, odd_forearm) in candidates(usual.forearm, LOWER_SPREAD) {
        let spans: Vec<f64> =
            reaches.iter().map(|&(place, turn)| (place + turn * wrist.axis * forearm).length()).collect();
        for (upper_arm, odd_upper) in candidates(usual.upper_arm, UPPER_SPREAD) {
            let miss =
                spans.iter().map(|span| (span - upper_arm).abs().min(0.05)).sum::<f64>() / spans.len().max(1) as f64;
            let slack = if stretches { (0.98 * (upper_arm + forearm) - furthest) / 0.025 } else { 0.0 };
            let cost = 300.0 * wrist.trust * miss + slack * slack / 2.0 + odd_upper + odd_forearm;
            if cost < best.0 {
                best = (cost, Lengths { upper_arm, forearm, ..usual });
            }
        }
    }
    best.1
}

/// Lengths around a usual one, each with how unlikely it is.
fn candidates(usual: f64, spread: f64) -> impl Iterator<Item = (f64, f64)> {
    (-25..=25)
        .map(|tenths| f64::from(tenths) / 10.0)
        .map(move |spreads| (usual + spread * spreads, spreads * spreads / 2.0))
}
