//! PNG, of 8 or 16 bits a channel.

use std::cell::OnceCell;
use std::fs::File;
use std::io::{self, BufReader, Write};

use super::{LABEL_KEY, PictureSettings, Saved, ends_with, sixteen_bits};
use crate::encode::{Bands, Compression};

const LAST_CHUNK: [u8; 8] = *b"IEND\xae\x42\x60\x82";
const CHUNK_BYTES: usize = 64 << 10;
const METRES_PER_INCH: f64 = 0.0254;

/// Keeps a failure to itself, since the library's stream panics at some and drops others.
struct Deferring<'a, W> {
    file: W,
    fault: &'a OnceCell<io::Error>,
}

impl<W: Write> Write for Deferring<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Err(fault) = self.file.write_all(bytes) {
            _ = self.fault.set(fault);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn encoder<W: Write>(file: W, bands: &Bands, settings: &PictureSettings) -> png::Encoder<'static, W> {
    let (compression, filter) = match settings.compression {
        Compression::None => (png::Compression::NoCompression, png::Filter::NoFilter),
        Compression::Fast => (png::Compression::Fast, png::Filter::Up),
        Compression::Balanced => (png::Compression::Balanced, png::Filter::Adaptive),
        Compression::Best => (png::Compression::High, png::Filter::Adaptive),
    };
    let mut encoder = png::Encoder::new(file, bands.size[0], bands.size[1]);
    encoder.set_color(if bands.has_alpha { png::ColorType::Rgba } else { png::ColorType::Rgb });
    encoder.set_depth(if settings.format.is_deep() { png::BitDepth::Sixteen } else { png::BitDepth::Eight });
    encoder.set_compression(compression);
    encoder.set_filter(filter);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    encoder.set_pixel_dims(settings.dpi.map(|dpi| {
        let per_metre = (f64::from(dpi) / METRES_PER_INCH).round() as u32;
        png::PixelDimensions { xppu: per_metre, yppu: per_metre, unit: png::Unit::Meter }
    }));
    encoder
}

pub fn write(bands: &mut Bands, file: impl Write, settings: &PictureSettings) -> io::Result<()> {
    let fault = OnceCell::new();
    let mut encoder = encoder(Deferring { file, fault: &fault }, bands, settings);
    if let Some(label) = &settings.label {
        encoder.add_text_chunk(LABEL_KEY.into(), label.to_string())?;
    }
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer_with_size(CHUNK_BYTES)?;
    while fault.get().is_none()
        && let Some(band) = bands.next()
    {
        if settings.format.is_deep() {
            let bytes: Vec<u8> = sixteen_bits(&band).into_iter().flat_map(u16::to_be_bytes).collect();
            stream.write_all(&bytes)?;
        } else {
            stream.write_all(band.as_bytes())?;
        }
    }
    // Each writes its end as it is dropped.
    drop(stream);
    drop(writer);
    fault.into_inner().map_or(Ok(()), Err)
}

pub fn examine(mut file: BufReader<File>) -> Option<Saved> {
    let reader = png::Decoder::new(&mut file).read_info().ok()?;
    let info = reader.info();
    let chunk = info.uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == LABEL_KEY);
    let saved = Saved::Picture { size: info.size().into(), label: chunk.map(|chunk| chunk.text.clone()) };
    drop(reader);
    ends_with(&mut file, LAST_CHUNK).then_some(saved)
}
