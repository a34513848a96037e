//! The height and slope of the ground.

use glam::{DMat2, DQuat, DVec2, DVec3};

use crate::base::diag::{Diagnostic, Result};
use crate::base::limits::FURTHEST;
use crate::language::expr::{Formula, Moment};
use crate::language::rig::Rig;

/// A hexagon of unit radius.
const RING: [[f64; 2]; 6] = [[1.0, 0.0], [0.5, 0.866], [-0.5, 0.866], [-1.0, 0.0], [-0.5, -0.866], [0.5, -0.866]];

/// A spot on the ground is its X and Z, in a `DVec2`.
#[derive(Clone, Copy)]
pub enum Ground<'a> {
    /// At height 0. Only legs stand on it; other travellers are not kept above it.
    None,
    Formula(&'a Formula),
    Supplied(&'a Height),
}

/// The ground's height at an X and a Z, as a program gives it.
pub type Height = dyn Fn(f64, f64) -> f64 + Send + Sync;

/// The plane that is nearest to a piece of ground.
#[derive(Clone, Copy, Default)]
pub struct Plane {
    /// At the spot that was asked about.
    pub height: f64,
    pub slope: DVec2,
}

impl<'a> Ground<'a> {
    /// The one that is `supplied`, or else the grammar's.
    pub fn live(rig: &'a Rig, supplied: Option<&'a Height>) -> Self {
        supplied.map(Self::Supplied).or(rig.setting.ground.as_ref().map(Self::Formula)).unwrap_or(Self::None)
    }

    pub fn height(self, spot: DVec2) -> Result<f64> {
        match self {
            Self::None => Ok(0.0),
            Self::Formula(formula) => bounded(formula, &Moment { x: spot.x, z: spot.y, ..Moment::default() }),
            Self::Supplied(height) => Some(height(spot.x, spot.y)).filter(|y| y.abs() <= FURTHEST).ok_or_else(|| {
                let message = format!("the supplied ground has no height at x = {}, z = {}", spot.x, spot.y);
                Diagnostic::error(message).hint("give a finite height for every place").into()
            }),
        }
    }

    /// The height, unless the grammar's ground ends before this spot. What does not stand on it may pass its edge.
    pub fn floor(self, spot: DVec2) -> Result<Option<f64>> {
        match (self.height(spot), self) {
            (Err(_), Self::Formula(_)) => Ok(None),
            (height, _) => height.map(Some),
        }
    }

    pub fn point(self, spot: DVec2) -> Result<DVec3> {
        Ok(DVec3::new(spot.x, self.height(spot)?, spot.y))
    }

    /// The ground within `radius` of a spot.
    pub fn around(self, spot: DVec2, radius: f64) -> Result<Plane> {
        self.through(spot, ring(DVec2::ZERO, radius))
    }

    /// The least-squares plane through the ground at `offsets` from a spot. They must not lie in one line.
    pub fn through(self, spot: DVec2, offsets: impl Iterator<Item = DVec2> + Clone) -> Result<Plane> {
        let count = offsets.clone().count() as f64;
        let center = offsets.clone().sum::<DVec2>() / count;
        let (mut spread, mut moment, mut height) = (DMat2::ZERO, DVec2::ZERO, 0.0);
        for offset in offsets {
            let (arm, y) = (offset - center, self.height(spot + offset)?);
            spread += DMat2::from_cols(arm * arm.x, arm * arm.y);
            moment += arm * y;
            height += y / count;
        }
        let slope = spread.inverse_or_zero() * moment;
        Ok(Plane { height: height - slope.dot(center), slope })
    }
}

/// A spot and six around it.
pub fn ring(center: DVec2, radius: f64) -> impl Iterator<Item = DVec2> + Clone {
    RING.into_iter().map(move |corner| center + DVec2::from(corner) * radius).chain([center])
}

/// Turns what stands on level ground to stand on a slope, facing `yaw` as seen from above.
pub fn standing(slope: DVec2, yaw: f64) -> DQuat {
    let level = DQuat::from_rotation_y(yaw);
    let [left, ahead] = [DVec3::X, DVec3::Z].map(|axis| (level * axis).dot(DVec3::new(slope.x, 0.0, slope.y)));
    let roll = libm::atan(left / libm::hypot(1.0, ahead));
    level * DQuat::from_rotation_x(-libm::atan(ahead)) * DQuat::from_rotation_z(roll)
}

/// A formula's value, which must be small enough to be a place.
pub fn bounded(formula: &Formula, moment: &Moment) -> Result<f64> {
    let value = formula.eval(moment)?;
    if value.abs() > FURTHEST {
        let fault = Diagnostic::error(format!("this passes the size limit of {FURTHEST:e}"));
        return Err(fault.at(formula.span()).hint("look for a division by almost zero").into());
    }
    Ok(value)
}
