//! Where a picture is taken from.

use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3, Vec3A, Vec3Swizzles};

use super::canvas::Spot;
use super::shot::steps;
use super::{Aim, Shot};
use crate::base::diag::{Diagnostic, Result};
use crate::scene::{Scene, Viewpoint};

/// Anything nearer than this is cut away, in units of the distance to what the camera looks at.
pub const NEAR: f32 = 1e-3;

/// The share of the picture that a creature may fill when it is seen from another side.
const FILL: f64 = 0.96;

/// A viewpoint, and the way that a shot swings the camera about it.
pub struct Mount<'a> {
    viewpoint: &'a Viewpoint,
    shot: &'a Shot,
    /// From what the camera looks at to the camera, before it swings.
    back: DVec3,
    /// The degrees of an orbit. It goes against a traveller's lap, which would otherwise keep one side towards it.
    orbit: f64,
}

impl<'a> Mount<'a> {
    /// A viewpoint frames the creature from its own side alone, so a camera that swings steps back as far as it must.
    pub fn new(scene: &'a Scene, shot: &'a Shot) -> Result<Self> {
        let viewpoint =
            scene.viewpoints.get(shot.view).ok_or_else(|| Diagnostic::error("there is no such viewpoint"))?;
        if shot.aim.is_some_and(|aim| aim.node.index() >= scene.nodes.len() || !aim.point.is_finite()) {
            return Err(Diagnostic::error("the camera is aimed at no place in the world").into());
        }
        let orbit = if shot.orbit { 360f64.copysign(0.0 - lap_sense(scene, viewpoint, shot)) } else { 0.0 };
        let mut mount = Self { viewpoint, shot, back: viewpoint.position - viewpoint.center, orbit };
        if shot.orbit || shot.turn != 0.0 || shot.tilt != 0.0 {
            let (points, size) = (mount.framed(scene), DVec2::from(shot.size.map(f64::from)));
            let slopes = size / size.min_element() * mount.slope() * FILL;
            let needs = steps(if shot.orbit { 24 } else { 1 }).into_iter().flat_map(|share| {
                let undo = (mount.swing(share) * viewpoint.orientation).conjugate();
                let seen = points.iter().map(move |&point| undo * (point - viewpoint.center));
                seen.map(|point| point.z + (point.xy().abs() / slopes).max_element())
            });
            mount.back = mount.back.clamp_length_min(needs.fold(0.0, f64::max));
        }
        Ok(mount)
    }

    fn slope(&self) -> f64 {
        libm::tan(self.viewpoint.field_of_view / 2.0)
    }

    fn swing(&self, share: f64) -> DQuat {
        let turn = self.shot.turn % 360.0 + self.orbit * share;
        DQuat::from_rotation_y(turn.to_radians())
            * DQuat::from_axis_angle(self.viewpoint.orientation * DVec3::X, -self.shot.tilt.to_radians())
    }

    /// Some points, at several moments and in the viewpoint's frame, of the nodes that it keeps in sight.
    fn framed(&self, scene: &Scene) -> Vec<DVec3> {
        let stride = 1 + scene.shown_points() / 20_000;
        let mut seen = vec![Vec::new(); scene.nodes.len()];
        for share in steps(if scene.clocks.is_empty() { 1 } else { 7 }) {
            let time = self.shot.time(scene, share);
            let frames = scene.frames(time);
            let carrier = frames[self.viewpoint.node.index()].inverse();
            for ((node, frame), seen) in scene.nodes.iter().zip(frames).zip(&mut seen) {
                for &shape in node.shapes.iter().filter(|&&shape| !scene.is_ground(shape)) {
                    let (points, frame) = (scene.points(&scene.shapes[shape], time), carrier * frame);
                    seen.extend(points.iter().step_by(stride).map(|point| frame.transform_point3(point.as_dvec3())));
                }
            }
        }
        let (undo, slope) = (self.viewpoint.orientation.conjugate(), 1.2 * self.slope());
        let is_in_sight = |&point: &DVec3| {
            let point = undo * (point - self.viewpoint.position);
            point.xy().abs().max_element() <= -point.z * slope
        };
        seen.into_iter().filter(|points| points.iter().all(is_in_sight)).flatten().collect()
    }

    /// The camera `share` of the way through the shot, when the nodes have these `frames`.
    pub fn camera(&self, frames: &[DAffine3], share: f64) -> Camera {
        let Viewpoint { node, orientation, center, .. } = *self.viewpoint;
        let (carrier, swing) = (frames[node.index()], self.swing(share));
        let aimed = |aim: Aim| carrier.inverse().transform_point3(frames[aim.node.index()].transform_point3(aim.point));
        let center = self.shot.aim.map_or(center, aimed);
        let axes = DMat3::from_quat(swing * orientation) * self.back.length();
        let size = DVec2::from(self.shot.size.map(f64::from));
        Camera {
            from_world: (carrier * DAffine3::from_mat3_translation(axes, center + swing * self.back)).inverse(),
            lights_from_world: (carrier.matrix3 * DMat3::from_quat(orientation)).inverse(),
            distance: self.back.length(),
            center: size / 2.0,
            focus: self.shot.zoom * size.min_element() / 2.0 / self.slope(),
        }
    }
}

/// Above 0 if what carries a viewpoint goes round to the left in the course of a shot.
fn lap_sense(scene: &Scene, viewpoint: &Viewpoint, shot: &Shot) -> f64 {
    let place = |share: f64| scene.frames(shot.time(scene, share))[viewpoint.node.index()].translation;
    let [first, second, third] = [0.0, 1.0, 2.0].map(|thirds| place(thirds / 3.0));
    (second - first).cross(third - second).y
}

/// A camera at the origin that looks along -Z, at something one unit away. That unit keeps 32 bits enough for a world
/// of any size.
pub struct Camera {
    pub from_world: DAffine3,
    /// The lights swing with the camera, so that every side is lit as well as the front.
    pub lights_from_world: DMat3,
    /// The length of its unit in the world.
    pub distance: f64,
    /// The middle of the picture, in pixels.
    pub center: DVec2,
    /// Pixels for one unit, one unit away.
    pub focus: f64,
}

impl Camera {
    /// Where a point in front of the camera shows.
    pub fn project(&self, point: Vec3A) -> Spot {
        let nearness = -1.0 / f64::from(point.z);
        Spot { at: self.center + DVec2::new(point.x.into(), (-point.y).into()) * (self.focus * nearness), nearness }
    }

    /// A direction in the world, as a unit vector in the camera's frame.
    pub fn direction(&self, direction: DVec3) -> Vec3A {
        self.from_world.transform_vector3(direction).normalize_or_zero().as_vec3().into()
    }

    /// Half a line's width: a viewer's one pixel, and more in a large picture.
    pub fn line_radius(&self) -> f64 {
        (self.center.min_element() / 720.0).max(0.5)
    }
}
