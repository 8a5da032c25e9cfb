//! Rotates and mirrors frames by their orientation tag, which phones write. GStreamer's `videoflip` would lose alpha
//! and depth.

use crate::texels::{Pixels, Texels};

/// Maps a displayed pixel to its stored position: the axes are swapped first, and then reversed.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Orientation {
    swaps_axes: bool,
    reverses_x: bool,
    reverses_y: bool,
}

impl Orientation {
    /// From the value of the tag `image-orientation`.
    pub fn of(orientation: &str) -> Self {
        let (swaps_axes, reverses_x, reverses_y) = match orientation {
            "rotate-90" => (true, false, true),
            "rotate-180" => (false, true, true),
            "rotate-270" => (true, true, false),
            "flip-rotate-0" => (false, true, false),
            "flip-rotate-90" => (true, false, false),
            "flip-rotate-180" => (false, false, true),
            "flip-rotate-270" => (true, true, true),
            _ => (false, false, false),
        };
        Self { swaps_axes, reverses_x, reverses_y }
    }

    /// The size of a frame once it is upright.
    pub fn size(self, [width, height]: [u32; 2]) -> [u32; 2] {
        if self.swaps_axes { [height, width] } else { [width, height] }
    }

    /// A pixel's width over its height, once the frame is upright.
    pub fn pixel_aspect(self, stored: f64) -> f64 {
        if self.swaps_axes { stored.recip() } else { stored }
    }

    pub fn apply(self, stored: Pixels) -> Pixels {
        if self == Self::default() {
            return stored;
        }
        let size = self.size(stored.size);
        let bytes = match stored.bytes_per_row() / stored.size[0] as usize {
            4 => self.gather::<4>(&stored, size),
            8 => self.gather::<8>(&stored, size),
            _ => self.gather::<16>(&stored, size),
        };
        Texels::plane(size, stored.channels, stored.precision, bytes).into()
    }

    fn gather<const PIXEL_BYTES: usize>(self, stored: &Pixels, [width, height]: [u32; 2]) -> Vec<u8> {
        let rows: Vec<&[[u8; PIXEL_BYTES]]> =
            (0..stored.size[1]).map(|y| stored.row(y).as_chunks().0).collect();
        let mut shown = Vec::with_capacity(width as usize * height as usize);
        for y in 0..height as usize {
            shown.extend((0..width as usize).map(|x| {
                let (x, y) = if self.swaps_axes { (y, x) } else { (x, y) };
                let row = rows[if self.reverses_y { rows.len() - 1 - y } else { y }];
                row[if self.reverses_x { row.len() - 1 - x } else { x }]
            }));
        }
        shown.into_flattened()
    }
}
