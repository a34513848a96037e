//! Cyclic coordinate descent (Wang and Chen, 1991): each joint in turn, from the tip inwards, does what it can.

use glam::{DQuat, DVec3};

use super::joint::turn_about;
use super::search::persist;
use super::{Chain, Effort, Report};

/// A damping that spreads the bend along the chain.
pub const DAMPING: f64 = 0.25;

/// Puts the tip on `goal`.
///
/// Joints that are nearer to the tip than `damping` times the chain's length hold back. With 0 they take all of the
/// turn that they can, and the end of the chain curls into a hook.
///
/// ```
/// use glam::DVec3;
/// use undula::ik::{Chain, Effort, Joint, Link, ccd};
///
/// let links = Link::row(1.0, [Joint::socket(0.8, 0.0); 6]);
/// let arm = Chain::new(&links, 1.0);
/// let mut pose = arm.rest();
/// let report = ccd::solve(&arm, DVec3::new(3.0, 2.0, 1.0), ccd::DAMPING, Effort::default(), &mut pose);
/// assert!(report.miss < 0.001);
/// ```
pub fn solve(chain: &Chain, goal: DVec3, damping: f64, effort: Effort, pose: &mut [DQuat]) -> Report {
    let lever = damping.max(1e-6) * chain.length();
    let mut goals = Vec::with_capacity(pose.len());
    persist(chain, goal, effort, pose, |mut progress, pose| {
        let mut miss = chain.end(pose).origin.distance(goal);
        while progress.goes_on(miss) {
            goals.clear();
            goals.extend(chain.frames(pose).map(|frame| frame.inverse() * goal));
            miss = sweep(chain, &goals, lever * lever, pose).distance(goal);
        }
        progress.report(miss)
    })
}

/// Turns every joint once, given the goal in each link's frame, and returns the tip.
fn sweep(chain: &Chain, goals: &[DVec3], damping: f64, pose: &mut [DQuat]) -> DVec3 {
    let mut tip = chain.tip.origin;
    for ((link, turn), &goal) in chain.links.iter().zip(pose).zip(goals).rev() {
        let (start, mut step) = (*turn, DQuat::IDENTITY);
        link.joint.freedoms(start, |freedom| {
            *turn = link.joint.limit(start * turn_about(freedom.axis, step * tip, goal, damping) * step);
            step = start.conjugate() * *turn;
        });
        tip = link.rest * (*turn * tip);
    }
    tip
}
