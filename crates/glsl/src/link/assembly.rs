//! Emulates OpenGL's topologies with the topologies that every back end has.
//!
//! wgpu has no fans, line loops or point sizes, and takes flat varyings from a primitive's first vertex instead of its last.
//! The vertex stage compensates by mapping each drawn vertex to one of the user's vertices.

use crate::interface::Topology;

/// The topology that the pipeline really draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DrawPrimitive {
    /// A list of separate lines.
    Lines,
    /// A strip of lines.
    LineStrip,
    /// A list of separate triangles.
    Triangles,
    /// A strip of triangles.
    TriangleStrip,
    /// Four vertices make two triangles, which needs an index buffer. Points are drawn this way.
    Quads,
}

/// How to draw one of OpenGL's topologies with wgpu.
#[derive(Clone, Copy, Debug)]
pub struct Assembly {
    topology: Topology,
    /// The topology to give the pipeline.
    pub primitive: DrawPrimitive,
    /// The library function that maps a drawn vertex to the user's vertex. `None` if the mapping is the identity.
    pub(super) order: Option<&'static str>,
    /// Whether it matters which vertex of each primitive is drawn first.
    pub(super) has_leading_vertex: bool,
}

impl Assembly {
    pub(super) fn new(topology: Topology, last_vertex_first: bool) -> Self {
        let (primitive, order) = match (topology, last_vertex_first) {
            (Topology::Points, _) => (DrawPrimitive::Quads, Some("order_points")),
            (Topology::Lines, false) => (DrawPrimitive::Lines, None),
            (Topology::Lines, true) => (DrawPrimitive::Lines, Some("order_lines")),
            (Topology::LineStrip, false) => (DrawPrimitive::LineStrip, None),
            (Topology::LineLoop, false) => (DrawPrimitive::LineStrip, Some("order_closed_strip")),
            (Topology::LineStrip | Topology::LineLoop, true) => {
                (DrawPrimitive::Lines, Some("order_line_strip"))
            }
            (Topology::Triangles, false) => (DrawPrimitive::Triangles, None),
            (Topology::Triangles, true) => (DrawPrimitive::Triangles, Some("order_triangles")),
            (Topology::TriangleStrip, false) => (DrawPrimitive::TriangleStrip, None),
            (Topology::TriangleStrip, true) => (DrawPrimitive::Triangles, Some("order_triangle_strip")),
            (Topology::TriangleFan, _) => (DrawPrimitive::Triangles, Some("order_triangle_fan")),
        };
        Self {
            topology,
            primitive,
            order,
            has_leading_vertex: last_vertex_first && topology != Topology::Points,
        }
    }

    /// How many drawn vertices make one of the user's primitives, when they are drawn as a list.
    pub(super) fn vertices_per_primitive(self) -> u32 {
        match self.primitive {
            DrawPrimitive::Lines | DrawPrimitive::LineStrip => 2,
            DrawPrimitive::Triangles | DrawPrimitive::TriangleStrip => 3,
            DrawPrimitive::Quads => 4,
        }
    }

    /// How many vertices to draw in place of the user's `count` vertices.
    pub fn drawn_vertices(self, count: u32) -> u32 {
        let primitives = match self.topology {
            Topology::Points => count,
            Topology::Lines => count / 2,
            Topology::LineStrip => count.saturating_sub(1),
            Topology::LineLoop => {
                if count < 2 {
                    0
                } else {
                    count
                }
            }
            Topology::Triangles => count / 3,
            Topology::TriangleStrip | Topology::TriangleFan => count.saturating_sub(2),
        };
        match self.primitive {
            DrawPrimitive::Lines | DrawPrimitive::Triangles | DrawPrimitive::Quads => {
                primitives * self.vertices_per_primitive()
            }
            _ if primitives == 0 => 0,
            DrawPrimitive::LineStrip | DrawPrimitive::TriangleStrip => {
                primitives + self.vertices_per_primitive() - 1
            }
        }
    }
}
