//! Decodes the luma and chroma of video to RGB. GStreamer's own arithmetic comes out up to four levels too dark.

use multiversion::multiversion;

use crate::colour::Colour;
use crate::colour::ycbcr::{Matrix, Range};

/// An affine map to RGB from 0 to 1. Each row has the weights of a pixel's three values, and an offset.
pub struct YcbcrDecoder([[f64; 4]; 3]);

impl YcbcrDecoder {
    /// For values of `bits` bits that were widened, by repeating their bits, to a maximum of `top`.
    pub fn new(colour: &Colour, bits: u32, top: f64) -> Self {
        let Some(Matrix { red, blue }) = colour.matrix else {
            let one = 1.0 / top;
            return Self([[one, 0.0, 0.0, 0.0], [0.0, one, 0.0, 0.0], [0.0, 0.0, one, 0.0]]);
        };
        // The size of one 8-bit step, in the widened values.
        let level = f64::from(1 << bits) / 256.0 * top / f64::from((1 << bits) - 1);
        let (black, luma_span, chroma_span) = match colour.range {
            Range::Full => (0.0, top, top),
            Range::Limited => (16.0 * level, 219.0 * level, 224.0 * level),
        };
        let green = 1.0 - red - blue;
        let v_red = 2.0 * (1.0 - red);
        let u_blue = 2.0 * (1.0 - blue);
        let chroma = if colour.matrix == Some(Matrix::YCGCO) {
            [[-1.0, 1.0], [1.0, 0.0], [-1.0, -1.0]]
        } else {
            [[0.0, v_red], [-u_blue * blue / green, -v_red * red / green], [u_blue, 0.0]]
        };
        Self(chroma.map(|weights| {
            let [by_u, by_v] = weights.map(|weight| weight / chroma_span);
            [1.0 / luma_span, by_u, by_v, -black / luma_span - 128.0 * level * (by_u + by_v)]
        }))
    }

    /// For lossless video, which has green, blue and red in the places of Y, U and V.
    pub fn green_first(top: f64) -> Self {
        let one = 1.0 / top;
        Self([[0.0, 0.0, one, 0.0], [one, 0.0, 0.0, 0.0], [0.0, one, 0.0, 0.0]])
    }

    /// For measurements, such as depth, that are stored as luma and always use the full range.
    pub fn first_alone(top: f64) -> Self {
        Self([[1.0 / top, 0.0, 0.0, 0.0]; 3])
    }

    /// Decodes 8-bit pixels with alpha first to RGBA, in place.
    pub fn apply_to_bytes(&self, pixels: &mut [[u8; 4]]) {
        let rows = self.0.map(|row| row.map(|weight| (weight * 255.0 * 65_536.0).round() as i32));
        decode_bytes(rows, pixels);
    }

    /// Decodes pixels of 16 bits a channel to RGBA floats.
    pub fn apply_to_words(&self, pixels: &[[u8; 8]], colours: &mut [[f32; 4]]) {
        let rows = self.0.map(|row| row.map(|weight| weight as f32));
        for (pixel, colour) in pixels.iter().zip(colours) {
            let [alpha, y, u, v] = bytemuck::cast::<_, [u16; 4]>(*pixel).map(f32::from);
            let [red, green, blue] = rows
                .map(|[by_y, by_u, by_v, added]| (by_y * y + by_u * u + by_v * v + added).clamp(0.0, 1.0));
            *colour = [red, green, blue, alpha / 65_535.0];
        }
    }
}

/// `rows` are in 16-bit fixed point.
#[multiversion(targets("x86_64+avx2"))]
fn decode_bytes(rows: [[i32; 4]; 3], pixels: &mut [[u8; 4]]) {
    for pixel in pixels {
        let bits = u32::from_le_bytes(*pixel);
        let [y, u, v] = [(bits >> 8 & 255) as i32, (bits >> 16 & 255) as i32, (bits >> 24) as i32];
        let level = |[by_y, by_u, by_v, added]: [i32; 4]| {
            ((by_y * y + by_u * u + by_v * v + added + (1 << 15)) >> 16).clamp(0, 255) as u32
        };
        *pixel = (level(rows[0]) | level(rows[1]) << 8 | level(rows[2]) << 16 | bits << 24).to_le_bytes();
    }
}
