//! Builds the open grammars one at a time, and drops a build whose text has gone stale.

use std::collections::{BTreeMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use lsp_types::Uri;

use super::faults;
use super::transport::Outbox;
use super::workspace::{Document, Workspace, name_of};
use crate::base::job::Job;
use crate::base::lock::lock;

/// How long the typing must pause before a build starts.
const SETTLE: Duration = Duration::from_millis(150);

pub struct Checker {
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    workspace: Workspace,
    /// The keys of the documents to build. The first stays until its build has ended.
    queue: VecDeque<PathBuf>,
    job: Arc<Job>,
    /// The files that each document's last build read, if it had no error. One with an error may be waiting for any file.
    inputs: BTreeMap<PathBuf, Vec<PathBuf>>,
    last_edit: Instant,
    is_ending: bool,
}

/// Lets the builds that are left end, and the thread with them.
pub struct FinishOnDrop<'a>(&'a Checker);

impl Drop for FinishOnDrop<'_> {
    fn drop(&mut self) {
        lock(&self.0.state).is_ending = true;
        self.0.changed.notify_one();
    }
}

impl Checker {
    pub fn new(workspace: Workspace) -> Self {
        let (queue, job, inputs) = Default::default();
        let state = State { workspace, queue, job, inputs, last_edit: Instant::now(), is_ending: false };
        Self { state: Mutex::new(state), changed: Condvar::new() }
    }

    /// Builds the text `changed`, and then those that may read it. With none, any file may have changed.
    pub fn update(&self, workspace: &Workspace, changed: Option<&Uri>) {
        let changed = changed.map(|uri| workspace.key(&name_of(uri)));
        let state = &mut *lock(&self.state);
        state.job.cancel();
        let is_stale = |key: &&PathBuf| {
            let is_read = changed.as_ref().zip(state.inputs.get(*key)).is_none_or(|(file, read)| read.contains(file));
            is_read || state.queue.contains(key) || Some(*key) == changed.as_ref()
        };
        let mut queue: Vec<PathBuf> = workspace.documents.keys().filter(is_stale).cloned().collect();
        queue.sort_by_key(|key| Some(key) != changed.as_ref());
        state.inputs.retain(|key, _| workspace.documents.contains_key(key));
        (state.workspace, state.queue, state.last_edit) = (workspace.clone(), queue.into(), Instant::now());
        self.changed.notify_one();
    }

    /// Drops all builds.
    pub fn stop(&self) {
        let mut state = lock(&self.state);
        state.job.cancel();
        state.queue.clear();
    }

    pub fn finish_on_drop(&self) -> FinishOnDrop<'_> {
        FinishOnDrop(self)
    }

    pub fn run(&self, outbox: &Outbox) {
        while let Some((workspace, document, job)) = self.next() {
            // Under the lock, no edit can come between the look at the job and the message.
            let publish = |diagnostics| {
                let _state = lock(&self.state);
                if job.proceed().is_ok() {
                    outbox.publish(&document.uri, diagnostics, Some(document.version));
                }
            };
            // The panic is shown on standard error, and the next edit gets its own build.
            let inputs = catch_unwind(AssertUnwindSafe(|| faults::check(&workspace, &document, &job, publish)));
            let mut state = lock(&self.state);
            if job.proceed().is_ok() {
                state.queue.pop_front();
                state.inputs.remove(&document.key);
                state.inputs.extend(inputs.ok().flatten().map(|inputs| (document.key.clone(), inputs)));
            }
        }
    }

    /// Waits for a build that is due.
    fn next(&self) -> Option<(Workspace, Arc<Document>, Arc<Job>)> {
        let mut state = lock(&self.state);
        loop {
            let wait = if state.is_ending { Duration::ZERO } else { SETTLE.saturating_sub(state.last_edit.elapsed()) };
            state = match state.queue.front().map(|key| state.workspace.documents[key].clone()) {
                Some(document) if wait.is_zero() => {
                    state.job = Job::new(state.workspace.config.limits.clone()).into();
                    return Some((state.workspace.clone(), document, state.job.clone()));
                }
                Some(_) => self.changed.wait_timeout(state, wait).unwrap_or_else(PoisonError::into_inner).0,
                None if state.is_ending => return None,
                None => self.changed.wait(state).unwrap_or_else(PoisonError::into_inner),
            };
        }
    }
}
