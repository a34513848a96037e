//! Pitches a body that is drawn with some feet too far above the others, until they all reach the ground.

use glam::{DAffine3, DQuat, DVec3, Vec3Swizzles};

use super::leg::Leg;

/// The most degrees by which a body is pitched.
const STEEPEST: i32 = 50;
/// In leg lengths, the half stride that a leg must have room for. With less, its foot hangs.
const LEAST_STEP: f64 = 0.15;
/// The same once the body is pitched, which then leaves room for bumps too.
const EASY_STEP: f64 = 0.45;
/// In lengths of the longest leg, the furthest that a body sinks.
const SINKING: f64 = 0.4;

/// A leg as it is drawn, and what takes it to a body that faces +Z.
pub type Mounted<'a> = (&'a Leg, DAffine3);

/// A body's legs, and the points of its underside with the height that each needs.
pub struct Drawn<'a> {
    pub legs: &'a [Mounted<'a>],
    pub bellies: &'a [(DVec3, f64)],
    /// The length of the longest leg.
    pub size: f64,
}

/// From a leg's hip to the ground under its foot, as it is drawn, and its scale.
fn drop_of((leg, carry): &Mounted) -> (DVec3, f64) {
    let scale = leg.hang(*carry, DQuat::IDENTITY).scale;
    (carry.transform_vector3(leg.foot - leg.sole * DVec3::Y - leg.hip), scale)
}

impl Drawn<'_> {
    /// For each leg, how far its foot hangs above the ground in a half stride of this `step`, once the body is
    /// pitched by `turn` and has sunk by at `most` so much.
    fn gaps(&self, turn: DQuat, step: f64, most: f64) -> Vec<f64> {
        let hip = |(leg, carry): &Mounted| (turn * carry.transform_point3(leg.hip)).y;
        // The height of the ground at which a leg has a `span`, with its foot so far `along` from home.
        let ground = |mounted: &Mounted, span: f64, along: f64| {
            let ((drop, scale), leg) = (drop_of(mounted), mounted.0);
            let (ankle, span) = (drop.xz() / scale + leg.heel.0.xz(), span.min(leg.furthest));
            // A foot that is drawn far out comes in.
            let aside = ankle.length_squared().min(0.5 * span * span) + (along * leg.length).powi(2);
            hip(mounted) - ((span * span - aside).max(0.0).sqrt() + leg.heel.0.y + leg.sole) * scale
        };
        let belly =
            self.bellies.iter().map(|&(point, clearance)| (turn * point).y - clearance).fold(f64::MAX, f64::min);
        let drawn = self.legs.iter().map(|leg| hip(leg) + drop_of(leg).0.y).fold(belly, f64::min);
        let folded = self.legs.iter().map(|leg| ground(leg, leg.0.nearest, 0.0)).fold(belly, f64::min);
        let floor = folded.min(drawn + most).max(drawn);
        self.legs.iter().map(|leg| ground(leg, leg.0.furthest, step) - floor).collect()
    }

    /// The least pitch that brings all feet down, and for each leg whether it hangs all the same.
    pub fn trim(&self, stiff: bool) -> (DQuat, Vec<bool>) {
        let hanging = |turn| self.gaps(turn, LEAST_STEP, SINKING * self.size).into_iter().map(|gap| gap > 0.0);
        let mut turn = DQuat::IDENTITY;
        if stiff && hanging(turn).any(|hangs| hangs) {
            let degrees = (1..=STEEPEST).flat_map(|degrees| [degrees, -degrees]);
            let turns = degrees.map(|degrees| DQuat::from_rotation_x(f64::from(degrees).to_radians()));
            let gap = |turn| self.gaps(turn, EASY_STEP, 0.0).into_iter().fold(0.0, f64::max);
            let stands = turns.filter(|&turn| !hanging(turn).any(|hangs| hangs)).map(|turn| (turn, gap(turn)));
            turn = stands.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(turn, |best| best.0);
        }
        (turn, hanging(turn).collect())
    }
}
