//! Generates placeholder textures for a dialect's stock media and for missing inputs. Every run gives the same texels.

use std::f32::consts::TAU;

use image::{Rgba, RgbaImage};

use super::raw::VOLUME_SIGNATURE;
use crate::decode::Placeholder;

const VOLUME_SIDE: u32 = 32;
const CARD_SIDE: u32 = 256;

fn random_byte(coordinates: [u32; 3]) -> u8 {
    let stir = |state: u32, word: u32| {
        let state = (state ^ word).wrapping_add(0x9e37_79b9).wrapping_mul(0x85eb_ca6b);
        let state = (state ^ state >> 15).wrapping_mul(0xc2b2_ae35);
        state ^ state >> 13
    };
    (coordinates.into_iter().fold(0, stir) >> 24) as u8
}

fn opaque(colour: [f32; 3]) -> Rgba<u8> {
    let [red, green, blue] = colour.map(|part| (part * 255.0) as u8);
    Rgba([red, green, blue, u8::MAX])
}

/// Smooth noise from 0 to 1 that repeats after `cells`.
fn tiling_noise(u: f32, v: f32, cells: u32) -> f32 {
    let [(x, across), (y, down)] =
        [u, v].map(|t| t * cells as f32).map(|t| (t as u32, 0.5 - 0.5 * (t.fract() * TAU / 2.0).cos()));
    let corner =
        |dx: u32, dy: u32| f32::from(random_byte([(x + dx) % cells, (y + dy) % cells, cells])) / 255.0;
    let row = |dy| corner(0, dy) * (1.0 - across) + corner(1, dy) * across;
    row(0) * (1.0 - down) + row(1) * down
}

/// Noise centred on zero. Each finer octave is `roughness` times as strong as the one before.
fn fractal_noise(u: f32, v: f32, roughness: f32) -> f32 {
    (0..6).map(|octave| (tiling_noise(u, v, 4 << octave) - 0.5) * roughness.powi(octave)).sum()
}

/// Mottled earth tones with detail at every scale, like Shadertoy's photographs of stone and wood.
fn stone(u: f32, v: f32) -> Rgba<u8> {
    let level = fractal_noise(u, v, 0.75);
    opaque([(0.55, 0.45), (0.47, 0.42), (0.38, 0.36)].map(|(middle, range)| middle + range * level))
}

/// A sky above dark ground, with a sun and some lighter patches to show in reflections.
fn sky(face: u8, s: f32, t: f32) -> Rgba<u8> {
    let rays = [[1.0, -t, -s], [-1.0, -t, s], [s, 1.0, t], [s, -1.0, -t], [s, -t, 1.0], [-s, -t, -1.0]];
    let [x, y, z] = rays[usize::from(face)].map(|part| part / (1.0 + s * s + t * t).sqrt());
    let sun = (0.48 * x + 0.6 * y + 0.64 * z).max(0.0).powi(96);
    let patches = 0.12 * (7.0 * x + 2.0 * (5.0 * z).sin()).sin() * (9.0 * y + 4.0 * z).sin();
    let far = if y > 0.0 { [0.2, 0.4, 0.8] } else { [0.18, 0.15, 0.1] };
    let haze = (if y > 0.0 { -3.0 * y } else { 12.0 * y }).exp();
    opaque(far.map(|part| part + (0.8 - part) * haze + patches + sun))
}

/// A wash of colour under a grid and a ring, with a notch in its upper left corner to show which way is up.
fn card(number: u8, x: u32, y: u32) -> Rgba<u8> {
    let [u, v] = [x, y].map(|pixel| (pixel as f32 + 0.5) / CARD_SIDE as f32);
    let is_on_ring = (0.3..0.34).contains(&(u - 0.5).hypot(v - 0.5));
    if is_on_ring || u + v < 0.2 {
        return opaque([1.0; 3]);
    }
    let hue = 0.25 * u + 0.42 * f32::from(number);
    let is_on_grid = [x, y].iter().any(|pixel| (pixel + 1) % 32 < 2);
    let brightness = if is_on_grid { 0.15 } else { 0.95 - 0.55 * v };
    opaque([0.0, 1.0, 2.0].map(|channel| brightness * (0.55 + 0.45 * (TAU * (hue - channel / 3.0)).cos())))
}

pub fn picture(placeholder: Placeholder) -> RgbaImage {
    let grey = |level| Rgba([level, level, level, u8::MAX]);
    match placeholder {
        Placeholder::GreyNoise { side } => {
            RgbaImage::from_fn(side, side, |x, y| grey(random_byte([x, y, 0])))
        }
        // Shaders build 3D noise from this texture, and need green and alpha to be red and blue shifted by (37, 17).
        Placeholder::ColourNoise { side } => RgbaImage::from_fn(side, side, |x, y| {
            let moved = ((x + side - 37) % side, (y + side - 17) % side);
            Rgba(
                [((x, y), 1), (moved, 1), ((x, y), 2), (moved, 2)]
                    .map(|((x, y), layer)| random_byte([x, y, layer])),
            )
        }),
        Placeholder::Dither => RgbaImage::from_fn(8, 8, |x, y| {
            let rank = (0..3).fold(0, |rank, bit| rank << 2 | ((x ^ y) >> bit & 1) << 1 | y >> bit & 1);
            grey(rank as u8 * 4)
        }),
        Placeholder::Nothing => RgbaImage::new(1, 1),
        Placeholder::Clouds => RgbaImage::from_fn(256, 256, |x, y| {
            opaque([0.5 + 0.4 * fractal_noise(x as f32 / 256.0, y as f32 / 256.0, 0.55); 3])
        }),
        Placeholder::Checkers => {
            RgbaImage::from_fn(256, 256, |x, y| grey(if (x ^ y) & 32 == 0 { u8::MAX } else { 0 }))
        }
        Placeholder::Card { number } => RgbaImage::from_fn(CARD_SIDE, CARD_SIDE, |x, y| card(number, x, y)),
        Placeholder::Sky { face } => {
            let signed = |pixel: u32| (pixel as f32 + 0.5) / 32.0 - 1.0;
            RgbaImage::from_fn(64, 64, |x, y| sky(face, signed(x), signed(y)))
        }
        Placeholder::Terminal => super::terminal::picture(),
        // An empty spectrum above a flat waveform.
        Placeholder::Silence => RgbaImage::from_fn(512, 2, |_, row| grey(if row == 0 { 0 } else { 128 })),
        Placeholder::Picture | Placeholder::GreyVolume | Placeholder::ColourVolume => {
            RgbaImage::from_fn(256, 256, |x, y| stone(x as f32 / 256.0, y as f32 / 256.0))
        }
    }
}

/// The placeholder as the bytes of a file: a Shadertoy volume, or a PNG.
pub fn file_bytes(placeholder: Placeholder) -> Vec<u8> {
    let channels = match placeholder {
        Placeholder::GreyVolume => 1,
        Placeholder::ColourVolume => 4,
        _ => {
            let mut png = std::io::Cursor::new(Vec::new());
            picture(placeholder).write_to(&mut png, image::ImageFormat::Png).expect("memory takes any PNG");
            return png.into_inner();
        }
    };
    let header = [
        *VOLUME_SIGNATURE,
        VOLUME_SIDE.to_le_bytes(),
        VOLUME_SIDE.to_le_bytes(),
        VOLUME_SIDE.to_le_bytes(),
        [channels, 0, 0, 0],
    ];
    let texels = (0..VOLUME_SIDE.pow(3) * u32::from(channels)).map(|n| random_byte([n, channels.into(), 3]));
    header.into_iter().flatten().chain(texels).collect()
}
