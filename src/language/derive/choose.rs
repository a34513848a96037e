//! Chooses the rule for a module: the first that matches, or a draw among those with weights.

use super::context::Context;
use super::rewriter::{Rewriter, Stop};
use crate::base::diag::Diagnostic;
use crate::language::expr::{Env, Shown, chance};
use crate::language::grammar::Rule;

/// The salt of the draw among weighted rules.
const WEIGHT_SALT: u64 = u64::MAX / 3;

/// The module that a rule is tried on.
#[derive(Clone, Copy)]
pub struct Subject<'s> {
    pub args: &'s [f64],
    pub key: u64,
    /// The source of `random` in conditions, which differs with the iteration so that a module gets a new try in each.
    pub trial_key: u64,
    pub place: Option<(&'s Context<'s>, usize)>,
}

impl<'a> Rewriter<'a> {
    /// The rule that applies, with its parameters added to `params`.
    #[inline]
    pub(super) fn choose(&mut self, rules: &'a [Rule], subject: Subject) -> Result<Option<&'a Rule>, Stop> {
        if let Some(rule) = rules.first().filter(|rule| rule.is_certain()) {
            subject.args.iter().for_each(|&value| self.params.push(value));
            self.work += rule.cost;
            return Ok(Some(rule));
        }
        self.search(rules, subject)
    }

    fn search(&mut self, rules: &'a [Rule], subject: Subject) -> Result<Option<&'a Rule>, Stop> {
        let (base, mut total) = (self.params.len(), 0.0);
        self.drawn.clear();
        for rule in rules {
            self.work += 1 + rule.cost;
            self.check(rule.span)?;
            if (rule.weight.is_some() || self.drawn.is_empty()) && self.matches(rule, subject)? {
                let Some(weight) = &rule.weight else { return Ok(Some(rule)) };
                let share = weight.number(&Env::new(&self.params[base..], subject.key))?;
                if !(0.0..1e300).contains(&share) {
                    let fault = Diagnostic::error(format!("a weight is {}", Shown(share))).at(weight.span);
                    return Err(fault.hint("a weight is 0 or more, and under 1e300").into());
                }
                if !rule.is_lone {
                    total += share;
                    self.drawn.extend((share > 0.0).then_some((rule, total)));
                } else if chance::unit(subject.trial_key, WEIGHT_SALT) < share {
                    return Ok(Some(rule));
                }
            }
            self.params.truncate(base);
        }
        let draw = total * chance::unit(subject.key, WEIGHT_SALT);
        let Some(&(rule, _)) = self.drawn.iter().find(|&&(_, sum)| draw < sum).or(self.drawn.last()) else {
            return Ok(None);
        };
        self.matches(rule, subject)?;
        Ok(Some(rule))
    }

    /// Whether a rule's context and condition hold. Its parameters are added to `params` as far as they are found.
    #[inline]
    fn matches(&mut self, rule: &Rule, subject: Subject) -> Result<bool, Stop> {
        let (base, params) = (self.params.len(), &mut self.params);
        let place = subject.place.filter(|_| rule.has_context());
        if place.is_some_and(|(context, index)| !context.matches_left(&rule.left, index, params)) {
            return Ok(false);
        }
        subject.args.iter().for_each(|&value| params.push(value));
        if place.is_some_and(|(context, index)| !context.matches_right(&rule.right, index, params)) {
            return Ok(false);
        }
        let Some(condition) = &rule.condition else { return Ok(true) };
        Ok(condition.number(&Env::new(&params[base..], subject.trial_key))? != 0.0)
    }
}
