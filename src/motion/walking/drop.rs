//! `drop`: keeps a point on the ground, straight below or above where it would be.

use glam::{DAffine3, DVec3, Vec3Swizzles};

use super::timeline::Timeline;
use crate::base::diag::Result;
use crate::base::space::{Bounds, Transform};
use crate::motion::ground::Ground;
use crate::motion::{Context, Controller, Drive, Outcome, Plan, Site, Start, Tick};

/// How far a dropped point may be from the ground, as a share of the extent of its motion.
const TOLERANCE: f64 = 2e-4;
/// The extent that stands in for none, where a point only turns on the spot.
const NO_EXTENT: f64 = 1e-3;

pub fn plan(site: &Site) -> Result<Plan> {
    let watches = site.rig.ancestry(site.tilde.hub).skip(1).collect();
    Ok(Plan { moves: vec![site.tilde.hub], watches, ..Plan::default() })
}

/// The slide, in the frame `mount`, that takes its origin to the ground.
fn fall(ground: Ground, mount: DAffine3) -> Result<DVec3> {
    let drop = ground.height(mount.translation.xz())? - mount.translation.y;
    Ok(mount.inverse().transform_vector3(DVec3::Y * drop))
}

/// It has no memory, but what carries it and the ground may be told to it live.
#[derive(Clone)]
struct Dropper;

impl Controller for Dropper {
    fn step(&mut self, tick: &Tick, poses: &mut [Transform]) -> Result<()> {
        poses[0] = Transform::slide(fall(tick.ground, tick.pose.mount(tick.tilde.hub))?);
        Ok(())
    }
}

pub fn start(_: &Site, _: &Context) -> Start {
    Ok(Some(Box::new(Dropper)))
}

pub fn run(site: &Site, context: &Context) -> Result<Outcome> {
    let (hub, ground) = (site.tilde.hub, site.ground());
    let mount = |cycle: f64| context.clip.world(hub, cycle * context.period.unwrap_or(0.0));
    let slide = |cycle: f64| -> Result<(f64, DVec3)> { Ok((cycle, fall(ground, mount(cycle))?)) };
    if context.period.is_none() {
        let outcome: Outcome = [(hub, Drive::still(Transform::slide(slide(0.0)?.1)))].into_iter().collect();
        return Ok(Outcome { footfalls: vec![ground.point(mount(0.0).translation.xz())?], ..outcome });
    }

    let steps = Timeline::least_steps(context);
    site.afford(steps)?;
    let even = (0..=steps as usize).map(|step| slide(step as f64 / steps)).collect::<Result<Vec<_>>>()?;
    let landed = |&(cycle, slide): &(f64, DVec3)| mount(cycle).transform_point3(slide);
    let tolerance = TOLERANCE * Bounds::of(even.iter().map(landed)).diagonal().max(NO_EXTENT);
    let split = |&(from, start): &(f64, DVec3), &(to, end): &(f64, DVec3)| {
        let middle = slide((from + to) / 2.0)?;
        Ok((middle.1.distance(start.midpoint(end)) > tolerance / 2.0).then_some(middle))
    };
    let keys = site.subdivide(1, even, |key| key.0, split)?;
    let keys = keys.into_iter().map(|(cycle, slide)| (cycle, Transform::slide(slide))).collect();
    Ok(Outcome {
        drives: vec![(hub, Drive::keyed(context.period, keys))],
        tolerances: vec![(hub, tolerance)],
        ..Outcome::default()
    })
}
