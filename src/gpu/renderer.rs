//! Draws a scene's frames.

use std::time::Instant;

use super::blit::{Blit, Filling};
use super::ledger::Ticket;
use super::pass::Pass;
use super::store::Store;
use super::timer::{Interval, Timer, Untimed, Work};
use super::uniforms::Uniforms;
use super::{Commands, Gpu, Picture, Pipelines, Readback, RenderOptions, layout};
use crate::input::Frame;
use crate::input::media::{Cue, Pace, Streams};
use crate::load::Scene;
use crate::plan::SCREEN;
use crate::source::{Diagnostic, Diagnostics, Report};

/// How a frame stands to the one before it.
#[derive(Clone, Copy, PartialEq)]
pub enum Moment {
    Next,
    /// Every buffer starts from zero.
    First,
    /// Feedback stays as it is, and the rest is drawn again.
    Same,
}

/// A scene on a device, with the contents of its buffers and the media that it plays.
pub struct Renderer {
    gpu: Gpu,
    staged: Staged,
    streams: Streams,
    timer: Option<Timer>,
    /// The last submission. Waiting for it before the next keeps the CPU from running far ahead.
    in_flight: Option<Ticket>,
    /// Also runs the passes that the screen does not depend on, if the options prepared them.
    pub(crate) runs_idle_passes: bool,
    pub(crate) is_timed: bool,
}

/// What an edit or a new size replaces, all at once.
struct Staged {
    scene: Scene,
    options: RenderOptions,
    pipelines: Pipelines,
    warnings: Report,
    store: Store,
    uniforms: Uniforms,
    passes: Vec<Pass>,
    presenter: Option<Blit>,
    /// No frame has been drawn with it yet.
    is_untried: bool,
}

impl Staged {
    fn new(
        gpu: &Gpu,
        scene: &Scene,
        options: RenderOptions,
        pipelines: &Pipelines,
        earlier: Option<&Store>,
    ) -> Result<Self, Box<Report>> {
        let mut diagnostics = Diagnostics::default();
        diagnostics.extend(gpu.warnings().iter().cloned());
        let layout = layout::fit(gpu, &scene.0, &options, &mut diagnostics);
        let warnings = scene.0.report.with(diagnostics);
        if warnings.has_errors() {
            return Err(warnings.into());
        }
        let (store, uniforms) = gpu.attempt(|| {
            let store = Store::new(gpu, &scene.0, &layout, earlier);
            let uniforms = Uniforms::new(gpu, &scene.0, &store);
            (store, uniforms)
        })?;
        let steps = scene.0.plan.steps.iter().zip(&pipelines.by_step).enumerate();
        let passes = steps
            .filter_map(|(index, (step, pipeline))| Some(Pass::new(index, step, pipeline.clone()?)))
            .collect();
        let (scene, pipelines) = (scene.clone(), pipelines.clone());
        Ok(Self {
            scene,
            options,
            pipelines,
            warnings,
            store,
            uniforms,
            passes,
            presenter: None,
            is_untried: true,
        })
    }
}

impl Renderer {
    /// Makes a scene's textures and pipelines, and opens its media. Its buffers start at zero.
    ///
    /// # Errors
    ///
    /// If the scene needs more than the adapter or the options allow, or the driver refuses a shader.
    pub fn new(gpu: &Gpu, scene: &Scene, options: RenderOptions) -> Result<Self, Box<Report>> {
        Self::with(gpu, scene, options, &Pipelines::default().follow(gpu, scene, &options)?, Pace::default())
    }

    /// What the adapter could not do as the scene asks, such as blending 32-bit floats.
    pub fn warnings(&self) -> &Report {
        &self.staged.warnings
    }

    /// Runs every pass that the screen depends on. A scene with feedback depends on the frames drawn before.
    ///
    /// # Errors
    ///
    /// If a video or a sound cannot be played, or the device was lost or ran out of memory.
    pub fn draw(&mut self, frame: &Frame) -> Result<(), Box<Report>> {
        let commands = self.record(frame, Moment::Next)?;
        self.submit(commands)?;
        self.check_media()
    }

    /// Waits for the last frame, and returns what it drew to the screen.
    ///
    /// # Errors
    ///
    /// If the device was lost or ran out of memory.
    pub fn picture(&self) -> Result<Picture, Box<Report>> {
        let mut commands = Commands::new(&self.gpu, "picture");
        let capture = Readback::new(&self.gpu).whole(&mut commands, self.screen())?;
        self.gpu.wait(&commands.submit()?)?;
        Ok(Picture { size: self.staged.options.size, rgb: capture.image(false)?.into_rgb8().into_raw() })
    }

    pub(crate) fn with(
        gpu: &Gpu,
        scene: &Scene,
        options: RenderOptions,
        pipelines: &Pipelines,
        pace: Pace,
    ) -> Result<Self, Box<Report>> {
        let staged = Staged::new(gpu, scene, options, pipelines, None)?;
        let mut streams = Streams::new(pace);
        streams.follow(&scene.0.data);
        let (gpu, timer) = (gpu.clone(), Timer::new(gpu));
        Ok(Self { gpu, staged, streams, timer, in_flight: None, runs_idle_passes: false, is_timed: false })
    }

    /// Carries on with another scene. Buffers of the same name keep their texels. After an error nothing has changed.
    pub(crate) fn replace(
        &mut self,
        scene: &Scene,
        pipelines: &Pipelines,
        size: [u32; 2],
    ) -> Result<(), Box<Report>> {
        let options = RenderOptions { size, ..self.staged.options };
        self.staged = Staged::new(&self.gpu, scene, options, pipelines, Some(&self.staged.store))?;
        self.streams.follow(&scene.0.data);
        Ok(())
    }

    pub(crate) fn resize(&mut self, size: [u32; 2]) -> Result<(), Box<Report>> {
        self.replace(&self.staged.scene.clone(), &self.staged.pipelines.clone(), size)
    }

    pub(crate) fn scene(&self) -> &Scene {
        &self.staged.scene
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    pub(crate) fn set_value(&mut self, name: &str, numbers: &[f64]) {
        self.staged.uniforms.set(&self.staged.scene.0, name, numbers);
    }

    /// What keeps media from playing, as of the last frame. A warning is about one that has a stand-in.
    pub(crate) fn media_faults(&self) -> Vec<Diagnostic> {
        let resources = &self.staged.scene.0.resources;
        self.streams.faults(resources).into_iter().chain(self.staged.store.faults(resources)).collect()
    }

    pub(crate) fn check_media(&self) -> Result<(), Box<Report>> {
        let faults = self.media_faults();
        let has_error = faults.iter().any(Diagnostic::is_error);
        if has_error { Err(self.staged.scene.0.report.with(faults).into()) } else { Ok(()) }
    }

    /// Whether a frame that is not drawn must still be passed to [`Self::skip`].
    pub(crate) fn hears_skipped_frames(&self) -> bool {
        self.streams.remembers()
    }

    pub(crate) fn skip(&mut self, frame: &Frame) {
        self.streams.cue(Cue::of(frame), true);
    }

    /// Encodes a frame. The caller may add to the commands, and must then [`Self::submit`] them.
    pub(crate) fn record(&mut self, frame: &Frame, moment: Moment) -> Result<Commands, Diagnostic> {
        self.gpu.check()?;
        let cue =
            Cue { advances: moment != Moment::Same, restarts: moment == Moment::First, ..Cue::of(frame) };
        self.streams.cue(cue, false);
        let Self { gpu, staged: Staged { scene, store, uniforms, passes, is_untried, .. }, .. } = self;
        let (plan, mut commands) = (&scene.0.plan, Commands::new(gpu, "frame"));
        if moment == Moment::First {
            store.targets.iter_mut().for_each(|target| target.reset(&mut commands));
        }
        commands.timer = self.timer.take_if(|timer| self.is_timed && timer.is_free());
        commands.work = Some(Work::Uploads);
        if store.refresh(gpu, frame, &self.streams, &mut commands) {
            passes.iter_mut().for_each(Pass::unbind);
        }
        uniforms.write(&scene.0, store, frame, &mut commands.encoder);
        // The first frame goes one pass at a time, so that one which costs the device can be named.
        let goes_singly = std::mem::take(is_untried);
        if goes_singly {
            gpu.wait(&commands.flush()?)?;
        }
        for pass in passes {
            let step = &plan.steps[pass.index];
            let is_held = moment == Moment::Same && plan.targets[step.target].is_held;
            if is_held || !(step.is_needed || self.runs_idle_passes) {
                continue;
            }
            let started = Instant::now();
            for turn in 0..step.turns {
                pass.encode(gpu, step, turn, store, uniforms, &mut commands);
            }
            if goes_singly {
                gpu.wait(&commands.flush()?)?;
                pass.drawn.first_time = started.elapsed();
            }
        }
        if let Some(timer) = commands.timer.take() {
            timer.end_frame(&mut commands.encoder);
            self.timer = Some(timer);
        }
        Ok(commands)
    }

    pub(crate) fn submit(&mut self, commands: Commands) -> Result<(), Diagnostic> {
        let earlier = self.in_flight.replace(commands.submit()?);
        earlier.map_or(Ok(()), |earlier| self.gpu.wait(&earlier))
    }

    /// The times of the last frame that was timed, once the GPU is through with it.
    pub(crate) fn take_times(&mut self) -> Option<Result<Vec<Interval>, Untimed>> {
        match &mut self.timer {
            Some(timer) => timer.take(),
            None => Some(Err(Untimed::Unable)),
        }
    }

    pub(crate) fn target_bytes(&self) -> u64 {
        self.staged.store.targets.iter().map(|target| target.shapes.bytes()).sum()
    }

    pub(crate) fn screen(&self) -> &wgpu::Texture {
        &self.staged.store.targets[SCREEN].image(0).texture
    }

    /// The latest contents of a colour attachment, and a view of each of its layers.
    pub(crate) fn attachment(
        &self,
        target: usize,
        attachment: usize,
    ) -> (&wgpu::Texture, &[wgpu::TextureView]) {
        let image = self.staged.store.targets[target].image(attachment);
        (&image.texture, &image.layers)
    }

    /// Stretches the screen over a window's surface.
    pub(crate) fn present(&mut self, surface: &wgpu::TextureView, commands: &mut Commands) {
        let screen = self.staged.store.targets[SCREEN].image(0).view(false);
        let prepare = || self.gpu.blitter.prepare(Filling::Present, screen, surface.texture().format());
        self.staged.presenter.get_or_insert_with(prepare).draw(commands, surface, 0);
    }
}
