//! The verb that paints a skin, and the names that its formula reads.

use super::verb::Absent::{Number, Required, Unset};
use super::verb::{Kind, Surfacing, Verb, param};

pub static VERBS: &[Verb] = &[Verb {
    lengths: &["bump"],
    positional: &[
        param("color", Kind::Color, Required, "What it lays on, or `none` to end the paints above."),
        param(
            "amount",
            Kind::Paint,
            Unset,
            "From 0 to 1, by `x`, `y`, `z`, `nx`, `ny`, `nz`, `u`, `v`, `edge()` and patterns.",
        ),
    ],
    options: &[
        param("shine", Kind::SHARE, Unset, "The shine of the painted places."),
        param("glow", Kind::SHARE, Unset, "Their glow."),
        param("alpha", Kind::SHARE, Unset, "Their opacity."),
        param("bump", Kind::between(-1e15, 1e15), Number(0.0), "How far they are raised, in the shading alone."),
    ],
    surfacing: Surfacing::Paints,
    ..Verb::plain("paint", "Lays a colour over what follows, where `amount` says.")
}];

/// What a paint's formula can read of a place on the skin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coordinate {
    X,
    Y,
    Z,
    Nx,
    Ny,
    Nz,
    U,
    V,
    /// It is written as a call, so it takes no name from a `let`.
    Edge,
}

impl Coordinate {
    pub const POINT: [Self; 3] = [Self::X, Self::Y, Self::Z];
    pub const NORMAL: [Self; 3] = [Self::Nx, Self::Ny, Self::Nz];

    pub fn name(self) -> &'static str {
        ["x", "y", "z", "nx", "ny", "nz", "u", "v", "edge()"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::POINT.into_iter().chain(Self::NORMAL).chain([Self::U, Self::V]).find(|known| known.name() == name)
    }
}

/// A function of the place on the skin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    Spots,
    Cells,
    Mottle,
    Maze,
}
