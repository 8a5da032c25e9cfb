//! The shader debugger behind `grimoire probe`. It runs instrumented shaders on the real device.
//!
//! Start at [`Prober`], which loads and draws the scene. `watch`, `nan` and `cost` add a method to it for each of
//! `--watch`, `--nan` and `--cost`.

mod advice;
mod cost;
mod lines;
mod nan;
mod prober;
mod watch;

pub use cost::FrameCost;
pub use lines::LineArgument;
pub use nan::{FRAMES_SEARCHED, NanFinding};
pub use prober::{ProbeLocation, ProbeOptions, Prober};
pub use watch::WatchResults;
