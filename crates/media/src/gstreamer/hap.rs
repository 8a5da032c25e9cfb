//! A GStreamer element that decodes HAP, the codec of VJ software. GStreamer has no decoder of its own for HAP.

use std::sync::{LazyLock, Mutex};

use gstreamer::subclass::prelude::*;
use gstreamer::{self as gst, glib};
use gstreamer_video::prelude::*;
use gstreamer_video::subclass::prelude::*;
use gstreamer_video::video_codec_state::Readable;
use gstreamer_video::{VideoCodecFrame, VideoCodecState, VideoFormat};

use super::elements::pad_templates;
use super::hap_frame;

const FOURCCS: [&str; 6] = ["Hap1", "Hap5", "HapY", "HapM", "HapA", "Hap7"];
/// No adapter holds a wider texture.
const MAX_SIDE: i32 = 16_384;

glib::wrapper! {
    pub struct Element(ObjectSubclass<HapDecoder>) @extends gstreamer_video::VideoDecoder, gst::Element, gst::Object;
}

/// Registers the element with a low rank, so that any other HAP decoder is preferred.
pub fn register() -> Result<(), glib::BoolError> {
    gst::Element::register(None, "grimoirehapdec", gst::Rank::MARGINAL, Element::static_type())
}

#[derive(Default)]
pub struct HapDecoder {
    size: Mutex<[usize; 2]>,
}

#[glib::object_subclass]
impl ObjectSubclass for HapDecoder {
    const NAME: &'static str = "GrimoireHapDecoder";
    type Type = Element;
    type ParentType = gstreamer_video::VideoDecoder;
}

impl ObjectImpl for HapDecoder {}

impl GstObjectImpl for HapDecoder {}

/// The caps of HAP. A version of `qtdemux` that does not know the codec names it by its FourCC.
fn coded_caps() -> gst::Caps {
    let names = FOURCCS.map(|fourcc| format!("video/x-gst-fourcc-{fourcc}"));
    names.into_iter().chain(["video/x-hap".into()]).map(gst::Structure::new_empty).collect()
}

impl ElementImpl for HapDecoder {
    fn metadata() -> Option<&'static gst::subclass::ElementMetadata> {
        static METADATA: LazyLock<gst::subclass::ElementMetadata> = LazyLock::new(|| {
            gst::subclass::ElementMetadata::new(
                "HAP decoder",
                "Codec/Decoder/Video",
                "Decodes HAP",
                "grimoire",
            )
        });
        Some(&METADATA)
    }

    fn pad_templates() -> &'static [gst::PadTemplate] {
        static TEMPLATES: LazyLock<[gst::PadTemplate; 2]> = LazyLock::new(|| {
            let raw = gstreamer_video::VideoCapsBuilder::new().format(VideoFormat::Rgba).build();
            pad_templates(&coded_caps(), &raw)
        });
        &*TEMPLATES
    }
}

impl VideoDecoderImpl for HapDecoder {
    fn set_format(&self, state: &VideoCodecState<'static, Readable>) -> Result<(), gst::LoggableError> {
        let side = |name| {
            state.caps()?.structure(0)?.get::<i32>(name).ok().filter(|side| (1..=MAX_SIDE).contains(side))
        };
        let Some((width, height)) = side("width").zip(side("height")) else {
            return Err(gst::loggable_error!(gst::CAT_RUST, "the frames have no usable size"));
        };
        *self.size.lock().expect("no holder panics") = [width as usize, height as usize];
        let element = self.obj();
        let output = element.set_output_state(VideoFormat::Rgba, width as u32, height as u32, Some(state));
        output.map(drop).map_err(|_| gst::loggable_error!(gst::CAT_RUST, "RGBA is not accepted"))
    }

    fn handle_frame(&self, mut frame: VideoCodecFrame) -> Result<gst::FlowSuccess, gst::FlowError> {
        let size = *self.size.lock().expect("no holder panics");
        let coded = frame.input_buffer().and_then(|buffer| buffer.map_readable().ok());
        let Some(pixels) = coded.and_then(|bytes| hap_frame::decode(&bytes, size)) else {
            gst::element_imp_error!(self, gst::StreamError::Decode, ("a frame is damaged, or of HAP HDR"));
            return Err(gst::FlowError::Error);
        };
        frame.set_output_buffer(gst::Buffer::from_mut_slice(pixels));
        self.obj().finish_frame(frame)
    }
}
