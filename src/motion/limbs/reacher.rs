//! A limb as it runs. It cannot know where its goal goes next, so it limits how fast it follows its solver.

use std::any::Any;
use std::sync::Arc;

use glam::DVec3;

use super::configuration::Configuration;
use super::joints::Roll;
use super::limb::Limb;
use super::method::Method;
use super::snapshot::Snapshot;
use super::solve::Aim;
use super::solver::{MISSED, Solver};
use super::stepping::Pace;
use crate::base::diag::Result;
use crate::base::lag::kept;
use crate::base::space::Transform;
use crate::motion::{Context, Controller, Site, Start, Tick};

/// The rate, per second, at which it is drawn to its posture. A baked loop of four seconds has the same.
const PULL: f64 = 2.0;
/// Radians a second at which it may turn for no reason that its goal shows, as when it swings round out of a dead end.
const SWING: f64 = 5.0;
/// Further radians for each of its lengths that the goal moves. A knee that is nearly straight needs that many.
const GAIN: f64 = 6.0;
/// The most radians a second, whatever the goal does: an elbow in a quick wave, or 14° in a frame at 60 Hz.
const QUICKEST: f64 = 15.0;
/// Seconds off its goal after which it looks for a way out of a dead end, and looks again.
const PATIENCE: f64 = 0.2;
/// The moments of a period that are looked at to tell which joints must roll.
const SURVEY: usize = 7;

#[derive(Clone)]
struct Reacher {
    solver: Arc<Solver>,
    /// The period of its `wobble`.
    clock: Option<f64>,
    /// The last step's, and the present one's.
    moments: [Snapshot; 2],
    /// For each end, the place that it went for.
    trails: Vec<DVec3>,
    /// The solver's last answer, and the pose that follows it. There are none before the first step.
    poses: Option<[Configuration; 2]>,
    /// Seconds for which the solver has missed, since it last looked for a way out.
    missing: Option<f64>,
}

pub fn start(site: &Site, context: &Context) -> Start {
    let Some(limb) = Limb::new(site)?.map(Arc::new) else { return Ok(None) };
    let moment = |index: usize| {
        let (time, mut moment) = (context.period.unwrap_or(0.0) * index as f64 / SURVEY as f64, Snapshot::default());
        moment.take((site.rig, &limb), context.clip.at(time), None, |_, goal| goal);
        moment
    };
    let survey: Vec<Snapshot> = (0..SURVEY).map(moment).collect();
    Ok(Some(Box::new(Reacher {
        clock: context.clock,
        moments: [survey[0].clone(), survey[0].clone()],
        trails: vec![DVec3::ZERO; limb.ends.len()],
        poses: None,
        missing: None,
        solver: Arc::new(Solver::new(site.rig, limb, &survey, Roll::Base)),
    })))
}

impl Reacher {
    /// The solver's next answer after `last`, and the pose that follows it after `shown`.
    fn advance(&mut self, dt: f64, [last, shown]: [Configuration; 2]) -> [Configuration; 2] {
        let (solver, [before, moment]) = (&self.solver, &self.moments);
        let most = (SWING * dt + GAIN * before.goal_change(moment, &solver.lengths)).min(QUICKEST * dt);
        let pace = Pace { pull: -libm::expm1(-PULL * dt), swivel: most / 2.0, aim: Aim::Tick };
        let relaxing = self.missing.is_none() || solver.method() == Method::Body;
        let mut answer = match solver.method().is_direct().then(|| solver.afresh(moment)) {
            Some(direct) if direct.distance(&last) <= most => direct,
            // A direct answer whirls where the limb points backwards, so it is only approached there.
            Some(direct) => {
                let nearer = solver.blend(&last, &direct, pace.swivel / direct.distance(&last));
                solver.step([before, moment], pace, false, &nearer)
            }
            None => solver.step([before, moment], pace, relaxing, &last),
        };

        let miss = if solver.can_be_cornered() { solver.error(moment, &answer) } else { 0.0 };
        self.missing = (miss > MISSED).then(|| self.missing.unwrap_or(0.0) + dt);
        if self.missing.take_if(|missing| *missing > PATIENCE).is_some() {
            self.missing = Some(0.0);
            answer = solver.escape(moment, &answer, miss).unwrap_or(answer);
        }

        let shown = shown.carried(before, moment);
        // A base that is dragged goes with its goal. One that only helps is held back with the joints.
        let slid =
            if solver.is_dragged() { 0.0 } else { shown.shift.distance(answer.shift) / solver.lengths[0].max(1e-30) };
        if shown.travel(&answer).max(slid) <= most {
            return [answer.clone(), answer];
        }
        let partly = |share: f64| if share < 1.0 { solver.blend(&shown, &answer, share) } else { answer.clone() };
        let share = (most / shown.distance(&answer).max(slid)).min(1.0);
        // Joints that all turn one way whip the tip, though each is slow enough.
        let share = share * (QUICKEST * dt / self.sweep(&shown, &partly(share))).min(1.0);
        let mut shown = partly(share);
        if share < 1.0 {
            solver.solve(moment, Aim::Plant, &mut shown);
        }
        [answer, shown]
    }

    /// How far the turns between two poses carry a tip at most, as a share of its limb's length.
    fn sweep(&self, from: &Configuration, to: &Configuration) -> f64 {
        let [before, after] = [from, to].map(|pose| self.solver.rigid_tips(&self.moments[1], pose));
        let moved = before.iter().zip(after.iter()).map(|(a, b)| (a.origin - from.shift).distance(b.origin - to.shift));
        moved.zip(&self.solver.lengths).map(|(moved, length)| moved / length.max(1e-30)).fold(0.0, f64::max)
    }
}

impl Controller for Reacher {
    fn step(&mut self, tick: &Tick, poses: &mut [Transform]) -> Result<()> {
        let (limb, trails, is_first) = (&self.solver.limb, &mut self.trails, self.poses.is_none());
        let trail = |end: usize, goal: DVec3| {
            let lag = limb.ends[end].slowdown.filter(|_| !is_first);
            trails[end] = lag.map_or(goal, |lag| goal.lerp(trails[end], kept(tick.dt, lag)));
            trails[end]
        };
        self.moments.swap(0, 1);
        self.moments[1].take((tick.rig, limb), tick.pose, self.clock.map(|clock| tick.time / clock), trail);
        let next = match self.poses.take() {
            Some(last) => self.advance(tick.dt, last),
            None => {
                let settled = self.solver.settle(&self.moments[1], false);
                [settled.clone(), settled]
            }
        };

        let ([_, shown], limb) = (self.poses.insert(next), &self.solver.limb);
        poses.iter_mut().zip(shown.turns.iter()).for_each(|(pose, &turn)| *pose = Transform::turn(turn));
        if limb.free_root {
            let shift = tick.pose.relative(tick.tilde.hub, limb.base).transform_vector3(shown.shift);
            poses[limb.bones.len()] = Transform::slide(shift);
        }
        Ok(())
    }

    fn take_over(&mut self, before: Option<&dyn Any>) {
        let before = before.and_then(|before| before.downcast_ref::<Self>());
        (self.poses, self.missing) = (before.and_then(|before| before.poses.clone()), None);
        if let Some(before) = before {
            self.trails.copy_from_slice(&before.trails);
            self.moments[1].posture.copy_from_slice(&before.moments[1].posture);
            self.moments[1].goals.copy_from_slice(&before.moments[1].goals);
        }
    }
}
