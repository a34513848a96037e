//! No part of a walker's trunk or legs goes under the ground.

use undula::Scene;

use super::bodies::{Body, Build, Hills};
use super::watch::{Watch, most};
use crate::common::{at, scene};

const HILLS: Hills = Hills { height: 0.25, pitch: 70.0 };
const CIRCLE: &str = "walk, 3 * cos(45 * t), 3 * sin(45 * t), 8";

/// The least and the greatest height above the ground of the marks `m`.
fn heights(scene: &Scene, marks: usize, hills: Hills) -> [f64; 2] {
    let name = |mark: usize| if mark == 1 { "m".into() } else { format!("m_{mark}") };
    let points = (0..97).flat_map(|step| (1..=marks).map(move |mark| at(scene, &name(mark), f64::from(step) / 12.1)));
    let heights: Vec<f64> = points.map(|point| point.y - hills.at(point.x, point.z)).collect();
    [-most(heights.iter().map(|height| -height)), most(heights)]
}

#[test]
fn a_body_with_no_legs_lies_on_the_ground_stiff_or_bending() {
    let wave = "~(wave001, 25, 2, carry=0.4, waves=1.5)";
    for (options, wave) in [(", bend=0", ""), ("", ""), ("", wave), (", bend=1", ""), (", bend=1", wave)] {
        let body = format!("axiom: ~({CIRCLE}{options}) &(90) !(0.2) {wave} Body\nBody : for i in 1..16 => F(0.3) @m");
        let [least, greatest] =
            heights(&scene(&format!("skin: rigid\nground: {}\n{body}", HILLS.formula())), 16, HILLS);
        assert!((0.1 - 0.048..0.13).contains(&least), "{options} {wave}: {least}");
        assert!(options == ", bend=0" || greatest < 0.25, "{options} {wave}: {greatest}");
    }
}

#[test]
fn on_level_ground_a_body_with_no_legs_is_stiff_unless_it_is_told_to_bend() {
    for wave in ["", "~(wave001, 25, 2, waves=1.5)", "~(wave100, 10, 2)"] {
        let [own, stiff] = ["", ", bend=0"].map(|options| {
            scene(&format!("skin: rigid\nground: 0\naxiom: ~({CIRCLE}{options}) &(90) !(0.2) {wave} F F F F F @m"))
        });
        for time in [0.0, 1.3, 2.9, 6.4] {
            assert!(at(&own, "m", time).distance(at(&stiff, "m", time)) < 0.02, "{wave} at {time}");
        }
    }
}

#[test]
fn legs_that_are_drawn_straight_out_hold_up_the_belly_and_the_knees() {
    let body = "@body &(90) !(0.5) @m Pair F @m Pair\nPair => [ +(90) Leg ] [ -(90) Leg ]
Leg => f(0.2) !(0.1) ~(leg) @hip F(0.5) @knee F(0.8) @foot";
    for hills in [Hills::LEVEL, HILLS] {
        let scene = scene(&format!("skin: rigid\nground: {}\naxiom: ~({CIRCLE}) {body}", hills.formula()));
        assert!(heights(&scene, 2, hills)[0] > 0.24);
        let watch = Watch::new(&scene, 0.0..8.0, 1.3, hills);
        watch.assert_planted();
        assert!(watch.legs.iter().flat_map(|leg| &leg.knees).all(|knee| knee.y > hills.at(knee.x, knee.z)));
    }
}

#[test]
fn any_build_crosses_and_climbs_slopes_of_45_degrees() {
    // Its steepest slope is 1.
    let steep = Hills { height: 1.0 / 1.28 / 30f64.to_radians(), pitch: 30.0 };
    for (legs, build) in
        [(2, Build::Upright), (4, Build::Upright), (6, Build::Sprawled), (8, Build::Jointed), (5, Build::Radial)]
    {
        let walk = "~(walk, 1.2 * sin(45 * t) - 0.67, 1.2 * cos(45 * t) - 3.75, 8)";
        let watch = Watch::new(&scene(&Body::new(legs, build).grammar(&steep.formula(), walk)), 0.0..8.5, 1.0, steep);
        watch.assert_sound();
        assert!(
            watch.legs.iter().flat_map(|leg| &leg.knees).all(|knee| knee.y > steep.at(knee.x, knee.z) - 0.01),
            "{build:?}"
        );
    }
}
