//! Points and faces.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::Site;
use super::face::Face;
use super::texture::{Mapping, Unwelded};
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

impl Mesh {
    /// The texture on the part with this index.
    pub fn mapping(&self, part: usize) -> Option<&Mapping> {
        self.mappings.get(part)?.as_ref()
    }

    /// The part with this index, with its points doubled at the seams of its texture.
    pub fn unweld(&self, part: usize) -> Unwelded {
        let (own, mapping) = (&self.parts[part].faces, self.mapping(part));
        let (mut unwelded, mut numbers) = (Unwelded::default(), FxHashMap::default());
        for back in Mapping::sides(mapping) {
            for (face, flat) in own.iter().zip(mapping.map_or(&own[..], |mapping| mapping.corners(own, back))) {
                let face = Face([0, 1, 2, 3].map(|corner| {
                    *numbers.entry(flat.0[corner]).or_insert_with(|| {
                        unwelded.points.push((face.0[corner], back));
                        unwelded.coords.extend(mapping.map(|mapping| mapping.coords[flat.0[corner] as usize]));
                        unwelded.points.len() as u32 - 1
                    })
                }));
                unwelded.faces.push(if back { face.reversed() } else { face });
            }
        }
        unwelded
    }
}
