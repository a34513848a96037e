//! Images that lie on a mesh.

use std::sync::Arc;

use glam::Vec2;

use super::Face;
use crate::language::rig::Color;

/// Texels in rows from the top.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    /// Width and height, each a power of two.
    pub size: [usize; 2],
    /// Levels in a texel: 1 for grey, 3 for red, green and blue, and 4 with alpha.
    pub channels: usize,
    /// From 0 to 255.
    pub levels: Vec<u8>,
}

/// What a surface looks like from place to place. Its images may differ in size, and share their coordinates.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    /// In sRGB. A grey image multiplies the mesh's colours and repeats; any other replaces them and their alpha.
    pub color: Image,
    /// Grey: replaces the material's `shine`.
    pub shine: Option<Image>,
    /// The light that is given off, in sRGB and as a share of `brightest`. It replaces the material's `glow`.
    pub glow: Option<Image>,
    /// The most red, green and blue that is given off.
    pub brightest: Color,
    /// The normal, with red towards the image's right, green towards its top and blue out of the surface.
    pub normal: Option<Image>,
}

/// Where a texture lies on a part of a mesh. Corners have indices of their own, so a seam doubles no point.
#[derive(Clone, Debug, PartialEq)]
pub struct Mapping {
    /// Several meshes may share it.
    pub texture: Arc<Texture>,
    /// From 0, 0 at an image's top left corner to 1, 1 at its bottom right.
    pub coords: Vec<Vec2>,
    /// The part's faces again, as indices into `coords`. If it is empty, each point of the mesh has one coordinate.
    pub faces: Vec<Face>,
    /// The same for the backs of a sheet's faces, if they differ from the fronts.
    pub backs: Vec<Face>,
}

/// A part of a mesh for a format in which a point has one texture coordinate and one side.
#[derive(Clone, Debug, Default)]
pub struct Unwelded {
    /// For each of its points, the mesh's point, and whether it is on the back of that.
    pub points: Vec<(u32, bool)>,
    /// One for each of its points, unless the part is bare.
    pub coords: Vec<Vec2>,
    /// With the backs as faces of their own, if they differ from the fronts.
    pub faces: Vec<Face>,
}

impl Texture {
    /// A texture that has a colour alone.
    pub fn plain(color: Image) -> Self {
        Self { color, shine: None, glow: None, brightest: [0.0; 3], normal: None }
    }

    /// Whether it repeats, and only darkens the mesh's own colours.
    pub fn is_grain(&self) -> bool {
        self.color.channels == 1
    }

    /// Makes a map of the light that is given off into shares of the brightest.
    pub(super) fn stretch_glow(&mut self) {
        let Some(glow) = &mut self.glow else { return };
        for (channel, brightest) in self.brightest.iter_mut().enumerate() {
            let most = glow.levels.iter().skip(channel).step_by(3).copied().fold(1, u8::max);
            let stretch = |level: &mut u8| *level = (u32::from(*level) * 255 / u32::from(most)) as u8;
            glow.levels.iter_mut().skip(channel).step_by(3).for_each(stretch);
            *brightest = f32::from(most) / 255.0;
        }
    }
}

impl Mapping {
    /// One side of a part's `own` faces, as indices into `coords`.
    pub fn corners<'a>(&'a self, own: &'a [Face], back: bool) -> &'a [Face] {
        [if back { &self.backs } else { &self.faces }, &self.faces]
            .into_iter()
            .find(|faces| !faces.is_empty())
            .map_or(own, Vec::as_slice)
    }

    /// `false` for the front, and `true` for the back if that differs.
    pub fn sides(mapping: Option<&Self>) -> impl Iterator<Item = bool> + use<> {
        [false, true].into_iter().take(1 + usize::from(mapping.is_some_and(|mapping| !mapping.backs.is_empty())))
    }
}
