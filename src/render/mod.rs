//! Joins a scene's playback to a device. The window, an export, a benchmark and a host all draw through this.

#[cfg(feature = "cli")]
mod compositor;
mod decks;
pub mod gpu;
mod host;
mod inputs;
#[cfg(feature = "cli")]
mod mix;
mod picture;
pub mod playback;
#[cfg(feature = "cli")]
mod synth;
mod traces;
mod view;

#[cfg(feature = "cli")]
pub use compositor::{Compositor, Drawing, ShowFrame};
pub use inputs::{Clock, Frame, Inputs, Keyboard, Mouse};
#[cfg(feature = "cli")]
pub use mix::{Mix, Soundtrack};
pub use picture::Picture;
#[cfg(feature = "cli")]
pub use synth::Synth;
pub use traces::Traced;
pub use view::View;

use std::collections::BTreeMap;

use grimoire_diagnostics::{Diagnostic, Report};
use grimoire_media::decode::stream::Pace;

use crate::Result;
use crate::build::{Scene, Status};
use crate::scene::Values;
use gpu::{Commands, Gpu, Pipelines, Readback, RenderOptions, Runner, Watcher};
use playback::{Playback, unplayable};

/// A scene on a device, with the contents of its buffers and the media that it plays.
pub struct Renderer {
    pub(crate) runner: Runner,
    pub(crate) playback: Playback,
    decks: decks::Decks,
    readback: Readback,
    warnings: Report,
    /// What the host has set, for every frame whose inputs do not say otherwise.
    standing_values: Values,
}

/// The pipelines of a scene, and of its decks by their names.
#[derive(Clone, Default)]
pub struct Prepared {
    own: Pipelines,
    decks: BTreeMap<String, Self>,
}

impl Prepared {
    /// How many pipelines were not there before.
    pub fn new_count(&self) -> usize {
        self.own.new_count + self.decks.values().map(Self::new_count).sum::<usize>()
    }
}

/// It shares with `earlier` the pipelines that are the same.
pub fn prepare(gpu: &Gpu, scene: &Scene, options: &RenderOptions, earlier: &Prepared) -> Result<Prepared> {
    let own = earlier.own.follow(gpu, scene.plan(), options).map_err(|faults| scene.report(faults))?;
    let mut prepared = Prepared { own, decks: BTreeMap::new() };
    let nothing = Prepared::default();
    for deck in scene.decks() {
        let earlier = earlier.decks.get(&deck.name).unwrap_or(&nothing);
        prepared.decks.insert(
            deck.name.clone(),
            prepare(gpu, &deck.scene, &decks::options_of(deck, options), earlier)?,
        );
    }
    Ok(prepared)
}

impl Renderer {
    /// Makes a scene's textures and pipelines, and opens its media. Its buffers start at zero.
    ///
    /// # Errors
    ///
    /// If the scene needs more than the adapter or the options allow, or the driver refuses a shader.
    pub fn new(gpu: &Gpu, scene: &Scene, options: RenderOptions) -> Result<Self> {
        let prepared = prepare(gpu, scene, &options, &Prepared::default())?;
        Self::with(gpu, scene, options, &prepared, Pace::default())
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

    /// The same, with a mouse, a keyboard and the values of uniforms.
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
        let commands = self.record(inputs, view)?;
        self.runner.submit(commands)?;
        self.check_media()
    }

    pub(crate) fn with(
        gpu: &Gpu,
        scene: &Scene,
        options: RenderOptions,
        prepared: &Prepared,
        pace: Pace,
    ) -> Result<Self> {
        let runner =
            Runner::new(gpu, &prepared.own, scene.plan(), options).map_err(|faults| scene.report(faults))?;
        let mut renderer = Self {
            decks: decks::Decks::new(),
            warnings: *scene.report(runner.warnings().clone()),
            readback: Readback::new(gpu),
            runner,
            playback: Playback::new(scene, pace, gpu.provoking_shift()),
            standing_values: Values::new(),
        };
        renderer.follow_decks(scene, prepared, &options, Some(0))?;
        Ok(renderer)
    }

    /// Carries on with an edited scene, whose buffers keep their texels. After an error, only decks may have changed.
    pub(crate) fn replace(&mut self, scene: &Scene, prepared: &Prepared, size: [u32; 2]) -> Result<()> {
        let options = RenderOptions { size, ..self.runner.options() };
        self.follow_decks(scene, prepared, &options, None)?;
        self.runner.replace(&prepared.own, scene.plan(), options).map_err(|faults| scene.report(faults))?;
        self.decks.retain(|name, _| prepared.decks.contains_key(name));
        self.playback.follow(scene);
        self.warnings = *scene.report(self.runner.warnings().clone());
        Ok(())
    }

    /// Gives the textures the sizes of a view.
    pub(crate) fn fit(&mut self, view: &View) -> Result<()> {
        if view.size.contains(&0) || view.part_size.contains(&0) {
            return Err(Diagnostic::error(
                grimoire_diagnostics::code::TODO,
                "a view must be at least one pixel wide and high",
            )
            .into());
        }
        if view.moves_pixels() && !self.scene().allows_views() {
            let error = Diagnostic::error(
                grimoire_diagnostics::code::TODO,
                "this view moves pixels, and the scene was not loaded for that",
            );
            return Err(error.note("set `allows_views` in its `LoadOptions`").into());
        }
        let earlier = self.runner.options();
        let part_size = Some(view.part_size).filter(|part| *part != view.size);
        if earlier.size == view.size && earlier.part_size == part_size {
            return Ok(());
        }
        self.fit_decks(view.size)?;
        let options = RenderOptions { size: view.size, part_size, ..earlier };
        self.runner.resize(options).map_err(|faults| self.scene().report(faults))
    }

    pub(crate) fn whole_view(&self) -> View {
        View::whole(self.runner.options().size)
    }

    pub(crate) fn scene(&self) -> &Scene {
        self.playback.scene()
    }

    /// Encodes a view that the textures fit. The caller may add to the commands, and must submit them to the runner.
    pub(crate) fn record(&mut self, inputs: &Inputs, view: &View) -> Result<Commands, Diagnostic> {
        self.record_watched(inputs, view, &|_| Ok(()))
    }

    pub(crate) fn record_watched(
        &mut self,
        inputs: &Inputs,
        view: &View,
        watcher: Watcher,
    ) -> Result<Commands, Diagnostic> {
        self.runner.gpu().check()?;
        let completed = (!self.standing_values.is_empty()).then(|| {
            let mut values = self.standing_values.clone();
            values.extend(inputs.values.clone());
            Inputs { values, ..*inputs }
        });
        let inputs = completed.as_ref().unwrap_or(inputs);
        self.draw_decks(inputs, view, watcher)?;
        let frame_data = self.playback.advance(inputs, view);
        self.runner.record(&frame_data, watcher)
    }

    /// What keeps media from playing, as of the last frame. A warning is about one that has a stand-in.
    pub(crate) fn media_faults(&self) -> Vec<Diagnostic> {
        let mut faults = self.playback.faults();
        faults.extend(self.decks.values().flat_map(|deck| deck.renderer.media_faults()));
        for (resource, [width, height]) in self.runner.oversized() {
            let cause = format!("it is {width}x{height}, which is more than this adapter allows");
            faults.push(unplayable(&self.scene().resources()[resource], &cause));
        }
        faults
    }

    /// An error for each resource that lacks a permission, unless it is optional or a host's texture takes its place.
    fn refusals(&self) -> Vec<Diagnostic> {
        let resources = self.scene().resources();
        let is_lent = |name: &str| self.playback.lent_sizes.keys().any(|&id| resources[id].name == name);
        let mut refusals = Vec::new();
        for need in self.scene().own_needs() {
            if need.status == Status::Unanswered && !need.is_optional && !is_lent(&need.resource_name) {
                let permission = need.request.permission;
                refusals.push(
                    need.refusal().note(format!("`LoadOptions::allow` lacks `Permission::{permission:?}`")),
                );
            }
        }
        refusals.extend(self.decks.values().flat_map(|deck| deck.renderer.refusals()));
        refusals
    }

    pub(crate) fn check_media(&self) -> Result<()> {
        let mut faults = self.media_faults();
        faults.extend(self.refusals());
        if faults.iter().any(Diagnostic::is_error) { Err(self.scene().report(faults)) } else { Ok(()) }
    }
}
