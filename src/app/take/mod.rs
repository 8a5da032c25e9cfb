//! A performance as it was played: every frame's inputs, every edit that was loaded, and what the microphone gave.

mod format;
mod reader;
mod replay;
mod schedule;
mod survey;
#[cfg(feature = "window")]
mod writer;

pub use format::MAX_SCENES;
pub use reader::{Reader, Record, is_take};
pub use replay::{Replay, ReplayEvent};
pub use survey::Take;
#[cfg(feature = "window")]
pub use writer::Writer;

/// For all the different texts of a take together, and for all that lies between two of its frames.
const MAX_HELD_BYTES: usize = 256 << 20;
