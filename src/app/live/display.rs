//! The graphics device, and the surfaces of the desk (the main window) and of the output window.

use std::sync::Arc;

use grimoire_diagnostics::Diagnostic;
use grimoire_diagnostics::guard::guarded;
use wgpu::{CurrentSurfaceTexture, PresentMode, TextureFormat};
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use crate::Result;
use crate::app::code;
use crate::render::Renderer;
use crate::render::gpu::{AdapterChoice, Commands, Gpu, colour_attachment};

/// A device that can draw to windows.
#[derive(Clone)]
pub struct Display {
    instance: wgpu::Instance,
    pub gpu: Gpu,
}

/// Whether a surface waits for its monitor.
#[derive(Clone, Copy)]
pub enum Pacing {
    /// The monitor sets the pace, and no frame tears.
    VerticalSync,
    /// For a desk that only follows the show. A surface that waited could hold up the device that the show draws on.
    Free,
}

pub struct Surface {
    raw: wgpu::Surface<'static>,
    window: Arc<Window>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
    /// The last texture did not suit the window. Some systems say so for ever, so the surface is configured only once for it.
    was_suboptimal: bool,
    last_texture: Option<wgpu::Texture>,
    /// Keep this field last: fields drop in order, and the device must outlive the surface.
    pub display: Display,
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

    /// Copies the picture to the surface, or clears the surface to black if there is no picture.
    pub fn paint(&self, picture: Option<&mut Renderer>, commands: &mut Commands) {
        if let Some(renderer) = picture {
            return renderer.present(&self.view, commands);
        }
        let color_attachments = &[Some(colour_attachment(&self.view, Some([0.0, 0.0, 0.0, 1.0])))];
        commands.begin(wgpu::RenderPassDescriptor {
            label: Some("blank"),
            color_attachments,
            ..Default::default()
        });
    }

    pub fn present(self, gpu: &Gpu) -> Result<(), Diagnostic> {
        gpu.present(self.texture)
    }
}

impl Display {
    /// Opens a device for a window, and returns the window's surface, which has the device.
    pub fn open(
        choice: &AdapterChoice,
        window: &Arc<Window>,
        pacing: Pacing,
        event_loop: &ActiveEventLoop,
    ) -> Result<Surface> {
        let (gpu, instance, raw) = Gpu::open_for(choice, event_loop.owned_display_handle(), window.clone())?;
        Ok(Surface::new(Self { instance, gpu }, raw, window, pacing)?)
    }

    /// Call this on the main thread, as macOS demands.
    pub fn surface_of(&self, window: &Arc<Window>, pacing: Pacing) -> Result<Surface, Diagnostic> {
        let raw = self.instance.create_surface(window.clone());
        let raw = raw.map_err(|cause| {
            Diagnostic::error(code::WINDOW_FAILED, format!("cannot draw to the output: {cause}"))
        })?;
        Surface::new(self.clone(), raw, window, pacing)
    }
}

impl Surface {
    fn new(
        display: Display,
        raw: wgpu::Surface<'static>,
        window: &Arc<Window>,
        pacing: Pacing,
    ) -> Result<Self, Diagnostic> {
        let adapter = &display.gpu.adapter;
        let capabilities = raw.get_capabilities(adapter);
        // An sRGB format would apply gamma to colours that already have it.
        let plain = [TextureFormat::Bgra8Unorm, TextureFormat::Rgba8Unorm, TextureFormat::Rgb10a2Unorm];
        let format = plain.into_iter().find(|format| capabilities.formats.contains(format));
        let (format, usual) = format.zip(raw.get_default_config(adapter, 1, 1)).ok_or_else(|| {
            Diagnostic::error(code::WINDOW_FAILED, "the adapter cannot draw to this window")
        })?;
        let present_mode = match pacing {
            Pacing::VerticalSync => PresentMode::Fifo,
            Pacing::Free if capabilities.present_modes.contains(&PresentMode::Mailbox) => {
                PresentMode::Mailbox
            }
            Pacing::Free => PresentMode::AutoNoVsync,
        };
        Ok(Self {
            raw,
            window: window.clone(),
            config: wgpu::SurfaceConfiguration { format, present_mode, ..usual },
            is_configured: false,
            was_suboptimal: false,
            last_texture: None,
            display,
        })
    }

    /// Call this before the surface is configured or closed. On a lost device, wgpu may still hold a texture that was
    /// never presented, and would panic over it.
    fn release_texture(&mut self) {
        if let Some(texture) = self.last_texture.take() {
            texture.destroy();
        }
    }

    /// `size` is the window's. The caller passes it, since on macOS asking the window waits for the main thread.
    ///
    /// Returns `None` if the surface has no texture just now. An error means that the device is lost.
    pub fn acquire(&mut self, size: [u32; 2]) -> Result<Option<SurfaceFrame>, Diagnostic> {
        let Display { instance, gpu } = self.display.clone();
        let size = size.map(|side| side.clamp(1, gpu.max_side));
        if !self.is_configured || size != [self.config.width, self.config.height] {
            self.release_texture();
            [self.config.width, self.config.height] = size;
            self.is_configured = gpu.configure(&self.raw, &self.config).is_ok();
        }
        let current = match self.is_configured {
            true => gpu.unless_lost(|| self.raw.get_current_texture())?,
            false => gpu.check().map(|()| CurrentSurfaceTexture::Lost)?,
        };
        let is_suboptimal = matches!(current, CurrentSurfaceTexture::Suboptimal(_));
        match current {
            CurrentSurfaceTexture::Success(texture) | CurrentSurfaceTexture::Suboptimal(texture) => {
                self.is_configured =
                    std::mem::replace(&mut self.was_suboptimal, is_suboptimal) || !is_suboptimal;
                self.last_texture = Some(texture.texture.clone());
                return Ok(Some(SurfaceFrame::new(texture)));
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => return Ok(None),
            CurrentSurfaceTexture::Lost => {
                if let Ok(Ok(new)) = guarded(|| instance.create_surface(self.window.clone())) {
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
