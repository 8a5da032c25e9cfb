//! Which part of a plan one drawing runs.

use serde::{Deserialize, Serialize};

/// How a drawing stands to the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Moment {
    /// A new frame, so feedback advances.
    #[serde(rename = "next")]
    Next,
    /// A new frame, for which every buffer starts from zero.
    #[serde(rename = "first")]
    First,
    /// The same frame again. Feedback stays as it is, and the rest is drawn again.
    #[serde(rename = "same")]
    Same,
}

/// Which steps a drawing runs. An export draws one frame in several drawings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    All,
    /// Those that feedback depends on, and none to the screen.
    State,
    /// The screen, and the buffers that hold no feedback.
    Sample,
    /// The screen alone, since the buffers are right already.
    Screen,
}
