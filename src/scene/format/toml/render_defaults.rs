//! The keys at the top of a scene that give its size, rate and length.

use super::is_key;
use super::keys::scene as key;
use super::value::TomlEntry;
use crate::scene::{
    FRAME_RATES, MAX_SAMPLES, MAX_SECONDS, MAX_SIDE, PERIODS, RenderDefaults, SHUTTER_DEGREES, frame_rate,
};

/// Returns whether the entry is one of these keys. A table of the same name is a resource.
pub fn read(entry: TomlEntry, defaults: &mut RenderDefaults) -> bool {
    let is = |key: super::keys::Key| is_key(entry.key, key.name()) && !entry.value.is_table();
    if is(key::SIZE) {
        defaults.size = size(entry);
    } else if is(key::FPS) {
        defaults.rate = rate(entry);
    } else if is(key::DURATION) {
        defaults.duration = entry.within(1e-6..=MAX_SECONDS);
    } else if is(key::PERIOD) {
        defaults.period = entry.within(PERIODS);
    } else if is(key::SAMPLES) {
        defaults.samples = entry.whole(1..=MAX_SAMPLES);
    } else if is(key::SHUTTER) {
        defaults.shutter = entry.within(SHUTTER_DEGREES);
    } else if is(key::WARM_UP) {
        defaults.warm_up = entry.within(0.0..=MAX_SECONDS);
    } else {
        return false;
    }
    true
}

fn size(entry: TomlEntry) -> Option<[u32; 2]> {
    match entry.items()[..] {
        [width, height] => Some([width.whole(1..=MAX_SIDE)?, height.whole(1..=MAX_SIDE)?]),
        _ => entry.expected("a width and a height, as in `[1920, 1080]`"),
    }
}

fn rate(entry: TomlEntry) -> Option<f64> {
    match entry.value.as_str() {
        Some(text) => {
            frame_rate(text).or_else(|| entry.expected("a number, or a ratio such as \"30000/1001\""))
        }
        None => entry.within(FRAME_RATES),
    }
}
