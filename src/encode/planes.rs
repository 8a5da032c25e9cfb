//! From RGB to the planes of a movie: BT.709, in the limited range.
//!
//! GStreamer's converter would do, but its rounding makes every frame a level or two too dark.

use image::RgbImage;

/// For Y, U and V: the level of black, and the weights of red, green and blue in 16-bit fixed point.
const WEIGHTS: [(i32, [i32; 3]); 3] =
    [(16, [11_966, 40_254, 4_064]), (128, [-6_596, -22_188, 28_784]), (128, [28_784, -26_145, -2_639])];

/// `sum` is that of four pixels.
fn level(plane: usize, sum: [i32; 3]) -> u8 {
    let (black, [red, green, blue]) = WEIGHTS[plane];
    (black + ((red * sum[0] + green * sum[1] + blue * sum[2] + (1 << 17)) >> 18)) as u8
}

/// In GStreamer's layout of I420, or of Y444 if `has_full_colour`: its rows are padded to four bytes.
pub fn planes(image: &RgbImage, has_full_colour: bool) -> Vec<u8> {
    let rows: Vec<&[[u8; 3]]> = image.as_chunks().0.chunks(image.width() as usize).collect();
    let mut bytes = Vec::with_capacity(image.len());
    let pad = |bytes: &mut Vec<u8>| bytes.resize(bytes.len().next_multiple_of(4), 0);
    for plane in 0..if has_full_colour { 3 } else { 1 } {
        for row in &rows {
            bytes.extend(row.iter().map(|pixel| level(plane, pixel.map(|channel| 4 * i32::from(channel)))));
            pad(&mut bytes);
        }
    }
    if has_full_colour {
        return bytes;
    }
    if rows.len() % 2 == 1 {
        bytes.resize(bytes.len() + rows[0].len().next_multiple_of(4), 0);
    }
    for plane in 1..3 {
        for pair in rows.chunks(2) {
            for (upper, lower) in pair[0].chunks(2).zip(pair[pair.len() - 1].chunks(2)) {
                let block = [upper[0], upper[upper.len() - 1], lower[0], lower[lower.len() - 1]];
                bytes.push(level(
                    plane,
                    [0, 1, 2].map(|channel| block.iter().map(|pixel| i32::from(pixel[channel])).sum()),
                ));
            }
            pad(&mut bytes);
        }
    }
    bytes
}
