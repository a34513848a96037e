//! One moment of a scene → pixels.

use std::sync::Arc;

use glam::{DAffine3, DVec2, Mat3A, Vec2, Vec3, Vec3A};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Shot;
use super::camera::{Camera, Mount, NEAR};
use super::canvas::{Canvas, Rgb, Spot};
use super::posed::{Posed, pose};
use super::sampler::Sampler;
use super::shade::{Fragment, Lighting, Scattering};
use super::sky::Sky;
use crate::base::diag::Result;
use crate::base::job::Job;
use crate::scene::{Face, Mapping, Material, Scene, Surface};

/// A larger picture is drawn in bands of about this many pixels, which bounds the memory for samples.
const BAND: usize = 1 << 20;

/// Faces that are drawn between two looks at whether the job is cancelled.
const STINT: usize = 1 << 10;

/// What all the frames of a shot share.
pub struct RenderContext<'a> {
    scene: &'a Scene,
    shot: &'a Shot,
    mount: Mount<'a>,
    sky: Sky,
    /// By the address of their textures.
    samplers: FxHashMap<usize, Sampler>,
}

impl<'a> RenderContext<'a> {
    pub fn new(scene: &'a Scene, shot: &'a Shot) -> Result<Self> {
        let mut samplers = FxHashMap::default();
        for Mapping { texture, .. } in scene.shapes.iter().flat_map(|shape| &shape.mesh.mappings).flatten() {
            samplers.entry(Arc::as_ptr(texture).addr()).or_insert_with(|| Sampler::new(texture));
        }
        Ok(Self { scene, shot, mount: Mount::new(scene, shot)?, sky: Sky::new(scene), samplers })
    }

    /// The pixels, row by row, `share` of the way through the shot.
    pub fn draw(&self, share: f64, job: &Job) -> Result<Vec<Rgb>> {
        let (scene, time) = (self.scene, self.shot.time(self.scene, share));
        let frames = scene.frames(time);
        let camera = self.mount.camera(&frames, share);
        let shapes = pose(scene, &frames, &camera, time);
        let lighting = Lighting::new(scene, &shapes, &camera, job)?;

        let [width, height] = self.shot.size.map(|side| side as usize);
        let rows = BAND.div_ceil(width);
        let mut pixels = vec![Rgb::default(); width * height];
        let together = pixels.len().div_ceil(rows * width).div_ceil(frames_in_parallel(scene, 0));
        pixels.par_chunks_mut(rows * width).with_min_len(together).enumerate().try_for_each(|(band, out)| {
            let rows = band * rows..band * rows + out.len() / width;
            self.sky.paint(&camera, rows.start, width, out);
            let mut painter = Painter { canvas: Canvas::new(width, rows, out), camera: &camera, lighting: &lighting };
            painter.scene(self, &shapes, job).map(|()| painter.canvas.develop())
        })?;
        Ok(pixels)
    }
}

/// How many pictures of `scene` with so many pixels can be drawn at once in about a gigabyte.
pub fn frames_in_parallel(scene: &Scene, pixels: usize) -> usize {
    ((1 << 24) / (1 + pixels + scene.shown_points())).max(1)
}

/// A corner of a face, in the camera's frame.
#[derive(Clone, Copy)]
struct Corner {
    point: Vec3A,
    normal: Vec3A,
    color: Vec3A,
    /// See [`Fragment::home`].
    home: Vec3A,
    /// Its texture coordinates.
    place: Vec2,
}

impl Corner {
    fn is_ahead(&self) -> bool {
        self.point.z <= -NEAR
    }

    /// Where the edge from this corner to one that is not ahead crosses the near plane.
    fn cut(self, behind: Self) -> Self {
        let share = (-NEAR - self.point.z) / (behind.point.z - self.point.z);
        Self {
            point: self.point.lerp(behind.point, share).with_z(-NEAR),
            normal: self.normal.lerp(behind.normal, share),
            color: self.color.lerp(behind.color, share),
            home: self.home.lerp(behind.home, share),
            place: self.place.lerp(behind.place, share),
        }
    }
}

/// How the faces of one part look.
#[derive(Clone, Copy)]
struct Look<'a> {
    material: Material,
    surface: Surface,
    scattering: Scattering,
    faces: &'a [Face],
    texture: Option<(&'a Sampler, &'a Mapping)>,
}

/// One showing of a mesh.
struct Shown<'a> {
    posed: &'a Posed<'a>,
    /// Each point and its normal.
    points: Vec<[Vec3A; 2]>,
    mirrored: bool,
    /// The camera's units in one of the mesh's.
    scale: f32,
}

impl<'a> Shown<'a> {
    fn new(posed: &'a Posed, normals: &[Vec3], frame: &DAffine3, camera: &Camera) -> Self {
        // Normals go by the cofactors, which exist even where a scale is 0.
        let [x, y, z] = [frame.x_axis, frame.y_axis, frame.z_axis];
        let mirrored = frame.matrix3.determinant() < 0.0;
        let cofactors = [y.cross(z), z.cross(x), x.cross(y)];
        let size = cofactors.iter().map(|axis| axis.length()).fold(0.0, f64::max) * if mirrored { -1.0 } else { 1.0 };
        let [x, y, z] = cofactors.map(|axis| (axis / size).as_vec3().into());
        let turn = Mat3A::from_cols(x, y, z);
        let place = |(point, &normal): (&Vec3, &Vec3)| {
            [
                frame.transform_point3(point.as_dvec3()).as_vec3().into(),
                (turn * Vec3A::from(normal)).normalize_or_zero(),
            ]
        };
        let points = posed.points.iter().zip(normals).map(place).collect();
        Self { posed, points, mirrored, scale: camera.distance.recip() as f32 }
    }

    /// The corner with this number in one side of one of a part's faces.
    fn corner(&self, look: &Look, face: usize, back: bool, number: usize) -> Corner {
        let (mesh, index) = (self.posed.mesh, look.faces[face].0[number] as usize);
        let [point, normal] = self.points[index];
        Corner {
            point,
            normal,
            color: (*mesh.colors.get(index).unwrap_or(&look.material.color)).into(),
            home: Vec3A::from(mesh.points[index]) * self.scale,
            place: look.texture.map_or(Vec2::ZERO, |(_, mapping)| {
                mapping.coords[mapping.corners(look.faces, back)[face].0[number] as usize]
            }),
        }
    }

    fn depth(&self, face: &Face) -> f32 {
        let corners = face.corners();
        corners.iter().map(|&index| self.points[index as usize][0].z).sum::<f32>() / corners.len() as f32
    }
}

struct Painter<'a> {
    canvas: Canvas<'a>,
    camera: &'a Camera,
    lighting: &'a Lighting,
}

fn looks<'a>(context: &'a RenderContext, posed: &'a Posed) -> Vec<Look<'a>> {
    let look = |(index, part): (usize, &'a crate::scene::Part)| Look {
        material: part.material,
        surface: part.surface,
        scattering: match part.surface {
            Surface::Smooth if !posed.is_ground => Scattering::Flesh,
            Surface::Sheet => Scattering::Sheet,
            _ => Scattering::None,
        },
        faces: &part.faces,
        texture: posed
            .mesh
            .mapping(index)
            .map(|mapping| (&context.samplers[&Arc::as_ptr(&mapping.texture).addr()], mapping)),
    };
    posed.mesh.parts.iter().enumerate().map(look).collect()
}

impl Painter<'_> {
    /// Draws what is opaque, and then the rest from far to near.
    fn scene(&mut self, context: &RenderContext, shapes: &[Posed], job: &Job) -> Result<()> {
        let (mut kept, mut clear) = (Vec::new(), Vec::new());
        let looks: Vec<Vec<Look>> = shapes.iter().map(|posed| looks(context, posed)).collect();
        for (posed, looks) in shapes.iter().zip(&looks) {
            let normals = posed.mesh.normals(&posed.points);
            for frame in &posed.frames {
                let (shown, before) = (Shown::new(posed, &normals, frame, self.camera), clear.len());
                for look in looks {
                    for (index, face) in look.faces.iter().enumerate() {
                        if index % STINT == 0 {
                            job.proceed()?;
                        }
                        if look.material.alpha < 1.0 {
                            clear.push((shown.depth(face), kept.len() as u32, look, index as u32));
                        } else {
                            self.face(&shown, look, index);
                        }
                    }
                }
                if clear.len() > before {
                    kept.push(shown);
                }
            }
        }
        clear.sort_by(|a, b| a.0.total_cmp(&b.0));
        for faces in clear.chunks(STINT) {
            job.proceed()?;
            faces.iter().for_each(|&(_, shown, look, face)| self.face(&kept[shown as usize], look, face as usize));
        }
        Ok(())
    }

    fn face(&mut self, shown: &Shown, look: &Look, face: usize) {
        if look.surface == Surface::Lines {
            return self.line([0, 1].map(|number| shown.corner(look, face, false, number)), look.material.alpha);
        }
        let indices = look.faces[face].corners();
        for last in 2..indices.len() {
            let point = |number: usize| shown.points[indices[number] as usize][0];
            let (a, b, c) = (point(0), point(last - 1), point(last));
            let outward = (b - a).cross(c - a) * if shown.mirrored { -1.0 } else { 1.0 };
            let from_behind = outward.dot(a) > 0.0;
            if from_behind && look.surface != Surface::Sheet {
                continue;
            }
            let corner = |number: usize| {
                let corner = shown.corner(look, face, from_behind, number);
                match look.surface {
                    Surface::Flat => Corner { normal: outward.normalize_or_zero(), ..corner },
                    _ if from_behind => Corner { normal: -corner.normal, ..corner },
                    _ => corner,
                }
            };
            self.clipped([corner(0), corner(last - 1), corner(last)], look);
        }
    }

    fn clipped(&mut self, mut corners: [Corner; 3], look: &Look) {
        if corners.iter().all(Corner::is_ahead) {
            return self.triangle(&corners, look);
        }
        corners.sort_by_key(|corner| !corner.is_ahead());
        let [a, b, c] = corners;
        if b.is_ahead() {
            self.triangle(&[a, b, b.cut(c)], look);
            self.triangle(&[a, b.cut(c), a.cut(c)], look);
        } else if a.is_ahead() {
            self.triangle(&[a, a.cut(b), a.cut(c)], look);
        }
    }

    fn triangle(&mut self, corners: &[Corner; 3], look: &Look) {
        let [a, b, c] = corners;
        let points = Mat3A::from_cols(a.point, b.point, c.point);
        let normals = Mat3A::from_cols(a.normal, b.normal, c.normal);
        let colors = Mat3A::from_cols(a.color, b.color, c.color);
        let homes = Mat3A::from_cols(a.home, b.home, c.home);
        let patch = look.texture.map(|(sampler, ..)| TexturedTriangle::new(sampler, corners, self.camera));
        let Material { alpha, shine, glow, .. } = look.material;
        let spots = [self.camera.project(a.point), self.camera.project(b.point), self.camera.project(c.point)];
        self.canvas.fill(spots, |shares, pixel| {
            let color = colors * shares;
            let mut fragment = Fragment {
                pixel,
                point: points * shares,
                normal: (normals * shares).normalize_or(Vec3A::Z),
                home: homes * shares,
                color,
                alpha,
                shine,
                glow: Vec3A::from(look.material.color) * glow,
                scattering: look.scattering,
            };
            if let Some(patch) = &patch {
                patch.apply(&mut fragment, a.place * shares.x + b.place * shares.y + c.place * shares.z);
            }
            let (color, alpha) = self.lighting.shade(&fragment);
            (color, if look.material.alpha < 1.0 { alpha } else { 1.0 })
        });
    }

    fn line(&mut self, [a, b]: [Corner; 2], alpha: f32) {
        let [a, b] = match (a.is_ahead(), b.is_ahead()) {
            (true, true) => [a, b],
            (true, false) => [a, a.cut(b)],
            (false, true) => [b.cut(a), b],
            (false, false) => return,
        };
        let [from, to] = [a, b].map(|corner| self.camera.project(corner.point));
        let [first, second] = [a, b].map(|corner| self.lighting.fogged(corner.color, corner.point.length()));
        let side = (to.at - from.at).normalize_or_zero().perp() * self.camera.line_radius();
        let shift = |spot: Spot, by: DVec2| Spot { at: spot.at + by, ..spot };
        for (spots, last) in [
            ([shift(from, side), shift(to, -side), shift(from, -side)], first),
            ([shift(from, side), shift(to, -side), shift(to, side)], second),
        ] {
            self.canvas.fill(spots, |shares, _| (Mat3A::from_cols(first, second, last) * shares, alpha));
        }
    }
}

/// A texture as it lies on one triangle.
struct TexturedTriangle<'a> {
    sampler: &'a Sampler,
    /// The share of the image's width that a pixel spans, one unit away and head on.
    footprint: f32,
    /// The ways along the surface to the image's right and to its top.
    axes: [Vec3A; 2],
}

impl<'a> TexturedTriangle<'a> {
    fn new(sampler: &'a Sampler, [a, b, c]: &[Corner; 3], camera: &Camera) -> Self {
        let ([along, across], [first, second]) =
            ([b.point - a.point, c.point - a.point], [b.place - a.place, c.place - a.place]);
        let area = first.perp_dot(second);
        let footprint = (area.abs() / along.cross(across).length().max(1e-20)).sqrt() / camera.focus as f32;
        let axes = [along * second.y - across * first.y, along * second.x - across * first.x];
        Self { sampler, footprint, axes: axes.map(|axis| axis.normalize_or_zero() * area.signum()) }
    }

    #[inline]
    fn apply(&self, fragment: &mut Fragment, place: Vec2) {
        // Seen aslant, a pixel is longer than it is wide. The mean of the two neither blurs nor sparkles much.
        let depth = -fragment.point.z;
        let footprint =
            self.footprint * depth * (depth / fragment.normal.dot(fragment.point).abs().max(0.02 * depth)).sqrt();
        let texel = self.sampler.color.at(place, footprint);
        if self.sampler.is_grain {
            return fragment.color *= texel.x;
        }
        (fragment.color, fragment.alpha) = (Vec3A::from_vec4(texel), texel.w);
        if let Some(shine) = &self.sampler.shine {
            fragment.shine = shine.at(place, footprint).x;
        }
        if let Some(glow) = &self.sampler.glow {
            fragment.glow = Vec3A::from_vec4(glow.at(place, footprint)) * self.sampler.brightest;
        }
        if let Some(normal) = &self.sampler.normal {
            let tilt = 2.0 * normal.at(place, footprint) - 256.0 / 255.0;
            let raised = self.axes[0] * tilt.x + self.axes[1] * tilt.y + fragment.normal * tilt.z;
            fragment.normal = raised.normalize_or(fragment.normal);
        }
    }
}
