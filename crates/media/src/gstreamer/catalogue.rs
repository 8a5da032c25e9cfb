//! The GStreamer elements that grimoire uses, and the package that has each.

use gstreamer as gst;

use crate::Result;
use crate::decode::stream::{Installed, MissingElement};

struct Package {
    upstream: &'static str,
    debian: &'static str,
    fedora: &'static str,
}

const BASE: Package = Package {
    upstream: "gst-plugins-base",
    debian: "`gstreamer1.0-plugins-base`",
    fedora: "`gstreamer1-plugins-base`",
};
const GOOD: Package = Package {
    upstream: "gst-plugins-good",
    debian: "`gstreamer1.0-plugins-good`",
    fedora: "`gstreamer1-plugins-good`",
};
const BAD: Package = Package {
    upstream: "gst-plugins-bad",
    debian: "`gstreamer1.0-plugins-bad`",
    fedora: "`gstreamer1-plugins-bad-free`",
};
const OPENH264: Package = Package { fedora: "`gstreamer1-plugin-openh264`", ..BAD };
const UGLY: Package = Package {
    upstream: "gst-plugins-ugly",
    debian: "`gstreamer1.0-plugins-ugly`",
    fedora: "`gstreamer1-plugins-ugly`, from RPM Fusion",
};
const LIBAV: Package =
    Package { upstream: "gst-libav", debian: "`gstreamer1.0-libav`", fedora: "`gstreamer1-plugin-libav`" };
const FULL_LIBAV: Package =
    Package { fedora: "`gstreamer1-plugin-libav`, with `libavcodec-freeworld` from RPM Fusion", ..LIBAV };

struct KnownElement {
    name: &'static str,
    purpose: &'static str,
    package: Package,
}

const fn element(name: &'static str, purpose: &'static str, package: Package) -> KnownElement {
    KnownElement { name, purpose, package }
}

const ELEMENTS: [KnownElement; 33] = [
    element("appsink", "playing anything", BASE),
    element("appsrc", "writing movies and playing sound", BASE),
    element("playbin", "playing video", BASE),
    element("playbin3", "playing video with USE_PLAYBIN3", BASE),
    element("decodebin", "cameras", BASE),
    element("uridecodebin", "reading sound", BASE),
    element("audioconvert", "sound", BASE),
    element("audioresample", "sound", BASE),
    element("videoconvert", "writing MP4 without x264", BASE),
    element("videorate", "sending the picture", BASE),
    element("videotestsrc", "test patterns", BASE),
    element("opusenc", "the sound of WebM", BASE),
    element("autovideosrc", "cameras", GOOD),
    element("autoaudiosrc", "microphones", GOOD),
    element("autoaudiosink", "speakers", GOOD),
    element("wavparse", "reading WAV", GOOD),
    element("matroskademux", "reading WebM", GOOD),
    element("vp9dec", "reading WebM", GOOD),
    element("qtdemux", "reading MP4", GOOD),
    element("mp4mux", "writing MP4", GOOD),
    element("qtmux", "writing MOV", GOOD),
    element("vp9enc", "writing WebM", GOOD),
    element("lamemp3enc", "long sounds in web pages", GOOD),
    element("av1parse", "reading AVIF", BAD),
    element("av1dec", "reading AVIF and AV1", BAD),
    element("h265parse", "reading HEIC", BAD),
    element("avdec_h265", "reading HEIC and HEVC", FULL_LIBAV),
    element("avdec_dnxhd", "reading DNxHR", LIBAV),
    element("h264parse", "writing MP4 without x264", BAD),
    element("openh264enc", "writing MP4 without x264", OPENH264),
    element("x264enc", "writing MP4 at its best", UGLY),
    element("avenc_aac", "the sound of MP4", LIBAV),
    element("avenc_prores_ks", "writing MOV", LIBAV),
];

/// Advice on how to install an element.
pub fn advice(name: &str) -> String {
    match ELEMENTS.iter().find(|element| element.name == name) {
        Some(KnownElement { package: Package { upstream, debian, fedora }, .. }) => {
            format!("install {upstream}, which Debian and Ubuntu call {debian}, and Fedora {fedora}")
        }
        None => "`gst-inspect-1.0` lists those that are installed".into(),
    }
}

/// Advice on how to install the usual decoder of a media type. `None` if the catalogue has no such decoder.
pub fn missing_decoder(media_type: &str) -> Option<String> {
    let decoder = match media_type {
        "video/x-av1" => "av1dec",
        "video/x-h265" => "avdec_h265",
        "video/x-dnxhd" => "avdec_dnxhd",
        "video/x-vp9" => "vp9dec",
        _ => return None,
    };
    Some(format!("for `{decoder}`, {}", advice(decoder)))
}

pub fn installed() -> Result<Installed> {
    super::elements::start_library()?;
    let mut installed =
        Installed { version: gst::version_string().into(), found: Vec::new(), missing: Vec::new() };
    for KnownElement { name, purpose, .. } in ELEMENTS {
        match gst::ElementFactory::find(name) {
            Some(_) => installed.found.push(name),
            None => installed.missing.push(MissingElement { element: name, purpose, advice: advice(name) }),
        }
    }
    Ok(installed)
}
