//! Runs a sound pass on the GPU, one block of samples at a time.

use grimoire_diagnostics::Diagnostic;
use grimoire_media::decode::audio::{SAMPLE_RATE, Sound, Stereo, sample_at};

use super::gpu::{Gpu, Readback, RenderOptions};
use super::playback::WRAP_SECONDS;
use super::{Clock, Renderer, UNWATCHED};
use crate::Result;
use crate::build::Scene;
use crate::build::plan::Scope;
use crate::render::gpu::Pipelines;

/// A block is small enough not to delay the window's frames, which share the GPU.
const BLOCK_SIZE: [u32; 2] = [128, 128];
const BLOCK_SAMPLES: u64 = BLOCK_SIZE[0] as u64 * BLOCK_SIZE[1] as u64;

pub struct Synth {
    renderer: Renderer,
    readback: Readback,
    /// The sound starts again after so many samples, as the time of its scene does in a show.
    loop_samples: u64,
    /// The last two blocks that were drawn, with their numbers. Resampling reads across the border between
    /// two blocks.
    blocks: [Option<(u64, Vec<Stereo>)>; 2],
}

impl Synth {
    /// The options and the clock that a sound pass is drawn with. Each frame is a block of samples, row after
    /// row from the lower left.
    pub fn screen_and_clock() -> (RenderOptions, Clock) {
        // A sample has more bits than a pixel, so the optimiser's rounding could be heard.
        let options =
            RenderOptions { size: BLOCK_SIZE, is_float: true, optimizes: false, ..RenderOptions::default() };
        (options, Clock { rate: f64::from(SAMPLE_RATE) / BLOCK_SAMPLES as f64, ..Clock::default() })
    }

    /// `sound` is the scene that holds only the sound pass. `pipelines` are reused, and are then replaced by
    /// the pipelines of `sound`.
    pub fn new(gpu: &Gpu, sound: &Scene, pipelines: &mut Pipelines) -> Result<Self> {
        let (options, _) = Self::screen_and_clock();
        let renderer = Renderer::with_new_pipelines(gpu, sound, options.into(), pipelines)?;
        let loop_samples = sample_at(sound.period().unwrap_or(WRAP_SECONDS)).max(1) as u64;
        Ok(Self { renderer, readback: Readback::new(gpu), loop_samples, blocks: [None, None] })
    }

    fn draw(&mut self, block_number: u64) -> Result<Vec<Stereo>, Diagnostic> {
        let (_, clock) = Self::screen_and_clock();
        let inputs = clock.frame(block_number).into();
        let mut commands =
            self.renderer.record(&inputs, &self.renderer.whole_view(), Scope::All, UNWATCHED)?;
        let capture = self.renderer.capture(&self.readback, &mut commands)?;
        self.renderer.submit(commands)?;
        let audible = |level: f32| if level.is_nan() { 0.0 } else { level.clamp(-1.0, 1.0) };
        let floats = capture.floats()?;
        let pixels = floats.as_chunks::<4>().0.chunks(BLOCK_SIZE[0] as usize).rev().flatten();
        Ok(pixels.map(|&[left, right, ..]| [left, right].map(audible)).collect())
    }
}

impl Sound for Synth {
    fn read_some(&mut self, first: u64, samples: &mut [Stereo]) -> grimoire_media::Result<usize> {
        let first = first % self.loop_samples;
        let wanted = first / BLOCK_SAMPLES;
        let slot = (wanted % 2) as usize;
        let block = match self.blocks[slot].take() {
            Some((number, block)) if number == wanted => block,
            _ => self.draw(wanted).map_err(|error| grimoire_media::Error::new(error.code, error.message))?,
        };
        let (_, block) = self.blocks[slot].insert((wanted, block));
        let made = &block[(first % BLOCK_SAMPLES) as usize..];
        let before_loop = made.iter().take((self.loop_samples - first) as usize);
        Ok(samples.iter_mut().zip(before_loop).map(|(to, from)| *to = *from).count())
    }
}
