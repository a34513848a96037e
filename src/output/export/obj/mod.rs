//! One moment of a scene → Wavefront OBJ. A point's colour follows its place, as Blender and MeshLab read it.

mod library;

use glam::{DAffine3, Vec3};
use rustc_hash::FxHashMap;

use super::Files;
use super::numbers::{COLOR_DECIMALS, COORD_DECIMALS, decimals_for};
use crate::base::diag::Result;
use crate::base::job::Job;
use crate::base::limits::Limit;
use crate::scene::{Color, Face, Mesh, NodeId, Scene, Surface};
use library::{Library, numbers};

/// Significant figures of the scene's diagonal that places have. They are about all that 32 bits hold.
const FIGURES: u8 = 8;
const NORMAL_DECIMALS: u8 = 4;

/// The file of this `name` and its materials, or with no name one file that has all its colours on its points.
pub fn write(scene: &Scene, time: f64, name: Option<&str>, job: &Job) -> Result<Files> {
    let (shown, advice) = (scene.shown_points(), "an .obj repeats every limb: use fewer iterations, or write a .glb");
    job.limits.check(Limit::Vertices, shown as f64, advice)?;
    let library = name.map(Library::new);
    let mut writer = Writer {
        out: library.iter().map(|library| format!("mtllib {}\n", library.file())).collect(),
        // Some readers want a colour on every point or on none.
        is_colored: library.is_none() || scene.shapes.iter().any(|shape| !shape.mesh.colors.is_empty()),
        library,
        decimals: decimals_for(scene.bounds.diagonal().max(1e-15), FIGURES),
        counts: [0; 3],
    };
    let (title, mut uses) = (word(&scene.title), FxHashMap::<&str, usize>::default());
    for (node, frame) in scene.frames(time).into_iter().enumerate() {
        for &shape in &scene.nodes[node].shapes {
            job.step("writing", writer.counts[0], shown)?;
            let mark = scene.ancestry(NodeId::new(node)).find_map(|node| node.name.as_deref());
            let name = if scene.is_ground(shape) { "ground" } else { mark.unwrap_or(&title) };
            writer.out += &match uses.entry(name).and_modify(|count| *count += 1).or_insert(1) {
                1 => format!("o {name}\n"),
                count => format!("o {name}-{count}\n"),
            };
            writer.object(&scene.shapes[shape].mesh, &scene.points(&scene.shapes[shape], time), frame)?;
        }
    }
    Ok(Files { bytes: writer.out.into_bytes(), beside: writer.library.map(Library::files).unwrap_or_default() })
}

/// A user's text as one word that no reader takes for anything but a name.
fn word(text: &str) -> String {
    let words: Vec<&str> =
        text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "model".into() } else { words.join("_").chars().take(48).collect() }
}

struct Writer<'a> {
    out: String,
    library: Option<Library<'a>>,
    is_colored: bool,
    decimals: u8,
    /// The points, texture coordinates and normals so far.
    counts: [usize; 3],
}

impl<'a> Writer<'a> {
    fn line(&mut self, keyword: &str, numbers: &str) {
        self.out.extend([keyword, " ", numbers, "\n"]);
    }

    fn object(&mut self, mesh: &'a Mesh, points: &[Vec3], frame: DAffine3) -> Result<()> {
        let first = self.counts[0] + 1;
        for (point, color) in points.iter().zip(colors(mesh)) {
            let place = frame.transform_point3(point.as_dvec3());
            let color = color.iter().filter(|_| self.is_colored).map(|&channel| (channel.into(), COLOR_DECIMALS));
            self.line("v", &numbers(place.to_array().map(|part| (part, self.decimals)).into_iter().chain(color)));
        }
        self.counts[0] += points.len();

        // Normals are worked out after the frame's stretch, but near the origin.
        let turned: Vec<Vec3> = points.iter().map(|point| (frame.matrix3 * point.as_dvec3()).as_vec3()).collect();
        let is_mirrored = frame.matrix3.determinant() < 0.0;
        let is_smooth = mesh.parts.iter().any(|part| matches!(part.surface, Surface::Smooth | Surface::Sheet));
        let smooth = self.normals(if is_smooth { mesh.normals(&turned) } else { Vec::new() }, is_mirrored);
        for (index, part) in mesh.parts.iter().enumerate() {
            let mapping = mesh.mapping(index).filter(|mapping| self.library.is_some() && !mapping.texture.is_grain());
            if let Some(library) = &mut self.library {
                self.out += &format!("usemtl {}\n", library.add(mesh, part, mapping.map(|mapping| &*mapping.texture))?);
            }
            let coords = mapping.map(|mapping| (self.counts[1] + 1, mapping.corners(&part.faces, false)));
            for coord in mapping.iter().flat_map(|mapping| &mapping.coords) {
                self.line("vt", &numbers([coord.x, 1.0 - coord.y].map(|part| (part.into(), COORD_DECIMALS))));
                self.counts[1] += 1;
            }
            let flat = (part.surface == Surface::Flat).then(|| {
                let normal = |face: &Face| face.normal(&turned).as_dvec3().normalize_or(glam::DVec3::Y).as_vec3();
                self.normals(part.faces.iter().map(normal).collect(), is_mirrored)
            });
            for (number, face) in part.faces.iter().enumerate() {
                let (count, is_line) = (face.corners().len(), part.surface == Surface::Lines);
                if count < 3 && !is_line {
                    continue;
                }
                self.out += if is_line { "l" } else { "f" };
                for corner in (0..count).map(|corner| if is_mirrored { (count - corner) % count } else { corner }) {
                    let (point, mut digits) = (face.0[corner] as usize, itoa::Buffer::new());
                    self.out.extend([" ", digits.format(first + point)]);
                    if !is_line {
                        let coord = coords.map(|(first, faces)| first + faces[number].0[corner] as usize);
                        self.out.extend(["/", coord.map_or("", |coord| digits.format(coord)), "/"]);
                        self.out += digits.format(flat.map_or(smooth + point, |first| first + number));
                    }
                }
                self.out += "\n";
            }
        }
        Ok(())
    }

    /// Adds normals, and gives the number of the first.
    fn normals(&mut self, normals: Vec<Vec3>, is_mirrored: bool) -> usize {
        for normal in normals.iter().map(|&normal| if is_mirrored { -normal } else { normal }) {
            self.line("vn", &numbers(normal.to_array().map(|part| (part.into(), NORMAL_DECIMALS))));
        }
        self.counts[2] += normals.len();
        self.counts[2] + 1 - normals.len()
    }
}

/// The colour of each point, whether it has its own or takes its part's.
fn colors(mesh: &Mesh) -> Vec<Color> {
    let mut colors = mesh.colors.clone();
    if colors.is_empty() {
        colors.resize(mesh.points.len(), [1.0; 3]);
        for part in &mesh.parts {
            part.faces.iter().flat_map(|face| face.0).for_each(|point| colors[point as usize] = part.material.color);
        }
    }
    colors
}
