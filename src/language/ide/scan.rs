//! Cuts statements into tokens, and tells what each module and each part of a rule is.

use std::ops::Range;

use nom::Offset;
use rustc_hash::{FxHashMap, FxHashSet};

use super::token::{Callee, Index, Kind, PROBE, Probe, Role, Slot, Statement, Token, Wanted};
use crate::language::grammar::head::{Head, Parts, formals};
use crate::language::grammar::lexer::Lexer;
use crate::language::grammar::lines::{self, Line, Opening};
use crate::language::grammar::modules::{action, opens_mark};
use crate::language::grammar::rules::counter;
use crate::language::grammar::scope::Use;
use crate::language::grammar::syntax::{is_name_character, name, number, outside};
use crate::language::grammar::text::Text;
use crate::language::vocabulary::{Action, Dialect, Houdini, Key};

/// What all the files of a grammar define.
pub struct Names<'a> {
    pub lexer: Lexer<'a>,
    /// Each `let`, and whether it holds a mark's name.
    pub lets: FxHashMap<&'a str, bool>,
}

/// Adds the tokens of one file to an index.
pub struct Scanner<'s, 'a> {
    text: &'a Text,
    file: usize,
    /// Where the probe stands, if it is in this file.
    cursor: Option<u32>,
    index: &'s mut Index,
    pub names: &'s Names<'a>,
    /// Those of the rule in hand.
    pub params: FxHashSet<&'a str>,
}

impl<'s, 'a> Scanner<'s, 'a> {
    pub fn new(text: &'a Text, file: usize, names: &'s Names<'a>, cursor: Option<u32>, index: &'s mut Index) -> Self {
        Self { text, file, cursor, index, names, params: FxHashSet::default() }
    }

    pub fn push(&mut self, word: &'a str, role: Role, Slot { wanted, about, callee }: Slot) {
        let (span, statement) = (self.text.span(word), self.index.statements.len() as u32 - 1);
        if word == PROBE && Some(span.start) == self.cursor {
            self.index.probe = Some(Probe { wanted, about: (about.0, about.1.into()), callee, statement });
        } else if !word.is_empty() {
            let Range { start, end } = self.range(word);
            self.index.tokens.push(Token { span, plain: start as u32..end as u32, role, statement });
        }
    }

    fn range(&self, part: &str) -> Range<usize> {
        let start = self.text.plain.offset(part);
        start..start + part.len()
    }

    fn begin(&mut self, first: &str, last: &str, gist: &str) {
        let whole = self.range(first).start..self.range(last).end;
        self.index.statements.push(Statement { file: self.file, whole, gist: self.range(gist) });
        self.params = FxHashSet::default();
    }

    fn dialect(&self) -> Dialect {
        self.index.dialects[self.file]
    }

    /// The last `length` bytes before `part`, spaces aside.
    fn before(&self, part: &str, length: usize) -> &'a str {
        let before = self.text.plain[..self.range(part).start].trim_end();
        before.get(before.len().saturating_sub(length)..).unwrap_or(&before[..0])
    }

    fn part(&mut self, written: &'a str, name: &'static str) {
        self.push(written, Role::Part(name), Slot::of(Wanted::Anything));
    }

    fn define(&mut self, word: &'a str, kind: Kind) {
        self.push(word, Role::Definition(kind), Slot::of(Wanted::Anything));
        self.params.extend((kind == Kind::Parameter).then_some(word));
    }

    pub fn statement(&mut self, statement: &lines::Statement<'a>) {
        match *statement {
            lines::Statement::Setting(line) => self.setting(line),
            lines::Statement::Rule(parts) => self.rule(parts),
            lines::Statement::Let(line, opening) => {
                let keyword = self.before(line, if matches!(opening, Opening::Let) { "let" } else { "#define" }.len());
                self.begin(keyword, line, line);
                self.part(keyword, "let");
                if let Ok((rest, name)) = name(line) {
                    self.define(name, Kind::Let);
                    self.expression(rest, Slot::after("let", Wanted::Value(Use::Anything)));
                }
            }
            lines::Statement::Bare(line) => {
                self.begin(line, line, line);
                self.opening(line);
            }
        }
    }

    /// A line that is not yet a rule or a setting.
    fn opening(&mut self, line: &'a str) {
        let (first, rest) = line.split_at(if line.starts_with(PROBE) { PROBE.len() } else { 0 });
        self.push(first, Role::Unknown, Slot::of(Wanted::Statement));
        self.modules(rest, Slot::of(Wanted::Modules));
    }

    fn setting(&mut self, Line { keyword, label, value }: Line<'a>) {
        self.begin(label, value, value);
        self.push(label, Role::Setting(keyword), Slot::of(Wanted::Anything));
        let slot = |wanted| Slot { about: (Role::Setting(keyword), keyword.name), ..Slot::of(wanted) };
        match keyword.key {
            key if key.holds_modules() || key == Key::Draw => self.modules(value, slot(Wanted::Modules)),
            Key::Title => {
                value.split_whitespace().for_each(|word| self.push(word, Role::Unknown, slot(Wanted::Anything)));
            }
            Key::Include => {
                for name in value.split([',', '\n']) {
                    self.push(name.trim().trim_matches('"'), Role::File, slot(Wanted::Part));
                }
            }
            _ => self.arguments(value, Callee::Setting(keyword), slot(Wanted::Value(Use::Number))),
        }
    }

    fn rule(&mut self, parts: Parts<'a>) {
        self.begin(parts.head, parts.body, parts.head);
        match parts.read_head() {
            Ok(head) => self.head(parts.head, &head),
            Err(_) => self.opening(parts.head),
        }
        self.part(parts.arrow, if parts.arrow == "=>" { "=>" } else { "->" });
        let (successor, weight) = self.split_weight(parts.body);
        self.modules(successor, Slot::of(Wanted::Modules));
        if let Some((colon, weight)) = weight.split_at_checked(1) {
            self.part(colon, "weight");
            self.expression(weight, Slot::after("weight", Wanted::Value(Use::Number)));
        }
    }

    fn head(&mut self, written: &'a str, head: &Head<'a>) {
        if !head.left.is_empty() {
            self.context(head.left);
            self.part(self.before(head.symbol, 1), "<");
        }
        self.push(head.symbol, Role::Definition(Kind::Rule), Slot::of(Wanted::Statement));
        head.formals.iter().for_each(|formal| self.define(formal, Kind::Parameter));
        if !head.right.is_empty() {
            self.part(self.before(head.right, 1), ">");
            self.context(head.right);
        }
        if let Some((at, _)) = outside(written).find(|&(_, sign)| sign == ':') {
            self.part(&written[at..=at], ":");
        }
        match head.condition.map(|condition| (condition, counter(condition))) {
            Some((_, Some((counter, range)))) => {
                self.part(self.before(counter, "for".len()), "for");
                self.push(counter, Role::Definition(Kind::Parameter), Slot::after("for", Wanted::Anything));
                // The ends of a loop cannot read its counter.
                self.expression(range, Slot::after("for", Wanted::Value(Use::Number)));
                self.params.insert(counter);
            }
            Some((test, None)) => self.expression(test, Slot::after(":", Wanted::Value(Use::Anything))),
            None => {}
        }
    }

    fn context(&mut self, mut rest: &'a str) {
        while let Some((symbol, after)) = self.names.lexer.next_symbol(rest) {
            self.module(symbol, Slot::of(Wanted::Modules));
            let Ok((after, names)) = formals(after) else { return };
            names.into_iter().for_each(|name| self.define(name, Kind::Parameter));
            rest = after;
        }
    }

    /// A rule's successor, and its weight from the colon on. In `F : F` the colon is a module.
    fn split_weight(&self, body: &'a str) -> (&'a str, &'a str) {
        let colon = outside(body).filter(|&(_, sign)| sign == ':').last().map(|(at, _)| at);
        let starts_weight = |&at: &usize| {
            let (before, weight) = (&body[..at], &body[at + 1..]);
            let is_spaced = (at == 0 || before.ends_with([' ', '\n'])) && weight.starts_with([' ', '\n']);
            let first = name(weight.trim_start_matches(|sign| !is_name_character(sign))).map(|(_, word)| word);
            let is_module = |word: &str| {
                self.names
                    .lexer
                    .symbols(word)
                    .all(|symbol| self.names.lexer.knows(symbol) || action(symbol, self.dialect()) != Action::Nothing)
            };
            let is_value = first.map_or(true, |word| self.variable(word).is_some() || !is_module(word));
            self.dialect() == Dialect::Houdini || (is_spaced && is_value) || matches!(number(weight), Ok(("", _)))
        };
        body.split_at(colon.filter(starts_weight).unwrap_or(body.len()))
    }

    fn module(&mut self, symbol: &'a str, slot: Slot) {
        self.push(symbol, if self.names.lexer.knows(symbol) { Role::Use(Kind::Rule) } else { Role::Symbol }, slot);
    }

    fn modules(&mut self, mut rest: &'a str, slot: Slot) {
        let mut last = &rest[..0];
        while let Some((symbol, after)) = self.names.lexer.next_symbol(rest) {
            let mark = name(after).ok().filter(|_| symbol == "@" && opens_mark(after, self.dialect()));
            rest = if let Some((after, mark)) = mark {
                let role = match self.variable(mark) {
                    Some(kind) if self.holds_name(mark) => Role::Use(kind),
                    _ => Role::Definition(Kind::Mark),
                };
                self.push(symbol, Role::Symbol, slot);
                self.push(mark, role, Slot::of(Wanted::Mark));
                after
            } else if symbol == "(" {
                let list = rest.trim_start();
                let close = outside(list).find(|&(_, sign)| sign == ')').map(|(at, _)| at);
                self.call(last, &list[1..close.unwrap_or(list.len())]);
                &list[close.map_or(list.len(), |at| at + 1)..]
            } else {
                self.module(symbol, slot);
                after
            };
            last = symbol;
        }
    }

    /// The arguments of the module `symbol`.
    fn call(&mut self, symbol: &'a str, list: &'a str) {
        let (action, is_rewritten) = (action(symbol, self.dialect()), self.names.lexer.knows(symbol));
        let callee = match action {
            Action::Jitter | Action::Houdini(Houdini::Jitter) => Callee::Tilde,
            Action::Color => Callee::Color,
            Action::Object => Callee::Object,
            _ => Callee::Module,
        };
        let purpose = if action == Action::Nothing || is_rewritten { Use::Anything } else { Use::Number };
        let about = (if is_rewritten { Role::Use(Kind::Rule) } else { Role::Symbol }, symbol);
        self.arguments(list, callee, Slot { about, ..Slot::of(Wanted::Value(purpose)) });
    }

    /// What a name is, if the rule or a `let` gives it a value.
    pub fn variable(&self, word: &str) -> Option<Kind> {
        let global = self.names.lets.contains_key(word).then_some(Kind::Let);
        self.params.contains(word).then_some(Kind::Parameter).or(global)
    }

    /// Whether a word, where a mark's name belongs, stands for another.
    pub fn holds_name(&self, word: &str) -> bool {
        self.params.contains(word) || self.names.lets.get(word) == Some(&true)
    }
}
