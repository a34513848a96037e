//! The entries of a file, and the lines of one of them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Start, depth};
use crate::base::diag::{Diagnostic, Error, Result, Span, nearest};
use crate::base::job::Job;
use crate::language::input::Choices;
use crate::language::legacy::Format;
use crate::language::legacy::rewrite::{Atom, Payload, Rules};
use crate::language::legacy::system::MOST_FAULTS;
use crate::language::legacy::text::{Piece, is_blank, leading_number};

/// Symbols that a number follows.
const NUMBERED: &str = "\\/@c<>";

/// The other symbols that no rule may replace.
const RESERVED: &str = "+-|![]";

/// `Name { … }`, with its lines still unread, so that a fault in them troubles no other entry.
struct Entry<'a> {
    name: Piece<'a>,
    lines: Vec<Piece<'a>>,
    closed: bool,
}

fn entries(whole: Piece<'_>) -> Vec<Entry<'_>> {
    let (mut entries, mut heading) = (Vec::<Entry>::new(), None);
    for mut line in whole.lines(';') {
        let inside = entries.last().is_some_and(|entry| !entry.closed);
        let (before, brace) = line.until(|symbol| symbol == '{');
        let (word, more) = before.keyword();
        let name = Some(word).filter(|word| !word.is_empty()).or(heading.take());
        // Inside an entry only a lone name starts the next, which means that a `}` was forgotten.
        let starts = !inside || (more.is_empty() && !word.is_empty() && !before.text.contains('='));
        match name {
            Some(name) if starts && !brace.is_empty() => {
                entries.push(Entry { name, lines: Vec::new(), closed: false });
                line = brace.split_first().1;
            }
            _ if !inside => heading = name,
            _ => {}
        }
        if let Some(entry) = entries.last_mut().filter(|entry| !entry.closed) {
            let (body, brace) = line.until(|symbol| symbol == '}');
            entry.lines.extend(Some(body.trim()).filter(|body| !body.is_empty()));
            entry.closed = !brace.is_empty();
        }
    }
    // Fractint finds the first entry of a name, and `comment` is how its files hold prose.
    let mut seen = FxHashSet::from_iter(["comment".to_owned()]);
    entries.retain(|entry| seen.insert(entry.name.text.to_lowercase()));
    entries
}

/// The names by which entries can be chosen.
pub fn names(whole: Piece<'_>) -> Vec<&str> {
    entries(whole).iter().map(|entry| entry.name.text).collect()
}

fn choose<'a>(whole: Piece<'a>, wanted: Option<&str>) -> Result<Entry<'a>, Diagnostic> {
    let mut entries = entries(whole);
    let names: Vec<_> = entries.iter().map(|entry| entry.name.text).collect();
    let Some(first) = entries.first().map(|entry| entry.name.span()) else {
        let fault = Diagnostic::error("this file has no entry").at(whole.split_at(0).0.span());
        return Err(fault.hint("an entry is `Name {`, then lines for its angle, axiom and rules, then `}`"));
    };
    let list = || format!("choose one with `--entry NAME`: {}", names.join(", "));
    let index = match wanted.map(str::to_lowercase) {
        None if names.len() == 1 => 0,
        None => return Err(Diagnostic::error(format!("this file has {} entries", names.len())).at(first).hint(list())),
        Some(lower) => names.iter().position(|name| name.to_lowercase() == lower).ok_or_else(|| {
            let fault = Diagnostic::error(format!("there is no entry named `{}`", wanted.unwrap_or_default()));
            fault.at(first).suggest(&lower, names.iter().copied(), list())
        })?,
    };
    Ok(entries.swap_remove(index))
}

/// An entry's settings, and its rules as text.
#[derive(Default)]
struct Lines<'a> {
    turns: Option<u32>,
    axiom: Option<Piece<'a>>,
    /// Each head, with the successors that are joined for it.
    rules: Vec<(char, Vec<Piece<'a>>)>,
    heads: FxHashMap<char, usize>,
}

/// The turtle's start, the rules, the depth and the entry's name.
pub fn read(whole: Piece, options: &Choices, job: &Job) -> Result<(Format, Rules, f64, Span)> {
    let entry = choose(whole, options.entry.as_deref())?;
    let (name, span) = (entry.name.quoted(), entry.name.span());
    let mut lines = Lines::default();
    let faults: Vec<_> = entry.lines.iter().filter_map(|&line| lines.read(line).err()).take(MOST_FAULTS).collect();
    if !faults.is_empty() {
        return Err(Error(faults));
    }
    if !entry.closed {
        job.remark(Diagnostic::warning(format!("{name} is never closed")).at(span).hint("end it with a line `}`"));
    }
    let lacks = |what, line| Diagnostic::error(format!("{name} has no {what}")).at(span).hint(format!("add `{line}`"));
    let axiom = atoms(&[lines.axiom.ok_or_else(|| lacks("axiom", "axiom F"))?]);
    let rules = Rules::new(axiom, lines.rules.iter().map(|(head, pieces)| (*head, atoms(pieces))));
    let turning = rules.atoms().iter().any(|atom| "+-|".contains(atom.symbol));
    let turns = lines.turns.or((!turning).then_some(4)).ok_or_else(|| lacks("angle", "angle 6"))?;

    let start = Start { name: entry.name.text.to_owned(), turns };
    let depth = options.iterations.unwrap_or_else(|| {
        let depth = depth::choose(&rules, &start, job);
        let remark = Diagnostic::note(format!("{name} is drawn at depth {depth}, since a Fractint file gives none"));
        job.remark(remark.at(span).hint("choose another with `-n`"));
        depth as f64
    });
    if depth.fract() > 0.0 {
        let fault = Diagnostic::error(format!("a Fractint file cannot run {depth} iterations"));
        return Err(fault.hint("use a whole number").into());
    }
    Ok((Format::Fractint(start), rules, depth, span))
}

impl<'a> Lines<'a> {
    fn read(&mut self, line: Piece<'a>) -> Result<(), Diagnostic> {
        let (word, value) = line.keyword();
        let fault = |message: &str, about: Piece| Diagnostic::error(message).at(about.span());
        if value.text.contains('=') {
            return Err(fault("this line holds more than one thing", line).hint("give each rule a line of its own"));
        }
        match word.text.to_ascii_lowercase().as_str() {
            "axiom" if value.is_empty() => return Err(fault("the axiom is empty", line).hint("put it on this line")),
            "axiom" => self.axiom = Some(value),
            "angle" => {
                let (turns, rest) = value.number("the number of turns in a circle")?;
                if turns.fract() != 0.0 || !(1.0..1e9).contains(&turns) || !["", "{"].contains(&rest.text) {
                    let hint = "`angle 6` makes a turn a sixth of a circle";
                    return Err(fault("the angle is not a whole number of turns in a circle", value).hint(hint));
                }
                self.turns = Some(turns as u32);
            }
            lower => {
                let Some(head) = lower.chars().next().filter(|head| head.len_utf8() == lower.len()) else {
                    let hint = nearest(lower, ["angle", "axiom"]).map_or_else(
                        || "a rule is one character, `=` and its successor, all on one line".to_owned(),
                        |keyword| format!("did you mean `{keyword}`?"),
                    );
                    return Err(fault("this is not `angle`, `axiom` or a rule", line).hint(hint));
                };
                if NUMBERED.contains(head) || RESERVED.contains(head) {
                    return Err(fault(&format!("no rule may replace `{head}`"), word).hint("use another letter"));
                }
                let index = *self.heads.entry(head).or_insert(self.rules.len());
                if index == self.rules.len() {
                    self.rules.push((head, Vec::new()));
                }
                self.rules[index].1.push(value);
            }
        }
        Ok(())
    }
}

/// The atoms of joined pieces, with their brackets balanced: none reaches out of a successor.
fn atoms(pieces: &[Piece]) -> Vec<Atom> {
    let (mut atoms, mut open) = (Vec::new(), Vec::new());
    'pieces: for &(mut rest) in pieces {
        while let Some((symbol, width)) = rest.symbol().map(|(symbol, width)| (symbol.to_ascii_lowercase(), width)) {
            let number = NUMBERED.contains(symbol).then(|| number(&rest.text[1..]));
            let piece;
            (piece, rest) = rest.split_at(width + number.map_or(0, |(_, length)| length));
            match symbol {
                '[' => open.push(piece.span()),
                ']' if open.pop().is_none() => break 'pieces,
                _ if is_blank(symbol) => continue,
                _ => {}
            }
            let payload = number.map_or(Payload::Bare, |(value, _)| Payload::Number(value));
            atoms.push(Atom { symbol, span: piece.span(), payload });
        }
    }
    atoms.extend(open.into_iter().map(|span| Atom::bare(']', span)));
    atoms
}

/// The number after a symbol, and its length in bytes. `q` before the digits takes the root, and `i` the inverse.
fn number(text: &str) -> (f64, usize) {
    let letters = &text[..text.bytes().take(2).take_while(|letter| b"iqIQ".contains(letter)).count()];
    let rest = &text[letters.len()..];
    let digits = &rest[..rest.bytes().take_while(|digit| digit.is_ascii_digit() || *digit == b'.').count()];
    let mut value = leading_number(digits).map_or(0.0, |(value, _)| value.min(f64::MAX));
    if letters.contains(['q', 'Q']) {
        value = value.sqrt();
    }
    if letters.contains(['i', 'I']) && value.is_normal() {
        value = value.recip();
    }
    (value, letters.len() + digits.len())
}
