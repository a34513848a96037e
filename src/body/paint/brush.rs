//! Works out the paint at a batch of places that lie close together on a chart.

use std::cell::OnceCell;
use std::f32::consts::TAU;

use glam::{Mat3A, Vec2, Vec3, Vec3A, Vec4};

use super::Paints;
use super::charts::shares;
use super::islands::Island;
use super::layers::{Ink, Layer};
use super::patterns::Grown;
use super::scatter::Dot;
use crate::base::diag::Result;
use crate::body::Surface;
use crate::body::site::Site;
use crate::language::expr::{BATCH, Moment, SkinPoints};
use crate::language::vocabulary::Coordinate;

/// The most that `u`, `v` and `edge()` are: just under 1, so that a new stripe does not start on a tip's dome.
const LAST: f64 = 1.0 - 1e-6;

/// What a place on a skin looks like.
#[derive(Clone, Copy, Default)]
pub struct Texel {
    /// Red, green, blue and alpha.
    pub color: Vec4,
    /// Shine, glow, and the height in rest space.
    pub finish: Vec3A,
}

impl Texel {
    #[inline]
    pub fn scaled(self, factor: f32) -> Self {
        Self { color: self.color * factor, finish: self.finish * factor }
    }
}

impl std::ops::Add for Texel {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self { color: self.color + other.color, finish: self.finish + other.finish }
    }
}

/// A triangle of a chart, with all that its texels need.
pub struct Triangle {
    pub flat: [Vec2; 3],
    /// Its corners' shares in the place of the first, and how they change along the chart's two axes.
    shares: Mat3A,
    sites: [Site; 3],
    /// The top layer at each corner.
    tops: [u32; 3],
    points: Mat3A,
    normals: Mat3A,
    colors: Mat3A,
    ways: Vec3A,
    shades: Vec3A,
    /// Its material's alpha, shine and glow.
    finish: Vec3A,
}

impl Triangle {
    pub fn new(island: &Island, face: usize, corners: [usize; 3], flat: [Vec2; 3]) -> Self {
        let (material, surface) = island.looks[face];
        let sites = corners.map(|corner| island.sites[corner]);
        let columns = |[a, b, c]: [Vec3; 3]| Mat3A::from_cols(a.into(), b.into(), c.into());
        let points = columns(sites.map(|site| site.rest));
        let facet = (points.y_axis - points.x_axis).cross(points.z_axis - points.x_axis).normalize_or_zero();
        let share = |offset: Vec2| shares(flat.map(|corner| corner - flat[0]), offset);
        let first = share(Vec2::ZERO);
        Self {
            flat,
            shares: columns([share(Vec2::X) - first, share(Vec2::Y) - first, first]),
            sites,
            tops: sites.map(|site| site.layer),
            points,
            normals: columns(
                corners.map(|corner| if surface == Surface::Flat { facet.into() } else { island.normals[corner] }),
            ),
            colors: columns(corners.map(|corner| (*island.colors.get(corner).unwrap_or(&material.color)).into())),
            finish: Vec3A::new(material.alpha, material.shine, material.glow),
            shades: corners.map(|corner| island.shades.get(corner).copied().unwrap_or(0.0)).into(),
            ways: sites.map(|site| site.way).into(),
        }
    }

    /// `v`: the share of the way round a limb, or across a web.
    fn round(&self, shares: Vec3A) -> f32 {
        let [a, b, c] = &self.sites;
        if let (Some(a), Some(b), Some(c)) = (a.across, b.across, c.across) {
            // A closed web comes round from 1 to 0.
            let most = a.max(b).max(c);
            let unwrapped =
                Vec3A::from([a, b, c].map(|across| if most - across > 0.75 { across + 1.0 } else { across }));
            let across = unwrapped.dot(shares);
            return if across > 1.001 { across - 1.0 } else { across.clamp(0.0, LAST as f32) };
        }
        let around = a.around * shares.x + b.around * shares.y + c.around * shares.z;
        (libm::atan2f(around.x, around.y) / TAU + 1.0).fract()
    }

    /// How much of a layer there is at a place, where it lies over only some `corners`. Along a tube it starts and
    /// ends sharply at its tildes. Where limbs melt together it fades, as their colours do.
    fn presence(&self, paints: &Paints, layer: &Layer, corners: Vec3A, shares: Vec3A, way: f32) -> f32 {
        if self.sites[0].melts {
            return corners.dot(shares);
        }
        let latest = (0..3).max_by_key(|&corner| self.sites[corner].layer).unwrap_or(0);
        let (starts, end) = (corners[latest] > 0.0, paints.layers.all[self.sites[latest].layer as usize].start);
        f32::from(if starts { way >= layer.start as f32 } else { way < end as f32 })
    }
}

/// A place on a triangle.
struct Sample<'a> {
    triangle: &'a Triangle,
    /// Its corners' shares, and the same for the nearest place inside it.
    shares: Vec3A,
    held: Vec3A,
    way: f32,
    is_outside: bool,
}

/// Some places, as one layer's formula sees them.
#[derive(Clone, Copy)]
struct LayerInputs<'a> {
    samples: &'a [Sample<'a>],
    dots: &'a [Dot],
    /// `v` at each, once a formula has asked.
    rounds: &'a OnceCell<Vec<f32>>,
    side: f32,
    layer: &'a Layer,
    ink: &'a Ink,
    grown: &'a [Grown],
}

fn fill<T>(values: &mut [f64], from: &[T], value: impl Fn(&T) -> f32) {
    values.iter_mut().zip(from).for_each(|(slot, from)| *slot = value(from).into());
}

impl SkinPoints for LayerInputs<'_> {
    fn coordinate(&self, coordinate: Coordinate, values: &mut [f64]) {
        let Layer { to_local, scale, start, length, .. } = self.layer;
        let axis = |axes: [Coordinate; 3]| axes.iter().position(|&axis| axis == coordinate);
        if let Some(axis) = axis(Coordinate::POINT) {
            let (row, offset) = (to_local.matrix3.row(axis), to_local.translation[axis]);
            fill(values, self.dots, |dot| row.dot(dot.point) + offset);
        } else if let Some(axis) = axis(Coordinate::NORMAL) {
            let row = to_local.matrix3.row(axis) * self.side * *scale as f32;
            fill(values, self.dots, |dot| row.dot(dot.normal).clamp(-1.0, 1.0));
        } else if coordinate == Coordinate::U {
            fill(values, self.samples, |at| ((f64::from(at.way) - start) / length.max(1e-30)).clamp(0.0, LAST) as f32);
        } else if coordinate == Coordinate::Edge {
            let out = |at: &Sample| Vec3A::from(at.triangle.sites.map(|site| site.out)).dot(at.shares);
            fill(values, self.samples, |at| out(at).clamp(0.0, LAST as f32));
        } else {
            let rounds = || self.samples.iter().map(|at| at.triangle.round(at.shares)).collect();
            fill(values, self.rounds.get_or_init(rounds), |&round| round);
        }
    }

    fn pattern(&self, id: u64, covers: &[f64], values: &mut [f64]) {
        let mut levels = [0.0; BATCH];
        if let Some((call, grown)) = self.ink.patterns.iter().zip(self.grown).find(|(call, _)| call.id == id) {
            grown.at(call, self.dots, &self.layer.to_local, covers, &mut levels[..values.len()]);
        }
        fill(values, &levels, |&level| level);
    }
}

impl LayerInputs<'_> {
    /// The amount at one of its places, or what is wrong with the formula there.
    fn amount(&self, place: usize) -> Result<f64> {
        let (samples, dots) = (&self.samples[place..=place], &self.dots[place..=place]);
        let alone = LayerInputs { samples, dots, rounds: &OnceCell::new(), ..*self };
        self.ink.amount.eval(&Moment { skin: Some(&alone), ..Moment::default() })
    }
}

/// A place of a chart that is to be painted, and the texel that it counts for.
#[derive(Clone, Copy)]
pub struct Dab<'a> {
    pub triangle: &'a Triangle,
    pub place: Vec2,
    pub texel: usize,
}

/// Paints one side of a chart.
pub struct Brush<'a> {
    paints: &'a Paints,
    /// -1 on the back of a sheet.
    side: f32,
    /// The top layers at the corners of the last triangle.
    tops: [u32; 3],
    /// The layers over it from the lowest up, each with 1 for the corners that it lies over.
    layers: Vec<(usize, Vec3A)>,
    /// For each place of the batch.
    samples: Vec<Sample<'a>>,
    dots: Vec<Dot>,
    texels: Vec<Texel>,
}

impl<'a> Brush<'a> {
    pub fn new(paints: &'a Paints, is_back: bool) -> Self {
        let side = if is_back { -1.0 } else { 1.0 };
        Self {
            paints,
            side,
            tops: [0; 3],
            layers: Vec::new(),
            samples: Vec::new(),
            dots: Vec::new(),
            texels: Vec::new(),
        }
    }

    /// Adds the `share` of the paint at each dab to its texel.
    pub fn paint(&mut self, dabs: &mut [Dab<'a>], share: f32, texels: &mut [Texel]) -> Result<()> {
        if dabs.iter().any(|dab| dab.triangle.tops != dabs[0].triangle.tops) {
            dabs.sort_by_key(|dab| dab.triangle.tops);
        }
        for batch in dabs.chunk_by(|a, b| a.triangle.tops == b.triangle.tops).flat_map(|alike| alike.chunks(BATCH)) {
            self.load(batch);
            self.lay_paints()?;
            for ((dab, at), texel) in batch.iter().zip(&self.samples).zip(&self.texels) {
                let color = texel.color * Vec4::splat(1.0 - at.triangle.shades.dot(at.held)).with_w(1.0);
                texels[dab.texel] = texels[dab.texel] + Texel { color, ..*texel }.scaled(share);
            }
        }
        Ok(())
    }

    /// Starts a batch, with its bare colours. A place outside its triangle goes on in its plane, so that no seam shows.
    fn load(&mut self, batch: &[Dab<'a>]) {
        self.stack(batch[0].triangle.tops);
        self.samples.clear();
        self.dots.clear();
        self.texels.clear();
        for &Dab { triangle, place, .. } in batch {
            let free = triangle.shares * Vec3A::from((place - triangle.flat[0]).extend(1.0));
            let (least, inside) = (free.min_element(), free.max(Vec3A::ZERO));
            let held = if least < 0.0 { inside / inside.element_sum() } else { free };
            // A sliver says nothing of what lies far to its side.
            let shares = if least > -1.5 { free } else { held };
            let (normal, finish) = ((triangle.normals * shares).normalize_or(Vec3A::Y), triangle.finish);
            self.samples.push(Sample {
                triangle,
                shares,
                held,
                way: triangle.ways.dot(shares),
                is_outside: least < 0.0,
            });
            self.dots.push(Dot { point: triangle.points * free, normal });
            let color = (triangle.colors * held).extend(finish.x);
            self.texels.push(Texel { color, finish: Vec3A::new(finish.y, finish.z, 0.0) });
        }
    }

    fn stack(&mut self, tops: [u32; 3]) {
        if std::mem::replace(&mut self.tops, tops) == tops {
            return;
        }
        self.layers.clear();
        for (corner, top) in tops.into_iter().enumerate() {
            for (layer, ..) in self.paints.layers.stack(top as usize) {
                let place = self.layers.binary_search_by_key(&layer, |known| known.0).unwrap_or_else(|place| {
                    self.layers.insert(place, (layer, Vec3A::ZERO));
                    place
                });
                self.layers[place].1[corner] = 1.0;
            }
        }
    }

    fn lay_paints(&mut self) -> Result<()> {
        let Self { paints, side, layers, samples, dots, texels, .. } = self;
        let (rounds, mut amounts) = (&OnceCell::new(), [0.0; BATCH]);
        for &(index, corners) in &*layers {
            let (layer, is_whole) = (&paints.layers.all[index], corners == Vec3A::ONE);
            let Some(ink) = &layer.ink else { continue };
            let probe = LayerInputs { samples, dots, rounds, side: *side, layer, ink, grown: &paints.grown[index] };
            ink.amount.eval_batch(&probe, &mut amounts[..samples.len()]);

            let given = |part: Option<f32>| f32::from(part.is_some());
            let color = ink.color.with_w(ink.alpha.unwrap_or(0.0));
            let finish = Vec3A::new(ink.shine.unwrap_or(0.0), ink.glow.unwrap_or(0.0), 0.0);
            let tints = Vec4::splat(ink.color.w).with_w(given(ink.alpha));
            let (covers, bump) = (Vec3A::new(given(ink.shine), given(ink.glow), 0.0), Vec3A::Z * ink.bump);
            for (place, (at, texel)) in samples.iter().zip(&mut *texels).enumerate() {
                let presence =
                    if is_whole { 1.0 } else { at.triangle.presence(paints, layer, corners, at.held, at.way) };
                let amount = match amounts[place] {
                    amount if !amount.is_nan() => amount,
                    // The formula need only hold on the skin itself.
                    _ if at.is_outside || presence < 1.0 => probe.amount(place).unwrap_or(0.0),
                    _ => probe.amount(place)?,
                };
                let amount = (amount as f32).clamp(0.0, 1.0) * presence;
                texel.color += (color - texel.color) * tints * amount;
                texel.finish += ((finish - texel.finish) * covers + bump) * amount;
            }
        }
        Ok(())
    }
}
