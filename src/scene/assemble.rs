//! Body and clips → scene.

use std::collections::BTreeMap;

use super::anchors::Anchors;
use super::camera::add_cameras;
use super::characters::Creatures;
use super::nodes::{Frames, add};
use super::outline::Outlines;
use super::shapes::{Attachments, Shapes};
use super::stage::add_stage;
use super::store::Store;
use super::{Color, Form, NodeId, OtherClip, Placement, Scene, Shape, ShapeId};
use crate::base::diag::{Diagnostic, Result};
use crate::base::job::Job;
use crate::base::limits::FURTHEST;
use crate::base::space::{Bounds, Transform};
use crate::body::{Body, mark_names};
use crate::language::rig::{JointId, Rig};
use crate::motion::Clip;

/// Deep water.
pub const BACKGROUND: Color = [0.05, 0.09, 0.14];

/// Meshes a rig and bakes its clip.
pub fn assemble(rig: &Rig, clip: &Clip, form: Form, job: &Job) -> Result<Scene> {
    assemble_clips(&Body::new(rig, None, job)?, &[(rig.setting.clip_name(), clip)], form, job)
}

/// Puts a body and its named clips together. Only the form for glTF can have several.
pub fn assemble_clips(body: &Body, clips: &[(&str, &Clip)], form: Form, job: &Job) -> Result<Scene> {
    let (rig, motions) = (body.rig, clips.iter().map(|&(_, clip)| clip).collect::<Vec<_>>());
    if body.is_empty() && rig.marks.is_empty() {
        let hint = "only `F`, `Z` and polygons draw; `undula expand` shows the string that the turtle got";
        return Err(Diagnostic::error("the model is empty: nothing is drawn").hint(hint).into());
    }
    let creatures = if form.is_character() { Creatures::new(body, &motions, job)? } else { Creatures::none(body) };
    let mut meshes = None;
    let (mut scene, mut store, shared) = play(body, &creatures, clips[0], &mut meshes, form, job)?;
    let others = clips[1..].iter().map(|&clip| Ok(play(body, &creatures, clip, &mut meshes, form, job)?.0));
    let others = others.collect::<Result<Vec<_>>>()?;
    scene.shapes = meshes.map(|meshes| meshes.shapes).unwrap_or_default();
    scene.bounds = others.iter().fold(scene.bounds, |all, other| all.union(other.bounds));

    body.paint(scene.shapes.iter_mut().map(|shape| &mut shape.mesh), job)?;
    add_stage(&mut scene, body, &motions, job)?;
    others.into_iter().for_each(|other| add_clip(&mut scene, &mut store, other, shared));
    Ok(scene)
}

/// The shapes that all clips show. Further clips move nothing but the creatures' bones.
struct Meshes {
    shapes: Vec<Shape>,
    /// Those that hang on the creatures' nodes, and the loose ones.
    skins: Vec<(NodeId, ShapeId)>,
    loads: BTreeMap<JointId, Attachments>,
}

/// The scene of one clip, without its ground, and how many of its nodes are the creatures' own. Its shapes are left in
/// `meshes`, which the first clip makes.
fn play(
    body: &Body,
    creatures: &Creatures,
    (name, clip): (&str, &Clip),
    meshes: &mut Option<Meshes>,
    form: Form,
    job: &Job,
) -> Result<(Scene, Store, usize)> {
    let (rig, size) = (body.rig, body.size);
    let mut scene = Scene::empty(rig.setting.title.clone(), rig.setting.background.unwrap_or(BACKGROUND));
    let (mut store, anchors) = (Store::default(), Anchors::new(rig, clip));
    add(&mut scene, NodeId::ROOT, Placement::still(Transform::IDENTITY), 1e-5 * size);

    let (bones, mut marks) = (creatures.add_bones(clip, &mut scene, &mut store, job)?, Vec::new());
    for (mark, name) in rig.marks.iter().zip(mark_names(rig)).filter(|(mark, _)| mark.is_written()) {
        match creatures.add_mark(&bones, clip, mark, &mut scene) {
            Some(node) => scene.nodes[node].name = Some(name),
            None => marks.push((mark, name)),
        }
    }
    let shared = scene.nodes.len();

    let (skins, loads) = match meshes.take() {
        Some(Meshes { shapes, skins, loads }) => {
            scene.shapes = shapes;
            (skins, loads)
        }
        None => (
            creatures.add_skins(&bones, &mut scene, &mut store),
            Shapes { body, clip, anchors: &anchors, form, job }.add(&creatures.loose, &mut scene, &mut store)?,
        ),
    };
    skins.iter().for_each(|&(node, shape)| scene.nodes[node].shapes.push(shape));
    let outlines = Outlines::new(&scene);
    let bone = |joint| Some(creatures.node(&bones, joint)?.0);
    let boneless: Vec<_> = clip.travellers.iter().copied().filter(|&joint| bone(joint).is_none()).collect();
    let frames = Frames { rig, clip, anchors: &anchors, loads: &loads, outlines: &outlines, size };
    let mut nodes = frames.add_nodes(&mut scene, &mut store, marks, &boneless, job)?.into_iter();
    let travellers: Vec<_> = clip.travellers.iter().filter_map(|&joint| bone(joint).or_else(|| nodes.next())).collect();
    let surge = clip.surges.iter().find(|surge| clip.travellers.first() == Some(&surge.0)).map(|surge| &surge.1);
    add_cameras(&mut scene, &mut store, &outlines, (&travellers, surge), &rig.setting);
    check_size(&scene)?;
    (scene.clip, scene.speed) = (name.into(), clip.speed);
    scene.duration = clip.duration.filter(|_| !scene.clocks.is_empty());
    *meshes = Some(Meshes { shapes: std::mem::take(&mut scene.shapes), skins, loads });
    Ok((scene, store, shared))
}

/// Adds the motion of the first `shared` nodes of `other`, and that of the node which carries its camera.
fn add_clip(scene: &mut Scene, store: &mut Store, other: Scene, shared: usize) {
    let dolly = |scene: &Scene| scene.viewpoints.iter().map(|view| view.node.index()).find(|&node| node >= shared);
    let mut placements: Vec<Placement> =
        scene.nodes.iter().map(|node| Placement::still(node.placement.start)).collect();
    for (own, theirs) in (0..shared).zip(0..).chain(dolly(scene).zip(dolly(&other))) {
        placements[own] = store.adopt(scene, &other, &other.nodes[theirs].placement);
    }
    scene.other_clips.push(OtherClip { name: other.clip, duration: other.duration, speed: other.speed, placements });
}

/// Nested scales and slides can carry a model of modest size past what a viewer can hold.
fn check_size(scene: &Scene) -> Result<()> {
    let Bounds { min, max } = scene.bounds;
    let tracks = scene.vectors.iter().flat_map(|track| &track.values).copied();
    let places = scene
        .nodes
        .iter()
        .map(|node| node.placement.start)
        .flat_map(|start| [start.translation, start.scale * start.rotation.w]);
    let cameras = scene.viewpoints.iter().map(|viewpoint| viewpoint.position);
    let mut vectors = tracks.chain(places).chain(cameras).chain([min, max]);
    let sound = vectors.all(|vector| vector.abs().cmple(glam::DVec3::splat(10.0 * FURTHEST)).all())
        && scene.rotations.iter().flat_map(|track| &track.values).all(|rotation| rotation.is_finite())
        && scene.shapes.iter().flat_map(|shape| &shape.mesh.points).all(|point| point.is_finite());
    if sound {
        return Ok(());
    }
    let fault = Diagnostic::error(format!("the motion carries the model past the size limit of {FURTHEST:e}"));
    Err(fault.hint("use smaller slides, and nest fewer scales").into())
}
