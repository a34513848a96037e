//! One leg as it is drawn, and the pose that puts its foot in a given place.

use glam::{DAffine3, DQuat, DVec2, DVec3, Vec3Swizzles};

use super::foot::Foot;
use super::heel::Heel;
use super::hip::Hip;
use super::toes::levelling;
use crate::base::diag::{Diagnostic, Result, Span};
use crate::base::space::{Frame, Transform, orientation};
use crate::language::rig::{JointId, MarkId, Rig, Tilde, TildeId};
use crate::language::vocabulary::Hub;
use crate::motion::Pose;
use crate::motion::ik::fold::{Fold, Play};
use crate::motion::limbs::{declaration, declared_joint};

/// The share of its length to which a leg stretches. Two equal steps are then 23° short of straight.
const REACH: f64 = 0.98;
/// A leg sprawls if its foot is drawn this share of its length to the side of its hip.
const SPRAWL: f64 = 0.35;
/// In leg lengths, the span below which a leg has no direction, and the bulge below which a knee is drawn straight.
const NO_SPAN: f64 = 1e-3;
const NO_BULGE: f64 = 0.005;
/// In leg lengths, how high a sprawling foot swings, and the bounds for one under its hip. That rises by a share of
/// what its leg can fold.
const SPRAWL_LIFT: f64 = 0.15;
const FOLD_LIFT: f64 = 0.6;
const LEAST_LIFT: f64 = 0.045;
const MOST_LIFT: f64 = 0.11;
/// The share of its range that a leg keeps from being folded shut under weight.
const RESERVE: f64 = 0.1;
/// The share of what is left of its range by which a leg gives way past its bounds.
const GIVE: f64 = 0.4;
/// In leg lengths, how far out from its hip a goal counts as being, at least.
const LEAST_OUT: f64 = 0.05;
/// The share of its reach by which a foot that cannot get to its place hangs to one side at most, if it is upright and
/// if it sprawls.
const WIDEST_HANG: f64 = 0.9;
const WIDEST_SPRAWL: f64 = 0.995;
/// In leg lengths, a distance that is rounding alone.
const ROUNDING: f64 = 1e-9;

/// The pair that an upright leg of a quadruped belongs to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Girdle {
    Fore,
    Hind,
}

/// How a leg came out, in the world.
#[derive(Clone, Copy, Default)]
pub struct Solution {
    /// From the foot's place to where it gets to.
    pub miss: DVec3,
    /// The lowest of its knees.
    pub knee: DVec3,
}

/// A leg. Its points and lengths are in body space.
pub struct Leg {
    pub span: Span,
    /// The joint that its first bone hangs on.
    pub base: JointId,
    /// That joint's rest frame.
    pub mount: Frame,
    /// Its inverse.
    pub unmount: DAffine3,
    pub bones: Vec<JointId>,
    /// The joints that carry what is drawn after its `end` mark.
    riders: Vec<JointId>,
    /// The rest frames of the bones, and then of the riders.
    rests: Vec<Frame>,
    /// The radius of its thickest knee.
    pub girth: f64,
    pub hip: DVec3,
    pub foot: DVec3,
    pub heel: Heel,
    pub length: f64,
    /// The spans from hip to ankle within which it bears weight.
    pub nearest: f64,
    pub furthest: f64,
    pub sole: f64,
    pub lift: f64,
    /// The mark whose swing it keeps time with.
    pub against: Option<MarkId>,
    /// Whether it stands out to the side, as an insect's does. It then swings about the vertical.
    pub sprawls: bool,
    pub girdle: Option<Girdle>,
    fold: Fold,
    /// The turn about its own chord that brings a drawn knee round to the pole.
    swivel: DQuat,
    /// The turn that lays the riders flat.
    levelling: DQuat,
}

impl Leg {
    /// The leg of `tilde`. Options that it leaves out are those of its `leader`. `unturn` leads to body space.
    pub fn new(rig: &Rig, tilde: &Tilde, leader: &Tilde, unturn: Frame) -> Result<Self> {
        let rest = |joint: JointId| unturn * rig.joints[joint].rest;
        let option = |name: &str| tilde.try_number(name).or_else(|| leader.try_number(name));
        let id = rig.tilde_at(tilde.hub).expect("a hub belongs to its tilde");
        let bones = rig.chain(id).to_vec();
        let refuse = |message: &str, hint: &str| Err(Diagnostic::error(message).at(tilde.span).hint(hint).into());
        let Some((tip, last)) = rig.tip(id).filter(|_| bones.len() >= 2) else {
            return refuse("a leg needs two drawn steps or more", "give it a knee, as `~(leg) F &(60) F` does");
        };
        let foot = unturn * tip.origin;
        let mut points: Vec<DVec3> = bones.iter().map(|&bone| rest(bone).origin).chain([foot]).collect();
        let (hip, length) = (points[0], points.windows(2).map(|pair| pair[0].distance(pair[1])).sum::<f64>());
        if tilde.number("heel") > 0.0 {
            points.pop();
        }
        let ankle = points[points.len() - 1];
        if points.len() < 3 {
            return refuse("a leg with a heel needs three drawn steps or more", "draw a thigh, a shin and a foot");
        }
        if hip.distance(foot).min(hip.distance(ankle)) <= NO_SPAN * length {
            return refuse("this leg ends where it starts", "draw its foot away from its hip");
        }

        let (chord, sprawls) = ((ankle - hip).normalize(), (ankle - hip).xz().length() > SPRAWL * length);
        let aside = |way: DVec3| Some(way.reject_from_normalized(chord)).filter(|way| way.length() > NO_BULGE * length);
        let bulge = aside(points[1..points.len() - 1].iter().map(|&knee| knee - hip).sum());
        let pole = tilde.mark("pole").and_then(|pole| aside(unturn * rig.marks[pole].rest.origin - hip));
        let swivel = bulge.zip(pole).map_or(0.0, |(from, to)| libm::atan2(from.cross(to).dot(chord), from.dot(to)));
        let usual = if sprawls { DVec3::Y } else { DVec3::Z };
        let fold = Fold::new(&points, |joint, along| {
            let side = aside(points[joint] - hip).or(bulge).or(pole).unwrap_or(usual);
            (play(rig, bones[joint], rest(bones[joint]).rotation), side.cross(along).normalize_or(DVec3::X))
        });
        let furthest = option("reach").unwrap_or(REACH) * fold.longest();
        if fold.shortest() >= furthest {
            let limited = bones[1..].iter().any(|&bone| declaration(rig, bone).is_some());
            let hint = if limited { "let its knees bend further" } else { "make its steps more alike in length" };
            return refuse("this leg is too stiff to take a step", hint);
        }
        let lift = if sprawls {
            SPRAWL_LIFT * length
        } else {
            (FOLD_LIFT * (furthest - fold.shortest())).clamp(LEAST_LIFT * length, MOST_LIFT * length)
        };

        // A tilde after the leg's end that places its own hub has a say in how the foot lies, and the leg then has none.
        let places = |id: TildeId| matches!(rig.tildes[id].hub_motion(), Hub::Moves | Hub::Swims);
        let passive = |joint: JointId| !rig.tilde_at(joint).is_some_and(places);
        let rides =
            |&joint: &JointId| tilde.mark("end").is_some() && rig.joints[joint].parent == last && passive(joint);
        let riders: Vec<JointId> = rig.joints_below(id).filter(rides).collect();
        Ok(Self {
            levelling: levelling(rig, id, &riders, unturn, foot, tilde.number("sole")),
            span: tilde.span,
            base: rig.joints[bones[0]].parent,
            mount: rest(rig.joints[bones[0]].parent),
            unmount: rest(rig.joints[bones[0]].parent).inverse().affine(),
            rests: bones.iter().chain(&riders).map(|&joint| rest(joint)).collect(),
            girth: bones[1..]
                .iter()
                .filter_map(|&bone| Some(rig.bone(bone)?.radii().min_element()))
                .fold(0.0, f64::max),
            bones,
            riders,
            hip,
            foot,
            heel: Heel(ankle - foot),
            length,
            nearest: (fold.shortest() + RESERVE * (furthest - fold.shortest())).min(hip.distance(ankle)),
            furthest,
            sole: tilde.number("sole"),
            lift: option("lift").unwrap_or(lift),
            against: tilde.mark("against"),
            sprawls,
            girdle: None,
            fold,
            swivel: DQuat::from_axis_angle(chord, swivel),
        })
    }

    /// Makes it a fore leg or a hind leg of a quadruped.
    pub fn suit_quadruped(&mut self, fore: bool) {
        self.girdle = (!self.sprawls).then_some(if fore { Girdle::Fore } else { Girdle::Hind });
    }

    /// Whether anything shows how its foot lies.
    pub fn has_sole(&self) -> bool {
        self.sole > 0.0 || self.heel.0 != DVec3::ZERO || !self.riders.is_empty()
    }

    /// The span from hip to ankle when it is folded shut.
    pub fn shortest(&self) -> f64 {
        self.fold.shortest()
    }

    /// Whether its last step stands up from its toes, and swings with it.
    pub fn is_digitigrade(&self) -> bool {
        self.girdle.is_some() && self.heel.is_upright()
    }

    /// Where it hangs when `carry` takes it to the world, in a body that leans by `tilt` with the slope of the ground.
    pub fn hang(&self, carry: DAffine3, tilt: DQuat) -> Hip {
        let (turn, point) = (orientation(carry), carry.transform_point3(self.hip));
        let upright = tilt.conjugate() * turn;
        let twist = DVec2::new(upright.w, upright.y).normalize_or(DVec2::X);
        let drawn = turn.conjugate() * carry.transform_vector3(self.foot - self.hip);
        Hip {
            point,
            turn: tilt * DQuat::from_xyzw(0.0, twist.y, 0.0, twist.x),
            yaw: 2.0 * libm::atan2(twist.y, twist.x),
            drawn,
            scale: (drawn.length_squared() / self.foot.distance_squared(self.hip)).sqrt(),
            ..Hip::default()
        }
    }

    /// Where its ankle is in the world, and how its heel is turned. With no heel, the ankle is the foot.
    pub fn ankle(&self, hip: &Hip, foot: &Foot) -> (DVec3, DQuat) {
        if self.heel.0 == DVec3::ZERO {
            (foot.point, foot.turn)
        } else if self.is_digitigrade() {
            self.heel.scaled(hip.scale).leaning(hip.point, foot, -hip.drawn)
        } else {
            self.heel.scaled(hip.scale).ankle(hip.point, foot, self.furthest * hip.scale)
        }
    }

    /// The joints that it drives.
    pub fn joints(&self) -> impl Iterator<Item = JointId> + '_ {
        self.bones.iter().chain(&self.riders).copied()
    }

    /// The hubs of the tildes between its steps.
    pub fn inner_hubs<'a>(&'a self, rig: &'a Rig) -> impl Iterator<Item = JointId> + 'a {
        let below = rig.ancestry(self.bones[self.bones.len() - 1]).take_while(|&joint| joint != self.base);
        below.filter(|&joint| rig.bone(joint).is_none())
    }

    /// Writes the poses of its joints. Those of the riders go before what `earlier` has for them.
    pub fn solve(&self, hip: &Hip, carry: DAffine3, foot: &Foot, earlier: Pose, poses: &mut [Transform]) -> Solution {
        let (solution, total) = self.bend(hip, carry, foot, |index, turn| {
            let rest = self.rests[index].rotation;
            poses[index] = Transform::turn(rest.conjugate() * turn * rest);
        });
        for (index, &rider) in (self.bones.len()..).zip(&self.riders) {
            let level = (orientation(carry) * total).conjugate() * foot.pitched() * self.levelling;
            let level = if foot.slack > 0.0 { level.slerp(DQuat::IDENTITY, foot.slack) } else { level };
            let (rotation, pivot) = (self.rests[index].rotation, self.rests[index].inverse() * self.foot);
            let turn = (rotation.conjugate() * level * rotation).normalize();
            let slide = if pivot.length() > ROUNDING * self.length { pivot - turn * pivot } else { DVec3::ZERO };
            poses[index] = Transform { translation: slide, ..Transform::turn(turn) } * earlier.delta(rider);
        }
        solution
    }

    /// Bends it to a `foot`. Each bone is `turned` against the one before it, in body space. It also gives the
    /// whole turn of the last.
    pub fn bend(
        &self,
        hip: &Hip,
        carry: DAffine3,
        foot: &Foot,
        mut turned: impl FnMut(usize, DQuat),
    ) -> (Solution, DQuat) {
        let ((ankle, heel), back) = (self.ankle(hip, foot), carry.inverse());
        let wanted = back.transform_point3(ankle) - self.hip;
        let goal = self.hanging(wanted, back);
        let depth = self.fold.depth(self.yielding(goal.length()));
        let chord = self.fold.chord(depth);
        let miss = carry.transform_vector3(goal.normalize_or_zero() * chord.length() - wanted);

        let (mut total, mut joint, mut knee) = (DQuat::IDENTITY, self.hip, DVec3::MAX);
        let mut turns = [self.aim(chord, goal)].into_iter().chain(self.fold.turns(depth));
        let body = || orientation(carry);
        for (index, rest) in self.rests[..self.bones.len()].iter().enumerate() {
            if index > 0 {
                joint += total * (rest.origin - self.rests[index - 1].origin);
            }
            let bent = turns.next();
            if index > 0 && bent.is_some() && joint.y < knee.y {
                knee = joint;
            }
            let turn = bent.unwrap_or_else(|| ((body() * total).conjugate() * heel).normalize());
            turned(index, turn);
            total *= turn;
        }
        (Solution { miss, knee: carry.transform_point3(if knee.y < f64::MAX { knee } else { self.hip }) }, total)
    }

    /// A `goal` that is too far below the hip goes straight up, so that the foot leaves the ground and is not dragged.
    /// `back` leads from the world to the leg.
    fn hanging(&self, goal: DVec3, back: DAffine3) -> DVec3 {
        if goal.length_squared() <= self.furthest * self.furthest {
            return goal;
        }
        let up = back.transform_vector3(DVec3::Y).normalize_or(DVec3::Y);
        let (aside, drop) = (goal.reject_from_normalized(up), -goal.dot(up));
        let within = aside.clamp_length_max(if self.sprawls { WIDEST_SPRAWL } else { WIDEST_HANG } * self.furthest);
        let deepest = (self.furthest * self.furthest - within.length_squared()).sqrt();
        if drop > deepest { within - up * deepest } else { goal.clamp_length_max(self.furthest) }
    }

    /// A span that is too long or too short gives way softly, so that the knee neither snaps nor locks.
    fn yielding(&self, span: f64) -> f64 {
        let bound = span.clamp(self.nearest, self.furthest);
        let give = GIVE * if span > bound { self.fold.longest() - bound } else { bound - self.fold.shortest() };
        if span != bound && give > 0.0 { bound + give * libm::tanh((span - bound) / give) } else { bound }
    }

    /// The hip's turn that points the folded leg's `chord` at `goal`.
    fn aim(&self, chord: DVec3, goal: DVec3) -> DQuat {
        let drawn = (self.foot + self.heel.0 - self.hip).normalize();
        let mut yaw = DQuat::IDENTITY;
        if self.sprawls {
            let (out, goal): (DVec2, DVec2) = (drawn.xz().normalize(), goal.xz());
            // A goal under the hip has no bearing, so one that near counts as a little further out.
            yaw = DQuat::from_rotation_y(libm::atan2(goal.perp_dot(out), goal.dot(out).max(LEAST_OUT * self.length)));
        }
        let unfold = DQuat::from_rotation_arc(chord.normalize_or(drawn), drawn);
        DQuat::from_rotation_arc(yaw * drawn, goal.normalize_or(drawn)) * yaw * self.swivel * unfold
    }
}

/// What a `hinge` or a `socket` leaves of a bone's turns, if it rests in this `orientation`.
fn play(rig: &Rig, bone: JointId, orientation: DQuat) -> Play {
    let Some(tilde) = declaration(rig, bone) else { return Play::Cone(f64::INFINITY) };
    let angle = |name| tilde.number(name).to_radians();
    match declared_joint(rig, bone).and_then(|joint| joint.axis()) {
        Some(axis) => Play::Hinge { axis: orientation * axis, low: angle("low"), high: angle("high") },
        None => Play::Cone(angle("cone")),
    }
}
