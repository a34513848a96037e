//! A derived string.

use crate::grammar::{Grammar, Site};
use crate::vocabulary::Action;

/// A string of modules, as parallel arrays: four bytes for a module and eight for each of its values.
#[derive(Clone, Debug, Default)]
pub struct Word {
    /// For each module, an index into [`Grammar::sites`].
    pub(super) sites: Vec<u32>,
    /// The packed values of all modules, in order.
    pub(super) values: Vec<f64>,
    /// For each module, a hash of the seed and its line of descent. Empty if nothing in the grammar is left to chance.
    pub(super) keys: Vec<u64>,
    /// For each module, the one of the iteration before that it came from. Kept only for growth.
    pub(super) parents: Vec<u32>,
}

/// One module of a [`Word`].
#[derive(Clone, Copy)]
pub struct Module<'a> {
    pub site: &'a Site,
    pub values: &'a [f64],
    /// Its own source of chance.
    pub key: u64,
}

impl Word {
    pub fn len(&self) -> usize {
        self.sites.len()
    }

    pub fn is_empty(&self) -> bool {
        self.sites.is_empty()
    }

    pub fn parents(&self) -> &[u32] {
        &self.parents
    }

    pub fn modules<'a>(&'a self, grammar: &'a Grammar) -> impl Iterator<Item = Module<'a>> {
        let mut rest = self.values.as_slice();
        self.sites.iter().enumerate().map(move |(index, &site)| {
            let site = &grammar.sites[site as usize];
            let values;
            (values, rest) = rest.split_at(site.args.len());
            Module { site, values, key: self.key(index) }
        })
    }

    pub(super) fn key(&self, index: usize) -> u64 {
        self.keys.get(index).copied().unwrap_or(0)
    }

    pub(super) fn same_as(&self, other: &Self) -> bool {
        let bits = bytemuck::cast_slice::<f64, u64>;
        self.sites == other.sites && bits(&self.values) == bits(&other.values)
    }

    /// Removes each cut, with the rest of its branch.
    pub(super) fn cut(&mut self, grammar: &Grammar) {
        // While cutting, the number of brackets opened since the cut.
        let mut cutting = None;
        let (mut kept, mut read, mut written) = (0, 0, 0);
        for index in 0..self.len() {
            let site = &grammar.sites[self.sites[index] as usize];
            cutting = match (cutting, site.action) {
                (None, Action::Cut) => Some(0usize),
                (Some(depth), Action::Open) => Some(depth + 1),
                (Some(depth), Action::Close) => depth.checked_sub(1),
                _ => cutting,
            };
            let values = read..read + site.args.len();
            read = values.end;
            if cutting.is_none() {
                self.values.copy_within(values, written);
                written += site.args.len();
                move_down(&mut self.sites, index, kept);
                move_down(&mut self.keys, index, kept);
                move_down(&mut self.parents, index, kept);
                kept += 1;
            }
        }
        self.sites.truncate(kept);
        self.values.truncate(written);
        self.keys.truncate(kept);
        self.parents.truncate(kept);
    }
}

fn move_down<T: Copy>(items: &mut [T], from: usize, to: usize) {
    if let Some(&item) = items.get(from) {
        items[to] = item;
    }
}
