//! How all that a traveller carries moves against its hub.

use glam::DAffine3;

use crate::base::diag::Result;
use crate::base::space::Transform;
use crate::language::rig::{Builder, JointId, Setting};
use crate::motion::clocks::distinct;
use crate::motion::{Clip, Context, Drive, Site};

pub struct Shape<'a> {
    site: Site<'a>,
    /// The motions of each joint below the hub, outermost first.
    drives: Vec<Vec<Drive>>,
}

/// The shape at one moment.
pub struct Posture {
    hub: JointId,
    carriers: Vec<DAffine3>,
}

impl<'a> Shape<'a> {
    pub fn of(site: &Site<'a>, clip: &Clip) -> Self {
        Self { site: *site, drives: site.rig.joints_below(site.id).map(|joint| clip.drives(joint).to_vec()).collect() }
    }

    /// As far as it can be known before the simulation: what follows from the time alone, on clocks as they are written.
    pub fn predicted(site: &Site<'a>) -> Result<Self> {
        let unread = Clip::new(&Builder::new(Setting::default(), site.job).finish()?);
        let mut drives = vec![Vec::new(); site.rig.joints_below(site.id).count()];
        for id in site.rig.tildes_below(site.id) {
            let below = site.at(id);
            let Some(mover) = below.mover().filter(|_| below.tilde.verb.closed_form) else { continue };
            let plan = &(mover.plan)(&below)?;
            if plan.watches.is_empty() && !plan.moves.is_empty() {
                let context = Context { plan, clip: &unread, clock: plan.clock, period: plan.clock, detail: 0 };
                for (joint, drive) in (mover.run)(&below, &context)?.drives {
                    drives[joint.index() - site.tilde.hub.index() - 1].push(drive);
                }
            }
        }
        Ok(Self { site: *site, drives })
    }

    /// The periods of its motions, shortest first.
    pub fn periods(&self) -> Vec<f64> {
        distinct(self.drives.iter().flatten().filter_map(|drive| drive.period))
    }

    /// How many even samples of a `beat` miss none of its swings.
    pub fn detail(&self, beat: f64) -> usize {
        let detail = |drive: &Drive| Some(drive.curve.detail() as f64 * (beat / drive.period?).round());
        self.drives.iter().flatten().filter_map(detail).fold(0.0, f64::max) as usize
    }

    pub fn at(&self, time: f64) -> Posture {
        self.posture(|drive| drive.at(time))
    }

    /// As it is drawn and stretched.
    pub fn rest(&self) -> Posture {
        self.posture(|drive| if drive.period.is_none() { drive.at(0.0) } else { Transform::IDENTITY })
    }

    fn posture(&self, pose: impl Fn(&Drive) -> Transform) -> Posture {
        let (rig, hub) = (self.site.rig, self.site.tilde.hub);
        let mut carriers = vec![rig.joints[hub].rest.inverse().affine()];
        for (id, drives) in rig.joints_below(self.site.id).zip(&self.drives) {
            let joint = &rig.joints[id];
            let delta = drives.iter().map(&pose).reduce(|outer, inner| outer * inner);
            let moved =
                joint.rest.affine() * delta.unwrap_or(Transform::IDENTITY).affine() * joint.rest.inverse().affine();
            carriers.push(carriers[joint.parent.index() - hub.index()] * moved);
        }
        Posture { hub, carriers }
    }
}

impl Posture {
    /// What takes a point that rides on `joint` from rest space to the hub's frame, if the hub carries that joint.
    pub fn find(&self, joint: JointId) -> Option<DAffine3> {
        self.carriers.get(joint.index().checked_sub(self.hub.index())?).copied()
    }

    /// The same for a joint that it does carry.
    pub fn carrier(&self, joint: JointId) -> DAffine3 {
        self.carriers[joint.index() - self.hub.index()]
    }
}

/// How many times as large a frame makes things, on the whole.
pub fn scale_of(frame: DAffine3) -> f64 {
    libm::cbrt(frame.matrix3.determinant().abs())
}
