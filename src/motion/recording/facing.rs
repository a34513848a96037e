//! Which way a frame faces, and which way a person does when only places were recorded.

use std::f64::consts::{PI, TAU};

use glam::{DAffine3, DQuat, DVec3};

use super::Track;

/// Seconds between two estimates.
const STEP: f64 = 0.1;

/// How many headings are tried.
const HEADINGS: usize = 72;

/// Seconds over which travel is measured: one stride, so that its sway cancels.
const STRIDE: f64 = 1.0;

/// What it costs to turn one radian in one step, against a step of walking sideways.
const STIFFNESS: f64 = 8.0;

/// Metres in a second below which a person is not going anywhere.
const STANDING: f64 = 0.15;
/// Metres below the head from which a hand hangs.
const HANGING: f64 = 0.5;
/// The most metres that count against a hand for being across the body or behind it.
const ODDEST_REACH: f64 = 0.3;

/// The turn about Y that is left once a frame is stood upright. It holds for a frame that looks straight down.
pub fn heading(frame: DAffine3) -> f64 {
    let (x, z) = (frame.x_axis.normalize_or_zero(), frame.z_axis.normalize_or_zero());
    libm::atan2(z.x - x.z, x.x + z.z)
}

/// The likeliest course of headings, by dynamic programming. People walk forwards, and less often backwards or
/// sideways; they keep each hand to its own side or before them; and they do not turn without a reason.
pub(super) fn infer(head: &Track, [right, left]: &[Track; 2], end: f64) -> Vec<(f64, DQuat)> {
    let angle = |heading: usize| TAU * heading as f64 / HEADINGS as f64;
    let unturn: [DQuat; HEADINGS] = std::array::from_fn(|heading| DQuat::from_rotation_y(-angle(heading)));
    let turning: [f64; HEADINGS] = std::array::from_fn(|by| {
        let radians = PI - (angle(by) - PI).abs();
        0.5 * radians + STIFFNESS * radians * radians
    });

    let mut costs = [0.0; HEADINGS];
    let mut choices: Vec<[u8; HEADINGS]> = Vec::new();
    for step in 0..=(end / STEP).ceil() as usize {
        let time = step as f64 * STEP;
        let (from, to) = ((time - STRIDE / 2.0).max(0.0), (time + STRIDE / 2.0).min(end));
        let velocity = (head.place(to) - head.place(from)) / (to - from).max(STEP);
        let [right, left] =
            [right, left].map(|hand| (!hand.places.is_empty()).then(|| hand.place(time) - head.place(time)));
        let (before, mut choice) = (costs, [0; HEADINGS]);
        for heading in 0..HEADINGS {
            let via = |last: usize| before[last] + turning[last.abs_diff(heading)];
            let last = (0..HEADINGS).min_by(|&a, &b| via(a).total_cmp(&via(b))).unwrap_or(heading);
            // Where nothing tells, the face is towards +Z.
            let habit = 0.002 * (1.0 - libm::cos(angle(heading)));
            let odd = |reach: Option<DVec3>, flip| reach.map_or(0.0, |reach| odd_reach(unturn[heading] * reach * flip));
            let hands = odd(right, DVec3::ONE) + odd(left, DVec3::new(-1.0, 1.0, 1.0));
            costs[heading] = via(last) + habit + odd_travel(unturn[heading] * velocity) + hands;
            choice[heading] = last as u8;
        }
        choices.push(choice);
    }

    let mut heading = (0..HEADINGS).min_by(|&a, &b| costs[a].total_cmp(&costs[b])).unwrap_or(0);
    let mut ways = vec![DVec3::ZERO; choices.len()];
    for (way, choice) in ways.iter_mut().zip(&choices).rev() {
        *way = unturn[heading].inverse() * DVec3::Z;
        heading = choice[heading].into();
    }
    let turn = |step: usize| {
        let way: DVec3 = ways[step.saturating_sub(2)..ways.len().min(step + 3)].iter().sum();
        (step as f64 * STEP, DQuat::from_rotation_y(libm::atan2(way.x, way.z)))
    };
    (0..ways.len()).map(turn).collect()
}

/// How unusual it is to go at `velocity`, as the body sees it.
fn odd_travel(velocity: DVec3) -> f64 {
    let speed = velocity.with_y(0.0).length();
    let way = velocity.with_y(0.0).normalize_or_zero();
    (speed - STANDING).clamp(0.0, 1.0) * (2.0 * way.x * way.x + 0.3 * (1.0 - way.z))
}

/// How unusual it is to have the right hand at `reach` from the head, as the body sees it.
fn odd_reach(reach: DVec3) -> f64 {
    // A raised hand may cross the body, but one that hangs stays beside it.
    let inmost = if reach.y < -HANGING { -0.12 } else { 0.1 };
    let (across, behind) = ((reach.x - inmost).clamp(0.0, ODDEST_REACH), (-reach.z - 0.2).clamp(0.0, ODDEST_REACH));
    6.0 * across + 4.0 * behind
}
