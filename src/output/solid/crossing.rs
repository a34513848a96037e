//! Whether two triangles of one surface cross, or come so near that rounding could make them.

use glam::DVec3;

use super::triangles::{area, corners};

/// The gap in cells that is kept. It is a few steps of 32 bits on the largest grid.
pub const GAP: f64 = 0.002;

/// The cosine between the normals of two neighbours past which they count as folded flat.
const FOLDED: f64 = -0.995;

/// Whether the triangles meet anywhere but at the corners and the edge that they share.
pub fn cross(points: &[DVec3], first: [u32; 3], second: [u32; 3]) -> bool {
    let (mut shared, mut at) = (0, (0, 0));
    for (own, corner) in first.iter().enumerate() {
        if let Some(other) = second.iter().position(|other| other == corner) {
            (shared, at) = (shared + 1, (own, other));
        }
    }
    let (a, b) = (corners(points, first), corners(points, second));
    let far_edge =
        |corners: &[DVec3; 3], at: usize| [corners[(at + 1) % 3], corners[(at + 2) % 3], corners[(at + 2) % 3]];
    match shared {
        0 => !are_apart(&a, &b),
        // Where two that share a corner meet elsewhere, they do so up to the far edge of one.
        1 => !are_apart(&a, &far_edge(&b, at.1)) || !are_apart(&b, &far_edge(&a, at.0)),
        _ => area(a).normalize_or_zero().dot(area(b).normalize_or_zero()) < FOLDED,
    }
}

/// Whether some plane parts two triangles by the gap. The second may be a line.
fn are_apart(a: &[DVec3; 3], b: &[DVec3; 3]) -> bool {
    let parts = |axis: DVec3| {
        let along = |corners: &[DVec3; 3]| DVec3::new(corners[0].dot(axis), corners[1].dot(axis), corners[2].dot(axis));
        let (a, b) = (along(a), along(b));
        let gap = (a.min_element() - b.max_element()).max(b.min_element() - a.max_element());
        gap > 0.0 && gap * gap > GAP * GAP * axis.length_squared()
    };
    let edges = |[a, b, c]: [DVec3; 3]| [b - a, c - b, a - c];
    let (own, other, normals) = (edges(*a), edges(*b), [area(*a), area(*b)]);
    let parts_across = |axis: DVec3| own.iter().chain(&other).any(|edge| parts(edge.cross(axis)));
    parts_across(normals[0])
        || normals.into_iter().any(parts)
        || parts_across(normals[1])
        || own.into_iter().any(parts_across)
}
