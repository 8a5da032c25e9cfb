//! Chooses a ProRes profile, and keeps the encoder near that profile's data rate.
//!
//! GStreamer's `avenc_prores_aw` cannot be told a profile. `avenc_prores_ks` can, but its own rate control tries many
//! quantisers on every slice, which takes from four to thirty times as long, and it ruins noisy pictures. With a fixed
//! quantiser it is as fast as the other. An open encoder's quantiser cannot be changed, so the pipeline has an encoder for
//! each of several quantisers, and each frame goes to the finest one that should fit.

use std::sync::{Mutex, PoisonError};

use gstreamer::prelude::*;
use gstreamer::{self as gst, PadProbeReturn, PadProbeType};

use super::encoders::Encoders;
use crate::encode::{MovieSettings, PixelLayout};

/// The offset in a ProRes frame of the three bytes for its primaries, transfer function and matrix.
const COLOUR_AT: usize = 22;
const BT_709: u8 = 1;
/// How far above the profile's nominal rate a detailed picture may go before it gets a coarser quantiser.
const HEADROOM: f64 = 1.5;
/// A frame's size falls with about this power of the quantiser.
const SIZE_EXPONENT: f64 = 0.6;
const MACROBLOCK_SIDE: u32 = 16;

struct Profile {
    name: &'static str,
    /// The nominal size of a macroblock in HD.
    bits: f64,
    /// Finest first.
    quantisers: &'static [u8],
}

fn profile(settings: &MovieSettings) -> Profile {
    const FINE: &[u8] = &[1, 2, 3, 4, 6];
    let has_full_colour = settings.layout() != PixelLayout::DeepYuv422;
    let (name, bits, quantisers) = match (has_full_colour, settings.quality() as u8) {
        (true, 90..) => ("4444xq", 2137.0, FINE),
        (true, _) => ("4444", 1425.0, FINE),
        (false, 75..) => ("hq", 950.0, FINE),
        (false, 50..) => ("standard", 632.0, FINE),
        (false, 25..) => ("lt", 440.0, &[1, 2, 4, 6, 9][..]),
        (false, _) => ("proxy", 194.0, &[4, 6, 9, 13, 20][..]),
    };
    Profile { name, bits, quantisers }
}

/// The part of a pipeline description that turns planes into what `qtmux` takes.
pub fn encoder(settings: &MovieSettings) -> String {
    let Profile { name, quantisers, .. } = profile(settings);
    let mut text = String::from("output-selector name=quantiser");
    for (number, quantiser) in quantisers.iter().enumerate() {
        // With threads for slices alone, an encoder gives each frame back at once, so the frames stay in order.
        text += &format!(
            " quantiser.src_{number} ! avenc_prores_ks profile={name} pass=quant quantizer={quantiser} threads=0 \
             thread-type=slice ! prores."
        );
    }
    text + " funnel name=prores ! video/x-prores"
}

/// Picks each frame's quantiser from the size of the frame before.
struct RateControl {
    quantisers: &'static [u8],
    bytes_per_frame: f64,
    /// How far the last few frames have gone over their share, or under it.
    excess_bytes: f64,
    current: usize,
}

impl RateControl {
    /// Returns the index of the quantiser for the frame after one of this size.
    fn after(&mut self, bytes: f64) -> usize {
        let share = self.bytes_per_frame;
        self.excess_bytes = (self.excess_bytes + bytes - share).clamp(-share, share);
        let last = f64::from(self.quantisers[self.current]);
        let fits = |&quantiser: &u8| {
            bytes * (last / f64::from(quantiser)).powf(SIZE_EXPONENT) <= share - 0.5 * self.excess_bytes
        };
        self.current = self.quantisers.iter().position(fits).unwrap_or(self.quantisers.len() - 1);
        self.current
    }
}

/// Sets up the rate control of the pipeline from [`encoder`], and writes the colour tags into each frame. The encoder marks
/// those unknown, and decoders trust the frame over the header.
pub fn control(encoders: &Encoders, settings: &MovieSettings) {
    let [selector, funnel] =
        ["quantiser", "prores"].map(|name| encoders.element(name).expect("it is in the description"));
    let Profile { bits, quantisers, .. } = profile(settings);
    let macroblocks: u32 = settings.size.iter().map(|side| side.div_ceil(MACROBLOCK_SIDE)).product();
    let bytes_per_frame = HEADROOM * bits / 8.0 * f64::from(macroblocks);
    let rate_control = Mutex::new(RateControl { quantisers, bytes_per_frame, excess_bytes: 0.0, current: 0 });
    let select = |selector: &gst::Element, number: usize| {
        selector.set_property("active-pad", selector.static_pad(&format!("src_{number}")));
    };
    select(&selector, 0);
    let selector = selector.downgrade();
    let transfer = settings.metadata.transfer_code();
    funnel.static_pad("src").expect("a funnel has one").add_probe(PadProbeType::BUFFER, move |_, info| {
        if let Some((frame, selector)) = info.buffer_mut().zip(selector.upgrade()) {
            _ = frame.make_mut().copy_from_slice(COLOUR_AT, &[BT_709, transfer, BT_709]);
            select(
                &selector,
                rate_control.lock().unwrap_or_else(PoisonError::into_inner).after(frame.size() as f64),
            );
        }
        PadProbeReturn::Ok
    });
}
