//! Texture contents in a layout that every GPU can hold.

use half::f16;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Precision {
    U8,
    F16,
    F32,
}

impl Precision {
    pub fn bytes(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::F16 => 2,
            Self::F32 => 4,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Dimension {
    Plane,
    Volume,
    Cube,
}

/// A texture's contents, tightly packed and little-endian, with the first row at v = 0. A cube's faces are its six
/// layers.
#[derive(Clone)]
pub struct Texels {
    pub dimension: Dimension,
    pub size: [u32; 3],
    /// 1, 2 or 4, after `with_channels`.
    pub channels: u8,
    pub precision: Precision,
    pub bytes: Vec<u8>,
}

/// A 2D texture that changes while a scene plays. The bytes stay in their producer's buffer, and rows may be padded.
pub struct Pixels {
    pub size: [u32; 2],
    pub channels: u8,
    pub precision: Precision,
    pub bytes_per_row_padded: usize,
    /// Whether the last stored row belongs at v = 0.
    pub is_flipped: bool,
    pub bytes: Box<dyn AsRef<[u8]> + Send + Sync>,
}

impl Pixels {
    pub fn bytes_per_row(&self) -> usize {
        self.size[0] as usize * usize::from(self.channels) * self.precision.bytes()
    }

    /// A row without padding, counted from v = 0.
    pub fn row(&self, number: u32) -> &[u8] {
        let stored = if self.is_flipped { self.size[1] - 1 - number } else { number };
        &(*self.bytes).as_ref()[stored as usize * self.bytes_per_row_padded..][..self.bytes_per_row()]
    }

    pub fn to_half_floats(&self) -> Self {
        let bytes = (0..self.size[1]).flat_map(|number| self.row(number)).copied().collect();
        Texels::plane(self.size, self.channels, self.precision, bytes).to_half_floats().into()
    }
}

impl From<Texels> for Pixels {
    fn from(texels: Texels) -> Self {
        let Texels { size: [width, height, _], channels, precision, .. } = texels;
        let bytes_per_row_padded = width as usize * texels.texel_bytes();
        let bytes = Box::new(texels.bytes);
        Self { size: [width, height], channels, precision, bytes_per_row_padded, is_flipped: false, bytes }
    }
}

impl Texels {
    pub fn plane([width, height]: [u32; 2], channels: u8, precision: Precision, bytes: Vec<u8>) -> Self {
        Self { dimension: Dimension::Plane, size: [width, height, 1], channels, precision, bytes }
    }

    pub fn texel_bytes(&self) -> usize {
        usize::from(self.channels) * self.precision.bytes()
    }

    /// Keeps the first `kept` channels. GPUs have no three-channel formats, so three channels get an opaque alpha.
    pub(crate) fn with_channels(self, kept: u8) -> Self {
        let channels = if kept == 3 { 4 } else { kept };
        if self.channels == kept && kept == channels {
            return self;
        }
        let one = match self.precision {
            _ if kept != 3 => Vec::new(),
            Precision::U8 => vec![u8::MAX],
            Precision::F16 => f16::ONE.to_le_bytes().into(),
            Precision::F32 => 1f32.to_le_bytes().into(),
        };
        let kept_bytes = usize::from(kept) * self.precision.bytes();
        let mut bytes =
            Vec::with_capacity(self.bytes.len() / usize::from(self.channels) * usize::from(channels));
        for texel in self.bytes.chunks_exact(self.texel_bytes()) {
            bytes.extend_from_slice(&texel[..kept_bytes]);
            bytes.extend_from_slice(&one);
        }
        Self { channels, bytes, ..self }
    }

    /// Converts 32-bit floats to half floats, for adapters that cannot filter 32-bit floats.
    pub fn to_half_floats(&self) -> Self {
        let halve = |float: &[u8; 4]| f16::from_f32(f32::from_le_bytes(*float)).to_le_bytes();
        Self {
            precision: Precision::F16,
            bytes: self.bytes.as_chunks().0.iter().flat_map(halve).collect(),
            ..*self
        }
    }
}
