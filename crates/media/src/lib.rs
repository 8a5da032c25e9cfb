//! The pictures, models, video and sound of grimoire: [`decode`] reads them and [`encode`] writes them.
//!
//! Nothing here knows of scenes or of a GPU.

pub mod colour;
pub mod decode;
pub mod encode;
pub mod files;
#[cfg_attr(not(feature = "gstreamer"), path = "without_gstreamer.rs")]
pub mod gstreamer;
#[cfg(feature = "gstreamer")]
mod iso_boxes;
pub mod mesh;
pub mod texels;
