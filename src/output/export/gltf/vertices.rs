//! The attributes and morph targets of a primitive.

use glam::{Vec2, Vec3};
use serde_json::{Value, json};

use super::document::{Document, Usage};
use super::material::linear;
use crate::scene::{Bend, Face, Shape, Surface, Unwelded};

/// A shape's normals as it stands, and in each pose of its keyed points.
pub struct Normals(Vec<Vec<Vec3>>);

impl Normals {
    pub fn new(shape: &Shape) -> Self {
        Self(poses(shape).map(|points| shape.mesh.normals(points)).collect())
    }
}

/// A shape's points as it stands, and then in each pose.
fn poses(shape: &Shape) -> impl Iterator<Item = &Vec<Vec3>> {
    [&shape.mesh.points].into_iter().chain(shape.keyed_points().into_iter().flat_map(|track| &track.values))
}

/// Adds the attributes and the morph targets of some of a shape's points. `colored` asks for their colours, and
/// `bumpy` for the tangents of a normal map on that surface.
pub fn vertices(
    document: &mut Document,
    (shape, normals): (&Shape, Option<&Normals>),
    own: &Unwelded,
    colored: bool,
    bumpy: Option<Surface>,
) -> (Value, Vec<Value>) {
    let (mesh, indices) = (&shape.mesh, || own.points.iter().map(|point| point.0 as usize));
    let picked = |all: &Vec<Vec3>| indices().map(|index| all[index]).collect::<Vec<_>>();
    let points: Vec<Vec<Vec3>> = poses(shape).map(picked).collect();
    let facing = |all: &Vec<Vec3>| {
        own.points.iter().map(|&(index, back)| all[index as usize] * if back { -1.0 } else { 1.0 }).collect()
    };
    let normals: Vec<Vec<Vec3>> = match bumpy {
        // Tangents need normals. The sides of a box are apart in its texture, and so have points of their own.
        Some(Surface::Flat) => points.iter().map(|points| Face::normals(&own.faces, points)).collect(),
        _ => normals.iter().flat_map(|normals| &normals.0).map(facing).collect(),
    };

    let mut attributes =
        json!({ "POSITION": document.accessor(Usage::Positions, points[0].iter().map(Vec3::to_array)) });
    if let Some(normals) = normals.first() {
        attributes["NORMAL"] = document.accessor(Usage::Attribute, normals.iter().map(Vec3::to_array)).into();
        if bumpy.is_some() {
            attributes["TANGENT"] = document.accessor(Usage::Attribute, tangents(own, &points[0], normals)).into();
        }
    }
    if !own.coords.is_empty() {
        attributes["TEXCOORD_0"] = document.accessor(Usage::Attribute, own.coords.iter().map(Vec2::to_array)).into();
    }
    if colored {
        let levels =
            |[red, green, blue]: [f32; 3]| [red, green, blue, 1.0].map(|level| (level * 65_535.0).round() as u16);
        attributes["COLOR_0"] =
            document.accessor(Usage::Shares, indices().map(|index| levels(linear(mesh.colors[index])))).into();
    }
    if let Some(Bend::Skin(skin)) = &shape.bend {
        let weights = || indices().map(|index| skin.weights[index]);
        attributes["JOINTS_0"] = match skin.joints.len() <= 256 {
            true => document.accessor(Usage::Attribute, weights().map(|weight| weight.bones.map(|bone| bone as u8))),
            false => document.accessor(Usage::Attribute, weights().map(|weight| weight.bones.map(|bone| bone as u16))),
        }
        .into();
        // assimp reads weights only as floats.
        attributes["WEIGHTS_0"] = document.accessor(Usage::Attribute, weights().map(|weight| weight.shares)).into();
    }

    // A morph target is how far a pose is from the mesh as it stands.
    let mut change = |usage, poses: &[Vec<Vec3>], pose: usize| {
        document.accessor(usage, std::iter::zip(&poses[0], &poses[pose]).map(|(from, to)| (to - from).to_array()))
    };
    let target = |pose: usize| {
        let mut target = json!({ "POSITION": change(Usage::Positions, &points, pose) });
        if !normals.is_empty() {
            target["NORMAL"] = change(Usage::Attribute, &normals, pose).into();
        }
        target
    };
    (attributes, (1..points.len()).map(target).collect())
}

/// For each point, the way along the surface to the right of its image. Charts are never mirrored, so the sign is 1.
fn tangents(own: &Unwelded, points: &[Vec3], normals: &[Vec3]) -> impl Iterator<Item = [f32; 4]> {
    let mut sums = vec![Vec3::ZERO; points.len()];
    for corners in own.faces.iter().flat_map(Face::triangles).map(|corners| corners.map(|corner| corner as usize)) {
        let ([a, b, c], [p, q, r]) = (corners.map(|at| points[at]), corners.map(|at| own.coords[at]));
        let right = ((b - a) * (r.y - p.y) - (c - a) * (q.y - p.y)) * (q - p).perp_dot(r - p).signum();
        corners.into_iter().for_each(|corner| sums[corner] += right.normalize_or_zero());
    }
    let tangent = |(sum, normal): (Vec3, &Vec3)| {
        sum.reject_from_normalized(*normal).normalize_or(normal.any_orthonormal_vector())
    };
    sums.into_iter().zip(normals).map(tangent).map(|tangent| tangent.extend(1.0).to_array())
}
