//! Full body: several goals on one branching rig, solved together by damped least squares.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};

use super::joint::rotation_vector;
use super::newton::{CostTerms, Inertia, descend};
use super::scratch::Scratch;
use super::search::{Convergence, improves, restart};
pub use super::tree::{Body, Goal};
use super::{Effort, Report};
use crate::base::space::Frame;

/// How many times more a firm goal's miss weighs.
const FIRMNESS: f64 = 6.0;

/// The parents of a chain's links.
pub(super) fn in_a_row(links: usize) -> Scratch<Option<usize>> {
    (0..links).map(|link| link.checked_sub(1)).collect()
}

impl Body<'_> {
    /// The longest way along the links from a joint on the root to an end.
    pub fn length(&self, goals: &[Goal]) -> f64 {
        let mut depths = Scratch::<f64>::new();
        for (link, parent) in self.links.iter().zip(self.parents) {
            let depth = parent.map_or(0.0, |parent| depths[parent] + link.rest.origin.length());
            depths.push(depth);
        }
        goals.iter().map(|goal| depths[goal.link] + goal.tip.origin.length()).fold(0.0, f64::max)
    }

    /// How hard each joint is to turn: the length that it carries times the square of how far that reaches, in body
    /// lengths. Also how hard the root is to slide.
    fn moments(&self, goals: &[Goal], length: f64) -> (Scratch<f64>, f64) {
        let mut carried: Scratch<(f64, f64)> = self.links.iter().map(|_| (0.0, 0.0)).collect();
        let mut carry = |link: usize, span: DVec3, from: Option<usize>| {
            let ((mass, reach), span) = (from.map_or((0.0, 0.0), |from| carried[from]), span.length() / length);
            carried[link] = (carried[link].0 + mass + span, carried[link].1.max(reach + span));
        };
        goals.iter().for_each(|goal| carry(goal.link, goal.tip.origin, None));
        for (index, parent) in self.parents.iter().enumerate().rev() {
            parent.iter().for_each(|&parent| carry(parent, self.links[index].rest.origin, Some(index)));
        }
        let whole: f64 =
            carried.iter().zip(self.parents).filter(|(_, parent)| parent.is_none()).map(|(part, _)| part.0).sum();
        (
            carried.iter().map(|(mass, reach)| 0.03 + mass * reach * reach).collect(),
            (1.0 + 2.0 * whole) / (length * length),
        )
    }
}

/// Puts every end on its goal. A joint moves the less the more it carries, so arms go first and the trunk helps.
///
/// Where the goals conflict, orientations are given up first, and then the goals that are not firm. `shift` is how far
/// a free root has slid.
///
/// ```
/// use glam::{DQuat, DVec3};
/// use undula::ik::body::{self, Body, Goal};
/// use undula::ik::{Effort, Joint, Link};
/// use undula::space::Frame;
///
/// // A spine of one link, which carries two arms of one link each.
/// let at = |x, y, z| Frame { origin: DVec3::new(x, y, z), rotation: DQuat::IDENTITY };
/// let links = [at(0.0, 0.0, 0.0), at(0.0, 1.0, 0.0), at(0.0, 1.0, 0.0)].map(|rest| Link { rest, joint: Joint::FREE });
/// let figure = Body { links: &links, parents: &[None, Some(0), Some(0)], free_root: false };
/// let hand = |link, target| Goal { link, tip: at(0.0, 1.0, 0.0), target, rotation: 0.0, firm: false };
/// let goals = [hand(1, at(0.6, 0.8, 1.4)), hand(2, at(-0.6, 0.8, 1.4))];
///
/// let (mut pose, mut shift) = ([DQuat::IDENTITY; 3], DVec3::ZERO);
/// assert!(body::solve(&figure, &goals, Effort::default(), &mut pose, &mut shift).miss < 0.001);
/// assert!(figure.frames(&pose, shift)[1].origin.z > 0.5, "the spine leans");
/// ```
pub fn solve(body: &Body, goals: &[Goal], effort: Effort, pose: &mut [DQuat], shift: &mut DVec3) -> Report {
    let (joints, root) = body.moments(goals, body.length(goals).max(1e-30));
    solve_with(body, &Inertia { joints: &joints, root }, goals, effort, pose, shift)
}

pub(super) fn solve_with(
    body: &Body,
    inertia: &Inertia,
    goals: &[Goal],
    effort: Effort,
    pose: &mut [DQuat],
    shift: &mut DVec3,
) -> Report {
    body.links.iter().zip(&mut *pose).for_each(|(link, turn)| *turn = link.joint.limit(*turn));
    let length = body.length(goals).max(1e-30);
    let enough = effort.tolerance * length;

    let mut attempt = |goals: &[Goal], restarts: usize, pose: &mut [DQuat]| {
        let assess = |_: &[DQuat], frames: &[Frame], loads: &mut [CostTerms]| {
            goals.iter().map(|goal| goal.load(frames[goal.link], length, &mut loads[goal.link])).sum()
        };
        let (start, mut best) = (*shift, f64::INFINITY);
        restart(body.links, restarts, enough, pose, |pose| {
            let mut slid = start;
            let report = descend(body, inertia, Convergence::new(effort, length), (pose, &mut slid), assess, f64::sqrt);
            if improves(report.miss, best, enough) {
                (best, *shift) = (report.miss, slid);
            }
            report
        })
    };
    let placed: Scratch<Goal> = goals.iter().map(|&goal| Goal { rotation: 0.0, ..goal }).collect();
    let firm: Scratch<Goal> = goals.iter().copied().filter(|goal| goal.firm).collect();
    let mut report = attempt(goals, effort.restarts, pose);
    let mut iterations = report.iterations;
    for (fewer, differs) in [(placed, goals.iter().any(|goal| goal.rotation > 0.0)), (firm, true)] {
        if report.miss > enough && differs {
            report = attempt(&fewer, 0, pose);
            iterations += report.iterations;
        }
    }
    let frames = body.posed(pose, *shift);
    let misses = goals.iter().map(|goal| (frames[goal.link] * goal.tip.origin).distance(goal.target.origin));
    Report { miss: misses.fold(0.0, f64::max), iterations }
}

impl Goal {
    /// Adds its springs to its link's load, and returns its weighted error, squared.
    fn load(&self, link: Frame, length: f64, load: &mut CostTerms) -> f64 {
        let (tip, weight) = (link * self.tip, if self.firm { FIRMNESS * FIRMNESS } else { 1.0 });
        let error = self.target.origin - tip.origin;
        load.tie(tip.origin, error, weight);
        if self.rotation == 0.0 {
            return weight * error.length_squared();
        }
        let (turn, lever) =
            (rotation_vector(self.target.rotation * tip.rotation.conjugate()), self.rotation * length / PI);
        load.align(turn, lever * lever);
        weight * error.length_squared() + (turn * lever).length_squared()
    }
}
