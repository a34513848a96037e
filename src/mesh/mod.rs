//! Surfaces for what the turtle drew.

mod data;
pub mod terrain;

pub use data::{Face, Mesh, Part, Surface};
