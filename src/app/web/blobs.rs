//! The binary data of a page. `player/blobs.js` reads it back.

use std::collections::HashMap;
use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::ZlibEncoder;
use xxhash_rust::xxh3::xxh3_128;

pub struct Blob {
    pub bytes: Vec<u8>,
    /// `None` for bytes that are stored as they are. Otherwise the bytes are compressed, and unless this is 0, each was
    /// first replaced by its difference from the byte this many places before it.
    stride: Option<usize>,
}

fn deflated(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("writing to memory does not fail")
}

impl Blob {
    /// For the bytes of a file that is compressed already.
    pub fn stored(bytes: Vec<u8>) -> Self {
        Self { bytes, stride: None }
    }

    pub fn compressed(bytes: &[u8]) -> Self {
        Self { bytes: deflated(bytes), stride: Some(0) }
    }

    /// For texels or samples of `stride` bytes each, which are often close to their neighbours.
    pub fn of_signal(bytes: &[u8], stride: usize) -> Self {
        let earlier = std::iter::repeat_n(&0, stride).chain(bytes);
        let differences: Vec<u8> =
            bytes.iter().zip(earlier).map(|(byte, earlier)| byte.wrapping_sub(*earlier)).collect();
        let as_differences = Self { bytes: deflated(&differences), stride: Some(stride) };
        std::cmp::min_by_key(Self::compressed(bytes), as_differences, |blob| blob.bytes.len())
    }
}

/// A page's blobs, as the HTML elements that hold them.
#[derive(Default)]
pub struct Blobs {
    pub elements: String,
    /// The number of each blob, by its stride and its hash, so that a file that several decks read is held once.
    numbers: HashMap<(Option<usize>, u128), usize>,
}

impl Blobs {
    pub fn count(&self) -> usize {
        self.numbers.len()
    }

    /// Returns the blob's number.
    pub fn add(&mut self, blob: &Blob) -> usize {
        let next = self.count();
        *self.numbers.entry((blob.stride, xxh3_128(&blob.bytes))).or_insert_with(|| {
            let stride = blob.stride.map_or(String::new(), |stride| format!(" data-stride=\"{stride}\""));
            self.elements +=
                &format!("<script type=\"application/octet-stream\" id=\"blob-{next}\"{stride}>");
            BASE64_STANDARD.encode_string(&blob.bytes, &mut self.elements);
            self.elements += "</script>\n";
            next
        })
    }
}
