//! Controller → drives: steps a tilde's controller through the motion that it watches, until it repeats.

use super::controller::{Controller, LONGEST_TICK, Tick, Tracked};
use super::curve::Drive;
use super::mover::{Context, Site};
use crate::base::diag::Result;
use crate::base::space::{Transform, ease};

/// How often in a period a motion that has not yet repeated is looked at again.
const CHECKS: usize = 4;

/// Steps one controller as the simulator would, but with foresight and no inputs.
pub struct Recorder<'a, C> {
    site: Site<'a>,
    context: &'a Context<'a>,
    pub controller: C,
    /// The controller's last answer.
    poses: Vec<Transform>,
    time: f64,
}

/// The poses of a controller's joints at even steps of a period, both ends included.
pub struct Take {
    period: f64,
    joints: usize,
    /// Moment after moment.
    poses: Vec<Transform>,
}

impl<'a, C: Controller> Recorder<'a, C> {
    /// Takes the first step of a `controller` of so many `joints`, at `time`.
    pub fn new(site: &Site<'a>, context: &'a Context<'a>, controller: C, joints: usize, time: f64) -> Result<Self> {
        let mut recorder = Self { site: *site, context, controller, poses: vec![Transform::IDENTITY; joints], time };
        recorder.run_to(time)?;
        Ok(recorder)
    }

    /// Steps on to `time`, and gives the poses there.
    pub fn run_to(&mut self, time: f64) -> Result<&[Transform]> {
        let (Site { rig, tilde, job, .. }, clip, from) = (self.site, self.context.clip, self.time);
        let ticks = ((time - from) / LONGEST_TICK).ceil().max(1.0);
        for tick in 1..=ticks as usize {
            job.proceed()?;
            let time = time - (time - from) * (1.0 - tick as f64 / ticks);
            let tick = Tick {
                rig,
                tilde,
                time,
                dt: time - self.time,
                pose: clip.at(time),
                foresight: Some(clip),
                ground: self.site.ground(),
                velocity: None,
                tracked: Tracked::default(),
            };
            self.controller.step(&tick, &mut self.poses)?;
            self.time = time;
        }
        Ok(&self.poses)
    }

    /// Records the next `period` in so many `steps`.
    pub fn take(&mut self, period: f64, steps: usize) -> Result<Take> {
        let (start, joints) = (self.time, self.poses.len());
        self.site.afford((steps * joints) as f64)?;
        let mut poses = Vec::with_capacity((steps + 1) * joints);
        poses.extend(&self.poses);
        for step in 1..=steps {
            poses.extend(self.run_to(start + period * step as f64 / steps as f64)?);
        }
        Ok(Take { period, joints, poses })
    }

    /// Records until the last period `repeats` what led up to it, but for at most `most` periods. It gives a take that
    /// starts at a whole period, and ends where it begins.
    ///
    /// The `lead` has just been taken, in steps of the same length, and ends at a whole period. Only so much of a
    /// period is compared with the one before.
    pub fn settle(
        &mut self,
        mut lead: Take,
        (period, steps): (f64, usize),
        most: usize,
        mut repeats: impl FnMut(&Take, &Take) -> bool,
    ) -> Result<Take> {
        let (joints, overlap) = (lead.joints, lead.moments().len() - 1);
        let (mut last, mut slid, slide) = (self.take(period, steps)?, 0, overlap.max(steps / CHECKS));
        while !repeats(&lead, &last) && slid + steps < most * steps {
            last.poses.extend(&self.take(period * slide as f64 / steps as f64, slide)?.poses[joints..]);
            lead.poses.copy_from_slice(&last.poses[(slide - overlap) * joints..(slide + 1) * joints]);
            last.poses.drain(..slide * joints);
            slid += slide;
        }
        let mut take = last.faded_into(&lead);
        take.poses.truncate(steps * joints);
        take.poses.rotate_right(slid % steps * joints);
        take.poses.extend_from_within(..joints);
        Ok(take)
    }
}

impl Take {
    /// The joints' poses at each moment.
    pub fn moments(&self) -> std::slice::Chunks<'_, Transform> {
        self.poses.chunks(self.joints)
    }

    /// The joints' poses after so many steps.
    pub fn moment(&self, step: usize) -> &[Transform] {
        &self.poses[step * self.joints..][..self.joints]
    }

    /// The first of so many `cycles` of a loop, which are all but the same, as a loop of its own.
    pub fn first_of(mut self, cycles: usize) -> Self {
        let length = (self.poses.len() - self.joints) / cycles;
        let last = Self { poses: self.poses[self.poses.len() - self.joints - length..].to_vec(), ..self };
        self.poses.truncate(length + self.joints);
        Self { period: self.period / cycles as f64, ..self }.faded_into(&last)
    }

    /// Drops every second moment, for as long as straight lines between the rest are `near` all that there were.
    pub fn thinned(self, near: impl Fn(&[Transform], &[Transform]) -> bool) -> Self {
        let (steps, mut line) = (self.moments().len() - 1, self.moment(0).to_vec());
        let mut holds = |stride: usize| {
            (1..steps).filter(|step| step % stride != 0).all(|step| {
                let (from, share) = (step - step % stride, (step % stride) as f64 / stride as f64);
                let ends = std::iter::zip(self.moment(from), self.moment(from + stride));
                line.iter_mut().zip(ends).for_each(|(pose, (from, &to))| *pose = from.lerp(to, share));
                near(&line, self.moment(step))
            })
        };
        let strides = (1..=steps.trailing_zeros()).map(|halvings| 1 << halvings);
        let stride = strides.take_while(|&stride| holds(stride)).last().unwrap_or(1);
        Self { poses: self.moments().step_by(stride).flatten().copied().collect(), ..self }
    }

    /// This take, as its end turns into the one before it. That ends where this begins, so the result is a loop.
    fn faded_into(mut self, earlier: &Self) -> Self {
        let steps = (earlier.moments().len() - 1) as f64;
        let first = self.poses.len() - earlier.poses.len();
        for (index, (pose, &other)) in self.poses[first..].iter_mut().zip(&earlier.poses).enumerate() {
            let share = ease((index / self.joints) as f64 / steps);
            *pose = if share == 1.0 { other } else { pose.lerp(other, share) };
        }
        self
    }

    /// A drive for each joint.
    pub fn drives(&self) -> impl Iterator<Item = Drive> {
        (0..self.joints)
            .map(|joint| Drive::sampled(Some(self.period), self.moments().map(|poses| poses[joint]).collect()))
    }
}
