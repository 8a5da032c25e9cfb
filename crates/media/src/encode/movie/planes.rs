//! Converts RGB frames to the planes of a movie: BT.709 YCbCr in the limited range.

use grimoire_diagnostics::Diagnostic;
use image::{RgbImage, RgbaImage};
use multiversion::multiversion;

use crate::colour::ycbcr::Matrix;
use crate::encode::Strips;
use crate::encode::picture::sixteen_bits;

const ROW_ALIGNMENT: usize = 4;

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

    /// Converts a frame strip by strip, so that its pixels stay in the CPU's cache.
    pub fn arrange(self, mut strips: Strips) -> Result<Vec<u8>, Diagnostic> {
        let mut frame = Frame::new(self, strips.size);
        for strip in strips.by_ref() {
            match self {
                Self::Yuv420 | Self::Yuv444 => frame.add_bytes(&strip.into_rgb8()),
                Self::Yuv420AndAlpha => {
                    frame.add_bytes(&strip.to_rgb8());
                    frame.add_alpha(&strip.into_rgba8());
                }
                Self::DeepYuv422 | Self::DeepYuv444 => frame.add_floats::<3>(&strip.into_rgb32f()),
                Self::DeepYuva444 => frame.add_floats::<4>(&strip.into_rgba32f()),
                Self::Packed => frame.bytes.extend(strip.as_bytes()),
                Self::DeepPacked => {
                    frame.bytes.extend(sixteen_bits(&strip).into_iter().flat_map(u16::to_le_bytes))
                }
            }
        }
        strips.check()?;
        Ok(frame.finish())
    }
}

/// A plane of a frame, and how far it has been written.
struct Plane {
    row_bytes: usize,
    /// The offsets in the frame of the next row, and of the end of the plane.
    next: usize,
    end: usize,
}

/// A frame in a planar layout, while its rows are added from the top down.
struct Frame {
    bytes: Vec<u8>,
    planes: Vec<Plane>,
    width: usize,
    halves_chroma: bool,
}

impl Frame {
    fn new(layout: PixelLayout, size: [u32; 2]) -> Self {
        let [width, height] = size.map(|side| side as usize);
        let [half_width, even_height] = [width.div_ceil(2), height.next_multiple_of(2)];
        let of_420 = [[width, even_height], [half_width, even_height / 2], [half_width, even_height / 2]];
        // The bytes in a row and the number of rows, for each plane.
        let shapes = match layout {
            PixelLayout::Yuv420 => of_420.to_vec(),
            PixelLayout::Yuv420AndAlpha => of_420.repeat(2),
            PixelLayout::Yuv444 => vec![[width, height]; 3],
            PixelLayout::DeepYuv422 => {
                [width, half_width, half_width].map(|width| [2 * width, even_height]).into()
            }
            PixelLayout::DeepYuv444 => vec![[2 * width, height]; 3],
            PixelLayout::DeepYuva444 => vec![[2 * width, height]; 4],
            PixelLayout::Packed | PixelLayout::DeepPacked => Vec::new(),
        };
        let mut planes = Vec::new();
        let mut end = 0;
        for [row_bytes, rows] in shapes {
            let next = end;
            end += row_bytes.next_multiple_of(ROW_ALIGNMENT) * rows;
            planes.push(Plane { row_bytes, next, end });
        }
        let halves_chroma =
            matches!(layout, PixelLayout::Yuv420 | PixelLayout::Yuv420AndAlpha | PixelLayout::DeepYuv422);
        Self { bytes: vec![0; end], planes, width, halves_chroma }
    }

    /// Adds a row that `fill` writes. The padding repeats the edge, so a 4:2:0 frame of odd size is also valid at the next
    /// even size.
    fn add_row(&mut self, plane: usize, fill: impl FnOnce(&mut [u8])) {
        let Plane { row_bytes, next, .. } = &mut self.planes[plane];
        let stride = row_bytes.next_multiple_of(ROW_ALIGNMENT);
        let (row, padding) = self.bytes[*next..][..stride].split_at_mut(*row_bytes);
        fill(row);
        padding.fill(row[row.len() - 1]);
        *next += stride;
    }

    fn add_bytes(&mut self, strip: &RgbImage) {
        let rows: Vec<&[[u8; 3]]> = strip.as_chunks().0.chunks(self.width).collect();
        for plane in 0..if self.halves_chroma { 1 } else { 3 } {
            for row in &rows {
                self.add_row(plane, |levels| encode_pixels(plane, row, levels));
            }
        }
        if !self.halves_chroma {
            return;
        }
        let mut sums = vec![[0; 3]; self.width.div_ceil(2)];
        // Only the last strip can have an odd height.
        for pair in rows.chunks(2) {
            sum_blocks([pair[0], pair[pair.len() - 1]], &mut sums);
            for plane in 1..3 {
                self.add_row(plane, |levels| encode_sums(plane, &sums, levels));
            }
        }
    }

    /// Adds rows to a second 4:2:0 frame, whose full-range luma is the alpha.
    fn add_alpha(&mut self, strip: &RgbaImage) {
        for row in strip.rows() {
            self.add_row(3, |levels| {
                for (level, pixel) in levels.iter_mut().zip(row) {
                    *level = pixel[3];
                }
            });
        }
    }

    fn add_floats<const CHANNELS: usize>(&mut self, floats: &[f32]) {
        // Each channel of one row, with room for a pixel past each end.
        let mut levels = [(); CHANNELS].map(|()| vec![0.0; self.width + 2]);
        for row in floats.as_chunks::<CHANNELS>().0.chunks(self.width) {
            encode_floats(row, &mut levels);
            for (plane, levels) in levels.iter_mut().enumerate() {
                if self.halves_chroma && plane > 0 {
                    self.add_row(plane, |bytes| store_every_other(levels, bytes));
                } else {
                    self.add_row(plane, |bytes| store_ten_bits(&levels[1..], bytes));
                }
            }
        }
    }

    /// Fills each plane's missing rows with its last row, and the alpha frame's chroma with grey.
    fn finish(mut self) -> Vec<u8> {
        for (number, &Plane { row_bytes, next, end }) in self.planes.iter().enumerate() {
            if number > 3 {
                self.bytes[next..end].fill(128);
            } else if next < end {
                self.bytes.copy_within(next - row_bytes.next_multiple_of(ROW_ALIGNMENT)..next, next);
            }
        }
        self.bytes
    }
}

/// For Y, U and V in BT.709's limited range: the level of black, and the weights of red, green and blue in 16-bit fixed point.
const BYTE_WEIGHTS: [(i32, [i32; 3]); 3] =
    [(16, [11_966, 40_254, 4_064]), (128, [-6_596, -22_188, 28_784]), (128, [28_784, -26_145, -2_639])];

/// The byte that a movie holds in the plane with these weights. `sum` is the sum of four pixels' RGB bytes.
#[inline]
fn encode_byte((black, [red, green, blue]): (i32, [i32; 3]), sum: [i32; 3]) -> u8 {
    (black + ((red * sum[0] + green * sum[1] + blue * sum[2] + (1 << 17)) >> 18)) as u8
}

#[multiversion(targets("x86_64+avx2"))]
fn encode_pixels(plane: usize, pixels: &[[u8; 3]], levels: &mut [u8]) {
    let weights = BYTE_WEIGHTS[plane];
    for (level, &[red, green, blue]) in levels.iter_mut().zip(pixels) {
        *level = encode_byte(weights, [4 * i32::from(red), 4 * i32::from(green), 4 * i32::from(blue)]);
    }
}

/// Adds up each block of 2x2 pixels. The last column of an odd width counts twice.
#[multiversion(targets("x86_64+avx2"))]
fn sum_blocks(rows: [&[[u8; 3]]; 2], sums: &mut [[u16; 3]]) {
    let [(upper, odd_upper), (lower, odd_lower)] = rows.map(|row| row.as_chunks::<2>());
    for ((sum, [a, b]), [c, d]) in sums.iter_mut().zip(upper).zip(lower) {
        for channel in 0..3 {
            sum[channel] =
                u16::from(a[channel]) + u16::from(b[channel]) + u16::from(c[channel]) + u16::from(d[channel]);
        }
    }
    if let ([upper], [lower], [.., sum]) = (odd_upper, odd_lower, sums) {
        *sum = [0, 1, 2].map(|channel| 2 * (u16::from(upper[channel]) + u16::from(lower[channel])));
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn encode_sums(plane: usize, sums: &[[u16; 3]], levels: &mut [u8]) {
    let weights = BYTE_WEIGHTS[plane];
    for (level, &[red, green, blue]) in levels.iter_mut().zip(sums) {
        *level = encode_byte(weights, [red.into(), green.into(), blue.into()]);
    }
}

/// Writes each pixel's Y, U, V and any alpha from index 1 on, in ten bits and not yet rounded.
#[multiversion(targets("x86_64+avx2"))]
fn encode_floats<const CHANNELS: usize>(pixels: &[[f32; CHANNELS]], levels: &mut [Vec<f32>; CHANNELS]) {
    // This also makes a NaN black, as in an 8-bit picture.
    let shown = |level: f32| {
        if level > 1.0 {
            1.0
        } else if level > 0.0 {
            level
        } else {
            0.0
        }
    };
    let chroma = |difference: f32| 512.0 + 896.0 * difference;
    let [y, u, v, alphas @ ..] = &mut levels[..] else { return };
    for (((y, u), v), pixel) in y[1..].iter_mut().zip(&mut u[1..]).zip(&mut v[1..]).zip(pixels) {
        let [red, green, blue] = [shown(pixel[0]), shown(pixel[1]), shown(pixel[2])];
        let luma = Matrix::BT709.luma([red, green, blue]);
        (*y, *u, *v) = (64.0 + 876.0 * luma, chroma((blue - luma) / 1.8556), chroma((red - luma) / 1.5748));
    }
    for alphas in alphas {
        for (alpha, pixel) in alphas[1..].iter_mut().zip(pixels) {
            *alpha = 1023.0 * shown(pixel[CHANNELS - 1]);
        }
    }
}

/// Rounds a level from 0 to 1023. Adding 2^23 leaves the whole number in a float's lowest bits, and unlike a cast, this is
/// vectorised.
#[inline]
fn rounded(level: f32) -> [u8; 2] {
    ((level + 8_388_608.0).to_bits() as u16).to_le_bytes()
}

#[multiversion(targets("x86_64+avx2"))]
fn store_ten_bits(levels: &[f32], bytes: &mut [u8]) {
    for (stored, &level) in bytes.as_chunks_mut().0.iter_mut().zip(levels) {
        *stored = rounded(level);
    }
}

/// Stores chroma that is co-sited with the even pixels. `levels` has a spare place at each end.
#[multiversion(targets("x86_64+avx2"))]
fn store_every_other(levels: &mut [f32], bytes: &mut [u8]) {
    let last = levels.len() - 1;
    (levels[0], levels[last]) = (levels[1], levels[last - 1]);
    let [before, after] = [&levels[..], &levels[1..]].map(|levels| levels.as_chunks::<2>().0);
    for ((stored, [left, own]), [_, right]) in bytes.as_chunks_mut().0.iter_mut().zip(before).zip(after) {
        *stored = rounded((left + 2.0 * own + right) / 4.0);
    }
}
