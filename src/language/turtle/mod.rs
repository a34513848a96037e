//! Word → rig: the turtle walks the string, and hands what it draws to the rig's builder.

mod brush;
mod command;
mod houdini;
mod pose;

use glam::{DQuat, DVec3};

pub use command::{command, read_command};

use crate::base::diag::{Diagnostic, Result, Span};
use crate::base::job::Job;
use crate::base::limits::Limit;
use crate::language::derive::Module;
use crate::language::expr::{Env, chance};
use crate::language::grammar::{Detail, Grammar};
use crate::language::rig::{
    Builder, Command, Footprint, JointId, MaterialId, NewSegment, Polygon, Prototype, Rig, Section, Setting, Skin,
};
use crate::language::vocabulary::{Action, Amount, Surfacing};
use brush::Brush;
use pose::{Pose, Turns};

/// How far `t` bends a level heading, in radians.
const DROOP: f64 = 0.2;

/// What `[` saves.
#[derive(Clone, Copy)]
struct State {
    pose: Pose,
    /// The length, the width and the angle, in the order of [`Amount`].
    amounts: [f64; 3],
    /// The section's size along the turtle's right and its up, as shares of the width.
    oval: [f32; 2],
    brush: Brush,
    /// The brush's material, once something is drawn with it.
    material: Option<MaterialId>,
}

/// A polygon that is not yet closed.
struct Outline {
    corners: Vec<(DVec3, JointId)>,
    span: Span,
}

/// Draws the modules of one word.
pub struct Turtle<'a> {
    grammar: &'a Grammar,
    job: &'a Job,
    builder: Builder<'a>,
    state: State,
    saved: Vec<State>,
    outlines: Vec<Outline>,
    turns: Turns,
    /// Whether the grammar has rules of its own for `c`, and for `o`.
    borrows: [bool; 2],
}

/// What a shrinking symbol multiplies by when it has no argument. A growing one divides.
fn factor(amount: Amount) -> f64 {
    if amount == Amount::Width { 0.7 } else { 0.9 }
}

impl<'a> Turtle<'a> {
    pub fn new(grammar: &'a Grammar, job: &'a Job) -> Self {
        let settings = &grammar.settings;
        let setting = Setting {
            title: settings.title.clone(),
            background: settings.background.map(|[red, green, blue, _]| [red, green, blue]),
            view: settings.view,
            scenery: settings.scenery.clone(),
            skin: if settings.rigid { Skin::Rigid } else { Skin::Smooth },
            ground: settings.ground.clone(),
            gravity: settings.gravity,
            current: settings.current,
            seed: settings.seed,
            detail: settings.detail,
            clips: settings.clips.clone(),
            clip: settings.clip,
            rules: grammar.successor_spans(),
        };
        let amounts = [settings.length, settings.width, settings.angle];
        let has_rules =
            |symbol| grammar.classes.iter().any(|class| class.symbol == symbol && class.rules().next().is_some());
        Self {
            grammar,
            job,
            builder: Builder::new(setting, job),
            state: State { pose: Pose::START, amounts, oval: [1.0; 2], brush: Brush::new(settings), material: None },
            saved: Vec::new(),
            outlines: Vec::new(),
            turns: Turns::default(),
            borrows: ["c", "o"].map(has_rules),
        }
    }

    pub fn footprint(&self) -> Footprint {
        self.builder.footprint(self.state.pose.position)
    }

    /// Places a model where it stands, and returns the footprints of that model's own modules.
    pub fn place(&mut self, command: Command, model: &Prototype) -> Result<Vec<Footprint>> {
        self.builder.place(command, model, self.state.pose.frame())
    }

    /// The rig, with its tildes' marks found.
    pub fn finish(self) -> Result<Rig> {
        // A cut may take a polygon's end with it.
        let has_cuts = || self.grammar.sites.iter().any(|site| site.action == Action::Cut);
        if let Some(outline) = self.outlines.last().filter(|_| !has_cuts()) {
            return Err(Diagnostic::error("this `{` is never closed").at(outline.span).hint("add its `}`").into());
        }
        self.builder.finish()
    }

    /// What is drawn so far, for an early iteration.
    pub fn unfinished(self) -> Rig {
        self.builder.unfinished()
    }

    #[inline]
    pub fn act(&mut self, module: Module) -> Result<()> {
        let (span, [length, _, angle]) = (module.site.span, self.state.amounts);
        match module.site.action {
            Action::Nothing | Action::Cut => {}
            Action::Step { draws, half, corner } => {
                self.step(argument(module, if half { length / 2.0 } else { length })?, draws, corner, span)?;
            }
            Action::Turn { axis, back } => self.turn(axis, argument(module, angle)? * if back { -1.0 } else { 1.0 }),
            Action::HalfTurn { axis } => self.turn(axis, 180.0),
            Action::Level => self.state.pose.level(),
            Action::Open => {
                self.builder.open(self.state.pose.position, span)?;
                self.saved.push(self.state);
            }
            Action::Close => {
                self.builder.close();
                self.state = self.saved.pop().unwrap_or(self.state);
            }
            Action::OpenPolygon => {
                self.admit(Limit::Brackets, self.outlines.len() + 1, "close each `{` with a `}`", span)?;
                self.outlines.push(Outline { corners: Vec::new(), span });
            }
            Action::Corner => self.corner()?,
            Action::ClosePolygon => self.fill(span)?,
            Action::Grow(amount) => self.scale(amount, argument(module, 1.0 / factor(amount))?, span)?,
            Action::Shrink(amount) => self.scale(amount, argument(module, factor(amount))?, span)?,
            Action::SetWidth => self.set_width(module)?,
            Action::Droop => self.state.pose.bend(DVec3::NEG_Y * argument(module, DROOP)?),
            Action::Jitter => self.jitter(argument(module, angle)?, module.key),
            Action::Color | Action::Object => self.set_brush(module)?,
            Action::Mark | Action::Tilde => self.attach(module)?,
            Action::Houdini(action) => self.act_as_houdini(action, module)?,
        }
        Ok(())
    }

    fn turn(&mut self, axis: u8, degrees: f64) {
        let is_reversed = axis != 0 && self.builder.mirrored();
        self.state.pose.turn(self.turns.about(axis, if is_reversed { -degrees } else { degrees }));
    }

    /// Turns by up to `most` degrees about an axis drawn evenly from all directions.
    fn jitter(&mut self, most: f64, key: u64) {
        let [height, round, share] = [0, 1, 2].map(|salt| chance::unit(key, salt));
        let (height, (sine, cosine)) = (2.0 * height - 1.0, libm::sincos(std::f64::consts::TAU * round));
        let (across, side) = ((1.0 - height * height).sqrt(), if self.builder.mirrored() { -1.0 } else { 1.0 });
        let axis = DVec3::new(across * cosine, side * height, side * across * sine);
        // The cube root fills the ball of turns evenly, where a plain share would crowd them at its centre.
        self.state.pose.turn(DQuat::from_axis_angle(axis, most.to_radians() * libm::cbrt(share)));
    }

    fn set_width(&mut self, module: Module) -> Result<()> {
        let State { amounts: [_, width, _], oval, .. } = &mut self.state;
        *width = argument(module, *width * factor(Amount::Width))?;
        if let Some(rest) = module.values.get(1..) {
            let sizes = [*width, argument(Module { values: rest, ..module }, *width)?].map(f64::abs);
            *width = sizes[0].max(sizes[1]);
            *oval = sizes.map(|size| if size < *width { (size / *width) as f32 } else { 1.0 });
        }
        Ok(())
    }

    fn scale(&mut self, amount: Amount, factor: f64, span: Span) -> Result<()> {
        let value = &mut self.state.amounts[amount as usize];
        *value *= factor;
        if value.is_finite() {
            return Ok(());
        }
        let name = ["length", "width", "angle"][amount as usize];
        let fault = Diagnostic::error(format!("the turtle's {name} grows infinite")).at(span);
        Err(fault.hint("use a smaller factor, or fewer iterations").into())
    }

    fn step(&mut self, length: f64, draws: bool, leaves_corner: bool, span: Span) -> Result<()> {
        // An outline that begins with a step begins where that step does.
        if leaves_corner && self.outlines.last().is_some_and(|outline| outline.corners.is_empty()) {
            self.corner()?;
        }
        let start = self.state.pose.position;
        self.state.pose.advance(length);
        if draws {
            let State { pose: Pose { position: end, rotation }, amounts: [_, width, _], brush, .. } = self.state;
            let (object, material, in_polygon) = (brush.object, self.material(), !self.outlines.is_empty());
            let section = Section { shares: self.state.oval, round: brush.round };
            self.builder
                .draw_as(section, NewSegment { start, end, rotation, width, object, material, in_polygon, span })?;
            if let Some(pull) = self.grammar.settings.tropism {
                self.state.pose.bend(pull.into());
            }
        }
        self.builder.advance(length);
        if leaves_corner {
            self.corner()?;
        }
        Ok(())
    }

    fn corner(&mut self) -> Result<()> {
        self.builder.follow_mark()?;
        let corner = (self.state.pose.position, self.builder.joint());
        if let Some(outline) = self.outlines.last_mut().filter(|outline| outline.corners.last() != Some(&corner)) {
            outline.corners.push(corner);
            let (count, span) = (outline.corners.len(), outline.span);
            self.admit(Limit::Segments, count, "use fewer iterations", span)?;
        }
        Ok(())
    }

    fn admit(&self, limit: Limit, count: usize, advice: &str, span: Span) -> Result<()> {
        Ok(self.job.limits.check(limit, count as f64, advice).map_err(|fault| fault.at(span))?)
    }

    fn fill(&mut self, span: Span) -> Result<()> {
        let unopened =
            || Diagnostic::error("this `}` closes nothing").at(span).hint("remove it, or add a `{` before it");
        let Outline { mut corners, span } = self.outlines.pop().ok_or_else(unopened)?;
        if let [(first, base), (second, _), _, .., (last, joint)] = corners[..]
            && base == joint
            && first.distance(last) <= 1e-9 * first.distance(second)
        {
            corners.pop();
        }
        let material = self.material();
        self.builder.polygon(Polygon { corners, fan: false, material, span })
    }

    fn material(&mut self) -> MaterialId {
        *self.state.material.get_or_insert_with(|| self.builder.material(self.state.brush.material))
    }

    /// Acts on `c` and `o`. Where a grammar uses the letter for a module of its own, any arguments are in order.
    fn set_brush(&mut self, module: Module) -> Result<()> {
        let is_object = module.site.action == Action::Object;
        let brush =
            if is_object { Brush::with_object } else { Brush::with_color }(self.state.brush, module, self.grammar);
        match brush {
            Ok(brush) => (self.state.brush, self.state.material) = (brush, None),
            Err(_) if self.borrows[usize::from(is_object)] => {}
            Err(fault) => return Err(fault.at(module.site.span).into()),
        }
        Ok(())
    }

    /// Places a mark or a tilde.
    fn attach(&mut self, module: Module) -> Result<()> {
        let (frame, span) = (self.state.pose.frame(), module.site.span);
        match module.site.detail.as_deref() {
            Some(Detail::Mark(mark)) => self.builder.mark(
                mark.bind(&Env::new(module.values, module.key), &self.grammar.names)?.name,
                frame,
                span,
            ),
            Some(Detail::Tilde(tilde)) => {
                self.builder.tilde(command(tilde, module, self.grammar, self.job)?, frame)?;
                if tilde.verb.surfacing == Surfacing::Spans {
                    let material = self.material();
                    self.builder.tint(material);
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

/// A module's first argument, or `default` if it has none.
#[inline]
fn argument(module: Module, default: f64) -> Result<f64> {
    match module.values.first() {
        Some(value) if value.is_nan() => {
            let fault = Diagnostic::error("the turtle needs a number here, not a colour or a name");
            Err(fault.at(module.site.span).hint("check the order of the arguments that lead here").into())
        }
        value => Ok(value.copied().unwrap_or(default)),
    }
}
