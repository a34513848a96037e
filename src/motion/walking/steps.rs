//! When and where each foot is planted, from the motion of the hips alone.
//!
//! One cycle turns for all the legs, as fast as the leg with the least room needs. Each footfall is dropped ahead of
//! its hip, where the foot's home will be halfway through the stance, and is then moved into the foot's room. Where a
//! stance fits nowhere or two feet would meet, the cycle is quickened and the steps are found again.

use glam::DVec2;

use super::feet::{Stance, spot_at};
use super::gait::Gait;
use super::party::Party;
use super::room::{Rooms, Wall};
use super::short_way;
use super::timeline::{Run, running};
use super::trunk::Hip;
use crate::diag::Result;
use crate::job::Job;

/// The longest that a foot is in the air, in seconds. A body that stops has all its feet down by then.
const SWING: f64 = 0.4;
/// Radians by which a body turns over a planted foot.
const TWIST: f64 = 0.9;
/// In leg lengths, how far outside its room a footfall may be.
const LEEWAY: f64 = 0.01;
/// How often the cycle is quickened, and by what factor.
const ROUNDS: usize = 10;
const QUICKEN: f64 = 1.15;
/// In leg lengths, the furthest that a home goes between samples.
const SAMPLE_TRAVEL: f64 = 0.03;
/// The fewest samples in a swing.
const SWING_SAMPLES: f64 = 14.0;

/// Finds the steps of a party through one run.
pub struct Stepper<'a> {
    party: &'a Party<'a>,
    run: &'a Run,
    hips: &'a [Vec<Hip>],
    rooms: Rooms<'a>,
    /// At each sample, the speed of the fastest home in leg lengths per second, smoothed.
    speeds: Vec<f64>,
}

/// What one stance asks of its footfall: the samples to reach it from, and the walls to stay behind.
struct Demands {
    samples: Vec<usize>,
    walls: Vec<Wall>,
}

impl<'a> Stepper<'a> {
    pub fn new(party: &'a Party, run: &'a Run, hips: &'a [Vec<Hip>]) -> Self {
        let mut stepper = Self { party, run, hips, rooms: Rooms::new(party, hips), speeds: Vec::new() };
        let speeds: Vec<f64> = (0..run.len()).map(|sample| stepper.speed(sample)).collect();
        stepper.speeds = run.blur(&speeds, 0.5).into_iter().map(|speed| speed.max(0.0)).collect();
        stepper
    }

    fn legs(&self) -> std::ops::Range<usize> {
        0..self.hips.len()
    }

    fn hip(&self, leg: usize, sample: isize) -> &Hip {
        &self.hips[leg][self.run.index(sample)]
    }

    fn length(&self, leg: usize, sample: isize) -> f64 {
        self.party.legs[leg].length * self.hip(leg, sample).scale
    }

    /// A hip before and after the step that leaves a sample, or the last step of an open run.
    fn step(&self, leg: usize, sample: usize) -> (&Hip, &Hip) {
        let from = sample.min(self.run.steps().saturating_sub(1)) as isize;
        (self.hip(leg, from), self.hip(leg, from + 1))
    }

    fn velocity(&self, leg: usize, sample: usize) -> DVec2 {
        let (from, to) = self.step(leg, sample);
        (to.home - from.home) / self.run.step
    }

    fn speed(&self, sample: usize) -> f64 {
        self.legs()
            .map(|leg| self.velocity(leg, sample).length() / self.length(leg, sample as isize))
            .fold(0.0, f64::max)
    }

    /// A foot's home. Beyond the ends of an open run, it goes on as it was going.
    fn home(&self, leg: usize, sample: isize) -> DVec2 {
        let nearest = self.run.index(sample);
        let beyond = if self.run.closed { 0.0 } else { (sample - nearest as isize) as f64 * self.run.step };
        self.hips[leg][nearest].home + self.velocity(leg, nearest) * beyond
    }

    /// For each sample, how many there should be in its place.
    pub fn samples_wanted(&self) -> Vec<f64> {
        let wanted = |(sample, cadence): (usize, f64)| {
            let swings = cadence / (1.0 - self.party.gait.duty(Gait::haste(self.speeds[sample])));
            // A corner in a hip's motion is cut, unless the samples are close.
            let corner = |leg: usize| {
                let [before, now, after] = [-1, 0, 1].map(|shift| self.hip(leg, sample as isize + shift).point);
                (before + after - 2.0 * now).length() / self.length(leg, 0) / 0.004
            };
            let inside = self.party.course.is_none() && (self.run.closed || (1..self.run.steps()).contains(&sample));
            let corner = if inside { self.legs().map(corner).fold(0.0, f64::max) } else { 0.0 };
            (self.run.step * (self.speed(sample) / SAMPLE_TRAVEL).max(swings * SWING_SAMPLES)).max(corner)
        };
        self.cadences().into_iter().enumerate().map(wanted).collect()
    }

    /// Cycles per second at each sample.
    fn cadences(&self) -> Vec<f64> {
        let cadence = |leg: usize, sample: usize| {
            let (velocity, length) = (self.velocity(leg, sample), self.length(leg, sample as isize));
            let (speed, duty) = (velocity.length(), self.party.gait.duty(Gait::haste(self.speeds[sample])));
            let room = 0.9 * self.chord(leg, sample, velocity).clamp(0.06 * length, 1.15 * length);
            let natural = length * (0.72 * self.speeds[sample].sqrt()).max(0.12);
            let softly = 1.0 / (natural.powi(-4) + room.powi(-4)).sqrt().sqrt();
            let stance = self.party.gait.stride.map_or(softly, |stride| (stride * duty).clamp(0.02 * length, room));
            let (from, to) = self.step(leg, sample);
            let turning = short_way(to.yaw - from.yaw).abs() / self.run.step / TWIST;
            // A swing that ends early leaves more of the cycle to the stance.
            let stances = (speed / stance).max(turning);
            (stances * duty).max(stances / (1.0 + stances * SWING))
        };
        (0..self.run.len()).map(|sample| self.legs().map(|leg| cadence(leg, sample)).fold(0.0, f64::max)).collect()
    }

    /// The length of the line through a foot's room along which its home goes.
    fn chord(&self, leg: usize, sample: usize, velocity: DVec2) -> f64 {
        let (hip, way) = (&self.hips[leg][sample], velocity.normalize_or(DVec2::Y));
        let (center, radius) = self.rooms.disc(leg, sample, self.party.ground.height(hip.home).unwrap_or(hip.point.y));
        let home = (hip.home - center).clamp_length_max(0.93 * radius);
        let half = (radius * radius - way.perp_dot(home).powi(2)).sqrt();
        let (mut behind, mut ahead) = (half + way.dot(home), half - way.dot(home));
        for wall in self.rooms.walls(leg, sample, velocity) {
            let (clear, towards) = (-wall.excess(center + home), wall.normal.dot(way));
            let side = if towards > 0.0 { &mut ahead } else { &mut behind };
            *side = side.min(clear / towards.abs().max(1e-9));
        }
        behind + ahead
    }

    /// Each leg's stances in order. They cover the run, and reach beyond both its ends.
    pub fn plan(&self, job: &Job) -> Result<Vec<Vec<Stance>>> {
        let mut cadences = self.cadences();
        let mut best = (f64::INFINITY, Vec::new());
        for _ in 0..ROUNDS {
            let cycles = self.cycles(&cadences);
            let mut faults = vec![0.0; self.run.len()];
            let mut stances = Vec::new();
            for leg in self.legs() {
                job.proceed()?;
                stances.push(self.place(leg, self.schedule(leg, &cycles), &mut faults)?);
            }
            self.find_meetings(&stances, &mut faults);
            let fault: f64 = faults.iter().map(|fault| fault * fault).sum();
            if fault < 0.8 * best.0 {
                best = (fault, stances);
            }
            if fault == 0.0 {
                break;
            }
            let marks: Vec<f64> = faults.iter().map(|&fault| f64::from(fault > 0.0)).collect();
            for (cadence, share) in cadences.iter_mut().zip(self.run.envelope(&marks, 0.25)) {
                *cadence *= 1.0 + (QUICKEN - 1.0) * share;
            }
        }
        Ok(best.1)
    }

    /// The cycles gone at each sample. A loop holds a whole number of them.
    fn cycles(&self, cadences: &[f64]) -> Vec<f64> {
        let mut cycles = running(cadences[..self.run.steps()].iter().map(|cadence| (cadence * self.run.step).min(0.1)));
        let total = cycles[self.run.steps()];
        if self.run.closed && total > 0.0 {
            cycles.iter_mut().for_each(|gone| *gone = *gone / total * total.ceil());
        }
        cycles
    }

    /// The samples at which a foot lifts and lands, swing by swing.
    fn schedule(&self, leg: usize, cycles: &[f64]) -> Vec<(isize, isize)> {
        let (run, gait, steps) = (self.run, &self.party.gait, self.run.steps() as isize);
        let haste = |sample: isize| Gait::haste(self.speeds[run.index(sample)]);
        let phase = |sample: isize| {
            let nearest = run.index(sample);
            let beyond = if run.closed {
                sample.div_euclid(steps) as f64 * cycles[steps as usize]
            } else {
                let from = nearest.min(run.steps().saturating_sub(1));
                (sample - nearest as isize) as f64 * (cycles[run.index(from as isize + 1)] - cycles[from])
            };
            // A hair short, so that no foot is in the air as a body sets off.
            cycles[nearest] + beyond - gait.lift(leg, haste(sample)) - 1e-6
        };
        let longest = run.samples(SWING).max(2) as isize;
        let margin = if run.closed { 0 } else { 5 * longest.min(steps) };
        let (mut swings, mut sample, mut next) = (Vec::new(), -margin, phase(-margin).floor() + 1.0);
        while sample < steps + margin {
            if phase(sample + 1) >= next {
                let down = next + 1.0 - gait.duty(haste(sample));
                let land = (sample + 2..sample + longest).find(|&at| phase(at + 1) > down).unwrap_or(sample + longest);
                swings.push((sample, land));
                (sample, next) = (land, next + 1.0);
            }
            sample += 1;
        }
        if run.closed {
            let again = swings.first().map_or(0, |first| first.0 + steps);
            swings.retain(|swing| swing.1 < again);
        }
        swings
    }

    /// Gives each stance between `swings` its footfall, and leaves out the steps that lead nowhere.
    fn place(&self, leg: usize, swings: Vec<(isize, isize)>, faults: &mut [f64]) -> Result<Vec<Stance>> {
        let (len, closed) = (self.run.len() as isize, self.run.closed);
        let mut spans: Vec<(isize, isize)> = swings.windows(2).map(|pair| (pair[0].1, pair[1].0)).collect();
        match (swings.first(), swings.last()) {
            (Some(first), Some(last)) if closed => spans.push((last.1, first.0 + len)),
            (Some(first), Some(last)) => {
                spans.insert(0, (first.0.min(0), first.0));
                spans.push((last.1, last.1.max(len)));
            }
            _ => spans.push((0, len)),
        }
        let mut stances = spans.into_iter().map(|span| self.drop(leg, span, faults)).collect::<Result<Vec<_>>>()?;
        if closed {
            // The longest step is surely taken, so the loop is cut open there.
            let step = |at: usize| stances[at].spot.distance(stances[(at + stances.len() - 1) % stances.len()].spot);
            let longest = (0..stances.len()).max_by(|&a, &b| step(a).total_cmp(&step(b))).unwrap_or(0);
            stances[..longest].iter_mut().for_each(|stance| *stance = stance.later(len));
            stances.rotate_left(longest);
        }

        let (mut kept, mut before) = (vec![stances[0]], stances[0]);
        for &stance in &stances[1..] {
            let last = kept.len() - 1;
            if self.is_idle(leg, &kept[last], &before, &stance)? {
                kept[last].lift = stance.lift;
            } else {
                kept.push(stance);
            }
            before = stance;
        }
        if closed {
            if kept.len() == 1 {
                return Ok(vec![self.drop(leg, (0, len), faults)?]);
            }
            kept = [-2 * len, -len, 0, len]
                .iter()
                .flat_map(|&by| kept.iter().map(move |stance| stance.later(by)))
                .collect();
        }
        let first = kept.partition_point(|stance| stance.land <= 0).saturating_sub(1);
        let last = kept.partition_point(|stance| stance.lift < len - 1).min(kept.len() - 1);
        Ok(kept[first..=last.max(first)].to_vec())
    }

    /// Whether a foot that stands as `planted` can stay there, and not step from the stance `before` to the `next`.
    fn is_idle(&self, leg: usize, planted: &Stance, before: &Stance, next: &Stance) -> Result<bool> {
        let (length, step) = (self.length(leg, next.land), planted.spot.distance(next.spot));
        let travel = || (before.middle()..next.middle()).map(|at| self.home(leg, at).distance(self.home(leg, at + 1)));
        let sways = step < 0.1 * length && step < 0.005 * length + 0.35 * travel().sum::<f64>();
        if !sways || short_way(next.yaw - planted.yaw).abs() > TWIST / 3.0 {
            return Ok(false);
        }
        let mut spot = planted.spot;
        Ok(self.nudge(leg, &self.demands(leg, (before.lift, next.lift)), &mut spot)? <= LEEWAY * length)
    }

    /// The stance from `land` to `lift`. If it fits nowhere, its samples are marked in `faults`.
    fn drop(&self, leg: usize, (land, lift): (isize, isize), faults: &mut [f64]) -> Result<Stance> {
        let middle = (land + lift).div_euclid(2);
        let (demands, length) = (self.demands(leg, (land, lift)), self.length(leg, middle));
        let (mut spot, mut excess) = (self.home(leg, middle), f64::INFINITY);
        for _ in 0..12 {
            if excess > 1e-3 * length {
                excess = self.nudge(leg, &demands, &mut spot)?;
            }
        }
        if excess > LEEWAY * length {
            for sample in (land..=lift).map(|sample| self.run.index(sample)) {
                faults[sample] = faults[sample].max(excess / length);
            }
        }
        Ok(Stance { land, lift, spot, yaw: self.hip(leg, middle).yaw })
    }

    /// Looks at a stance at its ends, and wherever the hip has moved on.
    fn demands(&self, leg: usize, (mut land, mut lift): (isize, isize)) -> Demands {
        if !self.run.closed {
            (land, lift) = (land.max(0), lift.min(self.run.steps() as isize));
        }
        let (hips, apart, mut samples) = (&self.hips[leg], 0.06 * self.length(leg, land), Vec::<usize>::new());
        for at in land..=lift {
            let hip = self.hip(leg, at);
            let moved = |&last: &usize| {
                hips[last].home.distance(hip.home).max(2.0 * hips[last].point.distance(hip.point)) > apart
            };
            if at == lift || samples.last().is_none_or(moved) {
                samples.push(self.run.index(at));
            }
        }
        let way = self.home(leg, lift) - self.home(leg, land);
        Demands { walls: samples.iter().flat_map(|&sample| self.rooms.walls(leg, sample, way)).collect(), samples }
    }

    /// Moves a spot to meet each demand in turn, reach last. Gives the furthest that one of them moved it.
    fn nudge(&self, leg: usize, demands: &Demands, spot: &mut DVec2) -> Result<f64> {
        let mut furthest: f64 = 0.0;
        for wall in &demands.walls {
            let excess = wall.excess(*spot).max(0.0);
            *spot -= wall.normal * excess;
            furthest = furthest.max(excess);
        }
        let ground = self.party.ground.height(*spot)?;
        for &sample in &demands.samples {
            let (center, radius) = self.rooms.disc(leg, sample, ground);
            let within = center + (*spot - center).clamp_length_max(radius);
            furthest = furthest.max(within.distance(*spot));
            *spot = within;
        }
        Ok(furthest)
    }

    /// Marks the samples at which two feet, planted or not, have all but closed the gap between them.
    fn find_meetings(&self, stances: &[Vec<Stance>], faults: &mut [f64]) {
        for (sample, fault) in faults.iter_mut().enumerate().step_by(2) {
            let spots: Vec<DVec2> = stances.iter().map(|stances| spot_at(stances, sample as isize)).collect();
            for leg in self.legs() {
                for other in self.rooms.neighbours[leg].iter().map(|near| near.leg).filter(|&other| other > leg) {
                    let (normal, gap) = self.rooms.parting(leg, other, sample);
                    let short = 0.12 * gap - normal.dot(spots[other] - spots[leg]);
                    *fault = fault.max(short / self.length(leg, 0));
                }
            }
        }
    }
}
