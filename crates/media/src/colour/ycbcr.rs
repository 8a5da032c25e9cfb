//! Between RGB and the luma and chroma of video. GStreamer's own arithmetic comes out up to four levels too dark.

use super::Colour;

/// How much red and blue count towards luma.
#[derive(Clone, Copy, PartialEq)]
pub struct Matrix {
    red: f64,
    blue: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Range {
    /// Black is at 16 and white at 235, of 255.
    Limited,
    Full,
}

impl Matrix {
    pub const BT601: Self = Self { red: 0.299, blue: 0.114 };
    pub const BT709: Self = Self { red: 0.2126, blue: 0.0722 };
    pub const BT2020: Self = Self { red: 0.2627, blue: 0.0593 };
    /// YCgCo's chroma axes are green and orange, so they do not follow from the luma weights.
    const YCGCO: Self = Self { red: 0.25, blue: 0.25 };

    /// A code point of H.273. `None` if it is unspecified, or names no such matrix.
    pub fn from_code(code: u8) -> Option<Self> {
        match code {
            1 => Some(Self::BT709),
            4 => Some(Self { red: 0.30, blue: 0.11 }),
            5 | 6 => Some(Self::BT601),
            7 => Some(Self { red: 0.212, blue: 0.087 }),
            8 => Some(Self::YCGCO),
            9 | 10 => Some(Self::BT2020),
            _ => None,
        }
    }

    /// What browsers and players assume of a clip that states none.
    pub fn usual_for([width, height]: [u32; 2]) -> Self {
        if width >= 1280 || height >= 720 { Self::BT709 } else { Self::BT601 }
    }

    #[inline]
    pub(super) fn luma(self, [red, green, blue]: [f32; 3]) -> f32 {
        self.red as f32 * red + (1.0 - self.red - self.blue) as f32 * green + self.blue as f32 * blue
    }
}

/// For each of red, green and blue: the weights of a pixel's three numbers, and what is added. They give 0 to 1.
pub struct Decoder([[f64; 4]; 3]);

impl Decoder {
    /// The numbers have `bits`, which are repeated to fill up to `top`.
    pub fn new(colour: &Colour, bits: u32, top: f64) -> Self {
        let Some(Matrix { red, blue }) = colour.matrix else {
            let one = 1.0 / top;
            return Self([[one, 0.0, 0.0, 0.0], [0.0, one, 0.0, 0.0], [0.0, 0.0, one, 0.0]]);
        };
        // This is the size of a level of 8 bits, in the numbers that arrive.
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

    /// For a measurement in the place of luma, which has no range.
    pub fn first_alone(top: f64) -> Self {
        Self([[1.0 / top, 0.0, 0.0, 0.0]; 3])
    }

    /// Turns pixels with alpha first into RGBA, where they are.
    pub fn apply_to_bytes(&self, pixels: &mut [[u8; 4]]) {
        let rows = self.0.map(|row| row.map(|weight| (weight * 255.0 * 65_536.0).round() as i32));
        for pixel in pixels {
            let [alpha, y, u, v] = pixel.map(i32::from);
            let [red, green, blue] = rows.map(|[by_y, by_u, by_v, added]| {
                ((by_y * y + by_u * u + by_v * v + added + (1 << 15)) >> 16).clamp(0, 255)
            });
            *pixel = (red | green << 8 | blue << 16 | alpha << 24).to_le_bytes();
        }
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

/// For Y, U and V in BT.709's limited range: the level of black, and the weights of red, green and blue in 16-bit fixed point.
const BYTE_WEIGHTS: [(i32, [i32; 3]); 3] =
    [(16, [11_966, 40_254, 4_064]), (128, [-6_596, -22_188, 28_784]), (128, [28_784, -26_145, -2_639])];

/// The byte that a movie holds in plane 0, 1 or 2. `sum` is that of the bytes of four pixels.
#[inline]
pub fn encode_byte(plane: usize, sum: [i32; 3]) -> u8 {
    let (black, [red, green, blue]) = BYTE_WEIGHTS[plane];
    (black + ((red * sum[0] + green * sum[1] + blue * sum[2] + (1 << 17)) >> 18)) as u8
}

/// The Y, U, V and alpha that a movie holds for a pixel of floats, in ten bits and not yet rounded.
#[inline]
pub fn encode_ten_bits(pixel: &[f32]) -> [f32; 4] {
    // This also makes a NaN black, as it is in a picture of bytes.
    let shown = |channel: usize| {
        pixel.get(channel).map_or(1.0, |&level| if level > 0.0 { level.min(1.0) } else { 0.0 })
    };
    let [red, green, blue, alpha] = [0, 1, 2, 3].map(shown);
    let luma = Matrix::BT709.luma([red, green, blue]);
    let chroma = |difference: f32| 512.0 + 896.0 * difference;
    [64.0 + 876.0 * luma, chroma((blue - luma) / 1.8556), chroma((red - luma) / 1.5748), 1023.0 * alpha]
}
