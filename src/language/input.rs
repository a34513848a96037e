//! What a reader is given besides a file.

use std::path::{Component, Path};
use std::sync::Arc;

/// Finds the file that an `include:` line or a `~(model)` names, given the name of the file that holds the line and the name as
/// written. It returns the new file's name and bytes, `None` if there is no such file, or why it may not be read.
pub type Includes = dyn Fn(&str, &str) -> Result<Option<(String, Vec<u8>)>, String> + Send + Sync;

/// Whether two files lie in one folder, by their names alone. One file has many paths, so files are told apart by their
/// bytes; but the same text in another folder names other files.
pub fn are_neighbors(one: &str, other: &str) -> bool {
    fn folder(name: &str) -> Vec<Component<'_>> {
        let mut parts = Vec::new();
        for part in Path::new(name).parent().into_iter().flat_map(Path::components) {
            match (part, parts.last()) {
                (Component::CurDir, _) => {}
                (Component::ParentDir, Some(Component::Normal(_))) => parts.truncate(parts.len() - 1),
                _ => parts.push(part),
            }
        }
        parts
    }
    folder(one) == folder(other)
}

/// What reading needs of the [`Options`](crate::Options), whose fields of the same names say more.
#[derive(Clone, Default)]
pub struct Choices {
    pub iterations: Option<f64>,
    pub defines: Vec<(String, f64)>,
    pub seed: Option<u64>,
    pub entry: Option<String>,
    pub clip: Option<String>,
    /// More names that every expression may read.
    pub constants: Vec<(&'static str, f64)>,
    pub includes: Option<Arc<Includes>>,
}
