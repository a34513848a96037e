//! `--templates`, which `build` and `serve` share.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::console::Outcome;
use crate::Job;
use crate::app::files;
use crate::base::diag::Diagnostic;
use crate::base::encoding::{self, UTF_8};
use crate::base::limits::Limit;
use crate::output::export::Templates;

#[derive(Args)]
pub struct TemplateFolder {
    /// Use the .hbs files in this folder in place of the built-in templates of the same names
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub(super) templates: Option<PathBuf>,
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
        let read = |path: &PathBuf| {
            let bytes = files::read(path, Limit::FileSize, &job.limits)?;
            Ok((path.display().to_string(), encoding::decode(&bytes, UTF_8).into_owned()))
        };
        let texts = paths.iter().map(read).collect::<Outcome<Vec<_>>>()?;
        Ok((Templates::replacing(texts, job)?, paths))
    }
}
