//! A foot through a leap. It leaves the ground when its leg is open, trails or reaches, and is drawn in on the way.

use std::f64::consts::PI;

use glam::{DVec3, FloatExt, Vec3Swizzles};

use super::foot::{Foot, arc};
use super::leap::{CROUCHED, KICKED, LANDED, Leap, TAKEOFF, TOUCHDOWN, furthest};
use super::stance::{Figure, Print};
use crate::base::space::ease;

/// The share of the landing that is over before a foot that does not lead comes down.
const FOLLOWING: f64 = 0.75;
/// The shares of its time in the air between which a leg swings forwards: a fore leg early, so that it reaches; a hind
/// leg late, so that it trails; and one that must do both.
const FORE_SWING: [f64; 2] = [0.0, 0.75];
const HIND_SWING: [f64; 2] = [0.4, 1.0];
const ONLY_SWING: [f64; 2] = [0.15, 0.9];
/// The share of its range that a leg has open when it is drawn in.
const TUCKED: f64 = 0.3;
/// In leg lengths, the height below which a foot keeps over its print, so that it never scuffs the ground; and the share
/// of its time in the air in which it gets that high at the latest.
const CLEAR: f64 = 0.07;
const CLEARING: f64 = 0.12;
/// In leg lengths, the height from which toes are clear of the ground however they hang.
const SLACK_HEIGHT: f64 = 0.25;
/// Radians by which the toes of a hind foot and of a fore foot trail, and the most for each leg length of height.
const HIND_TRAIL: f64 = 2.2;
const FORE_TRAIL: f64 = 0.9;
const PITCH: f64 = 4.5;

#[derive(Clone, Copy, Default)]
pub struct Tuck {
    /// Before the leap and after it.
    pub prints: [Print; 2],
    /// The seconds into the leap at which it lifts and lands.
    times: [f64; 2],
}

impl Tuck {
    /// A foot that stands.
    pub fn new(print: Print) -> Self {
        Self { prints: [print; 2], times: [0.0; 2] }
    }

    /// Finds when it lifts and lands.
    pub fn time(&mut self, figure: &Figure, leg: usize, leap: &Leap) {
        let stands = |end: usize| {
            let foot = self.prints[end].foot;
            move |time: f64| figure.reaches(leg, leap.body(time), &foot, KICKED.midpoint(1.0))
        };
        let wait = if figure.build.roles[leg].leads { 0.0 } else { FOLLOWING };
        self.times = [
            furthest(leap.time(CROUCHED), leap.time(TAKEOFF), stands(0)),
            furthest(leap.time(LANDED), leap.time(TOUCHDOWN).lerp(leap.time(LANDED), wait), stands(1)),
        ];
    }

    /// Where it stands so many seconds into the leap, or is going.
    pub fn print(&self, time: f64) -> &Print {
        &self.prints[usize::from(time > self.times[0])]
    }

    pub fn foot(&self, figure: &Figure, index: usize, leap: &Leap, time: f64) -> Foot {
        let [lift, land] = self.times;
        if time <= lift || time >= land {
            return self.print(time).foot;
        }
        let (leg, role, length) = (&figure.walker.legs[index], figure.build.roles[index], figure.trunk.lengths[index]);
        let (done, scale, terrain) = ((time - lift) / (land - lift), length / leg.length, figure.terrain);
        let [start, end] = match (role.fore, role.leads) {
            (true, _) => FORE_SWING,
            (_, true) => ONLY_SWING,
            _ => HIND_SWING,
        };
        let swung = ease((done - start) / (end - start));

        // Against the body, the leg goes from the way that it left the ground to the way that it will meet it.
        let hip = figure.trunk.carry(figure.walker, index).transform_point3(leg.hip);
        let [from, to] = [0, 1].map(|end| leap.body(self.times[end]).inverse() * self.prints[end].foot.point - hip);
        let span = from.length().lerp(to.length(), swung);
        let tucked = (leg.nearest.lerp(leg.furthest, TUCKED) + leg.heel.0.length() / 2.0) * scale;
        let span = span.lerp(span.min(tucked), libm::sin(PI * swung).powi(2));
        let way = from.normalize_or_zero().lerp(to.normalize_or_zero(), swung).normalize_or(DVec3::NEG_Y);
        let free = leap.body(time) * (hip + way * span);

        let near = &self.prints[usize::from(done > 0.5)].foot;
        let sole = near.point.y - terrain.height(near.point.xz());
        let least = (CLEAR * length * (done.min(1.0 - done) / CLEARING).min(1.0)).max(leg.lift * scale * arc(done));
        let height = (free.y - terrain.height(free.xz()) - sole).max(least);
        let spot = near.point.xz().lerp(free.xz(), ease(height / (CLEAR * length)));
        let trail = if role.fore { FORE_TRAIL } else { HIND_TRAIL } * (1.0 - swung);
        Foot {
            point: terrain.point(spot) + DVec3::Y * (sole + height),
            turn: self.prints[0].foot.turn.lerp(self.prints[1].foot.turn, ease(done)),
            pitch: trail.min(PITCH * height / length) * leap.forwards.max(0.0),
            slack: ease(height / (SLACK_HEIGHT * length)),
            planted: false,
        }
    }
}
