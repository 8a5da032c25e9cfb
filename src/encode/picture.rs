//! One frame as a file.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom};
use std::path::Path;

use exr::prelude::{AttributeValue, Image, SpecificChannels, Text, Vec2, WritableImage};
use image::DynamicImage;

use super::write_whole;
use crate::source::Diagnostic;

/// The key of the text that says what a frame is of.
const LABEL_KEY: &str = "grimoire";
const PNG_START: &[u8] = b"\x89PNG";
const PNG_END: [u8; 8] = *b"IEND\xae\x42\x60\x82";

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum PictureFormat {
    /// 8 bits a channel
    Png,
    /// 16 bits a channel
    Png16,
    /// 32-bit floats, not clamped
    Exr,
}

impl PictureFormat {
    pub fn extension(self) -> &'static str {
        if self == Self::Exr { "exr" } else { "png" }
    }
}

#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Compression {
    /// The largest files
    None,
    /// Nearly as quick as none
    Fast,
    /// Smaller, and several times slower
    Balanced,
    /// The smallest files
    Best,
}

pub fn save(
    image: DynamicImage,
    path: &Path,
    format: PictureFormat,
    compression: Compression,
    label: Option<&str>,
) -> Result<(), Diagnostic> {
    write_whole(path, |file| match format {
        PictureFormat::Exr => write_exr(image, file, label).map_err(|error| match error {
            exr::error::Error::Io(error) => error,
            other => io::Error::other(other),
        }),
        PictureFormat::Png | PictureFormat::Png16 => {
            write_png(&image, file, format == PictureFormat::Png16, compression, label)
        }
    })
}

/// Unless it is to be deep, the picture must have 8 bits a channel.
pub fn write_png(
    image: &DynamicImage,
    file: impl io::Write,
    is_deep: bool,
    compression: Compression,
    label: Option<&str>,
) -> io::Result<()> {
    let (compression, filter) = match compression {
        Compression::None => (png::Compression::NoCompression, png::Filter::NoFilter),
        Compression::Fast => (png::Compression::Fast, png::Filter::Up),
        Compression::Balanced => (png::Compression::Balanced, png::Filter::Adaptive),
        Compression::Best => (png::Compression::High, png::Filter::Adaptive),
    };
    let mut encoder = png::Encoder::new(file, image.width(), image.height());
    encoder.set_color(if image.has_alpha() { png::ColorType::Rgba } else { png::ColorType::Rgb });
    encoder.set_depth(if is_deep { png::BitDepth::Sixteen } else { png::BitDepth::Eight });
    encoder.set_compression(compression);
    encoder.set_filter(filter);
    let bytes: Cow<[u8]> = if is_deep {
        let levels =
            if image.has_alpha() { image.to_rgba16().into_raw() } else { image.to_rgb16().into_raw() };
        levels.into_iter().flat_map(u16::to_be_bytes).collect()
    } else {
        image.as_bytes().into()
    };
    let write = || {
        if let Some(label) = label {
            encoder.add_text_chunk(LABEL_KEY.into(), label.into())?;
        }
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&bytes)?;
        writer.finish()
    };
    write().map_err(|error| match error {
        png::EncodingError::IoError(error) => error,
        other => io::Error::other(other),
    })
}

fn write_exr(image: DynamicImage, file: &mut BufWriter<File>, label: Option<&str>) -> exr::error::UnitResult {
    let size = (image.width() as usize, image.height() as usize);
    let attribute = label.map(|label| (Text::from(LABEL_KEY), AttributeValue::Text(label.into())));
    if image.has_alpha() {
        let pixels = image.into_rgba32f();
        let pixel = |Vec2(x, y)| <(f32, f32, f32, f32)>::from(pixels[(x as u32, y as u32)].0);
        let mut picture = Image::from_channels(size, SpecificChannels::rgba(pixel));
        picture.layer_data.attributes.other.extend(attribute);
        picture.write().to_buffered(file)
    } else {
        let pixels = image.into_rgb32f();
        let pixel = |Vec2(x, y)| <(f32, f32, f32)>::from(pixels[(x as u32, y as u32)].0);
        let mut picture = Image::from_channels(size, SpecificChannels::rgb(pixel));
        picture.layer_data.attributes.other.extend(attribute);
        picture.write().to_buffered(file)
    }
}

/// What a file turns out to be, by its two ends.
pub enum Saved {
    Picture {
        size: [u32; 2],
        label: Option<String>,
    },
    /// As a power cut or a broken copy leaves it.
    CutOff,
    Unknown,
}

pub fn examine(path: &Path) -> Saved {
    // Opening a named pipe would wait for ever.
    let Some(file) = path.is_file().then(|| File::open(path).ok()).flatten() else { return Saved::Unknown };
    let mut file = BufReader::new(file);
    match io::BufRead::fill_buf(&mut file) {
        Ok([]) => Saved::CutOff,
        Ok(head) if head.starts_with(PNG_START) => examine_png(file).unwrap_or(Saved::CutOff),
        _ => examine_exr(file).unwrap_or(Saved::Unknown),
    }
}

fn examine_png(mut file: BufReader<File>) -> Option<Saved> {
    let reader = png::Decoder::new(&mut file).read_info().ok()?;
    let info = reader.info();
    let chunk = info.uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == LABEL_KEY);
    let saved = Saved::Picture { size: info.size().into(), label: chunk.map(|chunk| chunk.text.clone()) };
    drop(reader);
    let mut end = [0; PNG_END.len()];
    file.seek(SeekFrom::End(-(PNG_END.len() as i64))).and_then(|_| file.read_exact(&mut end)).ok()?;
    (end == PNG_END).then_some(saved)
}

fn examine_exr(file: BufReader<File>) -> Option<Saved> {
    let headers = exr::meta::MetaData::read_from_buffered(file, false).ok()?.headers;
    let header = headers.first()?;
    let label = match header.own_attributes.other.get(&Text::from(LABEL_KEY)) {
        Some(AttributeValue::Text(text)) => Some(text.to_string()),
        _ => None,
    };
    Some(Saved::Picture { size: [header.layer_size.0 as u32, header.layer_size.1 as u32], label })
}
