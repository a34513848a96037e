//! Reading recordings, as trackers, spreadsheets and motion-capture tools write them.

mod common;

use glam::{DQuat, DVec3};
use proptest::prelude::*;
use undula::Job;
use undula::limits::{Limit, Limits};
use undula::recording::{Channel, ReadOptions, Recording, constants, unit};

const CLEAN: &str = "time,head_x,head_y,head_z,hand_x,hand_y,hand_z
0,0.0,1.6,0.0,-0.2,0.9,0.1
0.1,0.0,1.61,0.1,-0.2,0.95,0.25
0.25,0.01,1.6,0.25,-0.2,1.0,0.45
";

/// In centimetres. It opens with a T-pose, and then walks with its arm hanging and its hips turned a quarter left.
const CLIP: &str = "HIERARCHY
ROOT Hips
{
  OFFSET 0 0 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Head
  {
    OFFSET 0 60 0
    CHANNELS 3 Zrotation Xrotation Yrotation
    End Site
    {
      OFFSET 0 15 0
    }
  }
  JOINT RightArm
  {
    OFFSET -20 45 0
    CHANNELS 3 Zrotation Xrotation Yrotation
    JOINT RightHand
    {
      OFFSET -55 0 0
      CHANNELS 0
    }
  }
  JOINT RightFoot
  {
    OFFSET -10 -95 0
    CHANNELS 0
  }
}
MOTION
Frames: 4
Frame Time: 0.1
0 95 0 0 0 0 0 0 0 0 0 0
0 95 0 0 0 90 0 0 0 90 0 0
5 95 0 0 0 90 0 0 0 90 0 0
10 95 0 0 0 90 0 0 0 90 0 0
";

fn read_with(text: &str, options: &ReadOptions) -> Result<Recording, String> {
    let job = Job::default();
    Recording::read("take", text.as_bytes(), options, &job).map_err(|error| job.explain(&error.0[0], false))
}

fn read(text: &str) -> Recording {
    read_with(text, &ReadOptions::default()).unwrap()
}

#[track_caller]
fn assert_refused(text: &str, words: &[&str]) {
    let message = read_with(text, &ReadOptions::default()).unwrap_err();
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}

#[track_caller]
fn assert_at(recording: &Recording, channel: Channel, time: f64, place: [f64; 3]) {
    let found = recording.track(channel).place(time);
    assert!(found.distance(place.into()) < 1e-6, "{found}");
}

/// A CSV at 20 Hz of a head and a hand with no orientation.
fn sampled(seconds: f64, places: impl Fn(f64) -> (DVec3, DVec3)) -> String {
    let row = |step: i32| {
        let time = f64::from(step) / 20.0;
        let (head, hand) = places(time);
        format!("{time},{},{},{},{},{},{}\n", head.x, head.y, head.z, hand.x, hand.y, hand.z)
    };
    format!("{}\n{}", CLEAN.lines().next().unwrap(), (0..=(seconds * 20.0) as i32).map(row).collect::<String>())
}

fn constant(recording: &Recording, name: &str) -> f64 {
    constants(Some(recording)).into_iter().find(|constant| constant.0 == name).unwrap().1
}

#[test]
fn a_spreadsheets_csv_reads_as_a_clean_one() {
    let reversed = |line: &str| line.split(',').rev().collect::<Vec<_>>().join(",") + "\n";
    let quoted = |line: &str| format!("\"{}\"\n", line.replace(',', "\",\"").replace('.', ","));
    for text in [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', "\t").to_uppercase(),
        CLEAN.replace("time", "Time (s)").replace("head_", "Head ").replace("hand_", "RightHand."),
        format!("Take 3, by the window,,,,,\n,,,,,,\n{CLEAN},,,,,,\n\n"),
        format!("sep=;\n{}", CLEAN.replace(',', " ; ")),
        CLEAN.replace('\n', ",note\n"),
        CLEAN.replace("\n0.1,", "\n# after 1 step\n0.1,"),
        CLEAN.lines().map(reversed).collect(),
        CLEAN.lines().map(quoted).collect(),
    ] {
        assert_eq!(read(&text), read(CLEAN), "{text}");
    }
    let wide: Vec<u8> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(Recording::read("take", &wide, &ReadOptions::default(), &Job::default()).unwrap(), read(CLEAN));
}

#[test]
fn the_first_sample_is_time_zero_and_the_last_is_shown() {
    let late = read(&CLEAN.replace("\n0,", "\n70,").replace("\n0.", "\n70."));
    assert_at(&late, Channel::Hand, 0.0, [-0.2, 0.9, 0.1]);
    assert_at(&late, Channel::Hand, 0.25, [-0.2, 1.0, 0.45]);
    assert_eq!(late.duration(), 0.26);
}

#[test]
fn dropped_samples_are_bridged_along_the_swing() {
    let swing = |time: f64| DVec3::new(-0.2, 0.9, 0.3 * (3.0 * time).sin());
    let whole = sampled(2.0, |time| (DVec3::Y * 1.6, swing(time)));
    for lost in [",,,", ",NaN,NaN,NaN", ",#N/A,#N/A,#N/A", ",0,0,0", ""] {
        let drop = |(index, line): (usize, &str)| match index {
            8..=13 => format!("{}{lost}\n", line.split(',').take(4).collect::<Vec<_>>().join(",")),
            _ => format!("{line}\n"),
        };
        let recording = read(&whole.lines().enumerate().map(drop).collect::<String>());
        // A straight line across the top of this swing would miss by 4 cm.
        assert!(recording.track(Channel::Hand).place(0.5).distance(swing(0.5)) < 0.01, "{lost}");
    }
}

#[test]
fn a_faulty_csv_is_refused_with_its_cause_and_line() {
    assert_refused(&CLEAN.replace("hand_y", "hand_why"), &["`hand_y` is missing", "take:1"]);
    assert_refused(&CLEAN.replace("time", "frame"), &["`time` is missing"]);
    assert_refused(&CLEAN.replace("hand_z", "hand_z,head_qx"), &["`head_qy` is missing"]);
    assert_refused(&CLEAN.replace("hand_z", "hand_z,HEAD_X"), &["`HEAD_X` stands twice"]);
    assert_refused(&CLEAN.replace("\n0.25", "\n0.05"), &["backwards", "take:4"]);
    assert_refused(&CLEAN.replace("1.61", "high"), &["`high`", "head_y", "take:3"]);
    assert_refused(&CLEAN.replace("\n0.1,", "\n#REF!,"), &["`#REF!`", "take:3"]);
    assert_refused(&CLEAN.replace("1.61", "inf"), &["`inf`"]);
    assert_refused(&CLEAN.replace('.', ","), &["semicolons", "take:2"]);
    assert_refused(&CLEAN.replace("1.61,", ""), &["6 cells", "take:3"]);
    assert_refused(CLEAN.lines().next().unwrap(), &["no samples"]);
    assert_refused("", &["no header"]);
}

#[test]
fn an_unlikely_unit_is_refused_until_it_is_named() {
    let text = sampled(1.0, |_| (DVec3::Y * 160.0, DVec3::new(-20.0, 90.0, 10.0)));
    assert_refused(&text, &["unlikely unit", "centimetres", "--track-unit cm"]);
    let options = ReadOptions { unit: unit("CM").ok(), ..ReadOptions::default() };
    assert_at(&read_with(&text, &options).unwrap(), Channel::Hand, 0.5, [-0.2, 0.9, 0.1]);
    assert!(read_with(CLIP, &ReadOptions { unit: Some(1.0), ..options }).unwrap_err().contains("unlikely unit"));

    let rows: String = (0..30).map(|row| format!("{},0,1.6,0,0,1,0\n", row * 11)).collect();
    assert_refused(&format!("{}\n{rows}", CLEAN.lines().next().unwrap()), &["milliseconds"]);
    assert!(unit("-1").is_err() && unit("nan").is_err() && unit("furlong").is_err());
}

#[test]
fn a_table_with_z_up_is_refused() {
    for start in [-1.5, 0.2] {
        let text = sampled(4.0, |time| (DVec3::new(0.0, start + time, 1.6), DVec3::new(-0.2, start + time, 0.9)));
        assert_refused(&text, &["Z up", "Y must point up"]);
    }
    let squat = sampled(4.0, |time| (DVec3::new(0.0, 1.7 - 0.3 * time, 1.6), DVec3::new(-0.2, 0.5, 1.7)));
    assert_at(&read(&squat), Channel::Head, 2.0, [0.0, 1.1, 1.6]);
}

#[test]
fn a_clip_is_posed_without_its_t_pose() {
    let recording = read(CLIP);
    assert_at(&recording, Channel::Head, 0.1, [0.05, 1.55, 0.0]);
    assert_at(&recording, Channel::Hand, 0.0, [0.0, 0.85, 0.2]);
    assert!((recording.track(Channel::Head).turn(0.0) * DVec3::Z).distance(DVec3::X) < 1e-9);
    assert!((recording.track(Channel::Hand).turn(0.0) * DVec3::NEG_X).distance(DVec3::NEG_Y) < 1e-9);
    assert_eq!(recording.duration(), 0.21);
}

#[test]
fn a_clips_joints_go_by_common_names_or_chosen_ones() {
    for text in [
        CLIP.replace("JOINT ", "JOINT mixamorig:"),
        CLIP.replace("RightHand", "Bip01 R Hand").replace("Head", "Bip01 Head"),
        CLIP.replace("RightHand", "hand.R").replace('\n', "\r\n"),
        CLIP.replace("RightHand", "RightWrist").to_lowercase(),
    ] {
        assert_eq!(read(&text), read(CLIP), "{text}");
    }
    let foreign = CLIP.replace("RightHand", "Patte");
    assert_refused(&foreign, &["--track-hand", "Patte"]);
    let options = ReadOptions { hand: Some("patte".into()), ..ReadOptions::default() };
    assert_eq!(read_with(&foreign, &options).unwrap(), read(CLIP));
}

#[test]
fn a_clip_that_is_sunk_or_has_z_up_is_stood_on_the_floor() {
    let sunk = CLIP.replace(" 95 0 0 0", " 0 0 0 0");
    let lying = CLIP.replace(" 95 0 0 0", " 0 95 0 90");
    for text in [sunk, lying] {
        assert_at(&read(&text), Channel::Hand, 0.1, [0.05, 0.85, 0.2]);
    }
}

#[test]
fn a_faulty_clip_is_refused_with_its_cause_and_line() {
    assert_refused(&CLIP.replace("5 95 0 0 0 90 0", "5 95 0 0 0 90"), &["11 values", "12 channels", "take:36"]);
    assert_refused(&CLIP.replace("OFFSET 0 60", "OFSET 0 60"), &["`OFSET`", "take:8"]);
    assert_refused(&CLIP.replace("Time: 0.1", "Time: 0"), &["frame time"]);
    assert_refused(&CLIP[..200], &["take:"]);
}

#[test]
fn the_limits_are_named() {
    assert_refused(&CLEAN.replace("\n0.25", "\n601"), &["recording-length"]);
    assert_refused(&CLIP.replace("Frames: 4", "Frames: 99999999999"), &["recording-length"]);
    let mut limits = Limits::default();
    limits.set(Limit::RecordingSize, 10);
    let refusal = Recording::read("take", CLEAN.as_bytes(), &ReadOptions::default(), &Job::new(limits)).unwrap_err();
    assert!(refusal.to_string().contains("recording-size"));
}

#[test]
fn height_is_that_of_standing_not_of_crouches_jumps_or_climbs() {
    let height = |level: fn(f64) -> f64| {
        let text = sampled(10.0, |time| (DVec3::Y * level(time), DVec3::new(-0.2, level(time) - 0.6, 0.0)));
        constant(&read(&text), "track_height")
    };
    let standing = height(|_| 1.5);
    assert_eq!(height(|time| if time < 8.0 { 1.0 } else { 1.5 }), standing);
    assert_eq!(height(|time| if time % 2.0 < 1.6 { 1.5 } else { 1.8 }), standing);
    assert_eq!(height(|time| if time < 3.0 { 1.5 } else { 2.2 }), standing);
}

#[test]
fn without_orientation_the_head_faces_as_the_body_walks() {
    let facing = DQuat::from_rotation_y(2.0);
    for speed in [1.2, -0.8] {
        let places = |time: f64| {
            let head = DVec3::new(0.0, 1.6, speed * time);
            (facing * head, facing * (head + DVec3::new(-0.22, -0.7, 0.2 * (6.0 * time).sin())))
        };
        let turn = read(&sampled(4.0, places)).track(Channel::Head).turn(2.0);
        assert!(turn.angle_between(facing) < 0.1, "{turn} at {speed} m/s");
    }
}

proptest! {
    #![proptest_config(common::seeded(256))]

    #[test]
    fn a_damaged_file_is_refused_or_finite(
        clip: bool, at in 0.0..1.0, cut in 0usize..400, junk in "[-0-9e.,;\"{}\né ]{0,6}",
    ) {
        let text = if clip { CLIP } else { CLEAN };
        let at = (at * text.len() as f64) as usize;
        let damaged = format!("{}{junk}{}", &text[..at], &text[text.len().min(at + cut * cut / 400)..]);
        if let Ok(recording) = read_with(&damaged, &ReadOptions::default()) {
            prop_assert!(constants(Some(&recording)).iter().all(|constant| constant.1.is_finite()));
            for channel in [Channel::Head, Channel::Hand] {
                prop_assert!(recording.track(channel).at(0.13).affine().is_finite());
            }
        }
    }
}
