//! `ImageTexture` and `TextureCoordinate` nodes. An image is inside the file, as a `data:` URL.

use serde_json::{Value, json};

use super::Encoding;
use super::fields::{ambience, color, share, unless};
use super::writer::Writer;
use crate::base::diag::Result;
use crate::output::export::numbers::COORD_DECIMALS;
use crate::output::export::templates::slot;
use crate::output::export::{Phong, image, numbers};
use crate::scene::{Image, Mapping, ShapeId, Texture};

/// A grain has nothing to line up with.
const GRAIN_DECIMALS: u8 = 2;

/// A texture's images, by the fields of an X3D `Material` that hold them.
fn images(texture: &Texture) -> impl Iterator<Item = (&'static str, &Image)> {
    let maps =
        [("specularTexture", &texture.shine), ("emissiveTexture", &texture.glow), ("normalTexture", &texture.normal)];
    let maps = maps.into_iter().filter_map(|(field, image)| Some((field, image.as_ref()?)));
    [("diffuseTexture", &texture.color)].into_iter().chain(maps)
}

impl Writer<'_> {
    /// Declares what materials hold their maps in, if the syntax has such a thing and any material has one.
    pub(super) fn declare_maps(&mut self) -> Result<()> {
        let mut mappings = self.scene.shapes.iter().flat_map(|shape| &shape.mesh.mappings).flatten();
        if self.encoding == Encoding::Xml
            && mappings.any(|own| own.texture.is_grain() || images(&own.texture).count() > 1)
        {
            self.print("maps", json!({}), |_, _| Ok(()))?;
        }
        Ok(())
    }

    pub(super) fn coords(&mut self, id: ShapeId, part: usize, mapping: &Mapping) -> Value {
        let (name, again) = self.defined.coords.of("coords-", (id, part));
        let indices = (!mapping.faces.is_empty()).then(|| slot("corners"));
        json!({ "name": name, "again": again, "list": slot("coords"), "indices": indices })
    }

    /// Fills a slot with a texture's coordinates, or with one of its images.
    pub(super) fn texture_slot(&mut self, slot: &str, Mapping { texture, coords, .. }: &Mapping) -> Result<()> {
        if let Some((_, image)) = images(texture).find(|&(field, _)| field == slot) {
            if slot != "specularTexture" {
                return image::url(&mut self.out, image);
            }
            let gloss = |&level: &u8| (255.0 * Phong::gloss(f32::from(level) / 255.0)) as u8;
            return image::url(&mut self.out, &Image { levels: image.levels.iter().map(gloss).collect(), ..*image });
        }
        let decimals = if texture.is_grain() { GRAIN_DECIMALS } else { COORD_DECIMALS };
        numbers::list(&mut self.out, coords, self.job, |out, place| {
            [place.x, 1.0 - place.y].into_iter().for_each(|part| out.number(part.into(), decimals));
        })
    }

    /// A texture's images, and the colours that they multiply in place of those of the `plain` material.
    pub(super) fn texture(&mut self, texture: &Texture, plain: &Phong) -> Value {
        let has_maps = self.encoding != Encoding::Vrml97;
        let nodes = images(texture).take(if has_maps { usize::MAX } else { 1 }).map(|(field, image)| {
            let (name, again) = self.defined.images.of("image-", image);
            json!({ "field": field, "name": name, "again": again, "url": slot(field) })
        });
        let mut maps: Vec<Value> = nodes.collect();
        // X3DOM would show a grain in place of the ground's colours, and passes over a material's own maps.
        let image = (!(has_maps && texture.is_grain())).then(|| maps.remove(0));
        // view3dscene leaves a texture out of the ambient light, which would then grey it.
        let level = if texture.is_grain() { 1.0 } else { plain.diffuse.iter().sum::<f32>() / 3.0 };
        json!({
            "image": image,
            "ambient": share(level * plain.ambient * ambience(self.scene)),
            "maps": maps,
            "diffuse": color(if texture.is_grain() { plain.diffuse } else { [1.0; 3] }),
            "specular": color(if has_maps && texture.shine.is_some() { [Phong::BRIGHTEST_HIGHLIGHT; 3] } else { plain.specular }),
            "emissive": unless("0 0 0", color(if has_maps { texture.brightest } else { plain.emissive })),
        })
    }
}
