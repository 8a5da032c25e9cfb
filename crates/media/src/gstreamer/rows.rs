//! Converts rows of texels to and from floats, for arithmetic on decoded frames.

use half::f16;
use half::slice::HalfFloatSliceExt;

use crate::texels::{Pixels, Precision};

impl Pixels {
    /// Reads a row as floats, with bytes scaled to 0..1. `floats` must have a place for each component.
    pub(super) fn read_row(&self, number: u32, floats: &mut [f32]) {
        let row = self.row(number);
        match self.precision {
            Precision::U8 => {
                for (float, &byte) in floats.iter_mut().zip(row) {
                    *float = f32::from(byte) / 255.0;
                }
            }
            Precision::F16 => bytemuck::pod_collect_to_vec::<_, f16>(row).convert_to_f32_slice(floats),
            Precision::F32 => bytemuck::cast_slice_mut(floats).copy_from_slice(row),
        }
    }
}

/// Stores floats in a row of this precision, as the inverse of [`Pixels::read_row`].
pub fn write_row(floats: &[f32], precision: Precision, row: &mut [u8]) {
    /// `row` may not be aligned for half floats, so they pass through the stack, this many at a time.
    const HALVES: usize = 1024;
    match precision {
        Precision::U8 => {
            for (byte, float) in row.iter_mut().zip(floats) {
                *byte = (255.0 * float + 0.5) as u8;
            }
        }
        Precision::F16 => {
            let mut halves = [f16::ZERO; HALVES];
            for (floats, bytes) in floats.chunks(HALVES).zip(row.chunks_mut(2 * HALVES)) {
                let halves = &mut halves[..floats.len()];
                halves.convert_from_f32_slice(floats);
                bytes.copy_from_slice(bytemuck::cast_slice(halves));
            }
        }
        Precision::F32 => row.copy_from_slice(bytemuck::cast_slice(floats)),
    }
}
