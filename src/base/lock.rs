//! A lock that outlives a panic.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic on one thread must not spoil a lock for the rest.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
