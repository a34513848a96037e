//! A file that is being read, and what its readers share.

use super::axes::Axes;
use super::channel::Channel;
use crate::base::diag::{Diagnostic, FileId, Result, Span};
use crate::base::job::Job;
use crate::base::limits::Limit;

/// The choices that the command takes as `--track-head`, `--track-hand` and so on.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The head's joint in a BVH clip, or the stem of its columns in a CSV, if that is not a common name.
    pub head: Option<String>,
    /// The same for the right hand.
    pub hand: Option<String>,
    /// The same for the left hand, or `none` to leave it out.
    pub left_hand: Option<String>,
    /// Metres in the file's unit, as [`unit`](super::unit()) gives them. Without it, the person's size tells.
    pub unit: Option<f64>,
    /// Which way the file's axes point. Without it, the way that the person stands and moves tells.
    pub axes: Option<Axes>,
    /// The height of the floor, in the file's unit. Without it that is 0, unless the person is plainly not on it.
    pub floor: Option<f64>,
}

impl ReadOptions {
    pub(super) fn name(&self, channel: Channel) -> Option<&str> {
        [&self.head, &self.hand, &self.left_hand][channel as usize].as_deref()
    }

    pub(super) fn wants(&self, channel: Channel) -> bool {
        channel != Channel::LeftHand || !self.name(channel).is_some_and(|name| name.eq_ignore_ascii_case("none"))
    }
}

/// A file that is being read.
pub struct Source<'a> {
    pub name: &'a str,
    pub text: &'a str,
    pub options: &'a ReadOptions,
    pub job: &'a Job,
}

impl Source<'_> {
    /// The text from `at`, past any blanks, to the end of its line.
    pub fn line(&self, at: usize) -> Span {
        let rest = self.text.get(at..).unwrap_or_default().trim_start();
        let start = self.text.len() - rest.len();
        Span::new(FileId::default(), start..start + rest.find(['\n', '\r']).unwrap_or(rest.len()))
    }

    pub fn fault(&self, at: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.line(at))
    }

    /// Says what was taken for the file. The message follows its name.
    pub fn note(&self, message: String) {
        self.job.remark(Diagnostic::note(format!("{} {message}", self.name)));
    }

    pub fn afford(&self, seconds: f64) -> Result<(), Diagnostic> {
        self.job.limits.check(Limit::RecordingLength, seconds, "check that time is in seconds, or use a shorter take")
    }
}

/// A name in lower case, with its letters and digits alone.
pub fn plain(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A number with a decimal point or comma. One too large to be a place or a time is none.
pub fn number(word: &str) -> Option<f64> {
    let number = word.parse().or_else(|_| word.replace(',', ".").replace('−', "-").parse::<f64>());
    number.ok().filter(|number| number.abs() < 1e14)
}

/// The value that `share` of the values are below, or 0 if there are none.
pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by((last as f64 * share).round() as usize, f64::total_cmp).1
}
