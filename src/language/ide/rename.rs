//! Gives a rule, `let`, mark or parameter another name, unless that would change what any word means.

use std::mem::discriminant;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Buffer;
use super::navigate::Location;
use super::token::{Index, Kind, Token};
use crate::base::diag::Diagnostic;
use crate::language::grammar::modules::action;
use crate::language::grammar::syntax::{LONGEST_NAME, name};
use crate::language::input::Includes;
use crate::language::vocabulary::Action;

impl Buffer<'_> {
    /// The places at which to write `new`, to rename what stands at the byte `at` of `file`. That is the buffer or a
    /// file that it includes.
    pub fn rename(self, file: &str, at: usize, new: &str) -> Result<Vec<Location>, Diagnostic> {
        let index = Index::new(self);
        let refuse = |why: String, hint: &str| Err(Diagnostic::error(why).hint(hint));
        let Some(token) = index.named_at(file, at) else {
            return refuse("there is nothing to rename here".into(), "choose a rule, a `let`, a mark or a parameter");
        };
        let (old, kind) = (index.name(token), token.role.kind());
        if !matches!(name(new), Ok(("", _))) || new.len() > LONGEST_NAME {
            let hint = format!("use up to {LONGEST_NAME} letters, digits and `_`, and start with a letter");
            return refuse(format!("`{new}` is not a name"), &hint);
        }
        let acts = |symbol: &&str| index.dialects.iter().any(|&dialect| action(symbol, dialect) != Action::Nothing);
        if let Some(symbol) = [old, new].into_iter().find(acts).filter(|_| kind == Some(Kind::Rule)) {
            return refuse(format!("the turtle acts on `{symbol}`, so the drawing would change"), "rename it by hand");
        }
        let is_rival = |other: &Token| {
            let is_near = kind != Some(Kind::Parameter) || other.statement == token.statement;
            other.role.kind() == kind && is_near && index.name(other) == new
        };
        if old != new && index.tokens.iter().any(is_rival) {
            return refuse(format!("`{new}` is taken"), "choose another name");
        }
        let mut places: Vec<Location> = index.namesakes(token).map(|token| index.location(token)).collect();
        if let Some(place) = places.iter().find(|place| place.is_builtin) {
            let why = format!("the built-in `{}` has `{old}` too", place.file);
            return refuse(why, "copy that part beside this file with `undula show`, and rename it then");
        }
        places.sort_by(|a, b| (&a.file, a.range.start).cmp(&(&b.file, b.range.start)));

        let after = self.renamed(&places, new);
        let is_kept = |(was, is): (&Token, &Token)| {
            let ([before, now], role) = ([index.name(was), after.name(is)], discriminant(&was.role));
            (role, was.role.kind()) == (discriminant(&is.role), is.role.kind())
                && (before == now || [before, now] == [old, new])
        };
        if index.tokens.len() != after.tokens.len() || !index.tokens.iter().zip(&after.tokens).all(is_kept) {
            return refuse(format!("`{new}` would be read as something else somewhere"), "choose another name");
        }
        Ok(places)
    }

    /// The index of the grammar with `new` at the `places`, which are in order.
    fn renamed(self, places: &[Location], new: &str) -> Index {
        let mut texts = FxHashMap::default();
        for places in places.chunk_by(|a, b| a.file == b.file) {
            let (Location { file, text, .. }, mut edited, mut done) = (&places[0], String::new(), 0);
            for Location { range, .. } in places {
                edited.extend([&text[done.min(range.start)..range.start], new]);
                done = range.end;
            }
            texts.insert(file.clone(), edited + &text[done..]);
        }
        let text = texts.get(self.name).map_or(self.text, String::as_str).to_owned();
        let includes = self.includes.cloned().map(|find| -> Arc<Includes> {
            Arc::new(move |from, written| {
                let edited = |(name, bytes)| (texts.get(&name).map_or(bytes, |text| text.clone().into_bytes()), name);
                Ok(find(from, written)?.map(edited).map(|(bytes, name)| (name, bytes)))
            })
        });
        Index::new(Buffer { text: &text, includes: includes.as_ref(), ..self })
    }
}
