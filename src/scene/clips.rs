//! What differs between the clips of a scene.

use super::{Placement, Scene};
use crate::base::space::same_turn;

impl Scene {
    /// Whether any clip changes a node's translation, its rotation and its scale, in time or from the first clip.
    pub(crate) fn varying(&self, node: usize) -> [bool; 3] {
        let own = &self.nodes[node].placement;
        let (first, others) = (own.start, self.other_clips.iter().map(|clip| &clip.placements[node]));
        others.chain([own]).fold([false; 3], |[slides, turns, swells], other| {
            let Placement { start, translation, rotation, scale } = other;
            let is_moved = start.translation.distance(first.translation) > 1e-9 * first.translation.length() + 1e-12;
            [
                slides || translation.is_some() || is_moved,
                turns || rotation.is_some() || !same_turn(&start.rotation, &first.rotation),
                swells || scale.is_some() || start.scale != first.scale,
            ]
        })
    }
}
