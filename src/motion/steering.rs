//! Where a traveller goes: along its course, or where it is told.

use glam::DVec3;

use crate::base::lag;

/// Seconds in which a traveller that is let go would close the gap to its course, if its speed allowed.
const RETURN: f64 = 1.0;

/// A place and its velocity, in the world.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Kinematics {
    pub place: DVec3,
    pub velocity: DVec3,
}

/// Keeps exactly to a course until it is given an order. When the orders stop it makes its way back.
#[derive(Clone, Debug)]
pub struct Steering {
    /// Seconds in which it makes up two thirds of a change of velocity.
    response: f64,
    /// The most by which it goes quicker than its course to get back to it.
    hurry: f64,
    /// By how much the course has been moved, so that a new clip's course starts where the traveller is.
    shift: Option<DVec3>,
    /// The velocity that is left from the clip before. It dies away, and moves the course on meanwhile.
    coast: DVec3,
    /// How it departs from that course.
    departure: Kinematics,
    now: Option<Kinematics>,
}

impl Steering {
    pub fn new(response: f64, hurry: f64) -> Self {
        Self { response, hurry, shift: None, coast: DVec3::ZERO, departure: Kinematics::default(), now: None }
    }

    /// Goes on from where `before` is, or starts on its course.
    pub fn take_over(&mut self, before: Option<&Self>) {
        *self = Self { now: before.and_then(|before| before.now), ..Self::new(self.response, self.hurry) };
    }

    /// Whether it is exactly on its course as written, so that the course foretells where it will be.
    pub fn is_on_course(&self) -> bool {
        let unmoved = self.coast == DVec3::ZERO && self.shift.is_none_or(|shift| shift == DVec3::ZERO);
        unmoved && self.departure == Kinematics::default()
    }

    /// Lets the course make a `jump` without it.
    pub fn sit_out(&mut self, jump: DVec3) {
        self.shift = self.shift.map(|shift| shift - jump);
    }

    /// Moves it while it is under orders.
    pub fn nudge(&mut self, by: DVec3) {
        self.now.iter_mut().for_each(|now| now.place += by);
    }

    /// Its progress after `dt` more seconds, when the `course` has come so far.
    pub fn step(&mut self, dt: f64, course: Kinematics, order: Option<DVec3>) -> Kinematics {
        let last = self.now.unwrap_or(course);
        if self.shift.is_none() {
            self.coast = last.velocity - course.velocity;
        }
        let (kept, shift) = (lag::kept(dt, self.response), self.shift.get_or_insert(last.place - course.place));
        *shift += self.coast * self.response * (1.0 - kept);
        self.coast *= kept;
        let (place, course) = (course.place + *shift, Kinematics { velocity: course.velocity + self.coast, ..course });
        let approach = |from: Kinematics, wanted: DVec3| {
            let surplus = from.velocity - wanted;
            Kinematics {
                place: from.place + wanted * dt + surplus * self.response * (1.0 - kept),
                velocity: wanted + surplus * kept,
            }
        };
        self.departure = match order {
            Some(order) => {
                let next = approach(last, order);
                Kinematics { place: next.place - place, velocity: next.velocity - course.velocity }
            }
            None => approach(self.departure, (-self.departure.place / RETURN).clamp_length_max(self.hurry)),
        };
        let now =
            Kinematics { place: place + self.departure.place, velocity: course.velocity + self.departure.velocity };
        *self.now.insert(now)
    }
}
