//! An axiom or a successor as atoms: Lparser's characters, and among them Undula's tildes and marks.

use rustc_hash::FxHashSet;

use super::is_command;
use crate::base::diag::{Diagnostic, Result};
use crate::base::job::Job;
use crate::language::legacy::rewrite::{Atom, Payload};
use crate::language::legacy::system::MOST_FAULTS;
use crate::language::legacy::text::{Piece, is_blank};
use crate::language::turtle::read_command;
use crate::language::vocabulary;

/// Splits the strings of one file.
pub struct Lexer<'a> {
    /// Whether a blank ends a string.
    positional: bool,
    heads: FxHashSet<char>,
    /// A file with a tilde verb was written for Undula, so every `@name` in it is a mark.
    animated: bool,
    warnings: usize,
    job: &'a Job,
}

impl<'a> Lexer<'a> {
    pub fn new<'t>(
        positional: bool,
        heads: FxHashSet<char>,
        mut strings: impl Iterator<Item = Piece<'t>>,
        job: &'a Job,
    ) -> Self {
        let animated = strings.any(|Piece { text, .. }| text.match_indices('~').any(|(at, _)| is_verb(&text[at..])));
        Self { positional, heads, animated, warnings: 0, job }
    }

    pub fn warn(&mut self, message: impl Into<String>, about: Piece, hint: &str) {
        self.warnings += 1;
        if self.warnings <= MOST_FAULTS {
            self.job.remark(Diagnostic::warning(message).at(about.span()).hint(hint));
        }
    }

    pub fn atoms(&mut self, mut rest: Piece) -> Result<Vec<Atom>> {
        let mut atoms: Vec<Atom> = Vec::new();
        while let Some((symbol, width)) = rest.symbol() {
            let (payload, length) = match symbol {
                '~' if is_verb(rest.text) => {
                    let tilde = rest.split_at(closing(rest)?).0;
                    let command = read_command(tilde.text, tilde.span(), self.job)?;
                    (Payload::Tilde(Box::new(command)), tilde.text.len())
                }
                '@' => match self.mark(rest) {
                    Some(name) => (Payload::Mark(name.into()), 1 + name.len()),
                    None => (Payload::Bare, 1),
                },
                _ if is_blank(symbol) => {
                    rest = rest.trim();
                    // A name needs a blank to end it.
                    let after_mark = atoms.last().is_some_and(|atom| matches!(atom.payload, Payload::Mark(_)));
                    if self.positional && !after_mark {
                        let hint = "close up the space, or put `#` before a comment";
                        self.warn("this is not read: in this dialect only a line's first word counts", rest, hint);
                        break;
                    }
                    continue;
                }
                _ => (Payload::Bare, width),
            };
            let piece;
            (piece, rest) = rest.split_at(length);
            atoms.push(Atom { symbol, span: piece.span(), payload });
        }
        Ok(atoms)
    }

    /// The name after an `@`, unless Lparser would have had a use for all its letters.
    fn mark<'t>(&mut self, rest: Piece<'t>) -> Option<&'t str> {
        let name = rest.split_first().1.until(|letter| !letter.is_ascii_alphanumeric() && letter != '_').0;
        if self.heads.contains(&'@') || !name.first()?.is_ascii_alphabetic() {
            return None;
        }
        let is_symbol = |letter| self.heads.contains(&letter) || is_command(letter);
        if !self.animated && name.text.chars().all(is_symbol) {
            let hint = "for a mark, use a name with a letter that is not a symbol";
            self.warn(format!("{} is read as symbols, not as the name of a mark", name.quoted()), name, hint);
            return None;
        }
        Some(name.text)
    }
}

/// Whether `text` starts with a tilde that is not Lparser's random turn: it names a verb, or a word and more arguments.
fn is_verb(text: &str) -> bool {
    let Some(inside) = text.strip_prefix("~(").map(str::trim_start) else { return false };
    let (word, rest) =
        inside.split_at(inside.find(|letter: char| !letter.is_ascii_alphabetic()).unwrap_or(inside.len()));
    let rest = rest.trim_start_matches(|digit: char| digit.is_ascii_digit()).trim_start();
    vocabulary::verb(word).is_some() || (!word.is_empty() && rest.starts_with(','))
}

/// The length of a tilde, up to the parenthesis that closes it.
fn closing(tilde: Piece) -> Result<usize, Diagnostic> {
    let mut open = 0;
    let end = tilde.text.bytes().position(|byte| {
        open += i32::from(byte == b'(') - i32::from(byte == b')');
        open == 0 && byte == b')'
    });
    end.map(|end| end + 1).ok_or_else(|| {
        Diagnostic::error("this `(` is never closed").at(tilde.split_at(2).0.span()).hint("end the tilde with `)`")
    })
}
