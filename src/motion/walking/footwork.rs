//! One foot from moment to moment. It lifts when its turn comes, or sooner if it would otherwise be dragged.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::foot::Foot;
use super::footfall::{Footfall, passing};
use super::forecast::Forecast;
use super::hip::Hip;
use super::leg::Leg;
use super::navigator::STANDING;
use super::rhythm::{Rhythm, TWIST};
use super::swing::Swing;
use super::terrain::Terrain;
use super::timing::Timing;
use super::workspace::{Borders, Disc, outside_hip};
use crate::base::space::short_way;

/// The share of the line through its workspace that a stance uses, for a sprawling leg and for an upright one. The rest
/// is for turns and slopes.
const SPRAWL_USE: f64 = 0.83;
const UPRIGHT_USE: f64 = 0.9;
/// In leg lengths, the bounds of that line, which keep a cramped leg from buzzing and a low one from doing the splits.
const SHORTEST_LINE: f64 = 0.06;
const LONGEST_LINE: f64 = 1.15;
/// The most seconds for which a stance is planned.
const HORIZON: f64 = 4.0;
/// In leg lengths, how far out of its workspace a foot may be before the cycle hurries. It lifts out of turn if it is so
/// far over a border, or so far beyond the disc that it reaches.
const LEEWAY: f64 = 0.015;
const TRESPASS: f64 = 0.03;
const OVERREACH: f64 = 0.05;
/// In leg lengths, how far from under its hip an upright foot that is out of reach may hang.
const HANGING: f64 = 0.2;
/// Seconds that a foot needs to get off the ground.
const TAKING_OFF: f64 = 0.025;
/// In leg lengths, how far from home the feet of a body that stands may be.
const ASTRIDE: f64 = 0.15;
/// A step is only a sway if it is under so many leg lengths and under this share of a stride, and turns the foot by
/// less than so many radians.
const SWAY: f64 = 0.11;
const SWAY_SHARE: f64 = 0.6;
const SWAY_TWIST: f64 = TWIST / 3.0;
/// In leg lengths, the shortest step that is worth taking out of turn.
const WORTHWHILE: f64 = 0.04;
/// A step out of turn takes the place of the foot's own if that is due within so many cycles. Otherwise it lasts no more
/// than so many seconds.
const NEARLY_DUE: f64 = 0.45;
const EXTRA_SWING: f64 = 0.25;
/// In leg lengths, the change of forecast at which a footfall is found again, and the share of a swing until which.
const SURPRISE: f64 = 0.025;
const COMMITTED: f64 = 0.8;
/// The cycles by which a foot's turn moves in one cycle, as the gait changes.
const SHIFTING: f64 = 0.16;
/// By what share of its lift a foot swings higher in a trot, and again in a gallop.
const TROT_LIFT: f64 = 0.35;
const GALLOP_LIFT: f64 = 0.9;

/// What every foot goes by in one step.
#[derive(Clone, Copy)]
pub struct FootInputs<'a> {
    pub forecast: Forecast<'a>,
    pub rhythm: &'a Rhythm,
    /// With the present sample, if the cycle is prescribed.
    pub timing: Option<(&'a Timing, f64)>,
    /// The least and the most to which the body can rise.
    pub rises: [f64; 2],
}

#[derive(Clone, Copy, Default)]
pub struct Footwork {
    pub foot: Foot,
    /// Where it stands or is going, and how it lies there.
    pub footfall: Footfall,
    print: Foot,
    swing: Option<Swing>,
    /// The cycle at which it next lifts, and the point of a cycle that this stands for in the gait.
    due: f64,
    phase: f64,
    borders: Borders,
    /// Where its home was expected at the start and the end of the coming stance.
    expected: [DVec2; 2],
}

impl FootInputs<'_> {
    fn leg(&self, index: usize) -> (&Leg, &Hip) {
        (&self.forecast.around.walker.legs[index], &self.forecast.hips[index])
    }

    /// The seconds in which so many `cycles` will go.
    fn seconds(&self, cycles: f64) -> f64 {
        let seconds =
            self.timing.map_or(cycles / self.rhythm.steady, |(timing, sample)| timing.seconds(sample, cycles));
        if seconds.is_nan() { 0.0 } else { seconds.clamp(-HORIZON, HORIZON) }
    }
}

impl Footwork {
    /// A foot that stands at home.
    pub fn at_home(forecast: &Forecast, index: usize) -> Self {
        let mut own = Self::default();
        own.survey(forecast, index);
        own.go_for(Footfall::new(forecast, index, &own.borders, [0.0; 2]), forecast, index);
        Self { foot: own.print, ..own }
    }

    /// Puts it where it would be if the body had been going like this for some time.
    pub fn join(&mut self, cue: &FootInputs, index: usize) {
        let (rhythm, (leg, hip)) = (cue.rhythm, cue.leg(index));
        self.phase = cue.forecast.around.walker.gait.lift(index, rhythm.pace);
        // A foot whose turn is now has yet to lift, so that none is in the air as a body sets off.
        let wait = (self.phase - rhythm.cycle).rem_euclid(1.0);
        self.due = rhythm.cycle + wait;
        if rhythm.speed < STANDING || rhythm.cadence <= 0.0 {
            return;
        }
        let mut swing = Swing::new(&self.foot, 1.0 - rhythm.duty, rhythm.longest_swing);
        let (period, flight) = (1.0 / rhythm.cadence, 1.0 / swing.rate(rhythm.cadence));
        let stance = |lift: f64| {
            let times = [lift - period + flight, lift].map(|time| time.clamp(-HORIZON, HORIZON));
            Footfall::new(&cue.forecast, index, &self.borders, times)
        };
        let (before, next, aloft) = (stance((wait - 1.0) * period), stance(wait * period), (1.0 - wait) * period);
        if aloft < flight {
            swing = Swing::new(&before.foot(leg, hip.scale, cue.forecast.around.terrain), swing.cycles, swing.longest);
            self.set_off(swing, next, cue, index);
            self.fly(aloft / flight, cue, index, cue.forecast.around.terrain);
        } else {
            self.go_for(next, &cue.forecast, index);
            self.foot = self.print;
        }
    }

    fn survey(&mut self, forecast: &Forecast, index: usize) {
        let (walker, hips) = (forecast.around.walker, forecast.hips);
        self.borders = Borders::new(&walker.legs[index], &hips[index], &walker.neighbours[index], hips);
    }

    fn go_for(&mut self, footfall: Footfall, forecast: &Forecast, index: usize) {
        let (leg, hip) = (&forecast.around.walker.legs[index], &forecast.hips[index]);
        (self.footfall, self.print) = (footfall, footfall.foot(leg, hip.scale, forecast.around.terrain));
    }

    /// Keeps its print on a ground that has changed.
    pub fn feel(&mut self, terrain: &Terrain) {
        let rise = DVec3::Y * (terrain.height(self.footfall.contact.xz()) - self.footfall.contact.y);
        self.footfall.contact += rise;
        self.print.point += rise;
        self.foot.point += rise;
        self.swing.iter_mut().for_each(|swing| swing.raise(rise));
    }

    /// The distance that a stance may cover, along the way that its home goes.
    pub fn room(&self, leg: &Leg, hip: &Hip) -> f64 {
        let (disc, way) = (self.footfall.disc, hip.along(hip.velocity).normalize_or(DVec2::Y));
        let (home, length) = (disc.home(hip), leg.length * hip.scale);
        let [ahead, behind] = self.borders.runs(home, way, 0.0);
        let line = ahead.min(disc.run(home, way)) + behind.min(disc.run(home, -way));
        line.clamp(SHORTEST_LINE * length, LONGEST_LINE * length) * if leg.sprawls { SPRAWL_USE } else { UPRIGHT_USE }
    }

    /// The cadence at which its turn comes before it runs out of room, or before the body comes to a `stop` in so many
    /// seconds, so far on, and leaves it astride.
    pub fn urgency(&self, leg: &Leg, hip: &Hip, cycle: f64, stop: Option<(f64, DVec2)>) -> f64 {
        let velocity = hip.along(hip.velocity);
        let Some(way) = velocity.try_normalize().filter(|_| self.swing.is_none()) else { return 0.0 };
        let (spot, length, disc) = (hip.local(self.footfall.contact).xz(), leg.length * hip.scale, self.footfall.disc);
        let left = self.borders.runs(spot, way, LEEWAY * length)[1].min(disc.run(spot, -way) + LEEWAY * length);
        let astride =
            |&(_, moved): &(f64, DVec2)| (spot - hip.along(moved)).distance(disc.home(hip)) > ASTRIDE * length;
        let seconds = (left.max(0.0) / velocity.length()).min(stop.filter(astride).map_or(f64::MAX, |stop| stop.0));
        (self.due - cycle) / seconds.max(TAKING_OFF)
    }

    /// How far the body may rise at the next end of a stance, and the seconds until then.
    pub fn headroom(&self, rhythm: &Rhythm) -> (f64, f64) {
        match self.swing {
            Some(swing) => (self.footfall.headroom[0], (1.0 - swing.done) / swing.rate(rhythm.cadence)),
            None => (self.footfall.headroom[1], (self.due - rhythm.cycle) / rhythm.cadence.max(f64::MIN_POSITIVE)),
        }
    }

    /// How far the body may rise over its print in so many `seconds`, if the hip goes on as it is going.
    pub fn headroom_in(&self, leg: &Leg, hip: &Hip, seconds: f64) -> Option<f64> {
        let hip = hip.after(seconds);
        hip.rise_to(leg.ankle(&hip, &self.print).0, leg.furthest * hip.scale)
    }

    /// Goes on by a step in which so many `cycles` went. It may shuffle home if the other feet are `still`.
    pub fn step(&mut self, cue: &FootInputs, index: usize, cycles: f64, still: bool, terrain: &Terrain) {
        let (rhythm, dt) = (cue.rhythm, cue.forecast.around.tick.dt);
        let lag = cue.forecast.around.walker.gait.lift(index, rhythm.pace) - self.phase;
        let shift = (lag - lag.round()).clamp(-SHIFTING * cycles, SHIFTING * cycles);
        (self.phase, self.due) = (self.phase + shift, self.due + shift);

        if let Some(swing) = self.swing {
            let share = dt * swing.rate(rhythm.cadence);
            if swing.done + share < COMMITTED {
                self.reconsider(swing, share, cue, index);
            }
            return self.fly(share, cue, index, terrain);
        }
        if dt == 0.0 {
            return;
        }
        let (wait, usual) = (self.due - rhythm.cycle, 1.0 - rhythm.duty);
        let swing = |cycles: f64, longest: f64| Swing::new(&self.foot, cycles, longest);
        if wait < 0.0 {
            let swing = swing(usual, rhythm.longest_swing);
            let late = (-wait / rhythm.cadence).min(dt) * swing.rate(rhythm.cadence);
            self.due += (-wait).ceil();
            let footfall = self.plan(&swing, late, cue, index);
            if !self.only_sways(&footfall, cue, index) {
                self.set_off(swing, footfall, cue, index);
                self.fly(late, cue, index, terrain);
            }
            return;
        }
        let dragged = self.is_dragged(cue, index);
        if dragged || self.trespasses(cue, index) || (still && self.is_astride(cue, index)) {
            let (due, replaces) = (self.due, wait < NEARLY_DUE && rhythm.speed > STANDING);
            let swing = if replaces {
                swing(wait + usual, rhythm.longest_swing)
            } else {
                swing(usual.min(wait / 2.0).max(usual / 2.0), EXTRA_SWING)
            };
            self.due += f64::from(replaces);
            let (footfall, (leg, hip)) = (self.plan(&swing, 0.0, cue, index), cue.leg(index));
            let least = if dragged && rhythm.speed > STANDING { 0.0 } else { WORTHWHILE * leg.length * hip.scale };
            if footfall.contact.distance(self.footfall.contact) > least || self.twist(hip) > TWIST {
                self.set_off(swing, footfall, cue, index);
            } else {
                self.due = due;
            }
        }
    }

    fn twist(&self, hip: &Hip) -> f64 {
        short_way(hip.yaw - self.footfall.yaw).abs()
    }

    /// Whether it has left its workspace, or is twisted.
    fn trespasses(&self, cue: &FootInputs, index: usize) -> bool {
        let ((leg, hip), sinks) = (cue.leg(index), cue.forecast.around.walker.course.is_some());
        let (local, length) = (hip.local(self.footfall.contact), leg.length * hip.scale);
        let disc = Disc::new(leg, hip, -local.y, sinks);
        // Feet under the body stand close, and must be gone before they get to a border.
        let (velocity, notice) = (hip.along(hip.velocity), if leg.sprawls { 0.0 } else { TAKING_OFF });
        local.xz().distance(disc.center) - disc.radius > OVERREACH * length
            || self.borders.excess(local.xz() - velocity * notice, velocity) > TRESPASS * length
            || self.twist(hip) > TWIST
    }

    /// Whether the leg is about to be too short for it or too long, whatever the body does.
    fn is_dragged(&self, cue: &FootInputs, index: usize) -> bool {
        let ((leg, hip), around, [lowest, highest]) = (cue.leg(index), cue.forecast.around, cue.rises);
        let (sinks, soon) = (around.walker.course.is_some(), hip.after(around.tick.dt + TAKING_OFF));
        let ankle = soon.local(leg.ankle(&soon, &self.foot).0);
        let span = |rise: f64| (ankle - DVec3::Y * rise).length() / hip.scale;
        // An upright foot that is only too far below hangs, and is none the better for a step.
        let aside = || ankle.xz().length() > HANGING * leg.length * hip.scale;
        let leaves = hip.along(hip.velocity).dot(ankle.xz()) < 0.0 && (leg.sprawls || aside());
        (leaves && span(ankle.y.min(highest).max(lowest)) > leg.furthest) || (sinks && span(highest) < leg.shortest())
    }

    fn is_astride(&self, cue: &FootInputs, index: usize) -> bool {
        let (leg, hip) = cue.leg(index);
        let off = hip.local(self.footfall.contact).xz().distance(self.footfall.disc.home(hip));
        cue.rhythm.speed < STANDING && off > ASTRIDE * leg.length * hip.scale
    }

    /// Whether the foot can stay where it is, and leave out the step to `next`.
    fn only_sways(&self, next: &Footfall, cue: &FootInputs, index: usize) -> bool {
        let (leg, hip) = cue.leg(index);
        let (step, stride) = (next.contact.distance(self.footfall.contact), cue.rhythm.speed / cue.rhythm.steady);
        step < SWAY.min(SWAY_SHARE * stride) * leg.length * hip.scale
            && short_way(next.yaw - self.footfall.yaw).abs() < SWAY_TWIST
    }

    /// The seconds until the start and the end of the stance after a swing, once a further `share` of that is over.
    fn stance(&self, swing: &Swing, share: f64, cue: &FootInputs, index: usize) -> [f64; 2] {
        let (rhythm, left) = (cue.rhythm, 1.0 - swing.done - share);
        let land = match cue.timing {
            Some(_) => cue.seconds(left * swing.cycles).min(left * swing.longest),
            None => left / swing.rate(rhythm.cadence),
        };
        let landed = (land * rhythm.cadence).min(left * swing.cycles);
        let lift = match cue.timing {
            Some(_) => cue.seconds(self.due - rhythm.cycle),
            None => land + cue.seconds(self.due - rhythm.cycle - landed),
        };
        // A body that speeds up will step sooner than its present cadence says.
        let (leg, hip) = cue.leg(index);
        let way = cue.forecast.home(index, lift).distance(cue.forecast.home(index, land));
        [land, land + (lift - land).max(0.0) * (self.room(leg, hip) / UPRIGHT_USE / way).min(1.0)]
    }

    fn plan(&mut self, swing: &Swing, share: f64, cue: &FootInputs, index: usize) -> Footfall {
        self.survey(&cue.forecast, index);
        let times = self.stance(swing, share, cue, index);
        self.expected = times.map(|seconds| cue.forecast.home(index, seconds));
        Footfall::new(&cue.forecast, index, &self.borders, times)
    }

    fn set_off(&mut self, mut swing: Swing, footfall: Footfall, cue: &FootInputs, index: usize) {
        let ((leg, hip), rhythm) = (cue.leg(index), cue.rhythm);
        self.go_for(footfall, &cue.forecast, index);
        let higher = if leg.sprawls { 0.0 } else { TROT_LIFT * rhythm.running + GALLOP_LIFT * rhythm.galloping };
        let lift = leg.lift * hip.scale * (1.0 + higher);
        swing.aim(self.print.point, (leg, hip.scale), lift, cue.forecast.around.terrain);
        (self.swing, self.foot.planted) = (Some(swing), false);
    }

    /// Finds its footfall again if the forecast has changed.
    fn reconsider(&mut self, swing: Swing, share: f64, cue: &FootInputs, index: usize) {
        let ((leg, hip), times) = (cue.leg(index), self.stance(&swing, share, cue, index));
        let surprise = |end: usize| cue.forecast.home(index, times[end]).distance(self.expected[end]);
        // The footfall lies midway, so the far end counts half.
        if surprise(0).max(surprise(1) / 2.0) > SURPRISE * leg.length * hip.scale {
            let footfall = self.plan(&swing, share, cue, index);
            self.set_off(swing, footfall, cue, index);
        }
    }

    fn fly(&mut self, share: f64, cue: &FootInputs, index: usize, terrain: &Terrain) {
        let (leg, hip) = cue.leg(index);
        self.swing = self.swing.filter(|swing| swing.done + share < 1.0);
        let guide = |point: DVec3| {
            let spot = hip.local(point).xz();
            let mut change = outside_hip(leg, hip, spot) - spot;
            if leg.girdle.is_some() {
                // A runner's foot keeps to its own lane, and so passes the other on its side.
                let lane = hip.drawn.x + passing(leg, &cue.forecast, 1.0) * leg.length * hip.scale;
                change.x +=
                    (lane - spot.x) * cue.rhythm.running * hip.along(hip.velocity).normalize_or_zero().y.powi(4);
            }
            hip.turn * DVec3::new(change.x, 0.0, change.y)
        };
        let advance = |swing: &mut Swing| swing.advance(share, (&self.print, guide), (leg, hip.scale), terrain);
        self.foot = self.swing.as_mut().map_or(self.print, advance);
    }
}
