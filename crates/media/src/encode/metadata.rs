//! The metadata that a filtered output inherits from its input file.

use serde::Serialize;

use crate::colour::Transfer;
use crate::decode::Timecode;
use crate::decode::picture::Credits;

#[derive(Clone, Debug, Serialize)]
pub struct Metadata {
    /// The transfer function that a movie is tagged with, instead of sRGB.
    pub transfer: Option<Transfer>,
    pub timecode: Option<Timecode>,
    pub credits: Credits,
}

impl Metadata {
    pub const NONE: Self = Self { transfer: None, timecode: None, credits: Credits::NONE };

    /// The metadata of the frame that comes `frames` later.
    pub fn after(&self, frames: u64) -> Self {
        Self { timecode: self.timecode.map(|timecode| timecode.after(frames)), ..self.clone() }
    }

    /// A movie's transfer function as a code point of H.273.
    ///
    /// The default is sRGB. By the Academy Software Foundation's encoding guidelines, that is the only tag under which
    /// all browsers show the same levels. Apple's players show a movie paler under BT.709's tag.
    pub fn transfer_code(&self) -> u8 {
        self.transfer.and_then(Transfer::code).or(Transfer::Srgb.code()).expect("sRGB has a code")
    }
}
