//! Fewer triangles for the same surface: edges collapse by their quadric error (Garland and Heckbert).
//!
//! Looking for crossings at each collapse would take most of the time, and they are rare. So all collapses are logged,
//! the small result is searched, and those to blame are undone. At worst that ends at the first surface, which has none.

use glam::{DMat3, DVec3, dvec3};
use rayon::prelude::*;

use super::Solid;
use super::crossing::{GAP, cross};
use super::triangles::{area, compact, corners};
use crate::base::boxes::BoxTree;
use crate::base::diag::Result;
use crate::base::job::Job;
use crate::base::space::Bounds;

/// The root mean square distance in cells that a point may have from the triangles that it stands for.
const TOLERANCE: f64 = 0.05;
/// Rounds in which the allowed error doubles up to the tolerance, so that the cheapest edges go first.
const RISING_ROUNDS: usize = 4;
/// A surface that keeps more triangles than this, which take 10 MB, may stray further.
const COMFORTABLE_TRIANGLES: usize = 200_000;
const LOOSEST: f64 = 0.1;
/// The share of the triangles that a round removes when little more is to be had at its tolerance, and when nothing is.
const SLOWING: f64 = 0.15;
const STALLED: f64 = 0.015;
const MOST_ROUNDS: usize = 40;
/// What an edge's squared length adds to its error in the order of a round, which keeps flat parts even.
const LENGTH_WEIGHT: f64 = 1e-4;
/// How strongly a new point is drawn to the middle of its edge, against the planes. It settles flat and straight parts.
const CENTERING: f64 = 2e-3;
/// The least cosine of the angle by which a collapse may turn a triangle.
const LEAST_COSINE: f64 = 0.3;
/// The same for how far it may end up from the first surface's normal, so that small turns do not add up to a wrinkle.
const LEAST_FACING: f64 = 0.8;
/// No collapse makes a triangle lower than this share of its length, unless it was lower still.
const SLIVER: f64 = 0.03;
/// The most triangles round a point.
const MOST_NEIGHBOURS: usize = 16;

/// A weighted sum of squared distances to planes.
#[derive(Clone, Copy, Default)]
struct Quadric {
    /// The diagonal of its matrix, and the parts `xy`, `yz` and `zx`.
    squares: DVec3,
    products: DVec3,
    linear: DVec3,
    constant: f64,
    /// The sum of the planes' normals.
    facing: DVec3,
}

impl Quadric {
    /// That of a triangle's plane, weighed by its area.
    fn of(corners: [DVec3; 3]) -> Self {
        let area = area(corners);
        let normal = area.normalize_or_zero();
        let height = normal.dot(corners[0]);
        let products = area * dvec3(normal.y, normal.z, normal.x);
        Self {
            squares: area * normal,
            products,
            linear: area * height,
            constant: area.dot(corners[0]) * height,
            facing: area,
        }
    }

    #[inline(always)]
    fn plus(&self, other: &Self) -> Self {
        Self {
            squares: self.squares + other.squares,
            products: self.products + other.products,
            linear: self.linear + other.linear,
            constant: self.constant + other.constant,
            facing: self.facing + other.facing,
        }
    }

    /// The best point near `middle`, and its mean squared distance.
    #[inline(always)]
    fn least(&self, middle: DVec3) -> (DVec3, f64) {
        let (Self { squares: s, products: p, linear, constant, .. }, weight) = (*self, self.squares.element_sum());
        let pull = CENTERING * weight;
        let (x, y, z) = (dvec3(s.x + pull, p.x, p.z), dvec3(p.x, s.y + pull, p.y), dvec3(p.z, p.y, s.z + pull));
        let (goal, adjugate) = (linear + middle * pull, DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)));
        let point = adjugate * goal / x.dot(adjugate.x_axis);
        (point, (point.dot(goal - point * pull - 2.0 * linear) + constant) / weight)
    }
}

/// All that is needed to undo a collapse.
struct Collapse {
    kept: u32,
    gone: u32,
    /// Where the kept point was.
    place: DVec3,
    /// Its entries in the changes: those of the triangles round the point that went, then those of the others.
    changes: [u32; 3],
}

struct Reduction {
    points: Vec<DVec3>,
    triangles: Vec<[u32; 3]>,
    is_live: Vec<bool>,
    /// For each triangle, the number from 1 of the last collapse that changed it, or 0.
    latest: Vec<u32>,
    collapses: Vec<Collapse>,
    /// A triangle, and its `latest` before the change.
    changes: Vec<[u32; 2]>,
}

/// The triangles round each point at the start of a round.
struct Fans {
    starts: Vec<u32>,
    triangles: Vec<u32>,
}

impl Fans {
    fn new(mesh: &Reduction, live: &[u32]) -> Self {
        let mut starts = vec![0; mesh.points.len() + 1];
        for &triangle in live {
            mesh.triangles[triangle as usize].iter().for_each(|&corner| starts[corner as usize] += 1);
        }
        (1..starts.len()).for_each(|point| starts[point] += starts[point - 1]);
        let mut triangles = vec![0; 3 * live.len()];
        for &triangle in live {
            for &corner in &mesh.triangles[triangle as usize] {
                starts[corner as usize] -= 1;
                triangles[starts[corner as usize] as usize] = triangle;
            }
        }
        Self { starts, triangles }
    }

    fn of(&self, point: u32) -> &[u32] {
        &self.triangles[self.starts[point as usize] as usize..self.starts[point as usize + 1] as usize]
    }
}

/// A surface in cells with fewer triangles. It stays closed and manifold, and gains no crossing.
pub fn reduce(Solid { points, triangles }: Solid, job: &Job) -> Result<Solid> {
    let mut quadrics = vec![Quadric::default(); points.len()];
    for &triangle in &triangles {
        let own = Quadric::of(corners(&points, triangle));
        triangle.iter().for_each(|&corner| quadrics[corner as usize] = quadrics[corner as usize].plus(&own));
    }
    let (count, collapses, changes) = (triangles.len(), Vec::new(), Vec::new());
    let mut mesh =
        Reduction { points, triangles, is_live: vec![true; count], latest: vec![0; count], collapses, changes };
    let mut live: Vec<u32> = (0..count as u32).collect();
    let mut allowed = TOLERANCE * TOLERANCE / f64::from(1 << RISING_ROUNDS);
    for _ in 0..MOST_ROUNDS {
        job.step("reducing", count - live.len(), count)?;
        let before = live.len();
        mesh.round(&live, &mut quadrics, allowed);
        live.retain(|&triangle| mesh.is_live[triangle as usize]);
        let removed = (before - live.len()) as f64 / before as f64;
        let tolerance = if live.len() > COMFORTABLE_TRIANGLES && removed < SLOWING { LOOSEST } else { TOLERANCE };
        if allowed < tolerance * tolerance {
            allowed = (2.0 * allowed).min(tolerance * tolerance);
        } else if removed < STALLED {
            break;
        }
    }
    drop(quadrics);
    mesh.uncross(live, job)?;
    let mut triangles: Vec<_> =
        mesh.triangles.iter().zip(&mesh.is_live).filter(|pair| *pair.1).map(|pair| *pair.0).collect();
    Ok(Solid { points: compact(&mesh.points, &mut triangles), triangles })
}

impl Reduction {
    /// Collapses edges that share no point, and whose squared error is `allowed`.
    fn round(&mut self, live: &[u32], quadrics: &mut [Quadric], allowed: f64) {
        let offers = live.par_chunks(1 << 12).flat_map_iter(|some| {
            let mut offers = Vec::new();
            for &triangle in some {
                let [a, b, c] = self.triangles[triangle as usize];
                for &(kept, gone) in [(a, b), (b, c), (c, a)].iter().filter(|edge| edge.0 < edge.1) {
                    let (from, to) = (self.points[kept as usize], self.points[gone as usize]);
                    let (_, error) = quadrics[kept as usize].plus(&quadrics[gone as usize]).least(from.midpoint(to));
                    if error <= allowed {
                        // Ranks are coarse, so that each sweeps through memory in order.
                        let cost = (error.max(0.0) + LENGTH_WEIGHT * from.distance_squared(to)) as f32;
                        offers.push(((cost.to_bits() >> 22) as u16, kept, gone));
                    }
                }
            }
            offers
        });
        let mut offers: Vec<(u16, u32, u32)> = offers.collect();
        offers.par_sort_unstable_by_key(|&(rank, kept, gone)| {
            u128::from(rank) << 64 | u128::from(kept) << 32 | u128::from(gone)
        });
        let (fans, mut is_used) = (Fans::new(self, live), vec![false; self.points.len()]);
        for (_, kept, gone) in offers {
            let (a, b) = (kept as usize, gone as usize);
            if !is_used[a] && !is_used[b] {
                let quadric = quadrics[a].plus(&quadrics[b]);
                let (place, _) = quadric.least(self.points[a].midpoint(self.points[b]));
                if self.may_collapse([kept, gone], place, quadric.facing.normalize_or_zero(), &fans) {
                    self.collapse([kept, gone], place, &fans);
                    (quadrics[a], is_used[a], is_used[b]) = (quadric, true, true);
                }
            }
        }
    }

    /// Whether the surface stays manifold and well shaped if both `ends` of an edge go to `place`, where it is `facing`.
    fn may_collapse(&self, ends: [u32; 2], place: DVec3, facing: DVec3, fans: &Fans) -> bool {
        // The far edges of the triangles that stay must make one ring, which has no point twice.
        let (mut ring, mut count) = ([0; MOST_NEIGHBOURS], 0);
        for (end, other) in [(ends[0], ends[1]), (ends[1], ends[0])] {
            for &triangle in fans.of(end) {
                let [a, b, c] = self.triangles[triangle as usize];
                let (from, to) = if a == end {
                    (b, c)
                } else if b == end {
                    (c, a)
                } else {
                    (a, b)
                };
                if !self.is_live[triangle as usize] || from == other || to == other {
                    continue;
                }
                if count == MOST_NEIGHBOURS || ring[..count].contains(&from) {
                    return false;
                }
                (ring[count], count) = (from, count + 1);
                let (from, to) = (self.points[from as usize], self.points[to as usize]);
                let ((old, was), (new, is)) = (shape(self.points[end as usize], from, to), shape(place, from, to));
                let upright = new.dot(facing) >= LEAST_FACING.min(old.dot(facing));
                if !upright || old.dot(new) < LEAST_COSINE || is < was.min(SLIVER * SLIVER) {
                    return false;
                }
            }
        }
        count >= 3
    }

    fn collapse(&mut self, [kept, gone]: [u32; 2], place: DVec3, fans: &Fans) {
        let (number, mut changes) = (self.collapses.len() as u32 + 1, [self.changes.len() as u32; 3]);
        for (half, end) in [gone, kept].into_iter().enumerate() {
            for &triangle in fans.of(end) {
                let index = triangle as usize;
                if self.is_live[index] {
                    self.changes.push([triangle, std::mem::replace(&mut self.latest[index], number)]);
                    if end == gone {
                        self.is_live[index] = !self.triangles[index].contains(&kept);
                        self.rename(index, gone, kept);
                    }
                }
            }
            changes[half + 1] = self.changes.len() as u32;
        }
        self.collapses.push(Collapse { kept, gone, place: self.points[kept as usize], changes });
        self.points[kept as usize] = place;
    }

    /// Puts one point for another in a triangle, if that is live.
    fn rename(&mut self, triangle: usize, from: u32, to: u32) {
        for corner in &mut self.triangles[triangle] {
            if *corner == from && self.is_live[triangle] {
                *corner = to;
            }
        }
    }

    /// Undoes the collapse with this number, after all later ones that build on it. Changed triangles go to `changed`.
    fn undo(&mut self, number: u32, changed: &mut Vec<u32>) {
        let mut waiting = vec![number];
        while let Some(&number) = waiting.last() {
            let Collapse { kept, gone, place, changes } = self.collapses[number as usize - 1];
            let [start, middle, end] = changes.map(|change| change as usize);
            let latest = self.changes[start..end].iter().map(|change| self.latest[change[0] as usize]).max();
            if let Some(later) = latest.filter(|&latest| latest > number) {
                waiting.push(later);
                continue;
            }
            for change in start..end {
                let [triangle, before] = self.changes[change];
                if change < middle {
                    self.rename(triangle as usize, kept, gone);
                }
                (self.is_live[triangle as usize], self.latest[triangle as usize]) = (true, before);
                changed.push(triangle);
            }
            self.points[kept as usize] = place;
            waiting.pop();
        }
    }

    /// Undoes collapses until none of the triangles cross. All that are live are `suspects` at first.
    fn uncross(&mut self, mut suspects: Vec<u32>, job: &Job) -> Result<()> {
        // A triangle is in the tree of each round in which it changed, so the last of those has its right box.
        let (mut trees, mut last_tree) = (Vec::new(), vec![0; self.triangles.len()]);
        while !suspects.is_empty() {
            job.step("checking", 0, 0)?;
            let bounds = |triangle: u32| {
                let [a, b, c] = corners(&self.points, self.triangles[triangle as usize]);
                Bounds { min: a.min(b).min(c) - GAP, max: a.max(b).max(c) + GAP }
            };
            let round = trees.len();
            suspects.iter().for_each(|&triangle| last_tree[triangle as usize] = round);
            trees.push(BoxTree::new(suspects.iter().map(|&triangle| (bounds(triangle), triangle)).collect()));
            let blame = |&own: &u32| {
                let (Bounds { min, max }, mut blamed) = (bounds(own), None);
                let touches = |other: &Bounds| (other.min - max).max(min - other.max).max_element() <= 0.0;
                for (age, tree) in trees.iter().enumerate() {
                    tree.search(&touches, &mut |other| {
                        let (a, b) = (own as usize, other as usize);
                        let later = if self.latest[a] > self.latest[b] { a } else { b };
                        if last_tree[b] == age
                            && (age < round || a < b)
                            && self.latest[later] > 0
                            && cross(&self.points, self.triangles[a], self.triangles[b])
                        {
                            blamed = Some((later, self.latest[later]));
                        }
                    });
                }
                Some((own, blamed?))
            };
            let faults: Vec<(u32, (usize, u32))> = suspects.par_iter().filter_map(blame).collect();
            suspects.clear();
            for (own, (triangle, number)) in faults {
                if self.latest[triangle] == number {
                    self.undo(number, &mut suspects);
                }
                // It may cross a third as well.
                suspects.push(own);
            }
            suspects.sort_unstable();
            suspects.dedup();
        }
        Ok(())
    }
}

/// A triangle's unit normal, and the square of its height over its length.
#[inline(always)]
fn shape(a: DVec3, b: DVec3, c: DVec3) -> (DVec3, f64) {
    let (normal, longest) =
        (area([a, b, c]), a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a)));
    (normal.normalize_or_zero(), normal.length_squared() / (longest * longest))
}
