//! One line of help on a word, from the vocabulary's tables or from the comment at its definition.

use std::ops::Range;

use super::Buffer;
use super::index::word_at;
use super::token::{Index, Kind, Role, Token};
use crate::language::vocabulary::{self, Absent, Dialect, OBJECTS, SETTINGS, SYMBOLS, Symbol};

/// `let`, and the signs that part a rule, which have other meanings among modules.
const PARTS: &[(&str, &str)] = &[
    ("let", "Names a number. With a range, as in `let arms = 8 in 3..12`, it becomes a slider."),
    ("->", "Rewrites the module as what follows, once in each iteration. Use it for growth."),
    ("=>", "Replaces the module with what follows, at once and recursively. Use it for parts and loops."),
    (":", "Starts a condition: the rule applies only where that is true, as in `A(n) : n > 0 => …`."),
    ("for", "`: for i in 1..8` in place of a condition writes the successor once for each whole `i`."),
    ("<", "The rule applies only where the module before this is the left neighbour."),
    (">", "The rule applies only where the module after this is the right neighbour."),
    ("weight", "Follows a ` : ` at a rule's end. Of the weighted rules that match, one is drawn by these shares."),
];

/// The most lines of comment above a definition that are shown, and the most characters of any one line or definition.
const MOST_LINES: usize = 6;
const MOST_CHARACTERS: usize = 200;

/// What sort of word something is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Keyword,
    Symbol,
    Verb,
    Option,
    Choice,
    Function,
    Constant,
    Color,
    File,
    Rule,
    Let,
    Mark,
    Parameter,
}

/// What there is to say of a word.
#[derive(Clone, Debug, PartialEq)]
pub struct Help {
    pub name: String,
    pub category: Category,
    /// Its arguments, its default, its definition or an example.
    pub detail: String,
    /// Sentences, with code in backticks. It may be empty.
    pub text: String,
}

impl Help {
    pub(super) fn bare(name: &str, category: Category) -> Self {
        Self { name: name.into(), category, detail: String::new(), text: String::new() }
    }

    /// The help on a word of the language itself.
    pub(super) fn on(role: Role, word: &str, dialect: Dialect) -> Option<Self> {
        let (name, category, detail, text) = match role {
            Role::Setting(it) => (it.name, Category::Keyword, it.example.into(), it.help),
            Role::Part(name) => (name, Category::Keyword, String::new(), PARTS.iter().find(|it| it.0 == name)?.1),
            Role::Verb(it) => {
                let names: Vec<&str> = it.positional.iter().map(|param| param.name).collect();
                (it.name, Category::Verb, names.join(", "), it.help)
            }
            Role::Argument(it) => {
                let default = match it.absent {
                    Absent::Number(value) => format!("= {value}"),
                    Absent::Choice(word) => format!("= {word}"),
                    Absent::Required | Absent::Unset => String::new(),
                };
                (it.name, Category::Option, default, it.help)
            }
            Role::Function(it) => (it.name, Category::Function, format!("({})", it.args), it.help),
            Role::Choice => {
                let &(name, text) = OBJECTS.iter().find(|(name, _)| name.eq_ignore_ascii_case(word))?;
                (name, Category::Choice, String::new(), text)
            }
            Role::Symbol | Role::Use(Kind::Rule) | Role::Definition(Kind::Rule) => {
                let symbol = symbols(dialect).find(|it| word.chars().eq([it.symbol]))?;
                (word, Category::Symbol, String::new(), symbol.help)
            }
            _ => return None,
        };
        Some(Self { name: name.into(), category, detail, text: text.into() })
    }
}

/// Each symbol in the meaning that `dialect` gives it.
pub(super) fn symbols(dialect: Dialect) -> impl Iterator<Item = &'static Symbol> {
    SYMBOLS.iter().filter(move |it| {
        it.dialect.is_none_or(|only| only == dialect) && it.action == vocabulary::action(it.symbol, dialect)
    })
}

/// Every word that starts a setting, for a highlighter.
pub fn keywords() -> impl Iterator<Item = &'static str> {
    SETTINGS.iter().flat_map(|keyword| [&keyword.name].into_iter().chain(keyword.aliases).copied())
}

impl Buffer<'_> {
    /// Help on the word at `at`, with its bytes, or else on what belongs there.
    pub fn help(self, at: usize) -> Option<(Help, Option<Range<usize>>)> {
        let index = Index::new(self);
        let own = index.around(self.name, at).find_map(|token| {
            let help = index.help(token.role, index.name(token), token.statement)?;
            Some((help, Some(token.span.range())))
        });
        own.or_else(|| {
            let index = Index::probing(self, word_at(self.text, at).0);
            let probe = index.probe.as_ref()?;
            Some((index.help(probe.about.0, &probe.about.1, probe.statement)?, None))
        })
    }
}

impl Index {
    fn help(&self, role: Role, word: &str, statement: u32) -> Option<Help> {
        let own = || {
            let (kind, defines) = (role.kind()?, |token: &&Token| matches!(token.role, Role::Definition(_)));
            let is_meant = |token: &&Token| kind != Kind::Parameter || token.statement == statement;
            let named = self.tokens.iter().filter(|token| token.role.kind() == Some(kind) && self.name(token) == word);
            let mut definitions = named.filter(defines).filter(is_meant);
            let here = definitions.clone().find(|token| token.statement == statement);
            Some(self.describe(here.filter(|_| matches!(role, Role::Definition(_))).or(definitions.next())?, kind))
        };
        Help::on(role, word, self.dialects[0]).or_else(own)
    }

    /// The help on the name that `token` gives.
    pub(super) fn describe(&self, token: &Token, kind: Kind) -> Help {
        let (category, usual) = match kind {
            Kind::Rule => (Category::Rule, "A module that a rule rewrites."),
            Kind::Let => (Category::Let, "A value that a `let` names."),
            Kind::Mark => (Category::Mark, "A mark: a named place that motions can aim at."),
            Kind::Parameter => (Category::Parameter, "A parameter of this rule."),
        };
        let (name, is_statement) = (self.name(token), matches!(kind, Kind::Rule | Kind::Let));
        let comment = is_statement.then(|| self.comment(token)).filter(|comment| !comment.is_empty());
        let detail = if is_statement { self.detail(token) } else { String::new() };
        Help { name: name.into(), category, detail, text: comment.unwrap_or(usual.into()) }
    }

    /// What sums up a token's statement, on one line and without the token's own name.
    pub(super) fn detail(&self, token: &Token) -> String {
        let statement = &self.statements[token.statement as usize];
        let gist: String =
            self.texts[statement.file].plain[statement.gist.clone()].chars().take(MOST_CHARACTERS).collect();
        gist.strip_prefix(self.name(token)).unwrap_or(&gist).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The comment after a token's statement, or else the lines of comment straight above it.
    fn comment(&self, token: &Token) -> String {
        let statement = &self.statements[token.statement as usize];
        let text = &self.texts[statement.file];
        let whole = text.span(&text.plain[statement.whole.clone()]);
        let prose = |line: &str| {
            let words = line.trim_start().strip_prefix('#').filter(|rest| !rest.starts_with("define"))?;
            Some(words.trim_start_matches('#').trim().chars().take(MOST_CHARACTERS).collect::<String>())
        };
        let after = text.original[whole.end as usize..].trim_start_matches([' ', '\t']);
        if after.starts_with('#') {
            return after.split(['\n', '\r']).next().and_then(prose).unwrap_or_default();
        }
        let before = text.original[..whole.start as usize].trim_end_matches([' ', '\t']);
        let above = before.strip_suffix('\n').into_iter().flat_map(|above| above.rsplit('\n'));
        let mut lines: Vec<String> = above.map_while(prose).take(MOST_LINES).collect();
        lines.reverse();
        lines.join(" ")
    }
}
