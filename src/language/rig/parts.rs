//! The joints, steps, polygons and marks of a rig, and its settings.

use std::f64::consts::PI;
use std::ops::Range;
use std::sync::Arc;

use glam::{DQuat, DVec2, DVec3};

use super::paint::{Color, Material, Object};
use super::tilde::{Arg, Command};
use crate::base::diag::Span;
use crate::base::ids::id;
use crate::base::space::Frame;
use crate::language::expr::{Formula, MarkRef};
use crate::language::grammar::{ClipLine, Current, Gravity, Scenery};

id!(JointId, Joint);
id!(SegmentId, Segment);
id!(MarkId, Mark);
id!(TildeId, Tilde);
id!(MaterialId, Material);

impl JointId {
    /// The world, which never moves. It is its own parent.
    pub const WORLD: Self = Self(0);
}

/// A frame that can move against its parent.
#[derive(Clone, Debug)]
pub struct Joint {
    pub parent: JointId,
    pub rest: Frame,
    pub role: JointRole,
}

/// Why a joint is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JointRole {
    World,
    /// Where a tilde stands. Every tilde has one, and all that follows hangs on it.
    Hub(TildeId),
    /// The base of a drawn step in a chain. Its local Y runs along the step.
    Bone(SegmentId),
    /// The foot of a side branch that undoes this tilde's swelling, for `inherit=0`.
    Rider(TildeId),
    /// Where a mark stands that something follows in its branch, so that all that can be held elsewhere with it.
    Mark,
    /// The same for a mark that some tilde watches. Such marks get dragged, so what follows them has a bone.
    Goal,
    /// Added after drawing, to carry a mark or a corner that growth or another clip puts elsewhere.
    Offset,
}

/// A drawn step.
#[derive(Clone, Debug)]
pub struct Segment {
    pub start: DVec3,
    pub end: DVec3,
    /// The turtle's orientation as it drew.
    pub rotation: DQuat,
    /// The diameter, or the larger of an oval's two.
    pub width: f64,
    pub section: Section,
    pub object: Object,
    pub material: MaterialId,
    pub joint: JointId,
    /// How far the turtle has come to its start, along all steps that lead there, drawn or not.
    pub way: f64,
    /// The step before this one at the same bracket level, if this one starts where that one ends.
    pub follows: Option<SegmentId>,
    /// The last step that the turtle drew on its way here, at any bracket level.
    pub parent: Option<SegmentId>,
    /// The brackets that were open.
    pub depth: u32,
    /// Whether it was drawn between `{` and `}`. Such steps show, but `info` does not count them.
    pub in_polygon: bool,
    /// The text that drew it.
    pub span: Span,
}

impl Segment {
    pub fn length(&self) -> f64 {
        self.start.distance(self.end)
    }
}

/// A filled outline, seen from both sides.
#[derive(Clone, Debug)]
pub struct Polygon {
    /// At least three points, each with the joint that it rides on.
    pub corners: Vec<(DVec3, JointId)>,
    /// Filled as a fan from its first corner, and not by its outline.
    pub fan: bool,
    pub material: MaterialId,
    pub span: Span,
}

/// A named point and frame.
#[derive(Clone, Debug)]
pub struct Mark {
    pub name: Arc<str>,
    pub rest: Frame,
    pub joint: JointId,
    /// Whether that joint carries the mark, what follows it in its branch, and nothing else.
    pub carries: bool,
    pub span: Span,
}

impl Mark {
    /// Whether it reaches the world. One whose name starts with `_` serves the grammar's own tildes alone.
    pub fn is_written(&self) -> bool {
        !self.name.starts_with('_')
    }
}

/// How drawn steps join.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Skin {
    /// Steps in a row share one surface.
    #[default]
    Smooth,
    /// Each step is a solid of its own.
    Rigid,
}

/// What a grammar says about the model as a whole.
#[derive(Clone, Debug, Default)]
pub struct Setting {
    pub title: String,
    pub background: Option<Color>,
    pub skin: Skin,
    /// The terrain's height, as a formula of `x` and `z`.
    pub ground: Option<Formula>,
    pub gravity: Gravity,
    pub current: Current,
    pub seed: u64,
    /// The factor on the number of triangles, if it is given.
    pub detail: Option<f64>,
    /// Where the camera stands: degrees round from +Z towards +X, and degrees above the horizon.
    pub view: Option<(f64, f64)>,
    pub scenery: Scenery,
    /// The grammar's `clip:` lines.
    pub clips: Vec<ClipLine>,
    /// Which of them was drawn, if there are any.
    pub clip: Option<usize>,
    /// Where each rule's successor is written, in order, with the symbol that the rule rewrites.
    pub rules: Vec<(Span, Arc<str>)>,
}

impl Setting {
    /// Takes its title from the file `name`, unless it has one.
    pub fn entitle(&mut self, name: &str) {
        if self.title.is_empty() {
            self.title = std::path::Path::new(name).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        }
    }

    /// The name of the clip that was drawn.
    pub fn clip_name(&self) -> &str {
        self.clip.map_or("loop", |clip| &self.clips[clip].name)
    }
}

/// The shape of a step across its heading.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Section {
    /// Its size along the turtle's right and its up, as shares of the step's width. One of them is 1.
    pub shares: [f32; 2],
    /// The exponent of its superellipse.
    pub round: f32,
}

impl Section {
    pub const CIRCLE: Self = Self { shares: [1.0; 2], round: 2.0 };

    /// The point of its outline, in units of its radii, that stands for a point of the unit circle. Even steps round
    /// the circle crowd where the outline turns.
    pub fn outline(round: f64, on_circle: DVec2) -> DVec2 {
        if round == 2.0 {
            return on_circle;
        }
        let power = |point: DVec2, power: f64| point.map(|part| libm::pow(part.abs(), power).copysign(part));
        let direction = power(on_circle, (2.0 / round).max(0.5));
        direction / libm::pow(power(direction.abs(), round).element_sum(), 1.0 / round)
    }
}

/// How large a step is.
#[derive(Clone, Copy, Debug)]
pub struct Size {
    pub length: f64,
    pub width: f64,
    pub section: Section,
}

impl Segment {
    /// Half its size along the turtle's right and its up.
    pub fn radii(&self) -> DVec2 {
        DVec2::from(self.section.shares.map(f64::from)) * self.width / 2.0
    }

    /// What it fills of space. An object that is flat counts as a tube.
    pub fn volume(&self) -> f64 {
        let filled = match self.object {
            Object::Ball => 2.0 / 3.0 * PI,
            Object::Cube => 4.0,
            _ => PI,
        };
        filled * self.radii().element_product() * self.length()
    }
}

/// A tilde in its place.
#[derive(Clone, Debug)]
pub struct Tilde {
    pub command: Command,
    pub hub: JointId,
    /// Whether it stands under an odd number of mirrors. The frames stay right-handed, so its motion must be mirrored.
    pub mirrored: bool,
    /// The summed length of the steps from here to the end of the branch, at this bracket level.
    pub run: f64,
    /// How far the turtle has come from the start, as for a [`Segment`](super::Segment).
    pub way: f64,
    /// Whether it is a stretch that is already worked into the places and sections of what follows it, so that its hub
    /// does not scale.
    pub reshapes: bool,
    /// With `inherit=0`, the joints at the feet of its side branches, which undo its swelling.
    pub riders: Vec<JointId>,
    /// For a web, what the turtle was drawing with.
    pub material: Option<MaterialId>,
    /// The brackets that were open.
    pub(super) depth: u32,
    pub(super) chain: Range<usize>,
    pub(super) segments: Range<u32>,
    pub(super) joints_end: u32,
    pub(super) tildes_end: u32,
    pub(super) marks: Vec<(MarkRef, MarkId)>,
}

impl std::ops::Deref for Tilde {
    type Target = Command;

    fn deref(&self) -> &Command {
        &self.command
    }
}

impl Tilde {
    /// The mark that an argument names.
    pub fn mark(&self, name: &str) -> Option<MarkId> {
        match self.arg(name)? {
            Arg::Mark(reference) => Some(self.resolve(reference)),
            _ => None,
        }
    }

    /// The mark behind a name in one of this tilde's arguments or formulas.
    pub fn resolve(&self, reference: &MarkRef) -> MarkId {
        let known = self.marks.iter().find(|(known, _)| known == reference);
        known.expect("the builder resolves every name in a tilde").1
    }

    /// The marks that it goes for or asks about.
    pub fn watched_marks(&self) -> impl Iterator<Item = MarkId> + '_ {
        let is_end = |name: &MarkRef| matches!(self.arg("end"), Some(Arg::Mark(end)) if end == name);
        self.marks.iter().filter(move |(name, _)| !is_end(name)).map(|&(_, mark)| mark)
    }

    /// The brackets that were open, as for a [`Segment`](super::Segment).
    pub fn depth(&self) -> u32 {
        self.depth
    }

    /// The chosen axes as ones and zeros.
    pub fn mask(&self) -> DVec3 {
        DVec3::from(self.axes.map(f64::from))
    }

    /// A slide in the turtle's axes, as the mirrors above leave it.
    pub fn mirror_slide(&self, slide: DVec3) -> DVec3 {
        if self.mirrored { slide.with_x(-slide.x) } else { slide }
    }

    /// An axis of rotation, as the mirrors above leave it.
    pub fn mirror_axis(&self, axis: DVec3) -> DVec3 {
        if self.mirrored { (-axis).with_x(axis.x) } else { axis }
    }
}
