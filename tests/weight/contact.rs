//! Chains against the ground, the body and each other, in the written world.

use glam::DVec3;
use undula::Scene;

use super::{ROPE, moments, nth, said};
use crate::common::{at, scene};

/// Close points along a chain, from the marks of its `steps`.
fn points(world: &Scene, name: &str, steps: std::ops::RangeInclusive<usize>, time: f64) -> Vec<DVec3> {
    let ends: Vec<DVec3> = steps.map(|place| at(world, &nth(name, place), time)).collect();
    ends.windows(2).flat_map(|pair| (0..=8).map(|part| pair[0].lerp(pair[1], f64::from(part) / 8.0))).collect()
}

fn nearest(a: &[DVec3], b: &[DVec3]) -> f64 {
    a.iter().flat_map(|a| b.iter().map(|&b| a.distance(b))).fold(f64::MAX, f64::min)
}

#[test]
fn arms_that_wave_or_dangle_keep_out_of_each_other() {
    for dangle in ["", "~(dangle, 0.4)", "~(dangle, 0.1, 4)"] {
        let closest = |collide: &str| {
            let arm = |turn: &str, phase| format!("[ {turn} | {dangle} ~(wave001, 12, 3, phase={phase}) Rope(12, 3) ]");
            let arms = [arm("-(90) f(0.25) +(90)", 0.0), arm("+(90) f(0.25) -(90) ^(1)", 0.5)].concat();
            let text = format!("axiom: !(0.2) {collide} {arms}\n{ROPE}");
            assert_eq!(said(&text), "");
            let world = scene(&text);
            let apart = |time| nearest(&points(&world, "m", 1..=12, time), &points(&world, "m", 13..=24, time));
            moments(90, 3.0).map(apart).fold(f64::MAX, f64::min)
        };
        let (free, kept) = (closest(""), closest("~(collide)"));
        assert!(free < 0.1 && (0.18..0.22).contains(&kept), "{dangle}: {free} and then {kept}");
    }
}

#[test]
fn a_rope_comes_to_lie_on_the_ground() {
    for turn in ["-(90)", "-(150)", "|"] {
        let text = format!("ground: 0\naxiom: f(1) {turn} !(0.1) ~(collide) ~(dangle, 0) Rope(30, 3)\n{ROPE}");
        // One that is drawn straight into the ground falls in a heap, which goes on shifting.
        assert!(turn == "|" || said(&text).is_empty(), "{}", said(&text));
        let world = scene(&text);
        assert!(points(&world, "m", 1..=30, 0.0).iter().all(|point| point.y > 0.04));
        assert!(points(&world, "m", 15..=30, 0.0).iter().all(|point| point.y < 0.06));
        assert_eq!(at(&world, "m_30", 0.3), at(&world, "m_30", 0.6));
    }
}

#[test]
fn a_chain_drapes_over_the_body_wherever_that_is_drawn() {
    let (ball, chain) = ("[ f(-0.5) o(ball) !(1) F(1) ]", "[ f(0.8) +(90) f(0.1) |  !(0.1) ~(dangle, 0) Rope(20, 2) ]");
    for axiom in [format!("~(collide) {ball} {chain}"), format!("{ball} ~(collide) {chain}")] {
        let closest = nearest(&points(&scene(&format!("axiom: {axiom}\n{ROPE}")), "m", 1..=20, 0.0), &[DVec3::ZERO]);
        assert!((closest - 0.55).abs() < 0.01, "{closest}");
    }
}

#[test]
fn what_touches_nothing_moves_as_it_did() {
    let [plain, kept] = ["", "~(collide)"].map(|collide| {
        scene(&format!(
            "axiom: !(0.4) F {collide} [ +(60) Arm ] [ -(60) Arm ]\nArm => ~(wave100, 8, 2) Rope(10, 3)\n{ROPE}"
        ))
    });
    assert!(moments(7, 2.0).all(|time| at(&plain, "m_20", time) == at(&kept, "m_20", time)));
}

/// A walker on hills, with a tail of 3.
fn lizard(ground: &str, tail: &str) -> String {
    format!(
        "ground: {ground}\naxiom: ~(walk, 3 * sin(36 * t), 3 * cos(36 * t), 10) &(90) !(0.3) Pair F(0.6) F(0.5) Pair !(0.12) {tail} Rope(12, 3)
Pair => [ +(90) Leg ] [ -(90) Leg ]\nLeg => f(0.15) !(0.08) ~(leg) F(0.4) &(75) F(0.5)\n{ROPE}"
    )
}

#[test]
fn a_walkers_tail_keeps_above_the_ground_with_no_word() {
    let height = |point: DVec3| 0.45 * (55.0 * point.x).to_radians().cos() * (50.0 * point.z).to_radians().sin();
    for tail in ["", "~(wave001, 10, 2, carry=0.4)", "~(dangle, 0.05)", "&(40)"] {
        let world = scene(&lizard("0.45 * cos(55 * x) * sin(50 * z)", tail));
        let all = moments(200, 10.0).flat_map(|time| points(&world, "m", 1..=12, time));
        let lowest = all.map(|point| point.y - height(point) - 0.06).fold(f64::MAX, f64::min);
        assert!(lowest.abs() < 0.03, "with `{tail}` it is {lowest} above the ground");
    }
}

#[test]
fn a_tail_that_stays_clear_is_left_as_it_is_drawn() {
    let world = scene(&lizard("0", ""));
    for time in moments(9, 10.0) {
        let [first, middle, last] = ["m", "m_6", "m_11"].map(|mark| at(&world, mark, time));
        assert!(first.midpoint(last).distance(middle) < 1e-5);
    }
}

#[test]
fn a_chain_on_a_snake_lies_on_the_level_ground() {
    let body = "&(90) !(0.2) F [ ^(60) !(0.05) ~(dangle, 0.1, 10) Rope(8, 2) ] F F";
    let world = scene(&format!("axiom: ~(slither, 3 * sin(45 * t), 3 * cos(45 * t), 8) {body}\n{ROPE}"));
    let lowest = moments(40, 8.0).flat_map(|time| points(&world, "m", 1..=8, time)).map(|point| point.y);
    assert!(lowest.fold(f64::MAX, f64::min) > 0.0);
}
