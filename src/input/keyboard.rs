//! The keyboard, by the key codes of browsers.

use super::Texels;
use crate::scene::Precision;

const KEYS: usize = 256;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct KeySet([u128; 2]);

impl KeySet {
    fn has(self, code: u8) -> bool {
        self.0[usize::from(code / 128)] >> (code % 128) & 1 == 1
    }

    fn set(&mut self, code: u8, is_in: bool) {
        self.0[usize::from(code / 128)] ^= u128::from(self.has(code) != is_in) << (code % 128);
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Keyboard {
    down: KeySet,
    /// Since the last frame. That frame sees them down even if they are up again by then.
    pressed: KeySet,
    toggled: KeySet,
}

impl Keyboard {
    /// A key that repeats while it is held counts once.
    pub fn set_key(&mut self, code: u8, is_down: bool) {
        if is_down && !self.down.has(code) {
            self.pressed.set(code, true);
            self.toggled.set(code, !self.toggled.has(code));
        }
        self.down.set(code, is_down);
    }

    pub fn release_all(&mut self) {
        self.down = KeySet::default();
    }

    pub fn end_frame(&mut self) {
        self.pressed = KeySet::default();
    }

    /// One column for each key, and the rows down, just pressed and toggled.
    pub fn texels(&self) -> Texels {
        let seen_down = KeySet([0, 1].map(|half| self.down.0[half] | self.pressed.0[half]));
        let row = |keys: KeySet| (0..=u8::MAX).map(move |code| u8::from(keys.has(code)) * u8::MAX);
        let bytes = [seen_down, self.pressed, self.toggled].into_iter().flat_map(row).collect();
        Texels::plane([KEYS as u32, 3], 1, Precision::U8, bytes)
    }
}
