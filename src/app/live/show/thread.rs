//! The thread that draws the show while there is an audience. It never waits for the main thread, which the system may hold
//! up for as long as the desk is dragged or hidden.
//!
//! The two threads share the [`Show`] under a lock. Neither holds that lock while it waits for a window.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, unbounded};
use grimoire_diagnostics::Diagnostic;
use parking_lot::Mutex;

use super::Show;
use crate::app::live::Waker;
use crate::app::live::display::Surface;
use crate::render::gpu::Gpu;

/// With no frame due, the thread looks for work this often.
const POLL_INTERVAL: Duration = Duration::from_millis(8);

enum Request {
    Output(Option<Box<Surface>>),
    /// The output window needs a frame of this size, even if the show is paused.
    Repaint([u32; 2]),
}

pub struct ShowThread {
    requests: Sender<Request>,
    thread: JoinHandle<()>,
}

struct Projector {
    show: Arc<Mutex<Show>>,
    waker: Waker,
    output: Option<Box<Surface>>,
    output_size: [u32; 2],
    needs_repaint: bool,
}

impl Projector {
    fn run(mut self, requests: &Receiver<Request>) {
        loop {
            let (due, gpu) = self.poll();
            let now = Instant::now();
            let is_due = self.needs_repaint || due.is_some_and(|due| due <= now);
            let mut wait_until = due.map_or(now + POLL_INTERVAL, |due| due.min(now + POLL_INTERVAL));
            if is_due && let Some(gpu) = gpu {
                if let Err(cause) = self.draw(&gpu) {
                    self.output = None;
                    self.show.lock().lose_device(&gpu, cause);
                    self.waker.wake();
                }
                wait_until = now;
            }
            match requests.recv_deadline(wait_until) {
                Ok(Request::Output(surface)) => self.output = surface,
                Ok(Request::Repaint(size)) => (self.output_size, self.needs_repaint) = (size, true),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    /// Returns when the next frame is due, and the device.
    fn poll(&self) -> (Option<Instant>, Option<Gpu>) {
        let mut show = self.show.lock();
        show.poll();
        if show.has_news && !show.options.is_kiosk {
            self.waker.wake();
        }
        (show.next_frame_due(), show.gpu().cloned())
    }

    fn draw(&mut self, gpu: &Gpu) -> Result<(), Diagnostic> {
        self.needs_repaint = false;
        let output = self
            .output
            .as_mut()
            .filter(|output| output.display.gpu.is(gpu) && !self.output_size.contains(&0));
        let canvas = output.map(|output| output.acquire(self.output_size)).transpose()?.flatten();
        {
            let mut show = self.show.lock();
            gpu.check()?;
            let mut commands = show.record_frame(gpu)?;
            if let Some(canvas) = &canvas {
                canvas.paint(show.picture(), &mut commands);
            }
            show.submit(commands)?;
            if !show.options.is_kiosk {
                self.waker.wake();
            }
        }
        canvas.map_or(Ok(()), |canvas| canvas.present(gpu))
    }
}

impl ShowThread {
    pub fn start(show: Arc<Mutex<Show>>, waker: Waker) -> Self {
        let (requests, received) = unbounded();
        let projector = Projector { show, waker, output: None, output_size: [0; 2], needs_repaint: false };
        let thread =
            std::thread::spawn(move || grimoire_glsl::on_large_stack(move || projector.run(&received)));
        Self { requests, thread }
    }

    /// The new surface is drawn to after the next [`Self::repaint`].
    pub fn set_output(&self, surface: Option<Surface>) {
        _ = self.requests.send(Request::Output(surface.map(Box::new)));
    }

    /// `size` is that of the output window.
    pub fn repaint(&self, size: [u32; 2]) {
        _ = self.requests.send(Request::Repaint(size));
    }

    /// The thread ends by itself only in a panic.
    pub fn has_crashed(&self) -> bool {
        self.thread.is_finished()
    }

    /// Waits for the thread's last frame, but not for a monitor that takes none.
    pub fn stop(self, longest_wait: Duration) {
        drop(self.requests);
        let deadline = Instant::now() + longest_wait;
        while !self.thread.is_finished() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}
