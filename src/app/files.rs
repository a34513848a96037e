//! Capped reads, and writes that are whole or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::base::diag::Diagnostic;
use crate::base::limits::{Limit, Limits};

/// Reads a file of no more bytes than `limit` allows.
pub fn read(path: &Path, limit: Limit, limits: &Limits) -> Result<Vec<u8>, Diagnostic> {
    let name = path.display().to_string();
    let file = File::open(path).map_err(|fault| unreadable(&name, &fault))?;
    let size = file.metadata().ok().filter(fs::Metadata::is_file).map_or(0, |metadata| metadata.len());
    check_size(&name, size, limit, limits)?;
    read_from(file, &name, limit, limits)
}

/// Reads a stream to its end, or to the first byte past `limit`.
pub fn read_from(stream: impl Read, name: &str, limit: Limit, limits: &Limits) -> Result<Vec<u8>, Diagnostic> {
    let mut bytes = Vec::new();
    let most = limits.get(limit).saturating_add(1);
    stream.take(most).read_to_end(&mut bytes).map_err(|fault| unreadable(name, &fault))?;
    check_size(name, bytes.len() as u64, limit, limits)?;
    Ok(bytes)
}

fn check_size(name: &str, size: u64, limit: Limit, limits: &Limits) -> Result<(), Diagnostic> {
    limits.check(limit, size as f64, &format!("check that `{name}` is the right file"))
}

fn unreadable(name: &str, fault: &io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot read `{name}`: {fault}"))
}

/// Replaces or makes a file. Whatever goes wrong, it holds either all of its old bytes or all of the new.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    Staged::new(path, bytes)?.commit()
}

/// As [`write`], but fails with [`ErrorKind::AlreadyExists`] if the name is taken.
pub fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft = Draft::new(folder_of(path))?;
    draft.fill(bytes)?;
    Ok(draft.name(folder_of(path))?.persist_noclobber(path)?)
}

/// New bytes for a file, safely on disk but not yet in its place. Dropping them leaves no trace.
pub struct Staged(Option<(Draft, PathBuf)>);

impl Staged {
    /// Writes `bytes` beside `path`, or beside what it links to. A device or a pipe has no old bytes to keep, and gets
    /// them at once.
    pub fn new(path: &Path, bytes: &[u8]) -> io::Result<Self> {
        // Renaming would replace even a file that may not be written, so ask as a plain write would.
        let old = match File::options().write(true).open(path) {
            Ok(mut file) if !file.metadata()?.is_file() => return file.write_all(bytes).map(|()| Self(None)),
            Ok(file) => Some(file.metadata()?),
            Err(fault) if fault.kind() == ErrorKind::NotFound => None,
            Err(fault) => return Err(fault),
        };
        let target = real_path(path)?;
        let draft = Draft::new(folder_of(&target))?;
        if let Some(old) = old {
            draft.file.set_permissions(old.permissions())?;
        }
        draft.fill(bytes)?;
        Ok(Self(Some((draft, target))))
    }

    /// Puts the bytes in their place, in one step.
    pub fn commit(self) -> io::Result<()> {
        self.0.map_or(Ok(()), |(draft, target)| Ok(draft.name(folder_of(&target))?.persist(target)?))
    }
}

/// A file being written. Where the system allows, it has no name until it is whole, so that a kill leaves nothing.
struct Draft {
    file: File,
    path: Option<TempPath>,
}

impl Draft {
    fn new(folder: &Path) -> io::Result<Self> {
        if let Some(file) = nameless::open(folder) {
            return Ok(Self { file, path: None });
        }
        let (file, path) = hidden().make_in(folder, |path| File::create_new(path))?.into_parts();
        Ok(Self { file, path: Some(path) })
    }

    fn fill(&self, bytes: &[u8]) -> io::Result<()> {
        (&self.file).write_all(bytes)?;
        // Some file systems tell of a full disk only here.
        self.file.sync_data()
    }

    fn name(self, folder: &Path) -> io::Result<TempPath> {
        let link = || Ok(hidden().make_in(folder, |path| nameless::link(&self.file, path))?.into_temp_path());
        self.path.map_or_else(link, Ok)
    }
}

fn hidden() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".undula-").suffix(".tmp");
    builder
}

#[cfg(target_os = "linux")]
mod nameless {
    use std::os::fd::AsRawFd;
    use std::{fs::File, io, path::Path};

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    fn handle(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }

    pub fn open(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)).ok()?);
        Path::new(&handle(&file)).exists().then_some(file)
    }

    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, handle(file), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod nameless {
    use std::{fs::File, io, path::Path};

    pub fn open(_: &Path) -> Option<File> {
        None
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

/// The folder that holds `path`, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// `path` with every link followed. Its folder must exist, but the file need not.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    match (fs::canonicalize(path), path.file_name()) {
        // A loop of links is another kind of fault, so this ends.
        (Err(fault), Some(name)) if fault.kind() == ErrorKind::NotFound => match fs::read_link(path) {
            Ok(target) => real_path(&folder_of(path).join(target)),
            Err(_) => Ok(fs::canonicalize(folder_of(path))?.join(name)),
        },
        (result, _) => result,
    }
}
