//! All that stays the same as a simulation runs: its joints, and their masses, springs and solids.

use std::ops::Range;
use std::sync::Arc;

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::links::{FINEST, Link, links};
use super::mass::{MassMoments, weigh};
use super::rods::Rod;
use super::selection::{Floor, Selection};
use super::solids::Solids;
use crate::base::diag::Result;
use crate::language::rig::{Current, Gravity, JointId};
use crate::motion::{Context, Site};

/// The `stiff` at which a level chain sags by a fifth of its length, and the radians through which it then bends.
const USUAL_STIFF: f64 = 0.3;
const USUAL_ARC: f64 = 0.42;
/// The same arc for a rigid chain. It is too small to see, and leaves the sums their digits.
const RIGID_ARC: f64 = 1e-6;
/// The same for a chain that does not dangle. It gives way to contact, but hardly to what dangles from it.
const HELD_ARC: f64 = 0.002;
/// The share of its first joint's load for which every joint of such a chain is sprung, so that its tip does not kink.
const HELD_TIP: f64 = 0.02;
/// Seconds in which such a chain makes up two thirds of the way back to its pose.
const HELD_RELAX: f64 = 0.15;
/// The same for a dangling chain's springs, in units of √(length / g). It takes 4% of critical damping from a sway.
const INNER_FRICTION: f64 = 0.03;

/// A joint that the simulation reads.
pub struct Node {
    pub joint: JointId,
    /// An index into the nodes. The first is the world.
    pub parent: usize,
    /// The nearest rod at or above it.
    pub rod: Option<usize>,
}

pub struct Multibody {
    pub nodes: Vec<Node>,
    /// These two have an entry for each bone.
    pub links: Vec<Link>,
    pub rods: Vec<Rod>,
    pub solids: Solids,
    pub floor: Floor,
    pub gravity: DVec3,
    current: Current,
    /// Seconds by which the gusts are ahead.
    lead: f64,
    /// The velocity at which air and ground pass a creature whose travel has been taken out.
    pub headwind: DVec3,
}

impl Multibody {
    pub fn new(site: &Site, context: &Context) -> Result<Arc<Self>> {
        let (rig, selection) = (site.rig, Selection::of(site)?);
        let mut places = FxHashMap::from_iter([(JointId::WORLD, 0)]);
        let mut nodes = vec![Node { joint: JointId::WORLD, parent: 0, rod: None }];
        for joint in selection.joints(rig) {
            let parent = places[&rig.joints[joint].parent];
            places.insert(joint, nodes.len());
            nodes.push(Node { joint, parent, rod: selection.place(joint).or(nodes[parent].rod) });
        }
        let own: Vec<usize> = selection.bones.iter().map(|bone| places[&bone.joint]).collect();
        let parents: Vec<Option<usize>> = own.iter().map(|&node| nodes[nodes[node].parent].rod).collect();
        let mut links = links(rig, &selection, &own, &parents);
        let rods = rods(site, &selection, &mut links, &parents);
        let solids =
            Solids::new(site, &selection, |joint| (places[&joint], nodes[places[&joint]].rod), (&links, &rods))?;

        let current =
            Current { duration: context.clock.unwrap_or(rig.setting.current.duration), ..rig.setting.current };
        let travels = site.in_place && rig.tildes_above(site.tilde.hub).any(|id| rig.tildes[id].verb.hub.travels());
        Ok(Arc::new(Self {
            nodes,
            links,
            rods,
            solids,
            floor: selection.floor,
            gravity: DVec3::NEG_Y * rig.setting.gravity.0,
            current,
            lead: site.tilde.phase() * current.duration,
            headwind: DVec3::NEG_Z * context.clip.speed.filter(|_| travels).unwrap_or(0.0),
        }))
    }

    /// The velocity of the air or water at some time.
    pub fn flow(&self, time: f64) -> DVec3 {
        self.current.velocity(time + self.lead) + self.headwind
    }

    /// The rods of each tree. They stand in a row, as its joints do.
    pub fn trees(&self) -> impl Iterator<Item = Range<usize>> + '_ {
        self.links.chunk_by(|a, b| a.root == b.root).map(|tree| tree[0].root..tree[0].root + tree.len())
    }

    /// The length of the longest way through a rod's tree.
    pub fn size(&self, rod: usize) -> f64 {
        self.links[self.links[rod].root].reach
    }
}

/// What each bone carries as one piece, about its own base.
fn loads(site: &Site, selection: &Selection, links: &[Link]) -> Vec<MassMoments> {
    let (rig, hub) = (site.rig, site.tilde.hub);
    let mut owners = vec![None];
    for joint in rig.joints_below(site.id) {
        owners.push(selection.place(joint).or(owners[rig.joints[joint].parent.index() - hub.index()]));
    }
    let mut loads = vec![MassMoments::default(); links.len()];
    for (load, link) in loads.iter_mut().zip(links) {
        let finest = FINEST * links[link.root].reach;
        let length = link.length.max(finest);
        load.add(finest * finest * length, DVec3::Y * link.length / 2.0, length * length / 12.0);
    }
    weigh(site, |joint, mass, place, spread| {
        if let Some(rod) = owners[joint.index() - hub.index()] {
            loads[rod].add(mass, rig.joints[selection.bones[rod].joint].rest.inverse() * place, spread);
        }
    });
    loads
}

/// The radians through which a level chain would bend under the Earth's gravity, if it bent only a little.
fn arc(stiff: f64) -> f64 {
    let softness = |stiff: f64| (1.0 - stiff) / stiff;
    (USUAL_ARC * (softness(stiff) / softness(USUAL_STIFF)).powi(2)).max(RIGID_ARC)
}

/// Each joint is sprung by the moment that it would bear if its chain were level. A chain then sags in an even arc,
/// whatever its size, its taper and the number of its steps.
fn rods(site: &Site, selection: &Selection, links: &mut [Link], parents: &[Option<usize>]) -> Vec<Rod> {
    let (loads, earth) = (loads(site, selection, links), Gravity::default().0);
    let mut moments = vec![0.0; links.len()];
    for (rod, load) in loads.iter().enumerate().rev() {
        (links[rod].center, links[rod].carried) = (load.center(), links[rod].carried + load.mass);
        moments[rod] += load.mass * load.center().length().max(FINEST * links[rod].reach);
        if let Some(parent) = parents[rod] {
            moments[parent] += moments[rod] + links[rod].carried * links[rod].rest.origin.length();
            links[parent].carried += links[rod].carried;
        }
    }
    // For each rod, the first of its own tilde's chain.
    let (mut rods, mut firsts) = (Vec::<Rod>::with_capacity(links.len()), Vec::new());
    for (rod, (link, bone)) in links.iter().zip(&selection.bones).enumerate() {
        let before = parents[rod].filter(|&parent| selection.bones[parent].dangle == bone.dangle);
        firsts.push(before.map_or(rod, |before| firsts[before]));
        let size = link.way - links[firsts[rod]].way + link.reach;
        // A joint stands for the chain from the middle of the step before it to the middle of its own.
        let span =
            ((before.map_or(0.0, |before| links[before].length) + link.length) / 2.0).max(FINEST * FINEST * size);
        let spring = |moment: f64, arc: f64| earth * moment * size / (arc * span);
        let (mass, inertia) = (loads[rod].mass, loads[rod].inertia());
        rods.push(match bone.dangle.map(|id| &site.rig.tildes[id]) {
            Some(dangle) => Rod {
                parent: parents[rod],
                mass,
                inertia,
                drag: dangle.number("drag"),
                weight: dangle.number("weight"),
                bend: spring(moments[rod], arc(dangle.number("stiff"))),
                // Even a rope resists a twist.
                twist: spring(moments[rod], arc(dangle.number("stiff").max(USUAL_STIFF))),
                relax: INNER_FRICTION * (size / earth).sqrt(),
                is_held: false,
            },
            None => {
                let stiffness = spring(moments[rod] + HELD_TIP * moments[firsts[rod]], HELD_ARC);
                // It has mass only as a load on a chain that dangles.
                let carrier = parents[rod].map(|parent| rods[parent]).filter(|parent| parent.mass > 0.0);
                let load = carrier.map_or(Rod::default(), |carrier| Rod { mass, inertia, ..carrier });
                Rod {
                    parent: parents[rod],
                    bend: stiffness,
                    twist: stiffness,
                    relax: HELD_RELAX,
                    is_held: true,
                    ..load
                }
            }
        });
    }
    rods
}
