//! Puts encoded frames and sound into Matroska, of which WebM is a part.
//!
//! GStreamer's muxer cannot store alpha, takes no plain RGB, and gives each file a date and random numbers.

use std::io::{self, Seek, Write};

use webm_iterable::matroska_spec::{Block, Master, MatroskaSpec as Tag, SimpleBlock};
use webm_iterable::{WebmWriter, WriteOptions};

use crate::decode::Timecode;

const PICTURE_TRACK: u64 = 1;
const SOUND_TRACK: u64 = 2;
const CUES_ID: [u8; 4] = [0x1c, 0x53, 0xbb, 0x6b];
/// A segment's id, and then its length as a mark and seven bytes.
const SEGMENT_HEAD_BYTES: usize = 12;
/// Room at the start to say where the index is.
const POINTER_BYTES: usize = 40;
const MAX_CLUSTER_BYTES: usize = 4 << 20;

pub struct PictureTrack {
    pub codec: &'static str,
    pub size: [u32; 2],
    pub rate: f64,
    /// What else is said of its frames.
    pub details: Vec<Tag>,
}

pub struct SoundTrack {
    pub codec: &'static str,
    pub rate: u32,
    pub bits: Option<u64>,
    /// What else is said of the track.
    pub details: Vec<Tag>,
}

pub struct Contents {
    pub doc_type: &'static str,
    /// Times are rounded to so many nanoseconds.
    pub tick: u64,
    pub picture: PictureTrack,
    pub sound: Option<SoundTrack>,
    pub timecode: Option<Timecode>,
}

pub struct Matroska<W> {
    out: W,
    contents: Contents,
    /// Of the next cluster, from the start of the segment's contents.
    position: u64,
    cluster: Option<Cluster>,
    /// `None` for a stream, in which nobody seeks.
    index: Option<Vec<Tag>>,
    frames: u64,
}

struct Cluster {
    time: u64,
    tags: Vec<Tag>,
    bytes: usize,
}

fn full(children: impl Into<Vec<Tag>>) -> Master<Tag> {
    Master::Full(children.into())
}

/// The start of a segment of unknown length, and then these.
fn segment(children: &[Tag]) -> io::Result<Vec<u8>> {
    let mut writer = WebmWriter::new(Vec::new());
    let unknown_length = WriteOptions::is_unknown_sized_element();
    writer.write_advanced(&Tag::Segment(Master::Start), unknown_length).map_err(io::Error::other)?;
    for child in children {
        writer.write(child).map_err(io::Error::other)?;
    }
    writer.into_inner().map_err(io::Error::other)
}

fn encode(child: Tag) -> io::Result<Vec<u8>> {
    Ok(segment(&[child])?.split_off(SEGMENT_HEAD_BYTES))
}

/// BT.709's primaries, as planes in the limited range or as RGB in the full one. `transfer` is a code point of H.273.
pub fn colour(is_rgb: bool, transfer: u8) -> Tag {
    let (matrix, range) = if is_rgb { (0, 2) } else { (1, 1) };
    Tag::Colour(full([
        Tag::MatrixCoefficients(matrix),
        Tag::Range(range),
        Tag::TransferCharacteristics(transfer.into()),
        Tag::Primaries(1),
    ]))
}

fn track(number: u64, codec: &str, details: impl IntoIterator<Item = Tag>) -> Tag {
    // The format's numbers for the kinds of track are those that we give the tracks.
    let mut tags = vec![Tag::TrackNumber(number), Tag::TrackUID(number), Tag::TrackType(number)];
    tags.extend([Tag::FlagLacing(0), Tag::Language("und".into()), Tag::CodecID(codec.into())]);
    tags.extend(details);
    Tag::TrackEntry(full(tags))
}

impl Contents {
    fn tracks(&self) -> Tag {
        let picture = &self.picture;
        let [width, height] = picture.size.map(u64::from);
        let mut video = vec![Tag::PixelWidth(width), Tag::PixelHeight(height), Tag::FlagInterlaced(2)];
        video.extend(picture.details.clone());
        let frame_length = Tag::DefaultDuration((1e9 / picture.rate).round() as u64);
        let mut tracks = vec![track(PICTURE_TRACK, picture.codec, [frame_length, Tag::Video(full(video))])];
        if let Some(sound) = &self.sound {
            let mut audio = vec![Tag::SamplingFrequency(sound.rate.into()), Tag::Channels(2)];
            audio.extend(sound.bits.map(Tag::BitDepth));
            let details = sound.details.iter().cloned().chain([Tag::Audio(full(audio))]);
            tracks.push(track(SOUND_TRACK, sound.codec, details));
        }
        Tag::Tracks(full(tracks))
    }

    fn ticks(&self, seconds: f64) -> f64 {
        seconds * 1e9 / self.tick as f64
    }

    fn file_type(&self) -> io::Result<Vec<u8>> {
        let tags = [Tag::DocType(self.doc_type.into()), Tag::DocTypeVersion(4), Tag::DocTypeReadVersion(2)];
        let mut writer = WebmWriter::new(Vec::new());
        writer.write(&Tag::Ebml(full(tags))).map_err(io::Error::other)?;
        writer.into_inner().map_err(io::Error::other)
    }

    /// All of the segment before its first cluster. Its length does not depend on the two numbers.
    fn segment_start(&self, seconds: f64, index_position: Option<u64>) -> io::Result<Vec<u8>> {
        let mut tags = Vec::new();
        let mut room = POINTER_BYTES;
        if let Some(position) = index_position {
            let entry = Tag::Seek(full([Tag::SeekID(CUES_ID.into()), Tag::SeekPosition(position)]));
            let pointer = Tag::SeekHead(full([entry]));
            room -= encode(pointer.clone())?.len();
            tags.push(pointer);
        }
        tags.push(Tag::Void(vec![0; room]));
        let mut info = vec![Tag::TimestampScale(self.tick)];
        info.extend([Tag::MuxingApp("grimoire".into()), Tag::WritingApp("grimoire".into())]);
        info.push(Tag::Duration(self.ticks(seconds)));
        tags.extend([Tag::Info(full(info)), self.tracks()]);
        if let Some(timecode) = self.timecode {
            let text =
                Tag::SimpleTag(full([Tag::TagName("TIMECODE".into()), Tag::TagString(timecode.to_string())]));
            tags.push(Tag::Tags(full([Tag::Tag(full([Tag::Targets(full([])), text]))])));
        }
        segment(&tags)
    }
}

impl<W: Write> Matroska<W> {
    /// `seconds` is how long it is meant to be. A file must be closed, and a stream only flushed.
    pub fn start(mut out: W, contents: Contents, seconds: f64, is_file: bool) -> io::Result<Self> {
        let start = contents.segment_start(seconds, None)?;
        out.write_all(&contents.file_type()?)?;
        out.write_all(&start)?;
        let position = (start.len() - SEGMENT_HEAD_BYTES) as u64;
        Ok(Self { out, contents, position, cluster: None, index: is_file.then(Vec::new), frames: 0 })
    }

    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// When the next frame is shown.
    pub fn seconds(&self) -> f64 {
        self.frames as f64 / self.contents.picture.rate
    }

    /// Makes sure of a cluster that can take a block, and returns the block's time within it.
    fn place(&mut self, seconds: f64, bytes: usize) -> io::Result<i16> {
        let time = self.contents.ticks(seconds).round() as u64;
        let offset = |cluster: &Cluster| i16::try_from(time as i64 - cluster.time as i64).ok();
        let with_room = self.cluster.as_ref().filter(|cluster| cluster.bytes < MAX_CLUSTER_BYTES);
        let offset = with_room.and_then(offset);
        if offset.is_none() {
            self.flush()?;
        }
        let fresh = || Cluster { time, tags: vec![Tag::Timestamp(time)], bytes: 0 };
        self.cluster.get_or_insert_with(fresh).bytes += bytes;
        Ok(offset.unwrap_or(0))
    }

    fn add(&mut self, block: Tag) {
        self.cluster.as_mut().expect("the block has been placed").tags.push(block);
    }

    /// A key frame needs none before it.
    pub fn push_frame(&mut self, frame: &[u8], alpha: Option<&[u8]>, is_key: bool) -> io::Result<()> {
        if is_key {
            self.flush()?;
        }
        let offset = self.place(self.seconds(), frame.len())?;
        if let Some(index) = self.index.as_mut().filter(|_| is_key) {
            let time = self.contents.ticks(self.frames as f64 / self.contents.picture.rate).round() as u64;
            let place = [Tag::CueTrack(PICTURE_TRACK), Tag::CueClusterPosition(self.position)];
            index.push(Tag::CuePoint(full([Tag::CueTime(time), Tag::CueTrackPositions(full(place))])));
        }
        self.frames += 1;
        let Some(alpha) = alpha else {
            self.add(
                SimpleBlock::new_uncheked(frame, PICTURE_TRACK, offset, false, None, false, is_key).into(),
            );
            return Ok(());
        };
        let addition = Tag::BlockMore(full([Tag::BlockAddID(1), Tag::BlockAdditional(alpha.into())]));
        let block = Block::new_uncheked(PICTURE_TRACK, offset, false, None, frame).into();
        let mut group = vec![block, Tag::BlockAdditions(full([addition]))];
        if !is_key {
            let frame_length = self.contents.ticks(1.0 / self.contents.picture.rate).round();
            group.push(Tag::ReferenceBlock(-frame_length as i64));
        }
        self.add(Tag::BlockGroup(full(group)));
        Ok(())
    }

    /// `padding` is how many seconds at its end are not to be played.
    pub fn push_sound(&mut self, packet: &[u8], seconds: f64, padding: f64) -> io::Result<()> {
        let offset = self.place(seconds, packet.len())?;
        self.add(if padding > 0.0 {
            let block = Block::new_uncheked(SOUND_TRACK, offset, false, None, packet).into();
            Tag::BlockGroup(full([block, Tag::DiscardPadding((padding * 1e9).round() as i64)]))
        } else {
            SimpleBlock::new_uncheked(packet, SOUND_TRACK, offset, false, None, false, true).into()
        });
        Ok(())
    }

    fn write(&mut self, child: Tag) -> io::Result<()> {
        let bytes = encode(child)?;
        self.position += bytes.len() as u64;
        self.out.write_all(&bytes)?;
        self.out.flush()
    }

    /// Writes the blocks so far.
    pub fn flush(&mut self) -> io::Result<()> {
        let cluster = self.cluster.take();
        cluster.map_or(Ok(()), |cluster| self.write(Tag::Cluster(full(cluster.tags))))
    }
}

impl<W: Write + Seek> Matroska<W> {
    /// Adds the index, and goes back to say where that is and how long the movie.
    pub fn close(mut self) -> io::Result<()> {
        self.flush()?;
        let index_position = self.position;
        let index = self.index.take().unwrap_or_default();
        self.write(Tag::Cues(full(index)))?;
        let mut start = self.contents.segment_start(self.seconds(), Some(index_position))?;
        start[SEGMENT_HEAD_BYTES - 7..SEGMENT_HEAD_BYTES].copy_from_slice(&self.position.to_be_bytes()[1..]);
        self.out.rewind()?;
        self.out.write_all(&self.contents.file_type()?)?;
        self.out.write_all(&start)?;
        self.out.flush()
    }
}
