//! How thick a closed piece is under each of its points, by a ray from the largest triangle there.

use glam::DVec3;
use rayon::prelude::*;

use super::pieces::Piece;
use super::triangles::{area, corners};
use crate::base::boxes::BoxTree;
use crate::base::diag::Result;
use crate::base::job::Job;
use crate::base::space::Bounds;

/// The shares of a triangle's other two corners in the start of a ray. They differ, so that rays miss edges.
const INSET: [f64; 2] = [0.0031, 0.0047];

/// Sets the `thickness` of a piece.
pub fn measure(piece: &mut Piece, job: &Job) -> Result<()> {
    job.proceed()?;
    if !piece.is_closed {
        return Ok(());
    }
    let points = &piece.points;
    let mut largest = vec![(0.0, [0; 3]); points.len()];
    for [a, b, c] in piece.seen_triangles() {
        let size = area(corners(points, [a, b, c])).length();
        for turned in [[a, b, c], [b, c, a], [c, a, b]] {
            if size > largest[turned[0] as usize].0 {
                largest[turned[0] as usize] = (size, turned);
            }
        }
    }
    let tree = BoxTree::new(piece.seen_triangles().map(|own| (Bounds::of(corners(points, own)), own)).collect());
    let under = |&(size, own): &(f64, [u32; 3])| {
        if size == 0.0 {
            return 0.0;
        }
        let [a, b, c] = corners(points, own);
        let (start, normal) = (a + (b - a) * INSET[0] + (c - a) * INSET[1], area([a, b, c]) / size);
        // A pose may turn a part inside out, and its flesh then lies before the triangle.
        let depth = [-normal, normal].into_iter().find_map(|way| {
            let (mut hits, slowness) = (Vec::new(), way.recip().clamp(DVec3::splat(-1e30), DVec3::splat(1e30)));
            tree.search(&|bounds| meets(bounds, start, slowness), &mut |other| {
                if !own.iter().all(|corner| other.contains(corner)) {
                    hits.extend(hit(corners(points, other), start, way));
                }
            });
            way_out(hits)
        });
        depth.unwrap_or(0.0)
    };
    piece.thickness = largest.par_iter().with_min_len(256).map(under).collect();
    Ok(())
}

/// Whether a ray meets a box. `slowness` is one over each part of its direction.
fn meets(bounds: &Bounds, start: DVec3, slowness: DVec3) -> bool {
    let (low, high) = ((bounds.min - start) * slowness, (bounds.max - start) * slowness);
    low.min(high).max_element().max(0.0) <= low.max(high).min_element() * (1.0 + 1e-9)
}

/// How far along a ray a triangle is, with 1 if the ray meets its back and -1 if its front.
pub fn hit([a, b, c]: [DVec3; 3], start: DVec3, way: DVec3) -> Option<(f64, i32)> {
    let (a, b, c) = (a - start, b - start, c - start);
    let sides = DVec3::new(b.cross(c).dot(way), c.cross(a).dot(way), a.cross(b).dot(way));
    let distance = a.dot(b.cross(c)) / sides.element_sum();
    let is_within = sides.min_element() > 0.0 || sides.max_element() < 0.0;
    (is_within && distance > 0.0).then_some((distance, if sides.x > 0.0 { 1 } else { -1 }))
}

/// How far a ray with these hits goes until it is outside, if it starts inside.
fn way_out(mut hits: Vec<(f64, i32)>) -> Option<f64> {
    let mut winding = Some(hits.iter().map(|hit| hit.1).sum::<i32>()).filter(|&winding| winding != 0)?;
    hits.sort_by(|a, b| a.0.total_cmp(&b.0));
    hits.into_iter().find_map(|(distance, sense)| {
        winding -= sense;
        (winding == 0).then_some(distance)
    })
}
