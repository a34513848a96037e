//! Breeding: the relatives of a creature, drawn from the ranges of its `let`s and from its seed.
//!
//! ```
//! use undula::vary::{Distance, Family};
//! use undula::{Job, Options};
//!
//! let grammar = "let arms = 5 in 3..12 \n axiom: Star \n Star : for i in 1..arms => [ +(360 * i / arms) F ]";
//! let (options, job) = (Options::default(), Job::default());
//! let mut family = Family::new("star.lsys", grammar.as_bytes(), &options, Distance::Far, 1, &job)?;
//! let (relative, _scene) = family.next(&job)?.expect("there are nine other stars");
//! assert!(relative.defines[0].1 != 5.0 && relative.defines[0].1.fract() == 0.0);
//! # Ok::<(), undula::Error>(())
//! ```

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::base::diag::{Diagnostic, Result};
use crate::base::encoding::{self, UTF_8};
use crate::language::expr::chance;
use crate::language::grammar::Outline;
use crate::language::legacy;
use crate::language::lsys::outline;
use crate::language::rig::{Rig, Segment};
use crate::output::render::{self, Shot};
use crate::{Form, Job, Model, Options, Scene};

/// How far a near relative's value may be from its parent's, as a share of the range.
const NEAR: f64 = 0.25;

/// The share of near relatives that have a seed of their own, which may change a creature as much as any `let`.
const RESEEDED: f64 = 0.25;

/// New seeds are below this, so that they are short to write.
const SEEDS: u64 = 100_000;

/// The stops, at least, on the range of a `let` that is not whole. The studio's sliders have as many.
const STOPS: f64 = 50.0;

/// The draws in a row that may repeat earlier ones before the ranges count as used up, and those after which near
/// relatives reach twice as far.
const MOST_REPEATS: u32 = 400;
const WIDENING: f64 = 20.0;

/// The relatives in a row that may fail to build.
const MOST_FAILURES: usize = 20;

/// How much relatives differ from their parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distance {
    /// Each value is within a quarter of its range, unless that leaves too few. Most keep the seed.
    Near,
    /// Each value is anywhere in its range, and the seed is new.
    Far,
}

/// How one relative differs from its parent.
#[derive(Clone, Debug, PartialEq)]
pub struct Relative {
    /// The `let`s that have other values.
    pub defines: Vec<(String, f64)>,
    /// Its seed, if that is another.
    pub seed: Option<u64>,
}

impl Relative {
    /// The options that build it, given those of its parent.
    pub fn options(&self, parent: &Options) -> Options {
        let kept = parent.defines.iter().filter(|(name, _)| self.defines.iter().all(|(own, _)| own != name));
        let defines = kept.chain(&self.defines).cloned().collect();
        Options { defines, seed: self.seed.or(parent.seed), ..parent.clone() }
    }
}

/// A `let` that varies.
struct Gene {
    name: String,
    value: f64,
    range: (f64, f64),
    /// The places after the point. With none it is a whole number.
    decimals: usize,
    /// Where its value is written.
    written: Range<usize>,
}

impl Gene {
    /// A value within the share `reach` of the range from the parent's. `draw` is from 0 to 1.
    fn draw(&self, reach: f64, draw: f64) -> f64 {
        let (low, high) = self.range;
        // Each whole number has an equal stretch that rounds to it, and a neighbour is always within reach.
        let (pad, least) = if self.decimals == 0 { (0.5, 0.75) } else { (0.0, 0.0) };
        let (middle, reach) = (self.value.clamp(low, high), (reach * (high - low + 2.0 * pad)).max(least));
        let (from, to) = ((middle - reach).max(low - pad), (middle + reach).min(high + pad));
        let rounded: f64 = format!("{:.*}", self.decimals, from + draw * (to - from)).parse().unwrap_or(middle);
        // Adding 0 leaves no -0.
        rounded.clamp(low, high) + 0.0
    }
}

/// What a creature's seed decides.
#[derive(Clone, Copy, PartialEq)]
enum Chance {
    Nothing,
    /// Perhaps its motion, its paint or its ground, which does not make it another creature.
    Details,
    Creature,
}

/// The relatives of one creature, each different. The same parent, distance and seed give the same ones.
pub struct Family<'a> {
    name: &'a str,
    bytes: &'a [u8],
    options: &'a Options,
    distance: Distance,
    genes: Vec<Gene>,
    chance: Chance,
    /// The text, and where its seed is written. An old format has neither.
    text: Option<(String, Option<Range<usize>>)>,
    /// The state of the draws.
    key: u64,
    seen: FxHashSet<Vec<u64>>,
    drawn: usize,
}

/// Whether an expression reads no name, so that a number can take its place and nothing is lost.
fn is_literal(expression: &str) -> bool {
    expression.parse::<f64>().is_ok() || !expression.contains(char::is_alphabetic)
}

fn is_same_body(a: &Rig, b: &Rig) -> bool {
    let shape = |step: &Segment| (step.start, step.end, step.width, step.section, step.object, step.material);
    a.segments.iter().map(shape).eq(b.segments.iter().map(shape))
        && a.polygons.iter().map(|it| &it.corners).eq(b.polygons.iter().map(|it| &it.corners))
        && a.materials == b.materials
}

impl<'a> Family<'a> {
    /// The family of the grammar file `name` under `options`. It is an error if there is nothing to vary.
    ///
    /// A `let` varies if it has a range, its value is no formula of other names, and no `clip:` line sets it. It stays
    /// whole if its value and its range are, and its value is written without a point.
    pub fn new(
        name: &'a str,
        bytes: &'a [u8],
        options: &'a Options,
        distance: Distance,
        seed: u64,
        job: &Job,
    ) -> Result<Self> {
        let parent = Model::read(name, bytes, options, job)?;
        let setting = &parent.drawing.rig.setting;
        let is_legacy = legacy::is_legacy(name, bytes, job)?;
        let Outline { lets, seed: written, .. } =
            if is_legacy { Outline::default() } else { outline(name, bytes, &options.choices(), job)? };
        let text = encoding::decode(bytes, UTF_8).into_owned();
        let is_clipped = |name: &str| setting.clips.iter().any(|clip| clip.lets.iter().any(|set| **set == *name));
        let genes = lets.into_iter().filter(|it| !is_clipped(&it.name)).filter_map(|it| {
            let (written, (low, high)) = (it.span.range(), it.range?);
            let is_whole =
                [it.value, low, high].iter().all(|it| it.fract() == 0.0) && !text[written.clone()].contains('.');
            let decimals = if is_whole { 0.0 } else { libm::log10(STOPS / (high - low)).ceil().clamp(1.0, 17.0) };
            let varies = low < high && (high - low).is_finite() && is_literal(&text[written.clone()]);
            varies.then_some(Gene {
                name: it.name,
                value: it.value,
                range: (low, high),
                decimals: decimals as usize,
                written,
            })
        });
        let genes: Vec<Gene> = genes.collect();
        let values: Vec<u64> = genes.iter().map(|gene| gene.value.to_bits()).collect();
        let key = values.iter().copied().chain([setting.seed]).fold(seed, chance::mix);
        let written = written.map(|written| written.span.range());
        let is_free = written.clone().is_none_or(|written| is_literal(&text[written]));

        let text = (!is_legacy).then_some((text, written));
        let seen = [values].into_iter().collect();
        let mut family =
            Self { name, bytes, options, distance, genes, chance: Chance::Nothing, text, key, seen, drawn: 0 };
        if is_free {
            family.chance = job.quietly(|| family.chance_of(&parent, job), |_| false);
        }
        job.proceed()?;
        if family.genes.is_empty() && family.chance == Chance::Nothing {
            let fault = Diagnostic::error("this creature has nothing to vary: no `let` with a range, and no chance");
            return Err(fault.hint("give a number a range, as in `let arms = 8 in 3..12`").into());
        }
        Ok(family)
    }

    /// Tries a few other seeds, since one may make the same few choices as the parent's.
    fn chance_of(&self, parent: &Model, job: &Job) -> Chance {
        const TRIES: u64 = 6;
        let rig = &parent.drawing.rig;
        let reseeded = |salt| {
            let seed = Some(chance::mix(self.key, salt) % SEEDS);
            Model::read(self.name, self.bytes, &Options { seed, ..self.options.clone() }, job)
        };
        let picture = |model: &Model| {
            render::png(&model.scene(Form::default(), job)?, &Shot { size: [96, 72], at: 1.0, ..Shot::default() }, job)
        };
        if (0..TRIES).any(|salt| !reseeded(salt).is_ok_and(|other| is_same_body(rig, &other.drawing.rig))) {
            Chance::Creature
        } else if rig.tildes.is_empty() && rig.setting.ground.is_none() {
            Chance::Nothing
        } else if !self.genes.is_empty() {
            Chance::Details
        } else if picture(parent) == reseeded(0).and_then(|other| picture(&other)) {
            Chance::Nothing
        } else {
            Chance::Creature
        }
    }

    /// The next relative that builds, with its scene, or none if the ranges are used up. One that fails is drawn again,
    /// and it is an error only if the first twenty all do.
    pub fn next(&mut self, job: &Job) -> Result<Option<(Relative, Scene)>> {
        let (is_first, mut failure) = (self.drawn == 0, None);
        for _ in 0..MOST_FAILURES {
            let Some(relative) = self.draw() else { break };
            match job.quietly(|| self.build(&relative, job), |_| false) {
                Ok(scene) => return Ok(Some((relative, scene))),
                Err(error) => failure = Some(error),
            }
            job.proceed()?;
        }
        failure.filter(|_| is_first).map_or(Ok(None), Err)
    }

    fn build(&self, relative: &Relative, job: &Job) -> Result<Scene> {
        let options = relative.options(self.options);
        // One `let` may be an end of another's range.
        let lets = if self.genes.is_empty() {
            Vec::new()
        } else {
            outline(self.name, self.bytes, &options.choices(), job)?.lets
        };
        for it in lets.iter().filter(|it| self.genes.iter().any(|gene| gene.name == it.name)) {
            if it.range.is_some_and(|(low, high)| !(low..=high).contains(&it.value)) {
                return Err(Diagnostic::error(format!("`{}` leaves its range", it.name)).at(it.span).into());
            }
        }
        Model::read(self.name, self.bytes, &options, job)?.scene(Form::default(), job)
    }

    /// How many have been drawn, with those that failed.
    pub fn drawn(&self) -> usize {
        self.drawn
    }

    /// Goes on from where another family of the same parent had [`drawn`](Self::drawn) `count`, and builds nothing.
    pub fn resume(&mut self, count: usize) {
        while self.drawn < count && self.draw().is_some() {}
    }

    fn unit(&mut self) -> f64 {
        self.key = chance::mix(self.key, 0);
        chance::unit(self.key, 1)
    }

    /// A relative that has not been drawn before.
    fn draw(&mut self) -> Option<Relative> {
        for repeats in 0..MOST_REPEATS {
            let is_far = self.distance == Distance::Far;
            let reach = if is_far { 1.0 } else { NEAR * (1.0 + f64::from(repeats) / WIDENING) };
            let draws: Vec<f64> = (0..self.genes.len()).map(|_| self.unit()).collect();
            let values: Vec<f64> = self.genes.iter().zip(draws).map(|(gene, draw)| gene.draw(reach, draw)).collect();
            let is_reseeded = self.chance != Chance::Nothing && (is_far || self.unit() < RESEEDED);
            let seed = is_reseeded.then(|| (self.unit() * SEEDS as f64) as u64);
            let identity =
                values.iter().map(|value| value.to_bits()).chain(seed.filter(|_| self.chance == Chance::Creature));
            if self.seen.insert(identity.collect()) {
                self.drawn += 1;
                let changed = self.genes.iter().zip(values).filter(|(gene, value)| gene.value != *value);
                return Some(Relative {
                    defines: changed.map(|(gene, value)| (gene.name.clone(), value)).collect(),
                    seed,
                });
            }
        }
        None
    }

    /// The replacements, in order, that make the parent's text the `relative`'s and leave all else in it alone. They
    /// count its bytes after any byte-order mark. An Lparser or Fractint file has no place for them.
    pub fn edits(&self, relative: &Relative) -> Option<Vec<(Range<usize>, String)>> {
        let (text, written_seed) = self.text.as_ref()?;
        let value = |gene: &Gene| {
            let &(_, value) = relative.defines.iter().find(|(name, _)| *name == gene.name)?;
            // The point keeps it from counting as whole from now on.
            let point = if gene.decimals > 0 && value.fract() == 0.0 { ".0" } else { "" };
            Some((gene.written.clone(), format!("{value}{point}")))
        };
        let seed = |seed: u64| match written_seed {
            Some(written) => (written.clone(), seed.to_string()),
            None => {
                let end = if text.contains("\r\n") { "\r\n" } else { "\n" };
                (text.len()..text.len(), format!("{}seed: {seed}{end}", if text.ends_with('\n') { "" } else { end }))
            }
        };
        let mut edits: Vec<_> = self.genes.iter().filter_map(value).chain(relative.seed.map(seed)).collect();
        edits.sort_by_key(|(range, _)| range.start);
        Some(edits)
    }
}
