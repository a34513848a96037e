//! A paint's formula, worked out at many places at once, so that its tree is walked once for them all.
//!
//! Where [`Formula::eval`] would fail, the value here is not a number, and stays so through all that reads it.

use super::moment::{COVER, SkinPoints};
use super::{Env, Expr, Formula, Node, Op};
use crate::language::vocabulary::{Function, Method};

/// The most places in a batch.
pub const BATCH: usize = 64;

impl Formula {
    /// Its `values` at the places of `skin`. Where one is not a number, [`eval`](Self::eval) has the last word.
    pub fn eval_batch(&self, skin: &dyn SkinPoints, values: &mut [f64]) {
        Batch { env: Env::new(&self.params, self.key), skin }.fill(&self.expr, values);
    }
}

struct Batch<'a> {
    env: Env<'a>,
    skin: &'a dyn SkinPoints,
}

/// 0 for a finite value, and else not a number.
#[inline]
fn fault(value: f64) -> f64 {
    value * 0.0
}

#[inline]
fn combine(left: &mut [f64], right: &[f64], work: impl Fn(f64, f64) -> f64) {
    for (left, &right) in left.iter_mut().zip(right) {
        let result = work(*left, right);
        *left = result + fault(result);
    }
}

#[inline]
fn truth(holds: bool, a: f64, b: f64) -> f64 {
    f64::from(u8::from(holds)) + fault(a) + fault(b)
}

impl Batch<'_> {
    fn column(&self, expr: &Expr, count: usize) -> [f64; BATCH] {
        let mut column = [0.0; BATCH];
        self.fill(expr, &mut column[..count]);
        column
    }

    fn fixed(&self, expr: &Expr) -> Option<f64> {
        matches!(expr.node, Node::Value(_) | Node::Param(_)).then(|| expr.number(&self.env).unwrap_or(f64::NAN))
    }

    fn fill(&self, expr: &Expr, out: &mut [f64]) {
        match &expr.node {
            Node::Skin(coordinate) => self.skin.coordinate(*coordinate, out),
            Node::Negate(inner) => {
                self.fill(inner, out);
                out.iter_mut().for_each(|value| *value = -*value);
            }
            Node::Not(inner) => {
                self.fill(inner, out);
                out.iter_mut().for_each(|value| *value = truth(*value == 0.0, *value, 0.0));
            }
            Node::Chain(first, rest) => self.chain(first, rest, out),
            Node::Call(function, args, salt) => self.call(expr, function, args, *salt, out),
            _ => out.fill(self.fixed(expr).unwrap_or(f64::NAN)),
        }
    }

    fn chain(&self, first: &Expr, rest: &[(Op, Expr)], out: &mut [f64]) {
        self.fill(first, out);
        // `a < b < c` compares each operand with the one before it.
        let mut before: Option<[f64; BATCH]> = None;
        for (op, operand) in rest {
            let right = self.column(operand, out.len());
            match op {
                Op::Add => combine(out, &right, |a, b| a + b),
                Op::Subtract => combine(out, &right, |a, b| a - b),
                Op::Multiply => combine(out, &right, |a, b| a * b),
                Op::Divide => combine(out, &right, |a, b| a / b),
                Op::Modulo | Op::Power => combine(out, &right, |a, b| op.arithmetic(a, b) + fault(a) + fault(b)),
                Op::Or => combine(out, &right, |a, b| if a == 0.0 { truth(b != 0.0, b, 0.0) } else { 1.0 + fault(a) }),
                Op::And => combine(out, &right, |a, b| if a == 0.0 { 0.0 } else { truth(b != 0.0, a, b) }),
                Op::Equal | Op::Unequal => combine(out, &right, |a, b| truth((a == b) == (*op == Op::Equal), a, b)),
                Op::Less | Op::AtMost | Op::Greater | Op::AtLeast => {
                    let compare = |a, b| truth(op.compare(a, b), a, b);
                    match before.replace(right) {
                        None => combine(out, &right, compare),
                        Some(mut holds) => {
                            combine(&mut holds, &right, compare);
                            combine(out, &holds, |a, b| a * b);
                        }
                    }
                }
            }
        }
    }

    fn call(&self, expr: &Expr, function: &Function, args: &[Expr], salt: u64, out: &mut [f64]) {
        match (function.method, args) {
            (Method::If, [test, yes, no]) => {
                self.fill(test, out);
                let [yes, no] = [yes, no].map(|branch| self.column(branch, out.len()));
                for (place, test) in out.iter_mut().enumerate() {
                    *test = fault(*test) + if *test == 0.0 { no[place] } else { yes[place] };
                }
            }
            (Method::Pattern(_), _) => {
                let covers = args.get(1).map_or([COVER; BATCH], |cover| self.column(cover, out.len()));
                self.skin.pattern(expr.id(), &covers[..out.len()], out);
                combine(out, &covers, |value, cover| value + fault(cover));
            }
            _ => {
                let (mut numbers, mut columns) = (Vec::with_capacity(args.len()), Vec::with_capacity(1));
                for (index, arg) in args.iter().enumerate() {
                    let fixed = self.fixed(arg);
                    numbers.push(fixed.unwrap_or(0.0));
                    if fixed.is_none() {
                        columns.push((index, self.column(arg, out.len())));
                    }
                }
                let fixed_faults: f64 = numbers.iter().copied().map(fault).sum();
                for (place, value) in out.iter_mut().enumerate() {
                    let mut faults = fixed_faults;
                    for (index, column) in &columns {
                        (numbers[*index], faults) = (column[place], faults + fault(column[place]));
                    }
                    let result = if faults == 0.0 { function.apply(&numbers, salt, self.env.key) } else { faults };
                    *value = result + fault(result);
                }
            }
        }
    }
}
