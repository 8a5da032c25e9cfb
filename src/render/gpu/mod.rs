//! Runs a plan on a device. It reads no file, and knows nothing of media or of what a uniform means.

mod device;
mod exec;
mod post;
mod resources;
mod submit;

pub use device::adapter::{AdapterChoice, Backend, Listed};
pub use device::{Gpu, Remains};
pub use exec::pipelines::Pipelines;
pub(super) use exec::runner::Runner;
pub use exec::runner::{Checkpoint, Watcher};
pub use post::accumulator::{Accumulator, Averaging};
pub use post::nan_overlay::NanOverlay;
pub use post::readback::{Capture, Readback};
pub use resources::data::{Lender, Screen};
pub use resources::generation::Generation;
pub use submit::commands::Commands;
pub use submit::timer::{Interval, Untimed, Work};

/// How a scene is drawn.
#[derive(Clone, Copy, Debug)]
pub struct RenderOptions {
    /// The width and height of the screen. The default is 768x432.
    pub size: [u32; 2],
    /// A scene whose targets add up to more is refused. The default is 8 GiB.
    pub max_memory_bytes: u64,
    /// Samples in each pixel of the screen: 1, the default, or 4.
    pub samples: u32,
    /// The screen holds floats, which are not clamped, in place of bytes.
    pub is_float: bool,
    /// A pass is left out of a frame if nothing that it reads has changed, as by default. The picture is the same either way.
    pub skips_unchanged: bool,
}

impl Default for RenderOptions {
    fn default() -> Self {
        Self {
            size: [768, 432],
            max_memory_bytes: 8 << 30,
            samples: 1,
            is_float: false,
            skips_unchanged: true,
        }
    }
}

/// A host's options, and the further ones that exports, the window and the probe need.
#[derive(Clone, Copy)]
pub struct RunOptions {
    pub render: RenderOptions,
    /// The screen's texture has this size, and holds one part of the screen at a time.
    pub part_size: Option<[u32; 2]>,
    /// Every pass is drawn in squares of this side, each of which is submitted by itself.
    pub tile_side: Option<u32>,
    /// Passes that the screen does not depend on get pipelines and targets too, so that they can be run on request.
    pub prepares_culled_passes: bool,
}

impl From<RenderOptions> for RunOptions {
    fn from(render: RenderOptions) -> Self {
        Self { render, part_size: None, tile_side: None, prepares_culled_passes: false }
    }
}

impl RunOptions {
    pub fn with_size(self, size: [u32; 2]) -> Self {
        Self { render: RenderOptions { size, ..self.render }, ..self }
    }
}

/// Keeps what the view holds, unless there is a colour to clear it to.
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
