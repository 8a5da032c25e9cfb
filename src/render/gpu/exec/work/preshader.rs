//! Runs a draw's preshader, and copies its results into the draw's uniform block.

use grimoire_diagnostics::Diagnostic;
use grimoire_glsl::low_level::Preshader;
use wgpu::{BindGroupEntry, BindingResource, BufferBinding, BufferSize, BufferUsages};

use super::dispatch::{DispatchKey, DispatchPipeline};
use crate::build::plan::PassNode;
use crate::render::gpu::device::failure::SubmittedPass;
use crate::render::gpu::{Commands, Gpu};

#[derive(Clone)]
pub struct PreshaderPipeline {
    layout: wgpu::BindGroupLayout,
    pipeline: DispatchPipeline,
}

/// A preshader that is bound to one node's uniform block.
pub struct BoundPreshader {
    pipeline: DispatchPipeline,
    bind_group: wgpu::BindGroup,
    results: wgpu::Buffer,
    uniforms: wgpu::Buffer,
    /// Where the results go in `uniforms`.
    offset: u64,
}

impl PreshaderPipeline {
    pub fn new(gpu: &Gpu, preshader: &Preshader, label: Option<&str>) -> Result<Self, Diagnostic> {
        let (layout, pipeline_layout) = super::layouts(gpu, preshader.linked.stages(), label);
        let pipeline = DispatchKey::new(&preshader.linked).build(gpu, &pipeline_layout, label)?;
        Ok(Self { layout, pipeline })
    }

    /// `uniforms` is the plan's uniform buffer.
    pub fn bind(
        &self,
        gpu: &Gpu,
        node: &PassNode,
        preshader: &Preshader,
        uniforms: &wgpu::Buffer,
    ) -> BoundPreshader {
        let results = gpu.buffer(
            "hoisted",
            preshader.results.len() as u64,
            BufferUsages::STORAGE | BufferUsages::COPY_SRC,
        );
        let offset = node.stages[1].block_offset_bytes(0) as u64;
        let block =
            preshader.linked.stages[0].interface.constant_buffer().expect("a preshader reads uniforms");
        let block =
            BufferBinding { buffer: uniforms, offset, size: BufferSize::new(block.size_bytes.into()) };
        let bind_group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(&node.label),
            layout: &self.layout,
            entries: &[
                BindGroupEntry { binding: 0, resource: BindingResource::Buffer(block) },
                BindGroupEntry { binding: 1, resource: results.as_entire_binding() },
            ],
        });
        let offset = offset + u64::from(preshader.results.start);
        BoundPreshader {
            pipeline: self.pipeline.clone(),
            bind_group,
            results,
            uniforms: uniforms.clone(),
            offset,
        }
    }
}

impl BoundPreshader {
    pub fn run(&self, submitted: &SubmittedPass, commands: &mut Commands) {
        self.pipeline.dispatch(&self.bind_group, [1; 3], submitted, commands);
        commands.encoder.copy_buffer_to_buffer(
            &self.results,
            0,
            &self.uniforms,
            self.offset,
            self.results.size(),
        );
    }
}
