//! Marching cubes, with a surface that is closed, manifold and free of crossings for any values.
//!
//! On a face with two opposite corners inside, those are always joined, so both cubes that share it agree. The cuts on
//! a cube's faces close into loops whose hulls are apart. Each loop is filled as a fan from a point whose own two faces
//! it cuts only once: seen from there, no two triangles overlap and none lies in a face.

use std::sync::LazyLock;

use glam::{DVec3, IVec3, ivec3};
use rustc_hash::FxHashMap;

use super::Solid;
use super::grid::{LAYER, ROW, TILE};

/// The least share of an edge that lies between a point and a node, so that no triangle is too small for 32 bits.
const CLEAR: f32 = 0.02;

/// An edge of a cube: its lower corner and its axis. Bit `axis` of a corner is its coordinate.
type Edge = (usize, usize);

/// The triangles for each set of corners that are inside.
static CASES: LazyLock<Vec<Vec<[Edge; 3]>>> = LazyLock::new(|| (0..256).map(case).collect());

fn case(inside: usize) -> Vec<[Edge; 3]> {
    let is_inside = |corner: usize| inside >> corner & 1 == 1;
    let edge = |a: usize, b: usize| (a.min(b), (a ^ b).trailing_zeros() as usize);
    // Each cut has its ends and its face, and parts off a run of corners that are outside.
    let mut cuts = Vec::new();
    for face in 0..6 {
        let [normal, across, up] = [0, 1, 2].map(|turn| 1 << ((face / 2 + turn) % 3));
        let round = match face % 2 {
            0 => [0, up, up + across, across],
            _ => [0, across, across + up, up].map(|corner| corner + normal),
        };
        let at = |place: usize| round[place % 4];
        for start in (0..4).filter(|&place| is_inside(at(place)) && !is_inside(at(place + 1))) {
            let end = (start + 1..).find(|&place| is_inside(at(place + 1))).unwrap_or(start);
            cuts.push((edge(at(end), at(end + 1)), edge(at(start), at(start + 1)), face));
        }
    }
    let mut triangles = Vec::new();
    while let Some(first) = cuts.pop() {
        let mut ring = vec![first];
        while let Some(next) = cuts.iter().position(|cut| cut.0 == ring[ring.len() - 1].1) {
            ring.push(cuts.swap_remove(next));
        }
        let cuts_once = |cut: usize| ring.iter().filter(|other| other.2 == ring[cut % ring.len()].2).count() == 1;
        let apex = (1..=ring.len()).find(|&cut| cuts_once(cut - 1) && cuts_once(cut)).expect("each case has an apex");
        let at = |step: usize| ring[(apex + step) % ring.len()].0;
        triangles.extend((2..ring.len()).map(|step| [at(0), at(step - 1), at(step)]));
    }
    triangles
}

/// The surface within one tile.
#[derive(Default)]
pub struct TileMesh {
    /// Each with the node and the axis of the edge that it lies on.
    points: Vec<(DVec3, IVec3, u8)>,
    triangles: Vec<[u32; 3]>,
}

/// The surface where a tile's `values` change sign. Its first node is `origin`.
pub fn march(values: &[f32], origin: IVec3) -> TileMesh {
    const STRIDES: [usize; 3] = [1, ROW, LAYER];
    let (mut patch, mut known) = (TileMesh::default(), FxHashMap::default());
    let signs = |row: &[f32]| row.iter().rev().fold(0, |bits, &value| bits << 1 | u64::from(value < 0.0));
    let rows: Vec<u64> = values.chunks(ROW).map(signs).collect();
    for row in (0..rows.len() - ROW).filter(|row| row % ROW < ROW - 1) {
        let [a, b, c, d] = [rows[row], rows[row + 1], rows[row + ROW], rows[row + ROW + 1]];
        let (any, all) = (a | b | c | d, a & b & c & d);
        let mut mixed = (any | any >> 1) & !(all & all >> 1) & ((1 << TILE) - 1);
        while mixed != 0 {
            let x = mixed.trailing_zeros() as usize;
            mixed &= mixed - 1;
            let mut point = |(corner, axis): Edge| {
                let from = row * ROW + x + (corner & 1) + (corner >> 1 & 1) * ROW + (corner >> 2) * LAYER;
                *known.entry(3 * from + axis).or_insert_with(|| {
                    let node = origin + ivec3((from % ROW) as i32, (from / ROW % ROW) as i32, (from / LAYER) as i32);
                    let share = values[from] / (values[from] - values[from + STRIDES[axis]]);
                    let place = node.as_dvec3() + DVec3::AXES[axis] * f64::from(share.clamp(CLEAR, 1.0 - CLEAR));
                    patch.points.push((place, node, axis as u8));
                    patch.points.len() as u32 - 1
                })
            };
            let inside = (a >> x & 3) | (b >> x & 3) << 2 | (c >> x & 3) << 4 | (d >> x & 3) << 6;
            for &[first, second, third] in &CASES[inside as usize] {
                patch.triangles.push([point(first), point(second), point(third)]);
            }
        }
    }
    patch
}

/// One surface, in which the points on the walls between tiles are shared.
pub fn join(patches: Vec<TileMesh>) -> Solid {
    let (mut solid, mut on_walls) = (Solid::default(), FxHashMap::default());
    for TileMesh { points, triangles } in patches {
        let number = |(place, node, axis): (DVec3, IVec3, u8)| {
            let mut add = || {
                solid.points.push(place);
                solid.points.len() as u32 - 1
            };
            let is_on_wall = node.x % TILE == 0 || node.y % TILE == 0;
            if is_on_wall { *on_walls.entry((node, axis)).or_insert_with(add) } else { add() }
        };
        let numbers: Vec<u32> = points.into_iter().map(number).collect();
        solid.triangles.extend(triangles.iter().map(|triangle| triangle.map(|corner| numbers[corner as usize])));
    }
    solid
}
