//! Verbs that carry a body over the ground.

use super::verb::Verb;

pub static VERBS: &[Verb] = &[];
