//! Which bones a tilde lets give way, and which steps it makes solid.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::diag::{Diagnostic, Result};
use crate::language::rig::{JointId, JointRole, Rig, Segment, SegmentId, Tilde, TildeId};
use crate::language::vocabulary::{Bones, Hub, Physics};
use crate::motion::{Site, wave};

/// The sine of the steepest slope, against a walker's body, on which the ground may rise to a chain that is held still.
const STEEPEST_RISE: f64 = 0.7;

/// A bone that gives way.
#[derive(Clone, Copy)]
pub struct Bone {
    pub joint: JointId,
    /// The nearest `dangle` whose chain it is in. Without one it yields to contact alone.
    pub dangle: Option<TildeId>,
}

/// Where the bones meet a ground.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Floor {
    #[default]
    Never,
    /// Where the grammar or a program gives one.
    Given,
    /// At height 0, if none is given.
    Always,
}

/// What one task simulates. The outermost `dangle` or `collide` takes all those below it, since they push and pull
/// each other.
#[derive(Default)]
pub struct Selection {
    /// In order.
    pub bones: Vec<Bone>,
    /// The steps that contact is found for, in order.
    pub solids: Vec<SegmentId>,
    pub floor: Floor,
    /// Whether the solids meet each other.
    pub collides: bool,
}

fn is_physical(tilde: &Tilde) -> bool {
    tilde.verb.physics != Physics::None
}

/// Whether a tilde solves its chain for a purpose of its own, as a leg or a reaching arm does.
fn solves(tilde: &Tilde) -> bool {
    tilde.verb.bones != Bones::None && !tilde.verb.closed_form
}

fn bones_of(site: &Site, id: TildeId) -> impl Iterator<Item = JointId> + use<> {
    wave::joints(&site.at(id)).into_iter().map(|(joint, _)| joint)
}

/// The tildes that stand above a site's own, from the nearest outwards.
fn outer<'a>(site: &Site<'a>) -> impl Iterator<Item = TildeId> + use<'a> {
    site.rig.tildes_above(site.rig.joints[site.tilde.hub].parent)
}

/// The bones that the `dangle` and `collide` tildes from this one down move.
fn physical_bones(site: &Site) -> Result<BTreeMap<JointId, Option<TildeId>>> {
    let (rig, mut bones, mut visited) = (site.rig, BTreeMap::new(), 0);
    let mut collided = site.id;
    for id in [site.id].into_iter().chain(rig.tildes_below(site.id)) {
        let tilde = &rig.tildes[id];
        if tilde.verb.physics == Physics::Dangles {
            bones.extend(bones_of(site, id).inspect(|_| visited += 1).map(|joint| (joint, Some(id))));
        } else if tilde.verb.physics == Physics::Collides && id >= collided {
            collided = rig.tildes_below(id).last().unwrap_or(id);
            let last = rig.joints_below(id).last().unwrap_or(tilde.hub);
            let waves = rig.tildes_above(tilde.hub).chain(rig.tildes_below(id)).filter(|&id| rig.tildes[id].verb.waves);
            for joint in waves.flat_map(|id| bones_of(site, id)).inspect(|_| visited += 1) {
                if (tilde.hub..=last).contains(&joint) {
                    bones.entry(joint).or_default();
                }
            }
        }
        site.afford_joints(f64::from(visited))?;
    }
    Ok(bones)
}

impl Selection {
    pub fn of(site: &Site) -> Result<Self> {
        match is_physical(site.tilde) {
            true if outer(site).any(|id| is_physical(&site.rig.tildes[id])) => Ok(Self::default()),
            true => Self::written(site),
            false => Self::trailing(site),
        }
    }

    /// For an outermost `dangle` or `collide`.
    fn written(site: &Site) -> Result<Self> {
        let rig = site.rig;
        let bones: Vec<Bone> =
            physical_bones(site)?.into_iter().map(|(joint, dangle)| Bone { joint, dangle }).collect();
        let Some(first) = bones.first() else { return Ok(Self::default()) };
        let collides = [site.id]
            .into_iter()
            .chain(rig.tildes_below(site.id))
            .any(|id| rig.tildes[id].verb.physics == Physics::Collides);
        let carriers = || rig.tildes_above(first.joint).map(|id| &rig.tildes[id]);
        let floor = match () {
            () if carriers().any(|tilde| tilde.verb.grounded) => Floor::Always,
            () if collides || carriers().any(|tilde| tilde.verb.hub.travels()) => Floor::Given,
            () => Floor::Never,
        };
        let mut selection = Self { bones, solids: Vec::new(), floor, collides };
        if floor != Floor::Never {
            selection.solids = selection.steps_below(site, collides, |tilde| tilde.aims());
        }
        if collides {
            selection.solids.extend(body_around(site));
            selection.solids.sort_unstable();
        }
        Ok(selection)
    }

    /// For a traveller: the chains that hang off it, have no other master, and may come down to the ground.
    fn trailing(site: &Site) -> Result<Self> {
        let (rig, hub, walks) = (site.rig, site.tilde.hub, site.tilde.verb.walks);
        let has_ground = walks || (rig.setting.ground.is_some() && !site.in_place);
        if !has_ground || outer(site).any(|id| rig.tildes[id].verb.physics == Physics::Dangles) {
            return Ok(Self::default());
        }
        let mover = site.mover().filter(|_| solves(site.tilde));
        let own = mover.map(|mover| (mover.plan)(site)).transpose()?.unwrap_or_default();
        let below = || rig.tildes_below(site.id).map(|id| (id, &rig.tildes[id]));
        let legs = || below().filter(|(_, tilde)| tilde.verb.stands);
        let hips = legs().map(|(_, leg)| leg.hub);
        let mut taken: FxHashSet<JointId> =
            rig.joints_up_to(hub, own.moves.into_iter().chain(hips)).into_iter().collect();
        let collider = outer(site).filter(|&id| rig.tildes[id].verb.physics == Physics::Collides).last();
        taken.extend(physical_bones(&site.at(collider.unwrap_or(site.id)))?.into_keys());
        let waves = below().filter(|(_, tilde)| tilde.verb.waves);
        let waved: FxHashSet<JointId> = waves.flat_map(|(id, _)| bones_of(site, id)).collect();

        // A swimmer or a flier may come down to the ground with any part, and so may a body with no legs.
        let feet = legs().filter_map(|(id, _)| rig.tip(id)).map(|(foot, _)| foot.origin.y).reduce(f64::max);
        let sole = feet.filter(|_| walks).unwrap_or(f64::INFINITY);
        let mut places = FxHashMap::from_iter([(hub, Place::default())]);
        let (mut found, mut low) = (Vec::new(), FxHashSet::default());
        for joint in rig.joints_below(site.id) {
            let Some(mut place) = places.get(&rig.joints[joint].parent).copied() else { continue };
            let tilde = rig.tilde_at(joint).map(|id| &rig.tildes[id]);
            if tilde.is_some_and(|tilde| tilde.aims() || solves(tilde)) {
                continue;
            }
            let turns = tilde.is_some_and(|tilde| !matches!(tilde.hub_motion(), Hub::Still | Hub::Mirrors));
            place.swings |= turns || waved.contains(&joint);
            if let Some(step) = rig.bone(joint).filter(|_| !taken.contains(&joint)) {
                let root = *place.root.get_or_insert(joint);
                let base = rig.joints[root].rest.origin;
                let reach = step.end.distance(base) + step.width / 2.0;
                let lowest = if place.swings { base.y - reach } else { step.end.y - STEEPEST_RISE * reach };
                low.extend((lowest < sole).then_some(root));
                found.push((joint, root));
            }
            places.insert(joint, place);
        }
        let bones = found.into_iter().filter(|(_, root)| low.contains(root));
        let bones = bones.map(|(joint, _)| Bone { joint, dangle: None }).collect();
        let mut selection = Self { bones, floor: if walks { Floor::Always } else { Floor::Given }, ..Self::default() };
        selection.solids = selection.steps_below(site, false, |tilde| tilde.aims() || solves(tilde));
        Ok(selection)
    }

    /// The steps below a tilde that the bones carry, or `all` of them, but none past a tilde that `stops` the search.
    fn steps_below(&self, site: &Site, all: bool, stops: impl Fn(&Tilde) -> bool) -> Vec<SegmentId> {
        let (rig, hub) = (site.rig, site.tilde.hub);
        let mut solid = vec![all];
        for joint in rig.joints_below(site.id) {
            let tilde = rig.tilde_at(joint).map(|id| &rig.tildes[id]);
            let goes_on = !tilde.is_some_and(|tilde| stops(tilde) && !tilde.verb.hub.travels());
            solid.push(
                self.place(joint).is_some() || (solid[rig.joints[joint].parent.index() - hub.index()] && goes_on),
            );
        }
        let steps = (rig.first_step(site.id).0..).map(SegmentId).zip(rig.segments_below(site.id));
        // Flat steps with no joints of their own are fur and feathers, which give way.
        let is_firm = |id, step: &Segment| !step.object.is_flat() || rig.joints[step.joint].role == JointRole::Bone(id);
        let steps = steps.filter(|&(id, step)| solid[step.joint.index() - hub.index()] && is_firm(id, step));
        steps.map(|(id, _)| id).collect()
    }

    /// A joint's place among the bones.
    pub fn place(&self, joint: JointId) -> Option<usize> {
        self.bones.binary_search_by_key(&joint, |bone| bone.joint).ok()
    }

    /// The bones, the joints of the solids, and all that carry them, with parents first.
    pub fn joints(&self, rig: &Rig) -> Vec<JointId> {
        let solids = self.solids.iter().map(|&step| rig.segments[step].joint);
        rig.joints_up_to(JointId::WORLD, self.bones.iter().map(|bone| bone.joint).chain(solids))
    }

    pub fn dangles<'a>(&self, rig: &'a Rig) -> impl Iterator<Item = &'a Tilde> {
        self.bones.iter().filter_map(|bone| bone.dangle).map(|id| &rig.tildes[id])
    }

    pub fn remark_on_idle_tildes(&self, site: &Site) {
        let (message, hint) = if site.tilde.verb.physics == Physics::Dangles && bones_of(site, site.id).next().is_none()
        {
            ("this `dangle` has no chain", "draw some steps after it, or add `branches=1` if they are all in brackets")
        } else if site.tilde.verb.physics == Physics::Collides
            && self.bones.is_empty()
            && !outer(site).any(|id| is_physical(&site.rig.tildes[id]))
        {
            ("no chain waves or dangles below this `collide`", "put it before the branches that are to keep apart")
        } else {
            return;
        };
        site.job.remark(Diagnostic::warning(message).at(site.tilde.span).hint(hint));
    }
}

/// What holds at a joint below a traveller.
#[derive(Clone, Copy, Default)]
struct Place {
    /// The first bone of the free chain that it is on.
    root: Option<JointId>,
    /// Whether something between it and the traveller moves it.
    swings: bool,
}

/// The steps of the same creature that are not below a tilde but within its reach: those that carry it, and those that
/// ride on them outside any other chain.
fn body_around(site: &Site) -> Vec<SegmentId> {
    let (rig, hub) = (site.rig, site.tilde.hub);
    let (origin, below) = (rig.joints[hub].rest.origin, rig.segments_below(site.id));
    let reach = below.iter().map(|step| (step.way - site.tilde.way).abs() + step.length() + step.width);
    let reach = reach.fold(0.0, f64::max);
    let carriers: FxHashSet<JointId> = rig.ancestry(hub).collect();
    // What stands still in the world is no part of a traveller.
    let travels = rig.tildes_above(hub).find(|&id| rig.tildes[id].verb.hub.travels());
    let creature = travels.or(rig.placement_at(hub).and_then(|placement| rig.tilde_at(placement.root)));
    let (first, steps) = creature.map_or((0, &rig.segments[..]), |id| (rig.first_step(id).0, rig.segments_below(id)));
    let is_plain = |joint: JointId| match rig.joints[joint].role {
        JointRole::Bone(_) => false,
        JointRole::Hub(id) => !rig.tildes[id].aims() && !rig.tildes[id].verb.hub.travels(),
        _ => true,
    };
    let own = rig.first_step(site.id).0..rig.first_step(site.id).0 + below.len() as u32;
    let near = (first..).zip(steps).filter(|(index, step)| {
        !own.contains(index)
            && step.start.distance(origin) <= reach + step.length() + step.width
            && rig.ancestry(step.joint).take_while(|joint| !carriers.contains(joint)).all(is_plain)
    });
    near.map(|(index, _)| SegmentId(index)).collect()
}
