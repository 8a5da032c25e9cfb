//! Writes a 16-bit stereo WAV file.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::Path;

use grimoire_diagnostics::Diagnostic;

use crate::decode::audio::Stereo;
use crate::files::{PendingFile, write_error};
use crate::{Error, code};

/// Six hours at 48 kHz, which just fits WAV's 32-bit byte count.
const MAX_SAMPLES: f64 = 6.0 * 3600.0 * 48_000.0;

pub struct Wave {
    writer: hound::WavWriter<BufWriter<File>>,
    pending_file: PendingFile,
    samples: u64,
}

fn into_io<T>(outcome: hound::Result<T>) -> io::Result<T> {
    outcome.map_err(
        |error| if let hound::Error::IoError(error) = error { error } else { io::Error::other(error) },
    )
}

impl Wave {
    pub fn takes_sample_rate(rate: u32) -> bool {
        (8_000..=192_000).contains(&rate)
    }

    pub fn create(path: &Path, seconds: f64, sample_rate: u32) -> Result<Self, Diagnostic> {
        let hours = MAX_SAMPLES / f64::from(sample_rate) / 3600.0;
        if seconds > hours * 3600.0 {
            return Err(write_error(
                path,
                &Error::new(
                    code::OUTPUT_FORMAT_LIMIT,
                    format!("a WAV file of this rate holds at most {hours:.1} hours"),
                ),
            ));
        }
        let (pending_file, file) = PendingFile::new(path)?;
        let format = hound::WavSpec {
            channels: 2,
            sample_rate,
            bits_per_sample: 16,
            sample_format: hound::SampleFormat::Int,
        };
        Ok(Self {
            writer: pending_file.temp.check(into_io(hound::WavWriter::new(file, format)))?,
            pending_file,
            samples: 0,
        })
    }

    pub fn push(&mut self, samples: &[Stereo]) -> Result<(), Diagnostic> {
        self.samples += samples.len() as u64;
        let mut levels = samples.as_flattened().iter().map(|level| (level * 32_768.0).round() as i16);
        self.pending_file.temp.check(into_io(levels.try_for_each(|level| self.writer.write_sample(level))))
    }

    pub fn close(mut self) -> Result<PendingFile, Diagnostic> {
        self.pending_file.temp.check(into_io(self.writer.finalize()))?;
        let reader =
            self.pending_file.temp.check(into_io(hound::WavReader::open(&self.pending_file.temp.hidden)))?;
        self.pending_file.count("samples", self.samples, reader.duration().into());
        Ok(self.pending_file)
    }
}
