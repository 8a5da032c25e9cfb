//! What grimoire's tests and benchmarks share: a display, an editor and an OSC sender to drive the program with, and inputs to time it on.

pub mod desktop;
pub mod editor;
pub mod made;
pub mod osc;
pub mod process;
pub mod shadertoy;
pub mod spy;
pub mod wayland;
