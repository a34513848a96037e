//! `walk`, `leg` and `drop`: bodies that go over the ground, and feet that find their own steps.
//!
//! A [`Walker`] is the legs that step together. Its [`Stepper`] moves it on a step at a time, from a forecast of where
//! its hips will be. That runs live, and `bake` records it. With `gait=hop`, a `hopper` places the body and the feet.

mod back;
mod bake;
mod beat;
mod carriage;
mod course;
mod drop;
mod foot;
mod footfall;
mod footwork;
mod forecast;
mod gait;
mod grouping;
mod heel;
mod hip;
mod hopper;
mod leap;
mod leg;
mod navigator;
mod rhythm;
mod route;
mod shortfall;
mod stance;
mod stepper;
mod suspension;
mod swing;
mod terrain;
mod timeline;
mod timing;
mod toes;
mod trim;
mod trunk;
mod tuck;
mod underside;
mod walker;
mod workspace;

use std::sync::Arc;

pub(super) use grouping::legs_below;
use stepper::{Physique, Stepper};
use timeline::Timeline;
use walker::Walker;
pub(super) use walker::yaw;

use super::{Context, Mover, Outcome, Plan, Site, Start};
use crate::base::diag::Result;

pub(super) const MOVERS: &[Mover] = &[
    Mover { serves: |verb| matches!(verb.name, "walk" | "leg"), plan, run, start },
    Mover { serves: |verb| verb.name == "drop", plan: drop::plan, run: drop::run, start: drop::start },
];

/// In leg lengths, how far a written foot may be from the simulated one. A planted foot can drift twice as far.
const FOOT_TOLERANCE: f64 = 0.0018;
/// In leg lengths, how far the drawn ground may be from its formula.
const GROUND_TOLERANCE: f64 = 0.0025;

fn plan(site: &Site) -> Result<Plan> {
    let Some(walker) = Walker::led_by(site)? else { return Ok(Plan::default()) };
    Ok(Plan {
        clock: walker.course.as_ref().and_then(|course| course.clock),
        moves: walker.driven().collect(),
        watches: walker.watches(site.rig),
        replaces: true,
        strides: walker.belt > 0.0,
        ..Plan::default()
    })
}

fn physique(site: &Site, context: &Context) -> Result<Arc<Physique>> {
    let walker = Walker::led_by(site)?.expect("a tilde that plans to move leads a walker");
    walker.refuse_loose_joints(site.rig, context.clip)?;
    Ok(Physique::new(site.rig, walker, context))
}

fn start(site: &Site, context: &Context) -> Start {
    let (physique, steps) = (physique(site, context)?, Timeline::least_steps(context));
    site.afford(steps)?;
    let route = |_| physique.trunk.route(&physique.walker, context.clip, context.period, steps as usize).map(Arc::new);
    let route = physique.walker.course.as_ref().map(route).transpose()?;
    Ok(Some(Box::new(Stepper::new(physique, route, None))))
}

fn run(site: &Site, context: &Context) -> Result<Outcome> {
    let physique = physique(site, context)?;
    let Physique { walker, trunk, .. } = &*physique;
    trunk::remark_on_lost_turns(site.rig, walker, context.clip, site.job);
    let mut outcome = bake::record(site, context, physique.clone())?;

    for (leg, &length) in walker.legs.iter().zip(&trunk.lengths) {
        outcome.tolerances.extend(leg.joints().map(|joint| (joint, FOOT_TOLERANCE * length)));
    }
    if let Some(course) = &walker.course {
        outcome.speed = course.treadmill.map(|treadmill| treadmill.speed);
        outcome.tolerances.push((site.tilde.hub, FOOT_TOLERANCE * trunk.size));
        // A long body is followed by its middle.
        let middle = walker.spine.get(walker.spine.len() / 2).filter(|_| walker.winds).unwrap_or(&site.tilde.hub);
        let travels =
            course.clock.is_some() || site.rig.ancestry(site.tilde.hub).any(|joint| context.clip.moves(joint));
        outcome.travellers.extend(travels.then_some(middle));
    }
    outcome.ground_tolerance = Some(GROUND_TOLERANCE * trunk.lengths.iter().copied().fold(trunk.size, f64::min));
    Ok(outcome)
}
