//! Resolves the names in an expression.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::color;
use super::expression::{Form, Syntax};
use super::text::Text;
use super::values::{MarkSite, Result};
use crate::base::diag::{Diagnostic, Span};
use crate::language::expr::{Env, Expr, Node, Probe, Value, chance};
use crate::language::vocabulary::{self, Coordinate, FUNCTIONS, Function, Method, choices};

/// A formula is worked out at every sample of a motion or a terrain, so its size is bounded.
const MOST_TERMS: usize = 1000;

/// What every expression of a grammar can see.
#[derive(Default)]
pub struct Globals<'a> {
    /// Constants and `let`s, packed.
    pub values: FxHashMap<&'a str, f64>,
    /// The values of a name that several files define, where none of them includes another.
    pub rivals: FxHashMap<&'a str, Vec<(&'a Text, f64)>>,
    pub seed: u64,
    pub names: Vec<Arc<str>>,
    indices: FxHashMap<Arc<str>, u32>,
    pub warnings: Vec<Diagnostic>,
}

impl Globals<'_> {
    /// The packed value that stands for a name.
    pub fn intern(&mut self, name: &str) -> f64 {
        let index = self.indices.get(name).copied().unwrap_or_else(|| {
            self.names.push(name.into());
            self.indices.insert(name.into(), self.names.len() as u32 - 1);
            self.names.len() as u32 - 1
        });
        Value::Name(index).pack()
    }
}

/// What an expression is for, which decides the names that it may use besides parameters and `let`s.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Number,
    /// Also colours, objects and choices.
    Anything,
    /// Also `t` and probes.
    Motion,
    /// Also `x` and `z`.
    Ground,
    /// Also the place on a skin, and patterns.
    Paint,
}

/// The names in force at one place in a file.
pub struct Scope<'s, 'a> {
    pub text: &'a Text,
    pub globals: &'s mut Globals<'a>,
    pub params: &'s [&'a str],
    /// The salt of the next `random`.
    pub salt: u64,
    /// The marks that probes have named so far.
    pub marks: Vec<MarkSite>,
}

impl<'s, 'a> Scope<'s, 'a> {
    pub fn new(text: &'a Text, globals: &'s mut Globals<'a>, params: &'s [&'a str], salt: u64) -> Self {
        Self { text, globals, params, salt, marks: Vec::new() }
    }

    pub fn resolve(&mut self, syntax: &Syntax<'a>, purpose: Use) -> Result<Expr> {
        let span = self.text.span(syntax.text);
        let node = match &syntax.form {
            Form::Number(value) => Node::Value(*value),
            Form::Name(name) => self.name(name, purpose, span)?,
            Form::Mark(name) => match self.param(name) {
                Some(index) => Node::Param(index),
                None => Node::Value(self.globals.intern(name)),
            },
            Form::Quoted(text) => Node::Value(self.quoted(text, span)?),
            Form::Negate(inner) => Node::Negate(Box::new(self.resolve(inner, purpose)?)),
            Form::Not(inner) => Node::Not(Box::new(self.resolve(inner, purpose)?)),
            Form::Chain(first, rest) => {
                let first = Box::new(self.resolve(first, purpose)?);
                let rest = rest.iter().map(|(op, operand)| Ok((*op, self.resolve(operand, purpose)?)));
                Node::Chain(first, rest.collect::<Result<_>>()?)
            }
            Form::Call(name, args) => self.call(name, args, purpose, span)?,
        };
        Ok(folded(Expr { node, span }))
    }

    /// An expression that is kept, to be worked out at many moments or places.
    pub fn formula(&mut self, syntax: &Syntax<'a>, purpose: Use) -> Result<Arc<Expr>> {
        let expr = self.resolve(syntax, purpose)?;
        if expr.nodes().nth(MOST_TERMS).is_some() {
            let fault = Diagnostic::error(format!("a formula has at most {MOST_TERMS} terms")).at(expr.span);
            return Err(fault.hint("work out its constant parts with `let`, or share it among several tildes"));
        }
        Ok(Arc::new(expr))
    }

    /// The packed value of an expression that stands outside any rule.
    pub fn constant(&mut self, syntax: &Syntax<'a>, purpose: Use) -> Result<f64> {
        let (expr, env) = (self.resolve(syntax, purpose)?, Env::new(&[], self.globals.seed));
        if purpose == Use::Number { expr.number(&env) } else { expr.value(&env) }.map_err(|fault| *fault)
    }

    /// The values of a colour. Where there are three or four, `red` is a number like any other.
    pub fn paint<'v>(&mut self, values: impl Iterator<Item = &'v Syntax<'a>> + Clone) -> Result<Vec<Expr>>
    where
        'a: 'v,
    {
        let named = values.clone().count() < 3;
        let resolve =
            |(index, value)| if named && index == 0 { self.color(value) } else { self.resolve(value, Use::Anything) };
        values.enumerate().map(resolve).collect()
    }

    /// An expression where a colour is expected, so that a bare word is first of all a colour's name.
    fn color(&mut self, syntax: &Syntax<'a>) -> Result<Expr> {
        let span = self.text.span(syntax.text);
        let Form::Name(word) = syntax.form else { return self.resolve(syntax, Use::Anything) };
        let node = color::named(word).map(|color| Node::Value(color.pack())).or_else(|| self.variable(word));
        let unknown = || Diagnostic::error(format!("there is no colour `{word}`")).at(span);
        let node = node.ok_or_else(|| unknown().suggest(word, color::names().chain(self.variables()), color::HINT))?;
        Ok(Expr { node, span })
    }

    /// An expression where a colour or `none` is expected.
    pub fn color_or_none(&mut self, syntax: &Syntax<'a>) -> Result<Expr> {
        match syntax.word().filter(|word| word.eq_ignore_ascii_case("none")) {
            Some(_) => Ok(Expr { node: Node::Value(self.globals.intern("none")), span: self.text.span(syntax.text) }),
            None => self.color(syntax),
        }
    }

    /// An expression where one of `words` is expected. `what` names the kind in an error.
    pub fn choice(&mut self, syntax: &Syntax<'a>, words: &[&str], what: &str) -> Result<Expr> {
        let span = self.text.span(syntax.text);
        let Some(word) = syntax.word() else { return self.resolve(syntax, Use::Anything) };
        let known = words.iter().find(|known| known.eq_ignore_ascii_case(word));
        let node = known.map(|known| Node::Value(self.globals.intern(known))).or_else(|| self.variable(word));
        let unknown = || Diagnostic::error(format!("there is no {what} `{word}`")).at(span);
        let hint = || format!("choose from {}", words.join(", "));
        Ok(Expr { node: node.ok_or_else(|| unknown().suggest(word, words.iter().copied(), hint()))?, span })
    }

    /// `goal`, `@goal` or `goal(3)`.
    pub fn mark(&mut self, syntax: &Syntax<'a>) -> Result<MarkSite> {
        let (name, nth) = match &syntax.form {
            Form::Name(name) | Form::Mark(name) | Form::Quoted(name) => (*name, None),
            Form::Call(name, args) if args.len() == 1 => (*name, Some(self.resolve(&args[0], Use::Number)?)),
            _ => {
                let fault = self.text.error(syntax.text, "expected a mark's name");
                return Err(fault.hint("write `goal` for the mark `@goal`, or `goal(3)` for the third of that name"));
            }
        };
        Ok(MarkSite { nth, ..self.mark_named(name, self.text.span(syntax.text)) })
    }

    pub fn mark_named(&self, name: &str, span: Span) -> MarkSite {
        let param = self.param(name);
        let name = match self.global(name).map(Value::unpack) {
            Some(Value::Name(index)) => self.globals.names[index as usize].clone(),
            _ => name.into(),
        };
        MarkSite { name, param, nth: None, span }
    }

    /// The parameter or `let` of this name.
    pub fn variable(&self, name: &str) -> Option<Node> {
        self.param(name).map(Node::Param).or_else(|| self.global(name).map(Node::Value))
    }

    /// The constant or `let` of this name, unless two files have equal claims to it.
    fn global(&self, name: &str) -> Option<f64> {
        match self.globals.rivals.get(name) {
            Some(rivals) => self.text.owner(rivals, |rival| rival.0).ok().map(|owner| owner.1),
            None => self.globals.values.get(name).copied(),
        }
    }

    fn param(&self, name: &str) -> Option<usize> {
        self.params.iter().position(|param| *param == name)
    }

    fn variables(&self) -> impl Iterator<Item = &str> {
        self.params.iter().chain(self.globals.values.keys()).copied()
    }

    fn name(&mut self, name: &str, purpose: Use, span: Span) -> Result<Node> {
        let open = match (name, purpose) {
            ("t", Use::Motion) => Some(Node::Time),
            ("x", Use::Ground) => Some(Node::X),
            ("z", Use::Ground) => Some(Node::Z),
            (_, Use::Paint) => Coordinate::named(name).map(Node::Skin),
            _ => None,
        };
        match (open, self.variable(name)) {
            (Some(Node::Time), Some(_)) => {
                let doubt = Diagnostic::warning("`t` is the time here, not the parameter of that name").at(span);
                self.globals.warnings.push(doubt.hint("rename the parameter"));
                return Ok(Node::Time);
            }
            (Some(node @ Node::Skin(_)), Some(_)) => {
                let doubt = format!("`{name}` is the place on the skin here, not the parameter or `let` of that name");
                self.globals
                    .warnings
                    .push(Diagnostic::warning(doubt).at(span).hint("rename the parameter or the `let`"));
                return Ok(node);
            }
            (Some(node), _) | (None, Some(node)) => return Ok(node),
            (None, None) => {}
        }
        if let Some(Err(both)) = self.globals.rivals.get(name).map(|rivals| self.text.owner(rivals, |rival| rival.0)) {
            return Err(Text::clash(name, both.map(|rival| rival.0)).at(span));
        }
        let words = purpose == Use::Anything;
        if let Some(color) = color::named(name).filter(|_| words) {
            return Ok(Node::Value(color.pack()));
        }
        if let Some(word) = choices().find(|word| words && word.eq_ignore_ascii_case(name)) {
            return Ok(Node::Value(self.globals.intern(word)));
        }
        let fault = Diagnostic::error(format!("there is no parameter `{name}`")).at(span);
        if name == "t" && self.text.is_houdini {
            return Err(fault.hint("count the iterations in a parameter, as in `A(t) = F A(t + 1)`"));
        } else if name == "t" {
            return Err(fault.hint("`t` is the time only in a tilde's formula, as in `~(turn, 30 * sin(90 * t), 4)`"));
        }
        // Any one letter nearly spells any other.
        let known = self.variables().filter(|known| name.len() > 1 || known.eq_ignore_ascii_case(name));
        let known = known.chain(color::names().chain(choices()).filter(|_| words && name.len() > 3));
        let mark = if words { format!(", or write `@{name}` for a mark") } else { String::new() };
        Err(fault.suggest(name, known, format!("add `let {name} = …`, or name it in the rule's head{mark}")))
    }

    fn quoted(&mut self, text: &str, span: Span) -> Result<f64> {
        let unknown = || Diagnostic::error(format!("there is no colour \"{text}\"")).at(span);
        color::quoted(text).map(Value::pack).ok_or_else(|| unknown().suggest(text, color::names(), color::HINT))
    }

    fn call(&mut self, name: &str, args: &[Syntax<'a>], purpose: Use, span: Span) -> Result<Node> {
        let fault = |message: String| Diagnostic::error(message).at(span);
        let function = vocabulary::function(name).ok_or_else(|| {
            let names = FUNCTIONS.iter().map(|function| function.name);
            fault(format!("there is no function `{name}`")).suggest(name, names, "to multiply, put `*` before `(`")
        })?;
        if !function.count.contains(&args.len()) {
            let plural = if args.len() == 1 { "" } else { "s" };
            let fault = fault(format!("`{name}` does not take {} argument{plural}", args.len()));
            return Err(fault.hint(format!("write `{}({})`", function.name, function.args)));
        }
        let salt = match function.method {
            Method::Math(_) | Method::If => 0,
            Method::Noise => self.globals.seed,
            Method::Pattern(_) if purpose == Use::Paint => self.globals.seed,
            Method::Skin(coordinate) if purpose == Use::Paint => return Ok(Node::Skin(coordinate)),
            Method::Pattern(_) | Method::Skin(_) => {
                let call = if args.is_empty() { "() > 0.8" } else { "(0.2)" };
                let fault = fault(format!("`{name}` needs a skin"));
                return Err(fault.hint(format!("use it in a paint, as in `~(paint, black, {name}{call})`")));
            }
            Method::Random => {
                self.salt = chance::mix(self.salt, 0);
                self.salt
            }
            _ if purpose != Use::Motion => {
                let fault = fault(format!("`{name}` needs a moving model"));
                return Err(fault.hint("use it in a tilde's formula, as `path` and `turn` take"));
            }
            _ => return self.probe(function, args),
        };
        let args = args.iter().map(|arg| self.resolve(arg, purpose)).collect::<Result<_>>()?;
        Ok(Node::Call(function, args, salt))
    }

    fn probe(&mut self, function: &Function, args: &[Syntax<'a>]) -> Result<Node> {
        let first = self.marks.len();
        for arg in args {
            let mark = self.mark(arg)?;
            self.marks.push(mark);
        }
        Ok(Node::Probe(match function.method {
            Method::Distance => Probe::Distance(first, first + 1),
            Method::Offset(axis) => Probe::Offset(first, axis),
            Method::Velocity(axis) => Probe::Velocity(first, axis),
            _ => Probe::Speed(first),
        }))
    }
}

/// The expression's value, if its parts are known. A fault stays in it, because its rule may never be applied.
fn folded(expr: Expr) -> Expr {
    let known = expr.parts().next().is_some() && expr.parts().all(|part| matches!(part.node, Node::Value(_)));
    match (known && !expr.is_random() && !expr.node.reads_skin()).then(|| expr.value(&Env::new(&[], 0))) {
        Some(Ok(value)) => Expr { node: Node::Value(value), ..expr },
        _ => expr,
    }
}
