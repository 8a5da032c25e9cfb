//! Submits commands, times them, and proves that the device ran them.

pub mod commands;
pub mod completion_marker;
pub mod marker;
pub mod tally;
pub mod timer;
pub mod tracker;
