//! Fractint's turtle, which stays in the XY plane and has two headings.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DQuat, DVec3};

use super::{BACKGROUND, FIRST_COLOR, Start, color};
use crate::base::diag::Result;
use crate::base::job::Job;
use crate::base::limits::Limit;
use crate::base::space::Bounds;
use crate::language::legacy::rewrite::{Atom, Payload, Token};
use crate::language::legacy::{Notes, System};
use crate::language::rig::{Builder, Material, NewSegment, Object, Setting};

/// About a pixel of a picture, as a share of the drawing's diagonal.
const PIXEL: f64 = 1.0 / 500.0;

/// The share of the square on its diagonal that a drawing should cover. Sparser hairlines look nearly black.
const INK: f64 = 0.05;

/// What `[` saves.
#[derive(Clone, Copy)]
struct State {
    position: DVec3,
    /// The heading of `f` and `g`, in turns.
    turns: i64,
    /// The heading of `d` and `m`, in degrees.
    degrees: f64,
    /// 1, or -1 after an odd number of `!`.
    sense: i64,
    step: f64,
    color: u8,
}

struct Turtle {
    /// The turns in a circle.
    circle: i64,
    state: State,
    stack: Vec<State>,
}

impl Turtle {
    fn new(start: &Start) -> Self {
        let state = State { position: DVec3::ZERO, turns: 0, degrees: 0.0, sense: 1, step: 1.0, color: FIRST_COLOR };
        Self { circle: start.turns.into(), state, stack: Vec::new() }
    }

    /// Obeys a symbol. If it draws, this gives the heading in radians.
    fn obey(&mut self, atom: &Atom) -> Option<f64> {
        let state = &mut self.state;
        let number = if let Payload::Number(number) = atom.payload { number } else { 0.0 };
        // Colours wrap around at 256.
        let shift = number as u64 as u8;
        match atom.symbol {
            'f' | 'g' | 'd' | 'm' => {
                let heading = match atom.symbol {
                    'f' | 'g' => TAU * state.turns.rem_euclid(self.circle) as f64 / self.circle as f64,
                    _ => state.degrees.to_radians(),
                };
                let (sin, cos) = libm::sincos(heading);
                state.position += state.step * DVec3::new(cos, sin, 0.0);
                return matches!(atom.symbol, 'f' | 'd').then_some(heading);
            }
            '+' => state.turns += state.sense,
            '-' => state.turns -= state.sense,
            '|' => state.turns -= self.circle / 2,
            '\\' => state.degrees = (state.degrees + state.sense as f64 * number) % 360.0,
            '/' => state.degrees = (state.degrees - state.sense as f64 * number) % 360.0,
            '!' => state.sense = -state.sense,
            '@' => state.step *= number,
            'c' => state.color = shift,
            // Stepping passes over 0, which is the background.
            '<' => state.color = state.color.wrapping_add(shift).max(1),
            '>' => state.color = state.color.wrapping_sub(shift).wrapping_sub(1).min(254) + 1,
            '[' => self.stack.push(*state),
            ']' => *state = self.stack.pop().unwrap_or(*state),
            _ => {}
        }
        None
    }
}

/// How much a string draws.
pub struct Extent {
    steps: f64,
    /// Of all the steps together.
    pub length: f64,
    /// Of the box around them.
    pub diagonal: f64,
}

impl Extent {
    pub fn of<'a>(start: &Start, atoms: impl Iterator<Item = &'a Atom>, job: &Job) -> Result<Self> {
        let (mut turtle, mut bounds, mut length, mut steps) = (Turtle::new(start), Bounds::EMPTY, 0.0, 0.0_f64);
        for atom in atoms {
            let from = turtle.state.position;
            if turtle.obey(atom).is_some() {
                bounds = bounds.with(from).with(turtle.state.position);
                length += turtle.state.step;
                steps += 1.0;
            }
            job.limits.check(Limit::Segments, steps, "use fewer iterations").map_err(|fault| fault.at(atom.span))?;
            let open = turtle.stack.len() as f64;
            job.limits.check(Limit::Brackets, open, "nest fewer branches").map_err(|fault| fault.at(atom.span))?;
        }
        Ok(Self { steps, length, diagonal: bounds.diagonal() })
    }

    /// A width for the whole drawing, as a pen has: thin beside a step, but never too thin to see.
    fn pen(&self) -> f64 {
        let sparseness = if self.length > 0.0 { self.diagonal / self.length } else { 0.0 };
        let thinnest = (INK * sparseness).clamp(PIXEL, 2.0 * PIXEL);
        (0.2 * self.length / self.steps.max(1.0)).max(thinnest * self.diagonal).min(self.diagonal / 100.0)
    }
}

/// Draws a derived string.
pub fn walk<'job>(
    system: &System,
    start: &Start,
    word: &[Token],
    notes: &mut Notes,
    job: &'job Job,
) -> Result<Builder<'job>> {
    let atoms = || word.iter().map(|&token| system.rules.atom(token));
    let width = Extent::of(start, atoms(), job)?.pen();
    let setting = Setting {
        title: start.name.clone(),
        background: Some(BACKGROUND),
        view: Some((0.0, 0.0)),
        ..Setting::default()
    };
    let (mut turtle, mut builder) = (Turtle::new(start), Builder::new(setting, job));
    let mut materials = [None; 256];
    for atom in atoms() {
        let (from, span) = (turtle.state.position, atom.span);
        notes.trail.iter_mut().for_each(|trail| trail.push(builder.footprint(from)));
        if let Some(heading) = turtle.obey(atom) {
            let State { position: end, color: index, .. } = turtle.state;
            notes.color(index.into());
            let material =
                *materials[usize::from(index)].get_or_insert_with(|| builder.material(Material::plain(color(index))));
            let rotation = DQuat::from_rotation_z(heading - FRAC_PI_2);
            let object = Object::Tube;
            builder.draw(NewSegment {
                start: from,
                end,
                rotation,
                width,
                object,
                material,
                in_polygon: false,
                span,
            })?;
        } else if atom.symbol == '[' {
            builder.open(from, span)?;
        } else if atom.symbol == ']' {
            builder.close();
        }
    }
    notes.trail.iter_mut().for_each(|trail| trail.push(builder.footprint(turtle.state.position)));
    Ok(builder)
}
