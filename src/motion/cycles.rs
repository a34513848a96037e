//! The verbs that move their hub on a simple cycle, and `stretch`.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::curve::{Curve, Drive, Effects, fingerprint};
use super::{Context, Mover, Outcome, Plan, Site, closed_form};
use crate::base::diag::Result;
use crate::base::space::Transform;
use crate::language::rig::Tilde;

pub(super) const MOVERS: &[Mover] = &[
    Mover {
        serves: |verb| matches!(verb.name, "spin" | "swing" | "move" | "bounce" | "scale" | "pulse"),
        plan,
        run,
        start: closed_form,
    },
    Mover { serves: |verb| verb.name == "stretch", plan: plan_stretch, run: stretch, start: closed_form },
];

/// The share of a pulse's cycle that it takes to swell.
const ATTACK: f64 = 0.22;

/// How a value goes over one cycle.
#[derive(Clone, Copy)]
enum Waveform {
    Steady,
    Sine,
    Hop,
    Breath,
    Pulse,
}

/// What the value does. Each holds its amount at a value of 1.
#[derive(Clone, Copy)]
enum Action {
    Turn(DVec3),
    Slide(DVec3),
    Swell(DVec3),
    /// The inverse of a swell, for a side branch.
    Shrink(DVec3),
}

#[derive(Clone, Copy)]
struct Cycle {
    waveform: Waveform,
    action: Action,
    phase: f64,
}

impl Curve for Cycle {
    fn at(&self, cycle: f64) -> Transform {
        let cycle = (cycle + self.phase).rem_euclid(1.0);
        let rise = |share: f64| 0.5 - 0.5 * libm::cos(TAU / 2.0 * share);
        let value = match self.waveform {
            Waveform::Steady => cycle,
            Waveform::Sine => libm::sin(TAU * cycle),
            Waveform::Hop => 4.0 * cycle * (1.0 - cycle),
            Waveform::Breath => rise(2.0 * cycle),
            Waveform::Pulse if cycle < ATTACK => rise(cycle / ATTACK),
            Waveform::Pulse => rise((1.0 - cycle) / (1.0 - ATTACK)),
        };
        match self.action {
            Action::Turn(turn) => Transform::turn(DQuat::from_scaled_axis(turn * value)),
            Action::Slide(slide) => Transform::slide(slide * value),
            Action::Swell(swell) => Transform::swell(1.0 + swell * value),
            Action::Shrink(swell) => Transform::swell(1.0 / (1.0 + swell * value)),
        }
    }

    fn detail(&self) -> usize {
        // Samples must be well under half a turn apart, however many turns a swing makes.
        let radians = if let Action::Turn(turn) = self.action { turn.length() } else { 0.0 };
        16usize.saturating_mul((radians / 2.0).ceil().max(1.0) as usize)
    }

    fn effects(&self) -> Effects {
        let scales = matches!(self.action, Action::Swell(_) | Action::Shrink(_));
        Effects { slides: matches!(self.action, Action::Slide(_)), scales }
    }

    fn fingerprint(&self) -> u64 {
        let (kind, amount) = match self.action {
            Action::Turn(amount) => (0.0, amount),
            Action::Slide(amount) => (1.0, amount),
            Action::Swell(amount) => (2.0, amount),
            Action::Shrink(amount) => (3.0, amount),
        };
        fingerprint([f64::from(self.waveform as u8), kind, amount.x, amount.y, amount.z, self.phase.rem_euclid(1.0)])
    }
}

/// The seconds in which a tilde that has a `duration` repeats. That of a `spin` is only a part of a whole turn.
pub(super) fn period(tilde: &Tilde) -> Option<f64> {
    let duration = tilde.try_number("duration")?;
    Some(if tilde.verb.name == "spin" { duration * 360.0 / tilde.number("value").abs() } else { duration })
}

fn plan(site: &Site) -> Result<Plan> {
    let tilde = site.tilde;
    let rest = if matches!(tilde.verb.name, "scale" | "pulse") { 1.0 } else { 0.0 };
    if tilde.number("value") == rest || tilde.axes == [false; 3] {
        return Ok(Plan::default());
    }
    Ok(Plan {
        clock: period(tilde),
        moves: [tilde.hub].into_iter().chain(tilde.riders.clone()).collect(),
        ..Plan::default()
    })
}

fn run(site: &Site, context: &Context) -> Result<Outcome> {
    let tilde = site.tilde;
    let (value, mut phase) = (tilde.number("value"), tilde.number("phase"));
    let axis = tilde.mirror_axis(tilde.mask().normalize());
    let (slide, swell) = (tilde.mirror_slide(tilde.mask() * value), tilde.mask() * (value - 1.0));
    let (waveform, action) = match tilde.verb.name {
        "spin" => {
            // Its curve is a whole turn, of which a `duration` is only a part.
            phase *= value.abs() / 360.0;
            (Waveform::Steady, Action::Turn(axis * TAU.copysign(value)))
        }
        "swing" => (Waveform::Sine, Action::Turn(axis * value.to_radians())),
        "move" => (Waveform::Sine, Action::Slide(slide)),
        "bounce" => (Waveform::Hop, Action::Slide(slide)),
        "scale" => (Waveform::Breath, Action::Swell(swell)),
        _ => (Waveform::Pulse, Action::Swell(swell)),
    };
    let cycle = Cycle { waveform, action, phase: if phase.is_finite() { phase.rem_euclid(1.0) } else { 0.0 } };
    site.afford(cycle.detail() as f64)?;
    let drive = |cycle: Cycle| Drive { period: context.clock, curve: Arc::new(cycle) };
    let undo = drive(Cycle { action: Action::Shrink(swell), ..cycle });
    Ok([(tilde.hub, drive(cycle))].into_iter().chain(tilde.riders.iter().map(|&rider| (rider, undo.clone()))).collect())
}

fn plan_stretch(site: &Site) -> Result<Plan> {
    Ok(Plan { moves: if site.tilde.reshapes { Vec::new() } else { vec![site.tilde.hub] }, ..Plan::default() })
}

fn stretch(site: &Site, _: &Context) -> Result<Outcome> {
    Ok([(site.tilde.hub, Drive::still(Transform::swell(site.tilde.factors())))].into_iter().collect())
}
