//! Where the points of a mesh lie on the body, which is what paint asks.

use glam::{Vec2, Vec3};

/// Where a point of a mesh lies on the body at rest.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Site {
    /// The number, from 1, of the first piece that is painted as this point's is. It is 0 on a bare piece. All else is
    /// said of that first piece.
    pub(super) piece: u32,
    /// The top layer of paint.
    pub(super) layer: u32,
    pub(super) rest: Vec3,
    /// The turtle's way to it.
    pub(super) way: f32,
    /// How far it is from its step, towards the turtle's right and up.
    pub(super) around: Vec2,
    /// On a web, the share of the way from its first rib to its last.
    pub(super) across: Option<f32>,
    /// The share of the way from a web's root to its free edge, or else along its limb.
    pub(super) out: f32,
    /// Whether it is on a skin whose limbs melt together.
    pub(super) melts: bool,
}

impl Site {
    /// Equal for the same point of meshes that are painted alike.
    pub fn key(&self) -> [u32; 2] {
        [self.piece, self.way.to_bits() >> 10]
    }
}
