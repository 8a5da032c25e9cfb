//! Draws a show of several scenes: either one scene, or two that a transition mixes. The window and the
//! export of a take both draw through the compositor.

use std::collections::BTreeMap;

use grimoire_diagnostics::Diagnostic;
use grimoire_media::decode::stream::PlaybackOptions;

use super::gpu::{Commands, Gpu, Pipelines, RunOptions, Watcher};
use super::{Inputs, Renderer, View};
use crate::Result;
use crate::build::Scene;
use crate::build::plan::{Moment, Scope};

/// Everything that is drawn for one picture of a show. Scenes are numbered from 0, and the transition has the
/// number after the last scene.
#[derive(Clone, Default)]
pub struct ShowFrame {
    /// The scenes to draw, in order. A scene that is not listed keeps its last picture.
    pub drawings: Vec<Drawing>,
    pub shown: usize,
    /// While the transition is shown: the scene that it fades from, and the scene that it fades to.
    pub mixed: Option<[usize; 2]>,
    pub is_playing: bool,
    pub runs_culled_passes: bool,
}

/// What one scene draws in a show frame.
#[derive(Clone)]
pub struct Drawing {
    pub scene: usize,
    pub moment: Moment,
    pub inputs: Inputs,
}

impl ShowFrame {
    /// The scenes that make up the picture, in the order in which they must be drawn.
    pub fn visible(&self) -> impl Iterator<Item = usize> + use<> {
        self.mixed.into_iter().flatten().chain([self.shown])
    }

    /// Whether the shown scene gets a new frame, and not the same frame drawn again.
    pub fn advances(&self) -> bool {
        self.drawings.iter().any(|drawing| drawing.scene == self.shown && drawing.moment != Moment::Same)
    }
}

/// Has a renderer for each scene of a show, and binds the screens of two scenes to the transition between
/// them.
#[derive(Default)]
pub struct Compositor {
    /// Keyed by scene number. A scene that has never been built without an error has no renderer.
    pub renderers: BTreeMap<usize, Renderer>,
}

impl Compositor {
    /// Starts a scene, or switches its renderer to an edited version. After an error, the renderer is
    /// unchanged.
    pub fn adopt(
        &mut self,
        number: usize,
        gpu: &Gpu,
        (scene, pipelines): (&Scene, &Pipelines),
        options: RunOptions,
        pace: PlaybackOptions,
    ) -> Result<()> {
        match self.renderers.get_mut(&number) {
            Some(renderer) => renderer.replace(scene, pipelines, options.render.size)?,
            None => {
                _ = self.renderers.insert(number, Renderer::with(gpu, scene, options, pipelines, Some(pace))?)
            }
        }
        Ok(())
    }

    /// Records each drawing of a show frame. `choose` gets the scene's number, the scene and its whole view,
    /// and returns the view and the scope to draw.
    ///
    /// All drawings but the last are submitted here. The caller may add to the last drawing's commands, and
    /// must then [`Self::submit`] them.
    pub fn record(
        &mut self,
        gpu: &Gpu,
        frame: &ShowFrame,
        choose: impl Fn(usize, &Scene, View) -> (View, Scope),
        watcher: Watcher,
    ) -> Result<Commands, Diagnostic> {
        let mut unsent = None;
        for drawing in &frame.drawings {
            if let Some((scene, commands)) = unsent.take() {
                self.submit(scene, commands)?;
            }
            if drawing.scene == frame.shown
                && let Some(mixed) = frame.mixed
            {
                self.bind_screens(mixed, drawing.scene)?;
            }
            let Some(renderer) = self.renderers.get_mut(&drawing.scene) else { continue };
            renderer.run_culled_passes(frame.runs_culled_passes);
            let (view, scope) = choose(
                drawing.scene,
                renderer.scene(),
                View { moment: drawing.moment, ..renderer.whole_view() },
            );
            unsent = Some((drawing.scene, renderer.record(&drawing.inputs, &view, scope, watcher)?));
        }
        Ok(unsent.map_or_else(|| Commands::new(gpu, "show frame"), |(_, commands)| commands))
    }

    /// Binds the screens of two scenes as the transition's two input pictures.
    pub fn bind_screens(&mut self, mixed: [usize; 2], transition: usize) -> Result<(), Diagnostic> {
        let screens = mixed.map(|scene| Some(self.renderers.get(&scene)?.runner.shared_screen()));
        let Some(renderer) = self.renderers.get_mut(&transition) else { return Ok(()) };
        for (picture, screen) in renderer.scene().mixed_pictures()?.into_iter().zip(screens) {
            if let Some(screen) = screen {
                renderer.bind_screen(picture, &screen)?;
            }
        }
        Ok(())
    }

    /// Submits the commands, and then waits for the previous submission of `scene`.
    pub fn submit(&mut self, scene: usize, commands: Commands) -> Result<(), Diagnostic> {
        match self.renderers.get_mut(&scene) {
            Some(renderer) => renderer.submit(commands),
            None => commands.submit().map(drop),
        }
    }
}
