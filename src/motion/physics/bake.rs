//! Records a simulation until it repeats, and keeps as little of that as tells its motion.

use glam::{DVec3, Vec3Swizzles};

use super::model::Multibody;
use super::selection::Floor;
use super::simulation::Simulation;
use crate::base::diag::{Diagnostic, Result};
use crate::base::limits::Limit;
use crate::base::space::{Frame, Transform};
use crate::motion::clocks::{common_period, distinct};
use crate::motion::ground::{Ground, ring};
use crate::motion::record::Recorder;
use crate::motion::{Context, Drive, Outcome, Site, TOLERANCE};

/// Steps in a second: the fewest, and the most that the detail of another motion calls for.
pub const RATES: [f64; 2] = [50.0, 200.0];
/// Steps in a cycle of the quickest clock: the fewest, and as many as are taken within those rates.
const CYCLE_STEPS: [f64; 2] = [24.0, 72.0];
/// The steps of a beat are a multiple of this, so that they can be thinned by halves.
const STEP_GRAIN: f64 = 16.0;
/// Seconds over which a motion is compared with itself a period later, and over which a still one must be still.
const OVERLAP: f64 = 1.0;
/// Seconds, times the drag, in which a sway dies down to the tolerance.
const DYING_AWAY: f64 = 12.0;
/// Seconds after which a motion that has not repeated is given up, if it has had three periods.
const PATIENCE: f64 = 90.0;
/// The same where chains collide. Those that have not settled by then catch each other anew in each period.
const COLLIDING_PATIENCE: f64 = 30.0;
/// A small motion is kept to this share of its own swing, but to no less than the next share of its chain's length.
const SWING_SHARE: f64 = 0.01;
const FINEST: f64 = TOLERANCE / 10.0;
/// The tolerances by which a motion may differ from itself and still repeat. The seam is faded over.
const REPEATS: f64 = 2.0;
/// The same for chains that rub. They slip a little otherwise in each period, however long they are run.
const SLIPPING: f64 = 5.0;
/// The share of a chain's length past which that fade would show.
const SETTLED: f64 = 0.02;
/// The share of a chain's length at which a twist is measured.
const GIRTH: f64 = 0.05;

pub fn bake(site: &Site, context: &Context, simulation: Simulation) -> Result<Outcome> {
    let model = simulation.model.clone();
    if is_out_of_reach(site, context, &model)? {
        return Ok(Outcome::default());
    }
    let (plan, period, joints) = (context.plan, context.period.unwrap_or(OVERLAP), model.rods.len());
    let read = plan.watches.iter().chain(&plan.moves).flat_map(|&joint| context.clip.periods(joint));
    let periods = distinct(read.chain(context.clock));
    // A steady course changes nothing but the direction, so the motion may repeat with the quicker clocks alone.
    let beat = common_period(&periods[..periods.len().saturating_sub(1)], usize::MAX).unwrap_or(period);
    let beats = (period / beat).round();
    let [least, wanted] = CYCLE_STEPS.map(|steps| periods.first().map_or(0.0, |quickest| steps / quickest));
    let rate = (context.detail as f64 / period).max(wanted).clamp(RATES[0], RATES[1]).max(least);
    let steps = beats * (rate * beat / STEP_GRAIN).ceil() * STEP_GRAIN;

    let slowest =
        model.rods.iter().filter(|rod| rod.mass > 0.0).map(|rod| DYING_AWAY / rod.drag).fold(OVERLAP, f64::max);
    let patience = if model.solids.collide() { COLLIDING_PATIENCE } else { PATIENCE };
    let (run_in, work) = (slowest.min(patience / 3.0), (model.nodes.len() + model.solids.count()) as f64);
    site.afford(work * (2.0 * steps + RATES[0] * run_in))?;
    let affordable = site.job.limits.get(Limit::Samples) as f64 / (work * steps);
    let most = (patience / period).max(3.0).min(affordable) as usize;

    if is_passive(&model) && !touches(site, context, simulation.clone(), period, least)? {
        return Ok(Outcome::default());
    }

    let lead = (OVERLAP / period * steps).clamp(1.0, steps).floor();
    let overlap = period * lead / steps;
    let mut recorder = Recorder::new(site, context, simulation, joints, -overlap - run_in)?;
    recorder.run_to(-overlap)?;
    recorder.controller.stirred.fill(false);
    let earlier = recorder.take(overlap, lead as usize)?;
    let metric = PoseMetric(&model);
    let (mut seam, mut swing) = (0.0, 0.0);
    let tolerance = |swing: f64| (SWING_SHARE * swing).clamp(FINEST, TOLERANCE);
    let slipping = if model.solids.collide() && context.period.is_some() { SLIPPING } else { 0.0 };
    let mut take = recorder.settle(earlier, (period, steps as usize), most, |earlier, later| {
        let departures = later.moments().map(|poses| (later.moment(0), poses));
        swing = metric.furthest(departures, TOLERANCE / SWING_SHARE);
        let moments = earlier.moments().rev().zip(later.moments().rev());
        // With no clock, it must come to rest.
        seam = metric.furthest(moments, f64::INFINITY).max(context.period.map_or(swing, |_| 0.0));
        seam <= REPEATS.max(slipping) * tolerance(swing)
    })?;
    if seam > SETTLED {
        site.job.remark(unsettled(site, &model, seam));
    }

    let (is_still, tolerance) = (context.period.is_none() || swing <= TOLERANCE / 2.0, tolerance(swing));
    let apart = (steps / beats) as usize;
    let later = take.moments().enumerate().skip(apart).map(|(step, poses)| (take.moment(step % apart), poses));
    if beats > 1.0 && metric.furthest(later, REPEATS * tolerance) <= REPEATS * tolerance {
        take = take.first_of(beats as usize);
    }
    let take = take.thinned(|one, other| metric.furthest([(one, other)].into_iter(), 0.0) <= tolerance / 2.0);

    let (mut outcome, stirred) = (Outcome::default(), &recorder.controller.stirred);
    for (rod, drive) in take.drives().enumerate().filter(|&(rod, _)| stirred[model.links[rod].root]) {
        let drive = if is_still { Drive::still(take.moment(0)[rod]) } else { drive };
        outcome.drives.push((plan.moves[rod], drive));
        let share = if model.rods[rod].is_held { TOLERANCE } else { tolerance };
        outcome.tolerances.push((plan.moves[rod], share * model.size(rod)));
    }
    Ok(outcome)
}

/// Whether the rods yield to the ground alone.
fn is_passive(model: &Multibody) -> bool {
    !model.solids.collide() && model.rods.iter().all(|rod| rod.is_held)
}

/// Whether anything is stirred in one period, at no less than `rate` steps a second. Rods with no mass that have not
/// been by then never will be.
fn touches(site: &Site, context: &Context, simulation: Simulation, period: f64, rate: f64) -> Result<bool> {
    let (joints, steps) = (simulation.model.rods.len(), (rate.max(RATES[0]) * period).ceil());
    let mut recorder = Recorder::new(site, context, simulation, joints, 0.0)?;
    for step in 1..=steps as usize {
        recorder.run_to(period * step as f64 / steps)?;
        if recorder.controller.stirred.contains(&true) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether the rods yield to the ground alone, and could not reach it however they were turned.
fn is_out_of_reach(site: &Site, context: &Context, model: &Multibody) -> Result<bool> {
    let ground = site.ground();
    if !is_passive(model) {
        return Ok(false);
    } else if model.floor == Floor::Given && matches!(ground, Ground::None) {
        return Ok(true);
    }
    let mut reaches = vec![0.0f64; model.links.len()];
    for (rod, extent) in model.solids.extents() {
        let link = &model.links[rod];
        reaches[link.root] = reaches[link.root].max(link.way + extent);
    }
    for (link, reach) in model.links.iter().zip(reaches).filter(|&(_, reach)| reach > 0.0) {
        for step in 0..=context.detail {
            let time = context.period.unwrap_or(0.0) * step as f64 / context.detail.max(1) as f64;
            let frame = context.clip.world(model.nodes[link.node].joint, time);
            let reach =
                reach * DVec3::AXES.map(|axis| frame.transform_vector3(axis).length()).into_iter().fold(0.0, f64::max);
            for spot in ring(frame.translation.xz(), reach) {
                if ground.floor(spot)?.is_some_and(|floor| frame.translation.y - floor < reach) {
                    return Ok(false);
                }
            }
        }
    }
    Ok(true)
}

/// Measures how far two poses of the rods are apart.
struct PoseMetric<'a>(&'a Multibody);

impl PoseMetric<'_> {
    /// The furthest that a point is from itself in any of these pairs, as a share of its chain's length. It stops at
    /// one that is past `enough`.
    fn furthest<'a>(&self, pairs: impl Iterator<Item = (&'a [Transform], &'a [Transform])>, enough: f64) -> f64 {
        let (model, mut furthest) = (self.0, 0.0f64);
        let mut frames = vec![[Frame::IDENTITY; 2]; model.links.len()];
        for (one, other) in pairs {
            for (rod, link) in model.links.iter().enumerate() {
                let above = model.rods[rod].parent.map_or([Frame::IDENTITY; 2], |parent| frames[parent]);
                let place = |above: Frame, pose: Transform| {
                    above * link.rest * Frame { origin: pose.translation, rotation: pose.rotation }
                };
                frames[rod] = [place(above[0], one[rod]), place(above[1], other[rod])];
                let point = DVec3::new(GIRTH * model.size(rod), link.length, 0.0);
                furthest = furthest.max((frames[rod][0] * point).distance(frames[rod][1] * point) / model.size(rod));
            }
            if furthest > enough {
                break;
            }
        }
        furthest
    }
}

fn unsettled(site: &Site, model: &Multibody, seam: f64) -> Diagnostic {
    let drag = model.rods.iter().filter(|rod| !rod.is_held).map(|rod| rod.drag).reduce(f64::min);
    let hint = match drag {
        Some(drag) => format!("raise the `drag` of its `dangle` from {drag}, or its `stiff`, or move it more gently"),
        None => "lower the `value` of its waves, so that the chains catch on less".into(),
    };
    let message = format!(
        "this motion does not settle: it differs from one loop to the next by {:.0}% of a chain's length",
        100.0 * seam
    );
    Diagnostic::warning(message).at(site.tilde.span).hint(hint)
}
