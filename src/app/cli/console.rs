//! What the user is told: errors, warnings and progress on standard error, and results on standard output.

use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::base::diag::{Diagnostic, Error};
use crate::base::job::Job;
use crate::base::limits::Limits;

/// No more than this many errors, or warnings, are shown for one file.
const MOST_SHOWN: usize = 20;

/// Work that is done sooner shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(300);

/// Why a command stopped.
pub enum Failure {
    /// The input is at fault, or the result could not be written.
    Input(Error),
    /// The call is at fault.
    Call(Error),
    /// Nobody reads standard output any more.
    ClosedPipe,
}

impl Failure {
    pub fn call(error: impl Into<Error>) -> Self {
        Self::Call(error.into())
    }
}

impl<T: Into<Error>> From<T> for Failure {
    fn from(error: T) -> Self {
        Self::Input(error.into())
    }
}

pub type Outcome<T = ()> = Result<T, Failure>;

/// The failure to write to `name`.
pub fn unwritable(name: impl std::fmt::Display, fault: &io::Error) -> Failure {
    match fault.kind() {
        io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
        _ => Diagnostic::error(format!("cannot write {name}: {fault}")).into(),
    }
}

/// Writes to standard output.
pub fn print(pieces: &[&[u8]]) -> Outcome {
    let mut out = io::stdout().lock();
    let written = pieces.iter().try_for_each(|piece| out.write_all(piece)).and_then(|()| out.flush());
    written.map_err(|fault| unwritable("to standard output", &fault))
}

/// Writes a line to standard output.
pub fn print_line(text: &str) -> Outcome {
    print(&[text.as_bytes(), b"\n"])
}

/// Writes a line to standard error. Its colours are dropped unless that is a terminal and `NO_COLOR` is unset.
pub fn say(text: &str) {
    // With standard error gone there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{text}");
}

/// One job, and its place on the terminal.
pub struct Console {
    pub job: Job,
    bar: Arc<OnceLock<ProgressBar>>,
}

impl Console {
    /// Does one job, shows how it ended, and gives the exit status.
    pub fn run(limits: Limits, work: impl FnOnce(&Self) -> Outcome) -> u8 {
        let console = Self::new(limits);
        let (errors, status) = match work(&console) {
            Ok(()) | Err(Failure::ClosedPipe) => (Vec::new(), 0),
            Err(Failure::Input(Error(errors))) => (errors, 1),
            Err(Failure::Call(Error(errors))) => (errors, 2),
        };
        console.settle();
        console.show(&errors, "errors");
        status
    }

    /// On a terminal, a progress bar appears once the job has taken a while.
    fn new(limits: Limits) -> Self {
        let (mut job, bar) = (Job::new(limits), Arc::new(OnceLock::new()));
        if io::stderr().is_terminal() {
            let (bar, start) = (Arc::clone(&bar), Instant::now());
            job = job.on_progress(move |stage, done, total| {
                if bar.get().is_some() || start.elapsed() >= PATIENCE {
                    let bar = bar.get_or_init(progress_bar);
                    bar.update(|state| {
                        state.set_len(total as u64);
                        state.set_pos(done as u64);
                    });
                    bar.set_message(stage);
                }
            });
        }
        Self { job, bar }
    }

    /// Shows the progress bar from now on, for work that is known to be long.
    pub fn show_progress(&self) {
        self.bar.get_or_init(progress_bar);
    }

    /// Clears the progress bar and shows the warnings so far, ahead of the results.
    pub fn settle(&self) {
        if let Some(bar) = self.bar.get() {
            bar.finish_and_clear();
        }
        self.show(&self.job.take_remarks(), "warnings");
    }

    fn show(&self, diagnostics: &[Diagnostic], kind: &str) {
        diagnostics.iter().take(MOST_SHOWN).for_each(|diagnostic| say(&self.job.explain(diagnostic, true)));
        if diagnostics.len() > MOST_SHOWN {
            say(&format!("… and {} more {kind}", diagnostics.len() - MOST_SHOWN));
        }
    }
}

fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{msg:16} [{wide_bar}] {percent:>3}% {elapsed}");
    ProgressBar::no_length().with_style(style.expect("the template is well formed").progress_chars("=> "))
}
