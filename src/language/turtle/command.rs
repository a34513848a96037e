//! Works out a tilde's arguments, and checks them against its verb's table.

use crate::base::diag::{Diagnostic, Span};
use crate::base::job::Job;
use crate::base::limits::{Limit, SHORTEST_DURATION};
use crate::language::derive::Module;
use crate::language::expr::{Env, Shown, Value};
use crate::language::grammar::{self, Detail, Grammar, MarkSite, TildeArg, TildeSite, color_of};
use crate::language::rig::{Arg, Command};
use crate::language::vocabulary::{Kind, Param};

type Result<T> = std::result::Result<T, Diagnostic>;

/// The command of a module whose site is `tilde`.
pub fn command(tilde: &TildeSite, module: Module, grammar: &Grammar, job: &Job) -> Result<Command> {
    let env = Env::new(module.values, module.key);
    let args = tilde.args.iter().map(|(param, arg)| {
        let arg = match arg {
            TildeArg::Mark(mark) => Arg::Mark(mark.bind(&env, &grammar.names)?),
            TildeArg::Formula(expr, marks) => Arg::Formula(MarkSite::formula(expr, marks, &env, &grammar.names)?),
            TildeArg::Value(expr) => {
                let value = expr.value(&env).map_err(|fault| *fault)?;
                checked(param, value, grammar, job).map_err(|fault| fault.at(expr.span))?
            }
        };
        Ok((param.name, arg))
    });
    let args = args.collect::<Result<_>>()?;
    Ok(Command { verb: tilde.verb, axes: tilde.axes, args, span: module.site.span, seed: module.key })
}

fn checked(param: &Param, value: f64, grammar: &Grammar, job: &Job) -> Result<Arg> {
    if let Kind::Choice(words) = param.kind {
        return Ok(Arg::Choice(words[choice(param.name, words.iter().copied(), Value::unpack(value), grammar)?]));
    }
    if param.kind == Kind::Color {
        let is_none = matches!(Value::unpack(value), Value::Name(name) if &*grammar.names[name as usize] == "none");
        return Ok(Arg::Color(if is_none { None } else { Some(color_of(&[value])?) }));
    }
    let value = number(param, value)?;
    if param.kind == Kind::Duration {
        if value < SHORTEST_DURATION {
            let message = format!("a duration of {} is under the limit of {SHORTEST_DURATION} seconds", Shown(value));
            return Err(Diagnostic::error(message).hint("give the seconds that one cycle takes, such as 2"));
        }
        job.limits.check(Limit::Duration, value, "use a shorter duration")?;
    }
    Ok(Arg::Number(value))
}

/// A packed value, if it is a number in the range of `param`. Rounding error past either end is forgiven.
pub(super) fn number(param: &Param, value: f64) -> Result<f64> {
    let name = param.name;
    if value.is_nan() {
        return Err(Diagnostic::error(format!("`{name}` is a colour or a name")).hint("give a number"));
    }
    let Kind::Number { low, high } = param.kind else { return Ok(value) };
    let nearest = value.clamp(low, high);
    if (value - nearest).abs() <= 1e-12 {
        return Ok(nearest);
    }
    let range = match (low, high) {
        (_, f64::MAX) => format!("{} or more", Shown(low)),
        (f64::MIN, _) => format!("{} or less", Shown(high)),
        _ => format!("from {} to {}", Shown(low), Shown(high)),
    };
    Err(Diagnostic::error(format!("`{name}` must be {range}, and is {}", Shown(value))).hint(param.help))
}

/// Which of `words` a value is. `what` names their kind in an error.
pub(super) fn choice<'a>(
    what: &str,
    words: impl Iterator<Item = &'a str> + Clone,
    value: Value,
    grammar: &Grammar,
) -> Result<usize> {
    let name = if let Value::Name(index) = value { &*grammar.names[index as usize] } else { "" };
    words.clone().position(|word| word.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let hint = format!("choose from {}", words.collect::<Vec<_>>().join(", "));
        Diagnostic::error(format!("this value is not a known {what}")).hint(hint)
    })
}

/// Reads one tilde with no variables, such as `~(wave100, 20, 2)`, that stands at `span` in a file of another kind.
pub fn read_command(text: &str, span: Span, job: &Job) -> crate::base::diag::Result<Command> {
    let grammar = grammar::read_tilde(text, span, job)?;
    if let [site] = grammar.sites.as_slice()
        && let Some(Detail::Tilde(tilde)) = site.detail.as_deref()
    {
        if tilde.model.is_some() {
            let fault = Diagnostic::error("only an `.lsys` file can place a model").at(span);
            return Err(fault.hint("`undula convert` makes one of this file").into());
        }
        return Ok(command(tilde, Module { site, values: &[], key: 0 }, &grammar, job)?);
    }
    Err(Diagnostic::error("expected a tilde with a verb").at(span).hint("write it as in `~(swing, 20, 2)`").into())
}
