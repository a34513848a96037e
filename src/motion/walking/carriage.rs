//! Poses the trunk at one moment, from the world down to the hips: on the plane of the ground, or bent along its course.

use glam::{DAffine3, DQuat, DVec2, DVec3, Vec3Swizzles};

use super::navigator::Navigator;
use super::route::Route;
use super::terrain::Terrain;
use super::trunk::{BUMP, Trunk};
use super::walker::Walker;
use crate::base::space::{Frame, Transform, orientation, short_way};
use crate::language::rig::Segment;
use crate::motion::Tick;
use crate::motion::ground::{Plane, standing};

/// The sine of the steepest climb of a bone of the spine, 64°, which still leaves it a heading.
const STEEPEST: f64 = 0.9;
/// In leg lengths, the way over which a body takes up two thirds of a change in the ground; and the seconds in which
/// one that stands does.
const RIDING: f64 = 0.1;
const SETTLING: f64 = 0.15;
/// Seconds over which a spine evens out a corner of its route.
const EASING: f64 = 0.12;
/// The share of its height that a body keeps square to a slope. It crouches, since its height is measured straight up.
const LEAST_HEIGHT: f64 = 0.88;

/// One joint of the trunk.
#[derive(Clone, Copy, Default)]
pub struct PosedJoint {
    pub world: DAffine3,
    /// Against its parent.
    pub local: DAffine3,
    /// The lean that it has from the slope of the ground.
    pub tilt: DQuat,
    /// Its frame in a body that stands level at the origin, and does not bend.
    level: DAffine3,
    /// The turn from there to the world.
    turn: DQuat,
    /// The radians about Y by which it faces away from the hub, and how far ahead of the hub that belongs.
    pub bend: f64,
    ahead: f64,
}

/// The trunk as the ground and the course have it, before the legs raise, lower or flex it.
#[derive(Clone, Default)]
pub struct Carriage {
    /// For each link.
    pub joints: Vec<PosedJoint>,
    /// Under the hub, with the spot that it was felt at.
    plane: Option<(Plane, DVec2)>,
    /// The body's place and turn.
    pub body: Frame,
    yaw: f64,
    /// The hub's frame in the world, without its own motion and with it.
    pub mount: DAffine3,
    pub hub: DAffine3,
}

/// All that a carriage is posed from.
#[derive(Clone, Copy)]
pub struct CarriageInputs<'a> {
    pub tick: &'a Tick<'a>,
    pub walker: &'a Walker,
    pub trunk: &'a Trunk,
    pub route: Option<&'a Route>,
    pub navigator: &'a Navigator,
    pub terrain: &'a Terrain<'a>,
}

/// The plane of the ground under a body's feet.
pub fn feel(trunk: &Trunk, terrain: &Terrain, spot: DVec2, yaw: f64) -> Plane {
    let turn = DVec2::from_angle(-yaw);
    terrain.through(spot, trunk.support.iter().map(|&offset| turn.rotate(offset)))
}

/// The place and turn of a body that stands on a plane.
pub fn stand(trunk: &Trunk, plane: Plane, spot: DVec2, yaw: f64) -> Frame {
    let slope = plane.slope * trunk.tilt;
    let height = trunk.level.translation.y * (LEAST_HEIGHT * (1.0 + slope.length_squared()).sqrt()).max(1.0);
    Frame { origin: DVec3::new(spot.x, plane.height + height, spot.y), rotation: standing(slope, yaw) }
}

impl Carriage {
    pub fn new(trunk: &Trunk) -> Self {
        Self { joints: vec![PosedJoint::default(); trunk.links.len()], ..Self::default() }
    }

    /// Goes on as `other`, in the memory that it has.
    pub fn copy(&mut self, other: &Self) {
        let mut joints = std::mem::take(&mut self.joints);
        joints.clone_from(&other.joints);
        *self = Self { joints, ..*other };
    }

    /// The height of the ground under the hub.
    pub fn ground(&self) -> f64 {
        self.plane.map_or(0.0, |plane| plane.0.height)
    }

    /// Forgets the ground that it has come over.
    pub fn forget(&mut self) {
        self.plane = None;
    }

    /// Writes the poses of the hub and of the bones that bend. A hopper says where its `body` is.
    pub fn pose(&mut self, around: CarriageInputs, body: Option<Frame>, poses: &mut [Transform]) {
        let CarriageInputs { tick, walker, trunk, navigator, .. } = around;
        let belt = DAffine3::from_translation(DVec3::Z * walker.belt * tick.time);
        let (world, last) =
            (PosedJoint { world: belt, ..PosedJoint::default() }, self.plane.map(|plane| (plane.1, self.yaw)));
        for (index, link) in trunk.links.iter().enumerate() {
            let parent = link.parent.map_or(world, |parent| self.joints[parent]);
            let rest = tick.pose.rest(link.joint);
            let mut own = parent;
            match link.driven {
                None => own.local = tick.pose.local(link.joint).affine(),
                Some(0) => {
                    self.mount = parent.world * rest.affine();
                    poses[0] = self.carry(around, body);
                    own = PosedJoint { level: trunk.level, turn: self.body.rotation, ..PosedJoint::default() };
                    own.tilt = own.turn * DQuat::from_rotation_y(-navigator.yaw);
                    own.local = rest.affine() * poses[0].affine();
                    self.hub = parent.world * own.local;
                }
                Some(slot) => {
                    poses[slot] = tick.pose.delta(link.joint);
                    if walker.bends {
                        let step = tick.rig.bone(link.joint);
                        own.ahead = parent
                            .level
                            .transform_point3(rest * (DVec3::Y * step.map_or(0.0, Segment::length) / 2.0))
                            .z;
                        own.bend = bend(around, &parent, own.ahead, self.joints[index].bend, last);
                        own.level = parent.level * rest.affine() * poses[slot].affine();
                        lay(around, &mut own, parent.world.transform_point3(rest.origin), step);
                        let mount = orientation(parent.level) * rest.rotation;
                        let bent = mount.conjugate() * parent.turn.conjugate() * own.turn * mount;
                        poses[slot] = Transform::turn(bent.normalize()) * poses[slot];
                    }
                    own.local = rest.affine() * poses[slot].affine();
                }
            }
            own.world = parent.world * own.local;
            if walker.bends && link.driven.is_none() {
                own.level = parent.level * own.local;
            }
            self.joints[index] = own;
        }
    }

    /// The pose of the hub: at its spot, and at its rest height above the plane of the ground under its feet.
    fn carry(
        &mut self,
        CarriageInputs { tick, trunk, navigator, terrain, .. }: CarriageInputs,
        body: Option<Frame>,
    ) -> Transform {
        let &Navigator { spot, yaw, .. } = navigator;
        let mut plane = feel(trunk, terrain, spot, yaw);
        if let Some((last, from)) = self.plane {
            let kept = libm::exp(-spot.distance(from) / (RIDING * trunk.size) - tick.dt / SETTLING);
            plane.height += kept * (last.height + last.slope.midpoint(plane.slope).dot(spot - from) - plane.height);
            plane.slope = plane.slope.lerp(last.slope, kept);
        }
        let body = body.unwrap_or_else(|| stand(trunk, plane, spot, yaw));
        (self.plane, self.body, self.yaw) = (Some((plane, spot)), body, yaw);
        Transform {
            translation: self.mount.inverse().transform_point3(self.body.origin),
            ..Transform::turn(orientation(self.mount).conjugate() * self.body.rotation * orientation(trunk.level))
        }
    }
}

/// The bend of a bone so far `ahead` of the hub, which `was` so at the hub's `last` spot and yaw. It faces as the hub
/// does on passing the same place, as far as the legs on the inside of a bend leave room.
fn bend(around: CarriageInputs, parent: &PosedJoint, ahead: f64, was: f64, last: Option<(DVec2, f64)>) -> f64 {
    let CarriageInputs { tick, walker, trunk, route, navigator, .. } = around;
    let follows = walker.winds && walker.course.as_ref().is_some_and(|course| !course.is_faced());
    let Some(route) = route.filter(|_| follows) else { return 0.0 };
    let span = (ahead - parent.ahead).abs();
    let wanted = match last {
        None => route.bend(navigator.cursor, 0.0, ahead),
        Some(_) if navigator.on_route => was + (route.bend(navigator.cursor, EASING, ahead) - was) * (tick.dt / EASING),
        // Off its route, each bone is drawn along by the one before, as a trailer is.
        Some((spot, yaw)) => {
            let own = was - short_way(navigator.yaw - yaw);
            let gone = spot.distance(navigator.spot);
            own + (parent.bend - own) * gone / (gone + span).max(f64::MIN_POSITIVE)
        }
    };
    wanted.clamp(parent.bend - span / trunk.tightest, parent.bend + span / trunk.tightest)
}

/// Turns a bone that starts at `base`, so that its end keeps its rest height above the ground.
fn lay(
    CarriageInputs { trunk, navigator, terrain, .. }: CarriageInputs,
    bone: &mut PosedJoint,
    base: DVec3,
    step: Option<&Segment>,
) {
    let (yaw, along) = (navigator.yaw + bone.bend, DVec3::Y * step.map_or(0.0, Segment::length));
    let (link, height) = (bone.level.transform_vector3(along), bone.level.transform_point3(along).y);
    let felt = (base + bone.tilt * DQuat::from_rotation_y(yaw) * link).xz();
    let plane = terrain.around(felt, BUMP * trunk.size);
    let lying = standing(plane.slope * trunk.tilt, yaw);
    let reach = lying * link;
    let end = (base + reach).xz();
    let ground = (plane.height + plane.slope.dot(end - felt)).max(terrain.height(end));
    // What is left of the climb is made up by turning, which on a slope also moves the end along it.
    let square = lying * DVec3::Y;
    let climb = (ground + height / square.y.max(LEAST_HEIGHT) - base.y - reach.y) * square.y;
    let sine = ((reach.dot(square) + climb) / reach.length()).clamp(-STEEPEST, STEEPEST);
    let aim = reach.reject_from_normalized(square).normalize_or(DVec3::Z) * (1.0 - sine * sine).sqrt() + square * sine;
    bone.turn = DQuat::from_rotation_arc(reach.normalize(), aim) * lying;
    bone.tilt = bone.turn * DQuat::from_rotation_y(-yaw);
}
