//! What stays the same about a walker's body, from the world down to the hips.

use std::collections::BTreeMap;

use glam::{DAffine3, DQuat, DVec2, DVec3, Vec3Swizzles};

use super::course::Course;
use super::route::Route;
use super::timeline::{Landmarks, Timeline};
use super::trim::{Drawn, Mounted};
use super::underside::{self, LowPoint};
use super::walker::{Walker, yaw};
use crate::base::diag::{Diagnostic, Result};
use crate::base::job::Job;
use crate::base::space::{Bounds, orientation};
use crate::language::rig::{JointId, Rig, Tilde};
use crate::motion::ground::ring;
use crate::motion::{Clip, Context, Drive, Effects, Pose};

/// The share of the slope that a body on two legs takes. It balances upright.
const BIPED_TILT: f64 = 0.35;
/// In leg lengths, the size of the bumps that a body rides over without following them.
pub const BUMP: f64 = 0.4;
/// A body with no legs counts as having legs of this share of its size.
const LEGLESS: f64 = 0.25;
/// The tightest bend's radius in half-widths of the body, so that inner feet still go forwards; and in leg lengths, the
/// least half-width.
const TIGHTEST_BEND: f64 = 1.6;
const NARROWEST: f64 = 0.3;
/// The most feet under which the ground is felt for the body's plane.
const MOST_FELT: usize = 10;
/// So many feet give that plane alone, if they are spread both ways.
const ENOUGH_FELT: usize = 6;

/// A joint between the world and the hips.
pub struct TrunkJoint {
    pub joint: JointId,
    /// Its parent's place in the trunk.
    pub parent: Option<usize>,
    /// Its place among the poses that the walker gives, if it is the hub or in the spine.
    pub driven: Option<usize>,
}

pub struct Trunk {
    /// Parents come first.
    pub links: Vec<TrunkJoint>,
    /// For each leg, the link that it hangs on.
    pub bases: Vec<usize>,
    /// The walk's own clock.
    clock: Option<f64>,
    /// Each leg's length in the world.
    pub lengths: Vec<f64>,
    /// The length of the longest leg, or of a body that has none.
    pub size: f64,
    /// The hub's frame in a body that stands level at the origin.
    pub level: DAffine3,
    /// Each link's frame in such a body, from the hub's place.
    pub standing: Vec<DAffine3>,
    /// For each leg, whether it is drawn too far above the others to reach level ground.
    pub hanging: Vec<bool>,
    /// Where such a body feels the ground.
    pub support: Vec<DVec2>,
    /// How far its furthest foot is from the hub.
    pub spread: f64,
    /// The radius of its tightest bend.
    pub tightest: f64,
    pub tilt: f64,
    pub underside: Vec<LowPoint>,
    /// The hubs above a walk whose slides lift the whole walker off the ground.
    leapers: Vec<JointId>,
}

impl Trunk {
    pub fn new(rig: &Rig, walker: &Walker, context: &Context) -> Self {
        let unmoved = unmoved(rig, walker, context.clip);
        let walk = walker.course.as_ref().map(|course| &course.tilde);
        let hub = walk.map_or(JointId::WORLD, |walk| walk.hub);
        // Neither the turtle's turn about Y nor that of a still tilde above is any part of the way that a body faces.
        let turned = yaw(orientation(unmoved[&hub] * rig.joints[hub].rest.inverse().affine()));
        let straight = walker.unturn.affine() * DAffine3::from_rotation_y(-turned);
        let drawn = |joint: JointId| straight * unmoved[&joint];
        let legs: Vec<Mounted> = walker.legs.iter().map(|leg| (leg, drawn(leg.base) * leg.unmount)).collect();
        let lengths: Vec<f64> =
            legs.iter().map(|&(leg, carry)| leg.length * leg.hang(carry, DQuat::IDENTITY).scale).collect();
        let mut size = lengths.iter().copied().fold(0.0, f64::max);
        let mut underside = underside::probes(rig, walker);
        let place = |probe: &LowPoint| drawn(walker.trunk[probe.link]).transform_point3(probe.point);
        let bellies: Vec<_> = underside.iter().map(|probe| (place(probe), probe.least_clearance(size))).collect();
        let (pitch, hanging) = Drawn { legs: &legs, bellies: &bellies, size }.trim(walk.is_some() && !walker.bends);

        // Each foot keeps the place that it is drawn with against its hip.
        let sole = |(leg, carry): &Mounted| {
            let hip = carry.transform_point3(leg.hip);
            carry.transform_point3(leg.foot - leg.sole * DVec3::Y) + (pitch * hip - hip)
        };
        let standing = |joint: JointId| DAffine3::from_quat(pitch) * drawn(joint);
        let (mut soles, mut level) = (legs.iter().map(sole).collect::<Vec<_>>(), standing(hub));
        let place = |probe: &LowPoint| pitch * place(probe);
        if soles.is_empty() {
            let body = Bounds::of(underside.iter().map(place).chain([level.translation]));
            soles = body.corners().to_vec();
            size = Some(body.diagonal() * LEGLESS).filter(|&size| size > 0.0).unwrap_or(1.0);
        }
        let homes: Vec<DVec2> = soles.iter().map(|sole| (*sole - level.translation).xz()).collect();
        let bellies = underside.iter().map(|probe| place(probe).y - probe.least_clearance(size));
        let floor = bellies.fold(Bounds::of(soles).min.y, f64::min);
        underside.iter_mut().for_each(|probe| probe.settle(place(probe).y - floor, size));
        let from_hub = DAffine3::from_translation(-level.translation);
        level.translation = DVec3::Y * (level.translation.y - floor);

        let link = |joint: JointId| walker.trunk.binary_search(&joint).ok();
        let driven =
            |joint| if joint == hub { Some(0) } else { walker.spine.binary_search(&joint).ok().map(|at| at + 1) };
        let links = walker.trunk.iter().map(|&joint| TrunkJoint {
            joint,
            parent: link(rig.joints[joint].parent),
            driven: driven(joint),
        });
        let usual = if matches!(walker.legs.len(), 1 | 2) { BIPED_TILT } else { 1.0 };
        Self {
            links: links.collect(),
            bases: walker.legs.iter().map(|leg| link(leg.base).expect("a leg hangs on its own hub")).collect(),
            clock: context.clock,
            lengths,
            size,
            level,
            standing: walker.trunk.iter().map(|&joint| from_hub * standing(joint)).collect(),
            hanging,
            support: support(if walker.bends { &[] } else { &homes }, BUMP * size),
            spread: homes.iter().map(|home| home.length()).fold(0.0, f64::max),
            tightest: TIGHTEST_BEND * homes.iter().map(|home| home.x.abs()).fold(NARROWEST * size, f64::max),
            tilt: walk.and_then(|walk| walk.try_number("tilt")).unwrap_or(usual),
            underside,
            leapers: cycles_above(rig, walker, context.clip).map(|tilde| tilde.hub).collect(),
        }
    }

    /// What takes a leg to a body that stands level, with its hub at the origin.
    pub fn carry(&self, walker: &Walker, leg: usize) -> DAffine3 {
        self.standing[self.bases[leg]] * walker.legs[leg].unmount
    }

    fn cycles(&self, time: f64) -> f64 {
        self.clock.map_or(0.0, |clock| time / clock)
    }

    /// Where the course has a hub that is on this `mount`.
    pub fn spot(&self, course: &Course, mount: DVec3, time: f64) -> Result<DVec3> {
        Ok(mount + course.slide(self.cycles(time))?)
    }

    /// Enough of the body to tell where its motion jumps.
    pub fn landmarks(&self, walker: &Walker, clip: &Clip, time: f64) -> Result<Landmarks> {
        let (mut points, mut facing) = (Vec::new(), DVec3::ZERO);
        for leg in walker.legs.first().into_iter().chain(walker.legs.last()) {
            let carry = clip.world(leg.base, time) * leg.unmount;
            points.extend([leg.hip, leg.foot].map(|point| carry.transform_point3(point) / self.size));
            facing = carry.transform_vector3(DVec3::Z).normalize_or_zero();
        }
        if let Some(course) = &walker.course {
            points.push(self.spot(course, clip.at(time).mount(course.tilde.hub).translation, time)? / self.size);
            facing = DQuat::from_rotation_y(course.face(self.cycles(time))?) * DVec3::Z;
        }
        Ok(Landmarks { points, facing })
    }

    /// The way of the walk's hub, or else of the first hip, in so many `steps` of a `period`.
    pub fn route(&self, walker: &Walker, clip: &Clip, period: Option<f64>, steps: usize) -> Result<Route> {
        let timeline = Timeline::new(period, steps, |time| self.landmarks(walker, clip, time))?;
        Route::new(timeline, walker.belt, self.size, |time| {
            let Some(course) = &walker.course else {
                return Ok((clip.world(walker.legs[0].base, time).translation.xz(), Some(0.0)));
            };
            let spot = self.spot(course, clip.at(time).mount(course.tilde.hub).translation, time)?;
            Ok((spot.xz(), course.is_faced().then(|| course.face(self.cycles(time))).transpose()?))
        })
    }

    /// How far the tildes above a walk lift it off the ground.
    pub fn leap(&self, pose: Pose) -> f64 {
        let lift = |&hub: &JointId| pose.mount(hub).transform_vector3(pose.delta(hub).translation).y;
        self.leapers.iter().map(lift).sum::<f64>().max(0.0)
    }
}

/// The tildes above a walk that move on a clock of their own, up to the first that places its hub in the world.
fn cycles_above<'a>(rig: &'a Rig, walker: &'a Walker, clip: &'a Clip) -> impl Iterator<Item = &'a Tilde> {
    let above = walker.course.iter().flat_map(|course| rig.tildes_above(course.tilde.hub).skip(1));
    let free = above.map(|id| &rig.tildes[id]).take_while(|tilde| !tilde.verb.anchors);
    free.filter(|tilde| tilde.verb.closed_form && clip.moves(tilde.hub))
}

/// Warns of a tilde that only turns the walk on the spot, where the walk undoes it.
pub fn remark_on_lost_turns(rig: &Rig, walker: &Walker, clip: &Clip, job: &Job) {
    let Some(walk) = &walker.course else { return };
    let place = |tilde: &Tilde| rig.joints[tilde.hub].rest.origin;
    let only_turns = |drive: &Drive| drive.curve.effects() == Effects::default();
    // A slide or an offset between the two makes the turn a part of the course.
    let turns = |tilde: &&Tilde| clip.drives(tilde.hub).iter().all(only_turns);
    for tilde in cycles_above(rig, walker, clip).take_while(turns).filter(|tilde| place(tilde) == place(&walk.tilde)) {
        let message = format!("this `{}` does nothing: the `walk` after it turns the body itself", tilde.verb.name);
        job.remark(Diagnostic::warning(message).at(tilde.span).hint("put it after the `walk`, or use `face=`"));
    }
}

/// The frames of the world and the trunk under those tildes alone that never move, such as `stretch`.
fn unmoved(rig: &Rig, walker: &Walker, clip: &Clip) -> BTreeMap<JointId, DAffine3> {
    let mut frames = BTreeMap::from([(JointId::WORLD, DAffine3::IDENTITY)]);
    for &joint in &walker.trunk {
        let local = if clip.moves(joint) { clip.rest(joint).affine() } else { clip.local(joint, 0.0).affine() };
        frames.insert(joint, frames[&rig.joints[joint].parent] * local);
    }
    frames
}

/// Some of the `homes` and their middle, with a ring round that if they are few or lie in a row.
fn support(homes: &[DVec2], radius: f64) -> Vec<DVec2> {
    let center = homes.iter().sum::<DVec2>() / homes.len().max(1) as f64;
    // An odd stride takes feet from both sides.
    let mut spots: Vec<DVec2> = homes.iter().copied().step_by(homes.len().div_ceil(MOST_FELT) | 1).collect();
    let wide = |a: &DVec2| spots.iter().any(|b| (*a - spots[0]).perp_dot(*b - spots[0]).abs() > (2.0 * radius).powi(2));
    let enough = spots.len() >= ENOUGH_FELT && spots.iter().any(wide);
    spots.extend(ring(center, radius).filter(|&spot| !enough || spot == center));
    spots
}
