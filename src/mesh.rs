//! A model's vertices, as a vertex buffer holds them.

use bytemuck::{Pod, Zeroable};

use crate::interface::Topology;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub texcoord: [f32; 2],
    pub colour: [f32; 4],
}

impl Vertex {
    /// What shaders call the fields, and how many floats each has.
    pub const ATTRIBUTES: &[(&str, u8)] = &[("position", 3), ("normal", 3), ("texcoord", 2), ("color", 4)];
}

pub struct Mesh {
    /// Triangles, lines and points, of which it has at least one kind.
    pub parts: Vec<Part>,
}

/// Each primitive has its last vertex first, since that is where wgpu takes flat varyings from.
pub struct Part {
    pub topology: Topology,
    pub vertices: Vec<Vertex>,
}
