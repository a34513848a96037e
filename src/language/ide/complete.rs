//! The words that may stand at the cursor.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::Buffer;
use super::arguments::coordinates;
use super::help::{Category, Help, symbols};
use super::index::word_at;
use super::token::{Callee, Index, Kind, Probe, Role, Token, Wanted};
use crate::language::builtin;
use crate::language::grammar::color;
use crate::language::grammar::scope::Use;
use crate::language::grammar::syntax::is_name_character;
use crate::language::vocabulary::{self, CONSTANTS, FUNCTIONS, Key, Keyword, Method, OBJECTS, Param, SETTINGS, Verb};

/// The most names of one kind, from the grammar itself, that are offered.
const MOST_NAMES: usize = 2000;

/// What may be typed at one place.
#[derive(Debug, Default)]
pub struct Completions {
    /// The bytes that a choice replaces: the word that the cursor is in.
    pub range: Range<usize>,
    pub items: Vec<Completion>,
    /// Whether the list is worth showing though it was not asked for.
    pub is_timely: bool,
}

#[derive(Debug)]
pub struct Completion {
    pub help: Help,
    /// What it types, which may be more than its name.
    pub insert: String,
    /// Whether one of a few words must follow, so that the list should open again.
    pub leads_on: bool,
}

impl From<Help> for Completion {
    fn from(help: Help) -> Self {
        Self { insert: help.name.clone(), help, leads_on: false }
    }
}

impl Buffer<'_> {
    /// What may stand at the byte `at`. In a comment that is nothing.
    pub fn complete(self, at: usize) -> Completions {
        let (word, at) = word_at(self.text, at);
        let index = Index::probing(self, word.clone());
        let Some(probe) = &index.probe else { return Completions { range: at..at, ..Completions::default() } };
        let (before, typed) = (&self.text[..word.start], self.text[word.start..at].chars().count());
        // Among modules, what follows the cursor is another module, and one letter is most often a whole one.
        let is_modules = probe.wanted == Wanted::Modules;
        let range = if is_modules && typed == 0 { at..at } else { word };
        let is_opened = match probe.wanted {
            Wanted::Verb | Wanted::Object | Wanted::Color => before.ends_with('(') || before.ends_with(": "),
            Wanted::Choice(_) | Wanted::Part => before.ends_with('=') || before.ends_with(": "),
            Wanted::Mark => before.ends_with('@'),
            _ => false,
        };
        let mut items = Offer { index: &index, probe, after: self.text[range.end..].trim_start_matches(' ') }.items();
        let mut seen = FxHashSet::default();
        items.retain(|item| seen.insert(item.insert.clone()));
        Completions { range, items, is_timely: is_opened || typed > usize::from(is_modules) }
    }
}

struct Offer<'a> {
    index: &'a Index,
    probe: &'a Probe,
    /// The text after the word.
    after: &'a str,
}

fn words<'a>(names: impl IntoIterator<Item = &'a str>, category: Category) -> Vec<Completion> {
    names.into_iter().map(|name| Help::bare(name, category).into()).collect()
}

/// A setting's options: the names before an `=` in its example and its help.
fn shown_options(keyword: &Keyword) -> impl Iterator<Item = &str> {
    let pieces = [keyword.example, keyword.help].into_iter().flat_map(|text| text.rsplit('=').skip(1));
    pieces.filter_map(|before| before.rsplit(|sign| !is_name_character(sign)).next()).filter(|name| !name.is_empty())
}

impl Offer<'_> {
    fn items(&self) -> Vec<Completion> {
        let colors = || words(color::names(), Category::Color);
        let held = || self.names(Kind::Parameter);
        let lists = match self.probe.wanted {
            Wanted::Anything | Wanted::Text => vec![],
            Wanted::Statement => {
                let settings = SETTINGS.iter().filter_map(|keyword| self.setting(keyword));
                let declaration =
                    self.word(Role::Part("let"), "let").map(|it| Completion { insert: "let ".into(), ..it });
                vec![settings.chain(declaration).collect(), self.names(Kind::Rule)]
            }
            Wanted::Modules => {
                let symbols = symbols(self.index.dialects[0]).map(|it| it.symbol.to_string());
                vec![self.names(Kind::Rule), symbols.filter_map(|symbol| self.word(Role::Symbol, &symbol)).collect()]
            }
            Wanted::Verb => vec![vocabulary::verbs().filter_map(|verb| self.verb(verb)).collect()],
            Wanted::Mark => vec![self.names(Kind::Mark), held()],
            Wanted::Choice(choices) => vec![words(choices.iter().copied(), Category::Choice)],
            Wanted::Object => vec![OBJECTS.iter().filter_map(|(name, _)| self.word(Role::Choice, name)).collect()],
            Wanted::Color => vec![colors(), held(), self.names(Kind::Let)],
            Wanted::Part => vec![words(builtin::parts().map(|(name, _)| name), Category::File)],
            Wanted::Creature => vec![words(builtin::creatures().map(|(name, _)| name), Category::File)],
            Wanted::Value(purpose) => {
                let given = coordinates(purpose).into_iter().chain(CONSTANTS.iter().map(|&(name, _)| name));
                let is_condition = matches!(self.probe.about.0, Role::Part(":"));
                let repeat = self.word(Role::Part("for"), "for").filter(|_| is_condition).into_iter().collect();
                vec![repeat, words(given, Category::Constant), held(), self.names(Kind::Let), self.functions(purpose)]
            }
        };
        self.options().into_iter().chain(lists.into_iter().flatten()).collect()
    }

    fn word(&self, role: Role, name: &str) -> Option<Completion> {
        Help::on(role, name, self.index.dialects[0]).map(Completion::from)
    }

    /// `item` with a `sign` after it, unless that is there already.
    fn ending(&self, item: Completion, sign: &str, leads_on: bool) -> Completion {
        if self.after.starts_with(sign.trim_end()) {
            return item;
        }
        Completion { insert: item.insert + sign, leads_on, ..item }
    }

    fn setting(&self, keyword: &'static Keyword) -> Option<Completion> {
        let has_list = matches!(keyword.key, Key::Include | Key::Background | Key::Palette | Key::Soil);
        Some(self.ending(self.word(Role::Setting(keyword), "")?, ": ", has_list || !keyword.choices.is_empty()))
    }

    fn verb(&self, verb: &'static Verb) -> Option<Completion> {
        let mut item = self.word(Role::Verb(verb), "")?;
        item.insert.extend(verb.axes.into_iter().flatten().map(|axis| if axis { '1' } else { '0' }));
        Some(if verb.positional.is_empty() { item } else { self.ending(item, ", ", false) })
    }

    fn options(&self) -> Vec<Completion> {
        let option = |param: &'static Param| {
            let has_list = matches!(param.kind, vocabulary::Kind::Choice(_));
            Some(self.ending(self.word(Role::Argument(param), "")?, "=", has_list))
        };
        let named = |items: Vec<Completion>| items.into_iter().map(|item| self.ending(item, "=", false)).collect();
        match self.probe.callee {
            Some(Callee::Setting(keyword)) if keyword.key == Key::Clip => named(self.names(Kind::Let)),
            Some(Callee::Setting(keyword)) => named(words(shown_options(keyword), Category::Option)),
            Some(Callee::Verb(verb)) => verb.params().skip(verb.positional.len()).filter_map(option).collect(),
            // The colour and the object come first.
            Some(_) if matches!(self.probe.wanted, Wanted::Color) => Vec::new(),
            callee => callee.into_iter().flat_map(Callee::params).filter_map(option).collect(),
        }
    }

    /// The functions that have a meaning in a formula for this `purpose`.
    fn functions(&self, purpose: Use) -> Vec<Completion> {
        let applies = |method| match method {
            Method::Math(_) | Method::If | Method::Random | Method::Noise => true,
            Method::Pattern(_) | Method::Skin(_) => purpose == Use::Paint,
            _ => purpose == Use::Motion,
        };
        let functions = FUNCTIONS.iter().filter(|function| applies(function.method));
        functions.filter_map(|function| self.word(Role::Function(function), "")).collect()
    }

    /// The grammar's own names of one kind. A mark may be named only in a rule's arguments.
    fn names(&self, kind: Kind) -> Vec<Completion> {
        let gives_name = |token: &&Token| match token.role {
            Role::Definition(Kind::Parameter) => token.statement == self.probe.statement,
            Role::Use(Kind::Mark) => self.index.is_after_at(token),
            role => matches!(role, Role::Definition(_)),
        };
        let mut seen = FxHashSet::default();
        let tokens = self.index.tokens.iter().filter(|token| token.role.kind() == Some(kind)).filter(gives_name);
        let firsts = tokens.filter(|token| seen.insert(self.index.name(token)));
        firsts.take(MOST_NAMES).map(|token| self.index.describe(token, kind).into()).collect()
    }
}
