//! What the iterative solvers share: when to stop, and how to get out of a dead end.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};
use rand_core::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use super::scratch::Scratch;
use super::{Chain, Link};

/// A descent has stalled if a [window](Convergence::WINDOW) of passes leaves this share of its error.
const STALLED: f64 = 0.999;
/// A pass that leaves more than this share of the miss is slow, and is followed by a leap in the way that it went.
const SLOW: f64 = 0.8;
/// A restart must leave no more than this share of the best miss so far.
const IMPROVED: f64 = 0.99;
/// The factor on a solver's damping after a step that made things worse.
pub(super) const DAMPING_GROWTH: f64 = 6.0;

/// How hard an iterative solver tries.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Effort {
    /// The miss that is good enough, as a share of the chain's length.
    pub tolerance: f64,
    /// The most passes over the chain from any one start. A solver that makes no headway stops sooner.
    pub iterations: usize,
    /// How many other poses to start from, if the given one leads to a dead end. They are the same every time.
    pub restarts: usize,
}

impl Default for Effort {
    fn default() -> Self {
        Self { tolerance: 1e-4, iterations: 2000, restarts: 40 }
    }
}

impl Effort {
    /// A goal beyond all reach is missed from every start, so it gets few restarts.
    pub(super) fn towards(self, chain: &Chain, goal: DVec3) -> Self {
        let beyond = self.restarts > 2 && goal.distance(chain.root()) >= chain.length();
        if beyond { Self { restarts: 2, ..self } } else { self }
    }
}

/// How a solve ended.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Report {
    /// The distance from the tip to the goal. With several goals, the largest.
    pub miss: f64,
    /// Passes over the chain, those of restarts included.
    pub iterations: usize,
}

/// Watches the error of one descent.
pub(super) struct Convergence {
    enough: f64,
    most: usize,
    iterations: usize,
    best: f64,
    checkpoint: f64,
}

impl Convergence {
    /// Headway is judged over this many passes.
    const WINDOW: usize = 10;

    pub fn new(effort: Effort, length: f64) -> Self {
        let enough = effort.tolerance * length;
        Self { enough, most: effort.iterations, iterations: 0, best: f64::INFINITY, checkpoint: f64::INFINITY }
    }

    /// Whether another pass is worth making, now that the error is `error`.
    pub fn goes_on(&mut self, error: f64) -> bool {
        self.best = self.best.min(error);
        let mut stalled = false;
        if self.iterations.is_multiple_of(Self::WINDOW) {
            stalled = self.best >= STALLED * std::mem::replace(&mut self.checkpoint, self.best);
        }
        let goes_on = error > self.enough && self.iterations < self.most && !stalled;
        self.iterations += usize::from(goes_on);
        goes_on
    }

    pub fn report(&self, miss: f64) -> Report {
        Report { miss, iterations: self.iterations }
    }
}

/// Runs a solver's `descend`, with what it takes to reach the goals that a descent alone cannot.
pub(super) fn persist(
    chain: &Chain,
    goal: DVec3,
    effort: Effort,
    pose: &mut [DQuat],
    mut descend: impl FnMut(Convergence, &mut [DQuat]) -> Report,
) -> Report {
    let length = chain.length();
    // No pose can do better than this, so there is no use in looking further.
    let enough = (goal.distance(chain.root()) - length).max(0.0) + effort.tolerance * length;
    chain.limit(pose);
    if goal.distance(chain.root()) >= length {
        let mut stretched = Scratch::of(pose);
        chain.trace(|_| goal, &mut stretched);
        let miss = chain.end(&stretched).origin.distance(goal);
        if miss <= enough {
            pose.copy_from_slice(&stretched);
            return Report { miss, iterations: 1 };
        }
    }
    buckle(chain, goal, length, pose);
    restart(chain.links, effort.towards(chain, goal).restarts, enough, pose, |pose| {
        let first = descend(Convergence::new(effort, length), pose);
        // A descent can also end with the chain straight and pointing at the goal.
        if first.miss <= enough || !buckle(chain, goal, length, pose) {
            return first;
        }
        let second = descend(Convergence::new(effort, length), pose);
        Report { iterations: first.iterations + second.iterations, ..second }
    })
}

/// Repeats a `pass`, which returns its miss. Where passes creep, as they do near full reach, it leaps ahead the way that
/// they are going (Hooke and Jeeves, 1961).
pub(super) fn repeat(
    chain: &Chain,
    goal: DVec3,
    mut convergence: Convergence,
    pose: &mut [DQuat],
    mut pass: impl FnMut(&mut [DQuat]) -> f64,
) -> Report {
    let (mut miss, mut stride) = (chain.end(pose).origin.distance(goal), 2.0);
    let mut other = Scratch::of(pose);
    while convergence.goes_on(miss) {
        other.copy_from_slice(pose);
        let before = std::mem::replace(&mut miss, pass(pose));
        if miss > SLOW * before && convergence.goes_on(miss) {
            for ((link, turn), other) in chain.links.iter().zip(&*pose).zip(other.iter_mut()) {
                let step = other.conjugate() * *turn;
                *other = link.joint.advance(*turn, 2.0 * stride * step.xyz() * step.w.signum());
            }
            let leapt = pass(&mut other);
            stride = if leapt < miss { f64::min(2.0 * stride, 1e4) } else { f64::max(stride / 4.0, 1.0) };
            if leapt < miss {
                pose.copy_from_slice(&other);
                miss = leapt;
            }
        }
    }
    convergence.report(miss)
}

/// Bows a straight chain whose goal lies on its own axis, where no small turn of any joint brings the tip nearer.
/// Returns whether it did.
pub(super) fn buckle(chain: &Chain, goal: DVec3, length: f64, pose: &mut [DQuat]) -> bool {
    let (line, wanted) = ((chain.end(pose).origin - chain.root()) / length, (goal - chain.root()) / length);
    let slack = 1.0 - wanted.dot(line);
    if !(line.length() > 1.0 - 1e-6 && slack > 1e-6 && wanted.cross(line).length() < 0.01 * slack) {
        return false;
    }
    // An arc that turns by θ is shorter than its chord by θ²/24.
    let each = (24.0 * slack).sqrt().min(PI) / pose.len() as f64;
    chain.links.iter().zip(pose).for_each(|(link, turn)| *turn = link.joint.flex(*turn, each));
    true
}

/// Runs `descend` from `pose`, and then from up to `restarts` others until its miss is `enough`. Keeps the best.
pub(super) fn restart(
    links: &[Link],
    restarts: usize,
    enough: f64,
    pose: &mut [DQuat],
    mut descend: impl FnMut(&mut [DQuat]) -> Report,
) -> Report {
    let mut best = descend(pose);
    for attempt in 0..restarts {
        if best.miss <= enough {
            break;
        }
        let mut other: Scratch<DQuat> = scattered(links, attempt).collect();
        let report = descend(&mut other);
        best.iterations += report.iterations;
        if improves(report.miss, best.miss, enough) {
            best.miss = report.miss;
            pose.copy_from_slice(&other);
        }
    }
    best
}

/// Whether a restart's miss is better by enough to be worth a pose that is far from the given one.
pub(super) fn improves(miss: f64, best: f64, enough: f64) -> bool {
    miss <= enough.max(IMPROVED * best)
}

/// A legal pose to start from, which is always the same for one `attempt`. Early attempts are smooth curves, and later
/// ones are more crooked.
pub fn scatter(links: &[Link], attempt: usize) -> Vec<DQuat> {
    scattered(links, attempt).collect()
}

fn scattered(links: &[Link], attempt: usize) -> impl Iterator<Item = DQuat> {
    let mut chance = Pcg32::seed_from_u64(attempt as u64);
    let mut shares =
        move || DVec3::from_array([(); 3].map(|()| f64::from(chance.next_u32() as i32) / f64::from(i32::MAX)));
    let (curve, crooked) = (shares(), attempt as f64 / (attempt as f64 + 3.0));
    let widest = PI * ((2.0 + attempt as f64 / 2.0) / links.len() as f64).min(1.0);
    links.iter().map(move |link| link.joint.at_shares(curve * (1.0 - crooked * crooked) + shares() * crooked, widest))
}
