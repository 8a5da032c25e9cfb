//! A model's vertices, as a vertex buffer holds them.

use bytemuck::{Pod, Zeroable};
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Primitive {
    Triangles,
    Lines,
    Points,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub texcoord: [f32; 2],
    pub colour: [f32; 4],
}

impl Vertex {
    /// Each field's attribute name in shaders, and its number of floats.
    pub const ATTRIBUTES: &[(&str, u8)] = &[("position", 3), ("normal", 3), ("texcoord", 2), ("color", 4)];
}

pub struct Mesh {
    /// At most one part for each kind of primitive, and at least one part in all.
    pub parts: Vec<MeshPart>,
    /// The minimum and maximum corners of the bounding box.
    pub bounds: [[f32; 3]; 2],
}

impl Mesh {
    pub fn new(parts: Vec<MeshPart>) -> Self {
        let positions = parts.iter().flat_map(|part| &part.vertices).map(|vertex| vertex.position);
        let extreme = |pick: fn(f32, f32) -> f32| {
            let each_axis =
                |so_far: [f32; 3], next: [f32; 3]| [0, 1, 2].map(|axis| pick(so_far[axis], next[axis]));
            positions.clone().reduce(each_axis).unwrap_or_default()
        };
        Self { bounds: [extreme(f32::min), extreme(f32::max)], parts }
    }
}

/// A list of primitives of one kind. Each has its last vertex first, since wgpu takes flat varyings from the first
/// vertex.
pub struct MeshPart {
    pub primitive: Primitive,
    pub vertices: Vec<Vertex>,
}
