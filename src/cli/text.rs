//! `undula expand`, `check` and `convert`.

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use super::console::{self, Console, Outcome};
use super::source::{Reading, Source};
use crate::Form;

pub fn expand(source: &Source, console: &Console) -> Outcome {
    let input = source.open(&console.job)?;
    let word = crate::expand(&input.name, &input.bytes, &input.options, &console.job)?;
    console.settle();
    console::print_line(&word)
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
        let check = |file: &PathBuf| Console::run(self.reading.limits(), |console| self.file(file, console));
        self.files.iter().map(check).max().unwrap_or(0)
    }

    fn file(&self, file: &Path, console: &Console) -> Outcome {
        self.reading.open(file, &console.job)?.model(&console.job)?.scene(Form::default(), &console.job)?;
        console.settle();
        console::print_line(&format!("{}: ok", file.display()))
    }
}
