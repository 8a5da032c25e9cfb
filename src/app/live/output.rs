//! `--output`: a window that fills one monitor, for as long as that monitor is plugged in.

use std::sync::Arc;
use std::time::{Duration, Instant};

use grimoire_diagnostics::Diagnostic;
use winit::dpi::PhysicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Fullscreen, Window, WindowLevel};

use super::monitors::{Monitor, Monitors};
use crate::app::code;

/// winit has no event for a monitor that is plugged in or pulled out, so the monitors are polled.
const POLL_INTERVAL: Duration = Duration::from_millis(500);

pub struct OutputWindow {
    /// The monitor as it was last seen, so that a pulled cable does not resize the buffers. It is found again by name.
    pub monitor: Monitor,
    /// `None` while the monitor is unplugged, since the system would move the window over the desk (the main window).
    pub window: Option<Arc<Window>>,
    pub next_poll_at: Instant,
    monitors: Monitors,
}

fn choose(wish: &str, mut monitors: Vec<Monitor>) -> Result<Monitor, Diagnostic> {
    let lower = wish.to_lowercase();
    let names = || monitors.iter().map(|monitor| monitor.name.to_lowercase());
    let named = || names().position(|name| name == lower).or(names().position(|name| name.contains(&lower)));
    if let Some(number) = wish.parse().ok().or_else(named).filter(|number| *number < monitors.len()) {
        return Ok(monitors.swap_remove(number));
    }
    let mut error = Diagnostic::error(code::MISSING_MONITOR, format!("there is no monitor `{wish}`"));
    for (number, Monitor { name, size: [width, height], .. }) in monitors.iter().enumerate() {
        error = error.note(format!("{number} is `{name}`, of {width}x{height}"));
    }
    Err(error)
}

fn fill(monitor: &Monitor, event_loop: &ActiveEventLoop) -> Result<Arc<Window>, Diagnostic> {
    // The position and the size matter where no window manager makes the window full screen.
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
        Diagnostic::error(code::WINDOW_FAILED, format!("cannot open the output: {cause}"))
    })?;
    window.set_cursor_visible(false);
    Ok(Arc::new(window))
}

impl OutputWindow {
    pub fn open(wish: &str, event_loop: &ActiveEventLoop) -> Result<Self, Diagnostic> {
        let monitors = Monitors::new(event_loop);
        let monitor = choose(wish, monitors.list(event_loop))?;
        let window = Some(fill(&monitor, event_loop)?);
        Ok(Self { monitor, window, next_poll_at: Instant::now() + POLL_INTERVAL, monitors })
    }

    /// Follows the monitor as it comes, goes or moves. Returns whether the window was opened, closed or replaced.
    pub fn poll(&mut self, event_loop: &ActiveEventLoop) -> bool {
        if Instant::now() < self.next_poll_at {
            return false;
        }
        self.next_poll_at = Instant::now() + POLL_INTERVAL;
        let mut namesakes = self.monitors.list(event_loop);
        namesakes.retain(|monitor| monitor.name == self.monitor.name);
        // Two monitors of the same model may have the same name.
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
