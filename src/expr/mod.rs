//! Expressions that outlive the derivation: those of `path`, `turn`, `walk` and `ground`.

use std::sync::Arc;

use crate::diag::{Result, Span};

/// A mark as the grammar names it: `goal`, or `goal(3)`.
#[derive(Clone, Debug, PartialEq)]
pub struct MarkRef {
    pub name: Arc<str>,
    /// Which of the marks of that name, from 1. Without it, the one in the smallest enclosing branch.
    pub nth: Option<usize>,
    pub span: Span,
}

/// A question about the moving model. Marks are indices into [`Formula::marks`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Probe {
    /// `dist(a, b)`
    Distance(usize, usize),
    /// `vx(mark)`, `vy(mark)` and `vz(mark)`: axis 0, 1 or 2 of the velocity, in the tilde's own frame.
    Velocity(usize, usize),
    /// `speed(mark)`
    Speed(usize),
}

/// The moment and place at which a [`Formula`] is worked out.
#[derive(Clone, Copy, Default)]
pub struct Moment<'a> {
    pub t: f64,
    pub x: f64,
    pub z: f64,
    pub probe: Option<&'a dyn Fn(Probe) -> f64>,
}

/// An expression with its rule's parameters filled in, and `t`, `x`, `z` and marks left open.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    value: f64,
    span: Span,
}

impl Formula {
    /// A formula that is the same at every moment.
    pub fn constant(value: f64, span: Span) -> Self {
        Self { value, span }
    }

    /// Its value, which is finite. A division by zero or the like is an error that points at the expression.
    pub fn eval(&self, _moment: &Moment) -> Result<f64> {
        Ok(self.value)
    }

    /// The marks that its probes ask about.
    pub fn marks(&self) -> &[MarkRef] {
        &[]
    }

    /// Whether it mentions `t`.
    pub fn uses_time(&self) -> bool {
        false
    }

    pub fn span(&self) -> Span {
        self.span
    }
}
