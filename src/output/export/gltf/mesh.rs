//! Meshes, with their skin weights or morph targets.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::document::{Document, Usage, push};
use super::material::{UNLIT, describe, maps, material};
use super::vertices::{Normals, vertices};
use crate::base::diag::Result;
use crate::scene::{Color, Face, Mapping, Material, Mesh, Part, Scene, Shape, ShapeId, Surface, Texture, Unwelded};

const LINES: u32 = 1;
const TRIANGLES: u32 = 4;

/// The meshes and materials written so far.
#[derive(Default)]
pub struct Meshes {
    meshes: FxHashMap<ShapeId, Option<usize>>,
    materials: FxHashMap<Value, usize>,
    /// What each texture sets in a material.
    textures: FxHashMap<*const Texture, [Value; 2]>,
    /// How often each name has been given.
    names: FxHashMap<String, usize>,
}

/// A name made of the scene's title. It holds a `-`, so it is no mark's.
pub fn titled(scene: &Scene, kind: &str) -> String {
    format!("{}-{kind}", scene.title.replace(|letter: char| !letter.is_alphanumeric(), "_"))
}

impl Meshes {
    /// The index of a shape's mesh, which is written on first use, and a name for a node that shows it. A shape with
    /// no faces has none.
    ///
    /// Like creatures share their accessors, but each has a mesh of its own, since assimp keeps one skin for a mesh.
    pub fn get(&mut self, document: &mut Document, scene: &Scene, id: ShapeId) -> Result<Option<(usize, String)>> {
        let name = self.numbered(if scene.is_ground(id) { "the-ground".into() } else { titled(scene, "mesh") });
        if !self.meshes.contains_key(&id) {
            let primitives = self.primitives(document, &scene.shapes[id])?;
            let mesh = (!primitives.is_empty()).then(|| json!({ "name": name, "primitives": primitives }));
            self.meshes.insert(id, mesh.map(|mesh| push(&mut document.meshes, mesh)));
        }
        Ok(self.meshes[&id].map(|mesh| (mesh, name)))
    }

    fn numbered(&mut self, name: String) -> String {
        let count = *self.names.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        if count == 1 { name } else { format!("{name}_{count}") }
    }

    fn primitives(&mut self, document: &mut Document, shape: &Shape) -> Result<Vec<Value>> {
        let (mesh, parts) =
            (&shape.mesh, || shape.mesh.parts.iter().enumerate().filter(|(_, part)| !part.faces.is_empty()));
        let smooth = |part: &Part| matches!(part.surface, Surface::Smooth | Surface::Sheet);
        let normals = parts().any(|(_, part)| smooth(part)).then(|| Normals::new(shape));
        // Parts share their points, unless a texture's seams double some.
        let shared = (mesh.mappings.is_empty() && parts().next().is_some()).then(|| {
            let all = Unwelded {
                points: (0..mesh.points.len() as u32).map(|point| (point, false)).collect(),
                ..Unwelded::default()
            };
            vertices(
                document,
                (shape, normals.as_ref()),
                &all,
                parts().any(|(_, part)| plain_color(mesh, part).is_none()),
                None,
            )
        });
        let mut primitives = Vec::new();
        for (index, part) in parts() {
            let (mapping, own) = (mesh.mapping(index), shared.is_none().then(|| mesh.unweld(index)));
            let texture = mapping.map(|mapping| &*mapping.texture);
            let bumpy = texture.is_some_and(|texture| texture.normal.is_some());
            let color =
                if texture.is_none_or(Texture::is_grain) { plain_color(mesh, part) } else { Some(part.material.color) };
            let normals = normals.as_ref().filter(|_| smooth(part));
            let written = own
                .as_ref()
                .map(|own| vertices(document, (shape, normals), own, color.is_none(), bumpy.then_some(part.surface)));
            let Some((attributes, targets)) = written.as_ref().or(shared.as_ref()) else { continue };
            // A viewer shades each face flat where there are no normals.
            let fit = |attributes: &Value| {
                let mut attributes = attributes.as_object().cloned().unwrap_or_default();
                attributes.retain(|name, _| {
                    (name != "NORMAL" || smooth(part) || bumpy) && (name != "COLOR_0" || color.is_none())
                });
                attributes
            };
            let lines = part.faces[0].corners().len() == 2 && part.surface == Surface::Lines;
            let (faces, count) =
                own.as_ref().map_or((&part.faces, mesh.points.len()), |own| (&own.faces, own.points.len()));
            let look = Material { color: color.unwrap_or(part.material.color), ..part.material };
            // Backs that differ from their fronts are faces of their own.
            let surface = if Mapping::sides(mapping).count() > 1 { Surface::Smooth } else { part.surface };
            let mut primitive = json!({
                "attributes": fit(attributes),
                "indices": indices(document, faces, lines, count),
                "material": self.material(document, (&look, texture), surface, color.is_none())?,
                "mode": if lines { LINES } else { TRIANGLES },
            });
            if !targets.is_empty() {
                primitive["targets"] = targets.iter().map(fit).collect();
            }
            primitives.push(primitive);
        }
        Ok(primitives)
    }

    fn material(
        &mut self,
        document: &mut Document,
        (look, texture): (&Material, Option<&Texture>),
        surface: Surface,
        painted: bool,
    ) -> Result<usize> {
        if surface == Surface::Lines {
            document.extensions_used.insert(UNLIT);
        }
        let mut material = material(look, surface, painted);
        if let Some(texture) = texture {
            let [outer, inner] = &*match self.textures.entry(texture) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(room) => room.insert(maps(document, texture)?),
            };
            let set = |target: &mut Value, fields: &Value| {
                fields.as_object().into_iter().flatten().for_each(|(name, value)| target[name] = value.clone());
            };
            set(&mut material, outer);
            set(&mut material["pbrMetallicRoughness"], inner);
        }
        if let Some(&known) = self.materials.get(&material) {
            return Ok(known);
        }
        self.materials.insert(material.clone(), document.materials.len());
        material["name"] = self.numbered(describe(look, surface)).into();
        Ok(push(&mut document.materials, material))
    }
}

/// The colour of a part, if it has only one.
fn plain_color(mesh: &Mesh, part: &Part) -> Option<Color> {
    let mut colors = part.faces.iter().flat_map(|face| face.0).filter_map(|point| mesh.colors.get(point as usize));
    let first = *colors.next().unwrap_or(&part.material.color);
    colors.all(|&color| color == first).then_some(first)
}

fn indices(document: &mut Document, faces: &[Face], lines: bool, points: usize) -> usize {
    let indices: Vec<u32> = if lines {
        faces.iter().flat_map(|face| [face.0[0], face.0[1]]).collect()
    } else {
        faces.iter().flat_map(Face::triangles).flatten().collect()
    };
    // The largest index of a type is reserved.
    if points <= usize::from(u16::MAX) {
        document.accessor(Usage::Indices, indices.into_iter().map(|index| [index as u16]))
    } else {
        document.accessor(Usage::Indices, indices.into_iter().map(|index| [index]))
    }
}
