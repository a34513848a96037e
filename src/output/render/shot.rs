//! How a scene is looked at.

use glam::DVec3;

use crate::scene::NodeId;

/// How a scene is looked at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shot {
    /// Width and height in pixels. In a contact sheet it is the size of each frame.
    pub size: [u32; 2],
    /// The moment of the first frame, in seconds.
    pub at: f64,
    /// The seconds that a GIF or a contact sheet covers, in place of one loop.
    pub duration: Option<f64>,
    /// The index of one of the scene's viewpoints.
    pub view: usize,
    /// Degrees that the camera goes round to its right, about what it looks at.
    pub turn: f64,
    /// Degrees that it rises, likewise.
    pub tilt: f64,
    /// How many times larger things look.
    pub zoom: f64,
    /// Whether the camera goes once round in the course of a GIF or a contact sheet.
    pub orbit: bool,
    /// What it looks at and goes round, in place of the viewpoint's centre.
    pub aim: Option<Aim>,
}

/// A point that rides on a node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aim {
    /// [`NodeId::ROOT`] for a point that is fixed in the world.
    pub node: NodeId,
    /// In that node's frame.
    pub point: DVec3,
}

impl Default for Shot {
    fn default() -> Self {
        Self {
            size: [640, 480],
            at: 0.0,
            duration: None,
            view: 0,
            turn: 0.0,
            tilt: 0.0,
            zoom: 1.0,
            orbit: false,
            aim: None,
        }
    }
}

/// `count` even steps from 0 towards 1.
pub fn steps(count: usize) -> Vec<f64> {
    (0..count).map(|step| step as f64 / count as f64).collect()
}
