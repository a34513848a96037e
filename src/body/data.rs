//! Points and faces.

use glam::Vec3;

use super::Site;
use super::texture::Mapping;
use crate::base::renumber::Renumbering;
use crate::language::rig::{Color, Material};

/// Points, and the faces that join them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    pub points: Vec<Vec3>,
    /// Empty, or a colour for each point that replaces the colour of every part's material.
    pub colors: Vec<Color>,
    /// Nearly always one. Several parts share the points, so that no crack opens between them.
    pub parts: Vec<Part>,
    /// The texture on each part. It may stop short of the parts that have none.
    pub mappings: Vec<Option<Mapping>>,
    /// Until it is painted, where its points lie on the body. It may stop short of those that are bare.
    #[doc(hidden)]
    pub sites: Vec<Site>,
}

/// Faces that look alike.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub material: Material,
    pub surface: Surface,
    pub faces: Vec<Face>,
}

/// How faces are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Surface {
    /// Seen from outside alone. Faces that share a point share its normal.
    Smooth,
    /// Seen from outside alone, with a normal for each face.
    Flat,
    /// Seen from both sides, and shaded as `Smooth` is.
    Sheet,
    /// Unlit lines, each a face of two points.
    Lines,
}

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

impl Mesh {
    /// Takes on the sites of another mesh, whose points it has just been given from the index `first` on.
    pub(super) fn add_sites(&mut self, other: &Self, first: usize) {
        if !other.sites.is_empty() {
            self.sites.resize(first, Site::default());
            self.sites.extend(&other.sites);
        }
    }

    /// The mesh of the faces that `keep` asks for, and for each of its points the index in this mesh.
    pub(crate) fn select(&self, keep: impl Fn(&Face) -> bool) -> (Self, Vec<usize>) {
        let (mut mesh, mut points) = (Self::default(), Renumbering::default());
        for (index, part) in self.parts.iter().enumerate() {
            let kept: Vec<usize> = (0..part.faces.len()).filter(|&face| keep(&part.faces[face])).collect();
            if kept.is_empty() {
                continue;
            }
            mesh.parts.push(Part { faces: renumbered(&part.faces, &kept, &mut points), ..*part });
            mesh.mappings.push(self.mappings.get(index).and_then(Option::as_ref).map(|mapping| {
                let (mut coords, fronts) =
                    (Renumbering::default(), if mapping.faces.is_empty() { &part.faces } else { &mapping.faces });
                let (faces, backs) =
                    (renumbered(fronts, &kept, &mut coords), renumbered(&mapping.backs, &kept, &mut coords));
                Mapping { texture: mapping.texture.clone(), coords: coords.pick(&mapping.coords), faces, backs }
            }));
        }
        (mesh.points, mesh.colors) = (points.pick(&self.points), points.pick(&self.colors));
        (mesh, points.old)
    }

    /// A unit normal for each of `points`, which are this mesh's points in some pose.
    pub fn normals(&self, points: &[Vec3]) -> Vec<Vec3> {
        Face::normals(self.parts.iter().flat_map(|part| &part.faces), points)
    }
}

/// The `kept` of some faces, with new indices.
fn renumbered(faces: &[Face], kept: &[usize], numbers: &mut Renumbering) -> Vec<Face> {
    kept.iter().filter_map(|&face| Some(Face(faces.get(face)?.0.map(|index| numbers.index(index))))).collect()
}

/// All of a material but its colour, rounded to steps that can just be told apart.
pub(super) fn finish(material: &Material) -> [u8; 3] {
    [material.alpha, material.shine, material.glow].map(|share| (share * 20.0).ceil() as u8)
}
