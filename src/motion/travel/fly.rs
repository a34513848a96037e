//! The `fly` verb: a body that faces along its course, and banks as a balanced turn needs.

use std::any::Any;

use glam::{DAffine3, DQuat, DVec3, Vec3Swizzles};

use super::hull::Hull;
use super::itinerary::Itinerary;
use super::journey::{self, Journey};
use super::pilot::{Handling, Pilot, State, StepStart};
use super::shape::Shape;
use super::spine::{Link, Spine, Trace, Waypoint, bones};
use crate::base::diag::Result;
use crate::base::lag;
use crate::base::space::{Frame, Transform};
use crate::motion::ground::Ground;
use crate::motion::record::Recorder;
use crate::motion::walking::yaw;
use crate::motion::{Context, Controller, Mover, Outcome, Plan, Site, Start, Tick};

pub(super) const MOVER: Mover = Mover { serves: |verb| verb.name == "fly", plan, run, start };

/// Seconds over which a change of bank is spread, and the share of a quick course's duration that this is cut to.
const ROLL_LAG: f64 = 0.08;
const ROLL_SHARE: f64 = 1.0 / 150.0;
/// The least share of its weight that its wings count as carrying, so that it does not turn over at the top of a hill.
const LEAST_LOAD: f64 = 0.25;
/// In body lengths, the radius of a turn that is too wide to bank for where there is no gravity.
const WIDEST_TURN: f64 = 1000.0;
/// In body lengths, the radius of the tightest turn of a body that bends.
const TIGHTEST_BEND: f64 = 0.05;

#[derive(Clone)]
struct Flyer {
    journey: Journey,
    hull: Hull,
    /// From rest space to a body that faces +Z.
    unturn: DQuat,
    /// With `bend`, its chain, the trace that this follows, and the way from its first joint to the hub at rest.
    bending: Option<(Spine, Trace, DVec3)>,
    /// The share of a balanced turn's bank that it takes.
    share: f64,
    /// The share of its course's slope that it takes.
    tilt: f64,
    roll_lag: f64,
    /// That bank in radians, after one lag and after two.
    bank: [f64; 2],
}

fn bends(site: &Site) -> bool {
    site.tilde.number("bend") > 0.0 && site.rig.chain_length(site.id) > 0.0
}

fn plan(site: &Site) -> Result<Plan> {
    journey::plan(site, if bends(site) { site.rig.chain(site.id) } else { &[] })
}

fn run(site: &Site, context: &Context) -> Result<Outcome> {
    let recorder = settled(site, context)?;
    let journey = recorder.controller.journey.clone();
    let timing = context.period.map(|period| (period, journey::steps(context, period)));
    journey::record(site, context, (recorder, &journey), timing)
}

fn start(site: &Site, context: &Context) -> Start {
    Ok(Some(Box::new(settled(site, context)?.controller)))
}

fn settled<'a>(site: &Site<'a>, context: &'a Context<'a>) -> Result<Recorder<'a, Flyer>> {
    let (rest, scale) = (site.rig.joints[site.tilde.hub].rest, journey::scale(site, context));
    let unturn = DQuat::from_rotation_y(-yaw(rest.rotation));
    let body = DAffine3::from_scale_rotation_translation(DVec3::splat(scale), unturn * rest.rotation, DVec3::ZERO);
    let hull = Hull::new(site, &Shape::predicted(site)?, |_| body)?;
    let bending = bends(site).then(|| {
        let bones = bones(site);
        let along = |way: DVec3| scale * (unturn * way).z;
        let sense = bones.iter().map(|bone| along(bone.1)).sum::<f64>().signum();
        let links = bones.iter().map(|&(joint, way)| Link::new(site, joint, (sense * along(way)).max(0.0), unturn));
        let trace = Trace::new(bones.iter().map(|bone| scale * bone.1.length()));
        let to_hub = scale * (rest.origin - site.rig.joints[bones[0].0].rest.origin);
        (Spine { links: links.collect(), forwards: sense > 0.0 }, trace, to_hub)
    });

    let (itinerary, size) = (Itinerary::new(site, context.clock)?, hull.size);
    let (hull, radius) = if bending.is_some() { (hull.flattened(), TIGHTEST_BEND * size) } else { (hull, 0.0) };
    let handling =
        Handling { size, speed: itinerary.speed, turning: itinerary.turning, radius, clearance: hull.clearance() };
    let roll_lag = itinerary.clock.map_or(ROLL_LAG, |clock| ROLL_LAG.min(ROLL_SHARE * clock));
    let journey = Journey::new(itinerary, Pilot::new(handling, DVec3::Z, DVec3::Y), size);
    let run_in = journey.run_in(context.period);
    let [share, tilt] = ["bank", "tilt"].map(|name| site.tilde.number(name));
    let flyer = Flyer { journey, hull, unturn, bending, share, tilt, roll_lag, bank: [0.0; 2] };
    journey::settled(site, context, flyer, run_in)
}

impl Flyer {
    /// The radians to the left at which its wings push straight against its weight and its turn, since it was `before`.
    fn bank(&mut self, tick: &Tick, before: State) -> f64 {
        let now = self.journey.pilot.state;
        if tick.dt > 0.0 {
            let gravity = tick.rig.setting.gravity.0;
            let load = (now.velocity - before.velocity) / tick.dt + DVec3::Y * gravity;
            let least = (LEAST_LOAD * gravity).max(now.velocity.length_squared() / (WIDEST_TURN * self.hull.size));
            let balanced = libm::atan2(load.dot(now.up.cross(now.heading)), load.dot(now.up).max(least));
            lag::cascade(&mut self.bank, self.share * balanced, lag::closed(tick.dt, self.roll_lag));
        }
        // Brown's double smoothing: the second lag shows how far the first is behind a steady roll.
        2.0 * self.bank[0] - self.bank[1]
    }
}

impl Controller for Flyer {
    fn step(&mut self, tick: &Tick, poses: &mut [Transform]) -> Result<()> {
        let (mount, before) = (tick.pose.mount(tick.tilde.hub), self.journey.pilot.state);
        let onset = self.journey.step(tick, mount, DVec3::ONE)?;
        let now = self.journey.pilot.state;
        let bank = self.bank(tick, if matches!(onset, StepStart::Smooth) { before } else { now });
        let mut body =
            Frame { origin: now.place, rotation: now.tilted(DVec3::Y, self.tilt) * DQuat::from_rotation_z(-bank) };
        body.origin.y += self.hull.lift(body, tick.ground)?;

        let mut hub = Frame { rotation: body.rotation * self.unturn, ..body };
        if let Some((spine, trace, to_hub)) = &mut self.bending {
            let front = Waypoint { place: body.origin, up: body.rotation * DVec3::Y };
            match onset {
                StepStart::Smooth => {
                    // Ground that is suddenly elsewhere moves the whole body, and does not kink it.
                    let shove = front.place - trace.front.place - now.velocity * tick.dt;
                    if shove.length() > TIGHTEST_BEND * self.hull.size + now.velocity.length() * tick.dt {
                        trace.jump(Frame { origin: shove, ..Frame::IDENTITY });
                    }
                    trace.extend(front);
                }
                _ => trace.restart(front, now.heading),
            }
            // The trace was clear of the ground as it was laid, but a program's ground may have risen since.
            let depth = self.hull.depth();
            let waypoint = |_, distance| {
                let mut waypoint = trace.behind(distance);
                if let Ground::Supplied(_) = tick.ground {
                    waypoint.place.y = waypoint.place.y.max(tick.ground.height(waypoint.place.xz())? + depth);
                }
                Ok(waypoint)
            };
            hub = spine.lay(now.heading, waypoint, &mut poses[1..])?;
            hub.origin = hub * *to_hub;
        }
        poses[0] = self.journey.hub_pose(tick, mount, hub);
        Ok(())
    }

    fn take_over(&mut self, before: Option<&dyn Any>) {
        let Some(before) = before.and_then(|before| before.downcast_ref::<Self>()) else { return };
        self.journey.take_over(&before.journey);
        self.bank = before.bank;
        let State { place, heading, up, .. } = self.journey.pilot.state;
        match (&mut self.bending, &before.bending) {
            (Some((_, trace, _)), Some((_, known, _))) => trace.take_over(known),
            (Some((_, trace, _)), None) => trace.restart(Waypoint { place, up }, heading),
            (None, _) => {}
        }
    }
}
