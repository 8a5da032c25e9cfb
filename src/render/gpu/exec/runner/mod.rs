//! Runs a plan, frame after frame.
//!
//! [`Runner`] owns the plan's resources on the device. `frame` records a drawing, `change_tracker` finds the
//! nodes that can be skipped, `forms` switches between the plan as written and the optimised plan, `checkpoint` saves
//! and restores the targets, and `dissolve` mixes two drawings.

mod change_tracker;
mod checkpoint;
mod dissolve;
mod forms;
mod frame;

use std::sync::Arc;

use grimoire_diagnostics::{Diagnostic, Diagnostics};

use super::pass::PassEncoder;
use crate::build::plan::Plan;
use crate::render::gpu::post::blit::{Blit, BlitKind};
use crate::render::gpu::resources::data::{ExternalTexture, SharedScreen, TextureOwner};
use crate::render::gpu::resources::layout;
use crate::render::gpu::resources::store::ResourceStore;
use crate::render::gpu::resources::uniforms::UniformBuffer;
use crate::render::gpu::submit::timer::{TimedInterval, Timer, Untimed};
use crate::render::gpu::submit::tracker::Submission;
use crate::render::gpu::{Accumulator, Averaging, Commands, Gpu, Pipelines, RunOptions};
use crate::scene::Values;
use crate::scene::handle::{NodeId, ResourceId, TargetId};
use change_tracker::ChangeTracker;

pub use checkpoint::Checkpoint;
pub use frame::Watcher;

/// A plan on a device, with the contents of its buffers.
pub struct Runner {
    gpu: Gpu,
    prepared: PreparedPlan,
    /// The pipelines of the plan's other form, as written or optimised, if they have been made.
    other_form: Option<Pipelines>,
    /// The uniforms of the last drawing, for the plan as written.
    last_uniforms: Option<Vec<u8>>,
    timer: Option<Timer>,
    /// The last submission. Waiting for it after each new submission keeps the CPU from running far ahead of
    /// the GPU.
    in_flight: Option<Submission>,
    /// Whether culled nodes run too, which needs [`RunOptions::prepares_culled_passes`].
    pub runs_culled_passes: bool,
    /// Whether drawings must leave every buffer as the scene describes it, so that the user can look at it.
    pub keeps_buffers: bool,
    pub is_timed: bool,
}

/// The state that an edit or a resize replaces. The new state is built aside and swapped in whole.
struct PreparedPlan {
    written: Arc<Plan>,
    /// The plan that runs.
    plan: Arc<Plan>,
    options: RunOptions,
    /// The uniform values that the sizes of the buffers were computed from.
    values: Values,
    pipelines: Pipelines,
    warnings: Diagnostics,
    store: ResourceStore,
    uniforms: UniformBuffer,
    passes: Vec<PassEncoder>,
    changes: ChangeTracker,
    /// The blit from the screen to a window's surface or an embedder's texture.
    presenter: Option<Blit>,
}

impl PreparedPlan {
    fn new(
        gpu: &Gpu,
        pipelines: &Pipelines,
        written: &Arc<Plan>,
        options: RunOptions,
        values: &Values,
        earlier: Option<&Self>,
    ) -> Result<Self, Diagnostics> {
        let plan = pipelines.optimized.as_ref().map_or(written, |optimized| &optimized.plan);
        let mut warnings = Diagnostics::default();
        warnings.extend(gpu.warnings().iter().cloned());
        let layout = layout::fit(gpu, plan, &options, values, &mut warnings);
        if warnings.has_errors() {
            return Err(warnings);
        }
        let mut passes = Vec::new();
        for (id, pipeline) in pipelines.by_node.iter_enumerated() {
            if let Some(pipeline) = pipeline {
                let mut pass = PassEncoder::new(id, &plan.nodes[id], pipeline.clone());
                pass.succeed(earlier.map_or(&[], |earlier| &earlier.passes));
                passes.push(pass);
            }
        }
        let earlier = earlier.map(|earlier| &earlier.store);
        Ok(Self {
            store: gpu.attempt("the textures", || ResourceStore::new(gpu, plan, &layout, earlier))?,
            uniforms: gpu.attempt("the uniform buffer", || UniformBuffer::new(gpu, plan))?,
            written: written.clone(),
            plan: plan.clone(),
            options,
            values: values.clone(),
            pipelines: pipelines.clone(),
            warnings,
            passes,
            changes: ChangeTracker::new(plan),
            presenter: None,
        })
    }
}

impl Runner {
    /// `pipelines` must have been made for `plan`. The plan's buffers start at zero.
    pub fn new(
        gpu: &Gpu,
        pipelines: &Pipelines,
        plan: &Arc<Plan>,
        options: RunOptions,
    ) -> Result<Self, Diagnostics> {
        Ok(Self {
            gpu: gpu.clone(),
            prepared: PreparedPlan::new(gpu, pipelines, plan, options, &Values::new(), None)?,
            other_form: None,
            last_uniforms: None,
            timer: Timer::new(gpu),
            in_flight: None,
            runs_culled_passes: false,
            keeps_buffers: false,
            is_timed: false,
        })
    }

    /// Switches to another plan. Targets with the same identity keep their texels. After an error, the
    /// earlier plan still runs, and has lost nothing.
    pub fn replace(
        &mut self,
        pipelines: &Pipelines,
        plan: &Arc<Plan>,
        options: RunOptions,
    ) -> Result<(), Diagnostics> {
        self.restore_buffers_for(plan)?;
        self.prepare(pipelines, plan, options)?;
        (self.other_form, self.last_uniforms) = (None, None);
        Ok(())
    }

    /// `options` may differ from the current options only in its sizes.
    pub fn resize(&mut self, options: RunOptions) -> Result<(), Diagnostics> {
        self.prepare(&self.prepared.pipelines.clone(), &self.prepared.written.clone(), options)
    }

    fn prepare(
        &mut self,
        pipelines: &Pipelines,
        written: &Arc<Plan>,
        options: RunOptions,
    ) -> Result<(), Diagnostics> {
        let earlier = &self.prepared;
        self.prepared =
            PreparedPlan::new(&self.gpu, pipelines, written, options, &earlier.values, Some(earlier))?;
        Ok(())
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    pub fn options(&self) -> RunOptions {
        self.prepared.options
    }

    /// Warnings about what the adapter could not do as the plan asks.
    pub fn warnings(&self) -> &Diagnostics {
        &self.prepared.warnings
    }

    /// Makes shaders read an external texture in place of a resource. `None` restores the resource's own
    /// contents.
    pub fn bind_external(
        &mut self,
        resource: ResourceId,
        external: Option<ExternalTexture>,
    ) -> Result<(), Diagnostic> {
        self.gpu.attempt("a copy of a texture", || {
            self.prepared.store.bind_external(&self.gpu, resource, external)
        })?;
        self.forget_bind_groups();
        Ok(())
    }

    /// Makes shaders read another scene's screen in place of a resource. This is cheap while the screen stays
    /// the same texture.
    pub fn bind_screen(&mut self, resource: ResourceId, screen: &SharedScreen) -> Result<(), Diagnostic> {
        if self.prepared.store.needs_binding_of(resource, &screen.texture) {
            self.bind_external(resource, Some((&screen.texture, TextureOwner::Scene)))?;
        }
        self.prepared.store.set_external_generation(resource, screen.generation);
        Ok(())
    }

    fn forget_bind_groups(&mut self) {
        for pass in &mut self.prepared.passes {
            pass.forget_bind_groups();
        }
    }

    /// The resources whose latest frame is too large for the adapter, each with the size of that frame.
    pub fn oversized(&self) -> impl Iterator<Item = (ResourceId, [u32; 2])> {
        self.prepared.store.oversized()
    }

    pub fn submit(&mut self, commands: Commands) -> Result<(), Diagnostic> {
        match self.in_flight.replace(commands.submit()?) {
            Some(earlier) => self.gpu.wait(&earlier),
            None => Ok(()),
        }
    }

    /// The pass times of the last timed frame, once the GPU has finished that frame.
    pub fn take_times(&mut self) -> Option<Result<Vec<TimedInterval>, Untimed>> {
        match &mut self.timer {
            Some(timer) => timer.take(),
            None => Some(Err(Untimed::Unable)),
        }
    }

    pub fn target_bytes(&self) -> u64 {
        self.prepared.store.targets.iter().map(|target| target.shapes.bytes()).sum()
    }

    pub fn screen(&self) -> &wgpu::Texture {
        &self.prepared.store.targets[TargetId::SCREEN].image(0).texture
    }

    pub fn shared_screen(&self) -> SharedScreen {
        SharedScreen {
            texture: self.screen().clone(),
            generation: self.prepared.changes.generation(TargetId::SCREEN),
        }
    }

    /// Whether the node was due in the last drawing, and nothing that it reads had changed.
    pub fn was_up_to_date(&self, node: NodeId) -> bool {
        self.prepared.changes.is_up_to_date(node)
    }

    /// Replaces the screen by the result of an accumulator.
    pub fn restore_screen(&mut self, accumulator: &mut Accumulator) -> Result<(), Diagnostic> {
        self.prepared.changes.forget();
        let mut commands = Commands::new(&self.gpu, "restore the screen");
        accumulator.copy_result_to_screen(&mut commands);
        commands.submit().map(drop)
    }

    /// An accumulator for samples of a colour attachment. The accumulator is valid until the target is resized.
    pub fn accumulator(
        &self,
        target: TargetId,
        attachment: usize,
        averaging: Averaging,
    ) -> Result<Accumulator, Diagnostic> {
        Accumulator::new(&self.gpu, self.prepared.store.targets[target].image(attachment), averaging)
    }

    /// The latest contents of a colour attachment, and a view of each of its layers.
    pub fn attachment(&self, target: TargetId, attachment: usize) -> (&wgpu::Texture, &[wgpu::TextureView]) {
        let image = self.prepared.store.targets[target].image(attachment);
        (&image.texture, &image.layers)
    }

    /// Brings the texture of an attachment up to date with its storage image, or with the depth that it is a copy of.
    pub fn current_texture(
        &mut self,
        target: TargetId,
        attachment: usize,
        commands: &mut Commands,
    ) -> wgpu::Texture {
        let target = &mut self.prepared.store.targets[target];
        target.prepare_to_read(attachment, commands).expect("the target has textures").texture.clone()
    }

    /// The storage buffer of a target that has no texture.
    pub fn storage_buffer(&self, target: TargetId, attachment: usize) -> &wgpu::Buffer {
        self.prepared.store.targets[target].storage_buffer(attachment)
    }

    /// Stretches the screen over a window's surface, and makes it opaque.
    pub fn present(&mut self, surface: &wgpu::TextureView, commands: &mut Commands) {
        self.prepare_presenter(BlitKind::Present, surface.texture().format()).draw(commands, surface, 0);
    }

    /// Copies the screen to an embedder's texture, with its alpha.
    pub fn copy_screen_to(
        &mut self,
        texture: &wgpu::Texture,
        commands: &mut Commands,
    ) -> Result<(), Diagnostic> {
        let format = texture.format();
        let kind = if format.is_srgb() { BlitKind::FlipIntoSrgb } else { BlitKind::Flip };
        let first_level = wgpu::TextureViewDescriptor { mip_level_count: Some(1), ..Default::default() };
        let view = self.gpu.attempt("a view of the texture", || texture.create_view(&first_level))?;
        let presenter =
            self.gpu.clone().attempt("a copy of the screen", || self.prepare_presenter(kind, format).clone());
        // A blit that failed to be created must not be reused.
        if presenter.is_err() {
            self.prepared.presenter = None;
        }
        presenter?.draw(commands, &view, 0);
        Ok(())
    }

    fn prepare_presenter(&mut self, kind: BlitKind, format: wgpu::TextureFormat) -> &Blit {
        let screen = self.prepared.store.targets[TargetId::SCREEN].image(0).view(false);
        self.prepared.presenter.take_if(|presenter| !presenter.is_for(kind, format));
        self.prepared.presenter.get_or_insert_with(|| self.gpu.blitter.prepare(kind, screen, format))
    }
}
