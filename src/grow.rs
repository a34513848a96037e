//! A model that grows from its axiom.

use std::sync::Arc;

use crate::base::diag::{Diagnostic, Result};
use crate::base::job::Job;
use crate::base::limits::{Limit, SHORTEST_DURATION};
use crate::language::growth::{GROWING, Growth, History, Recorder};
use crate::language::{legacy, lsys};
use crate::{Form, Model, Options, Scene};

/// A world in which the model of the file `name` grows for `seconds`, lives as long again, and starts over.
pub fn scene(name: &str, bytes: &[u8], options: &Options, seconds: f64, form: Form, job: &Job) -> Result<Scene> {
    if !(SHORTEST_DURATION..).contains(&seconds) {
        let fault = Diagnostic::error(format!("a model cannot grow in {seconds} seconds"));
        return Err(fault.hint(format!("give it at least {SHORTEST_DURATION}")).into());
    }
    let period = seconds / GROWING;
    job.limits.check(Limit::Duration, period, "the loop is twice the growth: grow for fewer seconds")?;

    // The history comes first, since it tells soonest whether growth is too large.
    let history = record(name, bytes, options, job)?;
    let mut model = Model::read(name, bytes, options, job)?;
    let mut rig = model.drawing.rig.clone();
    let growth = Growth::new(history, period, &mut rig, job)?;
    model.growth = Some(Arc::new((rig, growth)));
    model.scene(form, job)
}

/// Reads the file one iteration at a time.
fn record(name: &str, bytes: &[u8], options: &Options, job: &Job) -> Result<History> {
    let history = if legacy::is_legacy(name, bytes, job)? { legacy::history } else { lsys::history };
    let mut recorder = Recorder::default();
    let read = || history(name, bytes, &options.choices(), job, &mut |generation| recorder.add(generation, job));
    // Unless it has a fault, the file is read again, and all that there is to say of it is said then.
    job.quietly(read, Result::is_err)?;
    recorder.finish(job)
}
