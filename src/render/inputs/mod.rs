//! Everything that can differ from one frame to the next: [`Inputs`] holds the time, the mouse, the keyboard
//! and uniform values.

mod clock;
mod keyboard;
mod mouse;

use serde::{Deserialize, Serialize};

use crate::scene::Values;

pub use clock::{Clock, Frame};
pub use keyboard::Keyboard;
pub use mouse::Mouse;

/// What one frame is drawn from. The same inputs in the same order give the same frames, so inputs can be
/// saved and replayed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inputs {
    /// The time.
    #[serde(rename = "frame")]
    pub frame: Frame,
    /// The pointer and its button.
    #[serde(rename = "mouse", default)]
    pub mouse: Mouse,
    /// The keys.
    #[serde(rename = "keyboard", default)]
    pub keyboard: Keyboard,
    /// Values that override the scene's uniforms for this frame. A name that no pass reads is ignored.
    #[serde(rename = "values", default)]
    pub values: Values,
}

impl Inputs {
    /// Clears the "just pressed" state of the keys and the button. Call this between two frames that reuse
    /// these inputs.
    pub fn end_frame(&mut self) {
        self.mouse.end_frame();
        self.keyboard.end_frame();
    }
}

impl From<Frame> for Inputs {
    fn from(frame: Frame) -> Self {
        Self { frame, mouse: Mouse::default(), keyboard: Keyboard::default(), values: Values::new() }
    }
}
