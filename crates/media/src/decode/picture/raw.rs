//! Loads files of raw texels, and Shadertoy volumes, which are raw texels after a header.

use super::placeholder;
use crate::decode::{Asset, LoadResult, file_length, unreadable};
use crate::texels::{Dimension, Precision, Texels};
use crate::{Error, code};

pub(crate) const VOLUME_SIGNATURE: &[u8; 4] = b"BIN\0";
const VOLUME_HEADER_BYTES: usize = 20;

#[derive(Clone, Copy, PartialEq)]
pub struct RawLayout {
    pub dimension: Dimension,
    pub size: [u32; 3],
    pub channels: u8,
    pub is_blue_first: bool,
    pub precision: Precision,
}

fn check_length(asset: &Asset, layout: &RawLayout, length: u64) -> LoadResult<()> {
    let texel_bytes = u128::from(layout.channels) * layout.precision.bytes() as u128;
    let needed = layout.size.iter().map(|&side| u128::from(side)).product::<u128>() * texel_bytes;
    if needed == u128::from(length) {
        return Ok(());
    }
    let sides = &layout.size[..if layout.dimension == Dimension::Volume { 3 } else { 2 }];
    let shape = sides.iter().map(u32::to_string).collect::<Vec<_>>().join("x");
    Err(unreadable(
        asset,
        Error::new(
            code::MEDIA_MISMATCH,
            format!("it has {length} bytes of texels, but {shape} at {texel_bytes} each makes {needed}"),
        ),
    ))
}

fn texels(bytes: Vec<u8>, layout: &RawLayout) -> Texels {
    let RawLayout { dimension, size, channels, precision, is_blue_first } = *layout;
    let mut texels = Texels { dimension, size, channels, precision, bytes };
    if is_blue_first {
        let texel_bytes = texels.texel_bytes();
        let each = precision.bytes();
        for texel in texels.bytes.chunks_exact_mut(texel_bytes) {
            for n in 0..each {
                texel.swap(n, 2 * each + n);
            }
        }
    }
    texels.with_channels(channels)
}

pub fn load(asset: &Asset, layout: &RawLayout) -> LoadResult<Texels> {
    // Check before reading, to refuse a huge file quickly, and again afterwards, in case the file was being rewritten.
    check_length(asset, layout, file_length(asset)?)?;
    let bytes = crate::decode::read(asset)?;
    check_length(asset, layout, bytes.len() as u64)?;
    Ok(texels(bytes, layout))
}

pub fn load_volume(asset: &Asset) -> LoadResult<Texels> {
    let mut bytes = asset
        .placeholder
        .map_or_else(|| crate::decode::read(asset), |placeholder| Ok(placeholder::file_bytes(placeholder)))?;
    let layout = bytes
        .first_chunk::<VOLUME_HEADER_BYTES>()
        .filter(|header| header.starts_with(VOLUME_SIGNATURE))
        .and_then(|header| {
            let size = [1, 2, 3].map(|word| u32::from_le_bytes(header.as_chunks().0[word]));
            let precision = match u16::from_le_bytes([header[18], header[19]]) {
                0 => Precision::U8,
                10 => Precision::F32,
                _ => return None,
            };
            let layout = RawLayout {
                dimension: Dimension::Volume,
                size,
                channels: header[16],
                is_blue_first: false,
                precision,
            };
            ((1..=4).contains(&layout.channels) && !size.contains(&0)).then_some(layout)
        });
    let layout = layout.ok_or_else(|| {
        unreadable(asset, Error::unsupported("it does not start with the header of a Shadertoy volume"))
    })?;
    bytes.drain(..VOLUME_HEADER_BYTES);
    check_length(asset, &layout, bytes.len() as u64)?;
    Ok(texels(bytes, &layout))
}
