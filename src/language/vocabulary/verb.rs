//! How a tilde verb and its arguments are described.

/// What an argument may be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// A number from `low` to `high`, both included.
    Number { low: f64, high: f64 },
    /// Seconds, within the limits on a duration.
    Duration,
    /// One of these bare words, in any letter case.
    Choice(&'static [&'static str]),
    /// A mark's name, as `goal` or `goal(3)`.
    Mark,
    /// A name that is no mark's, bare or in quotes.
    Text,
    /// An expression that is worked out at every moment.
    Formula,
    /// A colour, or `none`.
    Color,
    /// An expression that is worked out at every place on a skin.
    Paint,
}

impl Kind {
    /// Any finite number.
    pub const ANY: Self = Self::between(f64::MIN, f64::MAX);
    /// From 0 to 1. Switches are shares too: 0 is off.
    pub const SHARE: Self = Self::between(0.0, 1.0);

    pub const fn between(low: f64, high: f64) -> Self {
        Self::Number { low, high }
    }
}

/// What an argument is when the tilde leaves it out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Absent {
    /// An error.
    Required,
    /// Nothing: the verb decides.
    Unset,
    Number(f64),
    Choice(&'static str),
}

/// An argument of a verb.
#[derive(Clone, Copy, Debug)]
pub struct Param {
    pub name: &'static str,
    pub kind: Kind,
    pub absent: Absent,
    /// One line, for the reference and the editor.
    pub help: &'static str,
}

pub const fn param(name: &'static str, kind: Kind, absent: Absent, help: &'static str) -> Param {
    Param { name, kind, absent, help }
}

/// Which drawn steps after a tilde get joints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bones {
    /// None: what follows moves as one piece.
    None,
    /// Those at the tilde's own bracket level. With the option `branches=1`, those of side branches too.
    Chain,
    /// All, at any level.
    Tree,
}

/// What a verb does to the joint at which its tilde stands, and so to all that follows as one piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hub {
    Still,
    /// It stays still, and left and right are swapped after it.
    Mirrors,
    /// It scales by `x`, `y` and `z`, the same at all times.
    Stretches,
    Scales,
    /// It turns back and forth by `value` degrees, so a tube can bend there.
    Swings,
    /// It turns or slides in any way.
    Moves,
    /// It carries a creature along a course.
    Travels,
    /// It travels on one joint and wags on a second, so that each is baked on its own clock.
    Swims,
}

impl Hub {
    /// Whether it takes a creature along a course or a lap.
    pub fn travels(self) -> bool {
        matches!(self, Self::Travels | Self::Swims)
    }
}

/// What a verb does to the skin of what follows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surfacing {
    None,
    /// It melts it into one.
    Fuses,
    /// It ends the fused skin and the paints above it.
    Parts,
    /// It starts a model, which knows nothing of the skins, webs and paints above it.
    Places,
    /// It spans a membrane, in the turtle's colour, between the ribs below it.
    Spans,
    /// It makes its chain such a rib.
    Ribs,
    Paints,
}

/// What a verb asks of the simulation of weight and contact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Physics {
    None,
    /// Its chain has mass.
    Dangles,
    /// The chains below it are solid.
    Collides,
}

/// A word that may follow `~(`.
#[derive(Debug)]
pub struct Verb {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    /// The axes when the three digits are left out, or `None` if the verb takes no digits.
    pub axes: Option<[bool; 3]>,
    pub hub: Hub,
    pub bones: Bones,
    pub surfacing: Surfacing,
    pub physics: Physics,
    /// Whether it sends a wave along its chain, which contact may push aside.
    pub waves: bool,
    /// Whether it carries a body over the ground, which is level if none is given.
    pub grounded: bool,
    /// Whether it does so on the legs below it.
    pub walks: bool,
    /// Whether its chain stands on the ground, so that its body must not be tipped.
    pub stands: bool,
    /// Whether it plays a recording, which has a beginning and a length of its own.
    pub replays: bool,
    /// Whether it can take a body somewhere, so that the legs below it step together.
    pub carries: bool,
    /// Whether it places or aims its hub in the world, whatever carries it. A chain that has begun ends there.
    pub anchors: bool,
    /// Whether its motion follows from the time alone, as long as no formula of it asks about marks.
    pub closed_form: bool,
    /// Arguments given by position, or by name.
    pub positional: &'static [Param],
    /// Arguments given by name alone.
    pub options: &'static [Param],
    /// The arguments that are lengths or speeds, and so grow with the size of a placed model.
    pub lengths: &'static [&'static str],
    /// One line, for the reference and the editor.
    pub help: &'static str,
}

impl Verb {
    /// A verb with no digits, joints or arguments, to build others on.
    pub const fn plain(name: &'static str, help: &'static str) -> Self {
        Self {
            name,
            aliases: &[],
            axes: None,
            hub: Hub::Still,
            bones: Bones::None,
            surfacing: Surfacing::None,
            physics: Physics::None,
            waves: false,
            grounded: false,
            walks: false,
            stands: false,
            replays: false,
            carries: false,
            anchors: false,
            closed_form: false,
            positional: &[],
            options: &[],
            lengths: &[],
            help,
        }
    }

    /// All its arguments. Every verb takes `phase`.
    pub fn params(&self) -> impl Iterator<Item = &'static Param> + use<> {
        self.positional.iter().chain(self.options).chain([&PHASE])
    }

    pub fn param(&self, name: &str) -> Option<&'static Param> {
        self.params().find(|param| param.name.eq_ignore_ascii_case(name))
    }
}

static PHASE: Param =
    param("phase", Kind::ANY, Absent::Number(0.0), "How far through its cycle the motion starts, in cycles.");

/// The option that stops a chain early.
pub const END: Param = param("end", Kind::Mark, Absent::Unset, "The mark at which the chain stops.");
