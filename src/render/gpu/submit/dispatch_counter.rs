//! Counts the compute passes of a submission that ran to their end, where passes are marked.

use wgpu::BufferUsages;

use crate::render::gpu::Gpu;

const COUNTER_BYTES: u64 = 8;
const SHADER: &str = "
    @group(0) @binding(0) var<storage, read_write> ended: u32;
    @compute @workgroup_size(1) fn count() { ended += 1; }
";

/// The pipeline that adds 1 to the counter. Each device creates it once.
pub fn pipeline(device: &wgpu::Device) -> wgpu::ComputePipeline {
    let label = Some("dispatch counter");
    let source = wgpu::ShaderSource::Wgsl(SHADER.into());
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    })
}

pub struct DispatchCounter {
    pipeline: wgpu::ComputePipeline,
    counter: wgpu::Buffer,
    bind_group: wgpu::BindGroup,
}

impl DispatchCounter {
    pub fn new(gpu: &Gpu) -> Self {
        let pipeline = gpu.dispatch_counter_pipeline().clone();
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let counter = gpu.buffer("dispatch counter", COUNTER_BYTES, usage);
        let bind_group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("dispatch counter"),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: counter.as_entire_binding() }],
        });
        Self { pipeline, counter, bind_group }
    }

    /// Adds 1 to the counter. This must be the last command of the pass.
    pub fn count(&self, pass: &mut wgpu::ComputePass) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bind_group, &[]);
        pass.dispatch_workgroups(1, 1, 1);
    }

    /// Copies the count into `to`, and resets the counter to zero.
    pub fn copy_and_reset(&self, encoder: &mut wgpu::CommandEncoder, to: &wgpu::Buffer, offset: u64) {
        encoder.copy_buffer_to_buffer(&self.counter, 0, to, offset, COUNTER_BYTES);
        encoder.clear_buffer(&self.counter, 0, None);
    }
}
