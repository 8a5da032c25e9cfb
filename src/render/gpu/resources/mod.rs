//! The textures and buffers of a plan on the device.

pub mod data;
pub mod generation;
pub mod image;
pub mod layout;
pub mod mesh;
pub mod quads;
pub mod storage_buffer;
pub mod store;
pub mod target;
pub mod uniforms;
