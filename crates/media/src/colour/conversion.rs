//! Converts a file's RGBA to the screen's sRGB levels with straight alpha, and screen levels to linear light.

use std::sync::Arc;

use image::{ColorType, DynamicImage};
use moxcms::TransformF32Executor;

use super::batch::{Batch, LANES};
use super::table::CurveTable;
use super::tone_map::ToneMap;
use super::transfer::{VIDEO_GAMMA, light_to_srgb, srgb_to_light};
use super::{Alpha, Colorspace, Colour, Primaries, Profile, Transfer};

/// How many 8-bit pixels are converted to floats at a time.
const CHUNK_PIXELS: usize = 4096;

pub struct Conversion {
    alpha: Alpha,
    method: Method,
}

enum Method {
    /// The levels need no conversion.
    Unchanged,
    /// Decodes to light, changes primaries, and encodes again. Colours outside sRGB are clipped.
    Curves {
        to_light: Arc<[CurveTable; 3]>,
        primaries: Primaries,
        tone_map: Option<ToneMap>,
        to_level: CurveTable,
    },
    /// An ICC profile's own transform to sRGB.
    Lookup(Arc<TransformF32Executor>),
    /// Encodes linear light as sRGB without clipping, so that [`to_linear`] gives the same light back.
    FromLinear(Primaries),
}

impl Method {
    fn of(colour: &Colour) -> Self {
        let transfer = colour.transfer;
        let (to_light, primaries) = match &colour.profile {
            Some(Profile::Lookup(transform)) => return Self::Lookup(transform.clone()),
            Some(Profile::Curves(curves, primaries)) => (curves.clone(), *primaries),
            None if transfer == Transfer::SceneLinear => return Self::FromLinear(colour.primaries),
            None if !colour.needs_conversion() => return Self::Unchanged,
            None => {
                let table = CurveTable::new(|level| transfer.to_light(level));
                (Arc::new([table.clone(), table.clone(), table]), colour.primaries)
            }
        };
        // A BT.709 clip keeps its levels, as in browsers. The same footage in other primaries must get the same levels.
        let to_level = match transfer {
            Transfer::Video { .. } => CurveTable::new(|light| light.powf(1.0 / VIDEO_GAMMA)),
            _ => CurveTable::new(light_to_srgb),
        };
        Self::Curves { to_light, primaries, tone_map: ToneMap::new(transfer), to_level }
    }
}

/// Whether a channel has more than 8 bits.
pub fn is_deep(pixel: ColorType) -> bool {
    pixel.bytes_per_pixel() > pixel.channel_count()
}

fn change_colours(pixels: &mut [[f32; 4]], change: impl Fn([f32; 3], f32) -> [f32; 3]) {
    for pixel in pixels {
        let [red, green, blue, alpha] = *pixel;
        let [red, green, blue] = change([red, green, blue], alpha);
        *pixel = [red, green, blue, alpha];
    }
}

impl Conversion {
    /// The conversion from `colour` to the screen. `None` if the values need no change.
    pub fn to_screen(colour: &Colour, colorspace: Colorspace) -> Option<Self> {
        let keeps_numbers = match colorspace {
            Colorspace::Raw => true,
            Colorspace::Auto => colour.transfer == Transfer::SceneLinear,
            Colorspace::AutoForInput => false,
        };
        if keeps_numbers {
            return None;
        }
        match (Method::of(colour), colour.alpha) {
            (Method::Unchanged, Alpha::Straight) => None,
            (method, alpha) => Some(Self { alpha, method }),
        }
    }

    pub fn apply(&self, pixels: &mut [[f32; 4]]) {
        if self.alpha == Alpha::Premultiplied {
            change_colours(
                pixels,
                |colour, alpha| if alpha > 0.0 { colour.map(|channel| channel / alpha) } else { colour },
            );
        }
        match &self.method {
            Method::Unchanged => {}
            Method::Curves { to_light, primaries, tone_map, to_level } => {
                for pixels in pixels.chunks_mut(LANES) {
                    let mut batch = Batch::of(pixels);
                    for (table, lanes) in to_light.iter().zip(&mut batch.0) {
                        table.apply(lanes);
                    }
                    match tone_map {
                        Some(tone_map) => tone_map.apply(&mut batch, *primaries),
                        None => batch.change(|_, light| primaries.to_bt709(light)),
                    }
                    for lanes in &mut batch.0 {
                        to_level.apply(lanes);
                    }
                    batch.write_to(pixels);
                }
            }
            Method::Lookup(transform) => {
                let pixels = pixels.as_flattened_mut();
                let stored: Vec<f32> = pixels.iter().map(|level| level.clamp(0.0, 1.0)).collect();
                transform.transform(&stored, pixels).expect("both hold as many whole pixels");
            }
            // A matrix would spread an infinity in one channel to the others, as NaN.
            Method::FromLinear(primaries) if primaries.is_bt709() => {
                change_colours(pixels, |light, _| light.map(light_to_srgb))
            }
            Method::FromLinear(primaries) => {
                change_colours(pixels, |light, _| primaries.to_bt709(light).map(light_to_srgb))
            }
        }
    }

    /// Converts a whole picture. An 8-bit picture stays 8-bit, and a deeper picture becomes floats.
    pub fn apply_to_picture(&self, picture: DynamicImage) -> DynamicImage {
        if is_deep(picture.color()) {
            let mut floats = picture.into_rgba32f();
            self.apply(floats.as_chunks_mut().0);
            return floats.into();
        }
        let mut bytes = picture.into_rgba8();
        let mut floats = Vec::new();
        for chunk in bytes.chunks_mut(4 * CHUNK_PIXELS) {
            floats.clear();
            floats.extend(chunk.iter().map(|&byte| f32::from(byte) / 255.0));
            self.apply(floats.as_chunks_mut().0);
            for (byte, level) in chunk.iter_mut().zip(&floats) {
                *byte = (255.0 * level + 0.5) as u8;
            }
        }
        bytes.into()
    }
}

/// Converts screen levels to what EXR holds: linear light, premultiplied by an alpha that is clamped to 0..1.
///
/// `channels` is 3, or 4 with alpha.
pub fn to_linear(floats: &mut [f32], channels: usize) {
    for pixel in floats.chunks_exact_mut(channels) {
        let mut opacity = 1.0;
        if let Some(alpha) = pixel.get_mut(3) {
            opacity = if *alpha > 0.0 { alpha.min(1.0) } else { 0.0 };
            *alpha = opacity;
        }
        for channel in &mut pixel[..3] {
            *channel = if opacity > 0.0 { opacity * srgb_to_light(*channel) } else { 0.0 };
        }
    }
}
