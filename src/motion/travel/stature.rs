//! The `stature` verb: sizes a figure to the person whose head is tracked live, by what has been seen so far.

use std::any::Any;

use glam::{DVec3, Vec3Swizzles};

use crate::base::diag::Result;
use crate::base::lag::chase;
use crate::base::space::Transform;
use crate::motion::{Controller, Mover, Outcome, Plan, Site, Tick};

pub(super) const MOVER: Mover = Mover {
    serves: |verb| verb.name == "stature",
    plan: |site| Ok(Plan { moves: vec![site.tilde.hub], ..Plan::default() }),
    // There is no input when baking, and a recording has measures of its own.
    run: |_, _| Ok(Outcome::default()),
    start: |site, _| Ok(Some(Box::new(Sizer::new(site)))),
};

/// The least and the greatest size: a small child's and a giant's, against a usual person's.
const SIZES: (f64, f64) = (0.5, 1.5);
/// The cosine of the most that a head tilts while its owner is taken to stand upright: 25°.
const UPRIGHT: f64 = 0.9;
/// The most seconds that a jump lasts. A head that is higher for longer has stood up, and is followed in `RISE` seconds.
const JUMP: f64 = 0.7;
const RISE: f64 = 0.2;
/// The share of its height by which an upright head sinks in a walk or rises on tiptoe, and the seconds over which
/// that is averaged.
const SLOUCH: f64 = 0.05;
const HABIT: f64 = 8.0;
/// Seconds without a head after which the next may be another person's.
const ABSENCE: f64 = 3.0;
/// Seconds in which the figure makes up two thirds of a change of size.
const GROWTH: f64 = 0.1;

#[derive(Clone)]
struct Sizer {
    /// The height of the figure's standing head, as drawn.
    drawn: f64,
    seen: Seen,
}

#[derive(Clone, Copy, Default)]
struct Seen {
    /// The height of the person's standing head.
    level: Option<f64>,
    /// For how many seconds it has been higher than that, and not there at all.
    above: f64,
    absent: f64,
    size: Option<f64>,
}

impl Sizer {
    fn new(site: &Site) -> Self {
        Self { drawn: site.tilde.number("level"), seen: Seen::default() }
    }
}

impl Controller for Sizer {
    fn step(&mut self, tick: &Tick, poses: &mut [Transform]) -> Result<()> {
        let (seen, dt) = (&mut self.seen, tick.dt);
        if let Some(head) = tick.tracked.head {
            let height = head.origin.y - tick.ground.height(head.origin.xz())?;
            let is_upright = (head.rotation * DVec3::Y).y > UPRIGHT;
            let known = seen.level.filter(|_| seen.absent < ABSENCE);
            seen.absent = 0.0;
            seen.above = if known.is_some_and(|level| height > level) { seen.above + dt } else { 0.0 };
            seen.level = match known {
                None => (is_upright || height > self.drawn).then_some(height),
                Some(level) if seen.above > JUMP => Some(chase(level, height, dt, RISE)),
                Some(level) if is_upright && (height - level).abs() < SLOUCH * level => {
                    Some(chase(level, height, dt, HABIT))
                }
                known => known,
            };
        } else {
            seen.absent += dt;
        }
        let wanted = seen.level.map_or(1.0, |level| (level / self.drawn).clamp(SIZES.0, SIZES.1));
        let size = *seen.size.insert(seen.size.map_or(wanted, |size| chase(size, wanted, dt, GROWTH)));
        poses[0] = Transform::swell(DVec3::splat(size));
        Ok(())
    }

    fn take_over(&mut self, before: Option<&dyn Any>) {
        self.seen = before.and_then(|before| before.downcast_ref::<Self>()).map_or_else(Seen::default, |own| own.seen);
    }
}
