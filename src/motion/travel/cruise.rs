//! The steady part of a swimmer's motion: round a lap that keeps above the ground, or straight ahead in place.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use glam::{DAffine3, DQuat, DVec3};

use super::circuit::Circuit;
use super::hull::Hull;
use super::stroke::Stroke;
use crate::base::diag::{Diagnostic, Result};
use crate::base::space::{Frame, Transform, from_y_and_z, orientation};
use crate::language::rig::{JointId, Segment};
use crate::motion::clocks::{COMFORTABLE_LOOP, seconds};
use crate::motion::ground::Ground;
use crate::motion::{Clip, Context, Drive, Site};

/// In body lengths, the shortest lap in which a body turns. Round a tighter one its ends would swing far faster than it
/// swims, so there it drifts round.
const TIGHTEST_TURN: f64 = 0.99;
/// The share of its `size` below which a lap is reported as cut short. It allows for a nudge.
const NEARLY: f64 = 0.95;
/// The fewest poses in a lap, and in one roll of the body.
const LAP_STEPS: usize = 256;
const ROLL_STEPS: f64 = 48.0;
/// The places in each body length of a lap at which it is held against the ground.
const SOUNDINGS: f64 = 8.0;
/// The sine of the lean from upright below which a body that sinks goes nowhere.
const UPRIGHT: f64 = 0.01;
/// The sine below which the axis that is asked for lies too near the body's way to go round.
const LEAST_AXIS: f64 = 0.1;
/// The cosine of the tilt, 60°, from which a lap is a loop in the upright.
pub const ON_EDGE: f64 = 0.5;
/// A body is curled if its ends are nearer than this share of its length, so that its tail points no way.
const CURLED: f64 = 0.85;

/// Between a frame with its Y ahead and its Z up, and one with its Z ahead and its Y up. It is its own inverse.
pub const KEEL: Frame =
    Frame { origin: DVec3::ZERO, rotation: DQuat::from_xyzw(0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2, 0.0) };

/// The joint just above the hub, which takes the steady course while the hub wags.
pub fn course_joint(site: &Site) -> JointId {
    site.rig.joints[site.tilde.hub].parent
}

/// Whether a swimmer has an up, as a fish does and a cell does not, and leaves the plane of its lap to be chosen.
pub fn wants_level(site: &Site) -> bool {
    site.tilde.is_in_thin_water() && site.tilde.arg("sink").is_none() && site.tilde.mask() == DVec3::Z
}

/// Whether the steps outside brackets curl.
fn is_curled(site: &Site) -> bool {
    let steps = || site.rig.segments_below(site.id).iter().filter(|step| step.depth == site.tilde.depth());
    let chord: DVec3 = steps().map(|step| step.end - step.start).sum();
    chord.length() < CURLED * steps().map(Segment::length).sum::<f64>()
}

/// How a body lies on its lap.
#[derive(Clone, Copy)]
pub struct Bearing {
    /// At the body's centre, with its Y the way that it goes, and its Z the axis of its lap.
    pub frame: Frame,
    /// How far it goes that way in a beat.
    pub advance: f64,
    /// Whether it keeps its lean as it climbs and dives.
    pub keeps_lean: bool,
}

impl Bearing {
    /// As the tilde asks for it.
    pub fn new(site: &Site, stroke: &Stroke) -> Self {
        if site.tilde.number("sink") > 0.0 {
            return Self { keeps_lean: true, ..Self::level(site, stroke) };
        }
        let axis = site.tilde.mirror_axis(site.tilde.mask()).reject_from_normalized(stroke.ahead);
        let up = if axis.length() > LEAST_AXIS { axis.normalize() } else { stroke.ahead.any_orthonormal_vector() };
        let rest = site.rig.joints[site.tilde.hub].rest.rotation;
        let is_on_edge = wants_level(site) && (rest * up).y.abs() < ON_EDGE;
        match Self::level(site, stroke) {
            level if is_on_edge && level.points_along(stroke) => level,
            // It stays upright, as a seahorse does, and goes the way that animals are drawn to face.
            level if is_on_edge && is_curled(site) => {
                let sky = level.frame.rotation * DVec3::Z;
                Self { keeps_lean: true, ..Self::of(stroke, rest.conjugate() * DVec3::Z, sky, stroke.advance) }
            }
            _ => Self::of(stroke, stroke.ahead, up, stroke.advance),
        }
    }

    /// Whether the body points more along its way than across it.
    fn points_along(&self, stroke: &Stroke) -> bool {
        self.advance > FRAC_1_SQRT_2 * stroke.advance
    }

    /// On a level lap, whichever way the body points.
    fn level(site: &Site, stroke: &Stroke) -> Self {
        let sky = site.rig.joints[site.tilde.hub].rest.rotation.conjugate() * DVec3::Y;
        let (up, way) = (if site.tilde.mirrored { -sky } else { sky }, stroke.ahead.reject_from_normalized(sky));
        match way.length() {
            share if share > UPRIGHT => Self::of(stroke, way / share, up, stroke.advance * share),
            _ => Self::of(stroke, up.any_orthonormal_vector(), up, 0.0),
        }
    }

    fn of(stroke: &Stroke, ahead: DVec3, up: DVec3, advance: f64) -> Self {
        let rotation = from_y_and_z(ahead, up);
        Self { frame: Frame { origin: stroke.center, rotation }, advance, keeps_lean: false }
    }

    /// The steady motion in place: the body heads along +Z with the axis of its lap upright, and rolls.
    pub fn hold(&self, site: &Site, clip: &Clip, stroke: &Stroke) -> Result<Drive> {
        if self.advance == 0.0 {
            return Ok(Drive::still(Transform::IDENTITY));
        }
        let heading = orientation(clip.at(0.0).mount(course_joint(site))).conjugate() * KEEL.rotation;
        // A whole roll may take several loops of the other motions. One that is too slow for a short loop is left out.
        let (shortest, rate) = (clip.duration.unwrap_or(stroke.beat), stroke.roll / TAU / stroke.beat);
        let loops = (1.0 / (rate.abs() * shortest)).round().max(1.0);
        let period = Some(loops * shortest).filter(|&period| period <= COMFORTABLE_LOOP).unwrap_or(shortest);
        let rolls = (rate * period).round();
        let steps = (ROLL_STEPS * rolls.abs()).max(1.0);
        site.afford(steps)?;
        let pose = |step: usize| {
            let rotation = heading * DQuat::from_rotation_y(TAU * rolls * (step as f64 / steps).fract());
            (Frame { rotation, ..self.frame } * self.frame.inverse()).into()
        };
        Ok(Drive::sampled(Some(period), (0..=steps as usize).map(pose).collect()))
    }
}

/// A lap, which starts where the body is drawn unless the ground is in its way.
#[derive(Clone)]
pub struct Cruise {
    pub bearing: Bearing,
    circuit: Circuit,
    start: Frame,
    /// Its seconds, and the way that is gone in them.
    pub lap: f64,
    pub length: f64,
    rolls: f64,
    phase: f64,
    /// Whether the body turns with it.
    pub turns: bool,
    /// How far all of it is raised.
    raise: DVec3,
}

impl Cruise {
    /// `hull` gives the body's hull in the [`KEEL`] of a bearing.
    pub fn new(
        site: &Site,
        context: &Context,
        stroke: &Stroke,
        hull: impl Fn(&Bearing) -> Result<Hull>,
    ) -> Result<Self> {
        let lap = context.clock.unwrap_or(stroke.beat);
        let mut cruise = Self::with(site, stroke, Bearing::new(site, stroke), lap);
        if !matches!(site.ground(), Ground::None) {
            let mut depth = cruise.intrusion(site, context, &hull(&cruise.bearing)?)?;
            // A body that points along the ground goes round over it, and not into it.
            let level = Bearing::level(site, stroke);
            if depth > 0.0 && level.points_along(stroke) {
                let other = Self::with(site, stroke, level, lap);
                let other_depth = other.intrusion(site, context, &hull(&level)?)?;
                if other_depth + NEARLY * stroke.length < depth {
                    (cruise, depth) = (other, other_depth);
                }
            }
            let mount = context.clip.at(0.0).mount(course_joint(site));
            cruise.raise = mount.inverse().transform_vector3(DVec3::Y * depth);
        }

        let (tilde, bodies) = (site.tilde, cruise.length / stroke.length);
        let cut_short = !cruise.turns || (tilde.arg("size").is_some() && bodies < NEARLY * tilde.number("size"));
        if cut_short && cruise.length > 0.0 && tilde.arg("lap").is_none() {
            let message = format!("this swimmer goes only {bodies:.2} body lengths in its lap of {}", seconds(lap));
            let hint =
                "a lap is kept short to keep files small; give it a stronger stroke, or more seconds with `lap=`";
            site.job.remark(Diagnostic::note(message).at(tilde.span).hint(hint));
        }
        Ok(cruise)
    }

    fn with(site: &Site, stroke: &Stroke, bearing: Bearing, lap: f64) -> Self {
        let (tilde, beats) = (site.tilde, lap / stroke.beat);
        let circuit = Circuit::new(tilde.choice("course") == Some("eight"), tilde.number("wander"), tilde.seed);
        let length = bearing.advance * beats;
        Self {
            bearing,
            start: circuit.at(0.0),
            circuit,
            lap,
            length,
            rolls: (stroke.roll * beats / TAU).round(),
            phase: tilde.phase(),
            turns: length / stroke.length > TIGHTEST_TURN,
            raise: DVec3::ZERO,
        }
    }

    /// How far the ground comes within the hull's margin, at the worst.
    fn intrusion(&self, site: &Site, context: &Context, hull: &Hull) -> Result<f64> {
        let period = context.period.unwrap_or(self.lap);
        let steps = (SOUNDINGS * self.length / hull.size).max(self.steps() as f64) * (period / self.lap).max(1.0);
        site.afford(steps)?;
        (0..steps as usize).try_fold(0.0, |most: f64, step| {
            site.job.proceed()?;
            let time = period * step as f64 / steps;
            let mount = context.clip.at(time).mount(course_joint(site));
            Ok(most.max(hull.intrusion(keel(mount, self.at(time / self.lap, true)), site.ground())?))
        })
    }

    /// Radians about its way that the body has rolled after a `share` of the lap.
    pub fn roll(&self, share: f64) -> f64 {
        TAU * self.rolls * share
    }

    /// Where the bearing's frame is after a `share` of the lap, if it `rolls` or not.
    pub fn at(&self, share: f64, rolls: bool) -> Frame {
        let here = self.circuit.at(share + self.phase);
        let heading = if self.turns { here.rotation } else { self.start.rotation };
        let gone = Frame {
            origin: (here.origin - self.start.origin) * self.length,
            rotation: heading * DQuat::from_rotation_y(if rolls { self.roll(share) } else { 0.0 }),
        };
        let frame = self.bearing.frame * Frame { rotation: self.start.rotation.inverse(), ..Frame::IDENTITY } * gone;
        Frame { origin: frame.origin + self.raise, ..frame }
    }

    /// The course joint's pose there.
    pub fn pose(&self, share: f64) -> Transform {
        (self.at(share, true) * self.bearing.frame.inverse()).into()
    }

    fn steps(&self) -> usize {
        LAP_STEPS.max((ROLL_STEPS * self.rolls.abs()) as usize)
    }

    pub fn drive(&self, site: &Site) -> Result<Drive> {
        let steps = self.steps();
        site.afford(steps as f64)?;
        let pose = |step: usize| self.pose((step % steps) as f64 / steps as f64);
        Ok(Drive::sampled(Some(self.lap), (0..=steps).map(pose).collect()))
    }
}

/// A bearing's `frame` on its `mount` in the world, with its Z ahead and its Y up.
pub fn keel(mount: DAffine3, frame: Frame) -> Frame {
    let world = mount * frame.affine();
    Frame { origin: world.translation, rotation: orientation(world) } * KEEL
}
