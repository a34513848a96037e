//! Times every solver on a chain of 20 hinges, and prints the table in `docs/limbs.md`: `cargo bench --bench solvers`.
//!
//! With `-- --goals` it prints the random goals instead, one `x y z` to a line, for other programs to solve.

use std::hint::black_box;
use std::time::Instant;

use glam::{DQuat, DVec3};
use undula::ik::gradient::Comfort;
use undula::ik::{Chain, Effort, Joint, Link, Report, ccd, fabrik, gradient, jacobian};
use undula::space::Frame;

const SEGMENTS: usize = 20;
const LIMIT: f64 = std::f64::consts::FRAC_PI_3;
const GOALS: usize = 1000;
/// A solve must end within this share of the chain's length.
const TOLERANCE: f64 = 1e-3;
const EFFORT: Effort = Effort { tolerance: TOLERANCE, iterations: 2000, restarts: 40 };

type Solve = fn(&Chain, Frame, &mut [DQuat]) -> Report;

const PLACING: [(&str, Solve); 4] = [
    ("`jacobian`, `auto`", |chain, goal, pose| jacobian::solve(chain, goal.origin, EFFORT, pose)),
    ("`fabrik`", |chain, goal, pose| fabrik::solve(chain, goal.origin, EFFORT, pose)),
    ("`ccd`", |chain, goal, pose| ccd::solve(chain, goal.origin, ccd::DAMPING, EFFORT, pose)),
    ("`gradient`", |chain, goal, pose| gradient::solve(chain, goal, &Comfort::default(), EFFORT, pose)),
];

const TURNING: [(&str, Solve); 2] = [
    ("`jacobian`, `auto`", |chain, goal, pose| jacobian::solve_pose(chain, goal, EFFORT, pose)),
    ("`gradient`", |chain, goal, pose| {
        gradient::solve(chain, goal, &Comfort { rotation: 1.0, ..Comfort::default() }, EFFORT, pose)
    }),
];

/// Numbers from -1 to 1, by the Park–Miller generator, which is exact in any language's doubles.
fn numbers() -> impl FnMut() -> f64 {
    let mut state = 1u64;
    move || {
        state = state * 48_271 % 2_147_483_647;
        2.0 * state as f64 / 2_147_483_647.0 - 1.0
    }
}

fn axes() -> impl Iterator<Item = DVec3> {
    DVec3::AXES.into_iter().cycle().take(SEGMENTS)
}

/// The tips of random legal poses, each scaled down by `ease` first.
fn tips(chain: &Chain, ease: impl Fn(&[f64]) -> f64) -> Vec<Frame> {
    let mut number = numbers();
    let mut tip = || {
        let angles: Vec<f64> = axes().map(|_| LIMIT * number()).collect();
        posed(chain, &angles, ease(&angles))
    };
    (0..GOALS).map(|_| tip()).collect()
}

fn posed(chain: &Chain, angles: &[f64], share: f64) -> Frame {
    chain.end(&axes().zip(angles).map(|(axis, angle)| DQuat::from_axis_angle(axis, share * angle)).collect::<Vec<_>>())
}

/// The share of these angles that leaves the tip at 99% of full reach.
fn nearly_straight(chain: &Chain, angles: &[f64]) -> f64 {
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..40 {
        let middle = (low + high) / 2.0;
        *if posed(chain, angles, middle).origin.length() > 0.99 * chain.length() { &mut low } else { &mut high } =
            middle;
    }
    low
}

/// The least of five timings, in seconds. Batches are short, so that some timing escapes other programs.
fn quickest(chain: &Chain, batch: &[Frame], solve: Solve) -> f64 {
    let timed = |_| {
        let start = Instant::now();
        batch.iter().for_each(|&goal| _ = black_box(solve(chain, black_box(goal), &mut chain.rest())));
        start.elapsed().as_secs_f64()
    };
    (0..5).map(timed).fold(f64::INFINITY, f64::min)
}

/// Prints a row for each solver. `solved` judges the tip against its goal.
fn rows(title: &str, chain: &Chain, goals: &[Frame], solvers: &[(&str, Solve)], solved: impl Fn(Frame, Frame) -> bool) {
    for (index, (name, solve)) in solvers.iter().enumerate() {
        let (mut good, mut iterations) = (0, 0);
        for &goal in goals {
            let mut pose = chain.rest();
            iterations += solve(chain, goal, &mut pose).iterations;
            let legal = axes().zip(&pose).all(|(axis, turn)| {
                turn.xyz().cross(axis).length() < 1e-9 && turn.angle_between(DQuat::IDENTITY) < LIMIT + 1e-6
            });
            good += usize::from(legal && solved(chain.end(&pose), goal));
        }
        let time: f64 = goals.chunks(10).map(|batch| quickest(chain, batch, *solve)).sum();
        let each = |total: f64| total / goals.len() as f64;
        let title = if index == 0 { title } else { "" };
        let (good, iterations, time) = (each(100.0 * good as f64), each(iterations as f64), each(1e6 * time));
        println!("| {title} | {name} | {good:.1}% | {iterations:.1} | {time:.1} |");
    }
}

fn main() {
    let links = Link::row(1.0, axes().map(|axis| Joint::hinge(axis, -LIMIT, LIMIT)));
    let chain = Chain::new(&links, 1.0);
    let (length, random) = (chain.length(), tips(&chain, |_| 1.0));
    if std::env::args().any(|arg| arg == "--goals") {
        return random.iter().for_each(|Frame { origin, .. }| println!("{} {} {}", origin.x, origin.y, origin.z));
    }
    let at = |origin| Frame { origin, rotation: DQuat::IDENTITY };
    let on_axis: Vec<Frame> = (0..GOALS).map(|index| at(DVec3::Y * length * index as f64 / GOALS as f64)).collect();
    let taut = tips(&chain, |angles| nearly_straight(&chain, angles));
    // The nearest that a stricter solve gets to each of these stands for the least miss.
    let beyond: Vec<Frame> = random.iter().map(|goal| at(goal.origin.normalize() * 1.5 * length)).collect();
    let least = |goal: Frame| {
        let effort = Effort { tolerance: TOLERANCE / 100.0, ..EFFORT };
        jacobian::solve(&chain, goal.origin, effort, &mut chain.rest()).miss
    };

    let near = |tip: Frame, goal: Frame| tip.origin.distance(goal.origin) <= TOLERANCE * length;
    println!("| goals | solver | solved | iterations | µs per solve |\n|---|---|--:|--:|--:|");
    rows("random", &chain, &random, &PLACING, near);
    rows("on the chain's axis", &chain, &on_axis, &PLACING, near);
    rows("at 99% of full reach", &chain, &taut, &PLACING, near);
    rows("out of reach", &chain, &beyond, &PLACING, |tip, goal| {
        tip.origin.distance(goal.origin) <= least(goal) + TOLERANCE * length
    });
    rows("random, with orientation", &chain, &random, &TURNING, |tip, goal| {
        near(tip, goal) && tip.rotation.angle_between(goal.rotation) <= 1f64.to_radians()
    });
}
