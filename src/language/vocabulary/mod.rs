//! The words of the language, in tables that the parser, the reference and the editor all read.

mod cycles;
mod flesh;
mod functions;
mod limbs;
mod models;
mod paint;
mod settings;
mod symbols;
mod travel;
mod verb;
mod walking;
mod weight;

pub use cycles::TAIL_CARRY;
pub use flesh::OBJECT_OPTIONS;
pub use functions::{CONSTANTS, FUNCTIONS, Function, MOST_ARGUMENTS, Method, function, modulo};
pub use models::MODEL;
pub use paint::{Coordinate, Pattern};
pub use settings::{Key, Keyword, SETTINGS, setting};
pub use symbols::{Action, Amount, COLOR_OPTIONS, Dialect, Houdini, LPARSER_COLORS, OBJECTS, SYMBOLS, Symbol, action};
pub use verb::{Absent, Bones, Hub, Kind, Param, Physics, Surfacing, Verb};

/// Every tilde verb.
pub fn verbs() -> impl Iterator<Item = &'static Verb> {
    [
        cycles::VERBS,
        limbs::VERBS,
        walking::VERBS,
        travel::VERBS,
        weight::VERBS,
        flesh::VERBS,
        paint::VERBS,
        models::VERBS,
    ]
    .into_iter()
    .flatten()
}

/// The verb with this name or alias, in any letter case.
pub fn verb(name: &str) -> Option<&'static Verb> {
    verbs().find(|verb| verb.aliases.iter().chain([&verb.name]).any(|known| known.eq_ignore_ascii_case(name)))
}

/// The bare words that an object or a verb's option may be.
pub fn choices<'a>() -> impl Iterator<Item = &'a str> {
    let kinds = verbs().flat_map(Verb::params).map(|param| param.kind);
    let words = kinds.flat_map(|kind| if let Kind::Choice(words) = kind { words } else { &[] });
    OBJECTS.iter().map(|&(name, _)| name).chain(words.copied()).map(|word| -> &'a str { word })
}
