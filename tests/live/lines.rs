//! The JSON lines of `undula live`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use undula::Job;
use undula::live::{LONGEST_LINE, Session};

use crate::common::model;

const ARM: &str = "let bend = 0\nclip: calm\nclip: bent, bend=30\n\
                   axiom: [ +(40) f(1.5) @ball ] +(bend) ~(reach, ball) F F @tip";

fn session(joints: bool) -> impl FnMut(&str) -> Value {
    let mut session = Session::new(&model(ARM), joints, &Job::default()).unwrap();
    move |line| serde_json::from_str(&session.answer(line.as_bytes())).unwrap()
}

#[test]
fn inputs_hold_until_they_are_changed_or_null() {
    let mut ask = session(false);
    let home = ask(r#"{"dt": 0}"#)["marks"]["ball"].clone();
    ask(r#"{"dt": 0.5, "marks": {"ball": [1, 1, 0]}}"#);
    let later = ask(r#"{"dt": 1}"#);
    assert_eq!((&later["time"], &later["marks"]["ball"]), (&json!(1.5), &json!([1.0, 1.0, 0.0])));
    assert!(later.get("joints").is_none());
    assert_eq!(ask(r#"{"dt": 1, "marks": {"ball": null}, "velocity": null, "track": null}"#)["marks"]["ball"], home);
}

#[test]
fn a_bad_line_names_its_cause_and_changes_nothing() {
    let long = format!(r#"{{"dt": 1, "clip": "{}"}}"#, "x".repeat(LONGEST_LINE));
    let deep = "[".repeat(10_000);
    let (mut ask, mut clean) = (session(true), session(true));
    for (line, cause) in [
        ("dt=1", "not a JSON object"),
        ("[1]", "not a JSON object"),
        (&deep, "not a JSON object"),
        (&long, "past the limit"),
        (r#"{"clip": "bent"}"#, "`dt`"),
        (r#"{"dt": "1"}"#, "`dt`"),
        (r#"{"dt": -1, "clip": "bent"}"#, "outside the limits"),
        (r#"{"dt": 1e9}"#, "outside the limits"),
        (r#"{"dt": 1, "mark": {}}"#, "did you mean `marks`"),
        (r#"{"dt": 1, "clip": "bent", "marks": {"bal": [0, 0, 0]}}"#, "did you mean `ball`"),
        (r#"{"dt": 1, "marks": {"ball": [0, 0]}}"#, "[x, y, z]"),
        (r#"{"dt": 1, "marks": {"ball": [0, 0, 1e300]}}"#, "past the limit"),
        (r#"{"dt": 1, "marks": {"ball": [0, 0, 0]}, "clip": "run"}"#, "use calm, bent"),
        (r#"{"dt": 1, "velocity": [1, 0, 0]}"#, "does not travel"),
        (r#"{"dt": 1, "track": {"head": [0, 0, 0, 0, 0, 0, 0]}}"#, "no orientation"),
        (r#"{"dt": 1, "track": {"head": [0, 0, 0, 0, 0, 0, 1]}}"#, "has no `track`"),
        (r#"{"dt": 1, "track": {"foot": null}}"#, "no channel `foot`"),
    ] {
        let answer = ask(line);
        assert!(answer["error"].as_str().is_some_and(|error| error.contains(cause)), "{cause}: {answer}");
        assert_eq!(ask(r#"{"dt": 0.1}"#), clean(r#"{"dt": 0.1}"#));
    }
}

#[test]
fn the_command_answers_each_line_at_once_however_it_was_typed() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_undula"));
    let mut child = command.args(["live", "hunter"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut answers) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    let long = "x".repeat(3 * LONGEST_LINE) + "\n";
    for (line, time) in
        [("\u{feff}{\"dt\": 0.5}\r\n", json!(0.5)), (&long, Value::Null), ("\n \r\n{\"DT\": 1}\n", json!(1.5))]
    {
        input.write_all(line.as_bytes()).unwrap();
        let answer: Value = serde_json::from_str(&answers.next().unwrap().unwrap()).unwrap();
        assert_eq!(answer["time"], time);
    }
    drop(input);
    assert!(answers.next().is_none() && child.wait().unwrap().success());
}

#[test]
fn a_creature_that_travels_says_where_it_is() {
    let mut walker = Session::new(&model("axiom: ~(walk, 0, t, 4) &(90) F"), false, &Job::default()).unwrap();
    let answer: Value = serde_json::from_str(&walker.answer(br#"{"dt": 2}"#)).unwrap();
    assert!((answer["traveller"][2].as_f64().unwrap() - 2.0).abs() < 1e-6, "{answer}");
    assert!(session(false)(r#"{"dt": 1}"#).get("traveller").is_none());
}
