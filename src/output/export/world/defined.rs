//! The nodes that a file has defined so far, and may use again.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::scene::{Image, ShapeId, Texture};

/// The nodes of one kind that the file has so far, by what they hold.
pub(super) struct Names<K>(FxHashMap<K, usize>);

impl<K> Default for Names<K> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<K: Eq + Hash> Names<K> {
    /// The name of the node that holds `key`, and whether the file has it already.
    pub(super) fn of(&mut self, stem: &str, key: K) -> (String, bool) {
        let next = self.0.len();
        let number = *self.0.entry(key).or_insert(next);
        (format!("{stem}{number}"), number != next)
    }
}

#[derive(Default)]
pub struct Defined<'a> {
    pub(super) shapes: Names<(ShapeId, usize, bool)>,
    pub(super) skins: Names<ShapeId>,
    pub(super) points: Names<ShapeId>,
    pub(super) colors: Names<&'a [u8]>,
    pub(super) materials: Names<(Value, Option<*const Texture>)>,
    pub(super) coords: Names<(ShapeId, usize)>,
    pub(super) images: Names<*const Image>,
}
