//! Builds one document as `undula check` would, and puts its errors at places in its text.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use lsp_types::{DiagnosticRelatedInformation, DiagnosticSeverity, Location};

use super::lines::Lines;
use super::workspace::{Document, Workspace};
use crate::base::diag::{Diagnostic, Severity};
use crate::base::job::Job;
use crate::base::lock::lock;
use crate::language::ide::Index;
use crate::language::legacy;
use crate::{Model, Options};

/// The most errors and warnings for one document.
const MOST: usize = 100;

/// Publishes what reading finds, which is soon, and again if the motion and the surfaces add to it.
/// It gives the other files that were read, unless there was an error.
pub fn check(
    workspace: &Workspace,
    document: &Document,
    job: &Job,
    publish: impl Fn(Vec<lsp_types::Diagnostic>),
) -> Option<Vec<PathBuf>> {
    let index = workspace.index(document);
    // A file of parts means something only in a grammar that includes it.
    let includes_it = |other: &Arc<Document>| workspace.index(other).files().any(|name| name == document.name);
    let host = if index.has_axiom() { None } else { workspace.neighbors(document).find(includes_it) };
    let built = host.as_deref().unwrap_or(document);

    let (read, search) = (Arc::new(Mutex::new(vec![built.name.clone()])), workspace.includes());
    let noted = read.clone();
    let includes = move |from: &str, written: &str| {
        search(from, written).inspect(|found| lock(&noted).extend(found.iter().map(|(name, _)| name.clone())))
    };
    let bytes = workspace.buffer(built, None).bytes();
    let entry = legacy::entries(&built.name, &bytes).into_iter().next();
    let options = Options { includes: Some(Arc::new(includes)), entry, ..Options::default() };

    let (mut found, locator) =
        (Vec::new(), Locator { workspace, document, index: &index, job, is_part: host.is_some() });
    let mut report = |errors: &[Diagnostic], always: bool| {
        let known = found.len();
        let remarks = job.take_remarks();
        found.extend(errors.iter().chain(&remarks).filter_map(|fault| locator.place(fault)).take(MOST - known));
        if always || found.len() > known {
            publish(found.clone());
        }
    };
    let model = Model::read(&built.name, &bytes, &options, job);
    report(model.as_ref().err().map_or(&[], |error| &error.0), true);
    let built = model.ok()?.check(job);
    report(built.as_ref().err().map_or(&[], |error| &error.0), false);
    built.ok().map(|()| lock(&read).iter().map(|name| workspace.key(name)).collect())
}

/// A document, and the build whose faults it is to show.
struct Locator<'a> {
    workspace: &'a Workspace,
    document: &'a Document,
    index: &'a Index,
    job: &'a Job,
    /// Whether the build is of another grammar, which includes this.
    is_part: bool,
}

impl Locator<'_> {
    /// A fault in another file is shown where this one names that, or else names any.
    fn place(&self, fault: &Diagnostic) -> Option<lsp_types::Diagnostic> {
        let Document { name, lines, .. } = self.document;
        let mut shown = lsp_types::Diagnostic {
            severity: Some(match fault.severity {
                Severity::Error => DiagnosticSeverity::ERROR,
                Severity::Warning => DiagnosticSeverity::WARNING,
                Severity::Note => DiagnosticSeverity::INFORMATION,
            }),
            source: Some("undula".into()),
            message: fault.hint.iter().fold(fault.message.clone(), |message, hint| format!("{message}\nhint: {hint}")),
            ..lsp_types::Diagnostic::default()
        };
        match fault.span.and_then(|span| Some((span.range(), self.job.source(span.file)?))) {
            Some((bytes, source)) if *source.name == **name => shown.range = lines.range(bytes),
            _ if self.is_part => return None,
            Some((bytes, source)) => {
                let (path, range) = (Path::new(&*source.name), Lines::new(&source.text).range(bytes));
                let named = self.index.links().find(|(link, _)| Path::new(link).file_stem() == path.file_stem());
                let link = named.or(self.index.links().next()).map(|(_, span)| span.range());
                let there = |uri| DiagnosticRelatedInformation {
                    location: Location { uri, range },
                    message: fault.message.clone(),
                };
                shown.range = lines.range(link.unwrap_or_default());
                shown.related_information = self.workspace.uri(&source.name).map(|uri| vec![there(uri)]);
                shown.message.insert_str(0, &format!("{}:{}: ", path.file_name()?.display(), range.start.line + 1));
            }
            None => {}
        }
        Some(shown)
    }
}
