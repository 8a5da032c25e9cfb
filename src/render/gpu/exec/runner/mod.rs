//! Runs a plan, frame after frame.

mod changes;
mod checkpoint;
mod frame;

use std::sync::Arc;

use grimoire_diagnostics::{Diagnostic, Diagnostics};

use super::pass::Pass;
use crate::build::plan::Plan;
use crate::render::gpu::post::blit::{Blit, Filling};
use crate::render::gpu::resources::data::{Lender, Lent, Screen};
use crate::render::gpu::resources::layout;
use crate::render::gpu::resources::store::Store;
use crate::render::gpu::resources::uniforms::UniformBuffer;
use crate::render::gpu::submit::timer::{Interval, Timer, Untimed};
use crate::render::gpu::submit::tracker::Ticket;
use crate::render::gpu::{Accumulator, Averaging, Commands, Gpu, Pipelines, RunOptions};
use crate::scene::Values;
use crate::scene::handle::{NodeId, ResourceId, TargetId};
use changes::Changes;

pub use checkpoint::Checkpoint;
pub use frame::Watcher;

/// A plan on a device, with the contents of its buffers.
pub struct Runner {
    gpu: Gpu,
    staged: Staged,
    timer: Option<Timer>,
    /// The last submission. Waiting for it before the next keeps the CPU from running far ahead.
    in_flight: Option<Ticket>,
    /// Also runs the passes that the screen does not depend on, if the options prepared them.
    pub runs_culled_passes: bool,
    pub is_timed: bool,
}

/// What an edit or a new size replaces, all at once.
struct Staged {
    plan: Arc<Plan>,
    options: RunOptions,
    /// Those that the sizes of its buffers follow.
    values: Values,
    pipelines: Pipelines,
    warnings: Diagnostics,
    store: Store,
    uniforms: UniformBuffer,
    passes: Vec<Pass>,
    changes: Changes,
    /// The way from the screen to a window or a host's texture.
    presenter: Option<Blit>,
    /// No frame has been drawn with it yet.
    is_untried: bool,
}

impl Staged {
    fn new(
        gpu: &Gpu,
        pipelines: &Pipelines,
        plan: &Arc<Plan>,
        options: RunOptions,
        values: &Values,
        earlier: Option<&Store>,
    ) -> Result<Self, Diagnostics> {
        let mut warnings = Diagnostics::default();
        warnings.extend(gpu.warnings().iter().cloned());
        let layout = layout::fit(gpu, plan, &options, values, &mut warnings);
        if warnings.has_errors() {
            return Err(warnings);
        }
        let mut passes = Vec::new();
        for (id, pipeline) in pipelines.by_node.iter_enumerated() {
            if let Some(pipeline) = pipeline {
                passes.push(Pass::new(id, &plan.nodes[id], pipeline.clone()));
            }
        }
        Ok(Self {
            store: gpu.attempt("the textures", || Store::new(gpu, plan, &layout, earlier))?,
            uniforms: gpu.attempt("the uniform buffer", || UniformBuffer::new(gpu, plan))?,
            plan: plan.clone(),
            options,
            values: values.clone(),
            pipelines: pipelines.clone(),
            warnings,
            passes,
            changes: Changes::new(plan),
            presenter: None,
            is_untried: true,
        })
    }
}

impl Runner {
    /// The pipelines must be those of the plan. Its buffers start at zero.
    pub fn new(
        gpu: &Gpu,
        pipelines: &Pipelines,
        plan: &Arc<Plan>,
        options: RunOptions,
    ) -> Result<Self, Diagnostics> {
        Ok(Self {
            gpu: gpu.clone(),
            staged: Staged::new(gpu, pipelines, plan, options, &Values::new(), None)?,
            timer: Timer::new(gpu),
            in_flight: None,
            runs_culled_passes: false,
            is_timed: false,
        })
    }

    /// Carries on with another plan, in which targets of the same identity keep their texels. After an error nothing has changed.
    pub fn replace(
        &mut self,
        pipelines: &Pipelines,
        plan: &Arc<Plan>,
        options: RunOptions,
    ) -> Result<(), Diagnostics> {
        self.staged =
            Staged::new(&self.gpu, pipelines, plan, options, &self.staged.values, Some(&self.staged.store))?;
        Ok(())
    }

    /// Only the sizes of the options may differ from those before.
    pub fn resize(&mut self, options: RunOptions) -> Result<(), Diagnostics> {
        self.replace(&self.staged.pipelines.clone(), &self.staged.plan.clone(), options)
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    pub fn options(&self) -> RunOptions {
        self.staged.options
    }

    /// What the adapter could not do as the plan asks.
    pub fn warnings(&self) -> &Diagnostics {
        &self.staged.warnings
    }

    /// Another's texture takes the place of a resource, until `None` is given.
    pub fn lend(&mut self, resource: ResourceId, lent: Lent) -> Result<(), Diagnostic> {
        self.gpu.attempt("a copy of a texture", || self.staged.store.lend(&self.gpu, resource, lent))?;
        self.forget_bind_groups();
        Ok(())
    }

    /// It costs nothing while the screen stays the same texture.
    pub fn borrow_screen(&mut self, resource: ResourceId, screen: &Screen) -> Result<(), Diagnostic> {
        if self.staged.store.lacks_loan_of(resource, &screen.texture) {
            self.lend(resource, Some((&screen.texture, Lender::Scene)))?;
        }
        self.staged.store.note_generation_of_loan(resource, screen.generation);
        Ok(())
    }

    fn forget_bind_groups(&mut self) {
        for pass in &mut self.staged.passes {
            pass.forget_bind_groups();
        }
    }

    /// The resources whose last pixels the adapter cannot hold, each with their size.
    pub fn oversized(&self) -> impl Iterator<Item = (ResourceId, [u32; 2])> {
        self.staged.store.oversized()
    }

    pub fn submit(&mut self, commands: Commands) -> Result<(), Diagnostic> {
        match self.in_flight.replace(commands.submit()?) {
            Some(earlier) => self.gpu.wait(&earlier),
            None => Ok(()),
        }
    }

    /// The times of the last frame that was timed, once the GPU is through with it.
    pub fn take_times(&mut self) -> Option<Result<Vec<Interval>, Untimed>> {
        match &mut self.timer {
            Some(timer) => timer.take(),
            None => Some(Err(Untimed::Unable)),
        }
    }

    pub fn target_bytes(&self) -> u64 {
        self.staged.store.targets.iter().map(|target| target.shapes.bytes()).sum()
    }

    pub fn screen(&self) -> &wgpu::Texture {
        &self.staged.store.targets[TargetId::SCREEN].image(0).texture
    }

    pub fn screen_to_lend(&self) -> Screen {
        Screen {
            texture: self.screen().clone(),
            generation: self.staged.changes.generation(TargetId::SCREEN),
        }
    }

    /// In the last drawing it was due, but nothing that it reads had changed.
    pub fn was_unchanged(&self, node: NodeId) -> bool {
        self.staged.changes.is_up_to_date(node)
    }

    /// Replaces the screen by the result of an accumulator.
    pub fn restore_screen(&mut self, accumulator: &mut Accumulator) -> Result<(), Diagnostic> {
        self.staged.changes.forget();
        let mut commands = Commands::new(&self.gpu, "restore the screen");
        accumulator.copy_result_to_screen(&mut commands);
        commands.submit().map(drop)
    }

    /// It serves until the screen gets another size.
    pub fn accumulator(&self, averaging: Averaging) -> Result<Accumulator, Diagnostic> {
        Accumulator::new(&self.gpu, self.staged.store.targets[TargetId::SCREEN].image(0), averaging)
    }

    /// The latest contents of a colour attachment, and a view of each of its layers.
    pub fn attachment(&self, target: TargetId, attachment: usize) -> (&wgpu::Texture, &[wgpu::TextureView]) {
        let image = self.staged.store.targets[target].image(attachment);
        (&image.texture, &image.layers)
    }

    /// Gives the texture of a target what has been written to it as an image.
    pub fn update_texture(&mut self, target: TargetId, commands: &mut Commands) {
        self.staged.store.targets[target].update_textures(commands);
    }

    /// Those of a target that has no texture.
    pub fn words(&self, target: TargetId) -> &wgpu::Buffer {
        self.staged.store.targets[target].words(0)
    }

    /// Stretches the screen over a window's surface, and makes it opaque.
    pub fn present(&mut self, surface: &wgpu::TextureView, commands: &mut Commands) {
        self.prepare_presenter(Filling::Present, surface.texture().format()).draw(commands, surface, 0);
    }

    /// Copies the screen to a host's texture, with its alpha.
    pub fn hand_out(&mut self, texture: &wgpu::Texture, commands: &mut Commands) -> Result<(), Diagnostic> {
        let format = texture.format();
        let filling = if format.is_srgb() { Filling::FlipIntoSrgb } else { Filling::Flip };
        let first_level = wgpu::TextureViewDescriptor { mip_level_count: Some(1), ..Default::default() };
        let view = self.gpu.attempt("a view of the texture", || texture.create_view(&first_level))?;
        let presenter = self
            .gpu
            .clone()
            .attempt("a copy of the screen", || self.prepare_presenter(filling, format).clone());
        // One that failed must not be used again.
        self.staged.presenter.take_if(|_| presenter.is_err());
        presenter?.draw(commands, &view, 0);
        Ok(())
    }

    fn prepare_presenter(&mut self, filling: Filling, format: wgpu::TextureFormat) -> &Blit {
        let screen = self.staged.store.targets[TargetId::SCREEN].image(0).view(false);
        self.staged.presenter.take_if(|presenter| !presenter.is_for(filling, format));
        self.staged.presenter.get_or_insert_with(|| self.gpu.blitter.prepare(filling, screen, format))
    }
}
