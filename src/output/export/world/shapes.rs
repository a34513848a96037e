//! `Shape` nodes. Whatever stands twice is defined once and used again.

use glam::{DVec3, Vec3};
use serde_json::{Value, json};

use super::Encoding;
use super::fields::{ambience, color, share, unless};
use super::writer::Writer;
use crate::base::diag::Result;
use crate::output::export::numbers::COLOR_DECIMALS;
use crate::output::export::templates::slot;
use crate::output::export::{Phong, numbers};
use crate::scene::{Bend, Color, Face, Mapping, Part, Shape, ShapeId, Surface, Texture};

impl Writer<'_> {
    /// Writes a shape that is or is not `alone` among its node's children.
    pub(super) fn shape(&mut self, id: ShapeId, alone: bool) -> Result<()> {
        match &self.scene.shapes[id].bend {
            Some(Bend::Bones(skeleton)) => match self.defined.skins.of("skin-", id) {
                (name, false) => self.humanoid(&name, id, skeleton),
                (name, true) => self.print("humanoid", json!({ "name": name, "again": true }), |_, _| Ok(())),
            },
            _ => self.sides(id, self.encoding == Encoding::Vrml97 && !alone),
        }
    }

    pub(super) fn parts(&mut self, id: ShapeId) -> Result<()> {
        self.sides(id, false)
    }

    /// Writes a `Shape` for each part of a mesh, and one more for the backs of a part that differ from its fronts.
    fn sides(&mut self, id: ShapeId, apart: bool) -> Result<()> {
        let mesh = &self.scene.shapes[id].mesh;
        let mut sides =
            (0..mesh.parts.len()).flat_map(|part| Mapping::sides(mesh.mapping(part)).map(move |back| (part, back)));
        sides.try_for_each(|(part, back)| self.side(id, part, back, apart))
    }

    fn side(&mut self, id: ShapeId, index: usize, back: bool, apart: bool) -> Result<()> {
        let shape = &self.scene.shapes[id];
        let (part, mapping) = (&shape.mesh.parts[index], shape.mesh.mapping(index));
        let texture = mapping.map(|mapping| &*mapping.texture);
        let colors = if texture.is_none_or(Texture::is_grain) { &shape.mesh.colors[..] } else { &[] };
        let values = match self.defined.shapes.of("shape-", (id, index, back)) {
            (name, true) => json!({ "name": name, "again": true, "apart": apart }),
            (name, false) => json!({
                "name": if self.scene.is_ground(id) { "shape-ground" } else { &name },
                "again": false,
                "skin": matches!(shape.bend, Some(Bend::Bones(_))),
                "lines": part.surface == Surface::Lines,
                "smooth": matches!(part.surface, Surface::Smooth | Surface::Sheet),
                "two_sided": part.surface == Surface::Sheet && Mapping::sides(mapping).count() == 1,
                "x3d": self.encoding != Encoding::Vrml97,
                "material": self.material(part, colors, texture),
                "coords": mapping.map(|mapping| self.coords(id, index, mapping)),
                "indices": slot("indices"),
                "points": self.points(id),
                "colors": if colors.is_empty() { None } else { self.colors(id) },
            }),
        };
        let faces = |writer: &mut Self, faces: &[Face]| {
            numbers::list(&mut writer.out, faces, writer.job, |out, &face| {
                out.face(&if back { face.reversed() } else { face })
            })
        };
        self.print("shape", values, |writer, slot| match (slot, mapping) {
            ("indices", _) => faces(writer, &part.faces),
            ("points", _) => writer.point_list(shape),
            ("corners", Some(mapping)) => faces(writer, mapping.corners(&part.faces, back)),
            ("colors", _) | (_, None) => {
                numbers::list(&mut writer.out, colors, writer.job, |out, &color| out.triple(color, COLOR_DECIMALS))
            }
            (_, Some(mapping)) => writer.texture_slot(slot, mapping),
        })
    }

    fn material(&mut self, part: &Part, colors: &[Color], texture: Option<&Texture>) -> Value {
        let mut phong = Phong::new(&part.material, part.surface);
        if !colors.is_empty() && part.surface != Surface::Lines {
            phong.diffuse = mean_color(part, colors);
        }
        let mut values = json!({
            "diffuse": color(phong.diffuse),
            "specular": color(phong.specular),
            "shininess": share(phong.shininess),
            "ambient": share(phong.ambient * ambience(self.scene)),
            "emissive": unless("0 0 0", color(phong.emissive)),
            "transparency": unless("0", share(phong.transparency)),
        });
        let (name, again) = self.defined.materials.of("look-", (values.clone(), texture.map(std::ptr::from_ref)));
        values["texture"] = texture.filter(|_| !again).map(|texture| self.texture(texture, &phong)).into();
        values["name"] = name.into();
        values["again"] = again.into();
        values
    }

    pub(super) fn points(&mut self, id: ShapeId) -> Value {
        let (name, again) = self.defined.points.of(&format!("points{}", self.dash), id);
        if !again && self.scene.shapes[id].keyed_points().is_some() {
            self.routes.bend(&name, id);
        }
        json!({ "name": name, "again": again, "list": slot("points") })
    }

    pub(super) fn point_list(&mut self, shape: &Shape) -> Result<()> {
        numbers::list(&mut self.out, &shape.mesh.points, self.job, |out, point| {
            out.triple(point.to_array(), shape.decimals);
        })
    }

    fn colors(&mut self, id: ShapeId) -> Option<Value> {
        let colors = &self.scene.shapes[id].mesh.colors;
        (!colors.is_empty()).then(|| {
            let (name, again) = self.defined.colors.of("colors-", bytemuck::cast_slice(colors));
            json!({ "name": name, "again": again, "list": slot("colors") })
        })
    }
}

/// The points' own colours replace a material's, but view3dscene still takes its ambient term from the material.
fn mean_color(part: &Part, colors: &[Color]) -> Color {
    let sum: DVec3 = part.faces.iter().map(|face| Vec3::from(colors[face.0[0] as usize]).as_dvec3()).sum();
    (sum / part.faces.len().max(1) as f64).as_vec3().to_array()
}
