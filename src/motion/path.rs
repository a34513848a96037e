//! `path` and `turn`: motion from expressions of time, distances and velocities.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::curve::{Curve, Drive, Effects, wrap};
use super::mover::OFF_CENTRE;
use super::{Context, Controller, Mover, Outcome, Plan, Pose, Site, Start, Tick};
use crate::base::diag::{Diagnostic, Result};
use crate::base::limits::FURTHEST;
use crate::base::space::{Bounds, Transform};
use crate::language::expr::{Formula, Moment, Probe};
use crate::language::rig::{JointId, MarkId, Rig, Tilde};

pub(super) const MOVERS: &[Mover] = &[Mover { serves: |verb| matches!(verb.name, "path" | "turn"), plan, run, start }];

/// How far a straight line between samples may be from the expression: a share of the slide's extent, or radians.
const SAG: f64 = 1e-4;
/// Seconds over which a velocity is measured, to each side.
const GLANCE: f64 = 1.0 / 60.0;

/// The expressions of one tilde.
#[derive(Clone)]
struct Script {
    /// Three for a slide, or one for an angle.
    formulas: Vec<Formula>,
    /// What each unit of a formula's value adds to the slide, or to the rotation vector.
    units: Vec<DVec3>,
    /// The duration as written: `t` runs through it even when the clock is nudged.
    duration: f64,
    phase: f64,
}

impl Script {
    fn new(site: &Site) -> Self {
        let tilde = site.tilde;
        let units = match tilde.verb.name {
            "path" => DVec3::AXES.map(|axis| tilde.mirror_slide(axis)).to_vec(),
            _ => vec![tilde.mirror_axis(tilde.mask().normalize_or_zero()) * 1f64.to_radians()],
        };
        let formulas = tilde.verb.positional.iter().filter_map(|param| tilde.formula(param.name)).cloned().collect();
        let (duration, phase) = (tilde.try_number("duration").unwrap_or(0.0), tilde.phase());
        Self { formulas, units, duration, phase }
    }

    fn slides(&self) -> bool {
        self.units.len() == 3
    }

    /// The slide or rotation vector after `cycles` of the tilde's own clock.
    fn vector(&self, cycles: f64, ask: &dyn Fn(&Formula, Probe) -> f64) -> Result<DVec3> {
        let t = wrap(cycles + self.phase) * self.duration;
        let term = |(formula, unit): (&Formula, &DVec3)| {
            let value = formula.eval(&Moment { t, probe: Some(&|probe| ask(formula, probe)), ..Moment::default() })?;
            if value.abs() > FURTHEST {
                let fault = Diagnostic::error(format!("this passes the size limit of {FURTHEST:e} at t = {t:.3}"));
                return Err(fault.at(formula.span()).hint("look for a division by almost zero").into());
            }
            Ok(*unit * value)
        };
        self.formulas.iter().zip(&self.units).map(term).sum()
    }

    fn pose(&self, vector: DVec3) -> Transform {
        if self.slides() { Transform::slide(vector) } else { Transform::turn(DQuat::from_scaled_axis(vector)) }
    }
}

/// A script that asks nothing about the model, so that it can be worked out exactly at any moment.
struct Exact {
    script: Script,
    /// Its checked samples. They stand in at a moment between them where the expression has no value.
    samples: Arc<dyn Curve>,
}

impl Curve for Exact {
    fn at(&self, cycle: f64) -> Transform {
        self.script
            .vector(cycle, &|_, _| 0.0)
            .map_or_else(|_| self.samples.at(cycle), |vector| self.script.pose(vector))
    }

    fn detail(&self) -> usize {
        (self.samples.knots().len() / 8).max(32)
    }

    fn knots(&self) -> Vec<f64> {
        self.samples.knots()
    }

    fn effects(&self) -> Effects {
        self.samples.effects()
    }

    fn fingerprint(&self) -> u64 {
        self.samples.fingerprint()
    }
}

fn plan(site: &Site) -> Result<Plan> {
    let (rig, tilde, script) = (site.rig, site.tilde, Script::new(site));
    let timed = script.formulas.iter().any(Formula::uses_time);
    if timed && tilde.arg("duration").is_none() {
        let fault = Diagnostic::error(format!("this `{}` uses `t`, and has no duration", tilde.verb.name));
        return Err(fault
            .at(tilde.span)
            .hint("add the seconds after which `t` starts over, as a last argument")
            .into());
    }
    let mut watches: Vec<JointId> = Vec::new();
    for formula in &script.formulas {
        let joint = |mark: usize| rig.marks[tilde.resolve(&formula.marks()[mark])].joint;
        for probe in formula.probes() {
            match probe {
                Probe::Distance(a, b) => watches.extend(rig.joints_between(joint(a), joint(b))),
                Probe::Offset(mark, _) => watches.extend(rig.joints_between(rig.joints[tilde.hub].parent, joint(mark))),
                Probe::Speed(mark) => watches.extend(rig.ancestry(joint(mark))),
                Probe::Velocity(mark, _) => {
                    watches.extend(rig.ancestry(joint(mark)).chain(rig.ancestry(tilde.hub).skip(1)))
                }
            }
        }
    }
    Ok(Plan { clock: timed.then_some(script.duration), moves: vec![tilde.hub], watches, ..Plan::default() })
}

fn run(site: &Site, context: &Context) -> Result<Outcome> {
    let script = Script::new(site);
    let at = |cycle: f64| {
        let time = cycle * context.period.unwrap_or(0.0);
        script.vector(context.clock.map_or(0.0, |clock| time / clock), &|formula, probe| {
            answer(site.rig, site.tilde, context.clip.at(time), (formula, probe), |mark| {
                velocity(site, context, mark, time)
            })
        })
    };
    let drive = if let Some(period) = context.period {
        let repeats = context.clock.map_or(1.0, |clock| period / clock).round() as usize;
        let samples = sample(site, context.detail.max(128 * repeats), script.slides(), at)?;
        let sampled = Drive::keyed(
            Some(period),
            samples.into_iter().map(|(cycle, vector)| (cycle, script.pose(vector))).collect(),
        );
        if sampled.period.is_some() && script.formulas.iter().all(|formula| formula.marks().is_empty()) {
            Drive { period: sampled.period, curve: Arc::new(Exact { script, samples: sampled.curve }) }
        } else {
            sampled
        }
    } else {
        Drive::still(script.pose(at(0.0)?))
    };
    Ok([(site.tilde.hub, drive)].into_iter().collect())
}

/// Samples one cycle in `steps` even steps, and more finely wherever a straight line would cut a corner.
fn sample(site: &Site, steps: usize, slides: bool, at: impl Fn(f64) -> Result<DVec3>) -> Result<Vec<(f64, DVec3)>> {
    site.afford(steps as f64)?;
    let cycles = (0..=steps).map(|step| step as f64 / steps as f64);
    let even = cycles.map(|cycle| Ok((cycle, at(cycle)?))).collect::<Result<Vec<_>>>()?;
    let extent = Bounds::of(even.iter().map(|sample| sample.1)).diagonal();
    // A slide that is nothing but noise is measured against what it carries.
    let carried: f64 = site.rig.segments_below(site.id).iter().take(64).map(|step| step.length()).sum();
    // One that only moves marks is measured against the whole model.
    let carried =
        if carried > 0.0 { carried } else { site.rig.segments.iter().take(64).map(|step| step.length()).sum() };
    let sag = if slides { SAG * extent.max(0.1 * carried).max(1e-6) } else { SAG };
    let split = |&(from, start): &(f64, DVec3), &(to, end): &(f64, DVec3)| {
        let cycle = from + OFF_CENTRE * (to - from);
        let middle = at(cycle)?;
        let strays = middle.distance(start.lerp(end, OFF_CENTRE)) > sag || (!slides && start.distance(end) > 1.0);
        Ok(strays.then_some((cycle, middle)))
    };
    site.subdivide(1, even, |key| key.0, split)
}

fn answer(
    rig: &Rig,
    tilde: &Tilde,
    pose: Pose,
    (formula, probe): (&Formula, Probe),
    velocity: impl Fn(MarkId) -> DVec3,
) -> f64 {
    let (hub, mark) = (tilde.hub, |index: usize| tilde.resolve(&formula.marks()[index]));
    match probe {
        Probe::Distance(a, b) => {
            let observer = rig.common_ancestor(rig.marks[mark(a)].joint, rig.marks[mark(b)].joint);
            let [a, b] = [a, b].map(|index| pose.mark(rig, observer, mark(index)).translation);
            a.distance(b)
        }
        Probe::Speed(index) => velocity(mark(index)).length(),
        Probe::Offset(index, axis) => {
            let place = pose.mark(rig, rig.joints[hub].parent, mark(index)).translation;
            tilde.mirror_slide(pose.rest(hub).inverse() * place)[axis]
        }
        Probe::Velocity(index, axis) => {
            tilde.mirror_slide(pose.mount(hub).inverse().transform_vector3(velocity(mark(index))))[axis]
        }
    }
}

/// A script that asks about the model, as it runs.
#[derive(Clone)]
struct Watcher {
    script: Script,
    clock: Option<f64>,
    /// The marks whose velocities it asks for, each with its last place and its velocity.
    watched: Vec<(MarkId, Option<DVec3>, DVec3)>,
}

fn start(site: &Site, context: &Context) -> Start {
    let script = Script::new(site);
    let mut watched = Vec::new();
    for formula in &script.formulas {
        for probe in formula.probes() {
            if let Probe::Speed(index) | Probe::Velocity(index, _) = probe {
                watched.push((site.tilde.resolve(&formula.marks()[index]), None, DVec3::ZERO));
            }
        }
    }
    let asks = script.formulas.iter().any(|formula| !formula.marks().is_empty());
    Ok(asks.then(|| Box::new(Watcher { script, clock: context.clock, watched }) as _))
}

impl Controller for Watcher {
    fn step(&mut self, tick: &Tick, poses: &mut [Transform]) -> Result<()> {
        for (mark, last, velocity) in &mut self.watched {
            let place = tick.pose.mark(tick.rig, JointId::WORLD, *mark).translation;
            // Steps shorter than a glance are evened out, so that inputs which come less often do not shake it.
            if let (Some(last), true) = (last.replace(place), tick.dt > 0.0) {
                *velocity = velocity.lerp((place - last) / tick.dt, (tick.dt / GLANCE).min(1.0));
            }
        }
        let velocity = |mark| self.watched.iter().find(|own| own.0 == mark).map_or(DVec3::ZERO, |own| own.2);
        let ask = |formula: &Formula, probe| answer(tick.rig, tick.tilde, tick.pose, (formula, probe), velocity);
        poses[0] = self.script.pose(self.script.vector(self.clock.map_or(0.0, |clock| tick.time / clock), &ask)?);
        Ok(())
    }

    fn take_over(&mut self, before: Option<&dyn std::any::Any>) {
        let known = before.and_then(|before| before.downcast_ref::<Self>()).map_or(&[][..], |before| &before.watched);
        for own in &mut self.watched {
            *own = known.iter().find(|known| known.0 == own.0).copied().unwrap_or((own.0, None, DVec3::ZERO));
        }
    }
}

/// A mark's velocity in the world. A motion that starts over jumps, and the jump is no part of its velocity.
fn velocity(site: &Site, context: &Context, mark: MarkId, time: f64) -> DVec3 {
    let glance = GLANCE.min(context.period.unwrap_or(1.0) / context.detail.max(200) as f64);
    let [before, now, after] =
        [-glance, 0.0, glance].map(|shift| context.clip.mark(site.rig, JointId::WORLD, mark, time + shift).translation);
    let (back, forth) = ((now - before) / glance, (after - now) / glance);
    let (slower, faster) = if back.length() < forth.length() { (back, forth) } else { (forth, back) };
    if faster.length() > 20.0 * slower.length() { slower } else { (back + forth) / 2.0 }
}
