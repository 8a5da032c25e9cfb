//! Which nodes of a plan one drawing runs. A drawing is one run of the plan, and a frame may take several
//! drawings.

use serde::{Deserialize, Serialize};

/// How a drawing relates to the previous drawing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Moment {
    /// A new frame, so feedback advances.
    #[serde(rename = "next")]
    Next,
    /// A new frame, for which every buffer starts from zero.
    #[serde(rename = "first")]
    First,
    /// A redraw of the current frame. Feedback does not advance, and everything else is drawn again.
    #[serde(rename = "same")]
    Same,
}

/// Which nodes a drawing runs. An export with samples or parts draws one frame in several drawings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    All,
    /// Only the nodes that persistent buffers depend on. This advances feedback without drawing the screen.
    State,
    /// The screen, and the buffers that are not persistent.
    Sample,
    /// Only the screen, for when the buffers are already up to date.
    Screen,
}
