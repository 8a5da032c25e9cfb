//! Transfer functions: the curves between stored levels and linear light.

use serde::Serialize;

/// The brightness of diffuse white in HDR, from ITU-R BT.2408.
pub(super) const REFERENCE_WHITE_NITS: f32 = 203.0;
pub(super) const PQ_PEAK_NITS: f32 = 10_000.0;
/// The display that BT.2100 defines HLG for, and the system gamma of that display.
pub(super) const HLG_PEAK_NITS: f32 = 1_000.0;
pub(super) const HLG_SYSTEM_GAMMA: f32 = 1.2;
/// The gamma of a display for SDR video, from BT.1886.
pub(super) const VIDEO_GAMMA: f32 = 2.4;
const GAMMA_CODES: [(u8, f32); 3] = [(4, 2.2), (5, 2.8), (8, 1.0)];

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Transfer {
    Unstated,
    Srgb,
    /// BT.709's curve, or a near copy from BT.601, BT.2020 and others. `code` is the H.273 code point.
    Video {
        code: u8,
    },
    Gamma(f32),
    /// Linear light with no upper limit, as in EXR and Radiance files.
    SceneLinear,
    /// `peak_nits` is the peak brightness that the file declares.
    Pq {
        peak_nits: Option<f32>,
    },
    Hlg,
}

impl Transfer {
    pub const BT709: Self = Self::Video { code: 1 };

    /// From an H.273 code point.
    pub(crate) fn from_code(code: u8) -> Self {
        match code {
            1 | 6 | 7 | 11 | 12 | 14 | 15 => Self::Video { code },
            13 => Self::Srgb,
            16 => Self::Pq { peak_nits: None },
            18 => Self::Hlg,
            _ => GAMMA_CODES
                .iter()
                .find(|(known, _)| *known == code)
                .map_or(Self::Unstated, |(_, gamma)| Self::Gamma(*gamma)),
        }
    }

    /// The curve's H.273 code point. `None` for an HDR curve, and for a curve that H.273 lacks.
    pub fn code(self) -> Option<u8> {
        match self {
            Self::Srgb => Some(13),
            Self::Video { code } => Some(code),
            Self::Gamma(gamma) => {
                GAMMA_CODES.iter().find(|(_, known)| *known == gamma).map(|(code, _)| *code)
            }
            Self::Unstated | Self::SceneLinear | Self::Pq { .. } | Self::Hlg => None,
        }
    }

    /// Sets PQ's peak from a file's metadata: the content's peak (MaxCLL), or else the mastering display's.
    ///
    /// `display` is in ten-thousandths of a nit, as all formats store it.
    pub(crate) fn with_peak(self, content_nits: Option<f32>, display: Option<u32>) -> Self {
        let Self::Pq { peak_nits: known } = self else { return self };
        let display_nits = display.map(|steps| steps as f32 / 10_000.0);
        // Zero means unknown.
        Self::Pq {
            peak_nits: [content_nits, display_nits, known].into_iter().flatten().find(|nits| *nits > 0.0),
        }
    }

    pub(super) fn is_hdr(self) -> bool {
        matches!(self, Self::Pq { .. } | Self::Hlg)
    }

    /// Decodes a level to linear light, in which 1 is SDR white. For HLG the result is scene light from 0 to 1, before
    /// the display's gamma.
    pub(super) fn to_light(self, level: f32) -> f32 {
        match self {
            Self::Unstated | Self::Srgb => srgb_to_light(level),
            Self::Video { .. } => level.powf(VIDEO_GAMMA),
            Self::Gamma(gamma) => level.powf(gamma),
            Self::SceneLinear => level,
            Self::Pq { .. } => pq_to_nits(level) / REFERENCE_WHITE_NITS,
            Self::Hlg => hlg_to_scene_light(level),
        }
    }
}

/// Decodes an sRGB level to linear light. The curve continues above 1, and is mirrored below 0.
pub fn srgb_to_light(level: f32) -> f32 {
    let size = level.abs();
    let light = if size <= 0.04045 { size / 12.92 } else { ((size + 0.055) / 1.055).powf(2.4) };
    light.copysign(level)
}

/// Encodes linear light as an sRGB level. The curve continues above 1, and is mirrored below 0.
pub fn light_to_srgb(light: f32) -> f32 {
    let size = f64::from(light.abs());
    let level = if size <= 0.003_130_8 { size * 12.92 } else { 1.055 * size.powf(1.0 / 2.4) - 0.055 };
    (level as f32).copysign(light)
}

/// SMPTE ST 2084.
fn pq_to_nits(level: f32) -> f32 {
    const M1: f64 = 2610.0 / 16_384.0;
    const M2: f64 = 2523.0 / 32.0;
    const C1: f64 = 107.0 / 128.0;
    const C2: f64 = 2413.0 / 128.0;
    const C3: f64 = 2392.0 / 128.0;
    let root = f64::from(level).powf(1.0 / M2);
    PQ_PEAK_NITS * ((root - C1).max(0.0) / (C2 - C3 * root)).powf(1.0 / M1) as f32
}

/// The inverse of BT.2100's OETF.
fn hlg_to_scene_light(level: f32) -> f32 {
    const A: f32 = 0.178_832_77;
    const B: f32 = 0.284_668_92;
    const C: f32 = 0.559_910_7;
    if level <= 0.5 { level * level / 3.0 } else { (((level - C) / A).exp() + B) / 12.0 }
}
