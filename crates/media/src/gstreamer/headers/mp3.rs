//! Reads the LAME tag, in which LAME and ffmpeg store an MP3's delay and padding. The tag follows the Xing header in a
//! silent first frame.

use std::io::{Read, Seek, SeekFrom};

use super::{End, Gapless};

/// Every MP3 decoder adds this many samples to the encoder's delay.
const DECODER_DELAY: u32 = 529;
/// How far past the ID3 tags to search for the first frame, since some taggers leave padding there.
const SEARCHED_BYTES: u64 = 16 << 10;
const HAS_FRAME_COUNT: u32 = 1;
/// The flag and the length in bytes of each optional field of the Xing header.
const XING_FIELDS: [(u32, usize); 4] = [(HAS_FRAME_COUNT, 4), (2, 4), (4, 100), (8, 4)];
const ENCODERS: [&[u8; 4]; 3] = [b"LAME", b"Lavc", b"Lavf"];
const DELAY_OFFSET: usize = 21;

fn skip_id3_tags(file: &mut (impl Read + Seek)) -> Option<()> {
    loop {
        let mut head = [0; 10];
        file.read_exact(&mut head).ok()?;
        if !head.starts_with(b"ID3") {
            return file.seek(SeekFrom::Current(-10)).ok().map(drop);
        }
        // The length has seven bits in each byte.
        let length = head[6..].iter().fold(0, |length, byte| length << 7 | i64::from(byte & 0x7f));
        file.seek(SeekFrom::Current(length)).ok()?;
    }
}

pub fn gapless(mut file: impl Read + Seek) -> Option<Gapless> {
    skip_id3_tags(&mut file)?;
    let mut bytes = Vec::new();
    file.take(SEARCHED_BYTES).read_to_end(&mut bytes).ok()?;
    // WAV and AVI files may hold MP3 frames, and time them in their own way.
    if bytes.starts_with(b"RIFF") {
        return None;
    }
    // Eleven bits of sync, two for the version, and two that say layer III.
    let start = bytes.windows(2).position(|pair| pair[0] == 0xff && pair[1] & 0xe6 == 0xe2)?;
    let frame = &bytes[start..];
    let [_, version_byte, rate_byte, mode_byte] = *frame.first_chunk()?;
    let (rate_divisor, is_mpeg_1) = match version_byte >> 3 & 3 {
        3 => (1.0, true),
        2 => (2.0, false),
        _ => (4.0, false),
    };
    let rate = [44_100.0, 48_000.0, 32_000.0].get(usize::from(rate_byte >> 2 & 3))? / rate_divisor;
    let side_info_bytes = match (is_mpeg_1, mode_byte >> 6 == 3) {
        (true, false) => 32,
        (true, true) | (false, false) => 17,
        (false, true) => 9,
    };
    let xing = frame.get(4 + side_info_bytes..)?;
    let word = |offset: usize| xing.get(offset..)?.first_chunk::<4>();
    if ![b"Xing", b"Info"].contains(&word(0)?) {
        return None;
    }
    let flags = u32::from_be_bytes(*word(4)?);
    let lame =
        8 + XING_FIELDS.iter().filter(|(flag, _)| flags & flag != 0).map(|(_, bytes)| bytes).sum::<usize>();
    if !ENCODERS.contains(&word(lame)?) {
        return None;
    }
    let twelve_bits_each = u32::from_be_bytes(*word(lame + DELAY_OFFSET)?) >> 8;
    let (delay, padding) = (twelve_bits_each >> 12, twelve_bits_each & 0xfff);
    let frames = if flags & HAS_FRAME_COUNT != 0 { u32::from_be_bytes(*word(8)?) } else { 0 };
    let samples = f64::from(frames) * if is_mpeg_1 { 1152.0 } else { 576.0 } - f64::from(delay + padding);
    let end = if samples > 0.0 { End::After(samples / rate) } else { End::Unknown };
    Some(Gapless { delay: f64::from(delay + DECODER_DELAY) / rate, trimmed_delay: 0.0, end })
}
