//! Runs a plan on a device. The window and the export share this one renderer.

mod adapter;
mod blit;
mod device;
mod image;
mod layout;
mod pipeline;
mod readback;
mod renderer;
mod store;
mod target;
mod uniforms;

pub use adapter::{AdapterChoice, Backend};
pub use device::Gpu;
pub use readback::Picture;
pub use renderer::{RenderOptions, Renderer};

/// Keeps what the view holds, unless there is a colour to clear it to.
fn colour_attachment(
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
