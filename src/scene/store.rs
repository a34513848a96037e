//! Puts baked keys into a scene, with one clock for each period and one track for each set of keys.

use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashMap;

use super::{Clock, ClockId, Placement, RotationTrackId, Scene, Track, VectorTrackId};
use crate::base::hashing::OFF_GRID;
use crate::body::Mesh;
use crate::scene::bake::{Channels, Keys};

/// What a scene holds already.
#[derive(Default)]
pub struct Store {
    clocks: FxHashMap<u32, ClockId>,
    tracks: FxHashMap<u64, usize>,
}

impl Store {
    /// One that knows the clocks of `scene`.
    pub fn of(scene: &Scene) -> Self {
        let clocks = scene.clocks.iter().zip(0..).map(|(clock, id)| ((clock.period as f32).to_bits(), ClockId(id)));
        Self { clocks: clocks.collect(), ..Self::default() }
    }

    pub fn track<T>(&mut self, clocks: &mut Vec<Clock>, keys: Keys<T>) -> Track<T> {
        let clock = *self.clocks.entry((keys.period as f32).to_bits()).or_insert_with(|| {
            clocks.push(Clock { period: keys.period });
            ClockId::new(clocks.len() - 1)
        });
        Track { clock, keys: keys.cycles, values: keys.values }
    }

    pub fn placement(&mut self, scene: &mut Scene, channels: &Channels) -> Placement {
        let Scene { clocks, vectors, rotations, .. } = scene;
        let mut vector =
            |keys| VectorTrackId::new(self.share(clocks, vectors, keys, |value: &glam::DVec3| value.to_array()));
        let (translation, scale) =
            (channels.translation.as_ref().map(&mut vector), channels.scale.as_ref().map(vector));
        let rotation = channels.rotation.as_ref().map(|keys| self.share(clocks, rotations, keys, |value| snap(*value)));
        Placement { start: channels.start, translation, rotation: rotation.map(RotationTrackId::new), scale }
    }

    /// The same placement as one of the scene `other`, with its tracks copied.
    pub fn adopt(&mut self, scene: &mut Scene, other: &Scene, placement: &Placement) -> Placement {
        fn keys<T: Clone>(scene: &Scene, track: &Track<T>) -> Keys<T> {
            Keys { period: scene.clocks[track.clock].period, cycles: track.keys.clone(), values: track.values.clone() }
        }
        let [translation, scale] =
            [placement.translation, placement.scale].map(|id| Some(keys(other, &other.vectors[id?])));
        let rotation = placement.rotation.map(|id| keys(other, &other.rotations[id]));
        self.placement(scene, &Channels { start: placement.start, translation, rotation, scale })
    }

    fn share<T: Clone, const N: usize>(
        &mut self,
        clocks: &mut Vec<Clock>,
        tracks: &mut Vec<Track<T>>,
        keys: &Keys<T>,
        numbers: impl Fn(&T) -> [f64; N],
    ) -> usize {
        let mut hasher = DefaultHasher::new();
        N.hash(&mut hasher);
        let all = keys.values.iter().flat_map(numbers).chain(keys.cycles.iter().copied()).chain([keys.period]);
        all.for_each(|number| hasher.write_u32((number as f32).to_bits()));
        if let Some(&known) = self.tracks.get(&hasher.finish()) {
            return known;
        }
        self.tracks.insert(hasher.finish(), tracks.len());
        tracks.push(self.track(clocks, keys.clone()));
        tracks.len() - 1
    }
}

/// A rotation's numbers without the noise of rounding, which would keep like limbs from sharing their keys.
fn snap(rotation: glam::DQuat) -> [f64; 4] {
    rotation.to_array().map(|part| (part * 1e7 * OFF_GRID).round() + 0.0)
}

/// The decimals at which rounding changes a number by at most half of `grain`.
pub fn decimals(grain: f64) -> u8 {
    (-libm::log10(grain)).ceil().clamp(0.0, 15.0) as u8
}

/// The step that a mesh's points may be rounded to: at most `coarsest`, and fine enough for its small faces.
pub fn grain(mesh: &Mesh, coarsest: f64) -> f64 {
    let faces = mesh.parts.iter().flat_map(|part| part.faces.iter().step_by(1 + part.faces.len() / 499));
    let edge = |face: &crate::body::Face| mesh.points[face.0[0] as usize].distance(mesh.points[face.0[1] as usize]);
    let mut edges: Vec<f32> = faces.map(edge).filter(|&length| length > 0.0).collect();
    edges.sort_unstable_by(f32::total_cmp);
    edges.get(edges.len() / 8).map_or(coarsest, |&small| (f64::from(small) / 4.0).clamp(coarsest / 100.0, coarsest))
}
