//! Each creature as one mesh on one skeleton, whose bones are nodes of the scene.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3, Vec4};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::bake::{Armature, Channels, GROWTH_TOLERANCE, LEAST_REACH, LOOSEST_TURN, bake_forms, reaches};
use super::nodes::add;
use super::pieces::Posed;
use super::shapes::push;
use super::store::{Store, decimals};
use super::{Bend, NodeId, Placement, Scene, ShapeId, Skin, Weight};
use crate::base::diag::{Diagnostic, Result};
use crate::base::job::Job;
use crate::base::limits::Limit;
use crate::base::space::{Bounds, Frame};
use crate::body::{
    Body, Bone, Character, Influence, Item, bone_names, bone_of, creature_roots, mark_names, skeleton, travels,
};
use crate::language::rig::{JointId, Mark};
use crate::motion::{Clip, TOLERANCE};

/// A model with more joints than this is a crowd. A skin cannot be shown twice, and three.js takes minutes to bind tens
/// of thousands of joints, while a mesh with keyed points can be shown anywhere for one channel.
const CROWD: usize = 4_000;
/// The keyed points of a fused skin or a web take the room of a hundred skeletons, so it keeps its bones up to this many.
const FLESH_CROWD: usize = 16_000;
/// In a crowd, a limb has keyed points if it stands this often, and has no more even samples than this.
const OFTEN: usize = 4;
const MOST_SAMPLES: usize = 200;
/// The most bones that glTF can number.
const MOST_BONES: usize = 65_535;
/// A wire's radius, as a share of the model's size. It is about a pixel thick.
const WIRE: f64 = 1.0 / 800.0;
/// A creature that slides further than this share of its size takes the node of its mesh along.
const ROAMING: f64 = 0.25;

/// A body's creatures, and what is left of it.
pub struct Creatures<'a> {
    body: &'a Body<'a>,
    /// For each joint, the root of the creature that it belongs to.
    roots: Vec<JointId>,
    /// By their roots.
    creatures: BTreeMap<JointId, Creature>,
    /// The items that no skeleton carries.
    pub loose: Vec<Item>,
}

struct Creature {
    /// The frame in rest space that its mesh lies in.
    frame: Frame,
    /// Its bones' names are those of no other creature.
    character: Character,
    /// How many times as large it is as its mesh, which may be that of a larger copy.
    scale: f64,
}

/// The nodes that one clip gave the bones of each creature, by its root, and the one among them that is to show it.
pub type Bones = BTreeMap<JointId, (Vec<NodeId>, NodeId)>;

/// For each item, whether it is one of a crowd's like limbs or rides on one.
fn crowded(body: &Body, clip: &Clip) -> Vec<bool> {
    let kind = |&item: &Item| {
        let posed = Posed::new(body, clip, item);
        let keeps_bones = matches!(item, Item::Flesh(_)) && body.rig.joints.len() <= FLESH_CROWD;
        let plain = !keeps_bones && posed.linkage.period.is_some() && posed.linkage.detail() <= MOST_SAMPLES;
        (plain.then(|| posed.fingerprint()), posed.piece.joints)
    };
    let kinds: Vec<(Option<u64>, Vec<JointId>)> = body.items.par_iter().map(kind).collect();
    let mut uses: FxHashMap<u64, usize> = FxHashMap::default();
    kinds.iter().filter_map(|kind| kind.0).for_each(|kind| *uses.entry(kind).or_default() += 1);
    let is_limb = |kind: Option<u64>| kind.is_some_and(|kind| uses[&kind] >= OFTEN);
    let mut in_limb = vec![body.rig.joints.len() > MOST_BONES; body.rig.joints.len()];
    kinds
        .iter()
        .filter(|kind| is_limb(kind.0))
        .flat_map(|kind| &kind.1)
        .for_each(|joint| in_limb[joint.index()] = true);
    kinds
        .iter()
        .map(|(kind, joints)| is_limb(*kind) || matches!(joints[..], [joint] if in_limb[joint.index()]))
        .collect()
}

impl<'a> Creatures<'a> {
    /// No creatures: all of the body is loose.
    pub fn none(body: &'a Body) -> Self {
        Self { body, roots: Vec::new(), creatures: BTreeMap::new(), loose: body.items.clone() }
    }

    /// The creatures of a body that is to play `clips`.
    pub fn new(body: &'a Body, clips: &[&Clip], job: &Job) -> Result<Self> {
        let (rig, roots) = (body.rig, creature_roots(body.rig, 2));
        let crowded = if rig.joints.len() > CROWD && clips.len() == 1 { crowded(body, clips[0]) } else { Vec::new() };
        // What a traveller leaves behind must not be culled with it, and a still plant grows best in keyed points.
        // Still models share their meshes as loose shapes, at any size.
        let scenery = body.growth.is_some() || (1..rig.joints.len()).any(|joint| travels(rig, JointId::new(joint)));
        let (mut members, mut loose) = (BTreeMap::<JointId, (Vec<Item>, Vec<JointId>)>::new(), Vec::new());
        for (index, &item) in body.items.iter().enumerate() {
            let joints = body.joints(item);
            let is_still = joints.iter().all(|&joint| body.mobility.carrier(joint) == JointId::WORLD);
            let joint = joints.last().copied().unwrap_or_default();
            match crowded.get(index) == Some(&true) || (is_still && (scenery || rig.placement_at(joint).is_some())) {
                true => loose.push(item),
                false => members.entry(roots[joint.index()]).or_default().0.push(item),
            }
        }
        let is_crowd = crowded.contains(&true);
        for mark in rig.marks.iter().filter(|mark| mark.is_written() && !is_crowd) {
            members.entry(roots[mark.joint.index()]).or_default().1.push(mark.joint);
        }

        let (names, mut creatures, mut points) = (bone_names(rig), BTreeMap::new(), 0);
        let mut taken = FxHashMap::<String, usize>::default();
        for (root, (items, marked)) in members {
            let frame = rig.joints[root].rest;
            let mut character = Character::new(body, &items, &marked, frame, &names, job)?;
            if character.bones.len() > MOST_BONES {
                let error = Diagnostic::error("one skin has more than the 65,535 joints that glTF allows");
                return Err(error.hint("use fewer segments, or `skin: rigid`").into());
            } else if character.bones.len() > 1 {
                character.thicken_lines((WIRE * body.size_at(root)) as f32);
            }
            points += character.mesh.points.len();
            job.limits.check(Limit::Vertices, points as f64, "use fewer iterations")?;
            // Creatures that hang on one joint each have a bone for it.
            for bone in &mut character.bones {
                let count = *taken.entry(bone.name.clone()).and_modify(|count| *count += 1).or_insert(1);
                bone.name.extend((count > 1).then(|| format!("-{count}x")));
            }
            creatures.insert(root, Creature { frame, character, scale: 1.0 });
        }
        share_meshes(body, &mut creatures);
        Ok(Self { body, roots, creatures, loose })
    }

    /// Adds the creatures' bones to `scene`, with the motion of `clip`. Every clip gives the same nodes.
    pub fn add_bones(&self, clip: &Clip, scene: &mut Scene, store: &mut Store, job: &Job) -> Result<Bones> {
        let Body { rig, size, .. } = self.body;
        let tolerance = |joint, reach: f64| {
            Some(clip.tolerance(joint))
                .filter(|asked| asked.is_finite())
                .unwrap_or(TOLERANCE * reach.clamp(LEAST_REACH * size, *size))
        };
        let mut marks: FxHashMap<JointId, Vec<&Mark>> = FxHashMap::default();
        rig.marks.iter().filter(|mark| mark.is_written()).for_each(|mark| {
            marks.entry(self.roots.get(mark.joint.index()).copied().unwrap_or_default()).or_default().push(mark)
        });
        let mut nodes = Bones::new();
        for (done, (&root, Creature { frame, character, scale })) in self.creatures.iter().enumerate() {
            job.step("baking", done, self.creatures.len())?;
            let Character { bones, mesh, weights, .. } = character;
            let mut reaches =
                reaches(bones, &Vec::from_iter(mesh.points.iter().map(|point| point * *scale as f32)), weights);
            for mark in marks.get(&root).into_iter().flatten() {
                let Some(bone) = self.bone(character, mark.joint) else { continue };
                let away = mark.rest.origin.distance(*frame * bones[bone].rest.origin);
                reaches[bone] = reaches[bone].max(away).max(tolerance(mark.joint, 0.0) / LOOSEST_TURN);
            }
            let mut channels = Armature { rig, clip, bones, frame: *frame }.bake(reaches, tolerance, job)?;
            channels[0].start = (*frame).into();
            let mut own: Vec<NodeId> = Vec::with_capacity(bones.len());
            for (bone, channels) in bones.iter().zip(&channels) {
                let (parent, placement) =
                    (own.get(bone.parent).copied().unwrap_or(NodeId::ROOT), store.placement(scene, channels));
                own.push(add(scene, parent, placement, 1e-6 * size));
                scene.nodes[own[own.len() - 1]].bone = (bones.len() > 1).then(|| bone.name.clone());
            }
            let mount = own[self.mount(character, &channels)];
            nodes.insert(root, (own, mount));
        }
        Ok(nodes)
    }

    /// Adds the creatures' shapes to `scene`, and gives each with the node that is to show it.
    pub fn add_skins(&self, nodes: &Bones, scene: &mut Scene, store: &mut Store) -> Vec<(NodeId, ShapeId)> {
        let Body { size, growth, .. } = self.body;
        let add = |(root, Creature { character, scale, .. }): (&JointId, &Creature)| {
            let (Character { bones, mesh, weights, forms }, &(ref own, node)) = (character, &nodes[root]);
            let keys = growth.and_then(|growth| bake_forms(forms.clone(), 0, growth.schedule, GROWTH_TOLERANCE * size));
            let growth = keys.map(|keys| store.track(&mut scene.clocks, keys));
            let bind = |bone: &Bone| bone.rest.inverse().affine() * DAffine3::from_scale(DVec3::splat(*scale));
            let joints = own.iter().copied().zip(bones.iter().map(bind)).collect();
            let skin = (bones.len() > 1).then(|| Bend::Skin(Skin { node, joints, weights: weights.clone(), growth }));
            (node, push(scene, mesh.clone(), decimals(1e-6 * size), skin))
        };
        self.creatures.iter().filter(|(_, own)| !own.character.mesh.parts.is_empty()).map(add).collect()
    }

    fn bone(&self, character: &Character, joint: JointId) -> Option<usize> {
        bone_of(&character.bones, Influence::of(self.body.mobility.carrier(joint)))
    }

    /// The node of the bone that carries `joint`, if a creature has one, and that bone's joint.
    pub fn node(&self, nodes: &Bones, joint: JointId) -> Option<(NodeId, JointId)> {
        let root = self.roots.get(joint.index())?;
        let (carrier, bone) =
            (self.body.mobility.carrier(joint), self.bone(&self.creatures.get(root)?.character, joint)?);
        Some((if carrier == JointId::WORLD { NodeId::ROOT } else { nodes[root].0[bone] }, carrier))
    }

    /// Whether a mark is capitalised and lies exactly on its bone, so that it is that bone.
    fn names_bone(&self, mark: &Mark) -> bool {
        let Body { rig, mobility, .. } = self.body;
        let carrier = mobility.carrier(mark.joint);
        let place = rig.joints[carrier].rest.inverse().affine() * mobility.stretch(mark.joint) * mark.rest.affine();
        mark.name.starts_with(char::is_uppercase)
            && carrier != JointId::WORLD
            && place.abs_diff_eq(DAffine3::IDENTITY, 1e-9)
    }

    /// The bones of all creatures in rest space, named as their nodes are, after one that stands for the world.
    pub fn skeleton(mut self) -> Character {
        let rig = self.body.rig;
        for (mark, name) in rig.marks.iter().zip(mark_names(rig)).rev() {
            if let Some(root) =
                Some(self.roots[mark.joint.index()]).filter(|_| mark.is_written() && self.names_bone(mark))
                && let Some(bone) = self.bone(&self.creatures[&root].character, mark.joint)
            {
                self.creatures.entry(root).and_modify(|creature| creature.character.bones[bone].name = name);
            }
        }
        let mut bones = skeleton(rig, JointId::WORLD, Frame::IDENTITY, std::iter::empty(), |_| false);
        for Creature { frame, character, .. } in
            self.creatures.into_values().filter(|own| own.character.bones.len() > 1)
        {
            let first = bones.len();
            bones.extend(character.bones.into_iter().enumerate().map(|(index, bone)| {
                let [parent, above] = [bone.parent, bone.above].map(|own| if index > 0 { first + own } else { 0 });
                Bone { parent, above, rest: frame * bone.rest, ..bone }
            }));
        }
        Character { bones, ..Character::default() }
    }

    /// The node for a mark, if a bone carries it.
    pub fn add_mark(&self, nodes: &Bones, clip: &Clip, mark: &Mark, scene: &mut Scene) -> Option<NodeId> {
        let (node, carrier) = self.node(nodes, mark.joint)?;
        let local = self.body.rig.joints[mark.joint].rest.inverse() * mark.rest;
        let place = clip.relative(carrier, mark.joint, 0.0) * local.affine();
        let is_free = scene.nodes[node].bone.is_some() && scene.nodes[node].name.is_none();
        if is_free && self.names_bone(mark) {
            return Some(node);
        }
        Some(add(scene, node, Placement::still(place.into()), 1e-6 * self.body.size))
    }

    /// The bone on which a creature's mesh hangs. three.js culls a skin by bounds that it takes once, in the frame of
    /// that node, so it is the first that takes most of the creature anywhere.
    fn mount(&self, character: &Character, channels: &[Channels]) -> usize {
        let mut loads = vec![0; character.bones.len()];
        character.weights.iter().for_each(|weight| loads[weight.bones[0] as usize] += 1);
        (1..loads.len()).rev().for_each(|bone| loads[character.bones[bone].parent] += loads[bone]);
        let roams = |bone: usize| {
            let places = channels[bone].translation.iter().flat_map(|keys| &keys.values).copied();
            Bounds::of(places).diagonal() > ROAMING * self.body.size
        };
        let carries = |&bone: &usize| travels(self.body.rig, character.bones[bone].influence.joints[1]) || roams(bone);
        (1..loads.len()).filter(|&bone| 2 * loads[bone] > loads[0]).find(carries).unwrap_or(0)
    }
}

/// Gives creatures that are alike but for their size and for rounding the very same points and weights, so that a file
/// holds them once.
fn share_meshes(body: &Body, creatures: &mut BTreeMap<JointId, Creature>) {
    /// The most kinds of creature with one count of points that are looked through.
    const MOST_KINDS: usize = 16;
    let slack = (1e-6 * body.size) as f32;
    let mut sized: Vec<_> = creatures.iter_mut().map(|(&root, own)| (body.rig.unit_at(root), own)).collect();
    sized.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut kinds: FxHashMap<usize, Vec<(f64, &Character)>> = FxHashMap::default();
    for (unit, Creature { character: own, scale, .. }) in sized {
        let kinds = kinds.entry(own.mesh.points.len()).or_default();
        // Only a skin has bind matrices to scale it by, and the forms of one that grows are its own.
        let scales = own.bones.len() > 1 && own.forms.is_empty();
        let alike = |&&(larger, kind): &&(f64, &Character)| {
            let mut pairs = kind.mesh.points.iter().zip(&own.mesh.points);
            (scales || unit == larger) && pairs.all(|(a, b)| b.distance(a * (unit / larger) as f32) <= slack)
        };
        let Some(&(larger, kind)) = kinds.iter().take(MOST_KINDS).find(alike) else {
            kinds.push((unit, own));
            continue;
        };
        own.mesh.points.clone_from(&kind.mesh.points);
        *scale = unit / larger;
        let pulls_alike =
            |(a, b): (&Weight, &Weight)| a.bones == b.bones && Vec4::from(a.shares).abs_diff_eq(b.shares.into(), 1e-4);
        if kind.weights.iter().zip(&own.weights).all(pulls_alike) {
            own.weights.clone_from(&kind.weights);
        }
    }
}
