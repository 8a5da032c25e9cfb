//! An index buffer that makes two triangles of every four vertices, so that a point's vertex stage runs four
//! times and not six.

use wgpu::util::DeviceExt;

use crate::render::gpu::Gpu;

/// The most quads in one draw call. More are split into several calls.
const MAX_QUADS: u32 = 1 << 20;

#[derive(Clone)]
pub struct Quads {
    indices: wgpu::Buffer,
    count: u32,
}

impl Quads {
    /// `None` if there is no quad to draw. Reuses `earlier` if it has the same length.
    pub fn for_vertices(gpu: &Gpu, vertices: u32, earlier: Option<&Self>) -> Option<Self> {
        let count = (vertices / 4).min(MAX_QUADS);
        if count == 0 {
            return None;
        }
        earlier.filter(|earlier| earlier.count == count).cloned().or_else(|| {
            let indices: Vec<u32> =
                (0..count).flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|corner| 4 * quad + corner)).collect();
            let contents = bytemuck::cast_slice(&indices);
            let usage = wgpu::BufferUsages::INDEX;
            let indices = gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some("quads"),
                contents,
                usage,
            });
            Some(Self { indices, count })
        })
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, vertices: u32, instances: u32) {
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        let quads = vertices / 4;
        if quads <= self.count {
            return pass.draw_indexed(0..6 * quads, 0, 0..instances);
        }
        // Finish each instance before the next, since blending depends on the order.
        for instance in 0..instances {
            for first in (0..quads).step_by(self.count as usize) {
                pass.draw_indexed(
                    0..6 * (quads - first).min(self.count),
                    4 * first as i32,
                    instance..instance + 1,
                );
            }
        }
    }
}
