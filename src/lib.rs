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
//! For an engine of your own, [`Model::character`] gives one skeleton and one mesh, and [`Model::clips`] its motions;
//! `examples/character.rs` puts them together. [`Model::live`] gives an [animator](live) that answers as it runs.
//!
//! [`export::Snapshot`] writes one moment, as a mesh or as a [`solid`] to print. [`Model::svg`] draws one as lines,
//! and [`vary`] breeds a creature's relatives.
//!
//! The solvers in [`ik`] stand alone. Items that this documentation does not show serve the command and the tests, and
//! may change in any release.

#![warn(missing_docs)]

#[cfg(feature = "app")]
mod app;
mod base;
#[doc(hidden)]
pub mod body;
pub mod grow;
mod language;
pub mod live;
mod model;
#[doc(hidden)]
pub mod motion;
mod output;
mod plot;
pub mod scene;
pub mod vary;

pub use base::diag::{self, Diagnostic, Error, Result};
pub use base::job::Job;
pub use base::{limits, space};
#[doc(inline)]
pub use body::{Bone, Character};
pub use glam;
pub use language::builtin;
pub use language::input::Includes;
pub use model::{Clip, Model, Options, count, expand};
#[doc(inline)]
pub use motion::{ik, recording};
pub use output::{export, render, solid};
pub use scene::{Form, Scene};

#[cfg(feature = "app")]
#[doc(hidden)]
pub use app::{cli, files, finder, lsp};
#[doc(hidden)]
pub use language::{expr, ide, legacy, lsys, rig, vocabulary};

/// Lparser and Fractint files → `.lsys`.
pub mod convert {
    /// The text of an `.lsys` file that draws what the Lparser or Fractint file `name` does.
    ///
    /// It fails, and names the oddity at fault, unless every step, polygon and mark of the two lies in the same place.
    /// A width or a colour that cannot be carried over is a warning.
    pub fn convert(name: &str, bytes: &[u8], options: &crate::Options, job: &crate::Job) -> crate::Result<String> {
        crate::language::convert::convert(name, bytes, &options.choices(), job)
    }
}
