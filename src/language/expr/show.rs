//! Formulas as text that reads back.

use std::fmt::{self, Display, Formatter};

use super::formula::{Formula, MarkRef};
use super::moment::Probe;
use super::number::Shown;
use super::tree::{Env, Expr, Node, Op};

impl Op {
    /// How it is written.
    pub fn sign(self) -> &'static str {
        ["||", "&&", "==", "!=", "<", "<=", ">", ">=", "+", "-", "*", "/", "%", "^"][self as usize]
    }
}

impl Display for MarkRef {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(&self.name)?;
        self.nth.map_or(Ok(()), |nth| write!(out, "({nth})"))
    }
}

impl Display for Formula {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.show(&self.expr, false, out)
    }
}

impl Formula {
    /// Writes a part, with all that is already known worked out. An `operand` gets the parentheses that it needs.
    fn show(&self, expr: &Expr, operand: bool, out: &mut Formatter<'_>) -> fmt::Result {
        let open =
            expr.has(&|node| node.reads_skin() || matches!(node, Node::Time | Node::X | Node::Z | Node::Probe(_)));
        let known = if open { None } else { expr.number(&Env::new(&self.params, self.key)).ok() };
        let compound = matches!(expr.node, Node::Negate(_) | Node::Not(_) | Node::Chain(..));
        if operand && known.map_or(compound, |number| number < 0.0) {
            out.write_str("(")?;
            self.show(expr, false, out)?;
            return out.write_str(")");
        }
        if let Some(number) = known {
            return Shown(number).fmt(out);
        }
        let marks = self.marks();
        match &expr.node {
            Node::Value(_) | Node::Param(_) => out.write_str("?"),
            Node::Time => out.write_str("t"),
            Node::Skin(own) => out.write_str(own.name()),
            Node::X => out.write_str("x"),
            Node::Z => out.write_str("z"),
            Node::Probe(Probe::Distance(a, b)) => write!(out, "dist({},{})", marks[*a], marks[*b]),
            Node::Probe(Probe::Velocity(mark, axis)) => {
                write!(out, "v{}({})", ["x", "y", "z"][*axis], marks[*mark])
            }
            Node::Probe(Probe::Offset(mark, axis)) => write!(out, "d{}({})", ["x", "y", "z"][*axis], marks[*mark]),
            Node::Probe(Probe::Speed(mark)) => write!(out, "speed({})", marks[*mark]),
            Node::Negate(inner) | Node::Not(inner) => {
                out.write_str(if matches!(expr.node, Node::Not(_)) { "!" } else { "-" })?;
                self.show(inner, true, out)
            }
            Node::Chain(first, rest) => {
                self.show(first, true, out)?;
                rest.iter().try_for_each(|(op, operand)| out.write_str(op.sign()).and(self.show(operand, true, out)))
            }
            Node::Call(function, args, _) => {
                out.write_str(function.name)?;
                for (index, arg) in args.iter().enumerate() {
                    out.write_str(if index == 0 { "(" } else { "," })?;
                    self.show(arg, false, out)?;
                }
                out.write_str(")")
            }
        }
    }
}
