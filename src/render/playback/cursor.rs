//! The cursor of a terminal, for shaders that draw its trail. The cursor is in the cell under the pointer, and jumps about
//! by itself until there is a pointer, so that an export shows a trail too.

use grimoire_media::decode::picture::terminal::CELLS;

use crate::render::Inputs;

const SECONDS_PER_JUMP: f64 = 0.75;
/// The share of a cell's width that a bar takes.
const BAR_WIDTH: f64 = 0.125;

/// A cursor's column, its row from the top, and its shape.
#[derive(Clone, Copy, PartialEq)]
pub struct Cursor {
    cell: [f64; 2],
    is_bar: bool,
}

impl Cursor {
    /// Where the cursor is after this many jumps of its own.
    fn after_jumps(count: f64) -> Self {
        let cell = [4.0 + (count * 29.0).rem_euclid(68.0), 2.0 + (count * 7.0).rem_euclid(20.0)];
        Self { cell, is_bar: count.rem_euclid(3.0) == 2.0 }
    }

    /// The upper left corner and the size, in pixels from the lower left of a target.
    pub fn rectangle(self, [width, height]: [f64; 2]) -> [f64; 4] {
        let [across, down] = [width / f64::from(CELLS[0]), height / f64::from(CELLS[1])];
        let share = if self.is_bar { BAR_WIDTH } else { 1.0 };
        [self.cell[0] * across, height - self.cell[1] * down, share * across, down]
    }
}

/// The cursor's last change.
#[derive(Clone, Copy)]
pub struct Jump {
    pub from: Cursor,
    pub to: Cursor,
    pub seconds_ago: f64,
}

#[derive(Default)]
pub struct TerminalCursor {
    /// The last change that the pointer made, as of the time of the last frame.
    by_pointer: Option<(Jump, f64)>,
}

impl TerminalCursor {
    /// `seconds` is the deck's time, and `screen` the size that the pointer's position refers to.
    pub fn update(&mut self, inputs: &Inputs, seconds: f64, screen: [u32; 2]) {
        let Some([x, y]) = inputs.mouse.pointer else { return };
        let shares = [(x + 0.5) / f64::from(screen[0]), 1.0 - (y + 0.5) / f64::from(screen[1])];
        let cell = [0, 1].map(|axis| {
            (shares[axis] * f64::from(CELLS[axis])).floor().clamp(0.0, f64::from(CELLS[axis] - 1))
        });
        let to = Cursor { cell, is_bar: inputs.mouse.is_held() };
        let mut jump = self.last_jump(seconds);
        // Time may go back, at a restart or when it is scrubbed. A jump never grows younger.
        jump.seconds_ago += self.by_pointer.map_or(0.0, |(_, time)| (inputs.frame.time - time).max(0.0));
        if jump.to != to {
            jump = Jump { from: jump.to, to, seconds_ago: 0.0 };
        }
        self.by_pointer = Some((jump, inputs.frame.time));
    }

    pub fn last_jump(&self, seconds: f64) -> Jump {
        if let Some((jump, _)) = self.by_pointer {
            return jump;
        }
        let count = (seconds / SECONDS_PER_JUMP + 1e-9).floor();
        let [from, to] = [count - 1.0, count].map(Cursor::after_jumps);
        Jump { from, to, seconds_ago: seconds - count * SECONDS_PER_JUMP }
    }
}
