//! One solve of a limb, at one moment.

use std::f64::consts::PI;

use glam::{DAffine3, DQuat, DVec3};

use super::method::Method;
use super::moment::{Moment, Timeline, apart};
use crate::ik::body::{self, Body, Goal};
use crate::ik::gradient::{self, Comfort};
use crate::ik::two_bone::{self, Bend};
use crate::ik::{Chain, Effort, Joint, Link, arc, ccd, fabrik, jacobian, pole};
use crate::space::Frame;

/// The miss at which a solver stops, as a share of the limb's length.
const TOLERANCE: f64 = 5e-5;
/// A free base trails at most this many times as far from home as it must.
const TRAIL: f64 = 2.5;

/// A turn for each link, and how far a free root has slid.
#[derive(Clone, Debug)]
pub struct Pose {
    pub turns: Vec<DQuat>,
    pub shift: DVec3,
}

impl Pose {
    pub fn lerp(&self, other: &Self, share: f64) -> Self {
        let turns = self.turns.iter().zip(&other.turns).map(|(from, to)| from.slerp(*to, share).normalize()).collect();
        Self { turns, shift: self.shift.lerp(other.shift, share) }
    }

    /// The largest angle by which a joint differs.
    pub fn apart(&self, other: &Self) -> f64 {
        self.turns.iter().zip(&other.turns).map(|(a, b)| apart(*a, *b)).fold(0.0, f64::max)
    }

    /// The pose that departs from the posture of `to` as this one does from that of `from`.
    pub fn carried(&self, from: &Moment, to: &Moment) -> Self {
        let postures = from.posture.iter().zip(&to.posture);
        let turns = self.turns.iter().zip(postures).map(|(turn, (from, to))| *turn * from.conjugate() * *to).collect();
        Self { turns, shift: self.shift }
    }
}

/// What a solve is for.
#[derive(Clone, Copy)]
pub enum Aim {
    /// The best pose that this many restarts find, wherever it lies.
    Search { restarts: usize },
    /// The next pose of a motion.
    Track,
    /// The least change that puts the tip back on its goal. Comfort keeps the miss that it chose, up to this share.
    Hold { allowance: f64 },
}

/// A limb with its joints decided.
pub struct Solver<'a> {
    pub timeline: &'a Timeline<'a>,
    pub joints: Vec<Joint>,
    radii: Vec<f64>,
    soften: f64,
}

impl<'a> Solver<'a> {
    pub fn new(timeline: &'a Timeline<'a>, joints: Vec<Joint>) -> Self {
        let (limb, site) = (timeline.limb, timeline.limb.site);
        let radii = limb.bones.iter().map(|&bone| site.rig.bone(bone).map_or(0.0, |step| step.width / 2.0)).collect();
        Self { timeline, joints, radii, soften: site.tilde.try_number("soften").unwrap_or(0.0) }
    }

    pub fn method(&self) -> Method {
        self.timeline.limb.method
    }

    fn links(&self, moment: &Moment) -> Vec<Link> {
        moment.links.iter().zip(&self.joints).map(|(link, &joint)| Link { joint, ..*link }).collect()
    }

    fn body<'b>(&'b self, links: &'b [Link]) -> Body<'b> {
        Body { links, parents: &self.timeline.limb.parents, free_root: self.timeline.limb.free_root }
    }

    /// Whether it is a chain whose base is dragged after its goal.
    fn is_dragged(&self) -> bool {
        self.timeline.limb.free_root && self.method() != Method::Body
    }

    /// Where each tip would be if the links were rigid.
    fn rigid_tips(&self, moment: &Moment, pose: &Pose) -> Vec<Frame> {
        let frames = self.body(&moment.links).frames(&pose.turns, pose.shift);
        moment.goals.iter().map(|goal| frames[goal.link] * goal.tip).collect()
    }

    pub fn tips(&self, moment: &Moment, pose: &Pose) -> Vec<Frame> {
        let mut tips = self.rigid_tips(moment, pose);
        if let Some((rests, ends)) = moment.warps.split_at_checked(pose.turns.len()) {
            let mut frames: Vec<DAffine3> = Vec::with_capacity(rests.len());
            for ((rest, &turn), parent) in rests.iter().zip(&pose.turns).zip(&self.timeline.limb.parents) {
                let carrier = parent.map_or(DAffine3::from_translation(pose.shift), |parent| frames[parent]);
                frames.push(carrier * *rest * DAffine3::from_quat(turn));
            }
            for ((tip, end), goal) in tips.iter_mut().zip(ends).zip(&moment.goals) {
                tip.origin = frames[goal.link].transform_point3(end.translation);
            }
        }
        tips
    }

    /// By how much a chain's goal is beyond its reach from where it rests.
    pub fn beyond(&self, moment: &Moment) -> f64 {
        if self.method() == Method::Body || !moment.warps.is_empty() {
            return 0.0;
        }
        (moment.goals[0].target.origin.distance(moment.chain().root()) - moment.chain().length()).max(0.0)
    }

    /// The worst miss that the limb's length does not explain, as a share of that length.
    pub fn excess(&self, moment: &Moment, pose: &Pose) -> f64 {
        let miss = |((tip, goal), length): ((Frame, &Goal), &f64)| {
            let (mut target, chain) = (goal.target.origin, moment.chain());
            if self.method() != Method::Body && !self.is_dragged() && moment.warps.is_empty() {
                target =
                    chain.root() + (chain.soften(target, self.soften) - chain.root()).clamp_length_max(chain.length());
            }
            let exact = goal.rotation > 0.0 && !self.method().compromises();
            let askew = if exact { apart(tip.rotation, goal.target.rotation) / (4.0 * PI) } else { 0.0 };
            if *length > 0.0 { askew + tip.origin.distance(target) / length } else { askew }
        };
        self.tips(moment, pose).into_iter().zip(&moment.goals).zip(&self.timeline.lengths).map(miss).fold(0.0, f64::max)
    }

    pub fn limit(&self, pose: &mut Pose) {
        self.joints.iter().zip(&mut pose.turns).for_each(|(joint, turn)| *turn = joint.limit(*turn));
    }

    /// The legal pose `share` of the way between two others. A limited joint goes by way of its own range.
    pub fn blend(&self, from: &Pose, to: &Pose, share: f64) -> Pose {
        let turns = self.joints.iter().zip(from.turns.iter().zip(&to.turns));
        let turns = turns.map(|(joint, (from, to))| joint.blend(*from, *to, share)).collect();
        Pose { turns, shift: from.shift.lerp(to.shift, share) }
    }

    /// Lets a free chain trail after a goal that is out of reach from its home. Returns whether it is.
    pub fn drag(&self, moment: &Moment, pose: &mut Pose) -> bool {
        if !self.is_dragged() {
            return false;
        }
        let (links, beyond) = (self.links(moment), self.beyond(moment));
        if beyond > 0.0 {
            let chain = Chain { links: &links, ..moment.chain() };
            pose.shift += fabrik::drag(&chain, moment.goals[0].target.origin - pose.shift, &mut pose.turns);
        }
        pose.shift = pose.shift.clamp_length_max(TRAIL * beyond);
        beyond > 0.0
    }

    /// Turns each chain towards its pole by at most `most`, and returns whether there is any.
    pub fn face(&self, moment: &Moment, most: f64, pose: &mut Pose) -> bool {
        if moment.poles.iter().all(Option::is_none) {
            return false;
        }
        let (limb, links) = (self.timeline.limb, self.links(moment));
        let frames = self.body(&links).frames(&pose.turns, pose.shift);
        for ((end, goal), pole) in limb.ends.iter().zip(&moment.goals).zip(&moment.poles) {
            let (Some(pole), Some(first)) = (*pole, end.chain.clone().next()) else { continue };
            if let Method::Look { ahead, above } = self.method() {
                let roll = pole::swivel(ahead, above, frames[0].inverse() * pole, most);
                pose.turns[0] = self.joints[0].limit(pose.turns[0] * roll);
            } else if end.chain.clone().skip(1).all(|link| limb.parents[link] == Some(link - 1)) {
                let pole = limb.parents[first].map_or(pole - pose.shift, |parent| frames[parent].inverse() * pole);
                let chain = Chain { links: &links[end.chain.clone()], tip: goal.tip };
                pole::face(&chain, pole, most, &mut pose.turns[end.chain.clone()]);
            }
        }
        true
    }

    /// The answer of a direct method, which depends on this moment alone.
    pub fn afresh(&self, moment: &Moment) -> Pose {
        let mut pose = Pose { turns: moment.posture.clone(), shift: DVec3::ZERO };
        if self.method() == Method::TwoBone {
            let (links, bend) = (self.links(moment), Bend { pole: moment.poles[0], soften: self.soften });
            two_bone::solve(
                &Chain { links: &links, ..moment.chain() },
                moment.goals[0].target.origin,
                bend,
                &mut pose.turns,
            );
        }
        self.solve(moment, Aim::Track, &mut pose);
        if self.method() != Method::TwoBone {
            self.face(moment, PI, &mut pose);
        }
        pose
    }

    pub fn solve(&self, moment: &Moment, aim: Aim, pose: &mut Pose) {
        let (links, mut goals) = (self.links(moment), moment.goals.clone());
        self.solve_rigid(moment, &links, &goals, aim, pose);
        // Under an uneven scale, the rigid links aim off by as much as they are wrong.
        for _ in 0..if moment.warps.is_empty() { 0 } else { 60 } {
            if self.excess(moment, pose) <= 2.0 * TOLERANCE {
                break;
            }
            let errors = self.rigid_tips(moment, pose).into_iter().zip(self.tips(moment, pose));
            for ((goal, wanted), (rigid, tip)) in goals.iter_mut().zip(&moment.goals).zip(errors) {
                goal.target.origin = rigid.origin + 0.6 * (wanted.target.origin - tip.origin);
            }
            self.solve_rigid(moment, &links, &goals, Aim::Hold { allowance: 0.0 }, pose);
        }
        if self.is_dragged() && self.excess(moment, pose) > 2.0 * TOLERANCE {
            pose.shift += moment.goals[0].target.origin - self.tips(moment, pose)[0].origin;
        }
    }

    fn solve_rigid(&self, moment: &Moment, links: &[Link], goals: &[Goal], aim: Aim, pose: &mut Pose) {
        let effort = match aim {
            Aim::Search { restarts } => Effort { tolerance: TOLERANCE, restarts, ..Effort::default() },
            _ => Effort { tolerance: TOLERANCE, iterations: 600, restarts: 0 },
        };
        let (chain, turns) = (&Chain { links, tip: goals[0].tip }, &mut pose.turns[..]);
        let origin = chain.soften(goals[0].target.origin - pose.shift, self.soften);
        let goal = Frame { origin, ..goals[0].target };
        match self.method() {
            Method::TwoBone => _ = two_bone::solve(chain, origin, Bend::default(), turns),
            Method::Fabrik => _ = fabrik::solve(chain, origin, effort, turns),
            Method::Ccd { damping } => _ = ccd::solve(chain, origin, damping, effort, turns),
            Method::Jacobian if goals[0].rotation > 0.0 => _ = jacobian::solve_pose(chain, goal, effort, turns),
            Method::Jacobian => _ = jacobian::solve(chain, origin, effort, turns),
            Method::Gradient { distance, rotation, torsion, avoid } if self.method().compromises() => {
                let (posture, radii) = (&moment.posture[..], &self.radii[..]);
                let comfort = Comfort { distance, rotation, torsion, posture, avoid, radii, inertia: 0.0 };
                let (goal, comfort, effort) = match aim {
                    Aim::Search { .. } => (goal, comfort, Effort { iterations: 200, ..effort }),
                    Aim::Track => {
                        (goal, Comfort { inertia: 0.5 * distance, ..comfort }, Effort { iterations: 6, ..effort })
                    }
                    Aim::Hold { allowance } => {
                        let miss = (chain.end(turns).origin - origin).clamp_length_max(allowance * chain.length());
                        (Frame { origin: origin + miss, ..goal }, Comfort::default(), effort)
                    }
                };
                gradient::solve(chain, goal, &comfort, effort, turns);
            }
            Method::Gradient { .. } => _ = gradient::solve(chain, goal, &Comfort::default(), effort, turns),
            Method::Body => {
                let effort = Effort { tolerance: TOLERANCE / 2.0, iterations: effort.iterations / 10, ..effort };
                body::solve(&self.body(links), goals, effort, turns, &mut pose.shift);
            }
            Method::Look { ahead, .. } => {
                turns[0] = links[0].joint.limit(arc(turns[0] * ahead, links[0].rest.inverse() * origin) * turns[0]);
            }
        }
    }
}
