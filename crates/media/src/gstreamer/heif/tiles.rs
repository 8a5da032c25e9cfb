//! Decodes the coded pictures of a HEIF file, each of which is one frame of HEVC or AV1.

use gstreamer::prelude::*;
use gstreamer::{self as gst, ClockTime};
use gstreamer_app::{AppSink, AppSrc};

use super::items::Item;
use super::{damaged, size_of};
use crate::Error;
use crate::decode::picture::Undecodable;
use crate::decode::picture::decode::CONVERSION;
use crate::gstreamer::allocation::accept_any_layout;
use crate::gstreamer::elements::{disable_direct_rendering, launch};
use crate::gstreamer::reader::{PipelineReader, PipelineSource};

/// An AV1 stream needs this OBU before each frame, and AVIF leaves it out.
const TEMPORAL_DELIMITER: [u8; 2] = [0x12, 0];
/// Encoders pad a picture to whole blocks. A frame with more padding than this is refused, since its size was never
/// checked.
const MAX_PADDING: u32 = 128;
/// Tiles may share their bytes, so a small file could declare far more coded data than it holds.
const MAX_CODED_BYTES: u64 = 2 << 30;

pub struct TileDecoder {
    source: AppSrc,
    reader: PipelineReader,
}

impl TileDecoder {
    /// A decoder for tiles with the codec and the size of `first`.
    pub fn new(first: &Item) -> Result<Self, Undecodable> {
        let (parser, media_type) = match &first.kind {
            b"hvc1" => ("h265parse", "video/x-h265"),
            b"av01" => ("av1parse", "video/x-av1"),
            other => {
                return Err(Undecodable::UnsupportedKind(format!(
                    "HEIF with an item of type `{}`",
                    other.escape_ascii()
                )));
            }
        };
        let [width, height] = size_of(first)?.map(|side| side + MAX_PADDING);
        let description = format!(
            "appsrc name=source format=time ! {parser} ! {media_type},width=[1,{width}],height=[1,{height}] \
             ! decodebin ! appsink name=sink"
        );
        let pipeline = launch(&description)?;
        let bin: &gst::Bin = pipeline.downcast_ref().expect("several elements make a bin");
        bin.connect_deep_element_added(|_, _, element| disable_direct_rendering(element));
        let source: AppSrc = bin.by_name("source").and_downcast().expect("it is in the description");
        let sink: AppSink = bin.by_name("sink").and_downcast().expect("it is in the description");
        accept_any_layout(&sink);
        let reader = PipelineReader::start(pipeline, sink, PipelineSource::Device, "picture")?;
        Ok(Self { source, reader })
    }

    /// Queues all tiles and ends the stream. Call this only once.
    pub fn push(&self, tiles: &[&Item]) -> Result<(), Undecodable> {
        let extents = tiles.iter().flat_map(|tile| tile.extents.iter().flatten());
        if extents.map(|extent| extent.len() as u64).sum::<u64>() > MAX_CODED_BYTES {
            return Err(Undecodable::TooLarge);
        }
        for (number, tile) in tiles.iter().enumerate() {
            let data = tile.extents.as_ref().ok_or_else(|| damaged("it is cut off"))?.concat();
            let (caps, data) = match tile.properties_of(b"hvcC").next() {
                Some(configuration) => {
                    let caps = gst::Caps::builder("video/x-h265")
                        .field("stream-format", "hvc1")
                        .field("alignment", "au");
                    (caps.field("codec_data", gst::Buffer::from_slice(configuration.to_vec())).build(), data)
                }
                None => {
                    (gst::Caps::new_empty_simple("video/x-av1"), [&TEMPORAL_DELIMITER, &data[..]].concat())
                }
            };
            let mut buffer = gst::Buffer::from_mut_slice(data);
            buffer.make_mut().set_pts(ClockTime::from_seconds(number as u64));
            // Any failure is reported on the bus.
            _ = self.source.push_sample(&gst::Sample::builder().buffer(&buffer).caps(&caps).build());
        }
        _ = self.source.end_of_stream();
        Ok(())
    }

    /// The next tile.
    pub fn pull(&mut self) -> Result<gst::Sample, Undecodable> {
        match self.reader.pull() {
            Ok(Some(sample)) => Ok(sample),
            Ok(None) | Err(_) if self.reader.lacks_plugin() => {
                Err(Undecodable::Other(self.reader.no_samples_error()))
            }
            Ok(None) | Err(_) => Err(Undecodable::Other(
                Error::unsupported("GStreamer cannot decode it, so it is damaged or of a rare kind")
                    .note(CONVERSION),
            )),
        }
    }
}
