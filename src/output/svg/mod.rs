//! Rig and clip → the strokes of a pen, as SVG.

mod graph;
mod trails;
mod view;

use std::fmt::Write;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::export::templates::{escape_markup, one_line};
use super::render::Shot;
use crate::base::diag::{Diagnostic, Result};
use crate::base::job::Job;
use crate::base::space::Bounds;
use crate::language::expr::Shown;
use crate::language::rig::Rig;
use crate::motion::Clip;
use graph::Graph;
use view::lines;

/// The blank edge of the page, as a share of its shorter side.
const MARGIN: f64 = 0.04;

/// The pen's width: at most this share of the page's shorter side, and this share of a mean line, so that a dense
/// curve does not fill in.
const WIDEST_PEN: f64 = 1.0 / 400.0;
const PEN_TO_LINE: f64 = 0.3;

/// Places are written to this many parts of a pixel.
const PRECISION: f64 = 1000.0;

pub fn write(rig: &Rig, clip: &Clip, shot: &Shot, job: &Job) -> Result<String> {
    let undo = view::orientation(rig, clip, shot).conjugate();
    let seen: Vec<[DVec3; 2]> = lines(rig, clip, shot.at).into_iter().map(|ends| ends.map(|end| undo * end)).collect();
    let bounds = Bounds::of(seen.iter().flatten().copied());
    let (center, extent) = (bounds.center().xy(), (bounds.max - bounds.min).xy());
    if !extent.is_finite() || extent.max_element() <= graph::TOLERANCE * bounds.diagonal() {
        let hint = "only `F`, `Z` and polygons draw; a line that is seen end on needs `--turn` or `--tilt`";
        return Err(Diagnostic::error("there is no line to draw").hint(hint).into());
    }
    let unit = |point: DVec3| (point.xy() - center) / extent.max_element();
    let graph = Graph::new(seen.into_iter().map(|ends| ends.map(unit)), job)?;

    let page = DVec2::from(shot.size.map(f64::from));
    let scale = ((page - 2.0 * MARGIN * page.min_element()) / extent).min_element() * extent.max_element();
    let rounded = |value: f64| Shown((value * PRECISION).round() / PRECISION);
    let pen = (PEN_TO_LINE * scale * graph.mean_length()).min(WIDEST_PEN * page.min_element()).max(1.0 / PRECISION);
    let ([width, height], title) = (shot.size, escape_markup(&one_line(&rig.setting.title)));
    let mut svg = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
         <svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\">\n\
         <title>{title}</title>\n\
         <g fill=\"none\" stroke=\"black\" stroke-width=\"{}\" stroke-linecap=\"round\" stroke-linejoin=\"round\">\n",
        rounded(pen)
    );
    for stroke in trails::strokes(&graph) {
        job.proceed()?;
        svg.push_str("<path d=\"");
        for (count, &vertex) in stroke.iter().enumerate() {
            let DVec2 { x, y } = page / 2.0 + graph.points[vertex as usize] * DVec2::new(scale, -scale);
            let _ = write!(svg, "{}{} {}", if count == 0 { "M" } else { " L" }, rounded(x), rounded(y));
        }
        svg.push_str("\"/>\n");
    }
    Ok(svg + "</g>\n</svg>\n")
}
