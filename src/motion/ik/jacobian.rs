//! Damped least squares, with damping that follows the error (Sugihara, 2011), so that singular poses are calm.

use glam::{DMat3, DQuat, DVec3};

use super::body;
use super::joint::Freedom;
use super::newton::Inertia;
use super::scratch::{Scratch, pooled};
use super::search::{Convergence, DAMPING_GROWTH, buckle, persist};
use super::tree::{Body, Goal};
use super::{Chain, Effort, Report};
use crate::base::space::Frame;

/// The factor on the damping after a step that gained.
const DAMPING_DECAY: f64 = 0.6;

/// Puts the tip on `goal`, moving the joints as little as it can.
///
/// ```
/// use glam::DVec3;
/// use undula::ik::{Chain, Effort, Joint, Link, jacobian};
///
/// let hinges = DVec3::AXES.into_iter().cycle().take(12).map(|axis| Joint::hinge(axis, -1.0, 1.0));
/// let links = Link::row(0.5, hinges);
/// let arm = Chain::new(&links, 0.5);
/// let mut pose = arm.rest();
/// let report = jacobian::solve(&arm, DVec3::new(2.0, 3.0, -1.0), Effort::default(), &mut pose);
/// assert!(report.miss < 0.001);
/// ```
pub fn solve(chain: &Chain, goal: DVec3, effort: Effort, pose: &mut [DQuat]) -> Report {
    persist(chain, goal, effort, pose, |convergence, pose| descend(chain, goal, convergence, pose))
}

/// Puts the tip on `goal` and turns it to match. Where it cannot do both, the position comes first.
///
/// ```
/// use glam::{DQuat, DVec3};
/// use undula::ik::{Chain, Effort, Joint, Link, jacobian};
/// use undula::space::Frame;
///
/// let links = Link::row(1.0, [Joint::FREE; 5]);
/// let arm = Chain::new(&links, 1.0);
/// let goal = Frame { origin: DVec3::new(2.0, 1.0, 0.0), rotation: DQuat::from_rotation_x(2.0) };
/// let mut pose = arm.rest();
/// jacobian::solve_pose(&arm, goal, Effort::default(), &mut pose);
/// assert!(arm.end(&pose).rotation.angle_between(goal.rotation) < 0.01);
/// ```
pub fn solve_pose(chain: &Chain, goal: Frame, effort: Effort, pose: &mut [DQuat]) -> Report {
    buckle(chain, goal.origin, chain.length(), pose);
    let parents = body::in_a_row(pose.len());
    let body = Body { links: chain.links, parents: &parents, free_root: false };
    let goal = Goal { link: pose.len() - 1, tip: chain.tip, target: goal, rotation: 1.0, firm: false };
    let joints: Scratch<f64> = pose.iter().map(|_| 0.5).collect();
    let inertia = Inertia { joints: &joints, root: 0.0 };
    let turned = body::solve_with(
        &body,
        &inertia,
        &[goal],
        effort.towards(chain, goal.target.origin),
        pose,
        &mut DVec3::default(),
    );
    let placed = solve(chain, goal.target.origin, effort, pose);
    Report { iterations: turned.iterations + placed.iterations, ..placed }
}

/// One column of the Jacobian.
#[derive(Clone, Copy)]
struct Column {
    link: usize,
    freedom: Freedom,
    origin: DVec3,
    /// How the tip moves as the joint turns.
    motion: DVec3,
}

pooled!(Column);

/// A pose, linearised.
struct Linear {
    columns: Scratch<Column>,
    error: DVec3,
}

fn descend(chain: &Chain, goal: DVec3, mut convergence: Convergence, pose: &mut [DQuat]) -> Report {
    let empty = || Linear { columns: Scratch::new(), error: DVec3::ZERO };
    let (mut here, mut there, mut trial) = (empty(), empty(), Scratch::of(pose));
    here.measure(chain, goal, pose);
    let mut caution = here.columns.len() as f64 / 40.0;
    while convergence.goes_on(here.error.length()) {
        let pull = here.pull(caution * here.error.length_squared());
        trial.copy_from_slice(pose);
        for columns in here.columns.chunk_by(|a, b| a.link == b.link) {
            let link = columns[0].link;
            let step = columns.iter().map(|column| column.freedom.axis * column.motion.dot(pull)).sum();
            trial[link] = chain.links[link].joint.advance(pose[link], step);
        }
        there.measure(chain, goal, &trial);
        if there.error.length_squared() < here.error.length_squared() {
            std::mem::swap(&mut here, &mut there);
            pose.copy_from_slice(&trial);
            caution *= DAMPING_DECAY;
        } else {
            here.measure(chain, goal, pose);
            caution *= DAMPING_GROWTH;
        }
    }
    convergence.report(here.error.length())
}

impl Linear {
    fn measure(&mut self, chain: &Chain, goal: DVec3, pose: &[DQuat]) {
        self.columns.clear();
        let mut frame = Frame::IDENTITY;
        for (index, (link, &turn)) in chain.links.iter().zip(pose).enumerate() {
            frame = frame * link.turned(turn);
            link.joint.freedoms(turn, |freedom| {
                let motion = frame.rotation * freedom.axis;
                self.columns.push(Column { link: index, freedom, origin: frame.origin, motion });
            });
        }
        let tip = frame * chain.tip.origin;
        self.columns.iter_mut().for_each(|column| column.motion = column.motion.cross(tip - column.origin));
        self.error = goal - tip;
    }

    /// Solves (J Jᵀ + damping) pull = error, without the joints that it would press against their limits.
    fn pull(&mut self, damping: f64) -> DVec3 {
        let square = |motion: DVec3| DMat3::from_cols(motion * motion.x, motion * motion.y, motion * motion.z);
        let mut system: DMat3 = self.columns.iter().map(|column| square(column.motion)).sum();
        let trace = system.x_axis.x + system.y_axis.y + system.z_axis.z;
        // Scaled to about 1, so that its determinant neither vanishes nor overflows.
        let size = trace + damping;
        system += DMat3::from_diagonal(DVec3::splat(damping.max(1e-10 * trace)));
        loop {
            let pull = (system / size).inverse() * (self.error / size);
            let mut settled = true;
            for column in self.columns.iter_mut().filter(|column| column.freedom.stop * column.motion.dot(pull) > 0.0) {
                system -= square(std::mem::take(&mut column.motion));
                settled = false;
            }
            if settled {
                return if pull.is_finite() { pull } else { DVec3::ZERO };
            }
        }
    }
}
