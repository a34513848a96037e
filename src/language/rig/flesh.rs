//! What the flesh verbs say: which steps share a fused skin, and which chains are the ribs of each web.

use super::parts::Size;
use super::tree::{Anatomy, Fusion, Web};
use super::{Arg, JointId, Object, Rig, Segment, SegmentId, Tilde, TildeId};
use crate::base::diag::{Diagnostic, Result};
use crate::language::vocabulary::{self, Surfacing};

/// What holds below a tilde.
#[derive(Clone, Copy, Default)]
struct Context {
    fusion: Option<(usize, f64)>,
    /// The nearest web.
    web: Option<usize>,
}

fn makes_flesh(tilde: &Tilde) -> bool {
    matches!(tilde.verb.surfacing, Surfacing::Fuses | Surfacing::Spans | Surfacing::Ribs)
}

fn name(tilde: &Tilde) -> Option<&str> {
    if let Arg::Mark(name) = tilde.arg("name")? { Some(&name.name) } else { None }
}

impl Rig {
    /// Fails for a rib that has no web or no steps.
    pub(super) fn find_anatomy(&self) -> Result<Anatomy> {
        let mut anatomy = Anatomy::default();
        if !self.tildes.iter().any(makes_flesh) {
            return Ok(anatomy);
        }
        let mut contexts = vec![Context::default(); self.joints.len()];
        // For each web, the next one out.
        let mut outer_webs = Vec::new();
        for (index, joint) in self.joints.iter().enumerate() {
            let mut context = contexts[joint.parent.index()];
            let tilde = self.tilde_at(JointId::new(index));
            match tilde.map(|id| (id, &self.tildes[id], self.tildes[id].verb.surfacing)) {
                Some((_, _, Surfacing::Places)) => context = Context::default(),
                Some((_, _, Surfacing::Parts)) => context.fusion = None,
                Some((id, tilde, Surfacing::Fuses)) => {
                    let fusion = context.fusion.map_or(anatomy.fusions.len(), |outer| outer.0);
                    anatomy.fusions.extend(context.fusion.is_none().then(|| Fusion { tilde: id, steps: Vec::new() }));
                    context.fusion = Some((fusion, tilde.number("radius")));
                }
                Some((id, _, Surfacing::Spans)) => {
                    outer_webs.push(context.web.replace(anatomy.webs.len()));
                    anatomy.webs.push(Web { tilde: id, fusion: context.fusion, ribs: Vec::new() });
                }
                Some((_, tilde, Surfacing::Ribs)) => {
                    let is_meant = |&web: &usize| {
                        name(tilde).is_none_or(|own| name(&self.tildes[anatomy.webs[web].tilde]) == Some(own))
                    };
                    let web = std::iter::successors(context.web, |&web| outer_webs[web]).find(is_meant);
                    anatomy.webs[web.ok_or_else(|| no_web(tilde))?].ribs.push(self.rib(tilde)?);
                }
                _ => {}
            }
            contexts[index] = context;
        }
        for (index, step) in self.segments.iter().enumerate() {
            if let (Some((fusion, radius)), Object::Tube | Object::Ball) =
                (contexts[step.joint.index()].fusion, step.object)
            {
                anatomy.fusions[fusion].steps.push((SegmentId::new(index), radius));
            }
        }
        Ok(anatomy)
    }

    fn rib(&self, tilde: &Tilde) -> Result<Vec<SegmentId>, Diagnostic> {
        let is_own = |step: &Segment| step.depth == tilde.depth && step.start != step.end;
        let steps: Vec<_> = tilde.segments.clone().map(SegmentId).filter(|&id| is_own(&self.segments[id])).collect();
        if steps.is_empty() {
            let hint = "draw its steps after it, outside any `[ ]`; with `!(0)` they are not seen";
            return Err(Diagnostic::error("this rib has no steps").at(tilde.span).hint(hint));
        }
        Ok(steps)
    }

    /// The steps that lead from the start of one step to the start of another: those that are walked back, and then
    /// those that are walked on.
    pub fn steps_between(&self, from: SegmentId, to: SegmentId) -> [Vec<SegmentId>; 2] {
        let (mut ends, mut ways) = ([from, to].map(|step| self.segments[step].parent), [Vec::new(), Vec::new()]);
        while ends[0] != ends[1] {
            let later = usize::from(ends[1] > ends[0]);
            ways[later].extend(ends[later]);
            ends[later] = ends[later].and_then(|step| self.segments[step].parent);
        }
        ways[1].reverse();
        ways
    }

    /// The size that the turtle gave a step, before any stretch.
    pub fn drawn_size(&self, id: SegmentId) -> Size {
        let step = &self.segments[id];
        self.stretched.get(&id).copied().unwrap_or(Size {
            length: step.length(),
            width: step.width,
            section: step.section,
        })
    }

    /// Forgets its fused skins, webs, paints and feet, for a copy that draws other steps.
    pub fn strip_flesh(&mut self) {
        self.anatomy = Anatomy::default();
        let apart = vocabulary::verb("apart").expect("the table has this verb");
        let paints = self.tildes.iter_mut().filter(|tilde| tilde.verb.surfacing == Surfacing::Paints);
        paints.for_each(|tilde| tilde.command.verb = apart);
        let legs = self.tildes.iter_mut().filter(|tilde| tilde.verb.stands);
        legs.for_each(|tilde| tilde.command.args.push(("sole", super::Arg::Number(0.0))));
    }

    /// The first step that may stand below a tilde.
    pub fn first_step(&self, tilde: TildeId) -> SegmentId {
        SegmentId(self.tildes[tilde].segments.start)
    }

    /// The factor on the number of triangles in what a joint carries. A placed model's multiplies the scene's.
    pub fn detail_at(&self, joint: JointId) -> f64 {
        let own = self.placement_at(joint).and_then(|placement| placement.setting.detail);
        self.setting.detail.unwrap_or(1.0) * own.unwrap_or(1.0)
    }

    /// How many times as large the model that `joint` is in has been placed.
    pub fn unit_at(&self, joint: JointId) -> f64 {
        self.placement_at(joint).map_or(1.0, |placement| placement.size)
    }
}

impl Anatomy {
    /// For each fused skin and each web, the joints that it rides on, in order and each once.
    pub fn joints(&self, rig: &Rig) -> Vec<Vec<JointId>> {
        let joint = |step: &SegmentId| rig.segments[*step].joint;
        let fused = self.fusions.iter().map(|fusion| fusion.steps.iter().map(|step| joint(&step.0)).collect());
        let mut sets: Vec<Vec<JointId>> = fused.collect();
        for web in &self.webs {
            let joints = web.ribs.iter().flatten().map(joint);
            match web.fusion.filter(|_| rig.tildes[web.tilde].number("thick") > 0.0) {
                Some((fusion, _)) => sets[fusion].extend(joints),
                None => sets.push(joints.collect()),
            }
        }
        for joints in &mut sets {
            joints.sort_unstable();
            joints.dedup();
        }
        sets
    }

    /// A warning for each web that has too few ribs to show.
    pub(super) fn doubts<'a>(&'a self, rig: &'a Rig) -> impl Iterator<Item = Diagnostic> + 'a {
        self.webs.iter().filter(|web| web.ribs.len() < 2).map(|web| {
            Diagnostic::warning("this web has fewer than two ribs, so it is not drawn")
                .at(rig.tildes[web.tilde].span)
                .hint("start each of its chains with `~(rib)`")
        })
    }
}

fn no_web(rib: &Tilde) -> Diagnostic {
    let (called, argument) =
        name(rib).map(|name| (format!(" called `{name}`"), format!(", {name}"))).unwrap_or_default();
    Diagnostic::error(format!("this rib has no web{called} above it"))
        .at(rib.span)
        .hint(format!("put `~(web{argument})` before the branches that hold its ribs"))
}
