//! The search for included files, and the bounds of a served folder.

use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{fs, io};

use super::files::{folder_of, read, real_path};
use crate::base::limits::{Limit, Limits};
use crate::base::lock::lock;
use crate::language::input::Includes;

/// The real place of `path`, taken from `folder`. It is [`ErrorKind::PermissionDenied`] if that lies outside the folder,
/// whether by `..` or by a link.
pub fn confine(folder: &Path, path: &Path) -> io::Result<PathBuf> {
    let outside = || io::Error::new(ErrorKind::PermissionDenied, "it is outside the served folder");
    let folder = fs::canonicalize(folder)?;
    // The path is judged as written first, so that the answer never tells what exists outside.
    let descend = |depth: usize, part| match part {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        Component::RootDir | Component::Prefix(_) => None,
    };
    path.strip_prefix(&folder).unwrap_or(path).components().try_fold(0, descend).ok_or_else(outside)?;
    Some(real_path(&folder.join(path))?).filter(|real| real.starts_with(&folder)).ok_or_else(outside)
}

/// Finds the files that `include:` lines name, beside the file that holds the line. Clones share what they have found.
#[derive(Clone)]
pub struct Finder {
    pub(super) limits: Limits,
    pub(super) folder: Option<PathBuf>,
    found: Arc<Mutex<Vec<PathBuf>>>,
}

impl Finder {
    /// A finder for files whose names are their paths.
    pub fn new(limits: &Limits) -> Self {
        Self { limits: limits.clone(), folder: None, found: Arc::default() }
    }

    /// Takes names from `folder`, and reads nothing outside it.
    pub fn within(self, folder: &Path) -> Self {
        Self { folder: Some(folder.to_owned()), ..self }
    }

    /// The search, for [`Options::includes`](crate::Options::includes).
    pub fn includes(&self) -> Arc<Includes> {
        let finder = self.clone();
        Arc::new(move |from, written| finder.find(from, written))
    }

    /// The files that have been read so far.
    pub fn found(&self) -> Vec<PathBuf> {
        lock(&self.found).clone()
    }

    fn find(&self, from: &str, written: &str) -> Result<Option<(String, Vec<u8>)>, String> {
        for file in [format!("{written}.lsys"), written.to_owned()] {
            let name: PathBuf = folder_of(Path::new(from)).join(file).components().collect();
            let name = name.strip_prefix(".").unwrap_or(&name);
            let path = match self.folder.as_deref().map_or_else(|| Ok(name.to_owned()), |top| confine(top, name)) {
                Err(fault) if fault.kind() == ErrorKind::PermissionDenied => return Err(fault.to_string()),
                // A pipe or a device could keep a reader waiting for ever.
                Ok(path) if path.is_file() => path,
                _ => continue,
            };
            let bytes =
                read(&path, Limit::FileSize, &self.limits).map_err(|why| crate::Error::from(why).to_string())?;
            lock(&self.found).push(path);
            return Ok(Some((name.display().to_string(), bytes)));
        }
        Ok(None)
    }
}
