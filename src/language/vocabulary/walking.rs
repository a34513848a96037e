//! Verbs that carry a body over the ground.

use super::verb::Absent::{Number, Required, Unset};
use super::verb::{Bones, END, Hub, Kind, Param, Verb, param};

const GAITS: &[&str] = &["auto", "walk", "trot", "gallop", "tripod", "ripple", "pace", "bound", "hop"];

const GAIT: Param = param("gait", Kind::Choice(GAITS), Unset, "The order of the steps. It follows from the legs.");
const DUTY: Param = param("duty", Kind::between(0.2, 0.9), Unset, "The share of each cycle that a foot is planted.");
const STRIDE: Param =
    param("stride", Kind::between(1e-6, 1e15), Unset, "The distance between one foot's prints, if the legs reach.");
const LIFT: Param = param("lift", Kind::between(1e-6, 1e15), Unset, "How high a foot swings.");
const REACH: Param =
    param("reach", Kind::between(0.5, 0.995), Unset, "How far a leg stretches, as a share of its length: 0.98.");

pub static VERBS: &[Verb] = &[
    Verb {
        bones: Bones::Tree,
        positional: &[
            param("x", Kind::Formula, Required, "The course along the world's X."),
            param("z", Kind::Formula, Required, "The course along the world's Z."),
            param("duration", Kind::Duration, Unset, "Seconds until `t` starts over. Needed when `t` is used."),
        ],
        options: &[
            param("face", Kind::Formula, Unset, "Degrees about Y that the body faces, in place of the way it goes."),
            param("tilt", Kind::SHARE, Unset, "The share of the ground's slope that the body takes."),
            param("bend", Kind::SHARE, Unset, "With 1 the body bends along its course, and with 0 it is stiff."),
            GAIT,
            DUTY,
            STRIDE,
            LIFT,
            REACH,
        ],
        hub: Hub::Travels,
        grounded: true,
        walks: true,
        carries: true,
        anchors: true,
        lengths: &["x", "z", "stride", "lift"],
        ..Verb::plain("walk", "Carries the body along a course over the ground, on the legs below it.")
    },
    Verb {
        bones: Bones::Tree,
        options: &[
            END,
            param("pole", Kind::Mark, Unset, "The mark towards which the knee bends."),
            param(
                "heel",
                Kind::SHARE,
                Number(0.0),
                "With 1 the last step lies flat, and rises on its tip to push off.",
            ),
            param("against", Kind::Mark, Unset, "A mark, such as a hand, that swings forwards as this leg goes back."),
            param("sole", Kind::between(0.0, 1e15), Number(0.0), "How far above the ground the leg's end stands."),
            GAIT,
            DUTY,
            STRIDE,
            LIFT,
            REACH,
        ],
        lengths: &["sole", "stride", "lift"],
        stands: true,
        ..Verb::plain("leg", "Makes the chain a leg that finds its own steps. Its end is the foot.")
    },
    Verb {
        hub: Hub::Moves,
        anchors: true,
        ..Verb::plain("drop", "Moves what follows straight up or down, onto the ground.")
    },
];
