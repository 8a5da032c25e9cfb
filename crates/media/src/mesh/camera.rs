//! A model's own camera.

use glam::{DMat4, DVec3};
use serde::Serialize;

/// A camera that looks along its negative z axis, with y up.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Camera {
    /// A column-major rotation and translation, with no scale.
    pub to_world: [f64; 16],
    pub projection: Projection,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum Projection {
    /// `vertical_fov` is in radians. With no `far`, the far plane is at infinity.
    Perspective {
        vertical_fov: f64,
        near: f64,
        far: Option<f64>,
    },
    Orthographic {
        half_height: f64,
        near: f64,
        far: f64,
    },
}

/// A camera, and the node that carries it.
#[derive(Clone, Copy)]
pub(crate) struct CameraNode {
    pub node: usize,
    pub projection: Projection,
}

impl Camera {
    /// Drops the scale, shear and mirroring of `to_world`, and keeps the direction of view.
    pub(super) fn new(to_world: DMat4, projection: Projection) -> Self {
        let back = to_world.z_axis.truncate().normalize_or(DVec3::Z);
        let right = to_world.y_axis.truncate().normalize_or(DVec3::Y).cross(back);
        let right = right.normalize_or(back.any_orthonormal_vector());
        let up = back.cross(right);
        let rigid = DMat4::from_cols(right.extend(0.0), up.extend(0.0), back.extend(0.0), to_world.w_axis);
        Self { to_world: rigid.to_cols_array(), projection }
    }
}
