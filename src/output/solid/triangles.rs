//! Triangles as indices into a list of points.

use glam::DVec3;

use crate::base::renumber::Renumbering;
use crate::base::sets::Sets;

/// Closed surfaces that neither touch nor cross, in millimetres. Z is up, and the lowest point has Z = 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Solid {
    /// The corners of the triangles.
    pub points: Vec<DVec3>,
    /// Counter-clockwise from outside.
    pub triangles: Vec<[u32; 3]>,
}

/// The places of a triangle's corners.
pub fn corners(points: &[DVec3], triangle: [u32; 3]) -> [DVec3; 3] {
    [points[triangle[0] as usize], points[triangle[1] as usize], points[triangle[2] as usize]]
}

/// A triangle's normal, twice as long as the triangle is large.
pub fn area([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}

/// The volume that closed `triangles` hold, which is negative if they face inwards.
pub fn volume(points: &[DVec3], triangles: &[[u32; 3]]) -> f64 {
    let apex = points[triangles[0][0] as usize];
    let cones = triangles.iter().map(|&triangle| corners(points, triangle));
    cones.map(|corners| area(corners).dot(corners[0] - apex)).sum::<f64>() / 6.0
}

/// `triangles` in groups that share no point with one another.
pub fn connected(points: usize, triangles: &[[u32; 3]]) -> Vec<Vec<[u32; 3]>> {
    let mut sets = Sets::new(points);
    for &[a, b, c] in triangles {
        sets.join(a as usize, b as usize);
        sets.join(a as usize, c as usize);
    }
    let (mut groups, mut places) = (Vec::<Vec<_>>::new(), vec![u32::MAX; points]);
    for &triangle in triangles {
        let place = &mut places[sets.find(triangle[0] as usize)];
        if *place == u32::MAX {
            *place = groups.len() as u32;
            groups.push(Vec::new());
        }
        groups[*place as usize].push(triangle);
    }
    groups
}

/// The points that `triangles` use, which are renumbered to match.
pub fn compact(points: &[DVec3], triangles: &mut [[u32; 3]]) -> Vec<DVec3> {
    let mut numbers = Renumbering::default();
    triangles.as_flattened_mut().iter_mut().for_each(|corner| *corner = numbers.index(*corner));
    numbers.pick(points)
}
