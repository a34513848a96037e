//! The relatives of the creature in the editor, one for each request.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::http::{Answer, Fields, Reply};
use super::input::Input;
use super::report::range;
use super::studio::Studio;
use crate::base::job::Job;
use crate::base::limits::Limit;
use crate::output::render::{self, Shot};
use crate::vary::{Distance, Family};

/// The pixels in a relative's picture.
const SIZE: [u32; 2] = [320, 320];

/// The draws, for each relative that the limit allows, that a request may ask to pass over.
const DRAWS: f64 = 20.0;

/// The next relative after the first `from` of the litter `round`, near or `far`: its picture, the edits that adopt it,
/// and where to go on from. It is null when there are no more.
pub fn relative(_: &Studio, input: &Input, fields: &Fields, job: &Job) -> Answer {
    let (from, distance) = (fields.value("from")?, if fields.value("far")? { Distance::Far } else { Distance::Near });
    job.limits.check(Limit::Relatives, from as f64 / DRAWS, "start another round")?;
    let mut family = Family::new(&input.name, &input.bytes, &input.options, distance, fields.value("round")?, job)?;
    family.resume(from);
    let Some((relative, scene)) = family.next(job)? else { return Reply::json(Value::Null) };
    let picture = render::png(&scene, &Shot { size: SIZE, ..Shot::default() }, job)?;
    let edit = |(bytes, insert)| json!({ "range": range(&input.text, bytes), "insert": insert });
    let seed = relative.seed.map(|seed| ("seed:".to_owned(), seed as f64));
    Reply::json(json!({
        "picture": format!("data:image/png;base64,{}", BASE64_STANDARD.encode(picture)),
        "edits": family.edits(&relative).map(|edits| edits.into_iter().map(edit).collect::<Value>()),
        "values": relative.defines.iter().cloned().chain(seed).collect::<Vec<_>>(),
        "next": family.drawn(),
    }))
}
