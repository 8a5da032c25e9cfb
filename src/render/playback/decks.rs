//! The inputs of a frame as one deck sees them, and what the deck remembers of earlier inputs.

use super::camera::Cameras;
use super::cursor::TerminalCursor;
use super::input_textures::InputTextures;
use super::time::DeckTime;
use crate::build::plan::{Deck, Moment, Plan};
use crate::render::{Frame, Inputs, View};
use crate::scene::handle::{DeckId, List};

/// The playback state of one scene in a plan: the root scene, or a deck.
pub struct PlayingDeck {
    /// The root's frame number at this deck's first frame. `None` for a deck that an edit has just added.
    first_frame: Option<u64>,
    pub input_textures: InputTextures,
    pub cameras: Cameras,
    pub cursor: TerminalCursor,
}

/// What one deck is drawn from.
pub struct DeckFrame {
    pub inputs: Inputs,
    pub view: View,
    pub time: DeckTime,
}

impl DeckFrame {
    pub fn of_root(plan: &Plan, inputs: &Inputs, view: View) -> Self {
        let time =
            DeckTime::new(&inputs.frame, view.time_offset).with_period(plan.decks[DeckId::ROOT].period);
        Self { inputs: inputs.clone(), view, time }
    }
}

/// The state of each deck of a plan. A deck takes over the state of the `earlier` deck with the same name and
/// file.
pub fn playing_decks(plan: &Plan, mut earlier: Vec<(Deck, PlayingDeck)>) -> List<DeckId, PlayingDeck> {
    let first_frame = earlier.is_empty().then_some(0);
    let mut decks = List::new();
    for deck in &plan.decks {
        let known = earlier.iter().position(|(other, _)| other.name == deck.name && other.file == deck.file);
        decks.push(match known {
            Some(position) => earlier.swap_remove(position).1,
            None => PlayingDeck {
                first_frame,
                input_textures: InputTextures::default(),
                cameras: Cameras::default(),
                cursor: TerminalCursor::default(),
            },
        });
    }
    decks
}

impl PlayingDeck {
    /// The frame of a deck, from the root's `inputs` and the frame of the deck's parent.
    pub fn frame(&mut self, deck: &Deck, size: [u32; 2], inputs: &Inputs, parent: &DeckFrame) -> DeckFrame {
        let view = self.view(size, &parent.view);
        if view.moment == Moment::First {
            self.first_frame = None;
        }
        let first_frame = *self.first_frame.get_or_insert(inputs.frame.number);
        let inputs = Inputs {
            frame: Frame { number: inputs.frame.number.saturating_sub(first_frame), ..inputs.frame },
            mouse: parent.inputs.mouse.scaled(parent.view.size, size),
            keyboard: inputs.keyboard,
            values: deck.own_values(&inputs.values),
        };
        DeckFrame { inputs, view, time: parent.time.with_period(deck.period) }
    }

    /// The view of a deck. A deck is drawn whole, since its parent may read any texel, but follows the
    /// parent's sub-pixel offset.
    fn view(&self, size: [u32; 2], parent: &View) -> View {
        View {
            moment: if self.first_frame.is_none() { Moment::First } else { parent.moment },
            pixel_offset: parent.pixel_offset,
            time_offset: parent.time_offset,
            ..View::whole(size)
        }
    }
}
