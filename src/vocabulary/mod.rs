//! The words of the language, in tables that the parser, the reference and the editor all read.

mod cycles;
mod limbs;
mod travel;
mod verb;
mod walking;

pub use verb::{Absent, Bones, Kind, Param, Verb};

/// Every tilde verb.
pub fn verbs() -> impl Iterator<Item = &'static Verb> {
    [cycles::VERBS, limbs::VERBS, walking::VERBS, travel::VERBS].into_iter().flatten()
}

/// The verb with this name or alias, in any letter case.
pub fn verb(name: &str) -> Option<&'static Verb> {
    verbs().find(|verb| verb.aliases.iter().chain([&verb.name]).any(|known| known.eq_ignore_ascii_case(name)))
}
