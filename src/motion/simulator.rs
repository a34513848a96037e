//! Steps all the tildes of a creature: the next pose from the last and its inputs.

use std::any::Any;
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3};

use super::controller::{LONGEST_TICK, Surge, Tick, Tracked};
use super::ground::{Ground, Height};
use super::handles::{FADE, Handles};
use super::pose::{Joints, Pose};
use super::program::{Program, Running, Stage};
use super::recording::Recording;
use crate::base::diag::Result;
use crate::base::job::Job;
use crate::base::space::{Frame, Transform, ease};
use crate::language::rig::{JointId, MarkId, Rig, TildeId};

/// What a step is told.
#[derive(Clone, Copy, Default)]
pub struct Orders<'a> {
    /// By its place among the simulator's clips.
    pub clip: usize,
    pub marks: &'a [(MarkId, DVec3)],
    /// For the first traveller.
    pub velocity: Option<DVec3>,
    pub tracked: Tracked,
    /// In place of the grammar's.
    pub ground: Option<&'a Height>,
}

/// A creature as it runs. A copy shares all that does not change.
#[derive(Clone)]
pub struct Simulator {
    clips: Vec<(Arc<Program>, Vec<Running>)>,
    clip: usize,
    /// Each mark's joint, and its place on that joint.
    marks: Arc<[(JointId, DVec3)]>,
    traveller: Option<TildeId>,
    time: f64,
    tracked: Tracked,
    state: State,
    /// Each joint in the world.
    frames: Vec<DAffine3>,
}

/// The joints, and what besides their verbs decides where they are.
#[derive(Clone, Default)]
struct State {
    joints: Joints,
    handles: Handles,
    /// How each joint differed from the present clip as that began, part by part. It fades, so a change of clip needs
    /// no second simulation and may be interrupted by the next.
    offsets: Vec<Transform>,
    /// The seconds of that fade which are left.
    fading: f64,
    /// How far each joint is slid on its parent, to bring its mark to where it is held.
    shifts: Vec<DVec3>,
}

impl Simulator {
    /// A creature at time 0 of one of its `clips`. Each is a rig as it was drawn, and the same with the joints that
    /// make them one body.
    pub fn new(clips: &[(&Rig, &Rig)], clip: usize, recording: Option<&Recording>, job: &Job) -> Result<Self> {
        let rig = clips[clip].1;
        let programs = clips.iter().map(|(drawn, posed)| Program::new(drawn, posed, recording, job));
        let marks = rig.marks.iter().map(|mark| (mark.joint, rig.joints[mark.joint].rest.inverse() * mark.rest.origin));
        let still = vec![Transform::IDENTITY; rig.joints.len()];
        let mut simulator = Self {
            clips: programs.collect::<Result<_>>()?,
            clip,
            marks: marks.collect(),
            traveller: rig.tildes.iter().position(|tilde| tilde.verb.hub.travels()).map(TildeId::new),
            time: 0.0,
            tracked: Tracked::default(),
            state: State {
                joints: Joints { deltas: still.clone(), locals: still.clone(), held: Vec::new() },
                offsets: still,
                shifts: vec![DVec3::ZERO; rig.joints.len()],
                ..State::default()
            },
            frames: vec![DAffine3::IDENTITY; rig.joints.len()],
        };
        simulator.state.pose_all(&simulator.clips[clip].0);
        simulator.step(0.0, Orders { clip, ..Orders::default() })?;
        Ok(simulator)
    }

    /// Seconds since the start.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// The tilde that a velocity steers.
    pub fn traveller(&self) -> Option<TildeId> {
        self.traveller
    }

    /// How far that tilde's body is from its course.
    pub fn surge(&self) -> Surge {
        let (program, running) = &self.clips[self.clip];
        let stepped = program.stages.iter().filter_map(|stage| match *stage {
            Stage::Stepped { tilde, .. } => Some(tilde),
            Stage::ClosedForm(_) => None,
        });
        let own = stepped.zip(running).filter(|&(tilde, _)| self.traveller == Some(tilde));
        own.map(|(_, running)| running.controller.surge()).next().unwrap_or_default()
    }

    /// Each joint's frame in the world.
    pub fn frames(&self) -> &[DAffine3] {
        &self.frames
    }

    /// A mark's place in the world.
    pub fn mark(&self, mark: MarkId) -> DVec3 {
        let (joint, place) = self.marks[mark.index()];
        let held = self.state.joints.held.iter().find(|held| held.0 == mark);
        held.map_or_else(|| self.frames[joint.index()].transform_point3(place), |held| held.1)
    }

    /// Goes on by `dt` seconds, over which marks and tracked poses move evenly to where they are told. A verb that
    /// fails holds its last pose, the others go on, and the first fault is returned.
    pub fn step(&mut self, dt: f64, orders: Orders) -> Result<()> {
        let mut handles = std::mem::take(&mut self.state.handles);
        handles.hold(orders.marks, |mark| self.mark(mark));
        self.state.handles = handles;
        let mut outcome = if orders.clip == self.clip { Ok(()) } else { self.change_clip(orders) };
        if self.time == 0.0 && orders.tracked != self.tracked {
            // Nothing has been shown in motion yet, so the creature starts where the person is.
            self.clips[self.clip].1.iter_mut().for_each(|running| running.controller.take_over(None));
            self.tracked = orders.tracked;
            outcome = outcome.and(self.tick(0.0, 0.0, orders));
        }

        let (start, ticks) = (self.time, (dt / LONGEST_TICK).ceil().max(1.0));
        for tick in 1..=ticks as usize {
            let share = tick as f64 / ticks;
            self.time = start + dt * share;
            let orders = Orders { tracked: between(self.tracked, orders.tracked, share), ..orders };
            outcome = outcome.and(self.tick(dt / ticks, share, orders));
        }
        self.tracked = orders.tracked;

        let rest = &self.clips[self.clip].0.rest;
        for (index, local) in self.state.joints.locals.iter().enumerate().skip(1) {
            self.frames[index] = self.frames[rest.parent(JointId::new(index)).index()] * local.affine();
        }
        outcome
    }

    /// Runs every stage once, up to the `share` of a whole step.
    fn tick(&mut self, dt: f64, share: f64, orders: Orders) -> Result<()> {
        let (time, state, (program, running)) = (self.time, &mut self.state, &mut self.clips[self.clip]);
        state.handles.pass(dt);
        if state.fading > 0.0 {
            state.fading = (state.fading - dt).max(0.0);
            state.pose_all(program);
        }
        program.moving.iter().for_each(|joint| state.joints.deltas[joint.index()] = Transform::IDENTITY);

        let (mut running, mut outcome, rig) = (running.iter_mut(), Ok(()), &program.rig);
        for stage in &program.stages {
            match *stage {
                Stage::ClosedForm(ref drives) => {
                    drives.iter().for_each(|(joint, drive)| state.add(program, *joint, drive.at(time)));
                }
                Stage::Stepped { tilde, ref joints, replaces } => {
                    let Running { controller, poses, .. } = running.next().expect("a stepped stage has a controller");
                    joints.iter().for_each(|&joint| state.pose(program, joint));
                    state.place_marks(program, share);
                    let tick = Tick {
                        rig,
                        tilde: &rig.tildes[tilde],
                        time,
                        dt,
                        pose: Pose::live(&program.rest, &state.joints),
                        foresight: None,
                        ground: Ground::live(rig, orders.ground),
                        velocity: orders.velocity.filter(|_| self.traveller == Some(tilde)),
                        tracked: orders.tracked,
                    };
                    outcome = outcome.and(controller.step(&tick, poses));
                    for (&joint, &pose) in joints.iter().zip(&*poses) {
                        let delta = &mut state.joints.deltas[joint.index()];
                        *delta = if replaces { pose } else { *delta * pose };
                        state.pose(program, joint);
                    }
                }
            }
        }
        state.place_marks(program, share);
        outcome
    }

    /// Begins the ordered clip in the very pose that the creature has.
    fn change_clip(&mut self, orders: Orders) -> Result<()> {
        let before = std::mem::replace(&mut self.clip, orders.clip);
        let [(_, old), (program, new)] = self.clips.get_disjoint_mut([before, self.clip]).expect("the clips differ");
        for running in new {
            let same = old.iter().find(|old| old.task == running.task);
            running.controller.take_over(same.map(|old| &*old.controller as &dyn Any));
        }

        // What the controllers read must not jump, so it gets its offsets before they run. Their own joints wait for
        // that, and keep their poses in the frames, which the step works out afresh.
        let (state, program) = (&mut self.state, program.clone());
        state.joints.deltas.fill(Transform::IDENTITY);
        for stage in &program.stages {
            let Stage::ClosedForm(drives) = stage else { continue };
            for (joint, drive) in drives {
                state.joints.deltas[joint.index()] = state.joints.deltas[joint.index()] * drive.at(self.time);
            }
        }
        for (index, &controlled) in program.controlled.iter().enumerate() {
            let mut was = state.joints.locals[index];
            was.translation -= state.shifts[index];
            self.frames[index] = was.affine();
            state.offsets[index] = if controlled { Transform::IDENTITY } else { state.offset(&program, index, was) };
        }
        state.fading = FADE;
        let outcome = self.tick(0.0, 0.0, Orders { tracked: self.tracked, ..orders });
        for index in (0..self.frames.len()).filter(|&index| program.controlled[index]) {
            self.state.offsets[index] = self.state.offset(&program, index, self.frames[index].into());
        }
        outcome
    }
}

impl State {
    /// A joint against its parent, as its verbs alone have it.
    fn own(&self, program: &Program, joint: JointId) -> Transform {
        let (rest, delta) = (program.rest.rest(joint), self.joints.deltas[joint.index()]);
        Transform { translation: rest * delta.translation, rotation: rest.rotation * delta.rotation, ..delta }
    }

    /// By how much a joint `was` away from that.
    fn offset(&self, program: &Program, index: usize, was: Transform) -> Transform {
        let own = self.own(program, JointId::new(index));
        Transform {
            translation: was.translation - own.translation,
            rotation: was.rotation * own.rotation.conjugate(),
            scale: DVec3::select(own.scale.cmpeq(DVec3::ZERO), DVec3::ONE, was.scale / own.scale),
        }
    }

    /// Works out a joint against its parent.
    fn pose(&mut self, program: &Program, joint: JointId) {
        let mut local = self.own(program, joint);
        if self.fading > 0.0 {
            let (offset, share) = (self.offsets[joint.index()], ease(self.fading / FADE));
            local.translation += offset.translation * share;
            local.rotation = DQuat::IDENTITY.slerp(offset.rotation, share) * local.rotation;
            local.scale *= DVec3::ONE.lerp(offset.scale, share);
        }
        local.translation += self.shifts[joint.index()];
        self.joints.locals[joint.index()] = local;
    }

    fn pose_all(&mut self, program: &Program) {
        (1..self.shifts.len()).for_each(|index| self.pose(program, JointId::new(index)));
    }

    /// Adds a motion inside those that a joint has.
    fn add(&mut self, program: &Program, joint: JointId, motion: Transform) {
        self.joints.deltas[joint.index()] = self.joints.deltas[joint.index()] * motion;
        self.pose(program, joint);
    }

    /// Brings the marks that are held to their places, from wherever the stages so far have carried them.
    fn place_marks(&mut self, program: &Program, share: f64) {
        let Self { joints, handles, shifts, .. } = self;
        joints.held.clear();
        for handle in handles.iter_mut() {
            let mark = &program.rig.marks[handle.mark];
            let index = mark.joint.index();
            if mark.carries {
                joints.locals[index].translation -= std::mem::take(&mut shifts[index]);
            }
            let pose = Pose::live(&program.rest, joints);
            let own = pose.mark(&program.rig, JointId::WORLD, handle.mark).translation;
            let place = handle.place(own, share);
            let inward = pose.world(program.rest.parent(mark.joint)).inverse();
            match Some(inward.transform_vector3(place - own)).filter(|shift| mark.carries && shift.is_finite()) {
                Some(shift) => {
                    (shifts[index], joints.locals[index].translation) =
                        (shift, joints.locals[index].translation + shift)
                }
                None => joints.held.push((handle.mark, place)),
            }
        }
    }
}

/// The poses a `share` of the way to `to`. One that is new is there at once.
fn between(from: Tracked, to: Tracked, share: f64) -> Tracked {
    let mix = |from: Option<Frame>, to: Option<Frame>| match (from, to) {
        (Some(from), Some(to)) if share < 1.0 => Some(Frame {
            origin: from.origin.lerp(to.origin, share),
            rotation: from.rotation.slerp(to.rotation, share),
        }),
        _ => to,
    };
    Tracked { head: mix(from.head, to.head), hand: mix(from.hand, to.hand), hand_l: mix(from.hand_l, to.hand_l) }
}
