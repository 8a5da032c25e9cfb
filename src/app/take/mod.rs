//! Takes. A take is a recorded performance: every frame's inputs, every edit that was loaded, and the microphone's
//! sound.
//!
//! Start at `format`, which describes the file. The window writes a take with `writer`. To render a take, `open` scans
//! it once, and `replay` turns its records back into scenes and frames. Both read it with `reader`.

mod format;
mod open;
mod reader;
mod replay;
mod schedule;
#[cfg(feature = "window")]
mod writer;

pub use format::MAX_SCENES;
pub use open::Take;
pub use reader::{Record, TakeReader, is_take};
pub use replay::{Replay, ReplayEvent};
#[cfg(feature = "window")]
pub use writer::TakeWriter;

/// The memory limit for the latest texts of all of a take's files, and separately for the records between two frames.
const MAX_HELD_BYTES: usize = 256 << 20;
