//! Lparser and Fractint files → `.lsys`.
//!
//! Each rule is translated symbol by symbol. The result is then read back and drawn, and kept only if it draws what
//! the original does.

mod compare;
mod draft;
mod fractint;
mod lparser;
mod original;

use crate::base::diag::{Diagnostic, Error, Result};
use crate::base::job::Job;
use crate::base::limits::grouped;
use crate::language::input::Choices;
use crate::language::legacy::{Format, Notes, System, is_legacy};
use crate::language::lsys;
use compare::{Mismatch, StyleDifference};
use original::{Original, Translation};

/// Does the work of [`convert`](crate::convert::convert).
pub fn convert(name: &str, bytes: &[u8], options: &Choices, job: &Job) -> Result<String> {
    if !is_legacy(name, bytes, job)? {
        let fault = Diagnostic::error(format!("`{name}` is not a file that can be converted"));
        return Err(fault.hint("an Lparser file ends in `.ls`, and a Fractint file in `.l`").into());
    }
    let system = System::read(name, bytes, options, job)?;
    if system.depth.fract() > 0.0 {
        let fault = Diagnostic::error("`.lsys` has no partly grown iteration, which a fractional depth asks for");
        return Err(fault
            .at(system.depth_span)
            .hint("convert it at a whole depth, with `-n`; `--grow` shows it growing")
            .into());
    }
    let mut notes = Notes { steady: true, ..Notes::default() };
    let rig = system.walk(&system.derive(system.depth, job)?, &mut notes, job)?.finish()?;
    let name = name.rsplit(['/', '\\']).next().unwrap_or(name);
    let original = Original { name, system, rig, notes };

    let translations = match &original.system.format {
        Format::Lparser(start) => lparser::translations(&original, start),
        Format::Fractint(start) => fractint::translations(&original, start),
    };
    let mut nearest: Option<Mismatch> = None;
    for translation in translations {
        job.proceed()?;
        match original.prove(&translation, job) {
            Ok(blemishes) => return Ok(original.accept(translation, &blemishes, job)),
            Err(mismatch) => nearest = nearest.into_iter().chain([mismatch]).max_by_key(|mismatch| mismatch.steps),
        }
    }
    Err(original.refuse(nearest.expect("each format has a translation")))
}

impl Original<'_> {
    /// Draws a translation, as any user's build would, and compares the two.
    fn prove(&self, translation: &Translation, job: &Job) -> Result<Vec<StyleDifference>, Mismatch> {
        let draw = |text: &String| {
            let drawing =
                lsys::draw("converted.lsys", text.as_bytes(), &Choices::default(), &Job::new(job.limits.clone()));
            drawing.map_err(|error| {
                let what = format!("the translation is refused: {}", error.0[0].message);
                Mismatch { what, span: None, steps: self.rig.segments.len() }
            })
        };
        let drawing = draw(&translation.text)?;
        compare::compare(&self.rig, &translation.steady.as_ref().map_or(Ok(drawing), draw)?.rig)
    }

    fn accept(&self, translation: Translation, blemishes: &[StyleDifference], job: &Job) -> String {
        for &StyleDifference { message, span } in blemishes {
            job.remark(
                Diagnostic::warning(message).at(span).hint("every step and corner is in its place all the same"),
            );
        }
        let [steps, polygons] = [self.rig.segments.len(), self.rig.polygons.len()].map(|count| grouped(count as f64));
        let chance = match translation.steady {
            Some(_) => ", with random turns left out of both: `.lsys` draws other random numbers",
            None => "",
        };
        job.remark(Diagnostic::note(format!("both files draw the same {steps} steps and {polygons} polygons{chance}")));
        translation.text
    }

    fn refuse(&self, mismatch: Mismatch) -> Error {
        let oddities = match &self.system.format {
            Format::Lparser(start) => lparser::oddities(self, start, mismatch.steps),
            Format::Fractint(start) => fractint::oddities(self, start),
        };
        let named = oddities.into_iter().map(|(what, span)| {
            Diagnostic::error(format!("this file leans on an oddity that `.lsys` lacks: {what}")).at(span)
        });
        let proof = Diagnostic {
            span: mismatch.span,
            ..Diagnostic::error(format!("nothing is converted, since {}", mismatch.what))
        };
        Error(
            named.chain([proof.hint("every command reads the file as it is, so it can be used unconverted")]).collect(),
        )
    }
}
