//! What the numbers of a picture mean, and the conversions between those numbers and the screen's sRGB levels.
//!
//! Each reader of stills or clips fills in a [`Colour`]. [`Conversion`] takes that to the screen, and [`to_linear`] and
//! [`ycbcr`] take the screen to files.

mod batch;
mod conversion;
mod primaries;
mod profile;
mod table;
mod tone_map;
mod transfer;
#[cfg_attr(not(all(feature = "gstreamer", feature = "encoders")), allow(dead_code))]
pub mod ycbcr;

use serde::{Deserialize, Serialize};

use ycbcr::{Matrix, Range};

#[cfg(feature = "gstreamer")]
pub use batch::{greater, lesser};
pub use conversion::{Conversion, is_deep, to_linear};
pub use primaries::Primaries;
pub use profile::{CmykProfile, Profile};
#[cfg(feature = "encoders")]
pub use transfer::light_to_srgb;
pub use transfer::{Transfer, srgb_to_light};

/// The key `colorspace`, and the option `--colorspace`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Colorspace {
    /// Convert other primaries and HDR to sRGB, and write EXR as linear light
    #[default]
    Auto,
    /// Leave the numbers alone
    Raw,
    /// What `Auto` becomes for an `--input`, which is a picture that is to be seen. The linear light of EXR and HDR files is
    /// converted too, and a clip of 16-bit grey is no measurement.
    #[serde(skip)]
    AutoForInput,
}

/// What a file states of its colour.
#[derive(Clone)]
pub struct Colour {
    pub primaries: Primaries,
    pub transfer: Transfer,
    /// An ICC profile, which takes the place of the primaries and the transfer.
    pub profile: Option<Profile>,
    /// `None` for RGB.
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
    /// RGB of which nothing is stated.
    pub const UNTAGGED: Self = Self {
        primaries: Primaries::BT709,
        transfer: Transfer::Unstated,
        profile: None,
        matrix: None,
        range: Range::Full,
        alpha: Alpha::Straight,
    };

    /// RGB with the code points of ITU-T H.273, which PNG, HEIF, ICC profiles and all video formats share.
    pub fn from_codes(primaries: u8, transfer: u8) -> Self {
        Self {
            primaries: Primaries::from_code(primaries),
            transfer: Transfer::from_code(transfer),
            ..Self::UNTAGGED
        }
    }

    /// Whether its colours differ too much from sRGB's for its numbers to be shown as they are.
    fn is_foreign(&self) -> bool {
        self.profile.is_some() || self.transfer.is_hdr() || !self.primaries.is_bt709()
    }

    /// The curve that it states, if its levels still have that curve once they are converted.
    #[cfg(feature = "gstreamer")]
    pub fn transfer_on_screen(&self) -> Option<Transfer> {
        match self.transfer {
            Transfer::Video { .. } if self.is_foreign() => Some(Transfer::BT709),
            _ if self.is_foreign() => None,
            Transfer::Unstated | Transfer::SceneLinear => None,
            kept => Some(kept),
        }
    }
}
