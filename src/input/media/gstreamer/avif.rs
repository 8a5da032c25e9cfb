//! An AVIF picture, which is one frame of AV1 and perhaps a second for its alpha.

use std::io::Cursor;

use gstreamer::prelude::*;
use gstreamer::{self as gst};
use gstreamer_app::{AppSink, AppSrc};
use gstreamer_video::VideoColorMatrix;
use image::metadata::Orientation;
use image::{DynamicImage, Rgba32FImage};

use super::colours::Coding;
use super::convert::Converter;
use super::elements::{initialise, launch};
use super::flow::{Flow, Origin};
use crate::input::media::Played;
use crate::input::picture::{Undecodable, check_size};
use crate::iso_boxes::Boxes;
use crate::scene::Precision;

const PIPELINE: &str = "appsrc name=source caps=video/x-av1 ! av1parse ! decodebin ! appsink name=sink";
/// A stream has one before each frame, and a picture leaves it out.
const TEMPORAL_DELIMITER: [u8; 2] = [0x12, 0];
const ALPHA: Coding = Coding { luma_weights: Some((0.299, 0.114)), is_full_range: true };

/// The contents of each of the file's properties that has this type.
fn properties(bytes: &[u8], kind: &[u8; 4]) -> std::io::Result<Vec<Vec<u8>>> {
    let mut boxes = Boxes(Cursor::new(bytes));
    let found = boxes.find(0..bytes.len() as u64, &[b"meta", b"iprp", b"ipco", kind])?;
    Ok(found.into_iter().map(|range| bytes[range.start as usize..range.end as usize].to_vec()).collect())
}

/// What a `colr` property says, which outranks the frame's own header.
fn coding(property: &[u8]) -> Option<Coding> {
    let &[_, _, _, _, _, matrix, flags] = property.strip_prefix(b"nclx")? else { return None };
    let matrix = match matrix {
        1 => VideoColorMatrix::Bt709,
        5 | 6 => VideoColorMatrix::Bt601,
        9 => VideoColorMatrix::Bt2020,
        _ => return None,
    };
    Some(Coding { luma_weights: matrix.kr_kb().ok(), is_full_range: flags >= 0x80 })
}

/// Returns the picture, and whether it has more than 8 bits.
fn decode_frame(frame: &[u8], coding: Option<Coding>) -> Played<(Rgba32FImage, bool)> {
    let pipeline: gst::Bin = launch(PIPELINE)?.downcast().expect("several elements make a bin");
    let source: AppSrc = pipeline.by_name("source").and_downcast().expect("it is in the description");
    let sink: AppSink = pipeline.by_name("sink").and_downcast().expect("it is in the description");
    let mut flow = Flow::start(pipeline.upcast(), sink, Origin::Device, "picture")?;
    _ = source.push_buffer(gst::Buffer::from_slice([&TEMPORAL_DELIMITER, frame].concat()));
    _ = source.end_of_stream();
    let sample = flow.pull()?.ok_or_else(|| flow.nothing_came())?;
    let mut converter = Converter::new(true);
    converter.coding = coding;
    converter.scales_grey = true;
    let pixels = converter.pixels(&sample)?;
    let mut levels = Vec::new();
    for row in (0..pixels.size[1]).map(|number| pixels.row(number)) {
        match pixels.precision {
            Precision::U8 => levels.extend(row.iter().map(|&level| f32::from(level) / 255.0)),
            Precision::F16 => {
                levels
                    .extend(row.as_chunks().0.iter().map(|&bytes| half::f16::from_ne_bytes(bytes).to_f32()));
            }
            Precision::F32 => levels.extend(row.as_chunks().0.iter().map(|&bytes| f32::from_ne_bytes(bytes))),
        }
    }
    let picture = Rgba32FImage::from_raw(pixels.size[0], pixels.size[1], levels).expect("each row is whole");
    Ok((picture, pixels.precision != Precision::U8))
}

fn refusal(error: avif_parse::Error) -> Undecodable {
    match error {
        avif_parse::Error::Unsupported(what) => Undecodable::UnsupportedKind(what.into()),
        other => Undecodable::Damaged(other.to_string()),
    }
}

pub fn decode_avif(bytes: &[u8]) -> Result<DynamicImage, Undecodable> {
    initialise().map_err(Undecodable::Other)?;
    let file = avif_parse::read_avif(&mut Cursor::new(bytes)).map_err(refusal)?;
    let header = file.primary_item_metadata().map_err(refusal)?;
    check_size([header.max_frame_width.get().into(), header.max_frame_height.get().into()], 16)?;
    let property = |kind| properties(bytes, kind).map_err(|error| Undecodable::Damaged(error.to_string()));
    let stated = property(b"colr")?.iter().find_map(|property| coding(property));
    let (mut picture, is_deep) = decode_frame(&file.primary_item, stated).map_err(Undecodable::Other)?;
    if let Some(frame) = &file.alpha_item {
        let (alpha, _) = decode_frame(frame, Some(ALPHA)).map_err(Undecodable::Other)?;
        for (pixel, alpha) in picture.pixels_mut().zip(alpha.pixels()) {
            let divisor = if file.premultiplied_alpha { alpha[1].max(f32::EPSILON) } else { 1.0 };
            pixel.0 = pixel.0.map(|level| (level / divisor).min(1.0));
            pixel[3] = alpha[1];
        }
    }
    let mut picture = DynamicImage::from(picture);
    if !is_deep {
        picture = picture.into_rgba8().into();
    }
    if let Some(quarters) = property(b"irot")?.concat().first() {
        use Orientation::{NoTransforms, Rotate90, Rotate180, Rotate270};
        picture.apply_orientation([NoTransforms, Rotate270, Rotate180, Rotate90][usize::from(quarters & 3)]);
    }
    if let Some(axis) = property(b"imir")?.concat().first() {
        picture.apply_orientation(if axis & 1 == 0 {
            Orientation::FlipVertical
        } else {
            Orientation::FlipHorizontal
        });
    }
    Ok(picture)
}
