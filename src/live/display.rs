//! A device, and the window's surface on it.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use wgpu::{CurrentSurfaceTexture, TextureFormat};
use winit::window::Window;

use crate::gpu::{AdapterChoice, Gpu};
use crate::source::{Diagnostic, Report};

pub struct Display {
    surface: wgpu::Surface<'static>,
    instance: wgpu::Instance,
    pub gpu: Gpu,
    pub config: wgpu::SurfaceConfiguration,
    is_configured: bool,
}

/// The part of the surface that one frame is drawn to.
pub struct Canvas {
    texture: Option<wgpu::SurfaceTexture>,
    pub view: wgpu::TextureView,
}

impl Canvas {
    fn new(texture: wgpu::SurfaceTexture) -> Self {
        Self { view: texture.texture.create_view(&Default::default()), texture: Some(texture) }
    }

    pub fn present(mut self, gpu: &Gpu) -> Result<(), Diagnostic> {
        gpu.check()?;
        match self.texture.take() {
            Some(texture) => gpu.unless_lost(|| gpu.queue.present(texture)),
            None => Ok(()),
        }
    }
}

/// On a lost device, wgpu lets go of a texture only if it is dropped while unwinding. If it holds on, closing the surface panics.
impl Drop for Canvas {
    fn drop(&mut self) {
        if let Some(texture) = self.texture.take() {
            _ = catch_unwind(AssertUnwindSafe(|| {
                let _unpresented = texture;
                resume_unwind(Box::new(()))
            }));
        }
    }
}

impl Display {
    pub fn open(choice: &AdapterChoice, window: &Arc<Window>) -> Result<Self, Box<Report>> {
        let (gpu, instance, surface) = Gpu::open_for(choice, window.clone())?;
        // An sRGB format would apply gamma to colours that already have it.
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        let plain = [TextureFormat::Bgra8Unorm, TextureFormat::Rgba8Unorm, TextureFormat::Rgb10a2Unorm];
        let format = plain.into_iter().find(|format| formats.contains(format));
        let (format, usual) = format
            .zip(surface.get_default_config(&gpu.adapter, 1, 1))
            .ok_or_else(|| Diagnostic::error("the adapter cannot draw to this window"))?;
        let config =
            wgpu::SurfaceConfiguration { format, present_mode: wgpu::PresentMode::AutoVsync, ..usual };
        Ok(Self { surface, instance, gpu, config, is_configured: false })
    }

    /// `None` if there is nothing to draw to just now. An error is the end of the device.
    pub fn acquire(&mut self, window: &Arc<Window>) -> Result<Option<Canvas>, Diagnostic> {
        let size = <[u32; 2]>::from(window.inner_size()).map(|side| side.clamp(1, self.gpu.max_side));
        if !self.is_configured || size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            self.is_configured = self.gpu.configure(&self.surface, &self.config).is_ok();
        }
        let current = match self.is_configured {
            true => self.gpu.unless_lost(|| self.surface.get_current_texture())?,
            false => self.gpu.check().map(|()| CurrentSurfaceTexture::Lost)?,
        };
        match current {
            CurrentSurfaceTexture::Success(texture) | CurrentSurfaceTexture::Suboptimal(texture) => {
                return Ok(Some(Canvas::new(texture)));
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => return Ok(None),
            CurrentSurfaceTexture::Lost => {
                if let Ok(new) = self.instance.create_surface(window.clone()) {
                    self.surface = new;
                }
            }
            CurrentSurfaceTexture::Outdated | CurrentSurfaceTexture::Validation => {}
        }
        self.is_configured = false;
        Ok(None)
    }
}
