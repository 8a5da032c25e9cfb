//! Several scenes, of which one is shown or two are mixed. A window and the replay of its take both draw through this.

use std::collections::BTreeMap;

use grimoire_diagnostics::Diagnostic;
use grimoire_media::decode::stream::Pace;

use super::gpu::{Commands, Gpu, RenderOptions, Watcher};
use super::{Inputs, Prepared, Renderer, View};
use crate::Result;
use crate::build::Scene;
use crate::build::plan::Moment;

/// All that is drawn for one picture of a show. Scenes are counted from 0, and the transition comes after them.
#[derive(Clone, Default)]
pub struct ShowFrame {
    /// In order. A scene that is not among them keeps its last picture.
    pub drawings: Vec<Drawing>,
    pub shown: usize,
    /// If the transition is shown, the scene that it leaves and the one that it goes to.
    pub mixed: Option<[usize; 2]>,
    pub is_playing: bool,
    pub runs_culled_passes: bool,
}

#[derive(Clone)]
pub struct Drawing {
    pub scene: usize,
    pub moment: Moment,
    pub inputs: Inputs,
}

impl ShowFrame {
    /// The scenes that make up the picture, in the order that they must be drawn.
    pub fn visible(&self) -> impl Iterator<Item = usize> + use<> {
        self.mixed.into_iter().flatten().chain([self.shown])
    }

    /// It is a new frame, and not the same one drawn again.
    pub fn advances(&self) -> bool {
        self.drawings.iter().any(|drawing| drawing.scene == self.shown && drawing.moment != Moment::Same)
    }
}

#[derive(Default)]
pub struct Compositor {
    /// Those of the scenes that have been built without a fault.
    pub renderers: BTreeMap<usize, Renderer>,
}

impl Compositor {
    /// After an error, the scene goes on as it was.
    pub fn adopt(
        &mut self,
        number: usize,
        gpu: &Gpu,
        (scene, prepared): (&Scene, &Prepared),
        options: RenderOptions,
        pace: Pace,
    ) -> Result<()> {
        match self.renderers.get_mut(&number) {
            Some(renderer) => renderer.replace(scene, prepared, options.size)?,
            None => _ = self.renderers.insert(number, Renderer::with(gpu, scene, options, prepared, pace)?),
        }
        Ok(())
    }

    /// Gives the scenes that a shot draws a size. Others take it when their turn comes.
    pub fn fit(&mut self, show_frame: &ShowFrame, size: [u32; 2]) -> Result<()> {
        for drawing in &show_frame.drawings {
            if let Some(renderer) = self.renderers.get_mut(&drawing.scene) {
                renderer.fit(&View::whole(size))?;
            }
        }
        Ok(())
    }

    /// `adjust` may change the view of each drawing. The caller may add to the commands, and must [`Self::submit`] them.
    pub fn record(
        &mut self,
        gpu: &Gpu,
        show_frame: &ShowFrame,
        adjust: impl Fn(&Drawing, &Scene, View) -> View,
        watcher: Watcher,
    ) -> Result<Commands, Diagnostic> {
        let mut unsent = None;
        for drawing in &show_frame.drawings {
            if let Some((scene, commands)) = unsent.take() {
                self.submit(scene, commands)?;
            }
            if let Some(mixed) = show_frame.mixed.filter(|_| drawing.scene == show_frame.shown) {
                self.lend_screens(mixed, drawing.scene)?;
            }
            let Some(renderer) = self.renderers.get_mut(&drawing.scene) else { continue };
            renderer.runner.runs_culled_passes = show_frame.runs_culled_passes;
            let view =
                adjust(drawing, renderer.scene(), View { moment: drawing.moment, ..renderer.whole_view() });
            unsent = Some((drawing.scene, renderer.record_watched(&drawing.inputs, &view, watcher)?));
        }
        Ok(unsent.map_or_else(|| Commands::new(gpu, "shot"), |(_, commands)| commands))
    }

    pub fn lend_screens(&mut self, mixed: [usize; 2], transition: usize) -> Result<(), Diagnostic> {
        let screens = mixed.map(|scene| Some(self.renderers.get(&scene)?.runner.screen_to_lend()));
        let Some(renderer) = self.renderers.get_mut(&transition) else { return Ok(()) };
        for (picture, screen) in renderer.scene().mixed_pictures()?.into_iter().zip(screens) {
            if let Some(screen) = screen {
                renderer.borrow_screen(picture, &screen)?;
            }
        }
        Ok(())
    }

    /// It waits for what that scene submitted before.
    pub fn submit(&mut self, scene: usize, commands: Commands) -> Result<(), Diagnostic> {
        match self.renderers.get_mut(&scene) {
            Some(renderer) => renderer.runner.submit(commands),
            None => commands.submit().map(drop),
        }
    }
}
