//! Finds the boxes that MP4 and AVIF files are made of.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

pub struct Boxes<F>(pub F);

impl<F: Read + Seek> Boxes<F> {
    pub fn read<const N: usize>(&mut self, position: u64) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.0.seek(SeekFrom::Start(position))?;
        self.0.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    /// Where the contents are of each box that the path of types leads to, from the boxes `within`.
    pub fn find(&mut self, within: Range<u64>, path: &[&[u8; 4]]) -> io::Result<Vec<Range<u64>>> {
        let Some((&wanted, below)) = path.split_first() else { return Ok(vec![within]) };
        let mut found = Vec::new();
        let mut start = within.start;
        while start + 8 <= within.end {
            let (length, head_length) = match u32::from_be_bytes(self.read(start)?) {
                0 => (within.end - start, 8),
                1 => (u64::from_be_bytes(self.read(start + 8)?), 16),
                short => (short.into(), 8),
            };
            if length < head_length || length > within.end - start {
                return Err(io::Error::other("a box has the wrong length"));
            }
            if self.read(start + 4)? == *wanted {
                // This one has a version before the boxes in it.
                let version_length = if wanted == b"meta" { 4 } else { 0 };
                found.extend(self.find(start + head_length + version_length..start + length, below)?);
            }
            start += length;
        }
        Ok(found)
    }
}
