//! `--output`: a window that fills one monitor, for as long as that is plugged in.

use std::sync::Arc;
use std::time::{Duration, Instant};

use grimoire_diagnostics::Diagnostic;
use winit::dpi::PhysicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Fullscreen, Window, WindowLevel};

use super::monitors::{Monitor, Monitors};

/// winit has no event for a monitor that comes or goes.
const LOOK_INTERVAL: Duration = Duration::from_millis(500);

pub struct Output {
    /// As it last was, so that a pulled cable does not resize the buffers. It is found again by its name.
    pub monitor: Monitor,
    /// `None` while the monitor is away, since the system would move it over the desk.
    pub window: Option<Arc<Window>>,
    pub next_look_at: Instant,
    monitors: Monitors,
}

fn choose(wish: &str, mut monitors: Vec<Monitor>) -> Result<Monitor, Diagnostic> {
    let lower = wish.to_lowercase();
    let names = || monitors.iter().map(|monitor| monitor.name.to_lowercase());
    let named = || names().position(|name| name == lower).or(names().position(|name| name.contains(&lower)));
    if let Some(number) = wish.parse().ok().or_else(named).filter(|number| *number < monitors.len()) {
        return Ok(monitors.swap_remove(number));
    }
    let mut error =
        Diagnostic::error(grimoire_diagnostics::code::TODO, format!("there is no monitor `{wish}`"));
    for (number, Monitor { name, size: [width, height], .. }) in monitors.iter().enumerate() {
        error = error.note(format!("{number} is `{name}`, of {width}x{height}"));
    }
    Err(error)
}

fn fill(monitor: &Monitor, event_loop: &ActiveEventLoop) -> Result<Arc<Window>, Diagnostic> {
    // The place and the size count where nothing makes it full screen.
    let attributes = Window::default_attributes()
        .with_title("output - grimoire")
        .with_decorations(false)
        .with_active(false)
        .with_position(monitor.position)
        .with_inner_size(PhysicalSize::<u32>::from(monitor.size));
    let attributes = match &monitor.handle {
        Some(handle) => attributes.with_fullscreen(Some(Fullscreen::Borderless(Some(handle.clone())))),
        None => attributes.with_window_level(WindowLevel::AlwaysOnTop),
    };
    let window = event_loop.create_window(attributes);
    let window = window.map_err(|cause| {
        Diagnostic::error(grimoire_diagnostics::code::TODO, format!("cannot open the output: {cause}"))
    })?;
    window.set_cursor_visible(false);
    Ok(Arc::new(window))
}

impl Output {
    pub fn open(wish: &str, event_loop: &ActiveEventLoop) -> Result<Self, Diagnostic> {
        let monitors = Monitors::new(event_loop);
        let monitor = choose(wish, monitors.list(event_loop))?;
        let window = Some(fill(&monitor, event_loop)?);
        Ok(Self { monitor, window, next_look_at: Instant::now() + LOOK_INTERVAL, monitors })
    }

    /// Returns whether its window is another than before.
    pub fn look(&mut self, event_loop: &ActiveEventLoop) -> bool {
        if Instant::now() < self.next_look_at {
            return false;
        }
        self.next_look_at = Instant::now() + LOOK_INTERVAL;
        let mut namesakes = self.monitors.list(event_loop);
        namesakes.retain(|monitor| monitor.name == self.monitor.name);
        // Two monitors of one make may have one name.
        let likeliest = namesakes.into_iter().max_by_key(|monitor| monitor.position == self.monitor.position);
        let Some(monitor) = likeliest else { return self.window.take().is_some() };
        let has_moved = (monitor.position, monitor.size) != (self.monitor.position, self.monitor.size);
        self.monitor = monitor;
        if self.window.is_some() && !has_moved {
            return false;
        }
        self.window = fill(&self.monitor, event_loop).ok();
        true
    }
}
