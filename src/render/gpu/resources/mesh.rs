//! A model's vertices on the device.

use grimoire_glsl::interface::Topology;
use grimoire_media::mesh::{MeshPart, Vertex};
use wgpu::util::DeviceExt;

use crate::render::gpu::Gpu;
use crate::scene::topology_of;

pub const CORNERS_OF_A_POINT: usize = 4;

#[derive(Clone)]
pub struct VertexBuffer {
    pub topology: Topology,
    pub buffer: wgpu::Buffer,
}

pub fn bytes_of(part: &MeshPart) -> usize {
    let copies = if topology_of(part.primitive) == Topology::Points { CORNERS_OF_A_POINT } else { 1 };
    copies * size_of_val(&*part.vertices)
}

impl VertexBuffer {
    pub fn new(gpu: &Gpu, label: &str, part: &MeshPart) -> Self {
        let provoking_shift = gpu.provoking_shift();
        let rearranged: Vec<Vertex>;
        let vertices = match topology_of(part.primitive) {
            Topology::Points => {
                rearranged = part.vertices.iter().flat_map(|vertex| [*vertex; CORNERS_OF_A_POINT]).collect();
                &rearranged
            }
            _ if provoking_shift == 0 => &part.vertices,
            topology => {
                rearranged =
                    rotated(&part.vertices, if topology == Topology::Lines { 2 } else { 3 }, provoking_shift);
                &rearranged
            }
        };
        let buffer = gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some(label),
            contents: bytemuck::cast_slice(vertices),
            usage: wgpu::BufferUsages::VERTEX,
        });
        Self { topology: topology_of(part.primitive), buffer }
    }
}

fn rotated(vertices: &[Vertex], corners: usize, shift: usize) -> Vec<Vertex> {
    let mut rotated = vertices.to_vec();
    for primitive in rotated.chunks_exact_mut(corners) {
        primitive.rotate_left(shift);
    }
    rotated
}
