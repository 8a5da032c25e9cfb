//! Shares one microphone among all its readers, so that a take can record the samples and replay them.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crossbeam_channel::{Receiver, bounded};

use super::{SAMPLE_RATE, Sound, Stereo};
use crate::decode::stream::{JoinOnDrop, TIME_TO_CLOSE};
use crate::{Error, Result, gstreamer};

/// No reader looks further back than this.
const KEPT_SAMPLES: usize = 60 * SAMPLE_RATE as usize;
const BLOCK_SAMPLES: usize = 128;
const WAITING_BLOCKS: usize = 4096;
const RETRY_INTERVAL: Duration = Duration::from_secs(3);
const FULL_SCALE: f32 = 32_767.0;

/// A 16-bit stereo sample, as a take stores it.
pub type PcmSample = [i16; 2];

/// A buffer of the microphone's recent samples. Clones share the buffer.
#[derive(Clone, Default)]
pub struct Tap(Arc<Mutex<TapState>>);

#[derive(Default)]
struct TapState {
    samples: VecDeque<PcmSample>,
    /// The number after the newest sample.
    end: i64,
    error: Option<Error>,
}

impl Tap {
    fn state(&self) -> MutexGuard<'_, TapState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The number after the newest sample.
    pub fn end(&self) -> i64 {
        self.state().end
    }

    pub fn push(&self, samples: &[PcmSample]) {
        let mut state = self.state();
        state.samples.extend(samples);
        state.end += samples.len() as i64;
        let excess = state.samples.len().saturating_sub(KEPT_SAMPLES);
        state.samples.drain(..excess);
    }
}

impl Sound for Tap {
    fn read_some(&mut self, first: u64, samples: &mut [Stereo]) -> Result<usize> {
        let state = self.state();
        let oldest = state.end - state.samples.len() as i64;
        for (place, sample) in (first as i64 - oldest..).zip(samples.iter_mut()) {
            let kept = usize::try_from(place).ok().and_then(|place| state.samples.get(place));
            *sample = kept.map_or([0.0; 2], |heard| heard.map(|level| f32::from(level) / FULL_SCALE));
        }
        Ok(samples.len())
    }

    fn newest(&mut self) -> Result<Option<i64>> {
        let state = self.state();
        state.error.clone().map_or(Ok(Some(state.end)), Err)
    }
}

/// Reads the microphone on a thread of its own. Samples reach the tap only through [`Self::pass_on`].
pub struct Microphone {
    blocks: Receiver<Result<[PcmSample; BLOCK_SAMPLES]>>,
    tap: Tap,
    _thread: JoinOnDrop,
}

impl Microphone {
    pub fn open(tap: Tap) -> Self {
        let (sender, blocks) = bounded(WAITING_BLOCKS);
        let listen = move || -> Option<()> {
            loop {
                let mut sound = gstreamer::microphone(false);
                for first in (0..).step_by(BLOCK_SAMPLES) {
                    let mut block = [[0.0; 2]; BLOCK_SAMPLES];
                    let read = sound
                        .as_mut()
                        .map_err(|cause| cause.clone())
                        .and_then(|sound| sound.read(first, &mut block));
                    let has_failed = read.is_err();
                    let heard = block.map(|sample| sample.map(|level| (level * FULL_SCALE).round() as i16));
                    sender.send(read.map(|()| heard)).ok()?;
                    if has_failed {
                        break;
                    }
                }
                std::thread::sleep(RETRY_INTERVAL);
            }
        };
        Self { blocks, tap, _thread: JoinOnDrop::spawn(TIME_TO_CLOSE, move || _ = listen()) }
    }

    /// Moves samples to the tap, and returns them.
    ///
    /// With no `wanted` count, moves all that have arrived. Otherwise waits for at least that many, unless the device
    /// has failed.
    pub fn pass_on(&self, wanted: Option<usize>) -> Vec<PcmSample> {
        let mut samples = Vec::new();
        while wanted.is_none_or(|wanted| samples.len() < wanted) {
            let waits = wanted.is_some() && self.tap.state().error.is_none();
            let block = if waits { self.blocks.recv().ok() } else { self.blocks.try_recv().ok() };
            let Some(block) = block else { break };
            samples.extend(block.iter().flatten());
            self.tap.state().error = block.err();
        }
        self.tap.push(&samples);
        samples
    }
}
