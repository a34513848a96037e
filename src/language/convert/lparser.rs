//! Lparser's rules in `.lsys`.

use std::collections::{BTreeMap, BTreeSet};

use super::draft::{Draft, names, number};
use super::original::{Original, Translation};
use crate::base::diag::Span;
use crate::language::legacy::lparser::{
    ANGLE_FACTOR, FIRST_COLOR, LENGTH_FACTOR, Oddity, Start, TAKES_ARGUMENT, is_command,
};
use crate::language::legacy::rewrite::{Atom, Payload};
use crate::language::legacy::text::leading_number;
use crate::language::rig::Object;

/// The most colours that a palette is written out with.
const MOST_COLORS: i64 = 256;

/// A symbol, with the parentheses that follow it if they are its own.
#[derive(Clone)]
struct Module<'a> {
    atom: &'a Atom,
    argument: Option<String>,
}

struct Translator<'a> {
    original: &'a Original<'a>,
    start: &'a Start,
    names: BTreeMap<char, String>,
    heads: BTreeSet<char>,
    /// Which of `F` and `Z` draw inside polygons, where they would leave a corner.
    cornerless: BTreeSet<&'a str>,
    /// Which way `t` bends: Lparser pitches, and that is towards the ground only if the turtle's back is up.
    droop: f64,
    /// Whether to leave out random turns.
    steady: bool,
}

pub fn translations(original: &Original, start: &Start) -> Vec<Translation> {
    let rules = &original.system.rules;
    let has = |symbol| rules.atoms().iter().any(|atom| atom.is(symbol));
    let heads = || rules.iter().map(|(head, _)| head);
    let text = |droop, steady| {
        let names = names(heads().filter(|&head| !is_command(head)), |head| head);
        let cornerless = in_polygons(original).map(|span| original.system.quote(span)).collect();
        Translator { original, start, names, heads: heads().collect(), cornerless, droop, steady }.text()
    };
    let translation = |droop| Translation { text: text(droop, false), steady: has('~').then(|| text(droop, true)) };
    [1.0, -1.0].into_iter().take(1 + usize::from(has('t'))).map(translation).collect()
}

/// The symbols that drew steps inside polygons.
fn in_polygons(original: &Original) -> impl Iterator<Item = Span> {
    original.rig.segments.iter().filter(|step| step.in_polygon).map(|step| step.span)
}

/// The number in the parentheses that `atoms` start with, and how many atoms they take.
fn argument(atoms: &[Atom]) -> Option<(String, usize)> {
    let inside = atoms.split_first().filter(|(open, _)| open.is('('))?.1;
    let close = inside.iter().position(|atom| atom.is(')') || atom.is('(')).filter(|&end| inside[end].is(')'))?;
    let text: String = inside[..close].iter().map(|atom| atom.symbol).collect();
    Some((number(leading_number(&text).map_or(0.0, |(value, _)| value)), close + 2))
}

impl<'a> Translator<'a> {
    fn text(&self) -> String {
        let (Original { name, system, notes, .. }, start) = (self.original, self.start);
        let heading = system.text.lines().map(str::trim).filter(|line| !line.is_empty());
        let comments = heading.map_while(|line| line.strip_prefix('#'));
        let mut draft = Draft::new(name, name.rsplit_once('.').map_or(name, |(stem, _)| stem), comments);
        draft.setting("turtle", "lparser");
        draft.setting("iterations", system.depth);
        draft.setting("angle", number(start.angle));
        draft.setting("length", number(start.step));
        draft.setting("width", number((start.step * start.thickness).abs()));
        let highest = notes.colors.map_or(0, |(_, highest)| highest).clamp(FIRST_COLOR, MOST_COLORS);
        if !start.colors.is_empty() {
            draft.palette((1..=highest).map(|index| start.color(index)));
        }
        draft.0.push('\n');

        let shape = if start.object == Object::Cube { " o(cube)" } else { "" };
        let color = if start.colors.is_empty() { String::new() } else { format!(" c({FIRST_COLOR})") };
        let axiom = self.modules(system.rules.axiom());
        draft.line(&format!("axiom:{color}{shape}"), self.words(&axiom));
        let rules: Vec<_> = system.rules.iter().map(|(head, atoms)| (head, atoms, self.modules(atoms))).collect();
        let strings = || rules.iter().map(|rule| &rule.2).chain([&axiom]);
        let given: BTreeSet<_> =
            strings().flatten().filter_map(|module| module.argument.as_ref().and(Some(module.atom.symbol))).collect();
        let given =
            pass_on(given, rules.iter().filter_map(|(head, _, modules)| Some((*head, self.taker(modules)?))).collect());
        let pairs = strings().flat_map(|modules| modules.windows(2)).filter(|pair| self.taker(&pair[..1]).is_some());
        let pairs: BTreeSet<_> = pairs.map(|pair| (pair[1].atom.symbol, pair[0].atom.symbol)).collect();

        for (head, atoms, modules) in &rules {
            // A successor that starts with parentheses hands them to the symbol before its head.
            if let Some((value, _)) = argument(atoms) {
                for (_, before) in pairs.range((*head, '\0')..=(*head, char::MAX)) {
                    let before = self.name(*before);
                    draft.line(&format!("{before} > {} ->", self.name(*head)), [format!("{before}({value})")]);
                }
            }
            self.rule(&mut draft, *head, "", modules);
            // Parentheses after a head stay where they are, so they pass to the last symbol of its successor.
            if given.contains(head) {
                let mut modules = modules.clone();
                if self.taker(&modules).is_some() {
                    modules.last_mut().into_iter().for_each(|last| last.argument = Some("x".into()));
                }
                self.rule(&mut draft, *head, "(x)", &modules);
            }
        }
        draft.0
    }

    fn rule(&self, draft: &mut Draft, head: char, parameter: &str, modules: &[Module]) {
        // A half step stands between two changes of width, which its successor must undo.
        let [before, after] = if head == 'Z' && parameter.is_empty() { ["!(2)", "!(0.5)"] } else { [""; 2] };
        let words = [before.into()].into_iter().chain(self.words(modules)).chain([after.into()]);
        if head != '~' {
            draft.line(&format!("{}{parameter} ->", self.name(head)), words);
        }
    }

    fn takes_argument(&self, atom: &Atom) -> bool {
        atom.is(atom.symbol) && (TAKES_ARGUMENT.contains(atom.symbol) || self.heads.contains(&atom.symbol))
    }

    /// The last symbol, if it would read parentheses that came after it.
    fn taker(&self, modules: &[Module]) -> Option<char> {
        modules
            .last()
            .filter(|last| last.argument.is_none() && self.takes_argument(last.atom))
            .map(|last| last.atom.symbol)
    }

    fn modules(&self, mut atoms: &'a [Atom]) -> Vec<Module<'a>> {
        let mut modules = Vec::new();
        while let Some((atom, rest)) = atoms.split_first() {
            let given = argument(rest).filter(|_| self.takes_argument(atom));
            atoms = &rest[given.as_ref().map_or(0, |given| given.1)..];
            modules.push(Module { atom, argument: given.map(|given| given.0) });
        }
        modules
    }

    /// What stands for a symbol in `.lsys`. One that has no meaning and no rule is left out.
    fn name(&self, symbol: char) -> String {
        match symbol {
            'F' if self.cornerless.contains("F") => "G".into(),
            '>' => "/".into(),
            '<' => "\\".into(),
            _ if is_command(symbol) => symbol.into(),
            _ => self.names.get(&symbol).cloned().unwrap_or_default(),
        }
    }

    fn words(&self, modules: &[Module]) -> Vec<String> {
        let plain = |module: &Module| module.argument.is_none() && module.atom.is(module.atom.symbol);
        let repeats = |a: &Module, b: &Module| {
            plain(a) && plain(b) && a.atom.symbol == b.atom.symbol && "'\":+-&^<>!?;".contains(a.atom.symbol)
        };
        // In `.lsys` a polygon that begins with `f` has a corner where that step starts, and with `g .` it has none.
        let mut opened = false;
        let word = |run: &[Module]| {
            let (symbol, word) = (run[0].atom.symbol, self.word(&run[0], run.len()));
            let first = opened && symbol == 'f' && !self.heads.contains(&'f') && !self.heads.contains(&'g');
            opened = if "{}.fz".contains(symbol) { symbol == '{' && !self.start.brace_is_vertex } else { opened };
            if first { format!("g{} .", &word[1..]) } else { word }
        };
        modules.chunk_by(repeats).map(word).collect()
    }

    /// A module `count` times over.
    fn word(&self, Module { atom, argument }: &Module, count: usize) -> String {
        if !matches!(atom.payload, Payload::Bare) {
            return self.original.system.quote(atom.span).into();
        }
        let name = self.name(atom.symbol);
        let power = |base: String| if count > 1 { format!("{base}^{count}") } else { base };
        // Lparser's widths are shares of the step, so they change with it.
        let resize = |factor: &str| format!("'({factor}) !({factor})");
        match (atom.symbol, argument) {
            ('\'' | '"', Some(factor)) => resize(factor),
            ('\'', None) => resize(&power(LENGTH_FACTOR.to_string())),
            ('"', None) => resize(&power(format!("1/{LENGTH_FACTOR}"))),
            // A lone `:` would start a weight.
            (':', None) => format!(";({})", power(ANGLE_FACTOR.to_string())),
            (':', Some(factor)) => format!(";({factor})"),
            ('Z', None) if self.cornerless.contains("Z") => format!("{} G {}", resize("0.5"), resize("2")),
            ('Z', None) => "!(0.5) Z !(2)".into(),
            ('Z', Some(length)) if self.cornerless.contains("Z") => format!("G({length})"),
            ('{', _) if self.start.brace_is_vertex => "{.".into(),
            ('~', _) if self.steady || self.heads.contains(&'~') => String::new(),
            ('~', None) => "~(180)".into(),
            ('t', amount) if self.droop < 0.0 => format!("t(-({}))", amount.as_deref().unwrap_or("0.2")),
            (_, Some(value)) => format!("{name}({value})"),
            (_, None) => name.repeat(count),
        }
    }
}

/// The symbols that may come to have parentheses: those `given` them, and the `takers` that their rules end in.
fn pass_on(mut given: BTreeSet<char>, takers: BTreeMap<char, char>) -> BTreeSet<char> {
    let mut pending: Vec<char> = given.iter().copied().collect();
    while let Some(symbol) = pending.pop() {
        pending.extend(takers.get(&symbol).filter(|&&taker| given.insert(taker)));
    }
    given
}

/// The oddities that had shaped the drawing by the time that `steps` steps were drawn.
pub fn oddities(original: &Original, start: &Start, steps: usize) -> Vec<(&'static str, Span)> {
    let tell = |oddity| match oddity {
        Oddity::Level => "Lparser's `$` swaps left and right, and narrows the turns that follow it",
        Oddity::Droop => "Lparser's `t` pitches about the turtle's own left, wherever the ground is",
        Oddity::Unread => "these parentheses are left unread, so the sign in them turns the turtle",
        Oddity::BuiltArgument => "rules rewrite these parentheses, or part them from their symbol",
        Oddity::Unpaired => "Lparser passes over a `]` or `}` that has no partner",
    };
    let rules = &original.system.rules;
    let strings = rules.iter().map(|(_, atoms)| atoms).chain([rules.axiom()]);
    let unbalanced = strings.filter_map(|atoms| {
        let count = |symbol| atoms.iter().filter(|atom| atom.is(symbol)).count();
        atoms.iter().find(|atom| atom.is('[') || atom.is(']')).filter(|_| count('[') != count(']'))
    });
    let unbalanced = unbalanced.map(|atom| ("a branch opens in one rule and closes in another", atom.span)).take(1);
    let met = original.notes.oddities.iter().filter(|&&(.., drawn)| drawn <= steps);
    let mut oddities: Vec<_> = met.map(|&(oddity, span, _)| (tell(oddity), span)).chain(unbalanced).collect();
    if oddities.is_empty() {
        let half = in_polygons(original).find(|&span| original.system.quote(span) == "Z");
        oddities.extend(half.map(|span| ("a half step inside a polygon leaves no corner", span)));
        let shaky =
            original.rig.polygons.first().filter(|_| steps == original.rig.segments.len() && !start.brace_is_vertex);
        oddities.extend(shaky.map(|polygon| ("a polygon has no corner where its first step starts", polygon.span)));
        let ruled =
            |atom: &&Atom| "+-&^<>|%'\":;!?~[]{}.".contains(atom.symbol) && rules.iter().any(|rule| atom.is(rule.0));
        let ruled = rules.atoms().iter().find(ruled);
        oddities
            .extend(ruled.map(|atom| ("a rule replaces this symbol, which `.lsys` spells in another way", atom.span)));
    }
    oddities
}
