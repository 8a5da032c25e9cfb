//! The one buffer that holds the uniforms of all steps. It is written once a frame.

use wgpu::util::StagingBelt;
use wgpu::{BufferSize, BufferUsages};

use super::Gpu;

pub struct UniformBuffer {
    pub buffer: wgpu::Buffer,
    belt: StagingBelt,
}

impl UniformBuffer {
    pub fn new(gpu: &Gpu, size_bytes: usize) -> Self {
        Self {
            buffer: gpu.buffer("uniforms", size_bytes as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST),
            belt: StagingBelt::new(gpu.device.clone(), 0),
        }
    }

    pub fn write(&mut self, bytes: &[u8], encoder: &mut wgpu::CommandEncoder) {
        let Some(size) = BufferSize::new(bytes.len() as u64) else { return };
        let slice = self.belt.allocate(size, BufferSize::MIN);
        // It cannot be mapped on a lost device, which the submission reports.
        if let Ok(mut mapped) = slice.get_mapped_range_mut() {
            mapped.copy_from_slice(bytes);
        }
        encoder.copy_buffer_to_buffer(slice.buffer(), slice.offset(), &self.buffer, 0, size.get());
        self.belt.finish_and_recall_on_submit(encoder);
    }
}
