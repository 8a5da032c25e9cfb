//! Loads grimoire scenes and Shadertoy exports, and draws them with wgpu.
//!
//! A [`Scene`] is loaded and compiled without a GPU. A [`Renderer`] puts the scene on a [`Gpu`] and draws the
//! [`Frame`]s of a [`Clock`], or any [`Inputs`]. Errors come back as a [`Report`], which displays with source
//! excerpts. To draw on a device of your own, start from [`Gpu::from_device`] and [`Renderer::draw_into`].
//!
//! ```no_run
#![doc = include_str!("../examples/thumbnail.rs")]
//! ```

#![warn(missing_docs)]
// Some of the core is used only by the command line and the window. A build with the window finds what is
// really unused.
#![cfg_attr(not(feature = "window"), allow(dead_code, unused_imports))]

#[cfg(feature = "cli")]
mod app;
mod build;
mod render;
mod scene;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use app::run as run_command_line;
pub use build::plan::Moment;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub use build::properties;
pub use build::{LoadOptions, Name, NameKind, Permission, Request, Scene};
pub use grimoire_diagnostics::{Code, Location, Message, Report, Severity};
pub use grimoire_glsl::meta::Meta;
pub use grimoire_glsl::{Language, Version, interface};
pub use render::gpu::{AdapterChoice, Backend, Gpu, RenderOptions};
pub use render::{Clock, Frame, Inputs, Keyboard, Mouse, Picture, Renderer, View};
/// The version of wgpu that your own device and textures must come from.
pub use wgpu;

/// The errors that made a call fail. A report holds the source texts that it points into, so it is boxed.
pub type Error = Box<Report>;
/// The result of a call that can fail with an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;
