//! `undula expand`, `check` and `convert`.

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use super::console::{self, Console, Failure, Outcome};
use super::output::Outputs;
use super::source::{Input, Reading, Source};
use crate::language::legacy;
use crate::{Diagnostic, Error, Model, convert};

#[derive(Args)]
pub struct Expand {
    /// Print only the number of modules
    #[arg(long)]
    count: bool,
    #[command(flatten)]
    pub source: Source,
}

impl Expand {
    pub fn run(&self, console: &Console) -> Outcome {
        let Input { name, bytes, options, .. } = self.source.open(&console.job)?;
        let text = match self.count {
            true => crate::count(&name, &bytes, &options, &console.job)?.to_string(),
            false => crate::expand(&name, &bytes, &options, &console.job)?,
        };
        console.settle();
        console::print_line(&text)
    }
}

#[derive(Args)]
pub struct Check {
    /// Grammars, built-in creatures' names, or `-` for standard input
    #[arg(value_name = "FILE", required = true, value_hint = ValueHint::FilePath)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

impl Check {
    /// Checks every file, whatever the ones before it did, and gives the worst status.
    pub fn run(&self) -> u8 {
        let check = |file: &PathBuf| {
            let status = Console::run(self.reading.limits(), |console| self.file(file, console));
            // Not every error has a line that names its file.
            if status != 0 {
                console::say(&format!("{}: failed", file.display()));
            }
            status
        };
        self.files.iter().map(check).max().unwrap_or(0)
    }

    fn file(&self, file: &Path, console: &Console) -> Outcome {
        let job = &console.job;
        let mut input = self.reading.open(file, job)?;
        let entries = legacy::entries(&input.name, &input.bytes);
        let entries = match input.options.entry.take() {
            None if entries.len() > 1 => entries.into_iter().map(Some).collect(),
            chosen => vec![chosen],
        };
        let mut errors = Vec::new();
        for entry in entries {
            input.options.entry = entry;
            let model = Model::read(&input.name, &input.bytes, &input.options, job);
            errors.extend(model.and_then(|model| model.check(job)).err().into_iter().flat_map(|error| error.0));
        }
        if !errors.is_empty() {
            return Err(Error(errors).into());
        }
        console.settle();
        console::print_line(&format!("{}: ok", file.display()))
    }
}

#[derive(Args)]
pub struct Convert {
    /// The grammar to write, or `-` for standard output [default: NAME.lsys]
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,
    #[command(flatten)]
    pub source: Source,
}

impl Convert {
    pub fn run(&self, console: &Console) -> Outcome {
        let outputs = Outputs::new(self.output.as_slice(), &self.source.file, "lsys");
        // A world can be built again, but a grammar may hold somebody's edits.
        if let Some(victim) = outputs.would_overwrite() {
            let fault = Diagnostic::error(format!("`{}` is already there", victim.display()));
            return Err(Failure::call(fault.hint("name it with `-o` to replace it, or give `-o` another name")));
        }
        let input = self.source.open(&console.job)?;
        outputs.check(&input.paths())?;
        let text = convert::convert(&input.name, &input.bytes, &input.options, &console.job)?;
        console.settle();
        outputs.deliver(&[text.into_bytes()], &input.paths())
    }
}
