//! A character as a world that has no keys, because a viewer is handed each pose as it comes.

use glam::{DVec3, Vec3};

use super::assemble::BACKGROUND;
use super::camera::add_cameras;
use super::nodes::add;
use super::outline::Outlines;
use super::shapes::push;
use super::stage::{add_ground, fog};
use super::store::{Store, decimals};
use super::{Bend, Bone, Face, Material, Mesh, NodeId, Part, Placement, Scene, Skeleton, Surface};
use crate::base::diag::Result;
use crate::base::job::Job;
use crate::base::space::{Bounds, Transform};
use crate::body::Character;
use crate::language::rig::Setting;
use crate::motion::TOLERANCE;

/// How much further off the camera stands than the first pose needs, since no one knows the poses to come.
const ROOM: f64 = 1.4;
/// The grid's cells from its middle to its edge, and how much of what is behind a line it hides.
const GRID_CELLS: i32 = 16;
const GRID_ALPHA: f32 = 0.3;

/// The bone `index` of a character, which is at `local` against its parent, as a [`Bone`] of a scene is placed. Its scale
/// is still along the axes that it has at rest.
pub fn placement(character: &Character, index: usize, local: Transform) -> Transform {
    let bone = &character.bones[index];
    let outer = character.bones[bone.parent].rest.rotation;
    let rotation = outer * local.rotation * bone.rest.rotation.conjugate();
    Transform { translation: outer * local.translation, rotation, ..local }
}

/// A world without its ground, whose one shape is `character` in its first `pose`. The one viewpoint rides on the node
/// `dolly`, which stands at what it looks at: `middle` if that is given.
pub fn scene(character: Character, pose: &[Transform], middle: Option<DVec3>, setting: &Setting, job: &Job) -> Scene {
    let mut scene = Scene::empty(setting.title.clone(), setting.background.unwrap_or(BACKGROUND));
    let grain = 1e-5 * Bounds::of(character.mesh.points.iter().map(|point| point.as_dvec3())).diagonal().max(1e-9);
    add(&mut scene, NodeId::ROOT, Placement::still(Transform::IDENTITY), grain);
    let bone = |(index, &local): (usize, &Transform)| Bone {
        parent: character.bones[index].parent,
        center: character.bones[index].rest.origin,
        placement: Placement::still(placement(&character, index, local)),
    };
    let bones = pose.iter().enumerate().map(bone).collect();
    let skeleton = Skeleton { bones, weights: character.weights, growth: None, slack: None };
    let shape = push(&mut scene, character.mesh, decimals(grain), Some(Bend::Bones(skeleton)));
    scene.nodes[NodeId::ROOT].shapes.push(shape);

    let outlines = Outlines::new(&scene);
    add_cameras(&mut scene, &mut Store::default(), &outlines, (&[], None), setting);
    let place = Transform::slide(middle.unwrap_or(scene.viewpoints[0].center));
    let dolly = add(&mut scene, NodeId::ROOT, Placement::still(place), grain);
    scene.nodes[dolly].name = Some("dolly".into());
    let view = &mut scene.viewpoints[0];
    (view.node, view.position, view.center) = (dolly, ROOM * (view.position - view.center), DVec3::ZERO);
    scene.stage.fog = fog(&scene, setting.scenery.fog, setting.ground.is_some(), job);
    scene.stage.shadows = !setting.scenery.shadowless;
    scene
}

/// Adds the ground, if there is one. It is fine enough within `area` for the feet of a creature of this `size`.
pub fn add_ground_in(scene: &mut Scene, area: Bounds, size: f64, setting: &Setting, job: &Job) -> Result<()> {
    scene.bounds = area;
    let add = |height| add_ground(scene, height, &setting.scenery.soil, TOLERANCE * size, &[], job);
    setting.ground.as_ref().map_or(Ok(()), add)
}

/// Adds faint level lines, `pitch` apart, on the node `grid`. With no ground, only they show that a creature which the
/// camera follows gets anywhere.
pub fn add_grid(scene: &mut Scene, pitch: f64) {
    // X_ITE may drop a line that ends behind the eye, so each is one cell long.
    let starts = (-GRID_CELLS..=GRID_CELLS).flat_map(|row| (-GRID_CELLS..GRID_CELLS).map(move |cell| (row, cell)));
    let ends = starts.flat_map(|(row, cell)| [[row, 0, cell], [row, 0, cell + 1], [cell, 0, row], [cell + 1, 0, row]]);
    let points: Vec<Vec3> = ends.map(|end| glam::IVec3::from(end).as_vec3() * pitch as f32).collect();
    let faces = (0..points.len() as u32).step_by(2).map(|first| Face::line(first, first + 1)).collect();
    let material = Material { alpha: GRID_ALPHA, ..Material::plain([0.55; 3]) };
    let mesh = Mesh { points, parts: vec![Part { material, surface: Surface::Lines, faces }], ..Mesh::default() };
    let node = add(scene, NodeId::ROOT, Placement::still(Transform::IDENTITY), pitch);
    let shape = push(scene, mesh, decimals(1e-4 * pitch), None);
    scene.nodes[node].name = Some("grid".into());
    scene.nodes[node].shapes.push(shape);
}
