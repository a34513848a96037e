//! One running creature, with the camera, the ground and the shadow that keep up with it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::{DAffine3, DQuat, DVec3, Vec3Swizzles, Vec4Swizzles};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::parts::{self, Goal, Traveller};
use super::sessions;
use super::surroundings::Surroundings;
use crate::app::serve::pick::{Ray, meet_ground};
use crate::base::diag::Result;
use crate::base::job::Job;
use crate::base::lag;
use crate::base::space::{Bounds, Frame, Transform};
use crate::language::expr::Formula;
use crate::live::{Animator, Inputs};
use crate::scene::camera::TRAVELLER_VIEW;
use crate::scene::shadows::{BlobShadow, patches};
use crate::scene::{NodeId, Scene, live};
use crate::{Character, Model};

/// The most seconds in a step. Where steps come more slowly, time slows down, so that they do not grow ever longer.
const LONGEST_STEP: f64 = 0.25;
/// The steps of that length over which a clip's own speed is measured, and in which a new creature finds its feet.
const TRIAL_STEPS: u32 = 8;
const SETTLING_STEPS: u32 = 4;
/// How long a new creature may take to reach the time of the one before.
const CATCHING_UP: Duration = Duration::from_millis(100);
/// The least speed of steering, in sizes a second. It serves a clip that stays where it is.
const LEAST_SPEED: f64 = 0.2;
/// A traveller slows down these seconds before its target, and is there within this share of its size.
const BRAKING: f64 = 0.6;
const ARRIVED: f64 = 0.08;
/// Seconds over which the camera evens out a traveller's bobbing, and the share of its size that it may lag by.
const STEADYING: f64 = 0.35;
const LAG: f64 = 0.15;
/// The ground is fine for so many sizes around a traveller, and is laid afresh when that has gone so many.
const FINE_GROUND: f64 = 3.0;
const STRAYED: f64 = 2.0;
/// The grid's pitch, in sizes.
const PITCH: f64 = 0.5;
/// How far a tap reaches where there is no fog, in sizes.
const SIGHT: f64 = 50.0;

/// What a page asks of a step. Places are in the world, but those of the camera are against its dolly.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct PageInput {
    dt: f64,
    clip: Option<String>,
    marks: BTreeMap<String, [f64; 3]>,
    /// Where the keys steer to, as a share of the clip's speed. With none, the traveller keeps to its course.
    way: Option<[f64; 3]>,
    /// A line of sight to where it should go, for as long as the `way` is zero.
    tap: Option<[[f64; 3]; 2]>,
    eye: Option<[f64; 3]>,
}

/// Where everything is after a step.
#[derive(Serialize)]
pub struct FrameState {
    time: f64,
    /// For each bone, HAnim's translation, rotation and scale.
    joints: Vec<[f32; 10]>,
    dolly: [f64; 3],
    goals: Vec<[f64; 3]>,
    target: Option<[f64; 3]>,
    grid: Option<[f64; 3]>,
    shadow: Option<Vec<f32>>,
    /// Whether a hill is between the eye and the traveller.
    hidden: bool,
    /// Whether the ground should be laid afresh.
    strayed: bool,
    fault: Option<String>,
}

/// What the creature of the next text goes on from.
pub struct Handover {
    time: f64,
    orders: PageInput,
    target: Option<DVec3>,
    /// The dolly, if it follows a traveller.
    dolly: Option<DVec3>,
    /// The traveller's frame, if it is alone.
    place: Option<Frame>,
}

pub struct Player {
    animator: Animator,
    /// The same at time 0.
    fresh: Animator,
    /// Its bones alone.
    character: Character,
    goals: Vec<Goal>,
    traveller: Option<Traveller>,
    surroundings: Surroundings,
    /// The height of the grid, or of the model's lowest point at first.
    floor: f64,
    /// The patch under a traveller that is alone, and the frame that this had when it was made.
    shadow: Option<(BlobShadow, DAffine3)>,
    /// The speed along its course of each clip that has been steered.
    speeds: BTreeMap<Option<String>, f64>,
    orders: PageInput,
    inputs: Inputs,
    target: Option<DVec3>,
    /// From the animator's world to the page's. By it, a traveller goes on from where the one before an edit was.
    shift: Frame,
    /// Each bone against its parent, and in the page's world.
    pose: Vec<Transform>,
    frames: Vec<DAffine3>,
    dolly: DVec3,
    follows: bool,
    fault: Option<String>,
}

impl Player {
    /// A creature at time 0, and its world. The ground is laid around `place`, if it has a traveller that may be there.
    pub fn new(model: &Model, place: Option<DVec3>, job: &Job) -> Result<(Self, Scene)> {
        let (character, animator, rig) = (model.character(job)?, model.live(job)?, &model.rigs()[0]);
        let (goals, traveller) = (parts::goals(rig, &character, &animator), parts::traveller(rig, &character));
        let is_alone = traveller.as_ref().is_some_and(|traveller| traveller.is_alone);
        let mut setting = rig.setting.clone();
        setting.view = setting.view.or(traveller.as_ref().map(|_| TRAVELLER_VIEW));
        // One patch lies under all, so it can follow a traveller only if that is all.
        setting.scenery.shadowless |= traveller.is_some() && !is_alone;

        let (bones, mut pose, mut frames) = (character.bones.clone(), Vec::new(), Vec::new());
        animator.pose(&character, &mut pose);
        character.frames(&pose, &mut frames);
        let middle = traveller.as_ref().filter(|_| is_alone).map(|traveller| middle(traveller, &frames));
        let mut scene = live::scene(character, &pose, middle, &setting, job);
        let dolly = scene.frame(scene.viewpoints[0].node, 0.0).translation;

        let (Bounds { min, max }, floor) = (scene.bounds, scene.bounds.min.y);
        let size = traveller.as_ref().map_or(scene.bounds.diagonal(), |traveller| traveller.size);
        let margin = traveller.as_ref().map_or(DVec3::ZERO, |_| FINE_GROUND * size * DVec3::new(1.0, 0.0, 1.0));
        let area = Bounds { min: min.min(dolly - margin), max: max.max(dolly + margin) };
        // A hopper leaps about in the picture, so the camera stands back.
        let view = &mut scene.viewpoints[0];
        view.position += (view.position - view.center) * 2.0 * animator.surge().usual / size;
        let shapes = std::mem::take(&mut scene.shapes);
        let mut surroundings = Surroundings { scene: scene.clone(), setting, area, size };
        surroundings.scene.nodes[NodeId::ROOT].shapes.clear();
        scene.shapes = shapes;
        if traveller.is_some() {
            surroundings.centre_on(place.filter(|_| is_alone).unwrap_or(dolly));
        }
        live::add_ground_in(&mut scene, surroundings.area, size, &surroundings.setting, job)?;
        if traveller.is_some() && scene.stage.ground.is_none() {
            live::add_grid(&mut scene, PITCH * size);
        }
        let start = traveller.as_ref().map(|traveller| frames[traveller.bones[0]]);
        let player = Self {
            fresh: animator.clone(),
            animator,
            character: Character { bones, ..Character::default() },
            shadow: patches(&scene, job)?.pop().zip(start),
            goals,
            traveller,
            surroundings,
            floor,
            speeds: BTreeMap::new(),
            orders: PageInput::default(),
            inputs: Inputs::default(),
            target: None,
            shift: Frame::IDENTITY,
            pose,
            frames,
            dolly,
            follows: is_alone,
            fault: None,
        };
        Ok((player, scene))
    }

    /// What a page must know before the first step.
    pub fn describe(&self) -> Value {
        let axes = self.character.bones.iter().map(|bone| axis_angle(bone.rest.rotation));
        json!({
            "goals": self.goals, "clips": self.animator.clips(), "steers": self.traveller.is_some(),
            "axes": Vec::from_iter(axes), "sight": self.sight(),
        })
    }

    pub fn dolly(&self) -> DVec3 {
        self.dolly
    }

    /// What the ground is to be laid from, around the place that the camera has come to.
    pub fn move_ground(&mut self) -> Surroundings {
        self.surroundings.centre_on(self.dolly);
        self.surroundings.clone()
    }

    fn height(&self) -> Option<&Formula> {
        self.surroundings.setting.ground.as_ref()
    }

    /// The frame of a traveller that is alone.
    fn place(&self) -> Option<Frame> {
        let traveller = self.traveller.as_ref().filter(|traveller| traveller.is_alone)?;
        let Transform { translation: origin, rotation, .. } = self.frames[traveller.bones[0]].into();
        Some(Frame { origin, rotation })
    }

    pub fn handover(&self) -> Handover {
        let (time, dolly) = (self.animator.time(), self.follows.then_some(self.dolly));
        Handover { time, orders: self.orders.clone(), target: self.target, dolly, place: self.place() }
    }

    /// Goes on from another creature, under those of its orders that still mean something.
    pub fn take_over(&mut self, Handover { time, mut orders, target, dolly, place }: Handover) {
        orders.marks.retain(|name, _| self.goals.iter().any(|goal| goal.name == *name));
        orders.clip = orders.clip.filter(|clip| self.animator.clips().contains(clip));
        orders.way = orders.way.filter(|_| self.traveller.is_some());
        self.orders = orders;
        if let Some(place) = place.filter(|_| self.place().is_some()) {
            self.settle_at(place);
        } else {
            let start = Instant::now();
            while self.animator.time() < time - 1e-6 && start.elapsed() < CATCHING_UP {
                self.advance((time - self.animator.time()).min(LONGEST_STEP));
            }
        }
        self.target = target.filter(|_| self.traveller.is_some());
        if let Some(dolly) = dolly.filter(|_| self.traveller.is_some()) {
            (self.dolly, self.follows) = (dolly, true);
        }
    }

    /// Shifts the animator's world so that the traveller, once it has found its feet, is at `place` and faces as that.
    fn settle_at(&mut self, place: Frame) {
        // The orders' way is in the page's world, so a trial under them would end facing elsewhere.
        let way = self.orders.way.as_mut().map(std::mem::take);
        (0..SETTLING_STEPS).for_each(|_| self.advance(LONGEST_STEP));
        let Some(reached) = self.place() else { return };
        let turn = place.rotation * reached.rotation.conjugate();
        let [y, w] = glam::DVec4::from(turn).yw().normalize_or(glam::DVec2::Y).to_array();
        let rotation = DQuat::from_xyzw(0.0, y, 0.0, w);
        let shift = Frame { origin: place.origin - rotation * reached.origin, rotation };
        self.inputs.ground = self.height().cloned().map(|height| -> Arc<crate::live::Height> {
            Arc::new(move |x, z| {
                let DVec3 { x, z, .. } = shift * DVec3::new(x, 0.0, z);
                height.at(x, z).unwrap_or(f64::NAN) - shift.origin.y
            })
        });
        (self.shift, self.animator) = (shift, self.fresh.clone());
        (0..SETTLING_STEPS).for_each(|_| self.advance(LONGEST_STEP));
        self.orders.way = way;
    }

    pub fn step(&mut self, mut orders: PageInput) {
        let tap = orders.tap.take().map(|ray| ray.map(DVec3::from));
        let tapped = tap.and_then(|[origin, direction]| self.spot(Ray { origin: self.dolly + origin, direction }));
        self.target = tapped.or(self.target).filter(|_| orders.way == Some([0.0; 3]));
        self.orders = orders;
        let (dt, before) = (self.orders.dt.clamp(0.0, LONGEST_STEP), self.middle());
        self.advance(dt);
        self.follows |= self.orders.way.is_some();
        if let (Some(before), Some(now), true) = (before, self.middle(), self.follows) {
            let left = lag::kept(dt, STEADYING);
            let most = (LAG * self.surroundings.size).max(left * self.dolly.distance(before));
            self.dolly = now + (left * (self.dolly - now)).clamp_length_max(most);
        }
    }

    /// What the camera follows. That is a hopper's course, and not its leaps.
    fn middle(&self) -> Option<DVec3> {
        let course = self.animator.traveller().filter(|_| self.animator.surge().usual > 0.0);
        self.traveller
            .as_ref()
            .map(|traveller| course.map_or_else(|| middle(traveller, &self.frames), |at| self.shift * at))
    }

    /// Where a line of sight meets the ground, or else the grid.
    fn spot(&self, Ray { origin, direction }: Ray) -> Option<DVec3> {
        let ray = Ray { origin, direction: direction.try_normalize()? };
        let sight = self.surroundings.scene.stage.fog.unwrap_or(SIGHT * self.surroundings.size);
        let level = || Some((self.floor - origin.y) / ray.direction.y).filter(|far| (0.0..sight).contains(far));
        Some(origin + ray.direction * self.height().map_or_else(level, |height| meet_ground(height, ray, sight))?)
    }

    fn advance(&mut self, dt: f64) {
        let inward = self.shift.inverse();
        self.inputs.velocity = self.velocity().map(|velocity| inward.rotation * velocity);
        self.inputs.clip.clone_from(&self.orders.clip);
        self.inputs.marks =
            self.orders.marks.iter().map(|(name, &place)| (name.clone(), inward * DVec3::from(place))).collect();
        self.fault = self.animator.step(dt, &self.inputs).err().map(|fault| fault.to_string());
        self.animator.pose(&self.character, &mut self.pose);
        self.pose[0] = self.shift.into();
        self.character.frames(&self.pose, &mut self.frames);
    }

    /// What the keys or the target ask for, in the page's world.
    fn velocity(&mut self) -> Option<DVec3> {
        let (way, here) = (DVec3::from(self.orders.way?), self.shift * self.animator.traveller()?);
        let gap = self.target.map(|target| (target - here).with_y(0.0));
        let gap = gap.filter(|gap| gap.length() > ARRIVED * self.surroundings.size);
        self.target = gap.and(self.target);
        let speed = self.speed();
        Some(gap.map_or(speed * way.clamp_length_max(1.0), |gap| (gap / BRAKING).clamp_length_max(speed)))
    }

    /// The speed at which the clip sets out on its own course.
    fn speed(&mut self) -> f64 {
        let clip = self.orders.clip.clone().filter(|clip| self.animator.clips().contains(clip));
        *self.speeds.entry(clip).or_insert_with_key(|clip| {
            let (mut trial, inputs) = (self.fresh.clone(), Inputs { clip: clip.clone(), ..Inputs::default() });
            let stride = |_| {
                let before = trial.traveller()?;
                trial.step(LONGEST_STEP, &inputs).ok()?;
                Some(trial.traveller()?.distance(before))
            };
            let speed = (0..TRIAL_STEPS).filter_map(stride).sum::<f64>() / (f64::from(TRIAL_STEPS) * LONGEST_STEP);
            speed.max(LEAST_SPEED * self.surroundings.size)
        })
    }

    pub fn sight(&self) -> FrameState {
        let (bones, Surroundings { size, area, .. }) = (&self.character.bones, &self.surroundings);
        let joint = |(index, &local): (usize, &Transform)| {
            let Transform { translation, rotation, scale } = live::placement(&self.character, index, local);
            let slide = translation - (bones[index].rest.origin - bones[bones[index].parent].rest.origin);
            let ([a, b, c], [d, e, f, g], [h, i, j]) = (slide.to_array(), axis_angle(rotation), scale.to_array());
            // Noise in the last digits would have the viewer set what does not move.
            let [a, b, c] = [a, b, c].map(|part| if part.abs() < 1e-9 * size { 0.0 } else { part });
            [a, b, c, d, e, f, g, h, i, j].map(|number| number as f32)
        };
        let mark = |goal: &Goal| (self.shift * self.animator.mark(&goal.name).unwrap_or_default()).to_array();
        let grid = ((self.dolly / (PITCH * size)).round() * PITCH * size).with_y(self.floor);
        let shadow = || {
            let ((patch, start), own) = (self.shadow.as_ref()?, self.traveller.as_ref()?.bones[0]);
            Some(patch.carried(self.height()?, start, &self.frames[own]).iter().flat_map(|it| it.to_array()).collect())
        };
        let strayed = self.dolly.xz().distance(area.center().xz()) > STRAYED * size;
        FrameState {
            time: self.animator.time(),
            joints: self.pose.iter().enumerate().map(joint).collect(),
            dolly: self.dolly.to_array(),
            goals: self.goals.iter().map(mark).collect(),
            target: self.target.map(Into::into),
            grid: (self.traveller.is_some() && self.height().is_none()).then_some(grid.into()),
            shadow: shadow(),
            hidden: self.is_hidden().unwrap_or(false),
            strayed: strayed && self.follows && self.height().is_some(),
            fault: self.fault.clone(),
        }
    }

    fn is_hidden(&self) -> Option<bool> {
        let (origin, eye) = (self.middle()?, self.dolly + DVec3::from(self.orders.eye?));
        Some(meet_ground(self.height()?, Ray { origin, direction: eye - origin }, 1.0).is_some())
    }
}

/// The mean place of a traveller's bones. A long body trails far behind the joint that is steered.
fn middle(traveller: &Traveller, frames: &[DAffine3]) -> DVec3 {
    traveller.bones.iter().map(|&bone| frames[bone].translation).sum::<DVec3>() / traveller.bones.len() as f64
}

fn axis_angle(rotation: DQuat) -> [f64; 4] {
    let (axis, angle) = rotation.to_axis_angle();
    axis.extend(angle).to_array()
}

/// The creatures that are running.
pub type Sessions = sessions::Sessions<Player>;
