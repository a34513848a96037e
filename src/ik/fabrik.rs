//! FABRIK (Aristidou and Lasenby, 2011): the chain is pulled to the goal like a string, then back to its root.

use glam::{DQuat, DVec3};

use super::search::persist;
use super::{Chain, Effort, Report, arc};
use crate::space::Frame;

/// Puts the tip on `goal`. Each link takes the least turn that follows the string, so none is made to roll.
///
/// ```
/// use glam::DVec3;
/// use undula::ik::{Chain, Effort, Joint, Link, fabrik};
///
/// let links = Link::row(1.0, [Joint::BENDING; 10]);
/// let rope = Chain::new(&links, 1.0);
/// let mut pose = rope.rest();
/// let report = fabrik::solve(&rope, DVec3::new(4.0, 5.0, 2.0), Effort::default(), &mut pose);
/// assert!(report.miss < 0.001);
/// ```
pub fn solve(chain: &Chain, goal: DVec3, effort: Effort, pose: &mut [DQuat]) -> Report {
    let mut frames = Vec::with_capacity(pose.len());
    persist(chain, goal, effort, pose, |mut progress, pose| {
        loop {
            frames.clear();
            frames.extend(chain.frames(pose));
            let miss = (frames[frames.len() - 1] * chain.tip.origin).distance(goal);
            if !progress.goes_on(miss) {
                return progress.report(miss);
            }
            backward(chain, goal, &mut frames, pose);
            forward(chain, goal, &frames, pose);
        }
    })
}

/// Pulls the tip to `goal` and lets the rest trail after it. Returns how far that drags the root.
///
/// ```
/// use glam::DVec3;
/// use undula::ik::{Chain, Joint, Link, fabrik};
///
/// let links = Link::row(1.0, [Joint::BENDING; 3]);
/// let rope = Chain::new(&links, 1.0);
/// let dragged = fabrik::drag(&rope, DVec3::new(0.0, 5.0, 0.0), &mut rope.rest());
/// assert!(dragged.distance(DVec3::new(0.0, 2.0, 0.0)) < 1e-9);
/// ```
pub fn drag(chain: &Chain, goal: DVec3, pose: &mut [DQuat]) -> DVec3 {
    let mut frames: Vec<Frame> = chain.frames(pose).collect();
    backward(chain, goal, &mut frames, pose);
    let dragged = frames[0].origin - chain.root();
    frames.iter_mut().for_each(|frame| frame.origin -= dragged);
    forward(chain, goal - dragged, &frames, pose);
    dragged
}

/// From the tip inwards, hangs each link on the one after it and points it back at where its joint was.
fn backward(chain: &Chain, goal: DVec3, frames: &mut [Frame], pose: &mut [DQuat]) {
    let mut end = goal;
    for index in (0..frames.len()).rev() {
        let (span, was) = (chain.span(index), frames[index]);
        let mut rotation = arc(was.rotation * span, end - was.origin) * was.rotation;
        if let Some(next) = chain.links.get(index + 1) {
            let carried = frames[index + 1].rotation;
            let turn = (rotation * next.rest.rotation).conjugate() * carried;
            pose[index + 1] = next.joint.limit(turn);
            rotation = carried * (next.rest.rotation * pose[index + 1]).conjugate();
        }
        end -= rotation * span;
        frames[index] = Frame { origin: end, rotation };
    }
}

/// From the root outwards, points each link at where the backward pass left its end.
fn forward(chain: &Chain, goal: DVec3, hung: &[Frame], pose: &mut [DQuat]) {
    let mut frame = Frame::IDENTITY;
    for (index, (link, turn)) in chain.links.iter().zip(pose).enumerate() {
        frame = frame * link.rest;
        let (into, hung) = (frame.inverse(), hung[index]);
        let (span, wanted) = (chain.span(index), into.rotation * hung.rotation);
        *turn = match link.joint.axis() {
            // A hinge can seldom point its own link anywhere useful, so it looks ahead to the tip.
            Some(_) => link.joint.aim(link.joint.limit(wanted), hung.inverse() * goal, into * goal),
            None => link.joint.aim(wanted, span, into * (hung * span)),
        };
        frame.rotation *= *turn;
    }
}
