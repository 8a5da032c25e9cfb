//! The live window: plays scenes, and reloads them when their files change.
//!
//! Start at [`play`]. The *desk* is the main window, in which the performer sees the panel and the errors. The *audience*
//! may see another window, the output, or a stream. `show` has everything that goes on without the desk, and `session` has the
//! windows.
//!
//! - Scenes: `playlist` lists them all, `set` fades between the loaded ones, `slot` holds each one's state, `timeline` its
//!   time and `scale` its resolution.
//! - Loading: `file_watcher` notices edits, `reload` builds them, `trial` tries a scene in another process first, and `reopen`
//!   replaces a lost device.
//! - Input: `keys`, `remote` (MIDI and OSC), `signals`, `metronome`, `knobs`, and `save` for "Save to scene".
//! - Output: `display`, `output`, `monitors`, `x11`, `awake`, `recorder`, `send` and `take_recorder`.
//! - Overlays: `ui` draws the panel, the errors and the probe, whose selection is in `probe_state`.

mod awake;
mod display;
mod file_watcher;
mod keys;
mod knobs;
mod metronome;
mod monitors;
mod output;
mod playlist;
mod probe_state;
mod recorder;
mod reload;
mod remote;
mod reopen;
mod save;
mod scale;
mod send;
mod session;
mod set;
mod show;
mod signals;
mod slot;
mod take_recorder;
mod timeline;
mod trial;
mod ui;
#[cfg(target_os = "linux")]
mod x11;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use grimoire_diagnostics::{Diagnostic, Report};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::WindowId;

use crate::Result;
use crate::app::code;
use crate::build::BuildOptions;
use crate::render::code::INTERRUPTED;
use crate::render::gpu::{AdapterChoice, RunOptions, WeakGpu};
use session::Session;

pub use scale::Scale;
pub use trial::serve_trials;

/// On closing, a build or a frame that takes longer than this is abandoned.
const TIME_TO_CLOSE: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct Options {
    /// Scenes, and folders of scenes. Never empty.
    pub scenes: Vec<PathBuf>,
    pub transition: Option<PathBuf>,
    pub fade_seconds: f64,
    pub osc: Option<SocketAddr>,
    /// Substrings of the names of the MIDI inputs to open.
    pub midi: Vec<String>,
    pub output: Option<String>,
    pub send: Option<String>,
    pub take: Option<PathBuf>,
    pub build: BuildOptions,
    pub adapter: AdapterChoice,
    /// The size in these options is the window's, in points.
    pub run: RunOptions,
    pub scale: Scale,
    /// Time moves in steps of this rate, instead of with the wall clock.
    pub fixed_rate: Option<f64>,
    /// The time at which each scene starts, in seconds.
    pub start: f64,
    pub records: bool,
    pub is_full_screen: bool,
    /// There is an output, and no desk.
    pub is_kiosk: bool,
    /// The seconds after which the set moves on to its next scene.
    pub advance: Option<f64>,
    pub shuffles: bool,
    /// Prints diagnostics.
    pub tell: fn(&Report),
    /// Prints a status line.
    pub mention: fn(&str),
    /// Ends the process with a status, whatever its threads are doing.
    pub exit_at_once: fn(i32) -> !,
}

impl Options {
    /// Whether a window fills a monitor with the picture alone.
    fn has_output(&self) -> bool {
        self.output.is_some() || self.is_kiosk
    }

    /// Whether the picture is seen somewhere other than the desk.
    fn has_audience(&self) -> bool {
        self.has_output() || self.send.is_some()
    }

    /// Whether the audience sees the picture through `--send` alone.
    fn has_only_stream(&self) -> bool {
        self.has_audience() && !self.has_output()
    }

    /// Whether the show must go on with nobody to help it.
    pub fn is_unattended(&self) -> bool {
        self.is_kiosk || self.advance.is_some()
    }
}

/// What other threads send to the event loop.
enum UserEvent {
    Wake,
    Interrupted,
}

/// Wakes the event loop from any thread. At most one wake-up waits at a time, however long the loop is held up.
#[derive(Clone)]
struct Waker {
    proxy: EventLoopProxy<UserEvent>,
    is_pending: Arc<AtomicBool>,
}

impl Waker {
    fn wake(&self) {
        if !self.is_pending.swap(true, Ordering::AcqRel) {
            // Sending fails only once the window is closed.
            _ = self.proxy.send_event(UserEvent::Wake);
        }
    }
}

/// Runs the window until it closes. `on_interrupt` is given a callback that closes the window cleanly.
pub fn play(options: Options, on_interrupt: impl FnOnce(Box<dyn Fn() + Send>)) -> Result<()> {
    let event_loop = EventLoop::with_user_event().build().map_err(|_| {
        Diagnostic::error(code::NO_WINDOW, "cannot open a window, since there is no display")
            .note("`grimoire render` needs none")
    })?;
    let waker = Waker { proxy: event_loop.create_proxy(), is_pending: Arc::default() };
    let interrupter = event_loop.create_proxy();
    let has_closed_files = Arc::new(Mutex::new(false));
    let (watched, for_watchdog) = (has_closed_files.clone(), options.clone());
    on_interrupt(Box::new(move || {
        _ = interrupter.send_event(UserEvent::Interrupted);
        let (watched, options) = (watched.clone(), for_watchdog.clone());
        std::thread::spawn(move || exit_if_stuck(&watched, &options));
    }));
    let mut app = App { options, waker, has_closed_files, session: None, weak_gpu: None, outcome: Ok(()) };
    event_loop
        .run_app(&mut app)
        .map_err(|cause| Diagnostic::error(code::WINDOW_FAILED, format!("the window failed: {cause}")))?;
    // A build may still be under way, and a process that exits while a thread is in the driver can crash.
    if let Some(weak_gpu) = app.weak_gpu {
        weak_gpu.wait(TIME_TO_CLOSE);
    }
    app.outcome
}

/// Ends the process if the window has not closed in time after an interrupt, since it is then stuck waiting for the
/// device.
fn exit_if_stuck(has_closed_files: &Mutex<bool>, options: &Options) {
    std::thread::sleep(TIME_TO_CLOSE);
    let has_closed_files = has_closed_files.lock().unwrap_or_else(PoisonError::into_inner);
    if !*has_closed_files {
        let error = Diagnostic::error(INTERRUPTED, "interrupted, and the window did not close in good order");
        (options.tell)(&error.note("a take or a recording has the frames so far").into());
    }
    (options.exit_at_once)(i32::from(!*has_closed_files));
}

struct App {
    /// Locked while the take and the recording are being closed, so that the watchdog cannot cut that short.
    has_closed_files: Arc<Mutex<bool>>,
    options: Options,
    waker: Waker,
    session: Option<Session>,
    /// Tells when the closed session's device has been released.
    weak_gpu: Option<WeakGpu>,
    outcome: Result<()>,
}

impl App {
    fn stop_on_error(&mut self, outcome: Result<()>, event_loop: &ActiveEventLoop) {
        if outcome.is_err() {
            self.outcome = outcome;
            event_loop.exit();
        }
    }
}

impl ApplicationHandler<UserEvent> for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.session.is_none() {
            let opened = Session::open(&self.options, &self.waker, event_loop)
                .map(|session| self.session = Some(session));
            self.stop_on_error(opened, event_loop);
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, event: UserEvent) {
        match event {
            UserEvent::Wake => _ = self.waker.is_pending.swap(false, Ordering::AcqRel),
            UserEvent::Interrupted => event_loop.exit(),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, window: WindowId, event: WindowEvent) {
        if !event_loop.exiting()
            && let Some(session) = &mut self.session
        {
            session.handle(window, event, event_loop);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let (Some(session), false) = (&mut self.session, event_loop.exiting()) else { return };
        let scheduled = session
            .schedule(event_loop)
            .map(|next| event_loop.set_control_flow(next.map_or(ControlFlow::Wait, ControlFlow::WaitUntil)));
        self.stop_on_error(scheduled, event_loop);
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Some(mut session) = self.session.take() {
            self.weak_gpu = session.weak_gpu();
            let mut has_closed_files = self.has_closed_files.lock().unwrap_or_else(PoisonError::into_inner);
            self.outcome = std::mem::replace(&mut self.outcome, Ok(())).and(session.close());
            *has_closed_files = self.outcome.is_ok();
        }
    }
}
