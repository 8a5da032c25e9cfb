//! ICC profiles, which moxcms reads.

use std::ops::RangeInclusive;
use std::sync::Arc;

use image::RgbImage;
use moxcms::{ColorProfile, DataColorSpace, Layout, TransformF32Executor, TransformOptions};

use super::table::CurveTable;
use super::transfer::{light_to_srgb, srgb_to_light};
use super::ycbcr::Matrix;
use super::{Colour, Primaries};

/// A curve is treated as sRGB's if it maps level 0.5 into this range: from gamma 2.4 to BT.709's camera curve.
const USUAL_MIDDLE_LIGHT: RangeInclusive<f32> = 0.18..=0.27;

#[derive(Clone)]
pub enum Profile {
    /// A matrix-shaper profile, as nearly all RGB profiles are: a curve to linear light for each channel.
    Curves(Arc<[CurveTable; 3]>, Primaries),
    /// A lookup-table profile, such as a scanner's. The transform goes from RGBA all the way to sRGB RGBA.
    Lookup(Arc<TransformF32Executor>),
}

fn curves_of(profile: &ColorProfile) -> Option<[CurveTable; 3]> {
    let [red, green, blue] = [&profile.red_trc, &profile.green_trc, &profile.blue_trc].map(|curve| {
        let evaluator = curve.as_ref()?.make_linear_evaluator().ok()?;
        Some(CurveTable::new(|level| evaluator.evaluate_value(level)))
    });
    Some([red?, green?, blue?])
}

/// The transform from four channels, RGBA or CMYK, to sRGB RGBA.
fn transform_to_srgb(profile: &ColorProfile) -> Option<Arc<TransformF32Executor>> {
    let options = TransformOptions { prefer_fixed_point: false, ..TransformOptions::default() };
    profile.create_transform_f32(Layout::Rgba, &ColorProfile::new_srgb(), Layout::Rgba, options).ok()
}

/// The ICC profile of a printing press.
pub struct CmykProfile(Arc<TransformF32Executor>);

impl CmykProfile {
    /// `None` for a profile that is damaged or not of CMYK.
    pub fn new(bytes: &[u8]) -> Option<Self> {
        let profile = ColorProfile::new_from_slice(bytes)
            .ok()
            .filter(|profile| profile.color_space == DataColorSpace::Cmyk)?;
        transform_to_srgb(&profile).map(Self)
    }

    fn levels_of(&self, inks: &[[f32; 4]]) -> Vec<[f32; 4]> {
        let mut levels = vec![[0.0; 4]; inks.len()];
        self.0
            .transform(inks.as_flattened(), levels.as_flattened_mut())
            .expect("both hold as many whole pixels");
        levels
    }

    /// Converts a CMYK picture to sRGB. `inks` gives a pixel's four ink amounts, each from 0 to 1.
    ///
    /// The press's darkest colour becomes black, as with black point compensation in Photoshop and LittleCMS.
    pub fn picture(&self, [width, height]: [u32; 2], inks: impl Fn(u32, u32) -> [f32; 4]) -> RgbImage {
        let [red, green, blue, _] = self.levels_of(&[[1.0; 4]])[0].map(srgb_to_light);
        let black = Matrix::BT709.luma([red, green, blue]).min(0.5);
        let compensated =
            CurveTable::new(|level| light_to_srgb((srgb_to_light(level) - black) / (1.0 - black)));
        let mut picture = RgbImage::new(width, height);
        for (y, row) in (0..).zip(picture.rows_mut()) {
            let stored: Vec<_> = (0..width).map(|x| inks(x, y)).collect();
            for (pixel, levels) in row.zip(self.levels_of(&stored)) {
                pixel.0 = [0, 1, 2].map(|channel| (255.0 * compensated.at(levels[channel]) + 0.5) as u8);
            }
        }
        picture
    }
}

impl Colour {
    /// Reads an ICC profile. `None` if the profile is damaged or not RGB, in which case browsers ignore it too.
    pub(crate) fn from_profile(bytes: &[u8]) -> Option<Self> {
        let profile = ColorProfile::new_from_slice(bytes).ok()?;
        if profile.color_space != DataColorSpace::Rgb {
            return None;
        }
        // The curves of an HDR profile are only a fallback for programs that do not know the `cicp` tag.
        let coded = profile
            .cicp
            .map(|codes| Self::from_codes(codes.color_primaries as u8, codes.transfer_characteristics as u8));
        if let Some(hdr) = coded.filter(|coded| coded.transfer.is_hdr()) {
            return Some(hdr);
        }
        let profile = if profile.is_matrix_shaper() {
            let curves = curves_of(&profile)?;
            let primaries = Primaries::from_colorants(profile.colorant_matrix());
            if primaries.is_bt709() && curves.iter().all(|curve| USUAL_MIDDLE_LIGHT.contains(&curve.at(0.5)))
            {
                return Some(Self::UNTAGGED);
            }
            Profile::Curves(Arc::new(curves), primaries)
        } else {
            Profile::Lookup(transform_to_srgb(&profile)?)
        };
        Some(Self { profile: Some(profile), ..Self::UNTAGGED })
    }
}
