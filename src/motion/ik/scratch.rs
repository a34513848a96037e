//! Lists that a solve needs for a moment. Each thread keeps their memory, so that a running limb allocates nothing.

use std::cell::RefCell;
use std::ops::{Deref, DerefMut};
use std::thread::LocalKey;

use glam::{DAffine3, DMat3, DQuat, DVec3};

use crate::base::space::Frame;

/// The most spare lists of one kind. No solve has more in use at once.
const SPARE: usize = 16;

/// What a [`Scratch`] can hold.
pub trait Pooled: Sized + 'static {
    const POOL: &'static LocalKey<RefCell<Vec<Vec<Self>>>>;
}

macro_rules! pooled {
    ($($kind:ty),*) => {$(
        const _: () = {
            thread_local!(static POOL: std::cell::RefCell<Vec<Vec<$kind>>> = const { std::cell::RefCell::new(Vec::new()) });
            impl $crate::motion::ik::scratch::Pooled for $kind {
                const POOL: &'static std::thread::LocalKey<std::cell::RefCell<Vec<Vec<Self>>>> = &POOL;
            }
        };
    )*};
}
pub(super) use pooled;

pooled!(f64, (f64, f64), Option<usize>, DVec3, DQuat, DMat3, DAffine3, Frame, super::Link);

/// A `Vec` whose memory goes back to its thread's pool.
#[derive(Debug)]
pub struct Scratch<T: Pooled>(Vec<T>);

impl<T: Pooled> Scratch<T> {
    pub fn new() -> Self {
        Self(T::POOL.with_borrow_mut(Vec::pop).unwrap_or_default())
    }

    pub fn of(items: &[T]) -> Self
    where
        T: Clone,
    {
        items.iter().cloned().collect()
    }
}

impl<T: Pooled> Drop for Scratch<T> {
    fn drop(&mut self) {
        self.0.clear();
        // A thread that is ending has no pool left, and the memory is then freed.
        _ = T::POOL.try_with(|pool| {
            let mut pool = pool.borrow_mut();
            if pool.len() < SPARE {
                pool.push(std::mem::take(&mut self.0));
            }
        });
    }
}

impl<T: Pooled> FromIterator<T> for Scratch<T> {
    fn from_iter<Items: IntoIterator<Item = T>>(items: Items) -> Self {
        let mut list = Self::new();
        list.extend(items);
        list
    }
}

impl<T: Pooled + Clone> Clone for Scratch<T> {
    fn clone(&self) -> Self {
        Self::of(self)
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(source);
    }
}

impl<T: Pooled> Deref for Scratch<T> {
    type Target = Vec<T>;

    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T: Pooled> DerefMut for Scratch<T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}
