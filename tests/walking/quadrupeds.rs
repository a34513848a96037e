//! Four legs, whose gait and stride follow from the Froude number.

use glam::DVec3;

use super::bodies::{Body, Build, Hills};
use super::gaits::assert_lags;
use super::live::{live, steer, watch};
use super::watch::{ALLOWED, TICK, Watch, most};
use crate::common::{at, error, scene};

/// Of the hips of an upright test body.
const HEIGHT: f64 = 0.906;

fn speed(froude: f64) -> f64 {
    (froude * 9.81 * HEIGHT).sqrt()
}

fn run(froude: f64, options: &str) -> Watch {
    let text = Body::new(4, Build::Upright).marching(speed(froude), 5.0, options);
    Watch::new(&scene(&text), 0.0..5.0, 1.0, Hills::LEVEL)
}

/// The share of the time that no foot is on the ground.
fn flight(watch: &Watch) -> f64 {
    let aloft = (0..watch.body.len()).filter(|&tick| watch.legs.iter().all(|leg| leg.heights[tick] > ALLOWED));
    aloft.count() as f64 / watch.body.len() as f64
}

#[test]
fn an_hour_of_galloping_is_refused() {
    assert!(error(&Body::new(4, Build::Upright).marching(speed(8.0), 3600.0, "")).contains("`samples` limit"));
}

#[test]
fn they_walk_trot_and_gallop_with_the_strides_of_alexanders_rule() {
    let (walk, trot, gallop) = ([0.0, 0.5, 0.75, 0.25], [0.0, 0.5, 0.5, 0.0], [0.0, 0.12, 0.65, 0.55]);
    for (froude, lags) in [(0.05, walk), (0.3, walk), (0.5, trot), (2.0, trot), (3.0, gallop), (8.0, gallop)] {
        let watch = run(froude, "");
        watch.assert_sound();
        assert_lags(&watch, &lags);
        let share = watch.legs[0].stride() / (2.3 * HEIGHT * froude.powf(0.3));
        assert!((0.9..1.05).contains(&share), "{share} of the rule's stride at {froude}");
        assert!(lags != gallop || flight(&watch) > 0.08, "a gallop leaves the ground");
        assert!(lags != walk || flight(&watch) == 0.0, "a walk does not");
    }
}

#[test]
fn gravity_sets_the_speed_of_each_gait() {
    let text = Body::new(4, Build::Upright).marching(1.2, 8.0, "").replace("gravity: 9.81", "gravity: 1.62");
    assert_lags(&Watch::new(&scene(&text), 0.0..8.0, 1.0, Hills::LEVEL), &[0.0, 0.5, 0.5, 0.0]);
}

#[test]
fn they_change_gait_without_a_stumble() {
    let body = Body::new(4, Build::Upright);
    let baked = scene(&body.grammar("0", "~(walk, 0, 3.5 * t - 6.68 * sin(30 * t), 12)"));
    let order = |time: f64| steer(DVec3::Z * 3.5 * (1.0 - (30.0 * time).to_radians().cos()));
    let steered = watch(&mut live(&body.grammar("0", "~(walk, 0, 0)")), (12.0, &[TICK]), (1.0, Hills::LEVEL), order);
    for watch in [Watch::new(&baked, 0.0..12.0, 1.0, Hills::LEVEL), steered] {
        watch.assert_sound();
        assert!(flight(&watch) > 0.03);
        for leg in &watch.legs {
            let steps: Vec<f64> = leg.prints().windows(2).map(|pair| pair[0].distance(pair[1])).collect();
            // It changes gait at strides of 1.6 and 2.7. Those of setting off and stopping differ anyway.
            let long = steps.windows(2).filter(|pair| pair[0].max(pair[1]) > 2.0 || pair[0].min(pair[1]) > 1.3);
            assert!(most(long.map(|pair| (pair[1] / pair[0]).ln().abs())) < 0.5, "{steps:.2?}");
        }
    }
}

#[test]
fn the_back_gathers_and_stretches_in_a_gallop() {
    let text = |walk: &str| {
        format!(
            "skin: rigid\naxiom: {walk} @body &(90) Pair(115, -50) F(0.3) F(0.3) @waist F(0.3) F(0.3) @rump Pair(65, 50)
Pair(down, bend) => [ +(90) f(0.2) -(90) Leg(down, bend) ] [ -(90) f(0.2) +(90) Leg(down, bend) ]
Leg(down, bend) => &(down) ~(leg) @hip F(0.5) @knee &(bend) F(0.5) @foot"
        )
    };
    let galloping = scene(&text("~(walk, 0, 4 * t, 3, gait=gallop)"));
    let watch = Watch::new(&galloping, 0.0..3.0, 1.0, Hills::LEVEL);
    watch.assert_sound();
    let arch = |scene, time| at(scene, "waist", time).y - at(scene, "body", time).midpoint(at(scene, "rump", time)).y;
    let apart = |tick: &usize| watch.legs[0].feet[*tick].z - watch.legs[3].feet[*tick].z;
    let ticks = || 0..watch.body.len();
    let (gathered, stretched) =
        (ticks().min_by(|a, b| apart(a).total_cmp(&apart(b))), ticks().max_by(|a, b| apart(a).total_cmp(&apart(b))));
    let [gathered, stretched] = [gathered, stretched].map(|tick| arch(&galloping, tick.unwrap() as f64 * TICK));
    assert!(gathered > 0.08 && stretched < 0.0, "{gathered} {stretched}");
    let walking = scene(&text("~(walk, 0, t, 3)"));
    assert!((0..30).all(|tick| arch(&walking, f64::from(tick) / 10.0).abs() < 1e-3));
}

#[test]
fn only_four_legs_gallop() {
    assert!(
        error(&Body::new(6, Build::Sprawled).marching(1.0, 4.0, ", gait=gallop")).contains("two legs on each side")
    );
}
