//! Walking, measured in the written world.

mod bodies;
mod carried;
mod clearance;
mod gaits;
mod hopping;
mod in_place;
mod live;
mod posture;
mod quadrupeds;
mod soles;
mod terrain;
mod watch;

use crate::common::{self, at, error, messages, scene, seeded};
use bodies::{Body, Build, Hills, bodies, course, hills};
use glam::{DVec3, Vec3Swizzles};
use proptest::prelude::*;
use undula::Form;
use watch::{ALLOWED, TICK, Watch, drawn_ground, most};

const ROLLING: Hills = Hills { height: 0.3, pitch: 50.0 };

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded(40) })]

    #[test]
    fn any_body_walks_soundly(body in bodies(), hills in hills(), kind in 0..8usize, speed in 0.15..2.5) {
        let (hills, (walk, closed)) = (hills.scaled(body.size), course(kind, speed * body.size, 5.0));
        let scene = scene(&body.grammar(&hills.formula(), &walk));
        // A closed course is watched across its seam.
        let watch = Watch::new(&scene, 0.0..if closed { 5.6 } else { 5.0 }, body.size, hills);
        watch.assert_sound();
        let leg = &watch.legs[0];
        prop_assert!(leg.stances().len() > 1);
        for foot in leg.prints() {
            let ground = drawn_ground(&scene, foot.xz()).expect("the ground is drawn under every foot");
            prop_assert!((foot.y - ground).abs() < ALLOWED * body.size);
        }
    }
}

#[test]
fn the_body_keeps_to_its_course_at_its_rest_height() {
    let body = Body::new(6, Build::Sprawled);
    let height = 0.5 * (5f64.to_radians().sin() + 85f64.to_radians().sin());
    let scene = scene(&format!("axiom: ~(walk, 3 * sin(30 * t), 3 * cos(30 * t), 12) {}", body.drawing()));
    for time in [0.0, 1.3, 5.1, 11.9f64] {
        let (sine, cosine) = (30.0 * time).to_radians().sin_cos();
        let frame = scene.mark("body", time).unwrap();
        assert!(frame.translation.distance(DVec3::new(3.0 * sine, height, 3.0 * cosine)) < 0.01, "{frame}");
        assert!(frame.z_axis.distance(DVec3::new(cosine, 0.0, -sine)) < 0.01, "{frame}");
    }
    let names: Vec<&str> = scene.viewpoints.iter().map(|viewpoint| &*viewpoint.description).collect();
    assert_eq!(names, ["Follow", "Whole course"]);
}

#[test]
fn the_body_rises_and_tilts_with_the_ground() {
    let frame = |options: &str| {
        let walk = format!("~(walk, 0, t, 4{options})");
        scene(&Body::new(6, Build::Sprawled).grammar("0.3 * z - 0.2 * x", &walk)).mark("body", 3.0).unwrap()
    };
    assert!(frame("").y_axis.distance(DVec3::new(0.2, 1.0, -0.3).normalize()) < 0.01);
    assert!((frame("").translation.y - 0.9 - 0.54).abs() < 0.03);
    assert!(frame(", tilt=0").y_axis.distance(DVec3::Y) < 0.01);
}

#[test]
fn feet_keep_to_their_sides_of_a_body_that_crosses_a_slope() {
    let scene = scene(&Body::new(4, Build::Upright).grammar("0.5 * x", "~(walk, 0, t, 3)"));
    let watch = Watch::new(&scene, 0.0..3.0, 1.0, Hills::LEVEL);
    for (leg, side) in watch.legs.iter().zip([1.0, -1.0, 1.0, -1.0]) {
        assert!(
            leg.feet.iter().zip(&watch.body).all(|(foot, body)| side * body.inverse().transform_point3(*foot).x > 0.1)
        );
    }
}

#[test]
fn straight_legs_lower_the_body_and_bend_forwards() {
    let body = Body { bend: 0.0, ..Body::new(2, Build::Upright) };
    let watch = Watch::new(&scene(&body.marching(1.0, 4.0, "")), 0.0..4.0, 1.0, Hills::LEVEL);
    watch.assert_sound();
    assert!(watch.body.iter().all(|body| (0.88..0.985).contains(&body.translation.y)));
    let leg = &watch.legs[0];
    assert!((0..leg.knees.len()).all(|tick| leg.knees[tick].z > leg.hips[tick].midpoint(leg.feet[tick]).z));
}

#[test]
fn a_pole_or_a_hinge_chooses_the_side_of_a_knee() {
    let knee = |leg: &str| at(&scene(&format!("axiom: ~(walk, 0, 0) [ &(90) f @back ] | {leg}")), "knee", 0.0).z;
    assert!(knee("~(leg) F @knee F") > 0.1);
    assert!(knee("~(leg, pole=back) F @knee F") < -0.1);
    assert!(knee("^(20) ~(leg, pole=back) F @knee &(40) F") < -0.3);
    assert!(knee("~(leg) F @knee ~(hinge100, 0, 150) F") < -0.1);
}

/// Two legs that hang straight down, with `hip` and `knee` before those joints.
fn biped(hip: &str, knee: &str) -> String {
    format!(
        "skin: rigid\naxiom: ~(walk, 0, 0.6 * t, 4) @body [ +(90) f(0.2) +(90) Leg ] [ -(90) f(0.2) -(90) Leg ]
Leg => ~(leg) @hip {hip} F(0.5) @knee {knee} F(0.5) @foot"
    )
}

#[test]
fn knees_keep_within_their_limits() {
    for (knee, low, high) in [
        ("~(hinge100, 0, 40)", 0.0, 40.0),
        ("~(hinge100, -60, -30)", 30.0, 60.0),
        ("~(hinge100, -45, 45)", 0.0, 45.0),
        ("~(socket, 45, 0)", 0.0, 45.0),
        ("^(30) ~(hinge100, -5, 25)", 25.0, 55.0),
        ("&(10) ~(hinge100, 0, 60)", 0.0, 50.0),
    ] {
        let text = biped("", knee);
        assert_eq!(messages(&text, Form::default()), (String::new(), true), "{knee}");
        for leg in Watch::new(&scene(&text), 0.0..4.0, 1.0, Hills::LEVEL).legs {
            for ((&hip, &joint), &foot) in leg.hips.iter().zip(&leg.knees).zip(&leg.feet) {
                let bend = (joint - hip).angle_between(foot - joint).to_degrees();
                assert!((low - 0.5..high + 0.5).contains(&bend), "{knee} bends {bend}");
                assert!(foot.y > -ALLOWED, "{knee} sinks to {foot}");
            }
            assert!(leg.stances().len() > 2 && leg.drift() < ALLOWED, "{knee} drifts {}", leg.drift());
        }
    }
    assert!(error(&biped("", "~(hinge100, 0, 10)")).contains("knees bend further"));
}

#[test]
fn a_hip_that_must_pass_its_limit_is_reported() {
    let said = |hip: &str| messages(&biped(hip, ""), Form::default()).0;
    assert!(said("~(socket, 10, 10)").contains("passes this limit by"));
    assert_eq!(said("~(socket, 70, 10)") + &said("~(hinge100, -70, 70)"), "");
}

#[test]
fn a_foot_that_slips_or_sinks_on_steep_ground_is_reported() {
    let mut reported = 0;
    for (height, pitch) in [(0.4, 90.0), (0.5, 110.0), (0.6, 90.0), (0.7, 70.0), (0.8, 100.0), (1.0, 120.0)] {
        let (hills, walk) = (Hills { height, pitch }, "~(walk, 2 * sin(60 * t), 2 * cos(60 * t), 6, bend=0)");
        let text = Body::new(12, Build::Sprawled).grammar(&hills.formula(), walk);
        if messages(&text, Form::default()).0.contains("% of its leg at") {
            reported += 1;
            continue;
        }
        for leg in Watch::new(&scene(&text), 0.0..6.0, 1.0, hills).legs {
            let depth = most(leg.heights.iter().map(|height| -height));
            assert!(leg.drift().max(depth) < ALLOWED, "{hills:?}: drift {}, depth {depth}", leg.drift());
        }
    }
    assert!(reported > 0);
}

#[test]
fn a_body_that_stops_stands_with_its_feet_at_home() {
    let body = Body::new(4, Build::Upright);
    let scene = scene(&body.grammar("0", "~(walk, 4 * smoothstep(0, 3, t), 4 * smoothstep(6, 9, t), 9)"));
    let watch = Watch::new(&scene, 3.45..5.95, 1.0, Hills::LEVEL);
    assert!(watch.body.iter().all(|body| body.z_axis.distance(DVec3::X) < 0.02), "it faces the way it came");
    for leg in &watch.legs {
        assert!(most(leg.feet.iter().map(|foot| foot.distance(leg.feet[0]))) < ALLOWED && leg.heights[0] < ALLOWED);
        assert!((leg.feet[0] - leg.hips[0]).xz().length() < 0.2);
    }
    Watch::new(&scene, 0.0..9.0, 1.0, Hills::LEVEL).assert_sound();
    assert!(common::scene(&body.grammar(&ROLLING.formula(), "~(walk, 1, 2, 5)")).clocks.is_empty());
}

#[test]
fn a_swing_clears_a_ridge() {
    let ridge = |z: f64| 0.25 * (-((z - 2.0) / 0.07).powi(2)).exp();
    let scene =
        scene(&Body::new(4, Build::Upright).grammar("0.25 * exp(0 - ((z - 2) / 0.07) ^ 2)", "~(walk, 0, t, 4)"));
    for leg in Watch::new(&scene, 0.0..4.0, 1.0, Hills::LEVEL).legs {
        assert!(most(leg.feet.iter().map(|foot| ridge(foot.z) - foot.y)) < ALLOWED);
    }
}

#[test]
fn cycles_and_stretches_may_stand_between_a_walk_and_its_legs() {
    let circle = "~(walk, 2 * sin(60 * t), 2 * cos(60 * t), 6)";
    let sway = format!("{circle} ~(swing010, 8, 2) ~(bounce, 0.05, 0.5)");
    let turned = format!("+(40) f(2) &(30) {circle} ^(30) -(40)");
    for (carrier, size) in [(sway, 1.0), (turned, 1.0), (format!("~(stretch, 2, 2, 2) {circle}"), 2.0)] {
        let scene = scene(&Body::new(6, Build::Jointed).grammar(&ROLLING.formula(), &carrier));
        Watch::new(&scene, 0.0..6.5, size, ROLLING).assert_sound();
    }
}

#[test]
fn a_walker_faces_the_way_it_goes_however_it_was_turned_to_its_place() {
    let (walk, body) = ("~(walk, 0, 0.8 * t, 4)", Body { bend: 0.0, ..Body::new(4, Build::Upright) });
    let plain = scene(&body.grammar("0", walk));
    for (before, after) in
        [("/(120)", ""), ("/(-70) &(90)", "^(90)"), ("/(200) +(90)", "-(90)"), ("~(turn010, 120)", "")]
    {
        let turned = scene(&body.grammar("0", &format!("{before} {walk} {after}")));
        for (mark, time) in [("hip", 0.5), ("knee_2", 1.3), ("foot_3", 2.9), ("foot_4", 3.3)] {
            assert!(at(&turned, mark, time).distance(at(&plain, mark, time)) < 0.01, "{before}: {mark}");
        }
    }
}

#[test]
fn a_slide_before_a_walk_lifts_the_whole_walker_and_a_lost_turn_is_reported() {
    let (walk, body) = ("~(walk, 0, t, 4)", Body::new(4, Build::Sprawled));
    let [plain, hopping] = ["", "~(bounce, 2, 2)"].map(|above| scene(&body.grammar("0", &format!("{above} {walk}"))));
    assert!((at(&hopping, "body", 1.0) - at(&plain, "body", 1.0)).distance(DVec3::Y * 2.0) < 0.01);
    for (time, height) in [(0.5, 1.5), (1.0, 2.0), (2.0, 0.0)] {
        let lowest = -most(["foot", "foot_2", "foot_3", "foot_4"].map(|foot| -at(&hopping, foot, time).y));
        assert!((lowest - height).abs() < 0.01, "{lowest} at {time}");
    }
    let said = |above: &str| messages(&body.grammar("0", &format!("{above} {walk}")), Form::default()).0;
    assert!(said("~(swing, 20, 2)").contains("this `swing` does nothing"));
    assert_eq!(said("~(swing010, 10, 4) +(90) f -(90)"), "");
}

#[test]
fn a_tilde_between_a_walk_and_its_legs_may_watch_the_walk() {
    let (walk, body) = ("[ f(0.5) ^(90) f(40) @far ] ~(walk, 0, 0.7 * t, 4) @hub", Body::new(4, Build::Sprawled));
    for between in ["~(drop) f(0.4)", "~(look, far, aim=z)", "~(turn100, 5 * speed(hub))"] {
        let scene = scene(&body.grammar("0", &format!("{walk} {between}")));
        let watch = Watch::new(&scene, 0.1..3.9, 1.0, Hills::LEVEL);
        watch.assert_sound();
        assert!(watch.legs.iter().all(|leg| leg.stances().len() > 2), "{between}");
        assert!(!between.contains("drop") || (at(&scene, "body", 2.0).y - 0.4).abs() < 0.005);
    }
}

#[test]
fn an_open_course_starts_over_at_once_whatever_its_phase() {
    let scene = scene(&Body::new(4, Build::Upright).marching(1.0, 4.0, ", phase=0.25"));
    assert!((at(&scene, "body", 0.0).z - 1.0).abs() < 0.01);
    Watch::new(&scene, 3.0 + TICK..7.0 - TICK, 1.0, Hills::LEVEL).assert_sound();
}

#[test]
fn a_long_body_follows_its_course_and_the_ground() {
    let text = format!(
        "skin: rigid\nground: {}\naxiom: ~(walk, 3 * sin(45 * t), 3 * cos(45 * t), 8) @body &(90) Ring(20) @tail
Ring(n) : n > 0 => [ +(90) Leg ] [ -(90) Leg ] F(0.4) Ring(n - 1)
Leg => f(0.15) ~(leg) @hip F(0.4) @knee &(70) F(0.4) @foot",
        ROLLING.formula()
    );
    let scene = scene(&text);
    for tail in [0.0, 2.2, 5.7].map(|time| at(&scene, "tail", time)) {
        assert!((tail.xz().length() - 3.0).abs() < 0.25, "{tail}");
        assert!((tail.y - ROLLING.at(tail.x, tail.z) - 0.376).abs() < 0.1, "{tail}");
    }
    let watch = Watch::new(&scene, 6.0..9.0, 0.8, ROLLING);
    assert_eq!(watch.legs.len(), 40);
    watch.assert_sound();
}

#[test]
fn a_wave_adds_to_a_bending_body_with_legs_or_without() {
    let walk = "skin: rigid\naxiom: ~(walk, 0, t, 4, bend=1) @body &(90) ~(wave001, 8, 2, carry=0.4) Ring(5) @tail";
    let legged = "[ +(90) Leg ] [ -(90) Leg ] F(0.5) Ring(n - 1)\nLeg => ~(leg) @hip F(0.5) @knee &(70) F(0.5) @foot";
    let [legged, bare] =
        [legged, "F(0.5) Ring(n - 1)"].map(|ring| scene(&format!("{walk}\nRing(n) : n > 0 => {ring}")));
    for scene in [&legged, &bare] {
        assert!(most((0..20).map(|step| at(scene, "tail", f64::from(step) / 10.0).x.abs())) > 0.04);
    }
    assert!((at(&bare, "tail", 1.0).y - 0.05).abs() < 0.01, "with no legs it lies on its belly");
    Watch::new(&legged, 0.0..4.0, 1.0, Hills::LEVEL).assert_sound();
}

#[test]
fn faults_are_named() {
    for (axiom, words) in [
        ("~(walk, 0, t, 4) | ~(leg) F", "two drawn steps"),
        ("~(walk, 0, t, 4) | ~(leg, heel=1) F &(40) F", "three drawn steps"),
        ("~(walk, 0, t) F", "no duration"),
        ("~(walk, 0, t, 4) | ~(leg) F ~(swing, 9, 1) &(40) F", "between the steps"),
        ("~(walk, 0, t, 4) | ~(leg) F &(40) F [ ~(leg) F &(40) F ]", "hangs on this leg"),
        ("~(walk, 0, t, 4) | ~(leg) ~(leg) F &(40) F", "hangs on this leg"),
        ("~(walk, 0, t, 4) ~(leg) F | F", "ends where it starts"),
        ("@a F @b ~(walk, 0, dist(a, b), 4) F", "cannot ask about marks"),
        ("~(walk, 0, 1e7 * t, 4) | ~(leg) F &(40) F", "`samples` limit"),
    ] {
        let message = error(&format!("axiom: {axiom}"));
        assert!(message.contains(words) && message.contains("test.lsys:1"), "{message}");
    }
}

#[test]
fn the_shipped_walkers_build_without_a_warning() {
    for text in [
        include_str!("../../grammars/spider.lsys"),
        include_str!("../../grammars/crab.lsys"),
        include_str!("../../grammars/centipede.lsys"),
    ] {
        assert_eq!(messages(text, Form::default()), (String::new(), true));
    }
}
