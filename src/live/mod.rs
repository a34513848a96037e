//! A creature that is stepped by a game, a page or a headset.
//!
//! ```
//! use undula::live::Inputs;
//! use undula::{Job, Model, Options, glam::DVec3};
//!
//! let grammar = "axiom: [ f(2) +(90) f(1) @ball ] ~(reach, ball) F F F @tip";
//! let job = Job::default();
//! let model = Model::read("arm.lsys", grammar.as_bytes(), &Options::default(), &job)?;
//! let (character, mut animator) = (model.character(&job)?, model.live(&job)?);
//! let ball = DVec3::new(1.0, 1.5, 0.5);
//! let inputs = Inputs { marks: vec![("ball".into(), ball)], ..Inputs::default() };
//! let mut pose = Vec::new();
//! for _ in 0..60 {
//!     animator.step(1.0 / 60.0, &inputs)?;
//!     animator.pose(&character, &mut pose);
//! }
//! assert!(animator.mark("tip").unwrap().distance(ball) < 0.01);
//! # Ok::<(), undula::Error>(())
//! ```

mod session;

use std::sync::Arc;

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;
pub use session::{LONGEST_LINE, Session};

use crate::base::diag::{Diagnostic, Result};
use crate::base::space::{Frame, Transform};
use crate::body::{Character, mark_names};
use crate::language::rig::{JointId, MarkId, Rig};
pub use crate::motion::{Height, Tracked};
use crate::motion::{Orders, Simulator};

/// The most seconds in one step. All of them are simulated.
pub const LONGEST_STEP: f64 = 60.0;
/// The furthest that a place may be from the origin, and the greatest speed. A solver's sums keep their digits there.
pub const FURTHEST_INPUT: f64 = 1e9;
/// The most marks that are held at once. Each is looked at for every limb.
pub const MOST_HELD: usize = 256;

/// What a creature is told. All of it holds for as long as it is handed to each step.
#[derive(Clone, Default)]
pub struct Inputs {
    /// Marks by name, each at a place in the world with all that follows it in its branch. One that is taken out of the
    /// list eases back.
    pub marks: Vec<(String, DVec3)>,
    /// Takes the first traveller off its course and steers it. Without it, that makes its way back.
    pub velocity: Option<DVec3>,
    /// The clip to fade to, in place of the first or the one that the options chose.
    pub clip: Option<String>,
    /// What `~(track)` follows.
    pub track: Tracked,
    /// The ground's height at an X and a Z, in place of the grammar's `ground:`.
    pub ground: Option<Arc<Height>>,
}

/// A creature as it runs. The same steps give the same poses. A clone is a further creature, and shares all that does
/// not change.
#[derive(Clone)]
pub struct Animator {
    simulator: Simulator,
    names: Arc<Names>,
    /// The marks of the last step's inputs.
    held: Vec<(MarkId, DVec3)>,
}

struct Names {
    /// The marks that reach the world, in order and by name.
    marks: Vec<(String, MarkId)>,
    by_name: FxHashMap<String, MarkId>,
    /// The places among them of those that some tilde goes for.
    goals: Vec<usize>,
    clips: Vec<String>,
    usual_clip: usize,
    /// The hub of the traveller that is steered.
    traveller: Option<JointId>,
    /// Whether any tilde follows a tracked pose.
    tracks: bool,
    /// For each joint of the character's rig, what takes rest space to its frame.
    unrest: Vec<DAffine3>,
}

impl Names {
    fn mark(&self, name: &str) -> Result<MarkId, Diagnostic> {
        let missing = || unknown("mark", name, self.marks.iter().map(|mark| mark.0.as_str()));
        self.by_name.get(name).copied().ok_or_else(missing)
    }
}

fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str> + Clone) -> Diagnostic {
    /// The most names that a hint lists.
    const LISTED: usize = 12;
    let list: Vec<&str> = known.clone().take(LISTED).collect();
    let hint =
        if list.is_empty() { format!("this creature has no {what}s") } else { format!("use {}", list.join(", ")) };
    Diagnostic::error(format!("there is no {what} `{name}`")).suggest(name, known, hint)
}

fn check_place(what: &str, place: DVec3) -> Result<(), Diagnostic> {
    if place.abs().cmple(DVec3::splat(FURTHEST_INPUT)).all() {
        return Ok(());
    }
    Err(Diagnostic::error(format!("`{what}` is past the limit of {FURTHEST_INPUT:e}"))
        .hint("give smaller, finite numbers"))
}

impl Animator {
    /// `rig` is the character's, and `clips` has the names of the simulator's.
    pub(crate) fn new(simulator: Simulator, rig: &Rig, clips: Vec<String>, usual_clip: usize) -> Self {
        let named = mark_names(rig).into_iter().zip((0..).map(MarkId));
        let marks: Vec<(String, MarkId)> = named.filter(|&(_, id)| rig.marks[id].is_written()).collect();
        let mut watched = vec![false; rig.marks.len()];
        rig.tildes.iter().flat_map(|tilde| tilde.watched_marks()).for_each(|mark| watched[mark.index()] = true);
        let names = Names {
            by_name: marks.iter().cloned().collect(),
            goals: (0..marks.len()).filter(|&place| watched[marks[place].1.index()]).collect(),
            marks,
            clips,
            usual_clip,
            traveller: simulator.traveller().map(|tilde| rig.tildes[tilde].hub),
            tracks: rig.tildes.iter().any(|tilde| tilde.verb.replays),
            unrest: rig.joints.iter().map(|joint| joint.rest.inverse().affine()).collect(),
        };
        Self { simulator, names: Arc::new(names), held: Vec::new() }
    }

    /// Goes on by `dt` seconds. Inputs that are at fault change nothing. If one of the grammar's formulas has no value,
    /// its tilde holds still while the rest go on, and that is an error too.
    pub fn step(&mut self, dt: f64, inputs: &Inputs) -> Result<()> {
        let orders = self.read(dt, inputs)?;
        self.obey(dt, orders)
    }

    /// Takes the step that has just been read.
    fn obey(&mut self, dt: f64, orders: Orders) -> Result<()> {
        self.simulator.step(dt, Orders { marks: &self.held, ..orders })
    }

    /// The orders but for their marks, which it leaves in `held`.
    fn read<'a>(&mut self, dt: f64, inputs: &'a Inputs) -> Result<Orders<'a>> {
        let names = &self.names;
        if !(0.0..=LONGEST_STEP).contains(&dt) {
            let fault = Diagnostic::error(format!("a step of {dt} s is outside the limits of 0 and {LONGEST_STEP} s"));
            return Err(fault.hint("`dt` is the seconds since the last step").into());
        } else if inputs.marks.len() > MOST_HELD {
            let fault = Diagnostic::error(format!("more marks are held than the limit of {MOST_HELD}"));
            return Err(fault.hint("hold a mark that carries the others").into());
        }
        self.held.clear();
        for (name, place) in &inputs.marks {
            check_place(name, *place)?;
            self.held.push((names.mark(name)?, *place));
        }
        if let Some(velocity) = inputs.velocity {
            check_place("velocity", velocity)?;
            if names.traveller.is_none() {
                let fault = Diagnostic::error("this creature does not travel, so a velocity has nothing to steer");
                return Err(fault.hint("give it a `walk`, `swim`, `fly` or `slither`").into());
            }
        }
        let mut tracked = inputs.track;
        for (name, frame) in tracked.channels() {
            let Some(Frame { origin, rotation }) = frame else { continue };
            check_place(name, *origin)?;
            let unturned = || Diagnostic::error(format!("`{name}` has no orientation")).hint("no turn is 0, 0, 0, 1");
            *rotation = Some(rotation.normalize()).filter(|unit| unit.is_normalized()).ok_or_else(unturned)?;
        }
        if tracked != Tracked::default() && !names.tracks {
            let fault = Diagnostic::error("this creature has no `track`, so a tracked pose has nothing to move");
            return Err(fault.hint("rules that ask for `tracked` need the model read with `Recording::live()`").into());
        }
        let find = |name: &String| {
            let known = names.clips.iter().map(String::as_str);
            known.clone().position(|known| known.eq_ignore_ascii_case(name)).ok_or_else(|| unknown("clip", name, known))
        };
        let clip = inputs.clip.as_ref().map_or(Ok(names.usual_clip), find)?;
        Ok(Orders { clip, marks: &[], velocity: inputs.velocity, tracked, ground: inputs.ground.as_deref() })
    }

    /// Seconds since the start.
    pub fn time(&self) -> f64 {
        self.simulator.time()
    }

    /// Each mark's name and its place in the world.
    pub fn marks(&self) -> impl Iterator<Item = (&str, DVec3)> {
        self.names.marks.iter().map(|(name, mark)| (name.as_str(), self.simulator.mark(*mark)))
    }

    /// One mark's place in the world.
    pub fn mark(&self, name: &str) -> Option<DVec3> {
        self.names.by_name.get(name).map(|&mark| self.simulator.mark(mark))
    }

    /// The marks that some tilde goes for or asks about, which are those worth dragging.
    pub fn goals(&self) -> impl Iterator<Item = &str> {
        self.names.goals.iter().map(|&place| self.names.marks[place].0.as_str())
    }

    /// The names of its clips.
    pub fn clips(&self) -> &[String] {
        &self.names.clips
    }

    /// Where in the world the traveller is that a velocity steers, if there is one. A hopper leaps about this place,
    /// which goes on evenly, for a camera to follow.
    pub fn traveller(&self) -> Option<DVec3> {
        self.names.traveller.map(|hub| self.simulator.frames()[hub.index()].translation - self.surge().slide)
    }

    /// How far a hopper's body is from that place.
    pub fn surge(&self) -> crate::motion::Surge {
        self.simulator.surge()
    }

    /// Puts into `pose` each bone against its parent. The character must be that of this animator's model.
    pub fn pose(&self, character: &Character, pose: &mut Vec<Transform>) {
        let carrier = |joint: JointId| self.simulator.frames()[joint.index()] * self.names.unrest[joint.index()];
        pose.clear();
        pose.extend(character.pose(carrier));
    }
}
