//! What a paint's formula asks of the skin.

use super::moment::COVER;
use super::{Env, Expr, Formula, Node, Shown};
use crate::base::diag::{Diagnostic, Result, Span};
use crate::language::vocabulary::{Coordinate, Function, Method, Pattern};

/// A pattern in a formula, with what must be known to grow it.
#[derive(Clone, Copy, Debug)]
pub struct PatternCall {
    /// Tells it from the formula's other patterns.
    pub id: u64,
    pub pattern: Pattern,
    pub size: f64,
    /// What spots are spaced for. Where their cover varies, they swell and shrink.
    pub cover: f64,
    pub seed: u64,
    pub span: Span,
}

impl Node {
    /// Whether its value differs from place to place on a skin.
    pub fn reads_skin(&self) -> bool {
        matches!(self, Self::Skin(_) | Self::Call(Function { method: Method::Pattern(_), .. }, ..))
    }
}

impl Expr {
    pub(super) fn id(&self) -> u64 {
        self.span.start.into()
    }
}

impl Formula {
    /// Every coordinate of the skin that it reads.
    pub fn coordinates(&self) -> impl Iterator<Item = Coordinate> + '_ {
        self.expr.nodes().filter_map(|node| if let Node::Skin(coordinate) = node { Some(*coordinate) } else { None })
    }

    /// The source of its `random`s, or 0 if it has none.
    pub fn chance(&self) -> u64 {
        self.key
    }

    /// Every pattern in it. One whose size is not a fixed length is an error.
    pub fn patterns(&self) -> Result<Vec<PatternCall>> {
        let (env, mut pending, mut calls) = (Env::new(&self.params, self.key), vec![&*self.expr], Vec::new());
        while let Some(expr) = pending.pop() {
            pending.extend(expr.parts());
            let &Node::Call(&Function { name, method: Method::Pattern(pattern), .. }, ref args, seed) = &expr.node
            else {
                continue;
            };
            let fixed = |arg: &Expr| {
                (!arg.has(&Node::reads_skin)).then(|| arg.number(&env)).transpose().map_err(|fault| *fault)
            };
            let refuse = |why: String, hint| Err(Diagnostic::error(why).at(args[0].span).hint(hint).into());
            let size = match fixed(&args[0])? {
                Some(size) if (1e-15..1e15).contains(&size) => size,
                Some(size) => {
                    return refuse(
                        format!("the size of `{name}` must be above 0, and is {}", Shown(size)),
                        "give a length, such as 0.2",
                    );
                }
                None => {
                    return refuse(
                        format!("the size of `{name}` cannot vary over the skin"),
                        "`mix` two patterns, or vary the cover of `spots`",
                    );
                }
            };
            let cover = args.get(1).map(fixed).transpose()?.flatten().unwrap_or(COVER);
            calls.push(PatternCall { id: expr.id(), pattern, size, cover, seed, span: expr.span });
        }
        Ok(calls)
    }
}
