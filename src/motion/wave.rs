//! Patrick Murris's tentacle rule of 1997, in closed form.
//!
//! When a joint moves by `a`, the next moves by `-(1 + carry) a` and the one after by `carry a`; a tick later every
//! joint gives up the share `relax` of its angle. Stepping that from rest amplifies each jolt about 1.55 times per
//! joint. The rule is linear and its driver is periodic, so the settled motion is solved for directly.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DQuat, DVec3};
use num_complex::Complex64;
use rand_core::{Rng, SeedableRng};

use super::curve::{Curve, Drive, Effects, fingerprint};
use super::{Context, Mover, Outcome, Plan, Site, closed_form};
use crate::base::diag::{Diagnostic, Result};
use crate::base::space::Transform;
use crate::language::rig::JointId;

pub(super) const MOVERS: &[Mover] = &[Mover { serves: |verb| verb.name == "wave", plan, run, start: closed_form }];

/// Degrees past which one joint folds back into its neighbour.
const SHARPEST_BEND: f64 = 150.0;
/// Degrees past which the joints together tie the chain in a knot.
const TIGHTEST_COIL: f64 = 720.0;
/// The swing that each harmonic adds at full chaos, as a share of the plain wave's. The first is the second harmonic.
const HARMONICS: [f64; 2] = [0.55, 0.25];

/// The rule's three numbers.
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    /// Iterations per cycle.
    pub ticks: f64,
    pub carry: f64,
    pub relax: f64,
}

impl Rule {
    /// The rule that lays `waves` wavelengths along a chain of `joints`.
    pub fn with_waves(waves: f64, joints: usize, carry: f64, relax: f64) -> Self {
        let lag = TAU * waves / joints as f64;
        Self { ticks: (TAU / (relax * lag * libm::hypot(1.0 - carry, 2.0 * lag))).max(8.0), carry, relax }
    }

    /// Each joint's complex amplitude, when the first is driven with amplitude 1.
    pub fn response(&self, joints: usize) -> Vec<Complex64> {
        // exp(iθ) - 1, written so that it keeps its digits when θ is tiny.
        let half = libm::sin(TAU / self.ticks / 2.0);
        let step = Complex64::new(-2.0 * half * half, libm::sin(TAU / self.ticks));
        let (mut before, mut last) = (Complex64::ZERO, step);
        let followers = std::iter::repeat_with(|| {
            let joint = (self.carry * before - (1.0 + self.carry) * last) / (step + self.relax);
            (before, last) = (last, -self.relax * joint);
            joint
        });
        std::iter::once(Complex64::ONE).chain(followers).take(joints).collect()
    }
}

/// The widest swing of one joint, and of the heading anywhere along the chain. Both are infinite on overflow.
fn gains(response: &[Complex64]) -> (f64, f64) {
    let size = |amplitude: Complex64| if amplitude.is_finite() { amplitude.norm_sqr().sqrt() } else { f64::INFINITY };
    let (mut heading, mut bend, mut coil) = (Complex64::ZERO, 0.0f64, 0.0f64);
    for &joint in response {
        heading += joint;
        (bend, coil) = (bend.max(size(joint)), coil.max(size(heading)));
    }
    (bend, coil)
}

fn turn(cycles: f64) -> Complex64 {
    let (sin, cos) = libm::sincos(TAU * cycles);
    Complex64::new(cos, sin)
}

/// One joint of a wave.
struct Oscillation {
    /// In radians, for the wave and each harmonic, with the phase folded in.
    amplitudes: [Complex64; 1 + HARMONICS.len()],
    leading: DVec3,
    /// The axis that runs a quarter cycle behind, or zero.
    trailing: DVec3,
}

impl Curve for Oscillation {
    fn at(&self, cycle: f64) -> Transform {
        let angle = |turn: Complex64| self.amplitudes.iter().rfold(Complex64::ZERO, |sum, term| (sum + term) * turn).im;
        let now = turn(cycle);
        Transform::turn(DQuat::from_scaled_axis(self.leading * angle(now) + self.trailing * angle(-Complex64::I * now)))
    }

    fn detail(&self) -> usize {
        if self.amplitudes[1] == Complex64::ZERO { 24 } else { 48 }
    }

    fn effects(&self) -> Effects {
        Effects::default()
    }

    fn fingerprint(&self) -> u64 {
        let amplitudes = self.amplitudes.iter().flat_map(|term| [term.re, term.im]);
        fingerprint(amplitudes.chain(self.leading.to_array()).chain(self.trailing.to_array()))
    }
}

/// The joints that a wave or a `dangle` moves, each with the number of joints before it on its way from the tilde.
pub(super) fn joints(site: &Site) -> Vec<(JointId, usize)> {
    let (rig, tilde) = (site.rig, site.tilde);
    if tilde.number("branches") == 0.0 {
        return rig.chain(site.id).iter().copied().zip(0..).collect();
    }
    let last = tilde.mark("end").map_or(JointId(u32::MAX), |end| rig.marks[end].joint);
    let (mut passed, mut found) = (vec![Some(0)], Vec::new());
    for joint in rig.joints_below(site.id).take_while(|&joint| joint <= last) {
        // As a chain does, each way ends at a tilde that places or aims what follows it.
        let ends = rig.tilde_at(joint).is_some_and(|id| rig.tildes[id].verb.anchors);
        let before =
            passed[rig.joints[joint].parent.index() - tilde.hub.index()].filter(|&before| before == 0 || !ends);
        found.extend(rig.bone(joint).and(before).map(|before| (joint, before)));
        passed.push(before.map(|before| before + usize::from(rig.bone(joint).is_some())));
    }
    found
}

fn plan(site: &Site) -> Result<Plan> {
    if site.tilde.number("value") == 0.0 {
        return Ok(Plan::default());
    }
    let moves: Vec<JointId> = joints(site).into_iter().map(|(joint, _)| joint).collect();
    if moves.is_empty() {
        let warning = Diagnostic::warning("this wave has no chain to move").at(site.tilde.span);
        site.job.remark(warning.hint("draw some steps after it, or add `branches=1` if they are all in brackets"));
    }
    Ok(Plan { clock: Some(site.tilde.number("duration")), moves, ..Plan::default() })
}

fn run(site: &Site, context: &Context) -> Result<Outcome> {
    let (tilde, joints) = (site.tilde, joints(site));
    let count = joints.iter().map(|&(_, before)| before + 1).max().unwrap_or(1);
    let by_waves = Rule::with_waves(tilde.number("waves"), count, tilde.number("carry"), tilde.number("relax"));
    let rule = Rule { ticks: tilde.try_number("ticks").unwrap_or(by_waves.ticks), ..by_waves };
    let (value, phase) = (tilde.number("value"), tilde.phase());

    let response = rule.response(count);
    let (bend, coil) = gains(&response);
    let most = (SHARPEST_BEND / bend).min(TIGHTEST_COIL / coil);
    if value.abs() > most {
        return Err(too_wild(site, value.abs() * bend, value.abs() * coil, most).into());
    }

    // Chaos takes no more than the room that the plain wave leaves, so it can never tie a knot.
    let chaos = tilde.number("chaos").min((most / value.abs() - 1.0) / HARMONICS.iter().sum::<f64>());
    let mut chance = rand_pcg::Pcg32::seed_from_u64(tilde.seed);
    let mut draw = || f64::from(chance.next_u32()) / f64::from(u32::MAX);
    let mut terms = vec![(turn(phase) * value.to_radians(), response)];
    for (share, multiple) in HARMONICS.into_iter().zip([2.0, 3.0]).filter(|_| chaos > 0.0) {
        let response = Rule { ticks: rule.ticks / multiple, ..rule }.response(count);
        let (own_bend, own_coil) = gains(&response);
        let size = chaos * share * (0.6 + 0.4 * draw()) * (bend / own_bend).min(coil / own_coil);
        let driver = turn(multiple * phase + draw()) * size * value.to_radians();
        terms.push((driver, if size > 0.0 { response } else { vec![Complex64::ZERO; count] }));
    }

    let mut axes: Vec<DVec3> = (0..3).filter(|&axis| tilde.axes[axis]).map(|axis| DVec3::AXES[axis]).collect();
    let trailing = if axes.len() > 1 { axes.pop().unwrap_or_default() } else { DVec3::ZERO };
    let (leading, trailing) = (tilde.mirror_axis(axes.iter().sum()), tilde.mirror_axis(trailing));
    let drive = |(joint, before): (JointId, usize)| {
        let amplitude = |term| {
            terms.get(term).map_or(Complex64::ZERO, |(driver, response): &(_, Vec<_>)| driver * response[before])
        };
        let curve = Arc::new(Oscillation { amplitudes: std::array::from_fn(amplitude), leading, trailing });
        (joint, Drive { period: context.clock, curve })
    };
    Ok(joints.into_iter().map(drive).collect())
}

/// The error for a wave that bends a joint by `bend` degrees and coils its chain by `coil`, where `most` would fit.
fn too_wild(site: &Site, bend: f64, coil: f64, most: f64) -> Diagnostic {
    let degrees = |angle: f64| if angle < 1e6 { format!("{angle:.0}°") } else { "over a million degrees".into() };
    let message = if bend > SHARPEST_BEND {
        format!("this wave bends a joint by {}, past the limit of {SHARPEST_BEND}°", degrees(bend))
    } else {
        format!("this wave coils its chain by {}, past the limit of {TIGHTEST_COIL}°", degrees(coil))
    };
    let shape = if site.tilde.arg("ticks").is_some() { "raise `ticks`" } else { "lower `waves`" };
    let value =
        if most >= 0.1 { format!(", or lower `value` to {:.1}", (most * 10.0).floor() / 10.0) } else { String::new() };
    Diagnostic::error(message).at(site.tilde.span).hint(format!("{shape}, lower `carry` (0.4 suits a tail){value}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The rule as first described: the angles after `steps` iterations from rest.
    fn stepped(rule: Rule, joints: usize, steps: usize) -> Vec<f64> {
        let mut angles = vec![0.0; joints];
        for tick in 1..=steps {
            let mut moves: Vec<f64> = angles.iter().map(|angle| -rule.relax * angle).collect();
            moves[0] = (TAU * tick as f64 / rule.ticks).sin() - angles[0];
            let earlier = |joint: usize, by: usize| joint.checked_sub(by).map_or(0.0, |joint| moves[joint]);
            for (joint, angle) in angles.iter_mut().enumerate() {
                *angle += moves[joint] - (1.0 + rule.carry) * earlier(joint, 1) + rule.carry * earlier(joint, 2);
            }
        }
        angles
    }

    #[test]
    fn the_closed_form_is_the_stepped_rule_once_settled() {
        for (joints, waves, carry, relax) in
            [(8, 0.5, 1.0, 0.5), (20, 0.5, 1.0, 0.5), (24, 1.2, 0.4, 0.5), (12, 0.7, 0.8, 0.3)]
        {
            let rule = Rule::with_waves(waves, joints, carry, relax);
            for steps in [3000, 3011, 3037] {
                let now = turn(steps as f64 / rule.ticks);
                for (angle, amplitude) in stepped(rule, joints, steps).iter().zip(rule.response(joints)) {
                    assert!((angle - (amplitude * now).im).abs() < 1e-8, "{joints} joints after {steps} steps");
                }
            }
        }
    }

    #[test]
    fn a_tentacle_keeps_its_look_when_cut_finer() {
        let tip = |joints| Rule::with_waves(0.5, joints, 1.0, 0.5).response(joints).iter().sum::<Complex64>().norm();
        assert!((tip(20) - 11.2).abs() < 0.05);
        assert!((tip(5000) - 11.6).abs() < 0.05);
    }
}
