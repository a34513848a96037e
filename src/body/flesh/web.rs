//! A membrane from rib to rib: a sheet, or the middle of a slab that melts into a skin.

use glam::{DVec2, DVec3};

use super::chain::Chain;
use super::probe::DistanceSample;
use super::row::{Row, Step};
use crate::base::boxes::{BoxTree, padded};
use crate::base::space::{Bounds, ease};
use crate::body::Influence;
use crate::language::rig::{Material, TildeId};

/// The share of the way out over which a web forgets the bends of its root.
const ROOT_PULL: f64 = 0.6;
/// A slab is meshed so thick that at most this many squares of its thickness cover it.
const MOST_SQUARES: f64 = 700.0;

/// A web as it was drawn.
#[derive(Clone, Debug, PartialEq)]
pub struct WebPlan {
    pub tilde: TildeId,
    /// At least two.
    pub ribs: Vec<RibPlan>,
    pub reach: f64,
    pub scallop: f64,
    pub is_closed: bool,
    pub thickness: f64,
    pub fillet: f64,
    pub material: Material,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RibPlan {
    pub row: Row,
    /// The steps from its foot to the next rib's, each turned that way, if there are any.
    pub root: Option<Row>,
}

/// A place on a web is the share of the way from its root to the ribs' reach, and a count of ribs from the first.
pub struct Web {
    pub plan: WebPlan,
    ribs: Vec<Chain>,
    roots: Vec<Option<Chain>>,
}

/// Places on a web, in rows from its root to its edge.
pub struct Grid {
    pub places: Vec<DVec2>,
    pub points: Vec<DVec3>,
    /// The corners of each cell.
    pub cells: Vec<[u32; 4]>,
}

impl Web {
    pub fn new(plan: WebPlan) -> Self {
        let ribs = plan.ribs.iter().map(|rib| Chain::line(rib.row.clone())).collect();
        let roots = plan.ribs.iter().map(|rib| rib.root.clone().map(Chain::line)).collect();
        Self { plan, ribs, roots }
    }

    /// The spaces between its ribs.
    pub fn panels(&self) -> usize {
        self.ribs.len() - usize::from(!self.plan.is_closed)
    }

    /// The panel that a place is in, and the share of the way across it.
    fn panel(&self, place: DVec2) -> (usize, f64) {
        let panel = (place.y as usize).min(self.panels() - 1);
        (panel, place.y - panel as f64)
    }

    /// A rib, and the distance along it that is `out` of the way to the web's reach.
    fn on_rib(&self, rib: usize, out: f64) -> (&Chain, f64) {
        let rib = &self.ribs[rib % self.ribs.len()];
        (rib, out * self.plan.reach * rib.length)
    }

    fn point(&self, place: DVec2) -> DVec3 {
        let ((panel, t), count) = (self.panel(place), self.ribs.len());
        let on = |rib: usize| {
            let (rib, at) = self.on_rib(rib, place.x);
            rib.course(at).0
        };
        let (from, to) = (on(panel), on(panel + 1));
        let chord = to - from;
        // At each rib it leans half way to the next panel, so that the two meet with no crease.
        let lean = |other: Option<DVec3>| {
            let other = other.map_or(DVec3::ZERO, DVec3::normalize_or_zero) * chord.length();
            let halved = (chord + other).normalize_or_zero() * chord.length();
            (halved - chord) * ease(2.0 * (1.0 + chord.normalize_or_zero().dot(other.normalize_or_zero())))
        };
        let before = lean((panel > 0 || self.plan.is_closed).then(|| from - on(panel + count - 1)));
        let after = lean((panel + 2 < count || self.plan.is_closed).then(|| on(panel + 2) - to));
        let bowed = from + chord * t + (before * (1.0 - t) - after * t) * t * (1.0 - t);
        let Some(root) = &self.roots[panel] else { return bowed };
        let along = |share: f64| root.course(share * root.length).0;
        let pulled = from + chord * t + along(t) - along(0.0).lerp(along(1.0), t);
        pulled.lerp(bowed, ease(place.x / ROOT_PULL))
    }

    pub fn bones(&self, place: DVec2) -> impl Iterator<Item = (Influence, f64)> + use<> {
        let (panel, t) = self.panel(place);
        let scaled = |bones: [(Influence, f64); 2], by: f64| bones.map(|(bone, share)| (bone, share * by));
        let root = self.roots[panel].as_ref();
        // The root has no say at the ribs themselves.
        let rooted = root.map_or(0.0, |_| (1.0 - ease(place.x / ROOT_PULL)) * (6.0 * t * (1.0 - t)).min(1.0));
        let ribs = [(panel, 1.0 - t), (panel + 1, t)].map(|(rib, share)| {
            let (rib, at) = self.on_rib(rib, place.x);
            scaled(rib.binding.bones(at), share * (1.0 - rooted))
        });
        let root = root.map(|root| scaled(root.binding.bones(t * root.length), rooted));
        ribs.into_iter().chain(root).flatten()
    }

    /// How far out its free edge lies, `t` of the way across a panel.
    fn edge(&self, t: f64) -> f64 {
        1.0 - self.plan.scallop * 4.0 * t * (1.0 - t)
    }

    /// The shares of the way to a place from its root to its free edge, and from its first rib to its last.
    pub fn shares(&self, place: DVec2) -> [f32; 2] {
        let out = place.x / self.edge(self.panel(place).1).max(f64::MIN_POSITIVE);
        [out.min(1.0) as f32, (place.y / self.panels() as f64) as f32]
    }

    /// The step of the nearest rib.
    pub fn step(&self, place: DVec2) -> &Step {
        let (rib, at) = self.on_rib(place.y.round() as usize, place.x);
        rib.step(at)
    }

    /// A grid with `fineness` times the rows and the columns that a sheet needs.
    pub fn grid(&self, fineness: f64) -> Grid {
        let length = self.ribs.iter().map(|rib| self.plan.reach * rib.length).fold(0.0, f64::max);
        let bends = |rib: &Chain| {
            let stations = rib.binding.stations.partition_point(|&at| at < self.plan.reach * rib.length);
            stations.max((self.plan.reach * rib.row.steps.len() as f64) as usize)
        };
        let rows = (fineness * self.ribs.iter().map(bends).max().unwrap_or(0).clamp(8, 32) as f64).ceil() as usize;
        let mut across = Vec::new();
        for panel in 0..self.panels() {
            let [from, to] = [panel, panel + 1].map(|rib| self.point(DVec2::new(1.0, rib as f64)));
            let joints = self.roots[panel].as_ref().map_or(0, |root| root.row.steps.len().min(48));
            let columns = (12.0 * (from.distance(to) / length).sqrt()).clamp(4.0, 14.0).max(joints as f64);
            let columns = 2 * (fineness * columns / 2.0).ceil() as usize;
            across.extend((0..columns).map(|column| (panel as f64, column as f64 / columns as f64)));
        }
        across.extend((!self.plan.is_closed).then_some((self.panels() as f64, 0.0)));
        let place = |row: usize, (panel, t): (f64, f64)| DVec2::new(row as f64 / rows as f64 * self.edge(t), panel + t);
        let places: Vec<_> = (0..=rows).flat_map(|row| across.iter().map(move |&column| place(row, column))).collect();
        let (width, columns) = (across.len() as u32, (across.len() - usize::from(!self.plan.is_closed)) as u32);
        let cell = |row: u32, column: u32| {
            let [a, b] = [column, (column + 1) % width].map(|column| row * width + column);
            [a, b, b + width, a + width]
        };
        let cells = (0..rows as u32).flat_map(|row| (0..columns).map(move |column| cell(row, column))).collect();
        Grid { points: places.iter().map(|&place| self.point(place)).collect(), places, cells }
    }
}

/// A thick web: all within half its thickness of its grid.
pub struct Slab {
    pub web: Web,
    /// Half the thickness that it is meshed at.
    pub half: f64,
    pub fillet: f64,
    /// The longest edge that follows its folds.
    pub longest: f64,
    grid: Grid,
    triangles: BoxTree<[u32; 3]>,
}

impl Slab {
    pub fn new(web: Web) -> Self {
        let grid = web.grid(1.5);
        let corners = |triangle: [u32; 3]| triangle.map(|corner| grid.points[corner as usize]);
        let triangles = || grid.cells.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]);
        let area: f64 = triangles().map(corners).map(|[a, b, c]| 0.5 * (b - a).cross(c - a).length()).sum();
        let triangles = BoxTree::new(triangles().map(|triangle| (Bounds::of(corners(triangle)), triangle)).collect());
        let size = triangles.bounds().diagonal();
        let half = 0.5 * web.plan.thickness.max((area / MOST_SQUARES).sqrt()).max(size / 200.0);
        let longest = (4.0 * (area / grid.cells.len() as f64).sqrt()).max(2.0 * half);
        Self { half, fillet: web.plan.fillet.min(0.3 * size).max(half), longest, web, grid, triangles }
    }

    pub fn bounds(&self) -> Bounds {
        padded(self.triangles.bounds(), self.half)
    }

    /// The places and points of its middle, from its root outwards.
    pub fn points(&self) -> impl Iterator<Item = (DVec2, DVec3)> + '_ {
        self.grid.places.iter().copied().zip(self.grid.points.iter().copied())
    }

    pub fn probe(&self, member: usize, point: DVec3, reach: f64) -> Option<DistanceSample> {
        let mut best = None;
        self.triangles.near(point, reach + self.fillet + self.half, |triangle, reach| {
            let corners = triangle.map(|corner| self.grid.points[corner as usize]);
            let shares = nearest_in_triangle(corners, point);
            let offset = point - (corners[0] * shares.x + corners[1] * shares.y + corners[2] * shares.z);
            if offset.length_squared() < *reach * *reach {
                (*reach, best) = (offset.length(), Some((triangle, shares, offset)));
            }
        });
        let (triangle, shares, offset) = best?;
        let mut places = triangle.map(|corner| self.grid.places[corner as usize]);
        // The last cells of a closed web end on its first rib.
        let first = places[0].y;
        places.iter_mut().filter(|place| place.y < first).for_each(|place| place.y = self.web.panels() as f64);
        let normal = offset.normalize_or(DVec3::Y);
        Some(DistanceSample {
            member,
            distance: offset.length() - self.half,
            normal,
            fillet: self.fillet,
            thin: 1.2 * self.half,
            wide: self.half,
            place: places[0] * shares.x + places[1] * shares.y + places[2] * shares.z,
            restore: normal * ((0.5 * self.web.plan.thickness).max(0.15 * self.half) - self.half),
            share: 0.0,
        })
    }
}

/// The shares of its corners in the point of a triangle that is nearest to `point`.
fn nearest_in_triangle(corners: [DVec3; 3], point: DVec3) -> DVec3 {
    let [a, b, c] = corners.map(|corner| corner - point);
    let normal = (b - a).cross(c - a);
    let areas = DVec3::new(b.cross(c).dot(normal), c.cross(a).dot(normal), a.cross(b).dot(normal));
    if areas.min_element() > 0.0 {
        return areas / areas.element_sum();
    }
    let on_edge = |(from, to): (usize, usize)| {
        let (start, edge) = (corners[from] - point, corners[to] - corners[from]);
        let share = (-start.dot(edge) / edge.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        ((start + edge * share).length_squared(), DVec3::AXES[from].lerp(DVec3::AXES[to], share))
    };
    let [first, second, third] = [(0, 1), (1, 2), (2, 0)].map(on_edge);
    [second, third].into_iter().fold(first, |best, next| if next.0 < best.0 { next } else { best }).1
}
