//! A few points that stand for all that a body sweeps through, to keep it above the ground.

use glam::{DAffine3, DVec3, Vec3Swizzles};

use super::shape::Shape;
use crate::base::diag::Result;
use crate::base::space::{Bounds, Frame};
use crate::language::rig::{Object, Polygon, Segment};
use crate::motion::Site;
use crate::motion::ground::Ground;

/// The moments of a body's slowest cycle at which it is looked at. It is a prime, to meet quicker cycles at all phases.
const MOMENTS: u32 = 23;
/// The most steps whose own undersides count, for ground that rises between the body's outermost points.
const INNER_STEPS: usize = 24;
/// In body lengths, the gap at which a body begins to keep away from the ground. It covers what the points miss.
const MARGIN: f64 = 0.05;
/// In body lengths, the height from which no slope reaches a body.
const CLEAR: f64 = 4.0;

#[derive(Clone)]
pub struct Hull {
    /// Balls, each as its centre and its radius.
    balls: Vec<(DVec3, f64)>,
    /// The body's length, which is never 0.
    pub size: f64,
}

impl Hull {
    /// `frame` gives the hub at so many seconds, in the frame that the hull is to have.
    pub fn new(site: &Site, shape: &Shape, frame: impl Fn(f64) -> DAffine3) -> Result<Self> {
        let (steps, cycle) = (site.rig.segments_below(site.id), shape.periods().pop());
        let moments = if cycle.is_some() { MOMENTS } else { 1 };
        site.afford(f64::from(moments) * steps.len() as f64)?;
        let way = |index: i32| DVec3::from([1, 3, 9].map(|place| f64::from(index / place % 3 - 1))).try_normalize();
        let mut furthest: Vec<_> = (0..27).filter_map(way).map(|way| (way, f64::NEG_INFINITY, DVec3::ZERO)).collect();
        let (mut inner, first) = (Vec::new(), shape.at(0.0));
        let is_own = |polygon: &&Polygon| first.find(polygon.corners[0].1).is_some();
        let corners: Vec<_> = site.rig.polygons.iter().filter(is_own).flat_map(|own| &own.corners).collect();
        for moment in 0..moments {
            site.job.proceed()?;
            let time = cycle.unwrap_or(0.0) * f64::from(moment) / f64::from(moments);
            let (posture, frame) = (shape.at(time), frame(time));
            let mut meet = |point: &dyn Fn(DVec3) -> DVec3| {
                for (way, reach, known) in &mut furthest {
                    let point = point(*way);
                    if point.dot(*way) > *reach {
                        (*reach, *known) = (point.dot(*way), point);
                    }
                }
            };
            for (index, step) in steps.iter().enumerate() {
                let carrier = frame * posture.carrier(step.joint);
                let [right, up] = radii(step, carrier);
                let [start, end] = [step.start, step.end].map(|end| carrier.transform_point3(end));
                meet(&|way| {
                    let across = match step.object {
                        Object::Cube => right * right.dot(way).signum() + up * up.dot(way).signum(),
                        _ => {
                            let share = glam::DVec2::new(right.dot(way), up.dot(way)).normalize_or_zero();
                            right * share.x + up * share.y
                        }
                    };
                    across + if start.dot(way) > end.dot(way) { start } else { end }
                });
                if moment == 0 && index % steps.len().div_ceil(INNER_STEPS) == 0 {
                    inner.push((start.midpoint(end), right.length().min(up.length())));
                }
            }
            for &&(corner, joint) in &corners {
                let point = posture.find(joint).map(|carrier| (frame * carrier).transform_point3(corner));
                point.into_iter().for_each(|point| meet(&|_| point));
            }
        }
        let size = Bounds::of(furthest.iter().map(|point| point.2)).diagonal();
        let balls = furthest.into_iter().map(|(.., point)| (point, 0.0)).chain(inner).collect();
        Ok(Self { balls, size: if size > 0.0 { size } else { 1.0 } })
    }

    /// Its section across Z, for a body of which every part passes through the same place.
    pub fn flattened(mut self) -> Self {
        self.balls.iter_mut().for_each(|ball| ball.0.z = 0.0);
        self
    }

    /// How far below its origin it reaches, with +Y up.
    pub fn depth(&self) -> f64 {
        self.balls.iter().map(|(center, radius)| radius - center.y).fold(0.0, f64::max)
    }

    /// How high its origin must be over level ground, with +Y up, for the ground to leave it alone.
    pub fn clearance(&self) -> f64 {
        self.depth() + MARGIN * self.size
    }

    /// How far it is within its margin of the ground, when it stands in `frame`.
    pub fn intrusion(&self, frame: Frame, ground: Ground) -> Result<f64> {
        if matches!(ground, Ground::None) {
            return Ok(0.0);
        }
        let depth = |&(center, radius): &(DVec3, f64)| {
            let center = frame * center;
            Ok(ground.floor(center.xz())?.map_or(0.0, |floor| floor + radius + MARGIN * self.size - center.y))
        };
        if depth(&self.balls[0])? < -CLEAR * self.size {
            return Ok(0.0);
        }
        self.balls.iter().try_fold(0.0, |most: f64, ball| depth(ball).map(|depth: f64| most.max(depth)))
    }

    /// How far it must be lifted from `frame`. That sets in softly, and leaves it half of its margin.
    pub fn lift(&self, frame: Frame, ground: Ground) -> Result<f64> {
        let (depth, margin) = (self.intrusion(frame, ground)?, MARGIN * self.size);
        Ok(if depth < margin { depth * depth / (2.0 * margin) } else { depth - margin / 2.0 })
    }
}

/// A step's radii along the turtle's right and its up, as `carrier` takes them.
pub fn radii(step: &Segment, carrier: DAffine3) -> [DVec3; 2] {
    let radii = step.radii();
    [DVec3::X * radii.x, DVec3::Z * radii.y].map(|radius| carrier.transform_vector3(step.rotation * radius))
}
