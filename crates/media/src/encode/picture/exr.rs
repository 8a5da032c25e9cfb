//! Writes OpenEXR with 32-bit floats. EXR viewers expect linear light with premultiplied alpha.

use std::fs::File;
use std::io::{self, BufReader, Seek, Write};

use exr::block::writer::ChunksWriter;
use exr::block::{BlockIndex, UncompressedBlock};
use exr::meta::attribute::{AttributeValue, ChannelDescription, LineOrder, SampleType, Text, TimeCode};
use exr::meta::header::Header;
use exr::meta::{BlockDescription, MetaData};

use super::{LABEL_KEY, PictureSettings, SavedPicture, classify};
use crate::colour::{Colorspace, to_linear};
use crate::encode::{Compression, Metadata, Strips};

fn header(strips: &Strips, settings: &PictureSettings) -> Header {
    // EXR stores channels in alphabetical order.
    let names = &["A", "B", "G", "R"][usize::from(!strips.has_alpha)..];
    let channels = names.iter().map(|name| ChannelDescription::named(*name, SampleType::F32)).collect();
    // All these methods use blocks of one row.
    let compression = match settings.compression {
        Compression::None => exr::compression::Compression::Uncompressed,
        Compression::Fast => exr::compression::Compression::RLE,
        Compression::Balanced | Compression::Best => exr::compression::Compression::ZIP1,
    };
    let [width, height] = strips.size.map(|side| side as usize);
    let header = Header::new(Text::default(), (width, height), channels);
    let mut header = header.with_encoding(compression, BlockDescription::ScanLines, LineOrder::Increasing);
    header.own_attributes.layer_name = None;
    if let Some(label) = settings.label.as_deref() {
        header.own_attributes.other.insert(LABEL_KEY.into(), AttributeValue::Text(label.into()));
    }
    add_metadata(&mut header, &settings.metadata);
    header
}

fn add_metadata(header: &mut Header, Metadata { credits, timecode, transfer: _ }: &Metadata) {
    let text_of = |tags: &[exif::Tag]| {
        credits
            .first_of(tags)?
            .split(|byte| *byte == 0)
            .find(|part| !part.is_empty())
            .map(Text::from_slice_unchecked)
    };
    header.own_attributes.owner = text_of(&[exif::Tag::Copyright, exif::Tag::Artist]);
    header.own_attributes.capture_date = text_of(&[exif::Tag::DateTimeOriginal]);
    // The timecode attribute cannot hold rates above 30.
    header.shared_attributes.time_code = timecode.filter(|timecode| timecode.rate <= 30).map(|timecode| {
        let [hours, minutes, seconds, frame] = timecode.fields().map(|field| field as u8);
        TimeCode { hours, minutes, seconds, frame, drop_frame: timecode.is_drop_frame, ..TimeCode::default() }
    });
}

pub fn write(strips: &mut Strips, file: impl Write + Seek, settings: &PictureSettings) -> io::Result<()> {
    let channel_count = if strips.has_alpha { 4 } else { 3 };
    let row_length = channel_count * strips.size[0] as usize;
    let headers = std::iter::once(header(strips, settings)).collect();
    let written = exr::block::write(file, headers, true, |meta, chunks| {
        let channels = &meta.headers[0].channels;
        let mut compressor = chunks.sequential_blocks_compressor(&meta);
        let mut blocks = meta.enumerate_ordered_header_block_indices();
        for strip in strips {
            let mut floats = if channel_count == 4 {
                strip.into_rgba32f().into_raw()
            } else {
                strip.into_rgb32f().into_raw()
            };
            if settings.colorspace != Colorspace::Raw {
                to_linear(&mut floats, channel_count);
            }
            for (row, (number, index)) in floats.chunks(row_length).zip(&mut blocks) {
                let block = UncompressedBlock::from_lines(channels, index, |line| {
                    let component = channel_count - 1 - line.location.channel;
                    let written = line.write_samples(|x| row[channel_count * x + component]);
                    written.expect("a line has room for its samples");
                });
                compressor.compress_block(number, block)?;
            }
        }
        blocks.next().map_or(Ok(()), |_| Err(exr::error::Error::Aborted))
    });
    match written {
        Ok(()) | Err(exr::error::Error::Aborted) => Ok(()),
        Err(exr::error::Error::Io(error)) => Err(error),
        Err(other) => Err(io::Error::other(other)),
    }
}

pub fn examine(mut file: BufReader<File>) -> Option<SavedPicture> {
    let headers = MetaData::read_from_buffered(&mut file, false).ok()?.headers;
    let header = headers.first()?;
    let size = [header.layer_size.0 as u32, header.layer_size.1 as u32];
    let Some(AttributeValue::Text(label)) = header.own_attributes.other.get(&Text::from(LABEL_KEY)) else {
        return Some(SavedPicture::Picture { size, label: None });
    };
    let saved = SavedPicture::Picture { size, label: Some(label.to_string()) };
    Some(classify(Some(saved), has_last_row(file).unwrap_or(false)))
}

fn has_last_row(mut file: BufReader<File>) -> exr::error::Result<bool> {
    file.rewind()?;
    let is_last = |meta: &MetaData, _, block: BlockIndex| {
        block.pixel_position.1 + block.pixel_size.1 == meta.headers[block.layer].layer_size.1
    };
    Ok(exr::block::read(file, false)?.filter_chunks(false, is_last)?.all(|chunk| chunk.is_ok()))
}
