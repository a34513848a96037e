//! Finds, reads and draws the creatures that `~(model)` places, each once.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::base::diag::{Diagnostic, Error, Result};
use crate::base::job::Job;
use crate::base::limits::Limit;
use crate::language::expr::{Env, Shown};
use crate::language::grammar::{ModelSite, TildeArg};
use crate::language::input::{Choices, are_neighbors};
use crate::language::rig::{Command, Drawing, Footprint, Prototype};
use crate::language::{builtin, legacy};

/// Reading a byte of a grammar takes about as long as rewriting this many modules.
const BYTE_COST: u64 = 8;

/// A grammar that places models, or is placed.
struct File {
    name: String,
    bytes: Vec<u8>,
    /// A built-in creature has no files beside it.
    is_builtin: bool,
}

/// Draws an `.lsys` file, with the footprints of its modules. That file may place models in turn.
type Tracer = fn(&str, &[u8], &Choices, &mut Models, &Job) -> Result<(Drawing, Vec<Footprint>)>;

/// The models of one build.
pub struct Models<'a> {
    options: &'a Choices,
    job: &'a Job,
    trace: Tracer,
    /// Whether they keep their footprints, for growth.
    pub grows: bool,
    /// The files that are being drawn, from the outermost.
    open: Vec<File>,
    /// By the file that holds the tilde, the name that it gives, and its options as text.
    drawn: FxHashMap<(Arc<str>, Arc<str>, String), Arc<Prototype>>,
    /// What they have all taken, so that many of them cannot pass the limit on work between them.
    work: u64,
}

impl<'a> Models<'a> {
    /// For the grammar `name`, which is read under `options`.
    pub fn new(name: &str, bytes: &[u8], options: &'a Choices, grows: bool, trace: Tracer, job: &'a Job) -> Self {
        let open = vec![File { name: name.into(), bytes: bytes.to_vec(), is_builtin: false }];
        Self { options, job, trace, grows, open, drawn: FxHashMap::default(), work: 0 }
    }

    /// Counts the reading of a grammar of this many `bytes`, and the `work` of deriving it.
    pub fn spend(&mut self, bytes: usize, work: u64) {
        self.work += if self.open.len() > 1 { BYTE_COST * bytes as u64 + work } else { 0 };
    }

    /// The model that a tilde asks for. `names` are those of the tilde's grammar.
    pub fn get(
        &mut self,
        site: &ModelSite,
        command: &Command,
        env: &Env,
        names: &[Arc<str>],
    ) -> Result<Arc<Prototype>> {
        let holder = self.job.source(command.span.file).map(|source| source.name).unwrap_or_default();
        let wanted = site.name.bind(env, names)?.name;
        if let Some(seed) = command.try_number("seed").filter(|seed| seed.fract() != 0.0) {
            let fault = Diagnostic::error(format!("`seed` must be a whole number, and is {}", Shown(seed)));
            return Err(fault.at(command.span).hint("use `round(…)`").into());
        }
        let mut options = Choices { seed: command.try_number("seed").map(|seed| seed as u64), ..Choices::default() };
        for (key, arg) in &site.options {
            match arg {
                TildeArg::Value(expr) => {
                    options.defines.push((key.to_string(), expr.value(env).map_err(|fault| *fault)?))
                }
                TildeArg::Mark(name) if **key == *"clip" => {
                    options.clip = Some(name.bind(env, names)?.name.to_string())
                }
                TildeArg::Mark(name) => options.entry = Some(name.bind(env, names)?.name.to_string()),
                _ => {}
            }
        }
        let values: Vec<_> = options.defines.iter().map(|(name, value)| (name, value.to_bits())).collect();
        let key = (holder, wanted, format!("{:?}", (options.seed, &options.clip, &options.entry, values)));
        if !self.drawn.contains_key(&key) {
            let file = self.find(&key.0, &key.1).map_err(|fault| fault.at(site.name.span))?;
            let point = |fault: Diagnostic| Diagnostic { span: fault.span.or(Some(command.span)), ..fault };
            let model =
                self.draw(file, options).map_err(|Error(faults)| Error(faults.into_iter().map(point).collect()))?;
            self.drawn.insert(key.clone(), Arc::new(model));
        }
        Ok(self.drawn[&key].clone())
    }

    fn find(&self, holder: &str, wanted: &str) -> Result<File, Diagnostic> {
        let fault = |why: &str| Diagnostic::error(format!("cannot place `{wanted}`: {why}"));
        let search = self.options.includes.as_ref().filter(|_| !self.open.iter().any(|file| file.is_builtin));
        let beside = search.map_or(Ok(None), |find| find(holder, wanted));
        let beside = beside.map_err(|why| fault(&why).hint("name a readable file beside this one"))?;
        let beside = beside.map(|(name, bytes)| File { name, bytes, is_builtin: false });
        let stem = wanted.strip_suffix(".lsys").unwrap_or(wanted);
        let creature = builtin::creature(stem).map(|text| File {
            name: format!("{stem}.lsys"),
            bytes: text.into(),
            is_builtin: true,
        });
        let cycle = |file: &File| {
            self.open.iter().position(|open| open.bytes == file.bytes && are_neighbors(&open.name, &file.name))
        };
        // A user's `crab.lsys` may place the built-in `crab`.
        let Some(file) = beside.filter(|file| creature.is_none() || cycle(file).is_none()).or(creature) else {
            let names = builtin::creatures().map(|(name, _)| name);
            let hint = "put the file beside this one, or choose a built-in creature: `undula show` lists them";
            return Err(fault("there is no such file").suggest(stem, names, hint));
        };
        if let Some(first) = cycle(&file) {
            let names: Vec<_> = self.open[first..].iter().chain([&file]).map(|file| file.name.as_str()).collect();
            return Err(fault(&format!("it would place itself ({})", names.join(" → "))).hint("remove one `~(model)`"));
        }
        self.job.limits.check(Limit::Includes, self.open.len() as f64, "nest fewer models")?;
        Ok(file)
    }

    fn draw(&mut self, file: File, mut options: Choices) -> Result<Prototype> {
        let (job, name, bytes) = (self.job, file.name.clone(), file.bytes.clone());
        options.constants.clone_from(&self.options.constants);
        options.includes = self.options.includes.clone().filter(|_| !file.is_builtin);
        self.open.push(file);
        let (mut drawing, trail) = if legacy::is_legacy(&name, &bytes, job)? {
            options.iterations =
                options.defines.extract_if(.., |(name, _)| name == "iterations").last().map(|(_, count)| count);
            let (drawing, trail) = legacy::trace(&name, &bytes, &options, self.grows, job)?;
            self.spend(bytes.len(), drawing.modules as u64 + drawing.iterations as u64);
            (drawing, trail)
        } else {
            (self.trace)(&name, &bytes, &options, self, job)?
        };
        self.open.pop();
        job.limits.check(Limit::Work, self.work as f64, "give the models fewer different seeds and options")?;
        drawing.rig.setting.entitle(&name);
        Ok(Prototype::new(drawing.rig, trail))
    }
}
