//! How a hopper stands between two leaps, and what its legs reach from there.

use glam::{DAffine3, DQuat, DVec2, DVec3, Vec3Swizzles};

use super::carriage::{feel, stand};
use super::foot::Foot;
use super::footfall::Footfall;
use super::hip::Hip;
use super::leg::Leg;
use super::suspension::{GroundSample, HeightBounds, Suspension};
use super::terrain::Terrain;
use super::trunk::Trunk;
use super::walker::Walker;
use super::workspace::Disc;
use crate::base::space::{Bounds, Frame};
use crate::language::rig::Rig;

/// In leg lengths, how far a hip is ahead of the middle of the hips to be a fore leg's.
const FORE: f64 = 0.1;
/// Hind legs kick if they have this share of the longest one's length.
const KICKING: f64 = 0.85;
/// The share of its reach that a leg has at rest, at most, so that it has some left to push with.
const RESTING: f64 = 0.9;
/// The same where that would leave a knee in the ground.
const STRETCHED: f64 = 0.98;
/// A flight in lengths of the body or of the longest leg, whichever is more.
const FLIGHT: f64 = 1.5;
/// In leg lengths, the width from which a step is a part of the body, and not a tail; and the most body that counts.
const STOUT: f64 = 0.3;
const LONGEST_BODY: f64 = 4.0;
/// In leg lengths, the deepest crouch.
const CROUCH: f64 = 0.2;
/// The heights within that at which knees are tried against the ground, and in leg lengths the most radius that counts.
const KNEELING_STEPS: i32 = 10;
const THICKEST_KNEE: f64 = 0.08;

/// What a leg does in a leap.
#[derive(Clone, Copy)]
pub struct Role {
    pub fore: bool,
    /// Whether it is the last to leave the ground, and the first to come down.
    pub kicks: bool,
    pub leads: bool,
}

/// A hopper's proportions. Its points are in the frame of its hub, as that stands level.
pub struct Build {
    pub roles: Vec<Role>,
    /// The middle of its hips, which flies on a parabola while the body pitches about it.
    pub pivot: DVec3,
    /// From its hindmost hip to its foremost.
    pub length: f64,
    /// How far it flies as a rule.
    pub flight: f64,
    pub gravity: f64,
    /// `√(leg / gravity)` in seconds, to which all the times of a leap are in proportion.
    pub beat: f64,
}

/// A hopper and the ground that it is on.
#[derive(Clone, Copy)]
pub struct Figure<'a> {
    pub walker: &'a Walker,
    pub trunk: &'a Trunk,
    pub build: &'a Build,
    pub terrain: &'a Terrain<'a>,
}

/// Where a body rests.
#[derive(Clone, Copy, Default)]
pub struct Stance {
    pub body: Frame,
    pub spot: DVec2,
    pub yaw: f64,
    /// How far it can sink from there.
    pub crouch: f64,
}

/// A foot on the ground.
#[derive(Clone, Copy, Default)]
pub struct Print {
    pub contact: DVec3,
    pub foot: Foot,
}

impl Build {
    /// None unless a walk hops on legs of its own.
    pub fn new(rig: &Rig, walker: &Walker, trunk: &Trunk, gravity: f64) -> Option<Self> {
        if !walker.leaps() {
            return None;
        }
        let hip = |(index, leg): (usize, &Leg)| trunk.carry(walker, index).transform_point3(leg.hip);
        let hips: Vec<DVec3> = walker.legs.iter().enumerate().map(hip).collect();
        let bounds = Bounds::of(hips.iter().copied());
        let fore: Vec<bool> = hips.iter().map(|hip| hip.z - bounds.center().z > FORE * trunk.size).collect();
        let legs = || fore.iter().copied().zip(trunk.lengths.iter().copied());
        let longest = legs().filter(|leg| !leg.0).map(|leg| leg.1).fold(0.0, f64::max);
        let has_fore = fore.contains(&true);
        let role = |(fore, length): (bool, f64)| {
            let kicks = !fore && length >= KICKING * longest;
            Role { fore, kicks, leads: if has_fore { fore } else { kicks } }
        };
        let (length, scale) = (bounds.max.z - bounds.min.z, trunk.lengths[0] / walker.legs[0].length);
        let steps = rig.segments_below(rig.tilde_at(walker.course.as_ref()?.tilde.hub)?);
        let stout = steps.iter().filter(|step| step.width * scale > STOUT * trunk.size);
        let body = Bounds::of(stout.flat_map(|step| [step.start, step.end]).map(|end| walker.unturn * end));
        let body = ((body.max.z - body.min.z) * scale).max(length).min(LONGEST_BODY * trunk.size);
        Some(Self {
            flight: FLIGHT * body.max(trunk.size),
            roles: legs().map(role).collect(),
            pivot: bounds.center(),
            length,
            gravity,
            beat: (trunk.size / gravity).sqrt(),
        })
    }
}

impl Stance {
    pub fn up(&self) -> DVec3 {
        self.body.rotation * DVec3::Y
    }
}

impl Figure<'_> {
    /// What takes a leg to the world, under a `body`.
    fn carry(&self, leg: usize, body: Frame) -> DAffine3 {
        body.affine() * self.trunk.carry(self.walker, leg)
    }

    pub fn hip(&self, leg: usize, body: Frame) -> Hip {
        self.walker.legs[leg].hang(self.carry(leg, body), DQuat::IDENTITY)
    }

    /// Whether a leg gets to a `foot` within this `share` of its reach.
    pub fn reaches(&self, index: usize, body: Frame, foot: &Foot, share: f64) -> bool {
        let (leg, hip) = (&self.walker.legs[index], self.hip(index, body));
        leg.ankle(&hip, foot).0.distance(hip.point) <= share * leg.furthest * hip.scale
    }

    /// What the underside of a `body` asks of its height.
    fn belly(&self, body: Frame) -> HeightBounds {
        let mut demands = HeightBounds::new(self.trunk.size);
        for probe in &self.trunk.underside {
            let point = body * self.trunk.standing[probe.link].transform_point3(probe.point);
            demands.belly(point, probe.clearance, 0.0, &mut GroundSample::default(), self.terrain);
        }
        demands
    }

    /// How far a `body` must rise to be out of the ground, and to fold no leg shut over any of these `prints`.
    pub fn clearance<'a>(&self, body: Frame, prints: impl Iterator<Item = (usize, &'a Print)>) -> f64 {
        let mut demands = self.belly(body);
        for (leg, print) in prints {
            demands.foot(&self.walker.legs[leg], &self.hip(leg, body), self.carry(leg, body), &print.foot, DVec3::Y);
        }
        demands.lowest().max(0.0)
    }

    /// The least rise of a `body`, within a crouch either way, at which a leg's knees are out of the ground.
    fn unkneeling(&self, index: usize, body: Frame, foot: &Foot) -> f64 {
        let (leg, crouch) = (&self.walker.legs[index], CROUCH * self.trunk.size);
        let is_clear = |rise: f64| {
            let body = Frame { origin: body.origin + DVec3::Y * rise, ..body };
            let hip = self.hip(index, body);
            let knee = leg.bend(&hip, self.carry(index, body), foot, |_, _| {}).0.knee;
            knee.y - self.terrain.height(knee.xz()) > leg.girth.min(THICKEST_KNEE * leg.length) * hip.scale
        };
        let mut rises =
            (-KNEELING_STEPS..=KNEELING_STEPS).map(|step| crouch * f64::from(step) / f64::from(KNEELING_STEPS));
        rises.find(|&rise| is_clear(rise)).unwrap_or(crouch)
    }

    /// The stance at a spot, with each leg's `print` there.
    pub fn stance(&self, spot: DVec2, yaw: f64, mut print: impl FnMut(usize, Print)) -> Stance {
        let Self { walker, trunk, terrain, .. } = *self;
        let mut body = stand(trunk, feel(trunk, terrain, spot, yaw), spot, yaw);
        let (mut demands, up) = (self.belly(body), body.rotation * DVec3::Y);
        let (mut knees, mut stretched) = (f64::MIN, f64::MAX);
        for (index, leg) in walker.legs.iter().enumerate() {
            let carry = self.carry(index, body);
            let hip = leg.hang(carry, body.rotation * DQuat::from_rotation_y(-yaw));
            let under = hip.local(terrain.point(hip.home()));
            let aim = Disc::new(leg, &hip, -under.y, true).home(&hip);
            let contact = terrain.point(hip.home() + hip.overhead(aim - under.xz()));
            let foot = Footfall { contact, yaw, ..Footfall::default() }.foot(leg, hip.scale, terrain);
            demands.foot(leg, &hip, carry, &foot, up);
            let ankle = foot.point + foot.turn * leg.heel.0 * hip.scale;
            let headroom = |share: f64| hip.rise_to(ankle, share * leg.furthest * hip.scale).unwrap_or(0.0);
            demands.step((headroom(RESTING), 0.0));
            (knees, stretched) = (knees.max(self.unkneeling(index, body, &foot)), stretched.min(headroom(STRETCHED)));
            print(index, Print { contact, foot });
        }
        let mut suspension = Suspension::default();
        suspension.step(demands, 0.0, f64::INFINITY);
        let rise = suspension.rise.max(knees.min(stretched));
        body.origin += up * rise;
        Stance { body, spot, yaw, crouch: (rise - demands.lowest().max(knees)).clamp(0.0, CROUCH * trunk.size) }
    }
}
