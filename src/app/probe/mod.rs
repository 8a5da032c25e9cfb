//! The shader debugger behind `grimoire probe`. It runs instrumented shaders on the real device.
//!
//! Start at [`Prober`], which loads and draws the scene. `watch`, `nan` and `cost` add a method to it for each of
//! `--watch`, `--nan` and `--cost`.

mod advice;
mod cost;
mod lines;
mod nan;
mod session;
mod watch;

pub use cost::Cost;
pub use lines::WrittenLine;
pub use nan::{FRAMES_SEARCHED, Nan};
pub use session::{ProbeLocation, Session, Setting};
pub use watch::Look;

use crate::Result;

type Outcome<T> = Result<T>;
