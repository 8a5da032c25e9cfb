//! Detects a picture's format and decodes it.

use std::io::Cursor;
use std::path::Path;

use file_format::{FileFormat, Kind};
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::{cmyk, exr, tags, tiff};
use crate::colour::{Colorspace, Colour, Conversion};
use crate::decode::identify::{describe, is_named_as_other_picture, other_kind};
use crate::gstreamer::decode_heif;
use crate::{Error, Result, code};

/// No adapter holds a wider texture.
const MAX_SIDE: u32 = 32_768;
const MAX_DECODED_BYTES: u64 = 2 << 30;
const FORMATS: &str =
    "pictures can be PNG, JPEG, GIF, BMP, ICO, TIFF, WebP, AVIF, HEIC, PNM, HDR, EXR, or TGA named `.tga`";
pub const CONVERSION: &str = "export it as PNG, or convert it with ImageMagick: `magick FILE out.png`";

/// The brands of a HEIF file that holds a still in HEVC or AV1. AVIF and HEIC are both HEIF.
const HEIF_BRANDS: [&[u8; 4]; 7] = [b"avif", b"avis", b"heic", b"heix", b"heim", b"heis", b"mif1"];

/// An upright picture whose values have not been colour converted.
pub struct Decoded {
    pub pixels: DynamicImage,
    pub colour: Colour,
}

impl Decoded {
    pub fn converted(self, colorspace: Colorspace) -> DynamicImage {
        match Conversion::to_screen(&self.colour, colorspace) {
            Some(conversion) => conversion.apply_to_picture(self.pixels),
            None => self.pixels,
        }
    }

    /// Whether the picture has more than 8 bits a channel.
    pub fn is_deep(&self) -> bool {
        crate::colour::is_deep(self.pixels.color())
    }

    pub fn has_transparency(&self) -> bool {
        match &self.pixels {
            pixels if !pixels.has_alpha() => false,
            DynamicImage::ImageRgba8(bytes) => bytes.pixels().any(|pixel| pixel[3] < u8::MAX),
            DynamicImage::ImageRgba32F(floats) => floats.pixels().any(|pixel| pixel[3] < 1.0),
            other => other.to_luma_alpha16().pixels().any(|pixel| pixel[1] < u16::MAX),
        }
    }
}

/// Why a picture cannot be decoded, in the detail that choosing a fallback decoder needs. Callers get an [`Error`].
#[derive(Debug)]
pub enum Undecodable {
    TooLarge,
    /// No decoder recognises the bytes.
    Unknown,
    /// A decoder recognised the format and then failed, with this message.
    Damaged(String),
    /// A decoder recognised the format, and lacks this feature.
    UnsupportedKind(String),
    Other(Error),
}

impl From<Undecodable> for Error {
    fn from(error: Undecodable) -> Self {
        match error {
            Undecodable::TooLarge => Self::new(
                code::LIMIT_EXCEEDED,
                format!("it is past the limits of {MAX_SIDE} pixels a side and 2 GiB"),
            ),
            Undecodable::Unknown => Self::damaged("it is damaged or not a picture").note(FORMATS),
            Undecodable::Damaged(detail) => {
                Self::damaged(format!("it is damaged or not a picture ({})", detail.trim()))
            }
            Undecodable::UnsupportedKind(feature) => {
                Self::unsupported(format!("this kind of picture is not supported ({feature})"))
                    .note(CONVERSION)
            }
            Undecodable::Other(error) => error,
        }
    }
}

impl From<Error> for Undecodable {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

/// MP4 and Matroska can hold anything, and mostly hold video.
fn kind_of(format: FileFormat) -> Kind {
    match format {
        FileFormat::Mpeg4Part14 | FileFormat::ExtensibleBinaryMetaLanguage => Kind::Video,
        other => other.kind(),
    }
}

fn advice(format: &FileFormat) -> &'static str {
    match kind_of(*format) {
        Kind::Video => "`video = ...` plays it",
        Kind::Audio => "`audio = ...` plays it",
        _ => FORMATS,
    }
}

impl From<ImageError> for Undecodable {
    fn from(error: ImageError) -> Self {
        match error {
            ImageError::Limits(_) => Self::TooLarge,
            ImageError::Unsupported(lack) => Self::UnsupportedKind(lack.to_string()),
            other => Self::Damaged(other.to_string()),
        }
    }
}

pub fn limits() -> image::Limits {
    let mut limits = image::Limits::no_limits();
    limits.max_image_width = Some(MAX_SIDE);
    limits.max_image_height = Some(MAX_SIDE);
    limits.max_alloc = Some(MAX_DECODED_BYTES);
    limits
}

pub fn check_size([width, height]: [u64; 2], bytes_per_pixel: u64) -> Result<[u32; 2], Undecodable> {
    if width.max(height) > u64::from(MAX_SIDE) || width * height * bytes_per_pixel > MAX_DECODED_BYTES {
        return Err(Undecodable::TooLarge);
    }
    if width == 0 || height == 0 {
        return Err(Undecodable::Other(Error::new(code::MISSING_CONTENT, "it has no pixels")));
    }
    Ok([width as u32, height as u32])
}

/// Decodes a picture. Its signature decides the format, except for TGA, which has none and goes by `path`.
pub fn decode(path: &Path, bytes: &[u8]) -> Result<Decoded> {
    match decode_by_contents(path, bytes) {
        // JPEG-LS starts as a JPEG does, and a camera's raw file as a TIFF.
        Err(Undecodable::Damaged(_)) if is_named_as_other_picture(path) && !is_heif(bytes) => {
            Err(Error::unsupported("its format is not one that is read as a picture").note(CONVERSION))
        }
        decoded => Ok(decoded?),
    }
}

fn is_heif(bytes: &[u8]) -> bool {
    matches!(bytes.as_chunks().0, [_, kind, brand, ..] if kind == b"ftyp" && HEIF_BRANDS.contains(&brand))
}

fn decode_by_contents(path: &Path, bytes: &[u8]) -> Result<Decoded, Undecodable> {
    if is_heif(bytes) {
        return decode_heif(bytes);
    }
    let by_name = ImageFormat::from_path(path).ok().filter(|format| *format == ImageFormat::Tga);
    match image::guess_format(bytes).ok().or(by_name) {
        Some(ImageFormat::OpenExr) => exr::decode(bytes),
        Some(ImageFormat::Tiff) => match decode_usual(ImageFormat::Tiff, bytes) {
            Err(Undecodable::UnsupportedKind(_)) => tiff::decode(bytes),
            decoded => decoded,
        },
        Some(ImageFormat::Jpeg) => decode_jpeg(bytes),
        Some(ImageFormat::Ico) => decode_usual(ImageFormat::Ico, bytes).or_else(|error| {
            largest_icon(bytes).and_then(|png| decode_usual(ImageFormat::Png, png).ok()).ok_or(error)
        }),
        Some(format) if format.reading_enabled() => decode_usual(format, bytes),
        _ => Err(identify(path, bytes)),
    }
}

fn decode_usual(format: ImageFormat, bytes: &[u8]) -> Result<Decoded, Undecodable> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(limits());
    let mut decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    check_size([width.into(), height.into()], decoder.color_type().bytes_per_pixel().into())?;
    let orientation = decoder.orientation()?;
    // A picture with an unreadable profile is still worth showing.
    let profile = decoder.icc_profile().ok().flatten();
    let mut pixels = match cmyk::decode(format, bytes, [width, height], profile.as_deref()) {
        Some(in_srgb) => in_srgb.into(),
        None => DynamicImage::from_decoder(decoder)?,
    };
    pixels.apply_orientation(orientation);
    Ok(Decoded { pixels, colour: tags::colour_of(format, bytes, profile) })
}

/// Decodes a JPEG, and detects truncation.
///
/// The decoder silently paints missing data grey. Some complete files lack the end marker too, so a file counts as
/// truncated only if its pixels change with the bytes that are appended to it.
fn decode_jpeg(bytes: &[u8]) -> Result<Decoded, Undecodable> {
    const LAST_MARKER: [u8; 2] = [0xff, 0xd9];
    if bytes.ends_with(&LAST_MARKER) {
        return decode_usual(ImageFormat::Jpeg, bytes);
    }
    let continued = |byte: u8| decode_usual(ImageFormat::Jpeg, &[bytes, &[byte; 64], &LAST_MARKER].concat());
    let picture = continued(0x55)?;
    if continued(0xc3).is_ok_and(|other| other.pixels == picture.pixels) {
        Ok(picture)
    } else {
        Err(Undecodable::Other(Error::damaged("it is cut off")))
    }
}

/// The bytes of an ICO file from its largest picture on. The `image` crate refuses an embedded PNG that has no alpha.
fn largest_icon(bytes: &[u8]) -> Option<&[u8]> {
    let count = u16::from_le_bytes(*bytes.get(4..)?.first_chunk()?);
    let entries = bytes.get(6..)?.as_chunks::<16>().0.iter().take(count.into());
    // A width of 0 stands for 256.
    let largest = entries.max_by_key(|entry| entry[0].wrapping_sub(1))?;
    bytes.get(u32::from_le_bytes(*largest.last_chunk()?) as usize..)
}

fn identify(path: &Path, bytes: &[u8]) -> Undecodable {
    // `file_format` detects SVG only by an XML declaration, which icons and optimised files leave out.
    let is_svg = bytes.trim_ascii_start().starts_with(b"<svg");
    let format = if is_svg { FileFormat::ScalableVectorGraphics } else { FileFormat::from_bytes(bytes) };
    let error = match (format, kind_of(format)) {
        (FileFormat::PortableDocumentFormat, _) | (_, Kind::Image) => {
            Error::unsupported(format!("its format is {}, which is not read", describe(&format)))
                .note(CONVERSION)
        }
        (FileFormat::HypertextMarkupLanguage, _)
        | (_, Kind::Video | Kind::Audio | Kind::Model | Kind::Archive) => {
            Error::unsupported(format!("its format is {}, so it is no picture", describe(&format)))
                .note(advice(&format))
        }
        _ => match other_kind(path, bytes, "a picture") {
            Some(error) => error.note(FORMATS),
            None => return Undecodable::Unknown,
        },
    };
    Undecodable::Other(error)
}
