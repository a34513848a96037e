//! `dangle` and `collide`, and the chains of a traveller that keep above the ground with no word.
//!
//! All three are one simulation. A [`Selection`] says which bones give way and which steps are solid, the [`Multibody`]
//! has their masses and springs, and a [`Simulation`] steps them as [rods](rods) under [contacts](contact).

mod bake;
mod broad_phase;
mod capsule;
mod contact;
mod links;
mod mass;
mod model;
mod rods;
mod selection;
mod simulation;
mod solids;

use super::{Context, Mover, Outcome, Plan, Site, Start};
use crate::base::diag::Result;
use crate::language::vocabulary::Physics;
use model::Multibody;
use selection::Selection;
use simulation::Simulation;

pub(super) const MOVERS: &[Mover] =
    &[Mover { serves: |verb| verb.physics != Physics::None || verb.hub.travels(), plan, run, start }];

fn plan(site: &Site) -> Result<Plan> {
    let selection = Selection::of(site)?;
    selection.remark_on_idle_tildes(site);
    let moves: Vec<_> = selection.bones.iter().map(|bone| bone.joint).collect();
    let mut watches = selection.joints(site.rig);
    watches.retain(|joint| moves.binary_search(joint).is_err());
    let is_blown = selection.dangles(site.rig).any(|dangle| dangle.number("drag") > 0.0);
    let clock = site.rig.setting.current.period().filter(|_| is_blown);
    // A traveller's chains are simulated only if they turn out to be near the ground.
    let rate = if site.tilde.verb.hub.travels() { 0.0 } else { bake::RATES[0] };
    Ok(Plan { clock, moves, watches, rate, replaces: true, passive: true, ..Plan::default() })
}

fn run(site: &Site, context: &Context) -> Result<Outcome> {
    bake::bake(site, context, Simulation::new(Multibody::new(site, context)?))
}

fn start(site: &Site, context: &Context) -> Start {
    // Live they are all simulated, at this many poses in each second.
    site.afford(bake::RATES[0] * context.plan.moves.len() as f64)?;
    Ok(Some(Box::new(Simulation::new(Multibody::new(site, context)?))))
}
