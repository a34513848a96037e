//! The `slither` verb: a head that weaves about its course on Hirose's serpenoid curve, and a body in its track.

use std::any::Any;
use std::f64::consts::TAU;

use glam::{DAffine3, DQuat, DVec2, DVec3, Vec3Swizzles};

use super::hull::radii;
use super::itinerary::Itinerary;
use super::journey::{self, Journey};
use super::pilot::{Handling, Pilot, State, StepStart, facing};
use super::shape::{Shape, scale_of};
use super::spine::{Link, Spine, Trace, Waypoint, bones};
use crate::base::diag::{Diagnostic, Result};
use crate::base::lag;
use crate::base::space::Transform;
use crate::motion::ground::Ground;
use crate::motion::record::Recorder;
use crate::motion::{Context, Controller, Drive, Mover, Outcome, Plan, Site, Start, TOLERANCE, Tick};

pub(super) const MOVER: Mover = Mover { serves: |verb| verb.name == "slither", plan, run, start };

/// The radius of the mean line's tightest turn, in body lengths and in half-widths of the weave. In a tighter one the
/// inner bends would fold over.
const TIGHTEST_TURN: f64 = 0.08;
const WEAVES_IN_TURN: f64 = 1.8;
/// The fewest poses in a stride.
const STRIDE_POSES: f64 = 48.0;
/// The places in a stride at which the drawn ground is fitted to its formula.
const STRIDE_CONTACTS: f64 = 8.0;
/// In place, the share by which a stride may change to loop with the other motions.
const STRIDE_SLACK: f64 = 0.1;
/// The sine of the steepest first step, 64°, whose back is the side that faces the sky.
const STEEPEST: f64 = 0.9;
/// The harmonics of a serpenoid that count. At the widest sway the next is 1e-5 of a wavelength.
const HARMONICS: usize = 6;

/// A curve whose heading swings as a sine of the way along it.
#[derive(Clone, Copy)]
struct Serpenoid {
    /// The way along its mean line in one wave.
    stride: f64,
    /// Its own length for each unit of that way.
    detour: f64,
    /// The sine series of its departure from that line: to the left for odd harmonics, and ahead for even ones.
    harmonics: [f64; HARMONICS],
}

impl Serpenoid {
    /// The series is the integral of the Jacobi–Anger expansion of the heading, which swings by `sway` radians.
    fn new(sway: f64, stride: f64) -> Self {
        let detour = 1.0 / libm::j0(sway);
        let harmonics = std::array::from_fn(|index| {
            let order = index as i32 + 1;
            let sign = if order / 2 % 2 == 0 { 1.0 } else { -1.0 };
            sign * 2.0 * libm::jn(order, sway) / f64::from(order) * stride * detour / TAU
        });
        Self { stride, detour, harmonics }
    }

    /// Its point after so many `waves`, beside a `place` on a level mean line.
    fn beside(&self, place: DVec3, heading: DVec3, waves: f64) -> Waypoint {
        let (turn, ways) = (DVec2::from_angle(TAU * waves), [DVec3::Y.cross(heading), heading]);
        let sines = std::iter::successors(Some(turn), |last| Some(last.rotate(turn))).map(|turn| turn.y);
        let terms = self.harmonics.iter().zip(sines).zip(ways.iter().cycle());
        Waypoint { place: place + terms.map(|((size, sine), way)| size * sine * *way).sum::<DVec3>(), up: DVec3::Y }
    }

    fn blend(&mut self, other: &Self, share: f64) {
        let own = self.harmonics.iter_mut().chain([&mut self.stride, &mut self.detour]);
        own.zip(other.harmonics.iter().chain([&other.stride, &other.detour])).for_each(|(a, b)| *a += (b - *a) * share);
    }
}

/// How a joint of the chain lies on the ground.
#[derive(Clone, Copy, Default)]
struct Belly {
    /// How far below the joint it is.
    depth: f64,
    /// Half the length of the links beside the joint.
    span: f64,
    /// For the first, how far the head reaches ahead of it.
    nose: f64,
}

#[derive(Clone)]
struct Snake {
    journey: Journey,
    spine: Spine,
    /// For each joint, and for the tip.
    bellies: Vec<Belly>,
    /// From its first joint to the hub, at rest.
    to_hub: DVec3,
    /// It is level, at height 0.
    trace: Trace,
    /// The curve of its clip, and the one that it is on. They differ for a while after a change of clip.
    wanted: Serpenoid,
    curve: Serpenoid,
    /// The waves that it has gone through.
    waves: f64,
}

fn plan(site: &Site) -> Result<Plan> {
    if site.rig.chain_length(site.id) == 0.0 {
        let fault = Diagnostic::error("this `slither` has no chain to carry").at(site.tilde.span);
        return Err(fault.hint("draw the body after it, from the head backwards and outside any `[ ]`").into());
    }
    Ok(Plan { replaces: true, strides: site.in_place, ..journey::plan(site, site.rig.chain(site.id))? })
}

fn run(site: &Site, context: &Context) -> Result<Outcome> {
    if context.plan.moves.iter().any(|&joint| context.clip.moves(joint)) {
        let note = Diagnostic::note("this `slither` shapes its chain, so a wave on those steps does nothing");
        site.job.remark(note.at(site.tilde.span).hint("set `sway` and `waves`, or free the tail with `end=`"));
    }
    let (recorder, timing) = settled(site, context)?;
    let journey = recorder.controller.journey.clone();
    let steps = |(period, strides): Timing| {
        (period, (strides * (journey::steps(context, period) as f64 / strides).max(STRIDE_POSES).ceil()) as usize)
    };
    let mut outcome = journey::record(site, context, (recorder, &journey), timing.map(steps))?;
    if let Some((_, strides)) = timing {
        repeat_strides(&mut outcome.drives[1..], strides);
    }
    // The drawn ground must be true wherever the belly passes.
    let (hub, period) = (&outcome.drives[0].1, timing.map_or(0.0, |timing| timing.0));
    let contact = |cycle: f64| {
        let mount = context.clip.at(cycle * period).mount(site.tilde.hub);
        site.ground().point(mount.transform_point3(hub.curve.at(cycle).translation).xz())
    };
    let contacts = timing.map_or(1.0, |timing| timing.1 * STRIDE_CONTACTS);
    let footfalls = (0..contacts as usize).map(|index| contact(index as f64 / contacts)).collect::<Result<_>>()?;
    Ok(Outcome { footfalls, ground_tolerance: Some(TOLERANCE * journey.size), ..outcome })
}

fn start(site: &Site, context: &Context) -> Start {
    Ok(Some(Box::new(settled(site, context)?.0.controller)))
}

/// Cuts the drives of a chain to one of their `strides` if all are alike, as on a level circle or line.
fn repeat_strides<Joint>(drives: &mut [(Joint, Drive)], strides: f64) {
    let pose =
        |drive: &Drive, stride: f64, step: usize| drive.curve.at((stride + step as f64 / STRIDE_POSES) / strides);
    // The bends are summed, since each one turns all that is behind it.
    let is_alike = |stride: usize, step: usize| {
        let mut error = DVec3::ZERO;
        drives.iter().all(|(_, drive)| {
            let turn = pose(drive, stride as f64, step).rotation * pose(drive, 0.0, step).rotation.conjugate();
            error += turn.xyz() * turn.w.signum();
            2.0 * error.length() < TOLERANCE
        })
    };
    if (1..strides as usize).all(|stride| (0..STRIDE_POSES as usize).all(|step| is_alike(stride, step))) {
        for (_, drive) in drives {
            let poses = (0..=STRIDE_POSES as usize).map(|step| pose(drive, 0.0, step % STRIDE_POSES as usize));
            *drive = Drive::sampled(drive.period.map(|period| period / strides), poses.collect());
        }
    }
}

/// The period of a loop, and the whole strides in it.
type Timing = (f64, f64);

/// A snake at time 0, and its loop if it has one.
fn settled<'a>(site: &Site<'a>, context: &'a Context<'a>) -> Result<(Recorder<'a, Snake>, Option<Timing>)> {
    let mut snake = Snake::new(site, context)?;
    let (usual, speed) = (snake.curve.stride, snake.journey.itinerary.treadmill.z);
    let (period, way) = match context.period {
        _ if speed > 0.0 => {
            let beat = usual / speed;
            let other = context.clip.duration.unwrap_or(beat);
            let fits = |period: &f64| ((period / beat).round() * beat / period - 1.0).abs() <= STRIDE_SLACK;
            let first = (beat / other * (1.0 - STRIDE_SLACK)).floor().max(1.0);
            let period = (0..).map(|loops| (first + f64::from(loops)) * other).find(fits).unwrap_or(other);
            (Some(period), period * speed)
        }
        Some(period) => {
            // Sharp corners are rounded, so the way in a loop is known only by going it.
            let run_in = snake.journey.run_in(Some(period)) + period;
            site.afford(
                STRIDE_POSES * snake.journey.itinerary.speed * period / usual * context.plan.moves.len() as f64,
            )?;
            let mut trial = Recorder::new(site, context, snake.clone(), context.plan.moves.len(), -run_in)?;
            trial.run_to(-period)?;
            let before = trial.controller.waves;
            trial.run_to(0.0)?;
            (Some(period), (trial.controller.waves - before) * usual)
        }
        None => (None, 0.0),
    };
    let strides = (way / usual).round();
    if strides > 0.0 {
        snake.wanted = Serpenoid::new(site.tilde.number("sway").to_radians(), way / strides);
        snake.curve = snake.wanted;
    }
    let run_in = if speed > 0.0 { 0.0 } else { snake.journey.run_in(period) };
    Ok((journey::settled(site, context, snake, run_in)?, period.map(|period| (period, strides.max(1.0)))))
}

impl Snake {
    fn new(site: &Site, context: &Context) -> Result<Self> {
        let (rig, tilde, bones) = (site.rig, site.tilde, bones(site));
        let (scale, posture) = (journey::scale(site, context), Shape::predicted(site)?.rest());
        let swell = |joint| scale * scale_of(posture.carrier(joint));

        // The chain is straightened, and keeps the twist that it is drawn with.
        let first = rig.joints[bones[0].0].rest;
        let back = bones.iter().find_map(|bone| bone.1.try_normalize()).unwrap_or(DVec3::Y);
        let up = if back.y.abs() < STEEPEST { DVec3::Y } else { first.rotation * DVec3::Z };
        let (mut turn, mut links) = (facing(-back, up), Vec::new());
        for &(joint, way) in &bones {
            turn = way.try_normalize().map_or(turn, |way| DQuat::from_rotation_arc(turn * DVec3::NEG_Z, way) * turn);
            links.push(Link::new(site, joint, swell(joint) * way.length(), turn.normalize().conjugate()));
        }

        // For the hub and each joint below it, the link that it rides on.
        let mut owners = vec![0];
        for joint in rig.joints_below(site.id) {
            let own = bones.binary_search_by_key(&joint, |bone| bone.0);
            owners.push(own.unwrap_or(owners[rig.joints[joint].parent.index() - tilde.hub.index()]));
        }
        let mut bellies = vec![Belly::default(); links.len() + 1];
        for step in rig.segments_below(site.id) {
            let index = owners[step.joint.index() - tilde.hub.index()];
            let (link, joint) = (links[index], bones[index].0);
            let carrier = DAffine3::from_quat(link.unturn) * DAffine3::from_scale(DVec3::splat(swell(joint)));
            let [right, up] = radii(step, carrier);
            let ends = [step.start, step.end].map(|end| carrier.transform_point3(end - rig.joints[joint].rest.origin));
            let depth = libm::hypot(right.y, up.y) - ends[0].y.min(ends[1].y);
            for belly in &mut bellies[index..=index + 1] {
                (belly.depth, belly.span) = (belly.depth.max(depth), belly.span.max(link.length / 2.0));
            }
            if index == 0 {
                bellies[0].nose = bellies[0].nose.max(ends[0].z).max(ends[1].z);
            }
        }

        let (size, sway) = (links.iter().map(|link| link.length).sum::<f64>(), tilde.number("sway").to_radians());
        let curve = Serpenoid::new(sway, size / tilde.number("waves") * libm::j0(sway));
        let itinerary = Itinerary::new(site, context.clock)?;
        let radius = (TIGHTEST_TURN * size).max(WEAVES_IN_TURN * curve.harmonics[0]);
        let (speed, turning) = (itinerary.speed, itinerary.turning.max(itinerary.speed / radius));
        let pilot = Pilot::new(Handling { size, speed, turning, radius, clearance: 0.0 }, DVec3::Z, DVec3::Y);
        Ok(Self {
            journey: Journey::new(itinerary, pilot, size),
            trace: Trace::new(links.iter().map(|link| link.length)),
            spine: Spine { links, forwards: false },
            bellies,
            to_hub: scale * (rig.joints[tilde.hub].rest.origin - first.origin),
            wanted: curve,
            curve,
            waves: 0.0,
        })
    }

    /// Takes the head along the curve, beside the mean line `from` one state to the pilot's.
    fn weave(&mut self, from: State) {
        let to = self.journey.pilot.state;
        let way = from.place.distance(to.place);
        // Two pieces to a waypoint keep the waypoints on the curve, and not on its chords.
        let pieces =
            2.0 * (way * self.curve.detour / self.trace.spacing).ceil().clamp(1.0, self.trace.capacity() as f64);
        for piece in 1..=pieces as usize {
            let share = piece as f64 / pieces;
            self.curve.blend(&self.wanted, lag::closed(way / pieces, self.wanted.stride / 2.0));
            self.waves += way / pieces / self.curve.stride;
            let heading = from.heading.lerp(to.heading, share).normalize_or(to.heading);
            self.trace.extend(self.curve.beside(from.place.lerp(to.place, share), heading, self.waves));
        }
    }

    /// Where a joint lies that is so far behind the head.
    fn waypoint(&self, ground: Ground, joint: usize, distance: f64) -> Result<Waypoint> {
        let Belly { depth, span, nose } = self.bellies[joint];
        let (spot, span) = (self.trace.behind(distance).place.xz(), span.max(nose).max(self.trace.spacing));
        let ahead = (spot - self.trace.behind(distance + span).place.xz()).normalize_or(DVec2::Y);
        let (here, side) = (ground.height(spot)?, depth.max(self.trace.spacing));
        let (before, after) = (ground.height(spot + ahead * span)?, ground.height(spot - ahead * span)?);
        let slope = ahead * (before - after) / (2.0 * span)
            + ahead.perp() * (ground.height(spot + ahead.perp() * side)? - here) / side;
        // A straight link would cut through a crest, and a stiff head dig into the far side of a hollow.
        let crest = here - before.midpoint(after);
        let spare = if nose > 0.0 { crest.max(-2.0 * crest) } else { crest.max(0.0) };
        let normal = DVec3::new(-slope.x, 1.0, -slope.y);
        Ok(Waypoint {
            place: DVec3::new(spot.x, here + spare + depth * normal.length(), spot.y),
            up: normal.normalize(),
        })
    }
}

impl Controller for Snake {
    fn step(&mut self, tick: &Tick, poses: &mut [Transform]) -> Result<()> {
        let (mount, before) = (tick.pose.mount(tick.tilde.hub), self.journey.pilot.state);
        let onset = self.journey.step(&Tick { ground: Ground::None, ..*tick }, mount, DVec3::ONE.with_y(0.0))?;
        let now = self.journey.pilot.state;
        let from = match onset {
            StepStart::Smooth => before,
            StepStart::Jump(jump) => {
                self.trace.jump(jump);
                before.after(jump)
            }
            StepStart::First => {
                let way = self.trace.spacing * self.trace.capacity() as f64 / self.curve.detour;
                let from = State { place: now.place - now.heading * way, ..now };
                self.waves = -way / self.curve.stride;
                self.trace.restart(self.curve.beside(from.place, from.heading, self.waves), from.heading);
                from
            }
        };
        self.weave(from);
        // While it is run in, nothing is seen.
        if tick.time >= 0.0 {
            let waypoint = |joint, distance| self.waypoint(tick.ground, joint, distance);
            let mut hub = self.spine.lay(now.heading, waypoint, &mut poses[1..])?;
            hub.origin = hub * self.to_hub;
            poses[0] = self.journey.hub_pose(tick, mount, hub);
        }
        Ok(())
    }

    fn take_over(&mut self, before: Option<&dyn Any>) {
        let Some(before) = before.and_then(|before| before.downcast_ref::<Self>()) else { return };
        self.journey.take_over(&before.journey);
        self.trace.take_over(&before.trace);
        (self.curve, self.waves) = (before.curve, before.waves);
    }
}
