//! A tilde command, with its arguments worked out.

use glam::DVec3;

use crate::base::diag::Span;
use crate::language::expr::{Formula, MarkRef};
use crate::language::vocabulary::{Absent, Hub, Verb};

/// An argument's value, of the [`Kind`](crate::language::vocabulary::Kind) that the verb's table asks for.
#[derive(Clone, Debug, PartialEq)]
pub enum Arg {
    Number(f64),
    /// The table's own spelling.
    Choice(&'static str),
    Mark(MarkRef),
    Formula(Formula),
    /// Red, green, blue and alpha, or `none`.
    Color(Option<[f32; 4]>),
}

/// A tilde as a reader hands it over: checked against its verb's table, but not yet placed.
#[derive(Clone, Debug)]
pub struct Command {
    pub verb: &'static Verb,
    pub axes: [bool; 3],
    /// The arguments that were written, under the table's names. Defaults are left out.
    pub args: Vec<(&'static str, Arg)>,
    pub span: Span,
    /// This tilde's own source of chance. It stays the same when another part of the model changes.
    pub seed: u64,
}

impl Command {
    /// An argument as it was written.
    pub fn arg(&self, name: &str) -> Option<&Arg> {
        self.args.iter().find(|(key, _)| *key == name).map(|(_, arg)| arg)
    }

    /// A number as written, or else the table's default.
    pub fn try_number(&self, name: &str) -> Option<f64> {
        match (self.arg(name), self.verb.param(name).map(|param| param.absent)) {
            (Some(&Arg::Number(value)), _) | (None, Some(Absent::Number(value))) => Some(value),
            _ => None,
        }
    }

    /// A number that the table requires or has a default for.
    pub fn number(&self, name: &str) -> f64 {
        self.try_number(name).expect("the verb's table gives this number")
    }

    /// A choice as written, or else the table's default.
    pub fn choice(&self, name: &str) -> Option<&'static str> {
        match (self.arg(name), self.verb.param(name).map(|param| param.absent)) {
            (Some(&Arg::Choice(word)), _) | (None, Some(Absent::Choice(word))) => Some(word),
            _ => None,
        }
    }

    /// What it does to its hub. A limb with a free root moves it.
    pub fn hub_motion(&self) -> Hub {
        if self.choice("root") == Some("free") { Hub::Moves } else { self.verb.hub }
    }

    /// Whether it swims in water that has inertia.
    pub fn is_in_thin_water(&self) -> bool {
        self.choice("water") == Some("thin")
    }

    /// Whether it may place or aim what follows it by where something else is in the world.
    pub fn aims(&self) -> bool {
        let asks = |(_, arg): &(_, Arg)| matches!(arg, Arg::Formula(formula) if !formula.marks().is_empty());
        self.verb.anchors || self.args.iter().any(asks)
    }

    /// How far through its cycle it starts, from 0 to 1.
    pub fn phase(&self) -> f64 {
        self.number("phase").rem_euclid(1.0)
    }

    /// The three factors of a stretch.
    pub fn factors(&self) -> DVec3 {
        DVec3::from(["x", "y", "z"].map(|axis| self.number(axis)))
    }

    pub fn formula(&self, name: &str) -> Option<&Formula> {
        match self.arg(name)? {
            Arg::Formula(formula) => Some(formula),
            _ => None,
        }
    }
}
