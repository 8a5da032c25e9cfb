//! Divides a screen that is too large for one texture, or for memory, into parts.

use grimoire_media::encode::STRIP_ROWS;

use crate::render::View;

/// Up to 8K, a screen is held whole.
const MAX_WHOLE_PIXELS: u64 = 1 << 25;
const STRIP_PIXELS: u32 = 1 << 22;
/// Every adapter accepts a texture with this side.
const SMALLEST_LIMIT: u32 = 2048;

#[derive(Clone, Copy)]
pub struct ScreenParts {
    whole: [u32; 2],
    /// The pixels that each part adds to the picture. Parts at the right or the bottom edge may add fewer.
    stride: [u32; 2],
}

pub struct ScreenPart {
    pub view: View,
    /// The row of the view where the pixels that are kept begin.
    pub first_row: u32,
    pub kept_size: [u32; 2],
}

impl ScreenParts {
    /// Whether any adapter could need parts for a screen of this size.
    pub fn may_be_needed(size: [u32; 2]) -> bool {
        size.iter().any(|side| *side > SMALLEST_LIMIT)
    }

    pub fn whole(size: [u32; 2]) -> Self {
        Self { whole: size, stride: size }
    }

    pub fn within(size @ [width, height]: [u32; 2], max_side: u32) -> Self {
        if width.max(height) <= max_side && u64::from(width) * u64::from(height) <= MAX_WHOLE_PIXELS {
            return Self::whole(size);
        }
        let columns = width.div_ceil(max_side);
        let rows = (STRIP_PIXELS / width).next_multiple_of(STRIP_ROWS).min(max_side / 2).min(height);
        Self { whole: size, stride: [width.div_ceil(columns).next_multiple_of(2), rows] }
    }

    pub fn is_whole(self) -> bool {
        self.stride == self.whole
    }

    /// The size of the texture that each part is drawn to. `None` if the screen is drawn whole.
    pub fn size(self) -> Option<[u32; 2]> {
        let [width, height] = self.stride;
        (!self.is_whole()).then_some([width, (height + 1).next_multiple_of(2)])
    }

    pub fn count(self) -> u32 {
        self.whole[0].div_ceil(self.stride[0]) * self.whole[1].div_ceil(self.stride[1])
    }

    /// The rows of parts from the top down, each from left to right.
    pub fn strips(self) -> impl Iterator<Item = Vec<ScreenPart>> {
        let tops = (1..=self.whole[1]).rev().step_by(self.stride[1] as usize);
        let lefts = (0..self.whole[0]).step_by(self.stride[0] as usize);
        tops.map(move |top| lefts.clone().map(|left| self.part(left, top)).collect())
    }

    fn part(self, left: u32, top: u32) -> ScreenPart {
        let bottom = top.saturating_sub(self.stride[1]);
        // Derivatives come from 2x2 quads of pixels, which must line up with the quads of the whole screen.
        let first_row = bottom % 2;
        let part_size = self.size().unwrap_or(self.whole);
        ScreenPart {
            view: View { part_origin: [left, bottom - first_row], part_size, ..View::whole(self.whole) },
            first_row,
            kept_size: [self.stride[0].min(self.whole[0] - left), top - bottom],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::ScreenParts;

    #[test]
    fn parts_cover_the_screen_once_and_start_on_even_pixels() {
        for size in [[20_000, 14_000], [4_097, 3], [5, 9_999], [6_001, 6_001], [262_144, 33]] {
            let parts = ScreenParts::within(size, 4_096);
            let mut top = size[1];
            for strip in parts.strips() {
                let mut left = 0;
                for part in &strip {
                    let [x, y] = part.view.part_origin;
                    assert_eq!([x, x % 2, y % 2], [left, 0, 0], "{size:?}");
                    assert_eq!(y + part.first_row + part.kept_size[1], top, "{size:?}");
                    assert!(part.first_row + part.kept_size[1] <= part.view.part_size[1], "{size:?}");
                    assert!(part.view.part_size.iter().all(|side| *side <= 4_096), "{size:?}");
                    left += part.kept_size[0];
                }
                assert_eq!(left, size[0]);
                top -= strip[0].kept_size[1];
            }
            assert_eq!(top, 0);
        }
    }
}
