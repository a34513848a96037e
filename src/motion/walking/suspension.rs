//! Lowers a walking body when a foot would not reach, and lifts it when the ground comes too near.

use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};

use super::foot::Foot;
use super::hip::Hip;
use super::leg::Leg;
use super::terrain::Terrain;

/// Seconds by which a body lags behind the height that it wants, and so looks ahead.
pub const GIVE: f64 = 0.1;
/// In leg lengths per second squared, how it sinks towards a step that needs it lower.
const SINKING: f64 = 2.5;
/// The quickest that it moves for its legs, in leg lengths per second and as a share of its speed. A foot that needs more hangs.
const FALLING: f64 = 0.9;
const FALLING_SHARE: f64 = 0.4;
/// Seconds for which a foot may count on that.
const COUNTED_ON: f64 = 0.05;
/// In leg lengths, the furthest that it sinks or rises for its feet.
const FURTHEST: f64 = 0.4;
/// The steepest ground, as a gradient, that is allowed for where it is not felt.
const STEEPEST: f64 = 2.0;
/// In leg lengths, the room above its clearance from which a point need not feel the ground.
const AMPLE: f64 = 0.05;
/// In leg lengths, how far a knee keeps from the ground, and how far a belly may be pressed into it for a foot's sake.
const KNEE_CLEARANCE: f64 = 0.04;
const SQUEEZE: f64 = 0.005;

/// The ground under one point of the body. It is felt again only when it may have come near.
#[derive(Clone, Copy, Default)]
pub struct GroundSample(Option<(DVec2, f64)>);

/// The bounds on a body's rise in one step.
#[derive(Clone, Copy)]
pub struct HeightBounds {
    size: f64,
    /// What the ground, and the feet that are planted, need at once.
    floor: f64,
    fold: f64,
    ceiling: f64,
    /// What the knees need, as soon as the body can.
    kneeling: f64,
    /// What they would like, or will soon need.
    least: f64,
    most: f64,
}

/// How far the whole body is moved up.
#[derive(Clone, Copy, Default)]
pub struct Suspension {
    pub rise: f64,
    speed: f64,
    /// The least and the most that it could have been.
    pub range: [f64; 2],
}

impl GroundSample {
    /// The height of a point above the ground, unless that is surely over `enough`.
    fn height(&mut self, point: DVec3, enough: f64, terrain: &Terrain) -> Option<f64> {
        if self.0.is_some_and(|(spot, ground)| point.y - ground - STEEPEST * spot.distance(point.xz()) > enough) {
            return None;
        }
        Some(point.y - self.0.insert((point.xz(), terrain.height(point.xz()))).1)
    }
}

impl HeightBounds {
    /// None, on a body with legs of this `size`.
    pub fn new(size: f64) -> Self {
        Self {
            size,
            floor: f64::MIN,
            fold: f64::MIN,
            ceiling: f64::MAX,
            kneeling: f64::MIN,
            least: f64::MIN,
            most: f64::MAX,
        }
    }

    /// Of a `point` of the trunk that wants this `clearance`, and is there at this `rise`.
    pub fn belly(&mut self, point: DVec3, clearance: f64, rise: f64, sounding: &mut GroundSample, terrain: &Terrain) {
        let Some(height) = sounding.height(point, clearance + AMPLE * self.size, terrain) else { return };
        self.floor = self.floor.max(rise - height - SQUEEZE * self.size);
        self.least = self.least.max(rise - height + clearance);
    }

    pub fn knee(&mut self, point: DVec3, rise: f64, sounding: &mut GroundSample, terrain: &Terrain) {
        let Some(height) = sounding.height(point, (KNEE_CLEARANCE + AMPLE) * self.size, terrain) else { return };
        self.kneeling = self.kneeling.max((rise - height).min(FURTHEST * self.size));
        self.least = self.least.max((rise - height + KNEE_CLEARANCE * self.size).min(FURTHEST * self.size));
    }

    /// Of a foot, whose leg is taken to the world by `carry` while the body has not risen along `up`.
    pub fn foot(&mut self, leg: &Leg, hip: &Hip, carry: DAffine3, foot: &Foot, up: DVec3) {
        let back = carry.inverse();
        let (offset, up) = (leg.hip - back.transform_point3(leg.ankle(hip, foot).0), back.transform_vector3(up));
        let (square, middle) = (up.length_squared(), offset.dot(up));
        let rise_to = |span: f64| {
            let discriminant = middle * middle - square * (offset.length_squared() - span * span);
            (discriminant > 0.0).then(|| (discriminant.sqrt() - middle) / square)
        };
        self.least = self.least.max(rise_to(leg.nearest).unwrap_or(f64::MIN));
        if foot.planted {
            self.fold = self.fold.max(rise_to(leg.nearest.midpoint(leg.shortest())).unwrap_or(f64::MIN));
            self.ceiling = self.ceiling.min(rise_to(leg.furthest).unwrap_or(f64::MAX));
        }
    }

    /// The least rise that keeps the belly clear of the ground, and folds no leg further than it bears weight.
    pub fn lowest(&self) -> f64 {
        self.least
    }

    /// Of a foot that leaves this `headroom` in so many `seconds`.
    pub fn step(&mut self, (headroom, seconds): (f64, f64)) {
        self.most = self.most.min(headroom + SINKING * self.size * (seconds - GIVE).max(0.0).powi(2) / 2.0);
    }
}

impl Suspension {
    /// Goes on by `dt` seconds, or settles at once if they are endless. A foot may hang, so reach comes last. The
    /// body goes at `pace` leg lengths a second.
    pub fn step(&mut self, demands: HeightBounds, pace: f64, dt: f64) {
        let HeightBounds { size, floor, fold, ceiling, kneeling, least, most } = demands;
        let wanted = least.max(0.0).min(most).min(ceiling).max(-FURTHEST * size).max(floor);
        // A critically damped spring, which is exact for a step of any length.
        let (rate, error) = (2.0 / GIVE, self.rise - wanted);
        let (kept, pull) = (libm::exp(-rate * dt), self.speed + rate * error);
        let (free, speed) = match kept > 0.0 {
            true => (wanted + (error + pull * dt) * kept, (self.speed - rate * pull * dt) * kept),
            false => (wanted, 0.0),
        };
        let falling = (FALLING + FALLING_SHARE * pace) * size;
        let fold = fold.max(kneeling).min(self.rise + falling * dt);
        self.rise = free.min(ceiling).max(fold).max(self.rise - falling * dt).max(-FURTHEST * size).max(floor);
        self.speed = if (self.rise - free) * speed < 0.0 { 0.0 } else { speed };
        let lowest = floor.max(fold).max(-FURTHEST * size).max(self.rise - falling * COUNTED_ON);
        self.range = [lowest, ceiling.min(FURTHEST * size).max(self.rise)];
    }
}
