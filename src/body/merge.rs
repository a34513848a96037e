//! Merges all that is still in one frame into one mesh per material.

use glam::DAffine3;
use rustc_hash::FxHashMap;

use super::mesh::finish;
use super::{Face, Mesh, Part, Surface};

/// With more plain colours than this in one frame, the rest go into one mesh that has a colour for each point.
const MOST_COLORS: usize = 24;

/// A mesh with this many points is full. XML readers refuse an attribute of more than 10 MB.
const MOST_POINTS: usize = 150_000;

/// The meshes of one frame.
#[derive(Default)]
pub struct Merger {
    pub meshes: Vec<Mesh>,
    known: FxHashMap<Look, usize>,
}

/// A mesh's surface, its finish and, unless its points have their own, its colour.
type Look = (Surface, [u8; 3], Option<[u32; 3]>);

impl Merger {
    /// Adds `mesh`, moved by `place`.
    pub fn add(&mut self, mesh: &Mesh, place: DAffine3) {
        let points = mesh.points.iter().map(|point| place.transform_point3(point.as_dvec3()).as_vec3());
        let part = match &mesh.parts[..] {
            [] => return,
            [part] => part,
            _ => return self.meshes.push(Mesh { points: points.collect(), ..mesh.clone() }),
        };
        let (color, material) = (part.material.color, &part.material);
        let mut key = (part.surface, finish(material), Some(color.map(f32::to_bits)));
        // Glow has no colour for each point, so meshes that glow in different colours stay apart.
        let crowded = self.known.len() >= MOST_COLORS && !self.known.contains_key(&key);
        let colored = !mesh.colors.is_empty() || crowded;
        if colored {
            key.2 = (material.glow > 0.0).then(|| color.map(|part| (part * 4.0) as u32));
        }
        let index = *self.known.entry(key).or_insert_with(|| {
            self.meshes.push(Mesh { parts: vec![Part { faces: Vec::new(), ..*part }], ..Mesh::default() });
            self.meshes.len() - 1
        });

        let merged = &mut self.meshes[index];
        let first = merged.points.len() as u32;
        merged.points.extend(points);
        merged.add_sites(mesh, first as usize);
        merged.parts[0].faces.extend(part.faces.iter().map(|face| Face(face.0.map(|index| index + first))));
        if colored {
            merged.colors.extend(&mesh.colors);
            merged.colors.resize(merged.points.len(), color);
        }
        if merged.points.len() >= MOST_POINTS {
            self.known.remove(&key);
        }
    }
}
