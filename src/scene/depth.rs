//! The near and far planes of a scene's cameras.

use super::Scene;

/// The distances between which a viewer draws. Viewers' own suit only a model about as large as a room.
pub struct Depth {
    pub near: f64,
    pub far: f64,
}

impl Depth {
    /// Leaves room to zoom a hundredfold either way, while a 24-bit depth buffer still parts close surfaces.
    pub fn of(scene: &Scene) -> Self {
        let distances = || scene.viewpoints.iter().map(|view| view.position.distance(view.center));
        let closest = distances().filter(|&distance| distance > 0.0).reduce(f64::min).unwrap_or(1.0);
        let furthest = distances().fold(closest, f64::max) + scene.bounds.diagonal();
        Self { near: closest / 100.0, far: furthest * 100.0 }
    }

    /// A walking viewer's radius, its height and the step that it can climb. Viewers put their near plane at half that
    /// radius.
    pub fn avatar(&self) -> [f64; 3] {
        [2.0, 12.0, 6.0].map(|times| times * self.near)
    }

    /// How far a viewer goes in a second: a fifth of the way to what the closest viewpoint looks at.
    pub fn speed(&self) -> f64 {
        20.0 * self.near
    }
}
