//! `gait=hop`: a crouch, a kick, a flight, a landing and a rest.

use std::ops::Range;

use glam::{DVec3, Vec3Swizzles};
use proptest::prelude::*;
use undula::Form;
use undula::live::Inputs;

use super::bodies::{Body, Build, Hills, bodies, course, hills};
use super::in_place::Treadmill;
use super::live::{live, orders, steer, watch};
use super::watch::{ALLOWED, TICK, Watch, most};
use crate::common::{messages, scene, seeded};

/// The hind legs are 1.3 long, and the body 0.9. The marks of the fore legs come first.
fn frog(walk: &str) -> String {
    format!(
        "skin: rigid\nground: 0\naxiom: ~(walk, {walk}, gait=hop) @body &(90) !(0.4) F(0.3)
    [ Arm ] [ ~(mirror) Arm ] F(0.6) [ Leg ] [ ~(mirror) Leg ]
Arm => -(90) f(0.2) +(90) &(60) ~(leg) !(0.08) @hip F(0.22) @knee &(60) F(0.22) @foot
Leg => -(90) f(0.2) +(90) &(170) ~(leg) !(0.15) @hip F(0.5) @knee ^(155) F(0.5) &(150) F(0.3) @foot"
    )
}

fn leaps(walk: &str) -> Watch {
    Watch::new(&scene(&frog(walk)), 0.0..9.9, 1.3, Hills::LEVEL)
}

/// The runs of ticks in which no foot is on the ground.
fn flights(watch: &Watch) -> Vec<Range<usize>> {
    let aloft = (0..watch.body.len()).filter(|&tick| watch.legs.iter().all(|leg| leg.heights[tick] > ALLOWED));
    aloft.collect::<Vec<_>>().chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[run.len() - 1] + 1).collect()
}

/// The greatest move of any joint in a tick.
fn quickest(watch: &Watch) -> f64 {
    let joints = watch.legs.iter().flat_map(|leg| [&leg.hips, &leg.knees, &leg.feet]);
    most(joints.flat_map(|places| places.windows(2).map(|pair| pair[0].distance(pair[1]))))
}

#[test]
fn a_frog_crouches_kicks_flies_lands_on_its_hands_and_rests() {
    assert_eq!(messages(&frog("0, 1.2 * t, 10"), Form::default()), (String::new(), true));
    let watch = leaps("0, 1.2 * t, 10");
    watch.assert_planted();
    let (Range { start, end }, [arm, _, leg, _]) = (flights(&watch)[1].clone(), &watch.legs[..]) else { panic!() };
    let (middle, apex) = (|tick: usize| arm.hips[tick].midpoint(leg.hips[tick]), (start + end) / 2);
    let pitch = |tick: usize| (arm.hips[tick] - leg.hips[tick]).normalize().y.asin().to_degrees();

    assert!(leg.hips[start].distance(leg.feet[start]) > 0.95 * 1.3, "the kick opens the legs");
    assert!(middle(end).z - middle(start).z > 1.5, "it flies more than its length");
    let fall = (2.0 * middle(apex).y - middle(apex - 30).y - middle(apex + 30).y) / (30.0 * TICK).powi(2);
    assert!((fall - 9.81).abs() < 0.3, "{fall}");
    assert!(pitch(start) > 15.0 && pitch(end) < -15.0, "{} and {}", pitch(start), pitch(end));
    assert!(leg.feet[apex].z < leg.hips[apex].z - 0.9 && arm.feet[end - 10].z > arm.hips[end - 10].z + 0.1);
    assert!(arm.heights[end + 2] < ALLOWED && leg.heights[end + 2] > 0.05, "the fore feet land first");
    let rest = end + (0.7 / TICK) as usize;
    assert!(middle(rest).distance(middle(rest + 100)) < 0.005, "it rests");
    assert!((rest..flights(&watch)[2].start).any(|tick| middle(tick).y < middle(rest).y - 0.02), "it crouches");
    let [from, to] = [1, 2].map(|flight| flights(&watch)[flight].start);
    assert!(((middle(to).z - middle(from).z) / ((to - from) as f64 * TICK) - 1.2).abs() < 0.02);
}

#[test]
fn stride_and_duty_shape_the_leap() {
    for stride in [0.6, 2.0, 4.0] {
        let prints = leaps(&format!("0, 1.5 * t, 10, stride={stride}")).legs[2].prints();
        assert!((prints[2].distance(prints[1]) / stride - 1.0).abs() < 0.01, "{stride}: {prints:?}");
    }
    for (options, duty) in [("duty=0.4", 0.4), ("duty=0.7", 0.7), ("stride=3, duty=0.5", 0.5)] {
        let flights = flights(&leaps(&format!("0, 1.5 * t, 10, {options}")));
        let aloft = flights[1].len() as f64 / (flights[2].start - flights[1].start) as f64;
        assert!((1.0 - aloft - duty).abs() < 0.03, "{options}: {aloft}");
    }
}

#[test]
fn a_fast_hopper_bounds_on_without_a_stop() {
    let watch =
        Watch::new(&scene(&Body::new(2, Build::Upright).marching(6.0, 4.0, ", gait=hop")), 1.0..3.9, 1.0, Hills::LEVEL);
    watch.assert_planted();
    assert!(watch.body.windows(2).all(|pair| pair[1].translation.z - pair[0].translation.z > 2.0 * TICK));
    assert!(flights(&watch).len() > 2);
}

#[test]
fn it_stops_where_its_course_does() {
    for far in [0.5, 2.0, 4.4, 6.0] {
        let watch = leaps(&format!("0, {far} * min(t / 4, 1), 10"));
        assert!(
            watch.body[(7.0 / TICK) as usize..].iter().all(|body| (body.translation.z - far).abs() < 0.33),
            "{far}"
        );
    }
}

#[test]
fn a_camera_follows_its_course_and_not_its_leaps() {
    let text = frog("0, t, 12");
    let (scene, mut animator) = (scene(&text), live(&text));
    let dolly = |time: f64| scene.frame(scene.viewpoints[0].node, time).translation;
    for time in (0..100).map(|step| f64::from(step) / 10.0) {
        assert!((dolly(time + 0.1) - dolly(time)).distance(DVec3::Z * 0.1) < 0.015, "at {time}");
    }
    animator.step(9.0, &steer(DVec3::X)).unwrap();
    for _ in 0..60 {
        let from = animator.traveller().unwrap();
        animator.step(0.1, &steer(DVec3::X)).unwrap();
        assert!((animator.traveller().unwrap() - from).distance(DVec3::X * 0.1) < 0.015);
        assert!(animator.traveller().unwrap().distance(animator.mark("body").unwrap()) < 2.0);
    }
}

#[test]
fn it_answers_an_order_at_once_and_goes_back_to_its_course() {
    let mut animator = live(&frog("0, 0, 1"));
    animator.step(1.0, &Inputs::default()).unwrap();
    animator.step(0.8, &steer(DVec3::Z)).unwrap();
    assert!(animator.mark("body").unwrap().z > 0.5);
    let stopping = watch(&mut animator, (4.0, &[TICK]), (1.3, Hills::LEVEL), |_| steer(DVec3::ZERO));
    assert!(stopping.body.windows(2).all(|pair| pair[1].translation.z > pair[0].translation.z - 0.01));
    watch(&mut animator, (12.0, &[TICK]), (1.3, Hills::LEVEL), |_| Inputs::default()).assert_planted();
    assert!(animator.mark("body").unwrap().xz().length() < 0.35);
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded(20) })]

    #[test]
    fn any_body_hops_along_any_course(body in bodies(), hills in hills(), kind in 0..8usize, speed in 0.3..4.0) {
        let (hills, (walk, closed)) = (hills.scaled(body.size), course(kind, speed * body.size, 5.0));
        let walk = format!("{}, gait=hop)", walk.strip_suffix(')').unwrap());
        let scene = scene(&body.grammar(&hills.formula(), &walk));
        // A closed course is watched across its seam.
        let watch = Watch::new(&scene, 0.0..if closed { 6.5 } else { 4.95 }, body.size, hills);
        watch.assert_planted();
        prop_assert!(!flights(&watch).is_empty() && quickest(&watch) < 0.2 * body.size, "{}", quickest(&watch));
    }

    #[test]
    fn any_body_hops_as_it_is_steered(body in bodies(), hills in hills(), speed in 0.3..4.0) {
        let hills = hills.scaled(body.size);
        let mut animator = live(&body.grammar(&hills.formula(), "~(walk, 0, 0, gait=hop)"));
        let watch = watch(&mut animator, (9.0, &[TICK]), (body.size, hills), |time| orders(speed * body.size, time));
        watch.assert_planted();
        prop_assert!(flights(&watch).len() > 2 && quickest(&watch) < 0.2 * body.size, "{}", quickest(&watch));
    }

    #[test]
    fn any_body_hops_in_place(body in bodies(), speed in 0.3..6.0) {
        let watch = Treadmill::new(&body.marching(speed, 4.0, ", gait=hop")).unwrap().watch(body.size);
        watch.assert_planted();
        prop_assert!((2..=3).contains(&flights(&watch).len()));
        prop_assert!(quickest(&watch) < 0.2 * body.size, "{}", quickest(&watch));
    }
}
