//! Reads counts from the header of an MP4 or MOV file, and patches what GStreamer's muxer has no options for.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use crate::gstreamer::iso_boxes::Boxes;

/// Where a time or a duration is stored. The field has 8 bytes in version 1 of a box, and otherwise 4.
struct BoxField {
    position: u64,
    length: usize,
}

/// Where a box stores a width and a height.
struct SizeField {
    /// The position of the width.
    start: u64,
    /// The bytes from the width to the height.
    stride: u64,
    /// The number of fixed-point fraction bits.
    fraction_bits: u32,
}

pub struct MovieHeader {
    boxes: Boxes<File>,
    movie: Range<u64>,
}

impl MovieHeader {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::options().read(true).write(true).open(path)?;
        let whole = 0..file.metadata()?.len();
        let mut header = Self { boxes: Boxes(file), movie: 0..0 };
        header.movie = header.first(&whole, &[b"moov"])?;
        Ok(header)
    }

    fn first(&mut self, within: &Range<u64>, path: &[&[u8; 4]]) -> io::Result<Range<u64>> {
        let found = self.boxes.first(within.clone(), path)?;
        found.ok_or_else(|| io::Error::other("GStreamer's muxer left out a part of the header"))
    }

    /// Locates a field. `offsets` has the field's offset in versions 0 and 1 of its box.
    fn field(&mut self, within: &Range<u64>, path: &[&[u8; 4]], offsets: [u64; 2]) -> io::Result<BoxField> {
        let start = self.first(within, path)?.start;
        Ok(match self.boxes.read(start)? {
            [0] => BoxField { position: start + offsets[0], length: 4 },
            _ => BoxField { position: start + offsets[1], length: 8 },
        })
    }

    fn get(&mut self, field: &BoxField) -> io::Result<u64> {
        Ok(match field.length {
            4 => u32::from_be_bytes(self.boxes.read(field.position)?).into(),
            _ => u64::from_be_bytes(self.boxes.read(field.position)?),
        })
    }

    fn set(&mut self, field: &BoxField, value: u64) -> io::Result<()> {
        let file = &mut self.boxes.0;
        file.seek(SeekFrom::Start(field.position))?;
        file.write_all(&value.to_be_bytes()[8 - field.length..])
    }

    fn track(&mut self, kind: &[u8; 4]) -> io::Result<Range<u64>> {
        let found = self.boxes.track(0..self.movie.end, kind)?;
        found.ok_or_else(|| io::Error::other("GStreamer's muxer left out a track"))
    }

    /// How many frames or packets the track of this kind has. For PCM sound, the count is of samples.
    pub fn entries(&mut self, kind: &[u8; 4]) -> io::Result<u64> {
        let track = self.track(kind)?;
        let count = self.field(&track, &[b"mdia", b"minf", b"stbl", b"stsz"], [8, 8])?;
        self.get(&count)
    }

    /// Sets the display size and all apertures to `size`.
    ///
    /// The muxer treats ProRes of 720x480, 720x486 or 720x576 as television, and tells players to crop or stretch it.
    pub fn set_display_size(&mut self, size: [u32; 2]) -> io::Result<()> {
        let track = self.track(b"vide")?;
        let fixed_point = |start| SizeField { start, stride: 4, fraction_bits: 16 };
        let mut sizes = vec![fixed_point(self.field(&track, &[b"tkhd"], [76, 88])?.position)];
        for aperture in [b"clef", b"prof", b"enof"] {
            let found = self.boxes.find(track.clone(), &[b"tapt", aperture])?;
            sizes.extend(found.into_iter().map(|contents| fixed_point(contents.start + 4)));
        }
        let found = self.boxes.of_picture_format(track, b"clap")?;
        sizes.extend(found.into_iter().map(|contents| SizeField {
            start: contents.start,
            stride: 8,
            fraction_bits: 0,
        }));
        for SizeField { start, stride, fraction_bits } in sizes {
            for (position, side) in [start, start + stride].into_iter().zip(size) {
                self.set(&BoxField { position, length: 4 }, u64::from(side) << fraction_bits)?;
            }
        }
        Ok(())
    }

    /// Zeroes the creation and modification times, so that the same movie always has the same bytes.
    pub fn clear_dates(&mut self) -> io::Result<()> {
        let mut dated: Vec<(_, &[&[u8; 4]])> = vec![(self.movie.clone(), &[b"mvhd"])];
        for track in self.boxes.find(self.movie.clone(), &[b"trak"])? {
            dated.push((track.clone(), &[b"tkhd"]));
            dated.push((track, &[b"mdia", b"mdhd"]));
        }
        for (within, path) in dated {
            let made = self.field(&within, path, [4, 4])?;
            let changed = self.field(&within, path, [8, 12])?;
            self.set(&made, 0)?;
            self.set(&changed, 0)?;
        }
        Ok(())
    }

    /// Edits the sound track to skip its first `samples`, and to last as long as the picture.
    pub fn trim_start_of_sound(&mut self, samples: u32, sample_rate: u32) -> io::Result<()> {
        let picture = self.track(b"vide")?;
        let sound = self.track(b"soun")?;

        let picture_length = self.field(&picture, &[b"tkhd"], [20, 28])?;
        let length = self.get(&picture_length)?;
        let movie_length = self.field(&self.movie.clone(), &[b"mvhd"], [16, 24])?;
        let sound_length = self.field(&sound, &[b"tkhd"], [20, 28])?;
        let edit_length = self.field(&sound, &[b"edts", b"elst"], [8, 8])?;
        for field in [movie_length, sound_length, edit_length] {
            self.set(&field, length)?;
        }

        let scale = self.field(&sound, &[b"mdia", b"mdhd"], [12, 20])?;
        let ticks_per_second = self.get(&BoxField { length: 4, ..scale })?;
        let edit_start = self.field(&sound, &[b"edts", b"elst"], [12, 16])?;
        self.set(&edit_start, u64::from(samples) * ticks_per_second / u64::from(sample_rate))
    }
}
