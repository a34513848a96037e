//! The measures of the recorded person, which a grammar reads to fit its figure.

use super::{Recording, Track, quantile};

/// The height of the tracked point of a standing head, as a share of the person's.
const HEAD: f64 = 0.87;

/// Seconds between the moments that are measured.
const STEP: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Figure {
    height: f64,
}

impl Figure {
    const USUAL: Self = Self { height: 1.75 };

    pub fn measure(head: &Track, _hand: &Track, end: f64) -> Self {
        let times: Vec<f64> = (0..=(end / STEP) as usize).map(|step| step as f64 * STEP).collect();
        Self { height: standing(head, &times) / HEAD }
    }
}

/// The head's usual height when upright: near the highest level that it keeps for longer than a jump lasts.
fn standing(head: &Track, times: &[f64]) -> f64 {
    let heights: Vec<f64> = times.iter().map(|&time| head.place(time).y).collect();
    let kept = heights.windows(heights.len().min(12)).map(|run| run.iter().copied().fold(f64::MAX, f64::min));
    let top = kept.fold(f64::MIN, f64::max);
    quantile(heights.iter().copied().filter(|&height| height >= top - 0.06 * top.abs()), 0.5)
}

/// What a grammar's expressions may know about the recording. Without one, they describe a usual person.
pub fn constants(recording: Option<&Recording>) -> Vec<(&'static str, f64)> {
    let figure = recording.map_or(Figure::USUAL, |recording| recording.figure);
    vec![
        ("tracked", f64::from(recording.is_some())),
        ("track_duration", recording.map_or(1.0, Recording::duration)),
        ("track_height", figure.height),
    ]
}
