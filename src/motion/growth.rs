//! The clip of a model that grows: its joints slide out to their places, while their own motion plays on top.

use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3, Vec3Swizzles};

use super::ground::Ground;
use super::ik::{Chain, Effort, Link, ccd};
use super::walking::legs_below;
use super::{Clip, Curve, Drive, Effects, fingerprint};
use crate::base::diag::Result;
use crate::base::job::Job;
use crate::base::limits::Limit;
use crate::base::space::{Frame, Transform, orientation};
use crate::language::growth::{GROWING, Growth, Schedule};
use crate::language::rig::{JointId, JointRole, Rig, TildeId};
use crate::language::vocabulary::Hub;

/// Times a second at which young legs are set on the ground.
const FOOTING_RATE: f64 = 40.0;
/// The share of a young leg's full reach that it approaches but never uses up.
const SOFTNESS: f64 = 0.02;
/// The weight in a body's height of a leg that has hardly sprouted, which so counts only while there is no other.
const LEAST_WEIGHT: f64 = 1e-6;
/// The share of its grown length from which a leg is bent, and the share of its own length by which that moves its foot.
const SPROUTED: f64 = 1e-3;
const FURTHEST_BEND: f64 = 0.3;

/// The `grown` model's clip, on the one clock of its growth.
pub fn grow(rig: &Rig, growth: &Growth, grown: &Clip, job: &Job) -> Result<Clip> {
    let (schedule, mut clip) = (growth.schedule, grown.clone());
    clip.duration = Some(schedule.period);
    for (index, joint) in rig.joints.iter().enumerate().skip(1) {
        let id = JointId::new(index);
        // Bones that are not there yet lie in one point, where their bends would add up to a knot.
        let unborn = match joint.role {
            JointRole::Bone(step) => {
                growth.history.poses(growth.history.segments[step.index()]).filter(|pose| !pose.1).count()
            }
            _ => 0,
        };
        let replay = |drive: &Drive| match drive.period.is_some() || unborn > 0 {
            true => Drive {
                period: Some(schedule.period),
                curve: Arc::new(Replay { drive: drive.clone(), schedule, unborn }),
            },
            false => drive.clone(),
        };
        let slide = |stage: usize| {
            let slide = joint.rest.rotation.conjugate() * (growth.shift(id, stage) - growth.shift(joint.parent, stage));
            // The noise of rounding must not keep like limbs from sharing their keys.
            let noise = 1e-9 * (slide.length() + joint.rest.origin.length());
            Transform::slide(DVec3::select(slide.abs().cmple(DVec3::splat(noise)), DVec3::ZERO, slide))
        };
        let keys =
            (0..=schedule.last).map(|stage| (schedule.cycle(stage), slide(stage))).chain([(1.0, Transform::IDENTITY)]);
        let slides = Some(Drive::keyed(Some(schedule.period), keys.collect())).filter(|drive| drive.period.is_some());
        *clip.drives_mut(id) = slides.into_iter().chain(grown.drives(id).iter().map(replay)).collect();
    }
    for walker in (0..rig.tildes.len()).map(TildeId::new).filter(|&tilde| rig.tildes[tilde].verb.hub == Hub::Travels) {
        Footing::new(rig, growth, grown, walker).settle(&mut clip, job)?;
    }
    Ok(clip)
}

/// A drive, played over and over for as long as the loop of growth, and faded in as its bone sprouts.
struct Replay {
    drive: Drive,
    schedule: Schedule,
    /// The first stage in which it moves fully.
    unborn: usize,
}

impl Curve for Replay {
    fn at(&self, cycle: f64) -> Transform {
        let (pose, age) =
            (self.drive.at(cycle * self.schedule.period), self.schedule.stage(cycle) + 1.0 - self.unborn as f64);
        if age >= 1.0 { pose } else { Transform::IDENTITY.lerp(pose, age.max(0.0)) }
    }

    fn detail(&self) -> usize {
        let repeats = self.drive.period.map_or(0.0, |period| self.schedule.period / period);
        ((repeats * self.drive.curve.detail() as f64).ceil() as usize).max(2 * self.schedule.last)
    }

    fn knots(&self) -> Vec<f64> {
        let (own, length) =
            (self.drive.curve.knots(), self.drive.period.map_or(f64::MAX, |period| period / self.schedule.period));
        let repeated = (0..).map(|at: usize| ((at / own.len()) as f64 + own[at % own.len()]) * length);
        let stages = (0..=self.schedule.last).map(|stage| self.schedule.cycle(stage));
        repeated.take_while(|&cycle| cycle < 1.0 && self.drive.period.is_some()).chain(stages).collect()
    }

    fn effects(&self) -> Effects {
        self.drive.curve.effects()
    }

    fn fingerprint(&self) -> u64 {
        self.drive.curve.fingerprint() ^ fingerprint([self.drive.period.unwrap_or(0.0), self.unborn as f64])
    }
}

/// Sets a young walker down. Each foot is as far above the ground, for the length of its leg, as the grown one is.
struct Footing<'a> {
    rig: &'a Rig,
    growth: &'a Growth,
    grown: &'a Clip,
    hub: JointId,
    /// The bones of each leg, and its foot in the frame of the last.
    legs: Vec<(&'a [JointId], DVec3)>,
}

impl<'a> Footing<'a> {
    fn new(rig: &'a Rig, growth: &'a Growth, grown: &'a Clip, walker: TildeId) -> Self {
        let leg = |tilde: TildeId| {
            let (bones, foot) = (rig.chain(tilde), rig.tip(tilde)?.0.origin);
            Some((bones, rig.joints[*bones.last()?].rest.inverse() * foot))
        };
        let legs = legs_below(rig, walker).filter_map(leg).collect();
        Self { rig, growth, grown, hub: rig.tildes[walker].hub, legs }
    }

    /// A young foot in the frame of its leg's last bone, whose step is as long as it has grown by then.
    fn foot(&self, (bones, foot): (&[JointId], DVec3), cycle: f64) -> DVec3 {
        let (Growth { history, schedule, .. }, last) = (self.growth, bones[bones.len() - 1]);
        let JointRole::Bone(step) = self.rig.joints[last].role else { return foot };
        let (poses, stage) = (history.poses(history.segments[step.index()]), schedule.stage(cycle));
        let nearness = (0..=schedule.last).rev().map(|own| (1.0 - (stage - own as f64).abs()).max(0.0));
        let along: DVec3 = poses.zip(nearness).map(|((pose, _), share)| pose.along() * share).sum();
        let grown = self.rig.segments[step].end - self.rig.segments[step].start;
        foot + self.rig.joints[last].rest.rotation.conjugate() * (along - grown)
    }

    /// How far a young foot is too high, and the share of its length that the leg has.
    fn excess(&self, clip: &Clip, leg: (&[JointId], DVec3), cycle: f64) -> Result<(f64, f64)> {
        let measure = |clip: &Clip, foot: DVec3| -> Result<(f64, f64)> {
            let frame = |bone: usize| clip.world(leg.0[bone], cycle * self.growth.schedule.period);
            let foot = frame(leg.0.len() - 1).transform_point3(foot);
            let ground = Ground::live(self.rig, None).height(foot.xz())?;
            Ok((foot.y - ground, foot.distance(frame(0).translation)))
        };
        let ((height, span), (wanted, full)) = (measure(clip, self.foot(leg, cycle))?, measure(self.grown, leg.1)?);
        let share = if full > 0.0 { (span / full).min(1.0) } else { 0.0 };
        Ok((height - share * wanted, share))
    }

    /// Lowers the body by its feet's mean excess, and then bends each leg for the rest.
    fn settle(&self, clip: &mut Clip, job: &Job) -> Result<()> {
        let period = self.growth.schedule.period;
        let steps = (FOOTING_RATE * GROWING * period).ceil().max(FOOTING_RATE);
        let bones: usize = self.legs.iter().map(|leg| leg.0.len()).sum();
        job.limits.check(Limit::Samples, steps * bones as f64, "grow for fewer seconds")?;
        let cycles = || (0..steps as usize).map(|step| GROWING * step as f64 / steps);
        let drive = |poses: Vec<Transform>| {
            let grown = [GROWING, 1.0].map(|cycle| (cycle, Transform::IDENTITY));
            Drive::keyed(Some(period), cycles().zip(poses).chain(grown).collect())
        };
        let lowering = |cycle: f64| -> Result<Transform> {
            let (mut sum, mut total) = (0.0, f64::MIN_POSITIVE);
            for &leg in &self.legs {
                let (excess, share) = self.excess(clip, leg, cycle)?;
                let weight = share * share + LEAST_WEIGHT;
                (sum, total) = (sum + weight * excess, total + weight);
            }
            let mount = clip.world(self.rig.joints[self.hub].parent, cycle * period) * clip.rest(self.hub).affine();
            Ok(Transform::slide(mount.inverse().transform_vector3(DVec3::NEG_Y * sum / total)))
        };
        let lowered = drive(cycles().map(lowering).collect::<Result<_>>()?);
        clip.drives_mut(self.hub).insert(0, lowered);

        for &leg in &self.legs {
            job.proceed()?;
            let turns = cycles().map(|cycle| self.bend(clip, leg, cycle)).collect::<Result<Vec<_>>>()?;
            for (index, &bone) in leg.0.iter().enumerate() {
                clip.drives_mut(bone).push(drive(turns.iter().map(|pose| Transform::turn(pose[index])).collect()));
            }
        }
        Ok(())
    }

    /// The further turn of each bone of a leg that puts its foot at the right height.
    fn bend(&self, clip: &Clip, leg: (&[JointId], DVec3), cycle: f64) -> Result<Vec<DQuat>> {
        let frame = |frame: DAffine3| Frame { origin: frame.translation, rotation: orientation(frame) };
        let frames: Vec<DAffine3> =
            leg.0.iter().map(|&bone| clip.world(bone, cycle * self.growth.schedule.period)).collect();
        let (links, last) = (Link::through(frames.iter().copied().map(frame)), frames[frames.len() - 1]);
        let foot = last.transform_point3(self.foot(leg, cycle));
        let chain = Chain { links: &links, tip: Frame { origin: frame(last).inverse() * foot, ..Frame::IDENTITY } };
        let (mut pose, (excess, share)) = (chain.rest(), self.excess(clip, leg, cycle)?);
        if share > SPROUTED {
            // A leg that is too short for the ground hangs as it would, and is not pulled straight.
            let goal = foot - DVec3::Y * excess.clamp(-FURTHEST_BEND * chain.length(), FURTHEST_BEND * chain.length());
            let goal = chain.soften(goal, SOFTNESS) + foot - chain.soften(foot, SOFTNESS);
            ccd::solve(&chain, goal, ccd::DAMPING, Effort::default(), &mut pose);
        }
        Ok(pose)
    }
}
