//! Plain pixels and samples on standard output, in a form that says its own size and rates.

use std::io::{self, Stdout};

use grimoire_diagnostics::{Diagnostic, describe_io};
use webm_iterable::matroska_spec::MatroskaSpec as Tag;

use super::matroska::{Contents, Matroska, PictureTrack, SoundTrack, colour};
use super::{MovieSettings, MovieWriter};
use crate::decode::audio::Stereo;
use crate::files::PendingFile;

/// With the usual millisecond, a reader would find the frames of most rates unevenly spaced.
const MICROSECOND: u64 = 1_000;

pub struct Stream {
    matroska: Matroska<Stdout>,
    sample_rate: Option<u32>,
    samples: u64,
}

fn refuse(error: io::Error) -> Diagnostic {
    if error.kind() == io::ErrorKind::BrokenPipe {
        return Diagnostic::error(
            grimoire_diagnostics::code::TODO,
            "the program that reads standard output stopped before the last frame",
        );
    }
    Diagnostic::error(
        grimoire_diagnostics::code::TODO,
        format!("cannot write to standard output: {}", describe_io(&error)),
    )
}

impl Stream {
    pub fn start(settings: &MovieSettings) -> Result<Self, Diagnostic> {
        let MovieSettings { size, rate, sample_rate, .. } = *settings;
        // These are ffmpeg's names. The last byte of each but `RGBA` is the bits of a pixel.
        let pixel = match (settings.layout().is_deep(), settings.has_alpha) {
            (false, false) => b"RGB\x18",
            (false, true) => b"RGBA",
            (true, false) => b"RGB\x30",
            (true, true) => b"RBA\x40",
        };
        let details =
            vec![Tag::UncompressedFourCC(pixel.into()), colour(true, settings.metadata.transfer_code())];
        let picture = PictureTrack { codec: "V_UNCOMPRESSED", size, rate, details };
        let floats =
            |rate| SoundTrack { codec: "A_PCM/FLOAT/IEEE", rate, bits: Some(32), details: Vec::new() };
        let contents = Contents {
            doc_type: "matroska",
            tick: MICROSECOND,
            picture,
            sound: sample_rate.map(floats),
            timecode: settings.metadata.timecode,
        };
        let matroska = Matroska::start(io::stdout(), contents, settings.seconds, false).map_err(refuse)?;
        Ok(Self { matroska, sample_rate, samples: 0 })
    }
}

impl MovieWriter for Stream {
    fn push(&mut self, pixels: Vec<u8>, samples: &[Stereo]) -> Result<(), Diagnostic> {
        self.matroska.push_frame(&pixels, None, true).map_err(refuse)?;
        if let Some(rate) = self.sample_rate.filter(|_| !samples.is_empty()) {
            let bytes: Vec<u8> =
                samples.as_flattened().iter().flat_map(|level| level.to_le_bytes()).collect();
            self.matroska.push_sound(&bytes, self.samples as f64 / f64::from(rate), 0.0).map_err(refuse)?;
            self.samples += samples.len() as u64;
        }
        self.matroska.flush().map_err(refuse)
    }

    fn close(self: Box<Self>) -> Result<Option<PendingFile>, Diagnostic> {
        Ok(None)
    }
}
