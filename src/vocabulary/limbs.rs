//! Verbs that make limbs reach, point and follow.

use super::verb::Verb;

pub static VERBS: &[Verb] = &[];
