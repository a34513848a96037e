//! Cuts a surface into charts: patches that face one way, and so can be laid flat by projection.

use glam::{Mat3, Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use crate::base::renumber::Renumbering;
use crate::base::sets::Sets;
use crate::body::Face;

/// A chart that fills less of its rectangle than this is cut in two, unless it is small.
const SPARSEST: f32 = 0.55;
/// Texels along a chart that is too small to be worth cutting, and along one that is too long to pack well.
const SHORT: f32 = 60.0;
const LONG: f32 = 400.0;
/// The cosine of the steepest angle at which a face may lie to its chart. Its texels are then 2.5 times as long as wide.
const STEEPEST: f32 = 0.4;
/// Rounds in which small patches join their neighbours.
const JOININGS: usize = 2;
/// Places each way at which a chart is looked at, to see whether it lies over itself.
const PROBES: usize = 64;

/// Faces laid flat.
#[derive(Clone)]
pub struct Chart {
    /// Each face's index in its surface, and its corners as indices into `places`.
    pub faces: Vec<(u32, Face)>,
    /// From 0 to `size`, with y going down as the front of the faces is seen.
    pub places: Vec<Vec2>,
    pub size: Vec2,
}

/// Charts that together hold each face once. `points` are in texels.
pub fn charts(points: &[Vec3], faces: &[Face]) -> Vec<Chart> {
    let normals: Vec<Vec3> = faces.iter().map(|face| face.normal(points)).collect();
    // The six ways are those of a box that lies against the largest face, so that what is flat keeps its shape.
    let largest = (0..faces.len()).max_by(|&a, &b| normals[a].length_squared().total_cmp(&normals[b].length_squared()));
    let Some(largest) = largest else { return Vec::new() };
    let [a, b, c, _] = faces[largest].0.map(|corner| points[corner as usize]);
    let out = normals[largest].normalize_or(Vec3::Z);
    let along =
        out.cross(if a.distance(b) > b.distance(c) { b - a } else { c - b }).normalize_or(out.any_orthonormal_vector());
    let axes = [out, along, out.cross(along)];
    let way = |normal: &Vec3| {
        let parts = Vec3::from(axes.map(|axis| axis.dot(*normal)));
        let axis = parts.abs().max_position();
        (axis, parts[axis] < 0.0)
    };
    let mut ways: Vec<(usize, bool)> = normals.iter().map(way).collect();
    let faces_way = |face: usize, (axis, back): (usize, bool)| {
        normals[face].dot(axes[axis]) * if back { -1.0 } else { 1.0 } >= STEEPEST * normals[face].length()
    };

    // Each edge of a chart doubles its points, so a patch joins a larger neighbour whose way it also faces.
    let (neighbours, mut sets) = (neighbours(faces), Sets::new(faces.len()));
    neighbours.iter().filter(|&&[a, b]| ways[a] == ways[b]).for_each(|&[a, b]| sets.join(a, b));
    for _ in 0..JOININGS {
        let patches = sets.groups(0..faces.len(), |face| face);
        let mut patch_of = vec![0; faces.len()];
        (0..patches.len()).for_each(|patch| patches[patch].iter().for_each(|&face| patch_of[face] = patch));
        let rank = |patch: usize| (patches[patch].len(), patch);
        let pairs = neighbours.iter().map(|pair| pair.map(|face| patch_of[face])).filter(|[a, b]| a != b);
        let mut pairs: Vec<[usize; 2]> = pairs.map(|[a, b]| if rank(a) < rank(b) { [a, b] } else { [b, a] }).collect();
        pairs.sort_unstable_by_key(|&[small, large]| (std::cmp::Reverse(rank(small)), std::cmp::Reverse(rank(large))));
        for choices in pairs.chunk_by(|a, b| a[0] == b[0]) {
            let (small, mut tried) = (&patches[choices[0][0]], Vec::new());
            let mut hosts = choices.iter().map(|pair| patches[pair[1]][0]);
            let takes = |&host: &usize| {
                let is_new = !tried.contains(&ways[host]);
                tried.extend(is_new.then_some(ways[host]));
                is_new && small.iter().all(|&face| faces_way(face, ways[host]))
            };
            if let Some(host) = hosts.find(takes) {
                small.iter().for_each(|&face| ways[face] = ways[host]);
                sets.join(small[0], host);
            }
        }
    }
    let (mut waiting, mut done) = (sets.groups(0..faces.len(), |face| face), Vec::new());
    while let Some(mut members) = waiting.pop() {
        let (axis, back) = ways[members[0]];
        let (out, right) = (axes[axis] * if back { -1.0 } else { 1.0 }, axes[(axis + 1) % 3]);
        let view = Mat3::from_cols(right, right.cross(out), out).transpose();
        let chart = Chart::new(points, faces, &members, view);
        let covered: f32 = members.iter().map(|&face| normals[face].dot(out) / 2.0).sum();
        let sparse = chart.size.x > SHORT && covered < SPARSEST * chart.size.element_product();
        let overlaps = members.len() > 2 && chart.overlaps();
        // Turns of a coil lie at different depths.
        let mut keys: Vec<(f32, usize)> = (members.iter().zip(&chart.faces))
            .map(|(&face, (_, flat))| match overlaps {
                true => (out.dot(points[faces[face].0[0] as usize]), face),
                false => (chart.places[flat.0[0] as usize].midpoint(chart.places[flat.0[2] as usize]).x, face),
            })
            .collect();
        if members.len() > 2 && (overlaps || (members.len() > 8 && (sparse || chart.size.x > LONG))) {
            keys.sort_by(|a, b| a.0.total_cmp(&b.0));
            members = keys.iter().map(|key| key.1).collect();
            waiting.push(members.split_off(members.len() / 2));
            waiting.push(members);
        } else {
            done.push(chart);
        }
    }
    done
}

/// The pairs of faces that share an edge.
fn neighbours(faces: &[Face]) -> Vec<[usize; 2]> {
    let (mut edges, mut pairs) = (FxHashMap::default(), Vec::new());
    for (index, face) in faces.iter().enumerate() {
        let corners = face.corners();
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            pairs.extend(edges.insert((from.min(to), from.max(to)), index).map(|other| [other, index]));
        }
    }
    pairs
}

impl Chart {
    /// The `members` as `view` shows them, turned to lie in a small rectangle that is wider than high.
    fn new(points: &[Vec3], faces: &[Face], members: &[usize], view: Mat3) -> Self {
        let mut numbers = Renumbering::default();
        let mut number = |corner: u32| numbers.index(corner);
        let faces = members.iter().map(|&face| (face as u32, Face(faces[face].0.map(&mut number)))).collect();
        let mut places: Vec<Vec2> = numbers.old.iter().map(|&corner| (view * points[corner]).xy()).collect();
        let furthest = |from: Vec2| {
            places.iter().copied().max_by(|a, b| a.distance_squared(from).total_cmp(&b.distance_squared(from)))
        };
        let end = furthest(places[0]).unwrap_or_default();
        let length = (furthest(end).unwrap_or_default() - end).normalize_or(Vec2::X);
        let bounds = |turn: Vec2| {
            let turned = || places.iter().map(move |&place| turn.rotate(place));
            let low = turned().fold(Vec2::INFINITY, Vec2::min);
            (turn, low, turned().fold(Vec2::NEG_INFINITY, Vec2::max) - low)
        };
        let turns = [Vec2::X, Vec2::new(length.x, -length.y), Vec2::new(0.866, 0.5), Vec2::new(0.5, 0.866)].map(bounds);
        let (turn, _, size) = turns
            .into_iter()
            .min_by(|a, b| a.2.element_product().total_cmp(&b.2.element_product()))
            .unwrap_or(turns[0]);
        let (turn, low, size) = bounds(if size.y > size.x { turn.perp() } else { turn });
        places.iter_mut().for_each(|place| *place = turn.rotate(*place) - low);
        Self { faces, places, size }
    }

    /// The same chart for the back of its faces.
    pub fn flipped(&self) -> Self {
        Self { places: self.places.iter().map(|place| place.with_y(self.size.y - place.y)).collect(), ..self.clone() }
    }

    fn overlaps(&self) -> bool {
        let side = PROBES.min(4 + self.size.x as usize);
        let (mut taken, mut twice) = (vec![false; side * side], false);
        let scale = side as f32 / self.size.max(Vec2::splat(1e-6));
        for triangle in self.faces.iter().flat_map(|(_, face)| face.triangles()) {
            cover(triangle.map(|corner| self.places[corner as usize] * scale), [side; 2], 1e-3, |texel| {
                twice |= std::mem::replace(&mut taken[texel], true);
            });
        }
        twice
    }
}

/// The shares of a triangle's corners in a place, which are all positive inside it.
#[inline]
pub fn shares([a, b, c]: [Vec2; 3], place: Vec2) -> Vec3 {
    let (along, across, offset) = (b - a, c - a, place - a);
    let area = along.perp_dot(across);
    if area.abs() < 1e-9 {
        return Vec3::splat(1.0 / 3.0);
    }
    let (second, third) = (offset.perp_dot(across) / area, along.perp_dot(offset) / area);
    Vec3::new(1.0 - second - third, second, third)
}

/// Hands over the index of each texel of an image in whose centre every corner of a triangle has a share over `least`.
pub fn cover(corners: [Vec2; 3], [width, height]: [usize; 2], least: f32, mut take: impl FnMut(usize)) {
    let [a, b, c] = corners;
    let (low, high) = (a.min(b).min(c) + 0.5, a.max(b).max(c) + 0.5);
    if (b - a).perp_dot(c - a).abs() < 1e-9 {
        return;
    }
    for y in low.y as usize..height.min(high.y as usize) {
        let first = shares(corners, Vec2::new(0.5, y as f32 + 0.5));
        let step = Vec3::new(b.y - c.y, c.y - a.y, a.y - b.y) / (b - a).perp_dot(c - a);
        for x in low.x as usize..width.min(high.x as usize) {
            if (first + step * x as f32).min_element() > least {
                take(y * width + x);
            }
        }
    }
}
