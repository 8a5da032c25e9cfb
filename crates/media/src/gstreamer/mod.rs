//! Opens each kind of resource with GStreamer, which is initialised by the first of them.

mod allocation;
mod cadence;
mod catalogue;
mod clip;
mod colours;
mod convert;
mod deinterlace;
mod dnxhr;
mod downmix;
mod elements;
mod facts;
mod first_frame;
mod flow;
mod frame;
mod hap;
mod hap_frame;
mod harmless;
mod headers;
mod heif;
mod last_frame;
mod local_files;
mod movie_length;
mod speaker;
mod timing;
mod track;
mod upright;
mod video;

use gstreamer as gst;
use gstreamer::prelude::*;
use gstreamer_app::AppSink;

use crate::decode::audio::{SAMPLE_RATE, Sound, sample_at_rate};
use crate::decode::stream::{Played, Stream};
use crate::decode::{Location, Media, MediaSource};
use allocation::accept_any_layout;
use clip::Clip;
use elements::{device, float_samples, point_at};
use flow::{Flow, Origin};
use track::Track;
use video::Video;

pub use catalogue::{advice, installed};
pub use elements::{describe_error, launch, make, silence_libraries, stereo};
pub use facts::{clip_has_transparency, facts_of_clip, facts_of_sound};
pub use harmless::unlisted_elements;
pub use heif::decode_heif;
pub use local_files::{file_at, files_read_by};
pub use speaker::Speaker;

pub(super) fn picture(media: &Media, is_hurried: bool) -> Played<Box<dyn Stream>> {
    let flow = match &media.source {
        MediaSource::Video(location) => video(location)?,
        MediaSource::Webcam => webcam()?,
        MediaSource::Pipeline(description) => pipeline(description)?,
        MediaSource::Sequence(_)
        | MediaSource::Audio(_)
        | MediaSource::Microphone
        | MediaSource::Placeholder { .. } => {
            return Err("it is no picture that GStreamer plays".into());
        }
    };
    Ok(Box::new(Clip::new(Video::new(flow, is_hurried), media.colorspace, media.flip_v)))
}

pub fn microphone(is_hurried: bool) -> Played<Box<dyn Sound>> {
    let source = device("GRIMOIRE_MICROPHONE", "autoaudiosrc", "microphone")?;
    let flow = sound_flow(&source, Origin::Device, Some(SAMPLE_RATE))?;
    Ok(Box::new(Track::new(flow, SAMPLE_RATE, is_hurried)))
}

fn track(location: &Location, rate: u32, is_hurried: bool) -> Played<Track> {
    Ok(Track::new(audio(location, Some(rate))?, rate, is_hurried))
}

pub fn sound_file(location: &Location, rate: u32, is_hurried: bool) -> Played<Box<dyn Sound>> {
    Ok(Box::new(track(location, rate, is_hurried)?))
}

/// It starts and loops with the picture. `None` if there is no sound.
pub fn sound_of_clip(location: &Location, rate: u32, is_hurried: bool) -> Played<Option<Box<dyn Sound>>> {
    if stored_rate(location).is_none() {
        return Ok(None);
    }
    let (origin, seconds) = Video::new(video(location)?, is_hurried).find_timing();
    let mut track = track(location, rate, is_hurried)?;
    track.origin = origin;
    track.length = seconds.map(|seconds| sample_at_rate(seconds, rate).max(1) as u64);
    Ok(Some(Box::new(track)))
}

/// `None` if no sound comes from it.
pub fn stored_rate(location: &Location) -> Option<u32> {
    let sample = audio(location, None).ok()?.pull().ok()??;
    let rate: i32 = sample.caps()?.structure(0)?.get("rate").ok()?;
    rate.try_into().ok()
}

fn picture_reaches_the_end(location: &Location) -> bool {
    video(location).is_ok_and(|flow| Video::new(flow, false).reaches_the_end())
}

fn raw_video() -> gst::Caps {
    gst::Caps::new_empty_simple("video/x-raw")
}

fn video(location: &Location) -> Played<Flow> {
    let asks_for = |name| std::env::var_os(name).is_some_and(|value| value != "0" && !value.is_empty());
    // `playbin` itself turns into playbin3 if USE_PLAYBIN3 is set, and is otherwise what was once playbin2.
    let player =
        make(if asks_for("USE_PLAYBIN3") && !asks_for("USE_PLAYBIN2") { "playbin3" } else { "playbin" })?;
    let sink = AppSink::builder().caps(&raw_video()).build();
    accept_any_layout(&sink);
    player.set_property("video-sink", &sink);
    // Its converters would lose depth, alpha and range.
    player.set_property_from_str("flags", "video+native-video");
    // Otherwise it opens each sound device, to see what that takes.
    player.set_property("audio-sink", make("fakesink")?);
    point_at(&player, location)?;
    Flow::start(player, sink, Origin::Stored(location.clone()), "picture")
}

fn webcam() -> Played<Flow> {
    let source = device("GRIMOIRE_WEBCAM", "autovideosrc", "camera")?;
    let decoder = make("decodebin")?;
    let pipeline = gst::Pipeline::new();
    let sink = AppSink::builder().caps(&raw_video()).build();
    pipeline.add_many([&source, &decoder, sink.upcast_ref()]).map_err(|error| error.to_string())?;
    join(&source, &decoder);
    join(&decoder, sink.upcast_ref());
    Flow::start(pipeline.upcast(), sink, Origin::Device, "picture")
}

fn pipeline(description: &str) -> Played<Flow> {
    let pipeline = launch(description)?;
    let sink = pipeline
        .downcast_ref::<gst::Bin>()
        .and_then(|bin| bin.by_name("appsink")?.downcast::<AppSink>().ok());
    let sink =
        sink.ok_or("the pipeline has no appsink named `appsink`\nend it with `! appsink name=appsink`")?;
    Flow::start(pipeline, sink, Origin::Described(description.into()), "picture")
}

/// With no `rate`, it keeps its own.
fn audio(location: &Location, rate: Option<u32>) -> Played<Flow> {
    let decoder = make("uridecodebin")?;
    decoder.set_property("caps", gst::Caps::new_empty_simple("audio/x-raw"));
    decoder.set_property("expose-all-streams", false);
    point_at(&decoder, location)?;
    sound_flow(&decoder, Origin::Stored(location.clone()), rate)
}

fn sound_flow(source: &gst::Element, origin: Origin, rate: Option<u32>) -> Played<Flow> {
    let caps = float_samples()
        .field("channels", gst::IntRange::new(1, 64))
        .field_if_some("rate", rate.map(|rate| rate as i32))
        .build();
    let pipeline = gst::Pipeline::new();
    let sink = AppSink::builder().caps(&caps).build();
    let chain = [&make("audioconvert")?, &make("audioresample")?, sink.upcast_ref()];
    let added = pipeline.add(source).and_then(|()| pipeline.add_many(chain));
    added.and_then(|()| gst::Element::link_many(chain)).map_err(|error| error.to_string())?;
    join(source, chain[0]);
    Flow::start(pipeline.upcast(), sink, origin, "sound")
}

/// Links two elements now, or whenever the first gets a pad. If that fails, the flow reports it.
fn join(from: &gst::Element, to: &gst::Element) {
    if from.link(to).is_err() {
        let to = to.downgrade();
        from.connect_pad_added(move |_, pad| {
            _ = to.upgrade().and_then(|to| to.static_pad("sink")).map(|sink| pad.link(&sink));
        });
    }
}

/// Runs `work` while the main thread, which must be the caller, serves the system's devices.
#[cfg(target_os = "macos")]
pub fn beside_main_loop<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    // GStreamer's thread has a small stack, and no panic may unwind into it.
    let on_own_thread = || std::thread::scope(|scope| scope.spawn(work).join());
    gst::macos_main(on_own_thread).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

#[cfg(not(target_os = "macos"))]
pub fn beside_main_loop<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    work()
}
