//! A foot in the air, on an arc to a footfall that may still move.

use glam::{DQuat, DVec3, Vec3Swizzles};

use super::foot::{Foot, UPRIGHT, arc, progress};
use super::leg::{Girdle, Leg};
use super::terrain::Terrain;
use crate::base::space::ease;

/// The share of its lift by which a foot clears the ground between its footfalls.
const CLEARANCE: f64 = 0.5;
/// The share of its arc that it keeps above the ground wherever it turns out to pass.
const LEAST_CLEARANCE: f64 = 0.25;
/// In leg lengths, the step from which a foot has its full lift; and the share of that which the shortest step has.
const FULL_STEP: f64 = 0.3;
const LEAST_LIFT: f64 = 0.4;
/// In leg lengths, the highest hump that a swing clears. A leg folds no further.
const HIGHEST_HUMP: f64 = 0.5;
/// In leg lengths, the way between two looks for humps; the bounds of their number; and the share of a swing at each end
/// in which the foot is still over its print.
const LOOK_EVERY: f64 = 0.05;
const LOOKS: [f64; 2] = [4.0, 24.0];
const OVER_PRINT: f64 = 0.12;
/// Radians that a toe pitches for each leg length of height, up to so many leg lengths, in a step of at least so many.
const PITCH: f64 = 3.0;
const PITCH_HEIGHT: f64 = 0.15;
const PITCH_STEP: f64 = 0.5;
/// The same radians for the fore paw and the hind paw of an animal on its toes, which fold back until they reach forwards.
const FORE_CURL: f64 = 13.0;
const HIND_CURL: f64 = 4.0;
/// The share of a swing in which its height follows a change of footfall.
const REAIMING: f64 = 0.2;
/// The share of a swing in which the foot takes to being guided, and leaves off.
const GUIDING: f64 = 0.16;

#[derive(Clone, Copy)]
pub struct Swing {
    /// The share of it that is over.
    pub done: f64,
    /// The cycles that it lasts, and the most seconds.
    pub cycles: f64,
    pub longest: f64,
    from: DVec3,
    /// Where the foot is but for its arc, and how it is turned.
    base: DVec3,
    turn: DQuat,
    /// The height of the arc, and what that is to be.
    height: f64,
    wanted: f64,
}

impl Swing {
    pub fn new(from: &Foot, cycles: f64, longest: f64) -> Self {
        Self {
            done: 0.0,
            cycles,
            longest,
            from: from.point,
            base: from.point,
            turn: from.turn,
            height: 0.0,
            wanted: 0.0,
        }
    }

    /// The share of it that passes in a second, at this many cycles per second.
    pub fn rate(&self, cadence: f64) -> f64 {
        (cadence / self.cycles).max(1.0 / self.longest)
    }

    /// Moves all of it with the ground.
    pub fn raise(&mut self, rise: DVec3) {
        (self.from, self.base) = (self.from + rise, self.base + rise);
    }

    /// Makes the arc high enough for the rest of the way `to` a print, for a leg with this `lift`.
    pub fn aim(&mut self, to: DVec3, (leg, scale): (&Leg, f64), lift: f64, terrain: &Terrain) {
        let (length, gone) = (leg.length * scale, progress(self.done));
        let lift = lift * (self.from.distance(to) / (FULL_STEP * length)).clamp(LEAST_LIFT, 1.0);
        let looks = (self.base.distance(to) / (LOOK_EVERY * length)).clamp(LOOKS[0], LOOKS[1]).ceil();
        let first = self.done.max(OVER_PRINT);
        let hump = |look: usize| {
            let swing = first + (1.0 - OVER_PRINT - first).max(0.0) * look as f64 / looks;
            let point = self.base.lerp(to, (progress(swing) - gone) / (1.0 - gone));
            (terrain.height(point.xz()) + leg.sole * scale - point.y) / arc(swing)
        };
        let hump = (0..=looks as usize).map(hump).fold(0.0, f64::max);
        self.wanted = lift.max(hump.min(HIGHEST_HUMP * length) + CLEARANCE * lift);
        if self.done == 0.0 {
            self.height = self.wanted;
        }
    }

    /// The foot when a further `share` of the swing is over, on its way `to` a print. A straight line would
    /// cut inside a bend, so while it is well aloft it goes where `guide` moves it.
    pub fn advance(
        &mut self,
        share: f64,
        (to, guide): (&Foot, impl Fn(DVec3) -> DVec3),
        (leg, scale): (&Leg, f64),
        terrain: &Terrain,
    ) -> Foot {
        let gone = progress(self.done);
        self.done += share;
        let nearer = if gone < 1.0 { (progress(self.done) - gone) / (1.0 - gone) } else { 1.0 };
        (self.base, self.turn) = (self.base.lerp(to.point, nearer), self.turn.lerp(to.turn, nearer));
        self.height += (self.wanted - self.height) * (share / REAIMING).min(1.0);

        let (length, above) = (leg.length * scale, self.height * arc(self.done));
        let mut point = self.base + DVec3::Y * above;
        point += guide(point) * ease((self.done.min(1.0 - self.done) - UPRIGHT) / GUIDING);
        point.y = point.y.max(terrain.height(point.xz()) + LEAST_CLEARANCE * above.min(leg.lift * scale));
        let forwards = ((to.point - self.from).dot(self.turn * DVec3::Z) / (PITCH_STEP * length)).clamp(-1.0, 1.0);
        // The toe trails as the foot leaves, and leads as it comes down.
        let pitch = match leg.girdle.filter(|_| leg.is_digitigrade()) {
            Some(Girdle::Fore) => FORE_CURL * (1.0 - progress(self.done)),
            Some(Girdle::Hind) => HIND_CURL * (1.0 - self.done),
            None => PITCH * (1.0 - 2.0 * self.done),
        };
        Foot { point, turn: self.turn, pitch: pitch * forwards * (above / length).min(PITCH_HEIGHT), ..Foot::default() }
    }
}
