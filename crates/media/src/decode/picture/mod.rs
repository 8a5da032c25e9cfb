//! Loads still pictures, cubemaps and raw volumes as textures.
//!
//! The folder also has the readers of colour tags and EXIF data, the naming of picture sequences, and the generated
//! placeholders.

mod cmyk;
mod credits;
pub(crate) mod decode;
mod exr;
pub(crate) mod placeholder;
pub mod raw;
mod sequence;
mod tags;
pub mod terminal;
mod tiff;

use std::path::Path;

use grimoire_diagnostics::Diagnostic;
use half::f16;

use super::{Asset, LoadResult, unreadable};
use crate::colour::{Colorspace, Colour, Transfer, srgb_to_light};
use crate::texels::{Dimension, Precision, Texels};
use crate::{Error, Result, code};

pub(crate) use credits::Credits;
pub use decode::Decoded;
pub(crate) use decode::{Undecodable, check_size, decode, limits};
pub use raw::RawLayout;
pub use sequence::{NumberedName, Sequence};
pub(crate) use tags::colour_of_png;

#[derive(Clone, Copy, PartialEq)]
pub struct PictureOptions {
    /// Puts the bottom row at v = 0.
    pub flip_v: bool,
    pub flip_h: bool,
    /// Only this many channels are kept. The rest read as 0, and alpha as 1.
    pub components: u8,
    pub colorspace: Colorspace,
    /// Whether the shader gets linear light, as from an sRGB texture.
    pub is_srgb: bool,
    /// The width and the height to draw an SVG at. With neither, the SVG fits the screen.
    pub svg_size: [Option<u32>; 2],
}

impl PictureOptions {
    pub const UPRIGHT: Self = Self {
        flip_v: true,
        flip_h: false,
        components: 4,
        colorspace: Colorspace::Auto,
        is_srgb: false,
        svg_size: [None; 2],
    };
}

pub(super) fn open(asset: &Asset) -> LoadResult<Decoded> {
    if let Some(placeholder) = asset.placeholder {
        return Ok(Decoded { pixels: placeholder::picture(placeholder).into(), colour: Colour::UNTAGGED });
    }
    decode(&asset.path, &super::read(asset)?).map_err(|cause| unreadable(asset, cause))
}

pub(crate) fn read_file(path: &Path) -> Result<Decoded> {
    let bytes = std::fs::read(path).map_err(Error::unreadable)?;
    decode(path, &bytes)
}

fn texels(decoded: Decoded, options: PictureOptions, as_floats: bool) -> Texels {
    use image::metadata::Orientation::{FlipHorizontal, FlipVertical};
    let is_linear = decoded.colour.transfer == Transfer::SceneLinear;
    let mut picture =
        decoded.converted(if options.is_srgb && is_linear { Colorspace::Raw } else { options.colorspace });
    let flips = [(options.flip_v, FlipVertical), (options.flip_h, FlipHorizontal)];
    for (is_wanted, flip) in flips {
        if is_wanted {
            picture.apply_orientation(flip);
        }
    }
    let size = [picture.width(), picture.height()];
    let (precision, bytes) = match as_floats {
        false if options.is_srgb => (Precision::F16, as_light(&picture.into_rgba8())),
        true => {
            let mut floats = picture.into_rgba32f();
            if options.is_srgb && !is_linear {
                for channel in floats.pixels_mut().flat_map(|pixel| &mut pixel.0[..3]) {
                    *channel = srgb_to_light(*channel);
                }
            }
            (Precision::F32, bytemuck::cast_slice(&floats).to_vec())
        }
        false => (Precision::U8, picture.into_rgba8().into_raw()),
    };
    Texels::plane(size, 4, precision, bytes).with_channels(options.components)
}

/// Converts sRGB bytes to linear half floats. Alpha is only rescaled.
fn as_light(bytes: &[u8]) -> Vec<u8> {
    let table = |decode: fn(f32) -> f32| {
        (0..=u8::MAX).map(|level| f16::from_f32(decode(f32::from(level) / 255.0))).collect::<Vec<_>>()
    };
    let colour = table(srgb_to_light);
    let alpha = table(|level| level);
    let tables = [&colour, &colour, &colour, &alpha].into_iter().cycle();
    bytes.iter().zip(tables).flat_map(|(&level, table)| table[usize::from(level)].to_le_bytes()).collect()
}

pub fn load(asset: &Asset, options: PictureOptions) -> LoadResult<Texels> {
    Ok(plane(open(asset)?, options))
}

pub(crate) fn plane(picture: Decoded, options: PictureOptions) -> Texels {
    let as_floats = picture.is_deep();
    texels(picture, options, as_floats)
}

pub fn cubemap(faces: &[Asset; 6], options: PictureOptions) -> Result<Texels, Vec<Diagnostic>> {
    let mut pictures = Vec::<Decoded>::new();
    let mut errors = Vec::new();
    for face in faces {
        let fitting = open(face).and_then(|picture| {
            let width = picture.pixels.width();
            let height = picture.pixels.height();
            match pictures.first().map(|first| first.pixels.width()) {
                _ if width != height => Err(unreadable(
                    face,
                    Error::new(
                        code::MEDIA_MISMATCH,
                        format!("it is {width}x{height}, but a cube's faces are square"),
                    ),
                )),
                Some(side) if side != width => Err(unreadable(
                    face,
                    Error::new(
                        code::MEDIA_MISMATCH,
                        format!("it is {width}x{height}, but the first face is {side}x{side}"),
                    ),
                )),
                _ => Ok(picture),
            }
        });
        match fitting {
            Ok(picture) => pictures.push(picture),
            Err(error) => errors.push(*error),
        }
    }
    let as_floats = pictures.iter().any(Decoded::is_deep);
    let layers = pictures.into_iter().map(|picture| texels(picture, options, as_floats));
    let cube = layers.reduce(|mut cube, face| {
        cube.bytes.extend(face.bytes);
        Texels { dimension: Dimension::Cube, size: [cube.size[0], cube.size[1], 6], ..cube }
    });
    match cube {
        Some(cube) if errors.is_empty() => Ok(cube),
        _ => Err(errors),
    }
}
