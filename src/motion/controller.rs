//! A verb whose next pose follows from its last, or from what it is told.

use std::any::Any;

use dyn_clone::DynClone;
use glam::{DQuat, DVec3};

use super::clip::Clip;
use super::ground::Ground;
use super::pose::Pose;
use crate::base::diag::Result;
use crate::base::space::{Frame, Transform};
use crate::language::rig::{Rig, Tilde};

/// The most seconds in one step of a controller. A longer one is split. It holds a frame at 50 Hz whole.
pub const LONGEST_TICK: f64 = 0.021;

/// One tilde as it runs. The [`Simulator`](super::Simulator) steps it live, and baking [records](super::record) it.
pub trait Controller: Any + DynClone + Send + Sync {
    /// Gives the departure from rest of each joint that its plan moves, in that order. `poses` holds its last answer.
    /// It allocates nothing.
    fn step(&mut self, tick: &Tick, poses: &mut [Transform]) -> Result<()>;

    /// Forgets its past as its clip begins, and goes on from the same tilde in the clip before, if that ran there.
    fn take_over(&mut self, _before: Option<&dyn Any>) {}

    /// How far its traveller is from a course that goes on evenly.
    fn surge(&self) -> Surge {
        Surge::default()
    }
}

/// How far a body that goes by leaps is from its course, in the world. A camera follows the course.
#[derive(Clone, Copy, Debug, Default)]
pub struct Surge {
    /// The slide to its hub, and the turn about that.
    pub slide: DVec3,
    pub turn: DQuat,
    /// About how far it gets to each side.
    pub usual: f64,
}

dyn_clone::clone_trait_object!(Controller);

/// The poses of a person's head and hands in the world, as a headset gives them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tracked {
    /// It looks along +Z, with +Y up.
    pub head: Option<Frame>,
    /// The right hand.
    pub hand: Option<Frame>,
    /// The left hand.
    pub hand_l: Option<Frame>,
}

impl Tracked {
    /// Each pose under its channel's name.
    pub(crate) fn channels(&mut self) -> [(&'static str, &mut Option<Frame>); 3] {
        [("head", &mut self.head), ("hand", &mut self.hand), ("hand_l", &mut self.hand_l)]
    }
}

/// What one step of a controller may read.
#[derive(Clone, Copy)]
pub struct Tick<'a> {
    pub rig: &'a Rig,
    pub tilde: &'a Tilde,
    /// Seconds since the start, at the end of this step. Baking may run a controller in from before 0.
    pub time: f64,
    /// Seconds since its last step, up to [`LONGEST_TICK`]. It is 0 for the first, and may be for any.
    pub dt: f64,
    /// Final for what the plan watches. The joints that it moves are as the tildes before it left them.
    pub pose: Pose<'a>,
    /// When baking, what the plan watches at any time. Live, the future is not known.
    pub foresight: Option<&'a Clip>,
    pub ground: Ground<'a>,
    /// For the traveller that is being steered, the velocity that it is to have in the world.
    pub velocity: Option<DVec3>,
    pub tracked: Tracked,
}
