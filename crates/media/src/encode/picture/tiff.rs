//! Writes TIFF with 8 or 16 bits a channel, and the EXIF blocks of other formats.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Seek, Write};

use tiff::encoder::compression::{CompressionAlgorithm, Deflate, DeflateLevel};
use tiff::encoder::{DirectoryEncoder, Rational, TiffEncoder, TiffKind, TiffKindBig, TiffKindStandard};
use tiff::tags::{CompressionMethod, ExtraSamples, PhotometricInterpretation, ResolutionUnit, Tag, Type};
use tiff::{Directory, TiffError, TiffResult};

use super::{Author, PictureSettings, SRGB_PROFILE, SavedPicture, label_in, sixteen_bits};
use crate::encode::strips::STRIP_ROWS;
use crate::encode::{Compression, Strips};

/// A classic TIFF has 32-bit offsets. More pixel bytes than this need a BigTIFF, which fewer programs read.
const MAX_PLAIN_BYTES: u64 = 4_000_000_000;
/// The resolution tag is required, and programs assume this value.
const USUAL_DPI: u16 = 72;
const EXIF_SRGB: u16 = 1;
const CHROMA_POSITION_TAG: u16 = 0x0213;

fn into_io(error: TiffError) -> io::Error {
    match error {
        TiffError::IoError(error) => error,
        other => io::Error::other(other),
    }
}

fn bytes_per_row(strips: &Strips, settings: &PictureSettings) -> usize {
    let channels = if strips.has_alpha { 4 } else { 3 };
    strips.size[0] as usize * channels * if settings.format.is_deep() { 2 } else { 1 }
}

pub fn write(strips: &mut Strips, file: impl Write + Seek, settings: &PictureSettings) -> io::Result<()> {
    let bytes = bytes_per_row(strips, settings) as u64 * u64::from(strips.size[1]);
    let written = if bytes > MAX_PLAIN_BYTES {
        write_as::<TiffKindBig>(strips, file, settings)
    } else {
        write_as::<TiffKindStandard>(strips, file, settings)
    };
    written.map_err(into_io)
}

/// Writes the strips by hand, since the `tiff` crate compresses only when it gets the whole picture at once.
fn write_as<K: TiffKind>(
    strips: &mut Strips,
    file: impl Write + Seek,
    settings: &PictureSettings,
) -> TiffResult<()> {
    let level = match settings.compression {
        Compression::None => None,
        Compression::Fast => Some(DeflateLevel::Fast),
        Compression::Balanced => Some(DeflateLevel::Balanced),
        Compression::Best => Some(DeflateLevel::Best),
    };
    let mut encoder = TiffEncoder::<_, K>::new_generic(file)?;
    let mut directory = main_directory(&mut encoder, settings)?;
    let strip_bytes = bytes_per_row(strips, settings) * STRIP_ROWS as usize;
    let mut offsets = Vec::new();
    let mut lengths = Vec::new();
    for strip in strips.by_ref() {
        let levels = settings.format.is_deep().then(|| sixteen_bits(&strip));
        let bytes = levels.as_deref().map_or(strip.as_bytes(), bytemuck::cast_slice);
        for strip in bytes.chunks(strip_bytes) {
            let stored = compressed(strip, level)?;
            offsets.push(K::convert_offset(directory.write_data(&*stored)?)?);
            lengths.push(K::convert_offset(stored.len() as u64)?);
        }
    }
    let method = if level.is_some() { CompressionMethod::Deflate } else { CompressionMethod::None };
    directory.write_tag(Tag::Compression, method.to_u16())?;
    directory.write_tag(Tag::RowsPerStrip, STRIP_ROWS)?;
    directory.write_tag(Tag::StripOffsets, K::convert_slice(&offsets))?;
    directory.write_tag(Tag::StripByteCounts, K::convert_slice(&lengths))?;
    describe_pixels(&mut directory, strips, settings)?;
    describe_origin(&mut directory, settings)?;
    directory.finish()
}

/// The result is padded to an even length, because TIFF wants even offsets.
fn compressed(strip: &[u8], level: Option<DeflateLevel>) -> io::Result<Cow<'_, [u8]>> {
    let mut stored = Cow::Borrowed(strip);
    if let Some(level) = level {
        let mut bytes = Vec::new();
        Deflate::with_level(level).write_to(&mut bytes, strip)?;
        stored = bytes.into();
    }
    if stored.len() % 2 == 1 {
        stored.to_mut().push(0);
    }
    Ok(stored)
}

fn describe_pixels(
    directory: &mut DirectoryEncoder<impl Write + Seek, impl TiffKind>,
    strips: &Strips,
    settings: &PictureSettings,
) -> TiffResult<()> {
    let channels: u16 = if strips.has_alpha { 4 } else { 3 };
    let bits: u16 = if settings.format.is_deep() { 16 } else { 8 };
    directory.write_tag(Tag::ImageWidth, strips.size[0])?;
    directory.write_tag(Tag::ImageLength, strips.size[1])?;
    directory.write_tag(Tag::SamplesPerPixel, channels)?;
    directory.write_tag(Tag::BitsPerSample, &[bits; 4][..channels.into()])?;
    directory.write_tag(Tag::PhotometricInterpretation, PhotometricInterpretation::RGB.to_u16())?;
    if strips.has_alpha {
        directory.write_tag(Tag::ExtraSamples, ExtraSamples::UnassociatedAlpha.to_u16())?;
    }
    write_bytes(directory, Tag::IccProfile.to_u16(), Type::UNDEFINED, &SRGB_PROFILE)
}

/// Writes a tag from raw bytes. The `tiff` crate refuses UTF-8 text, and has no method for the `UNDEFINED` type.
fn write_bytes(
    directory: &mut DirectoryEncoder<impl Write + Seek, impl TiffKind>,
    tag: u16,
    kind: Type,
    bytes: &[u8],
) -> TiffResult<()> {
    let entry = directory.write_entry_bytes(kind, bytes)?;
    directory.extend_from(&Directory::from_iter([(Tag::from_u16_exhaustive(tag), entry)]));
    Ok(())
}

fn write_credits(
    directory: &mut DirectoryEncoder<impl Write + Seek, impl TiffKind>,
    settings: &PictureSettings,
    context: exif::Context,
) -> TiffResult<()> {
    for (tag, text) in settings.metadata.credits.fields_in(context) {
        // A null ends the text, and a second keeps the next value at an even offset.
        let nulls = &[0; 2][text.len() % 2..];
        write_bytes(directory, tag, Type::ASCII, &[text, nulls].concat())?;
    }
    Ok(())
}

/// Starts the picture's directory, after first writing the EXIF directory if there are tags for it.
fn main_directory<'a, W: Write + Seek, K: TiffKind>(
    encoder: &'a mut TiffEncoder<W, K>,
    settings: &PictureSettings,
) -> TiffResult<DirectoryEncoder<'a, W, K>> {
    if settings.metadata.credits.fields_in(exif::Context::Exif).next().is_none() {
        return encoder.image_directory();
    }
    let mut of_exif = encoder.extra_directory()?;
    write_bytes(&mut of_exif, exif::Tag::ExifVersion.number(), Type::UNDEFINED, b"0232")?;
    of_exif.write_tag(Tag::from_u16_exhaustive(exif::Tag::ColorSpace.number()), EXIF_SRGB)?;
    write_credits(&mut of_exif, settings, exif::Context::Exif)?;
    let place = of_exif.finish_with_offsets()?;
    let mut directory = encoder.image_directory()?;
    directory.write_tag(Tag::ExifDirectory, K::convert_slice(&[place.offset]))?;
    Ok(directory)
}

fn describe_origin(
    directory: &mut DirectoryEncoder<impl Write + Seek, impl TiffKind>,
    settings: &PictureSettings,
) -> TiffResult<()> {
    for tag in [Tag::XResolution, Tag::YResolution] {
        directory.write_tag(tag, Rational { n: settings.dpi.unwrap_or(USUAL_DPI).into(), d: 1 })?;
    }
    directory.write_tag(Tag::ResolutionUnit, ResolutionUnit::Inch.to_u16())?;
    write_credits(directory, settings, exif::Context::Tiff)?;
    settings.software().map_or(Ok(()), |software| directory.write_tag(Tag::Software, software.as_str()))
}

/// Builds an EXIF block, which is a TIFF with no pixels.
pub fn exif(settings: &PictureSettings) -> io::Result<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes).map_err(into_io)?;
    let mut directory = main_directory(&mut encoder, settings).map_err(into_io)?;
    // EXIF requires this tag. The value 1 says that chroma samples are centred between luma samples.
    directory.write_tag(Tag::from_u16_exhaustive(CHROMA_POSITION_TAG), 1u16).map_err(into_io)?;
    describe_origin(&mut directory, settings).and_then(|()| directory.finish()).map_err(into_io)?;
    Ok(bytes.into_inner())
}

fn read_directory(file: BufReader<File>) -> TiffResult<SavedPicture> {
    let mut decoder = tiff::decoder::Decoder::new(file)?;
    let label = decoder.get_tag_ascii_string(Tag::Software).ok().as_deref().and_then(label_in);
    Ok(SavedPicture::Picture { size: decoder.dimensions()?.into(), label })
}

/// Our TIFF files have their directory last, so a truncated file does not open and has no label.
pub fn examine(file: BufReader<File>) -> SavedPicture {
    match read_directory(file) {
        Err(TiffError::IoError(error)) if error.kind() == io::ErrorKind::UnexpectedEof => {
            SavedPicture::CutOff(Author::Unknown)
        }
        other => other.unwrap_or(SavedPicture::Unknown),
    }
}
