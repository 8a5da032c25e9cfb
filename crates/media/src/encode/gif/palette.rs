//! Builds one palette for a whole animation, and dithers frames to it.
//!
//! A pixel's index depends only on its colour and position, so nothing flickers.

use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::HashMap;
use image::RgbaImage;

/// The index after all colours.
pub const TRANSPARENT: u8 = 255;
/// Past this many histogram bins, neighbouring colours share a bin.
const MAX_BINS: usize = 1 << 16;
/// A colour within this squared distance of a palette entry is not worth dithering.
const CLOSE_ENOUGH: f32 = 3.0;
/// How much the grain from dithering two colours counts against them, relative to the error of their mean.
const GRAIN_WEIGHT: f32 = 0.05;
const CACHE_BITS: u32 = 19;

type Rgb = [u8; 3];

fn is_opaque(pixel: &[u8; 4]) -> bool {
    pixel[3] >= 128
}

/// A histogram bin: the count and the summed colours of some similar pixels.
#[derive(Clone, Copy, Default)]
struct Bin {
    count: u64,
    sums: [u64; 3],
}

impl Bin {
    fn add(&mut self, other: &Self) {
        self.count += other.count;
        for axis in 0..3 {
            self.sums[axis] += other.sums[axis];
        }
    }

    fn mean(&self, axis: usize) -> f64 {
        self.sums[axis] as f64 / self.count as f64
    }
}

/// Counts the colours of any number of frames, in bounded memory.
#[derive(Default)]
pub struct Histogram {
    bins: HashMap<Rgb, Bin>,
    dropped_bits: u32,
    pub has_transparency: bool,
}

impl Histogram {
    pub fn of(frame: &RgbaImage) -> Self {
        let mut histogram = Self::default();
        for run in frame.as_chunks::<4>().0.chunk_by(|one, next| one == next) {
            let [red, green, blue, _] = run[0];
            if is_opaque(&run[0]) {
                let count = run.len() as u64;
                let sums = [red, green, blue].map(|level| u64::from(level) * count);
                histogram.add([red, green, blue], &Bin { count, sums });
            } else {
                histogram.has_transparency = true;
            }
        }
        histogram
    }

    fn add(&mut self, colour: Rgb, bin: &Bin) {
        let mask = u8::MAX << self.dropped_bits;
        self.bins.entry([colour[0] & mask, colour[1] & mask, colour[2] & mask]).or_default().add(bin);
        if self.bins.len() > MAX_BINS {
            self.coarsen();
        }
    }

    fn coarsen(&mut self) {
        self.dropped_bits += 1;
        for (colour, bin) in std::mem::take(&mut self.bins) {
            self.add(colour, &bin);
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.has_transparency |= other.has_transparency;
        while self.dropped_bits < other.dropped_bits {
            self.coarsen();
        }
        for (colour, bin) in &other.bins {
            self.add(*colour, bin);
        }
    }
}

/// The histogram bins that will share one palette entry.
struct ColourBox {
    bins: Vec<Bin>,
    total: Bin,
    /// The sum of the squared errors in each channel.
    errors: [f64; 3],
}

impl ColourBox {
    fn new(bins: Vec<Bin>) -> Self {
        let mut total = Bin::default();
        for bin in &bins {
            total.add(bin);
        }
        let error = |axis, bin: &Bin| bin.count as f64 * (bin.mean(axis) - total.mean(axis)).powi(2);
        let errors = [0, 1, 2].map(|axis| bins.iter().map(|bin| error(axis, bin)).sum());
        Self { bins, total, errors }
    }

    fn error(&self) -> f64 {
        self.errors.iter().sum()
    }

    /// Splits the box at its mean, along the channel that varies most.
    fn split(mut self) -> [Self; 2] {
        let axis = (0..3).max_by(|&one, &other| self.errors[one].total_cmp(&self.errors[other])).unwrap_or(0);
        self.bins.sort_by(|one, other| one.mean(axis).total_cmp(&other.mean(axis)));
        let below = self.bins.partition_point(|bin| bin.mean(axis) <= self.total.mean(axis));
        let upper = self.bins.split_off(below.clamp(1, self.bins.len() - 1));
        [Self::new(self.bins), Self::new(upper)]
    }
}

/// How a colour is dithered: `share` of every 64 pixels get the second palette entry, and the rest get the first.
#[derive(Clone, Copy)]
struct Dither {
    first: u8,
    second: u8,
    share: u8,
}

pub struct Palette {
    colours: Vec<[f32; 3]>,
    /// A direct-mapped cache. Each slot packs a colour with its dither.
    cache: Vec<AtomicU64>,
}

fn difference(to: [f32; 3], from: [f32; 3]) -> [f32; 3] {
    [to[0] - from[0], to[1] - from[1], to[2] - from[2]]
}

fn dot(one: [f32; 3], other: [f32; 3]) -> f32 {
    one[0] * other[0] + one[1] * other[1] + one[2] * other[2]
}

/// A pixel's threshold in the 8x8 Bayer matrix.
fn threshold(x: u32, y: u32) -> u8 {
    let quarter = |bit: u32| 2 * ((x ^ y) >> bit & 1) + (y >> bit & 1);
    (16 * quarter(0) + 4 * quarter(1) + quarter(2)) as u8
}

impl Palette {
    /// Chooses up to 255 colours. A histogram with no more than that keeps its exact colours.
    pub fn new(histogram: Histogram) -> Self {
        let mut bins: Vec<_> = histogram.bins.into_iter().collect();
        // The order of a hash map would differ from run to run.
        bins.sort_unstable_by_key(|(colour, _)| *colour);
        let mut boxes = vec![ColourBox::new(bins.into_iter().map(|(_, bin)| bin).collect())];
        while boxes.len() < usize::from(TRANSPARENT) {
            let divisible = boxes.iter().enumerate().filter(|(_, colour_box)| colour_box.bins.len() > 1);
            let worst = divisible.max_by(|one, other| one.1.error().total_cmp(&other.1.error()));
            let Some((position, _)) = worst else { break };
            let halves = boxes.swap_remove(position).split();
            boxes.extend(halves);
        }
        let colour = |colour_box: &ColourBox| {
            [0, 1, 2].map(|axis| f32::from(colour_box.total.mean(axis).round() as u8))
        };
        let cache = (0..1 << CACHE_BITS).map(|_| AtomicU64::new(0)).collect();
        Self { colours: boxes.iter().map(colour).collect(), cache }
    }

    /// Red, green and blue for all 256 indices.
    pub fn bytes(&self) -> Vec<u8> {
        let mut bytes: Vec<_> = self.colours.as_flattened().iter().map(|&level| level as u8).collect();
        bytes.resize(3 * 256, 0);
        bytes
    }

    fn find_dither(&self, colour: Rgb) -> Dither {
        let wanted = colour.map(f32::from);
        let mut first = 0;
        let mut plain_error = f32::MAX;
        for (index, &entry) in self.colours.iter().enumerate() {
            let miss = difference(wanted, entry);
            if dot(miss, miss) < plain_error {
                first = index;
                plain_error = dot(miss, miss);
            }
        }
        let mut best = Dither { first: first as u8, second: first as u8, share: 0 };
        if plain_error <= CLOSE_ENOUGH {
            return best;
        }
        let miss = difference(wanted, self.colours[first]);
        let mut least_cost = plain_error;
        for (index, &entry) in self.colours.iter().enumerate() {
            let step = difference(entry, self.colours[first]);
            let along = dot(miss, step);
            if along <= 0.0 {
                continue;
            }
            let share = along / dot(step, step);
            let cost = plain_error - share * along + GRAIN_WEIGHT * (1.0 - share) * along;
            if cost < least_cost {
                least_cost = cost;
                best = Dither { second: index as u8, share: (64.0 * share).round() as u8, ..best };
            }
        }
        best
    }

    fn dither(&self, colour: Rgb) -> Dither {
        let key = u32::from_le_bytes([colour[0], colour[1], colour[2], 1]);
        let slot = &self.cache[(key.wrapping_mul(0x9e37_79b1) >> (32 - CACHE_BITS)) as usize];
        let packed = slot.load(Ordering::Relaxed);
        if packed >> 32 == u64::from(key) {
            let [first, second, share, ..] = packed.to_le_bytes();
            return Dither { first, second, share };
        }
        let dither = self.find_dither(colour);
        let value = u32::from_le_bytes([dither.first, dither.second, dither.share, 0]);
        slot.store(u64::from(key) << 32 | u64::from(value), Ordering::Relaxed);
        dither
    }

    pub fn indices(&self, frame: &RgbaImage) -> Vec<u8> {
        let index = |(x, y, pixel): (u32, u32, &image::Rgba<u8>)| {
            if !is_opaque(&pixel.0) {
                return TRANSPARENT;
            }
            let dither = self.dither([pixel[0], pixel[1], pixel[2]]);
            if threshold(x, y) < dither.share { dither.second } else { dither.first }
        };
        frame.enumerate_pixels().map(index).collect()
    }
}
