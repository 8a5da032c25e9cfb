//! A model's animation as plain data, for a player that poses the vertices on the GPU.
//!
//! Skins and rigid instances become the same thing here: each vertex is placed by a weighted sum of matrices.

use std::collections::BTreeMap;

use glam::DMat4;
use serde::Serialize;

use super::geometry::Placement;
use super::keyframes::Keyframes;
use super::{Mesh, Primitive};

/// What must be evaluated for each frame.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AnimationData<'a> {
    duration: f64,
    plays_once: bool,
    /// The nodes that the joints and the camera depend on, by their numbers.
    nodes: BTreeMap<usize, NodeData<'a>>,
    joints: Vec<JointData>,
    /// The sources of morph weights. Their weights are numbered one after another.
    morphs: Vec<Channel<'a>>,
    /// The node that carries the camera.
    camera: Option<usize>,
    /// The vertices of each part. `None` for a still part.
    #[serde(skip)]
    pub parts: Vec<Option<PartData>>,
}

/// A value that may be animated.
#[derive(Serialize)]
#[serde(untagged)]
enum Channel<'a> {
    Still(Vec<f64>),
    Keyed(&'a Keyframes),
}

#[derive(Serialize)]
#[serde(untagged)]
enum NodeData<'a> {
    Matrix { parent: Option<usize>, matrix: [f64; 16] },
    Moving { parent: Option<usize>, translation: Channel<'a>, rotation: Channel<'a>, scale: Channel<'a> },
}

/// A matrix that places vertices: the world matrix of `node`, times `matrix`.
#[derive(Serialize)]
struct JointData {
    node: usize,
    matrix: [f64; 16],
}

#[derive(Default)]
pub struct PartData {
    /// For each drawn vertex, the index of its record's first word.
    pub corners: Vec<u32>,
    /// A record for each distinct vertex, in 32-bit words:
    ///
    /// - the floats of its [`Vertex`](super::Vertex);
    /// - flags: 1 if the vertex has a normal of its own, plus 2 if it has a tangent;
    /// - the number of influences, and the number of displacements;
    /// - for each influence, the joint's index and a weight;
    /// - for each displacement, the index of its morph weight, and what it adds to the position, the normal and the tangent.
    pub records: Vec<u32>,
}

fn channel<'a>(keyframes: &'a Option<Keyframes>, still: impl Into<Vec<f64>>) -> Channel<'a> {
    keyframes.as_ref().map_or_else(|| Channel::Still(still.into()), Channel::Keyed)
}

struct Builder<'a> {
    mesh: &'a Mesh,
    data: AnimationData<'a>,
    /// The index of each skin's first joint.
    skins: BTreeMap<usize, u32>,
    weight_count: u32,
}

impl Mesh {
    /// `None` if nothing moves.
    pub fn animation_data(&self) -> Option<AnimationData<'_>> {
        if !self.is_animated() {
            return None;
        }
        let data = AnimationData {
            duration: self.rig.duration,
            plays_once: self.rig.plays_once,
            nodes: BTreeMap::new(),
            joints: Vec::new(),
            morphs: Vec::new(),
            camera: self.camera.map(|camera| camera.node),
            parts: Vec::new(),
        };
        let mut builder = Builder { mesh: self, data, skins: BTreeMap::new(), weight_count: 0 };
        if let Some(camera) = self.camera {
            builder.add_node(camera.node);
        }
        for part in &self.parts {
            let mut data = PartData::default();
            for placement in &part.placements {
                builder.add_placement(placement, &mut data);
            }
            if part.primitive == Primitive::Points {
                data.corners = data.corners.iter().flat_map(|&corner| [corner; 4]).collect();
            }
            builder.data.parts.push(part.is_animated.then_some(data));
        }
        Some(builder.data)
    }
}

impl Builder<'_> {
    /// Adds a node and its ancestors, up to the first that never moves.
    fn add_node(&mut self, first: usize) {
        let rig = &self.mesh.rig;
        let mut next = Some(first);
        while let Some(number) = next.filter(|number| !self.data.nodes.contains_key(number)) {
            let node = rig.node(number);
            let parent = if rig.moves(number) { node.parent } else { None };
            let data = if !rig.moves(number) {
                NodeData::Matrix { parent, matrix: rig.pose(0.0).world_matrix(number).to_cols_array() }
            } else if node.transform_channels().next().is_none() {
                NodeData::Matrix { parent, matrix: node.to_parent(0.0).to_cols_array() }
            } else {
                NodeData::Moving {
                    parent,
                    translation: channel(&node.channels.translation, node.translation.to_array()),
                    rotation: channel(&node.channels.rotation, node.rotation.to_array()),
                    scale: channel(&node.channels.scale, node.scale.to_array()),
                }
            };
            self.data.nodes.insert(number, data);
            next = parent;
        }
    }

    fn add_joint(&mut self, node: usize, matrix: DMat4) -> u32 {
        self.add_node(node);
        self.data.joints.push(JointData { node, matrix: matrix.to_cols_array() });
        self.data.joints.len() as u32 - 1
    }

    /// Returns the index of the skin's first joint.
    fn add_skin(&mut self, skin: usize) -> u32 {
        if !self.skins.contains_key(&skin) {
            self.skins.insert(skin, self.data.joints.len() as u32);
            for joint in self.mesh.rig.joints(skin) {
                self.add_joint(joint.node, joint.inverse_bind_matrix);
            }
        }
        self.skins[&skin]
    }

    /// Returns the words of each vertex's displacements.
    fn add_morphs(&mut self, placement: &Placement) -> Vec<Vec<[u32; 10]>> {
        let geometry = &placement.geometry;
        let mut displacements = vec![Vec::new(); geometry.vertices.len()];
        if geometry.morph_targets.is_empty() {
            return displacements;
        }
        let node = self.mesh.rig.node(placement.node);
        let count = node.channels.weights.as_ref().map_or(node.weights.len(), |keys| keys.width) as u32;
        for (weight, target) in (self.weight_count..self.weight_count + count).zip(&geometry.morph_targets) {
            for displacement in target {
                let changes = [displacement.position, displacement.normal, displacement.tangent]
                    .map(|change| change.to_array());
                let mut words = [weight; 10];
                words[1..].copy_from_slice(bytemuck::cast_slice(&changes));
                displacements[displacement.vertex as usize].push(words);
            }
        }
        self.weight_count += count;
        let still = Vec::from_iter(node.weights.iter().copied().map(f64::from));
        self.data.morphs.push(channel(&node.channels.weights, still));
        displacements
    }

    fn add_placement(&mut self, placement: &Placement, part: &mut PartData) {
        let geometry = &placement.geometry;
        let displacements = self.add_morphs(placement);
        let first_joints = match placement.skin {
            Some(skin) => vec![self.add_skin(skin)],
            None => {
                placement.instances.iter().map(|&instance| self.add_joint(placement.node, instance)).collect()
            }
        };
        let flags = u32::from(geometry.has_normals) | u32::from(geometry.has_tangents) << 1;
        let per_vertex = geometry.influences.len() / geometry.vertices.len().max(1);
        for first_joint in first_joints {
            let mut starts = Vec::new();
            for (index, vertex) in geometry.vertices.iter().enumerate() {
                let mut influences = Vec::new();
                if placement.skin.is_none() {
                    influences.push([first_joint, 1f32.to_bits()]);
                } else {
                    for influence in &geometry.influences[index * per_vertex..][..per_vertex] {
                        if influence.weight != 0.0 {
                            influences.push([first_joint + influence.joint, influence.weight.to_bits()]);
                        }
                    }
                }
                starts.push(part.records.len() as u32);
                part.records.extend(bytemuck::cast_slice::<_, u32>(&[*vertex]));
                part.records.extend([flags, influences.len() as u32, displacements[index].len() as u32]);
                part.records.extend(influences.as_flattened());
                part.records.extend(displacements[index].as_flattened());
            }
            part.corners.extend(geometry.indices.iter().map(|&index| starts[index as usize]));
        }
    }
}
