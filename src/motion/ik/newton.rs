//! Damped Newton steps on a tree of links, in time that grows in proportion to their number.
//!
//! A cost is described by springs that pull on the links. The step that balances them comes from one pass inwards and
//! one outwards, as in the articulated-body algorithm (Featherstone, 1983).

use glam::{DQuat, DVec3};

use super::Report;
use super::joint::Freedom;
use super::scratch::{Scratch, pooled};
use super::search::{Convergence, DAMPING_GROWTH};
use super::tree::Body;
use crate::base::space::Frame;

/// The factor on the damping after a step that gained.
const DAMPING_DECAY: f64 = 0.4;

/// A rigid motion or a load: three parts about the origin, then three along the axes.
type Screw = [f64; 6];

fn screw(about: DVec3, along: DVec3) -> Screw {
    [about.x, about.y, about.z, along.x, along.y, along.z]
}

fn dot(a: &Screw, b: &Screw) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn add(sum: &mut Screw, factor: f64, part: &Screw) {
    sum.iter_mut().zip(part).for_each(|(sum, part)| *sum += factor * part);
}

/// The springs on one link: the slope and the curvature of the cost as the link moves.
#[derive(Clone, Copy, Default)]
pub(super) struct CostTerms {
    force: Screw,
    stiffness: [Screw; 6],
    /// On the link's own joint, in the link's frame.
    pub joint_torque: DVec3,
    pub joint_stiffness: f64,
}

impl CostTerms {
    fn spring(&mut self, line: &Screw, force: f64, stiffness: f64) {
        add(&mut self.force, force, line);
        self.stiffness.iter_mut().zip(line).for_each(|(row, part)| add(row, stiffness * part, line));
    }

    /// Pushes `point` along a unit `direction`.
    pub fn push(&mut self, point: DVec3, direction: DVec3, force: f64, stiffness: f64) {
        self.spring(&screw(point.cross(direction), direction), force, stiffness);
    }

    /// Ties `point` to a place that is `error` away.
    pub fn tie(&mut self, point: DVec3, error: DVec3, stiffness: f64) {
        DVec3::AXES.into_iter().for_each(|axis| self.push(point, axis, stiffness * error.dot(axis), stiffness));
    }

    /// Ties the link to an orientation that is `error` away, as an axis times an angle.
    pub fn align(&mut self, error: DVec3, stiffness: f64) {
        for axis in DVec3::AXES {
            self.spring(&screw(axis, DVec3::ZERO), stiffness * error.dot(axis), stiffness);
        }
    }

    /// Lets the link give way along `motion`, and leaves what its carrier then feels.
    fn release(&mut self, motion: Screw, force: f64, stiffness: f64) -> Elimination {
        let coupling = self.stiffness.map(|row| dot(&row, &motion));
        let (force, stiffness) = (force + dot(&self.force, &motion), stiffness + dot(&coupling, &motion).max(0.0));
        self.spring(&coupling, -force / stiffness, -1.0 / stiffness);
        Elimination { motion, coupling, force, stiffness }
    }

    fn carry(&mut self, other: &Self) {
        add(&mut self.force, 1.0, &other.force);
        self.stiffness.iter_mut().zip(&other.stiffness).for_each(|(row, other)| add(row, 1.0, other));
    }
}

/// How far a link gives way along one motion, once its carrier's motion is known.
struct Elimination {
    motion: Screw,
    coupling: Screw,
    force: f64,
    stiffness: f64,
}

impl Elimination {
    fn follow(&self, moved: &mut Screw) -> f64 {
        let amount = (self.force - dot(&self.coupling, moved)) / self.stiffness;
        add(moved, amount, &self.motion);
        amount
    }
}

pooled!(CostTerms, Elimination, Screw, (usize, Freedom));

/// A pose with what a cost makes of it.
#[derive(Clone)]
struct State {
    pose: Scratch<DQuat>,
    shift: DVec3,
    frames: Scratch<Frame>,
    loads: Scratch<CostTerms>,
    cost: f64,
}

/// How reluctantly a body's parts move.
pub(super) struct Inertia<'a> {
    /// Of each joint, per radian squared.
    pub joints: &'a [f64],
    /// Of a free root, per length squared.
    pub root: f64,
}

/// Goes down a cost. `assess` returns it for a pose and its frames, and adds its springs to the loads. `error` turns it
/// into the figure that `convergence` watches, and that is reported.
pub(super) fn descend(
    body: &Body,
    inertia: &Inertia,
    mut convergence: Convergence,
    (pose, shift): (&mut [DQuat], &mut DVec3),
    assess: impl Fn(&[DQuat], &[Frame], &mut [CostTerms]) -> f64,
    error: impl Fn(f64) -> f64,
) -> Report {
    let measure = |state: &mut State| {
        state.frames = body.posed(&state.pose, state.shift);
        state.loads.fill(CostTerms::default());
        state.cost = assess(&state.pose, &state.frames, &mut state.loads);
    };
    let loads = pose.iter().map(|_| CostTerms::default()).collect();
    let mut here = State { pose: Scratch::of(pose), shift: *shift, frames: Scratch::new(), loads, cost: 0.0 };
    measure(&mut here);
    let mut there = here.clone();
    let mut caution = 2.0;
    while convergence.goes_on(error(here.cost)) {
        step(body, inertia, caution * here.cost, &here, &mut there);
        measure(&mut there);
        if there.cost < here.cost {
            std::mem::swap(&mut here, &mut there);
            caution = f64::max(DAMPING_DECAY * caution, 1e-4);
        } else {
            caution *= DAMPING_GROWTH;
        }
    }
    pose.copy_from_slice(&here.pose);
    *shift = here.shift;
    convergence.report(error(here.cost))
}

/// Sets the pose `there` to one damped step from `here`. Joints that it would press against their limits stay out of it.
fn step(body: &Body, inertia: &Inertia, damping: f64, here: &State, there: &mut State) {
    let mut freedoms = Scratch::new();
    for (index, (link, &turn)) in body.links.iter().zip(here.pose.iter()).enumerate() {
        link.joint.freedoms(turn, |freedom| freedoms.push((index, freedom)));
    }
    for tries_left in (0..4).rev() {
        there.loads.copy_from_slice(&here.loads);
        let (slide, amounts) = balance(body, inertia, damping, &here.frames, &freedoms, &mut there.loads);
        let presses = |freedom: &Freedom, amount: f64| freedom.stop * amount > 0.0;
        if tries_left > 0 && freedoms.iter().zip(amounts.iter()).any(|((_, freedom), &amount)| presses(freedom, amount))
        {
            let mut amounts = amounts.iter().copied();
            freedoms.retain(|(_, freedom)| amounts.next().is_some_and(|amount| !presses(freedom, amount)));
            continue;
        }
        let mut steps: Scratch<DVec3> = here.pose.iter().map(|_| DVec3::ZERO).collect();
        freedoms
            .iter()
            .zip(amounts.iter().copied())
            .for_each(|((link, freedom), amount)| steps[*link] += freedom.axis * amount);
        for (index, link) in body.links.iter().enumerate() {
            there.pose[index] = link.joint.advance(here.pose[index], steps[index]);
        }
        there.shift = here.shift + slide;
        return;
    }
}

/// The root's slide, and the turn along each freedom, at which the springs and the damping balance.
fn balance(
    body: &Body,
    inertia: &Inertia,
    damping: f64,
    frames: &[Frame],
    freedoms: &[(usize, Freedom)],
    loads: &mut [CostTerms],
) -> (DVec3, Scratch<f64>) {
    let (mut root, mut releases) = (CostTerms::default(), Scratch::new());
    let mut inwards = freedoms.iter().rev().peekable();
    for (index, frame) in frames.iter().enumerate().rev() {
        let (carriers, [load, ..]) = loads.split_at_mut(index) else { continue };
        while let Some((_, freedom)) = inwards.next_if(|(link, _)| *link == index) {
            let axis = frame.rotation * freedom.axis;
            let stiffness = load.joint_stiffness + damping * inertia.joints[index];
            releases.push(load.release(
                screw(axis, frame.origin.cross(axis)),
                load.joint_torque.dot(freedom.axis),
                stiffness,
            ));
        }
        body.parents[index].map_or(&mut root, |parent| &mut carriers[parent]).carry(load);
    }

    let mut slid = Screw::default();
    if body.free_root {
        let slides = DVec3::AXES.map(|axis| root.release(screw(DVec3::ZERO, axis), 0.0, damping * inertia.root));
        slides.iter().rev().for_each(|slide| _ = slide.follow(&mut slid));
    }
    let (mut motions, mut amounts) = (Scratch::<Screw>::new(), Scratch::new());
    let mut outwards = freedoms.iter().zip(releases.iter().rev()).peekable();
    for (index, parent) in body.parents.iter().enumerate() {
        let mut moved = parent.map_or(slid, |parent| motions[parent]);
        while let Some((_, release)) = outwards.next_if(|((link, _), _)| *link == index) {
            amounts.push(release.follow(&mut moved));
        }
        motions.push(moved);
    }
    (DVec3::from_slice(&slid[3..]), amounts)
}
