//! Records a [`Stepper`] through one period.
//!
//! A rehearsal tells how finely it must be sampled and how its cycle turns. That cycle is then fitted to the loop, and
//! the take goes round the loop until it meets itself.

use std::sync::Arc;

use glam::{DVec3, Vec3Swizzles};

use super::beat::BEAT;
use super::gait::QuadrupedGait;
use super::route::Route;
use super::shortfall::{self, Shortfall};
use super::stepper::{Physique, Stepper};
use super::terrain::Terrain;
use super::timeline::{RATE, Run, Timeline};
use super::timing::{Tempo, Timing};
use crate::base::diag::{Diagnostic, Result};
use crate::base::limits::Limit;
use crate::base::space::{Bounds, Transform, ease};
use crate::motion::clocks::{common_period, distinct};
use crate::motion::record::Recorder;
use crate::motion::{Context, Controller, Outcome, Site, Surge};

/// In leg lengths, the furthest that a home goes between samples.
const SAMPLE_TRAVEL: f64 = 0.03;
/// The fewest samples in a swing.
const SWING_SAMPLES: f64 = 14.0;
/// In leg lengths, the sharpest corner in a hip's motion that one sample may cut. Half of it is a foot's tolerance.
const CORNER: f64 = 0.004;
/// Samples are made at most this many times as fine as they need to be on average, so that one violent moment does not
/// make the whole course costly.
const MOST_REFINEMENT: f64 = 4.0;
/// Seconds to each side over which the cadence of the rehearsal is evened out.
const CADENCE_BLUR: f64 = 0.1;
/// Seconds for which a gait is tried on a treadmill, at least.
const TRIAL: f64 = 1.5;
/// The most by which steps are quickened to fit a loop, as a factor, without a written `stride` and with one. Slower
/// steps would be longer than the legs reach.
const QUICKER: f64 = 1.25;
const QUICKER_IF_ASKED: f64 = 1.05;
/// The share of a stride by which a loop may be too long and still not get another.
const SLACK: f64 = 0.02;
/// In leg lengths, how far other tildes may carry a body that is meant to stay in place.
const SWAY: f64 = 2.0;
/// A lap meets the one before when they are within so many radians and leg lengths for so many seconds. That distance
/// doubles with every so many seconds of trying.
const MET: f64 = 2e-4;
const MEETING: f64 = 0.2;
const PATIENCE: f64 = 2.0;

struct Baker<'a> {
    site: &'a Site<'a>,
    context: &'a Context<'a>,
    physique: Arc<Physique>,
}

/// One sample of a rehearsal.
#[derive(Clone, Copy)]
struct Trial {
    cadence: f64,
    pace: QuadrupedGait,
    /// How many samples there should be in its place.
    wanted: f64,
}

/// One sample of a take, beside the poses.
#[derive(Default)]
struct Observations {
    /// Where feet have landed.
    prints: Vec<DVec3>,
    /// How far a hopper is from its course.
    surge: Surge,
    slip: Option<Shortfall>,
    strain: Option<Shortfall>,
}

/// The drives of a walker's joints, and its footfalls.
pub fn record(site: &Site, context: &Context, physique: Arc<Physique>) -> Result<Outcome> {
    let (baker, steps) = (Baker { site, context, physique }, Timeline::least_steps(context));
    if site.in_place {
        baker.refuse_travel(context.period.unwrap_or(0.0), steps)?;
    }
    let (route, timings) = if baker.physique.walker.belt > 0.0 { baker.treadmill()? } else { baker.course(steps)? };

    let (mut tracks, mut notes) = (vec![Vec::new(); context.plan.moves.len()], Vec::new());
    for (run, timing) in route.timeline.runs.iter().zip(timings) {
        notes.extend(baker.take(&route, run, timing, &mut tracks)?);
    }
    let worst = |kind: fn(&Observations) -> Option<Shortfall>| notes.iter().map(kind).fold(None, shortfall::worse);
    shortfall::report(site.job, worst(|notes| notes.slip), worst(|notes| notes.strain));
    let drives = context.plan.moves.iter().zip(tracks).map(|(&joint, poses)| (joint, route.timeline.drive(poses)));
    let surges = || {
        notes
            .iter()
            .map(|notes| Transform { rotation: notes.surge.turn, ..Transform::slide(notes.surge.slide) })
            .collect()
    };
    let surges =
        Vec::from_iter(baker.physique.walker.leaps().then(|| (site.tilde.hub, route.timeline.drive(surges()))));
    Ok(Outcome { surges, footfalls: notes.into_iter().flat_map(|notes| notes.prints).collect(), ..drives.collect() })
}

impl<'a> Baker<'a> {
    fn afford(&self, steps: f64) -> Result<()> {
        // Each pose is copied once into its drive, and the route and the notes weigh as much as a few more.
        self.site.afford(steps * (2 * self.context.plan.moves.len() + 3) as f64)
    }

    fn route(&self, period: Option<f64>, steps: f64) -> Result<Arc<Route>> {
        self.afford(steps)?;
        self.physique.trunk.route(&self.physique.walker, self.context.clip, period, steps as usize).map(Arc::new)
    }

    /// Steps through a run, round and round if it is closed, for as long as `visit` says.
    fn play(
        &self,
        (route, run): (&Arc<Route>, &Run),
        timing: Option<Timing>,
        mut visit: impl FnMut(usize, &Stepper, &[Transform]) -> Result<bool>,
    ) -> Result<()> {
        let stepper = Stepper::new(self.physique.clone(), Some(route.clone()), timing.map(Arc::new));
        let time = |sample: usize| route.timeline.time(run.first + sample);
        let mut recorder = Recorder::new(self.site, self.context, stepper, self.context.plan.moves.len(), time(0))?;
        let mut poses = Vec::new();
        for sample in 0.. {
            recorder.run_to(time(sample))?.clone_into(&mut poses);
            if !visit(sample, &recorder.controller, &poses)? {
                break;
            }
        }
        Ok(())
    }

    fn rehearse(&self, route: &Arc<Route>, run: &Run) -> Result<Vec<Trial>> {
        let (Physique { walker, trunk, .. }, mut trials) = (&*self.physique, Vec::new());
        let mut last = vec![[DVec3::ZERO; 2]; walker.legs.len()];
        self.play((route, run), None, |sample, Stepper { rhythm, hips, .. }, _| {
            // A corner in a hip's motion is cut, unless the samples are close.
            let mut corner: f64 = 0.0;
            for ((hip, last), length) in hips.iter().zip(&mut last).zip(&trunk.lengths) {
                corner = corner.max((hip.point + last[0] - 2.0 * last[1]).length() / length / CORNER);
                *last = [last[1], hip.point];
            }
            let rate = (rhythm.speed / SAMPLE_TRAVEL).max(rhythm.cadence / (1.0 - rhythm.duty) * SWING_SAMPLES);
            let wanted = (rate * run.step).max(if sample < 2 { 0.0 } else { corner });
            // The take will be at least this much finer, so one that is too long is refused at its first quick stride.
            self.afford(route.timeline.steps as f64 * wanted.min(MOST_REFINEMENT).ceil())?;
            trials.push(Trial { cadence: rhythm.cadence, pace: rhythm.pace, wanted });
            Ok(sample + 1 < run.len())
        })?;
        Ok(trials)
    }

    /// The cycle that is nearest to these `cadences`, if it must fit a loop or a mark's swing.
    fn timing(&self, run: &Run, cadences: &[f64], pace: QuadrupedGait) -> Option<Timing> {
        let walker = &self.physique.walker;
        let beat = |&time: &f64| walker.beat(self.site.rig, self.context.clip.at(time));
        let Some((leg, _)) = beat(&0.0) else { return run.closed.then(|| Tempo::default().fit(run, cadences)) };
        let swing: Vec<f64> = run.times.iter().filter_map(beat).map(|beat| beat.1).collect();
        Some(Tempo::following(run, &swing, cadences, walker.gait.lift(leg, pace) - BEAT).fit(run, cadences))
    }

    /// A route along the course that is fine enough for the legs, and the timing of each run.
    fn course(&self, steps: f64) -> Result<(Arc<Route>, Vec<Option<Timing>>)> {
        let period = self.context.period;
        let coarse = self.route(period, steps)?;
        if self.physique.walker.legs.is_empty() || period.is_none() {
            return Ok((coarse.clone(), coarse.timeline.runs.iter().map(|_| None).collect()));
        }
        let runs = coarse.timeline.runs.iter().map(|run| self.rehearse(&coarse, run)).collect::<Result<Vec<_>>>()?;
        let finer = refinement(runs.iter().flatten());
        let route = if finer > 1.0 { self.route(period, steps * finer)? } else { coarse.clone() };
        let timing = |run: &Run| {
            let trial = |time: f64| {
                let cursor = coarse.locate(time, None);
                runs[cursor.run][coarse.run(cursor).index(cursor.sample.round() as isize)]
            };
            let cadences: Vec<f64> = run.times.iter().map(|&time| trial(time).cadence).collect();
            let cadences: Vec<f64> = run.blur(&cadences, CADENCE_BLUR).into_iter().map(|rate| rate.max(0.0)).collect();
            self.timing(run, &cadences, trial(run.times[run.len() / 2]).pace)
        };
        Ok((route.clone(), route.timeline.runs.iter().map(timing).collect()))
    }

    /// Lets the legs find their own cadence on a treadmill, and then holds them to the nearest that loops.
    fn treadmill(&self) -> Result<(Arc<Route>, Vec<Option<Timing>>)> {
        let Self { site, context, .. } = *self;
        let rate = context.period.map_or(RATE, |watched| RATE.max(context.detail as f64 / watched));
        let span = context.period.map_or(TRIAL, |watched| watched * (TRIAL / watched).ceil());
        let trial = self.route(Some(span), (rate * span).ceil())?;
        let trials = self.rehearse(&trial, &trial.timeline.runs[0])?;
        let cadence = trials.iter().map(|trial| trial.cadence).sum::<f64>() / trials.len() as f64;
        let advice = "make the walk quicker";
        site.job.limits.check(Limit::Duration, 1.0 / cadence, advice).map_err(|fault| fault.at(site.tilde.span))?;

        let others = common_period(&distinct(context.clip.duration.into_iter().chain(context.period)), usize::MAX);
        let quicker = if self.physique.walker.gait.stride.is_some() { QUICKER_IF_ASKED } else { QUICKER };
        let (period, strides) = others.map_or((1.0 / cadence, 1.0), |others| {
            let periods = (1u64..).map(|loops| loops as f64 * others);
            let mut fits = periods.map(|period| (period, (period * cadence - SLACK).ceil().max(1.0)));
            fits.find(|&(period, strides)| strides <= quicker * period * cadence).expect("the loops never end")
        });
        // Every stride has the same samples.
        let route = self.route(Some(period), (rate * period / strides).ceil() * strides * refinement(trials.iter()))?;
        let timing = |run: &Run| self.timing(run, &vec![strides / period; run.len()], trials[0].pace);
        Ok((route.clone(), route.timeline.runs.iter().map(timing).collect()))
    }

    /// Adds the poses of a run to each joint's track.
    fn take(
        &self,
        route: &Arc<Route>,
        run: &Run,
        timing: Option<Timing>,
        tracks: &mut [Vec<Transform>],
    ) -> Result<Vec<Observations>> {
        let (start, len, size) = (tracks[0].len(), run.len(), self.physique.trunk.size);
        let meeting = run.samples(MEETING).clamp(1, len.div_ceil(2));
        let (mut notes, mut met) = (Vec::<Observations>::new(), 0);
        let mut prints = vec![None; self.physique.walker.legs.len()];
        self.play((route, run), timing, |sample, stepper, poses| {
            let at = sample % len;
            let noted = self.note(stepper, poses, run.times[at], &mut prints)?;
            if sample < len {
                tracks.iter_mut().zip(poses).for_each(|(track, &pose)| track.push(pose));
                notes.push(noted);
                return Ok(run.closed || sample + 1 < len);
            }
            let near = MET * libm::exp2((sample - len) as f64 * run.step / PATIENCE);
            let meets = |(track, pose): (&Vec<Transform>, &Transform)| {
                let Transform { translation, rotation, .. } = track[start + at];
                let turn = 2.0 * (rotation.conjugate() * pose.rotation).xyz().length();
                turn < near && translation.distance(pose.translation) < near * size
            };
            met = if tracks.iter().zip(poses).all(meets) { met + 1 } else { 0 };
            for (track, &pose) in tracks.iter_mut().zip(poses).filter(|(track, pose)| track[start + at] != **pose) {
                track[start + at] = pose.lerp(track[start + at], ease(met as f64 / meeting as f64));
            }
            // A foot that stands throughout has its only print in the first lap.
            let earlier = std::mem::replace(&mut notes[at], noted);
            let stands = |print: &DVec3| prints.contains(&Some(*print));
            notes[at].prints.extend(earlier.prints.into_iter().filter(|print| at == 0 && stands(print)));
            Ok(met < meeting)
        })?;
        Ok(notes)
    }

    /// What is to be kept of a step. `prints` has each foot's last.
    fn note(
        &self,
        stepper: &Stepper,
        poses: &[Transform],
        time: f64,
        prints: &mut [Option<DVec3>],
    ) -> Result<Observations> {
        stepper.fault.clone().map_or(Ok(()), Err)?;
        let (Physique { walker, trunk, .. }, ground) = (&*self.physique, self.site.ground());
        let (mut notes, mut first, terrain) = (Observations::default(), walker.legs_start(), Terrain::new(ground, 0.0));
        notes.surge = stepper.surge();
        for (index, (leg, footwork)) in walker.legs.iter().zip(&stepper.feet).enumerate() {
            let (foot, contact) = (&footwork.foot, footwork.footfall.contact);
            if foot.planted && prints[index].replace(contact) != Some(contact) {
                notes.prints.push(ground.point(contact.xz())?);
            }
            if walker.course.is_some() {
                let drawn = (trunk.lengths[index], trunk.hanging[index]);
                let slip = shortfall::slip(leg, drawn, foot, stepper.solutions[index].miss, &terrain, time);
                notes.slip = shortfall::worse(notes.slip, slip);
            }
            notes.strain = shortfall::worse(notes.strain, shortfall::strain(self.site.rig, leg, &poses[first..], time));
            first += leg.joints().count();
        }
        Ok(notes)
    }

    /// Only a walk's own course can be made straight.
    fn refuse_travel(&self, period: f64, steps: f64) -> Result<()> {
        self.site.afford(steps)?;
        let (Physique { walker, trunk, .. }, mut range) = (&*self.physique, Bounds::EMPTY);
        for step in 0..steps as usize {
            let landmarks = trunk.landmarks(walker, self.context.clip, period * step as f64 / steps)?;
            range = landmarks.points.last().map_or(range, |point| range.with(point.with_y(0.0)));
        }
        if range.diagonal() <= SWAY {
            return Ok(());
        }
        let fault = Diagnostic::error("another tilde carries this walker along, so it cannot be played in place");
        let hint = "give the whole course to a `~(walk)`, or leave out `--in-place`";
        Err(fault.at(self.site.tilde.span).hint(hint).into())
    }
}

/// How many samples there should be for each of a rehearsal's.
fn refinement<'a>(trials: impl Iterator<Item = &'a Trial> + Clone) -> f64 {
    let wanted = trials.map(|trial| trial.wanted);
    let usual = wanted.clone().sum::<f64>() / wanted.clone().count() as f64;
    wanted.fold(1.0, f64::max).min(MOST_REFINEMENT * usual.max(1.0)).ceil()
}
