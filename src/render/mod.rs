//! Draws a built scene on a device.
//!
//! Start with [`Renderer`], which the window, exports, benchmarks and embedding programs all draw through. A
//! renderer passes each frame's [`Inputs`] to `playback`, which computes the uniforms and the pixels to
//! upload. `gpu` then runs the plan with those.
//!
//! `embed`, `picture`, `inspect` and `traces` add methods to the renderer. `compositor` draws a set's scenes and
//! the transitions between them, and `mix` and `synth` make a scene's sound.

pub mod code;
#[cfg(feature = "cli")]
mod compositor;
mod embed;
pub mod gpu;
mod inputs;
#[cfg(feature = "cli")]
mod inspect;
#[cfg(feature = "cli")]
mod mix;
mod picture;
mod playback;
mod renderer;
#[cfg(feature = "cli")]
mod synth;
#[cfg(feature = "cli")]
mod traces;
mod view;

#[cfg(feature = "cli")]
pub use compositor::{Compositor, Drawing, ShowFrame};
pub use inputs::{Clock, Frame, Inputs, Keyboard, Mouse};
#[cfg(feature = "cli")]
pub use mix::{Mix, Soundtrack};
pub use picture::Picture;
#[cfg(feature = "cli")]
pub use playback::{DeckTime, built_in_value, unplayable};
pub use renderer::{Renderer, UNWATCHED, pipelines_for};
#[cfg(feature = "cli")]
pub use synth::Synth;
#[cfg(feature = "cli")]
pub use traces::Traced;
pub use view::View;
