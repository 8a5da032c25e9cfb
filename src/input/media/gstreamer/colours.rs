//! From the numbers of a decoded frame to RGBA. GStreamer's own arithmetic comes out up to four levels too dark.

use gstreamer as gst;
use gstreamer_video::{
    VideoColorMatrix, VideoColorRange, VideoColorimetry, VideoInfo, VideoTransferFunction,
};

/// How much red and blue count towards luma in BT.601.
const BT601: (f64, f64) = (0.299, 0.114);

/// What the numbers of a frame mean.
#[derive(Clone, Copy, PartialEq)]
pub struct Coding {
    /// `None` for RGB.
    pub luma_weights: Option<(f64, f64)>,
    pub is_full_range: bool,
}

/// `VideoInfo` throws all of it away when a part is unknown, as one is in most files.
fn stated(caps: &gst::CapsRef) -> Option<VideoColorimetry> {
    caps.structure(0)?.get::<&str>("colorimetry").ok()?.parse().ok()
}

/// The name of its curve, if it is one of HDR.
pub fn high_dynamic_range(caps: &gst::CapsRef) -> Option<&'static str> {
    // The bindings name these only from GStreamer 1.18 on.
    const PQ: i32 = 14;
    const HLG: i32 = 15;
    let transfer: VideoTransferFunction = stated(caps)?.transfer();
    match gst::glib::translate::IntoGlib::into_glib(transfer) {
        PQ => Some("PQ"),
        HLG => Some("HLG"),
        _ => None,
    }
}

impl Coding {
    /// A file that names no matrix has BT.601, as ffmpeg both writes and reads it. A pipeline has GStreamer's guess.
    pub fn of(caps: &gst::CapsRef, info: &VideoInfo, is_stored: bool) -> Self {
        let colorimetry = stated(caps).or((!is_stored).then(|| info.colorimetry()));
        let matrix = colorimetry.map_or(VideoColorMatrix::Unknown, |colorimetry| colorimetry.matrix());
        let is_full_range =
            colorimetry.is_some_and(|colorimetry| colorimetry.range() == VideoColorRange::Range0_255);
        Self {
            luma_weights: info.is_yuv().then(|| matrix.kr_kb().unwrap_or(BT601)),
            is_full_range: is_full_range || !info.is_yuv(),
        }
    }
}

/// For each of red, green and blue: the weights of a pixel's three numbers, and what is added. They give 0 to 1.
pub struct Matrix([[f64; 4]; 3]);

impl Matrix {
    /// The numbers have `bits`, which are repeated to fill up to `top`.
    pub fn new(coding: Coding, bits: u32, top: f64) -> Self {
        let Some((red, blue)) = coding.luma_weights else {
            let one = 1.0 / top;
            return Self([[one, 0.0, 0.0, 0.0], [0.0, one, 0.0, 0.0], [0.0, 0.0, one, 0.0]]);
        };
        // One level of an 8-bit number, in the numbers that arrive.
        let level = f64::from(1 << bits) / 256.0 * top / f64::from((1 << bits) - 1);
        let (black, luma_span, chroma_span) =
            if coding.is_full_range { (0.0, top, top) } else { (16.0 * level, 219.0 * level, 224.0 * level) };
        let green = 1.0 - red - blue;
        let v_red = 2.0 * (1.0 - red);
        let u_blue = 2.0 * (1.0 - blue);
        let chroma = [[0.0, v_red], [-u_blue * blue / green, -v_red * red / green], [u_blue, 0.0]];
        Self(chroma.map(|weights| {
            let [by_u, by_v] = weights.map(|weight| weight / chroma_span);
            [1.0 / luma_span, by_u, by_v, -black / luma_span - 128.0 * level * (by_u + by_v)]
        }))
    }

    /// For 16-bit grey, in the place of luma.
    pub fn grey() -> Self {
        Self([[1.0 / 65_535.0, 0.0, 0.0, 0.0]; 3])
    }

    /// Turns pixels with alpha first into RGBA, where they are.
    pub fn apply_to_bytes(&self, pixels: &mut [[u8; 4]]) {
        let rows = self.0.map(|row| row.map(|weight| (weight * 255.0 * 65_536.0).round() as i32));
        for pixel in pixels {
            let [alpha, y, u, v] = pixel.map(i32::from);
            let [red, green, blue] = rows.map(|[by_y, by_u, by_v, added]| {
                ((by_y * y + by_u * u + by_v * v + added + (1 << 15)) >> 16).clamp(0, 255)
            });
            *pixel = (red | green << 8 | blue << 16 | alpha << 24).to_le_bytes();
        }
    }

    /// The same, from 16 bits to floats.
    pub fn apply_to_words(&self, pixels: &[[u8; 8]], colours: &mut [[f32; 4]]) {
        let rows = self.0.map(|row| row.map(|weight| weight as f32));
        for (pixel, colour) in pixels.iter().zip(colours) {
            let [alpha, y, u, v] = bytemuck::cast::<_, [u16; 4]>(*pixel).map(f32::from);
            let [red, green, blue] = rows
                .map(|[by_y, by_u, by_v, added]| (by_y * y + by_u * u + by_v * v + added).clamp(0.0, 1.0));
            *colour = [red, green, blue, alpha / 65_535.0];
        }
    }
}
