//! A few lines of text in, a living 3D creature out.
//!
//! [`Model::read`] turns a grammar into a creature at rest, [`Model::scene`] simulates it and bakes its motion, and
//! [`export::write`] or [`render`] makes a file of that. One [`Job`] goes through all three: it holds the limits, gathers
//! warnings, and can show an error under its line.
//!
//! ```
//! use undula::export::{self, Format, Templates};
//! use undula::{Job, Model, Options};
//!
//! let grammar = "axiom: ~(wave, 8, 3) Arm(12) @tip \n Arm(n) : n > 0 => F(0.3) Arm(n - 1)";
//! let job = Job::default();
//! let model = Model::read("arm.lsys", grammar.as_bytes(), &Options::default(), &job)?;
//! let scene = model.scene(Format::X3d.form(false)?, &job)?;
//! let world = export::write(&scene, Format::X3d, &Templates::default(), &job)?;
//! assert!(world.starts_with(b"<?xml") && scene.mark("tip", 1.5).is_some());
//! # Ok::<(), undula::Error>(())
//! ```
//!
//! The solvers in [`ik`] stand alone. Items that this documentation does not show serve the command and the tests, and
//! may change in any release.

#![warn(missing_docs)]

pub mod builtin;
pub mod convert;
pub mod diag;
pub mod export;
pub mod grow;
pub mod ik;
pub mod limits;
pub mod recording;
pub mod render;
pub mod scene;
pub mod space;

#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod expr;
#[doc(hidden)]
pub mod files;
#[doc(hidden)]
pub mod input;
#[doc(hidden)]
pub mod legacy;
#[doc(hidden)]
pub mod lsys;
#[doc(hidden)]
pub mod mesh;
#[doc(hidden)]
pub mod motion;
#[doc(hidden)]
pub mod rig;
#[doc(hidden)]
pub mod vocabulary;

mod bake;
mod derive;
mod grammar;
mod ids;
mod job;
mod model;
mod serve;
mod thin;
mod turtle;

pub use diag::{Diagnostic, Error, Result};
pub use glam;
pub use input::{Includes, Options};
pub use job::Job;
pub use model::{Model, count, expand};
pub use scene::{Form, Scene};
