//! A body as small as a world of nodes can hold it: what is still is merged, what bends alike is baked once, and a
//! tube keeps only the rings that its motion needs.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use glam::{DAffine3, DVec3, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::anchors::Anchors;
use super::bake::{GROWTH_TOLERANCE, Keys, ROUNDING_SHARE, bake_forms, bake_vertices, pose_skin};
use super::budget::BUDGET;
use super::humanoid::Humanoid;
use super::pieces::{Posed, split_at_clocks};
use super::store::{Store, decimals, grain};
use super::{Bend, Form, Scene, Shape, ShapeId};
use crate::base::diag::Result;
use crate::base::hashing::{OFF_GRID, hash_point};
use crate::base::job::Job;
use crate::base::limits::Limit;
use crate::body::{Body, Item, Merger, Mesh, RING_SHARE, Weight};
use crate::language::rig::JointId;
use crate::motion::{Clip, TOLERANCE};

/// The share of a bending shape's tolerance that is left to the nodes above it.
const ABOVE_SHARE: f64 = 0.13;
/// The share that rounding its points may use.
const DIGIT_SHARE: f64 = 0.12;
/// The share by which blending two bones may pinch a ring. Past it, the ring gets a bone of its own.
const PINCH_SHARE: f64 = 0.16;

/// Parts of two copies of a model lie alike within this, in its own units. It is not round, so that halves are no ties.
const PLACE_GRAIN: f64 = 1.234_567e-6;

/// Items that are meshed, and joints that are baked, between two looks at the limits.
const BATCH: usize = 1024;
const BAKED_JOINTS: usize = 2048;
/// One item in this many is meshed beforehand. It is a prime, so that it does not keep step with a grammar's patterns.
const SAMPLE: usize = 251;

/// What hangs on one anchor.
#[derive(Default)]
pub struct Attachments {
    /// Shapes in the anchor's own frame.
    pub still: Vec<ShapeId>,
    pub bending: Vec<Bending>,
}

/// A shape that bends or is part of a placed model, and its frame in its anchor's.
pub struct Bending {
    pub shape: ShapeId,
    pub place: DAffine3,
    /// How far the nodes above may make it stray.
    pub tolerance: f64,
}

enum Meshed<'a> {
    /// A mesh, and if it grows its first stage and its points from then on.
    Still(Mesh, usize, Vec<Vec<Vec3>>),
    /// The fingerprint and the mesh of a still part of the placed model with this root, and that model's frame.
    Placed(u64, Mesh, JointId, DAffine3),
    Bending(u64, Box<Posed<'a>>),
}

enum Baked {
    Vertices(Keys<Vec<Vec3>>),
    Bones(Humanoid, Option<f64>),
}

/// All that the shapes are made from.
pub struct Shapes<'a> {
    pub body: &'a Body<'a>,
    pub clip: &'a Clip,
    pub anchors: &'a Anchors<'a>,
    pub form: Form,
    pub job: &'a Job,
}

/// For each anchor, first stage and count of stages, the meshes, and the same again in the form of each stage.
type Mergers = BTreeMap<(JointId, usize, usize), Vec<Merger>>;

/// All that is still on one anchor in one placed model, in that model's own frame and units.
#[derive(Default)]
struct Placed {
    merger: Merger,
    fingerprint: DefaultHasher,
    frame: DAffine3,
}

impl<'a> Shapes<'a> {
    /// Adds the shapes of `items` to `scene`, and says which anchor each hangs on.
    pub fn add(&self, items: &[Item], scene: &mut Scene, store: &mut Store) -> Result<BTreeMap<JointId, Attachments>> {
        let (job, items, mut points, mut keyed) = (self.job, split_at_clocks(self.body, self.clip, items), 0, 0);
        job.limits.foresee(Limit::Vertices, self.likely_points(&items), 1.0, "use fewer iterations")?;
        let (mut mergers, mut loads) = (Mergers::new(), BTreeMap::<JointId, Attachments>::new());
        let (mut pieces, mut known) = (Vec::new(), FxHashMap::default());
        let mut models = BTreeMap::<_, Placed>::new();
        for (batch, some) in items.chunks(BATCH).enumerate() {
            job.step("meshing", batch * BATCH, items.len())?;
            for ((anchor, place), meshed) in some.par_iter().map(|&item| self.mesh(item)).collect::<Vec<_>>() {
                match meshed {
                    Meshed::Still(mut mesh, first, forms) => {
                        (points, keyed) = (points + mesh.points.len(), keyed + forms.len() * mesh.points.len());
                        let mergers = mergers.entry((anchor, first, forms.len())).or_default();
                        mergers.resize_with(1 + forms.len(), Merger::default);
                        mergers[0].add(&mesh, place);
                        for (merger, form) in mergers[1..].iter_mut().zip(forms) {
                            mesh.points = form;
                            merger.add(&mesh, place);
                        }
                    }
                    Meshed::Placed(fingerprint, mesh, root, frame) => {
                        let (model, place) = (models.entry((anchor, root)).or_default(), frame.inverse() * place);
                        (points, model.frame) = (points + mesh.points.len(), frame);
                        model.merger.add(&mesh, place);
                        model.fingerprint.write_u64(fingerprint);
                        let [x, y] = [place.x_axis, place.y_axis].map(DVec3::normalize);
                        [x, y, place.translation]
                            .into_iter()
                            .for_each(|part| hash_point(part, PLACE_GRAIN, &mut model.fingerprint));
                    }
                    Meshed::Bending(fingerprint, piece) => {
                        let (tolerance, unit) = (ABOVE_SHARE * piece.tolerance, piece.unit);
                        let (shape, first_unit) = *known.entry(fingerprint).or_insert_with(|| {
                            pieces.push(*piece);
                            (ShapeId::new(scene.shapes.len() + pieces.len() - 1), unit)
                        });
                        let place = place * DAffine3::from_scale(DVec3::splat(unit / first_unit));
                        loads.entry(anchor).or_default().bending.push(Bending { shape, place, tolerance });
                    }
                }
            }
            job.limits.check(Limit::Vertices, points as f64, "use fewer iterations")?;
            job.limits.check(Limit::Keys, keyed as f64, "grow a smaller model")?;
        }
        self.add_bending(&pieces, [points, keyed], scene, store)?;
        self.add_still(mergers, &mut loads, scene, store);
        self.add_placed(models, &mut loads, scene);
        Ok(loads)
    }

    fn mesh(&self, item: Item) -> ((JointId, DAffine3), Meshed<'a>) {
        let posed = Posed::new(self.body, self.clip, item);
        let place = self.anchors.place(posed.piece.base, posed.piece.frame);
        if posed.linkage.period.is_some() {
            return (place, Meshed::Bending(posed.fingerprint(), Box::new(posed)));
        }
        let mut skin = posed.skin(0.0);
        if posed.linkage.size() > 0 {
            let frames = pose_skin(&skin, &posed.linkage)(0.0);
            for points in skin.forms.iter_mut().chain([&mut skin.mesh.points]) {
                *points = Weight::skin(points, &skin.weights, &frames);
            }
        }
        match self.model_frame(posed.piece.base, place.0).filter(|_| posed.linkage.size() == 0) {
            Some((root, frame)) => (place, Meshed::Placed(posed.fingerprint(), skin.mesh, root, frame)),
            None => (place, Meshed::Still(skin.mesh, skin.first_stage, skin.forms)),
        }
    }

    /// The root of the placed model that `joint` is in, and the frame on `anchor` in which all copies of it are alike.
    /// There is none if the model grows, or is stretched.
    fn model_frame(&self, joint: JointId, anchor: JointId) -> Option<(JointId, DAffine3)> {
        let rig = self.body.rig;
        let model = rig.placement_at(joint).filter(|_| self.body.growth.is_none())?;
        let top = anchor.max(model.root);
        let is_rigid =
            |frame: DAffine3| (frame.matrix3 * frame.matrix3.transpose()).abs_diff_eq(glam::DMat3::IDENTITY, 1e-9);
        let [frame, own] = [top, joint].map(|joint| self.anchors.place(joint, rig.joints[joint].rest).1);
        (is_rigid(frame) && is_rigid(own)).then(|| (model.root, frame * DAffine3::from_scale(DVec3::splat(model.size))))
    }

    /// Adds the still parts of placed models. Copies share the meshes of the largest, which are the finest.
    fn add_placed(
        &self,
        models: BTreeMap<(JointId, JointId), Placed>,
        loads: &mut BTreeMap<JointId, Attachments>,
        scene: &mut Scene,
    ) {
        let (size, mut known, mut models) = (self.body.size, FxHashMap::default(), Vec::from_iter(models));
        let unit = |root| self.body.rig.unit_at(root);
        models.sort_by(|a, b| unit(b.0.1).total_cmp(&unit(a.0.1)));
        for ((anchor, root), Placed { merger, fingerprint, frame }) in models {
            let tolerance = (TOLERANCE * size).min(self.anchors.tolerance(anchor)).max(1e-6 * size);
            let shapes: &Vec<_> = known.entry(fingerprint.finish()).or_insert_with(|| {
                let add = |mesh| {
                    let decimals = decimals(grain(&mesh, ROUNDING_SHARE * tolerance / unit(root)));
                    push(scene, mesh, decimals, None)
                };
                merger.meshes.into_iter().map(add).collect()
            });
            let load = loads.entry(anchor).or_default();
            load.bending.extend(shapes.iter().map(|&shape| Bending { shape, place: frame, tolerance }));
        }
    }

    /// A low estimate of the points of all that is still, so that a huge model is refused before it is meshed.
    fn likely_points(&self, items: &[Item]) -> f64 {
        if items.len() < 1000 * SAMPLE {
            return 0.0;
        }
        let points = items.par_iter().step_by(SAMPLE).map(|&item| match self.mesh(item).1 {
            // One rare, large item must not stand for many.
            Meshed::Still(mesh, ..) | Meshed::Placed(_, mesh, ..) => mesh.points.len().min(500),
            Meshed::Bending(..) => 0,
        });
        0.97 * (SAMPLE * points.sum::<usize>()) as f64
    }

    /// The counts are of the points and the keys so far.
    fn add_bending(
        &self,
        pieces: &[Posed],
        [mut points, mut keyed]: [usize; 2],
        scene: &mut Scene,
        store: &mut Store,
    ) -> Result<()> {
        let (job, total, mut done) = (self.job, pieces.iter().map(|piece| piece.linkage.size()).sum(), 0);
        // A batch is enough to keep every thread busy, and is checked against the limits before the next begins.
        let mut batch = 0;
        for some in pieces.chunk_by(|piece, _| {
            batch = if batch + piece.linkage.size() < BAKED_JOINTS { batch + piece.linkage.size() } else { 0 };
            batch > 0
        }) {
            job.step("baking", done, total)?;
            for (piece, baked) in some.iter().zip(some.par_iter().map(|piece| self.bake(piece)).collect::<Vec<_>>()) {
                let (mesh, decimals, baked) = baked?;
                let (size, bend) = match baked {
                    Baked::Vertices(keys) => {
                        (keys.values.len() * mesh.points.len(), Bend::Vertices(store.track(&mut scene.clocks, keys)))
                    }
                    Baked::Bones(humanoid, slack) => {
                        (humanoid.size(), Bend::Bones(humanoid.store(slack, scene, store)))
                    }
                };
                (points, keyed, done) = (points + mesh.points.len(), keyed + size, done + piece.linkage.size());
                push(scene, mesh, decimals, Some(bend));
            }
            job.limits.check(Limit::Vertices, points as f64, "use fewer iterations")?;
            let advice = "let more limbs move alike, or use `skin: rigid` or `--bones`";
            job.limits.foresee(Limit::Keys, keyed as f64, done as f64 / total as f64, advice)?;
        }
        Ok(())
    }

    fn bake(&self, posed: &Posed) -> Result<(Mesh, u8, Baked)> {
        let (tolerance, bones) = (posed.grain(), self.form.bones && !self.form.is_character());
        let skin = posed.skin(if bones { PINCH_SHARE * tolerance } else { 0.0 });
        let decimals = decimals(grain(&skin.mesh, DIGIT_SHARE * tolerance));
        let left =
            |decimals: u8| (1.0 - RING_SHARE - ABOVE_SHARE) * tolerance - 0.87 * libm::exp10(-f64::from(decimals));
        if !bones {
            // A tube is cheap, and plays in every viewer. Only a whole skin may give that up.
            let most = if skin.sections.is_empty() && !self.form.bones { BUDGET } else { usize::MAX };
            let schedule = self.body.growth.map(|growth| growth.schedule);
            if let Some(keys) = bake_vertices(&skin, &posed.linkage, schedule, left(decimals), most, self.job)? {
                return Ok((skin.mesh, decimals, Baked::Vertices(keys)));
            }
        }
        let left = left(decimals + 1) - PINCH_SHARE * tolerance;
        // Such a skin has dropped no rings, so that share is free too.
        let slack = (!bones).then_some(0.5 * left + (RING_SHARE + PINCH_SHARE) * tolerance);
        let humanoid =
            Humanoid::new(self.body, self.clip, &posed.piece, &skin, if bones { left } else { 0.5 * left }, self.job)?;
        Ok((skin.mesh, decimals + 1, Baked::Bones(humanoid, slack)))
    }

    fn add_still(
        &self,
        mergers: Mergers,
        loads: &mut BTreeMap<JointId, Attachments>,
        scene: &mut Scene,
        store: &mut Store,
    ) {
        let (size, mut known) = (self.body.size, FxHashMap::default());
        for ((anchor, first, _), mergers) in mergers {
            let mut stages: Vec<_> = mergers.into_iter().map(|merger| merger.meshes.into_iter()).collect();
            for mesh in stages.remove(0) {
                let coarsest = (1e-4 * size).min(ROUNDING_SHARE * self.anchors.tolerance(anchor)).max(1e-7 * size);
                let decimals = decimals(grain(&mesh, coarsest));
                let forms = stages.iter_mut().filter_map(|stage| Some(stage.next()?.points)).collect();
                let keys = self
                    .body
                    .growth
                    .and_then(|growth| bake_forms(forms, first, growth.schedule, GROWTH_TOLERANCE * size));
                let fingerprint = if anchor == JointId::WORLD {
                    scene.shapes.len() as u64
                } else {
                    fingerprint(&mesh, keys.as_ref(), decimals)
                };
                let shape = *known.entry(fingerprint).or_insert_with(|| {
                    let bend = keys.map(|keys| Bend::Vertices(store.track(&mut scene.clocks, keys)));
                    push(scene, mesh, decimals, bend)
                });
                loads.entry(anchor).or_default().still.push(shape);
            }
        }
    }
}

/// Adds a shape, with its points as they are at time 0. A humanoid keeps its grown ones, since view3dscene hangs on one
/// whose points all start in one place.
pub fn push(scene: &mut Scene, mesh: Mesh, decimals: u8, bend: Option<Bend>) -> ShapeId {
    let mut shape = Shape { mesh, decimals, bend };
    let is_humanoid = matches!(shape.bend, Some(Bend::Bones(_)));
    if let Some(first) = shape.keyed_points().filter(|_| !is_humanoid).map(|track| track.values[0].clone()) {
        shape.mesh.points = first;
    }
    scene.shapes.push(shape);
    ShapeId::new(scene.shapes.len() - 1)
}

/// Equal for meshes that are written alike.
fn fingerprint(mesh: &Mesh, keys: Option<&Keys<Vec<Vec3>>>, decimals: u8) -> u64 {
    let (mut hasher, scale) = (DefaultHasher::new(), OFF_GRID * libm::exp10(decimals.into()));
    keys.iter().flat_map(|keys| &keys.cycles).for_each(|cycle| hasher.write_u64(cycle.to_bits()));
    let points = keys.iter().flat_map(|keys| &keys.values).flatten().chain(&mesh.points);
    points.for_each(|point| (point.as_dvec3() * scale).round().as_i64vec3().hash(&mut hasher));
    mesh.sites.iter().for_each(|site| site.key().hash(&mut hasher));
    mesh.colors.iter().for_each(|color| color.map(f32::to_bits).hash(&mut hasher));
    mesh.parts.iter().for_each(|part| (part.material.key(), part.surface, &part.faces).hash(&mut hasher));
    hasher.finish()
}
