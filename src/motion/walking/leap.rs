//! A body's way from one stance to the next: a crouch, a kick, a flight, a landing, and a rise to rest.

use glam::{DQuat, DVec2, DVec3, FloatExt};

use super::stance::{Figure, Role, Stance};
use crate::base::bisect::bisect;
use crate::base::space::{Frame, ease};

/// The tangent of the angle at which a leap that has time leaves the ground: 37°.
const LAUNCH: f64 = 0.75;
/// In leg lengths, the lowest arc; and in its own lengths, the highest that a `duty` gets.
const LOWEST_ARC: f64 = 0.12;
const HIGHEST_ARC: f64 = 2.0;
/// In leg lengths, the leap from which the legs open fully and the body pitches fully. The shortest has this share.
const FULL_LEAP: f64 = 1.5;
const LEAST_EFFORT: f64 = 0.25;
/// The most of a leap's length that the kick covers, and the landing.
const ON_THE_GROUND: f64 = 0.3;
/// The shares of their reach that the legs have as they leave the ground, and as they meet it.
pub const KICKED: f64 = 0.99;
const REACHING: f64 = 0.95;
/// Radians by which the nose is up as the body leaves the ground, and down as it lands. Without fore legs to land on,
/// it pitches by this share of that; and no hip goes up or down by more than so many leg lengths.
const NOSE_UP: f64 = 0.4;
const NOSE_DOWN: f64 = 0.45;
const BIPED_PITCH: f64 = 0.6;
const ROCKING: f64 = 0.25;
/// The share of its gain in speed that a body has on average through a kick, which is hardest at its start.
const THRUST: f64 = 0.64;
/// Radians by which the nose dips in a crouch.
const NOSE_DIP: f64 = 0.16;
/// In beats, a crouch that has time, and the rise after a landing.
const CROUCHING: f64 = 0.6;
const RISING: f64 = 0.9;
/// The share of its course's speed that a body keeps on the ground when it has no time to stop, and the share by which
/// a leap must be too slow for all of that.
const BOUNDING: f64 = 0.75;
const RUSHED: f64 = 0.4;
/// The halvings by which a distance or a moment is found.
const HALVINGS: usize = 14;

/// The moments of a leap, as places among its keys.
pub const CROUCHED: usize = 1;
pub const TAKEOFF: usize = 2;
pub const TOUCHDOWN: usize = 3;
pub const LANDED: usize = 4;
const RESTED: usize = 5;

/// The pivot at one moment. Between two, it goes on a cubic, which in flight is a parabola.
#[derive(Clone, Copy, Default)]
struct Key {
    time: f64,
    point: DVec3,
    velocity: DVec3,
    /// Radians by which the nose is down.
    pitch: f64,
}

#[derive(Clone, Copy, Default)]
pub struct Leap {
    keys: [Key; RESTED + 1],
    /// How the body is turned before and after.
    turns: [DQuat; 2],
    pivot: DVec3,
    /// The share of its way that is straight ahead, times its effort.
    pub forwards: f64,
}

/// The time that a leap has.
#[derive(Clone, Copy)]
pub struct Allowance {
    /// Seconds until the next.
    pub period: f64,
    /// The seconds in the air, if the grammar says.
    pub flight: Option<f64>,
    /// The velocity of the course as the next begins.
    pub onward: DVec2,
}

/// The last value from `sure` towards `doubtful` that `holds`.
pub fn furthest(sure: f64, doubtful: f64, holds: impl Fn(f64) -> bool) -> f64 {
    if holds(doubtful) { doubtful } else { bisect(sure, doubtful, HALVINGS, holds) }
}

/// The seconds in which a body flies this far and comes down by this `drop`, if it has time.
pub fn flight(figure: &Figure, distance: f64, drop: f64) -> f64 {
    aloft(figure, ((distance * LAUNCH + drop) / 4.0).max(LOWEST_ARC * figure.trunk.size))
}

/// The seconds in an arc of this height.
fn aloft(figure: &Figure, height: f64) -> f64 {
    (8.0 * height / figure.build.gravity).sqrt()
}

fn frame(point: DVec3, turn: DQuat, pitch: f64, pivot: DVec3) -> Frame {
    let rotation = turn * DQuat::from_rotation_x(pitch);
    Frame { origin: point - rotation * pivot, rotation }
}

impl Leap {
    /// One that is over.
    pub fn still(stance: &Stance, pivot: DVec3) -> Self {
        let key = Key { point: stance.body * pivot, ..Key::default() };
        Self { keys: [key; RESTED + 1], turns: [stance.body.rotation; 2], pivot, forwards: 0.0 }
    }

    /// The leap after this one, between two `stances`. `reaches` tells whether a leg gets to its print in one of them,
    /// from a body and within a share of its reach.
    pub fn next(
        &self,
        figure: &Figure,
        stances: [&Stance; 2],
        allowance: Allowance,
        reaches: impl Fn(usize, usize, Frame, f64) -> bool,
    ) -> Self {
        let (build, size) = (figure.build, figure.trunk.size);
        let rests = stances.map(|stance| stance.body * build.pivot);
        let (way, turns) = (rests[1] - rests[0], stances.map(|stance| stance.body.rotation));
        let (length, heading) = (way.length(), way.normalize_or_zero());
        let effort = (length / (FULL_LEAP * size)).clamp(LEAST_EFFORT, 1.0);
        let forwards = effort * heading.dot(turns[0].lerp(turns[1], 0.5) * DVec3::Z);
        let supple = if build.roles.iter().any(|role| role.fore) { 1.0 } else { BIPED_PITCH };
        let pitch = |most: f64| forwards * (supple * most).min(2.0 * ROCKING * size / build.length);

        let lows = [0, 1].map(|end| rests[end] - stances[end].up() * stances[end].crouch * effort);
        // The body goes out from its crouch along the line of its flight, until the legs that bear it are open.
        let extend = |end: usize, pitch: f64, share: f64, bears: fn(&Role) -> bool| {
            let (up, sign) = (stances[end].up(), if end == 0 { 1.0 } else { -1.0 });
            let along = sign * heading.reject_from_normalized(up);
            let out = |far: f64| lows[end] + up * far * LAUNCH + along * far.min(ON_THE_GROUND * length);
            let holds = |far: f64| {
                let body = frame(out(far), turns[end], pitch, build.pivot);
                build.roles.iter().enumerate().all(|(leg, role)| !bears(role) || reaches(leg, end, body, share))
            };
            Key { point: out(furthest(0.0, 1.5 * effort * size, holds)), pitch, ..Key::default() }
        };
        let mut takeoff = extend(0, -pitch(NOSE_UP), KICKED, |role| role.kicks);
        let mut touchdown = extend(1, pitch(NOSE_DOWN), REACHING, |role| role.leads);

        let (start, span) = (self.keys[RESTED], touchdown.point - takeoff.point);
        let velocities =
            |flight: f64| [1.0, -1.0].map(|sign| span / flight + DVec3::Y * sign * build.gravity * flight / 2.0);
        let contacts = |flight: f64, exit: f64| {
            let [up, down] = velocities(flight).map(DVec3::length);
            [
                takeoff.point.distance(lows[0]) / start.velocity.length().lerp(up, THRUST),
                touchdown.point.distance(lows[1]) / down.midpoint(exit),
            ]
        };
        let drop = (takeoff.point - rests[0]).dot(stances[0].up()) - (touchdown.point - rests[1]).dot(stances[1].up());
        let highest = aloft(figure, HIGHEST_ARC * length.max(size));
        let mut air = allowance.flight.map_or(flight(figure, span.length(), drop), |asked| asked.min(highest));
        let busy = air + contacts(air, 0.0).iter().sum::<f64>();
        let onward = allowance.onward * BOUNDING * ease((busy / allowance.period - 1.0) / RUSHED);
        let exit = DVec3::new(onward.x, 0.0, onward.y).reject_from_normalized(stances[1].up());
        let [mut kick, mut landing] = contacts(air, exit.length());
        // What is asked of the flight holds, and the rest makes way. A body that does not stop uses all its time.
        let fixed = if allowance.flight.is_some() { air } else { 0.0 };
        let fit = (allowance.period - fixed) / (kick + air + landing - fixed);
        if fit < 1.0 || exit != DVec3::ZERO {
            (kick, air, landing) = (kick * fit, fixed + (air - fixed) * fit, landing * fit);
        }
        let spare = (allowance.period - kick - air - landing) / ((CROUCHING + RISING) * build.beat);
        let leisure = if exit == DVec3::ZERO { spare.clamp(0.0, 1.0) } else { 0.0 };
        let crouching = if start.velocity == DVec3::ZERO { leisure } else { 0.0 };

        let crouch = crouching * CROUCHING * build.beat;
        (takeoff.time, touchdown.time) = (crouch + kick, crouch + kick + air);
        [takeoff.velocity, touchdown.velocity] = velocities(air);
        let dip = pitch(NOSE_DIP);
        let low = lows[0] - stances[0].up() * dip.abs() * build.length / 2.0;
        let crouched =
            Key { time: crouch, point: start.point.lerp(low, ease(crouching)), pitch: dip * ease(crouching), ..start };
        let landed = Key { time: touchdown.time + landing, point: lows[1], velocity: exit, pitch: 0.0 };
        let time = landed.time + leisure * RISING * build.beat;
        let rested = Key { time, point: lows[1].lerp(rests[1], ease(leisure)), ..landed };
        let keys = [Key { time: 0.0, ..start }, crouched, takeoff, touchdown, landed, rested];
        Self { keys, turns, pivot: build.pivot, forwards }
    }

    /// The seconds from its start to one of its moments.
    pub fn time(&self, moment: usize) -> f64 {
        self.keys[moment].time
    }

    pub fn duration(&self) -> f64 {
        self.time(RESTED)
    }

    /// The greater of its speeds as it leaves the ground and as it meets it.
    pub fn speed(&self) -> f64 {
        self.keys[TAKEOFF].velocity.length().max(self.keys[TOUCHDOWN].velocity.length())
    }

    /// Whether it runs on into the next, without a stop.
    pub fn bounds(&self) -> bool {
        self.keys[RESTED].velocity != DVec3::ZERO
    }

    /// Makes it end in a stop.
    pub fn brake(&mut self) {
        self.keys[LANDED..].iter_mut().for_each(|key| key.velocity = DVec3::ZERO);
    }

    /// Moves all of it with the ground.
    pub fn raise(&mut self, rise: f64) {
        self.keys.iter_mut().for_each(|key| key.point.y += rise);
    }

    /// The body, so many seconds from its start.
    pub fn body(&self, time: f64) -> Frame {
        let Some(next) = (1..=RESTED).find(|&next| time < self.time(next)) else {
            return frame(self.keys[RESTED].point, self.turns[1], 0.0, self.pivot);
        };
        let (from, to) = (self.keys[next - 1], self.keys[next]);
        let seconds = to.time - from.time;
        let share = (time - from.time) / seconds;
        let lead = (from.velocity * (1.0 - share) - to.velocity * share) * share * (1.0 - share) * seconds;
        let turned = ease((time - self.time(TAKEOFF)) / (self.time(TOUCHDOWN) - self.time(TAKEOFF)));
        let (point, pitch) = (from.point.lerp(to.point, ease(share)) + lead, from.pitch.lerp(to.pitch, ease(share)));
        frame(point, self.turns[0].lerp(self.turns[1], turned), pitch, self.pivot)
    }
}
