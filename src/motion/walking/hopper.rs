//! When a hopper leaps, and where to. Its course goes on evenly, while its body rests behind that and flies ahead of it.

use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};

use super::footwork::Footwork;
use super::leap::{Allowance, Leap, TOUCHDOWN, flight};
use super::navigator::{Navigator, STANDING};
use super::rhythm::Rhythm;
use super::route::Route;
use super::stance::{Build, Figure, Stance};
use super::timing::Timing;
use super::tuck::Tuck;
use crate::base::lag;
use crate::base::space::{Frame, short_way};
use crate::motion::Surge;

/// In leg lengths, what the kick and the landing add to a flight.
const CONTACT: f64 = 1.1;
/// In leg lengths, the shortest leap of a body that creeps.
const SHORTEST: f64 = 0.4;
/// In beats, the bounds of the time from leap to leap. Past them the leaps grow and shrink, as a kangaroo's do, which
/// keeps one pace at any speed. A written `stride` may be as quick as the third.
const QUICKEST: f64 = 2.0;
const SLOWEST: f64 = 14.0;
const QUICKEST_IF_ASKED: f64 = 0.2;
/// In beats, about how long a leap takes from its crouch to its rest.
const BUSY: f64 = 4.0;
/// Radians by which a body turns in one leap as a rule, and at most.
const TURN: f64 = 1.2;
const SHARPEST: f64 = 1.9;
/// Seconds over which the speed of the course is taken.
const GLANCE: f64 = 0.2;
/// The moments of a rest at which the course is looked at for a stop.
const LOOKS: usize = 8;
/// In leg lengths and in radians, how far from a course that stands the body may stay.
const ASTRAY: f64 = 0.25;
const ASKEW: f64 = 0.25;
/// In strides, the longest leap under orders, and how far from its course a body has been put elsewhere.
const LONGEST: f64 = 1.3;
const LOST: f64 = 6.0;
/// Seconds in which a steered course makes up two thirds of the way to its body.
const YIELDING: f64 = 0.8;
/// The share of its cadence below which a leap that would have run on ends in a stop.
const BRAKING: f64 = 0.6;
/// In seconds, a time that is rounding alone.
const ROUNDING: f64 = 1e-9;

/// What a hopper goes by in one step.
pub struct Way<'a> {
    pub dt: f64,
    pub route: &'a Route,
    pub navigator: &'a mut Navigator,
    /// With the sample before this step, if the cycle is prescribed.
    pub timing: Option<(&'a Timing, f64)>,
}

#[derive(Clone)]
pub struct Hopper {
    /// Where it rests, or will after this leap.
    stance: Stance,
    leap: Leap,
    tucks: Vec<Tuck>,
    /// Seconds since the leap began, and the cycle at which the next is due.
    clock: f64,
    due: f64,
    /// How far a steered course has yet to be moved, to be where the body is.
    slack: DVec2,
    pub surge: Surge,
}

/// The distance from print to print at this speed.
fn stride(figure: &Figure, speed: f64) -> f64 {
    let (gait, build, size) = (&figure.walker.gait, figure.build, figure.trunk.size);
    let natural = match gait.duty {
        Some(duty) => speed * flight(figure, build.flight, 0.0) / (1.0 - duty),
        None => (build.flight + CONTACT * size).clamp(speed * QUICKEST * build.beat, speed * SLOWEST * build.beat),
    };
    gait.stride.unwrap_or(natural.max(SHORTEST * size)).max(speed * QUICKEST_IF_ASKED * build.beat)
}

impl Way<'_> {
    fn ahead(&self, seconds: f64) -> (DVec2, f64) {
        self.navigator.surely_ahead(self.route, seconds)
    }

    /// The velocity that the course will have in so many `seconds`, or is told to have.
    fn velocity(&self, seconds: f64) -> DVec2 {
        self.navigator.order.unwrap_or_else(|| (self.ahead(seconds + GLANCE).0 - self.ahead(seconds).0) / GLANCE)
    }
}

impl Hopper {
    pub fn new(legs: usize, build: &Build) -> Self {
        Self {
            stance: Stance::default(),
            leap: Leap::default(),
            tucks: vec![Tuck::default(); legs],
            clock: 0.0,
            due: 0.0,
            slack: DVec2::ZERO,
            surge: Surge { usual: build.flight / 2.0, ..Surge::default() },
        }
    }

    /// Goes on as `other`, in the memory that it has.
    pub fn copy(&mut self, other: &Self) {
        let mut tucks = std::mem::take(&mut self.tucks);
        tucks.clone_from(&other.tucks);
        *self = Self { tucks, ..*other };
    }

    /// Keeps its prints on a ground that has changed, and moves the body with them.
    pub fn feel(&mut self, figure: &Figure) {
        let mut total = 0.0;
        for print in self.tucks.iter_mut().flat_map(|tuck| &mut tuck.prints) {
            let rise = figure.terrain.height(print.contact.xz()) - print.contact.y;
            (print.contact.y, print.foot.point.y, total) =
                (print.contact.y + rise, print.foot.point.y + rise, total + rise);
        }
        let rise = total / (2 * self.tucks.len()) as f64;
        self.stance.body.origin.y += rise;
        self.leap.raise(rise);
    }

    /// Goes on by a step, or starts `fresh` on its course. It places the feet, and gives the body.
    pub fn step(
        &mut self,
        figure: &Figure,
        way: Way,
        fresh: bool,
        rhythm: &mut Rhythm,
        feet: &mut [Footwork],
    ) -> Frame {
        let (size, speed, spot) = (figure.trunk.size, way.velocity(0.0).length(), way.navigator.spot);
        let (stride, spin) = (stride(figure, speed), way.ahead(GLANCE).1.abs() / GLANCE);
        let turning = if spin > STANDING { (spin / TURN).min(1.0 / (QUICKEST * figure.build.beat)) } else { 0.0 };
        rhythm.steady = turning.max(if speed > STANDING * size { speed / stride } else { 0.0 });
        let sample = way.navigator.cursor.sample;
        let lost = !self.leap.bounds() && self.stance.spot.distance(spot) > LOST * stride.max(LOST * size);
        if fresh || lost {
            self.stance = figure.stance(spot, way.navigator.yaw, |leg, print| self.tucks[leg] = Tuck::new(print));
            (self.leap, self.clock, self.slack) = (Leap::still(&self.stance, figure.build.pivot), 0.0, DVec2::ZERO);
            (rhythm.cycle, rhythm.cadence) = way.timing.map_or((0.0, rhythm.steady), |(timing, _)| timing.at(sample));
            self.due = rhythm.cycle.ceil();
        } else {
            match way.timing {
                Some((timing, before)) => rhythm.follow(timing, before, sample),
                None => rhythm.turn(way.dt, 0.0, false),
            }
            self.clock += way.dt;
        }
        self.decide(figure, &way, rhythm);
        let shortest = figure.trunk.lengths.iter().copied().fold(size, f64::min);
        rhythm.speed = self.leap.speed() / shortest;

        let mut body = self.leap.body(self.clock);
        let prints =
            self.tucks.iter().enumerate().flat_map(|(leg, tuck)| tuck.prints.iter().map(move |print| (leg, print)));
        body.origin.y += figure.clearance(body, prints);
        for (leg, (tuck, footwork)) in self.tucks.iter().zip(feet).enumerate() {
            footwork.foot = tuck.foot(figure, leg, &self.leap, self.clock);
            footwork.footfall.contact = tuck.print(self.clock).contact;
        }
        self.surge.turn = body.rotation * DQuat::from_rotation_y(-way.navigator.yaw);
        self.surge.slide = body.origin - figure.terrain.point(spot) - DVec3::Y * figure.trunk.level.translation.y;

        let given = if way.navigator.order.is_some() { self.slack * lag::closed(way.dt, YIELDING) } else { self.slack };
        self.slack -= given;
        way.navigator.nudge(given);
        body
    }

    /// Leaps if it is time to.
    fn decide(&mut self, figure: &Figure, way: &Way, rhythm: &mut Rhythm) {
        let (navigator, over, beat) = (&*way.navigator, self.clock - self.leap.duration(), figure.build.beat);
        let free = way.timing.is_none();
        if over < -ROUNDING {
            if free && self.clock < self.leap.time(TOUCHDOWN) && rhythm.cadence * self.leap.duration() < BRAKING {
                self.leap.brake();
            }
            return;
        }
        if free && (rhythm.cadence == 0.0 || self.leap.bounds() || rhythm.cycle > self.due + rhythm.cadence * way.dt) {
            // One that stands is ready to go at once, and one that runs on or is late sets the time itself.
            rhythm.cycle = self.due + rhythm.cadence * over.clamp(0.0, way.dt);
        }
        if rhythm.cadence > 0.0 && rhythm.cycle >= self.due - ROUNDING {
            let late = ((rhythm.cycle - self.due) / rhythm.cadence).min(over).clamp(0.0, way.dt);
            self.due = (rhythm.cycle + 2.0 * ROUNDING).floor() + 1.0;
            let left = way.timing.map_or((self.due - rhythm.cycle) / rhythm.cadence, |(timing, _)| {
                timing.seconds(navigator.cursor.sample, self.due - rhythm.cycle)
            });
            self.launch(figure, way, late, left);
        } else if rhythm.steady == 0.0 {
            let (gap, ordered) = (self.stance.spot - navigator.spot, navigator.order.is_some());
            self.slack = gap;
            let astray = !ordered && gap.length() > ASTRAY * figure.trunk.size;
            if astray || self.leap.bounds() || short_way(navigator.yaw - self.stance.yaw).abs() > ASKEW {
                self.launch(figure, way, 0.0, BUSY * beat);
            }
        }
    }

    /// Begins a leap that is `late` by so many seconds, and has so many `left` until the next.
    fn launch(&mut self, figure: &Figure, way: &Way, late: f64, left: f64) {
        let (navigator, from, beat) = (&*way.navigator, self.stance, figure.build.beat);
        let speed = way.velocity(0.0).length();
        let stride = stride(figure, speed);
        let usual = if speed > STANDING * figure.trunk.size { stride / speed } else { 0.0 };
        let period = (left + late).min(2.0 * usual.max(BUSY * beat)).max(QUICKEST_IF_ASKED * beat / 2.0);

        // It lands where the course will be halfway through the rest, or where that stops before the next leap.
        let middle = period.midpoint(period.min(BUSY * beat));
        let looks = (0..=LOOKS).map(|look| middle + (period - middle) * look as f64 / LOOKS as f64);
        let stops = |&seconds: &f64| way.velocity(seconds - late).length() < STANDING * figure.trunk.size;
        let stop = looks.into_iter().find(stops);
        let (moved, turned) = way.ahead(stop.unwrap_or(middle) - late);
        let mut spot = navigator.spot + moved;
        if navigator.order.is_some() {
            // Under orders it goes the way that it is told from where it is, and the course comes after it.
            let ordered = from.spot + way.ahead(period).0.clamp_length_max(LONGEST * stride);
            (self.slack, spot) = (ordered - spot, ordered);
        }
        let yaw = from.yaw + short_way(navigator.yaw + turned - from.yaw).clamp(-SHARPEST, SHARPEST);
        let tucks = &mut self.tucks;
        self.stance =
            figure.stance(spot, short_way(yaw), |leg, print| tucks[leg].prints = [tucks[leg].prints[1], print]);

        let paced = if usual > 0.0 { period.min(usual) } else { period };
        let flight = figure.walker.gait.duty.map(|duty| (1.0 - duty) * paced);
        let onward = if stop.is_some() { DVec2::ZERO } else { way.velocity(period - late) };
        let reaches =
            |leg: usize, end: usize, body, share| figure.reaches(leg, body, &tucks[leg].prints[end].foot, share);
        self.leap = self.leap.next(figure, [&from, &self.stance], Allowance { period, flight, onward }, reaches);
        tucks.iter_mut().enumerate().for_each(|(leg, tuck)| tuck.time(figure, leg, &self.leap));
        self.clock = late;
    }
}
