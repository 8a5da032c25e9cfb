//! The scenes within a scene. Each has a renderer of its own, and is drawn before the scene that reads it.

use std::collections::BTreeMap;

use grimoire_diagnostics::Diagnostic;
use grimoire_media::decode::stream::Pace;

use super::gpu::{RenderOptions, Screen, Watcher};
use super::{Frame, Inputs, Prepared, Renderer, View};
use crate::Result;
use crate::build::plan::{Moment, Scope};
use crate::build::{Deck, Scene, for_deck};
use crate::scene::handle::ResourceId;

pub struct Playing {
    pub renderer: Renderer,
    /// The outer scene's frame that was its first. One that an edit has just added has had none.
    first_frame: Option<u64>,
}

/// By the name of the resource.
pub type Decks = BTreeMap<String, Playing>;

pub fn options_of(deck: &Deck, outer: &RenderOptions) -> RenderOptions {
    RenderOptions { size: deck.size(outer.size), part_size: None, prepares_culled_passes: false, ..*outer }
}

impl Renderer {
    /// Gives each deck of a scene a renderer: the one that it had, if any.
    pub(super) fn follow_decks(
        &mut self,
        scene: &Scene,
        prepared: &Prepared,
        options: &RenderOptions,
        first_frame: Option<u64>,
    ) -> Result<()> {
        for deck in scene.decks() {
            let options = options_of(deck, options);
            let prepared = &prepared.decks[&deck.name];
            match self.decks.get_mut(&deck.name) {
                Some(playing) if playing.renderer.scene().file() == deck.scene.file() => {
                    playing.renderer.replace(&deck.scene, prepared, options.size)?;
                }
                _ => {
                    let pace = Pace::clone(self.playback.pace());
                    let renderer = Self::with(self.runner.gpu(), &deck.scene, options, prepared, pace)?;
                    self.decks.insert(deck.name.clone(), Playing { renderer, first_frame });
                }
            }
        }
        Ok(())
    }

    pub(super) fn fit_decks(&mut self, screen: [u32; 2]) -> Result<()> {
        for deck in self.playback.scene().decks() {
            if let Some(playing) = self.decks.get_mut(&deck.name) {
                playing.renderer.fit(&View::whole(deck.size(screen)))?;
            }
        }
        Ok(())
    }

    /// A deck is drawn when a buffer would be, and whole.
    pub(super) fn draw_decks(
        &mut self,
        inputs: &Inputs,
        view: &View,
        watcher: Watcher,
    ) -> Result<(), Diagnostic> {
        let scene = self.scene().clone();
        for deck in scene.decks() {
            let Some(Playing { renderer, first_frame }) = self.decks.get_mut(&deck.name) else { continue };
            if !deck.is_needed_by(scene.plan()) {
                // A pass may still read its size.
                self.playback.lent_sizes.insert(deck.resource, renderer.whole_view().size);
                continue;
            }
            if view.scope != Scope::Screen {
                let moment = if first_frame.is_none() { Moment::First } else { view.moment };
                first_frame.take_if(|_| moment == Moment::First);
                let number =
                    inputs.frame.number.saturating_sub(*first_frame.get_or_insert(inputs.frame.number));
                let own_view = View { moment, time_offset: view.time_offset, ..renderer.whole_view() };
                let own_inputs = Inputs {
                    frame: Frame { number, ..inputs.frame },
                    mouse: inputs.mouse.scaled(view.size, own_view.size),
                    keyboard: inputs.keyboard,
                    values: for_deck(&deck.name, &inputs.values),
                };
                let commands = renderer.record_watched(&own_inputs, &own_view, &|_| watcher(0.0))?;
                if commands.has_work() {
                    renderer.runner.submit(commands)?;
                }
            }
            let screen = renderer.runner.screen_to_lend();
            self.borrow_screen(deck.resource, &screen)?;
        }
        Ok(())
    }

    /// Another scene's screen takes the place of a resource.
    pub(crate) fn borrow_screen(&mut self, resource: ResourceId, screen: &Screen) -> Result<(), Diagnostic> {
        self.playback.lent_sizes.insert(resource, [screen.texture.width(), screen.texture.height()]);
        self.runner.borrow_screen(resource, screen)
    }

    /// Whether a frame that is not drawn must still be passed to [`Self::skip`].
    pub(crate) fn hears_skipped_frames(&self) -> bool {
        self.playback.hears_skipped_frames()
            || self.decks.values().any(|deck| deck.renderer.hears_skipped_frames())
    }

    pub(crate) fn skip(&mut self, frame: &Frame) {
        self.playback.skip(frame);
        for deck in self.decks.values_mut() {
            deck.renderer.skip(frame);
        }
    }
}
