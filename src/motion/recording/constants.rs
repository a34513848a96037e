//! What a grammar may read of a recording.

use super::figure::Figure;
use super::{Channel, Recording};

/// What a grammar's expressions may know about the recording. Without one, they describe a usual person.
pub fn constants(recording: Option<&Recording>) -> Vec<(&'static str, f64)> {
    let Figure { height, eyes, lengths, wrists: [right, left] } = recording.map_or(Figure::USUAL, |take| take.figure);
    let has_left = recording.is_some_and(|recording| recording.is_live() || recording.has(Channel::LeftHand));
    vec![
        ("tracked", f64::from(recording.is_some())),
        ("tracked_left", f64::from(has_left)),
        ("track_duration", recording.map_or(1.0, Recording::duration)),
        ("track_height", height),
        ("track_eyes", f64::from(eyes)),
        ("track_upper_arm", lengths.upper_arm),
        ("track_forearm", lengths.forearm),
        ("track_shoulder", lengths.shoulder),
        ("track_neck", lengths.neck),
        ("track_trunk", lengths.trunk),
        ("track_elbow_x", right.axis.x),
        ("track_elbow_y", right.axis.y),
        ("track_elbow_z", right.axis.z),
        ("track_trust", right.trust),
        ("track_left_elbow_x", -left.axis.x),
        ("track_left_elbow_y", left.axis.y),
        ("track_left_elbow_z", left.axis.z),
        ("track_left_trust", if has_left { left.trust } else { 0.0 }),
    ]
}
