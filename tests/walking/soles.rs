//! A thick foot stands on the ground by its surface, while the end of its leg is at the ground's height.

use undula::Scene;

use crate::common::{at, scene};

/// The height of the lowest point that is drawn.
fn lowest(scene: &Scene, time: f64) -> f64 {
    let shown = scene.nodes.iter().zip(scene.frames(time)).flat_map(|(node, frame)| {
        let points = node.shapes.iter().flat_map(|&shape| scene.points(&scene.shapes[shape], time).into_owned());
        points.map(move |point| frame.transform_point3(point.as_dvec3()).y)
    });
    shown.fold(f64::MAX, f64::min)
}

#[test]
fn no_foot_sinks_by_a_hundredth_of_the_body() {
    let legs = ["F(0.5) F(0.8)", "F(0.4) &(75) F(0.7)", "F(0.4) &(80) F(0.5) o(ball) !(0.2) F(0.2)"];
    for (leg, (setting, fuse)) in legs.into_iter().flat_map(|leg| {
        [("skin: rigid", ""), ("skin: smooth", ""), ("detail: 0.3", "~(fuse, 0.05)")].map(|skin| (leg, skin))
    }) {
        let scene = scene(&format!(
            "{setting}\naxiom: ~(walk, 0, 0.5 * t, 4) {fuse} &(90) !(0.5) Pair F(1.3) Pair
Pair => [ +(90) Leg ] [ -(90) Leg ]\nLeg => f(0.2) !(0.1) ~(leg) {leg} @foot"
        ));
        for time in (0..23).map(|step| f64::from(step) / 6.0) {
            let foot = ["foot", "foot_2", "foot_3", "foot_4"].map(|foot| at(&scene, foot, time).y);
            assert!(foot.into_iter().fold(f64::MAX, f64::min).abs() < 0.006, "{leg} {setting}: {foot:?}");
            assert!(lowest(&scene, time).abs() < 0.018, "{leg} {setting} at {time}: {}", lowest(&scene, time));
        }
    }
}

#[test]
fn a_frog_that_squats_keeps_its_knees_and_toes_out_of_the_ground() {
    let scene = scene(
        "skin: rigid\naxiom: ~(walk, 0, 2 * t, 6, gait=hop) &(95) [ o(ball) !(0.6, 0.42) F(1.1) ] f(0.4) [ Side ] [ ~(mirror) Side ]
Side => [ -(90) f(0.2) +(30) &(50) ~(leg) !(0.1) F(0.25) &(40) -(40) !(0.07) F(0.27) ] f(0.55) -(90) Leg
Leg => f(0.08) -(45) ~(leg, end=ball) !(0.2) F(0.5) +(150) &(15) !(0.13) F(0.5) -(145) &(10) !(0.07) F(0.3) @ball Toes
Toes : for i in -1..1 => [ +(28 * i) !(0.035) F(0.26) ]",
    );
    let least = (0..60).map(|step| lowest(&scene, f64::from(step) / 20.0)).fold(f64::MAX, f64::min);
    assert!(least.abs() < 0.015, "{least}");
}
