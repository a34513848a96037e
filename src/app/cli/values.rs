//! Readers for the values of options. What they refuse is a fault in the call.

use crate::base::diag::nearest;
use crate::base::limits::{Limit, SHORTEST_DURATION};
use crate::language::expr::Value;
use crate::language::grammar::color;
use crate::output::render::Film;

type Parsed<T> = Result<T, String>;

pub fn number(text: &str) -> Parsed<f64> {
    let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| format!("`{text}` is not a number such as 12 or 0.5"))
}

fn number_where(text: &str, is_fit: impl Fn(f64) -> bool, fit: &str) -> Parsed<f64> {
    Some(number(text)?).filter(|&number| is_fit(number)).ok_or_else(|| format!("it must be {fit}"))
}

pub fn not_negative(text: &str) -> Parsed<f64> {
    number_where(text, |number| number >= 0.0, "0 or more")
}

pub fn positive(text: &str) -> Parsed<f64> {
    number_where(text, |number| number > 0.0, "more than 0")
}

pub fn seconds(text: &str) -> Parsed<f64> {
    number_where(text, |number| number >= SHORTEST_DURATION, &format!("at least {SHORTEST_DURATION} seconds"))
}

pub fn frame_rate(text: &str) -> Parsed<f64> {
    let fit = format!("from 0.01 to {}, the most that browsers play", Film::FASTEST);
    number_where(text, |number| (0.01..=Film::FASTEST).contains(&number), &fit)
}

/// `640x480`, or one number for a square.
pub fn size(text: &str) -> Parsed<[u32; 2]> {
    let (width, height) = text.split_once(['x', 'X', '×', ',']).unwrap_or((text, text));
    let side = |side: &str| side.trim().parse().ok().filter(|&side| side > 0);
    side(width).zip(side(height)).map(Into::into).ok_or_else(|| "write it as WIDTHxHEIGHT, such as 640x480".to_owned())
}

fn pair<'a>(text: &'a str, example: &str) -> Parsed<(&'a str, &'a str)> {
    let pair = text.split_once('=').filter(|(name, _)| !name.trim().is_empty());
    let (name, value) = pair.ok_or_else(|| format!("write it as NAME=VALUE, such as {example}"))?;
    Ok((name.trim(), value))
}

pub fn define(text: &str) -> Parsed<(String, f64)> {
    let (name, value) = pair(text, "arms=6")?;
    // Hex digits with no `#` are a slip in a number, and not a colour.
    let color = || color::quoted(value.trim()).filter(|_| !value.trim().bytes().all(|byte| byte.is_ascii_hexdigit()));
    let value =
        number(value).or_else(|fault| color().map(Value::pack).ok_or(fault + ", nor a colour such as coral"))?;
    Ok((name.to_owned(), value))
}

/// A value as [`define`] reads it from a shell.
pub fn defined(value: f64) -> String {
    let Value::Color(bytes) = Value::unpack(value) else { return value.to_string() };
    let mut text = String::new();
    color::write_color(&mut text, bytes);
    text
}

pub fn limit(text: &str) -> Parsed<(Limit, u64)> {
    let (name, value) = pair(text, "modules=50e6")?;
    let value = number(value)?;
    let Some(&limit) = Limit::ALL.iter().find(|limit| limit.name() == name) else {
        let names: Vec<_> = Limit::ALL.iter().map(|limit| limit.name()).collect();
        return Err(match nearest(name, names.iter().copied()) {
            Some(near) => format!("there is no limit `{name}`; did you mean `{near}`?"),
            None => format!("there is no limit `{name}`; there are {}", names.join(", ")),
        });
    };
    if value < 0.0 || value.fract() != 0.0 {
        Err("a limit is a whole number, 0 or more".to_owned())
    } else if !limit.raisable() && value > limit.default_value() as f64 {
        Err(format!("`{name}` cannot safely be raised past {}", limit.default_value()))
    } else {
        Ok((limit, value as u64))
    }
}
