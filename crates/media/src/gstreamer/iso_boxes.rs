//! Finds the boxes that MP4, MOV and HEIF files are made of.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

/// Reads a big-endian number of any width.
pub fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

pub struct Boxes<F>(pub F);

impl<F: Read + Seek> Boxes<F> {
    pub fn read<const N: usize>(&mut self, position: u64) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.0.seek(SeekFrom::Start(position))?;
        self.0.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    /// The type of each box that lies directly `within`, and where its contents are.
    pub fn children(&mut self, within: Range<u64>) -> io::Result<Vec<([u8; 4], Range<u64>)>> {
        let mut children = Vec::new();
        let mut start = within.start;
        while start + 8 <= within.end {
            let (length, head_length) = match u32::from_be_bytes(self.read(start)?) {
                0 => (within.end - start, 8),
                1 => (u64::from_be_bytes(self.read(start + 8)?), 16),
                short => (short.into(), 8),
            };
            if length < head_length || length > within.end - start {
                // Some phones put data of their own after the last box.
                if start > 0 && within.start == 0 {
                    break;
                }
                return Err(io::Error::other("a box has the wrong length"));
            }
            let kind = self.read(start + 4)?;
            // A `meta` box has a version before the boxes in it.
            let version_length = if kind == *b"meta" { 4.min(length - head_length) } else { 0 };
            children.push((kind, start + head_length + version_length..start + length));
            start += length;
        }
        Ok(children)
    }

    /// The byte range of the contents of each box that `path`, a list of box types, leads to from `within`.
    pub fn find(&mut self, within: Range<u64>, path: &[&[u8; 4]]) -> io::Result<Vec<Range<u64>>> {
        let Some((&wanted, below)) = path.split_first() else { return Ok(vec![within]) };
        let mut found = Vec::new();
        for (kind, contents) in self.children(within)? {
            if kind == *wanted {
                found.extend(self.find(contents, below)?);
            }
        }
        Ok(found)
    }

    pub fn first(&mut self, within: Range<u64>, path: &[&[u8; 4]]) -> io::Result<Option<Range<u64>>> {
        Ok(self.find(within, path)?.into_iter().next())
    }

    /// The boxes of type `wanted` in a video track's first sample description.
    pub fn of_picture_format(&mut self, track: Range<u64>, wanted: &[u8; 4]) -> io::Result<Vec<Range<u64>>> {
        /// The version and the count of a `stsd` box come before its entries.
        const BEFORE_ENTRIES: u64 = 8;
        const FIXED_FIELD_BYTES: u64 = 78;
        let Some(list) = self.first(track, &[b"mdia", b"minf", b"stbl", b"stsd"])? else {
            return Ok(Vec::new());
        };
        match self.children(list.start + BEFORE_ENTRIES..list.end)?.first() {
            Some((_, entry)) => self.find(entry.start + FIXED_FIELD_BYTES..entry.end, &[wanted]),
            None => Ok(Vec::new()),
        }
    }

    /// The first track of a whole file that has this handler, such as `soun`.
    pub fn track(&mut self, file: Range<u64>, handler: &[u8; 4]) -> io::Result<Option<Range<u64>>> {
        for track in self.find(file, &[b"moov", b"trak"])? {
            if let Some(found) = self.first(track.clone(), &[b"mdia", b"hdlr"])?
                && self.read(found.start + 8)? == *handler
            {
                return Ok(Some(track));
            }
        }
        Ok(None)
    }
}
