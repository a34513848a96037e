//! What a format gives that is more than one file.

/// A file, and those that it refers to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Files {
    /// The file itself.
    pub bytes: Vec<u8>,
    /// The name and the bytes of each file that belongs in the same folder.
    pub beside: Vec<(String, Vec<u8>)>,
}
