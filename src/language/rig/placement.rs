//! Copies a whole rig into the one that is being built, so that what reads a rig sees one model.

use std::ops::Range;
use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::tree::PlacedModel;
use super::{
    Arg, Builder, Command, Footprint, Joint, JointId, JointRole, Mark, MarkId, Polygon, Rig, Segment, SegmentId,
    Setting, Size, Tilde, TildeId,
};
use crate::base::diag::Result;
use crate::base::limits::Limit;
use crate::base::space::Frame;
use crate::language::expr::Op;
use crate::language::vocabulary::Hub;

/// A finished rig, ready to be placed any number of times.
pub struct Prototype {
    rig: Rig,
    setting: Arc<Setting>,
    /// The footprints of its modules, if it is to grow.
    trail: Vec<Footprint>,
    /// Whether it goes somewhere or stands on legs, so that it must not be tipped.
    is_upright: bool,
    /// Its longest duration, of which `phase=` is a share.
    period: f64,
}

/// From a model's own space to the rest space that it is placed in.
#[derive(Clone, Copy)]
struct Similarity {
    frame: Frame,
    size: f64,
    mirrored: bool,
}

impl Similarity {
    fn point(self, point: DVec3) -> DVec3 {
        self.frame.origin
            + self.frame.rotation * (self.size * if self.mirrored { point.with_x(-point.x) } else { point })
    }

    /// The frame stays right-handed, as a mirrored turtle's does.
    fn rotation(self, own: DQuat) -> DQuat {
        self.frame.rotation * if self.mirrored { DQuat::from_xyzw(own.x, -own.y, -own.z, own.w) } else { own }
    }

    fn frame(self, own: Frame) -> Frame {
        Frame { origin: self.point(own.origin), rotation: self.rotation(own.rotation) }
    }
}

/// The part of a rotation that is a turn about Y.
fn twist(rotation: DQuat) -> DQuat {
    let twist = DQuat::from_xyzw(0.0, rotation.y, 0.0, rotation.w);
    if twist.length_squared() < 1e-18 { DQuat::IDENTITY } else { twist.normalize() }
}

impl Prototype {
    pub fn new(mut rig: Rig, trail: Vec<Footprint>) -> Self {
        let is_upright = rig.tildes.iter().any(|tilde| tilde.verb.hub.travels() || tilde.verb.stands);
        let period = rig.tildes.iter().filter_map(|tilde| tilde.try_number("duration")).fold(0.0, f64::max);
        Self { setting: Arc::new(std::mem::take(&mut rig.setting)), rig, trail, is_upright, period }
    }

    /// One of its tildes' commands once it is placed, and started `phase` of its period later on.
    fn command(&self, tilde: &Tilde, place: Similarity, phase: f64) -> Command {
        let mut command = tilde.command.clone();
        for (name, arg) in command.args.iter_mut().filter(|_| place.size != 1.0) {
            let factor = tilde.verb.lengths.contains(name).then_some(place.size);
            match arg {
                Arg::Number(value) => *value *= factor.unwrap_or(1.0),
                Arg::Formula(formula) => {
                    formula.measure_in(place.size);
                    factor.inspect(|&factor| formula.apply(Op::Multiply, factor));
                }
                _ => {}
            }
        }
        if tilde.verb.hub == Hub::Travels {
            // A course is in the world's axes. The motion will mirror it after this turn, where it should before.
            let turn = 2.0 * libm::atan2(place.frame.rotation.y, place.frame.rotation.w);
            turn_course(&mut command, if tilde.mirrored != place.mirrored { -turn } else { turn });
        }
        // The `phase` of a leg is its place in a gait, which has no clock of its own.
        let has_lap = tilde.verb.hub == Hub::Swims || tilde.verb.replays;
        let cycles = tilde.try_number("duration").map(|duration| self.period / duration).or(has_lap.then_some(1.0));
        if let Some(cycles) = cycles.filter(|_| phase != 0.0) {
            set(&mut command, "phase", Arg::Number(tilde.number("phase") + phase * cycles));
        }
        command
    }
}

fn set(command: &mut Command, name: &'static str, arg: Arg) {
    command.args.retain(|(key, _)| *key != name);
    command.args.push((name, arg));
}

fn turn_course(command: &mut Command, radians: f64) {
    let (Some(x), Some(z), true) = (command.formula("x"), command.formula("z"), radians != 0.0) else { return };
    if x.marks().is_empty() && z.marks().is_empty() {
        let (sine, cosine) = libm::sincos(radians);
        let turned = [("x", x.mixed(cosine, z, sine)), ("z", z.mixed(cosine, x, -sine))];
        turned.into_iter().for_each(|(name, formula)| set(command, name, Arg::Formula(formula)));
    }
    if let Some((_, Arg::Formula(face))) = command.args.iter_mut().find(|(name, _)| *name == "face") {
        face.apply(Op::Add, radians.to_degrees());
    }
}

impl Builder<'_> {
    /// Places `model` at the turtle's frame, in a branch of its own that starts with the tilde `command`. It returns the
    /// footprints of the model's own modules there.
    pub fn place(&mut self, command: Command, model: &Prototype, mut frame: Frame) -> Result<Vec<Footprint>> {
        frame.rotation = if model.is_upright { twist(frame.rotation) } else { frame.rotation };
        let place = Similarity { frame: self.at_rest(frame), size: command.number("size"), mirrored: self.mirrored() };
        let (own, span, phase) = (&model.rig, command.span, command.number("phase"));
        self.open(frame.origin, span)?;
        self.tilde(command, frame)?;
        let (root, first) = (self.joint(), self.footprint(frame.origin));
        for (limit, count) in [
            (Limit::Joints, root.index() + own.joints.len() - 1),
            (Limit::Tildes, self.rig.tildes.len() + own.tildes.len()),
        ] {
            self.job.limits.check(limit, count as f64, "place fewer models").map_err(|fault| fault.at(span))?;
        }
        let corners = own.polygons.iter().flat_map(|polygon| &polygon.corners).map(|corner| corner.0);
        let points = own.segments.iter().map(|step| step.start.abs().max(step.end.abs()) + step.width).chain(corners);
        let points = points.chain(own.marks.iter().map(|mark| mark.rest.origin));
        let (count, reach) = points.fold((0, 0.0), |(count, reach), point| (count + 1, point.length().max(reach)));
        self.admit(count, frame.origin.abs() + reach * place.size, span)?;

        let materials: Vec<_> = own.materials.iter().map(|&material| self.material(material)).collect();
        let rig = &mut self.rig;
        let (first_tilde, first_bone, outer) = (rig.tildes.len() as u32, rig.bones.len(), rig.placements.len());
        // The model's world becomes the root.
        let joint = |id: JointId| JointId(root.0 + id.0);
        let (segment, tilde) =
            (|id: SegmentId| SegmentId(first.segments + id.0), |id: TildeId| TildeId(first_tilde + id.0));
        rig.joints.extend(own.joints[1..].iter().map(|own| Joint {
            parent: joint(own.parent),
            rest: place.frame(own.rest),
            role: match own.role {
                JointRole::Hub(id) => JointRole::Hub(tilde(id)),
                JointRole::Rider(id) => JointRole::Rider(tilde(id)),
                JointRole::Bone(id) => JointRole::Bone(segment(id)),
                other => other,
            },
        }));
        rig.segments.extend(own.segments.iter().map(|step| Segment {
            start: place.point(step.start),
            end: place.point(step.end),
            rotation: place.rotation(step.rotation),
            width: step.width * place.size,
            way: step.way * place.size,
            material: materials[step.material.index()],
            joint: joint(step.joint),
            follows: step.follows.map(segment),
            parent: step.parent.map(segment),
            depth: first.depth + step.depth,
            ..step.clone()
        }));
        rig.stretched.extend(own.stretched.iter().map(|(&id, &Size { length, width, section })| {
            (segment(id), Size { length: length * place.size, width: width * place.size, section })
        }));
        rig.polygons.extend(own.polygons.iter().map(|polygon| Polygon {
            corners: polygon.corners.iter().map(|&(point, carrier)| (place.point(point), joint(carrier))).collect(),
            material: materials[polygon.material.index()],
            ..*polygon
        }));
        let marks = own.marks.iter().map(|mark| Mark {
            rest: place.frame(mark.rest),
            joint: joint(mark.joint),
            ..mark.clone()
        });
        rig.marks.extend(marks);
        rig.bones.extend(own.bones.iter().copied().map(joint));
        rig.tildes.extend(own.tildes.iter().map(|own| Tilde {
            command: model.command(own, place, phase),
            hub: joint(own.hub),
            mirrored: own.mirrored != place.mirrored,
            run: own.run * place.size,
            way: own.way * place.size,
            reshapes: own.reshapes,
            riders: own.riders.iter().copied().map(joint).collect(),
            material: own.material.map(|material| materials[material.index()]),
            depth: first.depth + own.depth,
            chain: shifted(&own.chain, first_bone),
            segments: shifted(&own.segments, first.segments),
            joints_end: root.0 + own.joints_end,
            tildes_end: first_tilde + own.tildes_end,
            marks: own.marks.iter().map(|(name, mark)| (name.clone(), MarkId(first.marks + mark.0))).collect(),
        }));
        let (joints_end, setting) = (rig.joints.len() as u32, model.setting.clone());
        rig.placements.push(PlacedModel { root, joints_end, parent: None, size: place.size, setting });
        rig.placements.extend(own.placements.iter().map(|inner| PlacedModel {
            root: joint(inner.root),
            joints_end: root.0 + inner.joints_end,
            parent: Some(inner.parent.map_or(outer, |parent| outer + 1 + parent)),
            size: inner.size * place.size,
            setting: inner.setting.clone(),
        }));
        self.close();
        let trail = model.trail.iter().map(|print| Footprint {
            position: place.point(print.position),
            depth: first.depth + print.depth,
            segments: first.segments + print.segments,
            polygons: first.polygons + print.polygons,
            marks: first.marks + print.marks,
            joints: root.0 + print.joints,
        });
        Ok(trail.collect())
    }
}

fn shifted<T: Copy + std::ops::Add<Output = T>>(range: &Range<T>, by: T) -> Range<T> {
    range.start + by..range.end + by
}

impl Rig {
    /// The innermost placed model that a joint is a part of.
    pub fn placement_at(&self, joint: JointId) -> Option<&PlacedModel> {
        let last = self.placements[..self.placements.partition_point(|placement| placement.root <= joint)].last();
        std::iter::successors(last, |inner| Some(&self.placements[inner.parent?]))
            .find(|placement| joint.0 < placement.joints_end)
    }

    /// The settings of the grammar that drew what a joint carries. The scene's own are in [`setting`](Self::setting).
    pub fn setting_at(&self, joint: JointId) -> &Setting {
        self.placement_at(joint).map_or(&self.setting, |placement| &placement.setting)
    }

    /// Adds the names of the placed models' rules to its own.
    pub(super) fn adopt_rules(&mut self) {
        let mut seen = rustc_hash::FxHashSet::default();
        let direct = self.placements.iter().filter(|placement| placement.parent.is_none());
        let settings = direct.filter(|placement| seen.insert(Arc::as_ptr(&placement.setting)));
        self.setting.rules.extend(settings.flat_map(|placement| placement.setting.rules.iter().cloned()));
        self.setting.rules.sort_unstable();
        self.setting.rules.dedup();
    }
}
