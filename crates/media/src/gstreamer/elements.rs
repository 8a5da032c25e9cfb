//! Initialises GStreamer, creates elements and pipelines, and describes their errors.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Once;

use gstreamer::prelude::*;
use gstreamer::{self as gst, glib};

use super::catalogue::advice;
use crate::decode::MediaLocation;
use crate::{Error, Result, code};

/// Initialises GStreamer alone, whatever plugins it has.
pub fn start_library() -> Result<()> {
    gst::init().map_err(|error| Error::new(code::NO_GSTREAMER, format!("GStreamer does not start: {error}")))
}

/// Initialises GStreamer, checks for its base plugins, and registers our own elements.
pub fn initialise() -> Result<()> {
    start_library()?;
    // Every pipeline ends or starts in this plugin, and the bindings panic without it.
    gst::ElementFactory::find("appsink").map(drop).ok_or_else(|| missing("appsink"))?;
    static ADJUSTED: Once = Once::new();
    ADJUSTED.call_once(adjust_registry);
    Ok(())
}

fn adjust_registry() {
    _ = super::hap::register();
    _ = super::dnxhr::register();
    // GStreamer tries OpenAL when there is no sound device, and OpenAL then prints ALSA's complaints and its own.
    for factory in ["openalsink", "openalsrc"].into_iter().filter_map(gst::ElementFactory::find) {
        factory.set_rank(gst::Rank::NONE);
    }
}

/// The pad templates for one of our elements, with one sink pad and one source pad.
pub fn pad_templates(taken: &gst::Caps, given: &gst::Caps) -> [gst::PadTemplate; 2] {
    [("sink", gst::PadDirection::Sink, taken), ("src", gst::PadDirection::Src, given)].map(
        |(name, direction, caps)| {
            gst::PadTemplate::new(name, direction, gst::PadPresence::Always, caps).expect("it is valid")
        },
    )
}

/// Silences GLib's log, unless a debug variable is set.
///
/// Plugins log complaints that a user can do nothing about. Anything important also arrives as an error on the bus.
pub fn silence_libraries() {
    if ["GST_DEBUG", "G_DEBUG", "G_MESSAGES_DEBUG"].iter().all(|name| std::env::var_os(name).is_none()) {
        glib::log_set_default_handler(|_, _, _| {});
    }
}

fn missing(element: &str) -> Error {
    Error::new(code::MISSING_PLUGIN, format!("GStreamer has no element `{element}`")).note(advice(element))
}

pub fn make(element: &str) -> Result<gst::Element> {
    initialise()?;
    gst::ElementFactory::make(element).build().map_err(|_| missing(element))
}

fn parse<T>(parser: impl FnOnce(&mut gst::ParseContext) -> Result<T, glib::Error>) -> Result<T> {
    initialise()?;
    let mut context = gst::ParseContext::new();
    parser(&mut context).map_err(|error| match context.missing_elements().first() {
        Some(element) => missing(element),
        None => Error::new(code::INVALID_MEDIA_PIPELINE, format!("the pipeline does not parse: {error}")),
    })
}

/// Builds a pipeline from a gst-launch description.
pub fn launch(description: &str) -> Result<gst::Element> {
    if description.contains('\0') {
        return Err(Error::new(
            code::INVALID_MEDIA_PIPELINE,
            "the pipeline does not parse: it holds a null character",
        ));
    }
    parse(|context| gst::parse::launch_full(description, Some(context), gst::ParseFlags::FATAL_ERRORS))
}

/// Builds the bin that an environment variable describes. `None` if the variable is unset or blank.
pub fn from_environment(variable: &str) -> Option<Result<gst::Element>> {
    let description = std::env::var(variable).ok().filter(|text| !text.trim().is_empty())?;
    let flags = gst::ParseFlags::FATAL_ERRORS;
    let bin =
        parse(|context| gst::parse::bin_from_description_full(&description, true, Some(context), flags));
    Some(bin.map_err(|cause| cause.note(format!("this comes from {variable}"))))
}

/// The default device, unless an environment variable describes another source.
pub fn device(variable: &str, automatic: &str, noun: &str) -> Result<gst::Element> {
    from_environment(variable).unwrap_or_else(|| {
        let source = make(automatic)?;
        // If an automatic source finds no device, it silently plays a test signal from a fake child.
        let is_fake = |child: &glib::Object| child.property::<String>("name").contains("fake");
        let first_child = || source.dynamic_cast_ref::<gst::ChildProxy>()?.child_by_index(0);
        let is_open = source.set_state(gst::State::Ready).is_ok();
        if !is_open || first_child().is_some_and(|child| is_fake(&child)) {
            _ = source.set_state(gst::State::Null);
            let error =
                Error::new(code::NO_CAPTURE_DEVICE, format!("there is no {noun}, or it cannot be opened"));
            return Err(error.note(format!("{variable} can name another source, as in gst-launch")));
        }
        Ok(source)
    })
}

pub fn float_samples() -> gst::caps::Builder<gst::caps::NoFeature> {
    gst::Caps::builder("audio/x-raw")
        .field("format", if cfg!(target_endian = "little") { "F32LE" } else { "F32BE" })
        .field("layout", "interleaved")
}

pub fn stereo(rate: u32) -> gst::Caps {
    float_samples().field("channels", 2).field("rate", rate as i32).build()
}

/// Fails for a truncated WAV or AVI file. GStreamer derives their length from the file's size, and would never notice.
fn require_whole(path: &Path) -> Result<()> {
    /// Programs that write to a pipe declare this size or more, since they cannot know the true size.
    const UNKNOWN_BYTES: u32 = 0x7fff_0000;
    let mut file = File::open(path).map_err(Error::unreadable)?;
    let mut head = [[0; 4]; 2];
    let is_riff = file.read_exact(head.as_flattened_mut()).is_ok() && head[0] == *b"RIFF";
    let stated = u32::from_le_bytes(head[1]);
    let length = file.metadata().map_err(Error::unreadable)?.len();
    if is_riff && stated < UNKNOWN_BYTES && length < u64::from(stated) * 9 / 10 {
        return Err(Error::damaged(format!("it is cut off: it has {length} of its {} bytes", stated + 8)));
    }
    Ok(())
}

/// Turns off direct rendering, with which libav's decoders crash on a pixel format that GStreamer has no name for.
pub fn disable_direct_rendering(element: &gst::Element) {
    let is_of_libav = element.factory().is_some_and(|factory| factory.name().starts_with("avdec_"));
    if is_of_libav && element.find_property("direct-rendering").is_some() {
        element.set_property("direct-rendering", false);
    }
}

/// Sets a player's URI, and installs our workarounds for the elements that it will create.
///
/// The URI is set as a property, so that no character in it can be parsed as pipeline syntax.
pub fn set_location(player: &gst::Element, location: &MediaLocation) -> Result<()> {
    let file = match location {
        MediaLocation::Uri(uri) if uri.contains('\0') => {
            return Err(Error::new(code::INVALID_MEDIA_PIPELINE, "its address holds a null character"));
        }
        MediaLocation::Uri(uri) => {
            player.set_property("uri", uri);
            return Ok(());
        }
        MediaLocation::File(file) => require_whole(&file.path)
            .and_then(|()| std::path::absolute(&file.path).map_err(Error::unreadable))
            .map_err(|error| error.prefixed(&format!("cannot read `{}`: ", file.path.display())))?,
    };
    player.set_property("uri", glib::filename_to_uri(file, None).map_err(failure)?);
    player.connect("deep-element-added", false, |arguments| {
        let element = arguments[2].get::<gst::Element>().ok()?;
        let factory = element.factory()?;
        if factory.name() == "qtdemux" {
            super::movie_length::hide_from(&element);
            super::first_frame::drop_if_cut(&element);
        }
        if factory.name() == "matroskademux" {
            super::last_frame::keep_after_seek(&element);
        }
        disable_direct_rendering(&element);
        // A local file must not lead to the network, as a playlist, an SDP file or an editor's project could.
        if ["Adaptive", "Editing"].iter().any(|class| factory.klass().contains(class))
            || factory.name() == "sdpdemux"
        {
            let starve = gst::PadProbeType::DATA_DOWNSTREAM;
            element.static_pad("sink").map(|pad| pad.add_probe(starve, |_, _| gst::PadProbeReturn::Drop));
            let player = arguments[0].get::<gst::Element>().ok()?;
            gst::element_error!(
                player,
                gst::LibraryError::Settings,
                ("it is a playlist, which plays only from an address such as `file:///music/list.m3u8`")
            );
        }
        None
    });
    Ok(())
}

/// The error for a failed call into GStreamer.
pub fn failure(error: impl ToString) -> Error {
    Error::new(code::MEDIA_PIPELINE_FAILED, error.to_string())
}

/// The error for a message on a pipeline's bus.
pub fn describe_error(message: &gst::message::Error) -> Error {
    let error = message.error();
    if error.matches(gst::StreamError::TypeNotFound) || error.matches(gst::StreamError::WrongType) {
        return Error::damaged("it is empty, damaged, or not a kind of media that GStreamer knows");
    }
    let code = if error.matches(gst::ResourceError::NotFound) || error.matches(gst::ResourceError::OpenRead) {
        code::UNREADABLE_FILE
    } else if error.matches(gst::StreamError::Demux) || error.matches(gst::StreamError::Decode) {
        code::DAMAGED_FILE
    } else {
        code::MEDIA_PIPELINE_FAILED
    };
    let words = error.message().trim_end_matches('.');
    // The first line of the detail is a location in GStreamer's source. The second often has the real cause.
    let detail = message.debug().and_then(|detail| Some(detail.lines().nth(1)?.trim().to_owned()));
    match detail.filter(|detail| !detail.is_empty() && detail != words) {
        Some(detail) if detail.contains("not-negotiated") => {
            Error::new(code::MEDIA_PIPELINE_FAILED, "two elements of the pipeline cannot agree on a format")
        }
        Some(detail) => Error::new(code, words).note(format!("GStreamer adds: {detail}")),
        None => Error::new(code, words),
    }
}

/// Runs `change` as a probe of this kind on each video pad that a demuxer adds.
pub fn probe_video_pads(
    demuxer: &gst::Element,
    kind: gst::PadProbeType,
    change: fn(&gst::Pad, &mut gst::PadProbeInfo),
) {
    demuxer.connect_pad_added(move |_, pad| {
        if pad.name().starts_with("video") {
            pad.add_probe(kind, move |pad, probed| {
                change(pad, probed);
                gst::PadProbeReturn::Ok
            });
        }
    });
}
