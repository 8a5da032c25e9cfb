//! A running pipeline, from whose appsink samples are pulled at our pace and not at its clock's.

use std::time::{Duration, Instant};

use gstreamer::prelude::*;
use gstreamer::{self as gst, ClockTime, MessageView};
use gstreamer_app::AppSink;

use super::catalogue::missing_decoder;
use super::colours::{Codes, Source, Tags};
use super::frame::StatedFields;
use super::upright::Turn;
use super::{describe_error, headers};
use crate::decode::Location;
use crate::decode::stream::Played;
use crate::decode::unread::other_kind_of_file;

pub const TIMEOUT: Duration = Duration::from_secs(6);
const CONVERSION: &str = "ffmpeg can convert it: \
    `ffmpeg -i FILE -vf scale=out_color_matrix=bt709 -colorspace bt709 -c:v prores_ks out.mov`";

pub enum Origin {
    Stored(Location),
    Device,
    /// The user's own pipeline.
    Described(String),
}

pub struct Flow {
    pipeline: gst::Element,
    sink: AppSink,
    pub origin: Origin,
    /// What it should give: "picture" or "sound".
    noun: &'static str,
    /// Its source runs by itself, as a camera does.
    pub is_live: bool,
    has_flowed: bool,
    has_ended: bool,
    missing_plugin: Option<MissingPlugin>,
}

struct MissingPlugin {
    /// In words, such as "H.265 decoder".
    name: String,
    /// The media type that it would take, such as `video/x-h265`.
    media_type: Option<String>,
}

impl MissingPlugin {
    fn of(message: &gst::StructureRef) -> Option<Self> {
        let caps = message.get::<gst::Caps>("detail").ok();
        let media_type = caps.and_then(|caps| Some(caps.structure(0)?.name().to_string()));
        Some(Self { name: message.get("name").ok()?, media_type })
    }
}

impl Flow {
    pub fn start(pipeline: gst::Element, sink: AppSink, origin: Origin, noun: &'static str) -> Played<Self> {
        sink.set_sync(false);
        sink.set_property("max-buffers", 2u32);
        sink.set_property("drop", false);
        sink.set_property("enable-last-sample", false);
        let mut flow = Self {
            pipeline,
            sink,
            origin,
            noun,
            is_live: false,
            has_flowed: false,
            has_ended: false,
            missing_plugin: None,
        };
        flow.play()?;
        Ok(flow)
    }

    fn play(&mut self) -> Played<()> {
        let paused = self.pipeline.set_state(gst::State::Paused);
        self.is_live = paused == Ok(gst::StateChangeSuccess::NoPreroll);
        if paused.and_then(|_| self.pipeline.set_state(gst::State::Playing)).is_err() {
            self.read_messages(ClockTime::from_mseconds(200))?;
            return Err("its pipeline does not start".into());
        }
        Ok(())
    }

    /// Old samples give way to new ones, instead of holding the source up.
    pub fn keep_only_newest(&self, count: u32) {
        self.sink.set_property("max-buffers", count);
        self.sink.set_property("drop", true);
    }

    fn read_messages(&mut self, wait: ClockTime) -> Played<()> {
        let Some(bus) = self.pipeline.bus() else { return Ok(()) };
        for message in bus.timed_pop(wait).into_iter().chain(bus.iter()) {
            match message.view() {
                MessageView::Eos(_) => self.has_ended = true,
                MessageView::Element(_) if message.has_name("missing-plugin") => {
                    self.missing_plugin = message.structure().and_then(MissingPlugin::of);
                }
                MessageView::Error(error) => {
                    let lacks_plugin = error.error().matches(gst::CoreError::MissingPlugin)
                        || error.error().matches(gst::StreamError::CodecNotFound);
                    let is_stored = matches!(self.origin, Origin::Stored(_));
                    let mentions =
                        |word| is_stored && error.debug().is_some_and(|detail| detail.contains(word));
                    let is_unknown = error.error().matches(gst::StreamError::TypeNotFound)
                        || error.error().matches(gst::StreamError::WrongType);
                    return Err(if is_unknown && let Some(cause) = self.other_kind() {
                        cause
                    } else if lacks_plugin || mentions("not-linked") {
                        self.nothing_came()
                    } else if mentions("not-negotiated") {
                        format!("GStreamer cannot decode this kind of {}\n{CONVERSION}", self.noun)
                    } else if error.error().matches(gst::StreamError::Demux) {
                        self.suspect_the_file(describe_error(error))
                    } else {
                        describe_error(error)
                    });
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// What the file is, if it is plainly no clip or sound.
    fn other_kind(&self) -> Option<String> {
        let Origin::Stored(Location::File(file)) = &self.origin else { return None };
        other_kind_of_file(&file.path, "a clip or a sound")
    }

    pub fn nothing_came(&self) -> String {
        let Some(MissingPlugin { name, media_type }) = &self.missing_plugin else {
            if self.location().is_some() && self.has_video_decoder() {
                return format!(
                    "GStreamer cannot decode this kind of {}, or it is damaged\n{CONVERSION}",
                    self.noun
                );
            }
            return format!("it holds no {}", self.noun);
        };
        if name.starts_with("text/") {
            return "it is text, not media".into();
        }
        if ["unknown", "fourcc"].iter().any(|word| name.contains(word)) {
            return format!("GStreamer does not know its codec\n{CONVERSION}");
        }
        let advice = media_type.as_deref().and_then(missing_decoder).unwrap_or_else(|| {
            "most are in `gstreamer1.0-libav` or `gstreamer1.0-plugins-good`, `-bad` or `-ugly`".into()
        });
        format!("GStreamer lacks a plugin: {name}\n{advice}")
    }

    pub fn lacks_plugin(&self) -> bool {
        self.missing_plugin.is_some()
    }

    /// Nothing has come, and not for lack of a decoder or through its fault.
    pub fn lacks_stream(&self) -> bool {
        !self.has_flowed && self.missing_plugin.is_none() && !self.has_video_decoder()
    }

    pub fn try_pull(&mut self) -> Played<Option<gst::Sample>> {
        self.pull_within(ClockTime::ZERO)
    }

    fn pull_within(&mut self, wait: ClockTime) -> Played<Option<gst::Sample>> {
        let sample = self.sink.try_pull_sample(wait);
        self.has_flowed |= sample.is_some();
        // A sink that has not started answers at once, so then the bus is what to wait on.
        self.read_messages(if self.has_flowed { ClockTime::ZERO } else { wait })?;
        Ok(sample)
    }

    /// `None` is the end.
    pub fn pull(&mut self) -> Played<Option<gst::Sample>> {
        let deadline = Instant::now() + TIMEOUT;
        while Instant::now() < deadline {
            let was_over = self.has_ended || self.has_flowed && self.sink.is_eos();
            let sample = self.pull_within(ClockTime::from_mseconds(if was_over { 0 } else { 5 }))?;
            if sample.is_some() || was_over {
                return Ok(sample);
            }
        }
        // Now and then decodebin drops the error of an element that fails at once, which leaves only silence.
        if self.missing_plugin.is_some() && !self.has_flowed {
            return Err(self.nothing_came());
        }
        let silence = format!("no {} came from it in {} seconds", self.noun, TIMEOUT.as_secs());
        let is_file = matches!(self.origin, Origin::Stored(Location::File(_)));
        let advice = if is_file { format!("\nif it plays elsewhere, {CONVERSION}") } else { String::new() };
        Err(self.suspect_the_file(silence) + &advice)
    }

    fn suspect_the_file(&self, cause: String) -> String {
        let is_file = matches!(self.origin, Origin::Stored(Location::File(_)));
        if is_file { cause + "\nthe file may be cut off or damaged" } else { cause }
    }

    pub fn duration(&self) -> Option<f64> {
        self.pipeline
            .query_duration::<ClockTime>()
            .map(ClockTime::seconds_f64)
            .filter(|&seconds| seconds > 0.0)
    }

    /// Returns whether the pipeline could.
    pub fn seek(&mut self, seconds: f64, flags: gst::SeekFlags) -> bool {
        let mut query = gst::query::Seeking::new(gst::Format::Time);
        let Ok(time) = ClockTime::try_from_seconds_f64(seconds.clamp(0.0, 1e9)) else { return false };
        let has_moved = !self.is_live
            && self.pipeline.query(&mut query)
            && query.result().0
            && self.pipeline.seek_simple(gst::SeekFlags::FLUSH | flags, time).is_ok();
        if has_moved {
            self.forget_the_end();
        }
        has_moved
    }

    /// Starts again from nothing, which gives the same samples as the first time, as a seek need not.
    pub fn restart(&mut self) -> Played<()> {
        // Not every element can be run a second time.
        if let Origin::Described(description) = &self.origin {
            _ = self.pipeline.set_state(gst::State::Null);
            return super::pipeline(description).map(|flow| *self = flow);
        }
        _ = self.pipeline.set_state(gst::State::Ready);
        self.forget_the_end();
        self.has_flowed = false;
        self.play()
    }

    fn forget_the_end(&mut self) {
        _ = self.read_messages(ClockTime::ZERO);
        self.has_ended = false;
    }

    /// A file that stops well short of the length that it states has been cut off.
    pub fn require_length(&self, seconds: f64) -> Played<()> {
        match self.duration().filter(|_| matches!(self.origin, Origin::Stored(_))) {
            Some(stated) if seconds < 0.9 * stated - 0.1 => Err(format!(
                "it is cut off or damaged: it ends after {seconds:.1} of its {stated:.1} seconds"
            )),
            _ => Ok(()),
        }
    }

    fn elements(&self) -> impl Iterator<Item = gst::Element> {
        self.pipeline.downcast_ref::<gst::Bin>().into_iter().flat_map(|bin| bin.iterate_recurse()).flatten()
    }

    fn has_element(&self, is_wanted: impl Fn(&gst::ElementFactory) -> bool) -> bool {
        self.elements().filter_map(|element| element.factory()).any(|factory| is_wanted(&factory))
    }

    /// `openjpegdec` gives deep frames with no alpha an alpha of 255 in 65,535, which is nearly transparent.
    fn is_opaque_jpeg_2000(&self) -> bool {
        self.elements()
            .filter(|element| element.factory().is_some_and(|factory| factory.name() == "openjpegdec"))
            .filter_map(|decoder| {
                decoder.static_pad("sink")?.current_caps()?.structure(0)?.get::<String>("sampling").ok()
            })
            .any(|sampling| {
                !["RGBA", "BGRA", "YCbCrA"].iter().any(|with_alpha| sampling.starts_with(with_alpha))
            })
    }

    fn has_video_decoder(&self) -> bool {
        self.has_element(|factory| factory.klass().contains("Decoder/Video"))
    }

    fn source(&self) -> Source {
        let says_little =
            |factory: &gst::ElementFactory| ["y4mdec", "vp9parse"].contains(&factory.name().as_str());
        match self.origin {
            Origin::Stored(_) if self.has_video_decoder() && !self.has_element(says_little) => Source::Clip,
            Origin::Stored(_) => Source::BareClip,
            Origin::Device | Origin::Described(_) => Source::Pipeline,
        }
    }

    pub fn location(&self) -> Option<&Location> {
        if let Origin::Stored(location) = &self.origin { Some(location) } else { None }
    }

    /// To be asked once a frame has come.
    pub fn tags(&self) -> Tags {
        Tags {
            in_header: self.location().and_then(headers::colour).unwrap_or(Codes::UNSTATED),
            source: self.source(),
            is_opaque: self.is_opaque_jpeg_2000(),
        }
    }

    /// `None` unless the file's header says that it is interlaced. To be asked once a frame has come.
    pub fn stated_fields(&self) -> Option<StatedFields> {
        let order = headers::field_order(self.location()?)?;
        Some(StatedFields { order, is_of_every_frame: self.source() == Source::BareClip })
    }

    /// How a file's frames are turned upright, by its tag `image-orientation`.
    pub fn turn(&self) -> Turn {
        let Some(pad) = self.location().and_then(|_| self.sink.static_pad("sink")) else {
            return Turn::default();
        };
        (0..)
            .map_while(|index| pad.sticky_event::<gst::event::Tag>(index))
            .find_map(|event| Some(Turn::of(event.tag().get::<gst::tags::ImageOrientation>()?.get())))
            .unwrap_or_default()
    }
}

/// When a sample starts, on the timeline that all tracks of its file share.
pub fn stream_time(sample: &gst::Sample) -> Option<f64> {
    let segment = sample.segment()?.downcast_ref::<ClockTime>()?;
    let time = sample.buffer()?.pts()?.max(segment.start()?);
    Some(segment.to_stream_time(time)?.seconds_f64())
}

impl Drop for Flow {
    fn drop(&mut self) {
        _ = self.pipeline.set_state(gst::State::Null);
    }
}
