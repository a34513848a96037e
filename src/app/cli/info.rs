//! `undula info`: a model's size at rest, and its periods.

use clap::Args;
use glam::DAffine3;
use serde::Serialize;

use super::console::{self, Console, Outcome};
use super::source::Source;
use crate::base::diag::Diagnostic;
use crate::base::space::Bounds;
use crate::language::rig::{JointId, JointRole, Rig};
use crate::language::vocabulary::Hub;
use crate::motion::Clip;
use crate::{Job, Model};

#[derive(Args)]
pub struct Info {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    pub source: Source,
}

#[derive(Serialize)]
struct Summary<'a> {
    title: &'a str,
    iterations: serde_json::Number,
    modules: usize,
    segments: usize,
    polygons: usize,
    marks: usize,
    tildes: usize,
    length: f64,
    bounds: Corners,
    periods: Vec<f64>,
    /// The grammar's clips, and the one that is described.
    clips: Vec<&'a str>,
    clip: Option<&'a str>,
    /// With `--in-place`.
    speed: Option<f64>,
}

#[derive(Default, Serialize)]
struct Corners {
    min: [f64; 3],
    max: [f64; 3],
}

impl Info {
    pub fn run(&self, console: &Console) -> Outcome {
        let model = self.source.open(&console.job)?.model(&console.job)?;
        let summary = Summary::new(&model, &console.job)?;
        console.settle();
        match self.json {
            true => console::print_line(&serde_json::to_string_pretty(&summary).expect("a summary is plain data")),
            false => console::print_line(&summary.table()),
        }
    }
}

/// For each joint, what the `stretch` tildes above it do to rest space.
fn stretches(rig: &Rig, clip: &Clip) -> Vec<Option<DAffine3>> {
    let mut stretches = vec![None];
    for (index, joint) in rig.joints.iter().enumerate().skip(1) {
        let above: Option<DAffine3> = stretches[joint.parent.index()];
        stretches.push(match joint.role {
            JointRole::Hub(tilde) if rig.tildes[tilde].verb.hub == Hub::Stretches => {
                let own = clip.delta(JointId::new(index), 0.0).affine();
                Some(above.unwrap_or_default() * joint.rest.affine() * own * joint.rest.inverse().affine())
            }
            _ => above,
        });
    }
    stretches
}

impl<'a> Summary<'a> {
    fn new(model: &'a Model, job: &Job) -> Outcome<Self> {
        let (rig, iterations) = (&model.drawing.rig, model.drawing.iterations);
        let clip = model.simulate(false, job)?;
        let stretches = stretches(rig, &clip);
        let (mut segments, mut length, mut bounds) = (0, 0.0, Bounds::EMPTY);
        for segment in rig.segments.iter().filter(|segment| !segment.in_polygon) {
            let ends = [segment.start, segment.end];
            let stretch = stretches[segment.joint.index()].as_ref();
            let [start, end] = stretch.map_or(ends, |stretch| ends.map(|point| stretch.transform_point3(point)));
            (segments, length, bounds) = (segments + 1, length + start.distance(end), bounds.with(start).with(end));
        }
        let count = if iterations.fract() == 0.0 { Some((iterations as u64).into()) } else { None };
        let count = count.or(serde_json::Number::from_f64(iterations)).filter(|_| length.is_finite());
        let too_large = || Diagnostic::error("the model is too large to measure").hint("use smaller `stretch` factors");
        Ok(Self {
            title: &rig.setting.title,
            iterations: count.ok_or_else(too_large)?,
            modules: model.drawing.modules,
            segments,
            polygons: rig.polygons.len(),
            marks: rig.marks.len(),
            tildes: rig.tildes.len(),
            length,
            bounds: match segments {
                0 => Corners::default(),
                _ => Corners { min: bounds.min.into(), max: bounds.max.into() },
            },
            periods: clip.all_periods(),
            clips: rig.setting.clips.iter().map(|clip| clip.name.as_str()).collect(),
            clip: rig.setting.clip.map(|clip| rig.setting.clips[clip].name.as_str()),
            speed: clip.speed,
        })
    }

    fn table(&self) -> String {
        // Six digits of the largest number hide what rounding has left in the others.
        let list = |numbers: &[f64], largest: f64| {
            let decimals = (5.0 - libm::log10(largest).floor()).clamp(0.0, 17.0) as usize;
            let rounded = |number: &f64| format!("{number:.decimals$}").parse().unwrap_or(*number) + 0.0;
            numbers.iter().map(|number| rounded(number).to_string()).collect::<Vec<_>>().join(", ")
        };
        let Corners { min, max } = &self.bounds;
        let reach = min.iter().chain(max).fold(0.0, |reach: f64, number| reach.max(number.abs()));
        let rows = [
            ("title", self.title.replace(char::is_control, " ")),
            ("iterations", self.iterations.to_string()),
            ("modules", self.modules.to_string()),
            ("segments", self.segments.to_string()),
            ("polygons", self.polygons.to_string()),
            ("marks", self.marks.to_string()),
            ("tildes", self.tildes.to_string()),
            ("length", list(&[self.length], self.length)),
            ("bounds", format!("({}) to ({})", list(min, reach), list(max, reach))),
            ("periods", if self.periods.is_empty() { "none".into() } else { list(&self.periods, 10.0) + " s" }),
        ];
        let clip = self.clip.map(|clip| ("clip", format!("{clip}, of {}", self.clips.join(", "))));
        let speed = self.speed.map(|speed| ("speed", list(&[speed], speed.max(1e-3))));
        let rows = rows.into_iter().chain(clip).chain(speed);
        rows.map(|(name, value)| format!("{name:12}{value}")).collect::<Vec<_>>().join("\n")
    }
}
