//! How much each bone carries as one piece: the volume of its steps, and of the webs on them.

use glam::DVec3;

use crate::language::rig::{JointId, Rig, Segment, SegmentId, Web};
use crate::motion::Site;

/// The thickness at which a web with none is weighed, as a share of its ribs' length.
const SHEET: f64 = 0.01;

/// Mass and its first two moments about some point.
#[derive(Clone, Copy, Default)]
pub struct MassMoments {
    pub mass: f64,
    first: DVec3,
    second: f64,
}

impl MassMoments {
    /// Adds a `mass` at `place`, which is spread about there by the mean square distance `spread`.
    pub fn add(&mut self, mass: f64, place: DVec3, spread: f64) {
        self.mass += mass;
        self.first += place * mass;
        self.second += mass * (place.length_squared() + spread);
    }

    pub fn center(&self) -> DVec3 {
        self.first / self.mass
    }

    /// About its centre. It is taken to be the same about every axis, and is exact across a thin rod.
    pub fn inertia(&self) -> f64 {
        (self.second - self.first.dot(self.center())).max(0.0)
    }
}

/// Hands each piece of mass below a tilde to `add`, with its joint, its place at rest and its spread.
pub fn weigh(site: &Site, mut add: impl FnMut(JointId, f64, DVec3, f64)) {
    let rig = site.rig;
    let mut put = |step: &Segment, mass: f64| {
        let spread = step.start.distance_squared(step.end) / 12.0 + step.radii().length_squared() / 8.0;
        add(step.joint, mass, step.start.midpoint(step.end), spread);
    };
    let steps = rig.segments_below(site.id);
    steps.iter().for_each(|step| put(step, step.volume()));

    let own = rig.first_step(site.id)..SegmentId(rig.first_step(site.id).0 + steps.len() as u32);
    let mut near = rig.tildes_above(site.tilde.hub).chain(rig.tildes_below(site.id));
    if !near.any(|id| rig.tildes[id].material.is_some()) {
        return;
    }
    for web in &rig.anatomy.webs {
        let ribs = web.ribs.iter().enumerate();
        for (rib, _) in ribs.filter(|(_, steps)| steps[0] < own.end && own.start <= steps[steps.len() - 1]) {
            weigh_web(rig, web, rib, |step, mass| {
                if own.contains(&step) {
                    put(&rig.segments[step], mass);
                }
            });
        }
    }
}

/// Each step of a rib carries the membrane half way to the ribs on either side.
fn weigh_web(rig: &Rig, web: &Web, rib: usize, mut add: impl FnMut(SegmentId, f64)) {
    let (tilde, count) = (&rig.tildes[web.tilde], web.ribs.len());
    let length = |rib: usize| web.ribs[rib].iter().map(|&step| rig.segments[step].length()).sum::<f64>();
    let (own, closed) = (length(rib), tilde.number("closed") > 0.0 && count > 2);
    let thick = Some(tilde.number("thick")).filter(|&thick| thick > 0.0).unwrap_or(SHEET * own);
    let sides = [
        (rib > 0 || closed).then(|| (rib + count - 1) % count),
        (rib + 1 < count || closed).then(|| (rib + 1) % count),
    ];
    for side in sides.into_iter().flatten() {
        let (scale, mut passed) = (length(side) / own, 0.0);
        let (mut others, mut other_passed) = (&web.ribs[side][..], 0.0);
        for &id in &web.ribs[rib] {
            let step = &rig.segments[id];
            let covered = (tilde.number("reach") * own - passed).clamp(0.0, step.length());
            let across = (passed + covered / 2.0) * scale;
            while others.len() > 1 && other_passed + rig.segments[others[0]].length() < across {
                (others, other_passed) = (&others[1..], other_passed + rig.segments[others[0]].length());
            }
            let other = &rig.segments[others[0]];
            let gap = other.start.move_towards(other.end, across - other_passed)
                - step.start.move_towards(step.end, covered / 2.0);
            add(id, thick * covered * gap.cross(step.rotation * DVec3::Y).length() / 2.0);
            passed += step.length();
        }
    }
}
