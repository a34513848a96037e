//! One beat of a swimmer, split into steady progress and a wobble that repeats.

use std::f64::consts::FRAC_1_SQRT_2;

use glam::{DQuat, DVec3, DVec4};

use super::drag::{Recoil, Rod, recoil};
use super::reaction;
use super::shape::{Posture, Shape};
use crate::base::diag::Result;
use crate::base::space::{Bounds, Frame};
use crate::language::rig::{Object, Segment};
use crate::motion::Site;

/// Progress in a beat below this share of the body's length counts as none.
const NOTHING: f64 = 2e-5;
/// The same in thin water, where a body that has no thrust never quite stops coasting.
const COASTING: f64 = 2e-3;
/// The fewest steps in a beat.
const LEAST_STEPS: usize = 96;
/// A beat is swum in all its steps, and again in half as many to tell the error.
const PASSES: f64 = 1.5;

/// Radians in a beat from which a turn about the body's length is a roll, and not a veer to be steered out.
const LEAST_ROLL: f64 = 0.01;

/// All of it is in the hub's rest frame.
pub struct Stroke {
    /// Its seconds.
    pub beat: f64,
    /// The mean centre of drag, or in thin water of mass, about which the body is steered.
    pub center: DVec3,
    /// The way that it goes, as a unit vector, and how far in a beat.
    pub ahead: DVec3,
    pub advance: f64,
    /// The radians that the body rolls about that way in a beat.
    pub roll: f64,
    /// The body's length.
    pub length: f64,
    /// The hub against its steady progress, at even steps from the start of a beat to its end.
    pub wobble: Vec<Frame>,
}

impl Stroke {
    /// Swims a `beat` of so many seconds.
    pub fn measure(site: &Site, shape: &Shape, beat: f64) -> Result<Self> {
        let steps = (2 * shape.detail(beat)).max(LEAST_STEPS);
        let parts = site.rig.segments_below(site.id).len() + site.rig.joints_below(site.id).count();
        site.afford(PASSES * steps as f64 * parts as f64)?;
        let first = rods(site, &shape.at(0.0));
        let length = Bounds::of(first.iter().flat_map(|rod| [rod.start, rod.end])).diagonal();
        let (stroke, least) = if site.tilde.is_in_thin_water() && !shape.periods().is_empty() {
            let reaction::Beat { ahead, recoils } = reaction::swim(site, shape, beat, steps, length)?;
            let stroke = Self::gather(&recoils, DVec3::ZERO, beat, length);
            let advance = stroke.advance * stroke.ahead.dot(ahead);
            (Self { ahead: ahead * advance.signum(), advance: advance.abs(), ..stroke }, COASTING * length)
        } else {
            let [rough, fine] = [steps.div_ceil(2), steps].map(|steps| Self::creep(site, shape, beat, steps, length));
            let (rough, fine) = (rough?, fine?);
            // An error of the sums shrinks fourfold as the steps halve, and true progress stays.
            let doubt = (fine.ahead * fine.advance).distance(rough.ahead * rough.advance);
            (fine, doubt.max(NOTHING * length))
        };
        Ok(if stroke.advance > least { stroke } else { Self { advance: 0.0, ..stroke } })
    }

    /// A beat in thick water.
    fn creep(site: &Site, shape: &Shape, beat: f64, steps: usize, length: f64) -> Result<Self> {
        let (mut before, mut recoils) = (rods(site, &shape.at(0.0)), Vec::with_capacity(steps));
        for step in 1..=steps {
            site.job.proceed()?;
            let after = rods(site, &shape.at(step as f64 / steps as f64 * beat));
            let (from, to) = (center(&before), center(&after));
            let (slide, turn) = recoil(&before, &after, from.midpoint(to), site.tilde.number("drag"));
            recoils.push(Recoil { from, to, slide, turn });
            before = after;
        }
        let ends = before.iter().flat_map(|rod| [rod.start, rod.end]).map(|end| end - recoils[0].from);
        let spine = ends.max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or(DVec3::Y).normalize_or_zero();
        Ok(Self::gather(&recoils, spine, beat, length))
    }

    /// Sums the steps of a beat. The body may roll about its `spine`, unless that is zero.
    fn gather(recoils: &[Recoil], spine: DVec3, beat: f64, length: f64) -> Self {
        let (mut frames, mut centers, mut spin) = (vec![Frame::IDENTITY], vec![recoils[0].from], DVec3::ZERO);
        for (step, &Recoil { from, to, slide, turn }) in recoils.iter().enumerate() {
            let (frame, half) = (frames[step], about(from.midpoint(to), DQuat::from_scaled_axis(turn / 2.0)));
            let moved = frame * half * Frame { origin: slide, ..Frame::IDENTITY } * half;
            spin += frame.rotation * turn;
            frames.push(Frame { rotation: moved.rotation.normalize(), ..moved });
            centers.push(moved * to);
        }
        let rolls = spin.length() > LEAST_ROLL && spin.normalize().dot(spine).abs() > FRAC_1_SQRT_2;
        Self::split(&frames, &centers, if rolls { spin } else { DVec3::ZERO }, beat, length)
    }

    /// Takes the steady slide and turn out of the hub's `frames`. `roll` is the part of the turn that steering keeps.
    fn split(frames: &[Frame], centers: &[DVec3], roll: DVec3, beat: f64, length: f64) -> Self {
        let (steps, whole) = (frames.len() - 1, frames[frames.len() - 1]);
        let veer = whole.rotation * DQuat::from_scaled_axis(-roll);
        let steady = |pivot: DVec3, step: usize| {
            let share = step as f64 / steps as f64;
            let turn = DQuat::IDENTITY.slerp(veer, share) * DQuat::from_scaled_axis(roll * share);
            Frame { origin: (whole * pivot - pivot) * share, ..Frame::IDENTITY } * about(pivot, turn)
        };
        let center =
            (0..steps).map(|step| steady(centers[0], step).inverse() * centers[step]).sum::<DVec3>() / steps as f64;
        let mut wobble: Vec<Frame> = (0..=steps).map(|step| steady(center, step).inverse() * frames[step]).collect();
        wobble[steps] = wobble[0];

        // Turned so that the hub wags about the way it was drawn, whichever way it points as the beat starts.
        let sum: DVec4 = wobble[1..].iter().map(|frame| DVec4::from(frame.rotation) * frame.rotation.w.signum()).sum();
        let level = about(center, DQuat::from_vec4(sum.normalize_or(DVec4::W)).inverse());
        // A beat that veers ends to one side of where it was heading, and one that rolls winds about its axis.
        let gone = DQuat::IDENTITY.slerp(veer, 0.5).inverse() * (whole * center - center);
        let ahead = roll.try_normalize().map_or(gone.normalize_or(DVec3::Y), |axis| axis * axis.dot(gone).signum());
        let wobble = wobble.into_iter().map(|frame| level * frame).collect();
        Self {
            beat,
            center,
            ahead: level.rotation * ahead,
            advance: gone.dot(ahead),
            roll: roll.dot(ahead),
            length,
            wobble,
        }
    }
}

/// A turn about a point.
fn about(pivot: DVec3, rotation: DQuat) -> Frame {
    Frame { origin: pivot - rotation * pivot, rotation }
}

fn center(rods: &[Rod]) -> DVec3 {
    let drag: f64 = rods.iter().map(Rod::drag).sum();
    rods.iter().map(|rod| rod.middle() * rod.drag()).sum::<DVec3>() / drag.max(f64::MIN_POSITIVE)
}

/// The steps below the tilde, as its hub sees them.
fn rods(site: &Site, posture: &Posture) -> Vec<Rod> {
    let rod = |segment: &Segment| {
        let carrier = posture.carrier(segment.joint);
        Rod {
            start: carrier.transform_point3(segment.start),
            end: carrier.transform_point3(segment.end),
            side: carrier.transform_vector3(segment.rotation * DVec3::X * segment.width / 2.0),
            blunt: matches!(segment.object, Object::Ball | Object::Cube),
        }
    };
    site.rig.segments_below(site.id).iter().map(rod).collect()
}
