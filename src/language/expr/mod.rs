//! Expressions, ready to be worked out: while a string is rewritten, or later as a [`Formula`].

mod batch;
pub mod chance;
mod formula;
mod moment;
mod number;
mod scale;
mod show;
mod skin;
mod tree;
mod value;

pub use batch::BATCH;
pub use formula::{Formula, MarkRef};
pub use moment::{Moment, Probe, SkinPoints};
pub use number::{Shown, write_number};
pub use skin::PatternCall;
pub use tree::{Env, Expr, Node, Op};
pub use value::Value;
