//! Runs a plan on a device. This module reads no files, and knows nothing of media or of what a uniform
//! means.
//!
//! - `device`: the adapter and the device, their errors, and workarounds for drivers.
//! - `resources`: the plan's textures and buffers.
//! - `exec`: pipelines, and the commands of a frame. Start reading at its `Runner`.
//! - `submit`: submits commands, times them, and checks that they ran.
//! - `post`: copies, averages and reads back what was drawn.

mod device;
mod exec;
mod post;
mod resources;
mod submit;

pub use device::adapter::{AdapterChoice, Backend, ListedAdapter};
#[cfg(feature = "cli")]
pub use device::limits::{excesses, pixel_bytes};
pub use device::{Gpu, WeakGpu};
pub use exec::pipelines::Pipelines;
pub(super) use exec::runner::Runner;
pub use exec::runner::{Checkpoint, Watcher};
pub use post::accumulator::{Accumulator, Averaging};
#[cfg(feature = "cli")]
pub use post::blit::BLITS;
pub use post::nan_overlay::NanOverlay;
pub use post::readback::{Capture, Readback};
pub use resources::data::{SharedScreen, TextureOwner};
pub use resources::generation::Generation;
#[cfg(feature = "cli")]
pub use resources::{image::colour_format, storage_buffer::RowLayout};
pub use submit::commands::Commands;
pub use submit::timer::{TimedInterval, TimedWork, Untimed};

use crate::build::plan::ViewKinds;

/// How a scene is drawn.
#[derive(Clone, Copy, Debug)]
pub struct RenderOptions {
    /// The width and height of the screen, in pixels. The default is 768x432.
    pub size: [u32; 2],
    /// The most memory that a scene's screen, buffers and storage may take together. The default is 8 GiB.
    pub max_memory_bytes: u64,
    /// The multisampling (MSAA) count of the screen: 1, the default, or 4.
    pub samples: u32,
    /// Whether the screen holds unclamped 32-bit floats in place of bytes.
    pub is_float: bool,
    /// Whether a pass is skipped when nothing that it reads has changed. The default is `true`. The picture
    /// is the same either way.
    pub skips_unchanged: bool,
    /// Whether passes are merged, buffers share memory, and shaders are rewritten to do less. The default is `true`. The
    /// picture is the same either way, but for rounding.
    pub optimizes: bool,
}

impl Default for RenderOptions {
    fn default() -> Self {
        Self {
            size: [768, 432],
            max_memory_bytes: 8 << 30,
            samples: 1,
            is_float: false,
            skips_unchanged: true,
            optimizes: true,
        }
    }
}

/// The public [`RenderOptions`], and the further options that exports, the window and the probe need.
#[derive(Clone, Copy)]
pub struct RunOptions {
    pub render: RenderOptions,
    /// If set, the screen's texture has this size, and holds one part of the screen at a time.
    pub part_size: Option<[u32; 2]>,
    /// Whether any drawing may sample pixels away from their centres. The first drawing that does sets this too.
    pub has_pixel_offsets: bool,
    /// Whether the passes stay as they are written, so that the optimiser only chooses filters. A software driver's filters
    /// differ in their errors, so this form draws the same picture as the optimised form does.
    pub keeps_passes: bool,
    /// If set, every draw is split into square tiles with this side, and each tile is submitted by itself.
    pub tile_side: Option<u32>,
    /// Whether culled nodes, which the screen does not depend on, get pipelines and targets so that they can
    /// be run on request.
    pub prepares_culled_passes: bool,
}

impl From<RenderOptions> for RunOptions {
    fn from(render: RenderOptions) -> Self {
        Self {
            render,
            part_size: None,
            has_pixel_offsets: false,
            keeps_passes: false,
            tile_side: None,
            prepares_culled_passes: false,
        }
    }
}

impl RunOptions {
    pub fn with_size(self, size: [u32; 2]) -> Self {
        Self { render: RenderOptions { size, ..self.render }, ..self }
    }

    /// The same options, for drawing every pass as it is written.
    pub fn as_written(self) -> Self {
        Self { keeps_passes: true, ..self }
    }

    fn view_kinds(self) -> ViewKinds {
        ViewKinds { has_pixel_offsets: self.has_pixel_offsets, has_parts: self.part_size.is_some() }
    }
}

/// An attachment that is cleared to `clear`, or else keeps the view's contents.
pub fn colour_attachment(
    view: &wgpu::TextureView,
    clear: Option<[f64; 4]>,
) -> wgpu::RenderPassColorAttachment<'_> {
    let load =
        clear.map_or(wgpu::LoadOp::Load, |[r, g, b, a]| wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }));
    wgpu::RenderPassColorAttachment {
        view,
        depth_slice: None,
        resolve_target: None,
        ops: wgpu::Operations { load, store: wgpu::StoreOp::Store },
    }
}
