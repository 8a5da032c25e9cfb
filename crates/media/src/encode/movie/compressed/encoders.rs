//! Feeds frames and samples to a pipeline of GStreamer's encoders.

use std::ops::Range;

use gstreamer::prelude::*;
use gstreamer::{self as gst, ClockTime, MessageType};
use gstreamer_app::AppSrc;
use gstreamer_video::{
    VideoColorMatrix, VideoColorPrimaries, VideoColorRange, VideoColorimetry, VideoFormat, VideoInfo,
    VideoTransferFunction,
};

use crate::decode::audio::Stereo;
use crate::encode::{Container, MovieSettings, PixelLayout};
use crate::gstreamer::elements::{describe_error, launch, stereo};
use crate::{Error, Result, code};

const QUEUED_FRAMES: u64 = 3;

struct SoundSource {
    source: AppSrc,
    rate: u32,
}

pub struct Encoders {
    pipeline: gst::Bin,
    /// The source of colour frames, and then the source of alpha frames if alpha is encoded separately.
    pictures: Vec<AppSrc>,
    sound: Option<SoundSource>,
    has_muxer: bool,
    info: VideoInfo,
    /// How many frames and samples have been pushed.
    pub frames: u64,
    pub samples: u64,
}

impl Drop for Encoders {
    fn drop(&mut self) {
        _ = self.pipeline.set_state(gst::State::Null);
    }
}

fn video_info(settings: &MovieSettings) -> Result<VideoInfo> {
    let format = match settings.layout() {
        PixelLayout::Yuv420 | PixelLayout::Yuv420AndAlpha => VideoFormat::I420,
        PixelLayout::Yuv444 => VideoFormat::Y444,
        PixelLayout::DeepYuv422 => VideoFormat::I42210le,
        PixelLayout::DeepYuv444 => VideoFormat::Y44410le,
        PixelLayout::DeepYuva444 => VideoFormat::A44410le,
        PixelLayout::Packed | PixelLayout::DeepPacked => unreachable!("plain pixels need no encoder"),
    };
    let rate = gst::Fraction::approximate_f64(settings.rate).unwrap_or(gst::Fraction::new(60, 1));
    let transfer = match settings.container {
        // A VP9 stream stores only the matrix, which `vp9enc` sets only if all tags are BT.709. The container gets the
        // true transfer.
        Container::Webm => VideoTransferFunction::Bt709,
        _ => VideoTransferFunction::from_iso(settings.metadata.transfer_code().into()),
    };
    let colorimetry = VideoColorimetry::new(
        VideoColorRange::Range16_235,
        VideoColorMatrix::Bt709,
        transfer,
        VideoColorPrimaries::Bt709,
    );
    let [width, height] = settings.size;
    let info = VideoInfo::builder(format, width, height).fps(rate).colorimetry(&colorimetry).build();
    info.map_err(|_| Error::new(code::OUTPUT_FORMAT_LIMIT, "its frames are too large"))
}

impl Encoders {
    /// `description` has an `appsrc` named `picture`, and may have `alpha` and `sound`. It holds no text from the user.
    pub fn new(description: &str, settings: &MovieSettings) -> Result<Self> {
        let pipeline: gst::Bin = launch(description)?.downcast().expect("several elements make a bin");
        let source = |name| pipeline.by_name(name).and_downcast::<AppSrc>();
        let pictures: Vec<_> = ["picture", "alpha"].into_iter().filter_map(source).collect();
        let sound = source("sound").zip(settings.sample_rate);
        let sound = sound.map(|(source, rate)| SoundSource { source, rate });
        let info = video_info(settings)?;
        for picture in &pictures {
            // A muxer that refuses the frames still writes a file, with no picture in it.
            let is_taken = |caps: &gst::Caps| {
                picture.static_pad("src").is_some_and(|pad| pad.peer_query_caps(None).can_intersect(caps))
            };
            let Some(caps) = info.to_caps().ok().filter(is_taken) else {
                let [width, height] = settings.size;
                return Err(Error::new(
                    code::OUTPUT_FORMAT_LIMIT,
                    format!("this kind of movie takes no frames of {width}x{height}"),
                )
                .note("make each side at least 16"));
            };
            picture.set_caps(Some(&caps));
        }
        if let Some(sound) = &sound {
            sound.source.set_caps(Some(&stereo(sound.rate)));
        }
        let has_muxer = pipeline.by_name("muxer").is_some();
        Ok(Self { pipeline, pictures, sound, has_muxer, info, frames: 0, samples: 0 })
    }

    pub fn rate(&self) -> gst::Fraction {
        self.info.fps()
    }

    pub fn element(&self, name: &str) -> Option<gst::Element> {
        self.pipeline.by_name(name)
    }

    pub fn start(&self) -> Result<()> {
        _ = self.pipeline.set_state(gst::State::Playing);
        self.has_ended(ClockTime::ZERO).map(drop)
    }

    fn has_ended(&self, wait: ClockTime) -> Result<bool> {
        let bus = self.pipeline.bus().expect("a pipeline has a bus");
        let message = bus.timed_pop_filtered(wait, &[MessageType::Eos, MessageType::Error]);
        match message.as_ref().map(|message| message.view()) {
            Some(gst::MessageView::Error(error)) => Err(describe_error(error)),
            message => Ok(message.is_some()),
        }
    }

    pub fn push_sound(&mut self, samples: &[Stereo]) {
        let Some(sound) = &self.sound else { return };
        if samples.is_empty() {
            return;
        }
        let end = self.samples + samples.len() as u64;
        let rate = gst::Fraction::new(sound.rate as i32, 1);
        send(&sound.source, bytemuck::cast_slice(samples).into(), self.samples..end, rate);
        self.samples = end;
    }

    /// Pushes one frame and its samples, and then waits while the encoders are behind.
    pub fn push(&mut self, mut planes: Vec<u8>, samples: &[Stereo]) -> Result<()> {
        let frame = self.frames..self.frames + 1;
        if let [_, alpha] = &self.pictures[..] {
            send(alpha, planes.split_off(self.info.size()), frame.clone(), self.info.fps());
        }
        send(&self.pictures[0], planes, frame, self.info.fps());
        self.frames += 1;
        self.push_sound(samples);
        self.has_ended(ClockTime::ZERO)?;
        while self.is_behind() {
            self.has_ended(ClockTime::from_mseconds(2))?;
        }
        Ok(())
    }

    fn is_behind(&self) -> bool {
        let is_full =
            |source: &AppSrc| source.current_level_bytes() > QUEUED_FRAMES * self.info.size() as u64;
        // With no sound in the queue, a muxer may be holding the pictures back until more comes.
        let may_lack_sound = self.sound.as_ref().is_some_and(|sound| sound.source.current_level_bytes() == 0);
        self.pictures.iter().any(is_full) && !(self.has_muxer && may_lack_sound)
    }

    /// Ends the streams, and waits until the pipeline has drained.
    pub fn finish(&self) -> Result<()> {
        for source in self.sound.iter().map(|sound| &sound.source).chain(&self.pictures) {
            _ = source.end_of_stream();
        }
        while !self.has_ended(ClockTime::SECOND)? {}
        Ok(())
    }
}

/// `counts` are the numbers of the frames or the samples that the bytes hold.
fn send(source: &AppSrc, bytes: Vec<u8>, counts: Range<u64>, rate: gst::Fraction) {
    let time = |count: u64| ClockTime::SECOND.mul_div_round(count * rate.denom() as u64, rate.numer() as u64);
    let start = time(counts.start);
    let mut buffer = gst::Buffer::from_mut_slice(bytes);
    buffer.make_mut().set_pts(start);
    buffer.make_mut().set_duration(time(counts.end).opt_sub(start));
    // Any failure is reported on the bus.
    _ = source.push_buffer(buffer);
}
