//! A surface whose points ride on several joints, by linear blend skinning.

use std::borrow::Cow;
use std::ops::Range;

use glam::{DAffine3, DMat3, DQuat, DVec3, Vec3};

use super::Mesh;
use crate::base::space::Bounds;
use crate::language::rig::JointId;

/// What moves some points of a skin: one joint, or the half-way turn between two that are hinged at the second.
///
/// Half a turn keeps a knee round, where a blend of its two joints would pinch it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Influence {
    /// The second comes next along a limb, or is the same.
    pub joints: [JointId; 2],
}

/// The bones that move a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weight {
    /// Indices into the skeleton's bones. One with no share means nothing.
    pub bones: [u32; 4],
    /// Their shares, which add up to 1.
    pub shares: [f32; 4],
}

/// A mesh at rest in the frame of its piece, and what carries each of its points.
#[derive(Clone, Debug, Default)]
pub struct SkinnedMesh {
    pub mesh: Mesh,
    /// The bones that the weights index.
    pub influences: Vec<Influence>,
    /// One for each point, or none if the first influence carries all.
    pub weights: Vec<Weight>,
    /// A tube's cross-sections, which cover its points in order. Other skins have none.
    pub sections: Vec<RingSpan>,
    /// If it grows, its points at each stage from `first_stage` on, against its joints as they rest once grown.
    /// Unless that stage is the axiom, the first form has no area.
    pub forms: Vec<Vec<Vec3>>,
    pub first_stage: usize,
}

/// A ring of a tube, with the dome that closes it if it is the first or the last. Its points have one weight.
#[derive(Clone, Debug)]
pub struct RingSpan {
    pub points: Range<usize>,
    pub center: DVec3,
    /// The index in its run of the step that it stands on or starts.
    pub step: usize,
    /// The two half axes of the ellipse that the points lie on, if they are one ring.
    pub across: Option<[DVec3; 2]>,
}

impl Influence {
    pub fn of(joint: JointId) -> Self {
        Self { joints: [joint; 2] }
    }

    pub fn is_half(self) -> bool {
        self.joints[0] != self.joints[1]
    }

    /// What it does to rest space, given what each joint does and where the second rests.
    pub fn frame(self, pose: impl Fn(JointId) -> DAffine3, pivot: DVec3) -> DAffine3 {
        let [before, after] = self.joints.map(pose);
        if !self.is_half() {
            return after;
        }
        let bend = before.inverse() * after;
        let matrix3 = DMat3::from_quat(DQuat::IDENTITY.lerp(DQuat::from_mat3(&bend.matrix3), 0.5));
        before * DAffine3 { matrix3, translation: bend.transform_point3(pivot) - matrix3 * pivot }
    }
}

impl Weight {
    /// All on one bone.
    pub fn on(bone: usize) -> Self {
        Self { bones: [bone as u32, 0, 0, 0], shares: [1.0, 0.0, 0.0, 0.0] }
    }

    /// Each bone that has a share, with that share.
    pub fn pulls(self) -> impl Iterator<Item = (usize, f64)> {
        std::iter::zip(self.bones, self.shares)
            .filter(|pull| pull.1 > 0.0)
            .map(|(bone, share)| (bone as usize, share.into()))
    }

    /// The same pulls on the bones `renumber` gives. No bone has a share twice.
    pub(crate) fn map(self, renumber: impl Fn(usize) -> usize) -> Self {
        let (mut mapped, mut count) = (Self { bones: [0; 4], shares: [0.0; 4] }, 0);
        for (bone, share) in self.pulls().map(|(bone, share)| (renumber(bone) as u32, share as f32)) {
            let place = mapped.bones[..count].iter().position(|&known| known == bone).unwrap_or(count);
            (mapped.bones[place], count) = (bone, count.max(place + 1));
            mapped.shares[place] += share;
        }
        mapped
    }

    /// Moves `points` by their `weights`, when each bone does to rest space what `frames` says.
    pub fn skin(points: &[Vec3], weights: &[Self], frames: &[DAffine3]) -> Vec<Vec3> {
        let (mut last, mut frame) = (None, frames[0]);
        let moved = |(index, point): (usize, &Vec3)| {
            if let Some(weight) = weights.get(index).filter(|&weight| Some(weight) != last) {
                // Shares in 32 bits miss 1 by enough to show far from the origin.
                let total: f64 = weight.pulls().map(|pull| pull.1).sum();
                (last, frame) = (Some(weight), DAffine3::ZERO);
                for (bone, share) in weight.pulls() {
                    frame.matrix3 += frames[bone].matrix3 * (share / total);
                    frame.translation += frames[bone].translation * (share / total);
                }
            }
            frame.transform_point3(point.as_dvec3()).as_vec3()
        };
        points.iter().enumerate().map(moved).collect()
    }
}

impl SkinnedMesh {
    /// A mesh that one joint carries.
    pub fn rigid(mesh: Mesh, joint: JointId) -> Self {
        Self { mesh, influences: vec![Influence::of(joint)], ..Self::default() }
    }

    pub fn weight(&self, point: usize) -> Weight {
        self.weights.get(point).copied().unwrap_or(Weight::on(0))
    }

    /// Its points at rest at a stage of its growth, which may be a fraction.
    pub fn form(&self, stage: f64) -> Cow<'_, [Vec3]> {
        let Some(last) = self.forms.len().checked_sub(1) else { return Cow::Borrowed(&self.mesh.points) };
        let place = (stage - self.first_stage as f64).clamp(0.0, last as f64);
        let [from, to] = [place.floor(), place.ceil()].map(|form| &self.forms[form as usize]);
        std::iter::zip(from, to).map(|(from, to)| from.lerp(*to, place.fract() as f32)).collect()
    }

    /// A few points that stray as far as any of the skin does: those of a triangle round each ring, and of a box
    /// round each dome. A skin that has no sections is its own probe.
    pub fn probes(&self) -> Cow<'_, Self> {
        if self.sections.is_empty() {
            return Cow::Borrowed(self);
        }
        let mut probes =
            Self { forms: vec![Vec::new(); self.forms.len()], first_stage: self.first_stage, ..Self::default() };
        for RingSpan { points, center, across, .. } in &self.sections {
            let own = || self.mesh.points[points.clone()].iter().map(|point| point.as_dvec3());
            let hull: Vec<DVec3> = match *across {
                _ if points.len() <= 4 || !self.forms.is_empty() => own().step_by(points.len().div_ceil(4)).collect(),
                Some([first, second]) => {
                    let side = 3f64.sqrt() * second;
                    [2.0 * first, side - first, -side - first].map(|corner| center + corner).to_vec()
                }
                None => Bounds::of(own()).corners().to_vec(),
            };
            probes.mesh.points.extend(hull.iter().map(|point| point.as_vec3()));
            probes.weights.resize(probes.mesh.points.len(), self.weight(points.start));
            for (probe, form) in probes.forms.iter_mut().zip(&self.forms) {
                probe.extend(form[points.clone()].iter().step_by(points.len().div_ceil(4)));
            }
        }
        Cow::Owned(probes)
    }
}
