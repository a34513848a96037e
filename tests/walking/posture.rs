//! A body and its feet come to the ground, however they are drawn.

use undula::Form;

use super::bodies::Hills;
use super::watch::{Watch, most};
use crate::common::{at, messages, scene};

/// Short fore legs and long hind legs, on a body whose nose is up by so many degrees.
fn sitting(degrees: f64, options: &str) -> String {
    format!(
        "skin: rigid\naxiom: ~(walk, 0, 0.5 * t, 6{options}) @body &({}) !(0.2) Pair(0.2) F(1.2) @tail Pair(0.35)
Pair(long) => [ +(90) f(0.2) -(90) Leg(long) ] [ -(90) f(0.2) +(90) Leg(long) ]
Leg(long) => &(50) ~(leg) !(0.05) @hip F(long) @knee &(80) F(long) @foot",
        90.0 + degrees
    )
}

#[test]
fn a_body_that_is_drawn_nose_up_or_down_pitches_until_its_feet_are_down() {
    for (degrees, options) in [(25.0, ""), (40.0, ""), (-45.0, ""), (25.0, ", gait=hop")] {
        let text = sitting(degrees, options);
        assert_eq!(messages(&text, Form::default()), (String::new(), true), "{degrees}{options}");
        let watch = Watch::new(&scene(&text), 0.0..6.0, 0.7, Hills::LEVEL);
        watch.assert_planted();
        assert!(watch.legs.iter().all(|leg| leg.stances().len() > 1), "{degrees}{options}");
    }
    let scene = scene(&sitting(-10.0, ", gait=trot"));
    let slope = (at(&scene, "body", 1.0) - at(&scene, "tail", 1.0)).normalize().y.asin().to_degrees();
    assert!((slope + 10.0).abs() < 0.1, "one that reaches keeps its pitch, and not {slope}");
}

#[test]
fn a_leg_that_no_pitch_brings_down_is_named() {
    let text = "axiom: ~(walk, 0, t, 4) [ +(90) f +(90) Leg(1) ] [ -(90) f -(90) Leg(0.2) ]
Leg(long) => ~(leg) F(long) &(40) F(long)";
    assert!(messages(text, Form::default()).0.contains("drawn too far above"));
}

/// The heights of the marks `toe`, `toe_2` and `toe_3` on a foot that stands.
fn toes(options: &str, foot: &str) -> [f64; 3] {
    let scene = scene(&format!("axiom: ~(walk, 0, 0) | ~(leg, end=ankle{options}) F &(40) F ^(40) @ankle {foot}"));
    ["toe", "toe_2", "toe_3"].map(|toe| at(&scene, toe, 0.0).y)
}

#[test]
fn toes_lie_flat_however_they_slant() {
    let (row, fan) = ("F(0.1) @toe F(0.1) @toe F(0.1) @toe", "[ +(35) F(0.3) @toe ] [ -(35) F(0.3) @toe ] F(0.3) @toe");
    for foot in
        [format!("^(130) {row}"), format!("^(50) {row}"), format!("^(120) /(30) {fan}"), format!("^(90) /(40) {fan}")]
    {
        assert!(most(toes("", &foot).map(f64::abs)) < 0.005, "{foot}: {:?}", toes("", &foot));
    }
    // Toes that are nearly level, that slope down to the ground, or that are a hoof, stay as they are drawn.
    for (options, degrees, sole) in [("", 96.0, 0.0), (", sole=0.15", 60.0, 0.15), (", sole=0.3", 0.0, 0.3f64)] {
        let drawn = sole - 0.3 * f64::to_radians(degrees).cos();
        assert!((toes(options, &format!("^({degrees}) {row}"))[2] - drawn).abs() < 0.005, "{degrees}");
    }
}
