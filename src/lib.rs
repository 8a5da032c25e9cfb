//! Loads grimoire scenes and Shadertoy exports, and draws them with wgpu.
//!
//! A [`Scene`] is loaded and compiled without a GPU. A [`Renderer`] puts it on a [`Gpu`] and draws the
//! [`Frame`]s of a [`Clock`], or any [`Inputs`]. Whatever goes wrong comes back as a [`Report`], which displays
//! with excerpts. To draw on a device of your own, start from [`Gpu::from_device`] and [`Renderer::draw_into`].
//!
//! ```no_run
#![doc = include_str!("../examples/thumbnail.rs")]
//! ```

#![warn(missing_docs)]
// The core has parts that only the command line calls. A build with that finds what is really unused.
#![cfg_attr(not(feature = "window"), allow(dead_code, unused_imports))]

#[cfg(feature = "cli")]
mod bench;
#[cfg(feature = "cli")]
mod cli;
mod colour;
#[cfg(feature = "window")]
mod control;
mod dialect;
mod encode;
mod expand;
#[cfg(feature = "cli")]
mod export;
mod glsl;
mod gpu;
mod guard;
mod handle;
#[cfg(feature = "cli")]
mod import;
mod input;
pub mod interface;
#[cfg(feature = "media")]
mod iso_boxes;
#[cfg(feature = "window")]
mod live;
mod load;
#[cfg(feature = "cli")]
mod lsp;
mod mesh;
mod meta;
#[cfg(feature = "cli")]
mod permission_store;
mod plan;
mod playback;
#[cfg(feature = "cli")]
mod probe;
mod program;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod properties;
#[cfg(feature = "window")]
mod remote;
mod render;
mod scene;
#[cfg(feature = "cli")]
mod self_test;
#[cfg(feature = "cli")]
mod sink;
mod source;
#[cfg(feature = "cli")]
mod starter;
#[cfg(feature = "cli")]
mod take;
mod texels;
mod view;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::run as run_command_line;
pub use glsl::{Language, Version};
pub use gpu::{AdapterChoice, Backend, Gpu, RenderOptions};
pub use input::{Clock, Frame, Inputs, Keyboard, Mouse};
pub use load::{LoadOptions, Name, NameKind, Permission, Request, Scene};
pub use meta::Meta;
pub use render::{Picture, Renderer, RgbaPicture};
pub use source::{Location, Message, Report, Severity};
pub use view::{Moment, View};
/// The version that a host's device and textures must be of.
pub use wgpu;
