//! Recordings of a tracked head and hand.

/// A tracked head and hand, in metres, from time 0.
#[derive(Clone, Debug)]
pub struct Recording {}

/// What a grammar's expressions may know about the recording.
pub fn constants(_recording: Option<&Recording>) -> Vec<(&'static str, f64)> {
    Vec::new()
}
