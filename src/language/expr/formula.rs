//! Expressions that outlive the derivation: those of `path`, `turn`, `walk` and `ground`.

use std::sync::Arc;

use super::moment::{Moment, Probe, single};
use super::number::Shown;
use super::tree::{Env, Expr, Node};
use crate::base::diag::{Diagnostic, Result, Span};

/// A mark as the grammar names it: `goal`, or `goal(3)`.
#[derive(Clone, Debug, PartialEq)]
pub struct MarkRef {
    pub name: Arc<str>,
    /// Which of the marks of that name, from 1. Without it, the one in the smallest enclosing branch.
    pub nth: Option<usize>,
    pub span: Span,
}

/// An expression with its rule's parameters filled in, and `t`, `x`, `z` and marks left open.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    pub(super) expr: Arc<Expr>,
    pub(super) params: Vec<f64>,
    pub(super) key: u64,
    marks: Vec<MarkRef>,
}

impl Formula {
    /// `expr` as it stands in `env`. `marks` are those that its probes ask about.
    pub fn new(expr: Arc<Expr>, env: &Env, marks: Vec<MarkRef>) -> Self {
        // Formulas that differ only in a key that they never read are equal.
        let key = if expr.is_random() { env.key } else { 0 };
        Self { expr, params: env.params.to_vec(), key, marks }
    }

    /// A formula that is the same at every moment.
    pub fn constant(value: f64, span: Span) -> Self {
        Self::new(Arc::new(Expr { node: Node::Value(value), span }), &Env::new(&[], 0), Vec::new())
    }

    /// Its value, which is finite. A division by zero or the like is an error that points at the expression.
    pub fn eval(&self, moment: &Moment) -> Result<f64> {
        let env = Env { params: &self.params, key: self.key, moment: Some(moment) };
        self.expr.number(&env).map_err(|fault| {
            let when = if self.uses_time() {
                format!(" at t = {}", Shown(moment.t))
            } else if self.expr.has(&|node| matches!(node, Node::X | Node::Z)) {
                format!(" at x = {}, z = {}", Shown(moment.x), Shown(moment.z))
            } else if let Some(skin) = moment.skin {
                let value = |own| single(|value| skin.coordinate(own, value));
                let mut read: Vec<_> =
                    self.coordinates().map(|own| format!(" {} = {:.3}", own.name(), value(own))).collect();
                read.sort();
                read.dedup();
                if read.is_empty() { String::new() } else { format!(" at{}", read.join(",")) }
            } else {
                String::new()
            };
            Diagnostic { message: fault.message + &when, ..*fault }.into()
        })
    }

    /// Its value at a place on the ground.
    pub fn at(&self, x: f64, z: f64) -> Result<f64> {
        self.eval(&Moment { x, z, ..Moment::default() })
    }

    /// The marks that its probes ask about.
    pub fn marks(&self) -> &[MarkRef] {
        &self.marks
    }

    /// Every question that it asks about the moving model.
    pub fn probes(&self) -> impl Iterator<Item = Probe> + '_ {
        self.expr.nodes().filter_map(|node| if let Node::Probe(probe) = node { Some(*probe) } else { None })
    }

    /// Whether it mentions `t`.
    pub fn uses_time(&self) -> bool {
        self.expr.has(&|node| matches!(node, Node::Time))
    }

    /// Roughly how many additions one evaluation takes as long as.
    pub fn cost(&self) -> u64 {
        self.expr.cost()
    }

    pub fn span(&self) -> Span {
        self.expr.span
    }
}
