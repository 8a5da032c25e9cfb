//! The textures and buffers of a plan on the device.

pub mod data;
pub mod image;
pub mod layout;
pub mod mesh;
pub mod quads;
pub mod store;
pub mod target;
pub mod uniforms;
pub mod version;
pub mod words;
