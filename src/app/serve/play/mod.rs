//! Play mode: creatures that run in the server, each for one page, which asks for every step.

mod parts;
mod player;
mod sessions;
mod surroundings;

use serde_json::{Value, json};

use super::http::{Answer, Fields, Reply, refusal};
use super::preview;
use super::studio::Studio;
use crate::Model;
use crate::base::diag::Result;
use crate::base::job::Job;
use crate::base::lock::lock;
use crate::output::export::{self, Format};
pub use player::{Player, Sessions};

/// The world of `model` for Play mode, with a session that moves it. The field `from` names the session of the text
/// before, whose creature it takes the place of.
pub fn world(studio: &Studio, model: &Model, fields: &Fields, job: &Job) -> Result<Value> {
    let from = fields.get("from").unwrap_or_default();
    let before = studio.sessions.find(from);
    let (mut player, scene) = Player::new(model, before.as_ref().map(|before| lock(before).dolly()), job)?;
    let mut world = preview::world(studio, &scene, model, fields, job)?;
    if world["x3d"].is_null() {
        return Ok(world);
    }
    // The creature before has gone on meanwhile.
    if let Some(handover) = before.map(|before| lock(&before).handover()) {
        player.take_over(handover);
    }
    world["play"] = player.describe();
    world["play"]["session"] = studio.sessions.add(player, from)?.into();
    Ok(world)
}

/// Carries out the `orders` for a `session`, and tells where everything is then.
pub fn step(studio: &Studio, fields: &Fields) -> Answer {
    let (player, orders) = (find(studio, fields)?, fields.value("orders")?);
    let mut player = lock(&player);
    player.step(orders);
    let frame = serde_json::to_string(&player.sight()).map_err(|fault| refusal(500, fault.to_string()))?;
    Ok(Reply::new("application/json", frame))
}

/// A world that holds only the ground around a session's creature.
pub fn ground(studio: &Studio, fields: &Fields, job: &Job) -> Answer {
    let surroundings = lock(&*find(studio, fields)?).move_ground();
    let x3d = export::write(&surroundings.with_ground(job)?, Format::X3d, &studio.config.templates, job)?;
    Ok(Reply::new(Format::X3d.media_type(), x3d))
}

pub fn stop(studio: &Studio, fields: &Fields) -> Answer {
    studio.sessions.remove(fields.need("session")?);
    Reply::json(json!(null))
}

fn find(studio: &Studio, fields: &Fields) -> Answer<sessions::Shared<Player>> {
    studio.sessions.find(fields.need("session")?).ok_or_else(|| refusal(410, "this session of Play mode has ended"))
}
