//! Measures a clip or a sound by its start and its end, as it would play.

use super::video::Video;
use super::{stored_rate, track, video};
use crate::input::media::{Cue, Played, SAMPLE_RATE, Stream};
use crate::input::{Facts, Length};
use crate::scene::Location;

const TIMED_FRAMES: usize = 60;
const USUAL_RATES: [f64; 9] = [10.0, 12.0, 15.0, 24.0, 25.0, 30.0, 50.0, 60.0, 120.0];

pub fn facts_of_sound(location: &Location) -> Played<Facts> {
    let rate = stored_rate(location).unwrap_or(SAMPLE_RATE);
    let seconds = track(location, rate, false)?.find_end()? as f64 / f64::from(rate);
    Ok(Facts { length: Some(Length::Seconds(seconds)), has_sound: true, ..Facts::default() })
}

/// The stated rate counts only if the middle interval bears it out. Some parsers get it wrong, and a phone or a screen
/// recorder states a mean that its frames never have.
fn rate_of(stated: Option<f64>, starts: &[f64]) -> Option<f64> {
    let mut intervals: Vec<_> = starts.windows(2).map(|pair| pair[1] - pair[0]).collect();
    intervals.sort_by(f64::total_cmp);
    let Some(&interval) = intervals.get(intervals.len() / 2).filter(|interval| **interval > 0.0) else {
        return stated;
    };
    // Matroska rounds times to milliseconds.
    let fits = |rate: &f64| (interval - rate.recip()).abs() < (0.03 * interval).max(0.001);
    Some(stated.into_iter().chain(USUAL_RATES).find(fits).unwrap_or(interval.recip()))
}

/// A file with no picture in it is taken for a sound.
pub fn facts_of_clip(location: &Location) -> Played<Facts> {
    let has_sound = stored_rate(location).is_some();
    let mut clip = Video::new(video(location)?, false, false);
    let first = match clip.show(Cue { time: 0.0, rate: 1.0, advances: true, restarts: false }) {
        Err(_) if has_sound && clip.lacks_picture() => return facts_of_sound(location),
        shown => shown?,
    };
    let [stored_width, height] = first.pixels.size;
    // An odd width is refused by most players, so stretching does not make one.
    let stretched = 2 * (f64::from(stored_width) * first.pixel_aspect / 2.0).round().max(1.0) as u32;
    let width = if first.pixel_aspect == 1.0 { stored_width } else { stretched };
    let rate = rate_of(clip.stated_rate(), &clip.next_starts(TIMED_FRAMES)?);
    let length = Some(Length::Seconds(clip.find_length()?));
    Ok(Facts { size: Some([width, height]), rate, length, has_sound, is_model: false })
}
