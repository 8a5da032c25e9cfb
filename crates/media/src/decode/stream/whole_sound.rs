//! Reads all of a resource's sound into memory, for a player that cannot decode the resource's file.

use super::sound_of;
use crate::decode::Media;
use crate::decode::audio::{SAMPLE_RATE, Stereo, sample_at};
use crate::{Error, Result, code};

pub struct WholeSound {
    /// The resource's cut, played once at its speed, without its volume.
    pub samples: Vec<Stereo>,
    /// The length of the file in seconds. `None` if the cut ends first.
    pub file_seconds: Option<f64>,
}

/// `None` if the resource has no sound. A cut that plays for more than `max_minutes` is an error.
pub fn whole_sound(media: &Media, max_minutes: u32) -> Result<Option<WholeSound>> {
    let Some(mut sound) = sound_of(media, SAMPLE_RATE, false)? else { return Ok(None) };
    let max_samples = sample_at(60.0 * f64::from(max_minutes));
    let mut samples = Vec::new();
    let mut block = vec![[0.0; 2]; SAMPLE_RATE as usize];
    loop {
        sound.read(samples.len() as i64, &mut block)?;
        samples.extend(&block);
        let file_seconds = sound.file_length().map(|length| length as f64 / f64::from(SAMPLE_RATE));
        let length = sample_at((media.cut.end_within(file_seconds) - media.cut.start) / media.cut.speed);
        if length.min(samples.len() as i64) > max_samples {
            let cause = format!("its sound plays for more than the limit of {max_minutes} minutes");
            return Err(Error::new(code::LIMIT_EXCEEDED, cause).note("`start` and `end` choose a part"));
        }
        if samples.len() as i64 >= length {
            samples.truncate(length.max(1) as usize);
            return Ok(Some(WholeSound { samples, file_seconds }));
        }
    }
}
