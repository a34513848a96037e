//! Where a walk's hub is and which way it faces, on its course or as it is steered, and where it expects to be.

use glam::{DVec2, DVec3, Vec2Swizzles, Vec3Swizzles};

use super::route::{Cursor, Route, TURNING};
use super::timeline::JUMP;
use super::trunk::Trunk;
use super::walker::Walker;
use crate::base::bisect::bisect;
use crate::base::lag;
use crate::base::space::{ease, short_way};
use crate::motion::Tick;
use crate::motion::steering::{Kinematics, Steering};

/// Seconds in which a steered walker makes up two thirds of a change of velocity.
const RESPONSE: f64 = 0.3;
/// Leg lengths per second by which it goes quicker than its course to get back to it.
const HURRY: f64 = 1.5;
/// Seconds in which it turns by two thirds of a small angle, and in which it gets up to that rate.
const AIMING: f64 = 0.2;
const SPIN_UP: f64 = 0.06;
/// Leg lengths per second at which its outermost foot goes round in a turn, at most.
const WHEELING: f64 = 3.0;
/// Leg lengths per second below which it has no direction to face.
const CREEP: f64 = 0.05;
/// Leg lengths per second below which it stands.
pub const STANDING: f64 = 0.02;
/// Seconds for which a stop is seen coming, and the halvings by which its moment is found.
const NOTICE: f64 = 0.9;
const HALVINGS: usize = 6;

#[derive(Clone)]
pub struct Navigator {
    steering: Steering,
    /// Whether it has always kept to its route, which then foretells exactly where it will be.
    pub on_route: bool,
    pub cursor: Cursor,
    pub spot: DVec2,
    pub velocity: DVec2,
    /// Radians about Y, and per second.
    pub yaw: f64,
    pub spin: f64,
    /// The radians that it has yet to turn, and the most that it turns in a second.
    off_aim: f64,
    agility: f64,
    /// Whether it faces as its formula says, whichever way it goes.
    faced: bool,
    /// The velocity that it is told to have.
    pub order: Option<DVec2>,
    /// How far its course was from the route at the last step, because what carries it was moved.
    offset: Option<DVec2>,
    /// The velocity of that.
    drift: DVec2,
}

impl Navigator {
    /// For legs of this `size`.
    pub fn new(size: f64) -> Self {
        Self {
            steering: Steering::new(RESPONSE, HURRY * size),
            on_route: true,
            cursor: Cursor::default(),
            spot: DVec2::ZERO,
            velocity: DVec2::ZERO,
            yaw: 0.0,
            spin: 0.0,
            off_aim: 0.0,
            agility: 0.0,
            faced: false,
            order: None,
            offset: None,
            drift: DVec2::ZERO,
        }
    }

    /// Goes on from where `before` is, along a new route.
    pub fn take_over(&mut self, before: &Self) {
        *self = Self { on_route: false, offset: None, ..before.clone() };
        self.steering.take_over(Some(&before.steering));
    }

    /// Goes on to the `spot` that the course now has, unless it is steered. It tells whether it has jumped there.
    pub fn step(&mut self, tick: &Tick, walker: &Walker, trunk: &Trunk, route: &Route, spot: DVec2) -> bool {
        let (before, cursor) = (self.cursor, route.locate(tick.time, Some(spot)));
        let (jumped, (tabled, yaw)) = (self.offset.is_some() && route.jumps(before, cursor), route.at(cursor, 0.0));
        let (offset, velocity) = (spot - tabled, route.velocity(cursor, 0.0));
        let on_table = offset.length() <= JUMP * trunk.size + velocity.length() * route.run(cursor).step;
        if let Some(last) = self.offset.replace(offset).filter(|_| tick.dt > 0.0 && !jumped && !on_table) {
            self.drift = self.drift.lerp((offset - last) / tick.dt, (tick.dt / AIMING).min(1.0));
        }
        if on_table {
            self.drift = DVec2::ZERO;
        }
        if jumped && !self.steering.is_on_course() {
            self.steering.sit_out(level(tabled - route.at(before, tick.dt).0));
        }

        let faced = walker.course.as_ref().is_some_and(|course| course.is_faced());
        let wanted = tick.velocity.map(DVec3::xz);
        (self.order, self.faced) = (wanted, faced);
        let order = wanted.map(|wanted| level(self.feasible(wanted, self.yaw, walker.winds)));
        let course = Kinematics { place: level(spot + route.belt * tick.time), velocity: level(velocity + self.drift) };
        let progress = self.steering.step(tick.dt, course, order);
        (self.cursor, self.spot, self.velocity) = (cursor, progress.place.xz(), progress.velocity.xz());
        // Whatever the first step finds, it starts facing as its route has it.
        if self.on_route {
            let step = route.run(cursor).step;
            (self.yaw, self.spin) = (yaw, (route.at(cursor, step).1 - yaw) / step);
        }
        self.on_route &= on_table && wanted.is_none() && self.steering.is_on_course();
        if !self.on_route {
            let way = wanted.unwrap_or(self.velocity);
            let heading = (way.length() > CREEP * trunk.size).then(|| libm::atan2(way.x, way.y));
            let most = if walker.winds && !faced {
                self.velocity.length() / trunk.tightest
            } else {
                WHEELING * trunk.size / trunk.spread
            };
            self.agility = most.min(TURNING);
            self.turn(if faced { Some(yaw) } else { heading }, tick.dt);
        }
        jumped && self.steering.is_on_course()
    }

    /// What it does of a `wanted` velocity while it has this `yaw`. A stiff body slows down to turn, and a long one
    /// goes on round a bend.
    fn feasible(&self, wanted: DVec2, yaw: f64, bends: bool) -> DVec2 {
        let ahead = DVec2::from_angle(yaw).yx();
        match (self.faced, bends) {
            (true, _) => wanted,
            (_, true) => ahead * wanted.length(),
            _ => wanted * ease(ahead.dot(wanted.normalize_or_zero())),
        }
    }

    fn turn(&mut self, aim: Option<f64>, dt: f64) {
        let most = self.agility;
        self.off_aim = aim.map_or(0.0, |aim| short_way(aim - self.yaw));
        self.spin += ((self.off_aim / AIMING).clamp(-most, most) - self.spin) * (dt / SPIN_UP).min(1.0);
        self.yaw = short_way(self.yaw + self.spin * dt);
    }

    /// How far a stiff body expects to have moved and turned in so many `seconds`.
    pub fn ahead(&self, route: &Route, seconds: f64) -> (DVec2, f64) {
        let turned = |seconds: f64| {
            let (most, share) = (self.agility * seconds.abs(), seconds / (AIMING * AIMING + seconds * seconds).sqrt());
            (self.off_aim * share).clamp(-most, most)
        };
        if let Some(order) = self.order {
            let order = self.feasible(order, self.yaw + turned(seconds / 2.0), false);
            let coasting = if seconds > 0.0 { RESPONSE * lag::closed(seconds, RESPONSE) } else { seconds };
            return (order * seconds + (self.velocity - order) * coasting, turned(seconds));
        }
        let (now, then) = (route.at(self.cursor, 0.0), route.at(self.cursor, seconds));
        if self.on_route {
            return (then.0 - now.0, then.1 - now.1);
        }
        let stray = self.velocity - route.velocity(self.cursor, 0.0);
        // Once it goes as its route does, it will turn as that does too.
        let follows = self.faced || stray.length() < self.velocity.length() / 2.0;
        (
            then.0 - now.0 + stray * seconds,
            if follows && self.off_aim.abs() < AIMING * self.agility { then.1 - now.1 } else { turned(seconds) },
        )
    }

    /// The same for a body that cannot think again on the way. It does not count on a stray from its route to last.
    pub fn surely_ahead(&self, route: &Route, seconds: f64) -> (DVec2, f64) {
        let (moved, turned) = self.ahead(route, seconds);
        let strays = !self.on_route && self.order.is_none();
        let stray = if strays { self.velocity - route.velocity(self.cursor, 0.0) } else { DVec2::ZERO };
        (moved - stray * (seconds - RESPONSE * lag::closed(seconds, RESPONSE)), turned)
    }

    /// Moves a body that is under orders.
    pub fn nudge(&mut self, by: DVec2) {
        if self.order.is_some() {
            self.steering.nudge(level(by));
        }
    }

    /// The seconds until a body with legs of this `size` comes to a stop, if its route is about to.
    pub fn stop(&self, route: &Route, size: f64) -> Option<f64> {
        let stands = |seconds: f64| route.velocity(self.cursor, seconds).length() < STANDING * size;
        (self.on_route && stands(NOTICE) && !stands(0.0))
            .then(|| bisect(0.0, NOTICE, HALVINGS, |seconds| !stands(seconds)))
    }
}

fn level(spot: DVec2) -> DVec3 {
    DVec3::new(spot.x, 0.0, spot.y)
}
