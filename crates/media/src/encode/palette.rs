//! One palette for a whole animation. A pixel's index depends only on its colour and its place, so nothing flickers.

use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::HashMap;
use image::RgbaImage;

/// The index after all colours.
pub const TRANSPARENT: u8 = 255;
/// Past this many, neighbouring colours are counted as one.
const MAX_TALLIES: usize = 1 << 16;
/// A colour that is this near to one of the palette, in squared levels, is not worth dithering.
const CLOSE_ENOUGH: f32 = 3.0;
/// How much the graininess of mixing two colours counts against them, beside the error of their mean.
const GRAIN_WEIGHT: f32 = 0.05;
const CACHE_BITS: u32 = 19;

type Colour = [u8; 3];

fn is_opaque(pixel: &[u8; 4]) -> bool {
    pixel[3] >= 128
}

/// Some pixels of nearly the same colour.
#[derive(Clone, Copy, Default)]
struct Tally {
    count: u64,
    sums: [u64; 3],
}

impl Tally {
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
    tallies: HashMap<Colour, Tally>,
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
                histogram.add([red, green, blue], &Tally { count, sums });
            } else {
                histogram.has_transparency = true;
            }
        }
        histogram
    }

    fn add(&mut self, colour: Colour, tally: &Tally) {
        let mask = u8::MAX << self.dropped_bits;
        self.tallies.entry([colour[0] & mask, colour[1] & mask, colour[2] & mask]).or_default().add(tally);
        if self.tallies.len() > MAX_TALLIES {
            self.coarsen();
        }
    }

    fn coarsen(&mut self) {
        self.dropped_bits += 1;
        for (colour, tally) in std::mem::take(&mut self.tallies) {
            self.add(colour, &tally);
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.has_transparency |= other.has_transparency;
        while self.dropped_bits < other.dropped_bits {
            self.coarsen();
        }
        for (colour, tally) in &other.tallies {
            self.add(*colour, tally);
        }
    }
}

/// The tallies that are to share an entry of the palette.
struct Group {
    tallies: Vec<Tally>,
    total: Tally,
    /// The sum of the squared errors in each channel.
    errors: [f64; 3],
}

impl Group {
    fn new(tallies: Vec<Tally>) -> Self {
        let mut total = Tally::default();
        for tally in &tallies {
            total.add(tally);
        }
        let error = |axis, tally: &Tally| tally.count as f64 * (tally.mean(axis) - total.mean(axis)).powi(2);
        let errors = [0, 1, 2].map(|axis| tallies.iter().map(|tally| error(axis, tally)).sum());
        Self { tallies, total, errors }
    }

    fn error(&self) -> f64 {
        self.errors.iter().sum()
    }

    /// Cuts it at its mean, across the channel that varies most.
    fn split(mut self) -> [Self; 2] {
        let axis = (0..3).max_by(|&one, &other| self.errors[one].total_cmp(&self.errors[other])).unwrap_or(0);
        self.tallies.sort_by(|one, other| one.mean(axis).total_cmp(&other.mean(axis)));
        let below = self.tallies.partition_point(|tally| tally.mean(axis) <= self.total.mean(axis));
        let upper = self.tallies.split_off(below.clamp(1, self.tallies.len() - 1));
        [Self::new(self.tallies), Self::new(upper)]
    }
}

/// How a colour is shown: by two entries, the second on so many of 64 pixels.
#[derive(Clone, Copy)]
struct Blend {
    first: u8,
    second: u8,
    share: u8,
}

pub struct Palette {
    colours: Vec<[f32; 3]>,
    /// The blends of recent colours, each packed with its colour.
    cache: Vec<AtomicU64>,
}

fn difference(to: [f32; 3], from: [f32; 3]) -> [f32; 3] {
    [to[0] - from[0], to[1] - from[1], to[2] - from[2]]
}

fn dot(one: [f32; 3], other: [f32; 3]) -> f32 {
    one[0] * other[0] + one[1] * other[1] + one[2] * other[2]
}

/// A pixel's rank in Bayer's pattern of 8 by 8.
fn rank(x: u32, y: u32) -> u8 {
    let quarter = |bit: u32| 2 * ((x ^ y) >> bit & 1) + (y >> bit & 1);
    (16 * quarter(0) + 4 * quarter(1) + quarter(2)) as u8
}

impl Palette {
    /// With few enough colours, it has exactly those.
    pub fn new(histogram: Histogram) -> Self {
        let mut tallies: Vec<_> = histogram.tallies.into_iter().collect();
        // The order of a hash map would differ from run to run.
        tallies.sort_unstable_by_key(|(colour, _)| *colour);
        let mut groups = vec![Group::new(tallies.into_iter().map(|(_, tally)| tally).collect())];
        while groups.len() < usize::from(TRANSPARENT) {
            let divisible = groups.iter().enumerate().filter(|(_, group)| group.tallies.len() > 1);
            let worst = divisible.max_by(|one, other| one.1.error().total_cmp(&other.1.error()));
            let Some((position, _)) = worst else { break };
            let halves = groups.swap_remove(position).split();
            groups.extend(halves);
        }
        let colour = |group: &Group| [0, 1, 2].map(|axis| f32::from(group.total.mean(axis).round() as u8));
        let cache = (0..1 << CACHE_BITS).map(|_| AtomicU64::new(0)).collect();
        Self { colours: groups.iter().map(colour).collect(), cache }
    }

    /// Red, green and blue for all 256 indices.
    pub fn bytes(&self) -> Vec<u8> {
        let mut bytes: Vec<_> = self.colours.as_flattened().iter().map(|&level| level as u8).collect();
        bytes.resize(3 * 256, 0);
        bytes
    }

    fn find_blend(&self, colour: Colour) -> Blend {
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
        let mut best = Blend { first: first as u8, second: first as u8, share: 0 };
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
                best = Blend { second: index as u8, share: (64.0 * share).round() as u8, ..best };
            }
        }
        best
    }

    fn blend(&self, colour: Colour) -> Blend {
        let key = u32::from_le_bytes([colour[0], colour[1], colour[2], 1]);
        let slot = &self.cache[(key.wrapping_mul(0x9e37_79b1) >> (32 - CACHE_BITS)) as usize];
        let packed = slot.load(Ordering::Relaxed);
        if packed >> 32 == u64::from(key) {
            let [first, second, share, ..] = packed.to_le_bytes();
            return Blend { first, second, share };
        }
        let blend = self.find_blend(colour);
        let value = u32::from_le_bytes([blend.first, blend.second, blend.share, 0]);
        slot.store(u64::from(key) << 32 | u64::from(value), Ordering::Relaxed);
        blend
    }

    pub fn indices(&self, frame: &RgbaImage) -> Vec<u8> {
        let index = |(x, y, pixel): (u32, u32, &image::Rgba<u8>)| {
            if !is_opaque(&pixel.0) {
                return TRANSPARENT;
            }
            let blend = self.blend([pixel[0], pixel[1], pixel[2]]);
            if rank(x, y) < blend.share { blend.second } else { blend.first }
        };
        frame.enumerate_pixels().map(index).collect()
    }
}
