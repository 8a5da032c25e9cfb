//! Decodes HEIC and AVIF pictures. Both are HEIF files, in which the picture and its alpha are each one coded frame or
//! a grid of tiles.
//!
//! `items` parses the container, and `tiles` decodes the frames through GStreamer.

mod items;
mod tiles;

use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer, Rgba};

use super::colours::{Codes, SourceKind, Tags, colour_of};
use super::convert::{Converter, bits_of, format_of};
use crate::colour::ycbcr::Range;
use crate::colour::{Alpha, Colorspace, Colour};
use crate::decode::picture::{Decoded, Undecodable, check_size};
use items::{Fields, FourCc, HeifItems, Item};
use tiles::TileDecoder;

const ALPHA_NAMES: [&[u8]; 2] =
    [b"urn:mpeg:mpegB:cicp:systems:auxiliary:alpha", b"urn:mpeg:hevc:2015:auxid:1"];

/// Tiles are assembled at 16 bits a channel, which holds every depth that HEIF has.
type Rgba16Image = ImageBuffer<Rgba<u16>, Vec<u16>>;

/// An item, decoded but not yet cropped or rotated.
struct DecodedItem {
    canvas: Rgba16Image,
    colour: Colour,
    is_deep: bool,
}

fn damaged(cause: &str) -> Undecodable {
    Undecodable::Damaged(cause.into())
}

fn size_of(item: &Item) -> Result<[u32; 2], Undecodable> {
    let read = |mut fields: Fields| Some([fields.number(4)?, fields.number(4)?]);
    let size = item.properties_of(b"ispe").find_map(|property| read(Fields(property.get(4..)?)));
    check_size(size.ok_or_else(|| damaged("it states no size"))?, 8)
}

fn item<'a, 'b>(items: &'a HeifItems<'b>, id: u64) -> Result<&'a Item<'b>, Undecodable> {
    items.by_id.get(&id).ok_or_else(|| damaged("it names an item that it lacks"))
}

/// The coded pictures of an item, row by row, and how many there are in a row.
fn tiles_of<'a, 'b>(
    items: &'a HeifItems<'b>,
    whole: &'a Item<'b>,
) -> Result<(Vec<&'a Item<'b>>, u32), Undecodable> {
    if whole.kind != *b"grid" {
        return Ok((vec![whole], 1));
    }
    let Some(&[_, _, last_row, last_column, ..]) =
        whole.extents.as_ref().and_then(|extents| extents.first().copied())
    else {
        return Err(damaged("it is cut off"));
    };
    let [rows, columns] = [last_row, last_column].map(|last| u32::from(last) + 1);
    let tiles = whole.references_of(b"dimg").map(|id| item(items, id)).collect::<Result<Vec<_>, _>>()?;
    if tiles.len() != (rows * columns) as usize {
        return Err(damaged("its grid has the wrong number of tiles"));
    }
    let ([width, height], [tile_width, tile_height]) = (size_of(whole)?, size_of(tiles[0])?);
    if width.div_ceil(tile_width) != columns || height.div_ceil(tile_height) != rows {
        return Err(damaged("its tiles do not fit its size"));
    }
    Ok((tiles, columns))
}

/// The properties of one kind, of a picture and then of its first tile.
fn properties<'a>(owners: [&Item<'a>; 2], kind: &FourCc) -> impl Iterator<Item = &'a [u8]> {
    owners.into_iter().flat_map(move |item| item.properties_of(kind))
}

/// Adds the peak brightness and the ICC profile from a picture's properties.
fn completed(mut colour: Colour, owners: [&Item; 2]) -> Colour {
    let content = properties(owners, b"clli").find_map(|property| Fields(property).number(2));
    let display = properties(owners, b"mdcv").find_map(|property| Fields(property.get(16..)?).number(4));
    colour.transfer =
        colour.transfer.with_peak(content.map(|nits| nits as f32), display.map(|steps| steps as u32));
    let profile = properties(owners, b"colr")
        .find_map(|property| property.strip_prefix(b"prof").or(property.strip_prefix(b"rICC")));
    match profile.and_then(Colour::from_profile) {
        Some(by_profile) => Colour { matrix: colour.matrix, range: colour.range, ..by_profile },
        None => colour,
    }
}

/// Decodes an item. `range`, if set, overrides the item's own range.
fn decode_layer(items: &HeifItems, whole: &Item, range: Option<Range>) -> Result<DecodedItem, Undecodable> {
    let [width, height] = size_of(whole)?;
    let (tiles, columns) = tiles_of(items, whole)?;
    let [tile_width, tile_height] = size_of(tiles[0])?;
    let mut decoder = TileDecoder::new(tiles[0])?;
    decoder.push(&tiles)?;
    let mut frame = decoder.pull()?;
    let owners = [whole, tiles[0]];
    let in_header = properties(owners, b"colr").find_map(Codes::of_box).unwrap_or(Codes::UNSTATED);
    let tags = Tags {
        in_header: Codes { range: range.or(in_header.range), ..in_header },
        source: SourceKind::Still,
        is_opaque: false,
    };
    let (caps, info) = format_of(&frame)?;
    let colour = completed(colour_of(caps, &info, tags), owners);
    let is_deep = bits_of(&info) > 8;
    let mut converter = Converter::new(tags, Colorspace::Raw);
    converter.scales_grey = true;
    let mut canvas = Rgba16Image::new(width, height);
    for number in 0..tiles.len() as u32 {
        if number > 0 {
            frame = decoder.pull()?;
        }
        let pixels = converter.pixels(&frame)?;
        let (left, top) = (number % columns * tile_width, number / columns * tile_height);
        let (kept_width, kept_height) = (tile_width.min(width - left), tile_height.min(height - top));
        if pixels.size[0] < kept_width || pixels.size[1] < kept_height {
            return Err(damaged("a frame is smaller than it states"));
        }
        let mut levels = vec![0.0; 4 * pixels.size[0] as usize];
        for y in 0..kept_height {
            pixels.read_row(y, &mut levels);
            let start = 4 * ((top + y) as usize * width as usize + left as usize);
            for (word, level) in (*canvas)[start..][..4 * kept_width as usize].iter_mut().zip(&levels) {
                *word = (65_535.0 * level + 0.5) as u16;
            }
        }
    }
    Ok(DecodedItem { canvas, colour, is_deep })
}

/// The left, top, width and height of a `clap` property, which stores the size and the centre's offset as fractions.
fn clean_aperture(property: &[u8], [width, height]: [u32; 2]) -> Option<[u32; 4]> {
    let mut fields = Fields(property);
    let mut fraction = || Some(f64::from(fields.number(4)? as i32) / fields.number(4)? as f64);
    let (kept_width, kept_height, right, down) = (fraction()?, fraction()?, fraction()?, fraction()?);
    let left = right + (f64::from(width) - kept_width) / 2.0;
    let top = down + (f64::from(height) - kept_height) / 2.0;
    let [left, top, kept_width, kept_height] =
        [left, top, kept_width.round(), kept_height.round()].map(|number| number as u32);
    (left < width && top < height && kept_width > 0 && kept_height > 0).then_some([
        left,
        top,
        kept_width,
        kept_height,
    ])
}

/// Applies an item's crops, rotations and mirrors. HEIF ignores the EXIF orientation.
fn crop_and_orient(mut picture: DynamicImage, item: &Item) -> DynamicImage {
    use Orientation::{FlipHorizontal, FlipVertical, NoTransforms, Rotate90, Rotate180, Rotate270};
    for &(kind, property) in &item.properties {
        match (&kind, property) {
            (b"irot", [quarters, ..]) => {
                picture.apply_orientation(
                    [NoTransforms, Rotate270, Rotate180, Rotate90][usize::from(quarters & 3)],
                );
            }
            (b"imir", [axis, ..]) => {
                picture.apply_orientation(if axis & 1 == 0 { FlipVertical } else { FlipHorizontal })
            }
            (b"clap", _) => {
                if let Some([left, top, width, height]) =
                    clean_aperture(property, [picture.width(), picture.height()])
                {
                    picture = picture.crop_imm(left, top, width, height);
                }
            }
            _ => {}
        }
    }
    picture
}

pub fn decode_heif(bytes: &[u8]) -> Result<Decoded, Undecodable> {
    let items = HeifItems::read(bytes).ok_or_else(|| damaged("its list of items cannot be read"))?;
    let primary = item(&items, items.primary)?;
    let DecodedItem { mut canvas, mut colour, is_deep } = decode_layer(&items, primary, None)?;
    let is_alpha = |item: &Item| {
        let name = item
            .properties_of(b"auxC")
            .find_map(|property| property.get(4..)?.split(|byte| *byte == 0).next());
        item.references_of(b"auxl").any(|id| id == items.primary)
            && name.is_some_and(|name| ALPHA_NAMES.contains(&name))
    };
    let alpha = items.by_id.iter().find(|(_, item)| is_alpha(item));
    if let Some((&id, item)) = alpha {
        let mut alpha = decode_layer(&items, item, Some(Range::Full))?.canvas;
        if alpha.dimensions() != canvas.dimensions() {
            alpha =
                image::imageops::resize(&alpha, canvas.width(), canvas.height(), image::imageops::Triangle);
        }
        for (pixel, alpha) in canvas.pixels_mut().zip(alpha.pixels()) {
            pixel[3] = alpha[1];
        }
        if primary.references_of(b"prem").any(|other| other == id) {
            colour.alpha = Alpha::Premultiplied;
        }
    }
    let canvas = DynamicImage::from(canvas);
    let pixels = match (is_deep, alpha.is_some()) {
        (true, true) => canvas,
        (true, false) => canvas.into_rgb16().into(),
        (false, true) => canvas.into_rgba8().into(),
        (false, false) => canvas.into_rgb8().into(),
    };
    Ok(Decoded { pixels: crop_and_orient(pixels, primary), colour })
}
