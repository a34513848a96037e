//! What a word of a grammar means, and what may stand in its place.

use std::ops::Range;

use crate::base::diag::Span;
use crate::language::grammar::scope::Use;
use crate::language::grammar::text::Text;
use crate::language::vocabulary::{COLOR_OPTIONS, Dialect, Function, Keyword, OBJECT_OPTIONS, Param, Verb};

/// A word, a symbol or a colour.
pub struct Token {
    pub span: Span,
    /// Where it is in its file's plain text.
    pub plain: Range<u32>,
    pub role: Role,
    pub statement: u32,
}

/// A line, with those that continue it.
pub struct Statement {
    /// Its place among the index's texts.
    pub file: usize,
    /// All of it, in that file's plain text.
    pub whole: Range<usize>,
    /// The part that sums it up: a rule's head, a `let`'s definition or a setting's value.
    pub gist: Range<usize>,
}

/// The kinds of name that a grammar gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Rule,
    Let,
    Mark,
    Parameter,
}

#[derive(Clone, Copy, Debug)]
pub enum Role {
    Definition(Kind),
    Use(Kind),
    Setting(&'static Keyword),
    /// `let`, an arrow, or another sign that parts a rule, by its name in the help's table.
    Part(&'static str),
    /// A module that no rule rewrites.
    Symbol,
    Verb(&'static Verb),
    Argument(&'static Param),
    Function(&'static Function),
    /// One of the few words that its place allows.
    Choice,
    /// A constant, the time, or a coordinate.
    Given,
    Color([u8; 4]),
    /// What an `include:` or a `~(model)` names.
    File,
    Unknown,
}

impl Role {
    /// The kind of name that it defines or uses.
    pub fn kind(self) -> Option<Kind> {
        if let Self::Definition(kind) | Self::Use(kind) = self { Some(kind) } else { None }
    }
}

/// What belongs at some place in a statement.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    /// Prose, or a name that is new.
    Anything,
    Statement,
    Modules,
    Verb,
    Mark,
    Choice(&'static [&'static str]),
    Object,
    Color,
    Part,
    Creature,
    /// The name of something outside the grammar's own, such as a web.
    Text,
    Value(Use),
}

/// Whose arguments a list holds.
#[derive(Clone, Copy)]
pub enum Callee {
    Module,
    /// A tilde whose verb is not known.
    Tilde,
    Verb(&'static Verb),
    Color,
    Object,
    Setting(&'static Keyword),
}

impl Callee {
    /// The arguments that may be given by name.
    pub fn params(self) -> Vec<&'static Param> {
        match self {
            Self::Verb(verb) => verb.params().collect(),
            Self::Color => COLOR_OPTIONS.iter().collect(),
            Self::Object => OBJECT_OPTIONS.iter().collect(),
            Self::Module | Self::Tilde | Self::Setting(_) => Vec::new(),
        }
    }
}

/// A place in a statement.
#[derive(Clone, Copy)]
pub struct Slot<'a> {
    pub wanted: Wanted,
    /// The word whose help says what belongs here.
    pub about: (Role, &'a str),
    /// At the start of an argument, whose options may stand here too.
    pub callee: Option<Callee>,
}

impl Slot<'_> {
    pub fn of(wanted: Wanted) -> Self {
        Self { wanted, about: (Role::Unknown, ""), callee: None }
    }

    /// One that a sign or a word of a rule has opened.
    pub fn after(part: &'static str, wanted: Wanted) -> Self {
        Self { about: (Role::Part(part), part), ..Self::of(wanted) }
    }
}

/// A letter that is put at the cursor, to see what the scanner would make of a word there.
pub const PROBE: &str = "ǂ";

/// What the scanner knew when it met the [`PROBE`].
pub struct Probe {
    pub wanted: Wanted,
    pub about: (Role, String),
    pub callee: Option<Callee>,
    pub statement: u32,
}

/// A grammar as an editor sees it.
#[derive(Default)]
pub struct Index {
    /// The buffer's own, and then those that it includes.
    pub(super) texts: Vec<Text>,
    pub(super) dialects: Vec<Dialect>,
    pub(super) statements: Vec<Statement>,
    pub(super) tokens: Vec<Token>,
    pub(super) probe: Option<Probe>,
}
