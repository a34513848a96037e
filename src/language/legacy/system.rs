//! A system as it is read, and what a turtle notes of it.

use std::sync::Arc;

use super::rewrite::Rules;
use super::{fractint, lparser};
use crate::base::diag::Span;
use crate::language::rig::Footprint;

/// The most faults that one file is told of.
pub const MOST_FAULTS: usize = 20;

/// Which turtle draws a system, and how it starts.
pub(crate) enum Format {
    Lparser(lparser::Start),
    Fractint(fractint::Start),
}

/// A system, read and ready to derive.
pub(crate) struct System {
    pub format: Format,
    pub rules: Rules,
    pub depth: f64,
    /// The text that sets the depth, or else the text that starts the system.
    pub depth_span: Span,
    pub seed: u64,
    pub text: Arc<str>,
}

impl System {
    /// The text that a span of this file covers.
    pub fn quote(&self, span: Span) -> &str {
        &self.text[span.range()]
    }
}

/// What a turtle is to note as it draws.
#[derive(Default)]
pub(crate) struct Notes {
    /// A footprint for each module and one for the end, if it is wanted.
    pub trail: Option<Vec<Footprint>>,
    /// Each oddity that shaped the drawing: where it first did, and how many steps had been drawn by then.
    pub oddities: Vec<(lparser::Oddity, Span, usize)>,
    /// The lowest and the highest number of a colour that was drawn with.
    pub colors: Option<(i64, i64)>,
    /// Whether to leave out random turns.
    pub steady: bool,
}

impl Notes {
    pub fn color(&mut self, index: i64) {
        self.colors = Some(self.colors.map_or((index, index), |(low, high)| (low.min(index), high.max(index))));
    }
}
