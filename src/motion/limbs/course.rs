//! Tracks a limb round its period, and closes the loop.
//!
//! Solvers start each pose from the last, so a second lap would not repeat the first. At every step the limb is drawn
//! a little towards its posture, which makes it forget; what is left of the difference is blended away over a lap.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};

use super::calm;
use super::joints::Roll;
use super::method::Method;
use super::moment::{Moment, Timeline};
use super::solve::{Aim, Pose, Solver};
use crate::diag::Result;

/// The share of the way to its posture that a limb is drawn at each step.
const PULL: f64 = 0.06;
/// The most by which a limb turns towards its pole in one step, in radians.
const SWIVEL: f64 = 0.25;
/// A miss past this share of the limb's length may be a dead end.
pub const MISSED: f64 = 5e-4;

/// One way to go about tracking.
#[derive(Clone, Copy, PartialEq)]
struct Manner {
    roll: Roll,
    /// With 1, the limb has no memory.
    pull: f64,
    /// The share of the period at which it starts.
    start: f64,
}

/// A pose for each of a timeline's moments.
pub struct Course<'a> {
    pub solver: Solver<'a>,
    pub poses: Vec<Pose>,
    /// Whether the last moment is the first again.
    pub closed: bool,
    /// The steps over which the limb leaves its goal, because no motion leads from one pose to the other on it.
    pub swept: Vec<bool>,
}

/// Tries ever freer manners, until one stays on the goal without a jolt.
pub fn best<'a>(timeline: &'a Timeline<'a>) -> Result<Course<'a>> {
    let (method, still) = (timeline.limb.method, timeline.steps() == 0);
    let manner = |roll, pull, start| Manner { roll, pull, start };
    let manners = if method.is_direct() {
        vec![manner(Roll::All, 1.0, 0.0), manner(Roll::All, PULL, 0.0)]
    } else {
        let plain = [Roll::Needed, Roll::Base, Roll::All].map(|roll| manner(roll, PULL, 0.0));
        let loose = [0.0, 0.5, 0.25, 0.75].map(|start| manner(Roll::All, 0.0, start));
        plain.into_iter().chain(loose.into_iter().filter(|_| !still && !method.compromises())).collect()
    };
    let (mut best, mut tried) = (None::<(f64, Course)>, Vec::new());
    for manner in manners {
        let solver = Solver::new(timeline, timeline.joints(manner.roll));
        let trial = (solver.joints.clone(), manner.pull, manner.start);
        if tried.contains(&trial) {
            continue;
        }
        tried.push(trial);
        let course = Course::track(solver, manner)?;
        let faults = course.faults(manner);
        if best.as_ref().is_none_or(|(least, _)| faults < 0.7 * least) {
            best = Some((faults, course));
        }
        if faults == 0.0 {
            break;
        }
    }
    Ok(best.expect("there is always a first manner").1)
}

impl<'a> Course<'a> {
    fn track(solver: Solver<'a>, manner: Manner) -> Result<Self> {
        let (timeline, steps) = (solver.timeline, solver.timeline.steps());
        let moments = &timeline.moments;
        let closed = steps > 0 && timeline.change(&moments[0], &moments[steps]) < 1e-4;
        let tracker = Tracker { solver: &solver, pull: manner.pull };
        let poses = if manner.pull == 1.0 {
            moments.iter().map(|moment| solver.afresh(moment)).collect()
        } else {
            let first = (manner.start * steps as f64) as usize;
            let mut lap = tracker.run(first..=steps, tracker.settle(&moments[first]))?;
            if closed {
                tracker.close(lap)?
            } else {
                let mut before = tracker.run((0..=first).rev(), lap[0].clone())?;
                before.reverse();
                before.extend(lap.drain(1..));
                before
            }
        };
        let mut course = Self { solver, poses, closed, swept: vec![false; steps] };
        calm::calm(&mut course)?;
        Ok(course)
    }

    pub fn moments(&self) -> &'a [Moment] {
        &self.solver.timeline.moments
    }

    /// How far it is from staying on its goals without a jolt: 0 if it does.
    fn faults(&self, manner: Manner) -> f64 {
        let (solver, steps) = (&self.solver, self.swept.len());
        let misses = self.moments().iter().zip(&self.poses).map(|(moment, pose)| solver.excess(moment, pose));
        let misses = misses.filter(|&miss| miss > MISSED && !solver.method().compromises());
        let missed = misses.map(|miss| 0.02 + miss).sum::<f64>() / self.poses.len() as f64;
        let jolts = (0..steps).map(|step| calm::jolt(self, step)).fold(0.0, f64::max);
        // A joint that takes the least turn from rest whirls about its own length as it passes half a turn.
        let whirls = |pose: &Pose| {
            let least = |link: usize| {
                if manner.pull == 1.0 { link == 0 } else { solver.joints[link] == crate::ik::Joint::BENDING }
            };
            pose.turns.iter().enumerate().any(|(link, turn)| least(link) && turn.w.abs() < 0.35)
        };
        let whirl = steps > 0 && self.poses.iter().any(whirls);
        100.0 * missed + jolts + 0.5 * f64::from(whirl)
    }
}

struct Tracker<'a> {
    solver: &'a Solver<'a>,
    pull: f64,
}

impl Tracker<'_> {
    fn restarts(&self, moment: &Moment, most: usize) -> usize {
        if self.solver.beyond(moment) > 0.0 { 3 } else { (20 * most / moment.links.len()).clamp(3, most) }
    }

    /// A pose that meets the goal, and that further steps would hardly change.
    fn settle(&self, moment: &Moment) -> Pose {
        let solver = self.solver;
        let still = solver.timeline.steps() == 0;
        let mut pose = self.posture(moment);
        if solver.method().is_direct() {
            return solver.afresh(moment);
        }
        solver.solve(moment, Aim::Search { restarts: self.restarts(moment, if still { 200 } else { 40 }) }, &mut pose);
        let (mut best, mut least) = (pose.clone(), solver.excess(moment, &pose));
        if solver.method().compromises() && moment.poles[0].is_none() {
            return pose;
        }
        for round in 0..32 {
            if round % 8 == 0 && solver.face(moment, PI, &mut pose) {
                solver.solve(moment, Aim::Track, &mut pose);
            }
            self.step(moment, true, &mut pose);
            let miss = solver.excess(moment, &pose);
            if miss <= least + MISSED / 2.0 || solver.method().compromises() {
                (best, least) = (pose.clone(), least.min(miss));
            }
        }
        best
    }

    /// The pose that the limb is drawn towards.
    fn posture(&self, moment: &Moment) -> Pose {
        let mut pose = Pose { turns: moment.posture.clone(), shift: DVec3::ZERO };
        if self.solver.method() == Method::Body {
            // A straight limb would never find out that it can shorten.
            for link in self.solver.timeline.limb.ends.iter().flat_map(|end| end.chain.clone().skip(1)) {
                let joint = self.solver.joints[link];
                let [forth, back] = [0.05, -0.05]
                    .map(|angle| joint.limit(DQuat::from_axis_angle(joint.axis().unwrap_or(DVec3::X), angle)));
                if (moment.links[link].rest.rotation * DVec3::Y).y > 0.999 {
                    pose.turns[link] *= if back.w.abs() < forth.w.abs() - 1e-9 { back } else { forth };
                }
            }
        }
        pose
    }

    /// Moves a pose on to its goal. It relaxes only while `holding`: a limb that strains for its goal does not.
    fn step(&self, moment: &Moment, holding: bool, pose: &mut Pose) {
        let solver = self.solver;
        solver.limit(pose);
        if !solver.drag(moment, pose) && holding {
            *pose = pose.lerp(&self.posture(moment), self.pull);
        }
        solver.solve(moment, Aim::Track, pose);
        let allowance = solver.excess(moment, pose);
        if solver.face(moment, SWIVEL, pose) {
            solver.solve(moment, Aim::Hold { allowance }, pose);
        }
    }

    /// Tracks through the moments at `places`, from a pose for the first of them.
    fn run(&self, places: impl Iterator<Item = usize>, start: Pose) -> Result<Vec<Pose>> {
        let (solver, timeline) = (self.solver, self.solver.timeline);
        let moments: Vec<&Moment> = places.map(|place| &timeline.moments[place]).collect();
        let exact = !solver.method().compromises() && !solver.method().is_direct();
        let (mut poses, mut missing) = (vec![start], 0);
        for (index, pair) in moments.windows(2).enumerate() {
            timeline.limb.site.job.proceed()?;
            let (moment, mut pose) = (pair[1], poses[index].carried(pair[0], pair[1]));
            self.step(moment, missing == 0 || solver.method() == Method::Body, &mut pose);
            let miss = solver.excess(moment, &pose);
            missing = if exact && miss > MISSED { missing + 1 } else { 0 };
            if missing % 8 == 1 {
                let mut other = pose.clone();
                solver.solve(moment, Aim::Search { restarts: self.restarts(moment, 12) }, &mut other);
                if solver.excess(moment, &other) < MISSED.max(miss / 2.0 - 0.01) {
                    self.mend(&moments[index + 2 - missing..], &mut poses[index + 2 - missing..], &other);
                    (pose, missing) = (other, 0);
                }
            }
            poses.push(pose);
        }
        Ok(poses)
    }

    /// Goes back over `poses` that missed, from the better one that was found `after` them.
    fn mend(&self, moments: &[&Moment], poses: &mut [Pose], after: &Pose) {
        let mut pose = after.clone();
        for (old, pair) in poses.iter_mut().zip(moments.windows(2)).rev() {
            pose = pose.carried(pair[1], pair[0]);
            self.step(pair[0], false, &mut pose);
            if self.solver.excess(pair[0], &pose) > self.solver.excess(pair[0], old) {
                return;
            }
            old.clone_from(&pose);
        }
    }

    /// Goes round again until a lap nearly repeats the one before, and fades from it into that one. The earlier lap
    /// ends where the later begins, so the result ends where it begins.
    fn close(&self, mut earlier: Vec<Pose>) -> Result<Vec<Pose>> {
        let (solver, timeline, steps) = (self.solver, self.solver.timeline, self.solver.timeline.steps());
        let next = |lap: &[Pose]| self.run(0..=steps, lap[lap.len() - 1].clone());
        let mut later = next(&earlier)?;
        for _ in 0..2 {
            if earlier.len() <= steps || earlier[steps / 2].apart(&later[steps / 2]) > 0.3 {
                earlier = later;
                later = next(&earlier)?;
            }
        }
        for (step, moment) in timeline.moments.iter().enumerate().take(steps) {
            let (share, other) = (calm::ease(timeline.cycle(step)), &earlier[step]);
            let allowance = (1.0 - share) * solver.excess(moment, &later[step]) + share * solver.excess(moment, other);
            later[step] = solver.blend(&later[step], other, share);
            solver.solve(moment, Aim::Hold { allowance }, &mut later[step]);
        }
        later[steps] = later[0].clone();
        Ok(later)
    }
}
