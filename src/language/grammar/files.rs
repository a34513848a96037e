//! Gathers a grammar's file and those that it includes.

use std::collections::BTreeSet;

use super::lines::{Statement, statements};
use super::syntax::{MOST_FAULTS, is_name_character};
use super::text::Text;
use crate::base::diag::{Diagnostic, Span};
use crate::base::job::Job;
use crate::base::limits::Limit;
use crate::language::builtin;
use crate::language::input::{Choices, are_neighbors};
use crate::language::vocabulary::Key;

/// The most files in one grammar.
const MOST_FILES: usize = 1000;

/// The folder that the built-in library seems to lie in.
const LIBRARY: &str = "lib/";

struct Loader<'a> {
    options: &'a Choices,
    job: &'a Job,
    /// The names and bytes of the files whose `include:` lines are being followed.
    open: Vec<(String, Vec<u8>)>,
    /// The same of each file that is done, and its text.
    done: Vec<((String, Vec<u8>), Text)>,
    size: usize,
    faults: Vec<Diagnostic>,
}

/// The file and all that it includes, each before any that it includes, and the faults of their `include:` lines.
pub fn load(
    name: &str,
    bytes: &[u8],
    options: &Choices,
    job: &Job,
) -> Result<(Vec<Text>, Vec<Diagnostic>), Diagnostic> {
    let mut loader = Loader { options, job, open: Vec::new(), done: Vec::new(), size: 0, faults: Vec::new() };
    loader.add(name, name, bytes.to_vec(), None)?;
    Ok((loader.done.into_iter().rev().map(|(_, text)| text).collect(), loader.faults))
}

impl Loader<'_> {
    /// Reads the file `name`, whose own includes are looked for beside `home`, and which builds on the library's `base`.
    /// It returns the file's place among those that are done.
    fn add(&mut self, name: &str, home: &str, bytes: Vec<u8>, base: Option<&str>) -> Result<usize, Diagnostic> {
        self.size += bytes.len();
        self.job.limits.check(Limit::FileSize, self.size as f64, "include less")?;
        let mut text = Text::open(name, &bytes, self.job)?;
        self.open.push((name.into(), bytes));
        let (mut below, base) = (BTreeSet::new(), base.map(|stem| format!("{LIBRARY}{stem}")));
        let base = base.as_deref().map(|name| (name, text.span(&text.plain[..0])));
        for (wanted, span) in includes(&text).into_iter().take(MOST_FILES).chain(base) {
            if self.faults.len() >= MOST_FAULTS {
                break;
            }
            match self.include(&text, home, wanted).map(|index| &self.done[index].1) {
                Ok(file) => below.extend(file.includes.iter().copied().chain([file.file()])),
                Err(fault) => self.faults.push(Diagnostic { span: fault.span.or(Some(span)), ..fault }),
            }
        }
        text.includes = below;
        self.done.extend(self.open.pop().map(|file| (file, text)));
        Ok(self.done.len() - 1)
    }

    fn include(&mut self, includer: &Text, home: &str, wanted: &str) -> Result<usize, Diagnostic> {
        let fault = |why: &str| Diagnostic::error(format!("cannot include `{wanted}`: {why}"));
        let beside = self.options.includes.as_ref().map_or(Ok(None), |find| find(home, wanted));
        let beside = beside.map_err(|why| fault(&why).hint("name a readable file beside this one"))?;
        let stem = wanted.strip_suffix(".lsys").unwrap_or(wanted);
        let stem = stem.strip_prefix(LIBRARY).unwrap_or(stem);
        let part = builtin::part(stem).map(|text| (format!("{LIBRARY}{stem}.lsys"), text.as_bytes().to_vec()));
        let cycle = |name: &str, bytes: &[u8]| {
            self.open.iter().position(|open| open.1 == bytes && are_neighbors(&open.0, name))
        };
        // A user's `eye.lsys` may build on the library's `eye`.
        let beside = beside.filter(|(name, bytes)| part.is_none() || cycle(name, bytes).is_none());
        // Nor does it hide the library's parts from a file that needs them.
        let hides = |(_, bytes): &(String, Vec<u8>)| {
            let own = String::from_utf8_lossy(bytes);
            let lacking =
                |name: &&str| !builtin::heads(&own).chain(builtin::heads(&includer.plain)).any(|head| head == *name);
            let mut parts = builtin::heads(builtin::part(stem).unwrap_or_default()).filter(lacking);
            parts.any(|name| includer.plain.split(|next| !is_name_character(next)).any(|word| word == name))
        };
        let base = beside.as_ref().filter(|file| !wanted.starts_with(LIBRARY) && hides(file)).map(|_| stem);
        let home = beside.as_ref().map_or(home, |(name, _)| name).to_owned();
        let Some((name, bytes)) = beside.or(part) else {
            let parts: Vec<_> = builtin::parts().map(|(name, _)| name).collect();
            let hint = format!("put the file beside this one, or choose from the library: {}", parts.join(", "));
            return Err(fault("there is no such file").suggest(stem, parts, hint));
        };
        if let Some(first) = cycle(&name, &bytes) {
            let names: Vec<_> = self.open[first..].iter().map(|(name, _)| name.as_str()).chain([&*name]).collect();
            return Err(fault(&format!("the files include each other ({})", names.join(" → ")))
                .hint("remove one `include:` line, or move what they share to a third file"));
        }
        let is_same = |(known, text): &((String, Vec<u8>), Text)| {
            known.1 == bytes && (text.includes.is_empty() || are_neighbors(&known.0, &name))
        };
        if let Some(index) = self.done.iter().position(is_same) {
            return Ok(index);
        }
        if self.done.len() >= MOST_FILES {
            return Err(fault(&format!("a grammar has at most {MOST_FILES} files")).hint("join some of them"));
        }
        self.job.limits.check(Limit::Includes, self.open.len() as f64, "include files from the main one")?;
        self.add(&name, &home, bytes, base)
    }
}

/// The names on a text's `include:` lines.
fn includes(text: &Text) -> Vec<(&str, Span)> {
    if !text.plain.to_ascii_lowercase().contains("include") {
        return Vec::new();
    }
    let lines = statements(&text.plain, text.is_houdini).into_iter().filter_map(|statement| match statement {
        Ok(Statement::Setting(line)) if line.keyword.key == Key::Include => Some(line.value),
        _ => None,
    });
    let names = lines.flat_map(|value| value.split([',', '\n'])).map(|name| name.trim().trim_matches('"'));
    names.filter(|name| !name.is_empty()).map(|name| (text.as_written(name), text.span(name))).collect()
}
