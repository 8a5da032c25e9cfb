//! PNG, of 8 or 16 bits a channel.

use std::cell::OnceCell;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Write};

use super::{LABEL_KEY, PictureSettings, Saved, ends_with, judge, sixteen_bits, tiff};
use crate::encode::{Compression, Strips};

const LAST_CHUNK: [u8; 8] = *b"IEND\xae\x42\x60\x82";
const CHUNK_BYTES: usize = 64 << 10;
/// Each byte of a row is stored as its difference from the one above.
const FILTER_UP: u8 = 2;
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

/// For the library's stream. `None` where [`write_quickly`] takes its place.
fn stream_settings(compression: Compression) -> Option<(png::Compression, png::Filter)> {
    match compression {
        Compression::None => Some((png::Compression::NoCompression, png::Filter::NoFilter)),
        Compression::Fast => None,
        Compression::Balanced => Some((png::Compression::Balanced, png::Filter::Adaptive)),
        Compression::Best => Some((png::Compression::High, png::Filter::Adaptive)),
    }
}

fn encoder<W: Write>(file: W, strips: &Strips, settings: &PictureSettings) -> png::Encoder<'static, W> {
    let mut encoder = png::Encoder::new(file, strips.size[0], strips.size[1]);
    encoder.set_color(if strips.has_alpha { png::ColorType::Rgba } else { png::ColorType::Rgb });
    encoder.set_depth(if settings.format.is_deep() { png::BitDepth::Sixteen } else { png::BitDepth::Eight });
    if let Some((compression, filter)) = stream_settings(settings.compression) {
        encoder.set_compression(compression);
        encoder.set_filter(filter);
    }
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    encoder.set_pixel_dims(settings.dpi.map(|dpi| {
        let per_metre = (f64::from(dpi) / METRES_PER_INCH).round() as u32;
        png::PixelDimensions { xppu: per_metre, yppu: per_metre, unit: png::Unit::Meter }
    }));
    encoder
}

pub fn write(strips: &mut Strips, file: impl Write, settings: &PictureSettings) -> io::Result<()> {
    let fault = OnceCell::new();
    let mut encoder = encoder(Deferring { file, fault: &fault }, strips, settings);
    if let Some(label) = &settings.label {
        encoder.add_text_chunk(LABEL_KEY.into(), label.to_string())?;
    }
    let mut writer = encoder.write_header()?;
    if !settings.metadata.credits.is_empty() {
        writer.write_chunk(
            png::chunk::eXIf,
            &tiff::exif(&PictureSettings { label: None, ..settings.clone() })?,
        )?;
    }
    let pixel_bytes = (3 + usize::from(strips.has_alpha)) * if settings.format.is_deep() { 2 } else { 1 };
    let row_bytes = strips.size[0] as usize * pixel_bytes;
    let mut bytes =
        strips.take_while(|_| fault.get().is_none()).map(|strip| match settings.format.is_deep() {
            true => sixteen_bits(&strip).into_iter().flat_map(u16::to_be_bytes).collect(),
            false => strip.into_bytes(),
        });
    if stream_settings(settings.compression).is_none() {
        write_quickly(&mut writer, bytes, row_bytes)?;
    } else {
        let mut stream = writer.stream_writer_with_size(CHUNK_BYTES)?;
        bytes.try_for_each(|strip| stream.write_all(&strip))?;
    }
    // It writes its end as it is dropped.
    drop(writer);
    fault.into_inner().map_or(Ok(()), Err)
}

/// Takes each piece that it is given as a chunk of pixels.
struct Chunks<'a, W: Write>(&'a mut png::Writer<W>);

impl<W: Write> Write for Chunks<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write_chunk(png::chunk::IDAT, bytes)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The library's stream has the same compressor, but makes a call and a copy for every eight bytes that come out of it.
fn write_quickly(
    writer: &mut png::Writer<impl Write>,
    strips: impl Iterator<Item = Vec<u8>>,
    row_bytes: usize,
) -> io::Result<()> {
    let mut compressor = fdeflate::Compressor::new(BufWriter::with_capacity(CHUNK_BYTES, Chunks(writer)))?;
    let mut filtered = vec![FILTER_UP; 1 + row_bytes];
    let mut last_row = vec![0; row_bytes];
    for strip in strips {
        let mut above = last_row.as_slice();
        for row in strip.chunks(row_bytes) {
            for ((difference, own), above) in filtered[1..].iter_mut().zip(row).zip(above) {
                *difference = own.wrapping_sub(*above);
            }
            compressor.write_data(&filtered)?;
            above = row;
        }
        last_row = above.into();
    }
    compressor.finish()?.flush()
}

fn read_head(file: &mut BufReader<File>) -> Option<Saved> {
    let reader = png::Decoder::new(file).read_info().ok()?;
    let info = reader.info();
    let chunk = info.uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == LABEL_KEY);
    Some(Saved::Picture { size: info.size().into(), label: chunk.map(|chunk| chunk.text.clone()) })
}

pub fn examine(mut file: BufReader<File>) -> Saved {
    judge(read_head(&mut file), ends_with(&mut file, LAST_CHUNK))
}
