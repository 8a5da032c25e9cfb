//! Video, sound and devices. Media follow the scene's time, so whatever moves that moves them too.

mod analyser;
#[cfg_attr(not(feature = "media"), path = "without_gstreamer.rs")]
mod gstreamer;
mod player;
mod playhead;
mod streams;

use std::sync::Arc;

pub use gstreamer::{Speaker, beside_main_loop, installed, soundtrack};
#[cfg(feature = "media")]
pub use gstreamer::{advice, describe_error, launch, make, stereo};
pub use playhead::Playhead;
pub use streams::{Streams, unplayable};

use super::Pixels;

pub const SAMPLE_RATE: u32 = 44_100;

/// Left and right, from -1 to 1.
pub type Stereo = [f32; 2];

/// The error is the cause, in words that can follow "cannot play it: ".
pub type Played<T> = Result<T, String>;

pub trait Sound: Send {
    /// Fills `samples` from sample number `first` on. Before 0 there is silence.
    fn read(&mut self, first: i64, samples: &mut [Stereo]) -> Played<()> {
        let (silent, mut rest) = samples.split_at_mut((-first).clamp(0, samples.len() as i64) as usize);
        silent.fill([0.0; 2]);
        let mut next = first.max(0) as u64;
        while !rest.is_empty() {
            let count = self.read_some(next, rest)?;
            (next, rest) = (next + count as u64, &mut rest[count..]);
        }
        Ok(())
    }

    /// Returns how many it filled. That may be none, if the next call will get further.
    fn read_some(&mut self, first: u64, samples: &mut [Stereo]) -> Played<usize>;
}

/// The number of the sample that starts at a time.
pub fn sample_at(seconds: f64) -> i64 {
    (seconds * f64::from(SAMPLE_RATE)).clamp(-1e18, 1e18).round() as i64
}

/// The moment that media are to show.
#[derive(Clone, Copy)]
pub struct Cue {
    pub time: f64,
    /// It is a new frame, not the same one drawn again.
    pub advances: bool,
    /// What was remembered of earlier frames is dropped.
    pub restarts: bool,
}

/// What one resource holds at a cue.
#[derive(Clone)]
pub struct Shown {
    /// The same allocation for as long as the picture stays the same.
    pub pixels: Arc<Pixels>,
    /// The position within the file.
    pub time: f64,
}

/// An open resource. Its calls may block, so it lives on a thread of its own.
trait Stream {
    fn show(&mut self, cue: Cue) -> Played<Shown>;
}

/// The default is that of an export: every frame gets exactly its own media, and nothing is heard.
#[derive(Clone, Default)]
pub struct Pace {
    /// A frame takes what is ready, and devices give their newest.
    pub never_waits: bool,
    pub audience: Option<Audience>,
}

/// A window that the media play to.
#[derive(Clone)]
pub struct Audience {
    pub playhead: Playhead,
    /// Called from any thread when there is something new to show.
    pub wake: Arc<dyn Fn() + Send + Sync>,
}

/// What this machine's GStreamer has, of the elements that the program can use.
#[derive(serde::Serialize)]
pub struct Installed {
    pub version: String,
    pub found: Vec<&'static str>,
    pub missing: Vec<MissingElement>,
}

#[derive(serde::Serialize)]
pub struct MissingElement {
    pub element: &'static str,
    pub purpose: &'static str,
    pub advice: String,
}
