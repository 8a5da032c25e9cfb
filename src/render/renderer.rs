//! The renderer, which joins a scene's playback to the runner of its plan.

use grimoire_diagnostics::{Diagnostic, Report};
use grimoire_media::decode::stream::PlaybackOptions;

use super::gpu::{
    Capture, Commands, Gpu, Pipelines, Readback, RenderOptions, RunOptions, Runner, SharedScreen, Watcher,
};
use super::playback::{Playback, WrapSide, Wraps, unplayable};
use super::{Frame, Inputs, View, code};
use crate::Result;
use crate::build::plan::{Moment, Scope};
use crate::build::{Scene, Status};
use crate::scene::Values;
use crate::scene::handle::ResourceId;

/// A scene on a device, with the contents of its buffers and the media that it plays.
pub struct Renderer {
    pub(super) runner: Runner,
    pub(super) playback: Playback,
    /// Reads back the pictures that an embedder asks for.
    pub(super) readback: Readback,
    /// The uniforms that the embedder has set. They apply to every frame whose inputs do not override them.
    pub(super) embedder_values: Values,
    warnings: Report,
}

/// A progress callback that does nothing.
pub const UNWATCHED: Watcher = &|_| Ok(());

/// Creates a scene's pipelines, reusing those in `earlier` that are unchanged. This is the slow part of
/// making a renderer, and any thread can do it.
pub fn pipelines_for(
    gpu: &Gpu,
    scene: &Scene,
    options: &RunOptions,
    earlier: &Pipelines,
) -> Result<Pipelines> {
    earlier.rebuild_for(gpu, scene.plan(), options).map_err(|errors| scene.report(errors))
}

impl Renderer {
    /// Makes a scene's textures and pipelines, and opens its media. The scene's buffers start at zero.
    ///
    /// # Errors
    ///
    /// If the scene needs more than the adapter or the options allow, or the driver refuses a shader.
    pub fn new(gpu: &Gpu, scene: &Scene, options: RenderOptions) -> Result<Self> {
        Self::with_new_pipelines(gpu, scene, options.into(), &mut Pipelines::default())
    }

    /// Warnings about what the adapter could not do as the scene asks, such as blending 32-bit floats.
    pub fn warnings(&self) -> &Report {
        &self.warnings
    }

    /// Draws a frame, by running every pass that the screen depends on. In a scene with feedback, the result
    /// depends on the frames drawn before.
    ///
    /// # Errors
    ///
    /// If a video or a sound cannot be played, or the device was lost or ran out of memory.
    pub fn draw(&mut self, frame: &Frame) -> Result<()> {
        self.draw_inputs(&Inputs::from(*frame))
    }

    /// Like [`Self::draw`], with a mouse, a keyboard and the values of uniforms.
    ///
    /// # Errors
    ///
    /// As for [`Self::draw`].
    pub fn draw_inputs(&mut self, inputs: &Inputs) -> Result<()> {
        self.draw_view(inputs, &self.whole_view())
    }

    /// Draws one part or one sample of a frame. The screen and the buffers are resized to fit the view.
    ///
    /// # Errors
    ///
    /// As for [`Self::draw`], and if the adapter cannot hold the view's sizes or the scene was not loaded for
    /// such a view.
    pub fn draw_view(&mut self, inputs: &Inputs, view: &View) -> Result<()> {
        self.fit(view)?;
        let commands = self.record(inputs, view, Scope::All, UNWATCHED)?;
        self.submit(commands)?;
        self.check_media()
    }
}

/// The methods for the window, exports, benchmarks and the probe. A frame is recorded, may be captured, and
/// is then submitted.
impl Renderer {
    /// `pipelines` must have been made for `scene`. `pace` says whether frames wait for media, and whether
    /// media are audible. Without it, no media are opened.
    pub(crate) fn with(
        gpu: &Gpu,
        scene: &Scene,
        options: RunOptions,
        pipelines: &Pipelines,
        pace: Option<PlaybackOptions>,
    ) -> Result<Self> {
        let runner =
            Runner::new(gpu, pipelines, scene.plan(), options).map_err(|errors| scene.report(errors))?;
        Ok(Self {
            warnings: *scene.report(runner.warnings().clone()),
            readback: Readback::new(gpu),
            runner,
            playback: Playback::new(scene, pace, gpu.provoking_shift()),
            embedder_values: Values::new(),
        })
    }

    /// A renderer whose frames wait for their media. Pipelines in `known` are reused, and `known` is then
    /// replaced by the scene's pipelines.
    pub(crate) fn with_new_pipelines(
        gpu: &Gpu,
        scene: &Scene,
        options: RunOptions,
        known: &mut Pipelines,
    ) -> Result<Self> {
        *known = pipelines_for(gpu, scene, &options, known)?;
        Self::with(gpu, scene, options, known, Some(PlaybackOptions::default()))
    }

    /// Switches to an edited scene, whose buffers keep their texels. After an error, nothing has changed.
    pub(crate) fn replace(&mut self, scene: &Scene, pipelines: &Pipelines, size: [u32; 2]) -> Result<()> {
        let options = self.options().with_size(size);
        self.runner.replace(pipelines, scene.plan(), options).map_err(|errors| scene.report(errors))?;
        self.playback.replace(scene);
        self.warnings = *scene.report(self.runner.warnings().clone());
        Ok(())
    }

    /// Resizes the textures to fit a view.
    pub(crate) fn fit(&mut self, view: &View) -> Result<()> {
        if view.size.contains(&0) || view.part_size.contains(&0) {
            return Err(Diagnostic::error(
                code::INVALID_CALL,
                "a view must be at least one pixel wide and high",
            )
            .into());
        }
        if view.moves_pixels() && !self.scene().allows_views() {
            let error = Diagnostic::error(
                code::INVALID_CALL,
                "this view moves pixels, and the scene was not loaded for that",
            );
            return Err(error.note("set `allows_views` in its `LoadOptions`").into());
        }
        let part_size = (view.part_size != view.size).then_some(view.part_size);
        if self.size() == view.size && self.options().part_size == part_size {
            return Ok(());
        }
        let options = RunOptions { part_size, ..self.options().with_size(view.size) };
        self.runner.resize(options).map_err(|errors| self.scene().report(errors))
    }

    pub(crate) fn scene(&self) -> &Scene {
        self.playback.scene()
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        self.runner.gpu()
    }

    pub(crate) fn options(&self) -> RunOptions {
        self.runner.options()
    }

    /// The size of the screen, as shaders see it.
    pub(crate) fn size(&self) -> [u32; 2] {
        self.options().render.size
    }

    pub(crate) fn whole_view(&self) -> View {
        View::whole(self.size())
    }

    /// Records the passes of `scope`. The textures must already fit `view`. The caller may add to the
    /// commands, and must then [`Self::submit`] them.
    pub(crate) fn record(
        &mut self,
        inputs: &Inputs,
        view: &View,
        scope: Scope,
        watcher: Watcher,
    ) -> Result<Commands, Diagnostic> {
        self.gpu().check()?;
        let completed = (!self.embedder_values.is_empty()).then(|| {
            let mut values = self.embedder_values.clone();
            values.extend(inputs.values.clone());
            Inputs { values, ..*inputs }
        });
        let inputs = completed.as_ref().unwrap_or(inputs);
        let wraps = Wraps::new(WrapSide::After);
        let may_dissolve = !self.scene().plan().has_state && scope != Scope::State;
        let mut frame_data = self.playback.advance(inputs, view, scope, &wraps);
        let (true, Some(progress)) = (may_dissolve, wraps.dissolve_progress()) else {
            return self.runner.record(&frame_data, watcher);
        };
        // Each of the two drawings needs buffers of its own time, even where only a part of the screen is drawn.
        frame_data.scope = Scope::All;
        let mut commands = self.runner.record(&frame_data, watcher)?;
        let after_wrap = self.runner.copy_screen(&mut commands)?;
        self.runner.submit(commands)?;
        let view = View { moment: Moment::Same, ..*view };
        let frame_data = self.playback.advance(inputs, &view, Scope::All, &Wraps::new(WrapSide::Before));
        let mut commands = self.runner.record(&frame_data, watcher)?;
        self.runner.dissolve_into(&after_wrap, progress, &mut commands)?;
        Ok(commands)
    }

    /// Adds the readback of the screen to the commands.
    pub(crate) fn capture(
        &self,
        readback: &Readback,
        commands: &mut Commands,
    ) -> Result<Capture, Diagnostic> {
        readback.whole(commands, self.runner.screen())
    }

    /// Submits the commands, and then waits for the previous submission.
    pub(crate) fn submit(&mut self, commands: Commands) -> Result<(), Diagnostic> {
        self.runner.submit(commands)
    }

    /// Submits the readback that `capture` records, and waits for it and for all earlier work.
    pub(super) fn read_now<T>(
        &self,
        capture: impl FnOnce(&Readback, &mut Commands) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        let mut commands = Commands::new(self.gpu(), "readback");
        let captured = capture(&self.readback, &mut commands)?;
        self.gpu().wait(&commands.submit()?)?;
        Ok(captured)
    }

    /// Makes shaders read another scene's screen in place of a resource.
    pub(super) fn bind_screen(
        &mut self,
        resource: ResourceId,
        screen: &SharedScreen,
    ) -> Result<(), Diagnostic> {
        self.playback.external_sizes.insert(resource, [screen.texture.width(), screen.texture.height()]);
        self.runner.bind_screen(resource, screen)
    }

    /// Whether media depend on earlier frames, so that a frame which is not drawn must still be passed to [`Self::skip`].
    pub(crate) fn needs_skipped_frames(&self) -> bool {
        self.playback.needs_skipped_frames()
    }

    pub(crate) fn skip(&mut self, frame: &Frame) {
        self.playback.skip(frame);
    }

    /// Errors and warnings about media in the last frame. A resource that fails but has a placeholder gets
    /// only a warning.
    pub(crate) fn media_diagnostics(&self) -> Vec<Diagnostic> {
        let mut diagnostics = self.playback.diagnostics();
        for (resource, [width, height]) in self.runner.oversized() {
            let cause = format!("it is {width}x{height}, which is more than this adapter allows");
            let error = grimoire_media::Error::new(code::ADAPTER_LIMIT, cause);
            diagnostics.push(unplayable(&self.scene().resources()[resource], &error));
        }
        diagnostics
    }

    /// An error for each resource that lacks a permission, unless the resource is optional or an embedder's
    /// texture replaces it.
    fn refusals(&self) -> Vec<Diagnostic> {
        let resources = self.scene().resources();
        let is_replaced =
            |name: String| self.playback.external_sizes.keys().any(|&id| resources[id].name == name);
        let mut refusals = Vec::new();
        for (prefix, member) in self.scene().with_decks() {
            for need in member.own_needs() {
                if need.status == Status::Unanswered
                    && !need.is_optional
                    && !is_replaced(format!("{prefix}{}", need.resource_name))
                {
                    let permission = need.request.permission;
                    refusals.push(
                        need.refusal()
                            .note(format!("`LoadOptions::allow` lacks `Permission::{permission:?}`")),
                    );
                }
            }
        }
        refusals
    }

    /// Fails if a resource could not be played in the last frame, or lacks its permission.
    pub(crate) fn check_media(&self) -> Result<()> {
        let mut found = self.media_diagnostics();
        found.extend(self.refusals());
        if found.iter().any(Diagnostic::is_error) { Err(self.scene().report(found)) } else { Ok(()) }
    }
}
