//! Turns simulated motion into keys. Keys are chosen by how far playback would stray between them, as a distance at
//! the far end of whatever is carried.

mod bones;
mod channels;
mod precision;
mod sample;
mod vertices;

pub use bones::{Armature, reaches};
pub use channels::{Budget, Channels, LOOSEST_TURN, bake_transform};
pub use precision::{FINEST_TURN, GROWTH_TOLERANCE, HASH_STEPS, LEAST_REACH, ROUNDING_SHARE};
pub use sample::Keys;
pub use vertices::{bake_forms, bake_vertices, points_stray, pose_skin};
