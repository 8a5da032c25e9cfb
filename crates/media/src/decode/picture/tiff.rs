//! Decodes the kinds of TIFF that the `image` crate refuses: palettes, grey with alpha, and unusual depths.

use std::borrow::Cow;
use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, Rgba32FImage, RgbaImage};
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

use super::decode::{Decoded, Undecodable, check_size};
use super::tags::colour_of_tiff;

const PHOTOMETRIC_TAG: u16 = 262;
const BLACK_IS_ZERO: u16 = 1;
const PALETTE: u16 = 3;

impl From<TiffError> for Undecodable {
    fn from(error: TiffError) -> Self {
        match error {
            TiffError::UnsupportedError(lack) => Self::UnsupportedKind(lack.to_string()),
            TiffError::LimitsExceeded => Self::TooLarge,
            other => Self::Damaged(other.to_string()),
        }
    }
}

/// The decoded samples, in the file's own layout.
struct Samples {
    values: DecodingResult,
    bits: usize,
    /// All three strides count samples. A row starts at a whole byte.
    row_stride: usize,
    pixel_stride: usize,
    channel_stride: usize,
}

impl Samples {
    /// A sample's value, which goes from 0 to 1 unless the samples are floats or signed.
    fn level(&self, x: u32, y: u32, channel: usize) -> f32 {
        let index =
            y as usize * self.row_stride + x as usize * self.pixel_stride + channel * self.channel_stride;
        match &self.values {
            DecodingResult::U8(bytes) => {
                let first_bit = index * self.bits;
                let top = u8::MAX >> (8 - self.bits);
                let value = bytes[first_bit / 8] >> (8 - self.bits - first_bit % 8) & top;
                f32::from(value) / f32::from(top)
            }
            DecodingResult::U16(values) => f32::from(values[index]) / f32::from(u16::MAX),
            DecodingResult::U32(values) => values[index] as f32 / u32::MAX as f32,
            DecodingResult::U64(values) => values[index] as f32 / u64::MAX as f32,
            DecodingResult::I8(values) => f32::from(values[index]) / f32::from(i8::MAX),
            DecodingResult::I16(values) => f32::from(values[index]) / f32::from(i16::MAX),
            DecodingResult::I32(values) => values[index] as f32 / i32::MAX as f32,
            DecodingResult::I64(values) => values[index] as f32 / i64::MAX as f32,
            DecodingResult::F16(values) => values[index].to_f32(),
            DecodingResult::F32(values) => values[index],
            DecodingResult::F64(values) => values[index] as f32,
        }
    }
}

/// Copies a palette TIFF and marks the copy as greyscale. The `tiff` crate refuses to return palette indices, but
/// returns the same numbers as greys.
fn relabelled_as_grey(bytes: &[u8], directory: usize) -> Option<Vec<u8>> {
    let encode = if bytes[0] == b'I' { u16::to_le_bytes } else { u16::to_be_bytes };
    let is_big_tiff = bytes[2..4] == encode(43);
    let (first_entry, entry_bytes, value_offset) = if is_big_tiff { (8, 20, 12) } else { (2, 12, 8) };
    let mut copy = bytes.to_vec();
    let mut entries = copy.get_mut(directory + first_entry..)?.chunks_exact_mut(entry_bytes);
    let entry = entries.find(|entry| entry[..2] == encode(PHOTOMETRIC_TAG))?;
    entry[value_offset..][..2].copy_from_slice(&encode(BLACK_IS_ZERO));
    Some(copy)
}

fn read_samples(decoder: &mut Decoder<Cursor<&[u8]>>, kind: ColorType) -> Result<Samples, Undecodable> {
    let bits = usize::from(kind.bit_depth());
    let mut values = DecodingResult::U8(Vec::new());
    let layout = decoder.read_image_to_buffer(&mut values)?;
    let is_plain = bits.is_power_of_two() && (bits >= 8 || matches!(values, DecodingResult::U8(_)));
    if !is_plain {
        return Err(Undecodable::UnsupportedKind(format!("samples of {bits} bits")));
    }
    let in_samples = |bytes: Option<std::num::NonZeroUsize>| bytes.map_or(0, usize::from) * 8 / bits;
    let (pixel_stride, channel_stride) =
        if layout.planes > 1 { (1, in_samples(layout.plane_stride)) } else { (kind.num_samples().into(), 1) };
    Ok(Samples { values, bits, row_stride: in_samples(layout.row_stride), pixel_stride, channel_stride })
}

pub fn decode(bytes: &[u8]) -> Result<Decoded, Undecodable> {
    let mut original = Decoder::new(Cursor::new(bytes))?;
    let mut bytes = Cow::Borrowed(bytes);
    let mut palette = None;
    if original.get_tag_unsigned::<u16>(Tag::PhotometricInterpretation)? == PALETTE {
        palette = Some(original.get_tag_u16_vec(Tag::ColorMap)?);
        let directory = original.ifd_pointer().map_or(0, |pointer| pointer.0 as usize);
        bytes = relabelled_as_grey(&bytes, directory).ok_or(Undecodable::Unknown)?.into();
    }
    let mut decoder = Decoder::new(Cursor::new(&*bytes))?.with_limits(Limits::unlimited());
    let kind = decoder.colortype()?;
    let colours = match kind {
        ColorType::Gray(_) | ColorType::GrayA(_) | ColorType::Multiband { .. } => 1,
        ColorType::RGB(_) | ColorType::RGBA(_) => 3,
        other => return Err(Undecodable::UnsupportedKind(format!("{other:?}"))),
    };
    let (width, height) = decoder.dimensions()?;
    let stored_bytes = u64::from(kind.num_samples()) * u64::from(kind.bit_depth().div_ceil(8));
    let is_deep = kind.bit_depth() > 8;
    check_size([width.into(), height.into()], stored_bytes.max(if is_deep { 16 } else { 4 }))?;
    let samples = read_samples(&mut decoder, kind)?;
    if palette.as_ref().is_some_and(|palette| samples.bits > 16 || palette.len() != 3 << samples.bits) {
        return Err(Undecodable::Damaged("its palette has the wrong length".into()));
    }
    let pixel = |x, y| {
        let level = |channel| samples.level(x, y, channel);
        let [red, green, blue] = match &palette {
            Some(palette) => look_up(palette, level(0)),
            None => [0, 1, 2].map(|channel| level(channel % colours)),
        };
        [red, green, blue, if usize::from(kind.num_samples()) > colours { level(colours) } else { 1.0 }]
    };
    let byte = |level: f32| (level * 255.0).round() as u8;
    let mut picture: DynamicImage = if is_deep {
        Rgba32FImage::from_fn(width, height, |x, y| pixel(x, y).into()).into()
    } else {
        RgbaImage::from_fn(width, height, |x, y| pixel(x, y).map(byte).into()).into()
    };
    if let Some(orientation) = decoder.find_tag_unsigned(Tag::Orientation)?.and_then(Orientation::from_exif) {
        picture.apply_orientation(orientation);
    }
    Ok(Decoded { pixels: picture, colour: colour_of_tiff(&bytes) })
}

/// A palette has all the reds, then the greens, then the blues. Only the high byte is sure to be filled.
fn look_up(palette: &[u16], level: f32) -> [f32; 3] {
    let count = palette.len() / 3;
    let index = (level.clamp(0.0, 1.0) * (count - 1) as f32).round() as usize;
    [0, 1, 2].map(|channel| f32::from(palette[channel * count + index] >> 8) / 255.0)
}
