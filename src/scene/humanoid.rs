//! A skeleton that belongs to one shape, as HAnim has it.

use glam::DQuat;

use super::bake::{Armature, Channels, Keys, bake_forms, reaches};
use super::store::Store;
use super::{Bone, Scene, Skeleton, Weight};
use crate::base::diag::Result;
use crate::base::job::Job;
use crate::body::{self, Body, Piece, SkinnedMesh, bone_of, skeleton};
use crate::language::rig::JointId;
use crate::motion::Clip;

/// A skeleton with keys, before they are in a scene.
pub struct Humanoid {
    bones: Vec<(body::Bone, Channels)>,
    weights: Vec<Weight>,
    pub growth: Option<Keys<Vec<glam::Vec3>>>,
}

impl Humanoid {
    /// Bones for the skin of a piece, such that no point strays further than `tolerance`.
    pub fn new(body: &Body, clip: &Clip, piece: &Piece, skin: &SkinnedMesh, tolerance: f64, job: &Job) -> Result<Self> {
        let (rig, influences) = (body.rig, || skin.influences.iter().copied());
        let keep = |joint: JointId| rig.bone(joint).is_none() && clip.moves(joint);
        let turned = skeleton(rig, piece.base, piece.frame, influences(), keep);
        // HAnim's joints are not turned at rest. One that scales must be, so a second below it turns back.
        let (mut bones, mut places) = (Vec::new(), vec![0]);
        for (index, bone) in turned.iter().enumerate() {
            let mut bone = body::Bone { parent: places[bone.parent], above: places[bone.above], ..bone.clone() };
            if bone.scales {
                bones.push(bone.clone());
                (bone.parent, bone.above, bone.scales) = (bones.len() - 1, bones.len() - 1, false);
            }
            bone.rest.rotation = DQuat::IDENTITY;
            places.extend((index > 0).then_some(bones.len()));
            bones.push(bone);
        }
        let own: Vec<usize> = influences().map(|own| places[bone_of(&turned, own).unwrap_or(0)]).collect();
        let weights: Vec<Weight> =
            (0..skin.mesh.points.len()).map(|point| skin.weight(point).map(|bone| own[bone])).collect();
        let armature = Armature { rig, clip, bones: &bones, frame: piece.frame };
        let channels = armature.bake(reaches(&bones, &skin.mesh.points, &weights), |_, _| tolerance, job)?;
        let growth = body
            .growth
            .and_then(|growth| bake_forms(skin.forms.clone(), skin.first_stage, growth.schedule, 0.1 * tolerance));
        Ok(Self { bones: bones.into_iter().zip(channels).collect(), weights, growth })
    }

    /// How many keys it has.
    pub fn size(&self) -> usize {
        let points = self.growth.iter().flat_map(|keys| &keys.values).map(Vec::len);
        self.bones.iter().map(|(_, channels)| channels.size()).chain(points).sum()
    }

    pub fn store(self, slack: Option<f64>, scene: &mut Scene, store: &mut Store) -> Skeleton {
        let bone = |(bone, channels): &(body::Bone, Channels)| Bone {
            parent: bone.parent,
            center: bone.rest.origin,
            placement: store.placement(scene, channels),
        };
        let bones = self.bones.iter().map(bone).collect();
        Skeleton {
            bones,
            weights: self.weights,
            slack,
            growth: self.growth.map(|keys| store.track(&mut scene.clocks, keys)),
        }
    }
}
