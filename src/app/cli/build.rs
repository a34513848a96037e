//! `undula build`.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, ValueHint};

use super::console::{Console, Failure, Outcome};
use super::output::{self, Outputs};
use super::source::{Growth, Source};
use super::templates::TemplateFolder;
use super::values;
use crate::Scene;
use crate::base::diag::Diagnostic;
use crate::output::export::{self, Files, Format, Snapshot};
use crate::output::solid::Print;

#[derive(Args)]
pub struct Build {
    /// The file to write, in the format of its extension, or `-` for standard output; may be repeated
    /// [default: NAME.x3d]
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    output: Vec<PathBuf>,
    /// The format of an output whose name does not tell it [default: x3d]
    #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(kinds().iter().map(|kind| kind.0)))]
    format: Option<String>,
    /// Bend X3D skins by a skeleton, and not by their vertices
    #[arg(long)]
    bones: bool,
    /// The moment that an .stl or an .obj holds [default: 0]
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true, value_parser = values::number)]
    at: Option<f64>,
    /// The longest side of an .stl [default: 100]
    #[arg(long, value_name = "MM", allow_negative_numbers = true, value_parser = values::positive)]
    size: Option<f64>,
    /// Thicken all that is thinner than this in an .stl [default: 0.8]
    #[arg(long, value_name = "MM", allow_negative_numbers = true, value_parser = values::positive)]
    thinnest: Option<f64>,
    #[command(flatten)]
    growth: Growth,
    #[command(flatten)]
    templates: TemplateFolder,
    #[command(flatten)]
    pub source: Source,
}

/// What an output holds.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    World(Format),
    Snapshot(Snapshot),
}

fn kinds() -> Vec<(&'static str, Kind)> {
    let worlds = Format::ALL.map(|format| (format.extension(), Kind::World(format)));
    worlds.into_iter().chain(Snapshot::ALL.map(|format| (format.extension(), Kind::Snapshot(format)))).collect()
}

impl Build {
    pub fn run(&self, console: &Console) -> Outcome {
        let job = &console.job;
        let usual = self.format.as_deref().unwrap_or(Format::X3d.extension()).to_lowercase();
        let mut outputs = Outputs::new(&self.output, &self.source.file, &usual);
        let kinds = outputs.formats(&kinds(), self.format.is_some())?;
        let (time, print) = (self.at.unwrap_or(0.0), self.print(&kinds)?);
        let (templates, template_paths) = self.templates.read(job)?;
        let input = self.source.open(job)?;
        let inputs = || [input.paths(), template_paths.clone()].concat();
        outputs.check(&inputs())?;

        let form = |(kind, _)| match kind {
            Kind::World(format) => format.form(self.bones).map_err(Failure::call),
            Kind::Snapshot(_) => Ok(Snapshot::FORM),
        };
        let write = |(kind, index), scene: &Scene| {
            Ok(match kind {
                Kind::World(format) => (export::write(scene, format, &templates, job)?, Vec::new()),
                Kind::Snapshot(format) => {
                    let Files { bytes, beside } =
                        format.write(scene, time, print, outputs.name(index).as_deref(), job)?;
                    (bytes, beside)
                }
            })
        };
        let numbered: Vec<(Kind, usize)> = kinds.into_iter().zip(0..).collect();
        let results = output::from_scenes(&numbered, form, input.scenes(&self.growth, job), write)?;
        let (mut results, besides): (Vec<_>, Vec<_>) = results.into_iter().unzip();
        for (index, beside) in besides.into_iter().enumerate() {
            for (name, bytes) in beside {
                outputs.add_beside(index, &name)?;
                results.push(bytes);
            }
        }
        console.settle();
        outputs.deliver(&results, &inputs())
    }

    /// The measures of a solid. It refuses options that no output would heed.
    fn print(&self, kinds: &[Kind]) -> Outcome<Print> {
        let refuse = |message: &str, hint: &str| Err(Failure::call(Diagnostic::error(message).hint(hint)));
        if self.size.or(self.thinnest).is_some() && !kinds.contains(&Kind::Snapshot(Snapshot::Stl)) {
            return refuse("`--size` and `--thinnest` measure a solid", "write an .stl, or leave them out");
        }
        if self.at.is_some() && kinds.iter().all(|kind| matches!(kind, Kind::World(_))) {
            return refuse("`--at` picks one moment, but a world holds them all", "write an .stl or an .obj");
        }
        let usual = Print::default();
        let print = Print { size: self.size.unwrap_or(usual.size), thinnest: self.thinnest.unwrap_or(usual.thinnest) };
        print.check().map_err(Failure::call)?;
        Ok(print)
    }
}
