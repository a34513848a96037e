use std::f64::consts::FRAC_PI_4;

use glam::DVec3;
use undula::{Form, Scene, builtin};

use super::{CHAIN, HILLS, hills, in_place, marks, moments};
use crate::common::{at, messages, scene};

/// So wide a lap that it is straight for a beat.
const SWIM: &str = "~(swim, water=thin, lap=400)";

/// The way that the mark `m` goes in a beat of one second.
fn velocity(scene: &Scene) -> DVec3 {
    at(scene, "m", 1.0) - at(scene, "m", 0.0)
}

/// A fish of length 4 with a fin on its tail. It faces +Z.
fn fish(wave: &str, size: f64) -> String {
    format!(
        "let s = {size}\naxiom: &(90) {SWIM} @m Body(0, 4) ~(wave001, {wave}) Body(5, 16) [ ~(web) Rays ] f(0.6 * s) @tip
Body(a, b) : for i in a..b => !(s * curve(i / 16, 0.15, 0.45, 0.4, 0.25, 0.08), s * curve(i / 16, 0.2, 0.8, 0.8, 0.5, 0.18)) F(0.2 * s)
Rays : for i in -2..2 => [ ^(18 * i) ~(rib) !(0) F(0.7 * s) ]"
    )
}

#[test]
fn lighthills_thrust_at_the_trailing_edge_meets_the_drag() {
    for (depth, swing) in [(0.6, 6.0), (0.9, 9.0)] {
        let wave = format!("~(wave001, {swing}, 1, carry=0.4, waves=1)");
        let scene = scene(&format!("axiom: &(90) {SWIM} !(0.05, {depth}) @m {wave} Chain(16)\n{CHAIN}"));
        let (speed, ahead) = (velocity(&scene).length(), velocity(&scene).normalize());
        // T = m [w W − w² cos θ / 2], for an edge that goes sideways at W, and through the water at w.
        let thrust = |time: f64| {
            let [before, now, after] = [0.98, 1.0, 1.02].map(|shift| marks(&scene, 17, time + shift));
            let (edge, tangent) = ((after[16] - before[16]) / 0.04, (now[15] - now[16]).normalize());
            let (across, sideways) = (edge.dot(DVec3::Y.cross(tangent)), edge.dot(DVec3::Y.cross(ahead)));
            FRAC_PI_4 * depth * depth * across * (sideways - across * tangent.dot(ahead) / 2.0)
        };
        let drag = 0.5 * 0.015 * 2.0 * depth * 4.8 * speed * speed;
        let ratio = moments(1.0, 40).map(thrust).sum::<f64>() / 40.0 / drag;
        assert!(ahead.z > 0.99 && (ratio - 1.0).abs() < 0.2, "{depth}: {ratio} at {speed}");
    }
}

#[test]
fn a_first_wave_swims_at_the_strouhal_number_of_a_fish() {
    for wave in ["15, 1", "20, 1", "30, 1", "40, 1", "20, 1, waves=1", "5, 1, carry=1", "9, 1, carry=0.6"] {
        let scene = scene(&fish(wave, 1.0));
        let side = DVec3::Y.cross(velocity(&scene)).normalize();
        let sweep = || moments(1.0, 40).map(|time| at(&scene, "tip", time).dot(side));
        let strouhal = (sweep().fold(f64::MIN, f64::max) - sweep().fold(f64::MAX, f64::min)) / velocity(&scene).z;
        assert!((0.2..0.4).contains(&strouhal), "{wave}: {strouhal}");
    }
}

#[test]
fn speed_goes_with_size_and_beat() {
    let speed = |beat: f64, size| in_place(&fish(&format!("15, {beat}, carry=0.4, waves=1"), size)).0.speed.unwrap();
    assert!((speed(0.25, 0.01) / speed(1.0, 1.0) - 0.04).abs() < 1e-4);
}

#[test]
fn wings_push_whether_they_are_sections_or_webs() {
    let rib = "[ +(90) ~(swing100, 25, 1, phase=-0.05 * i) ~(rib) !(0) F(2 - 0.3 * i) ] f(0.3)";
    for wing in ["f(0.5) +(80) ~(swing100, 25, 1) !(1, 0.1) F(2)", "~(web) Ribs"] {
        let body = "!(0.6, 0.3) F(1.5) !(0.05) F";
        let scene = scene(&format!(
            "axiom: &(90) {SWIM} @m [ {wing} ] [ ~(mirror) {wing} ] {body}\nRibs : for i in 0..4 => {rib}"
        ));
        assert!((1.0..12.0).contains(&velocity(&scene).z), "{wing}: {}", velocity(&scene));
    }
}

#[test]
fn a_pulse_jets_and_coasts() {
    let ribs = "Ribs : for n in 1..12 => [ /(30 * n) ^(90) ~(rib) !(0) Arc ]\nArc : for i in 1..6 => &(14) F(0.25)";
    for body in ["| ~(pulse101, 0.7, 1) ~(web, closed=1) Ribs", "[ ~(pulse101, 0.7, 1) o(ball) !(1) F ] | !(0.05) F(2)"]
    {
        let scene = scene(&format!("axiom: {SWIM} @m {body}\n{ribs}"));
        let speed = |time: f64| (at(&scene, "m", time + 0.03).y - at(&scene, "m", time - 0.03).y) / 0.06;
        let [jetting, coasting, slowest] = [0.2, 0.55, 0.95].map(speed);
        assert!(jetting > coasting && coasting > slowest && slowest > 0.0 && jetting > 1.4 * slowest, "{body}");

        let hovering = crate::common::scene(&format!("axiom: ~(swim, water=thin, sink=1) @m {body}\n{ribs}"));
        let height = |time| at(&hovering, "m", time).y;
        assert!(height(0.4) > height(0.05) + 0.01 && (height(7.4) - height(0.4)).abs() < 1e-6, "{body}");
    }
}

#[test]
fn a_stroke_that_retraces_itself_swims_in_thin_water_and_is_told_in_thick() {
    let text = |swim: &str| format!("axiom: {swim} @m [ o(ball) !(0.5) F(0.8) ] | F ~(swing, 30, 0.5) F");
    assert!(messages(&text("~(swim)"), Form::default()).0.contains("water=thin"));
    assert_eq!(messages(&text("&(90) ~(swim, water=thin)"), Form::default()), (String::new(), true));
    assert!(velocity(&scene(&text(SWIM))).y > 0.5);
}

#[test]
fn only_the_body_in_thin_water_has_a_travelling_wave_by_default() {
    let tip = |swim: &str, wave: &str| {
        let scene = scene(&format!("axiom: {swim} !(0.3) F @m {wave}\n{CHAIN}"));
        at(&scene, "m", 0.3).distance(at(&scene, "m_9", 0.3))
    };
    for (swim, [open, close], carry) in [(SWIM, ["", ""], 0.4), (SWIM, ["[", "]"], 1.0), ("~(swim)", ["", ""], 1.0)] {
        let wave = |option: &str| format!("{open} ~(wave001, 10, 1{option}) Chain(8) {close}");
        assert_eq!(tip(swim, &wave("")), tip(swim, &wave(&format!(", carry={carry}"))), "{swim} {open}");
    }
}

#[test]
fn a_curled_body_stays_upright_and_one_that_points_sideways_keeps_level() {
    let curl = "| !(0.4) F F ~(wave100, 12, 1) Curl\nCurl : for i in 1..12 => !(0.2) ^(4 * i) F(0.2)";
    for (start, body) in [("", curl), ("-(90)", "!(0.6, 0.2) F ~(wave100, 20, 1) F(0.5) F(0.5) F(0.5) F(0.5)")] {
        let text = format!("axiom: {start} ~(swim, water=thin, lap=60) @m {body}");
        let (scene, said) = (scene(&text), messages(&text, Form::default()).0);
        let (first, up) =
            (scene.mark("m", 0.0).unwrap(), |frame: glam::DAffine3| frame.inverse().transform_vector3(DVec3::Y));
        for frame in moments(60.0, 12).map(|time| scene.mark("m", time).unwrap()) {
            assert!(
                up(frame).dot(up(first)) > 0.999 && (frame.translation - first.translation).y.abs() < 0.01,
                "{start}"
            );
        }
        assert!(at(&scene, "m", 30.0).distance(first.translation) > 0.5 && said.is_empty(), "{start}: {said}");
    }
}

#[test]
fn fins_in_water_that_was_not_chosen_are_told_of_thin_water() {
    for (swim, width, told) in
        [("swim", "0.1, 0.4", true), ("swim, water=thick", "0.1, 0.4", false), ("swim", "0.1", false)]
    {
        let text =
            format!("axiom: ~({swim}, lap=9) !({width}) ~(wave001, 30, 1, carry=0.4, waves=1.2) Chain(12)\n{CHAIN}");
        assert_eq!(messages(&text, Form::default()).0.contains("water=thin"), told, "{text}");
    }
}

#[test]
fn a_lap_keeps_above_the_ground() {
    for (start, water) in [("f(3) +(90)", "thick"), ("f(3)", "thick"), ("&(90)", "thin"), ("f(1) &(130)", "thin")] {
        let swim = format!("~(swim, water={water}, size=5, wander=0.5) @m ~(wave001, 35, 0.5, carry=0.4, waves=1.1)");
        let scene = scene(&format!("{HILLS}\naxiom: {start} {swim} Chain(12)\n{CHAIN}"));
        let lap = scene.clocks.iter().map(|clock| clock.period).fold(0.0, f64::max);
        let gaps = moments(lap, 397).flat_map(|time| marks(&scene, 13, time)).map(|part| part.y - hills(part));
        let least = gaps.fold(f64::MAX, f64::min);
        assert!(least > 0.0 && least < 3.0, "{start}: {least}");
    }
}

#[test]
fn the_school_keeps_together_and_never_touches() {
    let scene = scene(builtin::creature("school").unwrap());
    let name = |stem: &str, nth: usize| if nth == 1 { stem.to_owned() } else { format!("{stem}_{nth}") };
    for time in moments(15.0, 29) {
        let line = |nth| ["head", "tail"].map(|stem| at(&scene, &name(stem, nth), time));
        let fish: Vec<_> = (1..=36).map(line).collect();
        assert!(fish.iter().all(|[head, tail]| (head.y - tail.y).abs() < 0.02), "they swim level");
        for (index, own) in fish.iter().enumerate() {
            let gap = |other: &[DVec3; 2]| {
                moments(1.1, 11)
                    .map(|share| super::distance_to(other, own[0].lerp(own[1], share)))
                    .fold(f64::MAX, f64::min)
            };
            assert!(fish[..index].iter().map(gap).all(|gap| (0.4..11.0).contains(&gap)), "{index} at {time}");
        }
    }
}
