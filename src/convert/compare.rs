//! Whether two rigs are the same drawing.

use glam::{DVec3, Vec3};

use crate::diag::Span;
use crate::rig::{MaterialId, Polygon, Rig};
use crate::space::{Bounds, Frame};

/// The share of the model's size by which two points may differ and still be one.
const CLOSE: f64 = 1e-5;

/// The first way in which a translation's shape differs.
pub struct Mismatch {
    /// A clause that says how.
    pub what: String,
    /// The original's text that drew the difference.
    pub span: Option<Span>,
    /// How many steps are the same before it.
    pub steps: usize,
}

/// A way in which a translation looks different, though it has the same shape.
pub struct Blemish {
    pub message: &'static str,
    pub span: Span,
}

/// How `new` differs from `old`.
pub fn compare(old: &Rig, new: &Rig) -> Result<Vec<Blemish>, Mismatch> {
    let ends = old.segments.iter().flat_map(|step| [step.start, step.end]);
    let corners = old.polygons.iter().flat_map(|polygon| &polygon.corners).map(|corner| corner.0);
    let close = CLOSE * Bounds::of(ends.chain(corners)).diagonal();
    let near = |a: DVec3, b: DVec3| a.distance(b) <= close;
    let aligned = |a: Frame, b: Frame| near(a.origin, b.origin) && a.rotation.dot(b.rotation).abs() > 1.0 - CLOSE;

    let steps = differ(&old.segments, &new.segments, |a, b| near(a.start, b.start) && near(a.end, b.end));
    let polygons =
        differ(&old.polygons, &new.polygons, |a, b| differ(&a.corners, &b.corners, |a, b| near(a.0, b.0)).is_none());
    let marks = differ(&old.marks, &new.marks, |a, b| a.name == b.name && aligned(a.rest, b.rest));
    let tildes = differ(&old.tildes, &new.tildes, |a, b| aligned(old.joints[a.hub].rest, new.joints[b.hub].rest));
    let first = [
        steps.map(|index| ("step", index, old.segments.get(index).map(|step| step.span))),
        polygons.map(|index| ("polygon", index, old.polygons.get(index).map(|polygon| polygon.span))),
        marks.map(|index| ("mark", index, old.marks.get(index).map(|mark| mark.span))),
        tildes.map(|index| ("tilde", index, old.tildes.get(index).map(|tilde| tilde.span))),
    ];
    match first.into_iter().flatten().next() {
        Some((kind, index, span)) => {
            let what = format!("{kind} {} would not be the same in `.lsys`", index + 1);
            Err(Mismatch { what, span, steps: steps.unwrap_or(old.segments.len()) })
        }
        None => Ok(blemishes(old, new)),
    }
}

/// The index of the first item that is not alike in both lists, or is missing from one.
fn differ<T>(old: &[T], new: &[T], alike: impl Fn(&T, &T) -> bool) -> Option<usize> {
    let unlike = std::iter::zip(old, new).position(|(a, b)| !alike(a, b));
    unlike.or((old.len() != new.len()).then_some(old.len().min(new.len())))
}

fn blemishes(old: &Rig, new: &Rig) -> Vec<Blemish> {
    let (steps, polygons) = (|| old.segments.iter().zip(&new.segments), || old.polygons.iter().zip(&new.polygons));
    let color = |rig: &Rig, material: MaterialId| Vec3::from(rig.materials[material].color);
    let paints = steps().map(|(a, b)| (a.material, b.material, a.span));
    let mut paints = paints.chain(polygons().map(|(a, b)| (a.material, b.material, a.span)));
    let found = [
        (
            "widths differ from here: `.lsys` has no `min_thickness`, and `F(x)` does not scale its width with x",
            steps().find(|(a, b)| (a.width - b.width).abs() > 1e-3 * a.width).map(|(step, _)| step.span),
        ),
        (
            "colours differ from here: `.lsys` does not step past the ends of a palette as the original does",
            paints.find(|&(a, b, _)| !color(old, a).abs_diff_eq(color(new, b), 0.01)).map(|paint| paint.2),
        ),
        (
            "this concave polygon is filled differently: Lparser fills a fan from its first corner, `.lsys` its outline",
            old.polygons.iter().find(|polygon| folds(polygon)).map(|polygon| polygon.span),
        ),
    ];
    found.into_iter().filter_map(|(message, span)| Some(Blemish { message, span: span? })).collect()
}

/// Whether a fan from the first corner doubles back on itself.
fn folds(Polygon { corners, .. }: &Polygon) -> bool {
    let areas = || corners.windows(2).map(|pair| (pair[0].0 - corners[0].0).cross(pair[1].0 - corners[0].0));
    let whole: DVec3 = areas().sum();
    areas().any(|area| area.dot(whole) < -1e-3 * whole.length_squared())
}
