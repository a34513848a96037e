//! A scene at one moment, as connected pieces with Z up.

use glam::{DVec3, dvec3};
use rayon::prelude::*;

use super::triangles::{area, compact, connected, corners, volume};
use crate::base::diag::Result;
use crate::base::job::Job;
use crate::base::limits::Limit;
use crate::base::space::Bounds;
use crate::scene::{Mesh, Scene, Surface};

/// What is narrower than this share of the model is rounding noise: a part that has yet to grow, or has no width.
const UNSEEN: f64 = 2e-6;

/// What a triangle costs, however small it is, in cells of surface.
pub const CELLS_PER_TRIANGLE: f64 = 2.0;

/// How to need fewer cells.
pub const ADVICE: &str = "use a larger `--thinnest`, a smaller `--size` or fewer iterations";

/// Triangles that hang together. It may pass through itself and through others.
pub struct Piece {
    pub points: Vec<DVec3>,
    /// A line is a triangle that repeats its second corner.
    pub triangles: Vec<[u32; 3]>,
    /// Whether each triangle can be seen.
    pub seen: Vec<bool>,
    /// Whether it has an inside. It then faces outwards.
    pub is_closed: bool,
    /// A unit vector for each point if it stands for a curved surface, or else zero.
    pub normals: Vec<DVec3>,
    /// How thick it is under each point. Until it is measured, and for sheets and lines, that is 0.
    pub thickness: Vec<f64>,
}

/// All that can be seen of `scene` at `time`, but for its ground. The closed pieces come first.
pub fn pose(scene: &Scene, time: f64, job: &Job) -> Result<Vec<Piece>> {
    let mut showings = vec![Vec::new(); scene.shapes.len()];
    for (node, frame) in scene.nodes.iter().zip(scene.frames(time)) {
        let shapes = node.shapes.iter().filter(|&&shape| !scene.is_ground(shape));
        shapes.for_each(|shape| showings[shape.index()].push(frame));
    }
    let faces = |mesh: &Mesh| mesh.parts.iter().map(|part| part.faces.len()).sum::<usize>();
    let faces: usize = scene.shapes.iter().zip(&showings).map(|(shape, all)| faces(&shape.mesh) * all.len()).sum();
    job.limits.check(Limit::Cells, faces as f64 * CELLS_PER_TRIANGLE, ADVICE)?;

    let shown = scene.shapes.par_iter().zip(&showings).filter(|(_, frames)| !frames.is_empty());
    let pieces = shown.flat_map_iter(|(shape, frames)| {
        let points: Vec<DVec3> = scene.points(shape, time).iter().map(|point| point.as_dvec3()).collect();
        split(&shape.mesh).flat_map(move |(surface, mut triangles)| {
            let own = compact(&points, &mut triangles);
            frames.iter().map(move |frame| {
                let placed = own.iter().map(|&point| frame.transform_point3(point));
                Piece::new(placed.map(|DVec3 { x, y, z }| dvec3(x, -z, y)).collect(), triangles.clone(), surface)
            })
        })
    });
    let mut pieces: Vec<Piece> = pieces.collect();
    let unseen = UNSEEN * Bounds::of(pieces.iter().flat_map(|piece| piece.points.iter().copied())).diagonal();
    pieces.par_iter_mut().for_each(|piece| piece.mark_seen(unseen));
    pieces.retain(|piece| piece.seen.contains(&true));
    pieces.sort_by_key(|piece| !piece.is_closed);
    Ok(pieces)
}

/// The connected parts of a mesh, each of one kind of surface.
fn split(mesh: &Mesh) -> impl Iterator<Item = (Surface, Vec<[u32; 3]>)> {
    [Surface::Smooth, Surface::Flat, Surface::Sheet, Surface::Lines].into_iter().flat_map(|surface| {
        let mut triangles = Vec::new();
        for face in mesh.parts.iter().filter(|part| part.surface == surface).flat_map(|part| &part.faces) {
            match *face.corners() {
                [from, to] if surface == Surface::Lines => triangles.push([from, to, to]),
                _ => triangles.extend(face.triangles()),
            }
        }
        connected(mesh.points.len(), &triangles).into_iter().map(move |group| (surface, group))
    })
}

/// Whether each edge is used as often one way as the other.
fn has_no_rim(triangles: &[[u32; 3]]) -> bool {
    let mut edges: Vec<[u32; 2]> = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
    let mut reversed: Vec<[u32; 2]> = edges.iter().map(|&[from, to]| [to, from]).collect();
    edges.sort_unstable();
    reversed.sort_unstable();
    edges == reversed
}

impl Piece {
    fn new(points: Vec<DVec3>, mut triangles: Vec<[u32; 3]>, surface: Surface) -> Self {
        let is_closed = surface != Surface::Lines && has_no_rim(&triangles);
        if is_closed && volume(&points, &triangles) < 0.0 {
            triangles.iter_mut().for_each(|triangle| triangle.reverse());
        }
        // Weighed by area, so that the dome on a long straight tube does not make the tube a barrel.
        let mut normals = vec![DVec3::ZERO; points.len()];
        for &triangle in triangles.iter().filter(|_| matches!(surface, Surface::Smooth | Surface::Sheet)) {
            let area = area(corners(&points, triangle));
            triangle.iter().for_each(|&corner| normals[corner as usize] += area);
        }
        normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
        Self { thickness: vec![0.0; points.len()], seen: Vec::new(), points, triangles, is_closed, normals }
    }

    fn mark_seen(&mut self, unseen: f64) {
        let is_seen = |&triangle: &[u32; 3]| {
            let [a, b, c] = corners(&self.points, triangle);
            let length = a.distance(b).max(b.distance(c)).max(c.distance(a));
            length > unseen && (triangle[1] == triangle[2] || area([a, b, c]).length() > 0.1 * unseen * length)
        };
        self.seen = self.triangles.iter().map(is_seen).collect();
    }

    /// The triangles that can be seen.
    pub fn seen_triangles(&self) -> impl Iterator<Item = [u32; 3]> {
        self.triangles.iter().zip(&self.seen).filter(|pair| *pair.1).map(|pair| *pair.0)
    }
}
