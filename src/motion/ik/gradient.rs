//! Gradient descent on a comfort function, for tentacles.
//!
//! The gradient is analytic. Each step along it is scaled by the function's curvature, since the tip's distance
//! changes thousands of times faster than the other terms, and plain steps small enough for it would get nowhere.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};

use super::body::in_a_row;
use super::clearance::contacts;
use super::joint::rotation_vector;
use super::newton::{CostTerms, Inertia, descend};
use super::scratch::Scratch;
use super::search::{Convergence, persist, restart};
use super::tree::Body;
use super::{Chain, Effort, Report};
use crate::base::space::Frame;

/// The weights of the comfort function. Only their ratios matter.
#[derive(Clone, Copy, Debug)]
pub struct Comfort<'a> {
    /// Of the tip's distance from the goal, over the chain's length.
    pub distance: f64,
    /// Of the angle between the tip's frame and the goal's, over half a turn.
    pub rotation: f64,
    /// Of the joints' mean absolute angle, over half a turn.
    pub torsion: f64,
    /// The pose from which `torsion` measures. If it is empty, that is rest.
    pub posture: &'a [DQuat],
    /// Of how far the links press into each other, over the chain's length.
    pub avoid: f64,
    /// Each link's radius, for `avoid`.
    pub radii: &'a [f64],
    /// Of the joints' mean squared angle from the pose that the solve starts in. It keeps an animation calm.
    pub inertia: f64,
}

impl Default for Comfort<'_> {
    fn default() -> Self {
        Self { distance: 1.0, rotation: 0.0, torsion: 0.0, posture: &[], avoid: 0.0, radii: &[], inertia: 0.0 }
    }
}

/// A joint's angle counts by its square while it is well below its share of this many radians, so that a bend is round
/// and not a kink.
const ROUNDING: f64 = 1.5;
/// The share of its length within which a tip is still in the valley round its goal.
const VALLEY: f64 = 1e-3;

/// Finds a comfortable pose near the given one. With `distance` alone, that puts the tip on the goal.
///
/// ```
/// use glam::{DQuat, DVec3};
/// use undula::ik::gradient::{self, Comfort};
/// use undula::ik::{Chain, Effort, Joint, Link};
/// use undula::space::Frame;
///
/// let links = Link::row(0.25, [Joint::FREE; 16]);
/// let arm = Chain::new(&links, 0.25);
/// // The goal faces back down, so the arm must curl over to meet it.
/// let goal = Frame { origin: DVec3::new(1.0, 2.0, 0.0), rotation: DQuat::from_rotation_z(-3.0) };
/// let comfort = Comfort { rotation: 0.5, torsion: 0.2, ..Comfort::default() };
/// let mut pose = arm.rest();
/// assert!(gradient::solve(&arm, goal, &comfort, Effort::default(), &mut pose).miss < 0.004);
/// assert!(arm.end(&pose).rotation.angle_between(goal.rotation) < 0.05);
/// ```
pub fn solve(chain: &Chain, goal: Frame, comfort: &Comfort, effort: Effort, pose: &mut [DQuat]) -> Report {
    let (length, start) = (chain.length().max(1e-30), Scratch::of(pose));
    // As in a tapering arm, joints give the more readily the nearer they are to the tip.
    let (parents, links) = (in_a_row(pose.len()), pose.len() as f64);
    let joints: Scratch<f64> =
        (0..pose.len()).map(|link| (links / 24.0).max(0.15) * (1.15 - link as f64 / links)).collect();
    let body = Body { links: chain.links, parents: &parents, free_root: false };
    let go_down = |comfort: &Comfort, rounding: f64, convergence: Convergence, pose: &mut [DQuat]| {
        let function = Function { chain, goal, comfort, length, start: &start, rounding };
        let assess = |pose: &[DQuat], frames: &[Frame], loads: &mut [CostTerms]| function.assess(pose, frames, loads);
        let inertia = Inertia { joints: &joints, root: 0.0 };
        descend(&body, &inertia, convergence, (pose, &mut DVec3::default()), assess, |cost| cost * length)
    };
    let arrive = |pose: &mut [DQuat]| {
        persist(chain, goal.origin, effort, pose, |convergence, pose| {
            go_down(&Comfort::default(), 0.0, convergence, pose)
        })
    };
    if comfort.distance > 0.0 && comfort.rotation + comfort.torsion + comfort.avoid == 0.0 {
        return arrive(pose);
    }

    let arrival = if comfort.distance > 0.0 && comfort.inertia == 0.0 { arrive(pose).iterations } else { 0 };
    chain.limit(pose);
    // The function has a sharp valley where the tip is on the goal. Rounded off, it can be followed in long steps.
    let roundings = [0.03, 0.003, effort.tolerance.max(1e-9)];
    let through = |roundings: &[f64], pose: &mut [DQuat]| {
        roundings.iter().copied().fold(Report::default(), |before, rounding| {
            let report =
                go_down(comfort, rounding, Convergence::new(Effort { tolerance: 1e-9, ..effort }, length), pose);
            Report { iterations: before.iterations + report.iterations, ..report }
        })
    };
    let settle = |pose: &mut [DQuat]| {
        if comfort.inertia == 0.0 {
            return through(&roundings, pose);
        }
        // A pose of an animation starts in that valley, and mostly stays there. A single pass leaves the rest to the next.
        let near = through(&roundings[2..], pose);
        if effort.iterations == 1 || chain.end(pose).origin.distance(goal.origin) < VALLEY * length {
            return near;
        }
        let again = through(&roundings, pose);
        Report { iterations: near.iterations + again.iterations, ..again }
    };
    let settled = restart(chain.links, effort.restarts.min(3), effort.tolerance * length, pose, settle);
    Report { miss: chain.end(pose).origin.distance(goal.origin), iterations: arrival + settled.iterations }
}

/// The comfort function of one solve.
struct Function<'a> {
    chain: &'a Chain<'a>,
    goal: Frame,
    comfort: &'a Comfort<'a>,
    length: f64,
    start: &'a [DQuat],
    /// The distance and the rotation are rounded off below this share.
    rounding: f64,
}

/// `weight` times a `size` that is rounded off near 0, and the stiffness of the spring that has its slope.
fn rounded(weight: f64, size: f64, rounding: f64) -> (f64, f64) {
    let smooth = (size * size + rounding * rounding).sqrt();
    (weight * (smooth - rounding), if smooth > 0.0 { weight / smooth } else { 0.0 })
}

impl Function<'_> {
    /// Its value. Its gradient and curvature go into the loads.
    fn assess(&self, pose: &[DQuat], frames: &[Frame], loads: &mut [CostTerms]) -> f64 {
        let last = pose.len() - 1;
        let tip = frames[last] * self.chain.tip;
        self.tip(tip, &mut loads[last]) + self.joints(pose, loads) + self.overlap(frames, tip.origin, loads)
    }

    fn tip(&self, tip: Frame, load: &mut CostTerms) -> f64 {
        let error = self.goal.origin - tip.origin;
        let (away, stiffness) =
            rounded(self.comfort.distance / self.length, error.length(), self.rounding * self.length);
        load.tie(tip.origin, error, stiffness);
        let turn = rotation_vector(self.goal.rotation * tip.rotation.conjugate());
        let (askew, stiffness) = rounded(self.comfort.rotation / PI, turn.length(), self.rounding.max(0.01) * PI);
        load.align(turn, stiffness);
        away + askew
    }

    fn joints(&self, pose: &[DQuat], loads: &mut [CostTerms]) -> f64 {
        let (torsion, inertia) = (self.comfort.torsion / pose.len() as f64, self.comfort.inertia / pose.len() as f64);
        if torsion + inertia == 0.0 {
            return 0.0;
        }
        let term = |(index, (turn, load)): (usize, (&DQuat, &mut CostTerms))| {
            let posture = self.comfort.posture.get(index).copied().unwrap_or_default();
            let [relaxing, back] = [posture, self.start[index]].map(|other| rotation_vector(turn.conjugate() * other));
            let (strain, stiffness) = rounded(torsion / PI, relaxing.length(), ROUNDING / pose.len() as f64);
            load.joint_torque = relaxing * stiffness + back * 2.0 * inertia;
            load.joint_stiffness = stiffness + 2.0 * inertia;
            strain + inertia * back.length_squared()
        };
        pose.iter().zip(loads).enumerate().map(term).sum()
    }

    fn overlap(&self, frames: &[Frame], tip: DVec3, loads: &mut [CostTerms]) -> f64 {
        if self.comfort.avoid == 0.0 {
            return 0.0;
        }
        let points: Scratch<DVec3> = frames.iter().map(|frame| frame.origin).chain([tip]).collect();
        let mut cost = 0.0;
        for contact in contacts(&points, &self.comfort.radii[..frames.len().min(self.comfort.radii.len())]).iter() {
            let stiffness = 4.0 * self.comfort.avoid / (contact.room * self.length);
            for (side, normal) in [contact.normal, -contact.normal].into_iter().enumerate() {
                loads[contact.links[side]].push(contact.points[side], normal, stiffness * contact.depth, stiffness);
            }
            cost += stiffness * contact.depth * contact.depth / 2.0;
        }
        cost
    }
}
