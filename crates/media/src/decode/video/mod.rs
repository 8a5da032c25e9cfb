//! Plays moving pictures that need no GStreamer: animated GIF, PNG and WebP files, and sequences of numbered pictures.

pub mod animation;
pub mod sequence;
