//! The device's copy of what a target starts from, in the layout of the target's first attachment.

use std::sync::Arc;

use wgpu::util::DeviceExt;

use super::image::{GpuImage, TextureShape};
use super::storage_buffer::RowLayout;
use crate::build::plan::FirstContents;
use crate::render::gpu::{Commands, Gpu};

/// Clones share the buffer.
#[derive(Clone)]
pub struct FirstBytes {
    pub contents: Arc<FirstContents>,
    buffer: wgpu::Buffer,
    rows: RowLayout,
}

impl FirstBytes {
    pub fn new(gpu: &Gpu, contents: &Arc<FirstContents>, shape: &TextureShape, components: u8) -> Self {
        let rows = RowLayout::of(shape);
        let holds_integers = shape.format.sample_type(None, None) == Some(wgpu::TextureSampleType::Uint);
        let texels =
            contents.texel_bytes(components, shape.format.components(), shape.precision(), holds_integers);
        let bytes = rows.padded(&texels);
        let buffer = gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some("first contents"),
            contents: &bytes,
            usage: wgpu::BufferUsages::COPY_SRC,
        });
        Self { contents: contents.clone(), buffer, rows }
    }

    pub fn copy_to_storage(&self, storage: &wgpu::Buffer, commands: &mut Commands) {
        commands
            .copy(|encoder| encoder.copy_buffer_to_buffer(&self.buffer, 0, storage, 0, self.buffer.size()));
    }

    pub fn copy_to_texture(&self, image: &GpuImage, commands: &mut Commands) {
        let texture = &image.texture;
        commands.await_draws();
        commands.copy(|encoder| {
            encoder.copy_buffer_to_texture(
                self.rows.in_buffer(&self.buffer),
                texture.as_image_copy(),
                texture.size(),
            )
        });
    }
}
