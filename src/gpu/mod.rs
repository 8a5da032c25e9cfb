//! Runs a plan on a device. It reads no file, and knows nothing of media or of what a uniform means.

mod adapter;
mod blit;
mod commands;
mod data;
mod device;
mod failure;
mod hatching;
mod image;
mod layout;
mod ledger;
mod limits;
mod marker;
mod mean;
mod mesh;
mod pass;
mod pipelines;
mod points;
mod quads;
mod quirks;
mod readback;
mod receipt;
mod runner;
mod shader;
mod store;
mod tally;
mod target;
mod tile;
mod timer;
mod uniforms;
mod unroll;
mod version;
mod words;
mod work;

pub use adapter::{AdapterChoice, Backend, Listed};
pub use commands::Commands;
pub use data::{Lender, Screen};
pub use device::{Gpu, Remains};
pub use hatching::Hatching;
pub use mean::{Averaging, Mean};
pub use pipelines::Pipelines;
pub use readback::{Capture, Readback};
pub use runner::{Checkpoint, Runner, Watcher};
pub use timer::{Interval, Untimed, Work};
pub use version::Version;

/// How a scene is drawn.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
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
    /// The screen's texture holds only a part of this size.
    pub(crate) part_size: Option<[u32; 2]>,
    /// Every pass is drawn in squares of this side, each of which is submitted by itself.
    pub(crate) tile_side: Option<u32>,
    /// Passes that the screen does not depend on are made ready too, so that they can be run on request.
    pub(crate) prepares_idle_passes: bool,
}

impl Default for RenderOptions {
    fn default() -> Self {
        Self {
            size: [768, 432],
            max_memory_bytes: 8 << 30,
            samples: 1,
            is_float: false,
            skips_unchanged: true,
            part_size: None,
            tile_side: None,
            prepares_idle_passes: false,
        }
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
