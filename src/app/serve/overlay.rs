//! Skeleton, marks, goals and footfalls, as a second rig that moves on the creature's own joints.

use glam::{DQuat, DVec3};

use crate::base::diag::Span;
use crate::base::space::Bounds;
use crate::language::rig::{
    Color, JointId, JointRole, MarkId, Material, MaterialId, Object, Rig, Section, Segment, Setting,
};
use crate::motion::Clip;

/// Past this many, markers would hide a skeleton and slow the page.
const MOST_JOINTS: usize = 600;

/// The name and colour of each layer. The page's toggles have the same names.
const LAYERS: [(&str, Color); 4] = [
    ("skeleton", [0.45, 1.0, 0.2]),
    ("marks", [0.2, 0.85, 1.0]),
    ("goals", [1.0, 0.25, 0.6]),
    ("footfalls", [1.0, 0.8, 0.1]),
];

/// The layers that have something to show.
pub fn layers(rig: &Rig, clip: &Clip) -> Vec<&'static str> {
    let counts = [rig.segments.len(), rig.marks.len(), clip.goals.len(), clip.footfalls.len()];
    LAYERS.iter().zip(counts).filter(|&(_, count)| count > 0).map(|((name, _), _)| *name).collect()
}

/// `rig` with the `wanted` layers in place of all that it draws. It plays the same `clip`.
pub fn overlay(rig: &Rig, clip: &Clip, wanted: &[&str]) -> Rig {
    let size = Bounds::of(rig.segments.iter().flat_map(|step| [step.start, step.end])).diagonal();
    let size = if size > 0.0 { size } else { 1.0 };
    let mark = |mark: &MarkId| (rig.marks[*mark].rest.origin, rig.marks[*mark].joint);
    let bones: Vec<_> = (rig.joints.iter().enumerate())
        .filter(|(_, joint)| matches!(joint.role, JointRole::Bone(_)))
        .map(|(index, joint)| (joint.rest.origin, JointId::new(index)))
        .collect();
    let markers = [
        (0.006, if bones.len() <= MOST_JOINTS { bones } else { Vec::new() }),
        (0.018, (0..rig.marks.len()).map(|index| mark(&MarkId::new(index))).collect()),
        (0.03, clip.goals.iter().map(mark).collect()),
        (0.014, clip.footfalls.iter().map(|&point| (point, JointId::WORLD)).collect()),
    ];

    let mut overlay = rig.clone();
    overlay.setting = Setting::default();
    overlay.polygons.clear();
    overlay.strip_flesh();
    overlay.marks.clear();
    overlay.materials = LAYERS.map(|(_, color)| Material { glow: 0.8, ..Material::plain(color) }).into();
    overlay.segments.retain(|_| wanted.contains(&"skeleton"));
    for step in &mut overlay.segments {
        (step.object, step.material) = (Object::Line, MaterialId(0));
    }
    for (index, (share, points)) in
        markers.into_iter().enumerate().filter(|(index, _)| wanted.contains(&LAYERS[*index].0))
    {
        overlay
            .segments
            .extend(points.into_iter().map(|(at, joint)| marker(at, joint, share * size, MaterialId::new(index))));
    }
    overlay
}

fn marker(center: DVec3, joint: JointId, width: f64, material: MaterialId) -> Segment {
    let (start, end) = (center - DVec3::Y * width / 2.0, center + DVec3::Y * width / 2.0);
    let (rotation, object) = (DQuat::IDENTITY, Object::Ball);
    Segment {
        start,
        end,
        rotation,
        width,
        object,
        material,
        joint,
        way: 0.0,
        section: Section::CIRCLE,
        follows: None,
        parent: None,
        depth: 0,
        in_polygon: false,
        span: Span::default(),
    }
}
