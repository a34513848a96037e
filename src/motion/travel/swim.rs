//! The `swim` verb.

use std::any::Any;
use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3};

use super::cruise::{Bearing, Cruise, KEEL, ON_EDGE, course_joint, keel, wants_level};
use super::hull::Hull;
use super::pilot::{Guidance, Handling, Pilot};
use super::shape::{Shape, scale_of};
use super::stroke::Stroke;
use super::world::bring;
use crate::base::diag::{Diagnostic, Result};
use crate::base::space::{Frame, Transform};
use crate::language::rig::{Section, TildeId};
use crate::language::vocabulary::{Hub, Surfacing};
use crate::motion::bake::bake;
use crate::motion::clocks::{SHORT, common_period, distinct};
use crate::motion::ground::Ground;
use crate::motion::steering::Kinematics;
use crate::motion::{Context, Controller, Drive, Lap, Mover, Outcome, Plan, Settings, Site, Start, TOLERANCE, Tick};

pub(super) const MOVER: Mover = Mover { serves: |verb| verb.name == "swim", plan, run, start };

/// The beats in a lap whose stroke cannot be predicted.
const USUAL_BEATS: f64 = 96.0;

/// The periods of the tildes below a swimmer that change its shape. What looks beyond the swimmer depends on where it
/// swims to, and so cannot be what drives it.
fn clocks(site: &Site) -> Result<Vec<f64>> {
    let (mut clocks, mut planned) = (Vec::new(), 0);
    for id in site.rig.tildes_below(site.id) {
        let below = site.at(id);
        if below.tilde.verb.hub == Hub::Swims {
            let fault = Diagnostic::error("this swimmer is a part of another").at(below.tilde.span);
            return Err(fault.hint("put each swimmer in brackets of its own, as `[ ~(swim) … ] [ ~(swim) … ]`").into());
        }
        if let Some(mover) = below.mover() {
            let plan = (mover.plan)(&below)?;
            planned += plan.moves.len() + plan.watches.len();
            site.afford_joints(planned as f64)?;
            clocks.extend(plan.clock.filter(|_| !plan.moves.is_empty() && !plan.watches.contains(&site.tilde.hub)));
        }
    }
    Ok(distinct(clocks))
}

fn plan(site: &Site) -> Result<Plan> {
    let (rig, periods) = (site.rig, clocks(site)?);
    let above = rig.ancestry(course_joint(site)).skip(1).filter(|_| !matches!(site.ground(), Ground::None));
    let watches = rig.joints_below(site.id).chain(above).collect();
    let plan = Plan { moves: vec![course_joint(site), site.tilde.hub], watches, ..Plan::default() };
    let (Some(&longest), false) = (periods.last(), rig.segments_below(site.id).is_empty()) else {
        let fault = Diagnostic::warning("nothing drawn below this `swim` moves, so it goes nowhere");
        let hint = "put it before a tail with a wave, such as `~(wave001, 30, 1, carry=0.4, waves=1.2)`";
        site.job.remark(fault.at(site.tilde.span).hint(hint));
        return Ok(plan);
    };
    let beat = common_period(&periods, SHORT).unwrap_or(longest);
    Ok(match site.tilde.try_number("lap") {
        _ if site.in_place => plan,
        Some(lap) => Plan { clock: Some((lap / beat).round().max(1.0) * beat), ..plan },
        None => {
            // A lap must be timed before the simulation.
            let (shape, mut beats) = (Shape::predicted(site)?, USUAL_BEATS);
            if !shape.periods().is_empty() {
                let stroke = Stroke::measure(site, &shape, beat)?;
                let advance = Bearing::new(site, &stroke).advance;
                beats = if advance > 0.0 { site.tilde.number("size") * stroke.length / advance } else { 1.0 };
            }
            Plan { lap: Some(Lap { beat, wanted: beats * beat, asked: site.tilde.arg("size").is_some() }), ..plan }
        }
    })
}

/// The stroke of a shape, and the hub's motion against its steady progress.
fn measure(site: &Site, shape: &Shape) -> Result<(Stroke, Drive)> {
    let beat = common_period(&shape.periods(), usize::MAX);
    let stroke = Stroke::measure(site, shape, beat.unwrap_or(1.0))?;
    let wobble = Drive::sampled(beat, stroke.wobble.iter().map(|&frame| frame.into()).collect());
    Ok((stroke, wobble))
}

fn remark_on_water(site: &Site, shape: &Shape, stroke: &Stroke) {
    if stroke.advance == 0.0 && stroke.length > 0.0 && !shape.periods().is_empty() {
        let (message, hint) = if site.tilde.is_in_thin_water() {
            ("this stroke pushes no water, so the swimmer goes nowhere", "give what moves some width, or a web")
        } else {
            (
                "in thick water this stroke undoes itself, so the swimmer goes nowhere",
                "write `~(swim, water=thin)` for a fish or a jellyfish, or send a wave down its tail with `carry=0.4`",
            )
        };
        site.job.remark(Diagnostic::warning(message).at(site.tilde.span).hint(hint));
    } else if site.tilde.arg("water").is_none() && has_fins(site) {
        let note =
            Diagnostic::note("this swimmer is in thick water, a cell's, where fins and oval sections push nothing");
        site.job.remark(note.at(site.tilde.span).hint("write `water=thin` for an animal, or `water=thick` for a cell"));
    }
}

/// Whether a swimmer has webs or oval sections.
fn has_fins(site: &Site) -> bool {
    let rig = site.rig;
    rig.tildes_below(site.id).any(|id| rig.tildes[id].verb.surfacing == Surfacing::Spans)
        || rig.segments_below(site.id).iter().any(|step| step.section != Section::CIRCLE)
}

/// A cell has no up, but a fish that is upside down for half its lap is seldom meant.
fn remark_on_looping(site: &Site, context: &Context, bearing: &Bearing) {
    let axis = mount(site, context).transform_vector3(bearing.frame.rotation * DVec3::Z).normalize_or(DVec3::Y);
    if wants_level(site) && !site.in_place && bearing.advance > 0.0 && axis.y.abs() < ON_EDGE {
        let note = Diagnostic::note("this swimmer's lap stands on edge, so it is upside down for half the way");
        let hint = "draw it level, after `&(90)`; or write `sink=1` to keep it as it is drawn, or `sink=0` to loop";
        site.job.remark(note.at(site.tilde.span).hint(hint));
    }
}

/// The swimmer's rest frame in the world, as the motion starts.
fn mount(site: &Site, context: &Context) -> DAffine3 {
    context.clip.at(0.0).mount(course_joint(site))
}

fn hull(site: &Site, context: &Context, shape: &Shape, wobble: &Drive, bearing: &Bearing) -> Result<Hull> {
    let scale = DAffine3::from_scale(DVec3::splat(scale_of(mount(site, context))));
    let body = scale * (bearing.frame * KEEL).inverse().affine();
    Hull::new(site, shape, |time| body * wobble.at(time).affine())
}

fn run(site: &Site, context: &Context) -> Result<Outcome> {
    let (joints, shape) = ([course_joint(site), site.tilde.hub], Shape::of(site, context.clip));
    let (stroke, wobble) = measure(site, &shape)?;
    remark_on_water(site, &shape, &stroke);
    let bearing = Bearing::new(site, &stroke);
    remark_on_looping(site, context, &bearing);
    let course = if site.in_place {
        bearing.hold(site, context.clip, &stroke)?
    } else {
        Cruise::new(site, context, &stroke, |bearing| hull(site, context, &shape, &wobble, bearing))?.drive(site)?
    };
    let way = mount(site, context).transform_vector3(bearing.frame.rotation * DVec3::Y).length() * bearing.advance;
    Ok(Outcome {
        drives: joints.into_iter().zip([course, wobble]).collect(),
        tolerances: joints.map(|joint| (joint, TOLERANCE * stroke.length.max(f64::MIN_POSITIVE))).to_vec(),
        travellers: if bearing.advance > 0.0 { vec![joints[0]] } else { Vec::new() },
        speed: site.in_place.then_some(way / stroke.beat),
        ..Outcome::default()
    })
}

/// On its lap it is as it is baked. A pilot takes it elsewhere.
#[derive(Clone)]
struct Swimmer {
    cruise: Arc<Cruise>,
    wobble: Drive,
    hull: Arc<Hull>,
    pilot: Pilot,
    /// Its speed on its lap, or 0 if it does not face along that.
    speed: f64,
}

fn start(site: &Site, context: &Context) -> Start {
    let mut shape = Shape::of(site, context.clip);
    let (mut stroke, mut wobble) = measure(site, &shape)?;
    let is_stepped = |id: TildeId| site.at(id).mover().is_some() && !site.rig.tildes[id].verb.closed_form;
    if stroke.advance == 0.0 && context.clock.is_some() && site.rig.tildes_below(site.id).any(is_stepped) {
        // Its stroke may come from controllers, and is then known only by running them.
        shape = Shape::of(site, &bake(site.movers, site.rig, site.recording, Settings::default(), site.job)?);
        (stroke, wobble) = measure(site, &shape)?;
    }
    remark_on_water(site, &shape, &stroke);
    let hull = |bearing: &Bearing| hull(site, context, &shape, &wobble, bearing);
    let cruise = Cruise::new(site, context, &stroke, hull)?;
    let (hull, mount) = (hull(&cruise.bearing)?, mount(site, context));
    let (speed, turning) =
        if cruise.turns { (scale_of(mount) * cruise.length / cruise.lap, TAU / cruise.lap) } else { (0.0, 0.0) };
    let handling = Handling { size: hull.size, speed, turning, radius: 0.0, clearance: hull.clearance() };
    let attitude = keel(mount, cruise.at(0.0, false)).rotation;
    let pilot = Pilot::new(handling, attitude * DVec3::Z, attitude * DVec3::Y);
    Ok(Some(Box::new(Swimmer { cruise: Arc::new(cruise), wobble, hull: Arc::new(hull), pilot, speed })))
}

impl Controller for Swimmer {
    fn step(&mut self, tick: &Tick, poses: &mut [Transform]) -> Result<()> {
        let (cruise, mount) = (&*self.cruise, tick.pose.mount(tick.rig.joints[tick.tilde.hub].parent));
        let lap = |ahead: f64| keel(mount, cruise.at((tick.time + ahead) / cruise.lap, false));
        let (share, here) = ((tick.time / cruise.lap).fract(), lap(0.0));
        let course = Kinematics { place: here.origin, velocity: here.rotation * DVec3::Z * self.speed };
        let forecast = |ahead: f64| Ok(lap(ahead).origin - here.origin);
        let axis = mount.transform_vector3(cruise.bearing.frame.rotation * DVec3::Z).normalize_or(DVec3::Y);
        // The lap is clear of the grammar's own ground already.
        let is_free = |pilot: &Pilot| pilot.is_on_course() && !matches!(tick.ground, Ground::Supplied(_));
        let ground = if is_free(&self.pilot) { Ground::None } else { tick.ground };
        self.pilot.step(tick.dt, &Guidance { up: axis, ground, ..Guidance::new(tick, course, &forecast) })?;

        poses[1] = self.wobble.at(tick.time);
        poses[0] = if is_free(&self.pilot) {
            cruise.pose(share)
        } else {
            let state = self.pilot.state;
            let attitude = state.tilted(axis, if cruise.bearing.keeps_lean { 0.0 } else { 1.0 });
            let mut body =
                Frame { origin: state.place, rotation: attitude * DQuat::from_rotation_z(cruise.roll(share)) };
            body.origin.y += self.hull.lift(body, tick.ground)?;
            bring(mount, body * KEEL) * Transform::from(cruise.bearing.frame.inverse())
        };
        Ok(())
    }

    fn take_over(&mut self, before: Option<&dyn Any>) {
        if let Some(before) = before.and_then(|before| before.downcast_ref::<Self>()) {
            self.pilot.take_over(&before.pilot);
        }
    }
}
