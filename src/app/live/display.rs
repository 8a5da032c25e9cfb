//! The graphics device, and the surfaces of the desk (the main window) and of the `--output` window.

use std::sync::Arc;

use grimoire_diagnostics::Diagnostic;
use wgpu::{CurrentSurfaceTexture, PresentMode, TextureFormat};
use winit::window::Window;

use crate::Result;
use crate::app::code;
use crate::render::gpu::{AdapterChoice, Gpu};

pub struct Display {
    pub desk: Surface,
    pub output: Option<Surface>,
    instance: wgpu::Instance,
    pub gpu: Gpu,
}

pub struct Surface {
    raw: wgpu::Surface<'static>,
    window: Arc<Window>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
    last_texture: Option<wgpu::Texture>,
}

impl Drop for Surface {
    fn drop(&mut self) {
        self.release_texture();
    }
}

/// The surface texture that one frame is drawn to.
pub struct SurfaceFrame {
    texture: wgpu::SurfaceTexture,
    pub view: wgpu::TextureView,
}

impl SurfaceFrame {
    fn new(texture: wgpu::SurfaceTexture) -> Self {
        Self { view: texture.texture.create_view(&Default::default()), texture }
    }

    pub fn present(self, gpu: &Gpu) -> Result<(), Diagnostic> {
        gpu.check()?;
        gpu.unless_lost(|| gpu.queue.present(self.texture))
    }
}

impl Display {
    pub fn open(choice: &AdapterChoice, window: &Arc<Window>) -> Result<Self> {
        let (gpu, instance, surface) = Gpu::open_for(choice, window.clone())?;
        Ok(Self { desk: Surface::new(surface, window, &gpu)?, output: None, instance, gpu })
    }

    /// Sets or removes the output window. With an output, the desk gives up vertical sync, since two windows that each
    /// waited for their monitor would halve the frame rate.
    pub fn set_output(&mut self, window: Option<&Arc<Window>>) -> Result<(), Diagnostic> {
        self.output = None;
        if let Some(window) = window {
            let surface = self.instance.create_surface(window.clone());
            let surface = surface.map_err(|cause| {
                Diagnostic::error(code::WINDOW_FAILED, format!("cannot draw to the output: {cause}"))
            })?;
            self.output = Some(Surface::new(surface, window, &self.gpu)?);
        }
        self.desk.config.present_mode =
            if window.is_some() { PresentMode::AutoNoVsync } else { PresentMode::AutoVsync };
        self.desk.is_configured = false;
        Ok(())
    }

    /// Returns `None` if the surface has no texture just now. An error means that the device is lost.
    pub fn acquire_desk(&mut self) -> Result<Option<SurfaceFrame>, Diagnostic> {
        self.desk.acquire(&self.gpu, &self.instance)
    }

    pub fn acquire_output(&mut self) -> Result<Option<SurfaceFrame>, Diagnostic> {
        self.output.as_mut().map_or(Ok(None), |output| output.acquire(&self.gpu, &self.instance))
    }
}

impl Surface {
    fn new(surface: wgpu::Surface<'static>, window: &Arc<Window>, gpu: &Gpu) -> Result<Self, Diagnostic> {
        // An sRGB format would apply gamma to colours that already have it.
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        let plain = [TextureFormat::Bgra8Unorm, TextureFormat::Rgba8Unorm, TextureFormat::Rgb10a2Unorm];
        let format = plain.into_iter().find(|format| formats.contains(format));
        let (format, usual) =
            format.zip(surface.get_default_config(&gpu.adapter, 1, 1)).ok_or_else(|| {
                Diagnostic::error(code::WINDOW_FAILED, "the adapter cannot draw to this window")
            })?;
        let config = wgpu::SurfaceConfiguration { format, present_mode: PresentMode::AutoVsync, ..usual };
        Ok(Self { raw: surface, window: window.clone(), config, is_configured: false, last_texture: None })
    }

    /// Call this before the surface is configured or closed. On a lost device, wgpu may still hold a texture that was
    /// never presented, and would panic over it.
    fn release_texture(&mut self) {
        if let Some(texture) = self.last_texture.take() {
            texture.destroy();
        }
    }

    fn acquire(&mut self, gpu: &Gpu, instance: &wgpu::Instance) -> Result<Option<SurfaceFrame>, Diagnostic> {
        let size = <[u32; 2]>::from(self.window.inner_size()).map(|side| side.clamp(1, gpu.max_side));
        if !self.is_configured || size != [self.config.width, self.config.height] {
            self.release_texture();
            [self.config.width, self.config.height] = size;
            self.is_configured = gpu.configure(&self.raw, &self.config).is_ok();
        }
        let current = match self.is_configured {
            true => gpu.unless_lost(|| self.raw.get_current_texture())?,
            false => gpu.check().map(|()| CurrentSurfaceTexture::Lost)?,
        };
        match current {
            CurrentSurfaceTexture::Success(texture) | CurrentSurfaceTexture::Suboptimal(texture) => {
                self.last_texture = Some(texture.texture.clone());
                return Ok(Some(SurfaceFrame::new(texture)));
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => return Ok(None),
            CurrentSurfaceTexture::Lost => {
                if let Ok(new) = instance.create_surface(self.window.clone()) {
                    self.release_texture();
                    self.raw = new;
                }
            }
            CurrentSurfaceTexture::Outdated | CurrentSurfaceTexture::Validation => {}
        }
        self.is_configured = false;
        Ok(None)
    }
}
