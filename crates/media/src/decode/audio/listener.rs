//! A sound as a resource: analysed for the shaders, and heard if there is a window.

use std::sync::{Arc, Mutex, PoisonError};

use super::layout::Painter;
use super::sound::{SharedSound, amplified};
use super::{SAMPLE_RATE, Sound, Stereo, sample_at};
use crate::decode::stream::{Cue, Played, Playhead, Shown, Stream};
use crate::decode::{Cut, Media};
use crate::gstreamer::Speaker;

pub struct Listener {
    sound: SharedSound,
    cut: Cut,
    painter: Painter,
    samples: Vec<Stereo>,
    _speaker: Option<Speaker>,
}

impl Listener {
    pub fn new(media: &Media, sound: Box<dyn Sound>, playhead: Option<Playhead>) -> Self {
        let sound = Arc::new(Mutex::new(sound));
        let painter = Painter::new(media.layout, media.bands, media.history);
        let speaker =
            playhead.map(|playhead| Speaker::new(amplified(Box::new(sound.clone()), media.volume), playhead));
        Self { sound, cut: media.cut, samples: vec![[0.0; 2]; painter.length()], painter, _speaker: speaker }
    }
}

impl Stream for Listener {
    fn show(&mut self, cue: Cue) -> Played<Shown> {
        let mut sound = self.sound.lock().unwrap_or_else(PoisonError::into_inner);
        let newest = sound.newest()?;
        let end = newest.unwrap_or(sample_at(cue.time));
        sound.read(end - self.samples.len() as i64, &mut self.samples)?;
        if newest.is_none() {
            // This finds a bad file at time 0 already, and the end of a good one on the very frame that meets it.
            sound.read(end.max(0), &mut [[0.0; 2]])?;
        }
        if cue.restarts {
            self.painter.forget();
        }
        self.painter.read(&self.samples, cue.advances);
        let seconds = |samples: f64| samples / f64::from(SAMPLE_RATE);
        let played = newest.map_or(cue.time, |end| seconds(end as f64));
        let length = sound.file_length().map(|length| seconds(length as f64));
        Ok(Shown::new(self.painter.pixels(), self.cut.position(played, length)))
    }
}
