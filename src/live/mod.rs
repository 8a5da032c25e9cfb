//! Plays a scene in a window.

use std::sync::Arc;
use std::time::Instant;

use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize};
use winit::event::{MouseButton, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{Key, NamedKey};
use winit::window::{Window, WindowId};

use crate::gpu::{AdapterChoice, Gpu, RenderOptions, Renderer};
use crate::input::{Clock, Frame, Mouse};
use crate::load::Scene;
use crate::source::{Diagnostic, Report};

pub struct Options {
    pub title: String,
    pub adapter: AdapterChoice,
    pub render: RenderOptions,
    /// Time moves in steps of this rate, instead of with the wall clock.
    pub fixed_rate: Option<f64>,
}

pub fn play(scene: Scene, options: Options, tell: &dyn Fn(&Report)) -> Result<(), Box<Report>> {
    let event_loop = EventLoop::new().map_err(|_| {
        Diagnostic::error("cannot open a window, since there is no display")
            .note("`grimoire render` needs none")
    })?;
    let mut app = App { scene, options, tell, player: None, outcome: Ok(()) };
    event_loop.run_app(&mut app).map_err(|cause| Diagnostic::error(format!("the window failed: {cause}")))?;
    app.outcome
}

struct App<'a> {
    scene: Scene,
    options: Options,
    tell: &'a dyn Fn(&Report),
    player: Option<Player>,
    outcome: Result<(), Box<Report>>,
}

struct Player {
    renderer: Renderer,
    surface: wgpu::Surface<'static>,
    gpu: Gpu,
    window: Arc<Window>,
    size: PhysicalSize<u32>,
    mouse: Mouse,
    started: Instant,
    last: Option<Frame>,
}

impl App<'_> {
    fn open(&self, event_loop: &ActiveEventLoop) -> Result<Player, Box<Report>> {
        let [width, height] = self.options.render.size;
        let attributes = Window::default_attributes()
            .with_title(&self.options.title)
            .with_inner_size(LogicalSize::new(width, height));
        let window = Arc::new(
            event_loop
                .create_window(attributes)
                .map_err(|cause| Diagnostic::error(format!("cannot open a window: {cause}")))?,
        );
        let (gpu, surface) = Gpu::open_for(&self.options.adapter, window.clone())?;
        let size = window.inner_size();
        let renderer =
            Renderer::new(&gpu, &self.scene, RenderOptions { size: size.into(), ..self.options.render })?;
        (self.tell)(renderer.warnings());
        let player = Player {
            renderer,
            surface,
            gpu,
            window,
            size,
            mouse: Mouse::default(),
            started: Instant::now(),
            last: None,
        };
        player.configure()?;
        Ok(player)
    }

    fn stop_on_error(&mut self, outcome: Result<(), Box<Report>>, event_loop: &ActiveEventLoop) {
        if outcome.is_err() {
            self.outcome = outcome;
            event_loop.exit();
        }
    }
}

impl Player {
    fn configure(&self) -> Result<(), Box<Report>> {
        let unable = || Diagnostic::error("the adapter cannot draw to this window");
        let default = self
            .surface
            .get_default_config(&self.gpu.adapter, self.size.width, self.size.height)
            .ok_or_else(unable)?;
        // An sRGB format would apply gamma to colours that already have it.
        let formats = self.surface.get_capabilities(&self.gpu.adapter).formats;
        let format = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm]
            .into_iter()
            .find(|format| formats.contains(format));
        let config = wgpu::SurfaceConfiguration {
            format: format.ok_or_else(unable)?,
            present_mode: wgpu::PresentMode::AutoVsync,
            ..default
        };
        Ok(self.gpu.attempt(|| self.surface.configure(&self.gpu.device, &config))?)
    }

    fn redraw(&mut self, scene: &Scene, options: &Options) -> Result<(), Box<Report>> {
        let size = self.window.inner_size();
        if size.width == 0 || size.height == 0 {
            return Ok(());
        }
        if std::mem::replace(&mut self.size, size) != size {
            self.renderer =
                Renderer::new(&self.gpu, scene, RenderOptions { size: size.into(), ..options.render })?;
            self.last = None;
            self.configure()?;
        }
        self.window.request_redraw();
        let texture = match self.surface.get_current_texture() {
            wgpu::CurrentSurfaceTexture::Success(texture)
            | wgpu::CurrentSurfaceTexture::Suboptimal(texture) => texture,
            _ => return self.configure(),
        };
        let clock = Clock { rate: options.fixed_rate.unwrap_or(60.0), ..Clock::default() };
        let mut frame = Frame {
            mouse: self.mouse,
            date: jiff::Zoned::now().datetime(),
            ..clock.frame(self.last.map_or(0, |last| last.number + 1))
        };
        if let (None, Some(last)) = (options.fixed_rate, self.last) {
            frame.time = self.started.elapsed().as_secs_f64();
            frame.time_delta = frame.time - last.time;
            frame.rate = 0.9 * last.rate + 0.1 / frame.time_delta;
        }
        self.renderer.draw(&frame)?;
        self.renderer.present(&texture.texture);
        self.gpu.queue.present(texture);
        self.mouse.end_frame();
        self.last = Some(frame);
        Ok(())
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let opened = self.open(event_loop).map(|player| self.player = Some(player));
        self.stop_on_error(opened, event_loop);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(player) = &mut self.player else { return };
        match event {
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::KeyboardInput { event, .. } if event.logical_key == Key::Named(NamedKey::Escape) => {
                event_loop.exit()
            }
            WindowEvent::CursorMoved { position, .. } => {
                player.mouse.move_to([position.x, f64::from(player.size.height) - 1.0 - position.y.floor()])
            }
            WindowEvent::MouseInput { state, button: MouseButton::Left, .. } => {
                player.mouse.set_button(state.is_pressed())
            }
            WindowEvent::Resized(_) => player.window.request_redraw(),
            WindowEvent::RedrawRequested => {
                let drawn = player.redraw(&self.scene, &self.options);
                self.stop_on_error(drawn, event_loop);
            }
            _ => {}
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.player = None;
    }
}
