//! A file's bytes as the editor's text, and back again in the file's own encoding and line ends.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// The encoding of `bytes`, and their byte-order mark. Windows-1252 has a character for every byte, so it gives an old
/// file's bytes back whatever code page they were written in.
fn encoding(bytes: &[u8]) -> (&'static Encoding, &[u8]) {
    let (marked, length) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    let whole = marked.decode_without_bom_handling_and_without_replacement(&bytes[length..]).is_some();
    if whole { (marked, &bytes[..length]) } else { (WINDOWS_1252, &[]) }
}

/// Each line of a file, with the characters that end it.
fn lines(bytes: &[u8]) -> Vec<(String, &'static str)> {
    let (encoding, mark) = encoding(bytes);
    let text = encoding.decode_without_bom_handling(&bytes[mark.len()..]).0;
    let (mut lines, mut rest) = (Vec::new(), &*text);
    loop {
        let (line, after) = rest.split_at(rest.find(['\r', '\n']).unwrap_or(rest.len()));
        let end = ["\r\n", "\r", "\n"].into_iter().find(|end| after.starts_with(end)).unwrap_or("");
        lines.push((line.to_owned(), end));
        if end.is_empty() {
            return lines;
        }
        rest = &after[end.len()..];
    }
}

/// The text of a file, with `\n` between its lines.
pub fn decode(bytes: &[u8]) -> String {
    lines(bytes).into_iter().map(|(line, _)| line).collect::<Vec<_>>().join("\n")
}

/// `text`, written as `original` was. It fails with the first character that the encoding lacks.
pub fn encode(text: &str, original: &[u8], is_legacy: bool) -> Result<Vec<u8>, char> {
    let text = with_ends(&text.replace("\r\n", "\n"), &lines(original));
    // Plain ASCII could go either way, so it goes the way that its reader will.
    let (encoding, mark) = if is_legacy && original.is_ascii() { (WINDOWS_1252, &[][..]) } else { encoding(original) };
    let body = if encoding == UTF_16LE {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    } else if encoding == UTF_16BE {
        text.encode_utf16().flat_map(u16::to_be_bytes).collect()
    } else {
        let lacks = |letter: &char| !letter.is_ascii() && encoding.encode(letter.encode_utf8(&mut [0; 4])).2;
        text.chars().find(lacks).map_or_else(|| Ok(encoding.encode(&text).0.into_owned()), Err)?
    };
    Ok([mark, &body].concat())
}

/// A line that stands where it did, counted from the top or the bottom, keeps its end. Others take the commonest.
fn with_ends(text: &str, old: &[(String, &'static str)]) -> String {
    let count = |end: &&str| old.iter().filter(|(_, known)| known == end).count();
    let usual = ["\r", "\r\n", "\n"].into_iter().max_by_key(count).unwrap_or("\n");
    let new: Vec<&str> = text.split('\n').collect();
    let mut whole = String::new();
    for (index, line) in new.iter().enumerate() {
        whole += line;
        if index + 1 < new.len() {
            let mut places =
                [index, (index + old.len()).wrapping_sub(new.len())].into_iter().filter_map(|at| old.get(at));
            whole += places.find(|(known, end)| known == line && !end.is_empty()).map_or(usual, |&(_, end)| end);
        }
    }
    whole
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn an_edit_keeps_the_encoding_and_the_line_ends() {
        let edited = |original: &[u8]| encode(&decode(original).replace('F', "F\nG"), original, false).unwrap();
        assert_eq!(edited(b"# \x82\xe9\r\nF\r\n\x1a"), b"# \x82\xe9\r\nF\r\nG\r\n\x1a");
        assert_eq!(edited("\u{feff}é\rF".as_bytes()), "\u{feff}é\rF\rG".as_bytes());
        assert_eq!(edited(b"a\r\nb\nF\nc\r\nd\n"), b"a\r\nb\nF\nG\nc\r\nd\n");
        assert_eq!(edited(b"\xff\xfeF\0"), b"\xff\xfeF\0\n\0G\0");
    }

    #[test]
    fn a_character_that_the_encoding_lacks_is_named() {
        assert_eq!(encode("é → F", b"\xe9", false), Err('→'));
        assert_eq!(encode("é", b"F", true), Ok(vec![0xe9]));
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_bytes_come_back_unchanged(
            mark in prop::sample::select(vec![&b""[..], b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"]),
            rest in prop::collection::vec(prop_oneof![Just(b'\r'), Just(b'\n'), Just(0), any::<u8>()], 0..24),
        ) {
            let bytes = [mark, &rest].concat();
            prop_assert_eq!(encode(&decode(&bytes), &bytes, false), Ok(bytes));
        }
    }
}
