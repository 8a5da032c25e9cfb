//! What an output keeps of the file that it is a filter over, besides its pixels.

use crate::colour::Transfer;
use crate::decode::Timecode;
use crate::decode::picture::Credits;

#[derive(Clone, Debug)]
pub struct Metadata {
    /// For a movie's tag, in place of sRGB's.
    pub transfer: Option<Transfer>,
    pub timecode: Option<Timecode>,
    pub credits: Credits,
}

impl Metadata {
    pub const NONE: Self = Self { transfer: None, timecode: None, credits: Credits::NONE };

    /// The metadata of the frame that comes `frames` later.
    #[cfg(feature = "encoders")]
    pub fn after(&self, frames: u64) -> Self {
        Self { timecode: self.timecode.map(|timecode| timecode.after(frames)), ..self.clone() }
    }

    /// A movie's transfer function as a code point of H.273.
    ///
    /// The default is sRGB. By the Academy Software Foundation's encoding guidelines, that is the one tag under which all browsers
    /// show the same levels; under BT.709's, Apple's players show them paler.
    #[cfg(feature = "encoders")]
    pub fn transfer_code(&self) -> u8 {
        self.transfer.and_then(Transfer::code).or(Transfer::Srgb.code()).expect("sRGB has a code")
    }
}
