//! X_ITE and CodeMirror: from a cache that npm fills once, or else from their public addresses.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::{fs, io};

use super::folder;
use super::http::{Answer, Reply, media_type, refusal};
use crate::output::export::X_ITE_VERSION;

/// Where the packages are when there is no cache.
const PUBLIC: &str = "https://cdn.jsdelivr.net/npm";

/// Every package that the page loads: its name, its version and its module.
const PACKAGES: [(&str, &str, &str); 14] = [
    ("x_ite", X_ITE_VERSION, "dist/x_ite.min.mjs"),
    ("@codemirror/autocomplete", "6.20.4", "dist/index.js"),
    ("@codemirror/commands", "6.11.2", "dist/index.js"),
    ("@codemirror/language", "6.13.1", "dist/index.js"),
    ("@codemirror/lint", "6.9.8", "dist/index.js"),
    ("@codemirror/state", "6.7.6", "dist/index.js"),
    ("@codemirror/streamparser", "6.0.0", "dist/index.js"),
    ("@codemirror/view", "6.44.5", "dist/index.js"),
    ("@lezer/common", "1.5.7", "dist/index.js"),
    ("@lezer/highlight", "1.2.5", "dist/index.js"),
    ("@marijn/find-cluster-break", "1.0.4", "src/index.js"),
    ("crelt", "1.0.7", "index.js"),
    ("style-mod", "4.1.5", "src/style-mod.js"),
    ("w3c-keyname", "2.2.8", "index.js"),
];

fn pinned() -> impl Iterator<Item = String> {
    PACKAGES.iter().map(|(name, version, _)| format!("{name}@{version}"))
}

/// The import map that gives the page's `import` lines their files.
pub fn import_map() -> String {
    let entry =
        |(name, version, module): (&str, _, _)| (name.into(), format!("/vendor/{name}@{version}/{module}").into());
    serde_json::json!({ "imports": PACKAGES.into_iter().map(entry).collect::<serde_json::Map<_, _>>() }).to_string()
}

/// The public folders of these packages and no others, as sources in a content security policy.
pub fn public_sources() -> String {
    pinned().map(|package| format!("{PUBLIC}/{package}/")).collect::<Vec<_>>().join(" ")
}

/// The cache's `node_modules`, if there can be one. It is looked for, and filled, when a page first needs it.
#[derive(Default)]
pub struct Vendor(OnceLock<Option<PathBuf>>);

impl Vendor {
    /// The file at `path`, which is a package with its version and a path within it.
    pub fn file(&self, path: &str) -> Answer {
        let missing = || refusal(404, "there is no such library file");
        let plain = |part: &str| {
            !part.is_empty()
                && !part.starts_with('.')
                && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
        };
        let (name, file) = PACKAGES
            .iter()
            .find_map(|(name, version, _)| Some((name, path.strip_prefix(&format!("{name}@{version}/"))?)))
            .filter(|(_, file)| file.split('/').all(plain))
            .ok_or_else(missing)?;
        let Some(cache) = self.0.get_or_init(|| cache().inspect_err(explain).ok()) else {
            return Ok(Reply::redirect(format!("{PUBLIC}/{path}")));
        };
        let bytes = fs::read(cache.join(name).join(file)).map_err(|_| missing())?;
        Ok(Reply::new(media_type(file), bytes).with("Cache-Control", "max-age=31536000, immutable"))
    }
}

fn explain(fault: &io::Error) {
    let _ = writeln!(
        io::stderr(),
        "note: npm did not install the viewer and the editor ({fault}); the page will use {PUBLIC}"
    );
}

fn cache() -> io::Result<PathBuf> {
    let home = dirs::cache_dir().ok_or_else(|| io::Error::other("there is no cache folder"))?.join("undula");
    let cache = home.join(format!("libraries-{:08x}", folder::checksum(pinned().collect::<String>().as_bytes())));
    let whole = || PACKAGES.iter().all(|(name, _, module)| cache.join(name).join(module).is_file());
    if !whole() {
        fs::create_dir_all(&home)?;
        // The cache appears whole or not at all, even if two studios fill it at once.
        let scratch = tempfile::tempdir_in(&home)?;
        install(scratch.path())?;
        if !whole() {
            let _ = fs::remove_dir_all(&cache);
            fs::rename(scratch.path().join("node_modules"), &cache)
                .or_else(|fault| whole().then_some(()).ok_or(fault))?;
        }
    }
    Ok(cache)
}

fn install(folder: &Path) -> io::Result<()> {
    // Without it, npm would install into the nearest project above.
    fs::write(folder.join("package.json"), "{}")?;
    let status = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" })
        .args(["install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"])
        .args(["--fetch-retries=0", "--fetch-timeout=60000"])
        .args(pinned())
        .current_dir(folder)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status()
        .map_err(
            |fault| if fault.kind() == io::ErrorKind::NotFound { io::Error::other("it is not on PATH") } else { fault },
        )?;
    status.success().then_some(()).ok_or_else(|| io::Error::other(format!("it ended with {status}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_page_is_checked_against_the_versions_that_it_loads() {
        let lock = fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("package-lock.json")).unwrap();
        let lock: serde_json::Value = serde_json::from_slice(&lock).unwrap();
        for (name, version, _) in PACKAGES {
            assert_eq!(lock["packages"][format!("node_modules/{name}")]["version"], version, "{name}");
        }
    }
}
