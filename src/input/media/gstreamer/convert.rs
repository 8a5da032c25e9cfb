//! From a frame in any raw format to one that a texture can hold, in buffers that are used again and again.

use gstreamer::prelude::*;
use gstreamer::{self as gst};
use gstreamer_video::prelude::*;
use gstreamer_video::video_frame::Readable;
use gstreamer_video::{
    VideoColorRange, VideoColorimetry, VideoConverter, VideoFormat, VideoFrame, VideoFrameRef, VideoInfo,
};

use crate::input::Pixels;
use crate::input::media::Played;
use crate::scene::Precision;

struct Rows(VideoFrame<Readable>);

impl AsRef<[u8]> for Rows {
    fn as_ref(&self) -> &[u8] {
        self.0.plane_data(0).unwrap_or_default()
    }
}

struct Route {
    from: VideoInfo,
    to: VideoInfo,
    /// `None` for 16-bit grey, which becomes floats.
    converter: Option<VideoConverter>,
    matrix: Option<Matrix>,
    pool: gst::BufferPool,
}

/// From YUV to RGB, in 16-bit fixed point. GStreamer's own arithmetic comes out up to four levels too dark.
struct Matrix {
    black: i32,
    luma: i32,
    /// For red, green and blue, the weights of U and V.
    chroma: [[i32; 2]; 3],
}

impl Matrix {
    fn new(colorimetry: &VideoColorimetry) -> Self {
        let (red, blue) = colorimetry.matrix().kr_kb().unwrap_or((0.299, 0.114));
        let (black, luma_levels, chroma_levels) = if colorimetry.range() == VideoColorRange::Range0_255 {
            (0, 255.0, 255.0)
        } else {
            (16, 219.0, 224.0)
        };
        let (v_red, u_blue, green) = (2.0 * (1.0 - red), 2.0 * (1.0 - blue), 1.0 - red - blue);
        let weights = [[0.0, v_red], [-u_blue * blue / green, -v_red * red / green], [u_blue, 0.0]];
        let fixed = |weight: f64| (weight * 255.0 * 65_536.0).round() as i32;
        Self {
            black,
            luma: fixed(1.0 / luma_levels),
            chroma: weights.map(|pair| pair.map(|weight| fixed(weight / chroma_levels))),
        }
    }

    /// Turns AYUV into RGBA where it is.
    fn apply(&self, pixels: &mut [[u8; 4]]) {
        for pixel in pixels {
            let [alpha, y, u, v] = pixel.map(i32::from);
            let grey = (y - self.black) * self.luma + (1 << 15);
            let [red, green, blue] = self
                .chroma
                .map(|[by_u, by_v]| ((grey + by_u * (u - 128) + by_v * (v - 128)) >> 16).clamp(0, 255));
            *pixel = (red | green << 8 | blue << 16 | alpha << 24).to_le_bytes();
        }
    }
}

pub struct Converter {
    flips: bool,
    route: Option<Route>,
}

fn failed(error: impl std::fmt::Display) -> String {
    format!("a frame cannot be converted: {error}")
}

fn is_deep_grey(info: &VideoInfo) -> bool {
    matches!(info.format(), VideoFormat::Gray16Le | VideoFormat::Gray16Be)
}

impl Route {
    fn new(from: &VideoInfo) -> Played<Self> {
        // GStreamer has no float format, so four of its pixels hold one of ours.
        let width = from.width().saturating_mul(if is_deep_grey(from) { 4 } else { 1 });
        let (colorimetry, has_bytes) = (from.colorimetry(), from.format_info().bits() == 8);
        let matrix = (from.is_yuv() && has_bytes).then(|| Matrix::new(&colorimetry));
        let to = VideoInfo::builder(
            if matrix.is_some() { VideoFormat::Ayuv } else { VideoFormat::Rgba },
            width,
            from.height(),
        );
        let to = to.colorimetry_if(&colorimetry, matrix.is_some());
        let to = to.fps(from.fps()).interlace_mode(from.interlace_mode()).build().map_err(failed)?;
        let converter = (!is_deep_grey(from))
            .then(|| VideoConverter::new(from, &to, None))
            .transpose()
            .map_err(failed)?;
        let pool = gst::BufferPool::new();
        let mut config = pool.config();
        config.set_params(None, u32::try_from(to.size()).map_err(failed)?, 0, 0);
        pool.set_config(config).and_then(|()| pool.set_active(true)).map_err(failed)?;
        Ok(Self { from: from.clone(), to, converter, matrix, pool })
    }

    fn convert(&self, frame: &gst::BufferRef) -> Played<gst::Buffer> {
        let from = VideoFrameRef::from_buffer_ref_readable(frame, &self.from).map_err(failed)?;
        let mut buffer = self.pool.acquire_buffer(None).map_err(failed)?;
        let mut to = VideoFrameRef::from_buffer_ref_writable(buffer.make_mut(), &self.to).map_err(failed)?;
        if let Some(converter) = &self.converter {
            converter.frame_ref(&from, &mut to);
            if let Some(matrix) = &self.matrix {
                matrix.apply(to.plane_data_mut(0).map_err(failed)?.as_chunks_mut().0);
            }
        } else {
            let read =
                if from.format() == VideoFormat::Gray16Le { u16::from_le_bytes } else { u16::from_be_bytes };
            let rows = from.plane_data(0).map_err(failed)?.chunks(from.plane_stride()[0] as usize);
            for (to, from) in
                to.plane_data_mut(0).map_err(failed)?.chunks_mut(self.to.stride()[0] as usize).zip(rows)
            {
                for (to, &level) in to.chunks_exact_mut(16).zip(from.as_chunks().0) {
                    let grey = f32::from(read(level));
                    to.copy_from_slice([grey, grey, grey, 1.0].map(f32::to_le_bytes).as_flattened());
                }
            }
        }
        drop(to);
        Ok(buffer)
    }
}

impl Converter {
    pub fn new(flips: bool) -> Self {
        Self { flips, route: None }
    }

    pub fn pixels(&mut self, sample: &gst::Sample) -> Played<Pixels> {
        let (caps, buffer) =
            sample.caps().zip(sample.buffer_owned()).ok_or("it gives data of no stated format")?;
        let kind = caps.structure(0).map_or("nothing", |fields| fields.name());
        let raw = (kind == "video/x-raw").then(|| VideoInfo::from_caps(caps).ok()).flatten();
        let info = raw.ok_or_else(|| {
            format!("it gives {kind}, not raw video\na `decodebin` before the appsink decodes video")
        })?;
        let (buffer, layout) = match self.route.take() {
            _ if info.format() == VideoFormat::Rgba => (buffer, &info),
            earlier => {
                let route =
                    earlier.filter(|route| route.from == info).map_or_else(|| Route::new(&info), Ok)?;
                let route = self.route.insert(route);
                (route.convert(&buffer)?, &route.to)
            }
        };
        let frame = VideoFrame::from_buffer_readable(buffer, layout)
            .or(Err("a frame is shorter than its format says"))?;
        Ok(Pixels {
            size: [info.width(), info.height()],
            channels: 4,
            precision: if is_deep_grey(&info) { Precision::F32 } else { Precision::U8 },
            bytes_per_row_padded: frame.plane_stride()[0] as usize,
            is_flipped: self.flips,
            bytes: Box::new(Rows(frame)),
        })
    }
}
