//! From a few lines of text to a world: `cargo run --example world > frond.x3d`.

use std::io::Write;

use undula::export::{self, Format, Templates};
use undula::{Job, Model, Options};

const GRAMMAR: &str = "\
title: Frond
let joints = 12
axiom: c(seagreen) !(0.4) ~(wave001, 8, 3) Stem(joints) @tip
Stem(n) : n > 0 => ?(0.9) F(0.3) Stem(n-1)
";

fn build(job: &Job) -> undula::Result<Vec<u8>> {
    let options = Options { defines: vec![("joints".to_owned(), 20.0)], ..Options::default() };
    let model = Model::read("frond.lsys", GRAMMAR.as_bytes(), &options, job)?;
    let scene = model.scene(Format::X3d.form(false)?, job)?;
    if let Some(tip) = scene.mark("tip", 1.5) {
        eprintln!("After 1.5 seconds the tip is at {:.2}.", tip.translation);
    }
    export::write(&scene, Format::X3d, &Templates::default(), job)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let job = Job::default();
    let world = build(&job);
    // The job holds the text, so it can show each warning and error under its line.
    let errors = world.as_ref().err().into_iter().flat_map(|error| &error.0);
    for diagnostic in job.take_remarks().iter().chain(errors) {
        eprintln!("{}", job.explain(diagnostic, false));
    }
    Ok(std::io::stdout().write_all(&world.map_err(|_| "the world was not built")?)?)
}
