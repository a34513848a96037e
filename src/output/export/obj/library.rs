//! The materials of an OBJ file: its `.mtl`, and the images that this refers to.

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

use crate::base::diag::Result;
use crate::output::export::numbers::{COLOR_DECIMALS, text};
use crate::output::export::{Phong, image};
use crate::scene::{Color, Material, Mesh, Part, Surface, Texture};

pub struct Library<'a> {
    /// What the names of its files start with.
    stem: String,
    text: String,
    /// The name of each material, by its statements.
    names: FxHashMap<String, String>,
    /// Each texture so far, with the statements that refer to its images.
    textures: Vec<(&'a Texture, String)>,
    images: Vec<(String, Vec<u8>)>,
}

impl<'a> Library<'a> {
    /// The library of the OBJ file with this name.
    pub fn new(name: &str) -> Self {
        let stem = name.rsplit_once('.').filter(|(_, end)| end.eq_ignore_ascii_case("obj")).map_or(name, |pair| pair.0);
        // Readers part names at spaces, and take `#` for a comment, `\` for a folder and a first `-` for an option.
        let stem =
            stem.replace(|letter: char| letter.is_control() || letter.is_whitespace() || "#\\".contains(letter), "_");
        let stem = stem.strip_prefix('-').map_or(stem.clone(), |rest| format!("_{rest}"));
        Self { stem, text: String::new(), names: FxHashMap::default(), textures: Vec::new(), images: Vec::new() }
    }

    pub fn file(&self) -> String {
        format!("{}.mtl", self.stem)
    }

    /// The name of the material for a part. If its points have colours of their own, the material has their mean.
    pub fn add(&mut self, mesh: &Mesh, part: &Part, texture: Option<&'a Texture>) -> Result<&str> {
        let own = part.faces.iter().filter_map(|face| mesh.colors.get(face.0[0] as usize));
        let (sum, count) =
            own.fold((DVec3::ZERO, 0.0), |(sum, count), &color| (sum + Vec3::from(color).as_dvec3(), count + 1.0));
        let color = if count > 0.0 { (sum / count).as_vec3().into() } else { part.material.color };
        let mut phong = Phong::new(&Material { color, ..part.material }, Surface::Smooth);
        let mut maps = String::new();
        if let Some(texture) = texture {
            phong.diffuse = [1.0; 3];
            phong.emissive = if texture.glow.is_some() { texture.brightest } else { phong.emissive };
            maps = self.maps(texture)?;
        }
        let levels = |values: &[f32]| numbers(values.iter().map(|&value| (value.into(), COLOR_DECIMALS)));
        let [diffuse, specular, emissive] =
            [phong.diffuse, phong.specular, phong.emissive].map(|color: Color| levels(&color));
        // The exponent runs up to 1000, where VRML's shininess runs up to 1.
        let [exponent, alpha] = [1000.0 * phong.shininess, part.material.alpha].map(|value| levels(&[value]));
        let statements =
            format!("Kd {diffuse}\nKs {specular}\nKe {emissive}\nNs {exponent}\nd {alpha}\nillum 2\n{maps}");
        let number = self.names.len() + 1;
        Ok(self.names.entry(statements).or_insert_with_key(|statements| {
            let [red, green, blue] = color.map(|channel| (255.0 * channel).round() as u8);
            let name = format!("skin{number}-{red:02x}{green:02x}{blue:02x}");
            self.text += &format!("newmtl {name}\n{statements}\n");
            name
        }))
    }

    fn maps(&mut self, texture: &'a Texture) -> Result<String> {
        if let Some((_, maps)) = self.textures.iter().find(|known| std::ptr::eq(known.0, texture)) {
            return Ok(maps.clone());
        }
        let Texture { color, shine, glow, normal, .. } = texture;
        let images = [("Kd", Some(color)), ("Ks", shine.as_ref()), ("Ke", glow.as_ref()), ("Bump", normal.as_ref())];
        let mut maps = String::new();
        for (role, image) in images.into_iter().filter_map(|(role, image)| Some((role, image?))) {
            let (kind, bytes) = image::file(image)?;
            // A name that no picture of the user's is likely to have.
            let name =
                format!("{}.{}.{role}.{}", self.file(), self.textures.len() + 1, kind.trim_start_matches("image/"));
            maps += &format!("map_{role} {name}\n");
            if image.channels == 4 {
                maps += &format!("map_d {name}\n");
            }
            self.images.push((name, bytes));
        }
        self.textures.push((texture, maps.clone()));
        Ok(maps)
    }

    /// Each file's name and bytes.
    pub fn files(self) -> Vec<(String, Vec<u8>)> {
        [(self.file(), self.text.into_bytes())].into_iter().chain(self.images).collect()
    }
}

/// Numbers with their decimals. Each has a digit before its point, without which some readers skip it.
pub fn numbers(values: impl IntoIterator<Item = (f64, u8)>) -> String {
    let short = text(|out| values.into_iter().for_each(|(value, decimals)| out.number(value, decimals)));
    let mut whole = String::with_capacity(short.len() + 8);
    for letter in short.chars() {
        if letter == '.' && !whole.ends_with(|last: char| last.is_ascii_digit()) {
            whole.push('0');
        }
        whole.push(letter);
    }
    whole
}
