//! The state of the mouse.

use serde::{Deserialize, Serialize};

/// The pointer and its button, in whole pixels from the lower left of the screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Mouse {
    /// `None` until the pointer has been over the window.
    #[serde(rename = "pointer")]
    pub(crate) pointer: Option<[f64; 2]>,
    /// Where the pointer last was with the button down.
    #[serde(rename = "dragged")]
    dragged: [f64; 2],
    #[serde(rename = "pressed_at")]
    pressed_at: [f64; 2],
    #[serde(rename = "is_down")]
    is_down: bool,
    /// Whether the button was pressed since the last frame. The next frame sees the button as down even if it
    /// is up again by then.
    #[serde(rename = "is_new_press")]
    is_new_press: bool,
}

impl Mouse {
    /// Moves the pointer. With the button down, this is a drag.
    pub fn move_to(&mut self, pointer: [f64; 2]) {
        let pointer = *self.pointer.insert(pointer.map(f64::floor));
        if self.is_down {
            self.dragged = pointer;
        }
    }

    /// Presses or releases the button where the pointer is.
    pub fn set_button(&mut self, is_down: bool) {
        self.is_down = is_down;
        if is_down {
            let pointer = self.pointer.unwrap_or_default();
            self.dragged = pointer;
            self.pressed_at = pointer;
            self.is_new_press = true;
        }
    }

    /// This state, scaled from a screen of size `from` to a screen of size `to`.
    pub(crate) fn scaled(self, from: [u32; 2], to: [u32; 2]) -> Self {
        let scale = |place: [f64; 2]| {
            [0, 1].map(|axis| (place[axis] * f64::from(to[axis]) / f64::from(from[axis])).floor())
        };
        Self {
            pointer: self.pointer.map(scale),
            dragged: scale(self.dragged),
            pressed_at: scale(self.pressed_at),
            ..self
        }
    }

    pub(crate) fn is_held(&self) -> bool {
        self.is_down || self.is_new_press
    }

    /// How far the pointer has been dragged since the `earlier` state.
    pub(crate) fn drag_since(&self, earlier: &Self) -> [f64; 2] {
        let is_another_drag = self.pressed_at != earlier.pressed_at || self.is_held() && !earlier.is_held();
        let start = if is_another_drag { self.pressed_at } else { earlier.dragged };
        [0, 1].map(|axis| self.dragged[axis] - start[axis])
    }

    pub(crate) fn end_frame(&mut self) {
        self.is_new_press = false;
    }

    /// The value of `iMouse`: the drag position, and then the position of the press, which is negated after
    /// release. With `marks_clicks`, the last component is positive only in the frame of the press.
    pub(crate) fn uniform(&self, marks_clicks: bool) -> [f64; 4] {
        let is_held = self.is_held();
        let signed = |length: f64, is_positive: bool| if is_positive { length } else { 0.0 - length };
        let y_is_positive = if marks_clicks { self.is_new_press } else { is_held };
        [
            self.dragged[0],
            self.dragged[1],
            signed(self.pressed_at[0], is_held),
            signed(self.pressed_at[1], y_is_positive),
        ]
    }
}
