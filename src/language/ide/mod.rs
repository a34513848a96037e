//! What an editor asks of a text: completion, help, definitions, renaming, an outline and colours.
//!
//! The studio and the language server both ask here. All answers come from one list of tokens, which is cut by the
//! parser's own statements and lexer and named from the vocabulary's tables, and which survives any fault in the text.
//! Places are bytes of the text, after its byte-order mark.

mod arguments;
mod complete;
mod help;
mod index;
mod navigate;
mod rename;
mod scan;
mod token;

use std::sync::Arc;

pub use complete::{Completion, Completions};
pub use help::{Category, Help, keywords};
pub use navigate::{Heading, Location, Swatch, color_spellings};
pub use token::Index;

use crate::base::encoding;
use crate::base::limits::Limits;
use crate::language::input::Includes;

/// A text as it stands in an editor, saved or not.
#[derive(Clone, Copy)]
pub struct Buffer<'a> {
    /// The file's name, as its `include:` lines and the errors know it.
    pub name: &'a str,
    pub text: &'a str,
    pub includes: Option<&'a Arc<Includes>>,
    pub limits: &'a Limits,
}

impl Buffer<'_> {
    /// The bytes to hand to a reader.
    pub fn bytes(&self) -> Vec<u8> {
        encoding::marked(self.text)
    }
}

/// The bytes that the first `units` of `text` take up, where editors count in UTF-16. Half a character counts for none.
pub fn bytes_in(text: &str, units: usize) -> usize {
    let mut seen = 0;
    let is_past = |&(_, character): &(usize, char)| {
        seen += character.len_utf16();
        seen > units
    };
    text.char_indices().find(is_past).map_or(text.len(), |(at, _)| at)
}
