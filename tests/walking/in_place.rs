//! Walking in place, for an engine that moves the body itself.

use glam::DVec3;
use proptest::prelude::*;
use undula::motion::{Clip, Settings, simulate};
use undula::recording::{ReadOptions, Recording};
use undula::rig::{JointId, MarkId, Rig};
use undula::{Job, Model, Options, Result, builtin};

use super::bodies::{Body, Build, bodies};
use super::watch::{ALLOWED, Leg, TICK, Watch, most};
use crate::common::{expect, model, seeded};

pub struct Treadmill {
    rig: Rig,
    clip: Clip,
}

impl Treadmill {
    pub fn new(text: &str) -> Result<Self> {
        let rig = model(text).drawing.rig;
        let clip = simulate(&rig, None, Settings { one_loop: true, in_place: true }, &Job::default())?;
        Ok(Self { rig, clip })
    }

    /// Two loops, with the body moved along +Z at the clip's speed, as an engine would move it.
    pub fn watch(&self, length: f64) -> Watch {
        let Self { rig, clip } = self;
        let times = || (0..(2.0 * clip.duration.unwrap() / TICK) as usize).map(|tick| tick as f64 * TICK);
        let marks = |name| (0..rig.marks.len()).map(MarkId::new).filter(move |&mark| &*rig.marks[mark].name == name);
        let frame = |mark, time| clip.mark(rig, JointId::WORLD, mark, time);
        let places = |mark| -> Vec<DVec3> {
            times().map(|time| frame(mark, time).translation + DVec3::Z * clip.speed.unwrap() * time).collect()
        };
        let legs = marks("hip").zip(marks("knee")).zip(marks("foot")).map(|((hip, knee), foot)| {
            let heights = places(foot).iter().map(|foot| foot.y / length).collect();
            Leg { hips: places(hip), knees: places(knee), feet: places(foot), heights, length }
        });
        let body = marks("body").next().unwrap();
        Watch { body: times().map(|time| frame(body, time)).collect(), legs: legs.collect() }
    }
}

/// A lap of 6 s at `speed`.
fn circle(speed: f64) -> String {
    let radius = speed * 6.0 / std::f64::consts::TAU;
    format!("~(walk, {radius} * sin(60 * t), {radius} * cos(60 * t), 6)")
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded(24) })]

    #[test]
    fn any_body_takes_one_sound_stride_at_its_mean_speed(body in bodies(), speed in 0.15..3.5f64) {
        let treadmill = Treadmill::new(&body.grammar("sin(40 * x)", &circle(speed * body.size))).unwrap();
        prop_assert!((treadmill.clip.speed.unwrap() / (speed * body.size) - 1.0).abs() < 1e-3);
        let watch = treadmill.watch(body.size);
        watch.assert_sound();
        prop_assert!(watch.legs.iter().all(|leg| (2..=3).contains(&leg.stances().len())));
        for body in watch.body {
            prop_assert!(body.translation.with_y(0.0).length() < 1e-6 && body.z_axis.distance(DVec3::Z) < 1e-6);
        }
    }
}

#[test]
fn whole_strides_fit_the_loop_of_the_other_motions() {
    let body = Body::new(6, Build::Jointed);
    for (others, duration) in [("~(swing010, 5, 4)", 4.0), ("[ ~(swing, 9, 1.5) F ] ~(bounce, 0.03, 1)", 3.0)] {
        let treadmill = Treadmill::new(&body.grammar("0", &format!("{} {others}", circle(1.0)))).unwrap();
        assert_eq!(treadmill.clip.duration, Some(duration));
        treadmill.watch(1.0).assert_sound();
    }
    let pair = format!("axiom: [ {} {drawing} ] [ {} {drawing} ]", circle(0.5), circle(1.3), drawing = body.drawing());
    assert!(Treadmill::new(&pair).unwrap().clip.duration.unwrap() <= 8.0);
}

#[test]
fn a_course_keeps_its_speed_without_its_jumps_and_its_angle_to_the_body() {
    let body = Body::new(6, Build::Sprawled);
    for (course, speed, facing) in [
        ("0.6 * t, 0.8 * t, 4, phase=0.3", 1.0, DVec3::Z),
        ("0, mod(t, 2), 4", 1.0, DVec3::Z),
        ("0, -t, 4, face=0", 1.0, DVec3::NEG_Z),
        ("t, 0, 4, face=0", 1.0, DVec3::NEG_X),
    ] {
        let treadmill = Treadmill::new(&body.grammar("0", &format!("~(walk, {course})"))).unwrap();
        assert!((treadmill.clip.speed.unwrap() - speed).abs() < 1e-3, "{course}");
        let watch = treadmill.watch(1.0);
        watch.assert_sound();
        assert!(watch.body[0].z_axis.distance(facing) < 1e-6, "{course}");
    }
    let there_and_back = Treadmill::new(&body.grammar("0", "~(walk, sin(90 * t), 0, 4, face=0)")).unwrap();
    assert!(there_and_back.watch(1.0).body[0].z_axis.z.abs() < 1e-6);
}

#[test]
fn a_course_that_stands_still_just_stands_and_has_no_clock() {
    let text = Body::new(4, Build::Upright).grammar("0", &format!("{} ~(move010, 0.02, 2.5)", circle(0.0)));
    let treadmill = Treadmill::new(&text).unwrap();
    assert_eq!((treadmill.clip.speed, treadmill.clip.duration), (Some(0.0), Some(2.5)));
    for leg in treadmill.watch(1.0).legs {
        assert!(most(leg.feet.iter().map(|foot| foot.distance(leg.feet[0].with_y(0.0)))) < ALLOWED);
    }
    let free = simulate(&treadmill.rig, None, Settings { one_loop: true, in_place: false }, &Job::default()).unwrap();
    assert!(free.duration == Some(2.5) && free.travellers.is_empty());
}

#[test]
fn a_body_that_another_tilde_carries_along_is_refused() {
    for carrier in ["~(path, 0, 0.85, t, 6)", "~(path, t, 0, 0, 6) ~(walk, 0, t, 6)"] {
        let fault = Treadmill::new(&Body::new(2, Build::Upright).grammar("0", carrier)).err().unwrap();
        assert!(fault.0[0].message.contains("cannot be played in place"), "{carrier}");
    }
}

#[test]
fn the_shipped_clips_stand_and_run_without_a_warning() {
    for name in ["spider", "crab"] {
        let play = |clip: &str, in_place: bool| {
            let (options, job) = (Options { clip: Some(clip.into()), ..Options::default() }, Job::default());
            let model = expect(Model::read(name, builtin::creature(name).unwrap().as_bytes(), &options, &job), &job);
            let played = expect(simulate(&model.drawing.rig, None, Settings { one_loop: true, in_place }, &job), &job);
            assert_eq!(job.take_remarks(), [], "{name} {clip}");
            played
        };
        let [walk, idle, run] = ["walk", "idle", "run"].map(|clip| play(clip, true));
        assert!(idle.speed == Some(0.0) && run.speed.unwrap() > 1.9 * walk.speed.unwrap(), "{name}");
        assert!([walk, idle, run, play("run", false)].iter().all(|clip| clip.duration.unwrap() <= 8.0), "{name}");
        assert_eq!(play("idle", false).footfalls.len(), 8, "{name} shuffles its feet");
    }
}

#[test]
fn a_recording_is_refused() {
    let columns =
        ["head", "hand"].map(|part| ["x", "y", "z", "qx", "qy", "qz", "qw"].map(|axis| format!("{part}_{axis}")));
    let rows = (0..30).map(|row| format!("{},0,1.5,0,0,0,0,1,-0.2,0.9,0,0,0,0,1\n", f64::from(row) / 30.0));
    let (job, table) = (Job::default(), format!("time,{}\n{}", columns.concat().join(","), rows.collect::<String>()));
    let recording = expect(Recording::read("take.csv", table.as_bytes(), &ReadOptions::default(), &job), &job);
    let (rig, settings) = (model("axiom: ~(track, head) F").drawing.rig, Settings { one_loop: true, in_place: true });
    let fault = simulate(&rig, Some(&recording), settings, &job).err().unwrap();
    assert!(fault.0[0].message.contains("a recording has no steady course"));
}
