//! Rig → clip: each tilde is run for a whole period, after the motion that it depends on.

use rayon::prelude::*;

use super::clip::Clip;
use super::mover::{Movers, Outcome, Plan, Settings, Site, TOLERANCE};
use super::recording::Recording;
use super::schedule::Schedule;
use super::{clocks, mover};
use crate::base::diag::Result;
use crate::base::job::Job;
use crate::language::rig::Rig;

/// A chain counts as no shorter than the widest step that it carries, and than this share of all that it carries.
/// Steps of no length still turn their width and their branches, and would otherwise be keyed without end.
const LOAD_SHARE: f64 = 0.01;
/// The share of that least length to which a verb's own, finer promises go down.
const FINEST_ASKED: f64 = TOLERANCE / 10.0;

/// Seconds in which several walkers in place repeat together, if nothing else has a clock. It holds a few strides.
const SHARED_LOOP: f64 = 2.0;

/// Runs every tilde's movers in order, and gathers what they give.
pub fn bake(movers: Movers, rig: &Rig, recording: Option<&Recording>, settings: Settings, job: &Job) -> Result<Clip> {
    let schedule = Schedule::new(movers, rig, recording, settings, job)?;
    let Schedule { tasks, plans, order, duration, .. } = &schedule;
    let mut clip = Clip::new(rig);
    clip.duration = duration.or(plans.iter().filter(|plan| plan.strides).nth(1).map(|_| SHARED_LOOP));
    let done = std::sync::atomic::AtomicUsize::new(0);
    let mut poses = 0.0;
    for round in &order.rounds {
        let round: Vec<usize> = round.iter().copied().filter(|&task| !plans[task].moves.is_empty()).collect();
        for &task in round.iter().filter(|&&task| plans[task].rate > 0.0) {
            poses += plans[task].least_poses(schedule.context(task, &clip)?.period.unwrap_or(0.0));
            tasks[task].0.afford(poses)?;
        }
        let run = |&task: &usize| {
            job.step("simulating", done.fetch_add(1, std::sync::atomic::Ordering::Relaxed), plans.len())?;
            let (site, mover) = &tasks[task];
            (mover.run)(site, &schedule.context(task, &clip)?)
        };
        let outcomes: Vec<Result<Outcome>> = round.par_iter().map(run).collect();
        for (&task, outcome) in round.iter().zip(outcomes) {
            absorb(&mut clip, &tasks[task].0, &plans[task], outcome?);
        }
    }
    if settings.in_place {
        // A stride or a roll may have taken several of the other motions' loops.
        clip.duration = clocks::common_period(&clip.all_periods(), usize::MAX);
        clip.travellers.clear();
        clip.footfalls.clear();
    }
    Ok(clip)
}

fn absorb(clip: &mut Clip, site: &Site, plan: &Plan, outcome: Outcome) {
    if plan.replaces {
        outcome.drives.iter().for_each(|&(joint, _)| clip.drives_mut(joint).clear());
    }
    let (bones, least) = (site.rig.chain(site.id), least_size(site));
    let chain = if bones.is_empty() { site.tilde.run } else { site.rig.chain_length(site.id) };
    // A tilde with no steps of its own leaves the tolerance to the size of what it carries.
    let stub = site.rig.segments_below(site.id).first().is_some_and(|step| step.length() == 0.0);
    let size = if chain > 0.0 || stub { chain.max(least) } else { 0.0 };
    for (joint, drive) in outcome.drives {
        clip.drives_mut(joint).push(drive);
        if size > 0.0 {
            clip.tighten(joint, TOLERANCE * size);
        }
    }
    for (joint, tolerance) in outcome.tolerances {
        clip.tighten(joint, tolerance.max(FINEST_ASKED * least));
    }
    clip.speed = clip.speed.or(outcome.speed);
    clip.travellers.extend(outcome.travellers);
    clip.surges.extend(outcome.surges);
    clip.goals.extend(outcome.goals);
    clip.footfalls.extend(outcome.footfalls);
    clip.ground_tolerance = clip.ground_tolerance.into_iter().chain(outcome.ground_tolerance).reduce(f64::min);
}

/// The least length by which a tilde's motion is judged.
fn least_size(site: &Site) -> f64 {
    let steps = site.rig.segments_below(site.id);
    let widest = mover::some_of(steps).map(|step| step.width).fold(0.0, f64::max);
    widest.max(LOAD_SHARE * mover::extent_of(steps))
}
