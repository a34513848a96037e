//! Where results go: never over an input, and all or none.

use std::borrow::Cow;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use indicatif::DecimalBytes;

use super::console::{self, Failure, Outcome};
use super::source::is_standard;
use crate::app::files::{self, Staged};
use crate::base::diag::Diagnostic;
use crate::scene::{Form, Scene};

/// The places that one command writes to.
pub struct Outputs {
    paths: Vec<PathBuf>,
    /// The extension that they have unless their names say otherwise.
    usual: String,
    is_asked: bool,
}

impl Outputs {
    /// The outputs that were `asked` for. With none, a grammar from standard input goes to standard output, and any
    /// other `file` to one of its own name in the current folder.
    pub fn new(asked: &[PathBuf], file: &Path, usual: &str) -> Self {
        let paths = match asked {
            [] if is_standard(file) => vec![file.to_owned()],
            [] => vec![Path::new(file.file_name().unwrap_or("world".as_ref())).with_extension(usual)],
            _ => asked.to_vec(),
        };
        Self { paths, usual: usual.to_owned(), is_asked: !asked.is_empty() }
    }

    /// The file that would be replaced though the user did not name it.
    pub fn would_overwrite(&self) -> Option<&Path> {
        self.paths.iter().map(PathBuf::as_path).find(|path| !self.is_asked && !is_standard(path) && path.exists())
    }

    /// Whether one of them is standard output.
    pub fn takes_standard(&self) -> bool {
        self.paths.iter().any(|path| is_standard(path))
    }

    /// The name of the output with this index, if it is a plain file that others can lie beside.
    pub fn name(&self, index: usize) -> Option<Cow<'_, str>> {
        let path = &self.paths[index];
        let is_plain =
            !is_standard(path) && (path.is_file() || !path.exists()) && files::folder_of(path) != Path::new("/dev");
        path.file_name().filter(|_| is_plain).map(|name| name.to_string_lossy())
    }

    /// Adds a file in the folder of the output with this index, which refers to it.
    pub fn add_beside(&mut self, index: usize, name: &str) -> Outcome {
        let path = self.paths[index].with_file_name(name);
        let real = |path: &PathBuf| files::real_path(path).unwrap_or_else(|_| path.clone());
        let own = real(&path);
        if self.paths.iter().any(|known| real(known) == own) {
            let fault = Diagnostic::error(format!("`{}` would be written twice", path.display()));
            return Err(Failure::call(fault.hint("give each `-o` a name of its own")));
        }
        self.paths.push(path);
        Ok(())
    }

    /// The format of each: the one of `known` that its extension names, or else the usual one. A file gets that only
    /// if it was chosen with `--format`.
    pub fn formats<F: Copy + PartialEq>(&self, known: &[(&str, F)], is_chosen: bool) -> Outcome<Vec<F>> {
        let named = |name: &str| known.iter().find(|known| known.0.eq_ignore_ascii_case(name)).map(|known| known.1);
        let usual = named(&self.usual);
        let format = |path: &PathBuf| {
            let own = named(&path.extension().unwrap_or_default().to_string_lossy());
            own.or(usual.filter(|_| is_chosen || is_standard(path))).ok_or_else(|| {
                let names: Vec<String> = known.iter().map(|(name, _)| format!(".{name}")).collect();
                let fault = Diagnostic::error(format!("the name `{}` does not tell a format", path.display()));
                Failure::call(fault.hint(format!("end it in one of {}, or give `--format`", names.join(" "))))
            })
        };
        let formats = self.paths.iter().map(format).collect::<Outcome<Vec<F>>>()?;
        if is_chosen && !formats.iter().any(|&format| Some(format) == usual) {
            let fault = Diagnostic::error(format!("`--format {}` disagrees with the output's extension", self.usual));
            return Err(Failure::call(fault.hint("leave out `--format`, or rename the output")));
        }
        Ok(formats)
    }

    /// Refuses outputs that would replace one of `inputs` under any name, or that have no place to go.
    pub fn check(&self, inputs: &[PathBuf]) -> Outcome {
        if self.paths.iter().filter(|path| is_standard(path)).count() > 1 {
            return Err(Failure::call(Diagnostic::error("only one output can go to standard output")));
        }
        for output in self.paths.iter().filter(|path| !is_standard(path)) {
            let (name, folder) = (output.display(), files::folder_of(output));
            // Comparing opens both, which would wait on a pipe.
            let is_same = |input: &PathBuf| input.is_file() && same_file::is_same_file(input, output).unwrap_or(false);
            if output.is_file() && inputs.iter().any(is_same) {
                let fault = Diagnostic::error(format!("`{name}` is an input, and will not be overwritten"));
                return Err(Failure::call(fault.hint("give `-o` another name")));
            }
            // A world can be built again, but a grammar cannot. Only `convert` writes one, and only as `.lsys`.
            let kind = |path: &Path| path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
            let is_grammar = |path: &Path| ["lsys", "ls", "l"].contains(&&*kind(path)) && kind(path) != self.usual;
            if output.is_file() && (is_grammar(output) || files::real_path(output).is_ok_and(|real| is_grammar(&real)))
            {
                let fault = Diagnostic::error(format!("`{name}` is a grammar, and will not be overwritten"));
                return Err(Failure::call(fault.hint(format!("give `-o` a name that ends in `.{}`", self.usual))));
            }
            if !folder.is_dir() {
                let message = format!("cannot write `{name}`: there is no folder `{}`", folder.display());
                return Err(Diagnostic::error(message).hint("make the folder first").into());
            }
        }
        Ok(())
    }

    /// Writes a result to each output. No file changes until every one of them is safely on disk.
    pub fn deliver(&self, results: &[Vec<u8>], inputs: &[PathBuf]) -> Outcome {
        // Only now are all the included files known.
        self.check(inputs)?;
        let (standard, named): (Vec<_>, Vec<_>) = self.paths.iter().zip(results).partition(|pair| is_standard(pair.0));
        if io::stdout().is_terminal() && standard.iter().any(|(_, bytes)| str::from_utf8(bytes).is_err()) {
            let fault = Diagnostic::error("this format is not text, and would garble the terminal");
            return Err(Failure::call(fault.hint("give `-o` a file's name, or pipe the output")));
        }
        let unwritable = |path: &Path, fault| console::unwritable(format_args!("`{}`", path.display()), &fault);
        let staged = named.iter().map(|(path, bytes)| Staged::new(path, bytes).map_err(|why| unwritable(path, why)));
        for (staged, (path, bytes)) in staged.collect::<Outcome<Vec<_>>>()?.into_iter().zip(&named) {
            staged.commit().map_err(|why| unwritable(path, why))?;
            if !self.is_asked || io::stderr().is_terminal() {
                console::say(&format!("wrote {} ({})", path.display(), DecimalBytes(bytes.len() as u64)));
            }
        }
        standard.iter().try_for_each(|(_, bytes)| console::print(&[bytes]))
    }
}

/// What is written in each format. Those that need the same form share one scene, and only one is held at a time.
pub fn from_scenes<F: Copy, T: Clone + Default>(
    formats: &[F],
    form: impl Fn(F) -> Outcome<Form>,
    mut scene: impl FnMut(Form) -> Outcome<Scene>,
    write: impl Fn(F, &Scene) -> Outcome<T>,
) -> Outcome<Vec<T>> {
    let forms = formats.iter().copied().map(form).collect::<Outcome<Vec<_>>>()?;
    let mut results = vec![T::default(); formats.len()];
    for first in (0..forms.len()).filter(|&index| !forms[..index].contains(&forms[index])) {
        let scene = scene(forms[first])?;
        for index in (first..forms.len()).filter(|&index| forms[index] == forms[first]) {
            results[index] = write(formats[index], &scene)?;
        }
    }
    Ok(results)
}
