//! What the window asks of an X server directly, since winit does not offer it.

use winit::event_loop::ActiveEventLoop;
use winit::platform::x11::ActiveEventLoopExtX11;
use x11rb::connection::Connection;
use x11rb::protocol::randr::{ConnectionExt as _, MonitorInfo};
use x11rb::protocol::screensaver::ConnectionExt as _;
use x11rb::protocol::xproto::{ConnectionExt as _, EventMask, InputFocus, ScreenSaver, Window};
use x11rb::rust_connection::RustConnection;

use super::monitors::Monitor;

pub struct XServer {
    connection: RustConnection,
    root: Window,
}

impl XServer {
    /// `None` on Wayland.
    pub fn connect(event_loop: &ActiveEventLoop) -> Option<Self> {
        let (connection, screen) = event_loop.is_x11().then(|| RustConnection::connect(None).ok())??;
        let root = connection.setup().roots.get(screen)?.root;
        Some(Self { connection, root })
    }

    pub fn monitors(&self) -> Option<Vec<Monitor>> {
        let described = |info: &MonitorInfo| {
            let name = self.connection.get_atom_name(info.name).ok()?.reply().ok()?.name;
            Some(Monitor {
                name: String::from_utf8_lossy(&name).into(),
                position: (info.x, info.y).into(),
                size: [info.width, info.height].map(u32::from),
                handle: None,
            })
        };
        let listed = self.connection.randr_get_monitors(self.root, true).ok()?.reply().ok()?;
        listed.monitors.iter().map(described).collect()
    }

    /// A window manager is the client to which the server redirects the requests for top-level windows.
    pub fn has_window_manager(&self) -> bool {
        let attributes =
            self.connection.get_window_attributes(self.root).ok().and_then(|asked| asked.reply().ok());
        attributes
            .is_none_or(|attributes| attributes.all_event_masks.contains(EventMask::SUBSTRUCTURE_REDIRECT))
    }

    pub fn focus(&self, window: &winit::window::Window) {
        let id = u64::from(window.id()) as Window;
        _ = self
            .connection
            .set_input_focus(InputFocus::POINTER_ROOT, id, x11rb::CURRENT_TIME)
            .map(|asked| asked.check());
    }

    /// Stops the server's screensaver and its power saving, until this connection is closed.
    pub fn suspend_screensaver(&self) {
        _ = self.connection.screensaver_suspend(1).map(|asked| asked.check());
    }

    /// Counts as input, for the desktops that blank or lock the screen by a timer of their own.
    pub fn reset_idle_time(&self) {
        _ = self.connection.force_screen_saver(ScreenSaver::RESET).map(|asked| asked.check());
    }
}
