//! Plans a whole period at once, for a tightly limited limb that runs into a dead end when it tracks step by step.
//!
//! A few poses spread over the period start alike, and are drawn to their goals and to each other in turn. Poses are
//! then put between them and the same is done again, so the limb prepares for what is to come.

use super::pose::Pose;
use super::solve::Aim;
use super::solver::{ASTRAY, Solver};
use crate::diag::Result;

/// How many steps the first, roughest plan may have. Each gets through some places where the others do not.
const ROUGHEST: [usize; 4] = [16, 8, 16, 32];
/// From this many steps on, a plan that misses is given up.
const FINE: usize = 64;

/// A pose for every moment, grown from `start`. `None` if they do not all meet their goals.
pub fn plan(solver: &Solver, start: Pose, attempt: usize) -> Result<Option<Vec<Pose>>> {
    let (timeline, steps) = (solver.timeline, solver.timeline.steps());
    let mut poses = vec![start.clone(), start];
    let mut count = ROUGHEST[attempt % ROUGHEST.len()];
    loop {
        let moments: Vec<_> = (0..=count).map(|index| &timeline.moments[index * steps / count]).collect();
        poses = (0..=count).map(|index| along(solver, &poses, index as f64 / count as f64)).collect();
        for _ in 0..(512 / count).clamp(3, 24) {
            timeline.limb.site.job.proceed()?;
            poses = (0..=count).map(|index| drawn_together(solver, &poses, index)).collect();
            moments.iter().zip(&mut poses).for_each(|(moment, pose)| solver.solve(moment, Aim::Nudge, pose));
        }
        if count >= FINE {
            for (moment, pose) in moments.iter().zip(&mut poses) {
                solver.solve(moment, Aim::Track, pose);
                if solver.error(moment, pose) > ASTRAY {
                    return Ok(None);
                }
            }
        }
        if count == steps {
            return Ok(Some(poses));
        }
        count = steps.min(2 * count);
    }
}

/// The pose a `share` of the way through evenly spaced ones.
fn along(solver: &Solver, poses: &[Pose], share: f64) -> Pose {
    let place = share * (poses.len() - 1) as f64;
    let before = (place as usize).min(poses.len() - 2);
    solver.blend(&poses[before], &poses[before + 1], place - before as f64)
}

fn drawn_together(solver: &Solver, poses: &[Pose], index: usize) -> Pose {
    let last = poses.len() - 1;
    let (before, after) = match (index % last, solver.timeline.closes()) {
        (0, true) => (last - 1, 1),
        _ => (index.saturating_sub(1), last.min(index + 1)),
    };
    solver.blend(&poses[index], &solver.blend(&poses[before], &poses[after], 0.5), 0.6)
}
