//! What a junction is made of: stubs of chains, and thick webs.
//!
//! A member may be meshed in an easier shape than was drawn: thinner, to stay clear of a neighbour, or thicker, where
//! it is too flat for the cells. Each point is moved back once the mesh is done.

use std::f64::consts::FRAC_PI_2;
use std::ops::Range;

use glam::{DVec2, DVec3};

use super::chain::Chain;
use super::grain::Grain;
use super::junctions::Stretch;
use super::probe::DistanceSample;
use super::ring::{self, Ring};
use super::web::Slab;
use crate::base::space::{Bounds, ease};
use crate::language::rig::Color;

/// No section is meshed flatter than this.
const FLATTEST: f64 = 0.18;
/// A section that is flatter than this may turn by more than a right angle at one edge of its rim.
const SHARP_RIM: f64 = 0.35;
/// The share of its fillet that a stub keeps at a cut, where it must meet a plain tube.
const FILLET_AT_CUT: f64 = 0.04;
/// How far a stub goes on past a cut, and the height of the dome that then closes it, in its least radii.
const OVERHANG: f64 = 0.2;
const CAP_HEIGHT: f64 = 0.6;

pub enum Member<'a> {
    Stub(Stub<'a>),
    Web(&'a Slab),
}

/// A stretch of a chain, closed by a dome where it is cut.
pub struct Stub<'a> {
    pub chain: &'a Chain,
    pub stretch: &'a Stretch,
    rings: Vec<Ring>,
    /// For each ring, the fillet's radius, and the factors from its radii to those that were drawn.
    blends: Vec<(f64, DVec2)>,
}

impl<'a> Stub<'a> {
    pub fn new(chain: &'a Chain, stretch: &'a Stretch) -> Self {
        let mut stub = Self { chain, stretch, rings: Vec::new(), blends: Vec::new() };
        let [start, end] = [0, 1].map(|end| stretch.cuts[end].map(|cut| stub.closing(cut.at, 2.0 * end as f64 - 1.0)));
        let clear_of = |rings: &Option<Vec<Ring>>, outward: f64| match rings {
            Some(rings) => rings[0].at - outward * 0.05 * rings[0].thin,
            None => outward * f64::INFINITY,
        };
        let [first, last] =
            [clear_of(&start, -1.0), clear_of(&end, 1.0)].map(|at| chain.rings.partition_point(|ring| ring.at < at));
        let inner = chain.rings[first..last.max(first)].iter().copied();
        for ring in start.into_iter().flatten().rev().chain(inner).chain(end.into_iter().flatten()) {
            let eased = stub.eased(ring);
            stub.blends.push((stub.fillet(&ring), ring.radii / eased.radii));
            stub.rings.push(eased);
        }
        stub
    }

    /// The ring at a cut, a little more of the chain, and a dome.
    fn closing(&self, at: f64, outward: f64) -> Vec<Ring> {
        const SPANS: usize = 4;
        let (cut, [start, end]) = (self.chain.ring(at), self.chain.poles());
        let beyond = (at + outward * OVERHANG * cut.thin).clamp(at.midpoint(start), at.midpoint(end));
        let base = Ring { thin: cut.thin, ..self.chain.ring(beyond) };
        let dome = (1..=SPANS).map(|span| {
            let (rise, width) = libm::sincos(FRAC_PI_2 * span as f64 / SPANS as f64);
            let center = base.center + base.heading() * outward * CAP_HEIGHT * cut.thin * rise;
            Ring { center, radii: base.radii * width.max(1e-6), at: beyond + outward * cut.thin * rise, ..base }
        });
        [cut, base].into_iter().chain(dome).collect()
    }

    /// The distance from each cut into the stub.
    fn depths(&self, at: f64) -> impl Iterator<Item = (f64, super::junctions::Cut)> {
        let [start, end] = self.stretch.cuts;
        start.map(|cut| (at - cut.at, cut)).into_iter().chain(end.map(|cut| (cut.at - at, cut)))
    }

    /// `ring` as it is meshed.
    pub fn eased(&self, ring: Ring) -> Ring {
        let narrowing = |(depth, cut): (f64, super::junctions::Cut)| {
            cut.narrowing + (1.0 - cut.narrowing) * ease((depth - 0.5 * cut.fade) / (cut.fade + 2.0 * ring.wide()))
        };
        let scale = self.depths(ring.at).map(narrowing).fold(1.0, f64::min);
        let radii = ring.radii.max(DVec2::splat(FLATTEST * ring.radii.max_element())) * scale;
        Ring { radii, thin: ring.thin * radii.min_element() / ring.radii.min_element(), ..ring }
    }

    fn fillet(&self, ring: &Ring) -> f64 {
        let kept = self.depths(ring.at).map(|(depth, cut)| ease(depth / cut.fade)).fold(1.0, f64::min);
        self.stretch.fillet(ring.at) * (FILLET_AT_CUT + (1.0 - FILLET_AT_CUT) * kept)
    }

    /// The normal at a spoke of the ring that is nearest to `at`.
    pub fn normal(&self, at: f64, spoke: DVec2) -> DVec3 {
        let index = self.rings.partition_point(|ring| ring.at < at).min(self.rings.len() - 1);
        ring::normal(&self.rings, index, spoke)
    }

    /// The pole of the dome at its start, or at its end.
    pub fn pole(&self, end: usize) -> DVec3 {
        self.rings[end * (self.rings.len() - 1)].center
    }

    fn probe(&self, member: usize, around: Range<usize>, point: DVec3) -> DistanceSample {
        let found = ring::nearest(&self.rings, around, point);
        let restore = |index: usize| {
            let (ring, factors) = (&self.rings[index], self.blends[index].1);
            let on_surface = ring.flatten(point - found.normal * found.distance - ring.center);
            ring.spread(on_surface * (factors - 1.0))
        };
        DistanceSample {
            member,
            distance: found.distance,
            normal: found.normal,
            fillet: found.between(|index| self.blends[index].0),
            thin: found.between(|index| self.rings[index].thin),
            wide: found.between(|index| self.rings[index].wide()),
            place: DVec2::new(found.between(|index| self.rings[index].at), 0.0),
            restore: restore(found.span).lerp(restore(found.span + 1), found.share),
            share: 0.0,
        }
    }
}

impl Member<'_> {
    /// Boxes that hold it, each with the widest fillet there and the rings in it.
    pub fn chunks(&self) -> Vec<(Bounds, f64, Range<usize>)> {
        match self {
            Self::Stub(stub) => {
                let widest = |rings: Range<usize>| stub.blends[rings].iter().map(|blend| blend.0).fold(0.0, f64::max);
                ring::chunks(&stub.rings).map(|(bounds, rings)| (bounds, widest(rings.clone()), rings)).collect()
            }
            Self::Web(slab) => vec![(slab.bounds(), slab.fillet, 0..0)],
        }
    }

    /// It is number `member` in its junction. A web that is out of `reach` gives nothing.
    pub fn probe(&self, member: usize, around: Range<usize>, point: DVec3, reach: f64) -> Option<DistanceSample> {
        match self {
            Self::Stub(stub) => Some(stub.probe(member, around, point)),
            Self::Web(slab) => slab.probe(member, point, reach),
        }
    }

    pub fn color(&self, place: DVec2) -> Color {
        match self {
            Self::Stub(stub) => stub.chain.color(place.x),
            Self::Web(slab) => slab.web.plan.material.color,
        }
    }

    /// Whether it was drawn with a sharp rim at `place`.
    pub fn is_flat(&self, place: DVec2) -> bool {
        let Self::Stub(stub) = self else { return true };
        let ring = stub.chain.ring(place.x);
        ring.round < 2.0 || ring.thin < SHARP_RIM * ring.wide()
    }

    /// The longest edge that still bends with it.
    pub fn longest(&self, probe: &DistanceSample, grain: &Grain) -> f64 {
        match self {
            Self::Stub(stub) => {
                let bends = (1.3 * stub.chain.binding.spacing(probe.place.x)).max(0.8 * probe.wide);
                (1.3 * probe.wide).max(grain.short).min(bends)
            }
            Self::Web(slab) => slab.longest,
        }
    }
}
