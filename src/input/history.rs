//! A texture with one row for each recent frame, and the newest at v = 0.

use crate::scene::{History, Precision};
use crate::texels::Texels;

const ROWS: u32 = 240;
/// Below what the analyser can tell from silence. Browsers give minus infinity, which filters to nonsense.
pub const SILENT_DECIBELS: f32 = -200.0;

#[derive(Clone)]
pub struct Rows(pub Texels);

impl Rows {
    pub fn at_rest(kind: History, bands: u32) -> Self {
        let (width, precision, texel) = match kind {
            History::Spectrum => (2 * bands, Precision::U8, vec![0; 4]),
            History::Decibels => (2 * bands, Precision::F32, SILENT_DECIBELS.to_le_bytes().repeat(4)),
            History::Levels => (4, Precision::U8, vec![0; 4]),
            History::Touch => (32, Precision::F32, vec![0; 16]),
        };
        Self(Texels::plane([width, ROWS], 4, precision, texel.repeat((width * ROWS) as usize)))
    }

    /// The new row starts with these bytes, and is otherwise like the one before.
    pub fn push(&mut self, start: impl Iterator<Item = u8>) {
        let bytes = self.0.bytes.len();
        let length = self.0.bytes.len() / ROWS as usize;
        self.0.bytes.copy_within(..bytes - length, length);
        for (to, byte) in self.0.bytes[..length].iter_mut().zip(start) {
            *to = byte;
        }
    }
}
