//! Grammar → word: rewriting, one iteration at a time.

mod choose;
mod context;
mod forecast;
mod memo;
mod print;
mod rewrite;
mod rewriter;
mod sites;
mod word;

pub use forecast::Purpose;
pub use word::{Module, Word};

use crate::base::diag::{Diagnostic, Result};
use crate::base::job::Job;
use crate::base::limits::Limit;
use crate::language::grammar::{Grammar, Site};
use crate::language::vocabulary::Action;
use forecast::Sizes;
use rewriter::{Rewriter, Stop};

/// A derivation under way.
pub struct Derivation<'a> {
    rewriter: Rewriter<'a>,
    word: Word,
    iteration: usize,
    sizes: Sizes<'a>,
    /// Whether more iterations would change nothing.
    is_fixed: bool,
}

/// The grammar's string after all its iterations, and what they count towards the limit on work.
pub fn derive(grammar: &Grammar, purpose: Purpose, job: &Job) -> Result<(Word, u64)> {
    let mut derivation = Derivation::new(grammar, purpose, job)?;
    while derivation.step()? {}
    Ok((derivation.word, derivation.rewriter.work))
}

/// Refuses a grammar whose iterations, which growth keeps, are too large together. Nothing is drawn to find out.
pub fn afford_growth(grammar: &Grammar, job: &Job) -> Result<()> {
    let mut derivation = Derivation::new(grammar, Purpose::Drawing, job)?;
    let (mut modules, mut drawn) = (0, 0);
    loop {
        let is_drawn = |site: &Site| forecast::is_drawn(site) || site.action == Action::ClosePolygon;
        modules += derivation.word.len();
        drawn += derivation.word.modules(grammar).filter(|module| is_drawn(module.site)).count();
        let fits = derivation.iteration.saturating_sub(1);
        let advice = format!("growth counts every iteration: use at most {fits}");
        for (limit, amount) in [(Limit::Modules, modules), (Limit::Segments, drawn)] {
            let within = job.limits.check(limit, amount as f64, &advice);
            within.map_err(|fault| Diagnostic { span: grammar.settings.iterations_span, ..fault })?;
        }
        if !derivation.step()? {
            return Ok(());
        }
    }
}

/// The grammar's string after all its iterations, as text.
pub fn text(grammar: &Grammar, job: &Job) -> Result<String> {
    match forecast::forecast(grammar, Purpose::Text, job)?.filter(|_| memo::applies(grammar)) {
        Some(modules) => Ok(memo::expand(grammar, modules)),
        None => print::print(grammar, &derive(grammar, Purpose::Text, job)?.0, job),
    }
}

impl<'a> Derivation<'a> {
    /// Starts at the axiom. A grammar whose growth can be foretold is refused here if it would outgrow a limit.
    pub fn new(grammar: &'a Grammar, purpose: Purpose, job: &'a Job) -> Result<Self> {
        forecast::forecast(grammar, purpose, job)?;
        let (rewriter, sizes) = (Rewriter::new(grammar, purpose, job), Sizes::new(grammar, purpose, job));
        let mut derivation = Self { rewriter, word: Word::new(grammar), iteration: 0, sizes, is_fixed: false };
        let axiom = derivation.rewriter.start();
        derivation.accept(axiom)?;
        Ok(derivation)
    }

    /// The string so far, with its `=>` rules and cuts applied.
    pub fn word(&self) -> &Word {
        &self.word
    }

    /// Whether the string is final: the iterations are used up, or the last one changed nothing.
    pub fn is_done(&self) -> bool {
        self.is_fixed || self.iteration == self.rewriter.grammar.settings.iterations
    }

    /// Runs one more iteration, and returns whether there was one to run.
    pub fn step(&mut self) -> Result<bool> {
        if self.is_done() {
            return Ok(false);
        }
        self.rewriter.job.step("deriving", self.iteration, self.rewriter.grammar.settings.iterations)?;
        self.iteration += 1;
        let next = self.rewriter.rewrite(&self.word, self.iteration);
        self.accept(next)?;
        Ok(true)
    }

    fn accept(&mut self, next: Result<Word, Stop>) -> Result<()> {
        let repeating = || self.rewriter.repeating().map(|rule| rule.span);
        let next = next.map_err(|stop| match stop {
            Stop::Overflow { estimate, span } => self.sizes.overflow(estimate, repeating().or(span)),
            Stop::Exhausted { work, span } => self.sizes.exhausted(work, repeating().or(span)),
            Stop::Fault(fault) if self.iteration == 0 || fault.span.is_none() => *fault,
            Stop::Fault(fault) => {
                Diagnostic { message: format!("{} in iteration {}", fault.message, self.iteration), ..*fault }
            }
        })?;
        self.is_fixed = self.iteration > 0 && !self.rewriter.is_stochastic && next.same_as(&self.word);
        self.rewriter.recycle(std::mem::replace(&mut self.word, next));
        Ok(self.sizes.note(&self.word, self.is_done())?)
    }
}
