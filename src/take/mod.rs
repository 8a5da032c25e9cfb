//! A performance as it was played: every frame's inputs, every edit that was loaded, and what the microphone gave.

mod format;
mod reader;
mod replay;
#[cfg(feature = "window")]
mod writer;

pub use format::MAX_SCENES;
pub use reader::{Reader, Record};
pub use replay::{Replay, Step, Take};
#[cfg(feature = "window")]
pub use writer::Writer;
