//! An expression whose names are resolved, and how it is worked out.

use super::chance;
use super::moment::{COVER, Moment, Probe, SkinPoints, single};
use crate::base::diag::{Diagnostic, Span};
use crate::language::vocabulary::{Coordinate, Function, MOST_ARGUMENTS, Method, modulo};

/// An operator between two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Or,
    And,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Power,
}

impl Op {
    #[inline]
    pub(super) fn arithmetic(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Modulo => modulo(a, b),
            _ => libm::pow(a, b),
        }
    }

    #[inline]
    pub(super) fn compare(self, a: f64, b: f64) -> bool {
        match self {
            Self::Less => a < b,
            Self::AtMost => a <= b,
            Self::Greater => a > b,
            _ => a >= b,
        }
    }
}

impl Function {
    /// The value of one that reads only its arguments and chance.
    #[inline]
    pub(super) fn apply(&self, args: &[f64], salt: u64, key: u64) -> f64 {
        if let Method::Math(work) = self.method {
            return work(args);
        }
        let [a, b] = [0, 1].map(|index| args.get(index).copied().unwrap_or(0.0));
        match self.method {
            Method::Noise if args.len() == 3 => chance::solid_noise(salt, [a, b, args[2]]),
            Method::Noise => chance::noise(salt, a, b),
            _ => {
                let (low, high) = [(0.0, 1.0), (0.0, a), (a, b)][args.len()];
                low + (high - low) * chance::unit(key, salt)
            }
        }
    }
}

/// An expression and its place in the text.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub node: Node,
    pub span: Span,
}

/// What an expression does.
#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    /// A packed [`Value`](super::Value).
    Value(f64),
    /// One of the rule's parameters.
    Param(usize),
    Time,
    X,
    Z,
    Skin(Coordinate),
    Probe(Probe),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    /// Operators of one rank, from left to right. A list keeps a long sum from making a deep tree.
    Chain(Box<Expr>, Vec<(Op, Expr)>),
    /// The number is the salt of `random`, or the seed of `noise` or a pattern.
    Call(&'static Function, Vec<Expr>, u64),
}

/// What an expression may read.
#[derive(Clone, Copy)]
pub struct Env<'a> {
    /// The rule's parameters, packed.
    pub params: &'a [f64],
    /// The source of `random`.
    pub key: u64,
    pub moment: Option<&'a Moment<'a>>,
}

impl<'a> Env<'a> {
    pub fn new(params: &'a [f64], key: u64) -> Self {
        Self { params, key, moment: None }
    }

    fn skin(&self) -> Option<&'a dyn SkinPoints> {
        self.moment?.skin
    }
}

/// The fault is boxed so that the result fits in registers.
type Outcome = Result<f64, Box<Diagnostic>>;

impl Expr {
    /// A finite number, or a packed colour or name.
    #[inline]
    pub fn value(&self, env: &Env) -> Outcome {
        match self.node {
            Node::Value(value) => Ok(value),
            Node::Param(index) => Ok(env.params[index]),
            _ => self.compute(env),
        }
    }

    /// A finite number.
    #[inline]
    pub fn number(&self, env: &Env) -> Outcome {
        self.value(env).and_then(|value| self.numeric(value))
    }

    /// The expressions directly inside this one.
    pub fn parts(&self) -> impl Iterator<Item = &Expr> {
        let (first, chain, args): (_, &[_], &[_]) = match &self.node {
            Node::Negate(inner) | Node::Not(inner) => (Some(&**inner), &[], &[]),
            Node::Chain(first, rest) => (Some(&**first), rest, &[]),
            Node::Call(_, args, _) => (None, &[], args),
            _ => (None, &[], &[]),
        };
        first.into_iter().chain(chain.iter().map(|(_, operand)| operand)).chain(args)
    }

    /// Every node in it.
    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let expr = pending.pop()?;
            pending.extend(expr.parts());
            Some(&expr.node)
        })
    }

    /// Whether any node in it passes the test.
    pub fn has(&self, test: &impl Fn(&Node) -> bool) -> bool {
        test(&self.node) || self.parts().any(|part| part.has(test))
    }

    /// Whether it calls `random`.
    pub fn is_random(&self) -> bool {
        self.has(&|node| matches!(node, Node::Call(Function { method: Method::Random, .. }, ..)))
    }

    /// Roughly how many additions it takes as long as.
    pub fn cost(&self) -> u64 {
        let own = match &self.node {
            Node::Call(..) => 8,
            Node::Chain(_, rest) => 8 * rest.iter().filter(|(op, _)| matches!(op, Op::Power | Op::Modulo)).count(),
            _ => 1,
        };
        own as u64 + self.parts().map(Self::cost).sum::<u64>()
    }

    fn compute(&self, env: &Env) -> Outcome {
        let moment = || env.moment.copied().unwrap_or_default();
        match &self.node {
            Node::Value(_) | Node::Param(_) => self.value(env),
            Node::Time => self.finite(moment().t),
            Node::X => self.finite(moment().x),
            Node::Z => self.finite(moment().z),
            Node::Skin(own) => self.finite(env.skin().map_or(0.0, |skin| single(|value| skin.coordinate(*own, value)))),
            Node::Probe(probe) => self.finite(moment().probe.map_or(0.0, |ask| ask(*probe))),
            Node::Negate(inner) => Ok(-inner.number(env)?),
            Node::Not(inner) => Ok(f64::from(inner.number(env)? == 0.0)),
            Node::Chain(first, rest) => self.chain(first, rest, env),
            Node::Call(function, args, salt) => self.call(function, args, *salt, env),
        }
    }

    #[inline]
    fn chain(&self, first: &Expr, rest: &[(Op, Expr)], env: &Env) -> Outcome {
        let mut left = first.value(env)?;
        // `a < b < c` compares each operand with the one before it.
        let (mut before, mut holds) = (left, true);
        for (op, operand) in rest {
            left = match op {
                Op::Or => f64::from(first.numeric(left)? != 0.0 || operand.number(env)? != 0.0),
                Op::And => f64::from(first.numeric(left)? != 0.0 && operand.number(env)? != 0.0),
                Op::Equal | Op::Unequal => {
                    let right = operand.value(env)?;
                    f64::from((left == right || left.to_bits() == right.to_bits()) == (*op == Op::Equal))
                }
                Op::Less | Op::AtMost | Op::Greater | Op::AtLeast => {
                    let (a, b) = (first.numeric(before)?, operand.number(env)?);
                    holds &= op.compare(a, b);
                    before = b;
                    f64::from(holds)
                }
                _ => self.arithmetic(*op, first.numeric(left)?, operand.number(env)?)?,
            };
        }
        Ok(left)
    }

    #[inline]
    fn arithmetic(&self, op: Op, a: f64, b: f64) -> Outcome {
        let result = op.arithmetic(a, b);
        match op {
            _ if result.is_finite() => Ok(result),
            Op::Divide | Op::Modulo if b == 0.0 => {
                Err(self.fault("division by zero", "keep the divisor from 0, with a condition or `max`"))
            }
            _ => self.finite(result),
        }
    }

    #[inline(never)]
    fn call(&self, function: &Function, args: &[Expr], salt: u64, env: &Env) -> Outcome {
        if let (Method::If, [test, yes, no]) = (function.method, args) {
            return if test.number(env)? != 0.0 { yes.value(env) } else { no.value(env) };
        }
        let (mut few, mut many) = ([0.0; MOST_ARGUMENTS], Vec::new());
        let numbers = if args.len() > few.len() {
            many.resize(args.len(), 0.0);
            &mut many[..]
        } else {
            &mut few[..]
        };
        for (number, arg) in numbers.iter_mut().zip(args) {
            *number = arg.number(env)?;
        }
        let result = match function.method {
            Method::Pattern(_) => {
                let cover = if args.len() > 1 { numbers[1] } else { COVER };
                env.skin().map_or(0.0, |skin| single(|value| skin.pattern(self.id(), &[cover], value)))
            }
            _ => function.apply(&numbers[..args.len()], salt, env.key),
        };
        if result.is_finite() {
            return Ok(result);
        }
        let shown: Vec<_> = numbers[..args.len()].iter().map(|&number| super::Shown(number).to_string()).collect();
        let message = format!("`{}({})` is not a finite number", function.name, shown.join(", "));
        Err(self.fault(&message, "keep its arguments in range, with a condition or `clamp`"))
    }

    #[inline]
    fn numeric(&self, value: f64) -> Outcome {
        if value.is_nan() {
            return Err(self.fault("a colour or a name is used as a number", "give a number here"));
        }
        Ok(value)
    }

    fn finite(&self, value: f64) -> Outcome {
        let what = if value.is_nan() { "the result is not a number" } else { "the result is infinite" };
        if value.is_finite() { Ok(value) } else { Err(self.fault(what, "keep its parts in range, as with `clamp`")) }
    }

    #[cold]
    fn fault(&self, message: &str, hint: &str) -> Box<Diagnostic> {
        Box::new(Diagnostic::error(message).at(self.span).hint(hint))
    }
}
