//! The separate closed surfaces of a solid, and which of them are worth printing.

use glam::DVec3;

use super::Solid;
use super::grid::{ASKEW, Grid};
use super::pieces::Piece;
use super::thickness::hit;
use super::triangles::{connected, corners, volume};
use crate::base::boxes::BoxTree;
use crate::base::space::Bounds;

/// A loose part that is drawn shorter than this share of the whole is a speck, such as a mote in the water.
const SPECK: f64 = 0.01;
/// Specks are left out only beside something this many times as long. A model that is all dust stays as it is.
const BESIDE: f64 = 5.0;

/// The surfaces that can be seen from outside. A sealed hollow would trap resin or powder, so it is filled.
pub struct Shells {
    points: Vec<DVec3>,
    shells: Vec<(Bounds, Vec<[u32; 3]>)>,
}

fn longest_side(bounds: Bounds) -> f64 {
    (bounds.max - bounds.min).max_element()
}

fn holds(bounds: &Bounds, point: DVec3) -> bool {
    point.cmpge(bounds.min).all() && point.cmple(bounds.max).all()
}

impl Shells {
    /// Nothing that is drawn is smaller than a ball of `radius`, so what is much smaller is the grid's own doing.
    pub fn new(Solid { points, triangles }: Solid, radius: f64) -> Self {
        let (mut shells, mut hollows) = (Vec::new(), Vec::new());
        for shell in connected(points.len(), &triangles) {
            let volume = volume(&points, &shell);
            if volume.abs() > radius * radius * radius {
                let bounds = Bounds::of(shell.iter().flat_map(|&triangle| corners(&points, triangle)));
                if volume > 0.0 { &mut shells } else { &mut hollows }.push((bounds, shell));
            }
        }
        shells.retain(|(_, shell)| {
            let point = points[shell[0][0] as usize];
            !hollows.iter().filter(|hollow| holds(&hollow.0, point)).any(|(_, hollow)| {
                hollow.iter().filter_map(|&triangle| hit(corners(&points, triangle), point, ASKEW)).count() % 2 == 1
            })
        });
        Self { points, shells }
    }

    pub fn count(&self) -> usize {
        self.shells.len()
    }

    /// The longest side of the box round them all.
    pub fn length(&self) -> f64 {
        longest_side(self.shells.iter().fold(Bounds::EMPTY, |all, shell| all.union(shell.0)))
    }

    /// Takes out the specks, and the pieces that they were made of. It says how many there were.
    pub fn sweep(&mut self, pieces: &mut Vec<Piece>, grid: &Grid) -> usize {
        let (drawn, padding) = (SPECK * grid.length, 2.0 * grid.radius);
        if !self.shells.iter().any(|shell| longest_side(shell.0) > BESIDE * drawn + padding) {
            return 0;
        }
        let specks = self.shells.extract_if(.., |shell| longest_side(shell.0) < drawn + padding);
        let specks: Vec<_> = specks.map(|(bounds, _)| (bounds, ())).collect();
        let (count, tree) = (specks.len(), BoxTree::new(specks));
        pieces.retain(|piece| {
            let (own, mut is_kept) = (Bounds::of(piece.points.iter().map(|&point| grid.place(point))), true);
            tree.search(&|speck| holds(speck, own.min) && holds(speck, own.max), &mut |()| is_kept = false);
            is_kept
        });
        count
    }
}

impl From<Shells> for Solid {
    fn from(Shells { points, shells }: Shells) -> Self {
        Self { points, triangles: shells.into_iter().flat_map(|shell| shell.1).collect() }
    }
}
