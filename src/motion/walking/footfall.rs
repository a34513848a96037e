//! Where a foot is to stand through its next stance.
//!
//! A footfall is dropped where the foot's home will be halfway through the stance, and is then moved into the foot's
//! workspace as that will be at both ends and in the middle.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::foot::Foot;
use super::forecast::Forecast;
use super::hip::Hip;
use super::leg::{Girdle, Leg};
use super::terrain::Terrain;
use super::workspace::{Borders, Disc};
use crate::motion::ground::standing;

/// The most rounds of moving a footfall to meet its demands, and the move in leg lengths at which it has settled.
const ROUNDS: usize = 5;
const SETTLED: f64 = 2e-3;
/// In leg lengths, how far within its reach a sprawling foot stays. Rising brings it no nearer to its hip, so it must
/// be in reach until it is off the ground.
const SPARE: f64 = 0.025;
/// In leg lengths, the radius of the ground that a foot lies on; and the steepest slope that it takes, which is 45°.
const FOOT_RADIUS: f64 = 0.1;
const STEEPEST: f64 = 1.0;
/// In leg lengths, by how much a running quadruped's hind feet go outside its fore feet, so as to pass them; the share
/// of its way in to the middle that a fore foot goes at most; and the stance from which they do so fully.
const PASSING: f64 = 0.045;
const INMOST: f64 = 0.4;
const PASSING_STANCE: f64 = 0.5;

/// A stance that is to come, or has begun.
#[derive(Clone, Copy, Default)]
pub struct Footfall {
    /// On the ground.
    pub contact: DVec3,
    pub yaw: f64,
    /// How far the body may rise as the foot lands and as it lifts.
    pub headroom: [f64; 2],
    /// What the foot reaches there.
    pub disc: Disc,
}

impl Footfall {
    /// For a stance from and to so many seconds ahead.
    pub fn new(forecast: &Forecast, index: usize, borders: &Borders, [land, lift]: [f64; 2]) -> Self {
        let (walker, terrain) = (forecast.around.walker, forecast.around.terrain);
        let hips = [lift, land.midpoint(lift), land].map(|seconds| forecast.hip(index, seconds));
        let (leg, middle) = (&walker.legs[index], &hips[1]);
        let (length, way) = (leg.length * middle.scale, middle.along(hips[0].home() - hips[2].home()));
        let disc = |hip: &Hip, local: DVec3| {
            let disc = Disc::new(leg, hip, -local.y, walker.course.is_some());
            Disc { radius: disc.radius - if leg.sprawls { SPARE * length } else { 0.0 }, ..disc }
        };

        let under = middle.local(terrain.point(middle.home()));
        let aim = disc(middle, under).home(middle) + DVec2::X * passing(leg, forecast, way.y.abs() / length) * length;
        let mut contact = terrain.point(middle.home() + middle.overhead(aim - under.xz()));
        for _ in 0..ROUNDS {
            let mut point = contact;
            for hip in &hips {
                let local = hip.local(point);
                let change = disc(hip, local).nearest(borders.confine(local.xz(), way)) - local.xz();
                point += hip.turn * DVec3::new(change.x, 0.0, change.y);
            }
            if point.distance(contact) < SETTLED * length {
                break;
            }
            contact = terrain.point(point.xz());
        }

        let headroom = |hip: &Hip| {
            let foot = Foot { point: contact + hip.up() * leg.sole * hip.scale, turn: middle.turn, ..Foot::default() };
            hip.rise_to(leg.ankle(hip, &foot).0, leg.furthest * hip.scale).unwrap_or(0.0)
        };
        let [last, first] = [&hips[0], &hips[2]].map(|hip| disc(hip, hip.local(contact)));
        Self {
            contact,
            yaw: middle.yaw,
            headroom: [&hips[2], &hips[0]].map(headroom),
            disc: Disc { center: first.center.midpoint(last.center), radius: first.radius.midpoint(last.radius) },
        }
    }

    /// The foot of a leg, as it lies there.
    pub fn foot(&self, leg: &Leg, scale: f64, terrain: &Terrain) -> Foot {
        let slope = match leg.has_sole() {
            true => terrain.around(self.contact.xz(), FOOT_RADIUS * leg.length * scale).slope,
            false => DVec2::ZERO,
        };
        let turn = standing(slope.clamp_length_max(STEEPEST), self.yaw);
        Foot { point: self.contact + turn * DVec3::Y * leg.sole * scale, turn, planted: true, ..Foot::default() }
    }
}

/// In leg lengths, how far to the left of its home a foot stands through a `stance` of so many.
pub fn passing(leg: &Leg, forecast: &Forecast, stance: f64) -> f64 {
    let Some(girdle) = leg.girdle else { return 0.0 };
    let legs = &forecast.around.walker.legs;
    let out = (leg.foot.x - legs.iter().map(|leg| leg.foot.x).sum::<f64>() / legs.len() as f64) / leg.length;
    let full = if girdle == Girdle::Hind { PASSING } else { -PASSING.min(INMOST * out.abs()) };
    full * out.signum() * (stance / PASSING_STANCE).min(1.0)
}
