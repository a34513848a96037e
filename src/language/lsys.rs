//! An `.lsys` file, from bytes to a rig.

use crate::base::diag::Result;
use crate::base::job::Job;
use crate::base::limits::Limit;
use crate::language::derive::{self, Derivation, Purpose, Word};
use crate::language::expr::Env;
use crate::language::grammar::{self, Grammar};
use crate::language::input::Choices;
use crate::language::models::Models;
use crate::language::rig::{Drawing, Footprint, Generation};
use crate::language::turtle::{self, Turtle};

pub use crate::language::grammar::{Let, Outline, Written, outline};

/// Reads, derives and draws the file `name`.
pub fn draw(name: &str, bytes: &[u8], options: &Choices, job: &Job) -> Result<Drawing> {
    Ok(trace(name, bytes, options, &mut Models::new(name, bytes, options, false, trace, job), job)?.0)
}

/// As [`draw`], with the footprints of the modules if the `models` grow.
fn trace(
    name: &str,
    bytes: &[u8],
    options: &Choices,
    models: &mut Models,
    job: &Job,
) -> Result<(Drawing, Vec<Footprint>)> {
    let grammar = grammar::read(name, bytes, options, job)?;
    let (word, work) = derive::derive(&grammar, Purpose::Drawing, job)?;
    models.spend(grammar.bytes, work);
    let Walk { turtle, trail, .. } = walk(&grammar, &word, models, job)?;
    Ok((Drawing { rig: turtle.finish()?, modules: word.len(), iterations: grammar.settings.iterations as f64 }, trail))
}

/// A turtle at the end of a word. For growth, a placed model counts as all of its own modules.
struct Walk<'a> {
    turtle: Turtle<'a>,
    trail: Vec<Footprint>,
    /// For each of the word's modules and for its end, where in the trail it starts.
    starts: Vec<u32>,
}

fn walk<'a>(grammar: &'a Grammar, word: &Word, models: &mut Models, job: &'a Job) -> Result<Walk<'a>> {
    let (mut turtle, mut trail, mut starts, grows) = (Turtle::new(grammar, job), Vec::new(), Vec::new(), models.grows);
    let mut modules = word.modules(grammar);
    loop {
        if grows {
            starts.push(trail.len() as u32);
            trail.push(turtle.footprint());
        }
        let Some(module) = modules.next() else { return Ok(Walk { turtle, trail, starts }) };
        let Some((tilde, site)) = module.site.model() else {
            turtle.act(module)?;
            continue;
        };
        let command = turtle::command(tilde, module, grammar, job)?;
        let model = models.get(site, &command, &Env::new(module.values, module.key), &grammar.names)?;
        trail.extend(turtle.place(command, &model)?);
        let within =
            job.limits.check(Limit::Modules, trail.len() as f64, "growth counts each model's modules: place fewer");
        within.map_err(|fault| fault.at(module.site.span))?;
    }
}

/// The derived string of the file `name`.
pub fn expand(name: &str, bytes: &[u8], options: &Choices, job: &Job) -> Result<String> {
    derive::text(&grammar::read(name, bytes, options, job)?, job)
}

/// The number of modules in the derived string of the file `name`. The string is derived in full.
pub fn count(name: &str, bytes: &[u8], options: &Choices, job: &Job) -> Result<usize> {
    Ok(derive::derive(&grammar::read(name, bytes, options, job)?, Purpose::Text, job)?.0.len())
}

/// Draws the axiom of the file `name`, and then each iteration up to the first that changes nothing.
/// The last rig is that of [`draw`].
pub fn history(
    name: &str,
    bytes: &[u8],
    options: &Choices,
    job: &Job,
    each: &mut dyn FnMut(Generation) -> Result<()>,
) -> Result<()> {
    let grammar = grammar::read(name, bytes, options, job)?;
    derive::afford_growth(&grammar, job)?;
    let mut derivation = Derivation::new(&grammar, Purpose::Growth, job)?;
    let (mut models, mut before) = (Models::new(name, bytes, options, true, trace, job), Vec::<u32>::new());
    loop {
        let Walk { turtle, trail, starts } = walk(&grammar, derivation.word(), &mut models, job)?;
        // A model that was there before is the same, module for module. One that is new comes from one module.
        let parents = derivation.word().parents().iter().zip(starts.windows(2)).flat_map(|(&parent, own)| {
            let (first, last) = (before[parent as usize], before[parent as usize + 1] - 1);
            (0..own[1] - own[0]).map(move |index| last.min(first + index))
        });
        let parents = parents.collect();
        before = starts;
        let rig = if derivation.is_done() { turtle.finish()? } else { turtle.unfinished() };
        each(Generation { rig, trail, parents })?;
        if !derivation.step()? {
            return Ok(());
        }
    }
}
