//! The served folder: the only place where grammars and recordings are read and written.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::http::{Answer, Refusal, refusal};
use super::text;
use crate::app::files;
use crate::app::finder::confine;
use crate::base::diag::Diagnostic;
use crate::base::limits::{Limit, Limits};
use crate::base::lock::lock;
use crate::language::builtin;

/// What a built-in creature's name starts with. No file's name has a slash.
const BUILT_IN: &str = "built-in/";

/// Where files go when no folder was named. Nothing else in the current folder is served.
const COPIES: &str = "undula-creatures";

/// Where deleted files go, within the folder.
pub const TRASH: &str = ".undula-trash";

/// What a file is, by its extension.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Lsys,
    /// An Lparser or a Fractint file.
    Legacy,
    Recording,
}

pub struct Folder {
    /// Unless it was chosen, it is made at the first save.
    pub root: PathBuf,
    /// Whether the user named it.
    pub chosen: bool,
    /// The grammar that the user named.
    pub start: Option<String>,
    limits: Limits,
    saving: Mutex<()>,
}

pub fn checksum(bytes: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum()
}

/// What tells one content of a file from another.
pub fn version(bytes: &[u8]) -> String {
    format!("{}-{:08x}", bytes.len(), checksum(bytes))
}

/// The names of the built-in creatures.
pub fn built_in() -> impl Iterator<Item = String> {
    builtin::creatures().map(|(name, _)| format!("{BUILT_IN}{name}.lsys"))
}

/// `name` without what marks it as built in.
pub fn file_name(name: &str) -> &str {
    name.strip_prefix(BUILT_IN).unwrap_or(name)
}

impl Folder {
    /// The folder for the command's `path`.
    pub fn open(path: Option<&Path>, limits: &Limits) -> Result<Self, Diagnostic> {
        let creature = path.filter(|path| !path.exists()).and_then(|path| path.to_str());
        let creature = creature.filter(|name| builtin::creature(name).is_some());
        let chosen = path.filter(|_| creature.is_none());
        let real = fs::canonicalize(chosen.unwrap_or(Path::new("."))).map_err(|fault| {
            let path = chosen.unwrap_or(Path::new(".")).display().to_string();
            let otherwise = "give a folder, a grammar file or a built-in creature's name";
            let names = builtin::creatures().map(|(name, _)| name);
            Diagnostic::error(format!("cannot serve `{path}`: {fault}")).suggest(&path, names, otherwise)
        })?;
        let (root, start) = match chosen {
            None => (
                files::real_path(&real.join(COPIES)).unwrap_or(real.join(COPIES)),
                creature.map(|name| format!("{BUILT_IN}{name}.lsys")),
            ),
            Some(_) if real.is_dir() => (real, None),
            Some(_) => (files::folder_of(&real).into(), real.file_name().map(|name| name.to_string_lossy().into())),
        };
        Ok(Self { root, chosen: chosen.is_some(), start, limits: limits.clone(), saving: Mutex::default() })
    }

    /// What `name` is, if it is a plain name that the studio may touch.
    pub fn kind(&self, name: &str) -> Answer<Kind> {
        let file = file_name(name);
        let plain = Path::new(file).file_name() == Some(file.as_ref())
            && !file.starts_with('.')
            && !file.contains(char::is_control);
        let named = self.start.as_deref() == Some(name);
        match Path::new(name).extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            _ if !plain && !named => Err(refusal(403, format!("`{name}` is not a plain file name"))),
            Some("ls" | "l") => Ok(Kind::Legacy),
            Some("csv" | "bvh") => Ok(Kind::Recording),
            extension if extension == Some("lsys") || named => Ok(Kind::Lsys),
            _ => Err(refusal(403, format!("`{name}` is no grammar (.lsys, .ls, .l) and no recording (.csv, .bvh)"))),
        }
    }

    /// The most bytes that a file of this kind may have.
    pub fn limit(kind: Kind) -> Limit {
        if kind == Kind::Recording { Limit::RecordingSize } else { Limit::FileSize }
    }

    /// The names of the files that are of a `wanted` kind, in order. They are `within` the trash, or else `"."`.
    pub fn list(&self, within: &str, wanted: &[Kind]) -> Vec<String> {
        let entries = confine(&self.root, within.as_ref()).and_then(fs::read_dir).into_iter().flatten().flatten();
        let mut names: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        let is_there = |name: &str| within == TRASH || self.existing(name).is_ok();
        names.retain(|name| self.kind(name).is_ok_and(|kind| wanted.contains(&kind)) && is_there(name));
        names.sort_by_cached_key(|name| (name.to_lowercase(), name.clone()));
        names
    }

    /// The real place of a regular file. A pipe or a device could keep a reader waiting for ever.
    fn existing(&self, name: &str) -> io::Result<PathBuf> {
        Some(confine(&self.root, name.as_ref())?).filter(|path| path.is_file()).ok_or(ErrorKind::NotFound.into())
    }

    pub fn read(&self, name: &str) -> Answer<Vec<u8>> {
        let limit = Self::limit(self.kind(name)?);
        if let Some(file) = name.strip_prefix(BUILT_IN) {
            let text = file.strip_suffix(".lsys").and_then(builtin::creature);
            return text.map(Vec::from).ok_or_else(|| refusal(404, format!("no `{file}` is built in")));
        }
        let path = self.existing(name).map_err(|fault| failure("read", name, &fault))?;
        Ok(files::read(&path, limit, &self.limits)?)
    }

    /// When a file was written, which tells it from a deleted one of the same name and text.
    pub fn modified(&self, name: &str) -> Option<String> {
        Some(format!("{:?}", self.existing(name).and_then(fs::metadata).ok()?.modified().ok()?))
    }

    /// A text that changes whenever the file or folder at `path` does.
    pub fn stamp(&self, path: &str) -> String {
        let metadata = confine(&self.root, path.as_ref()).and_then(fs::metadata);
        let stamp = metadata.and_then(|metadata| Ok((metadata.len(), metadata.modified()?, identity(&metadata))));
        stamp.map_or_else(|_| String::new(), |stamp| version(format!("{stamp:?}").as_bytes()))
    }

    /// Writes `text` over the file `name` if that is still at version `seen`, and as a new file otherwise: the file
    /// `copy`, if one is asked for. It gives the name and the version that it wrote.
    pub fn save(&self, name: &str, text: Option<&str>, seen: &str, copy: Option<&str>) -> Answer<(String, String)> {
        let _turn = lock(&self.saving);
        let kind = self.kind(name)?;
        let old = match self.read(name) {
            Err(Refusal { status: 404, .. }) if text.is_some() => None,
            read => Some(read?),
        };
        let original = old.as_deref().unwrap_or_default();
        let lacks = |letter| refusal(422, format!("`{name}` is in Windows-1252, which has no `{letter}`; remove that"));
        let bytes = match text {
            Some(text) => text::encode(text, original, kind == Kind::Legacy).map_err(lacks)?,
            None => original.to_vec(),
        };
        self.limits.check(Self::limit(kind), bytes.len() as f64, "shorten it")?;
        let is_current = old.is_some() && (version(original) == seen || original == bytes);
        let in_place = is_current && copy.is_none() && !name.starts_with(BUILT_IN);
        let replaced =
            in_place && self.replace(name, original, &bytes).map_err(|fault| failure("save", name, &fault))?;
        let name = if replaced { name.to_owned() } else { self.add(copy.unwrap_or(name), &bytes)? };
        Ok((name, version(&bytes)))
    }

    /// Replaces a file, unless another program changes it while the new bytes are on their way to the disk.
    fn replace(&self, name: &str, old: &[u8], new: &[u8]) -> io::Result<bool> {
        let staged = files::Staged::new(&self.existing(name)?, new)?;
        let unchanged = self.read(name).is_ok_and(|now| now == old);
        if unchanged { staged.commit().map(|()| true) } else { Ok(false) }
    }

    /// Writes a new file as `name`, or with a number after it if that is taken, and gives the name that it took.
    pub fn add(&self, name: &str, bytes: &[u8]) -> Answer<String> {
        self.under_free_name(".", name, |path| files::create(path, bytes))
    }

    /// Renames a file, or moves it into or out of the trash. It gives the name that it took, as [`Self::add`] does.
    pub fn rename(&self, (from, name): (&str, &str), (into, new): (&str, &str)) -> Answer<String> {
        let _turn = lock(&self.saving);
        self.kind(name)?;
        let from = confine(&self.root, from.as_ref()).map_err(|fault| failure("move", name, &fault))?;
        self.under_free_name(into, new, |path| fs::rename(from.join(name), path))
    }

    fn under_free_name(&self, within: &str, name: &str, create: impl Fn(&Path) -> io::Result<()>) -> Answer<String> {
        self.kind(name)?;
        let name = file_name(name);
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, "lsys"));
        // The file that the user named may have any extension, but its copies must be known by theirs.
        let extension = if self.kind(&format!("copy.{extension}")).is_ok() { extension } else { "lsys" };
        let numbered = (2..).map(|number| format!("{}-{number}.{extension}", stem.trim_start_matches('.')));
        let folder = fs::create_dir_all(self.root.join(within).components().as_path());
        let folder = folder.and_then(|()| confine(&self.root, within.as_ref()));
        let folder = folder.map_err(|fault| failure("save", name, &fault))?;
        let mut free = std::iter::once(name.to_owned())
            .chain(numbered)
            .filter(|name| fs::symlink_metadata(folder.join(name)).is_err());
        let created = free.find_map(|name| match create(&folder.join(&name)) {
            Err(fault) if fault.kind() == ErrorKind::AlreadyExists => None,
            outcome => Some(outcome.map(|()| name)),
        });
        created.unwrap_or(Err(ErrorKind::AlreadyExists.into())).map_err(|fault| failure("save", name, &fault))
    }
}

/// What tells a file from one that replaced it with the same size and date, as `cp -p` and `rsync` may.
#[cfg(unix)]
fn identity(metadata: &fs::Metadata) -> (u64, i64, i64) {
    use std::os::unix::fs::MetadataExt;
    (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
}

#[cfg(not(unix))]
fn identity(metadata: &fs::Metadata) -> Option<std::time::SystemTime> {
    metadata.created().ok()
}

pub fn failure(action: &str, name: &str, fault: &io::Error) -> Refusal {
    let status = match fault.kind() {
        ErrorKind::NotFound => 404,
        ErrorKind::PermissionDenied => 403,
        _ => 500,
    };
    refusal(status, format!("cannot {action} `{name}`: {fault}"))
}
