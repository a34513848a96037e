//! Tells the user by how much a limb misses its goal.

use super::method::{Method, uses};
use super::trajectory::Trajectory;
use crate::base::diag::Diagnostic;
use crate::motion::clocks::seconds;

/// The shares of its length within which a written tip stays on a still goal, and on a moving one.
pub const ON_STILL_GOAL: f64 = 0.001;
pub const ON_MOVING_GOAL: f64 = 0.005;

pub fn report(trajectory: &Trajectory) {
    let (solver, problem, limb) = (&trajectory.solver, trajectory.problem, &trajectory.problem.limb);
    let site = problem.site;
    if let Method::Look { .. } = limb.method {
        return;
    }
    // For each end, the worst miss and its step.
    let mut worst = vec![(0.0, 0); limb.ends.len()];
    for (step, (moment, pose)) in problem.moments.iter().zip(&trajectory.poses).enumerate() {
        // What `soften` takes off a goal within reach was asked for.
        if uses(site.tilde, "soften") && solver.beyond(moment) == 0.0 && solver.excess(moment, pose) < ON_STILL_GOAL {
            continue;
        }
        for ((tip, goal), worst) in solver.tips(moment, pose).iter().zip(&moment.goals).zip(&mut worst) {
            let miss = tip.origin.distance(goal.target.origin);
            if miss > worst.0 {
                *worst = (miss, step);
            }
        }
    }
    let moving = problem.steps() > 0;
    for ((end, length), (miss, step)) in limb.ends.iter().zip(&problem.lengths).zip(worst) {
        if miss <= length * if moving { ON_MOVING_GOAL / 2.0 } else { ON_STILL_GOAL } {
            continue;
        }
        let goal = end.goal.map_or("its pin".into(), |mark| format!("`{}`", site.rig.marks[mark].name));
        let (up_to, when) = if moving {
            ("up to ", format!(", at {}", seconds(problem.seconds(problem.cycle(step)))))
        } else {
            ("", String::new())
        };
        let share =
            if *length > 0.0 { format!(" ({:.1}% of its length)", 100.0 * miss / length) } else { String::new() };
        let message = format!("this chain falls short of {goal} by {up_to}{}{share}{when}", significant(miss));
        let remark = if solver.beyond(&problem.moments[step]) > 0.0 {
            Diagnostic::warning(message)
                .hint("the goal is out of reach: bring it nearer, lengthen the chain, or add `root=free`")
        } else if limb.method.compromises() {
            Diagnostic::note(message).hint("raise `distance` against the other weights to hold on more tightly")
        } else if trajectory.swept.get(step) == Some(&true) {
            Diagnostic::warning(message)
                .hint("it lets go to swing round, since it cannot follow the goal without a jump")
        } else {
            Diagnostic::warning(message)
                .hint("no pose was found that gets there: move the goal, or loosen the joints' limits")
        };
        site.job.remark(remark.at(site.rig.tildes[end.tilde].span));
    }
}

/// A positive number to four figures or so.
fn significant(number: f64) -> String {
    format!("{number:.*}", (3.0 - libm::log10(number).floor()).clamp(0.0, 12.0) as usize)
}
