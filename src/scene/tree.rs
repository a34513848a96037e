//! A scene, and all that it is made of.

use glam::{DAffine3, DQuat, DVec3, Vec3};

use crate::base::ids::id;
use crate::base::space::Bounds;
use crate::body::{Mesh, Weight};
use crate::language::expr::Formula;
use crate::language::rig::Color;

id!(NodeId, Node);
id!(ShapeId, Shape);
id!(ClockId, Clock);
id!(VectorTrackId, Track<DVec3>);
id!(RotationTrackId, Track<DQuat>);

/// What a format needs of a scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Form {
    /// Shapes bend by bones, and not by vertices. Without it, only those do whose keyed points would be huge.
    pub bones: bool,
    /// All clocks share one period, even if their durations must be nudged for it.
    pub one_loop: bool,
}

impl Form {
    /// Whether each creature is one mesh on one skeleton, as engines expect.
    pub(crate) fn is_character(self) -> bool {
        self.bones && self.one_loop
    }
}

/// A world, ready to write. Every number in it is finite.
#[derive(Clone, Debug)]
pub struct Scene {
    /// The user's own text: a writer must escape it.
    pub title: String,
    /// The colour behind everything.
    pub background: Color,
    /// The air and the ground.
    pub stage: Stage,
    /// All the light there is.
    pub lights: Vec<Light>,
    /// At least one. The first is where the viewer starts, and sees the creature at all times.
    pub viewpoints: Vec<Viewpoint>,
    /// All that the motion sweeps, in world space.
    pub bounds: Bounds,
    /// Parents first, and less than 200 deep. The first is the root: it has no name and does not move.
    pub nodes: Vec<Node>,
    /// Several nodes may show one shape.
    pub shapes: Vec<Shape>,
    /// One for each period.
    pub clocks: Vec<Clock>,
    /// Translations and scales. Several channels may play one track.
    pub vectors: Vec<Track<DVec3>>,
    /// Rotations. Several channels may play one track.
    pub rotations: Vec<Track<DQuat>>,
    /// Seconds after which every clock has run a whole number of cycles. It is set when the scene moves and was built
    /// as one loop.
    pub duration: Option<f64>,
    /// The name of the clip that plays.
    pub clip: String,
    /// For a clip in place, how far its creature would go along +Z in a second.
    pub speed: Option<f64>,
    /// The grammar's further clips, in the form for glTF.
    pub other_clips: Vec<OtherClip>,
}

/// Another motion of the same nodes.
#[derive(Clone, Debug)]
pub struct OtherClip {
    /// The user's own text.
    pub name: String,
    /// As [`Scene::duration`].
    pub duration: Option<f64>,
    /// As [`Scene::speed`].
    pub speed: Option<f64>,
    /// One for each node.
    pub placements: Vec<Placement>,
}

/// A clock that loops for ever, from time 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clock {
    /// Seconds.
    pub period: f64,
}

/// Keys to interpolate linearly. Neighbouring rotations are less than half a turn apart, on one side of the 4-sphere.
#[derive(Clone, Debug, PartialEq)]
pub struct Track<T> {
    /// The clock that it runs by.
    pub clock: ClockId,
    /// Two shares of the period or more, that rise strictly within 0 to 1. Each is exact at six decimals. Before the
    /// first and after the last, the value is held.
    pub keys: Vec<f64>,
    /// One for each key.
    pub values: Vec<T>,
}

/// A transform at time 0, and the tracks that replace its parts as time goes on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// The transform at time 0.
    pub start: crate::base::space::Transform,
    /// The keys of its translation, if that changes.
    pub translation: Option<VectorTrackId>,
    /// The keys of its rotation, if that changes.
    pub rotation: Option<RotationTrackId>,
    /// The keys of its scale, if that changes.
    pub scale: Option<VectorTrackId>,
}

/// A frame in the tree.
#[derive(Clone, Debug)]
pub struct Node {
    /// The root is its own parent.
    pub parent: NodeId,
    /// A mark's name, as `tip` or `tip_2`. It is unique, starts with a letter or `_`, and is ASCII letters, digits and
    /// `_` alone, so a writer's own names cannot clash with it if they hold a `-`.
    pub name: Option<String>,
    /// The name of a bone of a [`Skin`]. It is unique, and holds a `-`.
    pub bone: Option<String>,
    /// Against its parent.
    pub placement: Placement,
    /// Decimals that its translations need. Rotations and scales need [`Scene::TURN_DECIMALS`].
    pub decimals: u8,
    /// What it shows.
    pub shapes: Vec<ShapeId>,
}

/// A mesh in its node's frame, and how it bends.
#[derive(Clone, Debug)]
pub struct Shape {
    /// Its points are as at time 0, but for what bones do to them. With
    /// [`Bend::Bones`] they are fully grown.
    pub mesh: Mesh,
    /// Decimals that its points and its bones' translations need.
    pub decimals: u8,
    /// `None` for a shape that moves as one piece.
    pub bend: Option<Bend>,
}

/// How a shape bends.
#[derive(Clone, Debug)]
pub enum Bend {
    /// Every point at every key.
    Vertices(Track<Vec<Vec3>>),
    /// Bones with keys, and weights that tie the points to them.
    Bones(Skeleton),
    /// A whole creature, whose bones are nodes.
    Skin(Skin),
}

/// A [`Character`](crate::Character) in a scene. Its bones alone place its points in the world.
#[derive(Clone, Debug)]
pub struct Skin {
    /// The node that shows it, which travels with it.
    pub node: NodeId,
    /// The node of each bone, and what takes the mesh into that bone's frame at rest. The first carries the others.
    pub joints: Vec<(NodeId, DAffine3)>,
    /// One for each point of the mesh.
    pub weights: Vec<Weight>,
    /// Its points at rest, if it grows.
    pub growth: Option<Track<Vec<Vec3>>>,
}

impl Shape {
    /// The keys of its points, before any bones move them.
    pub fn keyed_points(&self) -> Option<&Track<Vec<Vec3>>> {
        match self.bend.as_ref()? {
            Bend::Vertices(track) => Some(track),
            Bend::Bones(Skeleton { growth, .. }) | Bend::Skin(Skin { growth, .. }) => growth.as_ref(),
        }
    }
}

/// The bones of one shape, for linear blend skinning. They belong to it alone and carry no nodes.
#[derive(Clone, Debug)]
pub struct Skeleton {
    /// Parents first, and less than 200 deep. The first is the only root: it sits at the node's origin and is still.
    pub bones: Vec<Bone>,
    /// One for each point of the mesh.
    pub weights: Vec<Weight>,
    /// Its points at rest, if it grows.
    pub growth: Option<Track<Vec<Vec3>>>,
    /// If the bones were not asked for, how far keyed points that replace them may stray from them.
    pub slack: Option<f64>,
}

/// At rest a bone is neither turned nor scaled, so its inverse bind matrix is a translation by `-center`.
#[derive(Clone, Debug)]
pub struct Bone {
    /// The root is its own parent.
    pub parent: usize,
    /// Where it rests, in the node's frame.
    pub center: DVec3,
    /// Against its parent, as in glTF: at rest the translation is its `center` less its parent's.
    pub placement: Placement,
}

/// Light from far away, fixed in the world. Viewers' headlights are off.
#[derive(Clone, Copy, Debug)]
pub struct Light {
    /// The way the light travels, as a unit vector.
    pub direction: DVec3,
    /// Its colour.
    pub color: Color,
    /// From 0 to 1.
    pub intensity: f32,
    /// X3D's `ambientIntensity`.
    pub ambient: f32,
}

/// A camera that looks along its own -Z.
#[derive(Clone, Debug)]
pub struct Viewpoint {
    /// Its name in a viewer's menu.
    pub description: String,
    /// The node that carries it, in whose frame the rest is given.
    pub node: NodeId,
    /// Where it stands.
    pub position: DVec3,
    /// How it is turned.
    pub orientation: DQuat,
    /// The point that it looks at and orbits.
    pub center: DVec3,
    /// Radians across the picture's shorter side.
    pub field_of_view: f64,
}

impl Placement {
    /// A transform that never changes.
    pub fn still(start: crate::base::space::Transform) -> Self {
        Self { start, translation: None, rotation: None, scale: None }
    }
}

impl Scene {
    /// A scene that has no root or viewpoint yet.
    pub(crate) fn empty(title: String, background: Color) -> Self {
        Self {
            title,
            background,
            stage: Stage::default(),
            lights: Vec::new(),
            viewpoints: Vec::new(),
            bounds: Bounds::EMPTY,
            nodes: Vec::new(),
            shapes: Vec::new(),
            clocks: Vec::new(),
            vectors: Vec::new(),
            rotations: Vec::new(),
            duration: None,
            clip: "loop".into(),
            speed: None,
            other_clips: Vec::new(),
        }
    }

    /// Whether any shape bends by bones of its own.
    pub(crate) fn has_bones(&self) -> bool {
        self.shapes.iter().any(|shape| matches!(shape.bend, Some(Bend::Bones(_))))
    }

    /// Whether any shape is a [`Skin`].
    pub(crate) fn has_skins(&self) -> bool {
        self.shapes.iter().any(|shape| matches!(shape.bend, Some(Bend::Skin(_))))
    }

    /// Decimals that a rotation's axis and angle, or a scale, need.
    pub const TURN_DECIMALS: u8 = 5;
}

impl NodeId {
    /// The first node, which carries all others.
    pub const ROOT: Self = Self(0);
}

/// The setting of a world.
#[derive(Clone, Debug, Default)]
pub struct Stage {
    /// The distance from the eye at which things have faded into the background.
    pub fog: Option<f64>,
    /// Whether the first light casts shadows.
    pub shadows: bool,
    /// Whether the loop has a beginning, as growth and a recording have, at which a viewer should start.
    pub story: bool,
    /// The terrain, if there is one.
    pub ground: Option<Ground>,
}

/// The terrain. It takes shadows and casts none.
#[derive(Clone, Debug)]
pub struct Ground {
    /// Its surface, which the root shows.
    pub shape: ShapeId,
    pub(crate) height: Formula,
}
