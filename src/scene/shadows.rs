//! Soft dark patches that lie on the ground under each body. VRML97 has no shadows, and of the viewers of X3D only X_ITE
//! draws the standard's.

use std::collections::BTreeMap;

use glam::{DAffine2, DAffine3, DMat2, DVec2, DVec3, Vec3, Vec3Swizzles};

use super::store::decimals;
use super::{Image, NodeId, Scene, Track};
use crate::base::cycle::{even_keys, golden};
use crate::base::diag::Result;
use crate::base::job::Job;
use crate::language::expr::Formula;

/// The most bodies that get a patch.
const MOST: usize = 32;
/// Texels along a patch's side.
const TEXELS: usize = 64;
/// Cells along the side of a patch that moves, and of one that does not.
const CELLS: [usize; 2] = [6, 20];
/// Keys in each second, and the most in all.
const KEY_RATE: f64 = 6.0;
const MOST_KEYS: f64 = 200.0;
/// Moments over which a body's outline from above is averaged.
const MOMENTS: usize = 6;
/// The most faces of a shape that are looked at.
const FACES: usize = 1500;
/// The alpha under the middle of a body.
const DARKNESS: f64 = 0.6;
/// How far a patch lies above the ground, as a share of its width.
const LIFT: f64 = 0.004;

pub struct BlobShadow {
    pub image: Image,
    pub cells: usize,
    pub points: Vec<Vec3>,
    pub keys: Option<Track<Vec<Vec3>>>,
    pub decimals: u8,
}

#[cfg(feature = "app")]
impl BlobShadow {
    /// The points of a still patch, once its body has been carried from the frame `start` to `now`.
    pub fn carried(&self, ground: &Formula, start: &DAffine3, now: &DAffine3) -> Vec<Vec3> {
        let (corner, plan) = (self.points[0].xz().as_dvec2(), plan(start, now));
        let width = f64::from(self.points[self.cells].x) - corner.x;
        let first = corner - start.translation.xz();
        drape(
            ground,
            self.cells,
            |cell| plan.transform_point2(first + cell * (width / self.cells as f64)),
            LIFT * width,
        )
    }
}

/// A patch for what stands still, and one for all that each travelling node carries.
pub fn patches(scene: &Scene, job: &Job) -> Result<Vec<BlobShadow>> {
    let Some(ground) = scene.stage.ground.as_ref().filter(|_| scene.stage.shadows) else { return Ok(Vec::new()) };
    let (mut carriers, mut bodies) = (Vec::new(), BTreeMap::<NodeId, Vec<NodeId>>::new());
    for (index, node) in scene.nodes.iter().enumerate() {
        let above = carriers.get(node.parent.index()).copied().unwrap_or(NodeId::ROOT);
        let starts = above == NodeId::ROOT && node.placement.translation.is_some();
        carriers.push(if starts { NodeId::new(index) } else { above });
        if node.shapes.iter().any(|&shape| !scene.is_ground(shape)) {
            bodies.entry(carriers[index]).or_default().push(NodeId::new(index));
        }
    }
    let mut patches = Vec::new();
    for (&carrier, nodes) in bodies.iter().take(MOST) {
        job.proceed()?;
        patches.extend(patch(scene, &ground.height, carrier, nodes));
    }
    Ok(patches)
}

pub fn patch(scene: &Scene, ground: &Formula, carrier: NodeId, nodes: &[NodeId]) -> Option<BlobShadow> {
    let clock = scene.clock_of(&scene.nodes[carrier].placement);
    let longest = scene.clocks.iter().map(|clock| clock.period).fold(0.0, f64::max);
    let period = clock.map_or(longest, |clock| scene.clocks[clock].period);
    let start = scene.frame(carrier, 0.0);
    let plan = |time: f64| plan(&start, &scene.frame(carrier, time));

    let moments = if longest > 0.0 { MOMENTS } else { 1 };
    let mut spots = Vec::new();
    for time in (0..moments).map(|moment| golden(moment) * period) {
        cover(scene, nodes, time, plan(time).inverse(), &mut spots);
    }
    let low = spots.iter().map(|spot| spot.0).reduce(DVec2::min)?;
    let high = spots.iter().map(|spot| spot.0).reduce(DVec2::max)?;
    let width = Some(1.3 * (high - low).max_element()).filter(|width| width.is_normal())?;
    let corner = (low + high - width) / 2.0;

    let cells = CELLS[usize::from(clock.is_none())];
    let pose = |time: f64| {
        let plan = plan(time);
        let place = |cell: DVec2| plan.transform_point2(corner + cell * (width / cells as f64));
        drape(ground, cells, place, LIFT * width)
    };
    let keys = clock.map(|clock| {
        let steps = (KEY_RATE * period).clamp(8.0, MOST_KEYS).round();
        let keys = even_keys(steps);
        Track { clock, values: keys.iter().map(|key| pose(key.min(1.0 - 1e-9) * period)).collect(), keys }
    });
    let texel = width / TEXELS as f64;
    let spots = spots.iter().map(|&(spot, area)| ((spot - corner) / texel, area / (texel * texel * moments as f64)));
    Some(BlobShadow { image: blot(spots), cells, points: pose(0.0), keys, decimals: decimals(0.002 * width) })
}

/// How a carrier has moved over the ground and turned about Y, from its frame at the `start`.
fn plan(start: &DAffine3, now: &DAffine3) -> DAffine2 {
    let turn = now.matrix3 * start.matrix3.transpose();
    let heading = DVec2::new(turn.x_axis.x + turn.z_axis.z, turn.x_axis.z - turn.z_axis.x).normalize_or(DVec2::X);
    DAffine2::from_mat2_translation(DMat2::from_cols(heading, heading.perp()), now.translation.xz())
}

/// Adds spots on the faces that `nodes` show, seen from above and put through `plan`, each with the area that it covers.
fn cover(scene: &Scene, nodes: &[NodeId], time: f64, plan: DAffine2, spots: &mut Vec<(DVec2, f64)>) {
    let skip = 1 + nodes.len() / 400;
    for &node in nodes.iter().step_by(skip) {
        let frame = scene.frame(node, time);
        for shape in scene.nodes[node].shapes.iter().filter(|&&shape| !scene.is_ground(shape)) {
            let (shape, points) = (&scene.shapes[*shape], scene.points(&scene.shapes[*shape], time));
            for part in shape.mesh.parts.iter().filter(|part| part.stops_light()) {
                let stride = 1 + part.faces.len() / FACES;
                for face in part.faces.iter().step_by(stride) {
                    let flat = |index: u32| {
                        plan.transform_point2(frame.transform_point3(points[index as usize].as_dvec3()).xz())
                    };
                    let [a, b, c, d] = face.0.map(flat);
                    // A closed body covers each place twice.
                    let area = (c - a).perp_dot(d - b).abs() / 4.0 * (skip * stride) as f64;
                    let middle = (a + b + c + d) / 4.0;
                    spots.extend([a, b, c, d].map(|corner| (corner.lerp(middle, 0.5), area / 4.0)));
                }
            }
        }
    }
}

/// A black image whose alpha is the blurred cover of these spots, which are in texels.
fn blot(spots: impl Iterator<Item = (DVec2, f64)>) -> Image {
    let mut cover = vec![0.0; TEXELS * TEXELS];
    spots.for_each(|(spot, area)| cover[spot.y as usize * TEXELS + spot.x as usize] += area);
    for step in [1, TEXELS].repeat(4) {
        let at = |index: usize| cover.get(index).copied().unwrap_or(0.0);
        cover =
            (0..cover.len()).map(|index| (at(index.wrapping_sub(step)) + at(index) + at(index + step)) / 3.0).collect();
    }
    let texel = |cover: &f64| [0, 0, 0, (255.0 * DARKNESS * (1.0 - libm::exp(-2.0 * cover))) as u8];
    Image { size: [TEXELS; 2], channels: 4, levels: cover.iter().flat_map(texel).collect() }
}

/// A grid of points just above the ground, each raised by as much as the ground bulges between it and its neighbours.
fn drape(ground: &Formula, cells: usize, place: impl Fn(DVec2) -> DVec2, lift: f64) -> Vec<Vec3> {
    let height = |cell: DVec2| {
        let DVec2 { x, y: z } = place(cell);
        ground.at(x, z).unwrap_or(0.0)
    };
    let point = |cell: DVec2| {
        let (own, ways) = (height(cell), [DVec2::X, DVec2::Y, DVec2::ONE]);
        let bulge = |way: DVec2| height(cell + way / 2.0) - (own + height(cell + way)) / 2.0;
        let most = ways.into_iter().flat_map(|way| [bulge(way), bulge(-way)]).fold(0.0, f64::max);
        DVec3::from((place(cell), own + 1.2 * most + lift)).xzy().as_vec3()
    };
    grid(cells).map(point).collect()
}

/// The corners of so many cells each way, row by row.
pub fn grid(cells: usize) -> impl Iterator<Item = DVec2> {
    (0..=cells).flat_map(move |row| (0..=cells).map(move |column| DVec2::new(column as f64, row as f64)))
}
