//! The model at rest: joints in a flat array with parents first, and the shapes, marks and tildes that hang on them.
//!
//! Every position is in *rest space*: the turtle's world, before any motion or `stretch`.

mod builder;
mod flesh;
mod limits;
mod names;
mod paint;
mod parts;
mod placement;
mod tilde;
mod tree;

pub use builder::{Builder, Drawing, Footprint, Generation, NewSegment};
pub use limits::{Shares, commonest};
pub use paint::{Color, Material, Object};
pub use parts::{
    Joint, JointId, JointRole, Mark, MarkId, MaterialId, Polygon, Section, Segment, SegmentId, Setting, Size, Skin,
    Tilde, TildeId,
};
pub use placement::Prototype;
pub use tilde::{Arg, Command};
pub use tree::{Anatomy, PlacedModel, Rig, Web};

pub use crate::language::grammar::{ClipLine, Current, Gravity, Scenery};
