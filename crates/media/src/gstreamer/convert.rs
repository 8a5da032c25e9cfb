//! Converts a frame in any raw format to RGBA that a texture can hold, in pooled buffers.

use gstreamer as gst;
use gstreamer::prelude::*;
use gstreamer_video::prelude::*;
use gstreamer_video::video_frame::Readable;
use gstreamer_video::{VideoConverter, VideoFormat, VideoFrame, VideoFrameRef, VideoInfo};

use super::colours::{ICTCP, Tags, colour_of};
use super::rows::write_row;
use super::ycbcr::YcbcrDecoder;
use crate::colour::{Colorspace, Colour, Conversion};
use crate::texels::{Pixels, Precision};
use crate::{Error, Result, code};

/// Half floats can tell apart all levels of this many bits.
const BITS_IN_HALF_FLOATS: u32 = 10;
const FEWEST_ROWS_FOR_THREAD: usize = 64;

struct MappedFrame(VideoFrame<Readable>);

impl AsRef<[u8]> for MappedFrame {
    fn as_ref(&self) -> &[u8] {
        self.0.plane_data(0).unwrap_or_default()
    }
}

/// How the frames of one format are converted.
struct FormatConverter {
    caps: gst::Caps,
    from: VideoInfo,
    /// The intermediate format: four interleaved channels, still in the source's colour space.
    unpacked: VideoInfo,
    unpacker: VideoConverter,
    unpacked_pool: gst::BufferPool,
    float_pool: gst::BufferPool,
    math: PixelMath,
    threads: usize,
}

/// The arithmetic that turns unpacked values into screen colours.
struct PixelMath {
    decoder: YcbcrDecoder,
    conversion: Option<Conversion>,
    /// Whether the values are kept as they are. 16-bit grey holds measurements, such as a depth camera's.
    is_unscaled: bool,
    is_opaque: bool,
    precision: Precision,
}

pub struct Converter {
    tags: Tags,
    colorspace: Colorspace,
    /// Whether 16-bit grey is scaled like any other picture.
    pub scales_grey: bool,
    current: Option<FormatConverter>,
}

fn no_format() -> Error {
    Error::unsupported("it gives data of no stated format")
}

fn failed(error: impl std::fmt::Display) -> Error {
    Error::new(code::MEDIA_PIPELINE_FAILED, format!("a frame cannot be converted: {error}"))
}

fn pool(bytes: usize) -> Result<gst::BufferPool> {
    let pool = gst::BufferPool::new();
    let mut config = pool.config();
    config.set_params(None, u32::try_from(bytes).map_err(failed)?, 0, 0);
    pool.set_config(config).and_then(|()| pool.set_active(true)).map_err(failed)?;
    Ok(pool)
}

fn info_of(caps: &gst::CapsRef) -> Result<VideoInfo> {
    let kind = caps.structure(0).map_or("nothing", |fields| fields.name());
    let raw = (kind == "video/x-raw").then(|| VideoInfo::from_caps(caps).ok()).flatten();
    raw.ok_or_else(|| {
        Error::unsupported(format!("it gives {kind}, not raw video"))
            .note("a `decodebin` before the appsink decodes video")
    })
}

pub fn format_of(sample: &gst::Sample) -> Result<(&gst::CapsRef, VideoInfo)> {
    let caps = sample.caps().ok_or_else(no_format)?;
    Ok((caps, info_of(caps)?))
}

pub fn bits_of(info: &VideoInfo) -> u32 {
    info.format_info().depth().iter().copied().max().unwrap_or(8).max(8)
}

impl PixelMath {
    fn new(from: &VideoInfo, colour: &Colour, converter: &Converter) -> Self {
        let Converter { colorspace, scales_grey, tags, .. } = *converter;
        let bits = bits_of(from);
        let is_unscaled =
            !scales_grey && matches!(from.format(), VideoFormat::Gray16Le | VideoFormat::Gray16Be);
        let conversion = if is_unscaled { None } else { Conversion::to_screen(colour, colorspace) };
        let (precision, top) = match bits {
            8 if conversion.is_none() => (Precision::U8, 255.0),
            ..=BITS_IN_HALF_FLOATS => (Precision::F16, 65_535.0),
            _ => (Precision::F32, 65_535.0),
        };
        let decoder = if is_unscaled {
            YcbcrDecoder::first_alone(top)
        } else if from.is_yuv() && colour.matrix.is_none() {
            YcbcrDecoder::green_first(top)
        } else {
            YcbcrDecoder::new(colour, bits, top)
        };
        Self { decoder, conversion, is_unscaled, is_opaque: tags.is_opaque, precision }
    }

    /// Converts whole rows of 16-bit values to floats of `self.precision`.
    fn apply_to_rows(&self, from: &[[u8; 8]], to: &mut [u8], width: usize) {
        let mut colours = vec![[0.0; 4]; width];
        for (from, to) in from.chunks(width).zip(to.chunks_mut(width * 4 * self.precision.bytes())) {
            self.decoder.apply_to_words(from, &mut colours);
            if self.is_opaque {
                for colour in &mut colours {
                    colour[3] = 1.0;
                }
            }
            if let Some(conversion) = &self.conversion {
                conversion.apply(&mut colours);
            }
            if self.is_unscaled {
                for colour in &mut colours {
                    let grey = (colour[0] * 65_535.0).round();
                    *colour = [grey, grey, grey, 1.0];
                }
            }
            write_row(colours.as_flattened(), self.precision, to);
        }
    }
}

impl FormatConverter {
    fn new(caps: &gst::CapsRef, from: VideoInfo, math: PixelMath) -> Result<Self> {
        let format = match math.precision {
            Precision::U8 if from.is_rgb() => VideoFormat::Rgba,
            Precision::U8 => VideoFormat::Ayuv,
            _ if from.is_rgb() => VideoFormat::Argb64,
            _ => VideoFormat::Ayuv64,
        };
        // With the same colorimetry on both sides, GStreamer leaves the numbers alone.
        let colorimetry = from.colorimetry();
        let unpacked = VideoInfo::builder(format, from.width(), from.height())
            .colorimetry_if(&colorimetry, format != VideoFormat::Rgba)
            .fps(from.fps())
            .interlace_mode(from.interlace_mode())
            .build()
            .map_err(failed)?;
        let pixel_count = from.width() as usize * from.height() as usize;
        Ok(Self {
            unpacker: VideoConverter::new(&from, &unpacked, None).map_err(failed)?,
            unpacked_pool: pool(unpacked.size())?,
            float_pool: pool(pixel_count * 4 * math.precision.bytes())?,
            caps: caps.to_owned(),
            from,
            unpacked,
            math,
            threads: std::thread::available_parallelism().map_or(1, usize::from),
        })
    }

    /// The result has no padding.
    fn convert(&self, frame: &gst::BufferRef) -> Result<gst::Buffer> {
        let from = VideoFrameRef::from_buffer_ref_readable(frame, &self.from).map_err(failed)?;
        let mut buffer = self.unpacked_pool.acquire_buffer(None).map_err(failed)?;
        let mut to =
            VideoFrameRef::from_buffer_ref_writable(buffer.make_mut(), &self.unpacked).map_err(failed)?;
        self.unpacker.frame_ref(&from, &mut to);
        let bytes = to.plane_data_mut(0).map_err(failed)?;
        match self.unpacked.format() {
            VideoFormat::Rgba => {}
            VideoFormat::Ayuv => self.math.decoder.apply_to_bytes(bytes.as_chunks_mut().0),
            _ => return self.to_floats(bytes.as_chunks().0),
        }
        drop(to);
        Ok(buffer)
    }

    fn to_floats(&self, pixels: &[[u8; 8]]) -> Result<gst::Buffer> {
        let width = self.from.width() as usize;
        let mut buffer = self.float_pool.acquire_buffer(None).map_err(failed)?;
        let mut bytes = buffer.make_mut().map_writable().map_err(failed)?;
        let math = &self.math;
        if math.conversion.is_some() {
            // On one thread, 4K would fall far short of its frame rate.
            let share =
                width * (self.from.height() as usize).div_ceil(self.threads).max(FEWEST_ROWS_FOR_THREAD);
            let shares = pixels.chunks(share).zip(bytes.chunks_mut(share * 4 * math.precision.bytes()));
            std::thread::scope(|scope| {
                for (from, to) in shares {
                    scope.spawn(move || math.apply_to_rows(from, to, width));
                }
            });
        } else {
            math.apply_to_rows(pixels, &mut bytes, width);
        }
        drop(bytes);
        Ok(buffer)
    }
}

impl Converter {
    pub fn new(tags: Tags, colorspace: Colorspace) -> Self {
        Self { tags, colorspace, scales_grey: false, current: None }
    }

    fn converter_for(&self, caps: &gst::CapsRef) -> Result<FormatConverter> {
        let info = info_of(caps)?;
        if caps.structure(0).is_some_and(|fields| fields.get("interlace-mode") == Ok("alternate")) {
            return Err(Error::unsupported("its fields come one by one")
                .note("`ffmpeg -i FILE -vf weave,bwdif out.mp4` makes frames of them"));
        }
        if self.tags.in_header.matrix == ICTCP {
            return Err(Error::unsupported("its colours are stored as ICtCp, which is not read")
                .note("`ffmpeg -i FILE -vf zscale=matrix=2020_ncl -c:v prores_ks out.mov` converts them"));
        }
        let colour = colour_of(caps, &info, self.tags);
        let math = PixelMath::new(&info, &colour, self);
        FormatConverter::new(caps, info, math)
    }

    /// Converts a frame. The result has the top row first.
    pub fn pixels(&mut self, sample: &gst::Sample) -> Result<Pixels> {
        let (caps, buffer) = sample.caps().zip(sample.buffer_owned()).ok_or_else(no_format)?;
        let current = match self.current.take() {
            Some(current) if current.caps.is_strictly_equal(caps) => current,
            _ => self.converter_for(caps)?,
        };
        let current = self.current.insert(current);
        let size = [current.from.width(), current.from.height()];
        let precision = current.math.precision;
        let pixels = |bytes_per_row_padded, bytes| Pixels {
            size,
            channels: 4,
            precision,
            bytes_per_row_padded,
            is_flipped: false,
            bytes,
        };
        if current.from.format() == VideoFormat::Rgba && precision == Precision::U8 {
            let frame = VideoFrame::from_buffer_readable(buffer, &current.from)
                .map_err(|_| Error::damaged("a frame is shorter than its format says"))?;
            return Ok(pixels(frame.plane_stride()[0] as usize, Box::new(MappedFrame(frame))));
        }
        let bytes = current
            .convert(&buffer)?
            .into_mapped_buffer_readable()
            .map_err(|_| failed("it cannot be read"))?;
        Ok(pixels(size[0] as usize * 4 * precision.bytes(), Box::new(bytes)))
    }
}
