//! Clocks, interpolators and routes. One interpolator drives every field that plays its track.

use glam::{DVec3, Vec3};
use serde_json::{Value, json};

use super::routes::{Channel, Targets};
use super::writer::Writer;
use crate::base::cycle::KEY_DECIMALS;
use crate::base::diag::Result;
use crate::output::export::numbers::{self, Numbers};
use crate::output::export::templates::slot;
use crate::scene::shadows::BlobShadow;
use crate::scene::{Clock, ClockId, Track};

impl Writer<'_> {
    fn clock_name(&self, clock: ClockId) -> String {
        format!("clock{}{}", self.dash, clock.0)
    }

    /// Viewers count time from 1970, so clocks stay in step only if their periods keep every digit.
    pub(super) fn clocks(&self) -> Value {
        let clock = |(id, clock): (usize, &Clock)| json!({ "name": self.clock_name(ClockId::new(id)), "period": clock.period.to_string() });
        self.scene.clocks.iter().enumerate().map(clock).collect()
    }

    pub(super) fn interpolators(&mut self) -> Result<()> {
        let (scene, job, dash) = (self.scene, self.job, self.dash);
        let routes = std::mem::take(&mut self.routes.channels);
        let total = routes.len();
        for (done, (channel, Targets { nodes, decimals })) in routes.into_iter().enumerate() {
            job.step("writing keys", done, total)?;
            let head = |kind, field| json!({ "name": format!("keys{dash}{done}"), "type": kind, "field": field, "targets": nodes });
            match channel {
                Channel::Translation(track, rest) => {
                    let rest = DVec3::from(rest.map(f64::from_bits));
                    let add = |out: &mut Numbers, value: &DVec3| out.triple((*value - rest).to_array(), decimals);
                    self.interpolator(
                        head("PositionInterpolator", "translation"),
                        &scene.vectors[track],
                        |out, values| numbers::list(out, values, job, add),
                    )
                }
                Channel::Rotation(track) => self.interpolator(
                    head("OrientationInterpolator", "rotation"),
                    &scene.rotations[track],
                    |out, values| numbers::list(out, values, job, |out, &value| out.rotation(value)),
                ),
                Channel::Scale(track) => {
                    self.interpolator(head("PositionInterpolator", "scale"), &scene.vectors[track], |out, values| {
                        numbers::list(out, values, job, |out, value| out.scale(value.to_array()))
                    })
                }
                Channel::Points(shape) => {
                    let shape = &scene.shapes[shape];
                    let Some(track) = shape.keyed_points() else { continue };
                    self.keyed_points(head("CoordinateInterpolator", "point"), track, shape.decimals)
                }
                Channel::Shadow(patch) => {
                    let BlobShadow { keys: Some(track), decimals, .. } = &self.patches[patch] else { continue };
                    self.keyed_points(head("CoordinateInterpolator", "point"), track, *decimals)
                }
            }?;
        }
        self.out.append(&mut self.routes.text);
        Ok(())
    }

    fn keyed_points(&mut self, head: Value, track: &Track<Vec<Vec3>>, decimals: u8) -> Result<()> {
        let job = self.job;
        self.interpolator(head, track, |out, poses| {
            numbers::list(out, &poses.concat(), job, |out, point| out.triple(point.to_array(), decimals))
        })
    }

    fn interpolator<T>(
        &mut self,
        mut values: Value,
        track: &Track<T>,
        list: impl Fn(&mut Vec<u8>, &[T]) -> Result<()>,
    ) -> Result<()> {
        values["clock"] = self.clock_name(track.clock).into();
        values["keys"] = slot("keys").into();
        values["values"] = slot("values").into();
        values["routes"] = slot("routes").into();
        let mut routes = None;
        self.print("interpolator", values, |writer, slot| match slot {
            "keys" => {
                numbers::list(&mut writer.out, &track.keys, writer.job, |out, &key| out.number(key, KEY_DECIMALS))
            }
            "routes" => {
                routes.get_or_insert(writer.out.len());
                Ok(())
            }
            _ => list(&mut writer.out, &track.values),
        })?;
        self.routes.text.extend(self.out.drain(routes.unwrap_or(self.out.len())..));
        Ok(())
    }
}
