//! From the rig to all that decides one skin, in that skin's own frame and numbers. Equal plans give equal skins,
//! wherever they stand and however they move.

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;

use super::chain::rounding;
use super::fold::{Folds, SHARPEST};
use super::planner::Planner;
use super::row::{Row, Step};
use super::web::{RibPlan, WebPlan};
use crate::base::space::Frame;
use crate::language::rig::{JointId, Material, Object, SegmentId, TildeId, Web};

/// Places are rounded to this share of the skin's size, so that two copies of a body have the same plan.
const ROUNDING: f64 = 1.0 / (1u64 << 32) as f64;
/// The cosine of a corner that is two limbs where there is no room to round it.
const SHARP: f64 = 0.64;

/// Its steps, joints and tildes are counted from those of the [`Site`].
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub rows: Vec<Row>,
    /// Thick webs, or one sheet alone.
    pub webs: Vec<WebPlan>,
    pub detail: f64,
}

/// Where a plan stands in its rig.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub tilde: TildeId,
    pub frame: Frame,
    /// The length of the plan's unit.
    pub size: f64,
    pub first_step: SegmentId,
    pub first_joint: JointId,
}

/// A planner at work on one skin.
struct Draft<'a> {
    planner: &'a Planner<'a>,
    site: Site,
    /// What places are rounded to.
    unit: f64,
    /// For each joint beyond a fold, what takes it to where its skin is made.
    opened: FxHashMap<JointId, Frame>,
}

fn rounded(value: f64) -> f64 {
    f64::from(value as f32)
}

impl Planner<'_> {
    /// The plan of `steps` and `webs`, which stand below `tilde`, unless they draw nothing.
    pub fn plan(&self, tilde: TildeId, steps: &[(SegmentId, f64)], webs: &[&Web]) -> Option<(Plan, Site)> {
        let (rig, hub) = (self.rig, self.rig.tildes[tilde].hub);
        let all = || steps.iter().map(|step| step.0).chain(webs.iter().flat_map(|web| web.ribs.concat()));
        let first = &rig.segments[all().min()?];
        let site = Site {
            tilde,
            frame: Frame { origin: first.start, rotation: first.rotation },
            size: rig.unit_at(hub),
            first_step: rig.first_step(tilde),
            first_joint: self.settled(hub),
        };
        let reach = |id: SegmentId| rig.segments[id].end.distance(first.start) + rig.segments[id].width;
        let extent = rounded(all().map(reach).fold(0.0, f64::max) / site.size);
        let unit = ROUNDING * libm::exp2(libm::log2(extent).ceil());
        let mut draft = Draft { planner: self, site, unit, opened: FxHashMap::default() };
        let ids: Vec<SegmentId> = steps.iter().map(|step| step.0).collect();
        draft.opened = Folds::new(self, &ids, &|id| draft.drawn(id)).opened(tilde);
        let webs: Vec<_> = webs.iter().filter_map(|web| draft.web(web)).collect();
        let plan = Plan { rows: draft.rows(steps), webs, detail: rig.detail_at(hub) };
        (extent > 0.0 && !(plan.rows.is_empty() && plan.webs.is_empty())).then_some((plan, site))
    }
}

impl Draft<'_> {
    fn drawn(&self, id: SegmentId) -> Step {
        let (Planner { rig, shades, .. }, Site { frame, size, first_step, first_joint, .. }) =
            (self.planner, self.site);
        let (step, inward) = (&rig.segments[id], frame.rotation.conjugate());
        let place = |point: DVec3| (inward * (point - frame.origin) / size / self.unit).round() * self.unit;
        let [start, end] = self.planner.feet.ends(rig, id).map(place);
        Step {
            id: SegmentId(id.0 - first_step.0),
            start,
            end,
            right: (inward * step.rotation * DVec3::X / ROUNDING).round() * ROUNDING,
            radii: (step.radii() / size).map(rounded),
            round: step.section.round.into(),
            shades: shades.of(id),
            material: rig.materials[step.material],
            joint: JointId(self.planner.settled(step.joint).0 - first_joint.0),
            is_hinged: step.follows.is_some_and(|last| self.planner.is_hinged(last, id)),
            host: self.planner.host(id).and_then(|host| host.0.checked_sub(first_joint.0)).map(JointId),
            refold: Frame::IDENTITY,
        }
    }

    /// A step where its skin is made.
    fn step(&self, id: SegmentId) -> Step {
        let step = self.drawn(id);
        let Some(&open) = self.opened.get(&self.planner.rig.segments[id].joint) else { return step };
        let (start, end, right) = (open * step.start, open * step.end, open.rotation * step.right);
        Step { start, end, right, refold: open.inverse(), ..step }
    }

    /// Whether a length is more than rounding.
    fn counts(&self, length: f64) -> bool {
        length > 1e3 * self.unit
    }

    fn rows(&self, steps: &[(SegmentId, f64)]) -> Vec<Row> {
        let rig = self.planner.rig;
        let is_tube = |id: SegmentId| rig.segments[id].object == Object::Tube;
        // Tubes that follow one another, under the last of each run.
        let (mut runs, mut open) = (Vec::<Vec<(Step, f64, bool)>>::new(), FxHashMap::default());
        for &(id, fillet) in steps {
            let before = rig.segments[id].follows.filter(|_| is_tube(id)).and_then(|last| open.remove(&last));
            let run = before.unwrap_or(runs.len());
            runs.extend(before.is_none().then(Vec::new));
            runs[run].push((self.step(id), rounded(fillet / self.site.size), !is_tube(id)));
            open.extend(is_tube(id).then_some((id, run)));
        }
        let mut rows: Vec<Row> = Vec::new();
        for run in runs {
            let mut is_open = false;
            for (index, &(step, fillet, is_ball)) in run.iter().enumerate() {
                let end = run.get(index + 1).map(|next| next.0.radii);
                let has_width = |radii: DVec2| self.counts(radii.max_element());
                if !self.counts(step.length()) {
                    continue;
                } else if !has_width(step.radii) && !end.is_some_and(has_width) {
                    is_open = false;
                    continue;
                }
                match rows.last_mut().filter(|row| is_open && goes_on(&row.steps[row.steps.len() - 1], &step)) {
                    Some(row) => {
                        row.steps.push(step);
                        row.end = end;
                    }
                    None => rows.push(Row { steps: vec![step], end, is_ball, fillet }),
                }
                is_open = true;
            }
        }
        rows
    }

    fn line(&self, steps: impl Iterator<Item = Step>) -> Option<Row> {
        let steps: Vec<Step> = steps.filter(|step| self.counts(step.length())).collect();
        (!steps.is_empty()).then_some(Row { steps, end: None, is_ball: false, fillet: 0.0 })
    }

    fn web(&self, web: &Web) -> Option<WebPlan> {
        let (rig, count) = (self.planner.rig, web.ribs.len());
        let (tilde, length) = (&rig.tildes[web.tilde], |length: f64| rounded(length / self.site.size));
        let is_closed = tilde.number("closed") > 0.0 && count > 2;
        let rib = |(index, steps): (usize, &Vec<SegmentId>)| {
            // The way round a closed web is not the way back along the steps that led to its last rib.
            let [back, on] = match web.ribs.get(index + 1) {
                Some(next) => rig.steps_between(steps[0], next[0]),
                None => Default::default(),
            };
            let back = back.into_iter().map(|id| self.step(id));
            let way = back.map(|step| Step { start: step.end, end: step.start, ..step });
            let way = way.chain(on.into_iter().map(|id| self.step(id))).map(|step| Step { is_hinged: false, ..step });
            Some(RibPlan { row: self.line(steps.iter().map(|&id| self.step(id)))?, root: self.line(way) })
        };
        let ribs: Vec<RibPlan> = web.ribs.iter().enumerate().filter_map(rib).collect();
        (ribs.len() >= 2).then(|| WebPlan {
            tilde: TildeId(web.tilde.0 - self.site.tilde.0),
            ribs,
            reach: tilde.number("reach"),
            scallop: tilde.number("scallop"),
            is_closed,
            thickness: length(tilde.number("thick")),
            fillet: length(web.fusion.map_or(0.0, |fusion| fusion.1)),
            material: Material { blend: None, ..rig.materials[tilde.material.unwrap_or_default()] },
        })
    }
}

/// Whether one solid bends round the corner between two steps.
fn goes_on(before: &Step, after: &Step) -> bool {
    let cosine = before.heading().dot(after.heading());
    cosine > SHARP || (cosine > SHARPEST && rounding(before, after).0 > 0.9 * after.radii.max_element())
}
