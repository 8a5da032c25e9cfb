//! The matrices and ranges that relate RGB to the luma and chroma of video. `gstreamer/ycbcr.rs` decodes frames
//! with them.

/// A YCbCr matrix, given by the weights of red and blue in luma.
#[derive(Clone, Copy, PartialEq)]
pub struct Matrix {
    pub(crate) red: f64,
    pub(crate) blue: f64,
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
    pub const YCGCO: Self = Self { red: 0.25, blue: 0.25 };

    /// From an H.273 code point. `None` if the code is unspecified or names another kind of matrix.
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

    /// The matrix that browsers and players assume for an untagged clip of this size.
    pub fn usual_for([width, height]: [u32; 2]) -> Self {
        if width >= 1280 || height >= 720 { Self::BT709 } else { Self::BT601 }
    }

    #[inline]
    pub(crate) fn luma(self, [red, green, blue]: [f32; 3]) -> f32 {
        self.red as f32 * red + (1.0 - self.red - self.blue) as f32 * green + self.blue as f32 * blue
    }
}
