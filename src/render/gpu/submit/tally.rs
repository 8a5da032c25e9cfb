//! Counts the compute passes of a submission that have run to their end, where passes are marked.

use wgpu::BufferUsages;

use crate::render::gpu::Gpu;

const COUNTER_BYTES: u64 = 8;
const SHADER: &str = "
    @group(0) @binding(0) var<storage, read_write> ended: u32;
    @compute @workgroup_size(1) fn count() { ended += 1; }
";

/// It is made once for each device.
pub fn pipeline(device: &wgpu::Device) -> wgpu::ComputePipeline {
    let label = Some("tally");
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

pub struct Tally {
    pipeline: wgpu::ComputePipeline,
    counter: wgpu::Buffer,
    bind_group: wgpu::BindGroup,
}

impl Tally {
    pub fn new(gpu: &Gpu) -> Self {
        let pipeline = gpu.tally_pipeline().clone();
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let counter = gpu.buffer("tally", COUNTER_BYTES, usage);
        let bind_group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("tally"),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: counter.as_entire_binding() }],
        });
        Self { pipeline, counter, bind_group }
    }

    /// It is the last command of a pass.
    pub fn count(&self, pass: &mut wgpu::ComputePass) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bind_group, &[]);
        pass.dispatch_workgroups(1, 1, 1);
    }

    /// Copies the count out, and starts again from zero.
    pub fn hand_in(&self, encoder: &mut wgpu::CommandEncoder, to: &wgpu::Buffer, offset: u64) {
        encoder.copy_buffer_to_buffer(&self.counter, 0, to, offset, COUNTER_BYTES);
        encoder.clear_buffer(&self.counter, 0, None);
    }
}
