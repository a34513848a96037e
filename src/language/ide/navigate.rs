//! Where names are defined and used, the outline of a text, and its colours.

use std::ops::Range;
use std::sync::Arc;

use super::help::Category;
use super::token::{Index, Kind, Role, Token};
use crate::language::builtin;
use crate::language::grammar::write_color;

/// Some bytes of one of a grammar's files.
#[derive(Clone, Debug)]
pub struct Location {
    pub file: String,
    /// All of that file.
    pub text: Arc<str>,
    pub range: Range<usize>,
    /// Whether the file is part of the built-in library, and so is on no disk.
    pub is_builtin: bool,
}

/// An entry of the outline.
#[derive(Debug)]
pub struct Heading {
    pub name: String,
    pub category: Category,
    pub detail: String,
    /// The whole statement, and the name in it.
    pub range: Range<usize>,
    pub selection: Range<usize>,
    /// The marks that it sets.
    pub children: Vec<Heading>,
}

/// A colour that is written in the text.
#[derive(Debug, PartialEq)]
pub struct Swatch {
    pub range: Range<usize>,
    pub color: [u8; 4],
}

impl Index {
    /// The rule, `let`, mark or parameter that is named at the byte `at` of the file `name`.
    pub(super) fn named_at(&self, name: &str, at: usize) -> Option<&Token> {
        // On the `@` of a mark, the mark is meant.
        let next = self.around(name, at + 1).filter(|token| self.is_after_at(token));
        self.around(name, at).chain(next).find(|token| token.role.kind().is_some())
    }

    pub(super) fn is_after_at(&self, token: &Token) -> bool {
        self.texts[self.file(token)].plain[..token.plain.start as usize].ends_with('@')
    }

    pub(super) fn location(&self, token: &Token) -> Location {
        let text = &self.texts[self.file(token)];
        let stem = text.name.strip_prefix("lib/").and_then(|name| name.strip_suffix(".lsys"));
        let is_builtin = stem.and_then(builtin::part) == Some(&text.original);
        Location { file: text.name.clone(), text: text.original.clone(), range: token.span.range(), is_builtin }
    }

    /// The name at the byte `at` of the file `name`, if it is one that the grammar gives.
    pub fn name_at(&self, name: &str, at: usize) -> Option<Location> {
        self.named_at(name, at).map(|token| self.location(token))
    }

    /// Where that name is defined, in the first file that does: its rules and `let`s replace those that it includes.
    pub fn definitions(&self, name: &str, at: usize) -> Vec<Location> {
        let namesakes = || self.named_at(name, at).into_iter().flat_map(|token| self.namesakes(token));
        let mut found: Vec<_> = namesakes().filter(|token| matches!(token.role, Role::Definition(_))).collect();
        if found.is_empty() {
            // A rule sets the mark, and is handed its name.
            found.extend(namesakes().filter(|token| self.is_after_at(token)));
        }
        let first = found.first().map(|token| self.file(token));
        found.into_iter().filter(|token| Some(self.file(token)) == first).map(|token| self.location(token)).collect()
    }

    /// Every place that uses that name, and those that define it if they are wanted.
    pub fn references(&self, name: &str, at: usize, with_definitions: bool) -> Vec<Location> {
        let namesakes = self.named_at(name, at).into_iter().flat_map(|token| self.namesakes(token));
        let wanted = namesakes.filter(|token| with_definitions || matches!(token.role, Role::Use(_)));
        wanted.map(|token| self.location(token)).collect()
    }

    /// The buffer's settings, `let`s and rules, in order.
    pub fn outline(&self) -> Vec<Heading> {
        let mut outline: Vec<Heading> = Vec::new();
        for token in self.own() {
            let (name, selection) = (self.name(token), token.span.range());
            let heading = |name: &str, category, detail, range| {
                let (name, selection) = (name.into(), selection.clone());
                Heading { name, category, detail, range, selection, children: Vec::new() }
            };
            let (name, category) = match token.role {
                Role::Setting(keyword) => (keyword.name, Category::Keyword),
                Role::Definition(Kind::Let) => (name, Category::Let),
                Role::Definition(Kind::Rule) => (name, Category::Rule),
                Role::Definition(Kind::Mark) => {
                    let mark = heading(&format!("@{name}"), Category::Mark, String::new(), selection.clone());
                    match outline.last_mut().filter(|parent| parent.range.end >= selection.end) {
                        Some(parent) => parent.children.push(mark),
                        None => outline.push(mark),
                    }
                    continue;
                }
                _ => continue,
            };
            let (text, statement) = (&self.texts[0], &self.statements[token.statement as usize]);
            let whole = text.span(&text.plain[statement.whole.clone()]).range();
            outline.push(heading(name, category, self.detail(token), whole));
        }
        outline
    }

    /// The colours that the buffer writes as a name, in quotes or as plain numbers.
    pub fn swatches(&self) -> Vec<Swatch> {
        let swatch = |token: &Token| match token.role {
            Role::Color(color) => Some(Swatch { range: token.span.range(), color }),
            _ => None,
        };
        self.own().filter_map(swatch).collect()
    }
}

/// The ways to write a colour wherever one may stand: in quotes, and by its name if it has one.
pub fn color_spellings(color: [u8; 4]) -> Vec<String> {
    let ([red, green, blue, alpha], mut usual) = (color, String::new());
    write_color(&mut usual, color);
    let mut spellings =
        vec![format!("\"{}\"", csscolorparser::Color::from_rgba8(red, green, blue, alpha).to_css_hex()), usual];
    spellings.dedup();
    spellings
}
