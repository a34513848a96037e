//! An animation for each clip. A track whose clock is quicker than the loop is repeated to fill it.

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;
use serde_json::json;

use super::document::{Animation, Channel, Document, Sampler, Target, Usage, push};
use crate::base::diag::Result;
use crate::base::job::Job;
use crate::base::limits::Limit;
use crate::base::space::same_turn;
use crate::scene::{Placement, RotationTrackId, Scene, ShapeId, Track, VectorTrackId};

/// Seconds for which a clip in which nothing moves holds its pose.
const HELD: f64 = 1.0;

/// A node that shows a shape with keyed points.
pub type Morphed<'a> = (usize, ShapeId, &'a Track<Vec<Vec3>>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Vectors(VectorTrackId),
    Rotations(RotationTrackId),
    Poses(ShapeId),
}

struct Writer<'a> {
    scene: &'a Scene,
    job: &'a Job,
    document: &'a mut Document,
    animation: Animation,
    duration: f64,
    sampler_of: FxHashMap<Source, usize>,
    keys: f64,
}

pub fn add_clips(document: &mut Document, scene: &Scene, morphed: &[Morphed], job: &Job) -> Result<()> {
    let own: Vec<Placement> = scene.nodes.iter().map(|node| node.placement).collect();
    let others = scene.other_clips.iter().map(|clip| (&clip.name, clip.duration, clip.speed, &clip.placements));
    let clips: Vec<_> = [(&scene.clip, scene.duration, scene.speed, &own)].into_iter().chain(others).collect();
    // Blender leaves a bone as the last clip had it, so what one clip changes, every clip sets.
    let (varying, mut keys) = (Vec::from_iter((0..own.len()).map(|node| scene.varying(node))), 0.0);
    for &(name, duration, speed, placements) in &clips {
        let animation = Animation {
            name: name.clone(),
            extras: speed.map(|speed| json!({ "speed": speed })),
            ..Animation::default()
        };
        let duration = duration.unwrap_or(HELD);
        let mut writer = Writer { scene, job, document, animation, duration, sampler_of: FxHashMap::default(), keys };
        (0..own.len()).try_for_each(|node| writer.place(node, &placements[node], varying[node]))?;
        morphed.iter().try_for_each(|&(node, shape, track)| writer.morph(node, shape, track))?;
        let animation = writer.animation;
        keys = writer.keys;
        document.animations.extend((!animation.channels.is_empty()).then_some(animation));
    }
    Ok(())
}

impl Writer<'_> {
    /// Adds a channel for the translation, the rotation and the scale of a node, as far as they are `wanted`.
    fn place(&mut self, node: usize, placement: &Placement, [slides, turns, swells]: [bool; 3]) -> Result<()> {
        let Placement { start, translation, rotation, scale } = *placement;
        let vectors = [("translation", translation, start.translation, slides), ("scale", scale, start.scale, swells)];
        for (path, id, held, _) in vectors.into_iter().filter(|vector| vector.3) {
            let sampler = match id.map(|id| (Source::Vectors(id), &self.scene.vectors[id])) {
                Some((source, track)) => self.sampler(source, track, 1, DVec3::eq, |document, keys| {
                    document.accessor(Usage::Data, keys.iter().map(|&key| track.values[key].as_vec3().to_array()))
                })?,
                None => self.hold(held.as_vec3().to_array()),
            };
            self.channel(node, path, sampler);
        }
        let sampler = match rotation.map(|id| (Source::Rotations(id), &self.scene.rotations[id])) {
            Some((source, track)) => self.sampler(source, track, 1, same_turn, |document, keys| {
                // A whole turn ends on the far side of the 4-sphere, and the next must carry on from there.
                let rotations = keys.iter().scan(track.values[0], |last, &key| {
                    let next = track.values[key].normalize();
                    *last = if next.dot(*last) < 0.0 { -next } else { next };
                    Some(last.as_quat().to_array())
                });
                document.accessor(Usage::Data, rotations)
            })?,
            None if turns => self.hold(start.rotation.normalize().as_quat().to_array()),
            None => return Ok(()),
        };
        self.channel(node, "rotation", sampler);
        Ok(())
    }

    /// Adds a channel that gives each key's morph target in turn the whole weight.
    fn morph(&mut self, node: usize, shape: ShapeId, track: &Track<Vec<Vec3>>) -> Result<()> {
        let targets = track.values.len();
        let sampler = self.sampler(Source::Poses(shape), track, targets, Vec::eq, |document, keys| {
            let weights = keys.iter().flat_map(|&key| (0..targets).map(move |target| [f32::from(target == key)]));
            document.accessor(Usage::Data, weights)
        })?;
        self.channel(node, "weights", sampler);
        Ok(())
    }

    fn channel(&mut self, node: usize, path: &'static str, sampler: usize) {
        self.animation.channels.push(Channel { sampler, target: Target { node, path } });
    }

    fn hold<const N: usize>(&mut self, value: [f32; N]) -> usize {
        let input = self.document.accessor(Usage::Times, [[0.0], [self.duration as f32]]);
        push(&mut self.animation.samplers, Sampler { input, output: self.document.accessor(Usage::Data, [value; 2]) })
    }

    /// The sampler of a track that has `width` values to a key. `output` writes the values of the keys it is given.
    fn sampler<T>(
        &mut self,
        source: Source,
        track: &Track<T>,
        width: usize,
        same: impl Fn(&T, &T) -> bool,
        output: impl FnOnce(&mut Document, &[usize]) -> usize,
    ) -> Result<usize> {
        if let Some(&sampler) = self.sampler_of.get(&source) {
            return Ok(sampler);
        }
        self.job.proceed()?;
        let cycles = (self.duration / self.scene.clocks[track.clock].period).round().max(1.0);
        self.keys += cycles * (track.keys.len() * width) as f64;
        let advice = "glTF repeats quick motions to fill its one loop: choose durations with a smaller common multiple";
        self.job.limits.check(Limit::Keys, self.keys, advice)?;

        let closes = same(&track.values[0], &track.values[track.values.len() - 1]);
        let (times, keys) = repeat(&track.keys, closes, cycles as usize, self.duration);
        let input = self.document.accessor(Usage::Times, times.iter().map(|&time| [time]));
        let sampler = push(&mut self.animation.samplers, Sampler { input, output: output(self.document, &keys) });
        self.sampler_of.insert(source, sampler);
        Ok(sampler)
    }
}

/// Times that rise strictly from 0 to `duration`, over which `keys` play `cycles` times, and which key plays at each.
/// A track that does not close jumps back in the least time that 32 bits can tell.
fn repeat(keys: &[f64], closes: bool, cycles: usize, duration: f64) -> (Vec<f32>, Vec<usize>) {
    let last = keys.len() - 1;
    let mut cycle: Vec<(f64, usize)> = keys.iter().copied().zip(0..).collect();
    if keys[0] > 0.0 {
        cycle.insert(0, (0.0, 0));
    }
    if keys[last] < 1.0 {
        cycle.push((1.0, last));
    }
    let (mut times, played): (Vec<f32>, Vec<usize>) = (0..cycles)
        .flat_map(|done| {
            let time = move |share: f64| ((done as f64 + share) / cycles as f64 * duration) as f32;
            cycle.iter().skip(usize::from(closes && done > 0)).map(move |&(share, key)| (time(share), key))
        })
        .unzip();
    for index in (1..times.len() - 1).rev() {
        times[index] = times[index].min(times[index + 1].next_down());
    }
    (times, played)
}

#[cfg(test)]
mod tests {
    use super::repeat;

    #[test]
    fn a_closed_track_repeats_without_doubling_its_seam() {
        assert_eq!(repeat(&[0.0, 0.25, 1.0], true, 2, 8.0), (vec![0.0, 1.0, 4.0, 5.0, 8.0], vec![0, 1, 2, 1, 2]));
    }

    #[test]
    fn an_open_track_starts_over_on_time() {
        assert_eq!(repeat(&[0.0, 1.0], false, 2, 2.0), (vec![0.0, 1f32.next_down(), 1.0, 2.0], vec![0, 1, 0, 1]));
    }

    #[test]
    fn a_short_track_holds_its_ends() {
        assert_eq!(repeat(&[0.25, 0.5], false, 1, 4.0), (vec![0.0, 1.0, 2.0, 4.0], vec![0, 0, 1, 1]));
    }

    #[test]
    fn keys_closer_than_32_bits_can_tell_still_rise() {
        let (times, _) = repeat(&[0.0, 0.000_001, 0.999_998, 0.999_999, 1.0], false, 3_000, 3_600.0);
        assert!(times.is_sorted_by(|a, b| a < b));
        assert_eq!((times[0], times[times.len() - 1]), (0.0, 3_600.0));
    }
}
