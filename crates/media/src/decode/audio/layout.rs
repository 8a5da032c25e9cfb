//! The latest samples of a sound as a texture, in the layout that a host has.

use std::collections::VecDeque;
use std::sync::Arc;

use super::Stereo;
use super::analyser::Analyser;
use super::magnitudes::Meter;
use crate::decode::{History, Media, SoundLayout};
use crate::texels::{Pixels, Precision, Texels};

pub struct Painter {
    layout: SoundLayout,
    bands: u32,
    ears: Ears,
    /// The top of the waveform in each of the last frames, with the newest last.
    peaks: VecDeque<u8>,
    painted: Option<Arc<Pixels>>,
}

enum Ears {
    /// One for the mix, or one for each side.
    Analysers(Vec<Analyser>),
    Meter(Meter),
}

pub fn silence(layout: SoundLayout, bands: u32) -> Texels {
    Painter::new(layout, bands, None).texels()
}

/// `None` is the mix of both.
fn side(samples: &[Stereo], side: Option<usize>) -> impl Iterator<Item = f32> {
    let levels =
        samples.iter().map(move |sample| side.map_or(0.5 * (sample[0] + sample[1]), |side| sample[side]));
    levels.map(|level| if level.is_finite() { level } else { 0.0 })
}

impl Painter {
    pub fn new(layout: SoundLayout, bands: u32, history: Option<History>) -> Self {
        let analysers =
            |count, bands| Ears::Analysers((0..count).map(|_| Analyser::new(bands, history)).collect());
        let ears = match layout {
            SoundLayout::Rows | SoundLayout::Channels => analysers(1, bands),
            // The width of these layouts is a number of columns, which changes nothing of the analysis.
            SoundLayout::StereoWaveform | SoundLayout::StereoSpectrum => analysers(2, Media::USUAL_BANDS),
            SoundLayout::Magnitudes(rule) => Ears::Meter(Meter::new(rule, bands)),
        };
        Self { layout, bands, ears, peaks: vec![0; bands as usize].into(), painted: None }
    }

    /// How many samples one reading takes.
    pub fn length(&self) -> usize {
        match &self.ears {
            Ears::Analysers(analysers) => analysers[0].length(),
            Ears::Meter(meter) => meter.length(),
        }
    }

    pub fn forget(&mut self) {
        self.peaks.make_contiguous().fill(0);
        match &mut self.ears {
            Ears::Analysers(analysers) => analysers.iter_mut().for_each(Analyser::forget),
            Ears::Meter(meter) => meter.forget(),
        }
    }

    pub fn read(&mut self, samples: &[Stereo], is_new_frame: bool) {
        match &mut self.ears {
            Ears::Analysers(analysers) => {
                let is_stereo = analysers.len() == 2;
                for (position, analyser) in analysers.iter_mut().enumerate() {
                    analyser.read(side(samples, is_stereo.then_some(position)));
                    if is_new_frame {
                        analyser.remember();
                    }
                }
                if is_new_frame && self.layout == SoundLayout::Channels {
                    self.peaks.pop_front();
                    self.peaks.extend(analysers[0].waveform(self.bands as usize).max());
                }
            }
            Ears::Meter(meter) if is_new_frame => meter.read(side(samples, None)),
            Ears::Meter(_) => {}
        }
    }

    /// They are the same allocation for as long as they stay the same, as in silence.
    pub fn pixels(&mut self) -> Arc<Pixels> {
        if let Ears::Analysers(analysers) = &self.ears
            && let Some(history) = analysers[0].history()
        {
            return history.clone();
        }
        let texels = self.texels();
        self.painted.take_if(|painted| (*painted.bytes).as_ref() != texels.bytes);
        self.painted.get_or_insert_with(|| Arc::new(texels.into())).clone()
    }

    fn texels(&self) -> Texels {
        let analysers = match &self.ears {
            Ears::Analysers(analysers) => analysers,
            Ears::Meter(meter) => {
                return Texels::plane(
                    [self.bands, 1],
                    1,
                    Precision::F32,
                    bytemuck::cast_slice(meter.values()).into(),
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
