//! Where a picture is taken from.

use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3, Vec3A};

use super::Shot;
use super::canvas::Spot;
use crate::scene::Viewpoint;

/// Anything nearer than this is cut away, in units of the distance to what the camera looks at.
pub const NEAR: f32 = 1e-3;

/// A camera at the origin that looks along -Z, at something one unit away. That unit keeps 32 bits enough for a world
/// of any size.
pub struct Camera {
    pub from_world: DAffine3,
    center: DVec2,
    /// Pixels for one unit, one unit away.
    focus: f64,
}

impl Camera {
    /// The camera for a viewpoint that rides on the frame `carrier`, `orbit` degrees further round than `shot` says.
    pub fn new(viewpoint: &Viewpoint, carrier: DAffine3, shot: &Shot, orbit: f64) -> Self {
        let up = carrier.inverse().transform_vector3(DVec3::Y).normalize_or(DVec3::Y);
        let swing = DQuat::from_axis_angle(up, (shot.turn + orbit).to_radians())
            * DQuat::from_axis_angle(viewpoint.orientation * DVec3::X, -shot.tilt.to_radians());
        let back = swing * (viewpoint.position - viewpoint.center);
        let unit = Some(back.length()).filter(|distance| distance.is_normal()).unwrap_or(1.0);
        let axes = DMat3::from_quat(swing * viewpoint.orientation) * unit;
        let size = DVec2::from(shot.size.map(f64::from));
        Self {
            from_world: (carrier * DAffine3::from_mat3_translation(axes, viewpoint.center + back)).inverse(),
            center: size / 2.0,
            focus: shot.zoom * size.min_element() / 2.0 / libm::tan(viewpoint.field_of_view / 2.0),
        }
    }

    /// Where a point in front of the camera shows.
    pub fn project(&self, point: Vec3A) -> Spot {
        let nearness = -1.0 / f64::from(point.z);
        Spot { at: self.center + DVec2::new(point.x.into(), (-point.y).into()) * (self.focus * nearness), nearness }
    }

    /// Half a line's width: a viewer's one pixel, and more in a large picture.
    pub fn line_radius(&self) -> f64 {
        (self.center.min_element() / 720.0).max(0.5)
    }
}
