//! Viewpoints that frame the whole motion, and lights to go with them.

use glam::{DAffine3, DQuat, DVec3, dvec3};

use super::lights::lights;
use super::nodes::add;
use super::outline::Outlines;
use super::store::Store;
use super::{Node, NodeId, Placement, Scene, Viewpoint};
use crate::base::cycle::GOLDEN;
use crate::base::space::{Bounds, Transform};
use crate::language::expr::Formula;
use crate::language::rig::Setting;
use crate::motion::Drive;
use crate::scene::bake::{Channels, Keys};

const FIELD_OF_VIEW: f64 = 0.6;
/// The share of the picture's shorter side that the motion fills.
const FILL: f64 = 0.92;
/// Seconds to each side over which a following camera averages its creature's place, so that it does not bob.
const STEADYING: f64 = 1.0;
/// The share of its size by which a creature's middle must be off what carries it for a camera to follow that middle.
const OFF_MIDDLE: f64 = 0.15;
/// The share of a creature that hills may hide: its feet.
const HIDDEN: f64 = 0.2;
/// Degrees by which a camera rises at a time to see over hills, and the most that it rises to.
const RISE: f64 = 4.0;
const STEEPEST: f64 = 85.0;
/// The lines of sight that are tried at each moment, and the places along each at which the ground is looked for.
const SIGHT_LINES: usize = 24;
const SIGHT_STEPS: u32 = 24;

/// Degrees round and up from which a model is shown, if it travels or has a ground.
pub(crate) const TRAVELLER_VIEW: (f64, f64) = (30.0, 25.0);
/// The same for any other, and for one that is flat and upright, flat and level, or long from front to back.
const USUAL_VIEW: (f64, f64) = (20.0, 12.0);
const FRONT_VIEW: (f64, f64) = (0.0, 0.0);
const TOP_VIEW: (f64, f64) = (0.0, 65.0);
const SIDE_VIEW: (f64, f64) = (65.0, 15.0);

/// Sets the scene's bounds, viewpoints and lights. A viewpoint follows the first of the `travellers`, but for
/// its `surge`.
pub fn add_cameras(
    scene: &mut Scene,
    store: &mut Store,
    outlines: &Outlines,
    (travellers, surge): (&[NodeId], Option<&Drive>),
    setting: &Setting,
) {
    let dolly = travellers.first().and_then(|&traveller| {
        let middle = Survey { scene, outlines, moments: moments(scene) }.middle(traveller);
        add_dolly(scene, store, traveller, middle, surge)
    });
    let survey = Survey { scene, outlines, moments: moments(scene) };
    let all = survey.sweep();
    let bounds = Bounds::of(all.iter().copied());
    let angles = angles(bounds, setting, dolly.is_some());
    let followed = dolly.map(|dolly| (dolly, survey.followed(travellers[0], dolly)));
    let ground = setting.ground.as_ref();

    let whole = |description, subject: &[FramingSample]| {
        in_sight(ground, angles, subject, false, |orientation| frame(description, NodeId::ROOT, &all, orientation))
    };
    let viewpoints = match followed {
        None => vec![whole("Whole scene", &[FramingSample { carrier: DVec3::ZERO, points: all.clone() }])],
        Some((dolly, samples)) => {
            let carried =
                |sample: &FramingSample| sample.points.iter().map(|point| point - sample.carrier).collect::<Vec<_>>();
            let creature: Vec<DVec3> = samples.iter().flat_map(carried).collect();
            let follow = in_sight(ground, angles, &samples, true, |turn| frame("Follow", dolly, &creature, turn));
            let rides = |&node: &NodeId| carries(scene, travellers[0], node);
            let whole = whole("Whole course", &samples);
            if setting.scenery.follow.unwrap_or(travellers.iter().all(rides)) {
                vec![follow, whole]
            } else {
                vec![whole, follow]
            }
        }
    };
    (scene.bounds, scene.lights) = (bounds, lights(viewpoints[0].orientation));
    scene.viewpoints = viewpoints;
}

/// Whether `node` is `carrier`, or hangs on it.
fn carries(scene: &Scene, carrier: NodeId, node: NodeId) -> bool {
    node == carrier || scene.ancestry(node).any(|above| above.parent == carrier)
}

/// Times that fall evenly on every clock, with every node's frame at each.
fn moments(scene: &Scene) -> Vec<(f64, Vec<DAffine3>)> {
    let placed = scene.nodes.iter().filter_map(|node| scene.clock_of(&node.placement));
    let longest = placed.map(|clock| scene.clocks[clock].period).fold(0.0, f64::max);
    let count = if longest > 0.0 { (40_000 / scene.nodes.len()).clamp(4, 96) } else { 1 };
    (0..count).map(|moment| moment as f64 * GOLDEN * longest).map(|time| (time, scene.frames(time))).collect()
}

/// A scene at many moments.
struct Survey<'a> {
    scene: &'a Scene,
    outlines: &'a Outlines,
    moments: Vec<(f64, Vec<DAffine3>)>,
}

/// What a camera should see at one moment, and where the node that may carry it is. Both are in the world.
struct FramingSample {
    carrier: DVec3,
    points: Vec<DVec3>,
}

impl Survey<'_> {
    /// The nodes that there are to see. With no shape at all, those are the marks.
    fn shown(&self) -> impl Iterator<Item = (usize, &Node)> {
        self.scene.nodes.iter().enumerate().filter(|(_, node)| !node.shapes.is_empty() || self.scene.shapes.is_empty())
    }

    /// Points that stand for all that a node shows, in its own frame.
    fn outline(&self, node: &Node) -> Vec<DVec3> {
        let points = node.shapes.iter().flat_map(|&shape| self.outlines.points(shape));
        points.chain(node.shapes.is_empty().then_some(DVec3::ZERO)).collect()
    }

    /// Points that stand for all that the scene sweeps.
    fn sweep(&self) -> Vec<DVec3> {
        let mut points = Vec::new();
        for (index, node) in self.shown() {
            let frames = || self.moments.iter().map(|(_, frames)| frames[index]);
            let (outline, still) = (self.outline(node), frames().all(|frame| frame == self.moments[0].1[index]));
            for frame in frames().take(if still { 1 } else { usize::MAX }) {
                points.extend(outline.iter().map(|&point| frame.transform_point3(point)));
            }
        }
        points
    }

    /// The creature that `traveller` carries, at each moment. Whatever keeps up with it belongs to it too.
    fn followed(&self, traveller: NodeId, dolly: NodeId) -> Vec<FramingSample> {
        let carriers = || self.moments.iter().map(|(_, frames)| frames[dolly.index()].translation);
        let mut samples: Vec<_> = carriers().map(|carrier| FramingSample { carrier, points: Vec::new() }).collect();
        for (index, node) in self.shown() {
            let (outline, rides) = (self.outline(node), carries(self.scene, traveller, NodeId::new(index)));
            // A shape may travel by bending alone. Its outline is then its whole course, and says nothing of a moment.
            let bends = !rides && node.shapes.iter().any(|&shape| self.scene.shapes[shape].bend.is_some());
            let seen = self.moments.iter().map(|(time, frames)| {
                let own = if bends { &self.posed(node, *time) } else { &outline };
                own.iter().map(|&point| frames[index].transform_point3(point)).collect::<Vec<_>>()
            });
            let seen: Vec<Vec<DVec3>> = seen.collect();
            let middles = || seen.iter().map(|points| Bounds::of(points.iter().copied()).center());
            let lag = Bounds::of(middles().zip(carriers()).map(|(own, camera)| own - camera)).diagonal();
            if rides || lag < 0.8 * Bounds::of(middles()).diagonal() {
                samples.iter_mut().zip(seen).for_each(|(sample, points)| sample.points.extend(points));
            }
        }
        samples
    }

    /// The point in the frame of `traveller` about which its creature turns on the spot.
    fn middle(&self, traveller: NodeId) -> DVec3 {
        let (mut sum, mut size) = (DVec3::ZERO, 0.0);
        for (sample, (_, frames)) in self.followed(traveller, traveller).iter().zip(&self.moments) {
            let back = frames[traveller.index()].inverse();
            let bounds = Bounds::of(sample.points.iter().map(|&point| back.transform_point3(point)));
            (sum, size) = (sum + bounds.center(), size + bounds.diagonal());
        }
        if sum.is_finite() && sum.length() > OFF_MIDDLE * size { sum / self.moments.len() as f64 } else { DVec3::ZERO }
    }

    /// Some of the points that a node shows at one moment.
    fn posed(&self, node: &Node, time: f64) -> Vec<DVec3> {
        let some = |&shape| {
            let points = self.scene.points(&self.scene.shapes[shape], time);
            points.iter().step_by(1 + points.len() / 150).map(|point| point.as_dvec3()).collect::<Vec<_>>()
        };
        node.shapes.iter().flat_map(some).collect()
    }
}

/// The viewpoint that `place` gives for the `angles`, raised until no hill hides much of the subject at any moment.
/// A camera that is asked to look from below is left there, since the ground does not show from that side.
fn in_sight(
    ground: Option<&Formula>,
    (round, up): (f64, f64),
    subject: &[FramingSample],
    carried: bool,
    place: impl Fn(DQuat) -> Viewpoint,
) -> Viewpoint {
    let at = |up: f64| place(DQuat::from_rotation_y(round.to_radians()) * DQuat::from_rotation_x(-up.to_radians()));
    let Some(ground) = ground.filter(|_| up >= 0.0) else { return at(up) };
    let is_buried = |point: DVec3| ground.at(point.x, point.z).is_ok_and(|height| point.y < height);
    let sees = |view: &Viewpoint, sample: &FramingSample| {
        let eye = view.position + if carried { sample.carrier } else { DVec3::ZERO };
        let some = sample.points.iter().step_by(1 + sample.points.len() / SIGHT_LINES);
        let open: Vec<DVec3> = some.copied().filter(|&point| !is_buried(point)).collect();
        let is_hidden = |point: &&DVec3| {
            (1..=SIGHT_STEPS).any(|step| is_buried(point.lerp(eye, f64::from(step) / f64::from(SIGHT_STEPS))))
        };
        open.iter().filter(is_hidden).count() as f64 <= HIDDEN * open.len() as f64
    };
    let raised = (0..).map(|step| up + RISE * f64::from(step)).take_while(|&up| up <= STEEPEST).map(at);
    raised.into_iter().find(|view| subject.iter().all(|sample| sees(view, sample))).unwrap_or_else(|| at(up))
}

/// Adds a node that goes where the `middle` of `traveller` goes, steadily and without turning.
fn add_dolly(
    scene: &mut Scene,
    store: &mut Store,
    traveller: NodeId,
    middle: DVec3,
    surge: Option<&Drive>,
) -> Option<NodeId> {
    let period = scene
        .ancestry(traveller)
        .filter_map(|node| scene.clock_of(&node.placement))
        .map(|clock| scene.clocks[clock].period);
    let period = period.reduce(f64::max)?;
    let steps = [50, 100, 200, 400, 1000, 2000, 5000]
        .into_iter()
        .find(|&steps| steps as f64 >= 12.0 * period)
        .unwrap_or(10_000);
    let place = |step: isize| {
        let time = period * (step as f64 / steps as f64).min(1.0 - 1e-9);
        let (frame, surge) = (scene.frame(traveller, time), surge.map_or(Transform::IDENTITY, |surge| surge.at(time)));
        frame.translation - surge.translation + surge.rotation.conjugate() * frame.transform_vector3(middle)
    };
    let places: Vec<DVec3> = (0..=steps).map(place).collect();
    let extent = Bounds::of(places.iter().copied()).diagonal();
    let closed = places[0].distance(places[steps as usize]) <= 1e-3 * extent;

    let half = ((STEADYING / period).min(0.05) * steps as f64).ceil() as isize;
    let steady = |step: isize| {
        let half = if closed { half } else { half.min(step).min(steps - step) };
        let at = |near: isize| places[if closed { near.rem_euclid(steps) } else { near } as usize];
        let weighted = (-half..=half).map(|shift| at(step + shift) * (half + 1 - shift.abs()) as f64);
        weighted.sum::<DVec3>() / ((half + 1) * (half + 1)) as f64
    };
    let keys = Keys {
        period,
        cycles: (0..=steps).map(|step| step as f64 / steps as f64).collect(),
        values: (0..=steps).map(steady).collect(),
    };
    let channels = Channels { translation: Some(keys), ..Channels::still(Transform::slide(steady(0))) };
    let placement: Placement = store.placement(scene, &channels);
    (extent > 0.0).then(|| add(scene, NodeId::ROOT, placement, 1e-5 * extent))
}

/// Degrees round and up: from the front and a little to one side, unless the model is flat or the grammar says.
pub(crate) fn angles(bounds: Bounds, setting: &Setting, travels: bool) -> (f64, f64) {
    let extent = bounds.max - bounds.min;
    setting.view.unwrap_or(match extent.to_array() {
        _ if travels || setting.ground.is_some() => TRAVELLER_VIEW,
        [x, y, z] if z < 0.1 * x.min(y) => FRONT_VIEW,
        [x, y, z] if y < 0.25 * x.min(z) => TOP_VIEW,
        [x, _, z] if x < 0.75 * z => SIDE_VIEW,
        _ => USUAL_VIEW,
    })
}

/// The nearest viewpoint with this orientation that sees all `points` in a square picture.
fn frame(description: &str, node: NodeId, points: &[DVec3], orientation: DQuat) -> Viewpoint {
    let slope = FILL * libm::tan(FIELD_OF_VIEW / 2.0);
    let seen = || points.iter().map(|&point| orientation.conjugate() * point);
    let bounds = Bounds::of(seen().chain(points.is_empty().then_some(DVec3::ZERO)));
    // Along each of the picture's axes, two planes close in on the points; the camera stands where they meet.
    let meet = |axis: usize| {
        let most = |sign: f64| seen().map(|point| sign * point[axis] + slope * point.z).fold(f64::MIN, f64::max);
        if points.is_empty() {
            (0.0, 0.0)
        } else {
            ((most(1.0) - most(-1.0)) / 2.0, (most(1.0) + most(-1.0)) / (2.0 * slope))
        }
    };
    let ((x, across), (y, upright)) = (meet(0), meet(1));
    let nearest = bounds.max.z + if bounds.diagonal() > 0.0 { 0.3 * bounds.diagonal() } else { 1.0 };
    Viewpoint {
        description: description.into(),
        node,
        position: orientation * dvec3(x, y, across.max(upright).max(nearest)),
        orientation,
        center: orientation * dvec3(x, y, bounds.center().z),
        field_of_view: FIELD_OF_VIEW,
    }
}
