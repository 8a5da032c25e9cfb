//! Submits commands, times them, and proves that the device ran them.

pub mod commands;
pub mod ledger;
pub mod marker;
pub mod receipt;
pub mod tally;
pub mod timer;
