//! Fused skins and webs, as functions of the rig at rest.
//!
//! Steps in a row are one smooth [`chain`]. Where a chain stands alone it is swept as a tube of rings. Where the root
//! of one touches another there is a junction ([`junctions`]): the stubs that meet there make a [`field`], which is
//! meshed roughly ([`contour`]), opened to fit the tubes ([`patch`]), evened out ([`remesh`]) and rid of any
//! [`crease`]. Limbs that cross further out are in no field together, and so stay free. A limb
//! that is drawn with a [`fold`] is opened for all this.
//! Every stage keeps the mesh closed and manifold.

mod assemble;
mod budget;
mod cache;
mod chain;
mod contour;
mod crease;
mod field;
mod fold;
mod grain;
mod halfedge;
mod junctions;
mod member;
mod patch;
mod plan;
mod planner;
mod probe;
mod refold;
mod remesh;
mod ring;
mod row;
mod shape;
mod sweep;
mod web;
mod weights;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::feet::Feet;
use super::mesh::finish;
use super::runs::Shades;
use super::{Influence, Mesh, Mobility, SkinnedMesh};
use crate::base::diag::{Result, Span};
use crate::base::job::Job;
use crate::base::space::{Bounds, Frame};
use crate::language::rig::{JointId, Rig, SegmentId, TildeId};
use budget::Budget;
use plan::{Plan, Site};
use planner::Planner;
use shape::FusedMesh;
pub use shape::Place;

/// The `detail` of a draft's fused skins. Facets show, but it takes about a tenth of the time.
const DRAFT_DETAIL: f64 = 0.1;

/// A fused skin or a web, in its place.
pub struct Flesh {
    shape: Arc<FusedMesh>,
    site: Site,
}

impl Flesh {
    /// Every fused skin of a rig, and every web that is no part of one.
    pub fn of(rig: &Rig, job: &Job) -> Result<Vec<Self>> {
        Self::all(rig, &Mobility::new(rig, false), &Shades::new(rig), &Feet::new(rig), job)
    }

    pub(super) fn all(rig: &Rig, mobility: &Mobility, shades: &Shades, feet: &Feet, job: &Job) -> Result<Vec<Self>> {
        let anatomy = &rig.anatomy;
        let (mut melted, mut loose) = (vec![Vec::new(); anatomy.fusions.len()], Vec::new());
        for web in &anatomy.webs {
            match web.fusion.filter(|_| rig.tildes[web.tilde].number("thick") > 0.0) {
                Some((fusion, _)) => melted[fusion].push(web),
                None => loose.push(web),
            }
        }
        let planner = Planner { rig, mobility, shades, feet };
        let fused = anatomy.fusions.iter().zip(&melted).map(|(own, webs)| planner.plan(own.tilde, &own.steps, webs));
        let plans = fused.chain(loose.iter().map(|&web| planner.plan(web.tilde, &[], &[web])));
        let mut all = Vec::new();
        for (plan, site) in plans.flatten() {
            job.step("fusing", all.len(), anatomy.fusions.len() + loose.len())?;
            all.push(Self { shape: FusedMesh::of(plan, rig.tildes[site.tilde].span, job)?, site });
        }
        Ok(all)
    }

    /// The `fuse` or the `web` that asked for it.
    pub fn tilde(&self) -> TildeId {
        self.site.tilde
    }

    /// Whether the two were made once, and differ only in place and size.
    pub fn is_copy_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shape, &other.shape)
    }

    /// The frame in rest space that its [`skin`](Self::skin) lies in.
    pub fn frame(&self) -> Frame {
        self.site.frame
    }

    fn influences(&self) -> impl Iterator<Item = Influence> + '_ {
        let joint = |joint: JointId| JointId(self.site.first_joint.0 + joint.0);
        self.shape.influences.iter().map(move |own| Influence { joints: own.joints.map(joint) })
    }

    /// The joints that it rides on. One may come more than once.
    pub fn joints(&self) -> impl Iterator<Item = JointId> + '_ {
        self.influences().flat_map(|influence| influence.joints)
    }

    /// Its points at rest, in its own frame.
    pub fn points(&self) -> impl ExactSizeIterator<Item = glam::Vec3> + '_ {
        self.shape.mesh.points.iter().map(|point| (point.as_dvec3() * self.site.size).as_vec3())
    }

    /// The diagonal of its points at rest.
    pub fn extent(&self) -> f64 {
        self.site.size * Bounds::of(self.shape.mesh.points.iter().map(|point| point.as_dvec3())).diagonal()
    }

    pub fn skin(&self) -> SkinnedMesh {
        let mesh = Mesh { points: self.points().collect(), ..self.shape.mesh.clone() };
        SkinnedMesh {
            mesh,
            influences: self.influences().collect(),
            weights: self.shape.weights.clone(),
            ..SkinnedMesh::default()
        }
    }

    /// Hashes all that decides its looks. Lengths are rounded to `grain`, and `slot` numbers its joints.
    pub(super) fn hash(&self, grain: f64, slot: impl Fn(JointId) -> usize, hasher: &mut impl Hasher) {
        // Copies have the very same points before they are scaled, and rounding so many afterwards would part them.
        self.shape.mesh.points.iter().for_each(|point| point.to_array().map(f32::to_bits).hash(hasher));
        ((self.site.size / grain) as f32).to_bits().hash(hasher);
        self.joints().for_each(|joint| slot(joint).hash(hasher));
        let FusedMesh { mesh, weights, .. } = &*self.shape;
        weights.iter().for_each(|weight| (weight.bones, weight.shares.map(f32::to_bits)).hash(hasher));
        mesh.colors.iter().for_each(|color| color.map(f32::to_bits).hash(hasher));
        mesh.parts.iter().for_each(|part| (part.material.key(), part.surface, &part.faces).hash(hasher));
    }

    /// What each point of its skin lies on.
    pub fn places(&self) -> impl Iterator<Item = Place> + '_ {
        (0..self.shape.places.len()).map(|index| self.place(index))
    }

    /// What point `index` of its skin lies on.
    pub fn place(&self, index: usize) -> Place {
        let (Place { step, is_last, web }, Site { tilde, first_step, .. }) = (self.shape.places[index], self.site);
        Place {
            step: SegmentId(first_step.0 + step.0),
            is_last,
            web: web.map(|(web, shares)| (TildeId(tilde.0 + web.0), shares)),
        }
    }
}

impl FusedMesh {
    /// `span` is that of the tilde which asks for it.
    fn of(plan: Plan, span: Span, job: &Job) -> Result<Arc<Self>> {
        let budget = &Budget::new(job, span);
        if let Some(known) = cache::find(&plan) {
            return budget.spend(known.probes).map(|()| known);
        }
        let is_sheet = plan.webs.first().is_some_and(|web| web.thickness == 0.0);
        if !is_sheet && plan.detail > DRAFT_DETAIL && job.settles_for_draft() {
            return Self::of(Plan { detail: DRAFT_DETAIL, ..plan }, span, job);
        }
        let shape = if is_sheet { assemble::sheet(&plan, budget) } else { assemble::fused(&plan, budget) }?;
        let shape = Arc::new(Self { probes: budget.spent(), ..shape });
        cache::keep(plan, shape.clone());
        Ok(shape)
    }
}
