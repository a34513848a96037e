//! New indices for the few of a list that are used.

use rustc_hash::FxHashMap;

/// It numbers them from 0, in the order in which they are first asked for.
#[derive(Default)]
pub struct Renumbering {
    /// The old index of each.
    pub old: Vec<usize>,
    new: FxHashMap<u32, u32>,
}

impl Renumbering {
    #[inline]
    pub fn index(&mut self, old: u32) -> u32 {
        *self.new.entry(old).or_insert_with(|| {
            self.old.push(old as usize);
            self.old.len() as u32 - 1
        })
    }

    /// Those of `all` that were asked for, in their new order.
    pub fn pick<T: Copy>(&self, all: &[T]) -> Vec<T> {
        self.old.iter().filter_map(|&index| all.get(index).copied()).collect()
    }
}
