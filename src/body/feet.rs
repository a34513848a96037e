//! Raises what is drawn of a thick foot, so that it stands on the ground and not in it.
//!
//! A leg's end is planted at the ground's height, and has its joints and marks there. The middle of a round tip lies
//! one radius higher, whichever way the leg leans.

use glam::{DVec3, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::language::rig::{JointRole, Object, Rig, Segment, SegmentId, TildeId};

/// How far each end of a step is raised, if either is.
pub struct Feet(FxHashMap<SegmentId, [f64; 2]>);

impl Feet {
    /// A leg with a written `sole` is left as it is drawn.
    pub fn new(rig: &Rig) -> Self {
        let (mut lifts, mut toes, mut done) = (FxHashMap::default(), FxHashSet::default(), SegmentId(0));
        for id in (0..rig.tildes.len()).map(TildeId::new) {
            let is_bare = rig.tildes[id].verb.stands && rig.tildes[id].arg("sole").is_none();
            let Some((foot, _)) = (is_bare && rig.first_step(id) >= done).then(|| rig.tip(id)).flatten() else {
                continue;
            };
            let last = rig.chain(id).last().map(|&bone| rig.joints[bone].role);
            let steps = (rig.first_step(id).0..).map(SegmentId).zip(rig.segments_below(id));
            for (own, step) in steps.skip_while(|&(own, _)| Some(JointRole::Bone(own)) != last) {
                let mut lift = lift(step, foot.origin.y);
                // Toes are laid flat, however they are drawn.
                let is_toe = step.start == foot.origin || step.follows.is_some_and(|before| toes.contains(&before));
                if is_toe && step.object == Object::Tube {
                    toes.insert(own);
                    lift = [step.radii().min_element(); 2];
                }
                // A knee or a heel that was raised off its joint would tear as it opened.
                if Some(JointRole::Bone(own)) == last && step.object == Object::Tube {
                    lift[0] = 0.0;
                }
                lifts.extend((lift != [0.0; 2]).then_some((own, lift)));
                done = SegmentId(own.0 + 1);
            }
        }
        Self(lifts)
    }

    /// Where a step's surface starts and ends, in rest space.
    pub fn ends(&self, rig: &Rig, id: SegmentId) -> [DVec3; 2] {
        let Segment { start, end, .. } = rig.segments[id];
        self.0.get(&id).map_or([start, end], |lift| [start + DVec3::Y * lift[0], end + DVec3::Y * lift[1]])
    }
}

/// What brings a step's ends out of a ground at this `level`. A claw that is drawn below that stays there.
fn lift(step: &Segment, level: f64) -> [f64; 2] {
    let (radii, climbs) = (step.radii(), step.rotation.conjugate() * DVec3::Y);
    let half_axes = |along: f64| climbs * DVec3::new(radii.x, along, radii.y);
    let whole = |depth: f64| {
        let across = half_axes(0.0).xz().abs().element_sum();
        [(level + depth - step.start.midpoint(step.end).y).clamp(0.0, across); 2]
    };
    match step.object {
        Object::Ball => whole(half_axes(step.length() / 2.0).length()),
        Object::Cube => whole(half_axes(step.length() / 2.0).abs().element_sum()),
        Object::Tube => {
            // A stubby step keeps half of its length.
            let depth = half_axes(radii.max_element().min(step.length() / 2.0)).length();
            [step.start, step.end].map(|end| (level + depth - end.y).clamp(0.0, depth))
        }
        _ => [0.0; 2],
    }
}
