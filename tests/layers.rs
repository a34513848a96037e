//! Each folder of the source imports only from those below it, and the files in a folder make no ring.

use std::collections::BTreeMap;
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

/// The first name of each path that a `use` takes from `module`.
fn taken<'a>(code: &'a str, module: &str) -> Vec<&'a str> {
    let start = format!("use {module}::");
    let trees = code.match_indices(&start).map(|(at, _)| code[at + start.len()..].split(';').next().unwrap());
    let paths = trees.flat_map(|tree| tree.strip_prefix('{').map_or(vec![tree], |list| list.split(',').collect()));
    paths
        .filter_map(|path| path.trim().split([':', '}', ' ']).next())
        .filter(|name| !matches!(*name, "" | "self"))
        .collect()
}

/// Checks the folder of `module`, and those in it. A name that `mod.rs` passes on counts for the file that it is from.
fn check_rings(folder: &Path, module: &str) {
    let mut files = BTreeMap::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        if path.is_dir() {
            check_rings(&path, &format!("{module}::{name}"));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.insert(name, code(&path));
        }
    }
    let Some(hub) = files.remove("mod") else { return };
    let mut imports = BTreeMap::new();
    for (name, code) in &files {
        let names = [taken(code, "super"), taken(code, module)].concat();
        let is_used = |file: &&String| taken(&hub, file).iter().chain([&file.as_str()]).any(|own| names.contains(own));
        imports.insert(name, Vec::from_iter(files.keys().filter(is_used)));
    }
    // What is left, once those that import none of the rest have gone, is a ring or leads to one.
    while let Some(&leaf) = imports.keys().find(|&name| imports[name].iter().all(|used| !imports.contains_key(used))) {
        imports.remove(leaf);
    }
    assert!(imports.is_empty(), "{module} has a ring among {imports:?}");
}

#[test]
fn sibling_files_make_no_ring() {
    check_rings(&source(), "crate");
}
