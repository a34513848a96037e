//! What `fly` and `slither` share: a pilot on an itinerary, which is run in and then recorded.

use glam::{DAffine3, DVec3};

use super::itinerary::Itinerary;
use super::pilot::{Guidance, Pilot, StepStart};
use super::shape::scale_of;
use super::world::bring;
use crate::base::diag::{Diagnostic, Result};
use crate::base::space::{Frame, Transform, ease};
use crate::language::rig::JointId;
use crate::motion::mover::FINEST;
use crate::motion::record::Recorder;
use crate::motion::steering::Kinematics;
use crate::motion::{Context, Controller, Drive, Outcome, Plan, Site, TOLERANCE, Tick};

/// Body lengths and seconds after which the way that a traveller set out no longer shows, and the most loops for that.
const SETTLING_LENGTHS: f64 = 6.0;
const SETTLING_TIME: f64 = 4.0;
const SETTLING_LOOPS: f64 = 16.0;
/// Seconds past which a loop is too long to be gone round only for that.
const LONG_LOOP: f64 = 60.0;
/// The fewest poses in a loop, and in a second.
const LEAST_POSES: usize = 256;
const RATE: f64 = 30.0;
/// In body lengths, how far from its start a loop may end without a warning.
const OPEN: f64 = 0.05;

#[derive(Clone)]
pub struct Journey {
    pub itinerary: Itinerary,
    pub pilot: Pilot,
    /// The body's length in the world.
    pub size: f64,
    /// Where what carries the tilde had it, and how fast. That adds to the course.
    carried: Option<Kinematics>,
}

/// The plan of a traveller that moves its hub and then these `bones`.
pub fn plan(site: &Site, bones: &[JointId]) -> Result<Plan> {
    let (hub, clock) = (site.tilde.hub, Itinerary::new(site, None)?.clock);
    let between = bones.last().into_iter().flat_map(|&last| site.rig.ancestry(last)).take_while(|&joint| joint != hub);
    let mut inner = between.filter_map(|joint| Some(&site.rig.tildes[site.rig.tilde_at(joint)?]));
    if let Some(inner) = inner.find(|inner| inner.verb.hub.travels()) {
        let (own, other) = (site.tilde.verb.name, inner.verb.name);
        let fault = Diagnostic::error(format!("a `{other}` cannot stand between the steps that a `{own}` bends"));
        return Err(fault
            .at(inner.span)
            .hint(format!("put it in a side branch, or after the `{own}`'s `end=` mark"))
            .into());
    }
    let moves = [hub].into_iter().chain(bones.iter().copied()).collect();
    let rate = if clock.is_some() || site.in_place { RATE } else { 0.0 };
    Ok(Plan { clock, moves, rate, watches: site.rig.ancestry(hub).skip(1).collect(), ..Plan::default() })
}

/// How many times as large as they are drawn the tildes above make a body.
pub fn scale(site: &Site, context: &Context) -> f64 {
    scale_of(context.clip.at(0.0).mount(site.tilde.hub))
}

impl Journey {
    pub fn new(itinerary: Itinerary, pilot: Pilot, size: f64) -> Self {
        Self { itinerary, pilot, size, carried: None }
    }

    pub fn take_over(&mut self, before: &Self) {
        self.pilot.take_over(&before.pilot);
        self.carried = before.carried;
    }

    /// Steps the pilot. `mask` is 1 for each axis along which it travels.
    pub fn step(&mut self, tick: &Tick, mount: DAffine3, mask: DVec3) -> Result<StepStart> {
        let (place, own) = (mount.translation * mask, self.itinerary.at(tick.time)?);
        let velocity = self.carried.map_or(DVec3::ZERO, |last| {
            let is_smooth = tick.dt > 0.0 && place.distance(last.place) < self.size / 2.0;
            if is_smooth { (place - last.place) / tick.dt } else { last.velocity }
        });
        self.carried = Some(Kinematics { place, velocity });
        let course = Kinematics { place: place + own.place, velocity: velocity + own.velocity };
        let forecast = |ahead: f64| Ok(self.itinerary.slide(tick.time + ahead)? - own.place + velocity * ahead);
        let guidance = Guidance::new(tick, course, &forecast);
        self.pilot.step(tick.dt, &Guidance { order: guidance.order.map(|order| order * mask), ..guidance })
    }

    /// The pose that brings the hub to `goal` in the world, less the way gone in place. The goal's turn is from rest.
    pub fn hub_pose(&self, tick: &Tick, mount: DAffine3, goal: Frame) -> Transform {
        let rotation = goal.rotation * tick.rig.joints[tick.tilde.hub].rest.rotation;
        bring(mount, Frame { origin: goal.origin - self.itinerary.treadmill * tick.time, rotation })
    }

    /// The seconds before 0 at which it sets out, to have settled into a loop of this `period` by then.
    pub fn run_in(&self, period: Option<f64>) -> f64 {
        let wanted = (SETTLING_LENGTHS * self.size / self.itinerary.speed).max(SETTLING_TIME);
        let whole_loops = period.map_or(0.0, |period| period * (wanted / period).ceil().min(SETTLING_LOOPS));
        whole_loops.min(wanted.max(LONG_LOOP))
    }
}

/// A traveller's recorder at time 0, after it has set out `run_in` seconds before.
pub fn settled<'a, C: Controller>(
    site: &Site<'a>,
    context: &'a Context<'a>,
    traveller: C,
    run_in: f64,
) -> Result<Recorder<'a, C>> {
    site.afford(RATE * run_in * context.plan.moves.len() as f64)?;
    let mut recorder = Recorder::new(site, context, traveller, context.plan.moves.len(), -run_in)?;
    recorder.run_to(0.0)?;
    Ok(recorder)
}

/// How many even steps of a `period` follow a course.
pub fn steps(context: &Context, period: f64) -> usize {
    ((RATE * period) as usize).max(context.detail).max(LEAST_POSES)
}

/// Records the next `period` in so many `steps`, and more at the seams, as a loop.
pub fn record<C: Controller>(
    site: &Site,
    context: &Context,
    (mut recorder, journey): (Recorder<C>, &Journey),
    timing: Option<(f64, usize)>,
) -> Result<Outcome> {
    let (joints, period, steps) = (&context.plan.moves, timing.map(|own| own.0), timing.map_or(0, |own| own.1));
    let seconds = period.unwrap_or(0.0);
    site.afford((steps * joints.len()) as f64)?;
    let seams = journey.itinerary.seams(seconds).flat_map(|seam| [seam / seconds - FINEST, seam / seconds]);
    let mut cycles: Vec<f64> = (0..=steps).map(|step| step as f64 / steps.max(1) as f64).chain(seams).collect();
    cycles.retain(|cycle| (0.0..=1.0).contains(cycle));
    cycles.sort_by(f64::total_cmp);
    cycles.dedup_by(|later, earlier| *later - *earlier < FINEST / 2.0);

    let mut tracks = vec![Vec::with_capacity(cycles.len()); joints.len()];
    for &cycle in &cycles {
        tracks.iter_mut().zip(recorder.run_to(cycle * seconds)?).for_each(|(track, &pose)| track.push((cycle, pose)));
    }
    let size = journey.size / scale(site, context);
    if tracks[0][0].1.translation.distance(tracks[0][cycles.len() - 1].1.translation) > OPEN * size {
        let fault = Diagnostic::warning("this course turns too sharply for the body, which slides to close its loop");
        site.job.remark(fault.at(site.tilde.span).hint("make the course wider or rounder, or the body shorter"));
    }
    let drives = joints.iter().zip(tracks).map(|(&joint, keys)| (joint, Drive::keyed(period, closed(keys))));
    Ok(Outcome {
        drives: drives.collect(),
        tolerances: vec![(site.tilde.hub, TOLERANCE * size)],
        // A long body is followed by its middle.
        travellers: period.map(|_| joints[joints.len() / 2]).into_iter().collect(),
        speed: site.in_place.then_some(journey.itinerary.speed),
        ..Outcome::default()
    })
}

/// The keys, with what the last lacks of the first spread over them all.
fn closed(mut keys: Vec<(f64, Transform)>) -> Vec<(f64, Transform)> {
    let (first, last) = (keys[0].1, keys.len() - 1);
    let lack = Transform {
        translation: first.translation - keys[last].1.translation,
        ..Transform::turn(first.rotation * keys[last].1.rotation.conjugate())
    };
    for (cycle, pose) in &mut keys[1..] {
        let part = Transform::IDENTITY.lerp(lack, ease(*cycle));
        (pose.translation, pose.rotation) = (pose.translation + part.translation, part.rotation * pose.rotation);
    }
    keys[last].1 = first;
    keys
}
