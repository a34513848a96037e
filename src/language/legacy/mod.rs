//! Lparser and Fractint files, from bytes to a rig. They have turtles of their own, so `.lsys` is spared their oddities.

pub(crate) mod fractint;
pub(crate) mod lparser;
pub(crate) mod rewrite;
mod system;
pub(crate) mod text;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use crate::base::diag::{Diagnostic, FileId, Result, Span};
use crate::base::job::Job;
use crate::base::limits::Limit;
use crate::language::input::Choices;
use crate::language::rig::{Builder, Drawing, Footprint, Generation};
use crate::language::{foreign, growth};
use rewrite::{Payload, Size, Token};
pub(crate) use system::{Format, Notes, System};
use text::Piece;

/// Whether `name` is an Lparser or a Fractint file, which go by their extensions. It also refuses a file past the limit.
pub(crate) fn is_legacy(name: &str, bytes: &[u8], job: &Job) -> Result<bool> {
    job.limits.check(Limit::FileSize, bytes.len() as f64, "check that it is a grammar")?;
    Ok(is_fractint(name) || Path::new(name).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ls")))
}

pub(crate) fn is_fractint(name: &str) -> bool {
    Path::new(name).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("l"))
}

impl System {
    pub fn read(name: &str, bytes: &[u8], options: &Choices, job: &Job) -> Result<Self> {
        let text: Arc<str> = text::decode(bytes).into();
        let whole = Piece::whole(&text, job.add_source(name, text.clone()));
        if text.trim_end_matches(['\0', '\x1a']).contains('\0') {
            let fault = Diagnostic::error("this file is not text").hint("check that it is a grammar");
            return Err(fault.at(whole.split_at(0).0.span()).into());
        }
        let place = |line: &str| nom::Offset::offset(&*text, line);
        foreign::refuse(&text, |line| Span::new(whole.span().file, place(line)..place(line) + line.len()))?;
        if let Some(depth) = options.iterations.filter(|depth| !(0.0..).contains(depth)) {
            return Err(Diagnostic::error(format!("{depth} is not a number of iterations"))
                .hint("use 0 or more")
                .into());
        }
        if let Some((name, _)) = options.defines.first() {
            let fault = Diagnostic::error(format!("there is no parameter named `{name}`: this format has none"));
            return Err(fault.hint("`undula convert` makes an `.lsys` file, which can have `let` lines").into());
        }
        if let Some(name) = &options.clip {
            let fault = Diagnostic::error(format!("there is no clip `{name}`: this format has none"));
            return Err(fault.hint("`undula convert` makes an `.lsys` file, which can have `clip:` lines").into());
        }
        let read = if is_fractint(name) { fractint::read } else { lparser::read };
        let (format, rules, depth, depth_span) = read(whole, options, job)?;
        Ok(Self { format, rules, depth, depth_span, seed: options.seed.unwrap_or(1), text })
    }

    pub fn derive(&self, depth: f64, job: &Job) -> Result<Vec<Token>> {
        self.rules.derive(depth, self.seed, self.steps(), job).map_err(|mut error| {
            error.0.iter_mut().for_each(|fault| fault.span = Some(self.depth_span));
            error
        })
    }

    /// The symbols that draw.
    fn steps(&self) -> &'static str {
        if matches!(self.format, Format::Fractint(_)) { "fd" } else { "FZ" }
    }

    fn modules(&self, word: &[Token]) -> usize {
        word.iter().filter(|&&token| !matches!(self.rules.atom(token).payload, Payload::Partly(_))).count()
    }

    /// Draws a string that was derived from this system.
    pub fn walk<'a>(&self, word: &[Token], notes: &mut Notes, job: &'a Job) -> Result<Builder<'a>> {
        match &self.format {
            Format::Lparser(start) => lparser::walk(self, start, word, notes, job),
            Format::Fractint(start) => fractint::walk(self, start, word, notes, job),
        }
    }
}

/// Reads, derives and draws the file `name`.
pub fn draw(name: &str, bytes: &[u8], options: &Choices, job: &Job) -> Result<Drawing> {
    Ok(trace(name, bytes, options, false, job)?.0)
}

/// As [`draw`], with the footprints of the modules if it `grows`.
pub(crate) fn trace(
    name: &str,
    bytes: &[u8],
    options: &Choices,
    grows: bool,
    job: &Job,
) -> Result<(Drawing, Vec<Footprint>)> {
    let mut notes = Notes { trail: grows.then(Vec::new), ..Notes::default() };
    let system = System::read(name, bytes, options, job)?;
    let word = system.derive(system.depth, job)?;
    let rig = system.walk(&word, &mut notes, job)?.finish()?;
    Ok((Drawing { rig, modules: system.modules(&word), iterations: system.depth }, notes.trail.unwrap_or_default()))
}

/// The length of the derived string of the file `name`.
pub fn count(name: &str, bytes: &[u8], options: &Choices, job: &Job) -> Result<usize> {
    let system = System::read(name, bytes, options, job)?;
    Ok(system.modules(&system.derive(system.depth, job)?))
}

/// The derived string of the file `name`.
pub fn expand(name: &str, bytes: &[u8], options: &Choices, job: &Job) -> Result<String> {
    let system = System::read(name, bytes, options, job)?;
    let mut string = String::new();
    for token in system.derive(system.depth, job)? {
        let atom = system.rules.atom(token);
        match atom.payload {
            Payload::Bare => string.push(atom.symbol),
            Payload::Number(_) => string.extend(system.quote(atom.span).chars().map(|c| c.to_ascii_lowercase())),
            Payload::Tilde(_) => string.push_str(system.quote(atom.span)),
            Payload::Mark(_) => string.extend([system.quote(atom.span), " "]),
            Payload::Partly(_) => {}
        }
        // A tilde or a number is one module, but can be as long as the file.
        job.limits.check(Limit::Modules, string.len() as f64 / 16.0, "use fewer iterations")?;
    }
    Ok(string)
}

/// Calls `each` with the axiom of the file `name`, and then with every iteration in which a rule applies.
pub fn history(
    name: &str,
    bytes: &[u8],
    options: &Choices,
    job: &Job,
    each: &mut dyn FnMut(Generation) -> Result<()>,
) -> Result<()> {
    let system = System::read(name, bytes, options, job)?;
    job.limits.check(Limit::Iterations, system.depth, "use fewer")?;
    let sizes: Vec<Size> = system.rules.sizes(system.steps()).take(system.depth.ceil() as usize + 1).collect();
    job.limits.check(Limit::Modules, sizes.iter().map(|size| size.modules).sum(), growth::ADVICE)?;
    job.limits.check(Limit::Segments, sizes.iter().map(|size| size.counted).sum(), growth::ADVICE)?;

    let (mut word, mut parents) = (system.derive(0.0, job)?, Vec::new());
    for count in 0..sizes.len() {
        if count > 0 {
            (word, parents) = system.rules.step(&word, count as f64 > system.depth);
        }
        let mut notes = Notes { trail: Some(Vec::with_capacity(word.len() + 1)), ..Notes::default() };
        let builder = system.walk(&word, &mut notes, job)?;
        let rig = if count + 1 == sizes.len() { builder.finish()? } else { builder.unfinished() };
        each(Generation { rig, trail: notes.trail.unwrap_or_default(), parents: std::mem::take(&mut parents) })?;
    }
    Ok(())
}

/// The names of the systems in a Fractint file, each once. Any other file has none.
pub fn entries(name: &str, bytes: &[u8]) -> Vec<String> {
    if !is_fractint(name) {
        return Vec::new();
    }
    let text = text::decode(bytes);
    fractint::names(Piece::whole(&text, FileId::default())).into_iter().map(String::from).collect()
}

/// Where the depth stands in the decoded text of an Lparser file.
pub fn depth_span(bytes: &[u8]) -> Option<Range<usize>> {
    let text = text::decode(bytes);
    let span = lparser::depth_span(Piece::whole(&text, FileId::default()))?;
    Some(span.range())
}
