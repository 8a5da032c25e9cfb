//! Gives a Ghostty shader a terminal to work on: a generated picture with a cursor, and that picture's colours.

use grimoire_media::decode::Placeholder;
use grimoire_media::decode::picture::PictureOptions;
use grimoire_media::decode::picture::terminal::{BACKGROUND, FOREGROUND, palette_colour};
use grimoire_media::texels::Precision;

use super::pictures::generated;
use super::{DialectPass, Expander, internal};
use crate::scene::{DrawCall, DrawPass, DrawTarget, Filter, Pass, ResourceKind, Sampling, Supplied};

const PICTURE: &str = "iChannel0";

fn supplied(name: &str, colours: impl IntoIterator<Item = [u8; 3]>) -> (String, Supplied) {
    let levels = colours.into_iter().flatten().map(|level| f64::from(level) / 255.0);
    (name.into(), Supplied::Numbers(levels.collect()))
}

impl Expander<'_> {
    /// Returns the pass that draws the terminal, unless the shader has been given another picture.
    pub(super) fn terminal(&mut self, pass: &mut DrawPass) -> Option<DialectPass> {
        pass.supplied.extend([
            supplied("iPalette", (0..=u8::MAX).map(palette_colour)),
            supplied("iBackgroundColor", [BACKGROUND]),
            supplied("iForegroundColor", [FOREGROUND]),
            supplied("iCursorText", [BACKGROUND]),
            supplied("iSelectionBackgroundColor", [FOREGROUND]),
            supplied("iSelectionForegroundColor", [BACKGROUND]),
        ]);
        if pass.sampler(PICTURE).is_some() {
            return None;
        }
        let text = ResourceKind::Picture(generated(Placeholder::Terminal, None), PictureOptions::UPRIGHT);
        let text = self.add("terminal text", pass, None, text);
        let screen = ResourceKind::Buffer(self.buffer_like_target(pass, Precision::U8));
        let screen = self.add("terminal", pass, pass.span, screen);
        pass.bind_file(PICTURE, screen);
        let shader = self.sources.add_host("terminal", include_str!("terminal.frag"));
        let drawing = Pass {
            samplers: vec![internal("text", text, Sampling { filter: Filter::Mipmap, ..Sampling::PLAIN })]
                .into(),
            supplied: pass.supplied.clone(),
            ..self.new_pass("terminal", pass.span, DrawCall::covering(DrawTarget::Buffer(screen), shader))
        };
        Some(self.in_dialect(drawing))
    }
}
