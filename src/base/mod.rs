//! What every stage uses: diagnostics, limits, the job and geometry.

pub mod bisect;
pub mod boxes;
pub mod cache;
pub mod cycle;
pub mod decimate;
pub mod diag;
pub mod encoding;
pub mod hashing;
pub mod ids;
pub mod job;
pub mod lag;
pub mod limits;
pub mod lock;
pub mod nesting;
pub mod renumber;
pub mod sets;
pub mod space;
pub mod subdivide;
