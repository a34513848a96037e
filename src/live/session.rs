//! The lines of `undula live`: one JSON object in, and one out.

use glam::{DQuat, DVec3};
use serde::Serialize;
use serde_json::{Map, Value};

use super::{Animator, Inputs, unknown};
use crate::Model;
use crate::base::diag::{Diagnostic, Result};
use crate::base::encoding::{self, UTF_8};
use crate::base::job::Job;
use crate::base::space::{Frame, Transform};
use crate::body::Character;

/// The most bytes in a line.
pub const LONGEST_LINE: usize = 1 << 16;

const KEYS: [&str; 5] = ["dt", "marks", "velocity", "clip", "track"];

/// An [`Animator`] that is driven by lines of JSON, and remembers what they said.
pub struct Session {
    animator: Animator,
    inputs: Inputs,
    /// If its joints are reported, their bones. The first is the world, and is left out.
    character: Option<Character>,
    pose: Vec<Transform>,
}

/// Pairs as an object, in their order.
struct Object<Pairs>(Pairs);

impl<'a, T: Serialize, Pairs: Fn() -> I, I: Iterator<Item = (&'a str, T)>> Serialize for Object<Pairs> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0())
    }
}

#[derive(Serialize)]
struct Answer<Marks, Joints> {
    time: f64,
    marks: Marks,
    #[serde(skip_serializing_if = "Option::is_none")]
    traveller: Option<[f64; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    joints: Option<Joints>,
}

impl Session {
    /// With `joints`, each answer also has every bone against its parent.
    pub fn new(model: &Model, joints: bool, job: &Job) -> Result<Self> {
        let character = joints.then(|| model.skeleton(job)).transpose()?;
        let mut session = Self { animator: model.live(job)?, inputs: Inputs::default(), character, pose: Vec::new() };
        session.update_pose();
        Ok(session)
    }

    /// The creature that it drives.
    pub fn animator(&self) -> &Animator {
        &self.animator
    }

    /// If joints were asked for, each one's name and ten numbers: its place on its parent, its turn and its scale.
    pub fn joints(&self) -> impl Iterator<Item = (&str, [f64; 10])> {
        let numbers = |&Transform { translation: at, rotation: turn, scale }: &Transform| {
            [at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w, scale.x, scale.y, scale.z]
        };
        let names = self.character.iter().flat_map(|character| &character.bones).map(|bone| bone.name.as_str());
        names.zip(self.pose.iter().map(numbers)).skip(1)
    }

    fn update_pose(&mut self) {
        self.character.iter().for_each(|character| self.animator.pose(character, &mut self.pose));
    }

    /// Takes one step, and gives the answer without a line end. A bad line changes nothing.
    pub fn answer(&mut self, line: &[u8]) -> String {
        if let Err(error) = self.step(line) {
            return serde_json::json!({ "error": error.to_string() }).to_string();
        }
        let answer = Answer {
            time: self.animator.time(),
            marks: Object(|| self.animator.marks().map(|(name, place)| (name, place.to_array()))),
            traveller: self.animator.traveller().map(DVec3::into),
            joints: self.character.is_some().then_some(Object(|| self.joints())),
        };
        serde_json::to_string(&answer).expect("an answer is plain data")
    }

    /// Takes the step that a line asks for.
    pub fn step(&mut self, line: &[u8]) -> Result<()> {
        const EXAMPLE: &str = r#"write one object a line, such as {"dt": 0.02}"#;
        if line.len() > LONGEST_LINE {
            return Err(Diagnostic::error(format!("the line is past the limit of {LONGEST_LINE} bytes")).into());
        }
        let unread = |fault| Diagnostic::error(format!("the line is not a JSON object: {fault}")).hint(EXAMPLE);
        let text = encoding::decode(line, UTF_8);
        let object: Map<String, Value> = serde_json::from_str(&text).map_err(unread)?;
        let (mut inputs, mut dt) = (self.inputs.clone(), None);
        for (key, value) in &object {
            match key.to_ascii_lowercase().as_str() {
                "dt" => dt = value.as_f64(),
                "marks" => self.read_marks(value, &mut inputs)?,
                "velocity" => inputs.velocity = numbers(key, value, "x, y, z")?.map(DVec3::from),
                "clip" if value.is_null() || value.is_string() => inputs.clip = value.as_str().map(String::from),
                "clip" => return Err(Diagnostic::error("`clip` must be a name in quotes, or null").into()),
                "track" => read_track(value, &mut inputs)?,
                _ => return Err(unknown("key", key, KEYS.into_iter()).into()),
            }
        }
        let dt = dt.ok_or_else(|| Diagnostic::error("the line needs a number of seconds as `dt`").hint(EXAMPLE))?;
        let orders = self.animator.read(dt, &inputs)?;
        let outcome = self.animator.obey(dt, orders);
        self.inputs = inputs;
        self.update_pose();
        outcome
    }

    fn read_marks(&self, value: &Value, inputs: &mut Inputs) -> Result<()> {
        let Some(marks) = members("marks", value)? else {
            inputs.marks.clear();
            return Ok(());
        };
        for (name, place) in marks {
            self.animator.names.mark(name)?;
            inputs.marks.retain(|held| held.0 != *name);
            inputs.marks.extend(numbers(name, place, "x, y, z")?.map(|place| (name.clone(), DVec3::from(place))));
        }
        Ok(())
    }
}

fn read_track(value: &Value, inputs: &mut Inputs) -> Result<()> {
    let Some(channels) = members("track", value)? else {
        inputs.track = Default::default();
        return Ok(());
    };
    for (name, pose) in channels {
        let mut known = inputs.track.channels();
        let names = known.each_ref().map(|channel| channel.0);
        let found = known.iter_mut().find(|channel| channel.0.eq_ignore_ascii_case(name));
        let (_, channel) = found.ok_or_else(|| unknown("channel", name, names.into_iter()))?;
        let frame =
            |[x, y, z, turn @ ..]: [f64; 7]| Frame { origin: DVec3::new(x, y, z), rotation: DQuat::from_array(turn) };
        **channel = numbers(name, pose, "x, y, z, qx, qy, qz, qw")?.map(frame);
    }
    Ok(())
}

/// An object's members, or `None` for `null`.
fn members<'a>(key: &str, value: &'a Value) -> Result<Option<&'a Map<String, Value>>> {
    match value {
        Value::Null => Ok(None),
        Value::Object(members) => Ok(Some(members)),
        _ => Err(Diagnostic::error(format!("`{key}` must be an object of names and lists, or null")).into()),
    }
}

/// A list of numbers that have this `meaning`, or `None` for `null`.
fn numbers<const N: usize>(key: &str, value: &Value, meaning: &str) -> Result<Option<[f64; N]>> {
    let list: Option<Vec<f64>> = value.as_array().and_then(|list| list.iter().map(Value::as_f64).collect());
    match list.and_then(|list| list.try_into().ok()) {
        None if !value.is_null() => Err(Diagnostic::error(format!("`{key}` must be [{meaning}], or null")).into()),
        numbers => Ok(numbers),
    }
}
