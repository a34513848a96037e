//! VRML97 and X3D. The templates hold all the syntax; this walks the scene and gives them their values.

mod defined;
mod fields;
mod humanoid;
mod motion;
mod order;
mod routes;
mod shadows;
mod shapes;
mod textures;
mod tree;
mod writer;

use serde_json::{Value, json};

use super::numbers::{self, decimals_for};
use super::templates::{Templates, escape_markup, escape_vrml, one_line, slot};
use crate::base::diag::Result;
use crate::base::job::Job;
use crate::scene::depth::Depth;
use crate::scene::shadows::patches;
use crate::scene::{NodeId, Scene};
use defined::Defined;
use fields::{ambience, color, light};
use order::Tree;
use routes::Routes;
pub use writer::Encoding;
use writer::Writer;

/// The angle of straight down, which must not be rounded to more than π.
const NADIR: f64 = std::f64::consts::PI - 1e-4;

pub fn write(scene: &Scene, encoding: Encoding, templates: &Templates, job: &Job) -> Result<Vec<u8>> {
    let printer = match encoding {
        Encoding::Xml => templates.printer("x3d", escape_markup, job)?,
        Encoding::Vrml97 | Encoding::Classic => templates.printer("vrml", escape_vrml, job)?,
    };
    // three.js reads no `-` in the names of a route. A user's template may rely on one, though.
    let hyphenated = ["clock-", "keys-", "node-", "points-", "-mark"].iter().any(|name| printer.mentions(name));
    let mut writer = Writer {
        scene,
        encoding,
        dash: if encoding == Encoding::Vrml97 && !hyphenated { '~' } else { '-' },
        patches: &patches(scene, job)?,
        job,
        printer: &printer,
        tree: &Tree::of(scene),
        defined: Defined::default(),
        routes: Routes::default(),
        nodes_done: 0,
        out: Vec::new(),
    };
    writer.world()?;
    Ok(writer.out)
}

impl Writer<'_> {
    fn world(&mut self) -> Result<()> {
        let scene = self.scene;
        let depth = Depth::of(scene);
        let rough = |value| numbers::text(|out| out.number(value, decimals_for(value, 2)));
        let (sky, [radius, height, step]) = (scene.sky(), depth.avatar().map(rough));
        let values = json!({
            "title": one_line(&scene.title),
            "x3d": self.encoding != Encoding::Vrml97,
            "bones": scene.has_bones(),
            "background": color(scene.background),
            "sky": {
                "colors": sky.iter().map(|stop| color(stop.1)).collect::<Vec<_>>().join(" "),
                "angles": numbers::text(|out| sky[1..].iter().for_each(|stop| out.number(stop.0.min(NADIR), 4))),
            },
            "fog": scene.stage.fog.map(|fog| numbers::text(|out| out.number(fog, decimals_for(fog, 4)))),
            "story": (scene.stage.story && !scene.clocks.is_empty()).then(|| format!("story{}start", self.dash)),
            "avatar": { "radius": radius, "height": height, "step": step },
            "speed": rough(depth.speed()),
            "far": rough(depth.far),
            "lights": scene.lights.iter().map(|each| light(each, ambience(scene))).collect::<Value>(),
            "clocks": self.clocks(),
            "children": slot("children"),
            "interpolators": slot("interpolators"),
        });
        self.print("world", values, |writer, slot| match slot {
            "children" => {
                writer.declare_maps()?;
                writer.children(NodeId::ROOT)?;
                writer.shadows()
            }
            _ => writer.interpolators(),
        })
    }
}
