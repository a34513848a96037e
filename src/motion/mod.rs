//! Rig → motion. Every tilde is a closed form or a controller, and runs after the motion that it depends on: a step at
//! a time in the [`Simulator`], and a whole period at a time to record a [`Clip`].

mod bake;
mod clip;
pub mod clocks;
mod controller;
mod curve;
mod cycles;
mod ground;
mod growth;
mod handles;
pub mod ik;
mod laps;
mod limbs;
mod linkage;
mod mover;
mod order;
mod path;
mod physics;
mod pose;
mod program;
mod record;
pub mod recording;
mod schedule;
mod simulator;
mod steering;
mod travel;
mod tuning;
mod walking;
pub mod wave;

pub use clip::Clip;
use controller::{Controller, Tick};
pub use controller::{Surge, Tracked};
pub use curve::{Curve, Drive, Effects, fingerprint};
pub use ground::Height;
pub use growth::grow;
pub use linkage::Linkage;
use mover::{Context, Lap, Mover, Movers, Outcome, Plan, Site, Start, closed_form};
pub use mover::{Settings, TOLERANCE};
pub use pose::Pose;
pub use simulator::{Orders, Simulator};

use crate::base::diag::Result;
use crate::base::job::Job;
use crate::language::rig::Rig;
use crate::motion::recording::Recording;
use bake::bake;

const MOVERS: Movers =
    &[cycles::MOVERS, wave::MOVERS, path::MOVERS, limbs::MOVERS, walking::MOVERS, travel::MOVERS, physics::MOVERS];

/// Records a rig's motion.
pub fn simulate(rig: &Rig, recording: Option<&Recording>, settings: Settings, job: &Job) -> Result<Clip> {
    bake(MOVERS, rig, recording, settings, job)
}
