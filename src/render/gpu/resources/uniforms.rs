//! The one buffer that holds the uniforms of all nodes. The buffer is written once a frame, and iteration
//! counters are updated before each iteration.

use grimoire_glsl::interface::ScalarType;
use wgpu::util::{BufferInitDescriptor, DeviceExt, StagingBelt};
use wgpu::{BufferSize, BufferUsages};

use crate::build::plan::{PassNode, Plan};
use crate::render::gpu::{Commands, Gpu};

const NUMBER_BYTES: u64 = 4;

pub struct UniformBuffer {
    pub buffer: wgpu::Buffer,
    belt: StagingBelt,
    /// Each iteration number, as an integer and then as a float, since a shader may declare its counter as
    /// either.
    iteration_numbers: Option<wgpu::Buffer>,
}

fn iteration_numbers(gpu: &Gpu, plan: &Plan) -> Option<wgpu::Buffer> {
    let counting = plan.nodes.iter().filter(|node| node.stages.iter().any(|stage| stage.counter.is_some()));
    let iterations = counting.map(|node| node.iterations).max()?;
    let numbers: Vec<_> =
        (0..iterations).map(|iteration| [iteration, (iteration as f32).to_bits()]).collect();
    Some(gpu.device.create_buffer_init(&BufferInitDescriptor {
        label: Some("iteration numbers"),
        contents: bytemuck::cast_slice(&numbers),
        usage: BufferUsages::COPY_SRC,
    }))
}

impl UniformBuffer {
    pub fn new(gpu: &Gpu, plan: &Plan) -> Self {
        Self {
            buffer: gpu.buffer(
                "uniforms",
                plan.uniform_bytes as u64,
                BufferUsages::UNIFORM | BufferUsages::COPY_DST,
            ),
            belt: StagingBelt::new(gpu.device.clone(), 0),
            iteration_numbers: iteration_numbers(gpu, plan),
        }
    }

    /// Sets a node's iteration counters for the iteration that is about to run.
    pub fn count(&self, node: &PassNode, iteration: u32, commands: &mut Commands) {
        let Some(numbers) = &self.iteration_numbers else { return };
        for stage in &node.stages {
            let Some(counter) = &stage.counter else { continue };
            let is_float = counter.ty.line().scalar == ScalarType::Float;
            let from = NUMBER_BYTES * u64::from(2 * iteration + u32::from(is_float));
            for layer in 0..node.layers {
                let to = stage.block_offset_bytes(layer) as u64 + u64::from(counter.offset_bytes);
                commands.encoder.copy_buffer_to_buffer(numbers, from, &self.buffer, to, NUMBER_BYTES);
            }
        }
    }

    pub fn write(&mut self, bytes: &[u8], encoder: &mut wgpu::CommandEncoder) {
        let Some(size) = BufferSize::new(bytes.len() as u64) else { return };
        let slice = self.belt.allocate(size, BufferSize::MIN);
        // Mapping fails on a lost device, which the submission reports.
        if let Ok(mut mapped) = slice.get_mapped_range_mut() {
            mapped.copy_from_slice(bytes);
        }
        encoder.copy_buffer_to_buffer(slice.buffer(), slice.offset(), &self.buffer, 0, size.get());
        self.belt.finish_and_recall_on_submit(encoder);
    }
}
