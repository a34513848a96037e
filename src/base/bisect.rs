//! Finds where a condition stops holding.

/// The last value from `sure` towards `doubtful` that `holds`, after so many `halvings` of the way between them.
pub fn bisect(sure: f64, doubtful: f64, halvings: usize, holds: impl Fn(f64) -> bool) -> f64 {
    let halve = |(sure, doubtful): (f64, f64), _| {
        let middle = sure.midpoint(doubtful);
        if holds(middle) { (middle, doubtful) } else { (sure, middle) }
    };
    (0..halvings).fold((sure, doubtful), halve).0
}
