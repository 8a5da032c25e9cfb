//! A sound as a resource: analysed for the shaders, and heard if there is a window.

use std::sync::{Arc, Mutex, PoisonError};

use super::{Speaker, Track};
use crate::input::media::analyser::Analyser;
use crate::input::media::{Cue, Played, Playhead, SAMPLE_RATE, Shown, Sound, Stereo, Stream, sample_at};
use crate::scene::Media;

pub struct Listener {
    track: Arc<Mutex<Track>>,
    analyser: Analyser,
    samples: Vec<Stereo>,
    _speaker: Option<Speaker>,
}

impl Sound for Arc<Mutex<Track>> {
    fn read_some(&mut self, first: u64, samples: &mut [Stereo]) -> Played<usize> {
        self.lock().unwrap_or_else(PoisonError::into_inner).read_some(first, samples)
    }
}

impl Listener {
    pub fn new(media: &Media, track: Track, playhead: Option<Playhead>) -> Self {
        let track = Arc::new(Mutex::new(track));
        let analyser = Analyser::new(media);
        let speaker = playhead.map(|playhead| Speaker::new(Box::new(track.clone()), playhead));
        Self { track, samples: vec![[0.0; 2]; analyser.length()], analyser, _speaker: speaker }
    }
}

impl Stream for Listener {
    fn show(&mut self, cue: Cue) -> Played<Shown> {
        let mut track = self.track.lock().unwrap_or_else(PoisonError::into_inner);
        let newest = track.newest()?;
        let end = newest.unwrap_or(sample_at(cue.time));
        track.read(end - self.samples.len() as i64, &mut self.samples)?;
        if newest.is_none() {
            // This finds a bad file at time 0 already, and the end of a good one on the very frame that meets it.
            track.read(end.max(0), &mut [[0.0; 2]])?;
        }
        if cue.restarts {
            self.analyser.forget();
        }
        self.analyser.read(&self.samples);
        if cue.advances {
            self.analyser.remember();
        }
        let time = track.position(newest.map_or(cue.time, |end| end as f64 / f64::from(SAMPLE_RATE)));
        Ok(Shown::new(Arc::new(self.analyser.pixels()), time))
    }
}
