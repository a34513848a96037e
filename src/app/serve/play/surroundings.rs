//! The world around a running creature, whose ground is laid afresh as it travels.

use glam::DVec3;

use crate::base::diag::Result;
use crate::base::job::Job;
use crate::base::space::Bounds;
use crate::language::rig::Setting;
use crate::scene::{Scene, live};

/// A world without its creature or its ground.
#[derive(Clone)]
pub struct Surroundings {
    pub(super) scene: Scene,
    pub(super) setting: Setting,
    /// Where the ground is fine.
    pub(super) area: Bounds,
    /// That of the traveller, or else of the whole model.
    pub(super) size: f64,
}

impl Surroundings {
    pub fn with_ground(mut self, job: &Job) -> Result<Scene> {
        live::add_ground_in(&mut self.scene, self.area, self.size, &self.setting, job)?;
        Ok(self.scene)
    }

    pub(super) fn centre_on(&mut self, place: DVec3) {
        let half = (self.area.max - self.area.min) / 2.0;
        self.area = Bounds { min: place - half, max: place + half };
    }
}
