//! What a verb implements: it plans what it needs, and later runs on the motion that is known by then.

use glam::DVec3;

use super::clip::Clip;
use super::controller::Controller;
use super::curve::Drive;
use super::ground::Ground;
use crate::base::diag::Result;
use crate::base::job::Job;
use crate::base::limits::Limit;
use crate::base::space::Bounds;
use crate::base::subdivide::subdivide;
use crate::language::rig::{JointId, MarkId, Rig, Segment, Tilde, TildeId};
use crate::language::vocabulary::Verb;
use crate::motion::recording::Recording;

/// The behaviour behind some verbs of the vocabulary. A verb that has several is planned as so many tasks.
pub struct Mover {
    pub serves: fn(&Verb) -> bool,
    pub plan: fn(&Site) -> Result<Plan>,
    /// Not called for a plan that moves nothing, so a tilde that another one handles plans nothing.
    pub run: fn(&Site, &Context) -> Result<Outcome>,
    /// Its controller, which is what `run` records. The context's clip then has the closed-form motion alone.
    pub start: fn(&Site, &Context) -> Start,
}

/// The table of all movers. It is handed down, so that one verb can ask after another without importing it.
pub type Movers = &'static [&'static [Mover]];

/// `None` for a tilde whose motion follows from the time alone, so that its drives serve live too.
pub type Start = Result<Option<Box<dyn Controller>>>;

/// The `start` of a verb that never needs a controller.
pub fn closed_form(_: &Site, _: &Context) -> Start {
    Ok(None)
}

/// One tilde in its model.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub rig: &'a Rig,
    pub id: TildeId,
    pub tilde: &'a Tilde,
    pub recording: Option<&'a Recording>,
    pub movers: Movers,
    /// See [`Settings::in_place`].
    pub in_place: bool,
    pub job: &'a Job,
}

/// How many steps stand for all that a tilde carries, so that nested tildes do not each look at every one.
const SURVEYED_STEPS: usize = 64;

/// Seconds for which a motion with a memory is run before it is recorded, at least.
const LEAST_RUN_IN: f64 = 2.0;

/// The shortest step between keys, in cycles. A jump is this sudden.
pub const FINEST: f64 = 2e-6;
/// The share of the way between two keys at which a motion is checked. It is off centre, so that a sine which repeats
/// between them cannot hide.
pub const OFF_CENTRE: f64 = 0.45;

/// No joint is simulated in fewer poses than this.
const LEAST_POSES: f64 = 8.0;

/// The share of its chain's length by which a point in the written world may differ from the simulation.
pub const TOLERANCE: f64 = 0.002;

impl<'a> Site<'a> {
    /// The movers of its verb. Any after the first only add to what that does.
    pub fn all_movers(self) -> impl Iterator<Item = &'static Mover> {
        self.movers.iter().copied().flatten().filter(move |mover| (mover.serves)(self.tilde.verb))
    }

    /// Its verb's own mover.
    pub fn mover(&self) -> Option<&'static Mover> {
        self.all_movers().next()
    }

    /// It is level for a clip in place.
    pub fn ground(&self) -> Ground<'a> {
        if self.in_place { Ground::None } else { Ground::live(self.rig, None) }
    }

    /// Another tilde of the same model.
    pub fn at(&self, id: TildeId) -> Self {
        Self { id, tilde: &self.rig.tildes[id], ..*self }
    }

    /// Refuses a plan for so many joints, if even its shortest simulation would be past the limit.
    pub fn afford_joints(&self, joints: f64) -> Result<()> {
        self.afford(LEAST_POSES * joints)
    }

    /// Adds the keys that `split` finds between neighbours, until it finds no more. Each holds `size` joint poses.
    pub fn subdivide<K>(
        &self,
        size: usize,
        keys: Vec<K>,
        cycle: impl Fn(&K) -> f64,
        split: impl Fn(&K, &K) -> Result<Option<K>>,
    ) -> Result<Vec<K>> {
        subdivide(keys, |from, to, done| {
            self.job.proceed()?;
            self.afford((size * done) as f64)?;
            if cycle(to) - cycle(from) > FINEST { split(from, to) } else { Ok(None) }
        })
    }

    /// Refuses a simulation of this many joint poses, if it is past the limit.
    pub fn afford(&self, poses: f64) -> Result<()> {
        let advice = "use fewer joints, or durations with a shorter common multiple";
        Ok(self.job.limits.check(Limit::Samples, poses, advice).map_err(|fault| fault.at(self.tilde.span))?)
    }
}

/// What a tilde needs, said before any motion is known.
#[derive(Debug, Default)]
pub struct Plan {
    /// The period of its own clock in seconds, if it has one.
    pub clock: Option<f64>,
    /// The joints that it drives.
    pub moves: Vec<JointId>,
    /// The joints whose motion it reads. Whatever moves them runs first; if that is this tilde, it is a circle.
    pub watches: Vec<JointId>,
    /// Whether its drives take the place of those that `moves` already have. Waves on those joints then run first,
    /// and so do earlier tildes that replace them.
    pub replaces: bool,
    /// Whether it only follows the other motion, as a chain that dangles does. It comes last on the joints that it
    /// moves, and what it watches does not wait for it.
    pub passive: bool,
    /// The fewest steps in a second in which it is run in and recorded. With them, too much work is refused before any
    /// of it is done.
    pub rate: f64,
    /// For a swimmer that leaves its clock to be chosen.
    pub lap: Option<Lap>,
    /// Whether it walks in place. Its period is then a multiple of [`Clip::duration`], or one stride if there is none.
    pub strides: bool,
}

impl Plan {
    /// The fewest joint poses in which it is run in, and then recorded for so many `seconds`.
    pub fn least_poses(&self, seconds: f64) -> f64 {
        self.rate * (LEAST_RUN_IN + seconds) * self.moves.len() as f64
    }
}

/// What a swimmer would like its lap to be.
#[derive(Clone, Copy, Debug)]
pub struct Lap {
    /// Seconds for one beat. A lap is a whole number of them.
    pub beat: f64,
    /// Seconds in which it goes as far as its `size`.
    pub wanted: f64,
    /// Whether the grammar gives that size.
    pub asked: bool,
}

/// What a tilde runs on.
pub struct Context<'a> {
    pub plan: &'a Plan,
    /// Final for every joint that the plan watches.
    pub clip: &'a Clip,
    /// The plan's own clock, which may have been nudged by up to 2%.
    pub clock: Option<f64>,
    /// The common period of that clock and of all that the plan watches or replaces. `None` if none of it moves.
    pub period: Option<f64>,
    /// How many even samples of `period` miss no swing of what the plan watches or replaces.
    pub detail: usize,
}

/// What a tilde adds to the clip.
#[derive(Default)]
pub struct Outcome {
    /// Each drive's period must divide [`Context::period`].
    pub drives: Vec<(JointId, Drive)>,
    /// How far what rides on a joint may stray in the written world, all keys above it counted. Every driven joint
    /// has 0.2% of its chain's length already.
    pub tolerances: Vec<(JointId, f64)>,
    /// See the fields of [`Clip`] with these names.
    pub travellers: Vec<JointId>,
    pub surges: Vec<(JointId, Drive)>,
    pub goals: Vec<MarkId>,
    pub footfalls: Vec<DVec3>,
    pub ground_tolerance: Option<f64>,
    pub speed: Option<f64>,
}

impl FromIterator<(JointId, Drive)> for Outcome {
    fn from_iter<Drives: IntoIterator<Item = (JointId, Drive)>>(drives: Drives) -> Self {
        Self { drives: drives.into_iter().collect(), ..Self::default() }
    }
}

/// Some of these steps, evenly spread.
pub fn some_of(steps: &[Segment]) -> impl Iterator<Item = &Segment> {
    steps.iter().step_by(1 + steps.len() / SURVEYED_STEPS)
}

/// About how far these steps spread.
pub fn extent_of(steps: &[Segment]) -> f64 {
    Bounds::of(some_of(steps).flat_map(|step| [step.start, step.end])).diagonal()
}

/// What a simulation is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    /// All clocks are given a common period, which is then [`Clip::duration`].
    pub one_loop: bool,
    /// Walkers and swimmers go straight along +Z on level ground at [`Clip::speed`], with that travel taken out. The
    /// clip is then one loop, whatever `one_loop` says.
    pub in_place: bool,
}
