//! What the editor is told of a build: the world, the problems and the controls, at places in its own text.

use std::ops::Range;

use serde_json::{Value, json};

use super::http::Fields;
use super::input::{Control, Input};
use super::play;
use super::preview::keyed_world;
use super::studio::Studio;
use crate::base::diag::{Diagnostic, Error, Severity, Span};
use crate::base::job::Job;

/// The most problems and controls that the page is given.
const MOST: usize = 100;

/// Builds `input`. A grammar at fault is no failure here: its errors are in the report. With the field `play`, the world
/// is that of Play mode.
pub fn report(studio: &Studio, input: &Input, fields: &Fields, job: &Job) -> Value {
    let model = input.model(job);
    let iterations = model.as_ref().map_or(0.0, |model| model.drawing.iterations);
    let make = if fields.get("play") == Some("true") { play::world } else { keyed_world };
    let world = model.and_then(|model| make(studio, &model, fields, job));
    let errors = world.as_ref().err().into_iter().flat_map(|Error(errors)| errors.clone());
    let problems: Vec<Value> = errors.chain(job.take_remarks()).take(MOST).map(|it| problem(&it, input, job)).collect();

    let control = |control: &Control| {
        let range = control.written.clone().map(|written| range(&input.text, written));
        let Control { name, value: written, chosen, limits, .. } = control;
        let value = chosen.or(*written).unwrap_or(iterations);
        json!({ "name": name, "value": value, "written": written, "limits": limits, "range": range })
    };
    let shown = |control: &&Control| control.limits.is_some() || control.name.ends_with(':');
    let controls =
        input.controls.as_ref().map(|all| all.iter().filter(shown).take(MOST).map(control).collect::<Value>());

    // What a failed build lacks may be a file that is yet to appear in the folder.
    let paths = input.dependencies(&studio.folder.root).into_iter().chain(world.is_err().then(|| ".".to_owned()));
    let stamps: Value = paths.map(|path| (path.clone(), studio.folder.stamp(&path))).collect();
    let mut report = json!({
        "problems": problems, "controls": controls, "entries": input.entries, "entry": input.options.entry,
        "clips": input.clips, "clip": input.options.clip, "inPlace": input.options.in_place, "stamps": stamps,
        "draft": job.is_draft(),
    });
    report["world"] = world.unwrap_or_default();
    report
}

fn problem(diagnostic: &Diagnostic, input: &Input, job: &Job) -> Value {
    let severity = match diagnostic.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "info",
    };
    let place = diagnostic.span.and_then(|span| place(span, input, job));
    json!({ "severity": severity, "message": diagnostic.message, "hint": diagnostic.hint, "place": place })
}

/// The file and line of `span`, and its range if it is in the editor's text.
pub fn place(span: Span, input: &Input, job: &Job) -> Option<Value> {
    let source = job.source(span.file)?;
    let line = 1 + source.text.bytes().take(span.start as usize).filter(|&byte| byte == b'\n').count();
    let is_ours = *source.name == input.name && *source.text == input.text;
    let range = is_ours.then(|| range(&input.text, span.range()));
    Some(json!({ "file": &*source.name, "line": line, "range": range }))
}

/// Bytes of `text`, in the UTF-16 units that JavaScript counts.
pub fn range(text: &str, bytes: Range<usize>) -> Value {
    let units = |end| text.char_indices().take_while(|&(at, _)| at < end).map(|(_, it)| it.len_utf16()).sum::<usize>();
    json!({ "from": units(bytes.start), "to": units(bytes.end.max(bytes.start)) })
}
