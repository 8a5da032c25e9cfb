//! Writes JPEG with no chroma subsampling.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, BufReader, Write};

use image::codecs::jpeg::{JpegDecoder, JpegEncoder, PixelDensity};
use image::{GenericImageView, ImageDecoder, ImageEncoder, ImageError, Rgb, RgbImage};

use super::{PictureSettings, SRGB_PROFILE, SavedPicture, classify, ends_with, label_in, tiff};
use crate::encode::Strips;

const USUAL_QUALITY: u8 = 92;
const LAST_MARKER: [u8; 2] = [0xff, 0xd9];

/// Presents strips as a whole image. This works because the JPEG encoder reads its blocks from the top down.
struct StripImage<'a> {
    size: [u32; 2],
    window: RefCell<Window<'a>>,
}

struct Window<'a> {
    strips: &'a mut Strips,
    strip: RgbImage,
    top: u32,
}

impl GenericImageView for StripImage<'_> {
    type Pixel = Rgb<u8>;

    fn dimensions(&self) -> (u32, u32) {
        self.size.into()
    }

    fn get_pixel(&self, x: u32, y: u32) -> Rgb<u8> {
        let window = &mut *self.window.borrow_mut();
        while y >= window.top + window.strip.height() {
            let Some(next) = window.strips.next() else { return Rgb([0; 3]) };
            window.top += window.strip.height();
            window.strip = next.into_rgb8();
        }
        window.strip[(x, y - window.top)]
    }
}

pub fn write(strips: &mut Strips, file: impl Write, settings: &PictureSettings) -> io::Result<()> {
    let mut encoder = JpegEncoder::new_with_quality(file, settings.quality.unwrap_or(USUAL_QUALITY));
    encoder.set_icc_profile(SRGB_PROFILE.clone()).map_err(io::Error::other)?;
    if let Some(dpi) = settings.dpi {
        encoder.set_pixel_density(PixelDensity::dpi(dpi));
    }
    encoder.set_exif_metadata(tiff::exif(settings)?).map_err(io::Error::other)?;
    let size = strips.size;
    let window = RefCell::new(Window { strips, strip: RgbImage::default(), top: 0 });
    encoder.encode_image(&StripImage { size, window }).map_err(|error| match error {
        ImageError::IoError(error) => error,
        other => io::Error::other(other),
    })
}

fn read_head(file: &mut BufReader<File>) -> Option<SavedPicture> {
    let mut decoder = JpegDecoder::new(file).ok()?;
    let exif = decoder.exif_metadata().ok()?.unwrap_or_default();
    let fields = exif::parse_exif(&exif).map(|(fields, _)| fields).unwrap_or_default();
    let label = fields.iter().find_map(|field| match &field.value {
        exif::Value::Ascii(parts) if field.tag == exif::Tag::Software => {
            label_in(&String::from_utf8_lossy(parts.first()?))
        }
        _ => None,
    });
    Some(SavedPicture::Picture { size: decoder.dimensions().into(), label })
}

pub fn examine(mut file: BufReader<File>) -> SavedPicture {
    match read_head(&mut file) {
        // Cameras append data after the end marker, so another program's file is never judged as truncated.
        Some(foreign @ SavedPicture::Picture { label: None, .. }) => foreign,
        head => classify(head, ends_with(&mut file, LAST_MARKER)),
    }
}
