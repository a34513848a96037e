//! The order in which legs step.

use glam::{DVec2, FloatExt, Vec3Swizzles};

use super::foot::progress;
use super::leg::Leg;
use crate::base::diag::{Diagnostic, Result};
use crate::base::space::ease;
use crate::language::rig::Tilde;

/// The speeds, in leg lengths per second, between which a slow duty gives way to a fast one.
const CHANGE: [f64; 2] = [1.0, 1.5];
/// The points of a cycle at which two feet are compared. It is even, so that half a cycle is among them.
const PHASES: usize = 48;
/// The most legs that step one at a time, and the most whose wave runs forwards, as a spider's does.
const FEW_LEGS: usize = 4;
const SEVERAL_LEGS: usize = 10;
/// The legs on a side in one wave of steps, for few legs, for several and for many.
const FEW_WAVE: f64 = 4.0;
const SEVERAL_WAVE: f64 = 3.0;
const MANY_WAVE: f64 = 7.0;
/// Duties at a slow and a fast pace. Two sets of legs need just over a half, so that one is always down; a wave needs
/// enough for a foot to land before its neighbour lifts.
const TWO_SETS_DUTY: [f64; 2] = [0.62, 0.56];
const FEW_DUTY: [f64; 2] = [0.77, 0.7];
const SEVERAL_DUTY: [f64; 2] = [0.72, 0.63];
const MANY_DUTY: [f64; 2] = [0.64, 0.6];
/// Legs that hop under a body that something else carries spend most of their stride in the air.
const HOP_DUTY: [f64; 2] = [0.4, 0.3];
/// In a `walk`, the share of its own turn that a foot is in the air, and the bounds of the duty that this gives.
const WALK_SWING: f64 = 0.9;
const LEAST_WALK_DUTY: f64 = 0.6;
const MOST_WALK_DUTY: f64 = 0.9;

/// When the left fore, the right fore, the left hind and the right hind lift in the rotary gallop of a dog or a cat: the
/// hind pair, and then the fore pair the other way round. They are placed so that none is far from its place in a trot.
const GALLOP: [f64; 4] = [0.2, 0.32, 0.85, 0.75];
/// Midway between the lifts of the hind pair.
pub const GALLOP_HIND: f64 = (GALLOP[2] + GALLOP[3]) / 2.0;

/// The gaits between which four legs choose.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum QuadrupedGait {
    #[default]
    Walk,
    Trot,
    Gallop,
}

/// How the order of the steps depends on speed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GaitSet {
    /// It does not.
    Fixed,
    /// A quadruped that always gallops.
    Gallop,
    /// A quadruped that changes its [`QuadrupedGait`].
    Auto,
}

pub struct Gait {
    pub kind: GaitSet,
    /// Whether all feet leave the ground together.
    pub hops: bool,
    positions: Vec<Position>,
    /// For each leg and each pace, the point of the cycle at which it lifts.
    lifts: Vec<[f64; 3]>,
    /// The share of the cycle that a foot is planted, when it goes slowly and fast.
    duties: [f64; 2],
    /// That share and the distance gone in a cycle, if the grammar says.
    pub duty: Option<f64>,
    pub stride: Option<f64>,
}

/// Where a leg stands among the others.
#[derive(Clone, Copy, Default)]
struct Position {
    /// Its place round the body: from the front, down the left side and up the right.
    round: usize,
    right: bool,
    /// How many legs on its side are in front of it.
    rank: usize,
}

impl Gait {
    /// The gait of `legs`. The options are those of the `leader`, or of the first of `tildes` that has them.
    pub fn new(leader: &Tilde, tildes: &[&Tilde], legs: &[Leg]) -> Result<Self> {
        let all = || [leader].into_iter().chain(tildes.iter().copied());
        let option = |name: &str| all().find_map(|tilde| tilde.try_number(name));
        let (name, asker) = all().find_map(|tilde| Some((tilde.choice("gait")?, tilde))).unwrap_or(("auto", leader));
        let (count, positions) = (legs.len(), positions(legs));
        let paired = 2 * positions.iter().filter(|position| position.right).count() == count;
        let (kind, names) = match (name, count, paired) {
            ("auto", 4, true) => (GaitSet::Auto, ["walk", "trot", "gallop"]),
            ("gallop", 4, true) => (GaitSet::Gallop, [name; 3]),
            ("gallop", ..) => {
                let fault =
                    Diagnostic::error(format!("a gallop needs two legs on each side, and there are {count} in all"));
                return Err(fault.at(asker.span).hint("use `gait=bound` or `gait=hop`").into());
            }
            ("auto", 2 | 6, _) => (GaitSet::Fixed, ["trot"; 3]),
            _ => (GaitSet::Fixed, [name; 3]),
        };
        let lifts = |(&position, tilde): (&Position, &&Tilde)| match tilde.arg("phase") {
            Some(_) => [(-tilde.number("phase")).rem_euclid(1.0); 3],
            None => names.map(|name| lift(name, position, count, paired)),
        };
        let (lifts, asked) = (positions.iter().zip(tildes).map(lifts).collect(), option("duty"));
        let duties = asked.map_or([duty(names[0], count)[0], duty(names[1], count)[1]], |duty| [duty; 2]);
        Ok(Self { kind, hops: name == "hop", positions, lifts, duties, duty: asked, stride: option("stride") })
    }

    /// Whether its strides and its duty follow from its Froude number, as a four-legged mammal's do.
    pub fn is_quadrupedal(&self) -> bool {
        self.kind != GaitSet::Fixed
    }

    pub fn is_fore(&self, leg: usize) -> bool {
        self.positions[leg].rank == 0
    }

    pub fn lift(&self, leg: usize, pace: QuadrupedGait) -> f64 {
        self.lifts[leg][pace as usize]
    }

    /// The duty of a fixed gait, at a speed in leg lengths per second.
    pub fn duty_at(&self, speed: f64) -> f64 {
        self.duties[0].lerp(self.duties[1], ease((speed - CHANGE[0]) / (CHANGE[1] - CHANGE[0])))
    }

    /// The most by which one foot gains on the foot in front of it, as a share of the distance that a stance covers.
    pub fn gain(&self, behind: usize, in_front: usize) -> f64 {
        let gain = |(pace, cycle): (QuadrupedGait, f64)| {
            let duty = self.duties[pace as usize];
            let place = |leg: usize| {
                let phase = (cycle - self.lift(leg, pace)).rem_euclid(1.0);
                (progress(phase / (1.0 - duty)) - phase) / duty
            };
            place(behind) - place(in_front)
        };
        let moments = (0..PHASES).flat_map(|step| {
            [QuadrupedGait::Walk, QuadrupedGait::Trot].map(|pace| (pace, step as f64 / PHASES as f64))
        });
        moments.map(gain).fold(0.0, f64::max)
    }
}

fn positions(legs: &[Leg]) -> Vec<Position> {
    // Between hip and foot, so that neither a shared hip nor gathered feet leave the order in doubt.
    let spots: Vec<DVec2> = legs.iter().map(|leg| (leg.hip + leg.foot).xz() / 2.0).collect();
    let center = spots.iter().sum::<DVec2>() / spots.len() as f64;
    let key = |leg: usize| {
        let (offset, hair) = (spots[leg] - center, 1e-6 * legs[leg].length);
        let right = offset.x < -hair || (offset.x < hair && offset.y < 0.0);
        (right, if right { offset.y } else { -offset.y })
    };
    let mut order: Vec<usize> = (0..legs.len()).collect();
    order.sort_by(|&a, &b| key(a).0.cmp(&key(b).0).then(key(a).1.total_cmp(&key(b).1)));
    let mut positions = vec![Position::default(); legs.len()];
    for (round, &leg) in order.iter().enumerate() {
        let right = key(leg).0;
        positions[leg] = Position { round, right, rank: if right { legs.len() - 1 - round } else { round } };
    }
    positions
}

/// The point of the cycle at which a leg lifts, in the gait of this name.
fn lift(name: &str, position: Position, count: usize, paired: bool) -> f64 {
    let (side, rank) = (f64::from(position.right) / 2.0, position.rank as f64);
    let cycles = match name {
        "hop" => 0.0,
        "gallop" => GALLOP[2 * position.rank + usize::from(position.right)],
        "pace" => side,
        "bound" => rank / 2.0,
        "trot" | "tripod" => position.round as f64 / 2.0,
        // With no two sides, each step falls nearly across the body from the last.
        _ if !paired && count < SEVERAL_LEGS => (position.round * ((count - 1) / 2).max(1)) as f64 / count as f64,
        "walk" => side - rank / count as f64,
        _ if count <= FEW_LEGS => side - rank / FEW_WAVE,
        _ if count <= SEVERAL_LEGS => side - rank / SEVERAL_WAVE,
        // Many legs stand close, so the wave runs backwards: each foot waits for the one in front to make room.
        _ => side + rank / MANY_WAVE,
    };
    cycles.rem_euclid(1.0)
}

fn duty(name: &str, count: usize) -> [f64; 2] {
    match name {
        "hop" => HOP_DUTY,
        "gallop" | "pace" | "bound" | "trot" | "tripod" => TWO_SETS_DUTY,
        "walk" => [(1.0 - WALK_SWING / count as f64).clamp(LEAST_WALK_DUTY, MOST_WALK_DUTY); 2],
        _ if count <= FEW_LEGS => FEW_DUTY,
        _ if count <= SEVERAL_LEGS => SEVERAL_DUTY,
        _ => MANY_DUTY,
    }
}
