use glam::DVec3;
use proptest::prelude::*;
use undula::Scene;

use super::{CHAIN, HILLS, distance_to, hills, in_place, marks, moments};
use crate::common::{at, error, scene, seeded};

/// Degrees by which the mark `m` has its left side down.
fn bank(scene: &Scene, time: f64) -> f64 {
    let frame = scene.mark("m", time).unwrap();
    (-frame.x_axis.y).atan2(frame.y_axis.y).to_degrees()
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn a_level_turn_banks_as_the_formula_says(
        radius in 2.0..20.0, duration in 3.0..9.0, gravity in 2.0..20.0, share in 0.2..1.0f64, left: bool,
    ) {
        let (rate, side): (f64, f64) = (360.0 / duration, if left { 1.0 } else { -1.0 });
        let course = format!("{side} * {radius} * sin({rate} * t), 3, {radius} * cos({rate} * t), {duration}");
        let scene = scene(&format!("gravity: {gravity}\naxiom: ~(fly, {course}, bank={share}) @m &(90) F"));
        let balanced = f64::atan(radius * rate.to_radians().powi(2) / gravity).to_degrees();
        for time in moments(duration, 17) {
            prop_assert!((bank(&scene, time) - side * share * balanced).abs() < 0.5, "{}", bank(&scene, time));
        }
    }
}

#[test]
fn on_a_climbing_eight_it_faces_its_way_and_feels_no_side_force() {
    let scene = scene("axiom: ~(fly, 12 * sin(45 * t), 3 + sin(90 * t), 5 * sin(90 * t), 8) @m &(90) F");
    let course = |time: f64| {
        let [slow, quick] = [45.0, 90.0].map(|rate: f64| (rate * time).to_radians().sin());
        DVec3::new(12.0 * slow, 3.0 + quick, 5.0 * quick)
    };
    for time in moments(8.0, 83) {
        let (frame, [before, now, after]) =
            (scene.mark("m", time).unwrap(), [-0.01, 0.0, 0.01].map(|by| course(time + by)));
        let load = (before + after - 2.0 * now) / 1e-4 + DVec3::Y * 9.81;
        assert!(load.dot(frame.x_axis).atan2(load.dot(frame.y_axis)).to_degrees().abs() < 2.0, "at {time}");
        assert!(
            frame.z_axis.angle_between(after - before).to_degrees() < 1.0 && frame.translation.distance(now) < 0.01
        );
    }
}

#[test]
fn a_body_that_bends_follows_its_own_track_whichever_end_it_is_drawn_from() {
    for (turn, front) in [("&(90)", 0), ("^(90)", 12)] {
        let course = "3 * sin(60 * t), 3 + 0.5 * sin(120 * t), 3 * cos(60 * t), 6";
        let scene = scene(&format!("axiom: ~(fly, {course}, bend=1) {turn} @m Chain(12)\n{CHAIN}"));
        let track: Vec<_> = moments(6.1, 300).map(|time| marks(&scene, 13, time)[front]).collect();
        for part in moments(6.0, 7).flat_map(|time| marks(&scene, 13, time)) {
            assert!(distance_to(&track, part) < 0.01 * 3.6, "{turn}: {}", distance_to(&track, part));
        }
    }
}

#[test]
fn it_climbs_over_hills_with_its_wing_tips() {
    let wing = "[ +(90) ~(swing100, 40, 0.5) F(0.8) @m ] [ -(90) ~(swing100, 40, 0.5) F(0.8) @m ]";
    let text =
        |y: f64| format!("{HILLS}\naxiom: ~(fly, 6 * sin(45 * t), {y}, 6 * cos(45 * t), 8) @m &(90) {wing} F @m");
    let (low, high) = (scene(&text(-1.0)), scene(&text(2.5)));
    for time in moments(8.0, 211) {
        assert!(marks(&low, 4, time).iter().all(|&part| (0.0..2.2).contains(&(part.y - hills(part)))), "at {time}");
        assert!((at(&high, "m", time).y - 2.5).abs() < 0.01);
    }
}

#[test]
fn a_course_that_does_not_close_starts_over_at_once() {
    let scene = scene("axiom: ~(fly, 2 * t, 1, 0, 4, phase=0.25) @m &(90) F");
    for (time, x) in [(0.0, 2.0), (2.99, 7.98), (3.01, 0.02)] {
        let frame = scene.mark("m", time).unwrap();
        assert!((frame.translation.x - x).abs() < 0.01 && frame.z_axis.x > 0.999 && frame.y_axis.y > 0.999, "{frame}");
    }
}

#[test]
fn in_place_it_flies_level_along_z() {
    let (clip, mark) = in_place("axiom: ~(fly, 6 * sin(60 * t), 3, 6 * cos(60 * t), 6) @m &(90) ~(swing, 9, 0.5) F");
    assert!(clip.duration == Some(0.5) && (clip.speed.unwrap() - std::f64::consts::TAU).abs() < 0.01);
    assert!(mark(&clip, 0.3).abs_diff_eq(glam::DAffine3::IDENTITY, 1e-9));
}

#[test]
fn a_course_at_fault_is_named() {
    assert!(error("axiom: ~(fly, t, 0, 0) F").contains("has no duration"));
    assert!(error("axiom: @a ~(fly, dx(a), 0, 0) F").contains("cannot ask about marks"));
    assert!(error("axiom: ~(slither, t, 0, 3) [ F ]").contains("no chain"));
}

#[test]
fn tilt_is_its_share_of_the_slope() {
    for (tilt, degrees) in [(1.0, 45.0), (0.5, 22.5), (0.0, 0.0)] {
        let scene = scene(&format!("axiom: ~(fly, 0, t, t, 8, tilt={tilt}) @m &(90) F"));
        let pitch = scene.mark("m", 4.0).unwrap().z_axis.y.asin().to_degrees();
        assert!((pitch - degrees).abs() < 0.5, "{tilt}: {pitch}");
    }
}

#[test]
fn it_may_pass_the_edge_of_the_ground_with_a_chain() {
    let scene = scene(
        "ground: sqrt(9 - x * x - z * z) - 3
axiom: ~(fly, 6 * sin(45 * t), 1, 2 * cos(45 * t), 8) @m &(90) F ~(dangle) F(0.5) F(0.5) F(0.5)",
    );
    assert!(at(&scene, "m", 2.0).distance(DVec3::new(6.0, 1.0, 0.0)) < 0.05);
}
