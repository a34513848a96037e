//! One skeleton and one mesh.

use glam::{DAffine3, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::mesh::finish;
use super::{Body, Bone, Face, Influence, Item, Mesh, Part, SkinnedMesh, Surface, Weight, bone_of, skeleton};
use crate::base::diag::Result;
use crate::base::job::Job;
use crate::base::limits::Limit;
use crate::base::space::{Frame, Transform};
use crate::language::rig::JointId;

/// Items that are meshed between two looks at the limits.
const BATCH: usize = 1024;

/// A creature as an engine has it: one skeleton, and a mesh at rest that is tied to it. It knows which joints can
/// move, and nothing of how.
#[derive(Clone, Debug, Default)]
pub struct Character {
    /// Parents first.
    pub bones: Vec<Bone>,
    /// It has a colour for each point, and a part for each kind of surface.
    pub mesh: Mesh,
    /// One for each point of the mesh.
    pub weights: Vec<Weight>,
    /// If it grows, its points at every stage.
    pub(crate) forms: Vec<Vec<Vec3>>,
}

/// A surface and its finish. Glow has no colour for each point, so its rough colour counts too.
type Kind = (Surface, [u8; 3], Option<[u8; 3]>);

/// Gathers skins into a character whose weights index `influences`.
#[derive(Default)]
struct Welder {
    character: Character,
    influences: Vec<Influence>,
    bones: FxHashMap<Influence, usize>,
    /// The part for each kind of surface.
    parts: FxHashMap<Kind, usize>,
}

impl Character {
    /// The character of some `items`, in `frame`. It also has bones for the joints `marked`, and `names` has one for
    /// each joint of the rig.
    pub(crate) fn new(
        body: &Body,
        items: &[Item],
        marked: &[JointId],
        frame: Frame,
        names: &[String],
        job: &Job,
    ) -> Result<Self> {
        let mut welder = Welder::default();
        welder.character.forms = vec![Vec::new(); body.growth.map_or(0, |growth| growth.schedule.last + 1)];
        for (batch, some) in items.chunks(BATCH).enumerate() {
            job.step("meshing", batch * BATCH, items.len())?;
            let skins: Vec<_> =
                some.par_iter().map(|&item| body.piece(item)).map(|piece| (piece.skin(), piece.frame)).collect();
            skins.iter().for_each(|(skin, own)| welder.add(body, skin, frame.inverse().affine(), own.affine()));
            let (points, done) = (welder.character.mesh.points.len(), (batch * BATCH + some.len()) as f64);
            job.limits.foresee(Limit::Vertices, points as f64, done / items.len() as f64, "use fewer iterations")?;
            job.limits.check(Limit::Keys, (points * welder.character.forms.len()) as f64, "grow a smaller model")?;
        }

        let Welder { mut character, influences, .. } = welder;
        let marked = marked.iter().map(|&joint| Influence::of(body.mobility.carrier(joint)));
        let needed = influences.iter().copied().chain(marked);
        character.bones =
            skeleton(body.rig, JointId::WORLD, frame, needed, |joint| body.mobility.carrier(joint) == joint);
        for bone in &mut character.bones {
            bone.name =
                names[bone.influence.joints[1].index()].clone() + if bone.influence.is_half() { "-half" } else { "" };
        }
        let bones: Vec<usize> = influences.iter().map(|&own| bone_of(&character.bones, own).unwrap_or(0)).collect();
        character.weights.iter_mut().for_each(|weight| *weight = weight.map(|own| bones[own]));
        Ok(character)
    }

    /// Each bone against its parent, where `carrier` takes what rides on a joint from rest space to the world.
    pub(crate) fn pose(&self, carrier: impl Fn(JointId) -> DAffine3) -> impl Iterator<Item = Transform> {
        let frame = move |bone: &Bone| bone.influence.frame(&carrier, bone.rest.origin) * bone.rest.affine();
        self.bones.iter().map(move |bone| (frame(&self.bones[bone.parent]).inverse() * frame(bone)).into())
    }

    /// Puts into `frames` each bone of a `pose` in the world.
    pub(crate) fn frames(&self, pose: &[Transform], frames: &mut Vec<DAffine3>) {
        frames.clear();
        for (bone, local) in self.bones.iter().zip(pose) {
            frames.push(frames.get(bone.parent).copied().unwrap_or_default() * local.affine());
        }
    }

    /// The mesh's points in a `pose`, which has each bone against its parent.
    pub fn points(&self, pose: &[Transform]) -> Vec<Vec3> {
        let mut frames = Vec::with_capacity(pose.len());
        self.frames(pose, &mut frames);
        frames.iter_mut().zip(&self.bones).for_each(|(frame, bone)| *frame *= bone.rest.inverse().affine());
        Weight::skin(&self.mesh.points, &self.weights, &frames)
    }

    /// A unit normal for each point of the mesh.
    pub fn normals(&self) -> Vec<Vec3> {
        self.mesh.normals(&self.mesh.points)
    }
}

impl Welder {
    /// Adds a skin that lies in the frame `own`. `inward` takes rest space to the character's frame.
    fn add(&mut self, body: &Body, skin: &SkinnedMesh, inward: DAffine3, own: DAffine3) {
        if skin.mesh.parts.is_empty() {
            return;
        }
        let Character { mesh, weights, forms, .. } = &mut self.character;
        let place = |influence: &Influence| inward * body.mobility.stretch(influence.joints[1]) * own;
        let (places, first): (Vec<DAffine3>, _) = (skin.influences.iter().map(place).collect(), mesh.points.len());
        mesh.points.extend(Weight::skin(&skin.mesh.points, &skin.weights, &places));
        for (stage, form) in forms.iter_mut().enumerate() {
            form.extend(Weight::skin(&skin.form(stage as f64), &skin.weights, &places));
        }
        mesh.add_sites(&skin.mesh, first);
        mesh.colors.extend(&skin.mesh.colors);
        mesh.colors.resize(mesh.points.len(), skin.mesh.parts[0].material.color);

        let bone = |influence: &Influence| {
            let carried = Influence { joints: influence.joints.map(|joint| body.mobility.carrier(joint)) };
            *self.bones.entry(carried).or_insert_with(|| {
                self.influences.push(carried);
                self.influences.len() - 1
            })
        };
        let bones: Vec<usize> = skin.influences.iter().map(bone).collect();
        weights.extend((0..skin.mesh.points.len()).map(|point| skin.weight(point).map(|own| bones[own])));

        for part in &skin.mesh.parts {
            let glow = (part.material.glow > 0.0).then(|| part.material.color.map(|level| (level * 4.0) as u8));
            let index = *self.parts.entry((part.surface, finish(&part.material), glow)).or_insert_with(|| {
                mesh.parts.push(Part { faces: Vec::new(), ..*part });
                mesh.parts.len() - 1
            });
            mesh.parts[index].faces.extend(part.faces.iter().map(|face| Face(face.0.map(|at| at + first as u32))));
        }
    }
}
