//! Whether two rigs are the same drawing.

use glam::{DVec3, Vec3};

use crate::base::diag::Span;
use crate::base::space::{Bounds, Frame};
use crate::language::rig::{MaterialId, Polygon, Rig};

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
pub struct StyleDifference {
    pub message: &'static str,
    pub span: Span,
}

/// How `new` differs from `old`.
pub fn compare(old: &Rig, new: &Rig) -> Result<Vec<StyleDifference>, Mismatch> {
    let ends = old.segments.iter().flat_map(|step| [step.start, step.end]);
    let corners = old.polygons.iter().flat_map(|polygon| &polygon.corners).map(|corner| corner.0);
    let close = CLOSE * Bounds::of(ends.chain(corners)).diagonal();
    let near = |a: DVec3, b: DVec3| a.distance(b) <= close;
    let aligned = |a: Frame, b: Frame| near(a.origin, b.origin) && a.rotation.dot(b.rotation).abs() > 1.0 - CLOSE;

    let steps = differ(&old.segments, &new.segments, |a, b| near(a.start, b.start) && near(a.end, b.end));
    let outlines = [old, new].map(|rig| outlines(rig, 1e-3 * close));
    let polygons = differ(&outlines[0], &outlines[1], |(_, a), (_, b)| {
        let from = |first: usize| a.iter().zip(b.iter().cycle().skip(first)).all(|(a, b)| near(*a, *b));
        // An outline that returns to its start may begin there, or end there.
        a.len() == b.len() && (from(0) || from(1))
    });
    let marks = differ(&old.marks, &new.marks, |a, b| a.name == b.name && aligned(a.rest, b.rest));
    let tildes = differ(&old.tildes, &new.tildes, |a, b| aligned(old.joints[a.hub].rest, new.joints[b.hub].rest));
    let first = [
        steps.map(|index| ("step", index, old.segments.get(index).map(|step| step.span))),
        polygons.map(|index| ("polygon", index, outlines[0].get(index).map(|outline| outline.0.span))),
        marks.map(|index| ("mark", index, old.marks.get(index).map(|mark| mark.span))),
        tildes.map(|index| ("tilde", index, old.tildes.get(index).map(|tilde| tilde.span))),
    ];
    match first.into_iter().flatten().next() {
        Some((kind, index, span)) => {
            let what = format!("{kind} {} would not be the same in `.lsys`", index + 1);
            Err(Mismatch { what, span, steps: steps.unwrap_or(old.segments.len()) })
        }
        None => Ok(blemishes(old, new, &outlines)),
    }
}

type Outline<'a> = (&'a Polygon, Vec<DVec3>);

/// The polygons that have an area, each without the corners that lie within `close` of the one before.
fn outlines(rig: &Rig, close: f64) -> Vec<Outline<'_>> {
    let distinct = |polygon: &Polygon| {
        let mut corners: Vec<DVec3> = polygon.corners.iter().map(|corner| corner.0).collect();
        corners.dedup_by(|a, b| a.distance(*b) <= close);
        if corners[0].distance(corners[corners.len() - 1]) <= close {
            corners.pop();
        }
        corners
    };
    rig.polygons.iter().map(|polygon| (polygon, distinct(polygon))).filter(|(_, corners)| corners.len() >= 3).collect()
}

/// The index of the first item that is not alike in both lists, or is missing from one.
fn differ<T>(old: &[T], new: &[T], alike: impl Fn(&T, &T) -> bool) -> Option<usize> {
    let unlike = std::iter::zip(old, new).position(|(a, b)| !alike(a, b));
    unlike.or((old.len() != new.len()).then_some(old.len().min(new.len())))
}

fn blemishes(old: &Rig, new: &Rig, outlines: &[Vec<Outline>; 2]) -> Vec<StyleDifference> {
    let (steps, polygons) = (|| old.segments.iter().zip(&new.segments), || outlines[0].iter().zip(&outlines[1]));
    let color = |rig: &Rig, material: MaterialId| Vec3::from(rig.materials[material].color);
    let paints = steps().map(|(a, b)| (a.material, b.material, a.span));
    let mut paints = paints.chain(polygons().map(|((a, _), (b, _))| (a.material, b.material, a.span)));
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
    found.into_iter().filter_map(|(message, span)| Some(StyleDifference { message, span: span? })).collect()
}

/// Whether a fan from the first corner doubles back on itself.
fn folds(Polygon { corners, .. }: &Polygon) -> bool {
    let areas = || corners.windows(2).map(|pair| (pair[0].0 - corners[0].0).cross(pair[1].0 - corners[0].0));
    let whole: DVec3 = areas().sum();
    areas().any(|area| area.dot(whole) < -1e-3 * whole.length_squared())
}
