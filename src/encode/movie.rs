//! An MP4 or WebM file, through GStreamer's encoders.

use std::ops::Range;
use std::path::Path;

use gstreamer::prelude::*;
use gstreamer::{self as gst, ClockTime, MessageType};
use gstreamer_app::AppSrc;
use gstreamer_video::{VideoFormat, VideoInfo};

use super::files::unwritable;
use super::{Claim, Compression, Container, MovieSettings, edit_list, h264};
use crate::input::media::{SAMPLE_RATE, Stereo, describe_error, launch, stereo};
use crate::source::Diagnostic;

const QUEUED_FRAMES: u64 = 3;
/// The AAC encoder puts this much silence first and does not tell the muxer, which would leave the sound late.
const AAC_DELAY_SAMPLES: u32 = 1024;

struct Running(gst::Bin);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.set_state(gst::State::Null);
    }
}

pub struct Movie {
    pipeline: Running,
    claim: Claim,
    picture: AppSrc,
    sound: Option<AppSrc>,
    info: VideoInfo,
    frames: u64,
    samples: u64,
    container: Container,
}

/// Nothing of the user's is in this text.
fn description(settings: &MovieSettings) -> Result<String, String> {
    let cpu_used = match settings.compression {
        Compression::None => 8,
        Compression::Fast => 5,
        Compression::Balanced => 2,
        Compression::Best => 0,
    };
    let deadline = if cpu_used < 5 { 1_000_000 } else { 1 };
    let (video, audio, muxer) = match settings.container {
        Container::Mp4 => (h264::encoder(settings)?, "avenc_aac bitrate=256000", "mp4mux"),
        Container::Webm => (
            format!(
                "vp9enc min-quantizer=8 max-quantizer=20 target-bitrate=200000000 deadline={deadline} cpu-used={cpu_used}"
            ),
            "opusenc bitrate=192000",
            "webmmux",
        ),
    };
    let sound = format!("appsrc name=sound format=time ! audioconvert ! audioresample ! {audio} ! muxer.");
    Ok(format!(
        "appsrc name=picture format=time ! {video} ! {muxer} name=muxer ! filesink name=file {}",
        if settings.has_sound { &sound } else { "" }
    ))
}

impl Movie {
    pub fn create(path: &Path, settings: &MovieSettings) -> Result<Self, Diagnostic> {
        let pipeline = description(settings).and_then(|description| launch(&description));
        let pipeline = pipeline.map_err(|cause| unwritable(path, &cause))?;
        let pipeline = Running(pipeline.downcast().expect("several elements make a bin"));
        let (claim, _) = Claim::new(path)?;
        let partial = &claim.partial;
        let source = |name| pipeline.0.by_name(name).and_downcast::<AppSrc>();
        let picture = source("picture").expect("it is in the description");
        let sound = source("sound");
        let rate = gst::Fraction::approximate_f64(settings.rate).unwrap_or(gst::Fraction::new(60, 1));
        let format = if settings.container.has_full_colour(settings.size) {
            VideoFormat::Y444
        } else {
            VideoFormat::I420
        };
        let colorimetry = "bt709".parse().expect("GStreamer knows it");
        let info = VideoInfo::builder(format, settings.size[0], settings.size[1])
            .fps(rate)
            .colorimetry(&colorimetry)
            .build();
        let info = info.map_err(|_| partial.refuse("its frames are too large"))?;
        // A muxer that refuses the frames still writes a file, with no picture in it.
        let is_taken = |caps: &gst::Caps| {
            picture.static_pad("src").is_some_and(|pad| pad.peer_query_caps(None).can_intersect(caps))
        };
        let [width, height] = settings.size;
        let refusal =
            format!("this kind of movie takes no frames of {width}x{height}\nmake each side at least 16");
        picture
            .set_caps(Some(&info.to_caps().ok().filter(is_taken).ok_or_else(|| partial.refuse(&refusal))?));
        if let Some(sound) = &sound {
            sound.set_caps(Some(&stereo()));
        }
        let location = partial
            .hidden
            .to_str()
            .ok_or_else(|| partial.refuse("its folder's name is not valid Unicode"))?;
        if let Some(file) = pipeline.0.by_name("file") {
            file.set_property("location", location);
        }
        _ = pipeline.0.set_state(gst::State::Playing);
        let container = settings.container;
        let movie = Self { pipeline, claim, picture, sound, info, frames: 0, samples: 0, container };
        movie.has_ended(ClockTime::ZERO).map(|_| movie)
    }

    fn has_ended(&self, wait: ClockTime) -> Result<bool, Diagnostic> {
        let bus = self.pipeline.0.bus().expect("a pipeline has a bus");
        match bus
            .timed_pop_filtered(wait, &[MessageType::Eos, MessageType::Error])
            .as_ref()
            .map(|message| message.view())
        {
            Some(gst::MessageView::Error(error)) => Err(self.claim.partial.refuse(&describe_error(error))),
            message => Ok(message.is_some()),
        }
    }

    fn push_sound(&mut self, samples: &[Stereo]) {
        let Some(sound) = self.sound.as_ref().filter(|_| !samples.is_empty()) else { return };
        let end = self.samples + samples.len() as u64;
        let rate = gst::Fraction::new(SAMPLE_RATE as i32, 1);
        send(sound, bytemuck::cast_slice(samples).into(), self.samples..end, rate);
        self.samples = end;
    }

    /// Takes the planes of one frame, and the samples that last as long.
    pub fn push(&mut self, planes: Vec<u8>, samples: &[Stereo]) -> Result<(), Diagnostic> {
        send(&self.picture, planes, self.frames..self.frames + 1, self.info.fps());
        self.frames += 1;
        self.push_sound(samples);
        self.has_ended(ClockTime::ZERO)?;
        // With no sound in the queue, the muxer may be holding the pictures back until more comes.
        while self.picture.current_level_bytes() > QUEUED_FRAMES * self.info.size() as u64
            && self.sound.as_ref().is_none_or(|sound| sound.current_level_bytes() > 0)
        {
            self.has_ended(ClockTime::from_mseconds(2))?;
        }
        Ok(())
    }

    pub fn close(mut self) -> Result<Claim, Diagnostic> {
        let has_aac = self.container == Container::Mp4 && self.samples > 0;
        if has_aac {
            // The encoder gives out no more than it is given, so this pushes the last samples through its delay.
            self.push_sound(&[[0.0; 2]; AAC_DELAY_SAMPLES as usize]);
        }
        for source in self.sound.iter().chain([&self.picture]) {
            _ = source.end_of_stream();
        }
        while !self.has_ended(ClockTime::SECOND)? {}
        drop(self.pipeline);
        if has_aac {
            let partial = &self.claim.partial;
            partial.check(edit_list::hide_start_of_sound(&partial.hidden, AAC_DELAY_SAMPLES))?;
        }
        Ok(self.claim)
    }
}

/// `counts` are the numbers of the frames or the samples that the bytes hold.
fn send(source: &AppSrc, bytes: Vec<u8>, counts: Range<u64>, rate: gst::Fraction) {
    let time = |count: u64| ClockTime::SECOND.mul_div_round(count * rate.denom() as u64, rate.numer() as u64);
    let start = time(counts.start);
    let mut buffer = gst::Buffer::from_mut_slice(bytes);
    buffer.make_mut().set_pts(start);
    buffer.make_mut().set_duration(time(counts.end).opt_sub(start));
    // A failure is told on the bus, with its cause.
    _ = source.push_buffer(buffer);
}
