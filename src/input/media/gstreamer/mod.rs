//! Opens each kind of resource with GStreamer, which is initialised by the first of them.

mod catalogue;
mod convert;
mod elements;
mod flow;
mod listener;
mod speaker;
mod track;
mod video;

use gstreamer::prelude::*;
use gstreamer::{self as gst};
use gstreamer_app::AppSink;

pub use catalogue::{advice, installed};
pub use elements::{describe_error, launch, make, stereo};
pub use speaker::Speaker;

use super::{Pace, Played, Sound, Stream, sample_at};
use crate::scene::{Location, Media, MediaSource};
use elements::{device, point_at};
use flow::{Flow, Origin};
use listener::Listener;
use track::Track;
use video::Video;

pub(super) fn open(media: &Media, pace: &Pace) -> Played<Box<dyn Stream>> {
    let playhead =
        pace.audience.as_ref().filter(|_| !media.is_muted).map(|audience| audience.playhead.clone());
    let flow = match &media.source {
        MediaSource::Audio(location) => {
            let track = Track::new(audio(location)?, pace.never_waits);
            return Ok(Box::new(Listener::new(media, track, playhead)));
        }
        MediaSource::Microphone => {
            let source = device("GRIMOIRE_MICROPHONE", "autoaudiosrc", "microphone")?;
            let track = Track::new(sound_flow(&source, Origin::Device)?, pace.never_waits);
            return Ok(Box::new(Listener::new(media, track, None)));
        }
        MediaSource::Video(location) => video(location)?,
        MediaSource::Webcam => webcam()?,
        MediaSource::Pipeline(description) => pipeline(description)?,
    };
    let mut video = Video::new(flow, media.flip_v, pace.never_waits);
    if let (MediaSource::Video(location), Some(playhead)) = (&media.source, playhead) {
        video.speaker = sound_of_video(location, true).map(|track| Speaker::new(Box::new(track), playhead));
    }
    Ok(Box::new(video))
}

/// What a resource adds to the sound of a movie.
pub fn soundtrack(media: &Media) -> Played<Option<Box<dyn Sound>>> {
    let track = match &media.source {
        _ if media.is_muted => None,
        MediaSource::Audio(location) => Some(Track::new(audio(location)?, false)),
        MediaSource::Video(location) => sound_of_video(location, false),
        _ => None,
    };
    Ok(track.map(|track| Box::new(track) as _))
}

/// It loops with the picture, whether it is shorter or longer than that.
fn sound_of_video(location: &Location, may_seek: bool) -> Option<Track> {
    let mut track = Track::new(audio(location).ok()?, may_seek);
    track.read(0, &mut [[0.0; 2]]).ok()?;
    if let Some(seconds) = Video::new(video(location).ok()?, false, false).find_length() {
        track.length = Some(sample_at(seconds).max(1) as u64);
    }
    Some(track)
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
    player.set_property("video-sink", &sink);
    player.set_property_from_str("flags", "video");
    // Phones record sideways and say so in a tag.
    if let Ok(turner) = make("videoflip") {
        turner.set_property_from_str("video-direction", "auto");
        player.set_property("video-filter", turner);
    }
    point_at(&player, location)?;
    Flow::start(player, sink, Origin::Stored(location.clone()), "picture")
}

fn webcam() -> Played<Flow> {
    let (source, decoder) = (device("GRIMOIRE_WEBCAM", "autovideosrc", "camera")?, make("decodebin")?);
    let (pipeline, sink) = (gst::Pipeline::new(), AppSink::builder().caps(&raw_video()).build());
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

fn audio(location: &Location) -> Played<Flow> {
    let decoder = make("uridecodebin")?;
    decoder.set_property("caps", gst::Caps::new_empty_simple("audio/x-raw"));
    decoder.set_property("expose-all-streams", false);
    point_at(&decoder, location)?;
    sound_flow(&decoder, Origin::Stored(location.clone()))
}

fn sound_flow(source: &gst::Element, origin: Origin) -> Played<Flow> {
    // Many mono files call their channel the left one, which GStreamer would play on that side alone.
    let mut caps = stereo();
    caps.make_mut().set("channels", gst::IntRange::new(1, 2));
    let (pipeline, sink) = (gst::Pipeline::new(), AppSink::builder().caps(&caps).build());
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
