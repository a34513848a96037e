//! Verbs that follow a recording, trail a mark, swim, fly or slither.

use super::verb::Absent::{Choice, Number, Required, Unset};
use super::verb::{Bones, END, Hub, Kind, Param, Verb, param};

const SECONDS: Kind = Kind::between(0.0, 10.0);
const LENGTH: Kind = Kind::between(1e-6, 1e6);

const X: Param = param("x", Kind::Formula, Required, "The course along the world's X.");
const Z: Param = param("z", Kind::Formula, Required, "The course along the world's Z.");
const DURATION: Param =
    param("duration", Kind::Duration, Unset, "Seconds until `t` starts over. Needed when `t` is used.");

pub static VERBS: &[Verb] = &[
    Verb {
        positional: &[param(
            "channel",
            Kind::Choice(&["head", "hand", "hand_l"]),
            Required,
            "The head, the right hand or the left.",
        )],
        options: &[param("idle", Kind::Mark, Unset, "The mark that it keeps to while the channel is not tracked.")],
        hub: Hub::Moves,
        carries: true,
        anchors: true,
        replays: true,
        ..Verb::plain(
            "track",
            "Takes the place and orientation of a head or hand that is tracked live, or recorded in `--track`.",
        )
    },
    Verb {
        positional: &[param(
            "level",
            LENGTH,
            Required,
            "How high above the ground the figure's head stands, as drawn.",
        )],
        hub: Hub::Moves,
        lengths: &["level"],
        ..Verb::plain("stature", "Scales what follows to the size of the person whose head is tracked live.")
    },
    Verb {
        positional: &[param("mark", Kind::Mark, Required, "The mark to trail.")],
        options: &[
            param("lag", SECONDS, Number(0.25), "Seconds in which it makes up two thirds of a turn."),
            param("slack", Kind::between(0.0, 180.0), Number(180.0), "The most degrees by which it falls behind."),
            param(
                "smooth",
                SECONDS,
                Number(0.0),
                "Seconds over which the mark's sway is evened out: before and after, or live only before.",
            ),
            param("leash", LENGTH, Unset, "It keeps its own height, and its spot until the mark is this far away."),
        ],
        hub: Hub::Moves,
        carries: true,
        anchors: true,
        lengths: &["leash"],
        ..Verb::plain("trail", "Moves with a mark, stays upright, and turns after the way that the mark's +Z faces.")
    },
    Verb {
        axes: Some([false, false, true]),
        options: &[
            param(
                "lap",
                Kind::Duration,
                Unset,
                "Seconds for one lap, rounded to whole beats. Speed then sets its size.",
            ),
            param(
                "size",
                Kind::between(1.0, 1000.0),
                Number(12.0),
                "The least length of a lap in bodies, without `lap`.",
            ),
            param("course", Kind::Choice(&["circle", "eight"]), Choice("circle"), "The shape of the lap."),
            param(
                "wander",
                Kind::SHARE,
                Number(0.0),
                "How much the course weaves, climbs and dives, by seeded chance.",
            ),
            param(
                "water",
                Kind::Choice(&["thick", "thin"]),
                Choice("thick"),
                "A cell's water, or a fish's, in which a body coasts.",
            ),
            param("sink", Kind::SHARE, Number(0.0), "With 1 it sinks as fast as it climbs, so its lap is level."),
            param(
                "drag",
                Kind::between(1.0, 1000.0),
                Number(2.0),
                "In thick water, a step's drag across against its drag along.",
            ),
        ],
        hub: Hub::Swims,
        carries: true,
        ..Verb::plain("swim", "The motion below it pushes the body through water, on a lap about the chosen axis.")
    },
    Verb {
        bones: Bones::Chain,
        positional: &[X, param("y", Kind::Formula, Required, "The course along the world's Y."), Z, DURATION],
        options: &[
            param("bank", Kind::between(0.0, 2.0), Number(1.0), "The share of a balanced turn by which it banks."),
            param(
                "tilt",
                Kind::SHARE,
                Number(1.0),
                "The share of its course's slope that it takes. At 0 it stays level.",
            ),
            param("bend", Kind::SHARE, Number(0.0), "With 1 its chain follows its own track, and with 0 it is stiff."),
            END,
        ],
        hub: Hub::Travels,
        carries: true,
        anchors: true,
        lengths: &["x", "y", "z"],
        ..Verb::plain("fly", "Carries the body along a course in space. It faces the way it goes, and banks in turns.")
    },
    Verb {
        bones: Bones::Chain,
        positional: &[X, Z, DURATION],
        options: &[
            param("sway", Kind::between(0.0, 100.0), Number(50.0), "Degrees by which the head weaves to each side."),
            param("waves", Kind::between(0.25, 12.0), Number(1.5), "Wavelengths along the body."),
            END,
        ],
        hub: Hub::Travels,
        carries: true,
        anchors: true,
        grounded: true,
        lengths: &["x", "z"],
        ..Verb::plain("slither", "Carries a chain over the ground, weaving about a course in the track of its head.")
    },
];
