//! Downmixes any channel layout to stereo. GStreamer's own downmix is normalised, which makes 5.1 8 dB too quiet.

use std::f32::consts::FRAC_1_SQRT_2 as HALF_POWER;

use gstreamer as gst;

use crate::decode::audio::Stereo;

/// A channel's weights in left and right, as in ITU-R BS.775. `position` is a bit of GStreamer's channel mask.
fn weights(position: u32) -> Stereo {
    match position {
        // The front pair, and the pair between it and the centre.
        0 | 6 => [1.0, 0.0],
        1 | 7 => [0.0, 1.0],
        // Subwoofers.
        3 | 9 => [0.0, 0.0],
        // The centre at the rear.
        8 => [0.5, 0.5],
        // All other left channels, and all other right channels.
        4 | 10 | 12 | 16 | 18 | 22 | 24 | 26 => [HALF_POWER, 0.0],
        5 | 11 | 13 | 17 | 19 | 23 | 25 | 27 => [0.0, HALF_POWER],
        _ => [HALF_POWER, HALF_POWER],
    }
}

fn weights_of_channels(caps: &gst::CapsRef) -> Option<Vec<Stereo>> {
    let fields = caps.structure(0)?;
    let count = fields.get::<i32>("channels").ok()?.max(1) as u32;
    let mask = fields.get::<gst::Bitmask>("channel-mask").map_or(0, |mask| mask.0);
    Some(match count {
        // Many mono files call their channel the left one.
        1 => vec![[1.0, 1.0]],
        _ if mask.count_ones() == count => (0..64).filter(|bit| mask >> bit & 1 == 1).map(weights).collect(),
        // Channels after the first two have no known position, and so go to the centre.
        _ => (0..count).map(|channel| weights(channel.min(2))).collect(),
    })
}

/// Downmixes a buffer of interleaved floats.
pub fn downmix(sample: &gst::Sample) -> Option<Vec<Stereo>> {
    let weights = weights_of_channels(sample.caps()?)?;
    let bytes = sample.buffer()?.map_readable().ok()?;
    let mix = |channels: &[[u8; 4]]| {
        let mut sum = [0.0; 2];
        for (level, [left, right]) in channels.iter().zip(&weights) {
            let level = f32::from_ne_bytes(*level);
            sum = [sum[0] + left * level, sum[1] + right * level];
        }
        sum
    };
    Some(bytes.as_chunks().0.chunks_exact(weights.len()).map(mix).collect())
}
