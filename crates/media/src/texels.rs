//! Texture contents in a layout that every GPU can hold.

use half::f16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dimension {
    Plane,
    Volume,
    Cube,
}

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

/// A plane that changes while a scene plays. Its bytes stay where their maker put them, and its rows may be padded.
pub struct Pixels {
    pub size: [u32; 2],
    pub channels: u8,
    pub precision: Precision,
    pub bytes_per_row_padded: usize,
    /// The last row belongs at v = 0.
    pub is_flipped: bool,
    pub bytes: Box<dyn AsRef<[u8]> + Send + Sync>,
}

impl Pixels {
    pub fn bytes_per_row(&self) -> usize {
        self.size[0] as usize * usize::from(self.channels) * self.precision.bytes()
    }

    /// Counted from v = 0.
    pub fn row(&self, number: u32) -> &[u8] {
        let stored = if self.is_flipped { self.size[1] - 1 - number } else { number };
        &(*self.bytes).as_ref()[stored as usize * self.bytes_per_row_padded..][..self.bytes_per_row()]
    }

    /// Reads a row as floats, in which a byte goes from 0 to 1. `floats` has a place for each component.
    #[cfg(feature = "gstreamer")]
    pub fn read_row(&self, number: u32, floats: &mut [f32]) {
        use half::slice::HalfFloatSliceExt;
        let row = self.row(number);
        match self.precision {
            Precision::U8 => {
                for (float, &byte) in floats.iter_mut().zip(row) {
                    *float = f32::from(byte) / 255.0;
                }
            }
            Precision::F16 => bytemuck::pod_collect_to_vec::<_, f16>(row).convert_to_f32_slice(floats),
            Precision::F32 => bytemuck::cast_slice_mut(floats).copy_from_slice(row),
        }
    }

    pub fn to_half_floats(&self) -> Self {
        let bytes = (0..self.size[1]).flat_map(|number| self.row(number)).copied().collect();
        Texels::plane(self.size, self.channels, self.precision, bytes).to_half_floats().into()
    }
}

/// Stores floats in a row of this precision. It is the reverse of [`Pixels::read_row`].
#[cfg(feature = "gstreamer")]
pub fn write_row(floats: &[f32], precision: Precision, row: &mut [u8]) {
    use half::slice::HalfFloatSliceExt;
    /// `row` may not be aligned for half floats, so they pass through the stack, this many at a time.
    const HALVES: usize = 1024;
    match precision {
        Precision::U8 => {
            for (byte, float) in row.iter_mut().zip(floats) {
                *byte = (255.0 * float + 0.5) as u8;
            }
        }
        Precision::F16 => {
            let mut halves = [f16::ZERO; HALVES];
            for (floats, bytes) in floats.chunks(HALVES).zip(row.chunks_mut(2 * HALVES)) {
                let halves = &mut halves[..floats.len()];
                halves.convert_from_f32_slice(floats);
                bytes.copy_from_slice(bytemuck::cast_slice(halves));
            }
        }
        Precision::F32 => row.copy_from_slice(bytemuck::cast_slice(floats)),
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
