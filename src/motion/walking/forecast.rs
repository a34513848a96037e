//! Where a hip will be. It is the truth when baking or on course, and else follows from the present velocity.

use glam::{DAffine3, DQuat, DVec2, DVec3};

use super::carriage::{Carriage, CarriageInputs, feel, stand};
use super::hip::Hip;

/// The most radians by which a turn is expected to go on, if nothing foretells it.
const LONGEST_TURN: f64 = 0.8;

#[derive(Clone, Copy)]
pub struct Forecast<'a> {
    pub around: CarriageInputs<'a>,
    pub carriage: &'a Carriage,
    /// As they are now.
    pub hips: &'a [Hip],
}

impl Forecast<'_> {
    /// How far a stiff body will have moved and turned on its walk.
    fn ahead(&self, seconds: f64) -> Option<(DVec2, f64)> {
        let CarriageInputs { walker, route, navigator, .. } = self.around;
        route.filter(|_| walker.course.is_some() && !walker.bends).map(|route| navigator.ahead(route, seconds))
    }

    /// The hip of a leg that no walk carries, as baking knows it.
    fn foreseen(&self, leg: usize, seconds: f64) -> Option<Hip> {
        let CarriageInputs { tick, walker, route, navigator, .. } = self.around;
        let (clip, route) = tick.foresight.zip(route).filter(|_| walker.course.is_none())?;
        let (leg, known) = (&walker.legs[leg], route.within(navigator.cursor, seconds));
        let beyond = route.at(navigator.cursor, seconds).0 - route.at(navigator.cursor, known).0;
        let moved = beyond + route.belt * (tick.time + known);
        let carry =
            DAffine3::from_translation(DVec3::new(moved.x, 0.0, moved.y)) * clip.world(leg.base, tick.time + known);
        Some(leg.hang(carry * leg.unmount, DQuat::IDENTITY))
    }

    /// How far a home will have moved and turned, if it goes on as it is going.
    fn extrapolated(&self, leg: usize, seconds: f64) -> (DVec2, f64) {
        let turned = (self.hips[leg].spin * seconds).clamp(-LONGEST_TURN, LONGEST_TURN);
        (DVec2::from_angle(-turned / 2.0).rotate(self.hips[leg].velocity * seconds), turned)
    }

    /// About where a leg's home will be. It is quick, since it does not feel the ground.
    pub fn home(&self, leg: usize, seconds: f64) -> DVec2 {
        let (home, spot) = (self.hips[leg].home(), self.around.navigator.spot);
        match self.ahead(seconds) {
            Some((moved, turned)) => spot + moved + DVec2::from_angle(-turned).rotate(home - spot),
            None => {
                self.foreseen(leg, seconds).map_or_else(|| home + self.extrapolated(leg, seconds).0, |hip| hip.home())
            }
        }
    }

    pub fn hip(&self, leg: usize, seconds: f64) -> Hip {
        let CarriageInputs { tick, walker, trunk, route, navigator, terrain } = self.around;
        let now = self.hips[leg];
        if let Some((moved, turned)) = self.ahead(seconds) {
            let (spot, yaw) = (navigator.spot + moved, navigator.yaw + turned);
            let body = stand(trunk, feel(trunk, terrain, spot, yaw), spot, yaw);
            let change = body * self.carriage.body.inverse();
            let Some((clip, route)) = tick.foresight.zip(route) else {
                return Hip {
                    point: change * now.point,
                    turn: change.rotation * now.turn,
                    yaw: now.yaw + turned,
                    ..now
                };
            };
            let (leg, time) = (&walker.legs[leg], tick.time + route.within(navigator.cursor, seconds));
            let carry = change.affine() * self.carriage.hub * clip.relative(tick.tilde.hub, leg.base, time);
            return leg.hang(carry * leg.unmount, body.rotation * DQuat::from_rotation_y(-yaw));
        }
        self.foreseen(leg, seconds).unwrap_or_else(|| {
            let (moved, turned) = self.extrapolated(leg, seconds);
            let (home, turn) = (now.home(), DQuat::from_rotation_y(turned));
            let (from, to) = (terrain.point(home), terrain.point(home + moved));
            Hip { point: to + turn * (now.point - from), turn: turn * now.turn, yaw: now.yaw + turned, ..now }
        })
    }
}
