//! Answers questions about what a scene's shaders do, by running instrumented ones on the real device.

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
