//! A texture with one row for each recent frame, and the newest at v = 0.

use std::sync::Arc;

use crate::decode::History;
use crate::texels::{Pixels, Precision, Texels};

const ROWS: u32 = 240;
/// Quieter than anything that the analyser can tell from silence. Browsers give minus infinity, which breaks texture
/// filtering.
pub(crate) const SILENT_DECIBELS: f32 = -200.0;

pub struct HistoryTexture {
    pub pixels: Arc<Pixels>,
    /// Every allocation that has held the rows. An allocation is reused once nothing else refers to it.
    slabs: Vec<Arc<[u8]>>,
}

/// The contents of a history texture before the first frame.
pub fn initial(kind: History, bands: u32) -> Texels {
    let (width, precision, texel) = match kind {
        History::Spectrum => (2 * bands, Precision::U8, vec![0; 4]),
        History::Decibels => (2 * bands, Precision::F32, SILENT_DECIBELS.to_le_bytes().repeat(4)),
        History::Levels => (4, Precision::U8, vec![0; 4]),
        History::Touch => (32, Precision::F32, vec![0; 16]),
    };
    Texels::plane([width, ROWS], 4, precision, texel.repeat((width * ROWS) as usize))
}

impl HistoryTexture {
    pub fn initial(kind: History, bands: u32) -> Self {
        Self { pixels: Arc::new(initial(kind, bands).into()), slabs: Vec::new() }
    }

    /// Adds a row that begins with the bytes of `start`. The rest of the row is copied from the previous row.
    pub fn push(&mut self, start: impl Iterator<Item = u8>) {
        let old = (*self.pixels.bytes).as_ref();
        let length = self.pixels.bytes_per_row();
        let spare = self.slabs.iter().position(|slab| Arc::strong_count(slab) == 1);
        let mut slab = spare.map_or_else(|| old.into(), |spare| self.slabs.swap_remove(spare));
        let (newest, older) = Arc::make_mut(&mut slab).split_at_mut(length);
        older.copy_from_slice(&old[..older.len()]);
        newest.copy_from_slice(&old[..length]);
        for (to, byte) in newest.iter_mut().zip(start) {
            *to = byte;
        }
        self.pixels = Arc::new(Pixels { bytes: Box::new(slab.clone()), ..*self.pixels });
        self.slabs.push(slab);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_move_up_in_a_few_allocations_and_what_was_handed_out_stays() {
        let mut rows = HistoryTexture::initial(History::Levels, 0);
        rows.push([7].into_iter());
        let kept = rows.pixels.clone();
        for level in 1..=100 {
            rows.push([level].into_iter());
        }
        assert_eq!([0, 1, 100, 101].map(|row| rows.pixels.row(row)[0]), [100, 99, 7, 0]);
        assert_eq!([0, 1].map(|row| kept.row(row)[0]), [7, 0]);
        assert_eq!(rows.slabs.len(), 3);
    }
}
