//! The one cycle that all the legs step to: how fast it turns, and how much of it a foot is planted.
//!
//! A quadruped goes by its Froude number, `v² / g h` for a hip at the height `h`. Mammals of all sizes change gait at
//! about the same values of it (Alexander and Jayes, 1983), and take strides of `2.3 h Fr^0.3` (Alexander, 1976).

use glam::FloatExt;

use super::gait::{GaitSet, QuadrupedGait};
use super::hip::Hip;
use super::timing::Timing;
use super::walker::Walker;
use crate::base::space::ease;

/// The longest that a foot of a walker is in the air, in seconds. A body that stops has all its feet down by then.
pub const SWING: f64 = 0.4;
/// A runner's swing may be longer by so many times `√(h / g)`.
const RUNNING_SWING: f64 = 1.5;
/// Radians by which a body turns over a planted foot.
pub const TWIST: f64 = 0.9;
/// In leg lengths, the stance at one leg length a second, and the shortest one. It grows as the root of the speed.
const NATURAL_STANCE: f64 = 0.72;
const SHORTEST_STANCE: f64 = 0.12;
/// In leg lengths, the shortest stance that a written `stride` gets.
const SHORTEST_ASKED: f64 = 0.02;
/// Alexander's rule: the stride in hip heights at a Froude number of 1, and its exponent.
const ALEXANDER_STRIDE: f64 = 2.3;
const ALEXANDER_POWER: f64 = 0.3;
/// In hip heights, a quadruped's longest stance. Longer strides are made up in the air.
const QUADRUPED_STANCE: f64 = 0.92;
/// The bounds of the duty in a walk, in a trot and in a gallop. Legs that sprawl do not bounce, and trot as they walk.
const WALK_DUTY: [f64; 2] = [0.56, 0.75];
const TROT_DUTY: [f64; 2] = [0.16, 0.5];
const GALLOP_DUTY: [f64; 2] = [0.16, 0.33];
/// The Froude numbers at which a trot and a gallop begin, and the share of those at which they end again.
const TROT_FROM: f64 = 0.4;
const GALLOP_FROM: f64 = 2.5;
const HYSTERESIS: f64 = 0.85;
/// The Froude number below which a gallop that is asked for loses its leaps.
const FULL_GALLOP: f64 = 1.0;
/// The share of a change of pace that is made in a cycle, and at least in a second.
const CHANGE_PER_CYCLE: f64 = 0.7;
const CHANGE_PER_SECOND: f64 = 1.0;
/// The most by which the cycle hurries for a foot that runs out of room, as a factor; the seconds to which that may
/// shorten a swing; and the cycles per second that are always allowed.
const MOST_HURRY: f64 = 2.5;
const BRIEFEST_SWING: f64 = 0.09;
const SHUFFLE: f64 = 1.5;

#[derive(Clone, Copy, Default)]
pub struct Rhythm {
    /// The cycles gone.
    pub cycle: f64,
    /// Cycles per second: as it turns now, and as it would at a steady speed.
    pub cadence: f64,
    pub steady: f64,
    pub duty: f64,
    /// The most seconds in a swing.
    pub longest_swing: f64,
    /// Of the fastest home, in leg lengths per second.
    pub speed: f64,
    pub pace: QuadrupedGait,
    /// How far it has gone from a walk to a run, and from a trot to a gallop, from 0 to 1.
    pub running: f64,
    pub galloping: f64,
}

impl Rhythm {
    /// Finds the steady cadence: as fast as the leg with the least `room` for a stance needs. After an endless `dt`, a
    /// change of pace is complete.
    pub fn suit(&mut self, walker: &Walker, hips: &[Hip], room: impl Fn(usize) -> f64, gravity: f64, dt: f64) {
        let Walker { legs, gait, .. } = walker;
        let length = |leg: usize| legs[leg].length * hips[leg].scale;
        let speed = |leg: usize| hips[leg].along(hips[leg].velocity).length();
        self.speed = (0..legs.len()).map(|leg| speed(leg) / length(leg)).fold(0.0, f64::max);
        (self.duty, self.longest_swing) = (gait.duty_at(self.speed), SWING);
        let mut stride = gait.stride;
        if gait.is_quadrupedal() {
            let height = hips.iter().map(|hip| hip.drawn.length()).sum::<f64>() / hips.len() as f64;
            let mean = (0..legs.len()).map(speed).sum::<f64>() / legs.len() as f64;
            let froude = mean * mean / (gravity * height);
            let natural = ALEXANDER_STRIDE * libm::pow(froude, ALEXANDER_POWER);
            self.change_pace(gait.kind, froude, dt);
            let [walk, trot, gallop] = [WALK_DUTY, TROT_DUTY, GALLOP_DUTY]
                .map(|[least, most]| (QUADRUPED_STANCE / natural).clamp(least, most));
            let trot = if legs[0].sprawls { WALK_DUTY[0] } else { trot };
            self.duty = gait.duty.unwrap_or(walk.lerp(trot.lerp(gallop, self.galloping), self.running));
            self.longest_swing += self.running * RUNNING_SWING * (height / gravity).sqrt();
            stride = stride.or(Some(height * natural.max(SHORTEST_STANCE / self.duty)));
        } else {
            (self.running, self.galloping) = (0.0, 0.0);
        }

        let natural = (NATURAL_STANCE * self.speed.sqrt()).max(SHORTEST_STANCE);
        let cadence = |leg: usize| {
            let (room, length, turning) = (room(leg), length(leg), hips[leg].spin.abs() / TWIST);
            let softly = || 1.0 / ((natural * length).powi(-4) + room.powi(-4)).sqrt().sqrt();
            let stance =
                stride.map_or_else(softly, |stride| (stride * self.duty).max(SHORTEST_ASKED * length).min(room));
            // A swing that ends early leaves more of the cycle to the stance.
            let stances = (speed(leg) / stance).max(turning);
            let longest = if gait.is_quadrupedal() { (speed(leg) / room).max(turning) } else { stances };
            (stances * self.duty).max(longest / (1.0 + longest * self.longest_swing))
        };
        self.steady = (0..legs.len()).map(cadence).fold(0.0, f64::max);
    }

    fn change_pace(&mut self, kind: GaitSet, froude: f64, dt: f64) {
        let passes = |pace: QuadrupedGait, from: f64| froude > from * if self.pace >= pace { HYSTERESIS } else { 1.0 };
        self.pace = match (
            kind == GaitSet::Gallop || passes(QuadrupedGait::Gallop, GALLOP_FROM),
            passes(QuadrupedGait::Trot, TROT_FROM),
        ) {
            (true, _) => QuadrupedGait::Gallop,
            (_, true) => QuadrupedGait::Trot,
            _ => QuadrupedGait::Walk,
        };
        let (running, galloping) = match self.pace {
            QuadrupedGait::Walk => (0.0, 0.0),
            QuadrupedGait::Trot => (1.0, 0.0),
            QuadrupedGait::Gallop => (ease(froude / FULL_GALLOP), ease(froude / FULL_GALLOP)),
        };
        let most = dt * (CHANGE_PER_CYCLE * self.cadence).max(CHANGE_PER_SECOND);
        self.running += (running - self.running).clamp(-most, most);
        self.galloping += (galloping - self.galloping).clamp(-most, most);
    }

    /// Turns freely for `dt` seconds, and quicker if a foot asks for an `urgent` cadence.
    pub fn turn(&mut self, dt: f64, urgent: f64, stopping: bool) {
        let most = (MOST_HURRY * self.steady).max(if stopping { SHUFFLE } else { 0.0 });
        self.cadence = urgent.min(most).min((1.0 - self.duty) / BRIEFEST_SWING).max(self.steady);
        self.cycle += self.cadence * dt;
    }

    /// Turns as `timing` has it between two samples.
    pub fn follow(&mut self, timing: &Timing, from: f64, to: f64) {
        let (gone, cadence) = timing.at(to);
        self.cycle += gone - timing.at(from).0 + if to < from { timing.total() } else { 0.0 };
        self.cadence = cadence;
    }
}
