//! Bytes → text.

use std::borrow::Cow;

pub use encoding_rs::{UTF_8, WINDOWS_1252};

/// The bytes to hand to a reader for an editor's `text`. Without the mark, an old format would be read as Windows-1252.
pub fn marked(text: &str) -> Vec<u8> {
    ["\u{feff}", text].concat().into_bytes()
}

/// Text in the `usual` encoding, or in the one that its byte-order mark names.
#[cfg(not(utf8_only))]
pub fn decode<'a>(bytes: &'a [u8], usual: &'static encoding_rs::Encoding) -> Cow<'a, str> {
    usual.decode(bytes).0
}

/// The npm package is handed strings, so it leaves out the tables of the other encodings: a tenth of its size.
#[cfg(utf8_only)]
pub fn decode<'a>(bytes: &'a [u8], _usual: &'static encoding_rs::Encoding) -> Cow<'a, str> {
    String::from_utf8_lossy(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))
}
