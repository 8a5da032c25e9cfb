//! From a frame in any raw format to one that a texture can hold, in buffers that are used again and again.

use gstreamer::prelude::*;
use gstreamer::{self as gst};
use gstreamer_video::prelude::*;
use gstreamer_video::video_frame::Readable;
use gstreamer_video::{VideoConverter, VideoFormat, VideoFrame, VideoFrameRef, VideoInfo};
use half::f16;
use half::slice::HalfFloatSliceExt;

use super::colours::{Coding, Matrix};
use crate::input::media::Played;
use crate::scene::Precision;
use crate::texels::Pixels;

/// Half floats tell apart all levels of so many bits.
const BITS_IN_HALF_FLOATS: u32 = 10;

struct Rows(VideoFrame<Readable>);

impl AsRef<[u8]> for Rows {
    fn as_ref(&self) -> &[u8] {
        self.0.plane_data(0).unwrap_or_default()
    }
}

/// How the frames of one format are converted.
struct Route {
    from: VideoInfo,
    coding: Coding,
    /// Four numbers to a pixel, with their meaning unchanged.
    unpacked: VideoInfo,
    unpacker: VideoConverter,
    unpacked_pool: gst::BufferPool,
    matrix: Matrix,
    precision: Precision,
    float_pool: gst::BufferPool,
    /// 16-bit grey is a measurement, such as a depth camera's, and keeps its value.
    is_unscaled: bool,
}

pub struct Converter {
    is_stored: bool,
    /// It takes the place of what the frames say of themselves.
    pub coding: Option<Coding>,
    /// Whether 16-bit grey is scaled like any other picture.
    pub scales_grey: bool,
    route: Option<Route>,
}

fn failed(error: impl std::fmt::Display) -> String {
    format!("a frame cannot be converted: {error}")
}

fn pool(bytes: usize) -> Played<gst::BufferPool> {
    let pool = gst::BufferPool::new();
    let mut config = pool.config();
    config.set_params(None, u32::try_from(bytes).map_err(failed)?, 0, 0);
    pool.set_config(config).and_then(|()| pool.set_active(true)).map_err(failed)?;
    Ok(pool)
}

pub fn info_of(caps: &gst::CapsRef) -> Played<VideoInfo> {
    let kind = caps.structure(0).map_or("nothing", |fields| fields.name());
    let raw = (kind == "video/x-raw").then(|| VideoInfo::from_caps(caps).ok()).flatten();
    raw.ok_or_else(|| {
        format!("it gives {kind}, not raw video\na `decodebin` before the appsink decodes video")
    })
}

impl Route {
    fn new(from: VideoInfo, coding: Coding, scales_grey: bool) -> Played<Self> {
        let bits = from.format_info().depth().iter().copied().max().unwrap_or(8).max(8);
        let is_unscaled =
            !scales_grey && matches!(from.format(), VideoFormat::Gray16Le | VideoFormat::Gray16Be);
        let (format, precision) = match bits {
            8 if from.is_yuv() => (VideoFormat::Ayuv, Precision::U8),
            8 => (VideoFormat::Rgba, Precision::U8),
            _ => (
                if from.is_rgb() { VideoFormat::Argb64 } else { VideoFormat::Ayuv64 },
                if bits <= BITS_IN_HALF_FLOATS { Precision::F16 } else { Precision::F32 },
            ),
        };
        // With the same colorimetry on both sides, GStreamer leaves the numbers alone.
        let colorimetry = from.colorimetry();
        let unpacked = VideoInfo::builder(format, from.width(), from.height())
            .colorimetry_if(&colorimetry, format != VideoFormat::Rgba)
            .fps(from.fps())
            .interlace_mode(from.interlace_mode())
            .build()
            .map_err(failed)?;
        let is_deep_grey = from.is_gray() && bits > 8;
        let matrix = match precision {
            Precision::U8 => Matrix::new(coding, bits, 255.0),
            _ if is_deep_grey => Matrix::grey(),
            _ => Matrix::new(coding, bits, 65_535.0),
        };
        let pixel_count = from.width() as usize * from.height() as usize;
        Ok(Self {
            unpacker: VideoConverter::new(&from, &unpacked, None).map_err(failed)?,
            unpacked_pool: pool(unpacked.size())?,
            float_pool: pool(pixel_count * 4 * precision.bytes())?,
            from,
            coding,
            unpacked,
            matrix,
            precision,
            is_unscaled,
        })
    }

    /// The result has no padding.
    fn convert(&self, frame: &gst::BufferRef) -> Played<gst::Buffer> {
        let from = VideoFrameRef::from_buffer_ref_readable(frame, &self.from).map_err(failed)?;
        let mut buffer = self.unpacked_pool.acquire_buffer(None).map_err(failed)?;
        let mut to =
            VideoFrameRef::from_buffer_ref_writable(buffer.make_mut(), &self.unpacked).map_err(failed)?;
        self.unpacker.frame_ref(&from, &mut to);
        let bytes = to.plane_data_mut(0).map_err(failed)?;
        match self.unpacked.format() {
            VideoFormat::Rgba => {}
            VideoFormat::Ayuv => self.matrix.apply_to_bytes(bytes.as_chunks_mut().0),
            _ => return self.to_floats(bytes.as_chunks().0),
        }
        drop(to);
        Ok(buffer)
    }

    fn to_floats(&self, pixels: &[[u8; 8]]) -> Played<gst::Buffer> {
        let width = self.from.width() as usize;
        let mut buffer = self.float_pool.acquire_buffer(None).map_err(failed)?;
        let mut bytes = buffer.make_mut().map_writable().map_err(failed)?;
        let mut colours = vec![[0.0; 4]; width];
        let mut halves = vec![f16::ZERO; 4 * width];
        for (from, to) in pixels.chunks(width).zip(bytes.chunks_mut(width * 4 * self.precision.bytes())) {
            self.matrix.apply_to_words(from, &mut colours);
            if self.is_unscaled {
                for colour in &mut colours {
                    let grey = (colour[0] * 65_535.0).round();
                    *colour = [grey, grey, grey, 1.0];
                }
            }
            if self.precision == Precision::F16 {
                halves.convert_from_f32_slice(colours.as_flattened());
                to.copy_from_slice(bytemuck::cast_slice(&halves));
            } else {
                to.copy_from_slice(bytemuck::cast_slice(&colours));
            }
        }
        drop(bytes);
        Ok(buffer)
    }
}

impl Converter {
    pub fn new(is_stored: bool) -> Self {
        Self { is_stored, coding: None, scales_grey: false, route: None }
    }

    /// The top row comes first.
    pub fn pixels(&mut self, sample: &gst::Sample) -> Played<Pixels> {
        let (caps, buffer) =
            sample.caps().zip(sample.buffer_owned()).ok_or("it gives data of no stated format")?;
        let info = info_of(caps)?;
        if caps.structure(0).is_some_and(|fields| fields.get("interlace-mode") == Ok("alternate")) {
            return Err(
                "its fields come one by one\n`ffmpeg -i FILE -vf weave,bwdif out.mp4` makes frames of them"
                    .into(),
            );
        }
        let size = [info.width(), info.height()];
        let pixels = |precision, bytes_per_row_padded, bytes| Pixels {
            size,
            channels: 4,
            precision,
            bytes_per_row_padded,
            is_flipped: false,
            bytes,
        };
        if info.format() == VideoFormat::Rgba {
            let frame = VideoFrame::from_buffer_readable(buffer, &info)
                .or(Err("a frame is shorter than its format says"))?;
            return Ok(pixels(Precision::U8, frame.plane_stride()[0] as usize, Box::new(Rows(frame))));
        }
        let coding = self.coding.filter(|_| info.is_yuv()).unwrap_or(Coding::of(caps, &info, self.is_stored));
        let route = match self.route.take() {
            Some(route) if route.from == info && route.coding == coding => route,
            _ => Route::new(info, coding, self.scales_grey)?,
        };
        let route = self.route.insert(route);
        let bytes =
            route.convert(&buffer)?.into_mapped_buffer_readable().or(Err(failed("it cannot be read")))?;
        Ok(pixels(route.precision, size[0] as usize * 4 * route.precision.bytes(), Box::new(bytes)))
    }
}
