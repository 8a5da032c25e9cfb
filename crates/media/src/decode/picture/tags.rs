//! Reads the colour tags of PNG, JPEG, TIFF and WebP files.

use std::io::{BufRead, Cursor, Seek};

use exif::{In, Tag};
use image::ImageFormat;
use tiff::tags::ExtraSamples;

use super::credits::exif_of;
use crate::colour::{Alpha, Colour, Primaries, Transfer};

/// The xy chromaticities of Adobe RGB's red, green, blue and white.
const ADOBE_RGB: [[f32; 2]; 4] = [[0.64, 0.33], [0.21, 0.71], [0.15, 0.06], [0.3127, 0.329]];
const ADOBE_RGB_GAMMA: f32 = 563.0 / 256.0;
const EXIF_SRGB: u32 = 1;
/// PNG stores brightness in ten-thousandths of a nit.
const STEPS_PER_NIT: f32 = 10_000.0;

/// `profile` is the file's ICC profile.
pub fn colour_of(format: ImageFormat, bytes: &[u8], profile: Option<Vec<u8>>) -> Colour {
    let by_profile = || Colour::from_profile(profile.as_deref()?);
    let stated = match format {
        ImageFormat::Png => Some(colour_of_png(Cursor::new(bytes))),
        ImageFormat::Tiff => Some(colour_of_tiff(bytes)),
        ImageFormat::Jpeg => by_profile().or_else(|| by_exif(bytes)),
        ImageFormat::Hdr => Some(Colour { transfer: Transfer::SceneLinear, ..Colour::UNTAGGED }),
        _ => by_profile(),
    };
    stated.unwrap_or(Colour::UNTAGGED)
}

pub fn colour_of_tiff(bytes: &[u8]) -> Colour {
    let Ok(mut decoder) = tiff::decoder::Decoder::new(Cursor::new(bytes)) else { return Colour::UNTAGGED };
    let by_profile = decoder
        .get_tag_u8_vec(tiff::tags::Tag::IccProfile)
        .ok()
        .and_then(|profile| Colour::from_profile(&profile));
    // Photoshop saves transparency as premultiplied alpha.
    let kinds = decoder.get_tag_u16_vec(tiff::tags::Tag::ExtraSamples).unwrap_or_default();
    let is_premultiplied = kinds.first() == Some(&ExtraSamples::AssociatedAlpha.to_u16());
    let alpha = if is_premultiplied { Alpha::Premultiplied } else { Alpha::Straight };
    Colour { alpha, ..by_profile.or_else(|| by_exif(bytes)).unwrap_or(Colour::UNTAGGED) }
}

pub fn colour_of_png(file: impl BufRead + Seek) -> Colour {
    let reader = png::Decoder::new(file).read_info().ok();
    reader.and_then(|reader| by_chunks(reader.info())).unwrap_or(Colour::UNTAGGED)
}

/// Reads the colour chunks in the order of precedence of PNG's third edition: `cICP`, `iCCP`, `sRGB`, and then `cHRM`
/// with `gAMA`.
fn by_chunks(info: &png::Info) -> Option<Colour> {
    if let Some(codes) = info.coding_independent_code_points {
        let colour = Colour::from_codes(codes.color_primaries, codes.transfer_function);
        let content =
            info.content_light_level.map(|level| level.max_content_light_level as f32 / STEPS_PER_NIT);
        let display = info.mastering_display_color_volume.map(|volume| volume.max_luminance);
        return Some(Colour { transfer: colour.transfer.with_peak(content, display), ..colour });
    }
    let by_profile = info.icc_profile.as_deref().and_then(Colour::from_profile);
    if by_profile.is_some() || info.srgb.is_some() {
        return by_profile;
    }
    let png::SourceChromaticities { red, green, blue, white } = info.chrm_chunk?;
    let points = [red, green, blue, white].map(|(x, y)| [x.into_value(), y.into_value()]);
    let gamma =
        info.gama_chunk.map(|exponent| exponent.into_value().recip()).filter(|gamma| gamma.is_finite());
    Some(Colour {
        primaries: Primaries::from_chromaticities(points),
        transfer: gamma.map_or(Transfer::Unstated, Transfer::Gamma),
        ..Colour::UNTAGGED
    })
}

/// Detects Adobe RGB from EXIF. A camera that is set to Adobe RGB embeds no profile, and writes the interoperability
/// index `R03`.
fn by_exif(bytes: &[u8]) -> Option<Colour> {
    let exif = exif_of(bytes)?;
    let index = &exif.get_field(Tag::InteroperabilityIndex, In::PRIMARY)?.value;
    let space = exif.get_field(Tag::ColorSpace, In::PRIMARY).and_then(|field| field.value.get_uint(0));
    let is_adobe =
        matches!(index, exif::Value::Ascii(texts) if *texts == [b"R03"]) && space != Some(EXIF_SRGB);
    is_adobe.then(|| Colour {
        primaries: Primaries::from_chromaticities(ADOBE_RGB),
        transfer: Transfer::Gamma(ADOBE_RGB_GAMMA),
        ..Colour::UNTAGGED
    })
}
