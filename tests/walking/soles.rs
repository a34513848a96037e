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
