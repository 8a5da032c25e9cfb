//! All that can differ from one frame to the next.

mod clock;
mod keyboard;
mod mouse;

use serde::{Deserialize, Serialize};

use crate::scene::Values;

pub use clock::{Clock, Frame};
pub use keyboard::Keyboard;
pub use mouse::Mouse;

/// What one frame is drawn from. The same inputs in the same order give the same frames, so they can be saved and played again.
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
    /// Uniforms with another value than the scene's, for this frame. A name that no pass reads is passed over.
    #[serde(rename = "values", default)]
    pub values: Values,
}

impl Inputs {
    /// Forgets that keys and the button were just pressed. Call it between two frames that share these inputs.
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
