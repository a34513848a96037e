//! The `trail` verb: an upright frame that goes with a mark and turns after it.

use std::any::Any;
use std::f64::consts::PI;
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec2, DVec3, Vec3Swizzles};

use super::world::{RATE, TRACK_TOLERANCE, bring};
use crate::base::diag::Result;
use crate::base::lag;
use crate::base::space::{Frame, Transform, ease, short_way};
use crate::language::rig::{JointId, MarkId};
use crate::motion::record::Recorder;
use crate::motion::recording::heading;
use crate::motion::{Context, Controller, Drive, Mover, Outcome, Plan, Site, Tick};

pub(super) const MOVER: Mover =
    Mover { serves: |verb| verb.name == "trail", plan, run, start: |site, _| Ok(Some(Box::new(Trailer::new(site)))) };

/// The trailing of a loop is run in for this many lags, after which its start no longer shows.
const SETTLING: f64 = 12.0;

/// Leashes a second. What is pulled along this fast is on its way, and keeps right below its mark.
const UNDER_WAY: f64 = 0.3;
/// Seconds over which that speed is measured.
const PULL: f64 = 0.2;

fn leader(site: &Site) -> MarkId {
    site.tilde.mark("mark").expect("the verb's table requires a mark")
}

fn plan(site: &Site) -> Result<Plan> {
    let (rig, hub) = (site.rig, site.tilde.hub);
    let watches = rig.ancestry(hub).skip(1).chain(rig.ancestry(rig.marks[leader(site)].joint)).collect();
    Ok(Plan { moves: vec![hub], watches, ..Plan::default() })
}

#[derive(Clone)]
struct Trailer {
    leader: MarkId,
    lag: f64,
    /// Radians.
    slack: f64,
    smooth: f64,
    leash: Option<f64>,
    /// When baking, the leader's evened places and the seconds between them.
    foreseen: Option<(Arc<[DVec3]>, f64)>,
    past: Option<TrailState>,
}

/// Places are an X and a Z in the world.
#[derive(Clone, Copy)]
struct TrailState {
    /// The leader's heading, and the radians by which the trailer is behind it.
    heading: f64,
    behind: f64,
    /// The leader's place, and its velocity, with its sway evened out.
    place: DVec2,
    velocity: DVec2,
    /// The end of the leash, and its speed of late.
    end: DVec2,
    pulled: f64,
}

impl Trailer {
    fn new(site: &Site) -> Self {
        let [lag, slack, smooth] = ["lag", "slack", "smooth"].map(|name| site.tilde.number(name));
        let leash = site.tilde.try_number("leash");
        Self { leader: leader(site), lag, slack: slack.to_radians(), smooth, leash, foreseen: None, past: None }
    }

    fn turn(&self, past: &mut TrailState, heading: f64, dt: f64) {
        let turned = short_way(heading - std::mem::replace(&mut past.heading, heading));
        let free = (past.behind + turned) * lag::kept(dt, self.lag);
        // The rest of the slack is taken up softly, so that the trailer is never jerked along.
        let (size, soft) = (free.abs(), self.slack / 2.0);
        let is_taut = size > soft && self.slack < PI && (dt > 0.0 || turned != 0.0);
        past.behind = if is_taut { (soft + soft * libm::tanh((size - soft) / soft)).copysign(free) } else { free };
    }

    fn even(&self, past: &mut TrailState, place: DVec2, tick: &Tick) {
        if let Some((places, step)) = &self.foreseen {
            let (last, steps) = (places.len() - 1, tick.time / step);
            let steps = if steps < 0.0 { steps.rem_euclid(last as f64) } else { steps };
            let index = (steps as usize).min(last - 1);
            past.place = places[index].lerp(places[index + 1], steps - index as f64).xz();
        } else if self.smooth == 0.0 {
            past.place = place;
        } else if tick.dt > 0.0 {
            // A critically damped alpha-beta filter, which is not late on a steady course.
            let (kept, expected) = (lag::kept(tick.dt, self.smooth), past.place + past.velocity * tick.dt);
            past.place = expected + (place - expected) * (1.0 - kept * kept);
            past.velocity += (place - expected) * (1.0 - kept).powi(2) / tick.dt;
        }
    }
}

impl TrailState {
    /// Where the end of a `leash` is whose leader is `above` it.
    fn pull(&mut self, leash: f64, above: f64, dt: f64) -> DVec2 {
        let loose = (leash * leash - above * above).max(0.0).sqrt();
        let end = self.place + (self.end - self.place).clamp_length_max(loose);
        if dt > 0.0 {
            let speed = end.distance(self.end) / dt;
            self.pulled = lag::chase(self.pulled, speed, dt, PULL);
        }
        self.end = end;
        end.lerp(self.place, ease(self.pulled / (UNDER_WAY * leash)))
    }
}

impl Controller for Trailer {
    fn step(&mut self, tick: &Tick, poses: &mut [Transform]) -> Result<()> {
        let (seen, mount) = (tick.pose.mark(tick.rig, JointId::WORLD, self.leader), tick.pose.mount(tick.tilde.hub));
        let (heading, place) = (heading(seen), seen.translation.xz());
        let fresh = TrailState { heading, behind: 0.0, place, velocity: DVec2::ZERO, end: place, pulled: 0.0 };
        let mut past = self.past.unwrap_or(fresh);
        self.turn(&mut past, heading, tick.dt);
        self.even(&mut past, place, tick);
        let (spot, height) = match self.leash {
            None => (past.place, seen.translation.y),
            Some(leash) => {
                let above = (seen.translation.y - mount.translation.y).max(0.0);
                (past.pull(leash * mount.y_axis.length(), above, tick.dt), mount.translation.y)
            }
        };
        self.past = Some(past);
        let rotation = DQuat::from_rotation_y(heading - past.behind);
        poses[0] = bring(mount, Frame { origin: DVec3::new(spot.x, height, spot.y), rotation });
        Ok(())
    }

    fn take_over(&mut self, before: Option<&dyn Any>) {
        self.past = before.and_then(|before| before.downcast_ref::<Self>()?.past);
    }
}

fn run(site: &Site, context: &Context) -> Result<Outcome> {
    let (tilde, period, mut trailer) = (site.tilde, context.period.unwrap_or(0.0), Trailer::new(site));
    let steps = ((RATE * period).ceil() as usize).max(context.detail).max(1);
    site.afford(steps as f64)?;
    let step = period / steps as f64;
    let see = |index: usize| {
        site.job.proceed()?;
        Ok(context.clip.mark(site.rig, JointId::WORLD, leader(site), index as f64 * step))
    };
    let seen: Vec<DAffine3> = (0..=steps).map(see).collect::<Result<_>>()?;
    let closes = coincide(seen[0], seen[steps]);
    let travels = trailer.leash.is_none() && seen.iter().any(|frame| frame.translation != seen[0].translation);

    if step > 0.0 && trailer.smooth > 0.0 {
        // Three passes of a box are a bell whose standard deviation is the box's half-width.
        let half = ((trailer.smooth / step).round() as usize).min(steps);
        let places: Vec<DVec3> = seen.iter().map(|frame| frame.translation).collect();
        trailer.foreseen = Some(((0..3).fold(places, |places, _| averaged(&places, half, closes)).into(), step));
    }
    // A leash may remember all of a lap. The last lap of a run-in takes the very steps that are recorded.
    let memory = (SETTLING * trailer.lag).max(trailer.leash.map_or(0.0, |_| period));
    let early = if closes && step > 0.0 { (memory / step).ceil() } else { 0.0 };
    let mut recorder = Recorder::new(site, context, trailer, 1, -early * step)?;
    for index in (1..=steps.min(early as usize)).rev() {
        recorder.run_to(-(index as f64) * step)?;
    }
    let poses = (0..=steps).map(|index| Ok(recorder.run_to(index as f64 * step)?[0]));
    let mut poses: Vec<Transform> = poses.collect::<Result<_>>()?;
    let mount = |time| context.clip.at(time).mount(tilde.hub);
    if closes && coincide(mount(0.0), mount(period)) {
        poses[steps] = poses[0];
    }
    Ok(Outcome {
        drives: vec![(tilde.hub, Drive::sampled(context.period, poses))],
        tolerances: vec![(tilde.hub, TRACK_TOLERANCE * tilde.run.max(1.0))],
        travellers: Vec::from_iter(travels.then_some(tilde.hub)),
        ..Outcome::default()
    })
}

/// Whether two frames differ by rounding alone.
fn coincide(one: DAffine3, other: DAffine3) -> bool {
    const ROUNDING: f64 = 1e-6;
    one.abs_diff_eq(other, ROUNDING * (1.0 + one.translation.length()))
}

/// The mean of each place and `half` on either side. A course that does not close is carried on as it was going.
fn averaged(places: &[DVec3], half: usize, closes: bool) -> Vec<DVec3> {
    let (last, half) = (places.len() as isize - 1, half as isize);
    let at = |index: isize| {
        let end = index.clamp(0, last);
        match closes {
            true => places[index.rem_euclid(last) as usize],
            false => 2.0 * places[end as usize] - places[(2 * end - index) as usize],
        }
    };
    let mut sum: DVec3 = (-half..half).map(at).sum();
    let mean = |index: isize| {
        let whole = sum + at(index + half);
        sum = whole - at(index - half);
        whole / (2 * half + 1) as f64
    };
    (0..=last).map(mean).collect()
}
