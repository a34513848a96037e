//! Steps in a row as one smooth solid: rounded corners, widths on a curve, and a dome at each end.

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec2, DVec3};

use super::ring::Ring;
use super::row::{Row, Step, bracket};
use super::weights::Binding;
use crate::body::rings::{SAME_SHADE, dome_height, dome_radius, roll};
use crate::language::rig::Color;

/// No radius is less than this share of the chain's widest, so that a point is a small dome.
const FINEST: f64 = 0.005;
/// No section is flatter than this, so that it has an inside.
const FLATTEST: f64 = 0.02;
/// Colours that are not the [same shade](SAME_SHADE) meet within this many radii on either side of their joint.
const COLOR_EDGE: f64 = 0.12;
/// The share by which a radius may change to make the outline smoother.
const SMOOTHING: f64 = 0.04;
/// The spans between the rings of a dome.
const DOME_SPANS: usize = 8;

/// Where a step starts.
struct Corner {
    at: f64,
    /// How far to either side the corner is rounded.
    reach: f64,
    /// Carried along with no twist.
    frame: DQuat,
    /// Radians of roll from that frame to the section's.
    twist: f64,
}

/// The radii at a distance along the chain, and their slopes.
struct Width {
    at: f64,
    radii: DVec2,
    slope: DVec2,
}

/// Part of an ellipsoid, which goes on at the slope that the chain ends with.
#[derive(Clone, Copy, Default)]
struct Dome {
    height: f64,
    /// The latitude at which it starts, in radians.
    latitude: f64,
    /// About the length of its outline.
    arc: f64,
}

pub struct Chain {
    pub row: Row,
    /// From dome to dome. A ball is two domes alone.
    pub length: f64,
    /// From pole to pole, close enough to stand for the surface.
    pub rings: Vec<Ring>,
    pub binding: Binding,
    /// Where rings must stand to keep a change of colour or finish sharp.
    pub edges: Vec<f64>,
    corners: Vec<Corner>,
    widths: Vec<Width>,
    colors: Vec<(f64, Color)>,
    domes: [Dome; 2],
}

impl Chain {
    /// The line through the middle of `row`, with no surface: enough for a rib.
    pub fn line(row: Row) -> Self {
        let corners = corners(&row.steps);
        let length = if row.is_ball { 0.0 } else { row.steps.iter().map(Step::length).sum() };
        let binding = Binding::new(&row.steps);
        let (rings, edges, widths, colors, domes) = Default::default();
        Self { row, length, rings, binding, edges, corners, widths, colors, domes }
    }

    pub fn solid(row: Row) -> Self {
        let mut chain = Self::line(row);
        chain.widths = chain.widths();
        chain.domes = [chain.dome(&chain.widths[0], 1.0), chain.dome(&chain.widths[chain.widths.len() - 1], -1.0)];
        chain.shade();
        chain.rings = chain.sample();
        chain
    }

    /// The distances of its two poles.
    pub fn poles(&self) -> [f64; 2] {
        [-self.domes[0].arc, self.length + self.domes[1].arc]
    }

    fn index(&self, at: f64) -> usize {
        self.corners.partition_point(|corner| corner.at <= at).saturating_sub(1)
    }

    pub fn step(&self, at: f64) -> &Step {
        &self.row.steps[self.index(at)]
    }

    pub fn color(&self, at: f64) -> Color {
        let (from, to, share) = bracket(&self.colors, at, |color| color.0);
        glam::Vec3::from(from.1).lerp(to.1.into(), share as f32).to_array()
    }

    /// The point of its middle line, and the way that this goes there.
    pub fn course(&self, at: f64) -> (DVec3, DVec3) {
        let (index, steps) = (self.index(at), &self.row.steps);
        if self.row.is_ball {
            return (steps[0].start.midpoint(steps[0].end), steps[0].heading());
        }
        for joint in index.max(1)..steps.len().min(index + 2) {
            let Corner { at: middle, reach, .. } = self.corners[joint];
            if (at - middle).abs() < reach {
                let (before, after) = (steps[joint - 1].heading(), steps[joint].heading());
                let share = 0.5 + 0.5 * (at - middle) / reach;
                let offset = after * share * share - before * (1.0 - share) * (1.0 - share);
                return (steps[joint].start + offset * reach, before.lerp(after, share).normalize_or(after));
            }
        }
        (steps[index].start + steps[index].heading() * (at - self.corners[index].at), steps[index].heading())
    }

    pub fn ring(&self, at: f64) -> Ring {
        let inner = at.clamp(0.0, self.length);
        let (index, (center, heading)) = (self.index(inner), self.course(inner));
        let (from, to, share) = bracket(&self.corners, inner, |corner| corner.at);
        let twist = from.twist + crate::base::space::ease(share) * (to.twist - from.twist);
        let frame =
            DQuat::from_rotation_arc(from.frame * DVec3::Y, heading) * from.frame * DQuat::from_rotation_y(twist);
        let [own, next] = [index, (index + 1).min(self.corners.len() - 1)].map(|index| self.row.steps[index].round);
        let (axes, radii) = ([frame * DVec3::X, frame * DVec3::Z], self.radii(inner));
        let mut ring = Ring { center, axes, radii, round: own + share * (next - own), thin: radii.min_element(), at };
        if at != inner || self.row.is_ball {
            let Dome { height, latitude, arc } = self.domes[usize::from(at > inner)];
            let share = ((at - inner).abs() / arc).min(1.0);
            let ((rise, width), (base, full)) =
                (libm::sincos(latitude + share * (FRAC_PI_2 - latitude)), libm::sincos(latitude));
            ring.center += heading * (height * (rise - base) / (1.0 - base)).copysign(at - inner);
            ring.radii *= (width / full).max(1e-6);
            ring.thin *= (width / full).clamp(0.5, 1.0);
        }
        if self.length < ring.thin {
            ring.thin = ring.thin.min(0.5 * (self.length + self.domes[0].height + self.domes[1].height));
        }
        ring
    }

    fn radii(&self, at: f64) -> DVec2 {
        let (from, to, t) = bracket(&self.widths, at, |width| width.at);
        let slopes = (from.slope * (1.0 - t) - to.slope * t) * (to.at - from.at);
        (from.radii.lerp(to.radii, t * t * (3.0 - 2.0 * t)) + slopes * t * (1.0 - t))
            .max(0.9 * from.radii.min(to.radii))
    }

    /// A cubic through the widths that never overshoots them, as Fritsch and Butland's does.
    fn widths(&self) -> Vec<Width> {
        let steps = &self.row.steps;
        let widest = steps.iter().map(|step| step.radii).chain(self.row.end).fold(DVec2::ZERO, DVec2::max);
        let width = |at: f64, radii: DVec2| {
            let least = (FINEST * widest.max_element()).max(FLATTEST * radii.max_element());
            Width { at, radii: radii.max(DVec2::splat(least)), slope: DVec2::ZERO }
        };
        let mut widths: Vec<_> = self.corners.iter().zip(steps).map(|(at, step)| width(at.at, step.radii)).collect();
        let last = &steps[steps.len() - 1];
        match (self.row.end, &steps[..]) {
            _ if self.row.is_ball => {}
            // A short last step of one width would stand out as a nipple, so the last few widths spread over it.
            (None, [.., _, before, _]) if last.length() < 2.0 * before.radii.max_element() => {
                let spread = (steps.len() - 1).min(4);
                for (back, width) in widths.iter_mut().rev().take(spread).enumerate() {
                    width.at += last.length() * (spread - back) as f64 / spread as f64;
                }
            }
            (end, _) => widths.push(width(self.length, end.unwrap_or(last.radii))),
        }
        let secant = |pair: &[Width]| (pair[1].radii - pair[0].radii) / (pair[1].at - pair[0].at);
        let secants: Vec<DVec2> = widths.windows(2).map(secant).collect();
        for (index, width) in widths.iter_mut().enumerate().filter(|_| !secants.is_empty()) {
            let (a, b) = (secants[index.saturating_sub(1)], secants[index.min(secants.len() - 1)]);
            width.slope = DVec2::select((a * b).cmpgt(DVec2::ZERO), 2.0 * a * b / (a + b), DVec2::ZERO);
        }
        // Close widths lie on a cubic B-spline instead, if that is all but the same: it leaves no flat band at a peak.
        for (index, pair) in secants.windows(2).enumerate() {
            let [before, after] = [index, index + 1].map(|from| widths[from + 1].at - widths[from].at);
            let (width, span) = (&mut widths[index + 1], before + after);
            let change = (pair[1] - pair[0]) * before * after / (3.0 * span);
            if span < 2.0 * width.radii.max_element() && change.abs().cmplt(SMOOTHING * width.radii).all() {
                (width.radii, width.slope) = (width.radii + change, (pair[0] * after + pair[1] * before) / span);
            }
        }
        widths
    }

    /// The dome on `width`. The chain lies `inward` of it: 1 at its start, and -1 at its end.
    fn dome(&self, width: &Width, inward: f64) -> Dome {
        let radius = dome_radius(width.radii);
        let slope = inward * radius * 0.5 * (width.slope / width.radii).element_sum();
        let height = match self.row.is_ball {
            true => self.row.steps[0].length() / 2.0,
            false => dome_height(radius, slope.max(0.0), self.length),
        };
        let rise = height / radius;
        let squash = rise / (1.0 - 2.0 * rise * slope).max(1e-12).sqrt();
        Dome { height, latitude: libm::atan(squash * slope), arc: 1.1 * libm::hypot(height, radius) }
    }

    fn shade(&mut self) {
        let steps = &self.row.steps;
        if self.row.is_ball {
            self.colors = self.poles().into_iter().zip(steps[0].shades).collect();
            return;
        }
        self.colors.push((0.0, steps[0].shades[0]));
        for (pair, corner) in steps.windows(2).zip(&self.corners[1..]) {
            let (before, after) = (pair[0].shades[1], pair[1].shades[0]);
            if glam::Vec3::from(before).distance(after.into()) > SAME_SHADE {
                let room = 0.25 * pair[0].length().min(pair[1].length());
                let half = room.min(COLOR_EDGE * self.radii(corner.at).max_element());
                self.colors.extend([(corner.at - half, before), (corner.at + half, after)]);
                self.edges.extend([corner.at - half, corner.at + half]);
            } else {
                self.colors.push((corner.at, after));
                let differs = super::finish(&pair[0].material) != super::finish(&pair[1].material);
                self.edges.extend(differs.then_some(corner.at));
            }
        }
        self.colors.push((self.length, steps[steps.len() - 1].shades[1]));
    }

    fn sample(&self) -> Vec<Ring> {
        let [start, end] = self.poles();
        let evenly = |from: f64, to: f64, spans: usize| {
            (1..=spans).map(move |span| to + (from - to) * (spans - span) as f64 / spans as f64)
        };
        let mut places: Vec<f64> = evenly(start, 0.0, DOME_SPANS).collect();
        for (step, corner) in self.row.steps.iter().zip(&self.corners).filter(|_| !self.row.is_ball) {
            let spans = (step.length() / (0.7 * self.radii(corner.at).max_element())).ceil().clamp(1.0, 24.0);
            places.extend(evenly(corner.at, corner.at + step.length(), spans as usize));
        }
        places.extend(evenly(self.length, end, DOME_SPANS));
        let mut rings = vec![self.ring(start)];
        places.into_iter().for_each(|at| self.refine(&mut rings, self.ring(at), 4));
        rings
    }

    /// Adds `last`, after as many rings as the surface needs on its way there.
    fn refine(&self, rings: &mut Vec<Ring>, last: Ring, depth: u32) {
        /// The most that the surface bows between two rings, in radii.
        const BOW: f64 = 0.008;
        let first = rings[rings.len() - 1];
        let middle = self.ring(first.at.midpoint(last.at));
        let bows = |spoke: DVec2| {
            let (from, to) = (first.point(spoke), last.point(spoke));
            let bow = (middle.point(spoke) - from).reject_from_normalized((to - from).normalize_or_zero());
            bow.length() > BOW * middle.wide()
        };
        if depth > 0 && DVec2::AXES.into_iter().any(|spoke| bows(spoke) || bows(-spoke)) {
            self.refine(rings, middle, depth - 1);
            self.refine(rings, last, depth - 1);
        } else {
            rings.push(last);
        }
    }
}

/// The radius of the bend that a corner between two steps has room for, and how far along them it is rounded.
pub fn rounding(before: &Step, after: &Step) -> (f64, f64) {
    let sine = (0.5 - 0.5 * before.heading().dot(after.heading())).clamp(1e-12, 1.0 - 1e-12).sqrt();
    let (radius, per_reach) = (after.radii.max_element(), (1.0 - sine * sine) / sine);
    // A gentle corner is cut by at most 0.4 radii, and a sharp one by as much as keeps its inside from folding.
    // A fold is rounded by closing it again, and would come out blunt if it were cut as well.
    let cut = if before.refold == after.refold { 0.8 } else { 0.3 };
    let reach = (cut * radius / sine).max(1.1 * radius / per_reach).min(0.5 * before.length().min(after.length()));
    (reach * per_reach, reach)
}

fn corners(steps: &[Step]) -> Vec<Corner> {
    let (mut at, mut frame, mut twist) = (0.0, DQuat::IDENTITY, None::<f64>);
    let mut corners: Vec<Corner> = Vec::with_capacity(steps.len());
    for (index, step) in steps.iter().enumerate() {
        frame = (DQuat::from_rotation_arc(frame * DVec3::Y, step.heading()) * frame).normalize();
        // A circle does not twist with a roll.
        if index == 0 || step.radii.x != step.radii.y || step.round != 2.0 {
            twist = Some(roll(frame, step.right, twist));
        }
        let reach = if index == 0 { 0.0 } else { rounding(&steps[index - 1], step).1 };
        corners.push(Corner { at, reach, frame, twist: twist.unwrap_or(0.0) });
        at += step.length();
    }
    corners
}
