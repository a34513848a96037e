//! Where solids meet the ground and each other, and the forces that keep them apart.
//!
//! A contact is a plane, chosen where the solids were still apart, so that a thin one cannot pass through another in a
//! step. Its force is the multiplier of an augmented Lagrangian, and is kept from step to step: at rest it is found
//! exactly, and nothing jitters. A chain with mass has Coulomb friction on the ground.

use glam::{DAffine3, DQuat, DVec2, DVec3, Vec3Swizzles};

use super::broad_phase::BroadPhase;
use super::capsule::Capsule;
use super::model::Multibody;
use super::rods::{Rods, Step};
use super::solids::{Solids, moved};
use crate::base::diag::Result;
use crate::base::space::Frame;
use crate::motion::TOLERANCE;
use crate::motion::ground::Ground;

/// How many times as stiff a contact is as what it pushes. Two chains are solved each by itself, and would drag each
/// other along if theirs were as stiff as one with something fixed.
const AGAINST_FIXED: f64 = 20.0;
const AGAINST_CHAIN: f64 = 4.0;
/// The share of its force that a contact keeps from one step to the next. One that cannot be met stays bounded.
const MEMORY: f64 = 0.98;
/// The coefficient of friction on the ground, and the speed, in a chain's lengths a second, below which it fades.
const FRICTION: f64 = 0.6;
const CREEP: f64 = 2e-4;
/// The share of a chain's length within which another solid is watched, and the ground.
const NEAR_SOLID: f64 = 0.015;
const NEAR_GROUND: f64 = 0.1;
/// The most by which a point nears the ground for each unit that it moves: that of a slope of 70°.
const CLOSING: f64 = 3.0;
/// The share of a chain's length over which the ground's slope is measured.
const SLOPE_SPAN: f64 = 1e-3;
/// The sine of the slope at which a chain that starts under the ground comes up out of it.
const SURFACING: f64 = 0.5;
/// The share of its radius to which a contact is solved.
const PRECISION: f64 = 0.03;
/// The most pairs of near solids in one step, for each solid. A heap has more, and overlaps where they are left out.
const MOST_PAIRS: usize = 24;
/// The iterations in which a contact may let go. Later, those along a chain would take turns without end.
const RELEASING: usize = 2;

/// One of the two points of a contact.
#[derive(Clone, Copy, Default)]
struct Side {
    rod: Option<usize>,
    /// In the frame of that rod, or else in the world.
    point: DVec3,
    stiffness: f64,
    /// From the rod's base to the point, in the world.
    arm: DVec3,
}

#[derive(Clone, Copy, Default)]
struct Contact {
    /// The first solid, and the second or one past the last for each probe.
    key: (usize, usize),
    sides: [Side; 2],
    /// From the second side to the first.
    normal: DVec3,
    /// How far apart the points must be along it, and to within what.
    gap: f64,
    precision: f64,
    /// That of both sides in a row.
    stiffness: f64,
    force: f64,
    /// How far the points are short of the gap.
    depth: f64,
    /// With friction: where the first point would be if it did not slip, and the slip below which that fades.
    grip: Option<(DVec3, f64)>,
    /// Whether the rods are solved with its stiffness.
    is_active: bool,
}

impl Contact {
    /// The first rods of the trees that it is on.
    fn trees(&self, model: &Multibody) -> impl Iterator<Item = usize> {
        self.sides.iter().filter_map(|side| Some(model.links[side.rod?].root))
    }
}

/// The contacts of a running simulation. Its lists never change their lengths.
#[derive(Clone)]
pub struct Contacts {
    /// Each solid against its rod, or in the world if it has none.
    own: Vec<Capsule>,
    /// Each in the world, as the last step left it and as this one is guessed to.
    was: Vec<Capsule>,
    guessed: Vec<Capsule>,
    /// Where each one's ends were as it was last tried against the ground, and how far they may go before it is again.
    leeways: Vec<([DVec3; 2], f64)>,
    tree: BroadPhase,
    /// The first `count` are in use, in the order of their keys.
    list: Vec<Contact>,
    count: usize,
    /// The keys and forces of those that pressed in the last step.
    pressed: Vec<((usize, usize), f64)>,
}

impl Contacts {
    pub fn new(model: &Multibody) -> Self {
        let Solids { each, tree, .. } = &model.solids;
        let pairs = if tree.is_empty() { 0 } else { MOST_PAIRS * each.len() };
        let (room, capsules) =
            (pairs + each.iter().map(|solid| solid.probes).sum::<usize>(), vec![Capsule::default(); each.len()]);
        Self {
            own: capsules.clone(),
            was: capsules.clone(),
            guessed: capsules,
            leeways: vec![Default::default(); each.len()],
            tree: tree.clone(),
            list: vec![Contact::default(); room],
            count: 0,
            pressed: vec![((0, 0), 0.0); room],
        }
    }

    /// Reads the solids off their `nodes`: each one's frame in the world, and its orientation without any scale.
    pub fn guide(&mut self, model: &Multibody, nodes: &[(DAffine3, DQuat)]) {
        for (own, solid) in self.own.iter_mut().zip(&model.solids.each) {
            let ((frame, rotation), capsule) = (nodes[solid.node], &solid.capsule);
            let axes = [frame.matrix3.x_axis, frame.matrix3.y_axis, frame.matrix3.z_axis].map(DVec3::length);
            let radii = if DVec3::from(axes).abs_diff_eq(DVec3::ONE, TOLERANCE) {
                capsule.radii
            } else {
                capsule.radii
                    * DVec3::from(DVec3::AXES.map(|axis| frame.transform_vector3(capsule.rotation * axis).length()))
            };
            *own = Capsule {
                ends: capsule.ends.map(|end| frame.transform_point3(end)),
                rotation: rotation * capsule.rotation,
                radii,
            };
            if let Some(rod) = solid.rod {
                let (base, rotation) = nodes[model.links[rod].node];
                *own = moved(own, Frame { origin: base.translation, rotation }.inverse());
            }
        }
    }

    fn place(own: &[Capsule], model: &Multibody, rods: &Rods, world: &mut [Capsule]) {
        for ((world, own), solid) in world.iter_mut().zip(own).zip(&model.solids.each) {
            let state = solid.rod.map(|rod| &rods.states[rod]);
            *world = state.map_or(*own, |state| moved(own, Frame { origin: state.origin, rotation: state.rotation }));
        }
    }

    /// Notes where the solids are as a step ends.
    pub fn advance(&mut self, model: &Multibody, rods: &Rods) {
        Self::place(&self.own, model, rods, &mut self.was);
    }

    /// Goes on from the same solids in another clip.
    pub fn take_over(&mut self, before: &Self) {
        self.was.copy_from_slice(&before.was);
        self.clear();
    }

    pub fn clear(&mut self) {
        self.count = 0;
    }

    /// Finds what may touch in a step that has been predicted.
    pub fn find(&mut self, model: &Multibody, rods: &Rods, step: Step, ground: Option<Ground>) -> Result<()> {
        let mut pressed = 0;
        for contact in self.list[..std::mem::take(&mut self.count)].iter().filter(|contact| contact.force > 0.0) {
            (self.pressed[pressed], pressed) = ((contact.key, contact.force), pressed + 1);
        }
        Self::place(&self.own, model, rods, &mut self.guessed);
        ground.map_or(Ok(()), |ground| self.find_ground(model, rods, step, ground))?;
        self.find_pairs(model, step);
        let (list, pressed) = (&mut self.list[..self.count], &self.pressed[..pressed]);
        list.sort_unstable_by_key(|contact| contact.key);
        for contact in list {
            let known = pressed.binary_search_by_key(&contact.key, |known| known.0);
            contact.force = known.map_or(0.0, |known| MEMORY * pressed[known].1);
        }
        Ok(())
    }

    fn find_ground(&mut self, model: &Multibody, rods: &Rods, step: Step, ground: Ground) -> Result<()> {
        // A program may change its ground at any step.
        let is_fixed = !matches!(ground, Ground::Supplied(_));
        for (index, solid) in model.solids.each.iter().enumerate() {
            let Some(rod) = solid.rod else { continue };
            let (capsule, link) = (&self.guessed[index], &model.links[rod]);
            let (tried, leeway) = &mut self.leeways[index];
            if is_fixed && (0..2).all(|end| tried[end].distance(capsule.ends[end]) < *leeway) {
                continue;
            }
            (*tried, *leeway) = (capsule.ends, if model.rods[rod].is_held && is_fixed { f64::MAX } else { 0.0 });
            for probe in 1..=solid.probes {
                let share = probe as f64 / solid.probes as f64;
                let place = capsule.point(share);
                let Some(below) = ground.floor(place.xz())?.map(|height| place.with_y(height)) else {
                    *leeway = 0.0;
                    continue;
                };
                let clearance = place.y - below.y - (capsule.radii.max_element() + NEAR_GROUND * solid.size);
                *leeway = leeway.min(clearance / CLOSING);
                if clearance > 0.0 {
                    continue;
                }
                let base = rods.states[link.root].origin;
                let span = SLOPE_SPAN * solid.size;
                let height = |spot: DVec2| ground.floor(spot).map(|height| height.unwrap_or(below.y));
                let rise = |axis: DVec2| height(place.xz() + axis * span).map(|height| height - below.y);
                let normal = DVec3::new(-rise(DVec2::X)?, span, -rise(DVec2::Y)?).normalize_or(DVec3::Y);
                // A chain is not asked to be higher than its root, which it cannot move.
                let (point, root, radius) =
                    (self.own[index].point(share), base.y - height(base.xz())?, capsule.radius(normal));
                let highest = root.max((root + SURFACING * (link.way + point.length())).min(0.0));
                let stiffness = AGAINST_FIXED * solid.stiffness(&model.rods, step);
                self.list[self.count] = Contact {
                    key: (index, model.solids.count() + probe),
                    sides: [
                        Side { rod: solid.rod, point, stiffness, ..Side::default() },
                        Side { point: below, ..Side::default() },
                    ],
                    normal,
                    gap: (radius + solid.margin(radius)).min(highest),
                    precision: PRECISION * (radius + solid.margin(radius)),
                    stiffness,
                    grip: (!model.rods[rod].is_held).then(|| {
                        (self.was[index].point(share) + model.headwind * step.dt, CREEP * solid.size * step.dt)
                    }),
                    ..Contact::default()
                };
                self.count += 1;
            }
        }
        Ok(())
    }

    fn find_pairs(&mut self, model: &Multibody, step: Step) {
        let (Self { own, was, guessed, tree, list, count, .. }, solids) = (self, &model.solids);
        let near = |index: usize| NEAR_SOLID * solids.each[index].size;
        tree.refit(|index| was[index].bounds(0.0).union(guessed[index].bounds(near(index))));
        tree.pairs(&mut |a, b| {
            let (shares, normal) = was[a].nearest(&was[b]);
            let radii = [a, b].map(|index| guessed[index].radius(normal));
            let gap = radii[0] + solids.each[a].margin(radii[0]) + radii[1] + solids.each[b].margin(radii[1]);
            let apart = (guessed[a].point(shares[0]) - guessed[b].point(shares[1])).dot(normal);
            if apart > gap + near(a) + near(b) || solids.joined.contains(&(a, b)) {
                return true;
            }
            let is_fixed = solids.each[a].rod.and(solids.each[b].rod).is_none();
            let side = |index: usize, share: f64| {
                let solid = &solids.each[index];
                let stiffness =
                    solid.stiffness(&model.rods, step) * if is_fixed { AGAINST_FIXED } else { AGAINST_CHAIN };
                Side { rod: solid.rod, point: own[index].point(share), stiffness, ..Side::default() }
            };
            let sides = [side(a, shares[0]), side(b, shares[1])];
            let stiffness = 1.0 / (1.0 / sides[0].stiffness + 1.0 / sides[1].stiffness);
            let Some(free) = list.get_mut(*count) else { return false };
            *free = Contact {
                key: (a, b),
                sides,
                normal,
                gap,
                precision: PRECISION * gap,
                stiffness,
                ..Contact::default()
            };
            *count += 1;
            true
        });
    }

    /// Measures the contacts where the rods are. At first, each tree that one presses on is marked as `unsolved`.
    pub fn measure(&mut self, model: &Multibody, rods: &Rods, iteration: usize, unsolved: &mut [bool]) {
        for contact in &mut self.list[..self.count] {
            let [one, other] = contact.sides.each_mut().map(|side| {
                let Some(state) = side.rod.map(|rod| &rods.states[rod]) else { return side.point };
                side.arm = state.rotation * side.point;
                state.origin + side.arm
            });
            contact.depth = contact.gap - (one - other).dot(contact.normal);
            contact.is_active = (contact.is_active && iteration >= RELEASING)
                || contact.force + contact.stiffness * contact.depth > 0.0;
            contact.trees(model).for_each(|tree| unsolved[tree] |= contact.is_active && iteration == 0);
        }
    }

    /// Adds the active ones to the energies of the trees that are being solved.
    pub fn press(&self, model: &Multibody, rods: &mut Rods, solving: &[bool]) {
        let counts = |contact: &&Contact| contact.is_active && contact.trees(model).any(|tree| solving[tree]);
        for contact in self.list[..self.count].iter().filter(counts) {
            let force = (contact.force + contact.stiffness * contact.depth).max(0.0);
            for (side, normal) in contact.sides.iter().zip([contact.normal, -contact.normal]) {
                if let Some(rod) = side.rod.filter(|&rod| solving[model.links[rod].root]) {
                    rods.energies[rod].press(side.arm, normal, [force, contact.force], side.stiffness);
                }
            }
            if let (Some((anchor, least)), Side { rod: Some(rod), arm, .. }) = (contact.grip, contact.sides[0]) {
                // The spring that would give the force of friction at this slip.
                let slip = (rods.states[rod].origin + arm - anchor).reject_from_normalized(contact.normal);
                let stiffness = FRICTION * contact.force / slip.length().max(least);
                for tangent in <[DVec3; 2]>::from(contact.normal.any_orthonormal_pair()) {
                    rods.energies[rod].press(arm, tangent, [-stiffness * slip.dot(tangent); 2], stiffness);
                }
            }
        }
    }

    /// Takes the forces that the solved trees ask for. Where one changes much, its trees are marked as `unsolved`.
    pub fn update(&mut self, model: &Multibody, rods: &Rods, solving: &[bool], unsolved: &mut [bool]) {
        for contact in
            self.list[..self.count].iter_mut().filter(|contact| contact.trees(model).any(|tree| solving[tree]))
        {
            let [one, other] = contact.sides.map(|side| {
                let rod = side.rod.filter(|&rod| solving[model.links[rod].root]);
                rod.map_or(DVec3::ZERO, |rod| rods.energies[rod].motion(side.arm))
            });
            let depth = contact.depth - (one - other).dot(contact.normal);
            let force = (contact.force + contact.stiffness * depth).max(0.0);
            let changes = (force - contact.force).abs() > contact.stiffness * contact.precision;
            contact.trees(model).for_each(|tree| unsolved[tree] |= changes);
            // One that the solution knew nothing of has no force yet: its depth will press in the next.
            contact.force = if contact.is_active { force } else { 0.0 };
        }
    }
}
