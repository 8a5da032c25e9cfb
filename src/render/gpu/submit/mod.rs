//! Submits commands, times them, and proves that the device ran them.
//!
//! Start with `commands`, which everything is recorded into. `tracker` follows each submission until its
//! `completion_marker` arrives, and `timer` measures passes.
//!
//! The tracker keeps the command buffers in flight to half of Metal's limit of 4,096. A frame is handed on only when its completion
//! marker has been read back.

pub mod commands;
pub mod completion_marker;
pub mod dispatch_counter;
pub mod pass_marker;
pub mod timer;
pub mod tracker;
