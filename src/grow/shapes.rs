//! Meshes all that a growing model ever shows, and merges what hangs together and grows together.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::history::{Cast, History};
use super::keys::{Keyed, Puppet};
use super::skeleton::Skeleton;
use super::sprout::Sprout;
use crate::diag::Result;
use crate::job::Job;
use crate::limits::Limit;
use crate::mesh::{Item, Mesher};
use crate::rig::JointId;
use crate::scene::anchors::Anchors;

/// Pieces that are baked before the limits are looked at again.
const BATCH: usize = 256;

/// The model's shapes, each with the anchor in whose frame it is.
pub fn bake(
    history: &History,
    skeleton: &Skeleton,
    anchors: &Anchors,
    size: f64,
    job: &Job,
) -> Result<Vec<(JointId, Keyed)>> {
    let (mut shapes, mut known) = (Vec::<(JointId, Keyed)>::new(), BTreeMap::new());
    let mut positions = 0;
    for cast in [&history.grown, &history.shed] {
        let mut mesher = Mesher::new(&cast.rig, skeleton.clip);
        mesher.size = size;
        let items = mesher.items();
        let first_polygon = items.len() - cast.polygons.len();
        for (some, start) in items.chunks(BATCH).zip((0..).step_by(BATCH)) {
            job.step("growing", start, items.len())?;
            let baked = some.par_iter().enumerate().map(|(index, &item)| {
                let polygon = (start + index).saturating_sub(first_polygon);
                let (anchor, puppet) = puppet(history, cast, &mesher, (item, polygon), skeleton, anchors);
                Ok((anchor, puppet.bake(job)?))
            });
            for (anchor, keyed) in baked.collect::<Result<Vec<_>>>()? {
                positions += keyed.size();
                let [part, others @ ..] = &keyed.mesh.parts[..] else { continue };
                let times: Vec<u64> = keyed.keys.cycles.iter().map(|cycle| cycle.to_bits()).collect();
                let look = (part.material.key(), part.surface, keyed.mesh.colors.is_empty());
                let alike = others.is_empty().then(|| *known.entry((anchor, times, look)).or_insert(shapes.len()));
                match alike.and_then(|index| shapes.get_mut(index)) {
                    Some((_, shape)) => shape.absorb(keyed),
                    None => shapes.push((anchor, keyed)),
                }
            }
            job.limits.check(Limit::Keys, positions as f64, "grow a smaller model, or for fewer seconds")?;
        }
    }
    Ok(shapes)
}

/// An item, which if it is a polygon has the index `polygon`, on the joints below its anchor.
fn puppet<'a>(
    history: &History,
    cast: &Cast,
    mesher: &Mesher,
    (item, polygon): (Item, usize),
    skeleton: &'a Skeleton,
    anchors: &Anchors,
) -> (JointId, Puppet<'a>) {
    let piece = mesher.piece(item);
    let sprout = match item {
        Item::Run(first) => {
            let steps = mesher.steps(first).map(|step| (&cast.rig.segments[step], cast.segments[step.index()]));
            Sprout::run(history, &piece, &steps.collect::<Vec<_>>())
        }
        Item::Polygon(outline) => Sprout::polygon(history, &piece, outline, cast.polygons[polygon]),
    };
    let anchor = anchors.place(piece.linkage.base, piece.frame).0;
    let links = skeleton.links(anchor, sprout.riders.iter().flat_map(|rider| rider.joints));
    (anchor, Puppet { sprout, skeleton, links, tolerance: piece.tolerance })
}
