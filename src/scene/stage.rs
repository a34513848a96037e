//! What surrounds the creature: the sky, the air and the ground.

use glam::{DVec3, Vec3};

use super::store::{decimals, grain};
use super::tree::{Ground, Stage};
use super::{Color, NodeId, Part, Scene, Shape, ShapeId, Surface};
use crate::base::diag::{Diagnostic, Result};
use crate::base::job::Job;
use crate::body::terrain::{Plot, terrain};
use crate::body::{Body, soil};
use crate::language::expr::Formula;
use crate::motion::{Clip, TOLERANCE};

/// Where there is a ground and no `fog:`, how far one sees, in distances from the first viewpoint to what it looks at.
/// Viewers' fog starts at the eye, so the creature then has a twentieth of haze.
const CLEAR_SIGHT: f64 = 20.0;
/// The same for the furthest viewpoint, which may be hazier.
const LEAST_SIGHT: f64 = 7.0;
/// The width of a tile of the ground's grain, in the first viewpoint's distances. A texel is then about a pixel of 480.
const TILE: f64 = 0.33;
/// The least alpha that casts a shadow.
const SOLID: f32 = 0.6;

/// Adds the fog and the ground to a scene that has its viewpoints. A creature in place has no ground.
pub fn add_stage(scene: &mut Scene, body: &Body, clips: &[&Clip], job: &Job) -> Result<()> {
    let (rig, size, scenery) = (body.rig, body.size, &body.rig.setting.scenery);
    let height = rig.setting.ground.as_ref().filter(|_| scene.speed.is_none());
    let story = body.growth.is_some() || rig.tildes.iter().any(|tilde| tilde.verb.replays);
    let fog = fog(scene, scenery.fog, height.is_some(), job);
    scene.stage = Stage { fog, shadows: !scenery.shadowless, story, ground: None };
    let Some(height) = height else { return Ok(()) };
    let tolerance = clips.iter().filter_map(|clip| clip.ground_tolerance).reduce(f64::min).unwrap_or(TOLERANCE * size);
    let footfalls: Vec<_> = clips.iter().flat_map(|clip| &clip.footfalls).copied().collect();
    add_ground(scene, height, &scenery.soil, tolerance, &footfalls, job)
}

/// How far each viewpoint is from what it looks at.
fn distances(scene: &Scene) -> impl Iterator<Item = f64> {
    scene.viewpoints.iter().map(|view| view.position.distance(view.center))
}

/// How far one sees: as far as is `asked`, or else so far that a ground fades out.
pub fn fog(scene: &Scene, asked: Option<f64>, has_ground: bool, job: &Job) -> Option<f64> {
    let first = distances(scene).next()?;
    if let Some(fog) = asked.filter(|&fog| fog < 1.3 * first) {
        let warning = Diagnostic::warning(format!("`fog: {fog}` hides the model, which is {first:.1} from the camera"));
        job.remark(warning.hint(format!("fog counts from the eye: try `fog: {}`", (4.0 * first).ceil())));
    }
    asked.or(has_ground.then(|| (CLEAR_SIGHT * first).max(LEAST_SIGHT * distances(scene).fold(0.0, f64::max))))
}

/// Adds the terrain under the scene's bounds, and out to its fog.
pub fn add_ground(
    scene: &mut Scene,
    height: &Formula,
    soil: &[Color],
    tolerance: f64,
    footfalls: &[DVec3],
    job: &Job,
) -> Result<()> {
    let reach = scene.stage.fog.unwrap_or(0.0) + distances(scene).fold(0.0, f64::max);
    let plot = Plot { swept: scene.bounds, reach, tolerance, footfalls, soil };
    let (mut mesh, shape) = (terrain(height, &plot, job)?, ShapeId::new(scene.shapes.len()));
    let tile = TILE * distances(scene).fold(f64::INFINITY, f64::min);
    mesh.mappings = vec![Some(soil::grain(&mesh, tile))];
    scene.stage.ground = Some(Ground { shape, height: height.clone() });
    scene.nodes[NodeId::ROOT].shapes.push(shape);
    scene.shapes.push(Shape { decimals: decimals(grain(&mesh, 0.3 * tolerance)), mesh, bend: None });
    Ok(())
}

impl Part {
    /// Whether it casts a shadow, which lines and what is nearly clear do not.
    pub fn stops_light(&self) -> bool {
        self.surface != Surface::Lines && self.material.alpha >= SOLID
    }
}

impl Scene {
    /// Whether a shape is the terrain.
    pub fn is_ground(&self, shape: ShapeId) -> bool {
        self.stage.ground.as_ref().is_some_and(|ground| ground.shape == shape)
    }

    /// The colours behind everything, from straight up to straight down, each with its angle from straight up in
    /// radians. The background colour is at the horizon, and under a ground also below it, where fog meets it.
    ///
    /// A dark colour is water, which is brighter above; a pale one is air, which is deeper above. Black, white and
    /// greys are backdrops, and stay flat.
    pub fn sky(&self) -> Vec<(f64, Color)> {
        let level = Vec3::from(self.background);
        let hue = ((level.max_element() - level.min_element()) / 0.08).min(1.0);
        if hue == 0.0 {
            return vec![(0.0, self.background)];
        }
        let paleness = ((level.element_sum() / 3.0 - 0.35) / 0.25).clamp(0.0, 1.0);
        let deeper = level * level / level.max_element().sqrt();
        let above = (level * 1.75).min(level + 0.16).lerp(deeper * Vec3::new(0.88, 0.95, 1.0), paleness);
        let below = (level * 0.45).lerp(level * 0.84, paleness);
        let toward = |color: Vec3, share: f32| level.lerp(color, hue * share).min(Vec3::ONE).to_array();
        let down = if self.stage.ground.is_some() { 0.0 } else { 1.0 };
        let stops: [(f64, Color); 7] = [
            (0.0, toward(above, 1.0)),
            (66.0, toward(above, 1.0)),
            (80.0, toward(above, 0.5)),
            (90.0, self.background),
            (106.0, toward(below, 0.55 * down)),
            (128.0, toward(below, down)),
            (180.0, toward(below, down)),
        ];
        stops.map(|(degrees, color)| (degrees.to_radians(), color)).into()
    }
}
