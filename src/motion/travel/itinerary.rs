//! The course of a `fly` or a `slither`: where its expressions put it at each moment.

use glam::DVec3;

use crate::base::diag::{Diagnostic, Result};
use crate::base::space::angle;
use crate::language::expr::{Formula, Moment};
use crate::motion::Site;
use crate::motion::ground::bounded;
use crate::motion::steering::Kinematics;

/// The share of the duration, to each side, over which a velocity is measured.
const GLANCE: f64 = 1e-5;
/// A speed that is this many times the one just beside it is a jump.
const SUDDEN: f64 = 20.0;
/// The fewest samples in a survey, and how many it takes in a second. The first is a prime, so that they do not keep
/// time with a wiggle.
const LEAST_SURVEY: f64 = 251.0;
const SURVEY_RATE: f64 = 10.0;
/// The share of its time in which a course may turn faster than its usual rate. Corners fall in there.
const CORNERS: f64 = 0.05;

#[derive(Clone)]
pub struct Itinerary {
    /// Each expression, and what a unit of it adds to the place.
    terms: Vec<(Formula, DVec3)>,
    /// The duration as written: `t` runs through it even when the clock is nudged.
    duration: f64,
    phase: f64,
    /// Seconds in which it repeats, unless it stands still or is travelled in place.
    pub clock: Option<f64>,
    /// In place, the velocity that stands for the expressions. The way gone at it is taken out of the poses.
    pub treadmill: DVec3,
    /// Its mean speed, without its jumps.
    pub speed: f64,
    /// Radians per second within which it turns, but for its corners.
    pub turning: f64,
}

impl Itinerary {
    /// `clock` is its duration after nudging, once that is known.
    pub fn new(site: &Site, clock: Option<f64>) -> Result<Self> {
        let (tilde, verb) = (site.tilde, site.tilde.verb.name);
        let term = |(name, axis)| Some((tilde.formula(name)?.clone(), tilde.mirror_slide(axis)));
        let terms: Vec<_> = ["x", "y", "z"].into_iter().zip(DVec3::AXES).filter_map(term).collect();
        if let Some((formula, _)) = terms.iter().find(|term| !term.0.marks().is_empty()) {
            let fault = Diagnostic::error(format!("a `{verb}` cannot ask about marks")).at(formula.span());
            return Err(fault.hint("put this expression in a `~(path, …)` before it, which adds to its course").into());
        }
        let timed = terms.iter().any(|term| term.0.uses_time());
        let Some(duration) = tilde.try_number("duration").or((!timed).then_some(1.0)) else {
            let fault = Diagnostic::error(format!("this `{verb}` uses `t`, and has no duration")).at(tilde.span);
            return Err(fault.hint("add the seconds after which `t` starts over, as a last argument").into());
        };
        let (phase, clock) = (tilde.phase(), clock.unwrap_or(duration));
        let mut course =
            Self { terms, duration, phase, clock: Some(clock), treadmill: DVec3::ZERO, speed: 0.0, turning: 0.0 };
        course.survey(site, clock)?;
        if site.in_place {
            course.terms.clear();
            (course.clock, course.treadmill) = (None, DVec3::Z * course.speed);
        }
        Ok(course)
    }

    fn survey(&mut self, site: &Site, clock: f64) -> Result<()> {
        let steps = (clock * SURVEY_RATE).max(LEAST_SURVEY).ceil();
        site.afford(steps)?;
        let samples = (0..steps as usize).map(|step| self.at(clock * (step as f64 + 0.5) / steps));
        let samples = samples.collect::<Result<Vec<_>>>()?;
        if samples.iter().all(|sample| sample.place == samples[0].place) {
            self.clock = None;
        }
        self.speed = samples.iter().map(|sample| sample.velocity.length()).sum::<f64>() / steps;
        let mut turns: Vec<f64> = samples.windows(2).map(|pair| angle(pair[0].velocity, pair[1].velocity)).collect();
        turns.sort_by(f64::total_cmp);
        self.turning = turns[((1.0 - CORNERS) * turns.len() as f64) as usize] * steps / clock;
        Ok(())
    }

    fn place(&self, cycle: f64) -> Result<DVec3> {
        let moment = Moment { t: cycle * self.duration, ..Moment::default() };
        self.terms.iter().map(|(formula, unit)| Ok(*unit * bounded(formula, &moment)?)).sum()
    }

    /// A whole number of cycles is the start of the next, whichever way it was rounded.
    fn cycle(&self, time: f64) -> f64 {
        let cycles = self.clock.map_or(0.0, |clock| time / clock) + self.phase;
        (cycles - (cycles + 1e-9).floor()).max(0.0)
    }

    /// How far it has taken its traveller after `time`.
    pub fn slide(&self, time: f64) -> Result<DVec3> {
        Ok(self.place(self.cycle(time))? + self.treadmill * time)
    }

    /// The same, with its velocity.
    pub fn at(&self, time: f64) -> Result<Kinematics> {
        let place = self.slide(time)?;
        let Some(clock) = self.clock else { return Ok(Kinematics { place, velocity: self.treadmill }) };
        let cycle = self.cycle(time).clamp(GLANCE, 1.0 - GLANCE);
        let middle = self.place(cycle)?;
        let (back, forth) = (middle - self.place(cycle - GLANCE)?, self.place(cycle + GLANCE)? - middle);
        let (slower, faster) = if back.length() < forth.length() { (back, forth) } else { (forth, back) };
        let way = if faster.length() > SUDDEN * slower.length() { slower } else { back.midpoint(forth) };
        Ok(Kinematics { place, velocity: way / (GLANCE * clock) })
    }

    /// The times within a `period` at which `t` starts over, and the course may jump.
    pub fn seams(&self, period: f64) -> impl Iterator<Item = f64> + use<> {
        let (clock, phase) = (self.clock.unwrap_or(f64::INFINITY), self.phase);
        (1..=(period / clock).round() as usize).map(move |lap| (lap as f64 - phase) * clock)
    }
}
