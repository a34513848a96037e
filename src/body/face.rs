//! A face, as indices into a list of points.

use glam::Vec3;

/// Two, three or four points, counter-clockwise from outside. A shorter face repeats its last index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Face(pub [u32; 4]);

impl Face {
    pub fn line(a: u32, b: u32) -> Self {
        Self([a, b, b, b])
    }

    pub fn triangle(a: u32, b: u32, c: u32) -> Self {
        Self([a, b, c, c])
    }

    /// The same face, seen from behind.
    pub fn reversed(self) -> Self {
        let [a, b, c, d] = self.0;
        if c == d { Self::triangle(a, c, b) } else { Self([a, d, c, b]) }
    }

    /// Its indices, without the repeats.
    pub fn corners(&self) -> &[u32] {
        let [_, b, c, d] = self.0;
        &self.0[..2 + usize::from(c != b) + usize::from(d != c)]
    }

    /// A fan from its first corner. A line has no triangle.
    pub fn triangles(&self) -> impl Iterator<Item = [u32; 3]> + '_ {
        self.corners()[1..].windows(2).map(|pair| [self.0[0], pair[0], pair[1]])
    }

    /// For each of `points`, the mean direction of the `faces` round it, as a unit vector.
    pub fn normals<'a>(faces: impl IntoIterator<Item = &'a Self>, points: &[Vec3]) -> Vec<Vec3> {
        let mut normals = vec![Vec3::ZERO; points.len()];
        for face in faces {
            let normal = face.normal(points).as_dvec3().normalize_or_zero().as_vec3();
            face.corners().iter().for_each(|&index| normals[index as usize] += normal);
        }
        normals.iter().map(|normal| normal.normalize_or(Vec3::Y)).collect()
    }

    /// Its normal, twice as long as the face is large.
    pub fn normal(&self, points: &[Vec3]) -> Vec3 {
        let [a, b, c, d] = self.0.map(|index| points[index as usize]);
        (c - a).cross(d - b)
    }
}
