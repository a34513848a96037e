//! The distance to the union of all pieces, sampled near their surfaces in upright tiles of a grid.
//!
//! Neighbouring tiles both work out the nodes of their common wall. A node's value does not depend on its tile.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::{IVec3, dvec3, ivec3};
use rayon::prelude::*;

use super::Solid;
use super::cubes::{self, TileMesh};
use super::facet::{Facet, Nodes};
use super::grid::{BAND, Grid, LAYER, ROW, TILE};
use super::pieces::{ADVICE, Piece};
use crate::base::diag::Result;
use crate::base::job::Job;
use crate::base::limits::Limit;

/// Surfaces that are nearer than this many cells melt into each other, since the grid makes a sharp crease ragged.
const FILLET: f32 = 1.0;
/// Nodes far from any surface that cost as much as a cell of it.
const NODES_PER_CELL: f64 = 400.0;

/// The triangles that come near a tile, as indices of a piece and of its triangle in rising order.
struct Tile {
    triangles: Vec<[u32; 2]>,
    nodes: Nodes,
}

/// The surface of the union of `pieces`, in cells.
pub fn surface(pieces: &[Piece], grid: Grid, job: &Job) -> Result<Solid> {
    let tiles = tiles(pieces, &grid, job)?;
    let layers: f64 = tiles.iter().map(|tile| f64::from(tile.nodes[1].z - tile.nodes[0].z)).sum();
    job.limits.check(Limit::Cells, layers * LAYER as f64 / NODES_PER_CELL, ADVICE)?;
    let done = AtomicUsize::new(0);
    let patch = |tile: &Tile| {
        job.step("sampling", done.fetch_add(1, Ordering::Relaxed), tiles.len())?;
        let mut sampler = Sampler::new(tile.nodes);
        for own in tile.triangles.chunk_by(|a, b| a[0] == b[0]) {
            job.proceed()?;
            sampler.add(&pieces[own[0][0] as usize], own, &grid);
        }
        Ok(cubes::march(&sampler.finish(), tile.nodes[0]))
    };
    Ok(cubes::join(tiles.par_iter().map(patch).collect::<Result<Vec<TileMesh>>>()?))
}

fn tiles(pieces: &[Piece], grid: &Grid, job: &Job) -> Result<Vec<Tile>> {
    let mut tiles = BTreeMap::<[i32; 2], Tile>::new();
    for (number, piece) in pieces.iter().enumerate() {
        job.proceed()?;
        for (index, &triangle) in piece.triangles.iter().enumerate() {
            let (facet, entry) = (Facet::new(piece, triangle, grid), [number as u32, index as u32]);
            facet.cover(facet.nodes(), TILE, &mut |[low, high]| {
                for y in (low.y - 1).div_euclid(TILE)..=high.y.div_euclid(TILE) {
                    for x in (low.x - 1).div_euclid(TILE)..=high.x.div_euclid(TILE) {
                        let nodes = [ivec3(x * TILE, y * TILE, low.z), ivec3((x + 1) * TILE, (y + 1) * TILE, high.z)];
                        let tile = tiles.entry([y, x]).or_insert(Tile { triangles: Vec::new(), nodes });
                        tile.nodes[0].z = tile.nodes[0].z.min(low.z - 1);
                        tile.nodes[1].z = tile.nodes[1].z.max(high.z + 1);
                        if tile.triangles.last() != Some(&entry) {
                            tile.triangles.push(entry);
                        }
                    }
                }
            });
        }
    }
    Ok(tiles.into_values().collect())
}

/// What is known of a node.
#[derive(Clone, Copy)]
struct Sample {
    /// The two least signed distances to the pieces so far.
    least: [f32; 2],
    /// The distance to the present piece, which is negative only within its padding.
    own: f32,
    /// Whether it is inside the present piece.
    is_inside: bool,
}

/// The field of one tile.
struct Sampler {
    nodes: Nodes,
    samples: Vec<Sample>,
    /// The nodes that the present piece has changed.
    touched: Vec<u32>,
}

const FAR: f32 = BAND as f32;

impl Sampler {
    fn new(nodes: Nodes) -> Self {
        let count = LAYER * (nodes[1].z - nodes[0].z + 1) as usize;
        Self {
            nodes,
            samples: vec![Sample { least: [FAR; 2], own: FAR, is_inside: false }; count],
            touched: Vec::new(),
        }
    }

    fn index(&self, node: IVec3) -> usize {
        let IVec3 { x, y, z } = node - self.nodes[0];
        z as usize * LAYER + y as usize * ROW + x as usize
    }

    fn add(&mut self, piece: &Piece, own: &[[u32; 2]], grid: &Grid) {
        let facet = |entry: &[u32; 2]| Facet::new(piece, piece.triangles[entry[1] as usize], grid);
        let facets: Vec<Facet> = own.iter().map(facet).collect();
        if piece.is_closed {
            self.fill(&facets);
        }
        for (facet, _) in facets.iter().zip(own).filter(|(_, entry)| piece.seen[entry[1] as usize]) {
            let ([low, high], widest) = (facet.nodes(), 5 + 2 * facet.standoff as i32);
            facet
                .cover([low.max(self.nodes[0]), high.min(self.nodes[1])], widest, &mut |nodes| self.near(facet, nodes));
        }
        // Sheets come last, and count as one piece, so that no ridge rises where they meet edge to edge.
        if piece.is_closed {
            self.merge();
        }
    }

    /// Ends the present piece.
    fn merge(&mut self) {
        for index in self.touched.drain(..) {
            let Sample { least: [first, second], own, is_inside } = self.samples[index as usize];
            let distance = if is_inside { -own } else { own };
            let least = [first.min(distance), second.min(first.max(distance))];
            self.samples[index as usize] = Sample { least, own: FAR, is_inside: false };
        }
    }

    /// Marks the nodes that a closed piece winds round, once or more.
    fn fill(&mut self, facets: &[Facet]) {
        let mut crossings = Vec::new();
        for facet in facets {
            facet.pierce(self.nodes, |x, y, height, sense| {
                crossings.push((
                    self.index(ivec3(x, y, self.nodes[0].z)),
                    height.ceil() as i32 - self.nodes[0].z,
                    sense,
                ));
            });
        }
        crossings.sort_unstable();
        let mut winding = 0;
        for pair in crossings.windows(2) {
            let ((column, from, sense), (_, to, _)) = (pair[0], pair[1]);
            winding += sense;
            for layer in from..if winding == 0 { from } else { to } {
                let index = layer as usize * LAYER + column;
                self.samples[index].is_inside = true;
                self.touched.push(index as u32);
            }
        }
    }

    /// Lowers the distances of `nodes` to those from `facet`.
    fn near(&mut self, facet: &Facet, [low, high]: Nodes) {
        let (center, reach) = (facet.ball.0, facet.ball.1 + facet.standoff);
        for z in low.z..high.z + 1 {
            for y in low.y..high.y + 1 {
                let (mut index, mut point) = (self.index(ivec3(low.x, y, z)), dvec3(low.x.into(), y.into(), z.into()));
                while point.x <= high.x.into() {
                    let sample = &mut self.samples[index];
                    let within = reach + f64::from(sample.own);
                    if sample.least[0] > -FAR && point.distance_squared(center) < within * within {
                        let distance = facet.distance(point, if sample.is_inside { -1.0 } else { 1.0 }) as f32;
                        if distance < sample.own {
                            if sample.own == FAR && !sample.is_inside {
                                self.touched.push(index as u32);
                            }
                            sample.own = distance;
                        }
                    }
                    (index, point.x) = (index + 1, point.x + 1.0);
                }
            }
        }
    }

    /// The value of each node, which is negative inside.
    fn finish(mut self) -> Vec<f32> {
        self.merge();
        let value = |sample: &Sample| {
            let [first, second] = sample.least;
            if second == FAR {
                return first;
            }
            let overlap = (FILLET - (second - first)).min(2.0 * (FAR - second)).max(0.0);
            first - overlap * overlap / (4.0 * FILLET)
        };
        self.samples.iter().map(value).collect()
    }
}
