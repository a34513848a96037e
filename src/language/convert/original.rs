//! What is converted, and what it becomes.

use crate::language::legacy::{Notes, System};
use crate::language::rig::Rig;

/// A legacy system, and what it draws without its random turns.
pub struct Original<'a> {
    /// The file's name without its folder.
    pub name: &'a str,
    pub system: System,
    pub rig: Rig,
    pub notes: Notes,
}

/// One way to translate a system.
pub struct Translation {
    pub text: String,
    /// The same without its random turns, if it has any.
    pub steady: Option<String>,
}
