//! Limbs that are drawn folded, as a frog's leg is.
//!
//! The two sides of a sharp fold lie in each other, and would melt into one. So where a fold can move, the skin is made
//! with it opened, and is then [closed again](super::refold).

use glam::{DQuat, DVec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::planner::{Planner, SLENDER};
use super::row::Step;
use crate::base::boxes::{BoxTree, padded};
use crate::base::space::{Bounds, Frame};
use crate::language::rig::{JointId, Object, Segment, SegmentId, TildeId};

/// The cosine of a corner that is no bend but two limbs.
pub const SHARPEST: f64 = -0.18;
/// The degrees to which a fold is opened. It is not made straight, so that a shin leaves the flank that its thigh is in.
const OPENED: f64 = 45.0;
/// Branches from the tip of a limb, such as a bat's fingers, are a fold past so many degrees.
const FOLDED_BRANCH: f64 = 130.0;
/// The flank is looked for this many radii along a thigh from its hip.
const THIGH: f64 = 3.0;
/// A thigh that rises from it by less than so many degrees lies along it.
const LYING: f64 = 35.0;
/// The degrees from the flank that it is raised to.
const RAISED: f64 = 60.0;
/// A hip that is more than this many of its radii from the skin is no hinge in it.
const DEEPEST_HIP: f64 = 1.2;

/// Finds the folds of one skin.
pub struct Folds<'a> {
    planner: &'a Planner<'a>,
    /// A step as it was drawn, in the plan's frame.
    drawn: &'a dyn Fn(SegmentId) -> Step,
    /// For each joint that is opened: the step that names its corner and whether that is a hip, and the turn.
    hinges: FxHashMap<JointId, ((SegmentId, bool), Frame)>,
}

impl<'a> Folds<'a> {
    pub fn new(planner: &'a Planner, steps: &[SegmentId], drawn: &'a dyn Fn(SegmentId) -> Step) -> Self {
        let mut folds = Self { planner, drawn, hinges: FxHashMap::default() };
        let thighs = folds.open_corners(steps);
        if !thighs.is_empty() {
            folds.raise_thighs(steps, &thighs);
        }
        folds
    }

    /// For each joint below `tilde` that lies beyond a fold, what takes it to where its skin is made.
    pub fn opened(&self, tilde: TildeId) -> FxHashMap<JointId, Frame> {
        let (rig, mut opened) = (self.planner.rig, FxHashMap::<JointId, (_, Frame)>::default());
        for joint in rig.joints_below(tilde).take_while(|_| !self.hinges.is_empty()) {
            // One step of a corner may hang on the joint of another, and is opened only once.
            let own = match (opened.get(&rig.joints[joint].parent).copied(), self.hinges.get(&joint).copied()) {
                (Some(above), Some(own)) if above.0 != own.0 => Some((own.0, above.1 * own.1)),
                (above, own) => above.or(own),
            };
            opened.extend(own.map(|own| (joint, own)));
        }
        opened.into_iter().map(|(joint, (_, frame))| (joint, frame)).collect()
    }

    fn joint(&self, step: SegmentId) -> JointId {
        self.planner.settled(self.planner.rig.segments[step].joint)
    }

    /// Opens the sharp corners that can move. Gives the first step of each limb that has one.
    fn open_corners(&mut self, steps: &[SegmentId]) -> Vec<SegmentId> {
        let (planner, rig) = (self.planner, self.planner.rig);
        let tubes = || steps.iter().copied().filter(|&id| rig.segments[id].object == Object::Tube);
        // For each tube, the first of its limb, and those that start at its end.
        let mut corners = FxHashMap::<SegmentId, (SegmentId, Vec<SegmentId>)>::default();
        for (id, step) in tubes().map(|id| (id, &rig.segments[id])) {
            let first = step.follows.and_then(|last| corners.get(&last)).map_or(id, |corner| corner.0);
            corners.insert(id, (first, Vec::new()));
            let last = step.parent.filter(|&last| rig.segments[last].end == step.start && step.length() > 0.0);
            last.and_then(|last| corners.get_mut(&last)).into_iter().for_each(|corner| corner.1.push(id));
        }
        let mut thighs = Vec::new();
        for last in tubes() {
            let Some((first, mut after)) = corners.remove(&last) else { continue };
            let heading = |step: &Segment| (step.end - step.start).normalize_or_zero();
            let is_sharp = |&id: &SegmentId| heading(&rig.segments[last]).dot(heading(&rig.segments[id])) <= SHARPEST;
            let next = after.iter().copied().find(|&id| rig.segments[id].follows == Some(last));
            if !next.map_or_else(|| after.iter().any(is_sharp), |next| is_sharp(&next)) {
                continue;
            }
            after.retain(|&id| self.joint(id) != self.joint(last) && planner.is_hinged(last, id));
            let drawn: Vec<Step> = after.iter().copied().map(self.drawn).collect();
            if next.is_none_or(|next| after.contains(&next))
                && let Some(opening) = opening(&(self.drawn)(last), &drawn, next.is_some())
            {
                for id in after {
                    self.hinges.insert(self.joint(id), ((last, false), opening));
                }
                thighs.push(first);
            }
        }
        thighs.sort_unstable();
        thighs.dedup();
        thighs
    }

    /// Turns each of `thighs` that lies along the flank, and can move at its hip, away from it.
    fn raise_thighs(&mut self, steps: &[SegmentId], thighs: &[SegmentId]) {
        let (planner, rig, drawn) = (self.planner, self.planner.rig, self.drawn);
        // Folded limbs are no flank to each other, so a crowd of them costs no more than their number.
        let mut limbs: FxHashSet<JointId> = thighs.iter().map(|&id| self.joint(id)).collect();
        for &id in steps {
            let above = rig.segments[id].parent.map(|last| self.joint(last));
            limbs.extend(above.filter(|above| limbs.contains(above)).map(|_| self.joint(id)));
        }
        let trunk: Vec<Step> =
            steps.iter().copied().filter(|&id| !limbs.contains(&self.joint(id))).map(drawn).collect();
        let bounds = |step: &Step| padded(Bounds::of([step.start, step.end]), step.radii.max_element());
        let boxes = BoxTree::new(trunk.iter().map(bounds).zip(0..trunk.len()).collect());
        for &id in thighs {
            let (thigh, hip) = (drawn(id), self.joint(id));
            let (radius, heading) = (thigh.radii.max_element(), thigh.heading());
            let flank = |point: DVec3| {
                let mut nearest = (f64::INFINITY, heading);
                boxes.near(point, THIGH * radius, |index, _| {
                    let own = clearance(&trunk[index], point);
                    nearest = if own.0 < nearest.0 { own } else { nearest };
                });
                nearest
            };
            let (gap, outward) = flank(thigh.start + heading * THIGH * radius);
            let rise = libm::asin(heading.dot(outward).clamp(-1.0, 1.0));
            let lies = gap < THIGH * radius * libm::sin(LYING.to_radians()) && rise.abs() < LYING.to_radians();
            if lies
                && planner.turns_at(hip, rig.segments[id].start)
                && flank(thigh.start).0.abs() < DEEPEST_HIP * radius
            {
                let raising = turning(thigh.start, heading.cross(outward).normalize(), RAISED.to_radians() - rise);
                self.hinges.entry(hip).or_insert(((id, true), raising));
            }
        }
    }
}

/// What opens the corner between `before` and the steps that turn on its end, if that is a fold. They open as one, so
/// that a hand keeps its spread. `goes_on` tells that one of them is the next step of the limb, round a sharp corner.
fn opening(before: &Step, after: &[Step], goes_on: bool) -> Option<Frame> {
    let ahead = before.heading();
    let sharpest = after.iter().map(|step| ahead.angle_between(step.heading())).fold(0.0, f64::max);
    let is_hand = sharpest > FOLDED_BRANCH.to_radians() && before.length() > SLENDER * before.radii.max_element();
    if !(goes_on || is_hand) {
        return None;
    }
    let aside = |step: &Step| step.heading().reject_from_normalized(ahead);
    let folded = after.iter().filter(|step| step.heading().dot(ahead) < 0.0);
    let side = match folded.map(aside).sum::<DVec3>() {
        side if side.length() > 1e-6 => side.normalize(),
        // A step that turns right back did so about its right, unless that has turned too.
        _ if after[0].right.dot(before.right) > 0.0 => before.right.cross(ahead).try_normalize()?,
        _ => before.right.reject_from_normalized(ahead).try_normalize()?,
    };
    let angle = |step: &Step| libm::atan2(step.heading().dot(side) + 2e-6, step.heading().dot(ahead));
    let (least, most) = after.iter().map(angle).fold((f64::MAX, f64::MIN), |(a, b), own| (a.min(own), b.max(own)));
    // No step is folded further the other way than the sharpest is left, so the ribs of an umbrella stay as they are.
    let turn = (most - OPENED.to_radians()).min(most.midpoint(least));
    (turn > OPENED.to_radians()).then(|| turning(before.end, side.cross(ahead), turn))
}

fn turning(pivot: DVec3, axis: DVec3, radians: f64) -> Frame {
    let (sin, cos) = libm::sincos(radians / 2.0);
    let rotation = DQuat::from_vec4((axis * sin).extend(cos));
    Frame { origin: pivot - rotation * pivot, rotation }
}

/// About how far `point` is outside a step, and the way out from its middle.
fn clearance(step: &Step, point: DVec3) -> (f64, DVec3) {
    let along = (point - step.start).dot(step.heading()).clamp(0.0, step.length());
    let offset = point - step.start - step.heading() * along;
    let sideways = offset.normalize_or_zero().dot(step.right).powi(2);
    (offset.length() - step.radii.y - sideways * (step.radii.x - step.radii.y), offset.normalize_or(step.right))
}
