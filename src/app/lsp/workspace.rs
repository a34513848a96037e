//! The texts that the editor has open, over the files on the disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lsp_server::ErrorCode;
use lsp_types::{TextDocumentContentChangeEvent, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::lines::Lines;
use crate::app::files;
use crate::app::finder::Finder;
use crate::base::encoding::{self, UTF_8};
use crate::base::limits::{Limit, Limits};
use crate::language::ide::{Buffer, Index};
use crate::language::input::Includes;

/// The most files in a folder that are searched for `include:` lines.
const MOST_NEIGHBORS: usize = 1000;

/// What is escaped in a file's URI.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// What a server may use.
#[derive(Clone, Default)]
pub struct Config {
    /// The limits of every build, and of a message.
    pub limits: Limits,
    /// Whether files that the editor has not opened are read.
    pub reads_disk: bool,
    /// Where a part of the built-in library is written, for an editor that goes to one of its rules.
    pub library: Option<PathBuf>,
}

/// Why a request was not met.
pub type Refusal = (ErrorCode, String);

/// One version of a text.
pub struct Document {
    pub uri: Uri,
    /// Its path, or its URI if it is no file.
    pub name: String,
    pub version: i32,
    pub lines: Lines,
    /// What tells it from others, whichever path leads to it.
    pub key: PathBuf,
}

/// A clone keeps the texts as they were.
#[derive(Clone)]
pub struct Workspace {
    pub config: Arc<Config>,
    pub documents: BTreeMap<PathBuf, Arc<Document>>,
}

/// The path of a `file:` URI, or any other as it is.
pub fn name_of(uri: &Uri) -> String {
    let Some(rest) = uri.as_str().strip_prefix("file:") else { return uri.as_str().into() };
    let path = ["//localhost/", "///"].iter().find_map(|host| rest.strip_prefix(host).map(|path| format!("/{path}")));
    let path = percent_decode_str(path.as_deref().unwrap_or(rest)).decode_utf8_lossy().into_owned();
    // A drive's letter comes after the slash.
    if cfg!(windows) && path.get(2..3) == Some(":") { path[1..].into() } else { path }
}

pub fn file_uri(path: &Path) -> Option<Uri> {
    let path = path.to_str()?.trim_start_matches(r"\\?\").replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), RESERVED)).parse().ok()
}

impl Workspace {
    pub fn new(config: Config) -> Self {
        Self { config: config.into(), documents: BTreeMap::new() }
    }

    fn is_on_disk(&self, name: &str) -> bool {
        self.config.reads_disk && Path::new(name).is_absolute()
    }

    pub fn key(&self, name: &str) -> PathBuf {
        let real = self.is_on_disk(name).then(|| files::real_path(Path::new(name)).ok());
        real.flatten().unwrap_or_else(|| name.into())
    }

    fn document(&self, uri: &Uri, version: i32, text: &str) -> Arc<Document> {
        let name = name_of(uri);
        Arc::new(Document { uri: uri.clone(), key: self.key(&name), name, version, lines: Lines::new(text) })
    }

    pub fn open(&mut self, uri: &Uri, version: i32, text: &str) {
        let document = self.document(uri, version, text);
        self.close(uri);
        self.documents.insert(document.key.clone(), document);
    }

    pub fn change(
        &mut self,
        uri: &Uri,
        version: i32,
        changes: Vec<TextDocumentContentChangeEvent>,
    ) -> Result<(), Refusal> {
        for TextDocumentContentChangeEvent { range, text, .. } in changes {
            let text = match range {
                Some(range) => self.get(uri)?.lines.edited(range, &text),
                None => text,
            };
            self.open(uri, version, &text);
        }
        Ok(())
    }

    pub fn close(&mut self, uri: &Uri) {
        self.documents.retain(|_, document| document.uri != *uri);
    }

    pub fn get(&self, uri: &Uri) -> Result<&Arc<Document>, Refusal> {
        let found = self.documents.values().find(|document| document.uri == *uri).or_else(|| self.named(&name_of(uri)));
        found.ok_or_else(|| (ErrorCode::RequestFailed, format!("`{}` is not open", uri.as_str())))
    }

    /// The open document that a reader knows as `name`.
    pub fn named(&self, name: &str) -> Option<&Arc<Document>> {
        self.documents.get(&self.key(name))
    }

    /// The URI of a file that a reader knows as `name`. A built-in one has none.
    pub fn uri(&self, name: &str) -> Option<Uri> {
        let on_disk = || file_uri(&self.key(name)).filter(|_| self.is_on_disk(name));
        self.named(name).map(|document| document.uri.clone()).or_else(on_disk)
    }

    /// The search for files beside a file. One that is open is read as it stands in the editor.
    pub fn includes(&self) -> Arc<Includes> {
        let (workspace, disk) = (self.clone(), Finder::new(&self.config.limits).includes());
        Arc::new(move |from, written| {
            let saved = if workspace.is_on_disk(from) { disk(from, written)? } else { None };
            let beside = files::folder_of(Path::new(from)).join(format!("{written}.lsys"));
            let open = workspace.named(&beside.to_string_lossy()).or_else(|| workspace.named(&saved.as_ref()?.0));
            Ok(open.map(|open| (open.name.clone(), workspace.buffer(open, None).bytes())).or(saved))
        })
    }

    pub fn buffer<'a>(&'a self, document: &'a Document, includes: Option<&'a Arc<Includes>>) -> Buffer<'a> {
        Buffer { name: &document.name, text: &document.lines.text, includes, limits: &self.config.limits }
    }

    pub fn index(&self, document: &Document) -> Index {
        Index::new(self.buffer(document, Some(&self.includes())))
    }

    /// The other grammars, open or in the folder of `document`, that include any file.
    pub fn neighbors(&self, document: &Document) -> impl Iterator<Item = Arc<Document>> {
        let folder = self.is_on_disk(&document.name).then(|| files::folder_of(Path::new(&document.name)).read_dir());
        let paths = folder.into_iter().flatten().flatten().flatten().map(|entry| entry.path());
        let is_grammar = |path: &PathBuf| path.extension().is_some_and(|it| it == "lsys") && path.is_file();
        let mut paths: Vec<PathBuf> = paths.filter(is_grammar).take(MOST_NEIGHBORS).collect();
        paths.sort();
        let saved = paths.into_iter().filter(|path| self.named(&path.to_string_lossy()).is_none()).filter_map(|path| {
            let bytes = files::read(&path, Limit::FileSize, &self.config.limits).ok()?;
            Some(self.document(&file_uri(&path)?, 0, &encoding::decode(&bytes, UTF_8)))
        });
        let all = self.documents.values().cloned().chain(saved);
        all.filter(|other| other.key != document.key && other.lines.text.to_ascii_lowercase().contains("include"))
    }
}
