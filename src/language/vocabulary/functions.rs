//! The functions and constants of expressions. Angles are in degrees.

use std::ops::RangeInclusive;

use super::{Coordinate, Pattern};

/// The most arguments that any function but `curve` takes.
pub const MOST_ARGUMENTS: usize = 8;

/// How a function is worked out.
#[derive(Clone, Copy, Debug)]
pub enum Method {
    /// From its arguments alone.
    Math(fn(&[f64]) -> f64),
    If,
    Random,
    Noise,
    Pattern(Pattern),
    Skin(Coordinate),
    Distance,
    Offset(usize),
    Velocity(usize),
    Speed,
}

/// A name that may stand before `(` in an expression.
#[derive(Debug)]
pub struct Function {
    pub name: &'static str,
    /// Its arguments, as the reference shows them.
    pub args: &'static str,
    /// How many it takes.
    pub count: RangeInclusive<usize>,
    pub method: Method,
    /// One line, for the reference and the editor.
    pub help: &'static str,
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

macro_rules! functions {
    ($($name:literal, $args:literal, $count:expr, $method:expr, $help:literal;)*) => {
        /// Every function.
        pub static FUNCTIONS: &[Function] =
            &[$(Function { name: $name, args: $args, count: $count, method: $method, help: $help }),*];
    };
}

use Method::Math;

functions! {
    "sin", "a", 1..=1, Math(|x| sine(x[0])), "The sine.";
    "cos", "a", 1..=1, Math(|x| sine(x[0] + 90.0)), "The cosine.";
    "tan", "a", 1..=1, Math(|x| sine(x[0]) / sine(x[0] + 90.0)), "The tangent.";
    "asin", "x", 1..=1, Math(|x| libm::asin(x[0]).to_degrees()), "The angle whose sine is x.";
    "acos", "x", 1..=1, Math(|x| libm::acos(x[0]).to_degrees()), "The angle whose cosine is x.";
    "atan", "x", 1..=1, Math(|x| libm::atan(x[0]).to_degrees()), "The angle whose tangent is x.";
    "atan2", "y, x", 2..=2, Math(|x| libm::atan2(x[0], x[1]).to_degrees()), "The angle of the point (x, y).";
    "sqrt", "x", 1..=1, Math(|x| x[0].sqrt()), "The square root.";
    "hypot", "x, y, …", 2..=3, Math(hypot), "The length of a vector.";
    "pow", "x, y", 2..=2, Math(|x| libm::pow(x[0], x[1])), "x to the power y, as `x ^ y`.";
    "exp", "x", 1..=1, Math(|x| libm::exp(x[0])), "e to the power x.";
    "log", "x", 1..=1, Math(|x| libm::log(x[0])), "The natural logarithm.";
    "tanh", "x", 1..=1, Math(|x| libm::tanh(x[0])), "The hyperbolic tangent: a soft step from -1 to 1.";
    "abs", "x", 1..=1, Math(|x| x[0].abs()), "x without its sign.";
    "sign", "x", 1..=1, Math(|x| if x[0] == 0.0 { 0.0 } else { x[0].signum() }), "-1, 0 or 1.";
    "floor", "x", 1..=1, Math(|x| x[0].floor()), "The whole number at or below x.";
    "ceil", "x", 1..=1, Math(|x| x[0].ceil()), "The whole number at or above x.";
    "round", "x", 1..=1, Math(|x| x[0].round()), "The nearest whole number.";
    "trunc", "x", 1..=1, Math(|x| x[0].trunc()), "x without its fraction.";
    "fract", "x", 1..=1, Math(|x| x[0] - x[0].floor()), "How far x is above `floor(x)`.";
    "mod", "x, y", 2..=2, Math(|x| modulo(x[0], x[1])), "The remainder, with the sign of y, as `x % y`.";
    "min", "a, b, …", 2..=MOST_ARGUMENTS, Math(|x| x.iter().copied().fold(f64::MAX, f64::min)), "The least.";
    "max", "a, b, …", 2..=MOST_ARGUMENTS, Math(|x| x.iter().copied().fold(f64::MIN, f64::max)), "The greatest.";
    "clamp", "x, low, high", 3..=3, Math(|x| x[0].max(x[1]).min(x[2])), "x, kept from low to high.";
    "mix", "a, b, share", 3..=3, Math(|x| x[0] + (x[1] - x[0]) * x[2]), "a when share is 0, and b when it is 1.";
    "smoothstep", "low, high, x", 3..=3, Math(|x| smoothstep(x[0], x[1], x[2])), "Eases from 0 at low to 1 at high.";
    "curve", "u, a, b, …", 3..=257, Math(|x| curve(x[0], &x[1..])), "A smooth curve through evenly spaced values, from a at 0 to the last at 1. It never overshoots them.";
    "if", "test, a, b", 3..=3, Method::If, "a if the test holds, or else b, as `test ? a : b`.";
    "random", "low, high", 0..=2, Method::Random, "A seeded draw. One argument is the high end; none means 0 to 1.";
    "noise", "x, y, z", 1..=3, Method::Noise, "Seeded smooth hills from -1 to 1, about 1 apart, in one to three dimensions.";
    "stripes", "value, share", 1..=2, Math(stripes), "1 in the first share of each whole unit of value, half unless given, or else 0.";
    "spots", "size, cover", 1..=2, Method::Pattern(Pattern::Spots), "1 in round spots that cover that share of the skin, or 0.3. Only in a paint.";
    "cells", "size", 1..=1, Method::Pattern(Pattern::Cells), "Scales or plates: 0 at their edges, and 1 in their middles. Only in a paint.";
    "mottle", "size", 1..=1, Method::Pattern(Pattern::Mottle), "Clouds from 0 to 1. Only in a paint.";
    "maze", "size", 1..=1, Method::Pattern(Pattern::Maze), "1 in winding bands of that width. Only in a paint.";
    "edge", "", 0..=0, Method::Skin(Coordinate::Edge), "From 0 at a web's root to 1 at its free edge, or from the start of a limb to its tip. Only in a paint.";
    "dist", "mark, mark", 2..=2, Method::Distance, "The distance between two marks now. Only in a tilde's formula.";
    "dx", "mark", 1..=1, Method::Offset(0), "How far a mark is along the tilde's right. Only in a tilde's formula.";
    "dy", "mark", 1..=1, Method::Offset(1), "How far a mark is along the tilde's heading. Only in a tilde's formula.";
    "dz", "mark", 1..=1, Method::Offset(2), "How far a mark is along the tilde's up. Only in a tilde's formula.";
    "vx", "mark", 1..=1, Method::Velocity(0), "A mark's velocity along the tilde's right. Only in a tilde's formula.";
    "vy", "mark", 1..=1, Method::Velocity(1), "A mark's velocity along the tilde's heading. Only in a tilde's formula.";
    "vz", "mark", 1..=1, Method::Velocity(2), "A mark's velocity along the tilde's up. Only in a tilde's formula.";
    "speed", "mark", 1..=1, Method::Speed, "A mark's speed. Only in a tilde's formula.";
}

/// The names that every expression may read, unless a `let` takes one.
pub static CONSTANTS: &[(&str, f64)] =
    &[("pi", std::f64::consts::PI), ("π", std::f64::consts::PI), ("true", 1.0), ("false", 0.0)];

/// The function with this name, in any letter case.
pub fn function(name: &str) -> Option<&'static Function> {
    FUNCTIONS.iter().find(|function| function.name.eq_ignore_ascii_case(name))
}

/// The remainder that has the sign of `divisor`.
pub fn modulo(value: f64, divisor: f64) -> f64 {
    let remainder = value % divisor;
    if remainder * divisor < 0.0 { remainder + divisor } else { remainder }
}

/// Exact at every quarter turn, so that `cos(90) == 0` holds.
fn sine(degrees: f64) -> f64 {
    let degrees = degrees % 360.0;
    if degrees % 180.0 == 0.0 { 0.0 } else { libm::sin(degrees.to_radians()) }
}

/// The plain sum is several times quicker, and holds unless a square is too large or too small for a number.
fn hypot(parts: &[f64]) -> f64 {
    let square: f64 = parts.iter().map(|part| part * part).sum();
    if square.is_normal() { square.sqrt() } else { parts.iter().copied().fold(0.0, libm::hypot) }
}

fn stripes(args: &[f64]) -> f64 {
    f64::from(args[0] - args[0].floor() < args.get(1).copied().unwrap_or(0.5))
}

fn smoothstep(low: f64, high: f64, x: f64) -> f64 {
    crate::base::space::ease(if low == high { f64::from(x >= high) } else { (x - low) / (high - low) })
}

/// A cubic Hermite spline whose slopes keep each piece monotone (Fritsch and Butland, 1984).
fn curve(u: f64, values: &[f64]) -> f64 {
    let last = values.len() - 1;
    let rise = |piece: usize| values[piece + 1] - values[piece];
    let end_slope = |near: f64, far: f64| (1.5 * near - 0.5 * far).max(near.min(0.0) * 3.0).min(near.max(0.0) * 3.0);
    let slope = |knot: usize| match knot {
        _ if last == 1 => rise(0),
        0 => end_slope(rise(0), rise(1)),
        _ if knot == last => end_slope(rise(last - 1), rise(last - 2)),
        _ if rise(knot - 1) * rise(knot) <= 0.0 => 0.0,
        _ => 2.0 / (1.0 / rise(knot - 1) + 1.0 / rise(knot)),
    };
    let at = u.clamp(0.0, 1.0) * last as f64;
    let (piece, share) = (at as usize, at.fract());
    let Some(&[from, to]) = values.get(piece..piece + 2) else { return values[last] };
    let bow = (1.0 - share) * (slope(piece) - rise(piece)) - share * (slope(piece + 1) - rise(piece));
    (from + share * (rise(piece) + (1.0 - share) * bow)).max(from.min(to)).min(from.max(to))
}
