//! One microphone for all that listens, so that a take can hold what it gave and give it again.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crossbeam_channel::{Receiver, bounded};

use super::{SAMPLE_RATE, Sound, Stereo};
use crate::decode::stream::Played;
use crate::decode::stream::{AwaitedThread, TIME_TO_CLOSE};
use crate::gstreamer;

/// No listener looks further back.
const KEPT_SAMPLES: usize = 60 * SAMPLE_RATE as usize;
const BLOCK_SAMPLES: usize = 128;
const WAITING_BLOCKS: usize = 4096;
const RETRY_INTERVAL: Duration = Duration::from_secs(3);
const FULL_SCALE: f32 = 32_767.0;

/// Left and right, as a take stores them.
pub type Heard = [i16; 2];

/// What has been heard so far. Clones share it.
#[derive(Clone, Default)]
pub struct Tap(Arc<Mutex<Memory>>);

#[derive(Default)]
struct Memory {
    samples: VecDeque<Heard>,
    /// The number after the newest.
    end: i64,
    fault: Option<String>,
}

impl Tap {
    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn end(&self) -> i64 {
        self.memory().end
    }

    pub fn push(&self, samples: &[Heard]) {
        let mut memory = self.memory();
        memory.samples.extend(samples);
        memory.end += samples.len() as i64;
        let excess = memory.samples.len().saturating_sub(KEPT_SAMPLES);
        memory.samples.drain(..excess);
    }
}

impl Sound for Tap {
    fn read_some(&mut self, first: u64, samples: &mut [Stereo]) -> Played<usize> {
        let memory = self.memory();
        let oldest = memory.end - memory.samples.len() as i64;
        for (place, sample) in (first as i64 - oldest..).zip(samples.iter_mut()) {
            let kept = usize::try_from(place).ok().and_then(|place| memory.samples.get(place));
            *sample = kept.map_or([0.0; 2], |heard| heard.map(|level| f32::from(level) / FULL_SCALE));
        }
        Ok(samples.len())
    }

    fn newest(&mut self) -> Played<Option<i64>> {
        let memory = self.memory();
        memory.fault.clone().map_or(Ok(Some(memory.end)), Err)
    }
}

/// The device, on a thread of its own. Its samples reach the tap only when they are asked for.
pub struct Microphone {
    blocks: Receiver<Played<[Heard; BLOCK_SAMPLES]>>,
    tap: Tap,
    _thread: AwaitedThread,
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
        Self { blocks, tap, _thread: AwaitedThread::spawn(TIME_TO_CLOSE, move || _ = listen()) }
    }

    /// Hands on all that has come, or else waits for so many samples. Returns them.
    pub fn pass_on(&self, wanted: Option<usize>) -> Vec<Heard> {
        let mut samples = Vec::new();
        while wanted.is_none_or(|wanted| samples.len() < wanted) {
            let waits = wanted.is_some() && self.tap.memory().fault.is_none();
            let block = if waits { self.blocks.recv().ok() } else { self.blocks.try_recv().ok() };
            let Some(block) = block else { break };
            samples.extend(block.iter().flatten());
            self.tap.memory().fault = block.err();
        }
        self.tap.push(&samples);
        samples
    }
}
