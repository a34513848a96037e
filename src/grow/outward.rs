//! Stages for a model that has no iterations: it grows outwards from its root.

use super::stage::{Pose, Stage, Step};
use crate::rig::Footprint;

/// How many stages follow the first, which is empty.
pub const STAGES: usize = 10;

/// The share of the whole time that each part takes to reach its size.
const RIPENING: f64 = 0.4;

/// Runs along the trail with a value that branches save, and gives it at each module and at the end.
pub fn carry<T: Copy>(trail: &[Footprint], mut value: T, moved: impl Fn(T, usize) -> T) -> Vec<T> {
    let (mut values, mut saved) = (vec![value], Vec::new());
    for (module, pair) in trail.windows(2).enumerate() {
        let depth = pair[1].depth as usize;
        value = saved.get(depth).copied().unwrap_or_else(|| moved(value, module));
        saved.resize(depth, values[module]);
        values.push(value);
    }
    values
}

/// The stages that lead up to `grown`, which is the last of them.
pub fn stages(grown: &Stage, trail: &[Footprint]) -> Vec<Stage> {
    let stride = |module: usize| trail[module + 1].position.as_dvec3() - trail[module].position.as_dvec3();
    let distances = carry(trail, 0.0, |distance, module| distance + stride(module).length());
    let movers = (0..trail.len() - 1).filter(|&module| distances[module + 1] > distances[module]);
    let furthest = movers.map(|module| distances[module]).fold(0.0, f64::max);
    let stage = |index: usize| {
        let time = index as f64 / STAGES as f64;
        let size = |module: usize| {
            let birth = if furthest > 0.0 { (1.0 - RIPENING) * (distances[module] / furthest).min(1.0) } else { 0.0 };
            let ripe = if furthest > 0.0 { birth + RIPENING } else { 1.0 };
            if index == STAGES { 1.0 } else { ((time - birth) / (ripe - birth)).clamp(0.0, 1.0) }
        };
        let places = carry(trail, trail[0].position.as_dvec3(), |place, module| place + stride(module) * size(module));
        let step = |&Step { pose, module, .. }: &Step| {
            let (start, size) = (places[module as usize], size(module as usize));
            let young = Pose { ends: [start, start + pose.along() * size], width: pose.width * size, ..pose };
            Step { pose: if index == STAGES { pose } else { young }, module, was: None }
        };
        Stage {
            steps: grown.steps.iter().map(step).collect(),
            outlines: grown.outlines.clone(),
            places: places.iter().map(|place| place.as_vec3()).collect(),
            origins: Vec::new(),
        }
    };
    let mut stages: Vec<Stage> = (0..=STAGES).map(stage).collect();
    for index in 1..=STAGES {
        let [before, stage] = stages.get_disjoint_mut([index - 1, index]).expect("both are stages");
        for ((step, old), was) in stage.steps.iter_mut().zip(&before.steps).zip(0..) {
            step.was = (old.pose.width > 0.0 || old.pose.ends[0] != old.pose.ends[1]).then_some(was);
        }
        for (outline, was) in stage.outlines.iter_mut().zip(0..) {
            let place = |corner: &u32| before.places[*corner as usize];
            outline.was =
                outline.corners.iter().any(|corner| place(corner) != place(&outline.corners[0])).then_some(was);
        }
    }
    stages
}
