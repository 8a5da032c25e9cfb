//! Moving pictures that need no GStreamer: animated files and numbered pictures.

pub mod animation;
pub mod flipbook;
