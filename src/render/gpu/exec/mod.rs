//! Executes a plan: makes its pipelines, and records the commands of each frame.

pub mod pass;
pub mod pipelines;
pub mod runner;
pub mod tile;
pub mod work;
