//! Plays a sequence of numbered pictures, reading only the picture that is shown.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use grimoire_diagnostics::count_of;

use crate::decode::picture::{self, PictureOptions, Sequence};
use crate::decode::stream::{Cue, MediaFrame, Stream};
use crate::texels::Pixels;
use crate::{Error, Result, code};

/// In frames. Keeps a time that was rounded down from selecting the previous picture.
const TOLERANCE: f64 = 1e-4;

pub struct SequenceStream {
    /// The files, by their number less `first_number`.
    files: BTreeMap<u64, PathBuf>,
    first_number: u64,
    /// The number of frames, including gaps in the numbering.
    length: u64,
    rate: Option<f64>,
    options: PictureOptions,
    current: Option<(u64, Arc<Pixels>)>,
}

impl SequenceStream {
    pub fn open(sequence: &Sequence, options: PictureOptions) -> Result<Self> {
        let numbered = sequence.files()?;
        let first_number = numbered.keys().next().copied().unwrap_or(0);
        let files: BTreeMap<_, _> =
            numbered.into_iter().map(|(number, path)| (number - first_number, path)).collect();
        let length = files.keys().next_back().map_or(1, |last| last.saturating_add(1));
        Ok(Self { files, first_number, length, rate: sequence.rate, options, current: None })
    }

    fn read(&self, path: &Path) -> Result<Pixels> {
        Ok(picture::plane(picture::read_file(path)?, self.options).into())
    }
}

impl Stream for SequenceStream {
    fn show(&mut self, cue: Cue) -> Result<MediaFrame> {
        let rate = self.rate.unwrap_or(cue.rate);
        let position = (cue.time.max(0.0) * rate + TOLERANCE) % self.length as f64;
        let (&number, path) =
            self.files.range(..=position as u64).next_back().expect("the first is number 0");
        let pixels = match self.current.take() {
            Some((shown, pixels)) if shown == number => pixels,
            _ => Arc::new(
                self.read(path)
                    .map_err(|cause| cause.prefixed(&format!("cannot read `{}`: ", path.display())))?,
            ),
        };
        self.current = Some((number, pixels.clone()));
        let shown = MediaFrame::new(pixels, (position - TOLERANCE).max(0.0) / rate);
        Ok(MediaFrame { duration: self.length as f64 / rate, rate, ..shown })
    }

    fn length(&self, rate: f64) -> Option<f64> {
        Some(self.length as f64 / self.rate.unwrap_or(rate))
    }

    fn warning(&self) -> Option<Error> {
        let missing = Some(self.length - self.files.len() as u64).filter(|missing| *missing > 0)?;
        let first_gap = (0..).find(|number| !self.files.contains_key(number))? + self.first_number;
        let count = count_of(missing as usize, "picture");
        Some(
            Error::new(code::SEQUENCE_GAP, format!("lacks {count}, the first at number {first_gap}"))
                .note("the picture before a gap stays on"),
        )
    }
}
