//! Verbs that repeat on a clock of their own, and the two that only reshape.

use super::verb::Absent::{Number, Required, Unset};
use super::verb::{Bones, END, Hub, Kind, Param, Verb, param};

const X: Option<[bool; 3]> = Some([true, false, false]);
const Y: Option<[bool; 3]> = Some([false, true, false]);
const Z: Option<[bool; 3]> = Some([false, false, true]);
const ALL: Option<[bool; 3]> = Some([true; 3]);

const FACTOR: Kind = Kind::between(1e-4, 1e4);
const DURATION: Param = param("duration", Kind::Duration, Required, "Seconds for one cycle.");
const DEGREES: Param = param("value", Kind::ANY, Required, "The angle, in degrees.");
const DISTANCE: Param = param("value", Kind::ANY, Required, "The distance.");
const SWELL: Param = param("value", FACTOR, Required, "The size at the peak, as a multiple of the size at rest.");
const INHERIT: Param = param("inherit", Kind::SHARE, Number(1.0), "With 0, side branches ride along without swelling.");
const LOOP: Param = param("duration", Kind::Duration, Unset, "Seconds until `t` starts over. Needed when `t` is used.");

/// The `carry` of a wave along a body in thin water. With it, any modest swing swims at a fish's Strouhal number.
pub const TAIL_CARRY: f64 = 0.4;

pub static VERBS: &[Verb] = &[
    Verb {
        axes: Y,
        positional: &[DEGREES, DURATION],
        hub: Hub::Moves,
        carries: true,
        closed_form: true,
        ..Verb::plain("spin", "Turns steadily, `value` degrees every `duration`, for ever.")
    },
    Verb {
        axes: Z,
        positional: &[DEGREES, DURATION],
        hub: Hub::Swings,
        closed_form: true,
        ..Verb::plain("swing", "Turns back and forth by up to `value` degrees.")
    },
    Verb {
        axes: Y,
        positional: &[DISTANCE, DURATION],
        hub: Hub::Moves,
        carries: true,
        closed_form: true,
        lengths: &["value"],
        ..Verb::plain("move", "Slides back and forth by up to `value`.")
    },
    Verb {
        axes: Y,
        positional: &[DISTANCE, DURATION],
        hub: Hub::Moves,
        closed_form: true,
        lengths: &["value"],
        ..Verb::plain("bounce", "Hops `value` high once per `duration`, on a parabola.")
    },
    Verb {
        aliases: &["breathe"],
        axes: ALL,
        positional: &[SWELL, DURATION],
        options: &[INHERIT],
        hub: Hub::Scales,
        closed_form: true,
        ..Verb::plain("scale", "Swells smoothly from 1 to `value` and back.")
    },
    Verb {
        axes: ALL,
        positional: &[SWELL, DURATION],
        options: &[INHERIT],
        hub: Hub::Scales,
        closed_form: true,
        ..Verb::plain("pulse", "Swells to `value` quickly and relaxes slowly.")
    },
    Verb {
        axes: X,
        bones: Bones::Chain,
        positional: &[param("value", Kind::ANY, Required, "The first joint's swing, in degrees."), DURATION],
        options: &[
            param(
                "carry",
                Kind::SHARE,
                Number(1.0),
                "1 curls the tip, as an arm does. At 0.4 the wave travels: the default on a body in thin water.",
            ),
            param("waves", Kind::between(0.01, 1000.0), Number(0.5), "Wavelengths along the chain."),
            param(
                "relax",
                Kind::between(0.01, 1.0),
                Number(0.5),
                "The share of its angle that a joint gives up per tick.",
            ),
            param("ticks", Kind::between(3.0, 1e12), Unset, "Ticks of the rule per cycle, in place of `waves`."),
            param("chaos", Kind::SHARE, Number(0.0), "How much seeded irregularity is added."),
            param("branches", Kind::SHARE, Number(0.0), "With 1, the wave runs up side branches too."),
            END,
        ],
        closed_form: true,
        waves: true,
        ..Verb::plain("wave", "Sends the tentacle wave along the chain.")
    },
    Verb {
        positional: &[
            param("x", Kind::Formula, Required, "The slide along the turtle's right."),
            param("y", Kind::Formula, Required, "The slide along its heading."),
            param("z", Kind::Formula, Required, "The slide along its up."),
            LOOP,
        ],
        hub: Hub::Moves,
        carries: true,
        closed_form: true,
        lengths: &["x", "y", "z"],
        ..Verb::plain("path", "Slides by expressions that are worked out at every moment.")
    },
    Verb {
        axes: Z,
        positional: &[param("angle", Kind::Formula, Required, "The angle, in degrees."), LOOP],
        hub: Hub::Moves,
        closed_form: true,
        ..Verb::plain("turn", "Turns by an expression that is worked out at every moment.")
    },
    Verb {
        positional: &[
            param("x", FACTOR, Required, "The factor along the turtle's right."),
            param("y", FACTOR, Required, "The factor along its heading."),
            param("z", FACTOR, Required, "The factor along its up."),
        ],
        hub: Hub::Stretches,
        closed_form: true,
        ..Verb::plain("stretch", "Scales what follows, with no motion.")
    },
    Verb { hub: Hub::Mirrors, ..Verb::plain("mirror", "Swaps the left and right of what follows, with no motion.") },
];
