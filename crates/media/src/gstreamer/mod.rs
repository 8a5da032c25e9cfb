//! Everything that uses GStreamer to read: clips, sounds, cameras, user pipelines and HEIF pictures. Also the speaker
//! and the live output.
//!
//! This file builds the pipeline for each kind of resource. `reader` pulls samples from a pipeline, `video` and `track`
//! find the frame or the samples for a time, and `clip` makes textures. Most other files each work around one gap or
//! bug in GStreamer, which is initialised on first use.

mod allocation;
mod allowlist;
mod cadence;
pub(crate) mod catalogue;
mod clip;
mod colours;
mod convert;
mod deinterlace;
mod dnxhr;
mod downmix;
pub(crate) mod elements;
mod first_frame;
mod frame;
mod hap;
mod hap_frame;
mod headers;
mod heif;
pub(crate) mod iso_boxes;
mod last_frame;
mod live_pipeline;
mod local_files;
mod movie_length;
mod orientation;
mod probe;
mod reader;
mod rows;
mod speaker;
mod timing;
mod track;
mod video;
#[cfg(feature = "encoders")]
pub(crate) mod vp9_frames;
mod ycbcr;

use grimoire_diagnostics::code::INTERNAL_ERROR;
use gstreamer as gst;
use gstreamer::prelude::*;
use gstreamer_app::AppSink;

use crate::decode::audio::{SAMPLE_RATE, Sound, sample_at_rate};
use crate::decode::stream::Stream;
use crate::decode::{Media, MediaLocation, MediaSource};
use crate::{Error, Result, code};
use allocation::accept_any_layout;
use clip::Clip;
use elements::{describe_error, device, failure, float_samples, launch, make, set_location};
use reader::{PipelineReader, PipelineSource};
use track::Track;
use video::Video;

pub use allowlist::unlisted_elements;
pub use catalogue::installed;
pub use elements::silence_libraries;
pub(crate) use heif::decode_heif;
pub use live_pipeline::LivePipeline;
pub use local_files::file_at;
pub(crate) use local_files::files_read_by;
pub(crate) use probe::{clip_has_transparency, facts_of_clip, facts_of_sound};
pub use speaker::Speaker;

pub(crate) fn picture(media: &Media, is_realtime: bool) -> Result<Box<dyn Stream>> {
    let reader = match &media.source {
        MediaSource::Video(location) => video(location)?,
        MediaSource::Webcam => webcam()?,
        MediaSource::Pipeline(description) => pipeline(description)?,
        MediaSource::Sequence(_)
        | MediaSource::Audio(_)
        | MediaSource::Microphone
        | MediaSource::Placeholder { .. } => {
            return Err(Error::new(INTERNAL_ERROR, "it is no picture that GStreamer plays"));
        }
    };
    Ok(Box::new(Clip::new(Video::new(reader, is_realtime), media.colorspace, media.flip_v)))
}

pub(crate) fn microphone(is_realtime: bool) -> Result<Box<dyn Sound>> {
    let source = device("GRIMOIRE_MICROPHONE", "autoaudiosrc", "microphone")?;
    let reader = sound_reader(&source, PipelineSource::Device, Some(SAMPLE_RATE))?;
    Ok(Box::new(Track::new(reader, SAMPLE_RATE, is_realtime)))
}

fn track(location: &MediaLocation, rate: u32, is_realtime: bool) -> Result<Track> {
    Ok(Track::new(audio(location, Some(rate))?, rate, is_realtime))
}

pub(crate) fn sound_file(location: &MediaLocation, rate: u32, is_realtime: bool) -> Result<Box<dyn Sound>> {
    Ok(Box::new(track(location, rate, is_realtime)?))
}

/// Opens a clip's sound, which starts and loops with the picture. `None` if the clip has no sound.
pub(crate) fn sound_of_clip(
    location: &MediaLocation,
    rate: u32,
    is_realtime: bool,
) -> Result<Option<Box<dyn Sound>>> {
    if stored_rate(location).is_none() {
        return Ok(None);
    }
    let (origin, seconds) = Video::new(video(location)?, is_realtime).find_timing();
    let mut track = track(location, rate, is_realtime)?;
    track.origin = origin;
    track.length = seconds.map(|seconds| sample_at_rate(seconds, rate).max(1) as u64);
    Ok(Some(Box::new(track)))
}

/// The sample rate of a file's sound. `None` if no sound can be decoded.
pub(crate) fn stored_rate(location: &MediaLocation) -> Option<u32> {
    let sample = audio(location, None).ok()?.pull().ok()??;
    let rate: i32 = sample.caps()?.structure(0)?.get("rate").ok()?;
    rate.try_into().ok()
}

fn picture_reaches_the_end(location: &MediaLocation) -> bool {
    video(location).is_ok_and(|reader| Video::new(reader, false).reaches_the_end())
}

fn raw_video() -> gst::Caps {
    gst::Caps::new_empty_simple("video/x-raw")
}

fn video(location: &MediaLocation) -> Result<PipelineReader> {
    let asks_for = |name| std::env::var_os(name).is_some_and(|value| value != "0" && !value.is_empty());
    // `playbin` itself turns into playbin3 if USE_PLAYBIN3 is set, and is otherwise the former playbin2.
    let player =
        make(if asks_for("USE_PLAYBIN3") && !asks_for("USE_PLAYBIN2") { "playbin3" } else { "playbin" })?;
    let sink = AppSink::builder().caps(&raw_video()).build();
    accept_any_layout(&sink);
    player.set_property("video-sink", &sink);
    // `native-video` bypasses playbin's converters, which would lose depth, alpha and range.
    player.set_property_from_str("flags", "video+native-video");
    // Without a fake sink, playbin opens each sound device to query its formats.
    player.set_property("audio-sink", make("fakesink")?);
    set_location(&player, location)?;
    PipelineReader::start(player, sink, PipelineSource::Stored(location.clone()), "picture")
}

fn webcam() -> Result<PipelineReader> {
    let source = device("GRIMOIRE_WEBCAM", "autovideosrc", "camera")?;
    let decoder = make("decodebin")?;
    let pipeline = gst::Pipeline::new();
    let sink = AppSink::builder().caps(&raw_video()).build();
    pipeline.add_many([&source, &decoder, sink.upcast_ref()]).map_err(failure)?;
    join(&source, &decoder);
    join(&decoder, sink.upcast_ref());
    PipelineReader::start(pipeline.upcast(), sink, PipelineSource::Device, "picture")
}

fn pipeline(description: &str) -> Result<PipelineReader> {
    let pipeline = launch(description)?;
    let sink = pipeline
        .downcast_ref::<gst::Bin>()
        .and_then(|bin| bin.by_name("appsink")?.downcast::<AppSink>().ok());
    let sink = sink.ok_or_else(|| {
        Error::new(code::INVALID_MEDIA_PIPELINE, "the pipeline has no appsink named `appsink`")
            .note("end it with `! appsink name=appsink`")
    })?;
    PipelineReader::start(pipeline, sink, PipelineSource::Custom(description.into()), "picture")
}

/// Opens a file's sound, resampled to `rate`, or at its own rate if that is `None`.
fn audio(location: &MediaLocation, rate: Option<u32>) -> Result<PipelineReader> {
    let decoder = make("uridecodebin")?;
    decoder.set_property("caps", gst::Caps::new_empty_simple("audio/x-raw"));
    decoder.set_property("expose-all-streams", false);
    set_location(&decoder, location)?;
    sound_reader(&decoder, PipelineSource::Stored(location.clone()), rate)
}

fn sound_reader(source: &gst::Element, kind: PipelineSource, rate: Option<u32>) -> Result<PipelineReader> {
    let caps = float_samples()
        .field("channels", gst::IntRange::new(1, 64))
        .field_if_some("rate", rate.map(|rate| rate as i32))
        .build();
    let pipeline = gst::Pipeline::new();
    let sink = AppSink::builder().caps(&caps).build();
    let chain = [&make("audioconvert")?, &make("audioresample")?, sink.upcast_ref()];
    let added = pipeline.add(source).and_then(|()| pipeline.add_many(chain));
    added.and_then(|()| gst::Element::link_many(chain)).map_err(failure)?;
    join(source, chain[0]);
    PipelineReader::start(pipeline.upcast(), sink, kind, "sound")
}

/// Links two elements now, or whenever `from` gets a pad. A failure is reported later, on the bus.
fn join(from: &gst::Element, to: &gst::Element) {
    if from.link(to).is_err() {
        let to = to.downgrade();
        from.connect_pad_added(move |_, pad| {
            _ = to.upgrade().and_then(|to| to.static_pad("sink")).map(|sink| pad.link(&sink));
        });
    }
}

/// Runs `work` on another thread while the main thread, which must be the caller, runs macOS's event loop for devices.
#[cfg(target_os = "macos")]
pub fn beside_main_loop<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    // GStreamer's thread has a small stack, and no panic may unwind into it.
    let on_own_thread = || std::thread::scope(|scope| scope.spawn(work).join());
    gst::macos_main(on_own_thread).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Runs `work`. Only macOS needs an event loop beside it.
#[cfg(not(target_os = "macos"))]
pub fn beside_main_loop<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    work()
}
