//! All the stages of a model, and each part's pose in every one of them.

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::outward::{self, carry};
use super::stage::{Pose, Spot, Stage};
use crate::base::diag::{Diagnostic, Result};
use crate::base::job::Job;
use crate::base::limits::Limit;
use crate::language::rig::{
    Footprint, Generation, JointId, Material, MaterialId, Object, Polygon, Rig, Segment, SegmentId,
};

pub const ADVICE: &str = "growth counts every iteration: use fewer";
/// The cosine of 14°. A tube that turns by more at a step is counted as having a ring there.
const STRAIGHT: f64 = 0.97;

/// A step or a polygon, in the last stage that has it.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub stage: usize,
    pub index: u32,
}

/// What was drawn for a while and then replaced, as a bud is.
#[derive(Default)]
struct Shed {
    materials: Vec<Material>,
    segments: Vec<(Segment, Part)>,
    polygons: Vec<(Polygon, Part)>,
}

/// Takes in one iteration after another.
#[derive(Default)]
pub struct Recorder {
    stages: Vec<Stage>,
    latest: Option<Generation>,
    shed: Shed,
    modules: usize,
    steps: usize,
}

/// The stages of a model, from its axiom on. There are at least two.
pub struct History {
    pub stages: Vec<Stage>,
    /// The trail of the last stage.
    pub trail: Vec<Footprint>,
    /// The part that each of the rig's segments and polygons is.
    pub segments: Vec<Part>,
    pub polygons: Vec<Part>,
    shed: Shed,
}

impl Recorder {
    pub fn add(&mut self, generation: Generation, job: &Job) -> Result<()> {
        self.afford(&generation, 1, job)?;
        let stage = match &self.latest {
            Some(before) => {
                let stage = Stage::after(before, &generation);
                self.shed.add(&before.rig, self.stages.len() - 1, &stage);
                stage
            }
            None => Stage::new(&generation),
        };
        self.stages.push(stage);
        self.latest = Some(generation);
        Ok(())
    }

    /// Every stage is kept, so the limits count them all.
    fn afford(&mut self, generation: &Generation, copies: usize, job: &Job) -> Result<(), Diagnostic> {
        self.modules += copies * generation.trail.len();
        self.steps += copies * (generation.rig.segments.len() + generation.rig.polygons.len());
        job.limits.check(Limit::Modules, self.modules as f64, ADVICE)?;
        job.limits.check(Limit::Segments, self.steps as f64, ADVICE)
    }

    pub fn finish(mut self, job: &Job) -> Result<History> {
        let last = self.latest.take().expect("every model has an axiom");
        let (first, grown) = (&self.stages[0], &self.stages[self.stages.len() - 1]);
        if first.looks_like(grown) && self.shed.segments.is_empty() && self.shed.polygons.is_empty() {
            let grown = grown.clone();
            self.afford(&last, outward::STAGES, job)?;
            self.stages = outward::stages(&grown, &last);
        }
        let Generation { rig, trail, .. } = last;
        let stage = self.stages.len() - 1;
        let parts = |count: usize| (0..count as u32).map(|index| Part { stage, index }).collect();
        let (segments, polygons) = (parts(rig.segments.len()), parts(rig.polygons.len()));
        let history = History { stages: self.stages, trail, segments, polygons, shed: self.shed };
        job.limits.check(Limit::Keys, history.fewest_keys(&rig.segments) as f64, ADVICE)?;
        Ok(history)
    }
}

impl Shed {
    /// Takes what `rig` has at `stage` and the `next` stage lacks.
    fn add(&mut self, rig: &Rig, stage: usize, next: &Stage) {
        let lost = |count: usize, heirs: &mut dyn Iterator<Item = u32>| {
            let mut kept = vec![false; count];
            heirs.for_each(|was| kept[was as usize] = true);
            (0..count as u32).filter(move |&index| !kept[index as usize])
        };
        let first = self.materials.len();
        let material = |own: MaterialId| MaterialId::new(first + own.index());
        self.materials.extend(&rig.materials);

        let mut ids = FxHashMap::default();
        for index in lost(rig.segments.len(), &mut next.steps.iter().filter_map(|step| step.was)) {
            let step = &rig.segments[index as usize];
            let follows = step.follows.and_then(|last| ids.get(&last).copied());
            ids.insert(SegmentId(index), SegmentId::new(self.segments.len()));
            let step = Segment { follows, parent: None, material: material(step.material), ..step.clone() };
            self.segments.push((step, Part { stage, index }));
        }
        for index in lost(rig.polygons.len(), &mut next.outlines.iter().filter_map(|outline| outline.was)) {
            let polygon = &rig.polygons[index as usize];
            let polygon = Polygon { material: material(polygon.material), ..polygon.clone() };
            self.polygons.push((polygon, Part { stage, index }));
        }
    }
}

impl History {
    /// Adds the parts that do not last to the grown `rig`, each at its largest, on the joint that carries what takes
    /// its place.
    pub(super) fn add_shed_parts(&mut self, rig: &mut Rig) {
        let (Shed { materials, segments, polygons }, trail) = (std::mem::take(&mut self.shed), &self.trail);
        let made = |module: usize| (trail[module].joints < trail[module + 1].joints).then(|| trail[module + 1].joints);
        let carriers =
            carry(trail, JointId::WORLD, |joint, module| made(module).map_or(joint, |count| JointId(count - 1)));
        let carrier = |stage: usize, module: u32| {
            carriers[self.stages[stage + 1..].iter().fold(module + 1, |module, next| next.first_from(module)) as usize]
        };
        let (first_step, first_material) = (rig.segments.len() as u32, rig.materials.len() as u32);
        rig.materials.extend(materials);
        for (step, part) in segments {
            let joint = carrier(part.stage, self.stages[part.stage].steps[part.index as usize].module);
            let follows = step.follows.map(|last| SegmentId(first_step + last.0));
            let follows = follows.filter(|&last| rig.segments[last].joint == joint);
            rig.segments.push(Segment {
                joint,
                follows,
                material: MaterialId(first_material + step.material.0),
                ..step
            });
            self.segments.push(part);
        }
        for (mut polygon, part) in polygons {
            let joint = carrier(part.stage, self.stages[part.stage].outlines[part.index as usize].module);
            polygon.corners.iter_mut().for_each(|corner| corner.1 = joint);
            rig.polygons.push(Polygon { material: MaterialId(first_material + polygon.material.0), ..polygon });
            self.polygons.push(part);
        }
    }

    /// A floor under the positions that the keys will hold: each corner of a tube has a ring of three points or more,
    /// in every stage of its life.
    fn fewest_keys(&self, steps: &[Segment]) -> usize {
        let ages = self.stages.iter().fold(Vec::new(), |ages: Vec<usize>, stage| {
            let age = |was: Option<u32>| was.and_then(|was| ages.get(was as usize)).map_or(1, |age| age + 1);
            stage.steps.iter().map(|step| age(step.was)).collect()
        });
        let heading = |step: &Segment| (step.end - step.start).normalize_or_zero();
        let has_ring = |step: &Segment| {
            let turns = step.follows.is_none_or(|last| heading(&steps[last.index()]).dot(heading(step)) < STRAIGHT);
            turns && step.object == Object::Tube && step.width > 0.0 && step.start != step.end
        };
        steps.iter().zip(ages).filter(|(step, _)| has_ring(step)).map(|(_, age)| 3 * age).sum()
    }

    /// Where the turtle met `module` of `stage`, in that stage and each earlier one.
    pub fn places(&self, stage: usize, module: u32) -> impl Iterator<Item = DVec3> + '_ {
        self.stages[..=stage].iter().rev().scan(Spot::before(module), |spot, stage| {
            let place = stage.place(*spot);
            *spot = stage.back(*spot);
            Some(place)
        })
    }

    /// A step in its own stage and each earlier one, and whether it was there yet.
    pub fn poses(&self, part: Part) -> impl Iterator<Item = (Pose, bool)> + '_ {
        let own = self.stages[part.stage].steps[part.index as usize];
        let ends = [0.0, 1.0].map(|share| Spot { module: own.module, share });
        let start = (Some(part.index), ends, own.pose.rotation);
        self.stages[..=part.stage].iter().rev().scan(start, |(index, ends, rotation), stage| {
            let step = index.map(|index| &stage.steps[index as usize]);
            let pose = step.map_or(Pose::point(stage.place(ends[0]), *rotation), |&step| {
                let [start, end] = step.pose.ends;
                Pose { ends: ends.map(|spot| start.lerp(end, spot.share.into())), ..step.pose }
            });
            (*index, *ends, *rotation) =
                (step.and_then(|step| step.was), ends.map(|spot| stage.back(spot)), pose.rotation);
            Some((pose, step.is_some()))
        })
    }

    /// A polygon's corners in its own stage and each earlier one, back to the last in which it was not there yet.
    pub fn corners(&self, part: Part) -> Vec<Vec<DVec3>> {
        let modules = &self.stages[part.stage].outlines[part.index as usize].corners;
        let mut corners: Vec<_> = modules.iter().map(|&module| self.places(part.stage, module)).collect();
        let (mut index, mut stages) = (Some(part.index), Vec::new());
        for stage in self.stages[..=part.stage].iter().rev() {
            let places: Vec<DVec3> = corners.iter_mut().filter_map(Iterator::next).collect();
            let Some(own) = index else {
                stages.push(vec![places[0]; places.len()]);
                break;
            };
            stages.push(places);
            index = stage.outlines[own as usize].was;
        }
        stages
    }

    /// Where a part that `module` of `stage` drew has shrunk to by the next stage, if there is one.
    pub fn vanishing_point(&self, stage: usize, module: u32) -> Option<DVec3> {
        self.stages.get(stage + 1).map(|next| next.place(Spot::before(next.first_from(module + 1))))
    }
}
