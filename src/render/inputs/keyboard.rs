//! The state of the keyboard.

use grimoire_media::texels::{Precision, Texels};
use serde::{Deserialize, Serialize};

const KEYS: usize = 256;

/// A set of key codes, which is serialized as a list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<u8>", into = "Vec<u8>")]
struct KeySet([u128; 2]);

impl From<Vec<u8>> for KeySet {
    fn from(codes: Vec<u8>) -> Self {
        let mut keys = Self::default();
        for code in codes {
            keys.set(code, true);
        }
        keys
    }
}

impl From<KeySet> for Vec<u8> {
    fn from(keys: KeySet) -> Self {
        (0..=u8::MAX).filter(|&code| keys.has(code)).collect()
    }
}

impl KeySet {
    fn has(self, code: u8) -> bool {
        self.0[usize::from(code / 128)] >> (code % 128) & 1 == 1
    }

    fn set(&mut self, code: u8, is_in: bool) {
        self.0[usize::from(code / 128)] ^= u128::from(self.has(code) != is_in) << (code % 128);
    }
}

/// The state of the keys. A key is named by its `keyCode` in browsers: 65 is A.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Keyboard {
    #[serde(rename = "down")]
    down: KeySet,
    /// The keys that were pressed since the last frame. The next frame sees them as down even if they are up
    /// again by then.
    #[serde(rename = "pressed")]
    pressed: KeySet,
    #[serde(rename = "toggled")]
    toggled: KeySet,
    /// The keys that were released since the last frame.
    #[serde(rename = "released")]
    released: KeySet,
}

impl Keyboard {
    /// Presses or releases a key. A key that auto-repeats while it is down counts as one press.
    pub fn set_key(&mut self, code: u8, is_down: bool) {
        if is_down && !self.down.has(code) {
            self.pressed.set(code, true);
            self.toggled.set(code, !self.toggled.has(code));
        }
        if !is_down && self.down.has(code) {
            self.released.set(code, true);
        }
        self.down.set(code, is_down);
    }

    /// Releases every key. Call this when a window loses the focus, since the window will get no release
    /// events.
    pub fn release_all(&mut self) {
        self.down = KeySet::default();
    }

    pub(crate) fn end_frame(&mut self) {
        self.pressed = KeySet::default();
        self.released = KeySet::default();
    }

    pub(crate) fn is_down(&self, code: u8) -> bool {
        self.down.has(code) || self.pressed.has(code)
    }

    /// The keyboard texture. Each key has a column, and the rows are: down, just pressed, toggled, and with
    /// `has_releases`, just released.
    pub(crate) fn texels(&self, has_releases: bool) -> Texels {
        let seen_down = KeySet([0, 1].map(|half| self.down.0[half] | self.pressed.0[half]));
        let row = |keys: KeySet| (0..=u8::MAX).map(move |code| u8::from(keys.has(code)) * u8::MAX);
        let rows = 3 + usize::from(has_releases);
        let bytes = [seen_down, self.pressed, self.toggled, self.released]
            .into_iter()
            .take(rows)
            .flat_map(row)
            .collect();
        Texels::plane([KEYS as u32, rows as u32], 1, Precision::U8, bytes)
    }
}
