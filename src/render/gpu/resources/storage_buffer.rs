//! The storage buffer behind a storage block or a storage image. An image's texels lie in it row after row.

use wgpu::BufferUsages;

use super::image::{GpuImage, TextureShape};
use crate::render::gpu::{Commands, Gpu};

#[derive(Clone, Copy, PartialEq)]
pub struct RowLayout {
    bytes_per_row: u64,
    count: u64,
}

impl RowLayout {
    pub fn of(shape: &TextureShape) -> Self {
        let texel_bytes = shape.format.block_copy_size(None).unwrap_or(4);
        Self::new([shape.size[0], shape.size[1]], texel_bytes)
    }

    pub fn new([width, height]: [u32; 2], texel_bytes: u32) -> Self {
        Self { bytes_per_row: u64::from(width) * u64::from(texel_bytes), count: height.into() }
    }

    /// Generated shaders assume the same padding.
    pub fn bytes_per_row_padded(self) -> u64 {
        self.bytes_per_row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT.into())
    }

    /// Tightly packed rows, with the padding between them.
    pub fn padded(self, texels: &[u8]) -> Vec<u8> {
        let padding = vec![0; (self.bytes_per_row_padded() - self.bytes_per_row) as usize];
        Vec::from_iter(texels.chunks(self.bytes_per_row as usize)).join(&padding[..])
    }

    pub fn in_buffer(self, buffer: &wgpu::Buffer) -> wgpu::TexelCopyBufferInfo<'_> {
        let bytes_per_row = Some(self.bytes_per_row_padded() as u32);
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: None };
        wgpu::TexelCopyBufferInfo { buffer, layout }
    }

    /// The last row has no padding, so that a storage block is exactly as long as the scene says.
    pub fn bytes(self) -> u64 {
        self.bytes_per_row_padded() * (self.count - 1) + self.bytes_per_row
    }
}

/// Where the latest texels are, for a buffer that is used both as a texture and as a storage image. They are
/// copied across only when needed.
#[derive(Clone, Copy, PartialEq)]
pub enum Latest {
    Both,
    Texture,
    StorageBuffer,
}

/// Clones share the buffer.
#[derive(Clone)]
pub struct StorageBuffer {
    pub buffer: wgpu::Buffer,
    rows: RowLayout,
    pub latest: Latest,
}

impl StorageBuffer {
    pub fn new(gpu: &Gpu, label: &str, rows: RowLayout) -> Self {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        Self { buffer: gpu.buffer(label, rows.bytes(), usage), rows, latest: Latest::StorageBuffer }
    }

    pub fn clear(&mut self, commands: &mut Commands) {
        commands.copy(|encoder| encoder.clear_buffer(&self.buffer, 0, None));
        self.latest = Latest::StorageBuffer;
    }

    /// Copies as much of each row as fits.
    pub fn copy_from(&mut self, other: &Self, commands: &mut Commands) {
        let [from_step, to_step] = [other.rows, self.rows].map(RowLayout::bytes_per_row_padded);
        let (bytes, count) = if other.rows == self.rows {
            (self.rows.bytes(), 1)
        } else {
            (self.rows.bytes_per_row.min(other.rows.bytes_per_row), self.rows.count.min(other.rows.count))
        };
        commands.copy(|encoder| {
            for row in 0..count {
                encoder.copy_buffer_to_buffer(
                    &other.buffer,
                    row * from_step,
                    &self.buffer,
                    row * to_step,
                    bytes,
                );
            }
        });
    }

    pub fn update_texture(&mut self, image: &mut GpuImage, commands: &mut Commands) {
        if self.latest == Latest::StorageBuffer {
            let texture = &image.texture;
            commands.copy(|encoder| {
                encoder.copy_buffer_to_texture(
                    self.rows.in_buffer(&self.buffer),
                    texture.as_image_copy(),
                    texture.size(),
                )
            });
            image.mipmaps_are_stale = true;
            self.latest = Latest::Both;
        }
    }

    pub fn update_from(&mut self, image: &GpuImage, commands: &mut Commands) {
        if self.latest == Latest::Texture {
            commands.await_draws();
            let texture = &image.texture;
            commands.copy(|encoder| {
                encoder.copy_texture_to_buffer(
                    texture.as_image_copy(),
                    self.rows.in_buffer(&self.buffer),
                    texture.size(),
                )
            });
            self.latest = Latest::Both;
        }
    }
}
