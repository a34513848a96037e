//! From a request's fields to a model: which text, and under which options.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::folder::{self, Kind};
use super::http::{Answer, Fields, refusal};
use super::studio::Studio;
use super::text;
use crate::Model;
use crate::Options;
use crate::app::finder::Finder;
use crate::base::diag::{Diagnostic, Error, Result, Severity, Span};
use crate::base::encoding;
use crate::base::job::Job;
use crate::base::space::Bounds;
use crate::language::grammar::Outline;
use crate::language::legacy;
use crate::language::lsys;
use crate::motion::recording::{self, Axes, ReadOptions, Recording};

/// The choice that leaves a number to the text, whatever the command line said.
const FROM_TEXT: &str = "text";

/// The entries of a Fractint file that are tried for one to open on.
const ENTRIES_TRIED: usize = 8;

/// A number that the page offers a control for.
pub struct Control {
    /// A `let`'s name, or `iterations:` or `seed:`.
    pub name: String,
    /// What the text says. It is unknown until the build, for a file that does not.
    pub value: Option<f64>,
    /// What is chosen in its place, by the page or the command line.
    pub chosen: Option<f64>,
    pub limits: Option<(f64, f64)>,
    /// Where the value is written, in bytes of the text.
    pub written: Option<Range<usize>>,
}

/// All that one build is made from.
pub struct Input {
    /// The file's name, as diagnostics and includes know it.
    pub name: String,
    pub text: String,
    /// The systems to choose between, in a file that holds several.
    pub entries: Vec<String>,
    pub clips: Vec<String>,
    /// There are none if the text cannot be read.
    pub controls: Option<Vec<Control>>,
    pub bytes: Vec<u8>,
    pub options: Options,
    finder: Finder,
    /// The recording's name, and why it is of no use if it is not.
    track: Option<(String, Option<Error>)>,
}

impl Input {
    /// The fields are `name` and, if wanted, `text` in place of the file's, `entry`, `clip`, `in-place`,
    /// `set CONTROL`, and those of [`read_recording`].
    pub fn new(studio: &Studio, fields: &Fields, job: &Job) -> Answer<Self> {
        let Studio { folder, config, .. } = studio;
        let given = fields.need("name")?;
        let (name, kind) = (folder::file_name(given), folder.kind(given)?);
        let text = fields
            .get("text")
            .map_or_else(|| folder.read(given).map(|bytes| text::decode(&bytes)), |text| Ok(text.into()))?;
        if kind == Kind::Recording {
            return Err(refusal(422, format!("`{name}` is a recording, not a grammar")));
        }
        let bytes = encoding::marked(&text);
        let finder = Finder::new(&config.limits).within(&folder.root);
        let track = fields.get("track").filter(|track| !track.is_empty());
        let recording = track.map(|track| read_recording(studio, track, fields, job)).transpose()?;
        let track = track.map(|track| (track.to_owned(), recording.clone().and_then(Result::err)));

        let entries = legacy::entries(name, &bytes);
        let is_entry = |entry: &&str| entries.iter().any(|known| known.eq_ignore_ascii_case(entry));
        let entry = [fields.get("entry"), config.options.entry.as_deref()].into_iter().flatten().find(is_entry);
        let mut options = Options {
            entry: entry.map(str::to_owned).or_else(|| first_visible_entry(name, &bytes, &entries, job)),
            recording: recording.map_or_else(|| config.options.recording.clone(), Result::ok),
            in_place: fields.value::<Option<bool>>("in-place")?.unwrap_or(config.options.in_place),
            includes: (name == given).then(|| finder.includes()),
            ..Options::default()
        };
        let outline = (kind == Kind::Lsys)
            .then(|| lsys::outline(name, &bytes, &options.choices(), &Job::new(job.limits.clone())));
        let clips = outline.and_then(Result::ok).map_or_else(Vec::new, |outline| outline.clips);
        let clip = fields.get("clip").or(config.options.clip.as_deref());
        options.clip = clips.iter().find(|known| Some(known.as_str()) == clip).cloned();
        let mut input = Self { name: name.into(), text, entries, clips, controls: None, bytes, options, finder, track };
        let read_controls = |input: &Self| match kind {
            Kind::Legacy => Some(legacy_controls(name, &input.text, &input.bytes)),
            _ => lsys_controls(name, &input.bytes, &input.options, &Job::new(job.limits.clone())),
        };
        input.controls = read_controls(&input);
        if input.choose(fields, &config.options, job)? {
            // The other numbers may be formulas of the chosen ones.
            let again = read_controls(&input).unwrap_or_default();
            for control in input.controls.iter_mut().flatten().filter(|control| control.chosen.is_none()) {
                control.value = again.iter().find(|it| it.name == control.name).map_or(control.value, |it| it.value);
            }
        }
        Ok(input)
    }

    /// Sets each control that the page or the command line has a value for, in that order. Tells if there was any.
    fn choose(&mut self, fields: &Fields, command: &Options, job: &Job) -> Answer<bool> {
        for Control { name, chosen, written, .. } in self.controls.iter_mut().flatten() {
            let commanded = match name.as_str() {
                "iterations:" => command.iterations,
                "seed:" => command.seed.map(|seed| seed as f64),
                _ => command.defines.iter().find(|(known, _)| known == name).map(|&(_, value)| value),
            };
            let field = format!("set {name}");
            *chosen = match fields.get(&field) {
                None => commanded,
                Some(FROM_TEXT) => None,
                Some(_) => Some(fields.value(&field)?),
            };
            let Some(value) = *chosen else { continue };
            match name.as_str() {
                "iterations:" => self.options.iterations = Some(value),
                "seed:" => self.options.seed = fields.get(&field).map(|_| value as u64).or(command.seed),
                _ => self.options.defines.push((name.clone(), value)),
            }
            if written.is_some() {
                let note = format!("the command line sets `{}` to {value}", name.trim_end_matches(':'));
                job.remark(Diagnostic::note(note).hint("change its control to let the text decide"));
            }
        }
        Ok(self.controls.iter().flatten().any(|control| control.chosen.is_some()))
    }

    /// A recording that cannot be read is an error only for a text that speaks of one.
    pub fn model(&self, job: &Job) -> Result<Model> {
        if let Some((_, Some(faults))) = &self.track {
            let mut words = self
                .text
                .lines()
                .flat_map(|line| line.split('#').take(1))
                .flat_map(|code| code.split(|it: char| !it.is_alphanumeric()));
            if words.any(|word| matches!(word, "track" | "tracked")) {
                return Err(faults.clone());
            }
            faults.0.iter().for_each(|fault| job.remark(Diagnostic { severity: Severity::Warning, ..fault.clone() }));
        }
        Model::read(&self.name, &self.bytes, &self.options, job)
    }

    /// The other files that have been read, as paths within `root`.
    pub fn dependencies(&self, root: &Path) -> Vec<String> {
        let included = self.finder.found();
        let included = included.iter().filter_map(|path| Some(path.strip_prefix(root).ok()?.to_str()?.to_owned()));
        included.chain(self.track.iter().map(|(name, _)| name.clone())).collect()
    }
}

/// Reads the file `track` as `track-unit` and the other `track-` fields say. Only a forbidden name fails the request.
fn read_recording(studio: &Studio, track: &str, fields: &Fields, job: &Job) -> Answer<Result<Arc<Recording>>> {
    let bytes = match studio.folder.read(track) {
        Err(refused) if refused.status == 403 => return Err(refused),
        read => read.map_err(|refused| Diagnostic::error(refused.message).hint("choose another recording")),
    };
    let field = |name| fields.get(name).map(str::trim).filter(|value| !value.is_empty());
    let read = || {
        let unit = field("track-unit").map(recording::unit).transpose().map_err(Diagnostic::error)?;
        let axes = field("track-axes").map(str::parse::<Axes>).transpose().map_err(Diagnostic::error)?;
        let height = |text: &str| text.parse().ok().filter(|height: &f64| height.is_finite());
        let floor = field("track-floor").map(|text| height(text).ok_or("the floor's height is a number"));
        let floor = floor.transpose().map_err(Diagnostic::error)?;
        let [head, hand, left_hand] =
            ["track-head", "track-hand", "track-left-hand"].map(|name| field(name).map(str::to_owned));
        Ok(Recording::read(track, &bytes?, &ReadOptions { head, hand, left_hand, unit, axes, floor }, job)?.into())
    };
    Ok(read())
}

/// Many Fractint files start with an entry of prose, or with one that draws mere dust.
fn first_visible_entry(name: &str, bytes: &[u8], entries: &[String], job: &Job) -> Option<String> {
    let is_visible = |entry: &&String| {
        let options = Options { entry: Some(entry.to_string()), ..Options::default() };
        legacy::draw(name, bytes, &options.choices(), &Job::new(job.limits.clone())).is_ok_and(|drawing| {
            let steps = drawing.rig.segments;
            let drawn: f64 = steps.iter().map(|step| step.length()).sum();
            2.0 * drawn > Bounds::of(steps.iter().flat_map(|step| [step.start, step.end])).diagonal()
        })
    };
    entries.iter().take(ENTRIES_TRIED).find(is_visible).or(entries.first()).cloned()
}

fn setting(name: &str, value: Option<f64>, written: Option<Range<usize>>) -> Control {
    Control { name: format!("{name}:"), value, chosen: None, limits: None, written }
}

fn lsys_controls(name: &str, bytes: &[u8], options: &Options, job: &Job) -> Option<Vec<Control>> {
    let Outline { lets, iterations, seed, .. } = lsys::outline(name, bytes, &options.choices(), job).ok()?;
    // An included file's spans are of no use in the editor.
    let place = |span: Span| job.source(span.file).filter(|source| *source.name == *name).map(|_| span.range());
    let settings = [("iterations", iterations, None), ("seed", seed, Some(1.0))].map(|(name, written, otherwise)| {
        setting(
            name,
            written.map(|written| written.value).or(otherwise),
            written.and_then(|written| place(written.span)),
        )
    });
    let lets = lets.into_iter().map(|it| Control {
        name: it.name,
        value: Some(it.value),
        chosen: None,
        limits: it.range,
        written: place(it.span),
    });
    Some(lets.chain(settings).collect())
}

fn legacy_controls(name: &str, text: &str, bytes: &[u8]) -> Vec<Control> {
    let depth = legacy::depth_span(bytes).filter(|_| name.to_ascii_lowercase().ends_with(".ls"));
    let value = depth.clone().and_then(|depth| text.get(depth)?.parse().ok());
    vec![setting("iterations", value, depth), setting("seed", Some(1.0), None)]
}
