//! Sends live frames into a GStreamer pipeline that the user has described.

use gstreamer::prelude::*;
use gstreamer::{self as gst, ClockTime, MessageType, MessageView};
use gstreamer_app::AppSrc;
use image::RgbaImage;

use super::elements::{describe_error, launch};
use crate::{Error, Result, code};

const SOURCE: &str = "grimoire_picture";
/// The name of a caps filter that keeps the first frame's size, since encoders and muxers cannot follow a change.
const FIRST_SIZE: &str = "grimoire_size";
/// The name of a caps filter that chooses the format for an encoder.
const FORMAT: &str = "grimoire_format";
/// The codecs of which most players and services take only 4:2:0. GStreamer would choose 4:4:4 for them, as nearest to RGB.
const DELIVERY_CODECS: [&str; 5] =
    ["video/x-h264", "video/x-h265", "video/x-vp8", "video/x-vp9", "video/x-av1"];
const WAITING_PICTURES: u64 = 2;
const TIME_TO_FINISH: ClockTime = ClockTime::from_seconds(3);

pub struct LivePipeline {
    pipeline: gst::Pipeline,
    source: AppSrc,
    rate: gst::Fraction,
    size: Option<[u32; 2]>,
}

impl LivePipeline {
    /// Builds the pipeline. No sink is opened before the first frame. Frames are repeated or dropped, so that the stream has
    /// `rate` frames a second however fast they come.
    pub fn new(description: &str, rate: f64) -> Result<Self> {
        let rest = description.trim().trim_start_matches('!');
        let whole = format!(
            "appsrc name={SOURCE} is-live=true do-timestamp=true format=time \
             ! videoscale ! capsfilter name={FIRST_SIZE} ! videoconvert ! capsfilter name={FORMAT} \
             ! videorate skip-to-first=true ! videoscale ! {rest}"
        );
        let not_a_pipeline = || Error::new(code::INVALID_MEDIA_PIPELINE, "it is no pipeline");
        let pipeline: gst::Pipeline = launch(&whole)?.downcast().map_err(|_| not_a_pipeline())?;
        let source = pipeline.by_name(SOURCE).and_downcast().ok_or_else(not_a_pipeline)?;
        if pipeline.iterate_sinks().into_iter().next().is_none() {
            return Err(Error::new(
                code::INVALID_MEDIA_PIPELINE,
                "it must end in a sink, such as `autovideosink` or `filesink location=show.mkv`",
            ));
        }
        let rate = gst::Fraction::approximate_f64(rate).unwrap_or(gst::Fraction::new(60, 1));
        Ok(Self { pipeline, source, rate, size: None })
    }

    /// Whether the pipeline writes files, which a restart would overwrite.
    pub fn writes_files(&self) -> bool {
        let mut factories =
            self.pipeline.iterate_recurse().into_iter().flatten().filter_map(|element| element.factory());
        factories.any(|factory| factory.klass().contains("File") || factory.name() == "splitmuxsink")
    }

    /// The 4:2:0 formats, if the pipeline encodes for delivery and has not asked for another format.
    fn delivery_formats(&self) -> Option<gst::Caps> {
        let delivers = |element: gst::Element| {
            let is_encoder = element.factory().is_some_and(|factory| factory.klass().contains("Encoder"));
            let encoded = element
                .src_pads()
                .first()
                .map(gst::Pad::pad_template_caps)
                .unwrap_or_else(gst::Caps::new_empty);
            is_encoder && encoded.iter().any(|kind| DELIVERY_CODECS.contains(&kind.name().as_str()))
        };
        let formats = gst::Caps::builder("video/x-raw")
            .field("format", gst::List::new(["I420", "NV12"]))
            .field("colorimetry", "bt709")
            .build();
        let wanted = self.pipeline.by_name(FORMAT)?.static_pad("src")?.peer_query_caps(None);
        let has_encoder = self.pipeline.iterate_recurse().into_iter().flatten().any(delivers);
        (has_encoder && wanted.can_intersect(&formats)).then_some(formats)
    }

    fn caps_of(&self, [width, height]: [u32; 2]) -> gst::Caps {
        gst::Caps::builder("video/x-raw")
            .field("format", "RGBx")
            .field("width", width as i32)
            .field("height", height as i32)
            .field("pixel-aspect-ratio", gst::Fraction::new(1, 1))
            .field("framerate", self.rate)
            .build()
    }

    fn start(&self, size: [u32; 2]) -> Result<()> {
        let formats = self.delivery_formats();
        // 4:2:0 needs even sides.
        let size = if formats.is_some() { size.map(|side| (side & !1).max(2)) } else { size };
        for (name, caps) in [(FIRST_SIZE, Some(self.caps_of(size))), (FORMAT, formats)] {
            if let Some((filter, caps)) = self.pipeline.by_name(name).zip(caps) {
                filter.set_property("caps", &caps);
            }
        }
        match self.pipeline.set_state(gst::State::Playing) {
            Ok(_) => Ok(()),
            Err(_) => self.check_bus().and(Err(Error::new(code::MEDIA_PIPELINE_FAILED, "it does not start"))),
        }
    }

    fn check_bus(&self) -> Result<()> {
        let message =
            self.pipeline.bus().and_then(|bus| bus.pop_filtered(&[MessageType::Error, MessageType::Eos]));
        match message.as_ref().map(|message| message.view()) {
            Some(MessageView::Error(error)) => Err(describe_error(error)),
            Some(_) => Err(Error::new(code::MEDIA_PIPELINE_FAILED, "it has ended")),
            None => Ok(()),
        }
    }

    /// Sends a frame. The first frame's `stream_size` is the size of the stream. Returns false if the queue was full and the
    /// frame was dropped.
    pub fn push(&mut self, picture: RgbaImage, stream_size: [u32; 2]) -> Result<bool> {
        let size = <[u32; 2]>::from(picture.dimensions());
        let earlier = self.size.replace(size);
        if earlier != Some(size) {
            self.source.set_caps(Some(&self.caps_of(size)));
        }
        if earlier.is_none() {
            self.start(stream_size)?;
        }
        self.check_bus()?;
        let has_room = self.source.current_level_bytes() < WAITING_PICTURES * picture.len() as u64;
        if has_room {
            // Any failure is reported on the bus.
            _ = self.source.push_buffer(gst::Buffer::from_mut_slice(picture.into_raw()));
        }
        Ok(has_room)
    }

    /// Ends the stream, and gives a muxer time to finish its file.
    pub fn finish(self) {
        if self.size.is_some()
            && self.source.end_of_stream().is_ok()
            && let Some(bus) = self.pipeline.bus()
        {
            bus.timed_pop_filtered(TIME_TO_FINISH, &[MessageType::Error, MessageType::Eos]);
        }
    }
}

impl Drop for LivePipeline {
    fn drop(&mut self) {
        _ = self.pipeline.set_state(gst::State::Null);
    }
}
