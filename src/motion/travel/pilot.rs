//! Takes a body that can only go forwards along its course, or where it is told, and over what is in its way.

use std::f64::consts::FRAC_PI_4;

use glam::{DMat3, DQuat, DVec3, Vec3Swizzles};

use crate::base::diag::Result;
use crate::base::lag;
use crate::base::space::{Frame, angle};
use crate::motion::Tick;
use crate::motion::ground::Ground;
use crate::motion::steering::{Kinematics, Steering};

/// Seconds in which it makes up two thirds of a change of velocity.
const RESPONSE: f64 = 0.4;
/// Radians per second at which any body may turn or roll.
const TURNING: f64 = 3.0;
/// Radians from its heading within which an order is taken, so that it turns round in an arc and does not back up.
const WIDEST_ORDER: f64 = FRAC_PI_4;
/// Seconds in which it makes up two thirds of what a sharp turn has cost it.
const CATCH_UP: f64 = 0.5;
/// The share of its speed that it spends on catching up, and at most on climbing clear of the ground.
const SPARE: f64 = 0.6;
/// In body lengths, a turning circle's radius that is as good as none.
const PIVOT: f64 = 0.01;
/// A step is a jump when it is this many times what the speed allows.
const JUMP: f64 = 3.0;
/// How many body lengths ahead it looks for rising ground, and the seconds within which that is kept.
const LOOK_AHEAD: f64 = 3.0;
const LOOK_AHEAD_TIMES: (f64, f64) = (0.8, 4.0);
/// The places ahead at which it looks, and the lags of its climb that fit in that time.
const LOOKS: u32 = 6;
const LAGS: f64 = 5.0;

/// What a body can do.
#[derive(Clone, Copy)]
pub struct Handling {
    /// Its length in the world.
    pub size: f64,
    /// Its course's mean speed, and the radians per second at which that turns.
    pub speed: f64,
    pub turning: f64,
    /// The radius of its tightest turn.
    pub radius: f64,
    /// How far above the ground it means to stay.
    pub clearance: f64,
}

/// A body in the world.
#[derive(Clone, Copy)]
pub struct State {
    pub place: DVec3,
    pub velocity: DVec3,
    /// Unit vectors, at right angles.
    pub heading: DVec3,
    pub up: DVec3,
}

/// What a body is to follow in one step.
pub struct Guidance<'a> {
    pub course: Kinematics,
    /// The way that the course goes in so many seconds from now.
    pub forecast: &'a dyn Fn(f64) -> Result<DVec3>,
    /// What the body keeps its back towards.
    pub up: DVec3,
    /// What it keeps above.
    pub ground: Ground<'a>,
    pub order: Option<DVec3>,
}

impl<'a> Guidance<'a> {
    pub fn new(tick: &Tick<'a>, course: Kinematics, forecast: &'a dyn Fn(f64) -> Result<DVec3>) -> Self {
        Self { course, forecast, up: DVec3::Y, ground: tick.ground, order: tick.velocity }
    }
}

/// How a step began.
pub enum StepStart {
    First,
    /// From the last state.
    Smooth,
    /// From the last state, after this turn and slide.
    Jump(Frame),
}

/// It is exactly on a course that is smooth and clear of the ground.
#[derive(Clone)]
pub struct Pilot {
    handling: Handling,
    steering: Steering,
    pub state: State,
    /// Where the steering has it, once it has begun.
    goal: Option<Kinematics>,
    /// How far turns that were too sharp have left it from there.
    offset: DVec3,
    /// By how much the goal is too low for the ground ahead.
    shortfall: f64,
    /// That, after one lag and after two. The second is the height that it has climbed.
    climb: [f64; 2],
}

/// The turn that makes a body which faces +Z, with +Y up, face `heading`.
pub fn facing(heading: DVec3, up: DVec3) -> DQuat {
    let left = up.cross(heading).try_normalize().unwrap_or_else(|| heading.any_orthonormal_vector());
    DQuat::from_mat3(&DMat3::from_cols(left, heading.cross(left), heading))
}

impl State {
    pub fn attitude(&self) -> DQuat {
        facing(self.heading, self.up)
    }

    /// Its attitude if it takes only this `share` of its way's slope against `up`.
    pub fn tilted(&self, up: DVec3, share: f64) -> DQuat {
        if share == 1.0 {
            return self.attitude();
        }
        let level = self.up.cross(self.heading).cross(up).normalize_or(self.heading);
        facing(level, up).slerp(self.attitude(), share)
    }

    /// The same body after a `jump`.
    pub fn after(self, jump: Frame) -> Self {
        let [velocity, heading, up] = [self.velocity, self.heading, self.up].map(|way| jump.rotation * way);
        Self { place: jump * self.place, velocity, heading, up }
    }

    /// Its heading, turned by at most so many radians towards `way`. It turns back by its side, and not by a loop.
    fn towards(&self, way: DVec3, most: f64) -> DVec3 {
        let Some(way) = way.try_normalize() else { return self.heading };
        if angle(self.heading, way) <= most {
            return way;
        }
        let (left, behind) = (self.up.cross(self.heading), (-way.dot(self.heading)).max(0.0));
        let side = if way.dot(left) < -1e-9 { -left } else { left };
        let (sin, cos) = libm::sincos(most);
        (self.heading * cos + (way.reject_from_normalized(self.heading) + side * behind).normalize_or(side) * sin)
            .normalize()
    }

    /// Rolls by at most so many radians, to have its back towards `up`.
    fn right_itself(&mut self, up: DVec3, most: f64) {
        let own = facing(self.heading, self.up) * DVec3::Y;
        let roll = libm::atan2(own.cross(up).dot(self.heading), own.dot(up) + 1e-12);
        self.up = DQuat::from_axis_angle(self.heading, roll.clamp(-most, most)) * own;
    }
}

impl Pilot {
    /// It faces `heading` until it moves.
    pub fn new(handling: Handling, heading: DVec3, up: DVec3) -> Self {
        Self {
            handling,
            steering: Steering::new(RESPONSE, SPARE * handling.speed.max(handling.size)),
            state: State { place: DVec3::ZERO, velocity: DVec3::ZERO, heading, up },
            goal: None,
            offset: DVec3::ZERO,
            shortfall: f64::NEG_INFINITY,
            climb: [0.0; 2],
        }
    }

    /// Goes on from where `before` is.
    pub fn take_over(&mut self, before: &Self) {
        self.steering.take_over(Some(&before.steering));
        *self = Self { handling: self.handling, steering: self.steering.clone(), ..*before };
    }

    pub fn is_on_course(&self) -> bool {
        self.steering.is_on_course()
    }

    pub fn step(&mut self, dt: f64, guidance: &Guidance) -> Result<StepStart> {
        let Handling { size, speed, turning, radius, .. } = self.handling;
        let foresight = (LOOK_AHEAD * size / speed).clamp(LOOK_AHEAD_TIMES.0, LOOK_AHEAD_TIMES.1);
        let order = guidance.order.map(|order| {
            let order = self.state.towards(order, WIDEST_ORDER) * order.length();
            order.with_y(order.y.max((self.shortfall / foresight).min(SPARE * order.xz().length())))
        });
        let goal = self.steering.step(dt, guidance.course, order);
        let onset = self.begin(dt, goal);
        self.shortfall = self.look_ahead(goal, foresight, guidance)?;

        let climb_lag = foresight / LAGS;
        let share = if matches!(onset, StepStart::Smooth) { lag::closed(dt, climb_lag) } else { 1.0 };
        lag::cascade(&mut self.climb, self.shortfall.max(0.0), share);
        let spare = SPARE * goal.velocity.length();
        let due = goal.velocity + DVec3::Y * ((self.climb[0] - self.climb[1]) / climb_lag).clamp(-spare, spare);
        let wanted = if order.is_some() { due } else { due - (self.offset / CATCH_UP).clamp_length_max(spare) };

        let (state, rate) = (&mut self.state, TURNING.max(2.0 * turning));
        let [turn, roll] = match onset {
            StepStart::First => [f64::INFINITY; 2],
            _ => [dt * rate.min(wanted.length() / radius.max(PIVOT * size)), dt * rate],
        };
        state.heading = state.towards(wanted, turn);
        state.right_itself(guidance.up, roll);
        state.velocity = state.heading * wanted.length();
        self.offset += (state.velocity - due) * dt;
        state.place = goal.place + self.offset + DVec3::Y * self.climb[1];
        Ok(onset)
    }

    /// Takes the body along with a goal that has jumped.
    fn begin(&mut self, dt: f64, goal: Kinematics) -> StepStart {
        let Some(last) = self.goal.replace(goal) else { return StepStart::First };
        let speed = last.velocity.length().max(goal.velocity.length());
        if goal.place.distance(last.place) <= JUMP * speed * dt + PIVOT * self.handling.size {
            return StepStart::Smooth;
        }
        let [from, to] = [last, goal].map(|progress| progress.velocity.zx());
        let rotation = DQuat::from_rotation_y(libm::atan2(from.perp_dot(to), from.dot(to) + 0.0));
        let jump = Frame { origin: goal.place - goal.velocity * dt - rotation * last.place, rotation };
        self.state = self.state.after(jump);
        self.offset = rotation * self.offset;
        StepStart::Jump(jump)
    }

    /// The most by which the way ahead of `goal` is too low.
    fn look_ahead(&self, goal: Kinematics, seconds: f64, guidance: &Guidance) -> Result<f64> {
        if matches!(guidance.ground, Ground::None) {
            return Ok(f64::NEG_INFINITY);
        }
        (0..=LOOKS).try_fold(f64::NEG_INFINITY, |most, look| {
            let ahead = seconds * f64::from(look) / f64::from(LOOKS);
            let way = match guidance.order {
                Some(_) => goal.velocity.with_y(0.0) * ahead,
                None => (guidance.forecast)(ahead)?,
            };
            let place = goal.place + self.offset + way;
            let floor = guidance.ground.floor(place.xz())?;
            Ok(floor.map_or(most, |floor| most.max(floor + self.handling.clearance - place.y)))
        })
    }
}
