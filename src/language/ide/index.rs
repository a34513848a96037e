//! The tokens of a text and of all that it includes.

use rustc_hash::FxHashMap;

use super::Buffer;
use super::scan::{Names, Scanner};
use super::token::{Index, Kind, PROBE, Role, Token};
use crate::base::diag::Span;
use crate::base::job::Job;
use crate::language::grammar::lines::{self, statements};
use crate::language::grammar::syntax::{is_name_character, name};
use crate::language::grammar::text::Text;
use crate::language::grammar::{files, lexer::Lexer};
use crate::language::input::Choices;
use crate::language::legacy;
use crate::language::vocabulary::{Dialect, Key};

impl Index {
    pub fn new(buffer: Buffer) -> Self {
        Self::scan(buffer, None)
    }

    /// The index of the buffer with the [`PROBE`] in place of the bytes `word`.
    pub(super) fn probing(buffer: Buffer, word: std::ops::Range<usize>) -> Self {
        let text = [&buffer.text[..word.start], PROBE, &buffer.text[word.end..]].concat();
        Self::scan(Buffer { text: &text, ..buffer }, Some(word.start as u32))
    }

    fn scan(buffer: Buffer, cursor: Option<u32>) -> Self {
        let (job, bytes) = (Job::new(buffer.limits.clone()), buffer.bytes());
        let is_legacy = legacy::is_legacy(buffer.name, &bytes, &job);
        let options = Choices { includes: buffer.includes.cloned(), ..Choices::default() };
        // An Lparser file is near enough to a grammar for help on its symbols.
        let (texts, usual) = match is_legacy {
            Ok(false) => (files::load(buffer.name, &bytes, &options, &job).map(|(texts, _)| texts), Dialect::Book),
            Ok(true) if !legacy::is_fractint(buffer.name) => {
                (Text::open(buffer.name, &bytes, &job).map(|text| vec![text]), Dialect::Lparser)
            }
            _ => return Self::default(),
        };
        let (texts, mut index) = (texts.unwrap_or_default(), Self::default());
        let files: Vec<Vec<lines::Statement>> =
            texts.iter().map(|text| statements(&text.plain, text.is_houdini).into_iter().flatten().collect()).collect();
        let names = names(files.iter().flatten());
        for (file, (text, statements)) in texts.iter().zip(&files).enumerate() {
            let inherited = index.dialects.first().copied().unwrap_or(usual);
            index.dialects.push(dialect(text, statements).unwrap_or(inherited));
            let mut scanner = Scanner::new(text, file, &names, cursor.filter(|_| file == 0), &mut index);
            statements.iter().for_each(|statement| scanner.statement(statement));
        }
        Self { texts, ..index }
    }

    /// The names of the buffer and of the files that it includes.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.texts.iter().map(|text| text.name.as_str())
    }

    /// Whether the buffer has an `axiom:` line.
    pub fn has_axiom(&self) -> bool {
        self.own().any(|token| matches!(token.role, Role::Setting(keyword) if keyword.key == Key::Axiom))
    }

    /// The names on the buffer's `include:` lines and in its `~(model)`s, with their places.
    pub fn links(&self) -> impl Iterator<Item = (&str, Span)> {
        self.own().filter(|token| matches!(token.role, Role::File)).map(|token| (self.name(token), token.span))
    }

    /// The tokens of the buffer itself.
    pub(super) fn own(&self) -> impl Iterator<Item = &Token> {
        self.tokens.iter().take_while(|token| self.file(token) == 0)
    }

    pub(super) fn file(&self, token: &Token) -> usize {
        self.statements[token.statement as usize].file
    }

    pub(super) fn name(&self, token: &Token) -> &str {
        &self.texts[self.file(token)].plain[token.plain.start as usize..token.plain.end as usize]
    }

    /// The tokens of the file `name` that hold the byte `at`, and then those that end there.
    pub(super) fn around(&self, name: &str, at: usize) -> impl Iterator<Item = &Token> {
        let file = self.files().position(|known| known == name);
        let tokens = move || self.tokens.iter().filter(move |token| Some(self.file(token)) == file);
        let holding = tokens().filter(move |token| token.span.range().contains(&at));
        holding.chain(tokens().filter(move |token| token.span.end as usize == at))
    }

    /// Every token that names what `token` does.
    pub(super) fn namesakes<'a>(&'a self, token: &'a Token) -> impl Iterator<Item = &'a Token> {
        let kind = token.role.kind();
        self.tokens.iter().filter(move |other| {
            other.role.kind() == kind
                && (kind != Some(Kind::Parameter) || other.statement == token.statement)
                && self.name(other) == self.name(token)
        })
    }
}

/// The rules and the `let`s of all files.
fn names<'s, 'a: 's>(statements: impl Iterator<Item = &'s lines::Statement<'a>>) -> Names<'a> {
    let (mut lexer, mut lets) = (Lexer::default(), FxHashMap::default());
    for statement in statements {
        match statement {
            lines::Statement::Rule(parts) => parts.read_head().into_iter().for_each(|head| lexer.add(head.symbol)),
            lines::Statement::Let(line, _) => {
                if let Ok((rest, name)) = name(line) {
                    lets.entry(name).or_insert(rest.trim_start_matches([' ', '=']).starts_with('@'));
                }
            }
            _ => {}
        }
    }
    Names { lexer, lets }
}

/// The turtle that a file asks for.
fn dialect(text: &Text, statements: &[lines::Statement]) -> Option<Dialect> {
    let named = statements.iter().find_map(|statement| match statement {
        lines::Statement::Setting(line) if line.keyword.key == Key::Turtle => {
            Dialect::ALL.into_iter().find(|known| known.name().eq_ignore_ascii_case(line.value.trim_matches('"')))
        }
        _ => None,
    });
    named.or(text.is_houdini.then_some(Dialect::Houdini))
}

/// The bytes of the name that is being typed at `at`, to its end. `at` is moved back to the start of a character.
pub fn word_at(text: &str, at: usize) -> (std::ops::Range<usize>, usize) {
    let at = (0..=at.min(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0);
    let run = &text[text[..at].trim_end_matches(is_name_character).len()..at];
    let typed = run.trim_start_matches(char::is_numeric);
    (at - typed.len()..text.len() - text[at..].trim_start_matches(is_name_character).len(), at)
}
