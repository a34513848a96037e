//! Which interpolator drives which fields.

use std::collections::BTreeMap;

use glam::DVec3;

use crate::scene::{Placement, RotationTrackId, ShapeId, VectorTrackId};

/// What one interpolator holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Channel {
    /// A track, less the vector with these bits.
    Translation(VectorTrackId, [u64; 3]),
    Rotation(RotationTrackId),
    Scale(VectorTrackId),
    Points(ShapeId),
    Shadow(usize),
}

/// The nodes that one interpolator drives, and the most decimals that any of them needs.
#[derive(Default)]
pub struct Targets {
    pub nodes: Vec<String>,
    pub decimals: u8,
}

/// The moving fields of the nodes written so far.
#[derive(Default)]
pub struct Routes {
    pub(super) channels: BTreeMap<Channel, Targets>,
    /// The text that is held back until the last interpolator is written.
    pub(super) text: Vec<u8>,
}

impl Routes {
    /// Routes a placement's tracks to `node`, with `rest` taken from its translations. Says whether it has any.
    pub fn place(&mut self, node: &str, placement: &Placement, rest: DVec3, decimals: u8) -> bool {
        let channels = [
            placement.translation.map(|track| Channel::Translation(track, rest.to_array().map(f64::to_bits))),
            placement.rotation.map(Channel::Rotation),
            placement.scale.map(Channel::Scale),
        ];
        for &channel in channels.iter().flatten() {
            let targets = self.channels.entry(channel).or_default();
            targets.nodes.push(node.into());
            targets.decimals = targets.decimals.max(decimals);
        }
        channels.iter().any(Option::is_some)
    }

    /// Routes a shape's keyed points to its `Coordinate` node.
    pub fn bend(&mut self, node: &str, shape: ShapeId) {
        self.channels.entry(Channel::Points(shape)).or_default().nodes.push(node.into());
    }

    /// Routes a patch of shadow's keyed points to its `Coordinate` node.
    pub fn cast(&mut self, node: &str, patch: usize) {
        self.channels.entry(Channel::Shadow(patch)).or_default().nodes.push(node.into());
    }
}
