//! One item of a body, ready to be meshed.

use super::rings::Step;
use super::{Body, Flesh, Item};
use crate::base::space::{Bounds, Frame};
use crate::language::rig::{JointId, JointRole, Material, Object, Polygon, SegmentId};

/// A tube, a solid, a polygon, a fused skin or a web.
pub struct Piece<'a> {
    pub(super) body: &'a Body<'a>,
    pub item: Item,
    /// The joints that its points ride on, each once.
    pub joints: Vec<JointId>,
    /// The deepest joint that carries them all, and does not bend it.
    pub base: JointId,
    /// Its own frame in rest space, which rides on the base.
    pub frame: Frame,
    /// How long it is.
    pub length: f64,
    pub(super) shape: Shape<'a>,
}

pub(super) enum Shape<'a> {
    Steps { steps: Vec<Step>, object: Object },
    Polygon { polygon: &'a Polygon, material: Material },
    Flesh(&'a Flesh),
}

impl<'a> Body<'a> {
    pub fn piece(&'a self, item: Item) -> Piece<'a> {
        let (rig, joints) = (self.rig, self.joints(item));
        // From the tip inwards, each joint of a chain is one step from the answer so far.
        let common = joints.iter().copied().rev().reduce(|a, b| rig.common_ancestor(a, b)).unwrap_or_default();
        let (base, frame, length, shape) = match item {
            Item::Run(first, count) => {
                let start = &rig.segments[first];
                let frame = Frame { origin: start.start, rotation: start.rotation };
                let hinged = joints.len() > 1 && rig.joints[common].role == JointRole::Bone(first);
                let steps: Vec<Step> = self.steps(first, count).map(|step| self.step(step, frame)).collect();
                let is_line = matches!(start.object, Object::Tube | Object::Shell) && widest(&steps) == 0.0;
                let length = steps.iter().map(|step| step.start.distance(step.end)).sum();
                let shape = Shape::Steps { steps, object: if is_line { Object::Line } else { start.object } };
                (if hinged { rig.joints[common].parent } else { common }, frame, length, shape)
            }
            Item::Flesh(index) => {
                let flesh = &self.flesh[index];
                (common, flesh.frame(), flesh.extent(), Shape::Flesh(flesh))
            }
            Item::Polygon(index) => {
                let polygon = &rig.polygons[index];
                let frame = Frame { origin: polygon.corners[0].0, rotation: rig.joints[common].rest.rotation };
                let extent = Bounds::of(polygon.corners.iter().map(|corner| corner.0)).diagonal();
                let material = Material { blend: None, ..rig.materials[polygon.material] };
                (common, frame, if extent > 0.0 { extent } else { self.size }, Shape::Polygon { polygon, material })
            }
        };
        Piece { body: self, item, joints, base, frame, length, shape }
    }

    fn step(&self, id: SegmentId, frame: Frame) -> Step {
        let (step, inward) = (&self.rig.segments[id], frame.rotation.conjugate());
        let [start, end] = self.feet.ends(self.rig, id).map(|end| inward * (end - frame.origin));
        Step {
            start,
            end,
            rotation: inward * step.rotation,
            radius: if step.object == Object::Line { 0.0 } else { step.width / 2.0 },
            section: step.section,
            shades: self.shades.of(id),
            material: self.rig.materials[step.material],
            joint: step.joint,
        }
    }
}

pub(super) fn widest(steps: &[Step]) -> f64 {
    steps.iter().map(|step| step.radius).fold(0.0, f64::max)
}
