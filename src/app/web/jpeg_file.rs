//! Takes the picture out of a JPEG file without decoding it, and leaves out everything else that the file holds.

const START: [u8; 2] = [0xff, 0xd8];
const END: u8 = 0xd9;
const SCAN: u8 = 0xda;
/// Adobe's segment says whether the channels are RGB or YCbCr.
const ADOBE: u8 = 0xee;
const COMMENT: u8 = 0xfe;

/// The length of a scan's coded data, which run up to the first marker that is not a restart.
fn scan_length(bytes: &[u8]) -> Option<usize> {
    bytes.array_windows().position(|&[first, second]| first == 0xff && !matches!(second, 0 | 0xd0..=0xd7))
}

/// The file without Exif, XMP, profiles, comments, thumbnails, or whatever follows the picture's end. `None` if the file is
/// not a plain JPEG.
pub fn without_metadata(file: &[u8]) -> Option<Vec<u8>> {
    let mut kept = START.to_vec();
    let mut rest = file.strip_prefix(&START)?;
    loop {
        let (marker, mut length) = match *rest {
            [0xff, END, ..] => return Some([&kept, &rest[..2]].concat()),
            [0xff, marker, high, low, ..] => (marker, 2 + usize::from(u16::from_be_bytes([high, low]))),
            _ => return None,
        };
        if marker == SCAN {
            length += scan_length(rest.get(length..)?)?;
        }
        let segment = rest.split_off(..length)?;
        if marker == ADOBE || !matches!(marker, 0xe0..=0xef | COMMENT) {
            kept.extend(segment);
        }
    }
}
