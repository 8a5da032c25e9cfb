//! Tone maps HDR light to sRGB light, in which 1 is white.
//!
//! The curve is the Möbius operator of FFmpeg and libplacebo, applied to the largest channel so that hues are kept.
//! Below the knee the curve changes nothing, whatever the peak. BT.2390's knee falls as the peak rises, and would
//! darken mid-tones by up to 16 levels in a PQ file that states no peak.

use super::Primaries;
use super::batch::{Batch, greater, lesser};
use super::table::CurveTable;
use super::transfer::{HLG_PEAK_NITS, HLG_SYSTEM_GAMMA, PQ_PEAK_NITS, REFERENCE_WHITE_NITS, Transfer};
use super::ycbcr::Matrix;

/// The knee is at level 195 of 255. With a peak of 1,000 nits, reference white then comes to 230, as it does by BT.2390.
const KNEE: f32 = 0.55;

pub struct ToneMap {
    /// For HLG: the factor from the scene's light to the display's, by the scene's luminance. BT.2100 calls this the OOTF.
    display_gain: Option<CurveTable>,
    /// How quickly the slope falls above the knee, so that the peak comes to 1.
    compression: f32,
}

impl ToneMap {
    /// `None` for SDR.
    pub fn new(transfer: Transfer) -> Option<Self> {
        let peak_nits = match transfer {
            Transfer::Pq { peak_nits } => peak_nits.unwrap_or(PQ_PEAK_NITS),
            Transfer::Hlg => HLG_PEAK_NITS,
            _ => return None,
        };
        let peak = (peak_nits / REFERENCE_WHITE_NITS).max(1.0);
        let gain = |luminance: f32| peak * luminance.powf(HLG_SYSTEM_GAMMA - 1.0);
        Some(Self {
            display_gain: (transfer == Transfer::Hlg).then(|| CurveTable::new(gain)),
            compression: 1.0 / (1.0 - KNEE) - 1.0 / (peak - KNEE),
        })
    }

    /// Maps the transfer function's output, in `primaries`, to tone-mapped light in BT.709's primaries.
    pub fn apply(&self, batch: &mut Batch, primaries: Primaries) {
        if let Some(table) = &self.display_gain {
            let [reds, greens, blues] = &batch.0;
            let mut gains =
                std::array::from_fn(|lane| Matrix::BT2020.luma([reds[lane], greens[lane], blues[lane]]));
            table.apply(&mut gains);
            batch.change(|lane, light| light.map(|channel| gains[lane] * channel));
        }
        batch.change(|_, light| fit_by_desaturating(primaries.to_bt709(self.rolled_off(light))));
    }

    #[inline]
    fn rolled_off(&self, light: [f32; 3]) -> [f32; 3] {
        let largest = greater(largest_of(light), KNEE);
        let excess = largest - KNEE;
        let factor = (KNEE + excess / (1.0 + self.compression * excess)) / largest;
        light.map(|channel| channel * factor)
    }
}

#[inline]
fn largest_of([red, green, blue]: [f32; 3]) -> f32 {
    greater(red, greater(green, blue))
}

/// Moves a colour towards the grey of equal luma until no channel exceeds 1.
///
/// A saturated highlight can exceed 1 in narrower primaries, and clipping would flatten it.
#[inline]
fn fit_by_desaturating(light: [f32; 3]) -> [f32; 3] {
    let grey = lesser(Matrix::BT709.luma(light), 1.0);
    let room = greater(1.0 - grey, f32::EPSILON);
    let given_up = 1.0 - room / greater(largest_of(light) - grey, room);
    light.map(|channel| channel + given_up * (grey - channel))
}
