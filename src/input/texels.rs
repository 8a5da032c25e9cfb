//! Texture contents in a layout that every GPU can hold.

use half::f16;

use crate::interface::Dimension;
use crate::scene::Precision;

/// Tightly packed and little-endian, with the first row at v = 0. A cube's faces are its six layers.
#[derive(Clone)]
pub struct Texels {
    pub dimension: Dimension,
    pub size: [u32; 3],
    /// 1, 2 or 4, once [`Texels::with_channels`] has been through.
    pub channels: u8,
    pub precision: Precision,
    pub bytes: Vec<u8>,
}

impl Texels {
    pub fn texel_bytes(&self) -> usize {
        usize::from(self.channels) * self.precision.bytes()
    }

    /// Keeps the first `kept` channels. GPUs have no three-channel formats, so those get an opaque alpha.
    pub fn with_channels(self, kept: u8) -> Self {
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

    /// For adapters that cannot filter 32-bit floats.
    pub fn to_half_floats(&self) -> Self {
        let halve = |float: &[u8; 4]| f16::from_f32(f32::from_le_bytes(*float)).to_le_bytes();
        Self {
            precision: Precision::F16,
            bytes: self.bytes.as_chunks().0.iter().flat_map(halve).collect(),
            ..*self
        }
    }
}
