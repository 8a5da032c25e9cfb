//! Colour spaces: what a picture's values mean, and conversions between those values and the screen's sRGB levels.
//!
//! Each reader of stills or clips fills in a `Colour`, from primaries, a transfer function or an ICC profile. A
//! `Conversion` takes that colour space to the screen, with tone mapping for HDR. [`to_linear`] takes the screen to
//! EXR.

pub(crate) mod batch;
mod conversion;
mod primaries;
mod profile;
mod table;
mod tone_map;
mod transfer;
pub(crate) mod ycbcr;

use serde::{Deserialize, Serialize};

use ycbcr::{Matrix, Range};

pub use conversion::to_linear;
pub(crate) use conversion::{Conversion, is_deep};
pub(crate) use primaries::Primaries;
pub(crate) use profile::{CmykProfile, Profile};
pub(crate) use transfer::srgb_to_light;
pub use transfer::{Transfer, light_to_srgb};

/// Whether colours are converted when a file is read or written. Scenes set this with the key `colorspace`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Colorspace {
    /// Converts other primaries and HDR to sRGB, and writes EXR as linear light.
    #[default]
    Auto,
    /// Leaves the values unchanged.
    Raw,
    /// What `Auto` becomes for an input file, which is meant to be looked at. The linear light of EXR and HDR files is
    /// converted too, and a 16-bit grey clip is scaled like a picture instead of being kept as measurements.
    #[serde(skip_deserializing)]
    AutoForInput,
}

/// The colour space that a file declares.
#[derive(Clone)]
pub struct Colour {
    pub primaries: Primaries,
    pub transfer: Transfer,
    /// An ICC profile, which overrides the primaries and the transfer function.
    pub profile: Option<Profile>,
    /// The YCbCr matrix. `None` for RGB.
    pub matrix: Option<Matrix>,
    pub range: Range,
    pub alpha: Alpha,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Alpha {
    Straight,
    Premultiplied,
}

impl Colour {
    /// RGB with no colour tags.
    pub(crate) const UNTAGGED: Self = Self {
        primaries: Primaries::BT709,
        transfer: Transfer::Unstated,
        profile: None,
        matrix: None,
        range: Range::Full,
        alpha: Alpha::Straight,
    };

    /// RGB with the code points of ITU-T H.273, which PNG, HEIF, ICC profiles and all video formats share.
    pub(crate) fn from_codes(primaries: u8, transfer: u8) -> Self {
        Self {
            primaries: Primaries::from_code(primaries),
            transfer: Transfer::from_code(transfer),
            ..Self::UNTAGGED
        }
    }

    /// Whether this colour space differs so much from sRGB that its values must be converted.
    fn needs_conversion(&self) -> bool {
        self.profile.is_some() || self.transfer.is_hdr() || !self.primaries.is_bt709()
    }

    /// The declared transfer function, if the levels still follow it after conversion to the screen.
    pub fn transfer_on_screen(&self) -> Option<Transfer> {
        match self.transfer {
            Transfer::Video { .. } if self.needs_conversion() => Some(Transfer::BT709),
            _ if self.needs_conversion() => None,
            Transfer::Unstated | Transfer::SceneLinear => None,
            kept => Some(kept),
        }
    }
}
