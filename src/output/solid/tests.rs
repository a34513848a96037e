//! The surface of hostile fields, before and after it is reduced.

use glam::IVec3;
use rand_core::{Rng, SeedableRng};
use rustc_hash::FxHashSet;

use super::grid::{LAYER, ROW};
use super::thickness::hit;
use super::triangles::{corners, volume};
use super::*;

/// The surface of a field in a cube of nodes.
fn block(side: usize, mut value: impl FnMut(DVec3) -> f32) -> Solid {
    let mut values = vec![1.0; LAYER * (side + 2)];
    for node in 0..side.pow(3) {
        let [x, y, z] = [node % side, node / side % side, node / side / side].map(|at| at + 1);
        values[z * LAYER + y * ROW + x] = value(DVec3::new(x as f64, y as f64, z as f64));
    }
    cubes::join(vec![cubes::march(&values, IVec3::ZERO)])
}

/// Each edge has one triangle on either side, and passes through no other.
fn assert_sound(Solid { points, triangles }: &Solid) {
    let edges: FxHashSet<[u32; 2]> = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
    assert!(edges.len() == 3 * triangles.len() && volume(points, triangles) > 0.0);
    for &[from, to] in edges.iter().filter(|edge| edge[0] < edge[1]) {
        assert!(edges.contains(&[to, from]));
        let (start, way) = (points[from as usize], points[to as usize] - points[from as usize]);
        for &triangle in triangles.iter().filter(|triangle| !triangle.contains(&from) && !triangle.contains(&to)) {
            let corners = corners(points, triangle);
            let is_level = area(corners).dot(way).abs() < 1e-12;
            assert!(is_level || hit(corners, start, way).is_none_or(|hit| hit.0 > 1.0), "{corners:?} is pierced");
        }
    }
}

#[test]
fn noise_has_a_closed_surface_that_does_not_cross_itself() {
    for seed in 0..4 {
        let mut chance = rand_pcg::Pcg32::seed_from_u64(seed);
        // Most values are near 0, which puts points close to the nodes and to one another.
        let rough = block(7, |_| (chance.next_u32().cast_signed() as f32 / i32::MAX as f32).powi(5));
        assert_sound(&rough);
        assert_sound(&reduce::reduce(rough, &Job::default()).unwrap());
    }
}

#[test]
fn two_surfaces_that_nearly_touch_stay_apart_as_they_are_reduced() {
    let center = DVec3::splat(5.4);
    let Solid { mut points, mut triangles } = block(10, |node| (node.distance(center) - 4.3) as f32);
    let count = points.len() as u32;
    // Numbered backwards, the inner one is reduced in another order.
    points.extend(points.clone().into_iter().rev().map(|point| center.lerp(point, 0.99)));
    triangles.extend(triangles.clone().into_iter().map(|[a, b, c]| [c, b, a].map(|corner| 2 * count - 1 - corner)));
    let before = triangles.len();
    let reduced = reduce::reduce(Solid { points, triangles }, &Job::default()).unwrap();
    assert_sound(&reduced);
    assert!(reduced.triangles.len() < before);
}
