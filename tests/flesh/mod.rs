//! Sections, fused skins and webs, as a character has them.

mod folds;
mod fusing;
mod solid;
mod webs;

use crate::common::{error, messages};
use glam::DVec3;
use solid::solid;
use undula::Form;

fn assert_near(value: f64, wanted: f64, tolerance: f64) {
    assert!((value - wanted).abs() <= tolerance, "{value} is not within {tolerance} of {wanted}");
}

#[test]
fn an_oval_shapes_tubes_balls_and_cubes() {
    for fuse in ["", "~(fuse, 0.1)"] {
        for (drawing, width, height) in [
            ("!(2, 0.5) F(4)", 2.0, 0.5),
            ("!(0.5, 2) o(ball) F(4)", 0.5, 2.0),
            ("!(2, 0.5) o(cube) F(4)", 2.0, 0.5),
            ("!(2, 0.5) ?(2) ! F(4)", 2.8, 0.7),
            ("!(2, 0.5) !(1) F(4)", 1.0, 1.0),
            ("[ !(2, 0.5) ] !(2, 0.5) /(90) F(4)", 0.5, 2.0),
        ] {
            let solid = solid(&format!("axiom: {fuse} {drawing}"));
            assert_near(2.0 * solid.reach(DVec3::X), width, 0.03 * width);
            assert_near(2.0 * solid.reach(DVec3::Z), height, 0.03 * height);
        }
        let twisted = solid(&format!("axiom: {fuse} !(2, 0.2) F(4) /(80) F(4)"));
        assert!(twisted.reach(DVec3::X) > 0.97 && twisted.reach(DVec3::Z) > 0.95);
        let halfway = twisted.points.iter().filter(|point| (point.y - 2.0).abs() < 0.4);
        assert!(halfway.map(|point| point.with_y(0.0).length()).fold(0.0, f64::max) > 0.97, "the twist has a waist");
    }
}

#[test]
fn round_runs_from_a_diamond_to_a_box() {
    for fuse in ["", "~(fuse, 0.1)"] {
        for (object, corner) in [("tube, round=1", 0.707), ("tube", 1.0), ("round=4", 1.189), ("ball, round=4", 1.189)]
        {
            let solid = solid(&format!("axiom: {fuse} o({object}) !(2) F(4)"));
            assert_near(solid.reach(DVec3::new(1.0, 0.0, 1.0).normalize()), corner, 0.02);
        }
    }
    assert!(error("axiom: o(tube, round=0.5) F").contains("`round` must be from 1 to 100"));
}

#[test]
fn detail_scales_the_triangles() {
    for body in ["~(fuse, 0.2) !(1) F(2) [ +(70) !(0.4) F(2) ] F(2)", "[ f(9) F ] o(ball) !(2) F(2)"] {
        let count = |detail: f64| solid(&format!("detail: {detail}\naxiom: {body}")).triangles.len() as f64;
        assert_near(count(4.0) / count(1.0), 4.0, 1.0);
        assert_near(count(0.5) / count(1.0), 0.5, 0.2);
    }
    assert!(error("detail: 0\naxiom: F").contains("`detail` must be from 0.05 to 20"));
}

#[test]
fn a_step_with_no_width_draws_nothing() {
    for fuse in ["", "~(fuse, 0.1)"] {
        assert!(solid(&format!("axiom: {fuse} F [ +(90) !(0) F(5) ]")).reach(DVec3::NEG_X) < 0.1);
    }
}

#[test]
fn a_let_named_like_a_flesh_verb_is_still_a_random_turn() {
    let (said, built) = messages("let rib = 20\naxiom: F ~(rib) F", Form::default());
    assert!(built && said.contains("random turn"), "{said}");
}
