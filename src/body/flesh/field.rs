//! The distance to a junction: the union of its members, with a fillet wherever two meet.
//!
//! Each member has a *nearness* `h = 1 - distance / fillet`. A ball that rolls on them all cannot touch the points
//! where `max(2 λ·h - λ·Gλ) > 1` over all `λ ≥ 0`, with `G` the dot products of their normals. That is a round fillet
//! between any number of members, in any order, and unlike a smooth minimum it does not bulge where two coincide.

use std::ops::Range;

use glam::{DVec2, DVec3, Vec3};

use super::budget::Budget;
use super::grain::Grain;
use super::member::Member;
use super::probe::DistanceSample;
use crate::base::boxes::{BoxTree, padded};
use crate::base::diag::Result;
use crate::base::space::Bounds;

/// `G` for equal normals. Below 1, a shallow crease is eased over a wider band, and bulges by a twentieth of the fillet.
const AGREEMENT: f64 = 0.8;
/// The side of a cell, in radii of the thinnest member in it.
const CELL_IN_LIMB: f64 = 0.9;
/// The side of a cell where members meet, in fillets. The gaps that a fillet leaves open are wider.
const CELL_IN_FILLET: f64 = 0.55;
/// The least side of such a cell, in radii.
const LEAST_CELL: f64 = 0.16;

/// A point near the surface, and what the surface is like there.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub position: DVec3,
    pub normal: DVec3,
    pub color: Vec3,
    /// The longest that a straight edge may be here, and the shortest that any need be.
    pub longest: f64,
    pub shortest: f64,
    /// The member with the largest share, and the place on it.
    pub member: usize,
    pub place: DVec2,
}

pub struct Field<'a> {
    pub members: &'a [Member<'a>],
    pub grain: Grain,
    budget: &'a Budget<'a>,
    /// Each member's chunks, as ranges of its rings.
    chunks: BoxTree<[usize; 3]>,
    near: Vec<(usize, Range<usize>)>,
    /// The members near the last point.
    probes: Vec<DistanceSample>,
    /// Probes that the budget has heard of, and those that it has not.
    paid: u64,
    unpaid: u64,
}

impl<'a> Field<'a> {
    pub fn new(members: &'a [Member<'a>], grain: Grain, budget: &'a Budget<'a>) -> Self {
        let chunks = members.iter().enumerate().flat_map(|(index, member)| {
            let padded = move |(bounds, fillet, rings): (Bounds, f64, Range<usize>)| {
                (padded(bounds, fillet), [index, rings.start, rings.end])
            };
            member.chunks().into_iter().map(padded)
        });
        let chunks = BoxTree::new(chunks.collect());
        Self { members, grain, budget, chunks, near: Vec::new(), probes: Vec::new(), paid: 0, unpaid: 0 }
    }

    pub fn bounds(&self) -> Bounds {
        self.chunks.bounds()
    }

    /// Charges the work so far, and fails if there has been too much.
    pub fn settle(&mut self) -> Result<()> {
        self.paid += self.unpaid;
        self.budget.spend(std::mem::take(&mut self.unpaid))
    }

    /// The same, but it also fails if this junction cannot afford so many `times` its work so far.
    pub fn forecast(&mut self, times: u64) -> Result<()> {
        self.settle()?;
        self.budget.afford(times * self.paid)
    }

    /// The signed distance and the normal at `point`, if the surface is within about `reach`.
    fn distance(&mut self, point: DVec3, reach: f64) -> Option<(f64, DVec3)> {
        self.near.clear();
        self.chunks.near(point, reach, |[member, start, end], _| {
            match self.near.iter_mut().rfind(|known| known.0 == member) {
                Some((_, rings)) => *rings = rings.start.min(start)..rings.end.max(end),
                None => self.near.push((member, start..end)),
            }
        });
        self.probes.clear();
        for (index, rings) in &self.near {
            let probe = self.members[*index].probe(*index, rings.clone(), point, reach);
            self.probes.extend(probe.filter(|probe| probe.distance < reach + probe.fillet));
        }
        self.unpaid += 1 + (self.near.len() + self.probes.len().pow(2) / 16) as u64;
        self.probes.sort_unstable_by(|a, b| b.nearness().total_cmp(&a.nearness()).then(a.member.cmp(&b.member)));
        let nearest = *self.probes.iter().min_by(|a, b| a.distance.total_cmp(&b.distance))?;
        let blended = self.probes.partition_point(|probe| probe.nearness() > 0.0);
        let filleted = (blended > 1).then(|| fillet(&mut self.probes[..blended]));
        if filleted.is_some_and(|(distance, _)| distance <= nearest.distance.max(0.0)) {
            return filleted;
        }
        self.probes.iter_mut().for_each(|probe| probe.share = f64::from(probe.member == nearest.member));
        Some((nearest.distance, nearest.normal))
    }

    /// The distance at the centre of a cube, and whether that cube is too large to show the surface in it.
    pub fn survey(&mut self, center: DVec3, side: f64) -> (f64, bool) {
        let Some((distance, _)) = self.distance(center, side) else { return (side, false) };
        if self.probes.iter().any(|probe| probe.distance.max(-probe.thin) < -side) {
            return (distance, false);
        }
        let near = || self.probes.iter().filter(|probe| probe.distance < side + 0.5 * probe.fillet);
        let meet = near().nth(1).is_some();
        let cell = |probe: &DistanceSample| match meet {
            true => (CELL_IN_FILLET * probe.fillet).max(LEAST_CELL * probe.thin),
            false => f64::MAX,
        };
        let is_thinner = |probe: &DistanceSample| probe.distance < side && side > CELL_IN_LIMB * probe.thin;
        let is_filleted = distance < 1.5 * side && near().any(|probe| side > cell(probe));
        (distance, is_filleted || near().any(is_thinner))
    }

    /// Takes `point` to the surface by up to `steps` of Newton's method, each no longer than `reach`.
    pub fn project(&mut self, mut point: DVec3, reach: f64, steps: u32) -> Option<Sample> {
        let mut normal = DVec3::Y;
        for _ in 0..steps {
            let distance;
            (distance, normal) = self.distance(point, reach)?;
            point -= normal * distance.clamp(-reach, reach);
            if distance.abs() < 0.03 * reach {
                break;
            }
        }
        let main = self.shares().max_by(|a, b| a.share.total_cmp(&b.share))?;
        let (mut color, mut density, mut thin) = (Vec3::ZERO, 0.0, f64::INFINITY);
        for probe in self.shares() {
            let member = &self.members[probe.member];
            color += Vec3::from(member.color(probe.place)) * probe.share as f32;
            density += probe.share / member.longest(probe, &self.grain);
            thin = thin.min(probe.thin);
        }
        let shortest = (0.4 * thin).min(5.0 * self.grain.sag) / self.grain.fineness;
        let (member, place) = (main.member, main.place);
        Some(Sample { position: point, normal, color, longest: 1.0 / density, shortest, member, place })
    }

    /// The members that shape the last point that was projected.
    pub fn shares(&self) -> impl Iterator<Item = &DistanceSample> {
        self.probes.iter().filter(|probe| probe.share > 0.0)
    }
}

/// The distance and the normal of the blend of `probes`, by coordinate ascent. Each gets its share of it.
fn fillet(probes: &mut [DistanceSample]) -> (f64, DVec3) {
    let agreement = |a: &DistanceSample, b: &DistanceSample| AGREEMENT * (0.5 + 0.5 * a.normal.dot(b.normal)).powi(2);
    for _ in 0..24 {
        let mut change: f64 = 0.0;
        for index in 0..probes.len() {
            let (old, own) = (std::mem::take(&mut probes[index].share), &probes[index]);
            let others = probes.iter().filter(|other| other.share > 0.0);
            let explained: f64 = others.map(|other| other.share * agreement(own, other)).sum();
            probes[index].share = (own.nearness() - explained).max(0.0);
            change = change.max((probes[index].share - old).abs());
        }
        if change < 1e-3 {
            break;
        }
    }
    let square: f64 = probes.iter().map(|probe| probe.share * probe.nearness()).sum();
    let slope: DVec3 = probes.iter().map(|probe| probe.normal * probe.share / probe.fillet).sum();
    // Between two walls the slopes cancel, and the surface is nearer than they tell.
    let least: f64 = probes.iter().map(|probe| 0.35 * probe.share / probe.fillet).sum();
    probes.iter_mut().for_each(|probe| probe.share *= probe.nearness() / square);
    ((square.sqrt() - square) / slope.length().max(least), slope.normalize_or(probes[0].normal))
}
