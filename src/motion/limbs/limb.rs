//! The joints that one tilde solves, and the ends that it brings to their goals.

use std::ops::Range;

use glam::DVec3;

use super::joints::Articulation;
use super::method::{Method, uses};
use crate::base::diag::{Diagnostic, Result};
use crate::base::space::Frame;
use crate::language::rig::{JointId, MarkId, Rig, TildeId};
use crate::motion::{Plan, Site, cycles};

/// About how many seconds one stir of `wobble` takes, unless the tilde says.
const WOBBLE_PERIOD: f64 = 3.0;

/// A chain, or under a `rig` a tree.
pub struct Limb {
    pub tilde: TildeId,
    pub method: Method,
    /// The joint in whose frame it is solved.
    pub base: JointId,
    /// The joints that it turns, parents first, and for each the one of them that carries it.
    pub bones: Vec<JointId>,
    pub parents: Vec<Option<usize>>,
    pub joints: Vec<Articulation>,
    pub ends: Vec<End>,
    pub free_root: bool,
}

/// A tip and its goal.
pub struct End {
    pub tilde: TildeId,
    /// The places of its own chain among the bones, and of the bone that it hangs on.
    pub chain: Range<usize>,
    pub link: usize,
    /// The joint that the tip rides on, and the tip in that joint's frame.
    pub carrier: JointId,
    pub tip: Frame,
    /// A pin has none.
    pub goal: Option<MarkId>,
    pub pole: Option<MarkId>,
    /// The weight of the goal's orientation.
    pub rotation: f64,
    /// The seconds by which it trails its goal, if it does.
    pub slowdown: Option<f64>,
}

/// The `rig` that solves a tilde.
fn owner(rig: &Rig, id: TildeId) -> Option<TildeId> {
    rig.tildes_above(rig.tildes[id].hub).find(|&above| rig.tildes[above].verb.name == "rig")
}

impl Limb {
    /// `None` for a tilde that has nothing to solve by itself.
    pub fn new(site: &Site) -> Result<Option<Self>> {
        match site.tilde.verb.name {
            "look" => Ok(Some(Self::look(site))),
            "rig" => Self::body(site),
            _ if owner(site.rig, site.id).is_some() => Ok(None),
            _ => Self::chain(site).map(Some),
        }
    }

    fn look(site: &Site) -> Self {
        let (tilde, hub) = (site.tilde, site.tilde.hub);
        let (ahead, above) = if tilde.choice("aim") == Some("z") { (DVec3::Z, DVec3::Y) } else { (DVec3::Y, DVec3::Z) };
        let (tip, goal, pole) = (Frame { origin: ahead, ..Frame::IDENTITY }, tilde.mark("mark"), tilde.mark("up"));
        Self {
            tilde: site.id,
            method: Method::Look { ahead, above },
            base: site.rig.joints[hub].parent,
            bones: vec![hub],
            parents: vec![None],
            joints: vec![Articulation::Ball(tilde.try_number("limit").unwrap_or(180.0).to_radians())],
            ends: vec![End {
                tilde: site.id,
                chain: 0..1,
                link: 0,
                carrier: hub,
                tip,
                goal,
                pole,
                rotation: 0.0,
                slowdown: None,
            }],
            free_root: false,
        }
    }

    fn chain(site: &Site) -> Result<Self> {
        let (rig, tilde, bones) = (site.rig, site.tilde, site.rig.chain(site.id));
        let end = End::new(rig, site.id, bones)?;
        let articulate = |(place, &bone)| Articulation::new(rig, bone, tilde, place, None);
        let joints: Vec<_> = bones.iter().enumerate().map(articulate).collect();
        let waves = |id: TildeId| rig.tildes[id].verb.waves && bones.iter().any(|bone| rig.chain(id).contains(bone));
        let waved = bones.len() == 2 && rig.tildes_above(bones[1]).any(waves);
        Ok(Self {
            tilde: site.id,
            method: Method::choose(tilde, &joints, waved)?,
            base: rig.joints[bones[0]].parent,
            bones: bones.to_vec(),
            parents: (0..bones.len()).map(|link| link.checked_sub(1)).collect(),
            joints,
            ends: vec![end],
            free_root: uses(tilde, "root"),
        })
    }

    fn body(site: &Site) -> Result<Option<Self>> {
        let (rig, tilde, base) = (site.rig, site.tilde, site.tilde.hub);
        let is_member =
            |&id: &TildeId| matches!(rig.tildes[id].verb.name, "reach" | "pin") && owner(rig, id) == Some(site.id);
        let members: Vec<TildeId> = rig.tildes_below(site.id).filter(is_member).collect();
        if members.is_empty() {
            let idle = Diagnostic::warning("this `rig` has no `reach` or `pin` below it, and does nothing");
            site.job.remark(idle.at(tilde.span).hint("put it before the branches that hold them"));
            return Ok(None);
        }
        let mut bones = std::collections::BTreeSet::new();
        for &id in &members {
            Method::check_in_rig(&rig.tildes[id])?;
            let last = rig.chain(id).last().copied().unwrap_or(rig.tildes[id].hub);
            let above =
                rig.ancestry(last).take_while(|&joint| joint != base).filter(|&joint| rig.bone(joint).is_some());
            above.take_while(|&bone| bones.insert(bone)).for_each(drop);
        }
        let bones: Vec<JointId> = bones.into_iter().collect();
        let ends = members.iter().map(|&id| End::new(rig, id, &bones)).collect::<Result<Vec<_>>>()?;

        let limit = tilde.try_number("limit");
        let mut joints: Vec<_> = bones.iter().map(|&bone| Articulation::new(rig, bone, tilde, 0, None)).collect();
        for &id in &members {
            for (place, bone) in rig.chain(id).iter().enumerate() {
                joints[bones.partition_point(|other| other < bone)] =
                    Articulation::new(rig, *bone, &rig.tildes[id], place, limit);
            }
        }
        let parents = bones.iter().map(|&bone| link_of(rig, &bones, rig.joints[bone].parent)).collect();
        let free_root = uses(tilde, "root");
        Ok(Some(Self { tilde: site.id, method: Method::Body, base, bones, parents, joints, ends, free_root }))
    }

    /// The joint in whose frame a link's rest is given.
    pub fn carrier(&self, link: usize) -> JointId {
        self.parents[link].map_or(self.base, |parent| self.bones[parent])
    }

    /// Whether a goal's orientation counts.
    pub fn is_posed(&self) -> bool {
        self.ends.iter().any(|end| end.rotation > 0.0)
    }

    pub fn plan(&self, site: &Site) -> Plan {
        let (rig, hub) = (site.rig, site.tilde.hub);
        let mut watches = Vec::new();
        for (link, &bone) in self.bones.iter().enumerate() {
            watches.extend(rig.joints_between(self.carrier(link), rig.joints[bone].parent));
        }
        let mut goal_rides_on_hub = false;
        for end in &self.ends {
            watches.extend(rig.joints_between(self.bones[end.link], end.carrier));
            let goal = end.goal.map_or(JointId::WORLD, |mark| rig.marks[mark].joint);
            for joint in end.pole.map(|mark| rig.marks[mark].joint).into_iter().chain([goal]) {
                watches.extend(rig.joints_between(self.base, joint));
            }
            goal_rides_on_hub |= self.free_root && rig.common_ancestor(hub, goal) == hub;
        }
        let mut moves = self.bones.clone();
        if self.free_root {
            // Goals are seen from where the hub rests. One that rides on it could never be caught, which is a circle.
            watches.retain(|&joint| joint != hub);
            watches.extend(goal_rides_on_hub.then_some(hub));
            moves.push(hub);
        }
        watches.sort_unstable();
        watches.dedup();
        let clock = uses(site.tilde, "wobble").then(|| Self::wobble_period(site, &watches));
        Plan { clock, moves, watches, replaces: true, ..Plan::default() }
    }

    /// The period of `wobble`. Left to itself it divides the goal's, so that it does not lengthen the loop.
    fn wobble_period(site: &Site, watches: &[JointId]) -> f64 {
        let rig = site.rig;
        let period = |&joint: &JointId| cycles::period(&rig.tildes[rig.tilde_at(joint)?]);
        let longest = watches.iter().filter_map(period).filter(|period| period.is_finite()).reduce(f64::max);
        let fitted = |period: f64| {
            if period < WOBBLE_PERIOD {
                period * (WOBBLE_PERIOD / period).round()
            } else {
                period / (period / WOBBLE_PERIOD).round()
            }
        };
        site.tilde.try_number("duration").unwrap_or(longest.map_or(WOBBLE_PERIOD, fitted))
    }
}

/// The place among `bones` of the nearest one that is or carries `joint`.
fn link_of(rig: &Rig, bones: &[JointId], joint: JointId) -> Option<usize> {
    rig.ancestry(joint)
        .take_while(|joint| Some(joint) >= bones.first())
        .find_map(|joint| bones.binary_search(&joint).ok())
}

impl End {
    fn new(rig: &Rig, id: TildeId, bones: &[JointId]) -> Result<Self> {
        let tilde = &rig.tildes[id];
        // Under a `rig`, a tilde may also stand at the end that it means.
        let (tip, carrier) = rig.tip(id).unwrap_or((rig.joints[tilde.hub].rest, tilde.hub));
        let link = link_of(rig, bones, carrier).ok_or_else(|| {
            Diagnostic::error(format!("this `{}` has no chain to bend", tilde.verb.name))
                .at(tilde.span)
                .hint("draw the limb with `F` after the tilde, in the same brackets")
        })?;
        let first = rig.chain(id).first().map_or(link + 1, |first| bones.partition_point(|bone| bone < first));
        let tip = rig.joints[carrier].rest.inverse() * tip;
        Ok(Self {
            tilde: id,
            chain: first..link + 1,
            link,
            carrier,
            tip,
            goal: tilde.mark("goal"),
            pole: tilde.mark("pole"),
            rotation: tilde.try_number("rotation").unwrap_or(0.0),
            slowdown: tilde.try_number("slowdown").filter(|&lag| lag > 0.0),
        })
    }
}
