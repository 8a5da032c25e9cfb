//! Random access to the samples of a sound.

use std::sync::{Arc, Mutex, PoisonError};

use crate::Result;

/// The sample rate of all sound that shaders make or analyse, and of the speakers.
pub const SAMPLE_RATE: u32 = 44_100;

/// Left and right, from -1 to 1.
pub type Stereo = [f32; 2];

/// A source of stereo samples that can be read from any position.
pub trait Sound: Send {
    /// Fills `samples` from sample number `first` on. Before 0 there is silence.
    fn read(&mut self, first: i64, samples: &mut [Stereo]) -> Result<()> {
        let (silent, mut rest) = samples.split_at_mut((-first).clamp(0, samples.len() as i64) as usize);
        silent.fill([0.0; 2]);
        let mut next = first.max(0) as u64;
        while !rest.is_empty() {
            let count = self.read_some(next, rest)?;
            next += count as u64;
            rest = &mut rest[count..];
        }
        Ok(())
    }

    /// Fills the start of `samples`, and returns how many were filled. The count may be 0 if the next call will make
    /// progress.
    fn read_some(&mut self, first: u64, samples: &mut [Stereo]) -> Result<usize>;

    /// How many samples the file has, once its end has been reached.
    fn file_length(&self) -> Option<u64> {
        None
    }

    /// For a live device in a window, the number after the newest sample. `None` for a sound that follows the scene's
    /// time.
    fn newest(&mut self) -> Result<Option<i64>> {
        Ok(None)
    }
}

pub type SharedSound = Arc<Mutex<Box<dyn Sound>>>;

impl Sound for SharedSound {
    fn read_some(&mut self, first: u64, samples: &mut [Stereo]) -> Result<usize> {
        self.lock().unwrap_or_else(PoisonError::into_inner).read_some(first, samples)
    }
}

/// The number of the sample that starts at a time.
pub fn sample_at(seconds: f64) -> i64 {
    sample_at_rate(seconds, SAMPLE_RATE)
}

pub fn sample_at_rate(seconds: f64, rate: u32) -> i64 {
    (seconds * f64::from(rate)).clamp(-1e18, 1e18).round() as i64
}

pub fn amplified(sound: Box<dyn Sound>, factor: f32) -> Box<dyn Sound> {
    Box::new(Amplified { sound, factor })
}

struct Amplified {
    sound: Box<dyn Sound>,
    factor: f32,
}

impl Sound for Amplified {
    fn read_some(&mut self, first: u64, samples: &mut [Stereo]) -> Result<usize> {
        let count = self.sound.read_some(first, samples)?;
        for level in samples[..count].as_flattened_mut() {
            *level *= self.factor;
        }
        Ok(count)
    }
}

/// A sine on both channels, for tests.
#[cfg(test)]
pub struct Tone {
    pub hertz: f64,
    pub seconds: std::ops::Range<f64>,
}

#[cfg(test)]
impl Sound for Tone {
    fn read_some(&mut self, first: u64, samples: &mut [Stereo]) -> Result<usize> {
        for (number, sample) in (first..).zip(samples.iter_mut()) {
            let time = number as f64 / f64::from(SAMPLE_RATE);
            let level = (std::f64::consts::TAU * self.hertz * (time - self.seconds.start)).sin();
            *sample = [if self.seconds.contains(&time) { level as f32 } else { 0.0 }; 2];
        }
        Ok(samples.len())
    }
}
