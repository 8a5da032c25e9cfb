//! Keeps the screensaver off and the machine awake while there is an audience. Each system has its own way.

use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use system::Inhibitor;

/// Shorter than the shortest idle time that a desktop offers.
const RENEWAL_INTERVAL: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct KeepAwake(Option<Held>);

struct Held {
    /// `None` if the system cannot be asked.
    inhibitor: Option<Inhibitor>,
    renew_at: Instant,
    /// Keep this field last: fields drop in order, and on Wayland the inhibitor refers to the window's surface.
    window: Arc<Window>,
}

impl KeepAwake {
    /// `window` is what the audience sees, if there is an audience. Returns when to call this again.
    pub fn follow(&mut self, window: Option<&Arc<Window>>, event_loop: &ActiveEventLoop) -> Option<Instant> {
        self.0.take_if(|held| window.is_none_or(|window| !Arc::ptr_eq(window, &held.window)));
        let (window, now) = (window?, Instant::now());
        let hold =
            || Held { inhibitor: Inhibitor::new(window, event_loop), renew_at: now, window: window.clone() };
        let held = self.0.get_or_insert_with(hold);
        if now >= held.renew_at {
            held.renew_at = now + RENEWAL_INTERVAL;
            held.inhibitor.iter().for_each(Inhibitor::renew);
        }
        Some(held.renew_at)
    }
}

#[cfg(target_os = "linux")]
mod system {
    use wayland_client::backend::{Backend, ObjectId};
    use wayland_client::globals::{GlobalListContents, registry_queue_init};
    use wayland_client::protocol::wl_registry::{self, WlRegistry};
    use wayland_client::protocol::wl_surface::WlSurface;
    use wayland_client::{Connection, Dispatch, Proxy, QueueHandle, delegate_noop};
    use wayland_protocols::wp::idle_inhibit::zv1::client::zwp_idle_inhibit_manager_v1::ZwpIdleInhibitManagerV1;
    use wayland_protocols::wp::idle_inhibit::zv1::client::zwp_idle_inhibitor_v1::ZwpIdleInhibitorV1;
    use winit::event_loop::ActiveEventLoop;
    use winit::raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle};
    use winit::window::Window;

    use crate::app::live::x11::XServer;

    pub enum Inhibitor {
        X11(Box<XServer>),
        Wayland(ZwpIdleInhibitorV1, Connection),
    }

    /// None of the objects here has events that matter.
    struct Ignored;

    impl Dispatch<WlRegistry, GlobalListContents> for Ignored {
        fn event(
            _: &mut Self,
            _: &WlRegistry,
            _: wl_registry::Event,
            _: &GlobalListContents,
            _: &Connection,
            _: &QueueHandle<Self>,
        ) {
        }
    }
    delegate_noop!(Ignored: ZwpIdleInhibitManagerV1);
    delegate_noop!(Ignored: ZwpIdleInhibitorV1);

    fn on_wayland(window: &Window) -> Option<Inhibitor> {
        let handles = (window.display_handle().ok()?.as_raw(), window.window_handle().ok()?.as_raw());
        let (RawDisplayHandle::Wayland(display), RawWindowHandle::Wayland(own)) = handles else {
            return None;
        };
        // SAFETY: the display and the surface live as long as the window, which outlives the inhibitor.
        let (backend, id) = unsafe {
            let backend = Backend::from_foreign_display(display.display.as_ptr().cast());
            (backend, ObjectId::from_ptr(WlSurface::interface(), own.surface.as_ptr().cast()).ok()?)
        };
        let connection = Connection::from_backend(backend);
        let (globals, queue) = registry_queue_init::<Ignored>(&connection).ok()?;
        let manager: ZwpIdleInhibitManagerV1 = globals.bind(&queue.handle(), 1..=1, ()).ok()?;
        let inhibitor =
            manager.create_inhibitor(&WlSurface::from_id(&connection, id).ok()?, &queue.handle(), ());
        manager.destroy();
        Some(Inhibitor::Wayland(inhibitor, connection))
    }

    impl Inhibitor {
        pub fn new(window: &Window, event_loop: &ActiveEventLoop) -> Option<Self> {
            let Some(server) = XServer::connect(event_loop) else { return on_wayland(window) };
            server.suspend_screensaver();
            Some(Self::X11(server.into()))
        }

        pub fn renew(&self) {
            match self {
                Self::X11(server) => server.reset_idle_time(),
                Self::Wayland(_, connection) => _ = connection.flush(),
            }
        }
    }

    impl Drop for Inhibitor {
        fn drop(&mut self) {
            if let Self::Wayland(inhibitor, _) = self {
                inhibitor.destroy();
            }
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use winit::event_loop::ActiveEventLoop;
    use winit::window::Window;

    pub struct Inhibitor {
        _held: keepawake::KeepAwake,
    }

    impl Inhibitor {
        pub fn new(_: &Window, _: &ActiveEventLoop) -> Option<Self> {
            let held =
                keepawake::Builder::default().display(true).idle(true).reason("a show is playing").create();
            Some(Self { _held: held.ok()? })
        }

        pub fn renew(&self) {}
    }
}
