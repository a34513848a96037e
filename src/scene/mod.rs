//! The one resolved tree that every writer and the renderer read. Whatever two formats would both work out is here.

pub(crate) mod anchors;
mod assemble;
pub(crate) mod bake;
mod budget;
pub(crate) mod camera;
mod characters;
mod clips;
pub(crate) mod depth;
mod humanoid;
mod lights;
#[cfg(feature = "app")]
pub(crate) mod live;
pub(crate) mod nodes;
pub(crate) mod outline;
mod patches;
mod pieces;
mod play;
pub(crate) mod shadows;
pub(crate) mod shapes;
mod stage;
pub(crate) mod store;
mod tree;

pub(crate) use assemble::{assemble, assemble_clips};
pub(crate) use characters::Creatures;
pub use tree::{
    Bend, Bone, Clock, ClockId, Form, Ground, Light, Node, NodeId, OtherClip, Placement, RotationTrackId, Scene, Shape,
    ShapeId, Skeleton, Skin, Stage, Track, VectorTrackId, Viewpoint,
};

pub use crate::body::texture::{Image, Mapping, Texture, Unwelded};
pub use crate::body::{Face, Mesh, Part, Surface, Weight};
pub use crate::language::rig::{Color, Material};
