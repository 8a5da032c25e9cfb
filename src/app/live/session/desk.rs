//! The desk: the main window, with the picture, the panel and the errors. Without an audience, it also draws the show.

use std::sync::Arc;
use std::time::{Duration, Instant};

use grimoire_diagnostics::Diagnostic;
use parking_lot::{Mutex, MutexGuard};
use winit::dpi::{LogicalSize, PhysicalPosition, PhysicalSize};
use winit::event_loop::ActiveEventLoop;
use winit::window::{Fullscreen, Window};

use crate::app::code;
use crate::app::live::Waker;
use crate::app::live::display::Surface;
use crate::app::live::monitors::{Monitors, refresh_rate};
use crate::app::live::show::{IDLE_INTERVAL, Show};
use crate::app::live::ui::Ui;
use crate::render::gpu::{Commands, Generation, Gpu};

/// Beside an output, the desk shows a preview at most this often, which leaves the GPU to the audience.
const PREVIEW_INTERVAL: Duration = Duration::from_millis(30);

pub struct Desk {
    pub ui: Ui,
    /// `None` while there is no device.
    surface: Option<Surface>,
    pub window: Arc<Window>,
    pub is_occluded: bool,
    monitors: Monitors,
    /// Where the window was before it filled the screen by itself, for want of a window manager.
    windowed_place: Option<(PhysicalPosition<i32>, PhysicalSize<u32>)>,
    title: String,
    /// The generation of the picture that the desk shows. `None` if the desk shows anything more.
    presented: Option<Generation>,
    /// The last frame was identical to the frame before it.
    is_still: bool,
    /// The show's count of frames when the desk was last drawn, and the time.
    last_drawn: (u64, Instant),
}

fn title(show: &Show) -> String {
    format!("{} - grimoire", show.set.slots[show.set.current].caption)
}

impl Desk {
    pub fn open(show: &Show, waker: &Waker, event_loop: &ActiveEventLoop) -> Result<Self, Diagnostic> {
        let options = &show.options;
        let monitors = Monitors::new(event_loop);
        let fills_itself = options.is_full_screen && monitors.lack_window_manager();
        let attributes = Window::default_attributes()
            .with_title(title(show))
            .with_inner_size(LogicalSize::<u32>::from(options.run.render.size))
            .with_fullscreen(
                (options.is_full_screen && !fills_itself).then_some(Fullscreen::Borderless(None)),
            );
        let window = event_loop.create_window(attributes).map_err(|cause| {
            Diagnostic::error(code::WINDOW_FAILED, format!("cannot open a window: {cause}"))
        })?;
        let mut desk = Self {
            ui: Ui::new(options, waker),
            surface: None,
            window: Arc::new(window),
            is_occluded: false,
            monitors,
            windowed_place: None,
            title: title(show),
            presented: None,
            is_still: false,
            last_drawn: (0, Instant::now()),
        };
        if fills_itself {
            desk.toggle_full_screen();
            desk.monitors.focus(&desk.window);
        }
        Ok(desk)
    }

    pub fn refresh_rate(&self) -> f64 {
        // A system may not know yet which monitor has the window.
        let fastest = || {
            self.window.available_monitors().map(|monitor| refresh_rate(Some(&monitor))).fold(60.0, f64::max)
        };
        self.window.current_monitor().map_or_else(fastest, |monitor| refresh_rate(Some(&monitor)))
    }

    pub fn is_full_screen(&self) -> bool {
        self.windowed_place.is_some() || self.window.fullscreen().is_some()
    }

    pub fn toggle_full_screen(&mut self) {
        let window = &self.window;
        if !self.monitors.lack_window_manager() {
            self.windowed_place = None;
            return window
                .set_fullscreen(window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)));
        }
        let place = self.windowed_place.take().or_else(|| {
            let monitor = window.current_monitor()?;
            self.windowed_place = Some((window.outer_position().unwrap_or_default(), window.inner_size()));
            Some((monitor.position(), monitor.size()))
        });
        if let Some((position, size)) = place {
            window.set_outer_position(position);
            _ = window.request_inner_size(size);
        }
    }

    /// `None` drops everything that belongs to the device.
    pub fn use_surface(&mut self, surface: Option<Surface>) {
        self.ui.forget_device();
        self.surface = surface;
        (self.presented, self.is_still) = (None, false);
        self.window.request_redraw();
    }

    /// Asks for a frame if one is due. Returns when to call this again.
    pub fn schedule(&mut self, show: &mut Show) -> Option<Instant> {
        let gpu = self.surface.as_ref()?.display.gpu.clone();
        if self.title != title(show) {
            self.title = title(show);
            self.window.set_title(&self.title);
        }
        let now = Instant::now();
        let has_news = std::mem::take(&mut show.has_news) | self.ui.has_news();
        let for_overlay = has_news.then_some(now).into_iter().chain(self.ui.next_repaint).min();
        let for_picture = if show.options.has_audience() {
            let (count, drawn_at) = self.last_drawn;
            let interval = if show.options.has_output() { PREVIEW_INTERVAL } else { Duration::ZERO };
            (count != show.frames_drawn).then_some(drawn_at + interval)
        } else {
            show.next_frame_due()
        };
        let due = for_overlay.into_iter().chain(for_picture).min()?;
        if due > now {
            return Some(due);
        }
        if self.is_still && for_overlay.is_none_or(|due| due > now) {
            if let Err(cause) = self.tick(show, &gpu) {
                show.lose_device(&gpu, cause);
            }
            return Some(now);
        }
        self.window.request_redraw();
        None
    }

    /// The generation of the scene's picture, or `None` if the desk shows more than that picture or a file needs every frame.
    fn bare_picture(&self, show: &Show) -> Option<Generation> {
        let renderer = show.set.compositor.renderers.get(&show.shown)?;
        let is_bare =
            self.ui.is_idle(show) && !show.options.has_audience() && !show.outputs.want_every_frame();
        is_bare.then(|| renderer.screen_generation())
    }

    /// Advances a show whose picture has been standing still. The window is redrawn only if the picture changes.
    fn tick(&mut self, show: &mut Show, gpu: &Gpu) -> Result<(), Diagnostic> {
        let commands = show.record_frame(gpu)?;
        self.is_still = self.presented.is_some() && self.bare_picture(show) == self.presented;
        if !self.is_still {
            self.window.request_redraw();
        }
        if self.is_still && !commands.has_work() { Ok(()) } else { show.submit(commands) }
    }

    pub fn draw(&mut self, show: &Mutex<Show>) {
        let Some(gpu) = self.surface.as_ref().map(|surface| surface.display.gpu.clone()) else { return };
        if let Err(cause) = self.try_to_draw(show, &gpu) {
            show.lock().lose_device(&gpu, cause);
        }
    }

    /// An error means that the device is lost.
    fn try_to_draw(&mut self, show: &Mutex<Show>, gpu: &Gpu) -> Result<(), Diagnostic> {
        self.ui.next_repaint = None;
        let size = <[u32; 2]>::from(self.window.inner_size());
        let is_hidden = size.contains(&0) || self.is_occluded && self.ui.has_audience;
        let canvas = match &mut self.surface {
            Some(surface) if !is_hidden => surface.acquire(size)?,
            _ => None,
        };
        let mut show = show.lock();
        gpu.check()?;
        let draws_show = !show.options.has_audience();
        self.last_drawn = (show.frames_drawn, Instant::now());
        let Some(canvas) = canvas else {
            self.is_still = false;
            self.ui.next_repaint = Some(Instant::now() + IDLE_INTERVAL);
            if draws_show {
                show.next_frame_at = Instant::now() + IDLE_INTERVAL;
            }
            return Ok(());
        };
        if !show.options.has_output() {
            show.set_window_size(size);
        }
        show.runs_culled_passes = self.ui.runs_culled_passes(&show);
        let mut commands = if draws_show { show.record_frame(gpu)? } else { Commands::new(gpu, "desk") };
        self.ui.update_key_hint(&self.window, &show);
        let bare_picture = self.bare_picture(&show);
        self.is_still = bare_picture.is_some() && bare_picture == self.presented;
        self.presented = bare_picture;
        canvas.paint(if self.ui.fits_picture() { None } else { show.picture() }, &mut commands);
        self.ui.draw(&self.window, gpu, &canvas.view, &mut commands, &mut show)?;
        if draws_show {
            show.submit(commands)?;
        } else {
            commands.submit()?;
        }
        show.follow_desk();
        MutexGuard::unlock_fair(show);
        // Wayland then asks for no further frame while the window is hidden, so that presenting never waits for it.
        self.window.pre_present_notify();
        canvas.present(gpu)
    }
}
