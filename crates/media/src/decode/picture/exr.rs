//! Decodes OpenEXR. Channels can have any names, and one layer's channels become red, green, blue and alpha.

use std::io::Cursor;

use exr::meta::header::Header;
use exr::prelude::{ReadChannels, ReadLayers, ReadSpecificChannel, Text, Vec2};
use image::{DynamicImage, Rgba32FImage};

use super::decode::{Decoded, Undecodable, check_size};
use crate::colour::{Alpha, Colour, Primaries, Transfer};

/// The layer names that renderers give to the finished picture.
const MAIN_LAYERS: [&str; 4] = ["combined", "beauty", "rgba", "image"];
const COMPONENTS: [[&str; 2]; 4] = [["r", "red"], ["g", "green"], ["b", "blue"], ["a", "alpha"]];

/// The channels that have the same name up to the last dot.
struct ExrLayer<'a> {
    header: &'a Header,
    name: String,
    /// The full names of the channels that become red, green, blue and alpha.
    channels: [Option<String>; 4],
    has_colours: bool,
}

impl From<exr::error::Error> for Undecodable {
    fn from(error: exr::error::Error) -> Self {
        match error {
            exr::error::Error::NotSupported(what) => Self::UnsupportedKind(what.into()),
            other => Self::Damaged(other.to_string()),
        }
    }
}

fn split(channel: &str) -> (&str, &str) {
    channel.rsplit_once('.').unwrap_or(("", channel))
}

impl<'a> ExrLayer<'a> {
    fn new(header: &'a Header, names: &[String]) -> Self {
        let find = |spellings: [&str; 2]| {
            names.iter().find(|name| spellings.contains(&split(name).1.to_lowercase().as_str())).cloned()
        };
        let mut channels = COMPONENTS.map(find);
        let colour_count = channels[..3].iter().flatten().count();
        if names.len() == 1 {
            channels = [Some(names[0].clone()), None, None, None];
        } else if channels[0].is_none() {
            // Channels such as X, Y and Z, or U and V, are taken in alphabetical order.
            let alpha = channels[3].clone();
            let others = names.iter().filter(|name| Some(*name) != alpha.as_ref());
            channels = Default::default();
            for (channel, name) in channels.iter_mut().zip(others) {
                *channel = Some(name.clone());
            }
            channels[3] = alpha.or(channels[3].take());
        }
        Self { header, name: split(&names[0]).0.to_lowercase(), channels, has_colours: colour_count == 3 }
    }

    /// A sort key. The layer with the lowest key is decoded.
    fn rank(&self) -> (bool, bool, bool) {
        let is_main = MAIN_LAYERS.contains(&split(&self.name).1);
        (!self.has_colours, !self.name.is_empty(), !is_main)
    }
}

fn layers(header: &Header) -> Vec<ExrLayer<'_>> {
    let mut names: Vec<_> = header.channels.list.iter().map(|channel| channel.name.to_string()).collect();
    names.sort_by(|one, other| split(one).cmp(&split(other)));
    names
        .chunk_by(|one, other| split(one).0 == split(other).0)
        .map(|names| ExrLayer::new(header, names))
        .collect()
}

fn colour_of(header: &Header) -> Colour {
    let primaries = header.shared_attributes.chromaticities.map_or(Primaries::BT709, |stated| {
        Primaries::from_chromaticities(
            [stated.red, stated.green, stated.blue, stated.white].map(|Vec2(x, y)| [x, y]),
        )
    });
    Colour { primaries, transfer: Transfer::SceneLinear, alpha: Alpha::Premultiplied, ..Colour::UNTAGGED }
}

pub fn decode(bytes: &[u8]) -> Result<Decoded, Undecodable> {
    let headers = exr::meta::MetaData::read_from_buffered(bytes, false)?.headers;
    let layer = headers.iter().filter(|header| !header.deep).flat_map(layers).min_by_key(ExrLayer::rank);
    let layer = layer.ok_or_else(|| Undecodable::UnsupportedKind("deep data".into()))?;
    if layer.channels.iter().flatten().any(|name| split(name).1 == "RY") {
        return Err(Undecodable::UnsupportedKind("luminance and chroma".into()));
    }
    let window = layer.header.shared_attributes.display_window;
    let [width, height] = check_size([window.size.0 as u64, window.size.1 as u64], 16)?;
    let Vec2(data_width, data_height) = layer.header.layer_size;
    check_size([data_width as u64, data_height as u64], 0)?;
    let position = layer.header.own_attributes.layer_position;
    let left = i64::from(position.0) - i64::from(window.position.0);
    let top = i64::from(position.1) - i64::from(window.position.1);
    let is_grey = layer.channels[1..3].iter().all(Option::is_none);
    let has_alpha = layer.channels[3].is_some();
    // A missing channel gets a name that matches nothing in the file.
    let name = |index: usize| layer.channels[index].clone().unwrap_or(format!("missing {index}"));
    let [red, green, blue, alpha] = [0, 1, 2, 3].map(|index| Text::new_or_panic(name(index)));
    let blank = move |_, _: &_| {
        Rgba32FImage::from_pixel(width, height, [0.0, 0.0, 0.0, if has_alpha { 0.0 } else { 1.0 }].into())
    };
    let put =
        move |picture: &mut Rgba32FImage, Vec2(x, y): Vec2<usize>, (r, g, b, a): (f32, f32, f32, f32)| {
            let place = u32::try_from(x as i64 + left).ok().zip(u32::try_from(y as i64 + top).ok());
            if let Some(pixel) = place.and_then(|(x, y)| picture.get_pixel_mut_checked(x, y)) {
                pixel.0 = if is_grey { [r, r, r, a] } else { [r, g, b, a] };
            }
        };
    let flat = exr::prelude::read().no_deep_data().largest_resolution_level().specific_channels();
    // The required channel selects the part of a multi-part file.
    let channels = flat.required(red).optional(green, 0.0).optional(blue, 0.0).optional(alpha, 1.0);
    let reader = channels.collect_pixels(blank, put).first_valid_layer().all_attributes();
    let pixels = DynamicImage::from(reader.from_buffered(Cursor::new(bytes))?.layer_data.channel_data.pixels);
    let pixels = if has_alpha { pixels } else { pixels.into_rgb32f().into() };
    Ok(Decoded { pixels, colour: colour_of(layer.header) })
}
