//! `--output` and `--kiosk`: a window that fills one monitor, for as long as that monitor is plugged in.

use std::sync::Arc;
use std::time::{Duration, Instant};

use grimoire_diagnostics::Diagnostic;
use winit::dpi::PhysicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Fullscreen, Window, WindowLevel};

use super::Options;
use super::monitors::{Monitor, Monitors, refresh_rate};
use crate::app::code;

/// winit has no event for a monitor that is plugged in or pulled out, so the monitors are polled.
const POLL_INTERVAL: Duration = Duration::from_millis(500);

pub struct OutputWindow {
    /// `None` while the monitor is unplugged, since the system would move the window over the desk (the main window).
    pub window: Option<Arc<Window>>,
    /// Why there is no window.
    pub error: Option<Diagnostic>,
    pub next_poll_at: Instant,
    /// The monitor as it was last seen. It is found again by name.
    monitor: Option<Monitor>,
    /// The name or the number that the user gave. Without one, any monitor will do.
    wish: Option<String>,
    is_kiosk: bool,
    monitors: Monitors,
}

fn choose(wish: Option<&str>, mut monitors: Vec<Monitor>) -> Result<Monitor, Diagnostic> {
    let Some(wish) = wish else {
        let none = || Diagnostic::error(code::MISSING_MONITOR, "there is no monitor");
        return monitors.into_iter().next().ok_or_else(none);
    };
    let lower = wish.to_lowercase();
    let names = || monitors.iter().map(|monitor| monitor.name.to_lowercase());
    let named = || names().position(|name| name == lower).or(names().position(|name| name.contains(&lower)));
    if let Some(number) = wish.parse().ok().or_else(named).filter(|number| *number < monitors.len()) {
        return Ok(monitors.swap_remove(number));
    }
    let mut error = Diagnostic::error(code::MISSING_MONITOR, format!("there is no monitor `{wish}`"));
    for (number, monitor) in monitors.iter().enumerate() {
        error = error.note(format!("{number} is {monitor}"));
    }
    Err(error)
}

impl OutputWindow {
    /// A kiosk opens even without its monitor, which may be switched on after the machine.
    pub fn open(options: &Options, event_loop: &ActiveEventLoop) -> Result<Self, Diagnostic> {
        let mut output = Self {
            window: None,
            error: None,
            next_poll_at: Instant::now(),
            monitor: None,
            wish: options.output.clone(),
            is_kiosk: options.is_kiosk,
            monitors: Monitors::new(event_loop),
        };
        output.poll(event_loop);
        output.error.take_if(|_| !options.is_kiosk).map_or(Ok(output), Err)
    }

    pub fn refresh_rate(&self) -> f64 {
        refresh_rate(self.monitor.as_ref().and_then(|monitor| monitor.handle.as_ref()))
    }

    fn find_monitor(&self, event_loop: &ActiveEventLoop) -> Result<Monitor, Diagnostic> {
        let mut monitors = self.monitors.list(event_loop);
        let Some(last) = &self.monitor else { return choose(self.wish.as_deref(), monitors) };
        // Two monitors of the same model may have the same name.
        let likeness = |monitor: &Monitor| (monitor.name == last.name, monitor.position == last.position);
        // A kiosk has no desk to protect, so it takes a monitor that has come back under another name or number.
        if self.is_kiosk && !monitors.iter().any(|monitor| monitor.name == last.name) {
            monitors = Vec::from_iter(choose(self.wish.as_deref(), monitors));
        } else {
            monitors.retain(|monitor| monitor.name == last.name);
        }
        monitors.into_iter().max_by_key(likeness).ok_or_else(|| {
            Diagnostic::error(code::MISSING_MONITOR, format!("the monitor `{}` is gone", last.name))
                .note("the show goes on, and returns there when it does")
        })
    }

    fn fill(&self, monitor: &Monitor, event_loop: &ActiveEventLoop) -> Result<Arc<Window>, Diagnostic> {
        // The position and the size matter where no window manager makes the window full screen.
        let attributes = Window::default_attributes()
            .with_title(if self.is_kiosk { "kiosk - grimoire" } else { "output - grimoire" })
            .with_decorations(false)
            .with_active(self.is_kiosk)
            .with_position(monitor.position)
            .with_inner_size(PhysicalSize::<u32>::from(monitor.size));
        let attributes = match &monitor.handle {
            Some(handle) => attributes.with_fullscreen(Some(Fullscreen::Borderless(Some(handle.clone())))),
            None if self.is_kiosk && self.wish.is_none() => {
                attributes.with_fullscreen(Some(Fullscreen::Borderless(None)))
            }
            None => attributes.with_window_level(WindowLevel::AlwaysOnTop),
        };
        let window = event_loop.create_window(attributes);
        let window = window.map_err(|cause| {
            Diagnostic::error(code::WINDOW_FAILED, format!("cannot open the output: {cause}"))
        })?;
        window.set_cursor_visible(false);
        if self.is_kiosk {
            self.monitors.focus(&window);
        }
        Ok(Arc::new(window))
    }

    /// Follows the monitor as it comes, goes or moves. Returns whether the window or the error has changed.
    pub fn poll(&mut self, event_loop: &ActiveEventLoop) -> bool {
        if Instant::now() < self.next_poll_at {
            return false;
        }
        self.next_poll_at = Instant::now() + POLL_INTERVAL;
        let place = |monitor: &Monitor| (monitor.position, monitor.size);
        let found = self.find_monitor(event_loop);
        if self.window.is_some() && found.as_ref().ok().map(place) == self.monitor.as_ref().map(place) {
            return false;
        }
        let opened = found.and_then(|monitor| {
            let window = self.fill(&monitor, event_loop);
            self.monitor = Some(monitor);
            window
        });
        let error = opened.as_ref().err().cloned();
        self.window = opened.ok();
        std::mem::replace(&mut self.error, error) != self.error || self.window.is_some()
    }
}
