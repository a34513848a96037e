//! The nom parsers of names, numbers, expressions and lists of arguments.

use nom::branch::alt;
use nom::bytes::complete::{tag_no_case, take_while};
use nom::character::complete::{anychar, char, digit1, multispace0, none_of, one_of, satisfy};
use nom::combinator::{not, opt, recognize};
use nom::error::{ErrorKind, ParseError};
use nom::multi::many0_count;
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Offset, Parser};

use crate::diag::Diagnostic;
use crate::expr::Op;
use crate::limits::{Limit, Limits};

/// Where a parser stopped, and why if it knows.
#[derive(Debug)]
pub struct Slip<'a> {
    pub at: &'a str,
    fault: Option<Box<Diagnostic>>,
}

pub type Parsed<'a, T> = IResult<&'a str, T, Slip<'a>>;

impl<'a> Slip<'a> {
    pub fn new(at: &'a str, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::with(at, Diagnostic::error(message).hint(hint))
    }

    pub fn with(at: &'a str, fault: Diagnostic) -> Self {
        Self { at, fault: Some(Box::new(fault)) }
    }

    /// Says that `wanted` should stand at the start of `rest`.
    pub fn expected(rest: &'a str, wanted: &str, hint: &str) -> Self {
        let found = first_token(rest);
        match found {
            "" => Self::new(&rest[..0], format!("expected {wanted}, but the line ends"), hint),
            "\u{fffd}" => Self::new(found, "this is not UTF-8 text", "save the file as UTF-8"),
            _ => Self::new(found, format!("expected {wanted}, found `{found}`"), hint),
        }
    }

    pub fn into_diagnostic(self) -> Diagnostic {
        self.fault.map_or_else(|| Diagnostic::error("this cannot be read"), |fault| *fault)
    }

    pub fn fail<T>(self) -> Parsed<'a, T> {
        Err(nom::Err::Failure(self))
    }
}

impl<'a> ParseError<&'a str> for Slip<'a> {
    fn from_error_kind(input: &'a str, _: ErrorKind) -> Self {
        Self { at: &input[..0], fault: None }
    }

    fn append(_: &'a str, _: ErrorKind, other: Self) -> Self {
        other
    }
}

/// A parser's result without nom's levels of failure.
pub fn settle<T>(parsed: Parsed<'_, T>) -> Result<(&str, T), Slip<'_>> {
    nom::Finish::finish(parsed)
}

/// The result of a parser that must have read all of its input.
pub fn whole<T>(parsed: Parsed<'_, T>) -> Result<T, Slip<'_>> {
    let (rest, value) = settle(parsed)?;
    let hint = match rest.trim_start().chars().next() {
        None => return Ok(value),
        Some(',') => "write a fraction with a point, as in 22.5",
        Some(_) => "join values with an operator such as `*`, and start a comment with `#`",
    };
    Err(Slip::expected(rest, "the end of the expression", hint))
}

/// An expression as it is written.
#[derive(Debug)]
pub struct Syntax<'a> {
    pub text: &'a str,
    pub form: Form<'a>,
}

#[derive(Debug)]
pub enum Form<'a> {
    Number(f64),
    Name(&'a str),
    Mark(&'a str),
    Quoted(&'a str),
    Negate(Box<Syntax<'a>>),
    Not(Box<Syntax<'a>>),
    Chain(Box<Syntax<'a>>, Vec<(Op, Syntax<'a>)>),
    Call(&'a str, Vec<Syntax<'a>>),
}

/// An argument of a module, with the name before its `=` if it has one.
#[derive(Debug)]
pub struct Argument<'a> {
    pub name: Option<&'a str>,
    pub value: Syntax<'a>,
}

impl<'a> Syntax<'a> {
    /// The word, if it is nothing but one, bare or in quotes.
    pub fn word(&self) -> Option<&'a str> {
        if let Form::Name(word) | Form::Quoted(word) = self.form { Some(word) } else { None }
    }

    /// Adds every bare name in it to `found`.
    pub fn names(&self, found: &mut Vec<&'a str>) {
        match &self.form {
            Form::Name(name) => found.push(name),
            Form::Negate(inner) | Form::Not(inner) => inner.names(found),
            Form::Chain(first, rest) => {
                first.names(found);
                rest.iter().for_each(|(_, operand)| operand.names(found));
            }
            Form::Call(_, args) => args.iter().for_each(|arg| arg.names(found)),
            Form::Number(_) | Form::Mark(_) | Form::Quoted(_) => {}
        }
    }
}

pub fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

pub fn name(input: &str) -> Parsed<'_, &str> {
    recognize((satisfy(|first| first.is_alphabetic() || first == '_'), take_while(is_name_character))).parse(input)
}

/// Digits with a fraction and an exponent. nom's own would take `inf`, and the `3.` of `3..40`.
pub fn number(input: &str) -> Parsed<'_, f64> {
    // Not `digit0`: at the end of the input, nom 8.0 leaves its digits out of what `recognize` gives.
    let point = (char('.'), not(char('.')), opt(digit1));
    let mantissa = alt((recognize((digit1, opt(point))), recognize((char('.'), digit1))));
    let (rest, digits) = recognize((mantissa, opt((one_of("eE"), opt(one_of("+-")), digit1)))).parse(input)?;
    match digits.parse::<f64>() {
        Ok(value) if value.is_finite() => Ok((rest, value)),
        _ => Slip::new(digits, "this number is too large", "numbers go up to 1e308").fail(),
    }
}

/// What stands between double quotes on one line.
pub fn string(input: &str) -> Parsed<'_, &str> {
    let character = alt((preceded(char('\\'), one_of("\"\\")), none_of("\"\n")));
    delimited(char('"'), recognize(many0_count(character)), char('"')).parse(input)
}

/// Whether a string may start at `at`. An escaped quote starts none, so a line of them is scanned only once.
pub fn opens_string(text: &str, at: usize) -> bool {
    text[at..].starts_with('"') && !text[..at].ends_with('\\')
}

/// `sign` after any spaces. One that is a word may be in any letter case.
pub fn token<'a>(sign: &'static str) -> impl Parser<&'a str, Output = &'a str, Error = Slip<'a>> {
    let is_word = sign.starts_with(char::is_alphabetic);
    preceded(multispace0, terminated(tag_no_case(sign), not(satisfy(move |next| is_word && is_name_character(next)))))
}

fn first_token(input: &str) -> &str {
    let input = input.trim_start();
    settle(alt((name, recognize(number), recognize(anychar))).parse(input)).map_or(&input[..0], |(_, found)| found)
}

/// The text from the start of `from` to the start of `rest`.
pub fn until<'a>(from: &'a str, rest: &str) -> &'a str {
    &from[..from.offset(rest)]
}

/// Operators from the loosest to the tightest. Within a rank, a sign stands before any that it begins with.
const RANKS: [&[(&str, Op)]; 6] = [
    &[("||", Op::Or), ("|", Op::Or), ("or", Op::Or)],
    &[("&&", Op::And), ("&", Op::And), ("and", Op::And)],
    &[("==", Op::Equal), ("=", Op::Equal), ("!=", Op::Unequal)],
    &[("<=", Op::AtMost), ("<", Op::Less), (">=", Op::AtLeast), (">", Op::Greater)],
    &[("+", Op::Add), ("-", Op::Subtract)],
    &[("*", Op::Multiply), ("/", Op::Divide), ("%", Op::Modulo)],
];

/// Parses expressions, and counts how deep it is so that the stack is safe.
#[derive(Clone, Copy)]
pub struct Expressions<'l> {
    limits: &'l Limits,
    depth: u64,
}

impl<'l> Expressions<'l> {
    pub fn new(limits: &'l Limits) -> Self {
        Self { limits, depth: 0 }
    }

    pub fn expression<'a>(self, input: &'a str) -> Parsed<'a, Syntax<'a>> {
        let input = input.trim_start();
        let (rest, test) = self.rank(0, input)?;
        let Ok((rest, _)) = token("?").parse(rest) else { return Ok((rest, test)) };
        let (rest, yes) = self.deeper(rest)?.expression(rest)?;
        let (rest, _) = require(":", "`:`", "a choice is written `test ? a : b`", rest)?;
        let (rest, no) = self.deeper(rest)?.expression(rest)?;
        Ok((rest, Syntax { text: until(input, rest), form: Form::Call("if", vec![test, yes, no]) }))
    }

    /// Arguments with commas between them, as a setting has them.
    pub fn list<'a>(self, input: &'a str) -> Parsed<'a, Vec<Argument<'a>>> {
        separated(input, |input| self.argument(input))
    }

    /// Arguments in parentheses, as a module has them.
    pub fn arguments<'a>(self, input: &'a str) -> Parsed<'a, Vec<Argument<'a>>> {
        enclosed(input, |input| self.argument(input))
    }

    fn argument<'a>(self, input: &'a str) -> Parsed<'a, Argument<'a>> {
        let (rest, name) = opt(delimited(multispace0, name, (token("="), not(char('='))))).parse(input)?;
        let (rest, value) = self.expression(rest)?;
        Ok((rest, Argument { name, value }))
    }

    fn deeper<'a>(self, at: &'a str) -> Result<Self, nom::Err<Slip<'a>>> {
        let depth = self.depth + 1;
        match self.limits.check(Limit::ExpressionDepth, depth as f64, "name some of its parts with `let`") {
            Ok(()) => Ok(Self { depth, ..self }),
            Err(fault) => Err(nom::Err::Failure(Slip::with(first_token(at), fault))),
        }
    }

    fn rank<'a>(self, rank: usize, input: &'a str) -> Parsed<'a, Syntax<'a>> {
        let input = input.trim_start();
        let Some(signs) = RANKS.get(rank) else { return self.signed(input) };
        let operator = |rest: &'a str| {
            // Most values end here, and trying each sign would take most of the parser's time.
            let signs = if rest.starts_with([',', ')']) { &[] } else { *signs };
            signs.iter().find_map(|&(sign, op)| Some((token(sign).parse(rest).ok()?.0, op)))
        };
        let (mut rest, first) = self.rank(rank + 1, input)?;
        let mut chain = Vec::new();
        while let Some((after, op)) = operator(rest) {
            let (after, operand) = self.rank(rank + 1, after)?;
            chain.push((op, operand));
            rest = after;
        }
        if chain.is_empty() {
            return Ok((rest, first));
        }
        Ok((rest, Syntax { text: until(input, rest), form: Form::Chain(Box::new(first), chain) }))
    }

    /// A power with any signs before it: `-2^2` is -4, and `2^3^2` is 512.
    fn signed<'a>(self, input: &'a str) -> Parsed<'a, Syntax<'a>> {
        let input = input.trim_start();
        let (rest, form) = if let Ok((rest, sign)) = alt((token("-"), token("+"), token("!"))).parse(input) {
            let (rest, inner) = self.deeper(input)?.signed(rest)?;
            match sign {
                "-" => (rest, Form::Negate(Box::new(inner))),
                "!" => (rest, Form::Not(Box::new(inner))),
                _ => (rest, inner.form),
            }
        } else if let Ok((rest, _)) = token("not").parse(input) {
            let (rest, inner) = self.deeper(input)?.rank(2, rest)?;
            (rest, Form::Not(Box::new(inner)))
        } else {
            let (rest, form) = self.atom(input)?;
            let base = Syntax { text: until(input, rest), form };
            let Ok((rest, _)) = alt((token("^"), token("**"))).parse(rest) else { return Ok((rest, base)) };
            let (rest, exponent) = self.deeper(rest)?.signed(rest)?;
            (rest, Form::Chain(Box::new(base), vec![(Op::Power, exponent)]))
        };
        Ok((rest, Syntax { text: until(input, rest), form }))
    }

    fn atom<'a>(self, input: &'a str) -> Parsed<'a, Form<'a>> {
        if let Some(rest) = input.strip_prefix('(') {
            let (rest, inner) = self.deeper(input)?.expression(rest)?;
            return Ok((require(")", "an operator or `)`", OPERATOR_HINT, rest)?.0, inner.form));
        }
        if let Ok((rest, (at, word))) = (opt(char('@')), name).parse(input) {
            if !rest.trim_start().starts_with('(') {
                return Ok((rest, if at.is_some() { Form::Mark(word) } else { Form::Name(word) }));
            }
            let inside = self.deeper(input)?;
            let (rest, args) = enclosed(rest, |input| inside.expression(input))?;
            return Ok((rest, Form::Call(word, args)));
        }
        let mut plain = alt((terminated(number, opt(token("°"))).map(Form::Number), string.map(Form::Quoted)));
        match plain.parse(input) {
            Err(nom::Err::Error(_)) if input.starts_with('"') => {
                Slip::new(&input[..1], "this string is not closed", "end it with `\"` on the same line").fail()
            }
            Err(nom::Err::Error(_)) => Slip::expected(input, "a value", "give a number, a name or `(`").fail(),
            parsed => parsed,
        }
    }
}

const OPERATOR_HINT: &str = "join values with an operator, as in `2 * x`, or part them with a comma";

/// A sign that must come next.
pub fn require<'a>(sign: &'static str, wanted: &str, hint: &str, input: &'a str) -> Parsed<'a, &'a str> {
    token(sign).parse(input).or_else(|_| Slip::expected(input, wanted, hint).fail())
}

fn separated<'a, T>(input: &'a str, item: impl Fn(&'a str) -> Parsed<'a, T>) -> Parsed<'a, Vec<T>> {
    nom::multi::separated_list1(token(","), item).parse(input)
}

/// Items in parentheses, with commas between them.
pub fn enclosed<'a, T>(input: &'a str, item: impl Fn(&'a str) -> Parsed<'a, T>) -> Parsed<'a, Vec<T>> {
    let (rest, _) = token("(").parse(input)?;
    if let Ok((rest, _)) = token(")").parse(rest) {
        return Ok((rest, Vec::new()));
    }
    let (rest, items) = separated(rest, item)?;
    Ok((require(")", "`,` or `)`", OPERATOR_HINT, rest)?.0, items))
}
