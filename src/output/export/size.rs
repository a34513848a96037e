//! Why a file is large.

use super::Format;
use crate::base::diag::Diagnostic;
use crate::base::job::Job;
use crate::base::limits::grouped;
use crate::motion::clocks::seconds;
use crate::scene::{Scene, Track};

/// Bytes past which a file is slow to send and to open.
const LARGE: usize = 20_000_000;

/// Notes what takes most of the room in a large file.
pub fn explain(scene: &Scene, format: Format, bytes: usize, job: &Job) {
    if bytes <= LARGE {
        return;
    }
    let duration = scene.duration.filter(|_| format == Format::Glb);
    fn played<T>(scene: &Scene, duration: Option<f64>, track: &Track<T>) -> f64 {
        track.keys.len() as f64 * duration.map_or(1.0, |duration| duration / scene.clocks[track.clock].period)
    }
    let turns = scene.rotations.iter().map(|track| played(scene, duration, track));
    let keys: f64 = turns.chain(scene.vectors.iter().map(|track| played(scene, duration, track))).sum();
    let keyed = scene.keyed_positions() as f64;
    let points = scene.shapes.iter().map(|shape| shape.mesh.points.len()).sum::<usize>() as f64;
    // With its faces, a point takes about three times the room of a key.
    let (cause, hint) = match duration {
        _ if 3.0 * points > keys.max(keyed) => {
            (format!("it has {} points", grouped(points)), "use fewer iterations, or lower `detail:`")
        }
        _ if keyed > keys => (
            format!("it has {} keyed points", grouped(keyed)),
            "let more limbs move alike, or use `skin: rigid` or `--bones`",
        ),
        Some(duration) => (
            format!("glTF repeats every motion to fill its one loop of {}", seconds(duration)),
            "shorten the `lap` or the longest duration, or write `--in-place`",
        ),
        None => (format!("it has {} keys", grouped(keys)), "use fewer joints, or a shorter loop"),
    };
    let message = format!("the .{} file takes {} MB, because {cause}", format.extension(), bytes / 1_000_000);
    job.remark(Diagnostic::note(message).hint(hint));
}
