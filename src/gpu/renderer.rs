//! Draws a scene's frames.

use std::collections::HashMap;

use super::blit::Filling;
use super::pipeline::{Pipeline, Recipe};
use super::store::Store;
use super::uniforms::Uniforms;
use super::{Gpu, Picture, layout, readback};
use crate::glsl::on_large_stack;
use crate::input::Frame;
use crate::load::Scene;
use crate::plan::{Origin, Read, SCREEN, Step};
use crate::scene::Filter;
use crate::source::{Diagnostic, Diagnostics, Report};

/// A frame with long loops of passes goes to the GPU in parts, to bound the memory that its commands take.
const MAX_DRAWS_PER_SUBMISSION: u32 = 2048;

/// How a scene is drawn.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RenderOptions {
    /// The width and height of the screen. The default is 768x432.
    pub size: [u32; 2],
    /// A scene whose targets add up to more is refused. The default is 8 GiB.
    pub max_memory_bytes: u64,
}

impl Default for RenderOptions {
    fn default() -> Self {
        Self { size: [768, 432], max_memory_bytes: 8 << 30 }
    }
}

/// A scene on a device, with the contents of its buffers.
pub struct Renderer {
    gpu: Gpu,
    scene: Scene,
    warnings: Report,
    store: Store,
    uniforms: Uniforms,
    passes: Vec<PassState>,
    /// The last submission. Waiting for it before the next keeps the CPU from running far ahead.
    in_flight: Option<wgpu::SubmissionIndex>,
}

struct PassState {
    pipeline: Pipeline,
    /// For each layer of the target, by which set of each texture that the pass reads is the latest.
    bind_groups: HashMap<Vec<bool>, Vec<wgpu::BindGroup>>,
}

impl Renderer {
    /// Makes a scene's textures and pipelines. Its buffers start at zero.
    ///
    /// # Errors
    ///
    /// If the scene needs more than the adapter or the options allow, or the driver refuses a shader.
    pub fn new(gpu: &Gpu, scene: &Scene, options: RenderOptions) -> Result<Self, Box<Report>> {
        let (loaded, mut diagnostics) = (&*scene.0, Diagnostics::default());
        let layout = layout::fit(gpu, loaded, options.size, options.max_memory_bytes, &mut diagnostics);
        if diagnostics.has_errors() {
            return Err(loaded.report.with(diagnostics).into());
        }
        let mut built = HashMap::new();
        let mut pass = |step: &Step| {
            let recipe = Recipe::new(step, &loaded.plan.targets[step.target], &layout.targets[step.target]);
            let pipeline = built.entry(recipe).or_insert_with_key(|recipe| {
                let refused = |error: Diagnostic| {
                    diagnostics.push(error.at(step.span).note(format!("in {}", step.label)))
                };
                gpu.attempt(|| recipe.build(gpu, &step.label)).map_err(refused).ok()
            });
            Some(PassState { pipeline: pipeline.clone()?, bind_groups: HashMap::new() })
        };
        let passes = on_large_stack(|| loaded.plan.steps.iter().filter_map(&mut pass).collect());
        let warnings = loaded.report.with(diagnostics);
        if warnings.has_errors() {
            return Err(warnings.into());
        }
        let (store, uniforms) = gpu.attempt(|| {
            let store = Store::new(gpu, loaded, &layout);
            let uniforms = Uniforms::new(gpu, loaded, &store);
            (store, uniforms)
        })?;
        Ok(Self {
            gpu: gpu.clone(),
            scene: scene.clone(),
            warnings,
            store,
            uniforms,
            passes,
            in_flight: None,
        })
    }

    /// What the adapter could not do as the scene asks, such as blending 32-bit floats.
    pub fn warnings(&self) -> &Report {
        &self.warnings
    }

    /// Runs every pass once. A scene with feedback depends on the frames that were drawn before.
    ///
    /// # Errors
    ///
    /// If the device was lost or ran out of memory.
    pub fn draw(&mut self, frame: &Frame) -> Result<(), Box<Report>> {
        let scene = self.scene.clone();
        self.uniforms.write(&self.gpu, &scene.0, &self.store, frame);
        let (mut encoder, mut draws) = (self.gpu.encoder("frame"), 0);
        for (number, step) in scene.0.plan.steps.iter().enumerate() {
            for turn in 0..step.turns {
                self.encode(number, step, turn, &mut encoder);
                draws += 1;
                if draws % MAX_DRAWS_PER_SUBMISSION == 0 {
                    self.submit(std::mem::replace(&mut encoder, self.gpu.encoder("frame")))?;
                }
            }
        }
        Ok(self.submit(encoder)?)
    }

    fn submit(&mut self, encoder: wgpu::CommandEncoder) -> Result<(), Diagnostic> {
        self.gpu.check()?;
        let earlier = self.in_flight.replace(self.gpu.queue.submit([encoder.finish()]));
        if earlier.is_some() { self.gpu.wait(earlier) } else { self.gpu.check() }
    }

    fn encode(&mut self, number: usize, step: &Step, turn: u32, encoder: &mut wgpu::CommandEncoder) {
        let Self { gpu, store, uniforms, passes, .. } = self;
        step.reads.iter().flatten().for_each(|&read| store.prepare_to_read(read, encoder));
        let is_second_set = |read: &Read| matches!(read.origin, Origin::Target { target, .. } if store.targets[target].latest == 1);
        let PassState { pipeline, bind_groups } = &mut passes[number];
        let groups = bind_groups
            .entry(step.reads.iter().flatten().map(is_second_set).collect())
            .or_insert_with(|| {
                let layers = 0..store.targets[step.target].size()[2];
                layers
                    .map(|layer| {
                        bind_group(
                            gpu,
                            step,
                            &pipeline.layout,
                            store,
                            &uniforms.buffer,
                            uniforms.offsets(number, layer),
                        )
                    })
                    .collect()
            });
        let (colour, depth) = (step.colour.clear_on(turn), step.depth.clear_on(turn));
        store.targets[step.target].hand_over(step.handover, colour.is_none(), encoder);
        for (group, layer) in groups.iter().zip(0..) {
            let mut pass = store.targets[step.target].begin(&step.label, layer, colour, depth, encoder);
            let (vertex_buffer, vertices, instances) = store.geometry(step.draw);
            pass.set_pipeline(&pipeline.raw);
            pass.set_bind_group(0, group, &[]);
            vertex_buffer.inspect(|buffer| pass.set_vertex_buffer(0, buffer.slice(..)));
            pass.draw(0..step.linked.assembly.drawn_vertices(vertices), 0..instances);
        }
    }

    /// Waits for the last frame, and returns what it drew to the screen.
    ///
    /// # Errors
    ///
    /// If the device was lost or ran out of memory.
    pub fn picture(&self) -> Result<Picture, Box<Report>> {
        Ok(readback::read(&self.gpu, &self.store.targets[SCREEN].image(0).texture)?)
    }

    /// Stretches the screen over a window's surface.
    pub(crate) fn present(&self, surface: &wgpu::Texture) {
        let screen = self.store.targets[SCREEN].image(0).view(Filter::Linear);
        let mut encoder = self.gpu.encoder("present");
        self.gpu.blitter.prepare(Filling::Present, screen, surface.format()).draw(
            &mut encoder,
            &surface.create_view(&Default::default()),
            0,
        );
        self.gpu.queue.submit([encoder.finish()]);
    }
}

fn bind_group(
    gpu: &Gpu,
    step: &Step,
    layout: &wgpu::BindGroupLayout,
    store: &Store,
    buffer: &wgpu::Buffer,
    offsets: [usize; 2],
) -> wgpu::BindGroup {
    let entry = |binding, resource| wgpu::BindGroupEntry { binding, resource };
    let constants = step.linked.stages().into_iter().zip(offsets).filter_map(|(stage, offset)| {
        let constants = stage.interface.constants.as_ref()?;
        let range = wgpu::BufferBinding {
            buffer,
            offset: offset as u64,
            size: wgpu::BufferSize::new(constants.size_bytes.into()),
        };
        Some(entry(constants.binding, wgpu::BindingResource::Buffer(range)))
    });
    let textures = step.textures().flat_map(|(texture, read)| {
        let (view, sampler) = store.binding(read, texture.dimension);
        [
            entry(texture.texture_binding, wgpu::BindingResource::TextureView(view)),
            entry(texture.sampler_binding, wgpu::BindingResource::Sampler(sampler)),
        ]
    });
    let entries: Vec<_> = constants.chain(textures).collect();
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: Some(&step.label),
        layout,
        entries: &entries,
    })
}
