//! The rigs that a grammar's clips draw, as poses of one body.

use crate::base::diag::{Diagnostic, Span};
use crate::base::space::Frame;
use crate::language::rig::{JointId, JointRole, Rig, SegmentId, Tilde};
use crate::language::vocabulary::{Bones, Hub};

/// The share by which two lengths may differ and be the same.
const SLACK: f64 = 1e-7;

/// Where `other` first has another body than `rig`, and what differs there.
fn difference(rig: &Rig, other: &Rig) -> Option<(Option<Span>, &'static str)> {
    let near = |a: f64, b: f64| (a - b).abs() <= SLACK * a.abs().max(b.abs());
    let step = |id: SegmentId| {
        let (a, b, own, theirs) = (&rig.segments[id], &other.segments[id], rig.drawn_size(id), other.drawn_size(id));
        let what = match () {
            () if (a.span, a.joint, a.follows, a.object) != (b.span, b.joint, b.follows, b.object) => "steps",
            () if !near(own.length, theirs.length) => "lengths",
            () if !near(own.width, theirs.width) || own.section != theirs.section => "widths",
            () if rig.materials[a.material] != other.materials[b.material] => "colours",
            () => return None,
        };
        Some((a.span, what))
    };
    let tilde = |(a, b): (&Tilde, &Tilde)| {
        let shapes = matches!(a.verb.hub, Hub::Still | Hub::Stretches) && a.verb.bones == Bones::None;
        let same = a.verb.name == b.verb.name
            && a.hub == b.hub
            && (!shapes
                || (a.args == b.args
                    && a.material.map(|own| rig.materials[own]) == b.material.map(|own| other.materials[own])));
        (!same).then_some((a.span, if shapes { "shapes or paint" } else { "tildes" }))
    };
    let polygons = || {
        let mut pairs = std::iter::zip(&rig.polygons, &other.polygons);
        let differs = pairs.find(|(a, b)| {
            a.corners.len() != b.corners.len() || rig.materials[a.material] != other.materials[b.material]
        });
        differs.map(|(polygon, _)| (polygon.span, "polygons"))
    };
    let marks = || {
        std::iter::zip(&rig.marks, &other.marks).find(|(a, b)| a.name != b.name).map(|(mark, _)| (mark.span, "marks"))
    };
    let counts = |rig: &Rig| [rig.segments.len(), rig.joints.len(), rig.polygons.len(), rig.marks.len()];
    let placed = (0..rig.segments.len().min(other.segments.len())).map(SegmentId::new).find_map(step);
    let placed =
        placed.or_else(|| std::iter::zip(&rig.tildes, &other.tildes).find_map(tilde)).or_else(polygons).or_else(marks);
    placed.map(|(span, what)| (Some(span), what)).or((counts(rig) != counts(other)).then_some((None, "steps")))
}

/// What a clip's rig has that the first clip's has not, other than motion and rest angles.
pub fn other_body(first: &Rig, rig: &Rig) -> Option<Diagnostic> {
    let (span, what) = difference(first, rig)?;
    let [first, own] = [first, rig].map(|rig| &rig.setting.clips[rig.setting.clip.unwrap_or(0)]);
    let mut lets: Vec<String> = own.lets.iter().chain(&first.lets).map(|name| format!("`{name}`")).collect();
    lets.sort();
    lets.dedup();
    let message =
        format!("the clip `{}` has other {what} than `{}`, through {}", own.name, first.name, lets.join(" or "));
    let hint = "clips are one body: their `let`s may change motion and angles, but not steps, widths or paint";
    Some(Diagnostic::error(message).at(span.unwrap_or(own.span)).hint(hint))
}

/// Whether a `frame` lies on `joint` in the same way in all the rigs.
fn rests_alike(rigs: &[Rig], joint: JointId, frame: &dyn Fn(&Rig) -> Frame) -> bool {
    let local = |rig: &Rig| rig.joints[joint].rest.inverse() * frame(rig);
    let first = local(&rigs[0]);
    let slack = SLACK * (frame(&rigs[0]).origin.length() + first.origin.length());
    rigs[1..].iter().map(local).all(|other| {
        other.origin.distance(first.origin) <= slack
            && (other.rotation * first.rotation.conjugate()).xyz().length() <= SLACK
    })
}

/// Gives a joint, in all the rigs, to each step, corner and mark that does not rest on its joint alike in them all.
/// The rigs then differ only in where their joints rest.
pub fn add_joints(rigs: &mut [Rig]) {
    let drawn = rigs[0].joints.len();
    let reposed = |&joint: &JointId| {
        let parent = rigs[0].joints[joint].parent;
        !rests_alike(rigs, parent, &|rig| rig.joints[joint].rest)
    };
    rigs[0].reposed = (1..drawn).map(JointId::new).filter(reposed).collect();
    // The joint that was last added under each drawn one. What comes next often turns with it.
    let mut latest: Vec<JointId> = (0..drawn).map(JointId::new).collect();
    let mut carrier =
        |rigs: &mut [Rig], own: JointId, parent: JointId, role: JointRole, frame: &dyn Fn(&Rig) -> Frame| {
            let rests_on = |&joint: &JointId| rests_alike(rigs, joint, frame);
            [parent, own, latest[own.index()]].into_iter().find(rests_on).unwrap_or_else(|| {
                rigs.iter_mut().for_each(|rig| latest[own.index()] = rig.add_joint(parent, frame(rig), role));
                latest[own.index()]
            })
        };
    let joints: Vec<JointId> = rigs[0].segments.iter().map(|step| step.joint).collect();
    for (id, &own) in (0..).map(SegmentId).zip(&joints) {
        let last = rigs[0].segments[id].follows.filter(|last| joints[last.index()] == own);
        let parent = last.map_or(own, |last| rigs[0].segments[last].joint);
        let frame = |rig: &Rig| Frame { origin: rig.segments[id].start, rotation: rig.segments[id].rotation };
        let joint = carrier(rigs, own, parent, JointRole::Bone(id), &frame);
        rigs.iter_mut().for_each(|rig| rig.segments[id].joint = joint);
    }
    for index in 0..rigs[0].polygons.len() {
        for corner in 0..rigs[0].polygons[index].corners.len() {
            let own = rigs[0].polygons[index].corners[corner].1;
            let frame = |rig: &Rig| Frame { origin: rig.polygons[index].corners[corner].0, ..rig.joints[own].rest };
            let joint = carrier(rigs, own, own, JointRole::Offset, &frame);
            rigs.iter_mut().for_each(|rig| rig.polygons[index].corners[corner].1 = joint);
        }
    }
    for index in 0..rigs[0].marks.len() {
        let own = rigs[0].marks[index].joint;
        let joint = carrier(rigs, own, own, JointRole::Offset, &|rig| rig.marks[index].rest);
        rigs.iter_mut().for_each(|rig| rig.marks[index].joint = joint);
    }
}
