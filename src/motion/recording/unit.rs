//! Units of length, and the check that a recording is the size of a person.

use std::ops::RangeInclusive;

use crate::base::diag::Diagnostic;

#[derive(Clone, Copy)]
pub(super) struct Unit {
    name: &'static str,
    /// What it is called in a sentence.
    pub words: &'static str,
    pub metres: f64,
}

/// The metric units that logs use come first. A grown person fits at most one of them all.
const UNITS: [Unit; 7] = [
    Unit { name: "m", words: "metres", metres: 1.0 },
    Unit { name: "cm", words: "centimetres", metres: 0.01 },
    Unit { name: "mm", words: "millimetres", metres: 0.001 },
    Unit { name: "dm", words: "decimetres", metres: 0.1 },
    Unit { name: "in", words: "inches", metres: 0.0254 },
    Unit { name: "ft", words: "feet", metres: 0.3048 },
    Unit { name: "cmu", words: "the CMU database's unit of 0.056444 m", metres: 0.0254 / 0.45 },
];

/// How high a head may be, in metres, from a seated child's to a giant's.
pub(super) const POSSIBLE: RangeInclusive<f64> = 0.5..=2.6;

/// How high a grown person's head is, in metres.
const GROWN: RangeInclusive<f64> = 1.25..=1.9;

/// How high a head is put, in metres, when the file cannot tell.
pub(super) const USUAL_HEAD: f64 = 1.55;

/// How far a hand gets from its head, in metres.
pub(super) const REACH: RangeInclusive<f64> = 0.15..=1.3;

/// The furthest that a hand is believed to stay from its head, in metres.
pub const LONGEST_ARM: f64 = 10.0;

/// The metres in a unit given by its name, such as `cm`, or as a number. The error says what would do.
pub fn unit(text: &str) -> Result<f64, String> {
    let named = UNITS.iter().find(|unit| unit.name.eq_ignore_ascii_case(text.trim())).map(|unit| unit.metres);
    named
        .or_else(|| text.trim().parse().ok())
        .filter(|metres| (1e-9..=1e9).contains(metres))
        .ok_or_else(|| format!("a unit is one of {}, or its length in metres", UNITS.map(|unit| unit.name).join(", ")))
}

/// The known unit in which a head this high is a grown person's.
pub(super) fn likeliest(height: f64) -> Option<Unit> {
    UNITS.into_iter().find(|unit| GROWN.contains(&(height * unit.metres)))
}

/// The unit of a log whose head is this high, and whose hand gets this far from it. The origin may be anywhere.
pub(super) fn of_log(height: f64, reach: f64) -> Option<Unit> {
    let fits = |unit: &Unit| REACH.contains(&(reach * unit.metres));
    let metric = UNITS[..3].iter().copied().find(fits);
    let in_metres = POSSIBLE.contains(&height) && reach < LONGEST_ARM;
    in_metres.then_some(UNITS[0]).or(likeliest(height).filter(fits)).or(metric)
}

/// Refuses a head that is `height` units of `metres` high, if no person's is.
pub(super) fn check(name: &str, height: f64, metres: f64) -> Result<(), Diagnostic> {
    if POSSIBLE.contains(&(height * metres)) {
        return Ok(());
    }
    let hint = match likeliest(height) {
        Some(unit) => format!("the file seems to be in {}: say so with `--track-unit {}`", unit.words, unit.name),
        None => "give the unit's length in metres with `--track-unit`, and which way is up with `--track-axes`".into(),
    };
    let message = format!("{name} has an unlikely unit: the head would be {:.3} m above the floor", height * metres);
    Err(Diagnostic::error(message).hint(hint))
}
