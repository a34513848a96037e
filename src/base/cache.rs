//! Slow results that one build leaves for the next.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use super::lock::lock;

struct Entry {
    key: u64,
    bytes: usize,
    value: Arc<dyn Any + Send + Sync>,
}

/// Values of any type, each under a hash of all that it was made from. Those used longest ago are dropped first.
pub struct Cache {
    most_bytes: usize,
    /// The last used is first.
    entries: Mutex<VecDeque<Entry>>,
}

impl Cache {
    /// Few enough to look through one by one.
    const MOST_ENTRIES: usize = 256;

    /// An empty cache, which will hold values of at most so many bytes in all.
    pub fn new(most_bytes: usize) -> Self {
        Self { most_bytes, entries: Mutex::default() }
    }

    /// The value of this type that is kept under `key`.
    pub fn find<T: Any + Send + Sync>(&self, key: u64) -> Option<Arc<T>> {
        let mut entries = lock(&self.entries);
        let index = entries.iter().position(|entry| entry.key == key && entry.value.is::<T>())?;
        let found = entries.remove(index)?;
        entries.push_front(found);
        entries[0].value.clone().downcast().ok()
    }

    /// Keeps a value that takes about so many `bytes`, unless it would not fit even alone.
    pub fn keep<T: Any + Send + Sync>(&self, key: u64, bytes: usize, value: Arc<T>) {
        if bytes > self.most_bytes {
            return;
        }
        let (mut entries, mut total) = (lock(&self.entries), 0);
        entries.push_front(Entry { key, bytes, value });
        let fits = |entry: &&Entry| {
            total += entry.bytes;
            total <= self.most_bytes
        };
        let kept = entries.iter().take(Self::MOST_ENTRIES).take_while(fits).count();
        entries.truncate(kept);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_was_used_longest_ago_makes_way() {
        let cache = Cache::new(10);
        [1_u8, 2].into_iter().for_each(|value| cache.keep(value.into(), 4, Arc::new(value)));
        assert!(cache.find::<u8>(1).is_some() && cache.find::<u16>(1).is_none());
        cache.keep(3, 4, Arc::new(3_u8));
        cache.keep(4, 11, Arc::new(4_u8));
        assert_eq!([1, 2, 3, 4].map(|key| cache.find::<u8>(key).as_deref().copied()), [Some(1), None, Some(3), None]);
    }
}
