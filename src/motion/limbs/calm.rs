//! Takes the jolts out of a course.

use super::course::Course;
use super::keys::{self, Key};
use super::solve::Aim;
use crate::diag::Result;

/// A goal that changes by more than this in one step has jumped, and the limb jumps with it.
const JUMP: f64 = 0.2;
/// How many steps to each side of a jolt take a share of it, and in how many passes.
const SPREAD: usize = 14;
const PASSES: usize = 60;

/// From 0 to 1, with no speed at either end.
pub fn ease(share: f64) -> f64 {
    share * share * (3.0 - 2.0 * share)
}

fn change(course: &Course, step: usize) -> f64 {
    course.solver.timeline.change(&course.moments()[step], &course.moments()[step + 1])
}

/// By how many radians a joint turns further in one step than the goal's motion explains.
pub fn jolt(course: &Course, step: usize) -> f64 {
    let change = change(course, step);
    // As a limb straightens, its joints turn by the square root of the goal's step.
    let explained = 0.12 + if course.solver.method().is_direct() { 3.0 } else { 1.5 } * change.sqrt();
    if change > JUMP { 0.0 } else { (course.poses[step].apart(&course.poses[step + 1]) - explained).max(0.0) }
}

pub fn calm(course: &mut Course) -> Result<()> {
    let steps = course.swept.len();
    if course.closed {
        course.poses[steps] = course.poses[0].clone();
    }
    let jolts = |course: &Course| (0..steps).filter(|&step| jolt(course, step) > 0.0).collect::<Vec<_>>();
    if !course.solver.method().is_direct() {
        smooth(course, &(0..steps).collect::<Vec<_>>(), 2)?;
        let mut near: Vec<usize> = jolts(course).into_iter().flat_map(|step| around(course, step, SPREAD)).collect();
        near.sort_unstable();
        near.dedup();
        smooth(course, &near, PASSES)?;
    }
    for step in jolts(course) {
        if !course.swept[step] && is_broken(course, step) {
            sweep(course, step);
        }
    }
    Ok(())
}

/// The places of up to `count` poses on each side of a step, in order. They stop at a jump of the goal.
fn around(course: &Course, step: usize, count: usize) -> Vec<usize> {
    let steps = course.swept.len();
    let joins = |step: usize| change(course, step) <= JUMP;
    let back = |&place: &usize| {
        Some((place + steps - 1) % steps).filter(|&before| (place > 0 || course.closed) && joins(before))
    };
    let wrap = |place: usize| if course.closed { place % steps } else { place };
    let forth = |&place: &usize| (place < steps && joins(place)).then(|| wrap(place + 1));
    let mut places: Vec<usize> = std::iter::successors(Some(step), back).take(count).collect();
    places.reverse();
    places.extend(std::iter::successors(Some(wrap(step + 1)), forth).take(count));
    places
}

/// Draws each of these poses towards its neighbours and puts it back on its goal, so that a limb with joints to spare
/// makes a sudden change gradually.
fn smooth(course: &mut Course, places: &[usize], passes: usize) -> Result<()> {
    let (steps, moments) = (course.swept.len(), course.moments());
    let before = |place: usize| (place + steps - 1) % steps;
    let is_inner = |&place: &usize| {
        place < steps
            && (place > 0 || course.closed)
            && change(course, place).max(change(course, before(place))) <= JUMP
    };
    let with_miss = |place: usize| (place, course.solver.excess(&moments[place], &course.poses[place]));
    let inner: Vec<(usize, f64)> = places.iter().copied().filter(is_inner).map(with_miss).collect();
    for _ in 0..passes {
        course.solver.timeline.limb.site.job.proceed()?;
        let smoothed = |&(place, allowance): &(usize, f64)| {
            let [before, after] =
                [before(place), place + 1].map(|other| course.poses[other].carried(&moments[other], &moments[place]));
            let mut pose = course.poses[place].lerp(&before.lerp(&after, 0.5), 0.6);
            course.solver.solve(&moments[place], Aim::Hold { allowance }, &mut pose);
            let holds = course.solver.excess(&moments[place], &pose) < 1.1 * allowance + super::course::MISSED / 2.0;
            holds.then_some((place, pose))
        };
        for (place, pose) in inner.iter().filter_map(smoothed).collect::<Vec<_>>() {
            course.poses[place] = pose;
        }
        if course.closed {
            course.poses[steps] = course.poses[0].clone();
        }
    }
    Ok(())
}

/// Whether the limb would have to jump within a step to stay on a goal that does not.
fn is_broken(course: &Course, step: usize) -> bool {
    let (solver, timeline) = (&course.solver, course.solver.timeline);
    let mut ends = [step, step + 1].map(|place| Key::of(course, place));
    for _ in 0..5 {
        let middle = keys::between(solver, &ends[0], &ends[1], 0.5);
        if middle.miss > ends[0].miss.max(ends[1].miss) + 0.002 {
            return true;
        }
        let calmer = usize::from(middle.pose.apart(&ends[0].pose) > middle.pose.apart(&ends[1].pose));
        ends[calmer] = middle;
    }
    let [from, to] = ends;
    let change = timeline.change(&timeline.at(from.cycle), &timeline.at(to.cycle));
    from.miss.min(to.miss) > 0.002 || from.pose.apart(&to.pose) > 0.2 + 4.0 * change.sqrt()
}

/// Swings the limb calmly from before a step to after it, off its goal.
fn sweep(course: &mut Course, step: usize) {
    let (steps, turn) = (course.swept.len(), course.poses[step].apart(&course.poses[step + 1]));
    let places = around(course, step, 2 + (4.0 * turn) as usize);
    let last = places.len() - 1;
    let (from, to) = (course.poses[places[0]].clone(), course.poses[places[last]].clone());
    for (index, &place) in places.iter().enumerate().take(last) {
        course.poses[place] = course.solver.blend(&from, &to, ease(index as f64 / last as f64));
        course.swept[place] = true;
    }
    if course.closed {
        course.poses[steps] = course.poses[0].clone();
    }
}
