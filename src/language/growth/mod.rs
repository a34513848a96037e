//! A model on its way from the axiom: where each of its steps, corners and joints was in every iteration.
//!
//! Each step of the last iteration is traced back through the modules that it came from. The body takes the form of
//! each stage from this, and the clip the places of its joints.

mod history;
mod outward;
mod stage;

use glam::DVec3;

pub(super) use history::ADVICE;
pub use history::{History, Part, Recorder};
pub use stage::Pose;

use crate::base::cycle::round_key;
use crate::base::diag::Result;
use crate::base::job::Job;
use crate::base::limits::Limit;
use crate::language::rig::{JointId, JointRole, Rig};
use stage::makers;

/// The share of the loop that growing takes.
pub const GROWING: f64 = 0.5;

/// When each stage is reached.
#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    /// Seconds in a loop.
    pub period: f64,
    /// The index of the last stage.
    pub last: usize,
}

impl Schedule {
    /// The share of the loop at which a stage is reached, to the six decimals that a world holds.
    pub fn cycle(self, stage: usize) -> f64 {
        round_key(GROWING * stage as f64 / self.last as f64)
    }

    /// The stage at a share of the loop, with how far on it is to the next as its fraction.
    pub fn stage(self, cycle: f64) -> f64 {
        let stage = ((cycle / GROWING * self.last as f64) as usize).min(self.last - 1);
        let (from, to) = (self.cycle(stage), self.cycle(stage + 1));
        stage as f64 + ((cycle - from) / (to - from)).clamp(0.0, 1.0)
    }
}

/// The history of one rig, and its clock.
pub struct Growth {
    pub history: History,
    pub schedule: Schedule,
    /// For each joint and stage, how far the joint then rested from where it rests once grown.
    shifts: Vec<Vec<DVec3>>,
}

impl Growth {
    /// Adds to the grown `rig` the parts that do not last, and a joint for each mark that moves against its own.
    pub fn new(mut history: History, period: f64, rig: &mut Rig, job: &Job) -> Result<Self> {
        let last = history.stages.len() - 1;
        job.limits.check(Limit::Samples, ((rig.joints.len() + rig.marks.len()) * (last + 1)) as f64, ADVICE)?;
        let shifts_of = |module: u32| {
            let places: Vec<DVec3> = history.places(last, module).collect();
            places.iter().rev().map(|place| place - places[0]).collect::<Vec<_>>()
        };
        let mut shifts = vec![vec![DVec3::ZERO; last + 1]];
        shifts.extend(makers(&history.trail, |print| print.joints).map(shifts_of));
        for (index, module) in makers(&history.trail, |print| print.marks).enumerate() {
            let (own, joint) = (shifts_of(module), rig.marks[index].joint);
            if own != shifts[joint.index()] {
                rig.marks[index].joint = rig.add_joint(joint, rig.marks[index].rest, JointRole::Offset);
                shifts.push(own);
            }
        }
        history.add_shed_parts(rig);
        Ok(Self { history, schedule: Schedule { period, last }, shifts })
    }

    /// How far from its grown place a joint rests at a stage.
    pub fn shift(&self, joint: JointId, stage: usize) -> DVec3 {
        self.shifts[joint.index()][stage]
    }
}
