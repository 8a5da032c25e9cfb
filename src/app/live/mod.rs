//! The live window: plays scenes, and reloads them when their files change.
//!
//! Start at [`play`], and then read `session`, which owns everything below. The *desk* is the main window, in which the
//! performer sees the panel and the errors. The audience may see another window, the `--output`.
//!
//! - Scenes: `set` switches among them, `slot` holds each one's state, and `timeline` its time.
//! - Reloading: `file_watcher` notices edits, `reload` builds them, `optimizer` optimises them afterwards, and `reopen` replaces a lost device.
//! - Input: `keys`, `remote` (MIDI and OSC), `signals`, `metronome`, `knobs`, and `save` for "Save to scene".
//! - Output: `display`, `output`, `monitors`, `recorder`, `send` and `take_recorder`.
//! - Overlays: `ui` draws the panel, the errors and the probe, whose selection is in `probe_state`.

mod display;
mod file_watcher;
mod keys;
mod knobs;
mod metronome;
mod monitors;
mod optimizer;
mod output;
mod probe_state;
mod recorder;
mod reload;
mod remote;
mod reopen;
mod save;
mod send;
mod session;
mod set;
mod signals;
mod slot;
mod take_recorder;
mod timeline;
mod ui;

use std::net::SocketAddr;
use std::path::PathBuf;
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

pub use super::take::MAX_SCENES;

/// On closing, a build or a frame that takes longer than this is abandoned.
const TIME_TO_CLOSE: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct Options {
    /// Never empty.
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
    /// The scene's resolution as a multiple of the window's, along each side.
    pub scale: f64,
    /// Time moves in steps of this rate, instead of with the wall clock.
    pub fixed_rate: Option<f64>,
    /// The time at which each scene starts, in seconds.
    pub start: f64,
    pub records: bool,
    pub is_full_screen: bool,
    /// Prints diagnostics.
    pub tell: fn(&Report),
    /// Prints a status line.
    pub mention: fn(&str),
    /// Ends the process with a status, whatever its threads are doing.
    pub exit_at_once: fn(i32) -> !,
}

/// What other threads send to the event loop.
enum UserEvent {
    /// A build has ended. Holds the scene's index in the compositor.
    Built(usize, Box<Result<reload::Built>>),
    /// A scene has been optimised. Holds the scene's index in the compositor.
    Optimized(usize, Box<optimizer::Optimized>),
    /// A video or a device has something new, or a file has been written.
    Wake,
    /// A MIDI or OSC signal has arrived, or the MIDI inputs have changed. The event only wakes the loop.
    Remote,
    Interrupted,
}

/// Runs the window until it closes. `on_interrupt` is given a callback that closes the window cleanly.
pub fn play(options: Options, on_interrupt: impl FnOnce(Box<dyn Fn() + Send>)) -> Result<()> {
    let event_loop = EventLoop::with_user_event().build().map_err(|_| {
        Diagnostic::error(code::NO_WINDOW, "cannot open a window, since there is no display")
            .note("`grimoire render` needs none")
    })?;
    let proxy = event_loop.create_proxy();
    let interrupter = event_loop.create_proxy();
    let has_closed_files = Arc::new(Mutex::new(false));
    let (watched, for_watchdog) = (has_closed_files.clone(), options.clone());
    on_interrupt(Box::new(move || {
        _ = interrupter.send_event(UserEvent::Interrupted);
        let (watched, options) = (watched.clone(), for_watchdog.clone());
        std::thread::spawn(move || exit_if_stuck(&watched, &options));
    }));
    let mut app = App { options, proxy, has_closed_files, session: None, weak_gpu: None, outcome: Ok(()) };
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
    proxy: EventLoopProxy<UserEvent>,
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
            let opened = Session::open(&self.options, &self.proxy, event_loop)
                .map(|session| self.session = Some(session));
            self.stop_on_error(opened, event_loop);
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, event: UserEvent) {
        let Some(session) = &mut self.session else { return };
        match event {
            UserEvent::Built(number, outcome) => session.adopt(number, *outcome),
            UserEvent::Optimized(number, optimized) => session.adopt_optimized(number, &optimized),
            UserEvent::Remote => {}
            UserEvent::Wake => session.wake(),
            UserEvent::Interrupted => event_loop.exit(),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, window: WindowId, event: WindowEvent) {
        if !event_loop.exiting()
            && let Some(session) = &mut self.session
        {
            session.handle(window, &event, event_loop);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let reopened = self.session.as_mut().map_or(Ok(()), Session::reopen);
        self.stop_on_error(reopened, event_loop);
        let next = self.session.as_mut().and_then(|session| session.schedule(event_loop));
        event_loop.set_control_flow(next.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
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
