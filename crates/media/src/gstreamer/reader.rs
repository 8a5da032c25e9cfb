//! Pulls samples from a running pipeline's appsink at our own pace, ignoring the pipeline's clock.

use std::time::{Duration, Instant};

use gstreamer::prelude::*;
use gstreamer::{self as gst, ClockTime, MessageView};
use gstreamer_app::AppSink;

use super::catalogue::missing_decoder;
use super::colours::{Codes, SourceKind, Tags};
use super::frame::StatedFields;
use super::orientation::Orientation;
use super::{describe_error, headers};
use crate::decode::MediaLocation;
use crate::decode::identify::other_kind_of_file;
use crate::{Error, Result, code};

pub const TIMEOUT: Duration = Duration::from_secs(6);
const CONVERSION: &str = "ffmpeg can convert it: \
    `ffmpeg -i FILE -vf scale=out_color_matrix=bt709 -colorspace bt709 -c:v prores_ks out.mov`";

pub enum PipelineSource {
    /// A file or an address.
    Stored(MediaLocation),
    Device,
    /// The user's own pipeline.
    Custom(String),
}

pub struct PipelineReader {
    pipeline: gst::Element,
    sink: AppSink,
    pub source: PipelineSource,
    /// What the pipeline should give, for messages: "picture" or "sound".
    noun: &'static str,
    /// Whether the source runs in real time, as a camera does.
    pub is_live: bool,
    has_samples: bool,
    has_ended: bool,
    missing_plugin: Option<MissingPlugin>,
}

struct MissingPlugin {
    /// A description, such as "H.265 decoder".
    name: String,
    /// The media type that the plugin would decode, such as `video/x-h265`.
    media_type: Option<String>,
}

impl MissingPlugin {
    fn of(message: &gst::StructureRef) -> Option<Self> {
        let caps = message.get::<gst::Caps>("detail").ok();
        let media_type = caps.and_then(|caps| Some(caps.structure(0)?.name().to_string()));
        Some(Self { name: message.get("name").ok()?, media_type })
    }
}

impl PipelineReader {
    pub fn start(
        pipeline: gst::Element,
        sink: AppSink,
        source: PipelineSource,
        noun: &'static str,
    ) -> Result<Self> {
        sink.set_sync(false);
        sink.set_property("max-buffers", 2u32);
        sink.set_property("drop", false);
        sink.set_property("enable-last-sample", false);
        let mut reader = Self {
            pipeline,
            sink,
            source,
            noun,
            is_live: false,
            has_samples: false,
            has_ended: false,
            missing_plugin: None,
        };
        reader.play()?;
        Ok(reader)
    }

    fn play(&mut self) -> Result<()> {
        let paused = self.pipeline.set_state(gst::State::Paused);
        self.is_live = paused == Ok(gst::StateChangeSuccess::NoPreroll);
        if paused.and_then(|_| self.pipeline.set_state(gst::State::Playing)).is_err() {
            self.read_messages(ClockTime::from_mseconds(200))?;
            return Err(Error::new(code::MEDIA_PIPELINE_FAILED, "its pipeline does not start"));
        }
        Ok(())
    }

    /// Makes the sink drop old samples instead of blocking the source.
    pub fn keep_only_newest(&self, count: u32) {
        self.sink.set_property("max-buffers", count);
        self.sink.set_property("drop", true);
    }

    fn read_messages(&mut self, wait: ClockTime) -> Result<()> {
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
                    let is_stored = matches!(self.source, PipelineSource::Stored(_));
                    let mentions =
                        |word| is_stored && error.debug().is_some_and(|detail| detail.contains(word));
                    let is_unknown = error.error().matches(gst::StreamError::TypeNotFound)
                        || error.error().matches(gst::StreamError::WrongType);
                    return Err(if is_unknown && let Some(cause) = self.other_kind() {
                        cause
                    } else if lacks_plugin || mentions("not-linked") {
                        self.no_samples_error()
                    } else if mentions("not-negotiated") {
                        Error::unsupported(format!("GStreamer cannot decode this kind of {}", self.noun))
                            .note(CONVERSION)
                    } else if error.error().matches(gst::StreamError::Demux) {
                        self.with_damage_note(describe_error(error))
                    } else {
                        describe_error(error)
                    });
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Says what the file is, if it is clearly not a clip or a sound.
    fn other_kind(&self) -> Option<Error> {
        let PipelineSource::Stored(MediaLocation::File(file)) = &self.source else { return None };
        other_kind_of_file(&file.path, "a clip or a sound")
    }

    /// The error for a pipeline that gave no samples.
    pub fn no_samples_error(&self) -> Error {
        let Some(MissingPlugin { name, media_type }) = &self.missing_plugin else {
            if self.location().is_some() && self.has_video_decoder() {
                return Error::unsupported(format!(
                    "GStreamer cannot decode this kind of {}, or it is damaged",
                    self.noun
                ))
                .note(CONVERSION);
            }
            return Error::new(code::MISSING_CONTENT, format!("it holds no {}", self.noun));
        };
        if name.starts_with("text/") {
            return Error::unsupported("it is text, not media");
        }
        if ["unknown", "fourcc"].iter().any(|word| name.contains(word)) {
            return Error::unsupported("GStreamer does not know its codec").note(CONVERSION);
        }
        let advice = media_type.as_deref().and_then(missing_decoder).unwrap_or_else(|| {
            "most are in `gstreamer1.0-libav` or `gstreamer1.0-plugins-good`, `-bad` or `-ugly`".into()
        });
        Error::new(code::MISSING_PLUGIN, format!("GStreamer lacks a plugin: {name}")).note(advice)
    }

    pub fn lacks_plugin(&self) -> bool {
        self.missing_plugin.is_some()
    }

    /// Whether the file seems to have no stream of the wanted kind: no sample has come, and no decoder is missing or at
    /// work.
    pub fn lacks_stream(&self) -> bool {
        !self.has_samples && self.missing_plugin.is_none() && !self.has_video_decoder()
    }

    pub fn try_pull(&mut self) -> Result<Option<gst::Sample>> {
        self.pull_within(ClockTime::ZERO)
    }

    fn pull_within(&mut self, wait: ClockTime) -> Result<Option<gst::Sample>> {
        let sample = self.sink.try_pull_sample(wait);
        self.has_samples |= sample.is_some();
        // A sink that has not started returns at once, so wait on the bus instead.
        self.read_messages(if self.has_samples { ClockTime::ZERO } else { wait })?;
        Ok(sample)
    }

    /// Waits for the next sample. `None` at the end of the stream.
    pub fn pull(&mut self) -> Result<Option<gst::Sample>> {
        let deadline = Instant::now() + TIMEOUT;
        while Instant::now() < deadline {
            let was_over = self.has_ended || self.has_samples && self.sink.is_eos();
            let sample = self.pull_within(ClockTime::from_mseconds(if was_over { 0 } else { 5 }))?;
            if sample.is_some() || was_over {
                return Ok(sample);
            }
        }
        // decodebin sometimes drops the error of an element that fails at once, so that the pipeline only times out.
        if self.missing_plugin.is_some() && !self.has_samples {
            return Err(self.no_samples_error());
        }
        let silence = Error::new(
            code::MEDIA_PIPELINE_FAILED,
            format!("no {} came from it in {} seconds", self.noun, TIMEOUT.as_secs()),
        );
        let error = self.with_damage_note(silence);
        Err(if self.is_file() { error.note(format!("if it plays elsewhere, {CONVERSION}")) } else { error })
    }

    fn is_file(&self) -> bool {
        matches!(self.source, PipelineSource::Stored(MediaLocation::File(_)))
    }

    fn with_damage_note(&self, error: Error) -> Error {
        if self.is_file() { error.note("the file may be cut off or damaged") } else { error }
    }

    pub fn duration(&self) -> Option<f64> {
        self.pipeline
            .query_duration::<ClockTime>()
            .map(ClockTime::seconds_f64)
            .filter(|&seconds| seconds > 0.0)
    }

    /// Returns whether the seek succeeded.
    pub fn seek(&mut self, seconds: f64, flags: gst::SeekFlags) -> bool {
        let mut query = gst::query::Seeking::new(gst::Format::Time);
        let Ok(time) = ClockTime::try_from_seconds_f64(seconds.clamp(0.0, 1e9)) else { return false };
        let has_moved = !self.is_live
            && self.pipeline.query(&mut query)
            && query.result().0
            && self.pipeline.seek_simple(gst::SeekFlags::FLUSH | flags, time).is_ok();
        if has_moved {
            self.clear_end();
        }
        has_moved
    }

    /// Restarts the pipeline. Unlike a seek to 0, this gives exactly the samples of the first run.
    pub fn restart(&mut self) -> Result<()> {
        // Not every element can be run a second time.
        if let PipelineSource::Custom(description) = &self.source {
            _ = self.pipeline.set_state(gst::State::Null);
            return super::pipeline(description).map(|reader| *self = reader);
        }
        _ = self.pipeline.set_state(gst::State::Ready);
        self.clear_end();
        self.has_samples = false;
        self.play()
    }

    fn clear_end(&mut self) {
        _ = self.read_messages(ClockTime::ZERO);
        self.has_ended = false;
    }

    /// Fails if a file ends after `seconds`, well short of its declared duration.
    pub fn require_length(&self, seconds: f64) -> Result<()> {
        match self.duration() {
            Some(stated) if self.location().is_some() && seconds < 0.9 * stated - 0.1 => Err(Error::damaged(
                format!("it is cut off or damaged: it ends after {seconds:.1} of its {stated:.1} seconds"),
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

    fn source_kind(&self) -> SourceKind {
        let says_little =
            |factory: &gst::ElementFactory| ["y4mdec", "vp9parse"].contains(&factory.name().as_str());
        match self.source {
            PipelineSource::Stored(_) if self.has_video_decoder() && !self.has_element(says_little) => {
                SourceKind::Clip
            }
            PipelineSource::Stored(_) => SourceKind::BareClip,
            PipelineSource::Device | PipelineSource::Custom(_) => SourceKind::Pipeline,
        }
    }

    pub fn location(&self) -> Option<&MediaLocation> {
        if let PipelineSource::Stored(location) = &self.source { Some(location) } else { None }
    }

    /// The frames' colour tags. Call this after the first frame has arrived.
    pub fn tags(&self) -> Tags {
        Tags {
            in_header: self.location().and_then(headers::colour).unwrap_or(Codes::UNSTATED),
            source: self.source_kind(),
            is_opaque: self.is_opaque_jpeg_2000(),
        }
    }

    /// The field order in the file's header. `None` unless the header says interlaced. Call this after the first frame
    /// has arrived.
    pub fn stated_fields(&self) -> Option<StatedFields> {
        let order = headers::field_order(self.location()?)?;
        Some(StatedFields { order, is_of_every_frame: self.source_kind() == SourceKind::BareClip })
    }

    /// The orientation of a file's frames, from its `image-orientation` tag.
    pub fn orientation(&self) -> Orientation {
        let Some(pad) = self.location().and_then(|_| self.sink.static_pad("sink")) else {
            return Orientation::default();
        };
        (0..)
            .map_while(|index| pad.sticky_event::<gst::event::Tag>(index))
            .find_map(|event| Some(Orientation::of(event.tag().get::<gst::tags::ImageOrientation>()?.get())))
            .unwrap_or_default()
    }
}

/// When a sample starts, on the timeline that all tracks of its file share.
pub fn stream_time(sample: &gst::Sample) -> Option<f64> {
    let segment = sample.segment()?.downcast_ref::<ClockTime>()?;
    let time = sample.buffer()?.pts()?.max(segment.start()?);
    Some(segment.to_stream_time(time)?.seconds_f64())
}

impl Drop for PipelineReader {
    fn drop(&mut self) {
        _ = self.pipeline.set_state(gst::State::Null);
    }
}
