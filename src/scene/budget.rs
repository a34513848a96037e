//! Keeps the keyed points of a long loop within what a text format loads with ease.

use glam::Vec3;
use rayon::prelude::*;

use super::bake::{Keys, points_stray};
use super::store::{decimals, grain};
use super::{Bend, Scene, Shape, Track};
use crate::base::diag::{Diagnostic, Result};
use crate::base::job::Job;
use crate::base::space::Bounds;

/// The keyed positions that leave a world's text under 8 MB.
pub const BUDGET: usize = 380_000;
/// A track with more keys than this is a long loop, and has some to spare.
const MANY_KEYS: usize = 300;
/// How much further than their tolerance long loops may stray, in diagonals of their shapes, from the first choice on.
const SLACKS: [f64; 5] = [0.002, 0.004, 0.007, 0.011, 0.016];

fn long_loop(shape: &Shape) -> Option<&Track<Vec<Vec3>>> {
    shape.keyed_points().filter(|track| matches!(shape.bend, Some(Bend::Vertices(_))) && track.keys.len() > MANY_KEYS)
}

impl Shape {
    /// The diagonal of its mesh.
    pub(super) fn size(&self) -> f64 {
        Bounds::of(self.mesh.points.iter().map(|point| point.as_dvec3())).diagonal()
    }

    fn keyed_positions(&self) -> usize {
        self.keyed_points().map_or(0, |track| track.keys.len() * self.mesh.points.len())
    }
}

impl Scene {
    /// The positions in the keys of all its shapes.
    pub(crate) fn keyed_positions(&self) -> usize {
        self.shapes.iter().map(Shape::keyed_positions).sum()
    }

    /// The scene as a text format has room for it, if that is not the scene itself.
    pub(crate) fn for_text(&self, can_hold_bones: bool, job: &Job) -> Result<Option<Self>> {
        if self.unasked_bones().next().is_none() {
            return self.thinned(job);
        } else if !can_hold_bones {
            return self.with_keyed_points(job).map(Some);
        }
        let keyed = self.with_whole_keyed_points(job)?;
        if keyed.is_none() {
            let note = Diagnostic::note("a skin's keyed points would pass 8 MB, so it bends by HAnim bones");
            job.remark(
                note.hint("X_ITE and view3dscene play those, but X3DOM does not; a .wrl always has keyed points"),
            );
        }
        Ok(keyed)
    }

    /// The same scene with fewer keys in its long loops, if it is past the budget and that brings it within.
    pub(crate) fn thinned(&self, job: &Job) -> Result<Option<Self>> {
        let long = |(index, shape): (usize, &Shape)| {
            let Track { keys, values, .. } = long_loop(shape)?;
            Some((index, Keys { period: 1.0, cycles: keys.clone(), values: values.clone() }))
        };
        let others: usize = self.shapes.iter().filter(|own| long_loop(own).is_none()).map(Shape::keyed_positions).sum();
        if self.keyed_positions() <= BUDGET || others >= BUDGET {
            return Ok(None);
        }
        let loops: Vec<_> = self.shapes.iter().enumerate().filter_map(long).collect();
        for slack in SLACKS {
            job.proceed()?;
            let choose =
                |(index, keys): &(usize, Keys<_>)| keys.choose(points_stray(slack * self.shapes[*index].size()));
            let kept: Vec<Vec<usize>> = loops.par_iter().map(choose).collect();
            let positions = loops.iter().zip(&kept).map(|((_, keys), kept)| kept.len() * keys.values[0].len());
            if others + positions.sum::<usize>() > BUDGET {
                continue;
            }
            let mut scene = self.clone();
            for ((index, keys), kept) in loops.iter().zip(kept) {
                let (shape, thin) = (&mut scene.shapes[*index], keys.pick(&kept, |key| keys.values[key].clone()));
                shape.decimals = shape.decimals.min(decimals(grain(&shape.mesh, 0.1 * slack * shape.size())));
                if let Some(Bend::Vertices(track)) = &mut shape.bend {
                    (track.keys, track.values) = (thin.cycles, thin.values);
                }
            }
            job.remark(strays(slack));
            return Ok(Some(scene));
        }
        Ok(None)
    }
}

/// The note for keyed points that may be off by this `share` of their shape's size.
pub fn strays(share: f64) -> Diagnostic {
    let message = format!("to keep the file small, a skin may stray by {:.1}% of its size between keys", 100.0 * share);
    Diagnostic::note(message).hint("marks are exact, and `--bones` and .glb bend it exactly")
}
