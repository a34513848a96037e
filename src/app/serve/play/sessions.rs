//! What the server keeps for its pages: a few things, and none that has been forgotten for long.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::base::diag::{Diagnostic, Result};
use crate::base::lock::lock;

/// The most that are kept. One more takes the place of the one that was used longest ago.
const MOST: usize = 8;

/// How long one is kept unused. A browser wakes a hidden page once a minute.
const IDLE: Duration = Duration::from_secs(150);

pub type Shared<T> = Arc<Mutex<T>>;

struct Session<T> {
    id: String,
    /// The id of the one that it is to replace.
    from: String,
    used: Instant,
    value: Shared<T>,
}

pub struct Sessions<T>(Mutex<Vec<Session<T>>>);

impl<T> Default for Sessions<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Sessions<T> {
    /// Gives an id that no earlier run of the server gave. Any other that was to replace `from` has never been shown,
    /// and ends.
    pub fn add(&self, value: T, from: &str) -> Result<String> {
        let id = getrandom::u64().map_err(|fault| Diagnostic::error(format!("no session can be named: {fault}")))?;
        let (id, mut all) = (format!("{id:016x}"), lock(&self.0));
        all.retain(|session| from.is_empty() || session.from != from);
        all.sort_by_key(|session| std::cmp::Reverse(session.used));
        all.truncate(MOST - 1);
        all.push(Session { id: id.clone(), from: from.into(), used: Instant::now(), value: Arc::new(value.into()) });
        Ok(id)
    }

    pub fn find(&self, id: &str) -> Option<Shared<T>> {
        let mut all = lock(&self.0);
        let session = all.iter_mut().find(|session| session.id == id)?;
        session.used = Instant::now();
        Some(session.value.clone())
    }

    pub fn remove(&self, id: &str) {
        lock(&self.0).retain(|session| session.id != id);
    }

    /// Frees, for ever, those of pages that went without a word.
    pub fn sweep(&self) -> ! {
        loop {
            std::thread::sleep(IDLE / 10);
            self.expire(Instant::now());
        }
    }

    fn expire(&self, now: Instant) {
        lock(&self.0).retain(|session| now.duration_since(session.used) < IDLE);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_session_that_is_left_alone_is_freed() {
        let sessions = Sessions::default();
        let id = sessions.add((), "").unwrap();
        let value = Arc::downgrade(&sessions.find(&id).unwrap());
        sessions.expire(Instant::now() + IDLE / 2);
        assert!(value.upgrade().is_some());
        sessions.expire(Instant::now() + IDLE);
        assert!(value.upgrade().is_none());
    }
}
