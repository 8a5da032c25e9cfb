//! The keyboard and the pointer as textures. Each texture keeps its allocation while it is unchanged, so that
//! it is not uploaded again.

use std::sync::Arc;

use grimoire_media::decode::History;
use grimoire_media::decode::audio::history::HistoryTexture;
use grimoire_media::decode::stream::MediaFrame;
use grimoire_media::texels::Texels;

use super::decks::DeckFrame;
use super::time::Wraps;
use crate::render::{Inputs, Keyboard};

#[derive(Default)]
pub struct InputTextures {
    /// The keyboard texture without the row of releases, and with that row.
    keyboards: [Option<(Keyboard, MediaFrame)>; 2],
    touch: Option<Touch>,
}

/// The pointer's history, with a row for each frame.
struct Touch {
    rows: HistoryTexture,
    shown: MediaFrame,
    /// The frame of the newest row.
    frame_number: u64,
    /// When the button last went down.
    press_time: f64,
    is_held: bool,
}

fn shown(texels: Texels) -> MediaFrame {
    MediaFrame::new(Arc::new(texels.into()), 0.0)
}

impl InputTextures {
    pub fn keyboard(&mut self, keyboard: Keyboard, has_releases: bool) -> &MediaFrame {
        let kept = &mut self.keyboards[usize::from(has_releases)];
        kept.take_if(|(known, _)| *known != keyboard);
        let (_, texture) = kept.get_or_insert_with(|| (keyboard, shown(keyboard.texels(has_releases))));
        texture
    }

    pub fn touch(&mut self, DeckFrame { inputs, view, time }: &DeckFrame, wraps: &Wraps) -> &MediaFrame {
        let touch = self.touch.get_or_insert_with(|| Touch::new(inputs.frame.number));
        if let Some(pointer) = inputs.mouse.pointer
            && touch.frame_number != inputs.frame.number
        {
            let place = [0, 1].map(|axis| 2.0 * pointer[axis] / f64::from(view.size[axis]) - 1.0);
            touch.add_row(place, inputs, time.shader_seconds(wraps) - view.time_offset);
        }
        &touch.shown
    }
}

impl Touch {
    fn new(frame_number: u64) -> Self {
        let rows = HistoryTexture::initial(History::Touch, 0);
        Self {
            shown: MediaFrame::new(rows.pixels.clone(), 0.0),
            rows,
            frame_number,
            press_time: 0.0,
            is_held: false,
        }
    }

    fn add_row(&mut self, [x, y]: [f64; 2], inputs: &Inputs, seconds: f64) {
        if inputs.mouse.is_held() && !self.is_held {
            self.press_time = seconds;
        }
        self.is_held = inputs.mouse.is_held();
        self.frame_number = inputs.frame.number;
        let texel = [x, y, self.is_held.into(), self.press_time];
        self.rows.push(texel.into_iter().flat_map(|number| (number as f32).to_le_bytes()));
        self.shown = MediaFrame::new(self.rows.pixels.clone(), 0.0);
    }
}
