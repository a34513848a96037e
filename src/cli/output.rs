//! Where results go: never over an input, and all or none.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use indicatif::DecimalBytes;

use super::console::{self, Failure, Outcome};
use super::source::is_standard;
use crate::diag::Diagnostic;
use crate::files::{self, Staged};
use crate::scene::{Form, Scene};

/// The outputs that were asked for. With none, a grammar from standard input goes to standard output, and any other
/// to a file of its own name in the current folder.
pub fn or_usual(asked: &[PathBuf], file: &Path, extension: &str) -> Vec<PathBuf> {
    match asked {
        [] if is_standard(file) => vec!["-".into()],
        [] => vec![Path::new(file.file_name().unwrap_or_default()).with_extension(extension)],
        _ => asked.to_vec(),
    }
}

/// The format of the output `path`: the one of `formats` that its extension names, or else `chosen`. Standard
/// output needs neither, and then has the format `usual`.
pub fn format<F: Copy>(path: &Path, chosen: Option<&str>, formats: &[(&str, F)], usual: &str) -> Outcome<F> {
    let named = |name: &str| formats.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let usual = named(usual).filter(|_| is_standard(path));
    named(&extension).or_else(|| named(chosen?)).or(usual).map(|&(_, format)| format).ok_or_else(|| {
        let names: Vec<String> = formats.iter().map(|(name, _)| format!(".{name}")).collect();
        let fault = Diagnostic::error(format!("the name `{}` does not tell a format", path.display()));
        Failure::call(fault.hint(format!("end it in one of {}, or give `--format`", names.join(" "))))
    })
}

/// Refuses outputs that would replace one of `inputs` under any name, or that have no place to go.
pub fn check(outputs: &[PathBuf], inputs: &[PathBuf]) -> Outcome {
    if outputs.iter().filter(|path| is_standard(path)).count() > 1 {
        return Err(Failure::call(Diagnostic::error("only one output can go to standard output")));
    }
    for output in outputs.iter().filter(|path| !is_standard(path)) {
        let name = output.display();
        // Comparing opens both, which would wait on a pipe.
        let is_same = |input: &PathBuf| input.is_file() && same_file::is_same_file(input, output).unwrap_or(false);
        if output.is_file() && inputs.iter().any(is_same) {
            let fault = Diagnostic::error(format!("`{name}` is an input, and will not be overwritten"));
            return Err(Failure::call(fault.hint("give `-o` another name")));
        }
        let folder = files::folder_of(output);
        if !folder.is_dir() {
            let fault = Diagnostic::error(format!("cannot write `{name}`: there is no folder `{}`", folder.display()));
            return Err(fault.hint("make the folder first").into());
        }
    }
    Ok(())
}

/// The bytes of each format. Those that need the same form share one scene, and only one is held at a time.
pub fn from_scenes<F: Copy>(
    plans: &[(F, Form)],
    mut scene: impl FnMut(Form) -> Outcome<Scene>,
    write: impl Fn(F, &Scene) -> Outcome<Vec<u8>>,
) -> Outcome<Vec<Vec<u8>>> {
    let (formats, forms): (Vec<F>, Vec<Form>) = plans.iter().copied().unzip();
    let mut results = vec![Vec::new(); formats.len()];
    for first in (0..forms.len()).filter(|&index| !forms[..index].contains(&forms[index])) {
        let scene = scene(forms[first])?;
        for index in (first..forms.len()).filter(|&index| forms[index] == forms[first]) {
            results[index] = write(formats[index], &scene)?;
        }
    }
    Ok(results)
}

/// Writes each result to its output. No file changes until every one of them is safely on disk.
pub fn deliver(outputs: &[PathBuf], results: &[Vec<u8>], inputs: &[PathBuf]) -> Outcome {
    // Only now are all the included files known.
    check(outputs, inputs)?;
    let unwritable = |path: &Path, fault| console::unwritable(format_args!("`{}`", path.display()), &fault);
    let (standard, named): (Vec<_>, Vec<_>) = outputs.iter().zip(results).partition(|(path, _)| is_standard(path));
    if std::io::stdout().is_terminal() && standard.iter().any(|(_, bytes)| str::from_utf8(bytes).is_err()) {
        let fault = Diagnostic::error("this format is not text, and would garble the terminal");
        return Err(Failure::call(fault.hint("give `-o` a file's name, or pipe the output")));
    }
    let staged = named.iter().map(|(path, bytes)| Staged::new(path, bytes).map_err(|fault| unwritable(path, fault)));
    for (staged, (path, bytes)) in staged.collect::<Outcome<Vec<_>>>()?.into_iter().zip(&named) {
        staged.commit().map_err(|fault| unwritable(path, fault))?;
        if std::io::stderr().is_terminal() {
            console::say(&format!("wrote {} ({})", path.display(), DecimalBytes(bytes.len() as u64)));
        }
    }
    standard.iter().try_for_each(|(_, bytes)| console::print(&[bytes]))
}
