//! Decodes one HAP frame: a block-compressed texture and an optional alpha texture, each in Snappy chunks.

const SEVERAL_TEXTURES: u8 = 0x0d;
/// How a texture or a chunk is packed.
const PLAIN: u8 = 0xa;
const SNAPPY: u8 = 0xb;
const IN_CHUNKS: u8 = 0xc;
/// The tables that describe chunks.
const PACKINGS: u8 = 2;
const LENGTHS: u8 = 3;
const OFFSETS: u8 = 4;
/// Kinds of texture.
const ALPHA_BC4: u8 = 0x1;
const RGB_BC1: u8 = 0xb;
const RGBA_BC7: u8 = 0xc;
const RGBA_BC3: u8 = 0xe;
const YCOCG_BC3: u8 = 0xf;

type TexelBlock = [[u8; 4]; 16];

/// Splits a section off the front of `bytes`, and returns its type and its contents.
fn section<'a>(bytes: &mut &'a [u8]) -> Option<(u8, &'a [u8])> {
    let &[low, middle, high, kind] = bytes.split_off(..4)? else { return None };
    let length = match u32::from_le_bytes([low, middle, high, 0]) {
        0 => u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?),
        short => short,
    };
    Some((kind, bytes.split_off(..length as usize)?))
}

/// Appends a decompressed chunk to `texture`. Fails if `texture` would grow past `limit`.
fn unpack_chunk(packing: u8, chunk: &[u8], texture: &mut Vec<u8>, limit: usize) -> Option<()> {
    let length = if packing == SNAPPY { snap::raw::decompress_len(chunk).ok()? } else { chunk.len() };
    if texture.len() + length > limit {
        return None;
    }
    match packing {
        PLAIN => texture.extend_from_slice(chunk),
        SNAPPY => texture.extend(snap::raw::Decoder::new().decompress_vec(chunk).ok()?),
        _ => return None,
    }
    Some(())
}

fn unpack(packing: u8, mut contents: &[u8], length: usize) -> Option<Vec<u8>> {
    let mut texture = Vec::new();
    if packing != IN_CHUNKS {
        unpack_chunk(packing, contents, &mut texture, length)?;
        return Some(texture);
    }
    let (_, mut instructions) = section(&mut contents)?;
    let tables: Vec<_> = std::iter::from_fn(|| section(&mut instructions)).collect();
    let table = |wanted| tables.iter().find(|(kind, _)| *kind == wanted).map(|(_, table)| *table);
    let number =
        |kind, index: usize| Some(u32::from_le_bytes(*table(kind)?.as_chunks().0.get(index)?) as usize);
    let mut end = 0;
    for (index, &packing) in table(PACKINGS)?.iter().enumerate() {
        let start = number(OFFSETS, index).unwrap_or(end);
        end = start + number(LENGTHS, index)?;
        unpack_chunk(packing, contents.get(start..end)?, &mut texture, length)?;
    }
    Some(texture)
}

/// Decodes scaled YCoCg. Red and green hold the chroma, blue holds the chroma's scale, and alpha holds luma.
fn from_ycocg(pixel: [u8; 4]) -> [u8; 4] {
    let [orange, green, scale, luma] = pixel.map(f32::from);
    let [orange, green] =
        [orange, green].map(|difference| (difference - 128.0) / (scale / 8.0 + 1.0).floor());
    [luma + orange - green, luma + green, luma - orange - green, 255.0].map(|level| level.round() as u8)
}

fn decode_block(kind: u8, coded: &[u8]) -> Option<TexelBlock> {
    let mut block = TexelBlock::default();
    match kind {
        RGB_BC1 => {
            bcdec_rs::bc1(coded, block.as_flattened_mut(), 16);
            block = block.map(|[red, green, blue, _]| [red, green, blue, 255]);
        }
        RGBA_BC3 => bcdec_rs::bc3(coded, block.as_flattened_mut(), 16),
        RGBA_BC7 => bcdec_rs::bc7(coded, block.as_flattened_mut(), 16),
        YCOCG_BC3 => {
            bcdec_rs::bc3(coded, block.as_flattened_mut(), 16);
            block = block.map(from_ycocg);
        }
        ALPHA_BC4 => {
            let mut levels = [0; 16];
            bcdec_rs::bc4(coded, &mut levels, 4, false);
            block = levels.map(|level| [level, level, level, 255]);
        }
        _ => return None,
    }
    Some(block)
}

fn decode_texture((kind, contents): (u8, &[u8]), [width, height]: [usize; 2]) -> Option<Vec<u8>> {
    let block_bytes = if matches!(kind & 0xf, ALPHA_BC4 | RGB_BC1) { 8 } else { 16 };
    let columns = width.div_ceil(4);
    let length = columns * height.div_ceil(4) * block_bytes;
    let texture = unpack(kind >> 4, contents, length).filter(|texture| texture.len() == length)?;
    let mut pixels = vec![[0; 4]; width * height];
    for (number, coded) in texture.chunks(block_bytes).enumerate() {
        let left = number % columns * 4;
        let inside = (width - left).min(4);
        let block = decode_block(kind & 0xf, coded)?;
        for (y, row) in (number / columns * 4..height).zip(block.chunks(4)) {
            pixels[y * width + left..][..inside].copy_from_slice(&row[..inside]);
        }
    }
    Some(pixels.into_flattened())
}

/// Decodes a frame to RGBA with no padding. `None` if the frame is damaged or of an unknown kind.
pub fn decode(mut frame: &[u8], size: [usize; 2]) -> Option<Vec<u8>> {
    let (kind, mut contents) = section(&mut frame)?;
    if kind != SEVERAL_TEXTURES {
        return decode_texture((kind, contents), size);
    }
    let mut textures = [section(&mut contents)?, section(&mut contents)?];
    textures.sort_by_key(|(kind, _)| kind & 0xf == ALPHA_BC4);
    let mut pixels = decode_texture(textures[0], size)?;
    for (pixel, alpha) in pixels.chunks_mut(4).zip(decode_texture(textures[1], size)?.chunks(4)) {
        pixel[3] = alpha[0];
    }
    Some(pixels)
}

#[cfg(test)]
mod tests {
    use super::decode;

    /// ffmpeg, which makes the other tests' clips, cannot write HAP Q Alpha.
    #[test]
    fn hap_q_alpha_has_its_colour_from_one_texture_and_its_alpha_from_the_other() {
        let grey = [16, 0, 0, 0xaf, 100, 100, 0, 0, 0, 0, 0, 0, 0x00, 0x84, 0x00, 0x84, 0, 0, 0, 0];
        let alpha = [8, 0, 0, 0xa1, 51, 51, 0, 0, 0, 0, 0, 0];
        let frame = [&[32, 0, 0, 0x0d][..], &grey, &alpha].concat();
        assert_eq!(decode(&frame, [2, 1]).unwrap(), [102, 102, 94, 51].repeat(2));
        for length in 0..frame.len() {
            assert_eq!(decode(&frame[..length], [2, 1]), None);
        }
    }
}
