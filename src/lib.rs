//! Loads grimoire scenes and Shadertoy exports, and draws them with wgpu.
//!
//! A [`Scene`] is loaded and compiled without a GPU. A [`Renderer`] puts it on a [`Gpu`] and draws the
//! [`Frame`]s of a [`Clock`]. Whatever goes wrong comes back as a [`Report`], which displays with excerpts.
//!
//! ```no_run
#![doc = include_str!("../examples/thumbnail.rs")]
//! ```

#![warn(missing_docs)]

mod bench;
mod cli;
mod control;
mod dialect;
mod encode;
mod export;
mod glsl;
mod gpu;
mod import;
mod input;
pub mod interface;
#[cfg(feature = "media")]
mod iso_boxes;
mod live;
mod load;
mod meta;
mod plan;
mod program;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod properties;
mod scene;
mod self_test;
mod source;
mod starter;

#[doc(hidden)]
pub use cli::run as run_command_line;
pub use glsl::{Language, Version};
pub use gpu::{AdapterChoice, Backend, Gpu, Picture, RenderOptions, Renderer};
pub use input::{Clock, Frame};
pub use load::{LoadOptions, Scene};
pub use meta::Meta;
pub use source::Report;
