//! One triangle of a piece on the grid: padded where the piece is thin, and bowed where it is curved.

use glam::{DVec3, IVec3, dvec3};

use super::grid::{BAND, Grid};
use super::pieces::Piece;
use super::triangles::corners;

/// The most that an edge is bowed, as a share of the solid's length. Meshes are nearer than that to what they stand for.
const MOST_BOW: f64 = 0.004;

/// Corners are rounded to this many steps in a cell, so that it is exact which triangles lie over a node.
const STEPS: i64 = 1 << 12;

/// A triangle, in cells. Edge `i` starts at corner `i`.
pub struct Facet {
    corners: [DVec3; 3],
    edges: [DVec3; 3],
    /// Each edge over its squared length.
    rulers: [DVec3; 3],
    /// What gives the shares of the second and third corners in a point, unless it has no area.
    duals: Option<[DVec3; 2]>,
    /// By how much the surface stands off at each corner.
    pads: DVec3,
    /// Four times how far the middle of each edge is bowed along the normals.
    bows: DVec3,
    /// The corners' normals, if it is a sheet.
    sheet: Option<[DVec3; 3]>,
    /// The furthest that the surface can be from the flat triangle.
    pub standoff: f64,
    /// The centre and the radius of a ball that holds the flat triangle.
    pub ball: (DVec3, f64),
}

/// The nodes from the first to the second, both included.
pub type Nodes = [IVec3; 2];

impl Facet {
    pub fn new(piece: &Piece, triangle: [u32; 3], grid: &Grid) -> Self {
        let [a, b, c] = corners(&piece.points, triangle);
        let (a, b, c) = (grid.place(a), grid.place(b), grid.place(c));
        let (edges, normals) = ([b - a, c - b, a - c], corners(&piece.normals, triangle));
        let ruler = |edge: DVec3| edge / edge.length_squared().max(1e-30);
        let (area, most) = (edges[2].cross(edges[0]), 4.0 * MOST_BOW * grid.length);
        let thickness = triangle.map(|corner| piece.thickness[corner as usize]);
        // A closed piece is bowed by little of its own thickness, and never to less than the least.
        let half = DVec3::from(thickness).min_element() * grid.scale / 2.0;
        let [inward, outward] = match piece.is_closed {
            true => [4.0 * (half - grid.radius).max(0.0), half].map(|bow| bow.min(half).min(most)),
            false => [most; 2],
        };
        let bow =
            |from: usize, to: usize| ((normals[to] - normals[from]).dot(edges[from]) / 2.0).clamp(-inward, outward);
        let pad = |corner: usize| grid.pad(thickness[corner]);
        let (pads, bows) = (dvec3(pad(0), pad(1), pad(2)), dvec3(bow(0, 1), bow(1, 2), bow(2, 0)));
        let center = a.min(b).min(c).midpoint(a.max(b).max(c));
        Self {
            corners: [a, b, c],
            edges,
            rulers: [ruler(edges[0]), ruler(edges[1]), ruler(edges[2])],
            duals: (area.length_squared() > 1e-12).then(|| [ruler(area).cross(edges[2]), ruler(area).cross(edges[0])]),
            pads,
            bows,
            sheet: (!piece.is_closed).then_some(normals),
            standoff: pads.max_element() + bows.abs().max_element() / 3.0,
            ball: (center, center.distance(a).max(center.distance(b)).max(center.distance(c))),
        }
    }

    /// The share of each corner in the point of the flat triangle that is nearest to `point`, and the way from there.
    #[inline(always)]
    fn nearest(&self, point: DVec3) -> (DVec3, DVec3) {
        let offset = point - self.corners[0];
        let mut shares = DVec3::NEG_ONE;
        if let Some([second, third]) = &self.duals {
            let (second, third) = (offset.dot(*second), offset.dot(*third));
            shares = dvec3(1.0 - second - third, second, third);
            if shares.x >= 0.0 && second >= 0.0 && third >= 0.0 {
                return (shares, offset - self.edges[0] * second + self.edges[2] * third);
            }
        }
        let mut best = (f64::INFINITY, DVec3::ZERO, DVec3::ZERO);
        let mut offer = |edge: usize, from: DVec3, to: DVec3| {
            let offset = point - self.corners[edge];
            let along = offset.dot(self.rulers[edge]).clamp(0.0, 1.0);
            let gap = offset - self.edges[edge] * along;
            if gap.length_squared() < best.0 {
                best = (gap.length_squared(), from + (to - from) * along, gap);
            }
        };
        if shares.z < 0.0 {
            offer(0, DVec3::X, DVec3::Y);
        }
        if shares.x < 0.0 {
            offer(1, DVec3::Y, DVec3::Z);
        }
        if shares.y < 0.0 {
            offer(2, DVec3::Z, DVec3::X);
        }
        (best.1, best.2)
    }

    /// How far `point` is from the surface, and negative if it is past it. `side` is 1 outside the piece and -1 inside.
    #[inline(always)]
    pub fn distance(&self, point: DVec3, side: f64) -> f64 {
        let (shares, gap) = self.nearest(point);
        let (pad, bow) = (self.pads.dot(shares), self.bows.dot(shares * dvec3(shares.y, shares.z, shares.x)));
        match &self.sheet {
            Some([a, b, c]) => (gap - (*a * shares.x + *b * shares.y + *c * shares.z) * bow).length() - pad,
            None => gap.length() - side * (pad + bow),
        }
    }

    /// A box that holds every node within the band round the surface.
    pub fn nodes(&self) -> Nodes {
        let ([a, b, c], reach) = (self.corners, self.standoff + BAND);
        [(a.min(b).min(c) - reach).ceil().as_ivec3(), (a.max(b).max(c) + reach).floor().as_ivec3()]
    }

    /// Visits boxes that hold all of `nodes` that are within the band. None is wider than `widest`.
    pub fn cover(&self, [low, high]: Nodes, widest: i32, visit: &mut impl FnMut(Nodes)) {
        let (sides, center) = (high - low, (low + high).as_dvec3() / 2.0);
        if sides.min_element() < 0
            || self.nearest(center).1.length() > self.standoff + BAND + sides.as_dvec3().length() / 2.0
        {
            return;
        }
        if sides.max_element() < widest {
            return visit([low, high]);
        }
        let (axis, mut below, mut above) = (sides.max_position(), high, low);
        below[axis] = low[axis] + sides[axis] / 2;
        above[axis] = below[axis] + 1;
        self.cover([low, below], widest, visit);
        self.cover([above, high], widest, visit);
    }

    /// Visits the columns of `nodes` that pass through the flat triangle, with the height and 1 or -1 for its facing.
    /// A column that meets an edge counts as a hair to one side, so a closed piece always adds up to 0.
    pub fn pierce(&self, [low, high]: Nodes, mut visit: impl FnMut(i32, i32, f64, i32)) {
        let [a, b, c] = self.corners.map(|corner| (corner.truncate() * STEPS as f64).round().as_i64vec2());
        let first = ((a.min(b).min(c) + (STEPS - 1)) >> STEPS.ilog2()).as_ivec2().max(low.truncate());
        let last = (a.max(b).max(c) >> STEPS.ilog2()).as_ivec2().min(high.truncate());
        let whole = (b - a).perp_dot(c - a);
        for y in (first.y..=last.y).filter(|_| whole != 0) {
            for x in first.x..=last.x {
                let column = glam::i64vec2(x.into(), y.into()) * STEPS;
                let share = |from: glam::I64Vec2, to: glam::I64Vec2| {
                    let (edge, share) = (to - from, (to - from).perp_dot(column - from));
                    let side = if share != 0 {
                        share
                    } else if edge.y != 0 {
                        -edge.y
                    } else {
                        edge.x
                    };
                    (side.signum() == whole.signum()).then_some(share as f64 / whole as f64)
                };
                if let (Some(a), Some(b), Some(c)) = (share(b, c), share(c, a), share(a, b)) {
                    let height = a * self.corners[0].z + b * self.corners[1].z + c * self.corners[2].z;
                    visit(x, y, height, whole.signum() as i32);
                }
            }
        }
    }
}
