//! Fused limbs that are drawn folded.

use glam::DVec3;
use proptest::prelude::*;

use super::assert_near;
use super::solid::{Solid, moving, solid};
use crate::common::seeded;

const TRUNK: &str = "axiom: ~(fuse, 0.07) [ f(-1) !(0.6) F(3) ]";
const HIP: DVec3 = DVec3::new(0.3, 0.0, 0.0);

/// A turn to the left that has opened to `open` degrees after a quarter of the loop.
fn fold(drawn: f64, open: f64) -> String {
    format!("+({drawn}) ~(swing001, {}, 2, phase={})", (drawn - open).abs(), if drawn > open { 0.5 } else { 0.0 })
}

/// The two ends of a bone that leaves `start`, so many degrees to the left of +X.
fn bone(start: DVec3, degrees: f64, length: f64) -> [DVec3; 2] {
    [start, start + length * DVec3::X.rotate_z(degrees.to_radians())]
}

/// How far the middle of any edge beyond the hip's fillet is from the `bones`. A sheet or a strap is far from all.
fn furthest(solid: &Solid, bones: &[[DVec3; 2]]) -> f64 {
    let from = |point: DVec3, [start, end]: [DVec3; 2]| {
        point
            .distance(start.lerp(end, ((point - start).dot(end - start) / start.distance_squared(end)).clamp(0.0, 1.0)))
    };
    let middles = solid.edges().map(|([a, b], _)| solid.points[a].midpoint(solid.points[b]));
    let nearest = |point: DVec3| bones.iter().map(|&bone| from(point, bone)).fold(f64::MAX, f64::min);
    middles.filter(|point| point.x > HIP.x + 0.2).map(nearest).fold(0.0, f64::max)
}

fn assert_one_skin(solid: &Solid, text: &str) {
    assert!(solid.is_closed_manifold() && solid.pieces() == 1 && solid.handles() == 0, "{text}");
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded(8) })]

    #[test]
    fn a_folded_leg_opens_as_a_leg(
        (hip, knee, ankle) in (20.0..85.0_f64, 110.0..175.0_f64, 110.0..175.0_f64),
        (width, length) in (0.12..0.24_f64, 0.5..0.8_f64),
    ) {
        let leg = |[hip, knee, ankle]: [String; 3]| format!(
            "{TRUNK} -(90) f(0.3) {hip} !({width}) F({length}) {knee} ?(0.7) F({length}) {ankle} ?(0.6) F(0.3)
    !(0.03) [ +(22) F(0.25) ] [ F(0.25) ] [ -(22) F(0.25) ]"
        );
        let text = leg([fold(hip, 0.0), fold(-knee, -30.0), fold(ankle, 30.0)]);
        let (rest, poses) = moving(&text, 4);
        assert_one_skin(&rest, &text);

        let bones = |[hip, knee, ankle]: [f64; 3]| {
            let thigh = bone(HIP, hip, length);
            let shin = bone(thigh[1], hip - knee, length);
            let foot = bone(shin[1], hip - knee + ankle, 0.3);
            let toes = [-22.0, 0.0, 22.0].map(|spread| bone(foot[1], hip - knee + ankle + spread, 0.25));
            [[thigh, shin, foot], toes].concat()
        };
        for (solid, angles) in [(&rest, [hip, knee, ankle]), (&poses[1], [0.0, 30.0, 30.0])] {
            let radii = furthest(solid, &bones(angles)) / (width / 2.0);
            prop_assert!(radii < 1.35, "the skin is {radii} radii from the bones in {text}");
        }
        let drawn_open = solid(&leg(["", "-(30)", "+(30)"].map(String::from)));
        let trunk = solid(TRUNK).volume();
        assert_near((poses[1].volume() - trunk) / (drawn_open.volume() - trunk), 1.0, 0.2);
    }
}

#[test]
fn fingers_that_lie_along_the_arm_open_as_a_hand() {
    let fingers = "!(0.035) [ +(12) F ] [ F ] [ -(12) F ]";
    let text = format!("{TRUNK} -(90) f(0.3) !(0.08) F(1.5) {} {fingers}", fold(160.0, 40.0));
    let (rest, poses) = moving(&text, 4);
    assert_one_skin(&rest, &text);
    let arm = bone(HIP, 0.0, 1.5);
    let bones = [[arm].as_slice(), &[28.0, 40.0, 52.0].map(|angle| bone(arm[1], angle, 1.0))].concat();
    assert!(furthest(&poses[1], &bones) < 0.06, "{}", furthest(&poses[1], &bones));
}

#[test]
fn a_foot_does_not_melt_into_what_only_its_opened_leg_would_touch() {
    let toes = "[ +(22) F(0.2) ] [ -(22) F(0.2) ]";
    let post = "[ -(90) +(45) F(1.414) -(45) F(0.707) -(90) F(0.6) ]";
    let text = format!("axiom: ~(fuse, 0.05) !(0.1) {post} -(90) F {} F {toes}", fold(160.0, 100.0));
    assert_one_skin(&solid(&text), &text);
}

#[test]
fn a_leg_may_turn_right_back_and_an_umbrella_stays_as_drawn() {
    for turn in ["+(180)", "&(180)", "|"] {
        let text = format!("axiom: ~(fuse, 0.05) !(0.2) F {turn} ~(swing, 20, 2) F(2)");
        let solid = solid(&text);
        assert_one_skin(&solid, &text);
        assert_near(solid.reach(DVec3::NEG_Y), 1.1, 0.01);
    }
    let [moved, still] = ["~(swing, 9, 2)", ""].map(|tilde| {
        solid(&format!("axiom: ~(fuse, 0.05) !(0.1) F {tilde} A\nA : for i in 1..4 => [ /(90 * i) &(140) F(0.6) ]"))
    });
    assert_near(moved.volume() / still.volume(), 1.0, 0.02);
}

#[test]
fn toes_that_turn_far_on_their_foot_keep_their_girth() {
    let toes = "!(0.05) [ +(25) F(0.3) ] [ F(0.3) ] [ -(25) F(0.3) ]";
    let (_, poses) = moving(&format!("axiom: ~(fuse, 0.05) !(0.1) F ~(swing010, 150, 2) {toes}"), 4);
    let near = poses[1].points.iter().filter(|point| (0.9..1.05).contains(&point.y));
    let waist = near.map(|point| point.with_y(0.0).length()).fold(f64::MAX, f64::min);
    assert!(waist > 0.02, "{waist}");
}
