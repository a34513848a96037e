//! `undula build`.

use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;
use clap::{Args, ValueHint};

use super::console::{Console, Failure, Outcome};
use super::output;
use super::source::{Growth, Source};
use crate::diag::Diagnostic;
use crate::export::{self, Format, Templates};
use crate::limits::Limit;
use crate::{Job, files};

#[derive(Args)]
pub struct Build {
    /// The world to write, in the format of its extension, or `-` for standard output; may be repeated
    /// [default: NAME.x3d]
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    output: Vec<PathBuf>,
    /// The format of an output whose name does not tell it [default: x3d]
    #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(Format::ALL.map(Format::extension)))]
    format: Option<String>,
    /// Bend X3D skins by a skeleton, and not by their vertices
    #[arg(long)]
    bones: bool,
    #[command(flatten)]
    growth: Growth,
    #[command(flatten)]
    templates: TemplateFolder,
    #[command(flatten)]
    pub source: Source,
}

#[derive(Args)]
pub struct TemplateFolder {
    /// Use the .hbs files in this folder in place of the built-in templates of the same names
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    templates: Option<PathBuf>,
}

impl Build {
    pub fn run(&self, console: &Console) -> Outcome {
        let job = &console.job;
        let chosen = self.format.as_deref().and_then(Format::from_extension).unwrap_or(Format::X3d).extension();
        let outputs = output::or_usual(&self.output, &self.source.file, chosen);
        let known = Format::ALL.map(|format| (format.extension(), format));
        let plan = |path: &PathBuf| {
            let format = output::format(path, self.format.as_deref(), &known, chosen)?;
            Ok((format, format.form(self.bones).map_err(Failure::Call)?))
        };
        let plans = outputs.iter().map(plan).collect::<Outcome<Vec<_>>>()?;

        let (templates, template_paths) = self.templates.read(job)?;
        let input = self.source.open(job)?;
        output::check(&outputs, &[input.paths(), template_paths].concat())?;
        let scene = input.scenes(&self.growth, job);
        let worlds =
            output::from_scenes(&plans, scene, |format, scene| Ok(export::write(scene, format, &templates, job)?))?;
        console.settle();
        output::deliver(&outputs, &worlds, &input.paths())
    }
}

impl TemplateFolder {
    /// The templates, and the files that they came from.
    pub fn read(&self, job: &Job) -> Outcome<(Templates, Vec<PathBuf>)> {
        let Some(folder) = &self.templates else { return Ok(Default::default()) };
        let listing = std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> = listing.map_err(|fault| {
            Diagnostic::error(format!("cannot read the templates in `{}`: {fault}", folder.display()))
                .hint("give a folder of .hbs files; `undula show` lists them")
        })?;
        paths.retain(|path| path.is_file() && path.extension().is_some_and(|end| end.eq_ignore_ascii_case("hbs")));
        paths.sort();
        let read = |path: &Path| {
            let bytes = files::read(path, Limit::FileSize, &job.limits)?;
            Ok((path.display().to_string(), encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
        };
        let texts = paths.iter().map(|path| read(path)).collect::<Outcome<Vec<_>>>()?;
        Ok((Templates::replacing(texts, job)?, paths))
    }
}
