//! A frame as strips of whole rows, from the top down, so that a huge picture never has to be in memory at once, and
//! an encoder finds its pixels in the CPU's cache.

use grimoire_diagnostics::Diagnostic;
use image::{DynamicImage, GenericImage};

use crate::code;

/// The height of every strip but the last is a multiple of this, which is the side of a JPEG block.
pub const STRIP_ROWS: u32 = 8;

type StripSource = Box<dyn Iterator<Item = Result<DynamicImage, Diagnostic>> + Send>;

pub struct Strips {
    pub size: [u32; 2],
    pub has_alpha: bool,
    source: StripSource,
    rows_given: u32,
    error: Option<Diagnostic>,
}

impl Strips {
    pub fn new(size: [u32; 2], has_alpha: bool, source: StripSource) -> Self {
        Self { size, has_alpha, source, rows_given: 0, error: None }
    }

    /// Fails if the source has failed, or has not given all rows.
    pub fn check(&mut self) -> Result<(), Diagnostic> {
        match self.error.take() {
            Some(error) => Err(error),
            None if self.rows_given < self.size[1] => {
                Err(Diagnostic::error(code::INCOMPLETE_OUTPUT, "a frame was left unfinished"))
            }
            None => Ok(()),
        }
    }

    pub fn whole(mut self) -> Result<DynamicImage, Diagnostic> {
        let [width, height] = self.size;
        let mut whole: Option<DynamicImage> = None;
        let mut top = 0;
        for strip in self.by_ref() {
            paste(
                whole.get_or_insert_with(|| DynamicImage::new(width, height, strip.color())),
                &strip,
                [0, top],
            );
            top += strip.height();
        }
        self.check()?;
        Ok(whole.expect("a frame has rows"))
    }
}

impl From<DynamicImage> for Strips {
    fn from(image: DynamicImage) -> Self {
        Self::new([image.width(), image.height()], image.has_alpha(), Box::new(std::iter::once(Ok(image))))
    }
}

/// Iteration ends early after an error, which [`Strips::check`] then returns.
impl Iterator for Strips {
    type Item = DynamicImage;

    fn next(&mut self) -> Option<DynamicImage> {
        if self.error.is_some() {
            return None;
        }
        let strip = self.source.next()?.map_err(|error| self.error = Some(error)).ok()?;
        self.rows_given += strip.height();
        Some(strip)
    }
}

/// Joins images of equal height and pixel format from left to right.
pub fn side_by_side(mut pieces: Vec<DynamicImage>) -> DynamicImage {
    if pieces.len() == 1 {
        return pieces.remove(0);
    }
    let width = pieces.iter().map(DynamicImage::width).sum();
    let mut strip = DynamicImage::new(width, pieces[0].height(), pieces[0].color());
    let mut left = 0;
    for piece in pieces {
        paste(&mut strip, &piece, [left, 0]);
        left += piece.width();
    }
    strip
}

/// Copies `piece` into `whole`. `DynamicImage::copy_from` would round floats to bytes.
fn paste(whole: &mut DynamicImage, piece: &DynamicImage, [x, y]: [u32; 2]) {
    use DynamicImage::{ImageRgb8, ImageRgb32F, ImageRgba8, ImageRgba32F};
    let pasted = match (whole, piece) {
        (ImageRgb8(whole), ImageRgb8(piece)) => whole.copy_from(piece, x, y),
        (ImageRgba8(whole), ImageRgba8(piece)) => whole.copy_from(piece, x, y),
        (ImageRgb32F(whole), ImageRgb32F(piece)) => whole.copy_from(piece, x, y),
        (ImageRgba32F(whole), ImageRgba32F(piece)) => whole.copy_from(piece, x, y),
        _ => unreachable!("the pieces of a screen have the same kind of pixel"),
    };
    pasted.expect("a piece lies within the whole");
}
