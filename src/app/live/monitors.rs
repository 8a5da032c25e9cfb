//! The monitors that are plugged in just now.

use winit::dpi::PhysicalPosition;
use winit::event_loop::ActiveEventLoop;
use winit::monitor::MonitorHandle;

pub struct Monitor {
    pub name: String,
    pub position: PhysicalPosition<i32>,
    pub size: [u32; 2],
    /// `None` if winit knows no monitor at this position and size.
    pub handle: Option<MonitorHandle>,
}

pub struct Monitors {
    /// On X11, winit's list of monitors never changes after the start, so the X server is asked directly.
    #[cfg(target_os = "linux")]
    x11: Option<x11::Server>,
}

impl Monitors {
    #[cfg(target_os = "linux")]
    pub fn new(event_loop: &ActiveEventLoop) -> Self {
        use winit::platform::x11::ActiveEventLoopExtX11;
        Self { x11: event_loop.is_x11().then(x11::Server::connect).flatten() }
    }

    #[cfg(not(target_os = "linux"))]
    pub fn new(_: &ActiveEventLoop) -> Self {
        Self {}
    }

    pub fn list(&self, event_loop: &ActiveEventLoop) -> Vec<Monitor> {
        #[cfg(target_os = "linux")]
        if let Some(mut monitors) = self.x11.as_ref().and_then(x11::Server::monitors) {
            for Monitor { position, size, handle, .. } in &mut monitors {
                let is_same =
                    |known: &MonitorHandle| known.position() == *position && known.size() == (*size).into();
                *handle = event_loop.available_monitors().find(is_same);
            }
            return monitors;
        }
        let described = |handle: MonitorHandle| Monitor {
            name: handle.name().unwrap_or_default(),
            position: handle.position(),
            size: handle.size().into(),
            handle: Some(handle),
        };
        event_loop.available_monitors().map(described).collect()
    }
}

#[cfg(target_os = "linux")]
mod x11 {
    use x11rb::connection::Connection;
    use x11rb::protocol::randr::{ConnectionExt as _, MonitorInfo};
    use x11rb::protocol::xproto::{ConnectionExt as _, Window};
    use x11rb::rust_connection::RustConnection;

    use super::Monitor;

    pub struct Server(RustConnection, Window);

    impl Server {
        pub fn connect() -> Option<Self> {
            let (connection, screen) = RustConnection::connect(None).ok()?;
            let root = connection.setup().roots.get(screen)?.root;
            Some(Self(connection, root))
        }

        pub fn monitors(&self) -> Option<Vec<Monitor>> {
            let Self(connection, root) = self;
            let described = |info: &MonitorInfo| {
                let name = connection.get_atom_name(info.name).ok()?.reply().ok()?.name;
                Some(Monitor {
                    name: String::from_utf8_lossy(&name).into(),
                    position: (info.x, info.y).into(),
                    size: [info.width, info.height].map(u32::from),
                    handle: None,
                })
            };
            connection
                .randr_get_monitors(*root, true)
                .ok()?
                .reply()
                .ok()?
                .monitors
                .iter()
                .map(described)
                .collect()
        }
    }
}
