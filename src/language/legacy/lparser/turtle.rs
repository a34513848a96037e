//! Lparser's turtle. It keeps three vectors, since `$` leaves them in a state that no rotation can hold.

use std::f64::consts::PI;

use glam::{DMat3, DQuat, DVec3};

use super::{FIRST_COLOR, Oddity, Start};
use crate::base::diag::{Diagnostic, Result, Span};
use crate::base::job::Job;
use crate::base::limits::Limit;
use crate::base::space::Frame;
use crate::language::legacy::rewrite::{Atom, Payload, Token, mix};
use crate::language::legacy::text::leading_number;
use crate::language::legacy::{Notes, System};
use crate::language::rig::{Builder, Command, JointId, Material, MaterialId, NewSegment, Polygon, Setting};

/// What `'` multiplies the step by.
pub const LENGTH_FACTOR: f64 = 0.9;
/// What `:` multiplies the angle by.
pub const ANGLE_FACTOR: f64 = 0.9;
/// What `!` multiplies the thickness by.
const THICKNESS_FACTOR: f64 = 0.7;

const HEADING: usize = 0;
const LEFT: usize = 1;
const UP: usize = 2;

/// The three numbers that symbols scale.
#[derive(Clone, Copy)]
struct Sizes {
    step: f64,
    angle: f64,
    thickness: f64,
}

/// What `[` saves.
#[derive(Clone, Copy)]
struct State {
    position: DVec3,
    axes: [DVec3; 3],
    sizes: Sizes,
    color: i64,
}

struct Turtle<'a, 'job> {
    system: &'a System,
    start: &'a Start,
    word: &'a [Token],
    /// The index of the next token.
    next: usize,
    state: State,
    stack: Vec<State>,
    /// The corners of all open polygons, and where those of each begin.
    corners: Vec<(DVec3, JointId)>,
    polygons: Vec<usize>,
    /// Inside a partly grown successor, the sizes to go back to.
    full: Option<Sizes>,
    /// The text of the latest argument.
    argument: String,
    builder: Builder<'job>,
    notes: &'a mut Notes,
    job: &'job Job,
}

/// Draws a derived string.
pub fn walk<'job>(
    system: &System,
    start: &Start,
    word: &[Token],
    notes: &mut Notes,
    job: &'job Job,
) -> Result<Builder<'job>> {
    let sizes = Sizes { step: start.step, angle: start.angle, thickness: start.thickness };
    let axes = [DVec3::Y, DVec3::NEG_X, DVec3::NEG_Z];
    let mut turtle = Turtle {
        system,
        start,
        word,
        next: 0,
        state: State { position: DVec3::ZERO, axes, sizes, color: FIRST_COLOR },
        stack: Vec::new(),
        corners: Vec::new(),
        polygons: Vec::new(),
        full: None,
        argument: String::new(),
        builder: Builder::new(Setting { seed: system.seed, ..Setting::default() }, job),
        notes,
        job,
    };
    loop {
        if let Some(trail) = &mut turtle.notes.trail {
            trail.resize(turtle.next + 1, turtle.builder.footprint(turtle.state.position));
        }
        let Some(&token) = word.get(turtle.next) else { return Ok(turtle.builder) };
        turtle.next += 1;
        turtle.obey(system.rules.atom(token), token.seed)?;
    }
}

impl<'a> Turtle<'a, '_> {
    fn obey(&mut self, atom: &Atom, seed: u32) -> Result<()> {
        match &atom.payload {
            Payload::Bare | Payload::Number(_) => return self.symbol(atom.symbol, atom.span, seed),
            Payload::Tilde(command) => {
                self.builder.tilde(Command { seed: seed.into(), ..(**command).clone() }, self.frame())?;
            }
            Payload::Mark(name) => self.builder.mark(name.clone(), self.frame(), atom.span)?,
            Payload::Partly(true) => {
                let Sizes { step, angle, thickness } = *self.full.insert(self.state.sizes);
                let grown = self.grown();
                self.state.sizes = Sizes { step: step * grown, angle: angle * grown, thickness: thickness * grown };
            }
            Payload::Partly(false) => self.state.sizes = self.full.take().unwrap_or(self.state.sizes),
        }
        Ok(())
    }

    fn symbol(&mut self, symbol: char, span: Span, seed: u32) -> Result<()> {
        let Sizes { step, angle, .. } = self.state.sizes;
        match symbol {
            '-' | '+' | '&' | '^' | '>' | '<' => {
                let degrees = self.amount(angle)?;
                let axis = match symbol {
                    '-' | '+' => UP,
                    '&' | '^' => LEFT,
                    _ => HEADING,
                };
                self.turn(axis, if matches!(symbol, '-' | '&' | '>') { degrees } else { -degrees }.to_radians());
            }
            '|' => self.turn(UP, PI),
            '%' => self.turn(HEADING, PI),
            'F' | 'Z' | 'f' | 'z' | 'g' => {
                let length = self.amount(if matches!(symbol, 'Z' | 'z') { step / 2.0 } else { step })?;
                let from = self.state.position;
                self.state.position += length * self.state.axes[HEADING];
                match symbol {
                    'F' | 'Z' => self.draw(from, length, span)?,
                    'f' | 'z' => self.corner(span)?,
                    _ => {}
                }
            }
            '\'' | '"' => self.state.sizes.step *= self.factor(LENGTH_FACTOR, symbol == '"')?,
            ':' | ';' => self.state.sizes.angle *= self.factor(ANGLE_FACTOR, symbol == ';')?,
            '!' | '?' => self.state.sizes.thickness *= self.factor(THICKNESS_FACTOR, symbol == '?')?,
            'c' => self.state.color = self.argument()?.map_or(self.state.color.saturating_add(1), |index| index as i64),
            '~' => self.stumble(seed)?,
            't' => self.droop(span)?,
            '$' => self.level(span),
            '[' => {
                self.builder.open(self.state.position, span)?;
                self.stack.push(self.state);
            }
            ']' => match self.stack.pop() {
                Some(state) => {
                    self.state = state;
                    self.builder.close();
                }
                None => self.note(Oddity::Unpaired, span),
            },
            '{' => {
                self.polygons.push(self.corners.len());
                let open = self.polygons.len() as f64;
                self.job.limits.check(Limit::Brackets, open, "nest fewer polygons").map_err(|fault| fault.at(span))?;
                if self.start.brace_is_vertex {
                    self.corner(span)?;
                }
            }
            '.' => self.corner(span)?,
            '}' => match self.polygons.pop() {
                Some(first) => {
                    let (corners, material) = (self.corners.split_off(first), self.material());
                    self.builder.polygon(Polygon { corners, fan: true, material, span })?;
                }
                None => self.note(Oddity::Unpaired, span),
            },
            '(' if self.peek().is_some_and(|atom| "+-".contains(atom.symbol)) => self.note(Oddity::Unread, span),
            _ => {}
        }
        Ok(())
    }

    fn peek(&self) -> Option<&'a Atom> {
        self.word.get(self.next).map(|&token| self.system.rules.atom(token))
    }

    /// How far the successor that the turtle is in has grown.
    fn grown(&self) -> f64 {
        if self.full.is_some() { self.system.depth.fract() } else { 1.0 }
    }

    /// Reads the parentheses that come next, if any do.
    fn argument(&mut self) -> Result<Option<f64>> {
        let Some(open) = self.peek().filter(|atom| atom.is('(')) else { return Ok(None) };
        let symbol = self.system.rules.atom(self.word[self.next - 1]).span;
        let (mut end, mut written) = (open.span.end, symbol.end == open.span.start);
        self.argument.clear();
        loop {
            self.next += 1;
            let atom = self.peek().ok_or_else(|| {
                Diagnostic::error("this `(` is never closed").at(open.span).hint("end the number with `)`")
            })?;
            written &= atom.span.start == std::mem::replace(&mut end, atom.span.end);
            if atom.is(')') {
                break;
            }
            self.argument.push(atom.symbol);
        }
        self.next += 1;
        if !written {
            self.note(Oddity::BuiltArgument, open.span);
        }
        let value = leading_number(&self.argument).map_or(0.0, |(value, _)| value);
        if !value.is_finite() {
            return Err(Diagnostic::error("this number is too large").at(open.span).hint("use a smaller one").into());
        }
        Ok(Some(value * self.grown()))
    }

    /// The size of a turn or a step.
    fn amount(&mut self, otherwise: f64) -> Result<f64> {
        Ok(self.argument()?.map_or(otherwise, |value| value * self.grown()))
    }

    fn factor(&mut self, usual: f64, inverse: bool) -> Result<f64> {
        let given = self.argument()?;
        let factor = given.unwrap_or(usual);
        let factor = if self.full.is_some() { 1.0 + self.grown() * (factor - 1.0) } else { factor };
        Ok(if inverse && given.is_none() { factor.recip() } else { factor })
    }

    /// Rodrigues' formula, about an axis that `$` may have left short.
    fn turn(&mut self, axis: usize, radians: f64) {
        let (sin, cos) = libm::sincos(if axis != LEFT && self.builder.mirrored() { -radians } else { radians });
        let about = self.state.axes[axis];
        for other in [(axis + 1) % 3, (axis + 2) % 3] {
            let vector = self.state.axes[other];
            let turned = vector * cos + about.cross(vector) * sin + about * (about.dot(vector) * (1.0 - cos));
            self.state.axes[other] = turned.normalize_or(vector);
        }
    }

    fn stumble(&mut self, seed: u32) -> Result<()> {
        let most = self.argument()?.map_or(PI, f64::to_radians);
        if !self.notes.steady {
            for axis in [UP, LEFT, HEADING] {
                self.turn(axis, most * (2.0 * f64::from(mix(seed, axis as u32)) / f64::from(u32::MAX) - 1.0));
            }
        }
        Ok(())
    }

    fn droop(&mut self, span: Span) -> Result<()> {
        let DVec3 { x, z, .. } = self.state.axes[HEADING];
        if x != 0.0 || z != 0.0 {
            let radians = self.amount(0.2)? * (x * x + z * z).sqrt();
            self.turn(LEFT, radians);
            self.note(Oddity::Droop, span);
        }
        Ok(())
    }

    fn level(&mut self, span: Span) {
        let heading = self.state.axes[HEADING];
        if heading != DVec3::Y {
            let left = heading.cross(DVec3::Y);
            let up = heading.cross(left);
            self.state.axes = if up.y < 0.0 { [heading, -left, -up] } else { [heading, left, up] };
            self.note(Oddity::Level, span);
        }
    }

    /// The nearest true frame: its Y is the heading, and its X is against the left.
    fn frame(&self) -> Frame {
        let y = self.state.axes[HEADING].normalize_or(DVec3::Y);
        let z = y.cross(self.state.axes[LEFT]).try_normalize().unwrap_or_else(|| y.any_orthonormal_vector());
        let rotation = DQuat::from_mat3(&DMat3::from_cols(y.cross(z), y, z)).normalize();
        Frame { origin: self.state.position, rotation }
    }

    fn material(&mut self) -> MaterialId {
        self.notes.color(self.state.color);
        self.builder.material(Material::plain(self.start.color(self.state.color)))
    }

    fn draw(&mut self, start: DVec3, length: f64, span: Span) -> Result<()> {
        let stroke = NewSegment {
            start,
            end: self.state.position,
            rotation: self.frame().rotation,
            width: (length * self.state.sizes.thickness).abs().max(self.start.thinnest),
            object: self.start.object,
            material: self.material(),
            in_polygon: !self.polygons.is_empty(),
            span,
        };
        self.builder.draw(stroke)
    }

    fn corner(&mut self, span: Span) -> Result<()> {
        if !self.polygons.is_empty() {
            self.corners.push((self.state.position, self.builder.joint()));
            let open = self.corners.len() as f64;
            self.job.limits.check(Limit::Segments, open, "use fewer iterations").map_err(|fault| fault.at(span))?;
        }
        Ok(())
    }

    fn note(&mut self, oddity: Oddity, span: Span) {
        if self.notes.oddities.iter().all(|known| known.0 != oddity) {
            self.notes.oddities.push((oddity, span, self.builder.footprint(DVec3::ZERO).segments as usize));
        }
    }
}
