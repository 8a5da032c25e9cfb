//! The hierarchy of nodes and the skins of a model, and their matrices at a time.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DMat4, DQuat, DVec3, Mat4};

use super::keyframes::{Keyframes, TIME_TOLERANCE};

pub struct Node {
    pub parent: Option<usize>,
    /// If set, this stands for the translation, rotation and scale, unless any of those has keyframes.
    pub matrix: Option<DMat4>,
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
    /// The weights of the morph targets of the node's mesh.
    pub weights: Arc<[f32]>,
    pub channels: Channels,
}

/// The keyframes that replace a node's own values.
#[derive(Default)]
pub struct Channels {
    pub translation: Option<Keyframes>,
    pub rotation: Option<Keyframes>,
    pub scale: Option<Keyframes>,
    pub weights: Option<Keyframes>,
}

impl Node {
    pub(super) fn transform_channels(&self) -> impl Iterator<Item = &Keyframes> {
        [&self.channels.translation, &self.channels.rotation, &self.channels.scale].into_iter().flatten()
    }

    pub(super) fn to_parent(&self, seconds: f64) -> DMat4 {
        if let Some(matrix) = self.matrix
            && self.transform_channels().next().is_none()
        {
            return matrix;
        }
        let Channels { translation, rotation, scale, .. } = &self.channels;
        DMat4::from_scale_rotation_translation(
            scale.as_ref().map_or(self.scale, |keys| keys.vector(seconds)),
            rotation.as_ref().map_or(self.rotation, |keys| keys.rotation(seconds)),
            translation.as_ref().map_or(self.translation, |keys| keys.vector(seconds)),
        )
    }
}

pub struct Joint {
    pub node: usize,
    pub inverse_bind_matrix: DMat4,
}

#[derive(Default)]
pub struct Rig {
    nodes: Vec<Node>,
    /// The joints of each skin.
    skins: Vec<Vec<Joint>>,
    /// The world matrix of each node that never moves.
    still: Vec<Option<DMat4>>,
    pub duration: f64,
    pub plays_once: bool,
}

impl Rig {
    /// `parents_first` lists every node after its parent.
    pub fn new(nodes: Vec<Node>, parents_first: &[usize], skins: Vec<Vec<Joint>>, duration: f64) -> Self {
        let mut still = vec![None; nodes.len()];
        for &index in parents_first {
            let node = &nodes[index];
            if node.transform_channels().all(Keyframes::is_constant) {
                let parent = node.parent.map_or(Some(DMat4::IDENTITY), |parent| still[parent]);
                still[index] = parent.map(|parent| parent * node.to_parent(0.0));
            }
        }
        Self { nodes, skins, still, duration, plays_once: false }
    }

    pub(super) fn node(&self, node: usize) -> &Node {
        &self.nodes[node]
    }

    pub fn moves(&self, node: usize) -> bool {
        self.still[node].is_none()
    }

    pub fn morphs(&self, node: usize) -> bool {
        self.nodes[node].channels.weights.as_ref().is_some_and(|keys| !keys.is_constant())
    }

    pub fn joints(&self, skin: usize) -> &[Joint] {
        &self.skins[skin]
    }

    /// The times of all keyframes, with repeats and in no order.
    pub fn keyframe_times(&self) -> impl Iterator<Item = f32> {
        let channels =
            self.nodes.iter().flat_map(|node| node.transform_channels().chain(&node.channels.weights));
        channels.flat_map(|keys| keys.times.iter().copied())
    }

    /// The time within the animation, which either plays once or repeats in both directions.
    pub fn time_within(&self, seconds: f64) -> f64 {
        if self.plays_once {
            return seconds.clamp(0.0, self.duration);
        }
        let within = seconds.rem_euclid(self.duration);
        // A duration of 0 gives NaN, which fails this test too.
        if within < self.duration - TIME_TOLERANCE { within } else { 0.0 }
    }

    /// The pose at a time within the animation.
    pub fn pose(&self, seconds: f64) -> Pose<'_> {
        Pose { rig: self, seconds, world_matrices: HashMap::new(), joint_matrices: HashMap::new() }
    }
}

/// A rig at one time. Matrices are worked out on demand, since each part needs only some of them.
pub struct Pose<'a> {
    rig: &'a Rig,
    seconds: f64,
    world_matrices: HashMap<usize, DMat4>,
    joint_matrices: HashMap<usize, Vec<Mat4>>,
}

impl Pose<'_> {
    pub fn world_matrix(&mut self, node: usize) -> DMat4 {
        let mut matrix = DMat4::IDENTITY;
        let mut unknown = Vec::new();
        for ancestor in std::iter::successors(Some(node), |&child| self.rig.nodes[child].parent) {
            if let Some(known) =
                self.rig.still[ancestor].or_else(|| self.world_matrices.get(&ancestor).copied())
            {
                matrix = known;
                break;
            }
            unknown.push(ancestor);
        }
        for &descendant in unknown.iter().rev() {
            matrix *= self.rig.nodes[descendant].to_parent(self.seconds);
            self.world_matrices.insert(descendant, matrix);
        }
        matrix
    }

    pub fn weights(&self, node: usize) -> Arc<[f32]> {
        let node = &self.rig.nodes[node];
        match &node.channels.weights {
            Some(keys) => keys.weights(self.seconds).into(),
            None => node.weights.clone(),
        }
    }

    /// For each joint of a skin, the matrix from the mesh's space to the world.
    pub fn joint_matrices(&mut self, skin: usize) -> &[Mat4] {
        if !self.joint_matrices.contains_key(&skin) {
            let joints = self.rig.joints(skin).iter();
            let matrices =
                joints.map(|joint| (self.world_matrix(joint.node) * joint.inverse_bind_matrix).as_mat4());
            let matrices = matrices.collect();
            self.joint_matrices.insert(skin, matrices);
        }
        &self.joint_matrices[&skin]
    }
}
