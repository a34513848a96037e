//! How fine a skin is: one measure of an edge, for swept tubes and remeshed junctions alike.

use std::f64::consts::TAU;

use glam::DVec3;

use super::ring::Ring;

/// How far a flat side may be from the true surface, as a share of the skin's size.
const SAG: f64 = 0.000_38;
/// A long thin body is looked at from nearer, so its size counts as at most this many of its widest radius.
const MOST_RADII: f64 = 14.0;
/// Radians by which the surface turns along one edge, however thin it is there.
const TURN: f64 = 0.85;
/// An edge is short if so many of it span the skin's diagonal.
const SHORT_EDGES: f64 = 45.0;
/// The most times a circle's sides that an oval gets for being flat, and the further factor for a section with corners.
const FLAT_SIDES: f64 = 1.6;
const CORNER_SIDES: f64 = 1.25;
/// The share of the sides that it wants with which a ring makes do.
const ENOUGH_SIDES: f64 = 0.87;
/// The sides that a ring may have. They are few, so that a tube seldom changes.
const SIDES: [usize; 10] = [4, 6, 8, 12, 16, 24, 32, 48, 64, 96];

#[derive(Clone, Copy)]
pub struct Grain {
    /// The distance by which an edge may sag at a `detail` of 1.
    pub sag: f64,
    /// No edge is cut for its length alone below this.
    pub short: f64,
    /// Edges are this many times shorter than at a `detail` of 1.
    pub fineness: f64,
}

impl Grain {
    pub fn new(diagonal: f64, widest: f64, detail: f64) -> Self {
        Self { sag: SAG * diagonal.min(MOST_RADII * widest), short: diagonal / SHORT_EDGES, fineness: detail.sqrt() }
    }

    /// The length of an edge between two points with normals, where 1 is ideal. A straight one may be `longest`.
    pub fn measure(&self, edge: DVec3, normals: [DVec3; 2], longest: f64) -> f64 {
        let (length, turn) = (edge.length_squared(), normals[0].distance_squared(normals[1]));
        // An edge over an S-bend has equal normals at its ends, and leans out of their plane.
        let lean = edge.dot(normals[0] + normals[1]) / (12.0 * self.sag);
        let curved = (length * turn).sqrt() / (8.0 * self.sag) + turn / (TURN * TURN);
        self.fineness * (length / (longest * longest) + curved + lean * lean).sqrt()
    }

    /// The sides for a ring like `ring` whose larger radius is `radius`.
    pub fn sides(&self, ring: &Ring, radius: f64) -> usize {
        let flatness = (ring.radii.max_element() / ring.radii.min_element()).sqrt().sqrt().min(FLAT_SIDES);
        let corners = if ring.round == 2.0 { flatness } else { CORNER_SIDES * flatness };
        let wanted = TAU * self.fineness * corners * (radius / (8.0 * self.sag) + 1.0 / (TURN * TURN)).sqrt();
        let fits = |&sides: &usize| sides as f64 >= ENOUGH_SIDES * wanted && (ring.is_circle() || sides % 4 == 0);
        SIDES.into_iter().find(fits).unwrap_or(SIDES[SIDES.len() - 1])
    }
}
