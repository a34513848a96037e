//! The state of an iteration, and why one stops.

use std::ops::Range;

use super::context::Needs;
use super::word::Word;
use crate::base::diag::{Diagnostic, Span};
use crate::base::job::Job;
use crate::language::grammar::{Grammar, Loop, Rule};

/// Why an iteration stopped.
pub enum Stop {
    Fault(Box<Diagnostic>),
    /// The string outgrew its limit in the rule at `span`, on its way to about `estimate` modules.
    Overflow {
        estimate: f64,
        span: Option<Span>,
    },
    /// The work passed its limit in the rule at `span`.
    Exhausted {
        work: f64,
        span: Option<Span>,
    },
}

impl From<Box<Diagnostic>> for Stop {
    fn from(fault: Box<Diagnostic>) -> Self {
        Self::Fault(fault)
    }
}

impl From<Diagnostic> for Stop {
    fn from(fault: Diagnostic) -> Self {
        Self::Fault(Box::new(fault))
    }
}

/// What the inner loop needs to know of a site.
#[derive(Clone, Copy)]
pub struct SiteSummary<'a> {
    pub steps: &'a [Rule],
    pub values: u32,
    pub arity: u32,
}

/// A successor that is partly written.
pub struct Frame<'a> {
    pub sites: Range<u32>,
    /// Its rule's parameters, in [`Rewriter::params`].
    pub params: Range<usize>,
    pub key: u64,
    pub passes: Option<Passes<'a>>,
    /// Its rule, unless it is the axiom or a `->` rule's.
    pub rule: Option<&'a Rule>,
}

/// The passes of a loop that are yet to start.
pub struct Passes<'a> {
    pub repeat: &'a Loop,
    pub sites: Range<u32>,
    /// The counter's value in the next.
    pub next: f64,
    pub left: u64,
    /// The key of the module that is rewritten.
    pub key: u64,
}

pub struct Rewriter<'a> {
    pub grammar: &'a Grammar,
    pub job: &'a Job,
    pub is_stochastic: bool,
    pub(super) summaries: Vec<SiteSummary<'a>>,
    /// For each site, the sites that it always becomes, where nothing else has to be worked out or kept.
    pub(super) table: Vec<Option<Range<u32>>>,
    pub(super) needs: Needs,
    pub(super) keeps_keys: bool,
    pub(super) keeps_parents: bool,
    pub(super) has_cuts: bool,
    pub(super) most_modules: usize,
    pub(super) out: Word,
    /// The parameters of the rules that are being applied, outermost first.
    pub(super) params: Vec<f64>,
    pub(super) frames: Vec<Frame<'a>>,
    /// The weighted rules that match, each with the sum of the weights so far.
    pub(super) drawn: Vec<(&'a Rule, f64)>,
    pub(super) work: u64,
    pub(super) next_check: u64,
}
