//! The skins that were made last, so that a change of motion alone, or one more copy of a creature, fuses nothing.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use super::plan::Plan;
use super::shape::FusedMesh;
use crate::base::lock::lock;

/// The most that is kept: about 50 MB.
const MOST_SKINS: usize = 128;
const MOST_POINTS: usize = 400_000;

/// The last used is first.
static SKINS: Mutex<VecDeque<(Plan, Arc<FusedMesh>)>> = Mutex::new(VecDeque::new());

pub fn find(plan: &Plan) -> Option<Arc<FusedMesh>> {
    let mut skins = lock(&SKINS);
    let index = skins.iter().position(|known| known.0 == *plan)?;
    let found = skins.remove(index)?;
    skins.push_front(found);
    Some(skins[0].1.clone())
}

pub fn keep(plan: Plan, shape: Arc<FusedMesh>) {
    let mut skins = lock(&SKINS);
    skins.push_front((plan, shape));
    let mut points = 0;
    let fits = |known: &&(Plan, Arc<FusedMesh>)| {
        points += known.1.mesh.points.len();
        points <= MOST_POINTS
    };
    let kept = skins.iter().take(MOST_SKINS).take_while(fits).count();
    skins.truncate(kept);
}
