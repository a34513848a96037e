//! Which legs step together, and under which tilde.

use crate::language::rig::{JointId, Rig, TildeId};
use crate::motion::Site;

/// The legs from a tilde to the end of its branch.
pub fn legs_below(rig: &Rig, tilde: TildeId) -> impl Iterator<Item = TildeId> + '_ {
    [tilde].into_iter().chain(rig.tildes_below(tilde)).filter(|&id| rig.tildes[id].verb.stands)
}

/// The legs that a tilde solves, if it is a walk or the first of a group.
pub fn members(site: &Site) -> Option<Vec<TildeId>> {
    let (rig, leader) = (site.rig, site.id);
    let walks = |id: TildeId| rig.tildes[id].verb.walks;
    let mut own = leader;
    if !walks(leader) {
        let before = (0..leader.0).rev().map(TildeId).find(|&id| rig.tildes[id].verb.stands);
        if before.is_some_and(|before| share_carrier(rig, before, leader)) {
            return None;
        }
        own = Some(carrier(site, leader)).filter(|&id| !walks(id))?;
    }
    let (mut members, mut last) = (Vec::new(), None);
    for leg in legs_below(rig, own) {
        let known = last.filter(|&(before, _)| share_carrier(rig, before, leg)).map(|(_, belongs)| belongs);
        let belongs = known.unwrap_or_else(|| carrier(site, leg) == own);
        members.extend(belongs.then_some(leg));
        last = Some((leg, belongs));
    }
    (walks(leader) || members.first() == Some(&leader)).then_some(members)
}

/// Whether two legs surely have one carrier. It spares each leg of a long body the climb to the top.
fn share_carrier(rig: &Rig, a: TildeId, b: TildeId) -> bool {
    let (a, b) = (rig.tildes[a].hub, rig.tildes[b].hub);
    let mut between = rig.joints_between(a, b).into_iter().filter_map(|joint| rig.tilde_at(joint));
    let carries = |id: TildeId| rig.tildes[id].verb.carries || rig.tildes[id].aims();
    rig.common_ancestor(a, b) != JointId::WORLD && !between.any(carries)
}

/// The nearest walk above a leg, or else the nearest carrier of two legs, or else the outermost tilde.
///
/// A tilde between the walk and the leg that needs to know where the walk goes must run between the two. The outermost
/// of those then carries the leg.
fn carrier(site: &Site, leg: TildeId) -> TildeId {
    let rig = site.rig;
    let above = || rig.tildes_above(rig.tildes[leg].hub);
    if let Some(walk) = above().find(|&id| rig.tildes[id].verb.walks) {
        let watches = |&id: &TildeId| {
            let tilde = &rig.tildes[id];
            // A plan that fails is reported when that tilde's own turn comes.
            let plan = || (site.at(id).mover()?.plan)(&site.at(id)).ok();
            tilde.aims() && plan().is_some_and(|plan| plan.watches.contains(&rig.tildes[walk].hub))
        };
        return above().take_while(|&id| id != walk).filter(watches).last().unwrap_or(walk);
    }
    let carries = |&id: &TildeId| rig.tildes[id].verb.carries && legs_below(rig, id).nth(1).is_some();
    above().find(carries).or_else(|| above().last()).unwrap_or(leg)
}
