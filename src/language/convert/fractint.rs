//! Fractint's rules in `.lsys`.

use std::collections::BTreeMap;

use super::draft::{Draft, hex, names, number};
use super::original::{Original, Translation};
use crate::base::diag::Span;
use crate::language::legacy::fractint::{BACKGROUND, FIRST_COLOR, Start, color};
use crate::language::legacy::rewrite::{Atom, Payload};

struct Translator<'a> {
    original: &'a Original<'a>,
    start: &'a Start,
    names: BTreeMap<char, String>,
    /// Whether the one heading of `.lsys` stands for Fractint's second, that of `d` and `m`.
    second: bool,
    /// If colours are raised or lowered: the lowest that is drawn with, and how many there are up to the highest.
    palette: Option<(i64, i64)>,
}

fn find<'a>(original: &'a Original, symbols: &str) -> Option<&'a Atom> {
    original.system.rules.atoms().iter().find(|atom| symbols.contains(atom.symbol))
}

pub fn translations(original: &Original, start: &Start) -> Vec<Translation> {
    let translation = |second| {
        let heads = original.system.rules.iter().map(|(head, _)| head).filter(|&head| !"fgdm".contains(head));
        let names = names(heads, |head| head.to_ascii_uppercase());
        let palette = find(original, "<>").and(original.notes.colors).map(|(low, high)| (low, high - low + 1));
        Translation { text: Translator { original, start, names, second, palette }.text(), steady: None }
    };
    let second = find(original, "\\/").and(find(original, "dm")).is_some();
    [true, false].into_iter().skip(usize::from(!second)).map(translation).collect()
}

impl Translator<'_> {
    fn text(&self) -> String {
        let Original { name, system, rig, .. } = self.original;
        let mut ended = false;
        let lines = system.text[system.depth_span.start as usize..].lines().map_while(|line| {
            let (code, comment) = line.split_once(';').unwrap_or((line, ""));
            (!std::mem::replace(&mut ended, code.contains('}'))).then_some(comment)
        });
        let mut draft = Draft::new(name, &self.start.name, lines);
        draft.setting("background", hex(BACKGROUND));
        draft.setting("view", "0, 0");
        draft.setting("iterations", system.depth);
        draft.setting("angle", number(360.0 / f64::from(self.start.turns)));
        if let Some(step) = rig.segments.first() {
            draft.setting("width", format!("{:.3e}", step.width).parse().unwrap_or(step.width));
        }
        if let Some((lowest, count)) = self.palette {
            draft.palette((lowest..lowest + count).map(|index| color(index as u8)));
        }
        draft.0.push('\n');

        draft.line(&format!("axiom: {} -(90)", self.color(FIRST_COLOR)), self.words(system.rules.axiom()));
        for (head, atoms) in system.rules.iter() {
            draft.line(&format!("{} ->", self.name(head)), self.words(atoms));
        }
        if self.palette.is_some() {
            draft.0.push_str("\n# Goes n colours on, round the palette.\nOnward(n) : n > 0 => c Onward(n - 1)\n");
        }
        draft.0
    }

    fn color(&self, index: u8) -> String {
        match self.palette {
            Some((lowest, count)) => format!("c({})", (i64::from(index) - lowest).rem_euclid(count) + 1),
            None => format!("c({})", hex(color(index))),
        }
    }

    /// What stands for a symbol in `.lsys`. One that has no meaning and no rule is left out.
    fn name(&self, symbol: char) -> String {
        let steps = if self.second { "dmfg" } else { "fgdm" };
        match steps.find(symbol) {
            Some(index) => "FfGg"[index..=index].into(),
            None => self.names.get(&symbol).cloned().unwrap_or_default(),
        }
    }

    fn words(&self, atoms: &[Atom]) -> Vec<String> {
        let runs = atoms.chunk_by(|a, b| a.symbol == b.symbol && "+-".contains(a.symbol));
        runs.map(|run| self.word(&run[0]).repeat(run.len())).collect()
    }

    fn word(&self, atom: &Atom) -> String {
        let value = if let Payload::Number(value) = atom.payload { value } else { 0.0 };
        let (index, turns) = (value as u64 as u8, self.start.turns);
        let onward = |steps: i64| match self.palette.map_or(0, |(_, count)| steps.rem_euclid(count)) {
            0 => String::new(),
            1 => "c".into(),
            steps => format!("Onward({steps})"),
        };
        match (atom.symbol, self.second) {
            ('[' | ']', _) | ('+' | '-', false) => atom.symbol.into(),
            ('|', false) if turns % 2 == 0 => "|".into(),
            ('|', false) => format!("-({})", number(360.0 * f64::from(turns / 2) / f64::from(turns))),
            ('\\', true) => format!("+({})", number(value)),
            ('/', true) => format!("-({})", number(value)),
            // On its back, the turtle turns the other way.
            ('!', _) => "/(180)".into(),
            ('@', _) => format!("\"({})", number(value)),
            ('c', _) => self.color(index),
            ('<', _) => onward(index.into()),
            ('>', _) => onward(-i64::from(index)),
            (symbol, _) => self.name(symbol),
        }
    }
}

/// The oddities that an entry has.
pub fn oddities(original: &Original, start: &Start) -> Vec<(&'static str, Span)> {
    let headings = find(original, "fg").and(find(original, "dm"));
    let lopsided = find(original, "!").and(find(original, "|")).filter(|_| start.turns % 2 == 1);
    let found = [
        ("Fractint has two headings, one for `f` and `g` and one for `d` and `m`", headings),
        ("with an odd angle Fractint's `|` is not half a turn, and `!` does not reverse it", lopsided),
    ];
    found.into_iter().filter_map(|(what, atom)| Some((what, atom?.span))).collect()
}
