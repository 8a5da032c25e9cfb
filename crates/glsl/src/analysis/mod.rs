//! Analyses of a checked stage, which give the facts of its interface and tell the renderer what it may skip.
//!
//! `observe` finds the facts. `points` decides whether the device can draw a pass's points itself. `loops` finds counters.

pub mod loops;
pub mod observe;
pub mod points;
