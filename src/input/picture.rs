//! Pictures and cubemaps. No colour is converted, and alpha is not premultiplied.

use std::io::Cursor;

use image::error::ImageFormatHint;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, ImageResult};

use super::{Loaded, Texels, stand_in, unreadable};
use crate::interface::Dimension;
use crate::scene::{Asset, PictureOptions, Precision};
use crate::source::Diagnostic;

/// No adapter holds a wider texture.
const MAX_SIDE: u32 = 32_768;
const MAX_DECODED_BYTES: u64 = 2 << 30;

fn decode(asset: &Asset, bytes: &[u8]) -> ImageResult<DynamicImage> {
    let mut reader = ImageReader::new(Cursor::new(bytes));
    // The contents decide, where they have a signature. TGA has none.
    if ImageFormat::from_path(&asset.path).is_ok_and(|format| format == ImageFormat::Tga) {
        reader.set_format(ImageFormat::Tga);
    }
    let mut limits = image::Limits::no_limits();
    (limits.max_image_width, limits.max_image_height, limits.max_alloc) =
        (Some(MAX_SIDE), Some(MAX_SIDE), Some(MAX_DECODED_BYTES));
    reader.limits(limits.clone());
    let mut decoder = reader.with_guessed_format()?.into_decoder()?;
    limits.reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    Ok(picture)
}

fn open(asset: &Asset) -> Loaded<DynamicImage> {
    if let Some(stand_in) = asset.stand_in {
        return Ok(stand_in::picture(stand_in).into());
    }
    decode(asset, &super::read(asset)?).map_err(|error| match error {
        ImageError::Limits(_) => {
            unreadable(asset, format!("it is past the limits of {MAX_SIDE} pixels a side and 2 GiB"))
        }
        ImageError::Unsupported(lack) if lack.format_hint() == ImageFormatHint::Unknown => {
            Box::new(unreadable(asset, "it is damaged or not a picture").note(
                "pictures can be PNG, JPEG, GIF, BMP, ICO, TIFF, WebP, PNM, HDR, EXR, or TGA named `.tga`",
            ))
        }
        ImageError::Unsupported(lack) => Box::new(
            unreadable(asset, format!("this kind of picture is not supported ({lack})"))
                .note("save it as PNG, or with RGB colours"),
        ),
        _ => unreadable(asset, format!("it is damaged or not a picture ({})", error.to_string().trim())),
    })
}

fn is_deep(picture: &DynamicImage) -> bool {
    picture.color().bytes_per_pixel() > picture.color().channel_count()
}

fn texels(mut picture: DynamicImage, options: PictureOptions, as_floats: bool) -> Texels {
    use image::metadata::Orientation::{FlipHorizontal, FlipVertical};
    let flips = [(options.flip_v, FlipVertical), (options.flip_h, FlipHorizontal)];
    flips.into_iter().filter(|(wanted, _)| *wanted).for_each(|(_, flip)| picture.apply_orientation(flip));
    let size = [picture.width(), picture.height()];
    let (precision, bytes) = match as_floats {
        true => {
            (Precision::F32, picture.into_rgba32f().iter().flat_map(|float| float.to_le_bytes()).collect())
        }
        false => (Precision::U8, picture.into_rgba8().into_raw()),
    };
    Texels::plane(size, 4, precision, bytes).with_channels(options.components)
}

pub fn load(asset: &Asset, options: PictureOptions) -> Loaded<Texels> {
    let picture = open(asset)?;
    if picture.width() == 0 || picture.height() == 0 {
        return Err(unreadable(asset, "it has no pixels"));
    }
    let as_floats = is_deep(&picture);
    Ok(texels(picture, options, as_floats))
}

pub fn cubemap(faces: &[Asset; 6], options: PictureOptions) -> Result<Texels, Vec<Diagnostic>> {
    let (mut pictures, mut faults) = (Vec::<DynamicImage>::new(), Vec::new());
    for face in faces {
        let fitting = open(face).and_then(|picture| {
            let (width, height) = (picture.width(), picture.height());
            match pictures.first().map(DynamicImage::width) {
                _ if width != height || width == 0 => {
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
