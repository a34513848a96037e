//! Finds what melts into what: the stretches of chains that form each junction, and where they give way to plain tubes.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::budget::Budget;
use super::chain::Chain;
use super::ring::{self, Ring};
use super::row::Step;
use super::web::Slab;
use crate::base::boxes::BoxTree;
use crate::base::diag::Result;
use crate::base::sets::Sets;

/// Surfaces touch if they are closer than this many radii of the thinner.
const TOUCH: f64 = 0.02;
/// The least fillet, in radii of the limb. It bridges any gap between surfaces that touch.
const LEAST_FILLET: f64 = 0.12;
/// A limb has left another once its middle is outside it by this share of its radius.
const EMERGED: f64 = 0.55;
/// At a cut, a limb is meshed no wider than this share of the way to its neighbour's surface.
const ELBOW_ROOM: f64 = 0.7;
/// How much of its radius a fillet loses for each unit along the chain beyond its contact.
const FILLET_SLOPE: f64 = 0.3;
/// The distance before a cut over which a fillet fades: so many of its own radii, and so many of the limb's least.
const FADE_FILLETS: f64 = 0.6;
const FADE_RADII: f64 = 0.3;

/// About the work that a chain near the root of another takes, in finding their junction and in meshing it.
const PROBES_PER_NEIGHBOUR: u64 = 150;

/// Where a stretch ends, and a plain tube goes on.
#[derive(Clone, Copy, Debug)]
pub struct Cut {
    pub at: f64,
    /// The distance before it over which fillets fade out.
    pub fade: f64,
    /// The factor by which it is meshed thinner, to stay clear of a neighbour.
    pub narrowing: f64,
}

/// A part of a chain that melts with something.
#[derive(Clone, Debug)]
struct Contact {
    range: Range<f64>,
    fillet: f64,
    /// The chain or web whose root made it. Webs are counted after the chains.
    owner: usize,
}

/// A part of a chain that lies in a junction.
#[derive(Clone, Debug)]
pub struct Stretch {
    pub chain: usize,
    /// At its start and its end, unless it goes on to the chain's pole there.
    pub cuts: [Option<Cut>; 2],
    contacts: Vec<Contact>,
}

impl Stretch {
    /// The radius of the fillets at a distance along its chain.
    pub fn fillet(&self, at: f64) -> f64 {
        let least = self.contacts.iter().map(|contact| contact.fillet).fold(f64::INFINITY, f64::min);
        let near = |own: &Contact| own.fillet - FILLET_SLOPE * (own.range.start - at).max(at - own.range.end).max(0.0);
        self.contacts.iter().map(near).fold(least, f64::max)
    }

    fn range(&self) -> Range<f64> {
        self.cuts[0].map_or(f64::NEG_INFINITY, |cut| cut.at)..self.cuts[1].map_or(f64::INFINITY, |cut| cut.at)
    }
}

/// Stretches and webs that are meshed as one.
#[derive(Default)]
pub struct Junction {
    pub stretches: Vec<Stretch>,
    pub webs: Vec<usize>,
}

/// A chain, as seen from the centre of a ring of another.
struct Proximity {
    chain: usize,
    /// The distance along it of its nearest point.
    at: f64,
    /// To its surface from the centre, and from the ring.
    room: f64,
    gap: f64,
    thin: f64,
}

impl Proximity {
    fn is_left(&self) -> bool {
        self.room > EMERGED * (self.room - self.gap)
    }
}

struct Finder<'a> {
    chains: &'a [Chain],
    chunks: BoxTree<[usize; 3]>,
    budget: &'a Budget<'a>,
    contacts: Vec<Vec<Contact>>,
    /// Each chain, with every other that its root melts into.
    rooted: FxHashSet<[usize; 2]>,
}

pub fn find(chains: &[Chain], webs: &[Slab], budget: &Budget) -> Result<Vec<Junction>> {
    let chunks = chains.iter().enumerate().flat_map(|(index, chain)| {
        ring::chunks(&chain.rings).map(move |(bounds, rings)| (bounds, [index, rings.start, rings.end]))
    });
    let (chunks, contacts) = (BoxTree::new(chunks.collect()), vec![Vec::new(); chains.len()]);
    let mut finder = Finder { chains, chunks, budget, contacts, rooted: FxHashSet::default() };
    // Roots in one place cost the square of their number, so a crowd of them is refused before any is looked at.
    let mut neighbours = 0;
    for first in chains.iter().map(|chain| chain.ring(0.0)) {
        neighbours += finder.near(first.center, first.wide())?.len() as u64;
        budget.foresee(neighbours * PROBES_PER_NEIGHBOUR)?;
    }
    for chain in (0..chains.len()).rev() {
        finder.root(chain)?;
    }
    for (index, web) in webs.iter().enumerate() {
        finder.web(chains.len() + index, web)?;
    }

    let mut owners = Sets::new(chains.len() + webs.len());
    let mut stretches: Vec<Vec<Stretch>> = (0..chains.len()).map(|chain| finder.stretches(chain)).collect();
    for round in 0.. {
        stretches.iter_mut().for_each(|own| merge(own, chains, &mut owners));
        if !finder.clear_cuts(&mut stretches, &mut owners, round)? {
            break;
        }
    }
    let mut junctions: BTreeMap<usize, Junction> = BTreeMap::new();
    for stretch in stretches.into_iter().flatten() {
        junctions.entry(owners.find(stretch.contacts[0].owner)).or_default().stretches.push(stretch);
    }
    for web in 0..webs.len() {
        junctions.entry(owners.find(chains.len() + web)).or_default().webs.push(web);
    }
    Ok(junctions.into_values().collect())
}

impl Finder<'_> {
    /// The chains that may be within `reach` of `point`, each with its rings there.
    fn near(&self, point: DVec3, reach: f64) -> Result<BTreeMap<usize, Range<usize>>> {
        let mut near = BTreeMap::new();
        self.chunks.near(point, reach, |[chain, start, end], _| {
            let rings = near.entry(chain).or_insert(start..end);
            *rings = rings.start.min(start)..rings.end.max(end);
        });
        self.budget.spend(3 * near.len() as u64)?;
        Ok(near)
    }

    /// The other chains that may be within `reach` of `ring`, which is on chain `own`.
    fn sightings(&self, own: usize, ring: &Ring, reach: f64) -> Result<Vec<Proximity>> {
        let own_rings = &self.chains[own].rings;
        let index = own_rings.partition_point(|other| other.at < ring.at).min(own_rings.len() - 1);
        let sight = |(chain, around): (usize, Range<usize>)| {
            let rings = &self.chains[chain].rings;
            let found = ring::nearest(rings, around.clone(), ring.center);
            let facing = ring.point(ring.spoke(ring.flatten(-found.normal) * ring.radii));
            let mut gap = found.distance.min(ring::nearest(rings, around, facing).distance);
            // A thin chain may pass between the centre and the outline.
            let back = ring::nearest(own_rings, index..index + 1, ring.center - found.normal * found.distance);
            if (back.between(|index| own_rings[index].at) - ring.at).abs() < ring.wide() {
                gap = gap.min(back.distance);
            }
            let (at, thin) = (found.between(|index| rings[index].at), found.between(|index| rings[index].thin));
            Proximity { chain, at, room: found.distance, gap, thin }
        };
        let near = self.near(ring.center, 1.4 * ring.wide() + reach)?;
        Ok(near.into_iter().filter(|near| near.0 != own).map(sight).collect())
    }

    /// Whether what lies within `radius` of a `point` on `step` is near chain `other` at `at` with all folds closed
    /// again. A foot that meets an arm only because its leg was opened does not melt into it.
    fn meets_as_drawn(&self, step: &Step, point: DVec3, radius: f64, (other, at): (usize, f64)) -> bool {
        let (other, own) = (&self.chains[other], step.refold);
        let refold = other.step(at).refold;
        refold == own || (refold * point).distance(own * point) < 2.0 * (radius + other.ring(at).wide())
    }

    /// Melts a chain into what its first steps touch, as far as it takes to leave them. Later chains are done.
    fn root(&mut self, own: usize) -> Result<()> {
        let chain = &self.chains[own];
        let (first, [_, end]) = (chain.ring(0.0), chain.poles());
        let fillet = root_fillet(chain);
        let is_host = !self.contacts[own].is_empty();
        let mut hosts: BTreeMap<usize, Range<f64>> = BTreeMap::new();
        let (mut melted, mut left_at, mut is_buried) = (end..end, f64::INFINITY, false);
        for ring in &chain.rings {
            let is_root = chain.row.is_ball || ring.at <= first.wide() || is_buried;
            let seeks = is_root || (hosts.is_empty() && ring.at <= chain.row.steps[0].length());
            let mut seen = self.sightings(own, ring, fillet)?;
            seen.retain(|other| {
                // A later chain that only brushes a body has its root elsewhere, and stays free.
                let is_apart =
                    other.chain > own && (self.rooted.contains(&[other.chain, own]) || (is_host && other.room > 0.0));
                let touches = seeks && !is_apart && other.gap <= TOUCH * other.thin.min(ring.thin);
                let touches = touches
                    && self.meets_as_drawn(chain.step(ring.at), ring.center, ring.wide(), (other.chain, other.at));
                other.gap < fillet && (touches || hosts.contains_key(&other.chain))
            });
            for host in &seen {
                widen(&mut hosts, host.chain, host.at, ring.wide() + fillet);
                melted.start = melted.start.min(ring.at - fillet);
            }
            is_buried = seen.iter().any(|host| host.room < 0.0);
            left_at = if seen.iter().all(Proximity::is_left) { left_at.min(ring.at) } else { f64::INFINITY };
            // A limb that runs on beside its host is set free all the same.
            let is_free = seen.iter().all(|host| host.gap > 0.5 * fillet) || ring.at > left_at + fillet + ring.wide();
            if !seeks && is_free {
                melted.end = ring.at;
                break;
            }
        }
        if !hosts.is_empty() {
            self.contacts[own].push(Contact { range: melted, fillet, owner: own });
        }
        for (host, range) in hosts {
            self.rooted.insert([own, host]);
            // A knob that a limb's root happens to touch keeps its own fillet.
            let other = &self.chains[host];
            let is_small = other.rings.iter().all(|ring| ring.wide() < 0.5 * first.wide());
            let fillet = if is_small { fillet.min(root_fillet(other)) } else { fillet };
            self.contacts[host].push(Contact { range, fillet, owner: own });
        }
        Ok(())
    }

    /// Melts a web into its ribs, and into what its root touches.
    fn web(&mut self, owner: usize, slab: &Slab) -> Result<()> {
        let ribs: FxHashSet<_> = slab.web.plan.ribs.iter().flat_map(|rib| &rib.row.steps).map(|step| step.id).collect();
        let mut hosts: BTreeMap<usize, Range<f64>> = BTreeMap::new();
        for (place, point) in slab.points() {
            for (chain, around) in self.near(point, slab.half + slab.fillet)? {
                let rings = &self.chains[chain].rings;
                let found = ring::nearest(rings, around, point);
                let (at, gap) = (found.between(|index| rings[index].at), found.distance - slab.half);
                let touches = gap <= 0.0 && (place.x == 0.0 || ribs.contains(&self.chains[chain].step(at).id));
                let touches = touches && self.meets_as_drawn(slab.web.step(place), point, slab.half, (chain, at));
                if touches || (gap < slab.fillet && hosts.contains_key(&chain)) {
                    widen(&mut hosts, chain, at, slab.half + 0.5 * (slab.fillet - gap.max(0.0)));
                }
            }
        }
        for (host, range) in hosts {
            self.contacts[host].push(Contact { range, fillet: slab.fillet, owner });
        }
        Ok(())
    }

    /// A stretch for each contact of a chain.
    fn stretches(&self, index: usize) -> Vec<Stretch> {
        let chain = &self.chains[index];
        let stretch = |contact: &Contact| {
            let cut = |at: f64, outward: f64| {
                let fade = FADE_FILLETS * contact.fillet + FADE_RADII * chain.ring(at.clamp(0.0, chain.length)).thin;
                cut(chain, Cut { at: at + outward * fade, fade, narrowing: 1.0 }, outward)
            };
            let cuts = [cut(contact.range.start, -1.0), cut(contact.range.end, 1.0)];
            Stretch { chain: index, cuts, contacts: vec![contact.clone()] }
        };
        self.contacts[index].iter().map(stretch).collect()
    }

    /// Narrows each cut that is close to another member of its junction, or moves it on. Tells whether any moved.
    fn clear_cuts(&self, stretches: &mut [Vec<Stretch>], owners: &mut Sets, round: i32) -> Result<bool> {
        let mut moved = false;
        for (own, chain) in self.chains.iter().enumerate() {
            for (index, end) in (0..stretches[own].len()).flat_map(|index| [(index, 0), (index, 1)]) {
                let stretch = &stretches[own][index];
                let Some(old) = stretch.cuts[end] else { continue };
                let (ring, junction) = (chain.ring(old.at), owners.find(stretch.contacts[0].owner));
                let is_root = end == 1 && stretch.contacts.iter().any(|contact| contact.owner == own);
                let (mut narrowing, mut is_blocked) = (1.0_f64, false);
                for other in self.sightings(own, &ring, 0.5 * ring.wide())? {
                    let is_member = stretches[other.chain].iter().any(|stretch| {
                        let Range { start, end } = stretch.range();
                        (start - other.thin..end + other.thin).contains(&other.at)
                            && owners.find(stretch.contacts[0].owner) == junction
                    });
                    let radius = other.room - other.gap;
                    if is_member && other.gap < (1.0 / ELBOW_ROOM - 1.0) * radius.max(0.2 * ring.thin).min(other.thin) {
                        // Of a thick limb and a thin one, the thin one gives way.
                        is_blocked |= !is_root || !other.is_left() || other.thin < 0.5 * ring.thin;
                        narrowing = narrowing.min(ELBOW_ROOM * other.room / radius);
                    }
                }
                let outward = 2.0 * end as f64 - 1.0;
                // The steps grow, so that two limbs which coincide to their tips are soon done with.
                let further = old.at + outward * 0.5 * ring.wide() * 1.3_f64.powi(round);
                stretches[own][index].cuts[end] = match is_blocked {
                    true => cut(chain, Cut { at: further, narrowing: 1.0, ..old }, outward),
                    false => Some(Cut { narrowing, ..old }),
                };
                moved |= is_blocked;
            }
        }
        Ok(moved)
    }
}

/// The fillet that was asked for, as far as the chain is long enough for it.
fn root_fillet(chain: &Chain) -> f64 {
    let [start, end] = chain.poles();
    chain.row.fillet.min(0.5 * (end - start)).max(LEAST_FILLET * chain.ring(0.0).wide())
}

fn widen(ranges: &mut BTreeMap<usize, Range<f64>>, chain: usize, at: f64, margin: f64) {
    let range = ranges.entry(chain).or_insert(at..at);
    *range = range.start.min(at - margin)..range.end.max(at + margin);
}

/// `wanted`, kept off the chain's domes, or `None` if it would leave only a dome to the plain tube.
fn cut(chain: &Chain, wanted: Cut, outward: f64) -> Option<Cut> {
    let at = wanted.at.clamp(0.0, chain.length);
    let rest = if outward < 0.0 { at } else { chain.length - at };
    (rest > 0.5 * chain.ring(at).thin).then_some(Cut { at, ..wanted })
}

/// Merges the stretches of one chain that leave no room for a tube between them.
fn merge(stretches: &mut Vec<Stretch>, chains: &[Chain], owners: &mut Sets) {
    stretches.sort_by(|a, b| a.range().start.total_cmp(&b.range().start));
    stretches.dedup_by(|next, kept| {
        let room = kept.cuts[1].map_or(0.0, |cut| chains[kept.chain].ring(cut.at).wide());
        let is_near = next.range().start <= kept.range().end + room;
        if is_near {
            owners.join(kept.contacts[0].owner, next.contacts[0].owner);
            kept.cuts[1] = if next.range().end > kept.range().end { next.cuts[1] } else { kept.cuts[1] };
            kept.contacts.append(&mut next.contacts);
        }
        is_near
    });
}
