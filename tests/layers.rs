//! Each folder of the source imports only from those below it.

use std::path::{Path, PathBuf};

/// Those in one row do not import each other.
const LAYERS: [&[&str]; 6] = [&["base"], &["language"], &["body", "motion"], &["scene"], &["output"], &["app"]];

fn source() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// A file without its comments and its tests.
fn code(path: &Path) -> String {
    let text = std::fs::read_to_string(path).unwrap();
    let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
    lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

fn check(path: &Path, allowed: &[&str]) -> usize {
    if path.is_dir() {
        return path.read_dir().unwrap().map(|entry| check(&entry.unwrap().path(), allowed)).sum();
    }
    let code = if path.ends_with("tests.rs") { String::new() } else { code(path) };
    let imports: Vec<&str> = code.lines().flat_map(|line| line.split("crate::").skip(1)).collect();
    for import in &imports {
        assert!(allowed.iter().any(|folder| import.starts_with(folder)), "{} imports {import}", path.display());
    }
    imports.len()
}

#[test]
fn imports_run_one_way() {
    // The command and the studio stand on the library's own facade too.
    for (level, folders) in LAYERS[..LAYERS.len() - 1].iter().enumerate() {
        for folder in *folders {
            let allowed = [&LAYERS[..level].concat()[..], &[folder]].concat();
            assert!(check(&source().join(folder), &allowed) > 0);
        }
    }
}

#[test]
fn live_knows_nothing_of_scenes_or_files() {
    let allowed = [&LAYERS[..3].concat()[..], &["live", "Model"]].concat();
    assert!(check(&source().join("live"), &allowed) > 0);
}
