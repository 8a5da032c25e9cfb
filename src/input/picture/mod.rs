//! Pictures and cubemaps. No colour is converted unless a dialect asks for it, and alpha is not premultiplied.

mod decode;
mod exr;
mod tiff;

use half::f16;
use image::DynamicImage;

pub use decode::{Undecodable, check_size, decode, limits};

use super::{Loaded, stand_in, unreadable};
use crate::interface::Dimension;
use crate::scene::{Asset, PictureOptions, Precision};
use crate::source::Diagnostic;
use crate::texels::Texels;

pub(super) fn open(asset: &Asset) -> Loaded<DynamicImage> {
    if let Some(stand_in) = asset.stand_in {
        return Ok(stand_in::picture(stand_in).into());
    }
    decode(&asset.path, &super::read(asset)?).map_err(|cause| unreadable(asset, cause))
}

fn is_deep(picture: &DynamicImage) -> bool {
    picture.color().bytes_per_pixel() > picture.color().channel_count()
}

fn texels(mut picture: DynamicImage, options: PictureOptions, as_floats: bool) -> Texels {
    use image::metadata::Orientation::{FlipHorizontal, FlipVertical};
    let flips = [(options.flip_v, FlipVertical), (options.flip_h, FlipHorizontal)];
    for (is_wanted, flip) in flips {
        if is_wanted {
            picture.apply_orientation(flip);
        }
    }
    let size = [picture.width(), picture.height()];
    let (precision, bytes) = match as_floats {
        false if options.is_srgb => (Precision::F16, as_light(&picture.into_rgba8())),
        true => (Precision::F32, bytemuck::cast_slice(&picture.into_rgba32f()).to_vec()),
        false => (Precision::U8, picture.into_rgba8().into_raw()),
    };
    Texels::plane(size, 4, precision, bytes).with_channels(options.components)
}

/// From sRGB to linear half floats. Alpha only changes its format.
fn as_light(bytes: &[u8]) -> Vec<u8> {
    let table = |decode: fn(f32) -> f32| {
        (0..=u8::MAX).map(|level| f16::from_f32(decode(f32::from(level) / 255.0))).collect::<Vec<_>>()
    };
    let colour =
        table(|level| if level <= 0.04045 { level / 12.92 } else { ((level + 0.055) / 1.055).powf(2.4) });
    let alpha = table(|level| level);
    let tables = [&colour, &colour, &colour, &alpha].into_iter().cycle();
    bytes.iter().zip(tables).flat_map(|(&level, table)| table[usize::from(level)].to_le_bytes()).collect()
}

pub fn load(asset: &Asset, options: PictureOptions) -> Loaded<Texels> {
    Ok(plane(open(asset)?, options))
}

pub fn plane(picture: DynamicImage, options: PictureOptions) -> Texels {
    let as_floats = is_deep(&picture);
    texels(picture, options, as_floats)
}

pub fn cubemap(faces: &[Asset; 6], options: PictureOptions) -> Result<Texels, Vec<Diagnostic>> {
    let mut pictures = Vec::<DynamicImage>::new();
    let mut faults = Vec::new();
    for face in faces {
        let fitting = open(face).and_then(|picture| {
            let width = picture.width();
            let height = picture.height();
            match pictures.first().map(DynamicImage::width) {
                _ if width != height => {
                    Err(unreadable(face, format!("it is {width}x{height}, but a cube's faces are square")))
                }
                Some(side) if side != width => Err(unreadable(
                    face,
                    format!("it is {width}x{height}, but the first face is {side}x{side}"),
                )),
                _ => Ok(picture),
            }
        });
        match fitting {
            Ok(picture) => pictures.push(picture),
            Err(fault) => faults.push(*fault),
        }
    }
    let as_floats = pictures.iter().any(is_deep);
    let layers = pictures.into_iter().map(|picture| texels(picture, options, as_floats));
    let cube = layers.reduce(|mut cube, face| {
        cube.bytes.extend(face.bytes);
        Texels { dimension: Dimension::Cube, size: [cube.size[0], cube.size[1], 6], ..cube }
    });
    cube.filter(|_| faults.is_empty()).ok_or(faults)
}
