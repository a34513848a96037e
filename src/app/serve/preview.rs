//! The world that the editor shows, and what it is told of it.

use serde_json::{Value, json};

use super::http::Fields;
use super::overlay;
use super::studio::Studio;
use crate::Model;
use crate::base::diag::Result;
use crate::base::job::Job;
use crate::motion::clocks::{SHORT, common_period};
use crate::output::export::{self, Format};
use crate::scene::{Bend, Form, Scene, ShapeId};

/// The form of the world on show: that of `--bones`. An edit of motion then leaves its meshes as they were.
pub const PREVIEW: Form = Form { bones: true, one_loop: false };

pub fn keyed_world(studio: &Studio, model: &Model, fields: &Fields, job: &Job) -> Result<Value> {
    let (rig, clip) = (&model.drawing.rig, model.simulate(false, job)?);
    let mut world = world(studio, &model.scene_of(&clip, PREVIEW, job)?, model, fields, job)?;
    world["travels"] = (!clip.travellers.is_empty()).into();
    world["layers"] = overlay::layers(rig, &clip).into();
    Ok(world)
}

/// A scene of `model`. Its text is left out if it may stall the page, unless the field `large` is set.
pub fn world(studio: &Studio, scene: &Scene, model: &Model, fields: &Fields, job: &Job) -> Result<Value> {
    let (rig, any_size) = (&model.drawing.rig, fields.get("large") == Some("true"));
    let x3d = export::write(scene, Format::X3d, &studio.config.templates, job)?;
    let periods: Vec<f64> = scene.clocks.iter().map(|clock| clock.period).collect();
    let period = common_period(&periods, SHORT);
    Ok(json!({
        "x3d": (any_size || !may_stall(scene, x3d.len())).then(|| String::from_utf8_lossy(&x3d)),
        "bytes": x3d.len(),
        "segments": rig.segments.len(),
        "duration": period.unwrap_or(periods.iter().copied().fold(0.0, f64::max)),
        "travels": false,
        "loops": period.is_some(),
        "view": format!("{:?}", rig.setting.view),
        "layers": [],
    }))
}

/// X_ITE parses and draws on the page's only thread, so a large world waits until it is asked for.
fn may_stall(scene: &Scene, bytes: usize) -> bool {
    let bones = |shape: &ShapeId| match &scene.shapes[*shape].bend {
        Some(Bend::Bones(skeleton)) => skeleton.bones.len(),
        _ => 0,
    };
    let joints: usize = scene.nodes.iter().flat_map(|node| &node.shapes).map(bones).sum();
    bytes > 12_000_000 || scene.nodes.len() + joints > 10_000 || scene.shown_points() > 2_000_000
}
