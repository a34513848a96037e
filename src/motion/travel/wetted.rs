//! A swimmer as thin water meets it: small elements with mass, added mass and drag. Water has a density of 1.

use std::f64::consts::{FRAC_PI_4, PI};

use glam::DVec3;

use super::hull::radii;
use super::shape::Posture;
use crate::base::diag::Result;
use crate::base::space::Bounds;
use crate::language::rig::{JointId, Object, Rig, Segment, SegmentId, Web};
use crate::motion::Site;
use crate::motion::mover::extent_of;

/// The drag on skin for each unit of its area. It is a small fish's, with the form drag of a streamlined body.
const FRICTION: f64 = 0.015;
/// A sphere's drag for each unit of its frontal area. A longer ball's falls with the square of its fineness.
const SPHERE: f64 = 0.4;
/// The share of an endless wing's lift that a flat limb has. It is Helmbold's, at an aspect ratio of 3.
const WING: f64 = 0.5;
/// The longest piece of a step, as a share of the body, and the pieces along a rib.
const PIECE: f64 = 1.0 / 12.0;
const RIB_PIECES: usize = 6;
/// The nozzle of a solid that shrinks, against its volume to the power of 2/3. It is half of a ball's section.
const NOZZLE: f64 = 0.6;
/// The share of its volume below which a change is rounding.
const STEADY: f64 = 1e-6;

/// One way in which an element pushes water aside.
#[derive(Clone, Copy, Default)]
pub struct Face {
    /// A unit vector, or zero.
    pub normal: DVec3,
    pub area: f64,
    /// The mass of the water that moves with it along its normal.
    pub added: f64,
    /// The added mass that it leaves in the wake, for each unit of its way.
    pub shed: f64,
}

#[derive(Clone, Copy, Default)]
pub struct Element {
    pub place: DVec3,
    /// The way from its root to its tip, as a unit vector.
    pub outward: DVec3,
    pub mass: f64,
    /// Its drag coefficient times its area, whichever way it moves.
    pub friction: f64,
    pub faces: [Face; 2],
}

/// Water that a body holds, and can squeeze out.
#[derive(Clone, Copy)]
pub struct Chamber {
    pub volume: f64,
    /// The area through which it leaves.
    pub opening: f64,
    /// For a bell, the way from the middle of its rim to its crown.
    pub axis: DVec3,
}

/// A web or a polygon.
struct Sheet {
    points: Vec<(DVec3, JointId)>,
    /// The first two corners of each are nearer the root.
    panels: Vec<[usize; 4]>,
    /// For a closed web, the points at which its ribs end.
    rim: Vec<usize>,
}

/// All that is drawn below a `swim`.
pub struct Wetted<'a> {
    steps: &'a [Segment],
    /// For each step, the one that it follows and the one that follows it.
    neighbours: Vec<[Option<usize>; 2]>,
    sheets: Vec<Sheet>,
    longest: f64,
    /// The posture by which it is settled what sheds how much.
    usual: Posture,
}

impl Sheet {
    fn of_web(rig: &Rig, web: &Web) -> Self {
        let tilde = &rig.tildes[web.tilde];
        let point = |rib: &[SegmentId], piece: usize| {
            let steps = || rib.iter().map(|&id| &rig.segments[id]);
            let share = tilde.number("reach") * piece as f64 / RIB_PIECES as f64;
            let mut left = share * steps().map(Segment::length).sum::<f64>();
            let mut found = &rig.segments[rib[0]];
            for next in steps().skip(1) {
                if left <= found.length() {
                    break;
                }
                (left, found) = (left - found.length(), next);
            }
            (found.start.lerp(found.end, left / found.length()), found.joint)
        };
        let (ribs, is_closed) = (web.ribs.len(), tilde.number("closed") > 0.0);
        let index = |rib: usize, piece: usize| rib % ribs * (RIB_PIECES + 1) + piece;
        let panel = |rib, at| [index(rib, at), index(rib + 1, at), index(rib + 1, at + 1), index(rib, at + 1)];
        Self {
            points: web.ribs.iter().flat_map(|rib| (0..=RIB_PIECES).map(|piece| point(rib, piece))).collect(),
            panels: (0..ribs - usize::from(!is_closed))
                .flat_map(|rib| (0..RIB_PIECES).map(move |at| panel(rib, at)))
                .collect(),
            rim: (0..ribs).filter(|_| is_closed).map(|rib| index(rib, RIB_PIECES)).collect(),
        }
    }

    fn posed(&self, posture: &Posture) -> Vec<DVec3> {
        self.points.iter().map(|&(point, joint)| posture.carrier(joint).transform_point3(point)).collect()
    }

    /// Each panel's middle, its area along its normal, and the way to its edge.
    fn panels<'a>(&'a self, points: &'a [DVec3]) -> impl Iterator<Item = [DVec3; 3]> + 'a {
        self.panels.iter().map(|corners| {
            let [a, b, c, d] = corners.map(|corner| points[corner]);
            [(a + b + c + d) / 4.0, (c - a).cross(d - b) / 2.0, (c + d - a - b).normalize_or_zero()]
        })
    }

    /// A fin sheds as a wing of its aspect ratio does, by Helmbold's formula, which for a slender one is Lighthill's.
    /// That is shared out by the square of the way back, which centres it on the three-quarter chord.
    fn add_elements(&self, usual: &[DVec3], points: &[DVec3], ahead: DVec3, elements: &mut Vec<Element>) {
        let area: f64 = self.panels(usual).map(|panel| panel[1].length()).sum();
        if area == 0.0 {
            return;
        }
        let span = Bounds::of(usual.iter().map(|point| point.reject_from_normalized(ahead))).diagonal();
        let lift =
            if self.rim.is_empty() { PI * span * span / (2.0 + libm::hypot(span * span / area, 2.0)) } else { 0.0 };
        let front = usual.iter().map(|point| point.dot(ahead)).fold(f64::MIN, f64::max);
        let weight = |[place, area, _]: [DVec3; 3]| area.length() * (front - place.dot(ahead)).powi(2);
        let total = self.panels(usual).map(weight).sum::<f64>().max(f64::MIN_POSITIVE);
        let width = area / Bounds::of(usual.iter().copied()).diagonal();
        elements.extend(self.panels(points).zip(self.panels(usual)).map(|([place, area, outward], usual)| {
            let (normal, area) = (area.normalize_or_zero(), area.length());
            let edgewise = usual[1].normalize_or(ahead).cross(ahead).length_squared();
            let face =
                Face { normal, area, added: FRAC_PI_4 * width * area, shed: edgewise * lift * weight(usual) / total };
            Element { place, outward, mass: 0.0, friction: 2.0 * FRICTION * area, faces: [face, Face::default()] }
        }));
    }

    fn bell(&self, posture: &Posture) -> Chamber {
        let points = self.posed(posture);
        let mean = |back: usize| self.rim.iter().map(|end| points[end - back]).sum::<DVec3>() / self.rim.len() as f64;
        let (mouth, crown) = (mean(0), mean(RIB_PIECES));
        let volume: f64 = self.panels(&points).map(|[place, area, _]| (place - mouth).dot(area) / 3.0).sum();
        let opening = self.panels(&points).map(|panel| panel[1]).sum::<DVec3>().length();
        Chamber { volume: volume.abs(), opening, axis: (crown - mouth).normalize_or_zero() }
    }
}

/// The share of its cylinder that a step fills.
fn fullness(step: &Segment) -> f64 {
    if step.object == Object::Ball { 2.0 / 3.0 } else { 1.0 }
}

/// A step's volume in a posture.
fn volume(step: &Segment, posture: &Posture) -> f64 {
    let swell = posture.carrier(step.joint).matrix3.determinant().abs();
    step.volume() * swell
}

impl<'a> Wetted<'a> {
    pub fn new(site: &Site<'a>, usual: Posture) -> Result<Self> {
        let (rig, first) = (site.rig, site.rig.first_step(site.id).index());
        let steps = rig.segments_below(site.id);
        let mut neighbours = vec![[None; 2]; steps.len()];
        for (index, step) in steps.iter().enumerate() {
            if let Some(before) = step.follows.and_then(|before| before.index().checked_sub(first)) {
                (neighbours[index][0], neighbours[before][1]) = (Some(before), Some(index));
            }
        }
        let is_own = |joint: JointId| usual.find(joint).is_some();
        let webs = &rig.anatomy.webs;
        let webs = webs.iter().filter(|web| web.ribs.len() > 1 && is_own(rig.tildes[web.tilde].hub));
        let polygons = rig.polygons.iter().filter(|polygon| polygon.corners.iter().all(|corner| is_own(corner.1)));
        let fans = polygons.map(|polygon| Sheet {
            points: polygon.corners.clone(),
            panels: (2..polygon.corners.len()).map(|corner| [0, 0, corner - 1, corner]).collect(),
            rim: Vec::new(),
        });
        let sheets = webs.map(|web| Sheet::of_web(rig, web)).chain(fans).collect();
        Ok(Self { steps, neighbours, sheets, longest: PIECE * extent_of(steps), usual })
    }

    /// Its elements in a posture, for a body that goes `ahead`. They are the same ones in every posture.
    pub fn elements(&self, posture: &Posture, ahead: DVec3) -> Vec<Element> {
        let mut elements = Vec::new();
        for (index, step) in self.steps.iter().enumerate().filter(|(_, step)| step.width * step.length() > 0.0) {
            self.add_step(index, step, posture, ahead, &mut elements);
        }
        for sheet in &self.sheets {
            sheet.add_elements(&sheet.posed(&self.usual), &sheet.posed(posture), ahead, &mut elements);
        }
        elements
    }

    /// A slice carries the water of the circle about its depth. Along the stream, what it carries more than the next
    /// slice back leaves at its end. Across the stream, a flat one is a wing.
    fn add_step(&self, index: usize, step: &Segment, posture: &Posture, ahead: DVec3, elements: &mut Vec<Element>) {
        let carrier = posture.carrier(step.joint);
        let ([start, end], sides) =
            ([step.start, step.end].map(|end| carrier.transform_point3(end)), radii(step, carrier));
        let (length, outward) = (start.distance(end), (end - start).normalize_or_zero());
        let usual = self.usual.carrier(step.joint);
        let along = usual.transform_vector3(step.end - step.start).normalize_or_zero().dot(ahead);
        let is_ball = step.object == Object::Ball;
        let [right, up] = sides.map(DVec3::length);
        let pieces = (step.length() / self.longest).ceil().clamp(1.0, 1.0 / PIECE);
        let piece = fullness(step) * length / pieces;

        let faces = [(0, up, right), (1, right, up)].map(|(side, across, thick)| {
            let chordwise = radii(step, usual)[1 - side].normalize_or_zero().dot(ahead).powi(2);
            let shed = WING * PI * 2.0 * (across - thick).max(0.0) * piece * chordwise;
            // Water gets round the ends of a ball, which halves its added mass.
            let added = PI * across * across * piece * if is_ball { 0.5 } else { 1.0 };
            Face { normal: sides[side].normalize_or_zero(), area: 2.0 * across * piece, added, shed }
        });
        let blunt = if is_ball { SPHERE * PI * (right * up).min((2.0 * right * up / length).powi(2)) } else { 0.0 };
        let skin = (PI * (right + up)).max(4.0 * right.max(up)) * piece;
        let element = Element {
            place: start,
            outward,
            mass: volume(step, posture) / pieces,
            friction: FRICTION * skin + blunt / pieces,
            faces,
        };
        let place = |piece: usize| start.lerp(end, (piece as f64 + 0.5) / pieces);
        elements.extend((0..pieces as usize).map(|piece| Element { place: place(piece), ..element }));

        let next = self.neighbours[index][usize::from(along < 0.0)].map(|next| self.steps[next].radii());
        let kept = (next.unwrap_or_default() / step.radii()).min(glam::DVec2::ONE);
        if kept != glam::DVec2::ONE && !is_ball {
            let faces = [(0, up, kept.y), (1, right, kept.x)].map(|(side, across, kept)| Face {
                normal: faces[side].normal,
                shed: PI * across * across * (1.0 - kept * kept) * along * along,
                ..Face::default()
            });
            elements.push(Element {
                place: if along < 0.0 { end } else { start },
                outward,
                faces,
                ..Element::default()
            });
        }
    }

    /// Each closed web, and then the steps whose volume changes in these postures, taken as one.
    pub fn chambers(&self, postures: &[Posture]) -> Vec<Vec<Chamber>> {
        let bells = self.sheets.iter().filter(|sheet| !sheet.rim.is_empty());
        let bells = bells.map(|sheet| postures.iter().map(|posture| sheet.bell(posture)).collect());
        let changes = |step: &&Segment| {
            let usual = volume(step, &self.usual);
            postures.iter().any(|posture| (volume(step, posture) - usual).abs() > STEADY * usual)
        };
        let steps: Vec<&Segment> = self.steps.iter().filter(changes).collect();
        let solid = |posture: &Posture| {
            let volume: f64 = steps.iter().map(|step| volume(step, posture)).sum();
            Chamber { volume, opening: NOZZLE * libm::cbrt(volume * volume), axis: DVec3::ZERO }
        };
        bells.chain((!steps.is_empty()).then(|| postures.iter().map(solid).collect())).collect()
    }
}
