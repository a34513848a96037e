//! Spans, errors and hints.

use std::fmt;

/// One of the texts that a [`Job`](crate::Job) has read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// A range of bytes in one text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The text that the range is in.
    pub file: FileId,
    /// The first byte.
    pub start: u32,
    /// One past the last byte.
    pub end: u32,
}

impl Span {
    /// The bytes `range` of `file`.
    pub fn new(file: FileId, range: std::ops::Range<usize>) -> Self {
        Self { file, start: range.start as u32, end: range.end as u32 }
    }

    /// Its bytes in that text.
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// The work stopped.
    Error,
    /// The work went on, but the result may not be what was meant.
    Warning,
    /// Something was decided for the user, who should know.
    Note,
}

/// A message for the user, with the place it is about and what to do.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Diagnostic {
    /// The text at fault, if there is any.
    pub span: Option<Span>,
    /// How much it matters.
    pub severity: Severity,
    /// What is wrong, in lower case and without a full stop.
    pub message: String,
    /// What to do about it.
    pub hint: Option<String>,
}

impl Diagnostic {
    /// A fault that stops the work.
    pub fn error(message: impl Into<String>) -> Self {
        Self { span: None, severity: Severity::Error, message: message.into(), hint: None }
    }

    /// A doubt about the input.
    pub fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message) }
    }

    /// A decision that the user should hear of.
    pub fn note(message: impl Into<String>) -> Self {
        Self { severity: Severity::Note, ..Self::error(message) }
    }

    /// Points the message at `span`.
    pub fn at(self, span: Span) -> Self {
        Self { span: Some(span), ..self }
    }

    /// Says what to do.
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Hints at the one of `names` that `word` nearly spells, or else gives the hint `otherwise`.
    pub fn suggest<'a>(
        self,
        word: &str,
        names: impl IntoIterator<Item = &'a str>,
        otherwise: impl Into<String>,
    ) -> Self {
        match nearest(word, names) {
            Some(name) => self.hint(format!("did you mean `{name}`?")),
            None => self.hint(otherwise),
        }
    }
}

/// The one of `names` that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let slips = (word.chars().count() / 3).clamp(1, 3);
    names
        .into_iter()
        .filter(|name| name.len().abs_diff(word.len()) <= 4 * slips)
        // Of two that are as near, one of the same length is likelier: swapped letters are the commonest slip.
        .map(|name| (strsim::osa_distance(&word, &name.to_lowercase()), name.len().abs_diff(word.len()), name))
        .filter(|&(distance, ..)| distance <= slips)
        .min()
        .map(|(.., name)| name)
}

/// Why a step failed: one diagnostic or more. [`Job::explain`](crate::Job::explain) shows each with its source line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(pub Vec<Diagnostic>);

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, diagnostic) in self.0.iter().enumerate() {
            write!(out, "{}{}", if index == 0 { "" } else { "\n" }, diagnostic.message)?;
            if let Some(hint) = &diagnostic.hint {
                write!(out, " ({hint})")?;
            }
        }
        Ok(())
    }
}

impl std::error::Error for Error {}

/// The result of any step from text to world.
pub type Result<T, E = Error> = std::result::Result<T, E>;
