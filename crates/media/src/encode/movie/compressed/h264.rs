//! Chooses an H.264 encoder from those that this system has, and sets its options.

use gstreamer as gst;
use gstreamer::prelude::*;

use crate::encode::{Compression, MovieSettings, PixelLayout};
use crate::gstreamer::catalogue::advice;
use crate::gstreamer::elements::make;
use crate::{Error, Result, code};

/// Best first. The four in the middle belong to macOS, NVIDIA, Windows and VA-API.
const ENCODERS: [&str; 6] = ["x264enc", "vtenc_h264", "nvh264enc", "mfh264enc", "vah264enc", "openh264enc"];
/// The bit rate that matches a quantiser of 17, for encoders that take only a bit rate. Shader art has far more detail
/// than footage.
const BITS_PER_PIXEL: f64 = 0.5;

/// Whether an encoder works here. A hardware encoder can be installed and still fail to open.
fn opens(name: &str) -> bool {
    make(name).is_ok_and(|encoder| {
        let is_open = encoder.set_state(gst::State::Ready).is_ok();
        _ = encoder.set_state(gst::State::Null);
        is_open
    })
}

/// The part of a pipeline description that turns planes into what `mp4mux` takes.
pub fn encoder(settings: &MovieSettings) -> Result<String> {
    make("appsrc")?;
    let Some(name) = ENCODERS.into_iter().find(|name| opens(name)) else {
        let [best, other] = ["x264enc", "openh264enc"].map(advice);
        return Err(Error::new(code::MISSING_PLUGIN, "GStreamer has no H.264 encoder")
            .note(format!("for `x264enc`, {best}"))
            .note(format!("for `openh264enc`, {other}"))
            .note("a .webm file needs neither"));
    };
    let [width, height] = settings.size;
    let quantiser = (50.0 - 0.44 * settings.quality()).round();
    let options = match name {
        "x264enc" => return Ok(x264(settings.compression, quantiser)),
        _ if settings.layout() == PixelLayout::Yuv444 => {
            return Err(Error::new(
                code::OUTPUT_FORMAT_LIMIT,
                format!("`{name}` takes no frames of {width}x{height}"),
            )
            .note(format!("make each side even; or, for `x264enc`, {}", advice("x264enc"))));
        }
        "openh264enc" => {
            // OpenH264 needs a finer quantiser than x264 to look as good.
            let finer = quantiser - 3.0;
            format!("bitrate=200000000 qp-min={finer} qp-max={finer} background-detection=false")
        }
        _ => {
            // Six steps of the quantiser halve the bits.
            let bits_per_pixel = BITS_PER_PIXEL * ((17.0 - quantiser) / 6.0).exp2();
            let kilobits = bits_per_pixel * f64::from(width) * f64::from(height) * settings.rate / 1e3;
            format!("bitrate={}", kilobits.clamp(1e2, 2e5).round())
        }
    };
    Ok(format!("videoconvert ! {name} {options} ! h264parse"))
}

fn x264(compression: Compression, quantiser: f64) -> String {
    let preset = match compression {
        Compression::None => "ultrafast",
        Compression::Fast => "veryfast",
        Compression::Balanced => "medium",
        Compression::Best => "slower",
    };
    format!("x264enc pass=qual quantizer={quantiser} qp-min=0 vbv-buf-capacity=0 speed-preset={preset}")
}
