//! The patches of shadow, as textured shapes.

use serde_json::json;

use super::writer::Writer;
use crate::base::diag::Result;
use crate::output::export::templates::slot;
use crate::output::export::{image, numbers};
use crate::scene::Face;
use crate::scene::shadows::grid;

impl Writer<'_> {
    pub(super) fn shadows(&mut self) -> Result<()> {
        for (index, patch) in self.patches.iter().enumerate() {
            let (name, node) = (format!("shadow-{index}"), format!("points{0}shadow{0}{index}", self.dash));
            if patch.keys.is_some() {
                self.routes.cast(&node, index);
            }
            let [url, points, coords, indices] = ["url", "points", "coords", "indices"].map(slot);
            let points = json!({ "name": node, "list": points });
            let values = json!({ "name": name, "url": url, "points": points, "coords": coords, "indices": indices });
            let (side, corners) = (patch.cells as u32 + 1, Vec::from_iter(grid(patch.cells)));
            let firsts = (0..side * (side - 1)).filter(|first| first % side < side - 1);
            let faces: Vec<_> = firsts.map(|first| Face([first, first + side, first + side + 1, first + 1])).collect();
            self.print("shadow", values, |Writer { out, job, .. }, slot| match slot {
                "url" => image::url(out, &patch.image),
                "points" => {
                    numbers::list(out, &patch.points, job, |out, point| out.triple(point.to_array(), patch.decimals))
                }
                "coords" => numbers::list(out, &corners, job, |out, corner| {
                    out.number(corner.x / patch.cells as f64, 3);
                    out.number(1.0 - corner.y / patch.cells as f64, 3);
                }),
                _ => numbers::list(out, &faces, job, |out, face| out.face(face)),
            })?;
        }
        Ok(())
    }
}
