//! What every stage of one build shares: its limits, its texts, its warnings and its progress.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::lock::lock;
use crate::base::cache::Cache;
use crate::base::diag::{Diagnostic, FileId, Severity};
use crate::base::limits::Limits;

/// A text that diagnostics can point into.
#[derive(Clone, Debug)]
pub struct Source {
    /// The name to show, usually the path as the user gave it.
    pub name: Arc<str>,
    /// The decoded text. Spans count its bytes.
    pub text: Arc<str>,
}

type Progress = dyn Fn(&'static str, usize, usize) + Send + Sync;

/// One build, from text to output. Share it between threads to [cancel](Self::cancel) it.
#[derive(Default)]
pub struct Job {
    /// The limits in force.
    pub limits: Limits,
    sources: Mutex<Vec<Source>>,
    remarks: Mutex<Vec<Diagnostic>>,
    cancelled: AtomicBool,
    progress: Option<Box<Progress>>,
    cache: Option<Arc<Cache>>,
    /// If a draft will do, whether a stage has made one.
    draft: Option<AtomicBool>,
}

impl Job {
    /// A job under these limits.
    pub fn new(limits: Limits) -> Self {
        Self { limits, ..Self::default() }
    }

    /// Calls `report(stage, done, total)` as the work goes on, from any thread.
    pub fn on_progress(self, report: impl Fn(&'static str, usize, usize) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Box::new(report)), ..self }
    }

    /// Shares slow results with other jobs. What `cache` lacks is made roughly, if a `draft` will do.
    #[doc(hidden)]
    pub fn with_cache(self, cache: Arc<Cache>, draft: bool) -> Self {
        Self { cache: Some(cache), draft: draft.then(AtomicBool::default), ..self }
    }

    pub(crate) fn cache(&self) -> Option<&Cache> {
        self.cache.as_deref()
    }

    /// Whether a stage may do slow work roughly. If so, the job's result is [a draft](Self::is_draft) from then on.
    pub(crate) fn settles_for_draft(&self) -> bool {
        self.draft.as_ref().inspect(|is_draft| is_draft.store(true, Ordering::Relaxed)).is_some()
    }

    /// Whether any stage has made something rougher than the grammar asks for.
    #[doc(hidden)]
    pub fn is_draft(&self) -> bool {
        self.draft.as_ref().is_some_and(|is_draft| is_draft.load(Ordering::Relaxed))
    }

    /// Makes the running stage fail soon.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Fails once the job is cancelled. Long loops call it every few milliseconds.
    pub fn proceed(&self) -> Result<(), Diagnostic> {
        if self.cancelled.load(Ordering::Relaxed) { Err(Diagnostic::error("the build was cancelled")) } else { Ok(()) }
    }

    /// Reports progress, and fails once the job is cancelled.
    pub fn step(&self, stage: &'static str, done: usize, total: usize) -> Result<(), Diagnostic> {
        if let Some(report) = &self.progress {
            report(stage, done, total);
        }
        self.proceed()
    }

    /// Keeps a text, so that spans can point into it. One that it has already keeps its id.
    pub fn add_source(&self, name: &str, text: impl Into<Arc<str>>) -> FileId {
        let (mut sources, text) = (lock(&self.sources), text.into());
        let known = sources.iter().position(|source| *source.name == *name && source.text == text);
        FileId(known.unwrap_or_else(|| {
            sources.push(Source { name: name.into(), text });
            sources.len() - 1
        }) as u32)
    }

    /// The text that [`add_source`](Self::add_source) gave this id.
    pub fn source(&self, file: FileId) -> Option<Source> {
        lock(&self.sources).get(file.0 as usize).cloned()
    }

    /// Keeps a warning or a note for the user.
    pub fn remark(&self, diagnostic: Diagnostic) {
        lock(&self.remarks).push(diagnostic);
    }

    /// Takes the warnings and notes so far, each once, in the order of the text.
    pub fn take_remarks(&self) -> Vec<Diagnostic> {
        let mut remarks = std::mem::take(&mut *lock(&self.remarks));
        remarks.sort();
        remarks.dedup();
        remarks
    }

    /// Does some `work`, and forgets its warnings and notes unless they are `wanted` for that outcome.
    pub(crate) fn quietly<T>(&self, work: impl FnOnce() -> T, wanted: impl FnOnce(&T) -> bool) -> T {
        let (earlier, outcome) = (self.take_remarks(), work());
        if !wanted(&outcome) {
            self.take_remarks();
        }
        lock(&self.remarks).extend(earlier);
        outcome
    }

    /// A diagnostic as a terminal shows it: file, line, a caret and the hint.
    pub fn explain(&self, diagnostic: &Diagnostic, color: bool) -> String {
        let level = match diagnostic.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let mut group = Group::with_title(level.primary_title(diagnostic.message.as_str()));
        let place = diagnostic.span.and_then(|span| Some((span, self.source(span.file)?)));
        if let Some((span, source)) = &place {
            let boundary = |at: u32| (0..=at as usize).rfind(|&at| source.text.is_char_boundary(at)).unwrap_or(0);
            let caret = AnnotationKind::Primary.span(boundary(span.start)..boundary(span.end.max(span.start)));
            group = group.element(Snippet::source(&*source.text).path(&*source.name).annotation(caret));
        }
        if let Some(hint) = &diagnostic.hint {
            group = group.element(Level::HELP.with_name("hint").message(hint.as_str()));
        }
        let renderer = if color { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group])
    }
}
