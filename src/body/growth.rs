//! A piece of the grown model's surface, reshaped for each stage of its growth.

use std::hash::Hasher;
use std::ops::Range;

use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3};
use rustc_hash::FxHashMap;

use super::skin::RingSpan;
use super::{Body, Face, Flesh, Item, Mesh, Piece, SkinnedMesh};
use crate::base::hashing::hash_point;
use crate::language::growth::{History, Part, Pose};
use crate::language::rig::{Object, Segment};

/// Radians by which a tube must once have been bent more than it is now, for all its rings to be kept.
const STRAIGHTENED: f64 = 0.05;
/// Rounds in which a point of flesh takes on the growth of its neighbours. Each reaches one edge further.
const GROWTH_SPREAD: usize = 8;

/// The steps of an item, each with the part that it is.
fn parts<'a>(body: &Body<'a>, history: &History, item: Item) -> Vec<(&'a Segment, Part)> {
    let Item::Run(first, count) = item else { return Vec::new() };
    body.steps(first, count).map(|step| (&body.rig.segments[step], history.segments[step.index()])).collect()
}

/// Whether a tube has corners while it is young that it loses.
pub fn straightens(body: &Body, item: Item) -> bool {
    body.growth.is_some_and(|growth| {
        let tubes = Tube::through(rows(&growth.history, &parts(body, &growth.history, item)));
        let bent = |tube: &Tube, step: usize| tube.corner(step) > tubes[0].corner(step) + STRAIGHTENED;
        tubes[1..].iter().any(|tube| (1..tube.steps.len()).any(|step| bent(tube, step)))
    })
}

/// Hashes the way that a piece grows, wherever it stands.
pub fn hash(body: &Body, piece: &Piece, grain: f64, hasher: &mut impl Hasher) {
    let Some(growth) = body.growth else { return };
    if let Item::Polygon(_) | Item::Flesh(_) = piece.item {
        let points = piece.skin().forms.concat();
        return points.iter().for_each(|point| hash_point(point.as_dvec3(), grain, hasher));
    }
    for (step, part) in parts(body, &growth.history, piece.item) {
        for ((pose, _), stage) in growth.history.poses(part).zip((0..=part.stage).rev()) {
            let ends = pose.ends.map(|end| piece.frame.inverse() * (end - growth.shift(step.joint, stage)));
            ends.into_iter().chain([DVec3::splat(pose.width)]).for_each(|point| hash_point(point, grain, hasher));
        }
    }
}

/// Gives the skin of a piece its form at each stage, if the body grows.
pub fn add_forms(body: &Body, piece: &Piece, skin: &mut SkinnedMesh) {
    let Some(growth) = body.growth else { return };
    let history = &growth.history;
    let points: Vec<DVec3> = skin.mesh.points.iter().map(|point| piece.frame * point.as_dvec3()).collect();
    // The forms are in rest space, and go back in time from the piece's own stage until it was not there yet.
    let (stage, module, mut forms) = match piece.item {
        Item::Polygon(index) => {
            let part = history.polygons[index];
            (part.stage, history.stages[part.stage].outlines[part.index as usize].module, history.corners(part))
        }
        Item::Flesh(index) => {
            (history.stages.len() - 1, 0, flesh_forms(history, &body.flesh[index], &skin.mesh, &points))
        }
        Item::Run(..) => {
            let steps = parts(body, history, piece.item);
            let (last, rows) = (steps[steps.len() - 1].1, rows(history, &steps));
            let forms = if skin.sections.is_empty() {
                let form = |frame: DAffine3| points.iter().map(|&point| frame.transform_point3(point)).collect();
                rows.iter().map(|row| form(reshape(&rows[0][0], &row[0]))).collect()
            } else {
                let tubes = Tube::through(rows);
                let rings: Vec<Ring> =
                    skin.sections.iter().map(|section| Ring::new(section, piece, &tubes[0])).collect();
                let form = |tube: &Tube| rings.iter().flat_map(|ring| ring.points(&points, &tubes[0], tube)).collect();
                tubes.iter().map(form).collect()
            };
            (last.stage, history.stages[last.stage].steps[last.index as usize].module, forms)
        }
    };
    skin.first_stage = stage + 1 - forms.len();
    forms.reverse();
    forms.extend(history.vanishing_point(stage, module).map(|place| vec![place; points.len()]));
    let against_joints = |(form, stage): (Vec<DVec3>, usize)| {
        let place = |(index, point): (usize, DVec3)| {
            let pulls = skin.weight(index).pulls();
            let shifts = pulls.map(|(bone, share)| growth.shift(skin.influences[bone].joints[1], stage) * share);
            (piece.frame.inverse() * (point - shifts.sum::<DVec3>())).as_vec3()
        };
        form.into_iter().enumerate().map(place).collect()
    };
    skin.forms = forms.into_iter().zip(skin.first_stage..).map(against_joints).collect();
}

/// The `points` of a fused skin or a web at each stage, going back from the last.
///
/// Each keeps its place on the step that it lies on, and partly on those of its neighbours, so that the skin does not
/// shear where a step that is there meets one that is yet to come.
fn flesh_forms(history: &History, flesh: &Flesh, mesh: &Mesh, points: &[DVec3]) -> Vec<Vec<DVec3>> {
    let mut frames: FxHashMap<_, Vec<DAffine3>> = FxHashMap::default();
    for place in flesh.places() {
        frames.entry(place.step).or_insert_with(|| {
            let poses: Vec<_> = history.poses(history.segments[place.step.index()]).map(|pose| pose.0).collect();
            poses.iter().map(|young| resize(&poses[0], young)).collect()
        });
    }
    let triangles: Vec<_> = mesh.parts.iter().flat_map(|part| &part.faces).flat_map(Face::triangles).collect();
    let spread = |own: Vec<DMat4>, _| {
        let mut sums = own.clone();
        for corners in &triangles {
            let sum: DMat4 = corners.iter().map(|&corner| own[corner as usize]).sum();
            corners.iter().for_each(|&corner| sums[corner as usize] += sum);
        }
        sums.into_iter().map(|sum| sum / sum.w_axis.w).collect()
    };
    let form = |age: usize| {
        let own = flesh.places().map(|place| frames[&place.step][age].into()).collect();
        let blended = (0..GROWTH_SPREAD).fold(own, spread);
        blended.iter().zip(points).map(|(frame, &point)| frame.transform_point3(point)).collect()
    };
    (0..history.stages.len()).map(form).collect()
}

/// The poses of a run's steps, going back from its own stage to the last in which none of them was there yet.
///
/// A step that is not there takes the width of its neighbour, and stays within the ends of what is there, so that a
/// tube grows from its rounded tip.
fn rows(history: &History, steps: &[(&Segment, Part)]) -> Vec<Vec<Pose>> {
    let mut poses: Vec<_> = steps.iter().map(|&(_, part)| history.poses(part)).collect();
    let mut rows = Vec::new();
    for _ in 0..=steps[0].1.stage {
        let (mut row, there): (Vec<Pose>, Vec<bool>) = poses.iter_mut().filter_map(Iterator::next).unzip();
        let (Some(first), Some(last)) = (there.iter().position(|&is| is), there.iter().rposition(|&is| is)) else {
            // A line has no width to lose, so it must have no length.
            if steps[0].0.object == Object::Line || steps[0].0.width == 0.0 {
                row = vec![row[0]; row.len()];
            }
            rows.push(row);
            break;
        };
        for step in (0..row.len()).filter(|&step| !there[step]) {
            let (neighbour, end) = if step < first { (row[first], 0) } else { (row[step - 1], 1) };
            let ends = if (first..last).contains(&step) { row[step].ends } else { [neighbour.ends[end]; 2] };
            row[step] = Pose { ends, ..neighbour };
        }
        rows.push(row);
    }
    rows
}

/// What takes a solid that fills the step `grown` to one that fills `young`.
fn reshape(grown: &Pose, young: &Pose) -> DAffine3 {
    let (width, length) = (ratio(young.width, grown.width), ratio(young.along().length(), grown.along().length()));
    let scale = DMat3::from_diagonal(DVec3::new(width, length, width));
    let matrix3 = DMat3::from_quat(young.rotation) * scale * DMat3::from_quat(grown.rotation.conjugate());
    let middle = |pose: &Pose| pose.ends[0].midpoint(pose.ends[1]);
    DAffine3 { matrix3, translation: middle(young) - matrix3 * middle(grown) }
}

/// As [`reshape`], but what lies round a step of no width, as a web does, keeps in proportion to its length.
fn resize(grown: &Pose, young: &Pose) -> DAffine3 {
    let sized =
        |pose: &Pose| Pose { width: if grown.width > 0.0 { pose.width } else { pose.along().length() }, ..*pose };
    reshape(&sized(grown), &sized(young))
}

fn ratio(young: f64, grown: f64) -> f64 {
    if grown > 1e-9 * young { young / grown } else { 0.0 }
}

/// A run at one stage.
struct Tube {
    steps: Vec<Pose>,
    /// For each step a frame whose Y is its heading, carried along with no twist.
    frames: Vec<DQuat>,
}

impl Tube {
    /// The first frame of each tube is the nearest to that of the one before it, so that none twists in time either.
    fn through(rows: Vec<Vec<Pose>>) -> Vec<Self> {
        let mut start = rows[0][0].rotation;
        let tube = |steps: Vec<Pose>| {
            let follow = |frame: DQuat, heading: Option<DVec3>| {
                heading
                    .map_or(frame, |heading| (DQuat::from_rotation_arc(frame * DVec3::Y, heading) * frame).normalize())
            };
            start = follow(start, steps.iter().find_map(|step| step.along().try_normalize()));
            let frames = steps.iter().scan(start, |frame, step| {
                *frame = follow(*frame, step.along().try_normalize());
                Some(*frame)
            });
            Self { frames: frames.collect(), steps }
        };
        rows.into_iter().map(tube).collect()
    }

    /// The angle between a step and the one before it.
    fn corner(&self, step: usize) -> f64 {
        (self.frames[step - 1] * DVec3::Y).angle_between(self.frames[step] * DVec3::Y)
    }
}

/// A cross-section of a tube, with the dome that closes it if it is the first or the last.
struct Ring {
    points: Range<usize>,
    /// The step that it stands on, and how far along.
    step: usize,
    share: f64,
    /// The steps that it stands between, or the same step twice.
    steps: [usize; 2],
}

impl Ring {
    fn new(section: &RingSpan, piece: &Piece, tube: &Tube) -> Self {
        let (step, pose) = (section.step, &tube.steps[section.step]);
        let reach = (piece.frame * section.center - pose.ends[0]).dot(pose.along());
        let share = ratio(reach, pose.along().length_squared()).clamp(0.0, 1.0);
        let steps = match share {
            ..1e-6 => [step.saturating_sub(1), step],
            0.97.. => [step, (step + 1).min(tube.steps.len() - 1)],
            _ => [step; 2],
        };
        Self { points: section.points.clone(), step, share, steps }
    }

    /// Its centre, frame and radius in a tube, and the corner that it is mitred round.
    fn place(&self, tube: &Tube) -> (DVec3, DQuat, f64, f64) {
        let (own, [before, after]) = (&tube.steps[self.step], self.steps);
        let next = tube.steps.get(self.step + 1).unwrap_or(own);
        let radius = (own.width + self.share * (next.width - own.width)) / 2.0;
        let corner = if before == after { 0.0 } else { tube.corner(after) };
        (own.ends[0].lerp(own.ends[1], self.share), tube.frames[before].lerp(tube.frames[after], 0.5), radius, corner)
    }

    /// Its part of `points`, which lie on the tube `grown`, moved to the tube `young`.
    fn points(&self, points: &[DVec3], grown: &Tube, young: &Tube) -> impl Iterator<Item = DVec3> {
        let (center, frame, radius, corner) = self.place(grown);
        let (new_center, new_frame, new_radius, new_corner) = self.place(young);
        let (turn, scale) = (new_frame * frame.conjugate(), ratio(new_radius, radius));
        let mitre = if corner > new_corner { new_corner / corner } else { 1.0 };
        points[self.points.clone()].iter().map(move |&point| {
            let offset = point - center;
            let offset = offset.clamp_length_max(radius).lerp(offset, mitre);
            new_center + turn * offset * scale
        })
    }
}
