//! Plays a sound resource: analyses it into a texture for shaders, and sends it to the speaker if there is a window.

use std::sync::{Arc, Mutex, PoisonError};

use super::sound::{SharedSound, amplified};
use super::texture::SoundTexture;
use super::{SAMPLE_RATE, Sound, Stereo, sample_at};
use crate::Result;
use crate::decode::stream::{Cue, MediaFrame, Playhead, Stream};
use crate::decode::{Cut, Media};
use crate::gstreamer::Speaker;

pub struct AudioStream {
    sound: SharedSound,
    cut: Cut,
    texture: SoundTexture,
    samples: Vec<Stereo>,
    _speaker: Option<Speaker>,
}

impl AudioStream {
    pub fn new(media: &Media, sound: Box<dyn Sound>, playhead: Option<Playhead>) -> Self {
        let sound = Arc::new(Mutex::new(sound));
        let texture = SoundTexture::new(media.layout, media.bands, media.history);
        let speaker =
            playhead.map(|playhead| Speaker::new(amplified(Box::new(sound.clone()), media.volume), playhead));
        Self { sound, cut: media.cut, samples: vec![[0.0; 2]; texture.length()], texture, _speaker: speaker }
    }
}

impl Stream for AudioStream {
    fn show(&mut self, cue: Cue) -> Result<MediaFrame> {
        let mut sound = self.sound.lock().unwrap_or_else(PoisonError::into_inner);
        let newest = sound.newest()?;
        let end = newest.unwrap_or(sample_at(cue.time));
        sound.read(end - self.samples.len() as i64, &mut self.samples)?;
        if newest.is_none() {
            // Reading one sample ahead finds a bad file at time 0, and finds a good file's end on the frame that
            // reaches it.
            sound.read(end.max(0), &mut [[0.0; 2]])?;
        }
        if cue.restarts {
            self.texture.reset();
        }
        self.texture.read(&self.samples, cue.advances);
        let seconds = |samples: f64| samples / f64::from(SAMPLE_RATE);
        let played = newest.map_or(cue.time, |end| seconds(end as f64));
        let length = sound.file_length().map(|length| seconds(length as f64));
        Ok(MediaFrame::new(self.texture.pixels(), self.cut.position(played, length)))
    }
}
