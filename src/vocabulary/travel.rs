//! Verbs that follow a recording or swim.

use super::verb::Verb;

pub static VERBS: &[Verb] = &[];
