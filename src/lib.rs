//! A few lines of text in, a living 3D creature out.

pub mod bake;
pub mod builtin;
pub mod cli;
pub mod convert;
pub mod derive;
pub mod diag;
pub mod export;
pub mod expr;
pub mod files;
pub mod grammar;
pub mod grow;
mod ids;
pub mod ik;
pub mod input;
mod job;
pub mod legacy;
pub mod limits;
pub mod lsys;
pub mod mesh;
mod model;
pub mod motion;
pub mod recording;
pub mod render;
pub mod rig;
pub mod scene;
pub mod serve;
pub mod space;
mod thin;
pub mod turtle;
pub mod vocabulary;

pub use diag::{Diagnostic, Error, Result};
pub use input::Options;
pub use job::Job;
pub use model::{Model, count, expand};
pub use scene::{Form, Scene};
