//! Converts RGB frames to the planes of a movie: BT.709 YCbCr in the limited range.

use image::{DynamicImage, RgbImage, RgbaImage};

use crate::colour::ycbcr::Matrix;
use crate::encode::picture::sixteen_bits;

/// The pixel layout that an encoder takes. Planes are laid out as in GStreamer, with rows padded to four bytes.
#[derive(Clone, Copy, PartialEq)]
pub enum PixelLayout {
    Yuv420,
    Yuv444,
    /// Two frames of 4:2:0. The luma of the second is the alpha.
    Yuv420AndAlpha,
    /// The three deep planar layouts have 10 bits a channel.
    DeepYuv422,
    DeepYuv444,
    DeepYuva444,
    /// Interleaved RGB or RGBA bytes, as rendered.
    Packed,
    /// Packed pixels with 16 bits a channel, little-endian.
    DeepPacked,
}

impl PixelLayout {
    /// Whether the layout has more than 8 bits a channel, and so is made from floats.
    pub fn is_deep(self) -> bool {
        matches!(self, Self::DeepYuv422 | Self::DeepYuv444 | Self::DeepYuva444 | Self::DeepPacked)
    }

    pub fn arrange(self, image: DynamicImage) -> Vec<u8> {
        match self {
            Self::Yuv420 => planes(&image.into_rgb8(), false),
            Self::Yuv444 => planes(&image.into_rgb8(), true),
            Self::Yuv420AndAlpha => {
                let mut bytes = planes(&image.to_rgb8(), false);
                append_alpha(&image.into_rgba8(), &mut bytes);
                bytes
            }
            Self::DeepYuv422 => deep_planes(&image, false),
            Self::DeepYuv444 | Self::DeepYuva444 => deep_planes(&image, true),
            Self::Packed => image.into_bytes(),
            Self::DeepPacked => sixteen_bits(&image).into_iter().flat_map(u16::to_le_bytes).collect(),
        }
    }
}

/// For Y, U and V in BT.709's limited range: the level of black, and the weights of red, green and blue in 16-bit fixed point.
const BYTE_WEIGHTS: [(i32, [i32; 3]); 3] =
    [(16, [11_966, 40_254, 4_064]), (128, [-6_596, -22_188, 28_784]), (128, [28_784, -26_145, -2_639])];

/// The byte that a movie holds in plane 0, 1 or 2. `sum` is the sum of four pixels' RGB bytes.
#[inline]
fn encode_byte(plane: usize, sum: [i32; 3]) -> u8 {
    let (black, [red, green, blue]) = BYTE_WEIGHTS[plane];
    (black + ((red * sum[0] + green * sum[1] + blue * sum[2] + (1 << 17)) >> 18)) as u8
}

/// The Y, U, V and alpha that a movie holds for a pixel of floats, in ten bits and not yet rounded.
#[inline]
fn encode_ten_bits(pixel: &[f32]) -> [f32; 4] {
    // This also makes a NaN black, as in an 8-bit picture.
    let shown = |channel: usize| {
        pixel.get(channel).map_or(1.0, |&level| if level > 0.0 { level.min(1.0) } else { 0.0 })
    };
    let [red, green, blue, alpha] = [0, 1, 2, 3].map(shown);
    let luma = Matrix::BT709.luma([red, green, blue]);
    let chroma = |difference: f32| 512.0 + 896.0 * difference;
    [64.0 + 876.0 * luma, chroma((blue - luma) / 1.8556), chroma((red - luma) / 1.5748), 1023.0 * alpha]
}

/// Pads a row to four bytes. The padding repeats the edge, so a 4:2:0 frame of odd size is also valid at the next even
/// size.
fn pad(bytes: &mut Vec<u8>) {
    bytes.resize(bytes.len().next_multiple_of(4), bytes.last().copied().unwrap_or(0));
}

fn planes(image: &RgbImage, has_full_colour: bool) -> Vec<u8> {
    let rows: Vec<&[[u8; 3]]> = image.as_chunks().0.chunks(image.width() as usize).collect();
    let mut bytes = Vec::with_capacity(image.len());
    for plane in 0..if has_full_colour { 3 } else { 1 } {
        for row in &rows {
            bytes.extend(
                row.iter().map(|pixel| encode_byte(plane, pixel.map(|channel| 4 * i32::from(channel)))),
            );
            pad(&mut bytes);
        }
    }
    if has_full_colour {
        return bytes;
    }
    if rows.len() % 2 == 1 {
        bytes.extend_from_within(bytes.len() - rows[0].len().next_multiple_of(4)..);
    }
    for plane in 1..3 {
        for pair in rows.chunks(2) {
            for (upper, lower) in pair[0].chunks(2).zip(pair[pair.len() - 1].chunks(2)) {
                let block = [upper[0], upper[upper.len() - 1], lower[0], lower[lower.len() - 1]];
                bytes.push(encode_byte(
                    plane,
                    [0, 1, 2].map(|channel| block.iter().map(|pixel| i32::from(pixel[channel])).sum()),
                ));
            }
            pad(&mut bytes);
        }
    }
    bytes
}

/// Appends a second 4:2:0 frame whose full-range luma is the image's alpha.
fn append_alpha(image: &RgbaImage, bytes: &mut Vec<u8>) {
    let length = 2 * bytes.len();
    for row in image.rows() {
        bytes.extend(row.map(|pixel| pixel[3]));
        pad(bytes);
    }
    bytes.resize(length, 128);
}

fn deep_planes(image: &DynamicImage, has_full_colour: bool) -> Vec<u8> {
    let channels = if image.has_alpha() { 4 } else { 3 };
    let width = image.width() as usize;
    let height = image.height() as usize;
    let floats: &[f32] = bytemuck::cast_slice(image.as_bytes());
    let mut planes = vec![Vec::new(); channels];
    let mut levels = Vec::new();
    for row in floats.chunks(channels * width) {
        levels.clear();
        levels.extend(row.chunks(channels).map(encode_ten_bits));
        for (plane, bytes) in planes.iter_mut().enumerate() {
            let level = |x: usize| levels[x.min(width - 1)][plane];
            let stored = |level: f32| ((level + 0.5) as u16).to_le_bytes();
            if has_full_colour || plane == 0 {
                bytes.extend((0..width).map(level).flat_map(stored));
            } else {
                // Chroma samples are co-sited with the even pixels.
                let smoothed = |x: usize| (level(x.saturating_sub(1)) + 2.0 * level(x) + level(x + 1)) / 4.0;
                bytes.extend((0..width).step_by(2).map(smoothed).flat_map(stored));
            }
            pad(bytes);
        }
    }
    if !has_full_colour {
        for bytes in &mut planes {
            bytes.resize(bytes.len() / height * height.next_multiple_of(2), 0);
        }
    }
    planes.concat()
}
