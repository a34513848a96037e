//! `.lsys` text → grammar: settings, an axiom and rules, with every name resolved.

mod clips;
pub mod color;
mod compiled;
mod drawing;
mod expression;
pub(super) mod files;
pub(super) mod head;
mod lets;
pub(super) mod lexer;
pub(super) mod lines;
mod lint;
pub(super) mod modules;
mod outline;
mod passes;
mod reader;
pub(super) mod rules;
pub(super) mod scope;
mod settings;
pub(super) mod syntax;
pub(super) mod text;
mod tilde;
mod values;

pub use color::{Rgba, color_of, write_color};
pub use compiled::*;
pub use outline::{Let, Outline, Written, outline};
pub use passes::{read, read_tilde};
pub use values::*;
