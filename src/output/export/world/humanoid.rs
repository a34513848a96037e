//! A shape that bends by bones, as an `HAnimHumanoid`.

use serde_json::{Value, json};

use super::fields::{unless, vector};
use super::writer::Writer;
use crate::base::diag::Result;
use crate::output::export::numbers;
use crate::output::export::templates::slot;
use crate::scene::{ShapeId, Skeleton};

/// A weight is a whole number of these parts, so that a point's weights add up to 1 as written.
const WEIGHT_PARTS: u16 = 10_000;
const WEIGHT_DECIMALS: u8 = WEIGHT_PARTS.ilog10() as u8;

/// A skeleton as HAnim has it: each joint lists its children and the points that it moves.
struct Joints<'a> {
    skin: &'a str,
    skeleton: &'a Skeleton,
    decimals: u8,
    children: Vec<Vec<usize>>,
    pulls: Vec<Vec<(u32, u16)>>,
}

impl<'a> Joints<'a> {
    fn new(skin: &'a str, skeleton: &'a Skeleton, decimals: u8) -> Self {
        let mut children = vec![Vec::new(); skeleton.bones.len()];
        for (index, bone) in skeleton.bones.iter().enumerate().skip(1) {
            children[bone.parent].push(index);
        }
        let mut pulls = vec![Vec::new(); skeleton.bones.len()];
        for (point, weight) in (0..).zip(&skeleton.weights) {
            // Each share is rounded with those before it, so that rounding cannot change the sum.
            let (mut sum, mut given) = (0.0, 0);
            for (bone, share) in weight.pulls() {
                sum += share;
                let parts = (sum * f64::from(WEIGHT_PARTS)).round() as u16 - given;
                pulls[bone].extend((parts > 0).then_some((point, parts)));
                given += parts;
            }
        }
        Self { skin, skeleton, decimals, children, pulls }
    }

    fn name(&self, joint: usize) -> String {
        format!("{}-joint-{joint}", self.skin)
    }
}

impl Writer<'_> {
    pub(super) fn humanoid(&mut self, name: &str, id: ShapeId, skeleton: &Skeleton) -> Result<()> {
        let shape = &self.scene.shapes[id];
        let joints = Joints::new(name, skeleton, shape.decimals);
        let values = json!({
            "name": name,
            "again": false,
            "skeleton": slot("skeleton"),
            "joints": (0..skeleton.bones.len()).map(|joint| joints.name(joint)).collect::<Value>(),
            "points": self.points(id),
            "shapes": slot("shapes"),
        });
        self.print("humanoid", values, |writer, slot| match slot {
            "skeleton" => writer.joint(&joints, 0),
            "points" => writer.point_list(shape),
            _ => writer.parts(id),
        })
    }

    fn joint(&mut self, joints: &Joints, index: usize) -> Result<()> {
        let (name, bone) = (joints.name(index), &joints.skeleton.bones[index]);
        let (children, pulls) = (&joints.children[index], &joints.pulls[index]);
        // A joint turns about its centre, so its translation is only how far it has left its place at rest.
        let rest = bone.center - joints.skeleton.bones[bone.parent].center;
        self.routes.place(&name, &bone.placement, rest, joints.decimals);
        let values = json!({
            "name": name,
            "root": index == 0,
            "center": unless("0 0 0", vector(bone.center, joints.decimals)),
            "translation": unless("0 0 0", vector(bone.placement.start.translation - rest, joints.decimals)),
            "rotation": unless("0 0 1 0", numbers::text(|out| out.rotation(bone.placement.start.rotation))),
            "scale": unless("1 1 1", numbers::text(|out| out.scale(bone.placement.start.scale.to_array()))),
            "indices": (!pulls.is_empty()).then(|| slot("indices")),
            "weights": slot("weights"),
            "empty": children.is_empty(),
            "children": slot("children"),
        });
        self.print("joint", values, |writer, slot| match slot {
            "indices" => numbers::list(&mut writer.out, pulls, writer.job, |out, &(point, _)| out.index(point)),
            "weights" => numbers::list(&mut writer.out, pulls, writer.job, |out, &(_, parts)| {
                out.number(f64::from(parts) / f64::from(WEIGHT_PARTS), WEIGHT_DECIMALS);
            }),
            _ => children.iter().try_for_each(|&child| writer.joint(joints, child)),
        })
    }
}
