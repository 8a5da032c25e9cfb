//! Lays out the analysis of a sound's latest samples as the texture that a dialect expects.

use std::collections::VecDeque;
use std::sync::Arc;

use super::Stereo;
use super::analyser::Analyser;
use super::magnitudes::MagnitudeAnalyser;
use crate::decode::{History, Media, SoundLayout};
use crate::texels::{Pixels, Precision, Texels};

pub struct SoundTexture {
    layout: SoundLayout,
    bands: u32,
    analysis: Analysis,
    /// The top of the waveform in each of the last frames, with the newest last.
    peaks: VecDeque<u8>,
    cached: Option<Arc<Pixels>>,
}

enum Analysis {
    /// An analyser for the mono mix, or an analyser for each stereo channel.
    Analysers(Vec<Analyser>),
    Magnitudes(MagnitudeAnalyser),
}

/// The texture of a silent sound.
pub fn silence(layout: SoundLayout, bands: u32) -> Texels {
    SoundTexture::new(layout, bands, None).texels()
}

/// A stereo channel of `samples`, or their mono mix if `channel` is `None`. Non-finite values become 0.
fn channel(samples: &[Stereo], channel: Option<usize>) -> impl Iterator<Item = f32> {
    let levels = samples
        .iter()
        .map(move |sample| channel.map_or(0.5 * (sample[0] + sample[1]), |channel| sample[channel]));
    levels.map(|level| if level.is_finite() { level } else { 0.0 })
}

impl SoundTexture {
    pub fn new(layout: SoundLayout, bands: u32, history: Option<History>) -> Self {
        let analysers =
            |count, bands| Analysis::Analysers((0..count).map(|_| Analyser::new(bands, history)).collect());
        let analysis = match layout {
            SoundLayout::Rows | SoundLayout::Channels => analysers(1, bands),
            // In these layouts `bands` is only the number of columns, and does not affect the analysis.
            SoundLayout::StereoWaveform | SoundLayout::StereoSpectrum => analysers(2, Media::USUAL_BANDS),
            SoundLayout::Magnitudes(settings) => {
                Analysis::Magnitudes(MagnitudeAnalyser::new(settings, bands))
            }
        };
        Self { layout, bands, analysis, peaks: vec![0; bands as usize].into(), cached: None }
    }

    /// How many samples [`Self::read`] takes.
    pub fn length(&self) -> usize {
        match &self.analysis {
            Analysis::Analysers(analysers) => analysers[0].length(),
            Analysis::Magnitudes(magnitudes) => magnitudes.length(),
        }
    }

    pub fn reset(&mut self) {
        self.peaks.make_contiguous().fill(0);
        match &mut self.analysis {
            Analysis::Analysers(analysers) => analysers.iter_mut().for_each(Analyser::reset),
            Analysis::Magnitudes(magnitudes) => magnitudes.reset(),
        }
    }

    pub fn read(&mut self, samples: &[Stereo], is_new_frame: bool) {
        match &mut self.analysis {
            Analysis::Analysers(analysers) => {
                let is_stereo = analysers.len() == 2;
                for (position, analyser) in analysers.iter_mut().enumerate() {
                    analyser.read(channel(samples, is_stereo.then_some(position)));
                    if is_new_frame {
                        analyser.push_history();
                    }
                }
                if is_new_frame && self.layout == SoundLayout::Channels {
                    self.peaks.pop_front();
                    self.peaks.extend(analysers[0].waveform(self.bands as usize).max());
                }
            }
            Analysis::Magnitudes(magnitudes) if is_new_frame => magnitudes.read(channel(samples, None)),
            Analysis::Magnitudes(_) => {}
        }
    }

    /// The current texture. The same `Arc` is returned while the contents do not change, as in silence.
    pub fn pixels(&mut self) -> Arc<Pixels> {
        if let Analysis::Analysers(analysers) = &self.analysis
            && let Some(history) = analysers[0].history()
        {
            return history.clone();
        }
        let texels = self.texels();
        self.cached.take_if(|cached| (*cached.bytes).as_ref() != texels.bytes);
        self.cached.get_or_insert_with(|| Arc::new(texels.into())).clone()
    }

    fn texels(&self) -> Texels {
        let analysers = match &self.analysis {
            Analysis::Analysers(analysers) => analysers,
            Analysis::Magnitudes(magnitudes) => {
                return Texels::plane(
                    [self.bands, 1],
                    1,
                    Precision::F32,
                    bytemuck::cast_slice(magnitudes.values()).into(),
                );
            }
        };
        let first = &analysers[0];
        let columns = self.bands as usize;
        let grey = |level| [level, level, level, u8::MAX];
        let (rows, channels, bytes) = match self.layout {
            SoundLayout::StereoWaveform => {
                (2, 4, analysers.iter().flat_map(|side| side.waveform(columns)).flat_map(grey).collect())
            }
            SoundLayout::StereoSpectrum => {
                (2, 4, analysers.iter().flat_map(|side| side.spectrum(columns)).flat_map(grey).collect())
            }
            SoundLayout::Channels => {
                let levels = first.spectrum(columns).zip(first.waveform(columns)).zip(&self.peaks);
                (1, 4, levels.flat_map(|((band, wave), &peak)| [band, wave, peak, u8::MAX]).collect())
            }
            SoundLayout::Rows | SoundLayout::Magnitudes(_) => {
                (2, 1, first.spectrum(columns).chain(first.waveform(columns)).collect())
            }
        };
        Texels::plane([self.bands, rows], channels, Precision::U8, bytes)
    }
}
