//! Rig → character: a skeleton, and a skin at rest. Nothing here knows how a joint moves, only that it can.

mod character;
mod creature;
mod face;
mod feet;
mod flesh;
mod growth;
mod merge;
mod mesh;
mod meshing;
mod mobility;
mod names;
mod paint;
mod piece;
mod polygon;
mod rings;
mod runs;
mod site;
mod skeleton;
mod skin;
pub mod soil;
mod solids;
pub mod terrain;
pub mod texture;
mod tube;
mod wire;

pub use character::Character;
pub use creature::{creature_roots, travels};
pub use face::Face;
pub use flesh::Flesh;
pub use merge::Merger;
pub use mesh::{Mesh, Part, Surface};
pub use meshing::RING_SHARE;
pub use mobility::Mobility;
pub use names::{bone_names, mark_names};
pub use paint::Paints;
pub use piece::Piece;
pub use rings::Fit;
pub use runs::is_sharp;
pub use site::Site;
pub use skeleton::{Bone, bone_of, skeleton};
pub use skin::{Influence, SkinnedMesh, Weight};

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::base::diag::Result;
use crate::base::job::Job;
use crate::base::limits::FURTHEST;
use crate::base::space::Bounds;
use crate::language::growth::Growth;
use crate::language::rig::{JointId, Object, PlacedModel, Rig, SegmentId};

/// A model with many steps gets fewer sides, to stay near this many points.
const COMFORTABLE_POINTS: usize = 2_000_000;

/// Something drawn, before it is meshed.
#[derive(Clone, Copy)]
pub enum Item {
    /// So many steps in a row, from this one on.
    Run(SegmentId, u32),
    /// The rig's polygon with this index.
    Polygon(usize),
    /// The body's fused skin or web with this index.
    Flesh(usize),
}

/// All that a rig draws, as items that are meshed on demand. A crowd then costs one mesh for each kind of limb.
pub struct Body<'a> {
    pub rig: &'a Rig,
    pub mobility: Mobility,
    /// How it grows, if it does.
    pub growth: Option<&'a Growth>,
    /// The diagonal of the model at rest, or 1 if that is a point.
    pub size: f64,
    pub items: Vec<Item>,
    /// Its paint, if it has any.
    pub paints: Option<Paints>,
    pub flesh: Vec<Flesh>,
    runs: runs::Runs,
    feet: feet::Feet,
    shades: runs::Shades<'a>,
    most_sides: usize,
    /// For the settings that the copies of a placed model share, the size of the largest.
    largest: FxHashMap<usize, f64>,
}

impl<'a> Body<'a> {
    pub fn new(rig: &'a Rig, growth: Option<&'a Growth>, job: &Job) -> Result<Self> {
        job.proceed()?;
        let steps = rig.segments.iter().flat_map(|step| [step.start - step.width / 2.0, step.end + step.width / 2.0]);
        let corners = rig.polygons.iter().flat_map(|polygon| &polygon.corners).map(|corner| corner.0);
        let size = Some(Bounds::of(steps.chain(corners)).diagonal()).filter(|&size| size >= 1.0 / FURTHEST);
        let (mobility, shades) = (Mobility::new(rig, growth.is_some()), runs::Shades::new(rig));
        let feet = feet::Feet::new(rig);
        let flesh = if size.is_some() { Flesh::all(rig, &mobility, &shades, &feet, job)? } else { Vec::new() };
        let runs = runs::Runs::new(rig, &rig.anatomy);
        // A step with no width is a way to give a chain a joint, or a web a rib, that cannot be seen. Only a model
        // that has nothing else shows such tubes, as lines.
        let is_wiry = flesh.is_empty() && rig.polygons.is_empty() && rig.segments.iter().all(|step| step.width == 0.0);
        let shows = |&&first: &&SegmentId| {
            let object = rig.segments[first].object;
            let is_line = object == Object::Line || (is_wiry && matches!(object, Object::Tube | Object::Shell));
            size.is_some() && (is_line || runs.steps(first).any(|step| rig.segments[step].width > 0.0))
        };
        let tubes = runs.firsts.iter().filter(shows).map(|&first| Item::Run(first, runs.steps(first).count() as u32));
        let opens = |&index: &usize| size.is_some() || polygon::stretches(&rig.polygons[index]);
        let items = tubes.chain((0..rig.polygons.len()).filter(opens).map(Item::Polygon));
        let items = items.chain((0..flesh.len()).map(Item::Flesh)).collect();
        let most_sides = (COMFORTABLE_POINTS / rig.segments.len().max(1)).clamp(3, tube::MOST_SIDES);
        let mut largest = FxHashMap::<usize, f64>::default();
        for placement in &rig.placements {
            let size = largest.entry(Arc::as_ptr(&placement.setting).addr()).or_default();
            *size = size.max(placement.size);
        }
        let body = Self {
            largest,
            paints: None,
            rig,
            mobility,
            growth,
            size: size.unwrap_or(1.0),
            items,
            runs,
            feet,
            shades,
            flesh,
            most_sides,
        };
        Ok(Self { paints: Paints::new(&body, job)?, ..body })
    }

    /// Gives its finished meshes their textures.
    pub fn paint<'m>(&self, meshes: impl IntoIterator<Item = &'m mut Mesh>, job: &Job) -> Result<()> {
        self.paints.as_ref().map_or(Ok(()), |paints| paints.paint(meshes.into_iter().collect(), job))
    }

    /// The length against which what rides on `joint` is meshed. The copies of a placed model are all as fine as the
    /// largest, and so can share a mesh.
    pub fn size_at(&self, joint: JointId) -> f64 {
        let share = |own: &PlacedModel| own.size / self.largest[&Arc::as_ptr(&own.setting).addr()];
        self.size * self.rig.placement_at(joint).map_or(1.0, share)
    }

    /// Whether nothing at all is drawn.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// The `count` steps in a row that start with `first`.
    pub fn steps(&self, first: SegmentId, count: u32) -> impl Iterator<Item = SegmentId> + '_ {
        self.runs.steps(first).take(count as usize)
    }

    /// The joints that an item's points ride on, each once. There is at least one.
    pub fn joints(&self, item: Item) -> Vec<JointId> {
        let mut joints: Vec<JointId> = match item {
            Item::Run(first, count) => self.steps(first, count).map(|step| self.rig.segments[step].joint).collect(),
            Item::Polygon(index) => self.rig.polygons[index].corners.iter().map(|corner| corner.1).collect(),
            Item::Flesh(index) => self.flesh[index].joints().collect(),
        };
        joints.sort_unstable();
        joints.dedup();
        joints
    }
}
