//! Generates the picture of a terminal with some coloured text, for shaders that are written to draw over one.

use std::collections::HashMap;

use image::{Rgba, RgbaImage};

use crate::decode::text::label;

/// The columns and the rows. The grid fills the picture.
pub const CELLS: [u32; 2] = [80, 24];
pub const BACKGROUND: [u8; 3] = [30, 32, 40];
pub const FOREGROUND: [u8; 3] = [224, 226, 232];
const CELL_SIZE: [u32; 2] = [16, 30];
const FONT_SIZE: f32 = 22.0;

/// The first eight colours of the palette. The next eight are lighter versions of these.
const BASE_COLOURS: [[u8; 3]; 8] = [
    [72, 76, 88],
    [220, 100, 104],
    [140, 196, 112],
    [228, 188, 108],
    [104, 160, 228],
    [192, 132, 212],
    [96, 192, 200],
    [200, 202, 208],
];

/// `<N` switches to colour N of the palette, and `>` back to the foreground.
const SESSION: &str = "\
<2~/sketches> $ ls
<4aurora>   <4crystals>   <4lib>   blur.frag   notes.txt   ripple.glsl   <2publish.sh>

<2~/sketches> $ cat ripple.glsl
<8// Rings that spread from the middle of the screen.>
<5float> <4rings>(<5vec2> point, <5float> seconds) {
    <5float> phase = <340.0> * <4length>(point) - <36.0> * seconds;
    <5return> <30.5> + <30.5> * <4sin>(phase) / (<31.0> + <38.0> * <4dot>(point, point));
}

<2~/sketches> $ git status -s
 <1M> blur.frag
<2A>  ripple.glsl
<1??> aurora/grim.toml

<2~/sketches> $ du -h aurora crystals lib
<3 12M>  <4aurora>     <6=================================================>
<3840K>  <4crystals>   <6====>
<3 96K>  <4lib>        <6=>
The quick brown fox jumps over the lazy dog. 0123456789

<0####><1####><2####><3####><4####><5####><6####><7####>

<2~/sketches> $";

/// A colour of the 256 that xterm numbers: 16 named ones, a cube of 6 by 6 by 6, and 24 greys.
pub fn palette_colour(number: u8) -> [u8; 3] {
    match number {
        0..8 => BASE_COLOURS[usize::from(number)],
        8..16 => palette_colour(number - 8).map(|level| level + (u8::MAX - level) / 3),
        16..232 => [36, 6, 1]
            .map(|step| (number - 16) / step % 6)
            .map(|step| if step == 0 { 0 } else { 55 + 40 * step }),
        232.. => [8 + 10 * (number - 232); 3],
    }
}

/// The characters of one line of [`SESSION`], each with its colour.
fn cells_of(line: &str) -> Vec<(char, [u8; 3])> {
    let mut cells = Vec::new();
    let mut colour = FOREGROUND;
    let mut characters = line.chars();
    while let Some(character) = characters.next() {
        match character {
            '<' => {
                colour = characters
                    .next()
                    .and_then(|digit| digit.to_digit(10))
                    .map_or(colour, |number| palette_colour(number as u8))
            }
            '>' => colour = FOREGROUND,
            _ => cells.push((character, colour)),
        }
    }
    cells
}

pub(super) fn picture() -> RgbaImage {
    let [width, height] = CELL_SIZE;
    let lines = Vec::from_iter(SESSION.lines().map(cells_of));
    let mut glyphs = HashMap::new();
    RgbaImage::from_fn(CELLS[0] * width, CELLS[1] * height, |x, y| {
        let cell = lines.get((y / height) as usize).and_then(|line| line.get((x / width) as usize));
        let &(character, colour) = cell.unwrap_or(&(' ', FOREGROUND));
        let glyph =
            glyphs.entry(character).or_insert_with(|| label(&character.to_string(), FONT_SIZE, 2 * width));
        // The font is proportional, so each glyph is centred in its cell.
        let column = (x % width + glyph.width() / 2).checked_sub(width / 2);
        let coverage = column
            .and_then(|column| glyph.get_pixel_checked(column, y % height))
            .map_or(0, |pixel| u32::from(pixel[0]));
        let [red, green, blue] = [0, 1, 2].map(|channel| {
            ((u32::from(colour[channel]) * coverage + u32::from(BACKGROUND[channel]) * (255 - coverage))
                / 255) as u8
        });
        Rgba([red, green, blue, u8::MAX])
    })
}
