//! One clip's tildes, ready to be stepped in order.

use std::sync::Arc;

use super::clip::Clip;
use super::controller::Controller;
use super::curve::Drive;
use super::recording::Recording;
use super::schedule::Schedule;
use super::{MOVERS, Settings};
use crate::base::diag::Result;
use crate::base::job::Job;
use crate::base::space::Transform;
use crate::language::rig::{JointId, Rig, TildeId};

/// What copies of a running creature share.
pub struct Program {
    pub rig: Rig,
    /// The joints at rest, with those that were added to make all clips one body.
    pub rest: Clip,
    pub stages: Vec<Stage>,
    /// The joints that any stage moves, each once.
    pub moving: Vec<JointId>,
    /// For each joint, whether a controller moves it.
    pub controlled: Vec<bool>,
}

pub enum Stage {
    /// Motion that follows from the time alone.
    ClosedForm(Vec<(JointId, Drive)>),
    /// The work of the next of the controllers.
    Stepped { tilde: TildeId, joints: Vec<JointId>, replaces: bool },
}

/// A controller, and its last answer.
#[derive(Clone)]
pub struct Running {
    /// Its task's place in the schedule, which is the same in every clip.
    pub task: usize,
    pub controller: Box<dyn Controller>,
    pub poses: Vec<Transform>,
}

impl Program {
    /// The program of `rig`, whose joints rest as in `posed`, and its controllers.
    pub fn new(rig: &Rig, posed: &Rig, recording: Option<&Recording>, job: &Job) -> Result<(Arc<Self>, Vec<Running>)> {
        let schedule = Schedule::new(MOVERS, rig, recording, Settings::default(), job)?;
        let (mut known, mut stages, mut running) = (Clip::new(rig), Vec::new(), Vec::new());
        let (mut moving, mut controlled) = (Vec::new(), vec![false; posed.joints.len()]);
        for task in schedule.order.outermost_first() {
            let ((site, mover), plan) = (&schedule.tasks[task], &schedule.plans[task]);
            if plan.moves.is_empty() {
                continue;
            }
            job.proceed()?;
            moving.extend(&plan.moves);
            let context = schedule.context(task, &known)?;
            if let Some(controller) = (mover.start)(site, &context)? {
                plan.moves.iter().for_each(|joint| controlled[joint.index()] = true);
                running.push(Running { task, controller, poses: vec![Transform::IDENTITY; plan.moves.len()] });
                stages.push(Stage::Stepped { tilde: site.id, joints: plan.moves.clone(), replaces: plan.replaces });
            } else {
                let drives = (mover.run)(site, &context)?.drives;
                drives.iter().for_each(|(joint, drive)| known.drives_mut(*joint).push(drive.clone()));
                stages.push(Stage::ClosedForm(drives));
            }
        }
        moving.sort_unstable();
        moving.dedup();
        Ok((Arc::new(Self { rig: rig.clone(), rest: Clip::new(posed), stages, moving, controlled }), running))
    }
}
