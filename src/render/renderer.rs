//! A scene on a device: joins its playback to the runner of its plan.

use grimoire_diagnostics::{Diagnostic, Report};
use grimoire_media::decode::stream::Pace;

use super::gpu::{
    Capture, Commands, Gpu, Pipelines, Readback, RenderOptions, RunOptions, Runner, Screen, Watcher,
};
use super::playback::{Playback, unplayable};
use super::{Frame, Inputs, View, code};
use crate::Result;
use crate::build::plan::Scope;
use crate::build::{Scene, Status};
use crate::scene::Values;
use crate::scene::handle::ResourceId;

/// A scene on a device, with the contents of its buffers and the media that it plays.
pub struct Renderer {
    pub(super) runner: Runner,
    pub(super) playback: Playback,
    /// For the pictures that a host asks for.
    pub(super) readback: Readback,
    /// What the host has set, for every frame whose inputs do not say otherwise.
    pub(super) standing_values: Values,
    warnings: Report,
}

/// The watcher of a frame whose progress nobody follows.
pub const UNWATCHED: Watcher = &|_| Ok(());

/// Makes a scene's pipelines, and shares with `earlier` those that are the same. This is the slow part of making a renderer, and
/// any thread can do it.
pub fn pipelines_for(
    gpu: &Gpu,
    scene: &Scene,
    options: &RunOptions,
    earlier: &Pipelines,
) -> Result<Pipelines> {
    earlier.follow(gpu, scene.plan(), options).map_err(|errors| scene.report(errors))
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

    /// What the adapter could not do as the scene asks, such as blending 32-bit floats.
    pub fn warnings(&self) -> &Report {
        &self.warnings
    }

    /// Runs every pass that the screen depends on. A scene with feedback depends on the frames drawn before.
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

    /// Draws a part or an instant of a frame. The screen and the buffers take the view's sizes.
    ///
    /// # Errors
    ///
    /// As for [`Self::draw`], and if the adapter cannot hold those sizes or the scene was not loaded for such a view.
    pub fn draw_view(&mut self, inputs: &Inputs, view: &View) -> Result<()> {
        self.fit(view)?;
        let commands = self.record(inputs, view, Scope::All, UNWATCHED)?;
        self.submit(commands)?;
        self.check_media()
    }
}

/// What the window, exports, benchmarks and the probe use. A frame is recorded, may be captured, and is then submitted.
impl Renderer {
    /// `pipelines` must be those of the scene. `pace` says whether media are waited for, and whether they are heard.
    pub(crate) fn with(
        gpu: &Gpu,
        scene: &Scene,
        options: RunOptions,
        pipelines: &Pipelines,
        pace: Pace,
    ) -> Result<Self> {
        let runner =
            Runner::new(gpu, pipelines, scene.plan(), options).map_err(|errors| scene.report(errors))?;
        Ok(Self {
            warnings: *scene.report(runner.warnings().clone()),
            readback: Readback::new(gpu),
            runner,
            playback: Playback::new(scene, pace, gpu.provoking_shift()),
            standing_values: Values::new(),
        })
    }

    /// A renderer that waits for its media. It shares the pipelines that `known` has, and `known` then gets those of the scene.
    pub(crate) fn with_new_pipelines(
        gpu: &Gpu,
        scene: &Scene,
        options: RunOptions,
        known: &mut Pipelines,
    ) -> Result<Self> {
        *known = pipelines_for(gpu, scene, &options, known)?;
        Self::with(gpu, scene, options, known, Pace::default())
    }

    /// Carries on with an edited scene, whose buffers keep their texels. After an error, nothing has changed.
    pub(crate) fn replace(&mut self, scene: &Scene, pipelines: &Pipelines, size: [u32; 2]) -> Result<()> {
        let options = self.options().with_size(size);
        self.runner.replace(pipelines, scene.plan(), options).map_err(|errors| scene.report(errors))?;
        self.playback.follow(scene);
        self.warnings = *scene.report(self.runner.warnings().clone());
        Ok(())
    }

    /// Gives the textures the sizes of a view.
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
        let part_size = Some(view.part_size).filter(|part| *part != view.size);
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

    /// Records the passes of `scope`, for a view that the textures fit. The caller may add to the commands, and must then
    /// [`Self::submit`] them.
    pub(crate) fn record(
        &mut self,
        inputs: &Inputs,
        view: &View,
        scope: Scope,
        watcher: Watcher,
    ) -> Result<Commands, Diagnostic> {
        self.gpu().check()?;
        let completed = (!self.standing_values.is_empty()).then(|| {
            let mut values = self.standing_values.clone();
            values.extend(inputs.values.clone());
            Inputs { values, ..*inputs }
        });
        let frame_data = self.playback.advance(completed.as_ref().unwrap_or(inputs), view, scope);
        self.runner.record(&frame_data, watcher)
    }

    /// Adds the readback of the screen to the commands.
    pub(crate) fn capture(
        &self,
        readback: &Readback,
        commands: &mut Commands,
    ) -> Result<Capture, Diagnostic> {
        readback.whole(commands, self.runner.screen())
    }

    /// Submits the commands, and then waits for the submission before them.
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

    /// Puts another scene's screen in the place of a resource.
    pub(super) fn borrow_screen(&mut self, resource: ResourceId, screen: &Screen) -> Result<(), Diagnostic> {
        self.playback.lent_sizes.insert(resource, [screen.texture.width(), screen.texture.height()]);
        self.runner.borrow_screen(resource, screen)
    }

    /// Whether media depend on earlier frames, so that a frame which is not drawn must still be passed to [`Self::skip`].
    pub(crate) fn hears_skipped_frames(&self) -> bool {
        self.playback.hears_skipped_frames()
    }

    pub(crate) fn skip(&mut self, frame: &Frame) {
        self.playback.skip(frame);
    }

    /// What kept media from playing in the last frame. A warning is about a resource that has a placeholder.
    pub(crate) fn media_faults(&self) -> Vec<Diagnostic> {
        let mut faults = self.playback.faults();
        for (resource, [width, height]) in self.runner.oversized() {
            let cause = format!("it is {width}x{height}, which is more than this adapter allows");
            let error = grimoire_media::Error::new(code::ADAPTER_LIMIT, cause);
            faults.push(unplayable(&self.scene().resources()[resource], &error));
        }
        faults
    }

    /// An error for each resource that lacks a permission, unless it is optional or a host's texture takes its place.
    fn refusals(&self) -> Vec<Diagnostic> {
        let resources = self.scene().resources();
        let is_lent = |name: String| self.playback.lent_sizes.keys().any(|&id| resources[id].name == name);
        let mut refusals = Vec::new();
        for (prefix, member) in self.scene().family() {
            for need in member.own_needs() {
                if need.status == Status::Unanswered
                    && !need.is_optional
                    && !is_lent(format!("{prefix}{}", need.resource_name))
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
        let mut found = self.media_faults();
        found.extend(self.refusals());
        if found.iter().any(Diagnostic::is_error) { Err(self.scene().report(found)) } else { Ok(()) }
    }
}
