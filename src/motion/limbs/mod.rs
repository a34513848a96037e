//! Verbs that make limbs reach, point and follow.
//!
//! A tilde becomes a `limb`. A `solver` answers a `snapshot` of it, and `stepping` takes it from one to the next. Live,
//! the `reacher` does that and no more. To bake it, the `tracker` records those steps round one period as a
//! `trajectory`; with that hindsight `smoothing` takes the jolts out, and the `planner` tries other ways if it must.
//! `keys` then adds poses until straight lines between them keep the tip on its goal.

mod configuration;
mod detour;
mod follow;
mod joints;
mod keys;
mod limb;
mod method;
mod planner;
mod problem;
mod reacher;
mod shortfall;
mod smoothing;
mod snapshot;
mod solve;
mod solver;
mod stepping;
mod tracker;
mod trajectory;

pub(super) use joints::{declaration, declared_joint};
use limb::Limb;

use super::{Context, Drive, Mover, Outcome, Plan, Site, closed_form};
use crate::base::diag::Result;
use crate::base::space::Transform;
use shortfall::{ON_MOVING_GOAL, ON_STILL_GOAL};

pub(super) const MOVERS: &[Mover] = &[
    Mover { serves: |verb| matches!(verb.name, "reach" | "pin" | "rig" | "look"), plan, run, start: reacher::start },
    Mover { serves: |verb| verb.name == "follow", plan: follow::plan, run: follow::run, start: follow::start },
    Mover {
        serves: |verb| verb.name == "hinge",
        plan: joints::plan_hinge,
        run: |_, _| Ok(Outcome::default()),
        start: closed_form,
    },
];

/// How that is shared out: to the lines from pose to pose, to the tip's keys for a still goal and for a moving one, and
/// to the goal's keys. The rest is the solver's.
const LINE_SHARE: f64 = 0.2;
const MOVING_TIP_SHARE: f64 = 0.4;
const STILL_TIP_SHARE: f64 = 0.6;
const GOAL_SHARE: f64 = 0.25;

fn plan(site: &Site) -> Result<Plan> {
    Ok(Limb::new(site)?.map_or_else(Plan::default, |limb| limb.plan(site)))
}

fn run(site: &Site, context: &Context) -> Result<Outcome> {
    let Some(limb) = Limb::new(site)? else { return Ok(Outcome::default()) };
    let problem = problem::Problem::new(site, limb, context)?;
    let (rig, clip, limb) = (site.rig, context.clip, &problem.limb);
    let marks = || limb.ends.iter().filter_map(|end| end.goal);
    let goal_moves = marks().any(|mark| rig.ancestry(rig.marks[mark].joint).any(|joint| clip.moves(joint)));
    let promise = if goal_moves { ON_MOVING_GOAL } else { ON_STILL_GOAL };

    let trajectory = planner::best(&problem)?;
    let keys = keys::of(&trajectory, LINE_SHARE * promise)?;
    shortfall::report(&trajectory);

    let drive = |pose: &dyn Fn(&keys::Key) -> Transform| {
        Drive::keyed(context.period, keys.iter().map(|key| (key.cycle, pose(key))).collect())
    };
    let turns = |(link, &bone)| (bone, drive(&|key| Transform::turn(key.pose.turns[link])));
    let mut outcome: Outcome = limb.bones.iter().enumerate().map(turns).collect();
    if limb.free_root {
        let into_hub = |key: &keys::Key| clip.relative(site.tilde.hub, limb.base, problem.seconds(key.cycle));
        outcome
            .drives
            .push((site.tilde.hub, drive(&|key| Transform::slide(into_hub(key).transform_vector3(key.pose.shift)))));
    }
    if !matches!(limb.method, method::Method::Look { .. }) {
        for (end, &length) in limb.ends.iter().zip(&problem.lengths).filter(|(_, length)| **length > 0.0) {
            outcome
                .tolerances
                .push((end.carrier, if goal_moves { MOVING_TIP_SHARE } else { STILL_TIP_SHARE } * promise * length));
            if let Some(joint) = end.goal.map(|mark| rig.marks[mark].joint) {
                // A limb that is scaled down is shorter to its goal than it is to itself.
                let scale = clip.relative(joint, limb.base, 0.0).matrix3.y_axis.length().min(1.0);
                outcome.tolerances.push((joint, GOAL_SHARE * promise * length * scale));
            }
        }
        outcome.goals.extend(marks());
    }
    Ok(outcome)
}
