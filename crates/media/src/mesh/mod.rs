//! A model as a renderer draws it: unindexed vertices in world space, with materials, a camera and animation.
//!
//! `keyframes` interpolates animated values, `rig` turns them into the matrices of nodes, and `geometry` moves
//! vertices by those matrices. `animation_data` hands all that to a player that does it elsewhere.

mod animation_data;
mod camera;
pub(crate) mod geometry;
pub(crate) mod keyframes;
mod material;
pub(crate) mod rig;
pub(crate) mod tangent;

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use serde::Serialize;

use crate::Error;
use crate::texels::Texels;
use geometry::Placement;
use rig::Rig;

pub use animation_data::{AnimationData, PartData};
pub(crate) use camera::CameraNode;
pub use camera::{Camera, Projection};
pub use material::{AlphaMode, Map, Material, Wrap};

/// The normal of a line or a point that has none in the file.
pub(crate) const TOWARDS_THE_EYE: [f32; 3] = [0.0, 0.0, 1.0];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Primitive {
    Triangles,
    Lines,
    Points,
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    /// v = 0 is the bottom of a picture.
    pub texcoord: [f32; 2],
    pub colour: [f32; 4],
    /// A unit vector at right angles to the normal, and a sign. `cross(normal, tangent.xyz) * tangent.w` is the
    /// bitangent, which points along a normal map's green.
    pub tangent: [f32; 4],
    pub texcoord1: [f32; 2],
}

impl Vertex {
    /// Each field's attribute name in shaders, and its number of floats.
    pub const ATTRIBUTES: &[(&str, u8)] =
        &[("position", 3), ("normal", 3), ("texcoord", 2), ("color", 4), ("tangent", 4), ("texcoord1", 2)];
}

pub struct Mesh {
    /// The parts differ in their primitive, their material or whether they move. Blended parts come last. Never empty.
    pub parts: Vec<MeshPart>,
    /// The minimum and maximum corners of the bounding box. An animated model's box covers poses that are sampled over
    /// the whole animation.
    pub bounds: [[f32; 3]; 2],
    /// The materials in use. Never empty.
    pub materials: Vec<Material>,
    /// The pictures in use, as RGBA bytes with no colour conversion, and with the bottom row at v = 0.
    pub images: Vec<Arc<Texels>>,
    /// What the file has that is not read, or that cannot be shown.
    pub warnings: Vec<Error>,
    pub(crate) rig: Rig,
    pub(crate) camera: Option<CameraNode>,
}

impl Mesh {
    /// A still model with one plain material.
    pub fn new(parts: Vec<MeshPart>) -> Self {
        let positions = parts.iter().flat_map(|part| &part.vertices).map(|vertex| vertex.position);
        Self {
            bounds: bounds_of(positions),
            parts,
            materials: vec![Material::default()],
            images: Vec::new(),
            warnings: Vec::new(),
            rig: Rig::default(),
            camera: None,
        }
    }

    /// Whether any part or the camera moves.
    pub fn is_animated(&self) -> bool {
        self.parts.iter().any(|part| part.is_animated) || self.is_camera_animated()
    }

    pub fn is_camera_animated(&self) -> bool {
        self.camera.is_some_and(|camera| self.rig.moves(camera.node))
    }

    /// The seconds after which the animation repeats. 0 if no animation plays.
    pub fn duration(&self) -> f64 {
        self.rig.duration
    }

    /// A part's vertices at a time. They match [`MeshPart::vertices`] in number and order, except that a triangle's
    /// last two vertices change places when the animation mirrors the triangle.
    pub fn posed(&self, part: usize, seconds: f64) -> Vec<Vertex> {
        let part = &self.parts[part];
        if !part.is_animated {
            return part.vertices.clone();
        }
        geometry::draw_list(&part.placements, &mut self.rig.pose(self.rig.time_within(seconds)))
    }

    /// The chosen camera at a time.
    pub fn camera(&self, seconds: f64) -> Option<Camera> {
        let camera = self.camera?;
        let to_world = self.rig.pose(self.rig.time_within(seconds)).world_matrix(camera.node);
        Some(Camera::new(to_world, camera.projection))
    }
}

/// The minimum and maximum corners of the box around some points.
fn bounds_of(mut positions: impl Iterator<Item = [f32; 3]>) -> [[f32; 3]; 2] {
    let first = positions.next().unwrap_or_default();
    let [mut low, mut high] = [first; 2];
    for position in positions {
        for axis in 0..3 {
            low[axis] = low[axis].min(position[axis]);
            high[axis] = high[axis].max(position[axis]);
        }
    }
    [low, high]
}

/// A list of primitives of one kind. Each has its last vertex first, since wgpu takes flat varyings from the first
/// vertex.
pub struct MeshPart {
    pub primitive: Primitive,
    /// The pose at time 0.
    pub vertices: Vec<Vertex>,
    /// An index into [`Mesh::materials`].
    pub material: usize,
    pub is_animated: bool,
    /// What an animated part is posed from. Empty for a still part.
    pub(crate) placements: Vec<Placement>,
}

impl MeshPart {
    /// A still part with the first material.
    pub fn new(primitive: Primitive, vertices: Vec<Vertex>) -> Self {
        Self { primitive, vertices, material: 0, is_animated: false, placements: Vec::new() }
    }
}
