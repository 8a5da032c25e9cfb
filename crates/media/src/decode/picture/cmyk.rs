//! Decodes CMYK JPEG and TIFF files by their ICC profiles, which the `image` crate ignores.

use std::io::Cursor;

use image::{ImageFormat, RgbImage};
use tiff::decoder::{Decoder, DecodingResult, Limits};
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::colour::CmykProfile;

/// The picture in sRGB, not yet oriented. `None` unless the file is CMYK with a profile. The caller has checked `size`.
pub fn decode(format: ImageFormat, bytes: &[u8], size: [u32; 2], profile: Option<&[u8]>) -> Option<RgbImage> {
    match format {
        ImageFormat::Jpeg => decode_jpeg(bytes, size, &CmykProfile::new(profile?)?),
        ImageFormat::Tiff => decode_tiff(bytes, size),
        _ => None,
    }
}

fn picture<T: Copy>(
    profile: &CmykProfile,
    size: [u32; 2],
    stored: &[T],
    ink: fn(T) -> f32,
) -> Option<RgbImage> {
    let [width, height] = size.map(|side| side as usize);
    let pixels: &[[T; 4]] = stored.as_chunks().0;
    (pixels.len() == width * height)
        .then(|| profile.picture(size, |x, y| pixels[y as usize * width + x as usize].map(ink)))
}

fn decode_jpeg(bytes: &[u8], size: [u32; 2], profile: &CmykProfile) -> Option<RgbImage> {
    let options = DecoderOptions::default().set_strict_mode(false).jpeg_set_out_colorspace(ColorSpace::CMYK);
    let options = options.set_max_width(size[0] as usize).set_max_height(size[1] as usize);
    let stored = zune_jpeg::JpegDecoder::new_with_options(ZCursor::new(bytes), options).decode().ok()?;
    // By Photoshop's convention, 255 is no ink.
    picture(profile, size, &stored, |byte| 1.0 - f32::from(byte) / 255.0)
}

fn decode_tiff(bytes: &[u8], size: [u32; 2]) -> Option<RgbImage> {
    let mut decoder = Decoder::new(Cursor::new(bytes)).ok()?.with_limits(Limits::unlimited());
    let tiff::ColorType::CMYK(_) = decoder.colortype().ok()? else { return None };
    let profile = CmykProfile::new(&decoder.get_tag_u8_vec(tiff::tags::Tag::IccProfile).ok()?)?;
    match decoder.read_image().ok()? {
        DecodingResult::U8(stored) => picture(&profile, size, &stored, |byte| f32::from(byte) / 255.0),
        DecodingResult::U16(stored) => picture(&profile, size, &stored, |word| f32::from(word) / 65_535.0),
        _ => None,
    }
}
