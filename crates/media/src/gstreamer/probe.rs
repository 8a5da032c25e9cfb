//! Probes a clip or a sound by decoding its start and its end, so that the results match playback.

use gstreamer as gst;
use gstreamer_video::prelude::*;
use gstreamer_video::{VideoFormatFlags, VideoFrameRef};

use super::colours::colour_of;
use super::convert::{bits_of, format_of};
use super::elements::failure;
use super::video::Video;
use super::{headers, stored_rate, track, video};
use crate::Result;
use crate::decode::audio::SAMPLE_RATE;
use crate::decode::{Length, MediaInfo, MediaLocation, Transparency};

/// The component of a video format that is its alpha.
const ALPHA: u32 = 3;

pub fn facts_of_sound(location: &MediaLocation) -> Result<MediaInfo> {
    let rate = stored_rate(location).unwrap_or(SAMPLE_RATE);
    let seconds = track(location, rate, false)?.find_end()? as f64 / f64::from(rate);
    Ok(MediaInfo { length: Some(Length::Seconds(seconds)), has_sound: true, ..MediaInfo::default() })
}

/// The size of the current frame, upright and in square pixels.
fn size_of(clip: &Video) -> Result<[u32; 2]> {
    let frame = clip.current()?;
    let (_, info) = format_of(&frame.sample)?;
    let orientation = clip.reader().orientation();
    let [width, height] = orientation.size([info.width(), info.height()]);
    let pixel_aspect = orientation.pixel_aspect(frame.pixel_aspect());
    // Most players refuse an odd width, so round a stretched width to an even number.
    let stretched = 2 * (f64::from(width) * pixel_aspect / 2.0).round().max(1.0) as u32;
    Ok([if pixel_aspect == 1.0 { width } else { stretched }, height])
}

/// Probes a clip. A file with sound and no picture is probed as a sound.
pub fn facts_of_clip(location: &MediaLocation) -> Result<MediaInfo> {
    let has_sound = stored_rate(location).is_some();
    let mut clip = Video::new(video(location)?, false);
    match clip.begin() {
        Err(_) if has_sound && clip.reader().lacks_stream() => return facts_of_sound(location),
        begun => begun?,
    }
    let (caps, info) = format_of(&clip.current()?.sample)?;
    let tags = clip.reader().tags();
    let has_alpha = info.has_alpha() && !tags.is_opaque;
    let transfer = colour_of(caps, &info, tags).transfer_on_screen();
    let size = Some(size_of(&clip)?);
    let rate = clip.find_rate()?;
    Ok(MediaInfo {
        size,
        rate,
        length: Some(Length::Seconds(clip.find_length()?)),
        has_sound,
        is_deep: bits_of(&info) > 8,
        transparency: if has_alpha { Transparency::Possible } else { Transparency::None },
        transfer,
        timecode: rate.and_then(|rate| headers::timecode(location, rate)),
        ..MediaInfo::default()
    })
}

/// Whether a frame has any transparency. An alpha whose top 8 bits are 255 is opaque, since a lossy codec may not
/// restore the exact maximum.
fn is_transparent(sample: &gst::Sample) -> Result<bool> {
    let (_, info) = format_of(sample)?;
    let Some(buffer) = sample.buffer() else { return Ok(false) };
    let format = info.format_info();
    // A palette or a two-bit alpha would need unpacking. Assume transparency, since keeping an opaque alpha is
    // harmless.
    if !info.has_alpha() || format.has_palette() || format.depth()[ALPHA as usize] < 8 {
        return Ok(info.has_alpha());
    }
    let frame = VideoFrameRef::from_buffer_ref_readable(buffer, &info).map_err(failure)?;
    let bytes = frame.comp_data(ALPHA).map_err(failure)?;
    let bits = frame.comp_depth(ALPHA) + format.shift()[ALPHA as usize];
    let is_little_endian = format.flags().contains(VideoFormatFlags::LE);
    let is_below_top = |alpha: &[u8]| match *alpha {
        [low, high, ..] if bits > 8 && is_little_endian => {
            u16::from_le_bytes([low, high]) >> (bits - 8) < 255
        }
        [high, low, ..] if bits > 8 => u16::from_be_bytes([high, low]) >> (bits - 8) < 255,
        _ => alpha[0] < 255,
    };
    let mut rows = bytes.chunks(frame.comp_stride(ALPHA) as usize).take(info.height() as usize);
    Ok(rows.any(|row| {
        row.chunks(frame.comp_pstride(ALPHA) as usize).take(info.width() as usize).any(is_below_top)
    }))
}

/// Decodes frames until one has a pixel that is not opaque.
pub fn clip_has_transparency(location: &MediaLocation) -> Result<bool> {
    let mut reader = video(location)?;
    while let Some(sample) = reader.pull()? {
        if is_transparent(&sample)? {
            return Ok(true);
        }
    }
    Ok(false)
}
