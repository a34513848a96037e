//! Binary glTF 2.0: nodes, meshes, skins, cameras and an animation for each clip.

mod animation;
mod document;
mod material;
mod mesh;
mod vertices;

use glam::DMat4;
use serde_json::json;

use crate::base::diag::{Diagnostic, Result};
use crate::base::job::Job;
use crate::base::space::Frame;
use crate::scene::depth::Depth;
use crate::scene::{Bend, NodeId, Scene, Shape, Skin};
use document::{Document, Node, Usage, push};
use mesh::{Meshes, titled};

pub fn write(scene: &Scene, job: &Job) -> Result<Vec<u8>> {
    let moves = !scene.clocks.is_empty() && scene.other_clips.is_empty();
    if (moves && scene.duration.is_none()) || scene.has_bones() {
        let fault = Diagnostic::error("glTF needs a scene that is one loop");
        return Err(fault.hint("build it in the form that the format asks for").into());
    }
    let (mut document, mut meshes, mut morphed) = (Document::default(), Meshes::default(), Vec::new());
    // The scene's nodes come first, and so keep their indices. One that has no name gets one that no mark can have.
    for (index, node) in scene.nodes.iter().enumerate() {
        let unnamed = || match index {
            0 => titled(scene, "rig"),
            _ if scene.viewpoints.iter().any(|view| view.node.index() == index) => "camera-dolly".into(),
            _ => format!("node-{index}"),
        };
        let name = node.name.clone().or(node.bone.clone()).unwrap_or_else(unnamed);
        document.node((index > 0).then_some(node.parent.index()), Node::new(name, node.placement.start));
    }
    for (index, node) in scene.nodes.iter().enumerate() {
        job.step("writing", index, scene.nodes.len())?;
        for &id in &node.shapes {
            let Some((mesh, name)) = meshes.get(&mut document, scene, id)? else { continue };
            let holder = Node { name, mesh: Some(mesh), ..Node::default() };
            // Blender makes the root an armature, which the ground is no part of.
            let holder = match scene.is_ground(id) {
                true => document.node(None, holder),
                false => show(&mut document, NodeId::new(index), &scene.shapes[id], holder),
            };
            morphed.extend(scene.shapes[id].keyed_points().map(|track| (holder, id, track)));
        }
    }
    if scene.speed.is_none() {
        add_cameras(&mut document, scene);
    }
    animation::add_clips(&mut document, scene, &morphed, job)?;

    // Importers keep all names apart, and would rename a node that had the scene's.
    let title = scene.title.replace(char::is_whitespace, "_");
    let name = if document.nodes.iter().any(|node| node.name == title) { "the-world" } else { &scene.title };
    document.finish(name, json!({ "title": scene.title, "background": scene.background, "fog": scene.stage.fog }))
}

/// Adds the `holder` of a shape that `node` shows.
fn show(document: &mut Document, node: NodeId, shape: &Shape, holder: Node) -> usize {
    let Some(Bend::Skin(Skin { joints, .. })) = &shape.bend else { return document.node(Some(node.index()), holder) };
    let binds =
        document.accessor(Usage::Data, joints.iter().map(|&(_, bind)| DMat4::from(bind).as_mat4().to_cols_array()));
    let joints: Vec<usize> = joints.iter().map(|(joint, _)| joint.index()).collect();
    // Joints alone place a skinned mesh, so its node stands at the top unless it must travel with them.
    let parent = Some(node.index()).filter(|&node| node != joints[0]);
    let skin = json!({ "name": holder.name.replace("-mesh", "-skin"), "skeleton": joints[0], "joints": joints, "inverseBindMatrices": binds });
    let skin = Some(push(&mut document.skins, skin));
    document.node(parent, Node { skin, ..holder })
}

fn add_cameras(document: &mut Document, scene: &Scene) {
    let depth = Depth::of(scene);
    for (index, view) in scene.viewpoints.iter().enumerate() {
        let camera = json!({
            "type": "perspective",
            "perspective": { "yfov": view.field_of_view, "znear": depth.near, "zfar": depth.far },
            "extras": { "description": view.description },
        });
        let frame = Frame { origin: view.position, rotation: view.orientation };
        let camera = Some(push(&mut document.cameras, camera));
        document.node(Some(view.node.index()), Node { camera, ..Node::new(format!("view-{index}"), frame.into()) });
    }
}
