//! The options that every command shares, and the grammar that a `FILE` stands for.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, ValueEnum, ValueHint};

use super::console::{Failure, Outcome};
use super::values;
use crate::app::files;
use crate::app::finder::Finder;
use crate::base::diag::{Diagnostic, nearest};
use crate::base::limits::{Limit, Limits};
use crate::grow;
use crate::language::builtin;
use crate::motion::recording::{self, Axes, ReadOptions, Recording};
use crate::{Form, Job, Model, Options, Scene};

/// How a grammar is read.
#[derive(Args)]
#[command(next_help_heading = "Grammar options")]
pub struct Reading {
    /// Rewrite this many times, whatever the file says
    #[arg(short = 'n', long, value_name = "N", value_parser = values::not_negative, allow_negative_numbers = true)]
    iterations: Option<f64>,
    /// Replace the value of a `let` line with a number or a colour
    #[arg(short = 'D', long = "define", value_name = "NAME=VALUE", value_parser = values::define)]
    defines: Vec<(String, f64)>,
    /// Seed the random choices, whatever the file says
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Choose one system in a file that holds several
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// Choose one of the grammar's `clip:` lines [default: the first, or all in a .glb]
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    /// Take a traveller's course out, for an engine that moves it itself
    #[arg(long)]
    in_place: bool,
    /// A recording for `~(track)` to follow: CSV or BVH
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    track: Option<PathBuf>,
    /// The head's joint in a BVH clip, or the stem of its CSV columns
    #[arg(long, value_name = "NAME", requires = "track")]
    track_head: Option<String>,
    /// The same for the right hand
    #[arg(long, value_name = "NAME", requires = "track")]
    track_hand: Option<String>,
    /// The same for the left hand, or `none` to leave it out
    #[arg(long, value_name = "NAME", requires = "track")]
    track_left_hand: Option<String>,
    /// The recording's axes: undula, openxr, unity, unreal, blender, ros or enu
    #[arg(long, value_name = "AXES", requires = "track")]
    track_axes: Option<Axes>,
    /// The height of the floor in the recording, in its own unit
    #[arg(long, value_name = "HEIGHT", requires = "track", value_parser = values::number, allow_negative_numbers = true)]
    track_floor: Option<f64>,
    /// The recording's unit: m, dm, cm, mm, in, ft, cmu, or a number of metres
    #[arg(long, value_name = "UNIT", requires = "track", value_parser = recording::unit)]
    track_unit: Option<f64>,
    /// The format of a grammar that comes from standard input
    #[arg(long, value_name = "FORMAT", default_value = "lsys")]
    stdin_format: Dialect,
    #[command(flatten)]
    limits: LimitOptions,
}

#[derive(Args)]
pub struct LimitOptions {
    /// Raise or lower a limit, such as `modules=50e6`
    #[arg(long = "limit", value_name = "NAME=VALUE", value_parser = values::limit)]
    limits: Vec<(Limit, u64)>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Dialect {
    Lsys,
    Ls,
    L,
}

/// One grammar, and how to read it.
#[derive(Args)]
pub struct Source {
    /// A grammar (.lsys, Lparser .ls or Fractint .l), a built-in creature's name, or `-` for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    pub file: PathBuf,
    #[command(flatten)]
    pub reading: Reading,
}

/// Whether a world shows its model growing.
#[derive(Args)]
pub struct Growth {
    /// Grow from the axiom through every iteration in this time, and live as long again
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds)]
    pub grow: Option<f64>,
}

/// A grammar's bytes, ready to read.
pub struct Input {
    pub name: String,
    pub bytes: Cow<'static, [u8]>,
    pub options: Options,
    finder: Finder,
    paths: Vec<PathBuf>,
}

pub fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

impl LimitOptions {
    pub fn get(&self) -> Limits {
        let mut limits = Limits::default();
        self.limits.iter().for_each(|&(limit, value)| limits.set(limit, value));
        limits
    }
}

impl Reading {
    pub fn limits(&self) -> Limits {
        self.limits.get()
    }

    /// All the options but the search for included files.
    pub fn options(&self, job: &Job) -> Outcome<Options> {
        let is_last = |index: usize, name: &str| self.defines[index + 1..].iter().all(|later| later.0 != name);
        let defines = self.defines.iter().enumerate().filter(|(index, (name, _))| is_last(*index, name));
        Ok(Options {
            iterations: self.iterations,
            defines: defines.map(|(_, define)| define.clone()).collect(),
            seed: self.seed,
            entry: self.entry.clone(),
            clip: self.clip.clone(),
            in_place: self.in_place,
            recording: self.track.as_deref().map(|path| self.recording(path, job)).transpose()?,
            ..Options::default()
        })
    }

    fn recording(&self, path: &Path, job: &Job) -> Outcome<Arc<Recording>> {
        let bytes = files::read(path, Limit::RecordingSize, &job.limits)?;
        let [head, hand, left_hand] = [&self.track_head, &self.track_hand, &self.track_left_hand].map(Clone::clone);
        let options = ReadOptions {
            head,
            hand,
            left_hand,
            unit: self.track_unit,
            axes: self.track_axes,
            floor: self.track_floor,
        };
        Ok(Recording::read(&path.display().to_string(), &bytes, &options, job)?.into())
    }

    /// Fetches the grammar that `file` stands for. A file hides a built-in creature of the same name.
    pub fn open(&self, file: &Path, job: &Job) -> Outcome<Input> {
        let finder = Finder::new(&job.limits);
        let mut options = Options { includes: Some(finder.includes()), ..self.options(job)? };
        let mut paths = Vec::from_iter(self.track.clone());
        let name = file.display().to_string();
        let is_there = file.exists() && !file.is_dir();
        let (name, bytes) = if is_standard(file) {
            let extension = self.stdin_format.to_possible_value().unwrap_or_default();
            let bytes = files::read_from(std::io::stdin().lock(), "-", Limit::FileSize, &job.limits)?;
            // The shell may have opened a file for it.
            paths.push("/dev/stdin".into());
            (format!("stdin.{}", extension.get_name()), bytes.into())
        } else if let Some(text) = builtin::creature(&name).filter(|_| !is_there) {
            options.includes = None;
            (format!("{name}.lsys"), text.as_bytes().into())
        } else {
            let bytes = files::read(file, Limit::FileSize, &job.limits);
            paths.push(file.to_owned());
            (name, bytes.map_err(|fault| if is_there { fault.into() } else { missing(file, fault) })?.into())
        };
        Ok(Input { name, bytes, options, finder, paths })
    }
}

fn missing(file: &Path, fault: Diagnostic) -> Failure {
    let with_extension = file.with_extension("lsys");
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let hint = if with_extension.is_file() {
        format!("did you mean `{}`?", with_extension.display())
    } else if let Some(name) = nearest(&stem, builtin::creatures().map(|(name, _)| name)) {
        format!("did you mean the built-in creature `{name}`?")
    } else {
        "give a grammar file, or one of the built-in creatures that `undula show` lists".to_owned()
    };
    fault.hint(hint).into()
}

impl Source {
    pub fn open(&self, job: &Job) -> Outcome<Input> {
        self.reading.open(&self.file, job)
    }
}

impl Input {
    pub fn model(&self, job: &Job) -> Outcome<Model> {
        Ok(Model::read(&self.name, &self.bytes, &self.options, job)?)
    }

    /// Reads the grammar once, and gives a way to make its scene in any form.
    pub fn scenes(&self, growth: &Growth, job: &Job) -> impl FnMut(Form) -> Outcome<Scene> {
        let mut model = None;
        move |form| match (growth.grow, &model) {
            (Some(seconds), _) => Ok(grow::scene(&self.name, &self.bytes, &self.options, seconds, form, job)?),
            (None, Some(model)) => Ok(Model::scene(model, form, job)?),
            (None, None) => Ok(model.insert(self.model(job)?).scene(form, job)?),
        }
    }

    /// Every file that has been read for this grammar so far.
    pub fn paths(&self) -> Vec<PathBuf> {
        [self.paths.clone(), self.finder.found()].concat()
    }
}
