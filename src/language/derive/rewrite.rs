//! One iteration: writes each module's successor, with `=>` rules applied on the way.

use std::ops::Range;

use super::choose::Subject;
use super::context::{Context, Needs};
use super::forecast::Purpose;
use super::rewriter::{Frame, Passes, Rewriter, SiteSummary, Stop};
use super::word::Word;
use crate::base::diag::Span;
use crate::base::job::Job;
use crate::base::limits::{Limit, grouped};
use crate::language::expr::{Env, chance};
use crate::language::grammar::{Grammar, Loop, Rule, Successor};
use crate::language::rig::commonest;
use crate::language::vocabulary::{Action, Houdini};

/// How much work passes between looks at the limit and at whether the job is cancelled.
const CHECK_EVERY: u64 = 1 << 16;
/// A `=>` rule takes about as long as this many plain modules.
const INSTANT_COST: u64 = 3;

/// The sites that a site with no values always becomes, if they have no values either.
fn outcome(grammar: &Grammar, index: u32) -> Option<Range<u32>> {
    let site = Some(&grammar.sites[index as usize]).filter(|site| site.args.is_empty())?;
    let Some(rule) = grammar.class(site).steps.first() else { return Some(index..index + 1) };
    let Successor { sites, args, settled, .. } = &rule.successor;
    (rule.is_certain() && args.is_empty() && *settled).then(|| sites.clone())
}

impl<'a> Rewriter<'a> {
    pub fn new(grammar: &'a Grammar, purpose: Purpose, job: &'a Job) -> Self {
        let summaries = grammar.sites.iter().map(|site| {
            let class = grammar.class(site);
            SiteSummary { steps: &class.steps, values: site.args.len() as u32, arity: class.arity as u32 }
        });
        let has = |action| grammar.sites.iter().any(|site| site.action == action);
        let is_stochastic = grammar.is_stochastic();
        let keeps_keys =
            is_stochastic || has(Action::Tilde) || has(Action::Jitter) || has(Action::Houdini(Houdini::Jitter));
        let keeps_parents = purpose == Purpose::Growth;
        let table = (0..grammar.sites.len() as u32)
            .map(|site| outcome(grammar, site).filter(|_| !keeps_keys && !keeps_parents));
        Self {
            grammar,
            job,
            is_stochastic,
            summaries: summaries.collect(),
            needs: Needs::of(grammar),
            table: table.collect(),
            keeps_keys,
            keeps_parents,
            has_cuts: has(Action::Cut),
            // Modules and their values are indexed in 32 bits.
            most_modules: job.limits.get(Limit::Modules).min(1 << 30) as usize,
            out: Word::new(grammar),
            params: Vec::new(),
            frames: Vec::new(),
            drawn: Vec::new(),
            work: 0,
            next_check: 0,
        }
    }

    /// The axiom.
    pub fn start(&mut self) -> Result<Word, Stop> {
        self.write(&self.grammar.axiom, chance::mix(self.grammar.settings.seed, 0))?;
        self.finish()
    }

    /// The word after `word`.
    pub fn rewrite(&mut self, word: &Word, iteration: usize) -> Result<Word, Stop> {
        let context = Context::new(self.grammar, word, self.needs);
        let (mut rest, mut index) = (word.values.as_slice(), 0);
        loop {
            index = self.out.sites.substitute(&word.sites, index, &self.table, self.most_modules);
            if index == word.len() {
                return self.finish();
            }
            let site = word.sites.get(index);
            let (summary, key, values) = (self.summaries[site], word.key(index), rest);
            rest = &rest[summary.values as usize..];
            let mut rule = None;
            if !summary.steps.is_empty() {
                self.params.clear();
                let (args, trial_key) = (&values[..summary.arity as usize], key.wrapping_add(iteration as u64));
                rule = self.choose(summary.steps, Subject { args, key, trial_key, place: Some((&context, index)) })?;
            }
            match rule {
                None => self.push(site, &values[..summary.values as usize], key),
                Some(rule) => {
                    self.write(&rule.successor, key).and_then(|()| self.check(rule.span)).map_err(
                        |stop| match stop {
                            Stop::Overflow { estimate, span } => {
                                Stop::Overflow { estimate: estimate * word.len() as f64 / (index + 1) as f64, span }
                            }
                            fault => fault,
                        },
                    )?;
                }
            }
            if self.keeps_parents {
                self.out.parents.resize(self.out.len(), index as u32);
            }
            index += 1;
        }
    }

    fn finish(&mut self) -> Result<Word, Stop> {
        self.work += (self.out.len() + self.out.values.len() / 4) as u64;
        let axiom = self.grammar.sites_of(&self.grammar.axiom).first().map(|site| site.span);
        self.check_size(axiom)?;
        self.check_work(self.grammar.settings.iterations_span.or(axiom))?;
        if self.has_cuts {
            self.out.cut(self.grammar);
        }
        Ok(std::mem::replace(&mut self.out, Word::new(self.grammar)))
    }

    /// Takes a word that is done with, to write the next in. Fresh memory costs more than the rewriting does.
    pub fn recycle(&mut self, mut word: Word) {
        word.truncate(0, 0);
        self.out = word;
    }

    #[inline]
    fn push(&mut self, site: usize, values: &[f64], key: u64) {
        self.out.sites.push(site);
        // A loop beats a call to copy one or two values.
        values.iter().for_each(|&value| self.out.values.push(value));
        if self.keeps_keys {
            self.out.keys.push(key);
        }
    }

    /// Writes a successor whose rule's parameters are all of `params`.
    #[inline]
    fn write(&mut self, successor: &'a Successor, key: u64) -> Result<(), Stop> {
        if successor.settled { self.write_settled(successor, 0, key) } else { self.write_deep(successor, key) }
    }

    /// Writes a successor that no `=>` rule applies to. Its rule's parameters start at `base`.
    #[inline]
    fn write_settled(&mut self, successor: &Successor, base: usize, key: u64) -> Result<(), Stop> {
        self.out.sites.extend(successor.sites.clone());
        let env = Env::new(&self.params[base..], key);
        for arg in self.grammar.args_in(&successor.args) {
            self.out.values.push(arg.value(&env)?);
        }
        if self.keeps_keys {
            self.out.keys.extend(self.grammar.sites_of(successor).iter().map(|site| chance::mix(key, site.salt)));
        }
        Ok(())
    }

    /// Writes a successor and applies `=>` rules to it, depth first. The frames are on the heap, so depth is cheap.
    fn write_deep(&mut self, successor: &'a Successor, key: u64) -> Result<(), Stop> {
        let (grammar, deepest) = (self.grammar, self.job.limits.get(Limit::Recursion));
        let mut values = Vec::new();
        self.enter(None, successor, 0, key)?;
        while let Some(frame) = self.frames.last_mut() {
            let Some(index) = frame.sites.next() else {
                self.next_pass()?;
                continue;
            };
            let (site, base) = (&grammar.sites[index as usize], frame.params.end);
            let (env, key) =
                (Env::new(&self.params[frame.params.clone()], frame.key), chance::mix(frame.key, site.salt));
            values.clear();
            for arg in grammar.args_in(&site.args) {
                values.push(arg.value(&env)?);
            }
            self.params.truncate(base);
            let class = grammar.class(site);
            let subject = Subject { args: &values[..class.arity], key, trial_key: key, place: None };
            let Some(rule) = self.choose(&class.instants, subject)? else {
                self.push(index as usize, &values, key);
                continue;
            };
            self.work += INSTANT_COST;
            self.check(rule.span)?;
            if self.frames.len() as u64 > deepest {
                let rule = self.repeating().unwrap_or(rule);
                let advice = match rule.condition {
                    None => "give the rule a condition that ends it, as in `A(n) : n > 0 => F A(n-1)`",
                    Some(_) => "check that the rule's arguments bring its condition to an end",
                };
                return Err(self
                    .job
                    .limits
                    .refusal(Limit::Recursion, self.frames.len() as f64, advice)
                    .at(rule.span)
                    .into());
            }
            if rule.successor.settled {
                self.write_settled(&rule.successor, base, key)?;
            } else {
                self.enter(Some(rule), &rule.successor, base, key)?;
            }
        }
        Ok(())
    }

    /// Starts on a successor whose rule's parameters start at `base`.
    #[inline]
    fn enter(&mut self, rule: Option<&'a Rule>, successor: &'a Successor, base: usize, key: u64) -> Result<(), Stop> {
        let (mut sites, mut passes) = (successor.sites.clone(), None);
        if let Some(repeat) = successor.repeat.as_deref() {
            let env = Env::new(&self.params[base..], key);
            let (next, count) = Loop::passes(repeat.bounds[0].number(&env)?, repeat.bounds[1].number(&env)?);
            let kept =
                self.grammar.sites_of(successor).iter().filter(|site| self.grammar.class(site).instants.is_empty());
            for (limit, amount) in [(Limit::Modules, count * kept.count() as f64), (Limit::Work, count)] {
                if amount > self.job.limits.get(limit) as f64 {
                    let advice = format!("this loop has {} passes: use fewer", grouped(count));
                    return Err(self.job.limits.refusal(limit, amount, &advice).at(repeat.span).into());
                }
            }
            passes = Some(Passes { repeat, sites: std::mem::take(&mut sites), next, left: count as u64, key });
            self.params.push(next);
        }
        self.frames.push(Frame { sites, params: base..self.params.len(), key, passes, rule });
        Ok(())
    }

    /// Starts the innermost successor's next pass, or leaves it if it has none.
    #[inline]
    fn next_pass(&mut self) -> Result<(), Stop> {
        let Some(Frame { sites, params, key, passes: Some(passes @ Passes { left: 1.., .. }), .. }) =
            self.frames.last_mut()
        else {
            self.frames.pop();
            return Ok(());
        };
        self.params[params.end - 1] = passes.next;
        (*sites, *key) = (passes.sites.clone(), chance::mix(passes.key, passes.next as i64 as u64));
        (passes.next, passes.left) = (passes.next + 1.0, passes.left - 1);
        let Loop { cost, span, .. } = *passes.repeat;
        self.work += cost;
        self.check(span)
    }

    /// The `=>` rule that is open most often, if any is open more than once. What runs away is that, whichever rule is
    /// being applied as a limit is crossed.
    #[cold]
    pub fn repeating(&self) -> Option<&'a Rule> {
        let rules = || self.frames.iter().filter_map(|frame| frame.rule);
        let (span, _) = commonest(rules().map(|rule| rule.span)).filter(|&(_, count)| count > 1)?;
        rules().find(|rule| rule.span == span)
    }

    #[inline]
    pub(super) fn check(&mut self, span: Span) -> Result<(), Stop> {
        self.check_size(Some(span))?;
        if self.work >= self.next_check { self.check_work(Some(span)) } else { Ok(()) }
    }

    /// Modules with many values count for more, so that the limit bounds memory.
    #[inline]
    fn check_size(&self, span: Option<Span>) -> Result<(), Stop> {
        let size = self.out.len().max(self.out.values.len() / 2);
        if size > self.most_modules { Err(Stop::Overflow { estimate: size as f64, span }) } else { Ok(()) }
    }

    #[cold]
    fn check_work(&mut self, span: Option<Span>) -> Result<(), Stop> {
        self.next_check = self.work + CHECK_EVERY;
        self.job.proceed()?;
        if self.work > self.job.limits.get(Limit::Work) {
            Err(Stop::Exhausted { work: self.work as f64, span })
        } else {
            Ok(())
        }
    }
}
