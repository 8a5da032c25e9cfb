//! Brings the screen's pixels back from the GPU.

use super::Gpu;
use crate::source::Diagnostic;

/// An upright, opaque picture, with no colour conversion applied.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Picture {
    /// Width and height in pixels.
    pub size: [u32; 2],
    /// Red, green and blue for each pixel, from the top row down.
    pub rgb: Vec<u8>,
}

pub fn read(gpu: &Gpu, screen: &wgpu::Texture) -> Result<Picture, Diagnostic> {
    let (width, height) = (screen.width(), screen.height());
    let bytes_per_row_padded = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let buffer = gpu.attempt(|| {
        let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("readback"),
            size: u64::from(bytes_per_row_padded) * u64::from(height),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(bytes_per_row_padded),
            rows_per_image: None,
        };
        let mut encoder = gpu.encoder("readback");
        encoder.copy_texture_to_buffer(
            screen.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            screen.size(),
        );
        gpu.queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., |_| {});
        buffer
    })?;
    gpu.wait(None)?;
    let mapped = buffer
        .get_mapped_range(..)
        .map_err(|_| Diagnostic::error("the frame could not be read back from the adapter"))?;
    let mut rgb = vec![0; 3 * width as usize * height as usize];
    for (to, from) in
        rgb.chunks_exact_mut(3 * width as usize).rev().zip(mapped.chunks_exact(bytes_per_row_padded as usize))
    {
        for (to, [red, green, blue, _]) in to.as_chunks_mut().0.iter_mut().zip(from.as_chunks().0) {
            *to = [*red, *green, *blue];
        }
    }
    Ok(Picture { size: [width, height], rgb })
}
