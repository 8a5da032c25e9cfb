//! The monitors that are plugged in just now.

use std::fmt;

use grimoire_diagnostics::guard::guarded;
use winit::dpi::PhysicalPosition;
use winit::event_loop::ActiveEventLoop;
use winit::monitor::MonitorHandle;
use winit::window::Window;

#[cfg(target_os = "linux")]
use super::x11::XServer;

pub struct Monitor {
    pub name: String,
    pub position: PhysicalPosition<i32>,
    pub size: [u32; 2],
    /// `None` if winit knows no monitor at this position and size.
    pub handle: Option<MonitorHandle>,
}

/// On macOS and Windows a name is only a number, so the size and the place tell which monitor is meant.
impl fmt::Display for Monitor {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { name, position: PhysicalPosition { x, y }, size: [width, height], .. } = self;
        write!(out, "`{name}`, of {width}x{height} at {x},{y}")
    }
}

/// The frames per second of a monitor, or 60 if it does not say.
pub fn refresh_rate(monitor: Option<&MonitorHandle>) -> f64 {
    let millihertz = guarded(|| monitor?.refresh_rate_millihertz()).ok().flatten();
    millihertz.filter(|rate| *rate > 0).map_or(60.0, |rate| 1e-3 * f64::from(rate))
}

/// Leaves out a monitor that cannot be described. On Windows, winit panics over one that has just been unplugged.
fn described<T>(handles: impl Iterator<Item = T>, describe: impl Fn(T) -> Monitor) -> Vec<Monitor> {
    handles.filter_map(|handle| guarded(|| describe(handle)).ok()).collect()
}

pub struct Monitors {
    /// On X11, winit's list of monitors never changes after the start, so the X server is asked directly.
    #[cfg(target_os = "linux")]
    x11: Option<XServer>,
}

#[cfg(target_os = "linux")]
impl Monitors {
    pub fn new(event_loop: &ActiveEventLoop) -> Self {
        Self { x11: XServer::connect(event_loop) }
    }

    /// Whether nothing places windows, makes them full screen or gives them the focus.
    pub fn lack_window_manager(&self) -> bool {
        self.x11.as_ref().is_some_and(|server| !server.has_window_manager())
    }

    pub fn focus(&self, window: &Window) {
        match &self.x11 {
            Some(server) if self.lack_window_manager() => server.focus(window),
            _ => window.focus_window(),
        }
    }
}

#[cfg(not(target_os = "linux"))]
impl Monitors {
    pub fn new(_: &ActiveEventLoop) -> Self {
        Self {}
    }

    pub fn lack_window_manager(&self) -> bool {
        false
    }

    pub fn focus(&self, window: &Window) {
        window.focus_window();
    }
}

impl Monitors {
    pub fn list(&self, event_loop: &ActiveEventLoop) -> Vec<Monitor> {
        #[cfg(target_os = "linux")]
        if let Some(mut monitors) = self.x11.as_ref().and_then(XServer::monitors) {
            for Monitor { position, size, handle, .. } in &mut monitors {
                let is_same =
                    |known: &MonitorHandle| known.position() == *position && known.size() == (*size).into();
                *handle = event_loop.available_monitors().find(is_same);
            }
            return monitors;
        }
        described(event_loop.available_monitors(), |handle| Monitor {
            name: handle.name().unwrap_or_default(),
            position: handle.position(),
            size: handle.size().into(),
            handle: Some(handle),
        })
    }
}

#[test]
fn a_monitor_that_goes_while_it_is_described_is_left_out() {
    let listed = described([0, 1, 1920].into_iter(), |x| {
        assert_ne!(x, 1, "the monitor has gone");
        Monitor { name: "Monitor #1".into(), position: (x, 0).into(), size: [1920, 1080], handle: None }
    });
    let names = Vec::from_iter(listed.iter().map(Monitor::to_string));
    assert_eq!(names, ["`Monitor #1`, of 1920x1080 at 0,0", "`Monitor #1`, of 1920x1080 at 1920,0"]);
}
