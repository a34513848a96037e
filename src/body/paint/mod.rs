//! Paint: formulas over the body at rest, worked out into textures.
//!
//! A piece gives each point of its mesh a [`Site`], which says where on the body at rest it lies. Meshes are then moved
//! and merged with their sites, and last of all [`Paints::paint`] cuts them into charts, packs those and paints them.
//! Paint depends on the site alone, so it has no seams however the charts are cut, and is the same in every format.

mod apply;
mod atlas;
mod brush;
mod charts;
mod islands;
mod layers;
mod noise;
mod patterns;
mod reuse;
mod scatter;
mod shade;
mod sizes;
mod texels;
mod twins;

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::flesh::Place;
use super::site::Site;
use super::{Body, Item, Piece, SkinnedMesh};
use crate::base::diag::{Diagnostic, Result};
use crate::base::job::Job;
use crate::base::space::Frame;
use crate::language::rig::{JointId, Rig, SegmentId};
use crate::language::vocabulary::{Coordinate, Surfacing};
use layers::{Layers, straight_way};
use patterns::{Grown, spacing};
use scatter::{DENSITY, Dot, Target};
use twins::Twins;

/// The most dots that one pattern grows from. The largest texture has no room to show more.
const MOST_DOTS: f32 = 60_000.0;

/// The paint on a body.
pub struct Paints {
    layers: Layers,
    twins: Twins,
    /// For each layer, its patterns.
    grown: Vec<Vec<Grown>>,
    /// For each piece that is the first of its kind, the length that should span a picture.
    sizes: Vec<f32>,
    /// Whether the creases of fused skins are darker.
    is_shaded: bool,
}

impl Paints {
    /// `None` for a body with no paint.
    pub fn new(body: &Body, job: &Job) -> Result<Option<Self>> {
        if !body.rig.tildes.iter().any(|tilde| tilde.verb.surfacing == Surfacing::Paints) {
            return Ok(None);
        }
        let layers = Layers::new(body.rig)?;
        let twins = Twins::new(body, &layers, job)?;
        let mut paints = Self {
            sizes: sizes::sizes(body, &twins),
            is_shaded: !body.rig.setting.scenery.shadowless,
            layers,
            twins,
            grown: Vec::new(),
        };
        paints.grown = paints.grow(body, job)?;
        Ok(Some(paints))
    }

    /// Equal for pieces that are painted alike, if they have the same shape.
    pub fn key(&self, item: Item) -> Option<(u32, usize)> {
        self.twins.of(item)
    }

    /// Whether a tube needs a ring at each step: a paint starts or ends on it, or goes round it while it rolls.
    pub fn needs_rings(&self, body: &Body, item: Item) -> bool {
        let Item::Run(first, count) = item else { return false };
        let steps = || body.steps(first, count).map(|step| &body.rig.segments[step]);
        steps().zip(steps().skip(1)).any(|(last, step)| {
            let (top, rolls) =
                (self.layers.top(step.joint), (last.rotation.conjugate() * step.rotation).y.abs() > 1e-3);
            top != self.layers.top(last.joint)
                || rolls && self.layers.stack(top).any(|(_, _, ink)| ink.reads(Coordinate::V))
        })
    }

    /// A site for each point of a piece's skin, or none if it is bare.
    pub fn sites(&self, body: &Body, piece: &Piece, skin: &SkinnedMesh) -> Vec<Site> {
        let (rig, points) = (body.rig, &skin.mesh.points);
        let Some((number, twin)) = self.twins.of(piece.item) else { return Vec::new() };
        let rest = |point: usize| piece.frame * points[point].as_dvec3();
        match piece.item {
            Item::Run(first, count) => {
                let steps: Vec<SegmentId> = body.steps(first, count).collect();
                let mut sections =
                    skin.sections.iter().flat_map(|section| section.points.clone().map(|_| section.step));
                (0..points.len())
                    .map(|point| {
                        let step = steps[sections.next().unwrap_or(0)];
                        self.on_step(rig, number, [step, self.twins.step(step)], rest(point))
                    })
                    .collect()
            }
            Item::Flesh(_) => {
                let flesh = &body.flesh[twin];
                let site = |(place, point): (Place, Vec3)| Site {
                    layer: self.layers.top(place.joint(rig)) as u32,
                    across: place.web.map(|(_, [_, across])| across),
                    melts: true,
                    ..self.on_step(rig, number, [place.step; 2], flesh.frame() * point.as_dvec3())
                };
                let site = |(place, point): (Place, Vec3)| {
                    let (site, step) = (site((place, point)), &rig.segments[place.step]);
                    if let Some((_, [out, _])) = place.web {
                        return Site { out, ..site };
                    }
                    // Round a corner, points lie beyond the ends of their steps, where the two would disagree.
                    let is_first = step.follows.is_none_or(|last| rig.segments[last].object != step.object);
                    let way = if is_first { site.way } else { site.way.max(step.way as f32) };
                    let way = if place.is_last { way } else { way.min((step.way + step.length()) as f32) };
                    Site { way, out: self.layers.share_of_limb(place.step, way.into()), ..site }
                };
                flesh.places().zip(flesh.points()).map(site).collect()
            }
            Item::Polygon(_) => {
                let corners = &rig.polygons[twin].corners;
                let out = |point: DVec3| point.distance(corners[0].0);
                let furthest = corners.iter().map(|corner| out(corner.0)).fold(f64::MIN_POSITIVE, f64::max);
                let site = |&(point, joint): &(DVec3, JointId)| Site {
                    out: (out(point) / furthest) as f32,
                    piece: number,
                    layer: self.layers.top(joint) as u32,
                    rest: point.as_vec3(),
                    way: straight_way(rig, joint, point) as f32,
                    melts: true,
                    ..Site::default()
                };
                corners.iter().map(site).collect()
            }
        }
    }

    /// The site of a point in rest space that lies on the first of `steps`, which is painted as the second is.
    fn on_step(&self, rig: &Rig, piece: u32, steps: [SegmentId; 2], point: DVec3) -> Site {
        let [own, twin] = steps.map(|step| &rig.segments[step]);
        let scale = rig.unit_at(twin.joint) / rig.unit_at(own.joint);
        let local = scale * (Frame { origin: own.start, rotation: own.rotation }.inverse() * point);
        let forwards = (twin.rotation * DVec3::Y).dot(twin.end - twin.start).signum();
        let way = twin.way + forwards * local.y;
        let right = if self.layers.is_mirrored(twin.joint) { -1.0 } else { 1.0 };
        Site {
            piece,
            layer: self.layers.top(twin.joint) as u32,
            rest: (twin.start + twin.rotation * local).as_vec3(),
            way: way as f32,
            out: self.layers.share_of_limb(steps[1], way),
            around: local.xz().as_vec2() * Vec2::new(right, 1.0),
            ..Site::default()
        }
    }

    /// Grows each layer's patterns on the pieces under it, as they are meshed for any motion.
    fn grow(&self, body: &Body, job: &Job) -> Result<Vec<Vec<Grown>>> {
        let all = &self.layers.all;
        let calls = |layer: usize| all[layer].ink.iter().flat_map(|ink| &ink.patterns);
        let needs_surface: Vec<bool> =
            (0..all.len()).map(|layer| calls(layer).any(|call| spacing(call, 1.0).is_some())).collect();
        let mut targets: Vec<Target> = all.iter().map(|_| Target::default()).collect();
        for &item in self.twins.firsts.iter().take_while(|_| needs_surface.contains(&true)) {
            job.proceed()?;
            let piece = body.piece(item);
            let skin = piece.skin();
            let sites = self.sites(body, &piece, &skin);
            let normals = skin.mesh.normals(&Vec::from_iter(sites.iter().map(|site| site.rest)));
            for triangle in skin.mesh.parts.iter().flat_map(|part| &part.faces).flat_map(|face| face.triangles()) {
                let dots = triangle
                    .map(|at| Dot { point: sites[at as usize].rest.into(), normal: normals[at as usize].into() });
                let mut under: Vec<usize> = triangle
                    .iter()
                    .flat_map(|&at| self.layers.stack(sites[at as usize].layer as usize))
                    .map(|layer| layer.0)
                    .collect();
                under.sort_unstable();
                under.dedup();
                under.into_iter().filter(|&layer| needs_surface[layer]).for_each(|layer| targets[layer].add(dots));
            }
        }
        let tasks = (0..all.len()).flat_map(|layer| calls(layer).map(move |call| (layer, call)));
        let sized = tasks.map(|(layer, call)| {
            let size = (call.size * all[layer].scale) as f32;
            let finest = (DENSITY * targets[layer].area() / MOST_DOTS).sqrt();
            let coarsening = spacing(call, size).map_or(1.0, |spacing| (finest / spacing).max(1.0));
            if coarsening > 1.0 {
                let warning = Diagnostic::warning("this pattern is too fine for so large a skin, and is drawn coarser");
                job.remark(
                    warning
                        .at(call.span)
                        .hint(format!("give it a size of {:.3} or more", call.size * f64::from(coarsening) + 5e-4)),
                );
            }
            (layer, call, size * coarsening)
        });
        let sized: Vec<_> = sized.collect();
        let made = sized
            .par_iter()
            .map(|&(layer, call, size)| job.proceed().map(|()| Grown::new(call, size, &targets[layer])));
        let mut grown: Vec<Vec<Grown>> = all.iter().map(|_| Vec::new()).collect();
        for (&(layer, ..), made) in sized.iter().zip(made.collect::<Vec<_>>()) {
            grown[layer].push(made?);
        }
        Ok(grown)
    }
}
