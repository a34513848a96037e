//! Names for marks and bones. They count only their namesakes, so an edit elsewhere leaves them as they are.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::diag::Span;
use crate::language::rig::{JointId, JointRole, Rig, TildeId};
use crate::language::vocabulary::Bones;

/// The most tildes that may stand between a mark and the step that it names.
const HUBS: usize = 8;

/// A name that every format takes: ASCII letters, digits and `_`, with no digit first.
fn plain(name: &str) -> String {
    let name = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    if name.starts_with(|letter: char| !letter.is_ascii_digit()) { name } else { format!("_{name}") }
}

/// The marks' names in the world: `tip`, `tip_2`, `tip_3`. A name that the grammar itself uses is never taken for a repeat.
pub fn mark_names(rig: &Rig) -> Vec<String> {
    let names: Vec<String> = rig.marks.iter().map(|mark| plain(&mark.name)).collect();
    let written: FxHashSet<&str> = names.iter().map(String::as_str).collect();
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    let mut unique = Vec::with_capacity(names.len());
    for name in &names {
        let count = counts.entry(name).or_default();
        unique.push(loop {
            *count += 1;
            let numbered = if *count == 1 { name.clone() } else { format!("{name}_{count}") };
            if *count == 1 || !written.contains(numbered.as_str()) {
                break numbered;
            }
        });
    }
    unique
}

/// A name for each joint's bone. All hold a `-`, so none is a mark's.
///
/// The steps of the third chain that the rule `Arm` starts are `Arm_3-01`, `Arm_3-02` and so on, and the joint of a
/// `swing` in the rule `Tail` is `Tail-swing`. A bone that starts at the mark `knee_2` is `knee_2-bone`.
pub fn bone_names(rig: &Rig) -> Vec<String> {
    let rule = |span: Span| rig.rule_at(span).map(plain);
    let mut counts: FxHashMap<(Option<String>, &str), usize> = FxHashMap::default();
    let mut numbered = |rule: Option<String>, kind| {
        let count = counts.entry((rule.clone(), kind)).or_default();
        *count += 1;
        let stem = rule.unwrap_or_else(|| "body".into());
        if *count == 1 { stem } else { format!("{stem}_{count}") }
    };
    let mut starters: FxHashMap<JointId, TildeId> = FxHashMap::default();
    for tilde in (0..rig.tildes.len()).rev().map(TildeId::new).filter(|&id| rig.tildes[id].verb.bones != Bones::None) {
        starters.extend(rig.chain(tilde).first().map(|&first| (first, tilde)));
    }
    // For each joint, the chain that a next step would go on with, and how many steps that has.
    let mut chains: Vec<Option<(String, usize)>> = vec![None];
    let mut names = vec!["root-bone".to_owned()];
    for (index, joint) in rig.joints.iter().enumerate().skip(1) {
        let mut chain = chains[joint.parent.index()].clone();
        names.push(match joint.role {
            JointRole::Bone(step) => {
                let (step, starter) = (&rig.segments[step], starters.get(&JointId::new(index)));
                let (stem, count) = chain.filter(|_| step.follows.is_some()).unwrap_or_else(|| {
                    let rule = starter.and_then(|&tilde| rule(rig.tildes[tilde].span)).or_else(|| rule(step.span));
                    (numbered(rule, ""), 0)
                });
                chain = Some((stem.clone(), count + 1));
                format!("{stem}-{:02}", count + 1)
            }
            JointRole::Hub(tilde) | JointRole::Rider(tilde) => {
                let tilde = &rig.tildes[tilde];
                let kind = if matches!(joint.role, JointRole::Rider(_)) { "rider" } else { tilde.verb.name };
                format!("{}-{kind}", numbered(rule(tilde.span), kind))
            }
            _ => format!("{}-offset", numbered(None, "offset")),
        });
        chains.push(chain);
    }
    name_for_marks(rig, &mut names);
    names
}

/// A mark names the first step that starts where it stands, or else the joint that it stands on.
fn name_for_marks(rig: &Rig, names: &mut [String]) {
    let key = |joint: JointId, origin: glam::DVec3| (joint, origin.to_array().map(f64::to_bits));
    let marks = std::iter::zip(&rig.marks, mark_names(rig)).rev().filter(|(mark, _)| mark.is_written());
    let mut unused: FxHashMap<_, String> =
        marks.map(|(mark, name)| (key(mark.joint, mark.rest.origin), name)).collect();
    for steps in [true, false] {
        for (index, joint) in rig.joints.iter().enumerate().skip(1) {
            let id = JointId::new(index);
            if matches!(joint.role, JointRole::Bone(_)) == steps {
                let there = rig.ancestry(id).take_while(|&above| rig.joints[above].rest.origin == joint.rest.origin);
                let carriers = there.take(if steps { HUBS } else { 0 }).map(|above| rig.joints[above].parent);
                let mut carriers = carriers.chain((!steps).then_some(id));
                if let Some(mark) = carriers.find_map(|carrier| unused.remove(&key(carrier, joint.rest.origin))) {
                    names[index] = format!("{mark}-bone");
                }
            }
        }
    }
}
