//! A rig, and the ways along its tree of joints.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::paint::Material;
use super::parts::{Joint, JointId, JointRole, Mark, Polygon, Segment, SegmentId, Setting, Size, Tilde, TildeId};
use crate::base::diag::Span;
use crate::base::space::Frame;

/// The model at rest. Each list is in the order of the derived string.
#[derive(Clone, Debug)]
pub struct Rig {
    pub setting: Setting,
    pub joints: Vec<Joint>,
    pub segments: Vec<Segment>,
    pub polygons: Vec<Polygon>,
    pub marks: Vec<Mark>,
    pub tildes: Vec<Tilde>,
    pub materials: Vec<Material>,
    /// The joints, in order, that another clip rests elsewhere against their parents. Each needs a bone.
    pub reposed: Vec<JointId>,
    /// The creatures that `~(model)` has placed, each before those that it places itself.
    pub placements: Vec<PlacedModel>,
    /// Its fused skins and webs. The parts that growth sheds are in none.
    pub anatomy: Anatomy,
    /// The steps that a stretch in a chain has reshaped, as the turtle drew them.
    pub(super) stretched: FxHashMap<SegmentId, Size>,
    /// The bones of each branch in a row, so that every chain is a slice.
    pub(super) bones: Vec<JointId>,
}

impl Rig {
    /// The name of the rule whose successor holds a step, mark or tilde, or `None` for one in the axiom.
    pub fn rule_at(&self, span: Span) -> Option<&str> {
        let rules = &self.setting.rules;
        let before = rules.partition_point(|(rule, _)| (rule.file, rule.start) <= (span.file, span.start));
        let (rule, name) = rules[..before].last()?;
        (rule.file == span.file && span.end <= rule.end).then_some(name)
    }

    /// The bones of a tilde's chain, from base to tip. Hubs of later tildes may stand between them as parents.
    pub fn chain(&self, tilde: TildeId) -> &[JointId] {
        &self.bones[self.tildes[tilde].chain.clone()]
    }

    /// The end of a tilde's chain, and the joint that carries it: the `end` mark, or the end of the last step.
    pub fn tip(&self, tilde: TildeId) -> Option<(Frame, JointId)> {
        let last = *self.chain(tilde).last()?;
        Some(match self.tildes[tilde].mark("end") {
            Some(mark) => (self.marks[mark].rest, self.marks[mark].joint),
            None => {
                let step = self.bone(last)?;
                (Frame { origin: step.end, rotation: step.rotation }, last)
            }
        })
    }

    /// The summed length of a chain's steps.
    pub fn chain_length(&self, tilde: TildeId) -> f64 {
        self.chain(tilde).iter().filter_map(|&joint| self.bone(joint)).map(Segment::length).sum()
    }

    /// Adds a joint that no tilde knows of. The rig must have been simulated already.
    pub fn add_joint(&mut self, parent: JointId, rest: Frame, role: JointRole) -> JointId {
        self.joints.push(Joint { parent, rest, role });
        JointId::new(self.joints.len() - 1)
    }

    /// The step whose base a joint is.
    pub fn bone(&self, joint: JointId) -> Option<&Segment> {
        match self.joints[joint].role {
            JointRole::Bone(segment) => Some(&self.segments[segment]),
            _ => None,
        }
    }

    /// A joint, its parent and so on, without the world.
    pub fn ancestry(&self, joint: JointId) -> impl Iterator<Item = JointId> + '_ {
        std::iter::successors(Some(joint), |&joint| Some(self.joints[joint].parent))
            .take_while(|&joint| joint != JointId::WORLD)
    }

    /// The tilde whose hub a joint is.
    pub fn tilde_at(&self, joint: JointId) -> Option<TildeId> {
        match self.joints[joint].role {
            JointRole::Hub(tilde) => Some(tilde),
            _ => None,
        }
    }

    /// The tildes whose hubs carry `joint`, from the nearest outwards.
    pub fn tildes_above(&self, joint: JointId) -> impl Iterator<Item = TildeId> + '_ {
        self.ancestry(joint).filter_map(|joint| self.tilde_at(joint))
    }

    /// `joints` and all that lie between them and `base`, each once and parents first.
    pub fn joints_up_to(&self, base: JointId, joints: impl Iterator<Item = JointId>) -> Vec<JointId> {
        let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
        for joint in joints {
            found.extend(self.ancestry(joint).take_while(|&joint| joint != base && seen.insert(joint)));
        }
        found.sort_unstable();
        found
    }

    /// The deepest joint that carries both `a` and `b`.
    pub fn common_ancestor(&self, mut a: JointId, mut b: JointId) -> JointId {
        while a != b {
            let later = if a > b { &mut a } else { &mut b };
            *later = self.joints[*later].parent;
        }
        a
    }

    /// The joints whose motion moves `a` against `b`.
    pub fn joints_between(&self, a: JointId, b: JointId) -> Vec<JointId> {
        let top = self.common_ancestor(a, b);
        let below = |joint| self.ancestry(joint).take_while(move |&joint| joint != top);
        below(a).chain(below(b)).collect()
    }

    /// The tildes that stand after this one in its branch, at any depth.
    pub fn tildes_below(&self, tilde: TildeId) -> impl Iterator<Item = TildeId> + use<> {
        (tilde.0 + 1..self.tildes[tilde].tildes_end).map(TildeId)
    }

    /// The joints that hang on a tilde's hub, at any depth, with parents first.
    pub fn joints_below(&self, tilde: TildeId) -> impl Iterator<Item = JointId> + use<> {
        (self.tildes[tilde].hub.0 + 1..self.tildes[tilde].joints_end).map(JointId)
    }

    /// The steps that hang on a tilde's hub, at any depth.
    pub fn segments_below(&self, tilde: TildeId) -> &[Segment] {
        let Range { start, end } = self.tildes[tilde].segments;
        &self.segments[start as usize..end as usize]
    }
}

/// All that one `~(fuse)` and those below it melt together.
#[derive(Clone, Debug)]
pub struct Fusion {
    pub tilde: TildeId,
    /// Its tubes and balls in order, each with the radius of its fillets.
    pub steps: Vec<(SegmentId, f64)>,
}

/// A membrane from rib to rib.
#[derive(Clone, Debug)]
pub struct Web {
    pub tilde: TildeId,
    /// The index of the fusion that it stands in, and the radius of the fillets there.
    pub fusion: Option<(usize, f64)>,
    /// The steps of each rib, without those that have no length.
    pub ribs: Vec<Vec<SegmentId>>,
}

/// The fused skins and the webs of a rig.
#[derive(Clone, Debug, Default)]
pub struct Anatomy {
    pub fusions: Vec<Fusion>,
    pub webs: Vec<Web>,
}

/// A creature that `~(model)` has placed.
#[derive(Clone, Debug)]
pub struct PlacedModel {
    /// The hub of its tilde, which carries all of it and nothing else.
    pub root: JointId,
    /// One past the last of its joints.
    pub(super) joints_end: u32,
    /// The placement that it is a part of, as an index into [`Rig::placements`].
    pub parent: Option<usize>,
    /// How many times as large it is as its own grammar draws it.
    pub size: f64,
    /// Its own grammar's settings. Placements of one drawing share them.
    pub setting: Arc<Setting>,
}
