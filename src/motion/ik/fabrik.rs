//! FABRIK (Aristidou and Lasenby, 2011): the chain is pulled to the goal like a string, then back to its root.

use glam::{DQuat, DVec3};

use super::scratch::Scratch;
use super::search::{persist, repeat};
use super::{Chain, Effort, Report, arc, ccd};
use crate::base::space::Frame;

/// A pass that leaves more than this share of the miss has gained nothing.
const JAMMED: f64 = 0.98;

/// Puts the tip on `goal`. Each link takes the least turn that follows the string, so none is made to roll.
///
/// Limits can jam the two passes against each other. A pass that gains nothing is then followed by a sweep of [`ccd`].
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
    let (mut frames, mut trial) = (Scratch::new(), Scratch::of(pose));
    let limited = chain.links.iter().any(|link| !link.joint.is_unlimited());
    let mut pass = |pose: &mut [DQuat]| {
        frames.clear();
        frames.extend(chain.frames(pose));
        let before = (frames[frames.len() - 1] * chain.tip.origin).distance(goal);
        backward(chain, goal, &mut frames);
        trial.copy_from_slice(pose);
        forward(chain, goal, &frames, &mut trial);
        let after = chain.end(&trial).origin.distance(goal);
        if after < before {
            pose.copy_from_slice(&trial);
        }
        if limited && after > JAMMED * before { ccd::sweep(chain, goal, ccd::DAMPING, pose) } else { after.min(before) }
    };
    persist(chain, goal, effort, pose, |progress, pose| repeat(chain, goal, progress, pose, &mut pass))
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
    let mut frames: Scratch<Frame> = chain.frames(pose).collect();
    backward(chain, goal, &mut frames);
    let dragged = frames[0].origin - chain.root();
    frames.iter_mut().for_each(|frame| frame.origin -= dragged);
    forward(chain, goal - dragged, &frames, pose);
    dragged
}

/// From the tip inwards, hangs each link on the one after it and points it back at where its joint was.
fn backward(chain: &Chain, goal: DVec3, frames: &mut [Frame]) {
    let mut end = goal;
    for index in (0..frames.len()).rev() {
        let (span, was) = (chain.span(index), frames[index]);
        let mut rotation = arc(was.rotation * span, end - was.origin) * was.rotation;
        if let Some(next) = chain.links.get(index + 1) {
            let carried = frames[index + 1].rotation;
            let turn = (rotation * next.rest.rotation).conjugate() * carried;
            rotation = carried * (next.rest.rotation * next.joint.limit_from_beyond(turn)).conjugate();
        }
        end -= rotation * span;
        frames[index] = Frame { origin: end, rotation };
    }
}

/// From the root outwards, points each link at where the backward pass left its end. A hinge can seldom do that, so it
/// looks further ahead and points the tip.
fn forward(chain: &Chain, goal: DVec3, hung: &[Frame], pose: &mut [DQuat]) {
    let (mut frame, damping) = (Frame::IDENTITY, ccd::drag(chain, ccd::DAMPING));
    let mut tip = chain.end(pose).origin;
    for (index, (link, turn)) in chain.links.iter().zip(pose).enumerate() {
        frame = frame * link.rest;
        tip = turn.conjugate() * (link.rest.inverse() * tip);
        let (into, hung, span) = (frame.inverse(), hung[index], chain.span(index));
        *turn = match link.joint.axis() {
            Some(_) => link.joint.aim(*turn, tip, into * goal, damping),
            None => link.joint.aim(into.rotation * hung.rotation, span, into * (hung * span), 0.0),
        };
        frame.rotation *= *turn;
    }
}
