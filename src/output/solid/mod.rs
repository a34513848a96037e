//! One moment of a scene as closed solids, for a 3D printer.
//!
//! The posed pieces are sampled as one distance field, in which thin parts are padded. Marching cubes gives its surface,
//! which is closed and free of crossings whatever the field is. That surface is then reduced, and any step of the
//! reduction that made two triangles cross is taken back.

mod crossing;
mod cubes;
mod facet;
mod field;
mod grid;
mod pieces;
mod reduce;
mod shells;
#[cfg(test)]
mod tests;
mod thickness;
mod triangles;

use glam::DVec3;
use rayon::prelude::*;

use crate::base::diag::{Diagnostic, Result};
use crate::base::job::Job;
use crate::base::limits::Limit;
use crate::base::space::Bounds;
use crate::scene::Scene;
use grid::fit;
use pieces::{ADVICE, Piece};
use shells::Shells;
pub use triangles::Solid;
use triangles::area;

/// Cells across the thinnest part. With fewer, a thin limb is not round.
const CELLS_ACROSS: f64 = 3.0;
/// The fewest cells along the whole solid, so that a large `thinnest` does not blur what is thick.
const FEWEST_CELLS: f64 = 375.0;
/// What sampling and reducing can take from the radius of a thin limb, in cells. It is added beforehand.
const ALLOWANCE: f64 = 0.23;
/// The least and the most that the size may be, in thinnest parts. Past that, an STL's 32 bits blur a cell's corners.
const SLENDERNESS: [f64; 2] = [4.0, 2500.0];
/// The sizes in millimetres that are allowed.
const SIZES: [f64; 2] = [0.01, 1e6];

/// The measures of a print, in millimetres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Print {
    /// The longest side of the box round it.
    pub size: f64,
    /// Parts that are thinner are thickened to this.
    pub thinnest: f64,
}

impl Default for Print {
    fn default() -> Self {
        Self { size: 100.0, thinnest: 0.8 }
    }
}

impl Print {
    /// Refuses measures that no solid can have.
    pub fn check(self) -> Result<(), Diagnostic> {
        let (Self { size, thinnest }, [least, most]) = (self, SLENDERNESS);
        if !(SIZES[0]..=SIZES[1]).contains(&size) {
            let fault = Diagnostic::error(format!("a solid cannot be {size} mm long"));
            return Err(fault.hint(format!("give a `--size` from {} to {}", SIZES[0], SIZES[1])));
        }
        if !(size / most..=size / least).contains(&thinnest) {
            let fault = Diagnostic::error(format!("a solid of {size} mm cannot have a thinnest part of {thinnest} mm"));
            return Err(fault.hint(format!("give a `--thinnest` from {} to {}", size / most, size / least)));
        }
        Ok(())
    }
}

impl Solid {
    /// All that `scene` shows `time` seconds in, but for its ground.
    pub fn new(scene: &Scene, time: f64, print: Print, job: &Job) -> Result<Self> {
        print.check()?;
        let cell = (print.thinnest / CELLS_ACROSS).min(print.size / FEWEST_CELLS);
        let (length, radius) = (print.size / cell, print.thinnest / cell / 2.0 + ALLOWANCE);
        let mut pieces = pieces::pose(scene, time, job)?;
        if pieces.is_empty() {
            let fault = Diagnostic::error(format!("there is nothing to make a solid of at {time} seconds"));
            return Err(fault.hint("draw something that has a size, or choose another moment with `--at`").into());
        }
        let admit = |pieces: &[Piece]| {
            let grid = fit(pieces, length, radius);
            let cells: Vec<f64> = pieces.par_iter().map(|piece| grid.cells(piece)).collect();
            job.limits.check(Limit::Cells, cells.iter().sum(), ADVICE).map(|()| grid)
        };
        admit(&pieces)?;
        job.step("measuring", 0, 0)?;
        pieces.par_iter_mut().try_for_each(|piece| thickness::measure(piece, job))?;

        let grid = admit(&pieces)?;
        let mut shells = Shells::new(field::surface(&pieces, grid, job)?, radius);
        let specks = shells.sweep(&mut pieces, &grid);
        if specks > 0 {
            let note = Diagnostic::note(format!("loose specks are left out of the solid: {specks} in all"));
            job.remark(note.hint("a part is kept if it touches another, or is over a hundredth of the whole"));
        }
        // The specks may have been what made it so long.
        if specks > 0 && shells.length() < length - 1.0 {
            shells = Shells::new(field::surface(&pieces, admit(&pieces)?, job)?, radius);
        }
        drop(pieces);
        let count = shells.count();
        if count > 1 {
            let note = Diagnostic::note(format!("the solid is in {count} pieces that do not touch"));
            job.remark(note.hint("a larger `--thinnest` joins those that nearly do"));
        }
        let mut solid = reduce::reduce(shells.into(), job)?;
        let Bounds { min, max } = Bounds::of(solid.points.iter().copied());
        let (foot, scale) = (min.midpoint(max).with_z(min.z), print.size / (max - min).max_element());
        solid.points.iter_mut().for_each(|point| *point = (*point - foot) * scale);
        Ok(solid)
    }

    /// The bytes of a binary STL file.
    pub fn stl(&self) -> Vec<u8> {
        let mut bytes = format!("{:80}", "Undula, in millimetres").into_bytes();
        bytes.extend((self.triangles.len() as u32).to_le_bytes());
        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(|corner| self.points[corner as usize].as_vec3());
            let normal = area([a, b, c].map(DVec3::from)).normalize_or_zero().as_vec3();
            bytes.extend([normal, a, b, c].iter().flat_map(|vector| vector.to_array()).flat_map(f32::to_le_bytes));
            bytes.extend([0; 2]);
        }
        bytes
    }
}
