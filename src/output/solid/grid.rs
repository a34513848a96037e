//! The grid on which the field is sampled.

use glam::DVec3;

use super::pieces::{CELLS_PER_TRIANGLE, Piece};
use super::triangles::{area, corners};
use crate::base::space::Bounds;

/// Cells along each level side of a tile.
pub const TILE: i32 = 32;
/// Nodes in a row of a tile, and in a layer.
pub const ROW: usize = TILE as usize + 1;
pub const LAYER: usize = ROW * ROW;
/// The distance in cells up to which the field is known.
pub const BAND: f64 = 1.4;

/// A unit vector that runs along nothing on the grid.
pub const ASKEW: DVec3 = DVec3::new(0.318_37, 0.577_216, 0.751_988);

/// How the model lies on the grid, whose cells have a side of 1.
#[derive(Clone, Copy)]
pub struct Grid {
    pub origin: DVec3,
    /// Cells to a unit of the model.
    pub scale: f64,
    /// Half the least thickness, in cells.
    pub radius: f64,
    /// The solid's longest side, in cells.
    pub length: f64,
}

impl Grid {
    pub fn place(&self, point: DVec3) -> DVec3 {
        (point - self.origin) * self.scale
    }

    /// Cells to add on each side of a part that is `thickness` thick in the model.
    pub fn pad(&self, thickness: f64) -> f64 {
        (self.radius - thickness * self.scale / 2.0).max(0.0)
    }

    /// About how many cells the surface of a piece takes.
    pub fn cells(&self, piece: &Piece) -> f64 {
        let places = piece.seen_triangles().map(|triangle| corners(&piece.points, triangle));
        let (area, length) = places.fold((0.0, 0.0), |(sum, length), [a, b, c]| {
            (sum + area([a, b, c]).length(), length + a.distance(b) + b.distance(c) + c.distance(a))
        });
        let faces = area * self.scale * self.scale * if piece.is_closed { 0.5 } else { 1.0 };
        // What is thin is padded to a rod. A tube has a few times the edges of a line.
        let rods = length * self.scale * self.radius * if area == 0.0 { 3.0 } else { 0.15 };
        faces.max(rods) + CELLS_PER_TRIANGLE * piece.triangles.len() as f64
    }
}

/// The grid on which the pieces are `length` cells long, once they are padded to `radius`.
pub fn fit(pieces: &[Piece], length: f64, radius: f64) -> Grid {
    let bare = Bounds::of(pieces.iter().flat_map(|piece| piece.points.iter().copied()));
    let span = (bare.max - bare.min).max_element();
    let mut grid = Grid { origin: bare.min, scale: length / span, radius, length };
    // The padding depends on the scale, but so weakly that a few rounds settle both.
    for _ in 0..6 {
        let padded = pieces.iter().flat_map(|piece| piece.points.iter().zip(&piece.thickness));
        let Bounds { min, max } = Bounds::of(padded.flat_map(|(&point, &thickness)| {
            let (point, pad) = (grid.place(point), grid.pad(thickness));
            [point - pad, point + pad]
        }));
        grid.scale += (length - (max - min).max_element()) / span;
    }
    // A flat side that ran through the nodes would be pitted by rounding.
    Grid { origin: bare.min - ASKEW / grid.scale, ..grid }
}
