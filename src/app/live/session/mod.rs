//! The main thread's part: the windows, their input and the device, from opening to closing. Start at
//! [`Session::schedule`].
//!
//! `desk` draws the main window, and `events` handles input.

mod desk;
mod events;

use std::sync::Arc;
use std::time::{Duration, Instant};

use grimoire_diagnostics::code::INTERNAL_ERROR;
use grimoire_diagnostics::{Diagnostic, Report};
use parking_lot::Mutex;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Window, WindowId};

use super::awake::KeepAwake;
use super::display::{Display, Pacing, Surface};
use super::output::OutputWindow;
use super::reopen::{Reopened, Reopening};
use super::show::{Show, ShowThread};
use super::ui::Topic;
use super::{Options, TIME_TO_CLOSE, Waker};
use crate::Result;
use crate::app::code;
use crate::render::gpu::WeakGpu;
use desk::Desk;
use events::InputState;

/// A kiosk ends if one frame takes this long, so that whatever started it can start it again.
const STUCK_TIME: Duration = Duration::from_secs(30);

pub struct Session {
    options: Options,
    awake: KeepAwake,
    /// `None` in a kiosk.
    desk: Option<Desk>,
    output: Option<OutputWindow>,
    /// `None` without an audience. The desk then draws the show.
    show_thread: Option<ShowThread>,
    show: Arc<Mutex<Show>>,
    /// The events since the show was last locked. Locking it for each event could take a frame each time.
    events: Vec<(WindowId, WindowEvent)>,
    input: InputState,
    /// `None` while there is no device, and `reopening` is then `Some`.
    display: Option<Display>,
    reopening: Option<Reopening>,
}

impl Session {
    pub fn open(options: &Options, waker: &Waker, event_loop: &ActiveEventLoop) -> Result<Self> {
        let output = options.has_output().then(|| OutputWindow::open(options, event_loop)).transpose()?;
        let show = Show::new(options, waker)?;
        let desk = (!options.is_kiosk).then(|| Desk::open(&show, waker, event_loop)).transpose()?;
        let show = Arc::new(Mutex::new(show));
        let mut session = Self {
            options: options.clone(),
            awake: KeepAwake::default(),
            desk,
            output,
            show_thread: options.has_audience().then(|| ShowThread::start(show.clone(), waker.clone())),
            show,
            events: Vec::new(),
            input: InputState::default(),
            display: None,
            reopening: None,
        };
        session.follow_windows();
        if options.is_kiosk {
            session.watch_for_hangs();
        }
        match session.first_window() {
            Some((window, pacing)) => {
                let surface = Display::open(&options.adapter, &window, pacing, event_loop)?;
                session.show.lock().use_device(&surface.display.gpu);
                session.use_surface(surface);
            }
            None => session.reopening = Some(Reopening::after(None, true)),
        }
        Ok(session)
    }

    fn output_window(&self) -> Option<&Arc<Window>> {
        self.output.as_ref()?.window.as_ref()
    }

    /// The window that the device is opened for.
    fn first_window(&self) -> Option<(Arc<Window>, Pacing)> {
        match &self.desk {
            Some(desk) if self.show_thread.is_some() => Some((desk.window.clone(), Pacing::Free)),
            Some(desk) => Some((desk.window.clone(), Pacing::VerticalSync)),
            None => Some((self.output_window()?.clone(), Pacing::VerticalSync)),
        }
    }

    /// `surface` is that of [`Self::first_window`], on a new device.
    fn use_surface(&mut self, surface: Surface) {
        self.display = Some(surface.display.clone());
        self.reopening = None;
        match &mut self.desk {
            Some(desk) => {
                desk.use_surface(Some(surface));
                self.connect_output(None);
            }
            None => self.connect_output(Some(surface)),
        }
    }

    /// Gives the show's thread the surface of the output window as it is now, which is made unless it is given.
    fn connect_output(&mut self, given: Option<Surface>) {
        let (Some(output), Some(thread)) = (&mut self.output, &self.show_thread) else { return };
        let make = || Some(self.display.as_ref()?.surface_of(output.window.as_ref()?, Pacing::VerticalSync));
        let surface = given.map(Ok).or_else(make).transpose().unwrap_or_else(|error| {
            // The next poll of the monitors opens another window.
            (output.window, output.error) = (None, Some(error));
            None
        });
        thread.set_output(surface);
        self.follow_windows();
    }

    /// Tells the show the size and the rate of the window that the audience sees.
    fn follow_windows(&mut self) {
        let (size, rate) = match (&self.output, &self.desk) {
            (Some(output), _) => {
                (output.window.as_ref().map(|window| window.inner_size()), output.refresh_rate())
            }
            (None, Some(desk)) => (Some(desk.window.inner_size()), desk.refresh_rate()),
            (None, None) => unreachable!("a kiosk has an output"),
        };
        let mut show = self.show.lock();
        show.set_refresh_rate(rate);
        if let Some(size) = size {
            show.set_window_size(size.into());
        }
        if let Some((output, thread)) = self.output.as_ref().zip(self.show_thread.as_ref()) {
            show.notices.set(Topic::Output, output.error.clone().map(Report::from));
            show.has_news = true;
            thread.repaint(size.map_or([0; 2], Into::into));
        }
    }

    pub fn handle(&mut self, window: WindowId, event: WindowEvent, event_loop: &ActiveEventLoop) {
        let is_of_desk = self.desk.as_ref().is_some_and(|desk| desk.window.id() == window);
        match event {
            WindowEvent::RedrawRequested if is_of_desk => {
                self.apply_events(event_loop);
                self.desk.as_mut().expect("the window is the desk's").draw(&self.show);
            }
            WindowEvent::RedrawRequested => self.follow_windows(),
            WindowEvent::Resized(_) | WindowEvent::Moved(_) => {
                self.input.has_window_changed = true;
                self.events.push((window, event));
            }
            event => self.events.push((window, event)),
        }
    }

    /// Lets go of a device that the show has lost, and tries to open a new one when that is due.
    fn replace_lost_device(&mut self, is_lost: bool, event_loop: &ActiveEventLoop) -> Result<()> {
        if is_lost && let Some(display) = self.display.take() {
            self.reopening = Some(Reopening::after(Some(&display.gpu), self.options.is_kiosk));
            self.desk.iter_mut().for_each(|desk| desk.use_surface(None));
            self.connect_output(None);
        }
        let Some(((window, pacing), reopening)) = self.first_window().zip(self.reopening.as_mut()) else {
            return Ok(());
        };
        match reopening.attempt(|| Display::open(&self.options.adapter, &window, pacing, event_loop)) {
            Some(Ok(Reopened { surface, warning })) => {
                let mut show = self.show.lock();
                show.notices.set_adapter_warning(warning.map(Report::from));
                show.use_new_device(&surface.display.gpu);
                drop(show);
                self.use_surface(surface);
            }
            // A fresh process may have better luck, so a kiosk ends too.
            Some(Err(report)) => return Err(report),
            None => {}
        }
        Ok(())
    }

    /// Does what is due. Returns when the event loop should wake next.
    pub fn schedule(&mut self, event_loop: &ActiveEventLoop) -> Result<Option<Instant>> {
        if self.show_thread.as_ref().is_some_and(ShowThread::has_crashed) {
            return Err(
                Diagnostic::error(INTERNAL_ERROR, "the thread that draws the show has crashed").into()
            );
        }
        if self.output.as_mut().is_some_and(|output| output.poll(event_loop)) {
            self.connect_output(None);
        }
        self.apply_events(event_loop);
        let mut show = self.show.lock();
        let Show { remote, set, .. } = &mut *show;
        remote.poll_midi(set, &self.options);
        let show_poll = if self.show_thread.is_none() { show.poll() } else { None };
        let desk_poll = self.desk.as_mut().and_then(|desk| desk.schedule(&mut show));
        let is_lost = show.gpu().is_none();
        drop(show);
        self.replace_lost_device(is_lost, event_loop)?;

        let desk = self.desk.as_ref().filter(|desk| self.options.has_audience() || desk.is_full_screen());
        let watched = self.output_window().or(desk.map(|desk| &desk.window)).cloned();
        let awake_poll = self.awake.follow(watched.as_ref(), event_loop);
        let reopening =
            self.first_window().and(self.reopening.as_ref()).map(|reopening| reopening.next_attempt_at);
        let output_poll = self.output.as_ref().map(|output| output.next_poll_at);
        Ok([show_poll, desk_poll, awake_poll, reopening, output_poll].into_iter().flatten().min())
    }

    /// Starts a thread that ends the process if the show is ever stuck in a frame.
    fn watch_for_hangs(&self) {
        let (show, options) = (Arc::downgrade(&self.show), self.options.clone());
        std::thread::spawn(move || {
            while let Some(show) = show.upgrade() {
                if show.try_lock_for(STUCK_TIME).is_none() {
                    let message =
                        format!("the show has been stuck for {} seconds, so it ends", STUCK_TIME.as_secs());
                    (options.tell)(&Diagnostic::error(code::KIOSK_STUCK, message).into());
                    (options.exit_at_once)(1);
                }
                drop(show);
                std::thread::sleep(Duration::from_secs(1));
            }
        });
    }

    pub fn weak_gpu(&self) -> Option<WeakGpu> {
        self.display.as_ref().map(|display| display.gpu.weak_gpu())
    }

    /// Finishes every file. The device is closed only when the session is dropped.
    pub fn close(&mut self) -> Result<()> {
        if let Some(thread) = self.show_thread.take() {
            thread.stop(TIME_TO_CLOSE / 2);
        }
        self.show.lock().close()
    }
}
