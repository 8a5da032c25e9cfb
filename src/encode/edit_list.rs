//! Tells players to skip the silence with which an AAC encoder starts. `mp4mux` has no way to be asked for that.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use crate::input::media::SAMPLE_RATE;
use crate::iso_boxes::Boxes;

/// A time or a length. It has 8 bytes in version 1 of a box, and otherwise 4.
struct Field {
    position: u64,
    length: usize,
}

struct Mp4(Boxes<File>);

impl Mp4 {
    fn first(&mut self, within: &Range<u64>, path: &[&[u8; 4]]) -> io::Result<Range<u64>> {
        let found = self.0.find(within.clone(), path)?.into_iter().next();
        found.ok_or_else(|| io::Error::other("GStreamer's muxer wrote no edit list"))
    }

    /// `offsets` are the field's in versions 0 and 1 of its box.
    fn field(&mut self, within: &Range<u64>, path: &[&[u8; 4]], offsets: [u64; 2]) -> io::Result<Field> {
        let start = self.first(within, path)?.start;
        Ok(match self.0.read(start)? {
            [0] => Field { position: start + offsets[0], length: 4 },
            _ => Field { position: start + offsets[1], length: 8 },
        })
    }

    fn get(&mut self, field: &Field) -> io::Result<u64> {
        Ok(match field.length {
            4 => u32::from_be_bytes(self.0.read(field.position)?).into(),
            _ => u64::from_be_bytes(self.0.read(field.position)?),
        })
    }

    fn set(&mut self, field: &Field, value: u64) -> io::Result<()> {
        let file = &mut self.0.0;
        file.seek(SeekFrom::Start(field.position))?;
        file.write_all(&value.to_be_bytes()[8 - field.length..])
    }

    fn track(&mut self, movie: &Range<u64>, kind: &[u8; 4]) -> io::Result<Range<u64>> {
        for track in self.0.find(movie.clone(), &[b"trak"])? {
            let handler = self.first(&track, &[b"mdia", b"hdlr"])?;
            if self.0.read(handler.start + 8)? == *kind {
                return Ok(track);
            }
        }
        Err(io::Error::other("GStreamer's muxer left out a track"))
    }
}

/// The sound then starts after so many of its samples, and lasts as long as the picture.
pub fn hide_start_of_sound(path: &Path, samples: u32) -> io::Result<()> {
    let file = File::options().read(true).write(true).open(path)?;
    let whole = 0..file.metadata()?.len();
    let mut mp4 = Mp4(Boxes(file));
    let movie = mp4.first(&whole, &[b"moov"])?;
    let picture = mp4.track(&movie, b"vide")?;
    let sound = mp4.track(&movie, b"soun")?;

    let picture_length = mp4.field(&picture, &[b"tkhd"], [20, 28])?;
    let length = mp4.get(&picture_length)?;
    let movie_length = mp4.field(&movie, &[b"mvhd"], [16, 24])?;
    let sound_length = mp4.field(&sound, &[b"tkhd"], [20, 28])?;
    let edit_length = mp4.field(&sound, &[b"edts", b"elst"], [8, 8])?;
    for field in [movie_length, sound_length, edit_length] {
        mp4.set(&field, length)?;
    }

    let scale = mp4.field(&sound, &[b"mdia", b"mdhd"], [12, 20])?;
    let ticks_per_second = mp4.get(&Field { length: 4, ..scale })?;
    let edit_start = mp4.field(&sound, &[b"edts", b"elst"], [12, 16])?;
    mp4.set(&edit_start, u64::from(samples) * ticks_per_second / u64::from(SAMPLE_RATE))
}
