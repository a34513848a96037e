//! The whole path in two steps: a file becomes a [`Model`], and a model a [`Scene`].

use std::sync::Arc;

use crate::base::diag::Result;
use crate::base::job::Job;
use crate::base::limits::Limit;
use crate::base::space::{Frame, Transform};
use crate::body::{Body, Character, bone_names};
use crate::language::clips;
use crate::language::growth::Growth;
use crate::language::input::{Choices, Includes};
use crate::language::rig::{Drawing, Rig};
use crate::language::{legacy, lsys};
use crate::live::Animator;
use crate::motion::recording::{Recording, constants};
use crate::motion::{self, Settings, Simulator};
use crate::scene::{self, Form, Scene};

/// The choices that the command takes as `-n`, `-D`, `--seed`, `--entry`, `--clip`, `--in-place` and `--track`.
#[derive(Clone, Default)]
pub struct Options {
    /// In place of the file's own count. Only Lparser files take a fraction.
    pub iterations: Option<f64>,
    /// Names and values that replace those of `let` lines.
    pub defines: Vec<(String, f64)>,
    /// In place of the file's own seed.
    pub seed: Option<u64>,
    /// Which system, for a file that holds several.
    pub entry: Option<String>,
    /// Which `clip:` line, in place of the first.
    pub clip: Option<String>,
    /// Travellers go straight ahead on level ground, with that travel taken out, for an engine that moves them itself.
    pub in_place: bool,
    /// What `~(track)` follows.
    pub recording: Option<Arc<Recording>>,
    /// Without it, only the built-in library and creatures can be included and placed.
    pub includes: Option<Arc<Includes>>,
}

impl Options {
    #[doc(hidden)]
    pub fn choices(&self) -> Choices {
        let Self { iterations, defines, seed, entry, clip, includes, recording, .. } = self.clone();
        Choices { iterations, defines, seed, entry, clip, includes, constants: constants(recording.as_deref()) }
    }
}

/// A creature at rest, with its tildes.
#[derive(Clone)]
pub struct Model {
    #[doc(hidden)]
    pub drawing: Drawing,
    /// What the further clips draw, or the first if a later one was chosen.
    others: Vec<Rig>,
    /// If it grows, its rig with the parts that it sheds, and how it grows.
    pub(crate) growth: Option<Arc<(Rig, Growth)>>,
    options: Options,
}

/// The derived string of a grammar file. `name` tells its format, and is shown in errors.
pub fn expand(name: &str, bytes: &[u8], options: &Options, job: &Job) -> Result<String> {
    let expand = if legacy::is_legacy(name, bytes, job)? { legacy::expand } else { lsys::expand };
    expand(name, bytes, &options.choices(), job)
}

/// The length of a grammar file's derived string, without the cost of writing it out.
pub fn count(name: &str, bytes: &[u8], options: &Options, job: &Job) -> Result<usize> {
    let count = if legacy::is_legacy(name, bytes, job)? { legacy::count } else { lsys::count };
    count(name, bytes, &options.choices(), job)
}

impl Model {
    /// Reads, derives and draws a grammar file. `name` tells its format, and is shown in errors.
    pub fn read(name: &str, bytes: &[u8], options: &Options, job: &Job) -> Result<Self> {
        let draw = if legacy::is_legacy(name, bytes, job)? { legacy::draw } else { lsys::draw };
        let mut drawing = draw(name, bytes, &options.choices(), job)?;
        let (mut others, setting) = (Vec::new(), &drawing.rig.setting);
        // A clip that is chosen is a pose of the first one's body too.
        let is_later = setting.clip.is_some_and(|clip| clip > 0);
        let wanted = if is_later { &setting.clips[..1] } else { setting.clips.get(1..).unwrap_or_default() };
        for clip in wanted.iter().filter(|_| is_later || options.clip.is_none()) {
            let rig = draw(name, bytes, &Choices { clip: Some(clip.name.clone()), ..options.choices() }, job)?.rig;
            if let Some(fault) = clips::other_body(&drawing.rig, &rig) {
                return Err(fault.into());
            }
            job.limits.check(Limit::Segments, ((others.len() + 2) * rig.segments.len()) as f64, "use fewer clips")?;
            others.push(rig);
        }
        drawing.rig.setting.entitle(name);
        Ok(Self { drawing, others, growth: None, options: options.clone() })
    }

    #[doc(hidden)]
    pub fn simulate(&self, one_loop: bool, job: &Job) -> Result<motion::Clip> {
        self.simulate_rig(&self.drawing.rig, one_loop, job)
    }

    fn simulate_rig(&self, rig: &Rig, one_loop: bool, job: &Job) -> Result<motion::Clip> {
        let settings = Settings { one_loop, in_place: self.options.in_place };
        motion::simulate(rig, self.options.recording.as_deref(), settings, job)
    }

    /// Whether a clip other than the first was chosen.
    fn is_later(&self) -> bool {
        self.drawing.rig.setting.clip.is_some_and(|clip| clip > 0)
    }

    /// What each clip drew, in the grammar's order.
    fn drawn(&self) -> Vec<&Rig> {
        let mut rigs: Vec<&Rig> = [&self.drawing.rig].into_iter().chain(&self.others).collect();
        rigs.sort_by_key(|rig| rig.setting.clip);
        rigs
    }

    /// The same, with joints wherever their rest angles differ. The first is the body's.
    pub(crate) fn rigs(&self) -> Vec<Rig> {
        let mut rigs: Vec<Rig> = self.drawn().into_iter().cloned().collect();
        clips::add_joints(&mut rigs);
        rigs[0].setting = self.drawing.rig.setting.clone();
        rigs
    }

    /// Each clip that is wanted, with its name, as one loop of the first of `rigs`.
    fn loops(&self, rigs: &[Rig], job: &Job) -> Result<Vec<(&str, motion::Clip)>> {
        let wanted = self.drawn().into_iter().zip(rigs).skip(usize::from(self.is_later()));
        wanted
            .map(|(drawn, rig)| {
                Ok((drawn.setting.clip_name(), self.simulate_rig(drawn, true, job)?.retarget(rig, &rigs[0])))
            })
            .collect()
    }

    /// The scene of the `clip` that [`simulate`](Self::simulate) gave.
    pub(crate) fn scene_of(&self, clip: &motion::Clip, form: Form, job: &Job) -> Result<Scene> {
        if !self.is_later() {
            return scene::assemble(&self.drawing.rig, clip, form, job);
        }
        let rigs = self.rigs();
        scene::assemble(&rigs[0], &clip.clone().retarget(&rigs[1], &rigs[0]), form, job)
    }

    /// Simulates the model and bakes its motion. In the form for glTF the scene has every clip, unless the options
    /// chose one.
    pub fn scene(&self, form: Form, job: &Job) -> Result<Scene> {
        self.assemble(form, job).map_err(|error| self.drawing.rig.blame(error))
    }

    /// Finds the faults that a build of any of its clips would.
    pub fn check(&self, job: &Job) -> Result<()> {
        self.scene(Form::default(), job)?;
        let simulate = |rig: &Rig| self.simulate_rig(rig, false, job).map(drop).map_err(|error| rig.blame(error));
        self.others.iter().filter(|_| !self.is_later()).try_for_each(simulate)
    }

    fn assemble(&self, form: Form, job: &Job) -> Result<Scene> {
        if let Some((rig, growth)) = self.growth.as_deref() {
            let clip = motion::grow(rig, growth, &self.simulate(form.one_loop, job)?.retarget(rig, rig), job)?;
            scene::assemble_clips(&Body::new(rig, Some(growth), job)?, &[(rig.setting.clip_name(), &clip)], form, job)
        } else if form.is_character() && !self.others.is_empty() {
            let rigs = self.rigs();
            let loops = self.loops(&rigs, job)?;
            let clips: Vec<_> = loops.iter().map(|(name, clip)| (*name, clip)).collect();
            scene::assemble_clips(&Body::new(&rigs[0], None, job)?, &clips, form, job)
        } else {
            self.scene_of(&self.simulate(form.one_loop, job)?, form, job)
        }
    }

    /// The whole model as one skeleton and one mesh. Nothing is simulated for it.
    pub fn character(&self, job: &Job) -> Result<Character> {
        let rig = &self.rigs()[0];
        let (body, marked) = (Body::new(rig, None, job)?, rig.marks.iter().map(|mark| mark.joint).collect::<Vec<_>>());
        let mut character = Character::new(&body, &body.items, &marked, Frame::IDENTITY, &bone_names(rig), job)?;
        body.paint([&mut character.mesh], job)?;
        Ok(character)
    }

    /// The bones of its `.glb`, after one that stands for the world.
    pub(crate) fn skeleton(&self, job: &Job) -> Result<Character> {
        Ok(scene::Creatures::new(&Body::new(&self.rigs()[0], None, job)?, &[], job)?.skeleton())
    }

    /// Sets the model running, at time 0 of its first clip or of the one that the options chose.
    pub fn live(&self, job: &Job) -> Result<Animator> {
        let (drawn, rigs) = (self.drawn(), self.rigs());
        let (clips, first): (Vec<_>, _) = (drawn.iter().copied().zip(&rigs).collect(), usize::from(self.is_later()));
        let simulator = Simulator::new(&clips, first, self.options.recording.as_deref(), job);
        let simulator = simulator.map_err(|error| self.drawing.rig.blame(error))?;
        let names = drawn.iter().map(|rig| rig.setting.clip_name().to_owned()).collect();
        Ok(Animator::new(simulator, &rigs[0], names, first))
    }

    /// Simulates each of the model's clips, or the one that the options chose, for its [`character`](Self::character).
    pub fn clips(&self, job: &Job) -> Result<Vec<Clip>> {
        let rigs = self.rigs();
        let rig = Arc::new(rigs[0].clone());
        let clip = |(name, motion): (&str, motion::Clip)| Clip {
            name: name.into(),
            duration: motion.duration.unwrap_or(0.0),
            speed: motion.speed,
            rig: rig.clone(),
            motion,
        };
        Ok(self.loops(&rigs, job)?.into_iter().map(clip).collect())
    }
}

/// One looping motion of a [`Character`].
#[derive(Clone)]
pub struct Clip {
    /// That of its `clip:` line, or `loop`.
    pub name: String,
    /// Seconds, or 0 if nothing moves.
    pub duration: f64,
    /// For a clip in place, how far the creature would go along +Z in a second.
    pub speed: Option<f64>,
    rig: Arc<Rig>,
    motion: motion::Clip,
}

impl Clip {
    /// Each bone against its parent, `time` seconds in. The character must be that of this clip's model.
    pub fn pose(&self, character: &Character, time: f64) -> Vec<Transform> {
        let joints = self.motion.pose(&self.rig, time);
        character.pose(|joint| joints[joint.index()]).collect()
    }
}
