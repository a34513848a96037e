//! What each `~(paint)` of a rig says, and which of them lie over each joint.

use std::hash::{DefaultHasher, Hash, Hasher};

use glam::{Affine3A, DAffine3, DVec3, Vec4};

use crate::base::diag::Result;
use crate::language::expr::{Formula, PatternCall};
use crate::language::rig::{Arg, JointId, JointRole, Rig, SegmentId, Tilde};
use crate::language::vocabulary::{Coordinate, Hub, Surfacing};

/// The most paints that lie over one place. Those further down are left out.
const DEEPEST: usize = 32;

/// One `~(paint)`, or a tilde that ends those above it. Layer 0 stands for no paint at all.
#[derive(Default)]
pub struct Layer {
    /// The layer that it lies over.
    pub below: usize,
    /// `None` for one that ends those below.
    pub ink: Option<Ink>,
    /// The turtle's way at its tilde, and from there to the furthest tip.
    pub start: f64,
    pub length: f64,
    /// From rest space to the turtle's frame at the tilde, in the units of the grammar that it stands in.
    pub inward: DAffine3,
    /// The same in 32 bits.
    pub to_local: Affine3A,
    /// How many times as large as its grammar draws it its model is placed.
    pub scale: f64,
    /// Equal for layers that say the same, and lie over the same.
    pub fingerprint: u64,
}

/// What a paint lays on.
pub struct Ink {
    /// Its alpha thins the paint.
    pub color: Vec4,
    pub amount: Formula,
    pub patterns: Vec<PatternCall>,
    pub shine: Option<f32>,
    pub glow: Option<f32>,
    pub alpha: Option<f32>,
    pub bump: f32,
    /// A bit for each [`Coordinate`] that the amount reads.
    reads: u16,
}

impl Ink {
    fn new(tilde: &Tilde) -> Result<Option<Self>> {
        let Some(&Arg::Color(Some(color))) = tilde.arg("color") else { return Ok(None) };
        let amount = tilde.formula("amount").cloned().unwrap_or_else(|| Formula::constant(1.0, tilde.span));
        let [shine, glow, alpha] =
            ["shine", "glow", "alpha"].map(|name| tilde.try_number(name).map(|share| share as f32));
        let reads = amount.coordinates().fold(0, |reads, coordinate| reads | 1 << coordinate as u8);
        let (patterns, bump) = (amount.patterns()?, tilde.number("bump") as f32);
        Ok(Some(Self { color: color.into(), amount, patterns, shine, glow, alpha, bump, reads }))
    }

    pub fn reads(&self, coordinate: Coordinate) -> bool {
        self.reads >> coordinate as u8 & 1 == 1
    }

    /// Whether the two sides of a sheet can differ.
    pub fn reads_normal(&self) -> bool {
        Coordinate::NORMAL.into_iter().any(|axis| self.reads(axis))
    }

    fn hash(&self, hasher: &mut impl Hasher) {
        let numbers = [self.shine, self.glow, self.alpha].into_iter().chain(self.color.to_array().map(Some));
        numbers.for_each(|number| number.map(f32::to_bits).hash(hasher));
        (self.amount.to_string(), self.amount.chance(), self.bump.to_bits()).hash(hasher);
        self.patterns.iter().for_each(|call| call.seed.hash(hasher));
    }
}

/// The paints of a rig.
pub struct Layers {
    pub all: Vec<Layer>,
    /// For each joint, the top layer over what it carries.
    tops: Vec<u32>,
    /// For each joint, whether left and right are swapped after it.
    mirrored: Vec<bool>,
    /// For each step, the turtle's way at the start and at the end of the steps in a row that it is one of. It is
    /// empty unless a paint asks.
    limbs: Vec<[f64; 2]>,
}

impl Layers {
    pub fn new(rig: &Rig) -> Result<Self> {
        let mut layers = Self { all: vec![Layer::default()], tops: vec![0], mirrored: vec![false], limbs: Vec::new() };
        for (index, joint) in rig.joints.iter().enumerate().skip(1) {
            let (mut top, mut mirrored) = (layers.top(joint.parent), layers.is_mirrored(joint.parent));
            if let JointRole::Hub(tilde) = joint.role {
                let tilde = &rig.tildes[tilde];
                mirrored = tilde.mirrored != (tilde.verb.hub == Hub::Mirrors);
                let surfacing = tilde.verb.surfacing;
                let ink = if surfacing == Surfacing::Paints { Ink::new(tilde)? } else { None };
                if ink.is_some()
                    || (top > 0 && matches!(surfacing, Surfacing::Paints | Surfacing::Parts | Surfacing::Places))
                {
                    let scale = rig.unit_at(JointId::new(index));
                    let units = DVec3::new(if mirrored { -1.0 } else { 1.0 }, 1.0, 1.0) / scale;
                    let inward = DAffine3::from_scale(units) * joint.rest.inverse().affine();
                    let mut hasher = DefaultHasher::new();
                    ink.iter().for_each(|ink| (ink.hash(&mut hasher), layers.all[top].fingerprint.hash(&mut hasher)).1);
                    let fingerprint = if ink.is_some() { hasher.finish() } else { 0 };
                    let to_local = Affine3A::from_cols_array(&inward.to_cols_array().map(|part| part as f32));
                    layers.all.push(Layer {
                        below: top,
                        ink,
                        start: tilde.way,
                        length: 0.0,
                        inward,
                        to_local,
                        scale,
                        fingerprint,
                    });
                    top = layers.all.len() - 1;
                }
            }
            layers.tops.push(top as u32);
            layers.mirrored.push(mirrored);
        }
        layers.measure(rig);
        if layers.all.iter().flat_map(|layer| &layer.ink).any(|ink| ink.reads(Coordinate::Edge)) {
            layers.limbs = limbs(rig);
        }
        Ok(layers)
    }

    /// Finds each layer's furthest tip.
    fn measure(&mut self, rig: &Rig) {
        let steps = rig.segments.iter().map(|step| (step.joint, step.way + step.length()));
        let corners = rig.polygons.iter().flat_map(|polygon| &polygon.corners);
        for (joint, way) in steps.chain(corners.map(|&(point, joint)| (joint, straight_way(rig, joint, point)))) {
            let layer = &mut self.all[self.tops[joint.index()] as usize];
            layer.length = layer.length.max(way - layer.start);
        }
        for index in (1..self.all.len()).rev() {
            if let Layer { below, ink: Some(_), start, length, .. } = self.all[index] {
                let below = &mut self.all[below];
                below.length = below.length.max(start + length - below.start);
            }
        }
    }

    /// The share of the limb that `step` is part of, which the turtle has behind it once it has come `way`.
    pub fn share_of_limb(&self, step: SegmentId, way: f64) -> f32 {
        self.limbs.get(step.index()).map_or(0.0, |[start, end]| ((way - start) / (end - start).max(1e-15)) as f32)
    }

    pub fn top(&self, joint: JointId) -> usize {
        self.tops[joint.index()] as usize
    }

    pub fn is_mirrored(&self, joint: JointId) -> bool {
        self.mirrored[joint.index()]
    }

    /// The paints that show under the layer `top`, from it downwards.
    pub fn stack(&self, top: usize) -> impl Iterator<Item = (usize, &Layer, &Ink)> {
        let downwards = std::iter::successors(Some(top), |&index| Some(self.all[index].below));
        downwards.map_while(|index| Some((index, &self.all[index], self.all[index].ink.as_ref()?))).take(DEEPEST)
    }
}

fn limbs(rig: &Rig) -> Vec<[f64; 2]> {
    let mut limbs: Vec<[f64; 2]> = Vec::with_capacity(rig.segments.len());
    for step in &rig.segments {
        limbs.push([step.follows.map_or(step.way, |last| limbs[last.index()][0]), step.way + step.length()]);
    }
    for (index, step) in rig.segments.iter().enumerate().rev() {
        if let Some(last) = step.follows {
            limbs[last.index()][1] = limbs[index][1];
        }
    }
    limbs
}

/// The turtle's way to the joint that carries a point, and then straight on to the point.
pub fn straight_way(rig: &Rig, joint: JointId, point: DVec3) -> f64 {
    let start = rig.ancestry(joint).find_map(|joint| match rig.joints[joint].role {
        JointRole::Hub(tilde) => Some((rig.tildes[tilde].way, rig.joints[joint].rest.origin)),
        JointRole::Bone(step) => Some((rig.segments[step].way, rig.segments[step].start)),
        _ => None,
    });
    let (way, origin) = start.unwrap_or_default();
    way + origin.distance(point)
}
