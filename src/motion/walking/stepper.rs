//! The walker as it runs: one step of its trunk, its cycle, its feet, its height and its legs, in that order.

use std::any::Any;
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec2, DVec3, Vec3Swizzles};

use super::back::Back;
use super::beat::{BEAT, BeatTracker};
use super::carriage::{Carriage, CarriageInputs};
use super::footwork::{FootInputs, Footwork};
use super::forecast::Forecast;
use super::hip::Hip;
use super::hopper::{Hopper, Way};
use super::leg::Solution;
use super::navigator::Navigator;
use super::rhythm::Rhythm;
use super::route::Route;
use super::stance::{Build, Figure};
use super::suspension::{GIVE, GroundSample, HeightBounds, Suspension};
use super::terrain::Terrain;
use super::timing::Timing;
use super::trunk::Trunk;
use super::walker::Walker;
use crate::base::diag::{Error, Result};
use crate::base::space::{Frame, Transform, short_way};
use crate::language::rig::{Gravity, Rig};
use crate::motion::ground::Ground;
use crate::motion::{Context, Controller, Surge, Tick};

/// Seconds over which the velocity of a hip is evened out, and over which it is first taken from the forecast.
const GLANCE: f64 = 0.03;
/// In leg lengths, how far a hip goes in one step if it has been put elsewhere, and has not walked there.
const TELEPORT: f64 = 1.0;
/// The rounds in which a body that is set down finds its height.
const SETTLING_ROUNDS: usize = 4;

/// All that the steppers of one walker share.
pub struct Physique {
    pub walker: Walker,
    pub trunk: Trunk,
    back: Option<Back>,
    build: Option<Build>,
    gravity: f64,
}

#[derive(Clone)]
pub struct Stepper {
    physique: Arc<Physique>,
    /// Live, legs with no walk have none.
    route: Option<Arc<Route>>,
    /// The cycle, if baking has fitted it to a loop.
    timing: Option<Arc<Timing>>,
    /// Whether it has taken a step, and so has somewhere to go on from.
    begun: bool,
    navigator: Navigator,
    carriage: Carriage,
    pub rhythm: Rhythm,
    beat: BeatTracker,
    suspension: Suspension,
    hopper: Option<Hopper>,
    /// For each leg. The hips are as the carriage has them.
    pub hips: Vec<Hip>,
    pub feet: Vec<Footwork>,
    pub solutions: Vec<Solution>,
    /// Under each probe of the underside, and then each knee.
    soundings: Vec<GroundSample>,
    /// For each link of the trunk, its frame in the world with the back flexed.
    frames: Vec<DAffine3>,
    /// A point that was on the ground, by which a change of the ground shows.
    witness: DVec3,
    /// Why the ground had no height in the last step, if it had none.
    pub fault: Option<Error>,
}

impl Physique {
    pub fn new(rig: &Rig, walker: Walker, context: &Context) -> Arc<Self> {
        let trunk = Trunk::new(rig, &walker, context);
        // With no gravity there is no Froude number, and a quadruped steps as it would on Earth.
        let gravity = Some(rig.setting.gravity.0).filter(|&pull| pull > 0.0).unwrap_or(Gravity::default().0);
        let (back, build) = (Back::new(rig, &walker, &trunk), Build::new(rig, &walker, &trunk, gravity));
        Arc::new(Self { back, build, walker, trunk, gravity })
    }

    /// None unless it leaps.
    fn figure<'a>(&'a self, terrain: &'a Terrain<'a>) -> Option<Figure<'a>> {
        Some(Figure { walker: &self.walker, trunk: &self.trunk, build: self.build.as_ref()?, terrain })
    }
}

impl Stepper {
    pub fn new(physique: Arc<Physique>, route: Option<Arc<Route>>, timing: Option<Arc<Timing>>) -> Self {
        let (legs, trunk) = (physique.walker.legs.len(), &physique.trunk);
        Self {
            begun: false,
            navigator: Navigator::new(trunk.size),
            carriage: Carriage::new(trunk),
            rhythm: Rhythm::default(),
            beat: BeatTracker::default(),
            suspension: Suspension::default(),
            hopper: physique.build.as_ref().map(|build| Hopper::new(legs, build)),
            hips: vec![Hip::default(); legs],
            feet: vec![Footwork::default(); legs],
            solutions: vec![Solution::default(); legs],
            soundings: vec![GroundSample::default(); trunk.underside.len() + legs],
            frames: vec![DAffine3::IDENTITY; trunk.links.len()],
            witness: DVec3::ZERO,
            fault: None,
            physique,
            route,
            timing,
        }
    }

    /// Moves on along the route. It tells whether the body has jumped.
    fn navigate(&mut self, tick: &Tick) -> Result<bool> {
        let (Physique { walker, trunk, .. }, Some(route)) = (&*self.physique, &self.route) else { return Ok(false) };
        let Some(course) = &walker.course else {
            self.navigator.cursor = route.locate(tick.time, None);
            return Ok(false);
        };
        let spot = trunk.spot(course, tick.pose.mount(course.tilde.hub).translation, tick.time)?;
        Ok(self.navigator.step(tick, walker, trunk, route, spot.xz()))
    }

    /// Starts afresh on a ground that a program has changed.
    fn watch_ground(&mut self, terrain: &Terrain) {
        let changed = terrain.height(self.witness.xz()) != self.witness.y;
        if changed && self.begun {
            self.carriage.forget();
            self.soundings.fill(GroundSample::default());
            self.feet.iter_mut().for_each(|foot| foot.feel(terrain));
            self.hopper.iter_mut().zip(self.physique.figure(terrain)).for_each(|(hopper, figure)| hopper.feel(&figure));
        }
    }

    /// Moves a hopper on from the route's sample `before`, and gives its body.
    fn leap(&mut self, tick: &Tick, before: f64, fresh: bool, terrain: &Terrain) -> Option<Frame> {
        let (figure, timing) = (self.physique.figure(terrain)?, self.timing.as_deref().map(|timing| (timing, before)));
        let way = Way { dt: tick.dt, route: self.route.as_deref()?, navigator: &mut self.navigator, timing };
        Some(self.hopper.as_mut()?.step(&figure, way, fresh, &mut self.rhythm, &mut self.feet))
    }

    /// Poses the trunk and measures the hips. It tells whether they have been put elsewhere.
    fn carry(&mut self, tick: &Tick, terrain: &Terrain, body: Option<Frame>, poses: &mut [Transform]) -> bool {
        let (Physique { walker, trunk, .. }, route) = (&*self.physique, self.route.as_deref());
        self.carriage.pose(
            CarriageInputs { tick, walker, trunk, route, navigator: &self.navigator, terrain },
            body,
            poses,
        );
        let (mut moved, share) = (false, (tick.dt / GLANCE).min(1.0));
        for ((leg, &base), hip) in walker.legs.iter().zip(&trunk.bases).zip(&mut self.hips) {
            let (joint, last) = (&self.carriage.joints[base], *hip);
            *hip = Hip { velocity: last.velocity, spin: last.spin, ..leg.hang(joint.world * leg.unmount, joint.tilt) };
            let way = hip.home() - last.home();
            moved |= way.length() > TELEPORT * leg.length * hip.scale;
            if tick.dt > 0.0 {
                hip.velocity = last.velocity.lerp(way / tick.dt, share);
                hip.spin += (short_way(hip.yaw - last.yaw) / tick.dt - hip.spin) * share;
            }
        }
        moved
    }

    /// Sets the feet down in mid-stride, as if the body had been going like this for some time.
    fn set_down(&mut self, tick: &Tick, terrain: &Terrain) {
        let (Physique { walker, trunk, gravity, .. }, route) = (&*self.physique, self.route.as_deref());
        let around = CarriageInputs { tick, walker, trunk, route, navigator: &self.navigator, terrain };
        for (leg, &base) in trunk.bases.iter().enumerate() {
            // What a forecast goes by, if it knows no better.
            let bend = DVec2::from_angle(-self.carriage.joints[base].bend);
            (self.hips[leg].velocity, self.hips[leg].spin) =
                (bend.rotate(self.navigator.velocity), self.navigator.spin);
            let forecast = Forecast { around, carriage: &self.carriage, hips: &self.hips };
            let [now, soon] = [0.0, GLANCE].map(|seconds| forecast.hip(leg, seconds));
            self.hips[leg].velocity = (soon.home() - now.home()) / GLANCE;
            self.hips[leg].spin = short_way(soon.yaw - now.yaw) / GLANCE;
        }
        let forecast = Forecast { around, carriage: &self.carriage, hips: &self.hips };
        self.feet.iter_mut().enumerate().for_each(|(leg, foot)| *foot = Footwork::at_home(&forecast, leg));

        let room = |leg: usize| self.feet[leg].room(&walker.legs[leg], &self.hips[leg]);
        self.rhythm = Rhythm::default();
        self.rhythm.suit(walker, &self.hips, room, *gravity, f64::INFINITY);
        let timing = self.timing.as_deref().map(|timing| (timing, self.navigator.cursor.sample));
        (self.rhythm.cycle, self.rhythm.cadence) =
            timing.map_or((0.0, self.rhythm.steady), |(timing, at)| timing.at(at));
        let cue = FootInputs { forecast, rhythm: &self.rhythm, timing, rises: [0.0; 2] };
        self.feet.iter_mut().enumerate().for_each(|(leg, foot)| foot.join(&cue, leg));
        (self.suspension, self.beat) = Default::default();
    }

    /// Turns the cycle from the route's sample `before`, and moves the feet.
    fn stride(&mut self, tick: &Tick, before: f64, [terrain, guess]: [&Terrain; 2]) {
        let (Physique { walker, trunk, gravity, .. }, route) = (&*self.physique, self.route.as_deref());
        let Self { navigator, rhythm, hips, feet, .. } = self;
        rhythm.suit(walker, hips, |leg| feet[leg].room(&walker.legs[leg], &hips[leg]), *gravity, tick.dt);
        let (cycle, timing) = (rhythm.cycle, self.timing.as_deref().map(|timing| (timing, navigator.cursor.sample)));
        if let Some((timing, sample)) = timing {
            rhythm.follow(timing, before, sample);
        } else {
            if let Some((leg, ahead)) = walker.beat(tick.rig, tick.pose).filter(|_| tick.foresight.is_none()) {
                let point = walker.gait.lift(leg, rhythm.pace) - BEAT;
                rhythm.steady = self.beat.cadence(tick.time, ahead, (cycle, point), rhythm.steady);
            }
            let stop = route.and_then(|route| {
                let seconds = navigator.stop(route, trunk.size)?;
                Some((seconds, navigator.ahead(route, seconds).0))
            });
            let urgency = |leg: usize| feet[leg].urgency(&walker.legs[leg], &hips[leg], cycle, stop);
            rhythm.turn(tick.dt, (0..feet.len()).map(urgency).fold(0.0, f64::max), stop.is_some());
        }

        let around = CarriageInputs { tick, walker, trunk, route, navigator, terrain: guess };
        let forecast = Forecast { around, carriage: &self.carriage, hips };
        let cue = FootInputs { forecast, rhythm, timing, rises: self.suspension.range };
        for leg in 0..feet.len() {
            let still = match walker.gait.is_quadrupedal() {
                true => feet.iter().all(|other| other.foot.planted),
                false => walker.neighbours[leg].iter().all(|near| feet[near.leg].foot.planted),
            };
            feet[leg].step(&cue, leg, rhythm.cycle - cycle, still, terrain);
        }
    }

    /// Flexes the back, and gives how far that lifts the hub.
    fn flex(&mut self, tick: &Tick, poses: &mut [Transform]) -> f64 {
        let Physique { walker, trunk, back, .. } = &*self.physique;
        let flexure = back.as_ref().and_then(|back| Some((back, back.flexure(walker, &self.rhythm)?)));
        for (index, (link, joint)) in trunk.links.iter().zip(&self.carriage.joints).enumerate() {
            let Some((back, flexure)) = flexure.filter(|_| self.rhythm.galloping > 0.0) else {
                self.frames[index] = joint.world;
                continue;
            };
            self.frames[index] = link.parent.map_or(joint.world, |parent| self.frames[parent] * joint.local);
            if let Some(slot) = link.driven {
                let turn = Transform::turn(back.turn(flexure, slot));
                (poses[slot], self.frames[index]) = (poses[slot] * turn, self.frames[index] * turn.affine());
            }
        }
        for (slot, &bone) in (1 + walker.spine.len()..).zip(&walker.steadied) {
            let turn = flexure.map_or(DQuat::IDENTITY, |(back, flexure)| back.turn(flexure, slot));
            poses[slot] = tick.pose.delta(bone) * Transform::turn(turn);
        }
        flexure.map_or(0.0, |(_, flexure)| flexure.heave)
    }

    /// Finds the body's rise along `up`, beyond its `heave`, after `dt` more seconds.
    fn balance(&mut self, dt: f64, (up, heave): (DVec3, f64), terrain: &Terrain, knees: bool) {
        let (Physique { walker, trunk, .. }, rise) = (&*self.physique, self.suspension.rise);
        let (mut demands, mut soundings) = (HeightBounds::new(trunk.size), self.soundings.iter_mut());
        for (probe, sounding) in trunk.underside.iter().zip(&mut soundings) {
            let point = self.frames[probe.link].transform_point3(probe.point) + up * (heave + rise);
            demands.belly(point, probe.clearance, rise, sounding, terrain);
        }
        for (index, (leg, sounding)) in walker.legs.iter().zip(soundings).enumerate() {
            let carry = DAffine3::from_translation(up * heave) * self.frames[trunk.bases[index]] * leg.unmount;
            let hip = Hip { point: carry.transform_point3(leg.hip), ..self.hips[index] };
            demands.foot(leg, &hip, carry, &self.feet[index].foot, up);
            let (footwork, (planned, seconds)) = (&self.feet[index], self.feet[index].headroom(&self.rhythm));
            demands.step((planned, seconds));
            // The plan may be out of date, so what is about to happen is looked at again.
            if footwork.foot.planted || seconds < 2.0 * GIVE {
                let soon = if footwork.foot.planted { seconds.min(GIVE) } else { seconds };
                demands.step((footwork.headroom_in(leg, &hip, soon).unwrap_or(planned), soon));
            }
            if knees {
                demands.knee(self.solutions[index].knee, rise, sounding, terrain);
            }
        }
        self.suspension.step(demands, self.rhythm.speed, dt);
    }

    /// Writes the poses of the legs, under a body that is moved by `lift`.
    fn solve(&mut self, tick: &Tick, lift: DVec3, poses: &mut [Transform]) {
        let Physique { walker, trunk, .. } = &*self.physique;
        let mut first = walker.legs_start();
        for (index, leg) in walker.legs.iter().enumerate() {
            let mut carry = self.frames[trunk.bases[index]] * leg.unmount;
            carry.translation += lift;
            let hip = Hip { point: carry.transform_point3(leg.hip), ..self.hips[index] };
            self.solutions[index] = leg.solve(&hip, carry, &self.feet[index].foot, tick.pose, &mut poses[first..]);
            first += leg.joints().count();
        }
    }
}

impl Controller for Stepper {
    fn step(&mut self, tick: &Tick, poses: &mut [Transform]) -> Result<()> {
        // A forecast may look where the body will never go, so what it does not find is no fault.
        let [terrain, guess] = [(); 2].map(|()| Terrain::new(tick.ground, self.carriage.ground()));
        let before = self.navigator.cursor.sample;
        let mut fresh = self.navigate(tick)? || !self.begun;
        if fresh {
            self.carriage.forget();
        } else if tick.foresight.is_none() {
            self.watch_ground(&guess);
        }
        let leaping = self.leap(tick, before, fresh, &guess);
        fresh |= self.carry(tick, &terrain, leaping, poses);
        match leaping {
            Some(_) => {}
            None if fresh => self.set_down(tick, &guess),
            None => self.stride(tick, before, [&terrain, &guess]),
        }

        let heave = self.flex(tick, poses);
        let Physique { walker, trunk, .. } = &*self.physique;
        let (walks, stiff) = (walker.course.is_some(), !walker.bends && !walker.legs.is_empty());
        let (up, leap) = (if stiff { self.carriage.body.rotation * DVec3::Y } else { DVec3::Y }, trunk.leap(tick.pose));
        for round in 0..if fresh { SETTLING_ROUNDS } else { 1 } {
            if walks && leaping.is_none() {
                self.balance(if fresh { f64::INFINITY } else { tick.dt }, (up, heave), &terrain, !fresh || round > 0);
            }
            self.solve(tick, up * (heave + self.suspension.rise), poses);
        }
        if walks {
            let lift = up * (heave + self.suspension.rise) + DVec3::Y * leap;
            poses[0].translation += self.carriage.mount.inverse().transform_vector3(lift);
        }

        if tick.foresight.is_none() {
            self.witness = guess.point(self.hips.first().map_or(self.navigator.spot, Hip::home));
        }
        (self.begun, self.fault) = (true, terrain.fault());
        // A creature that is steered off the edge of the grammar's ground goes on at that level.
        self.fault.clone().filter(|_| matches!(tick.ground, Ground::Supplied(_))).map_or(Ok(()), Err)
    }

    fn take_over(&mut self, before: Option<&dyn Any>) {
        let alike = |before: &&Self| {
            let sizes = |own: &Self| (own.feet.len(), own.frames.len(), own.physique.walker.course.is_some());
            before.begun && sizes(before) == sizes(self)
        };
        let Some(before) = before.and_then(|before| before.downcast_ref::<Self>()).filter(alike) else {
            (self.begun, self.navigator) = (false, Navigator::new(self.physique.trunk.size));
            return;
        };
        self.navigator.take_over(&before.navigator);
        self.carriage.copy(&before.carriage);
        self.hips.copy_from_slice(&before.hips);
        self.feet.copy_from_slice(&before.feet);
        self.solutions.copy_from_slice(&before.solutions);
        self.soundings.fill(GroundSample::default());
        (self.rhythm, self.beat, self.suspension) = (before.rhythm, before.beat, before.suspension);
        self.hopper.iter_mut().zip(&before.hopper).for_each(|(hopper, before)| hopper.copy(before));
        (self.begun, self.witness) = (self.hopper.is_some() == before.hopper.is_some(), before.witness);
        if !self.begun {
            (self.rhythm, self.suspension) = Default::default();
        }
    }

    fn surge(&self) -> Surge {
        self.hopper.as_ref().map_or(Surge::default(), |hopper| hopper.surge)
    }
}
