//! `--output`: a window that fills one monitor, for as long as that is plugged in.

use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::event_loop::ActiveEventLoop;
use winit::monitor::MonitorHandle;
use winit::window::{Fullscreen, Window};

use crate::source::{Diagnostic, list_of};

/// No system tells a program when a monitor comes or goes.
const LOOK_INTERVAL: Duration = Duration::from_millis(500);

pub struct Output {
    /// The monitor's whole name. Its number may be another's after a cable has been pulled.
    pub monitor: String,
    /// `None` while the monitor is away, since the system would move it over the desk.
    pub window: Option<Arc<Window>>,
    /// Its last, so that a pulled cable does not resize the buffers.
    size: [u32; 2],
    pub next_look_at: Instant,
}

fn name_of(monitor: &MonitorHandle) -> String {
    monitor.name().unwrap_or_default()
}

fn choose(wish: &str, monitors: &[MonitorHandle]) -> Result<MonitorHandle, Diagnostic> {
    let numbered = wish.parse().ok().map(|number: usize| monitors.get(number));
    let named = || {
        let has_name = |monitor: &&MonitorHandle| name_of(monitor).eq_ignore_ascii_case(wish);
        let has_part =
            |monitor: &&MonitorHandle| name_of(monitor).to_lowercase().contains(&wish.to_lowercase());
        monitors.iter().find(has_name).or(monitors.iter().find(has_part))
    };
    numbered.unwrap_or_else(named).cloned().ok_or_else(|| {
        let names: Vec<_> = monitors
            .iter()
            .enumerate()
            .map(|(number, monitor)| format!("{number}: {}", name_of(monitor)))
            .collect();
        let error = Diagnostic::error(format!("there is no monitor `{wish}`"));
        error.note(format!("there are {}", list_of(names.iter().map(String::as_str), "and")))
    })
}

fn fill(monitor: &MonitorHandle, event_loop: &ActiveEventLoop) -> Result<Arc<Window>, Diagnostic> {
    // The place and the size count where no window manager makes it full screen.
    let attributes = Window::default_attributes()
        .with_title("output - grimoire")
        .with_decorations(false)
        .with_active(false)
        .with_position(monitor.position())
        .with_inner_size(monitor.size())
        .with_fullscreen(Some(Fullscreen::Borderless(Some(monitor.clone()))));
    let window = event_loop.create_window(attributes);
    let window = window.map_err(|cause| Diagnostic::error(format!("cannot open the output: {cause}")))?;
    window.set_cursor_visible(false);
    Ok(Arc::new(window))
}

impl Output {
    pub fn open(wish: &str, event_loop: &ActiveEventLoop) -> Result<Self, Diagnostic> {
        let monitor = choose(wish, &event_loop.available_monitors().collect::<Vec<_>>())?;
        Ok(Self {
            monitor: name_of(&monitor),
            window: Some(fill(&monitor, event_loop)?),
            size: monitor.size().into(),
            next_look_at: Instant::now() + LOOK_INTERVAL,
        })
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Returns whether its window is another than before.
    pub fn look(&mut self, event_loop: &ActiveEventLoop) -> bool {
        if Instant::now() < self.next_look_at {
            return false;
        }
        self.next_look_at = Instant::now() + LOOK_INTERVAL;
        let monitor = event_loop.available_monitors().find(|monitor| name_of(monitor) == self.monitor);
        let Some(monitor) = monitor else { return self.window.take().is_some() };
        self.size = <[u32; 2]>::from(monitor.size()).map(|side| side.max(1));
        if self.window.is_some() {
            return false;
        }
        self.window = fill(&monitor, event_loop).ok();
        self.window.is_some()
    }
}
