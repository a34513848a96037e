//! Where the rings of a tube stand: one at each joint, more round sharp bends, and fewer where it is stiff.

use std::f64::consts::PI;

use glam::{DAffine3, DQuat, DVec2, DVec3, Vec3};

use super::runs::mix;
use super::skin::Influence;
use crate::base::decimate::decimate;
use crate::language::rig::{Color, JointId, Material, Section};

/// Radians of bend past which a long step is held round by a ring of its own near the joint.
const SHARP: f64 = 0.7;
/// Radians by which a knee is taken to bend.
const KNEE: f64 = 2.1;
/// The least share of its width that a section is high.
const FLATTEST: f64 = 0.002;
/// Radians by which an oval twists between two rings.
const TWIST: f64 = 0.2;
/// Colours closer than this fade into each other from ring to ring.
pub const SAME_SHADE: f32 = 0.08;
/// The highest that a dome is, as a share of its tube's length, so that a disc stays a disc.
const TALLEST_DOME: f64 = 0.4;

/// A step of a tube, in the tube's own frame.
#[derive(Clone, Copy)]
pub struct Step {
    pub start: DVec3,
    pub end: DVec3,
    pub rotation: DQuat,
    pub radius: f64,
    pub section: Section,
    pub shades: [Color; 2],
    pub material: Material,
    pub joint: JointId,
}

impl Step {
    /// Along the turtle's right and its up. A flat step keeps enough thickness to have two sides.
    pub fn radii(&self) -> DVec2 {
        DVec2::from(self.section.shares.map(f64::from)).max(DVec2::splat(FLATTEST)) * self.radius
    }
}

/// How high a dome on a section with these radii is. A flat one keeps a round outline, as a paddle has.
pub fn dome_radius(radii: DVec2) -> f64 {
    radii.max_element() + 0.3 * (radii.min_element() - radii.max_element())
}

/// The height of a dome that goes on at the `slope` by which a tube of this `length` narrows.
pub fn dome_height(radius: f64, slope: f64, length: f64) -> f64 {
    (radius / (libm::hypot(1.0, slope) + slope)).min(TALLEST_DOME * length)
}

/// Radians of roll from `frame` to a section that is widest along `right`. Any section is the same after half a turn,
/// so this is the nearest such angle to `last`.
pub fn roll(frame: DQuat, right: DVec3, last: Option<f64>) -> f64 {
    let right = frame.conjugate() * right;
    let roll = libm::atan2(-right.z, right.x);
    last.map_or(roll, |last| roll - PI * ((roll - last) / PI).round())
}

/// The roll of each step's section against a frame that is carried along from `frame`. A circle keeps the last.
fn twists(steps: &[Step], mut frame: DQuat) -> Vec<f64> {
    let mut twist = 0.0;
    let mut turn = |step: &Step| {
        frame = (DQuat::from_rotation_arc(frame * DVec3::Y, heading(step)) * frame).normalize();
        if step.section != Section::CIRCLE {
            twist = roll(frame, step.rotation * DVec3::X, Some(twist));
        }
        twist
    };
    let is_round = steps.iter().all(|step| step.section == Section::CIRCLE);
    steps.iter().map(|step| if is_round { 0.0 } else { turn(step) }).collect()
}

/// A cross-section: the points `center + across[0] cos a + across[1] sin a`.
#[derive(Clone, Copy)]
pub struct Ring {
    pub center: DVec3,
    pub across: [DVec3; 2],
    /// The way the tube goes here.
    pub heading: DVec3,
    pub radius: f64,
    /// The exponent of its outline.
    pub round: f64,
    /// The distance from the tube's start.
    pub along: f64,
    pub shade: Color,
    /// The index of the step that goes on from here.
    pub step: usize,
    pub influence: Influence,
    /// Radians by which its two joints move apart at most.
    pub bend: f64,
}

fn heading(step: &Step) -> DVec3 {
    (step.end - step.start).normalize_or(step.rotation * DVec3::Y)
}

/// Radians by which a hinge turns at most, and the widest corner that its steps then make. With no poses to go by,
/// the joints of a chain are taken to share one whole turn, up to the bend of a knee.
fn flexion(joints: [JointId; 2], headings: [DVec3; 2], hinges: usize, fit: &Fit) -> [f64; 2] {
    let rest = headings[0].dot(headings[1]);
    let angle = |cosine: f64| libm::acos(cosine.clamp(-1.0, 1.0));
    if joints[0] == joints[1] {
        return [0.0, angle(rest)];
    } else if fit.poses.is_empty() {
        let bend = (std::f64::consts::TAU / hinges as f64).min(KNEE);
        return [bend, bend.max(angle(rest))];
    }
    let slots = joints.map(fit.slot);
    let moves = fit.poses.iter().map(|pose| slots.map(|slot| pose[slot].matrix3));
    let (trace, cosine) = moves.fold((3.0f64, rest), |(trace, cosine), [before, after]| {
        let diagonal = (0..3).map(|axis| before.col(axis).dot(after.col(axis))).sum();
        (trace.min(diagonal), cosine.min((before * headings[0]).dot(after * headings[1])))
    });
    [(trace - 1.0) / 2.0, cosine].map(angle)
}

/// The rings of a tube. With `guards`, sharp bends get extra rings.
pub fn rings(steps: &[Step], fit: &Fit, guards: bool) -> Vec<Ring> {
    let mut rings: Vec<Ring> = Vec::with_capacity(steps.len() + 1);
    // This frame is carried along with no twist, however the turtle rolled.
    let mut frame = DQuat::from_rotation_arc(steps[0].rotation * DVec3::Y, heading(&steps[0])) * steps[0].rotation;
    let (mut along, hinges) = (0.0, steps.chunk_by(|a, b| a.joint == b.joint).count());
    let twists = twists(steps, frame);
    let twist = |step: usize| twists.get(step + 1).map_or(0.0, |next| next - twists[step]);
    let square = |step: usize, frame: DQuat, along: f64, share: f64| {
        let (own, next) = (&steps[step], steps.get(step + 1).unwrap_or(&steps[step]));
        let radius = own.radius + share * (next.radius - own.radius);
        let (radii, roll) = (own.radii() + share * (next.radii() - own.radii()), twists[step] + share * twist(step));
        let frame = if roll == 0.0 { frame } else { frame * DQuat::from_rotation_y(roll) };
        Ring {
            round: f64::from(own.section.round) + share * f64::from(next.section.round - own.section.round),
            center: own.start.lerp(own.end, share),
            across: [frame * DVec3::Z * radii.y, frame * DVec3::X * radii.x],
            heading: frame * DVec3::Y,
            radius,
            along: along + share * own.start.distance(own.end),
            shade: mix(own.shades[0], own.shades[1], share as f32),
            step,
            influence: Influence::of(own.joint),
            bend: 0.0,
        }
    };
    rings.push(square(0, frame, 0.0, 0.0));

    for (index, pair) in steps.windows(2).enumerate() {
        let (last, step) = (&pair[0], &pair[1]);
        let lengths = [last, step].map(|step| step.start.distance(step.end));
        let corner = DQuat::from_rotation_arc(frame * DVec3::Y, heading(step));
        let (next_frame, next_along) = ((corner * frame).normalize(), along + lengths[0]);
        let hinge = Influence { joints: [last.joint, step.joint] };
        let [bend, angle] = flexion(hinge.joints, [frame * DVec3::Y, heading(step)], hinges, fit);
        let reach = if guards && angle > SHARP { step.radius * (0.3 + libm::tan(angle.min(2.6) / 2.0)) } else { 0.0 };
        let guard = |length: f64| (reach > 0.0 && length > 2.5 * step.radius).then(|| (reach / length).min(0.45));

        // A step that twists has rings of its own between those that guard its ends.
        let (spans, from) = ((twist(index).abs() / TWIST).ceil(), rings[rings.len() - 1].along - along);
        let shares = (1..spans as usize).map(|span| span as f64 / spans);
        let is_between = |share: &f64| share * lengths[0] > from && *share < 1.0 - guard(lengths[0]).unwrap_or(0.0);
        rings.extend(shares.filter(is_between).map(|share| square(index, frame, along, share)));
        rings.extend(guard(lengths[0]).map(|share| square(index, frame, along, 1.0 - share)));
        let halfway = (corner + DQuat::IDENTITY).normalize() * frame;
        let mut joint = Ring { bend, influence: hinge, ..square(index + 1, halfway, next_along, 0.0) };
        if bend == 0.0 {
            joint.influence = Influence::of(step.joint);
            // A mitre: the ring is drawn out across the corner, so that both steps keep their width.
            let outward = (frame * DVec3::Y - heading(step)).normalize_or_zero();
            let extra = 1.0 / corner.w.max(0.64) - 1.0;
            joint.across = joint.across.map(|axis| axis + outward * axis.dot(outward) * extra);
        }
        if Vec3::from(last.shades[1]).distance(step.shades[0].into()) > SAME_SHADE {
            let gap = 0.02 * lengths[0].min(step.radius);
            let center = joint.center - joint.heading * gap;
            rings.push(Ring { center, along: joint.along - gap, shade: last.shades[1], step: index, ..joint });
        }
        rings.push(joint);
        rings.extend(guard(lengths[1]).map(|share| square(index + 1, next_frame, next_along, share)));
        (frame, along) = (next_frame, next_along);
    }
    rings.push(square(steps.len() - 1, frame, along, 1.0));
    rings
}

/// Drops the rings that the surface would pass within `tolerance` of anyway, in each pose. With no poses, every hinge
/// and the rings beside it stay.
pub fn decimate_rings(rings: Vec<Ring>, steps: &[Step], fit: &Fit, tolerance: f64) -> Vec<Ring> {
    if rings.len() <= 2 {
        return rings;
    }
    let poses = fit.poses.len().max(1);
    let probes = |ring: &Ring, pose: usize| {
        let moved = |joint| fit.poses.get(pose).map_or(glam::DAffine3::IDENTITY, |pose| pose[(fit.slot)(joint)]);
        let (frame, [first, second]) = (ring.influence.frame(moved, ring.center), ring.across);
        [first, -first, second].map(|offset| frame.transform_point3(ring.center + offset).as_vec3())
    };
    let probes: Vec<[Vec3; 3]> = rings.iter().flat_map(|ring| (0..poses).map(|pose| probes(ring, pose))).collect();
    let of = |ring: usize| probes[ring * poses..][..poses].as_flattened();
    let finish = |ring: &Ring| super::mesh::finish(&steps[ring.step].material);
    let kept = decimate(rings.len(), |from, to| {
        let (first, last) = (&rings[from], &rings[to]);
        (from + 1..to).all(|index| {
            let ring = &rings[index];
            let share = ((ring.along - first.along) / (last.along - first.along).max(f64::MIN_POSITIVE)) as f32;
            // A thin tube must keep its shape too, however long it is.
            let tolerance = if ring.radius > 0.0 { tolerance.min(0.25 * ring.radius) } else { tolerance } as f32;
            let mut points = of(index).iter().zip(of(from).iter().zip(of(to)));
            (!fit.poses.is_empty() || first.influence == last.influence && !first.influence.is_half())
                && ring.round == first.round
                && ring.round == last.round
                && finish(ring) == finish(first)
                && Vec3::from(mix(first.shade, last.shade, share)).distance(ring.shade.into()) < 0.015
                && points.all(|(point, (a, b))| a.lerp(*b, share).distance_squared(*point) <= tolerance * tolerance)
        })
    });
    kept.into_iter().map(|index| rings[index]).collect()
}

/// What a writer knows that lets a tube do with fewer points.
pub struct Fit<'a> {
    /// Poses that stand for all it takes up: in each, what every joint does to the piece's frame. With none, it is
    /// ready for any.
    pub poses: &'a [Vec<DAffine3>],
    /// Where a joint is in a pose.
    pub slot: &'a dyn Fn(JointId) -> usize,
    /// How far its points may stray.
    pub tolerance: f64,
    /// How much narrower a bend may make it.
    pub pinch: f64,
    /// The most sides, if its points are paid for at every key.
    pub keyed_sides: Option<usize>,
}
