//! Recordings of a tracked head and hands.

mod anatomy;
mod axes;
mod bvh;
mod channel;
mod constants;
mod facing;
mod figure;
mod header;
mod log;
mod skeleton;
mod source;
mod table;
mod take;
mod track;
mod unit;

pub use axes::Axes;
pub use channel::Channel;
pub use constants::constants;
pub(crate) use facing::heading;
pub use source::ReadOptions;
pub use take::Recording;
pub use track::Track;
pub use unit::unit;
