//! The keyboard and the mouse as textures. Each is the same allocation for as long as it does not change.

use std::sync::Arc;

use super::history::Rows;
use super::media::Shown;
use super::{Frame, Keyboard, Texels};
use crate::scene::History;

#[derive(Clone, Default)]
pub struct Senses {
    keyboard: Option<(Keyboard, Shown)>,
    touch: Option<Touch>,
}

#[derive(Clone)]
struct Touch {
    rows: Rows,
    shown: Shown,
    frame_number: u64,
    /// When the button last went down, and whether it still is.
    press: (f64, bool),
}

fn shown(texels: Texels) -> Shown {
    Shown::new(Arc::new(texels.into()), 0.0)
}

impl Senses {
    pub fn keyboard(&mut self, frame: &Frame) -> &Shown {
        let known = self.keyboard.take().filter(|(keys, _)| *keys == frame.keyboard);
        &self.keyboard.insert(known.unwrap_or_else(|| (frame.keyboard, shown(frame.keyboard.texels())))).1
    }

    pub fn touch(&mut self, frame: &Frame, screen: [u32; 3]) -> &Shown {
        let touch = self.touch.get_or_insert_with(|| {
            let rows = Rows::at_rest(History::Touch, 0);
            Touch { shown: shown(rows.0.clone()), rows, frame_number: frame.number, press: (0.0, false) }
        });
        if let Some(pointer) = frame
            .mouse
            .pointer
            .filter(|_| std::mem::replace(&mut touch.frame_number, frame.number) != frame.number)
        {
            let is_held = frame.mouse.is_held();
            touch.press = (if is_held && !touch.press.1 { frame.time } else { touch.press.0 }, is_held);
            let [x, y] = [0, 1].map(|axis| 2.0 * pointer[axis] / f64::from(screen[axis]) - 1.0);
            touch.rows.push(
                [x, y, is_held.into(), touch.press.0]
                    .into_iter()
                    .flat_map(|number| (number as f32).to_le_bytes()),
            );
            touch.shown = shown(touch.rows.0.clone());
        }
        &touch.shown
    }
}
