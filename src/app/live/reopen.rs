//! Opens a new device for the window after its device has been lost.
//!
//! While anything still holds the lost device, Direct3D hands that device out again, and so seems to have only its
//! software adapter. The system also takes a while to reset a GPU.

use std::sync::Arc;
use std::time::{Duration, Instant};

use grimoire_diagnostics::Diagnostic;
use winit::window::Window;

use super::display::Display;
use crate::Result;
use crate::render::code::OTHER_ADAPTER;
use crate::render::gpu::{AdapterChoice, Gpu, WeakGpu};

/// How long to wait for the same adapter before accepting another.
const WAIT_FOR_SAME_ADAPTER: Duration = Duration::from_secs(5);
const PAUSE_FOR_THREADS: Duration = Duration::from_millis(20);
const PAUSE_FOR_RESET: Duration = Duration::from_millis(500);

pub struct Reopening {
    weak_gpu: WeakGpu,
    earlier_adapter: String,
    deadline: Instant,
    pub next_attempt_at: Instant,
}

pub struct Reopened {
    pub display: Display,
    /// Warns that the new device is on a different adapter.
    pub warning: Option<Diagnostic>,
}

impl Reopening {
    pub fn after(lost: &Gpu) -> Self {
        let now = Instant::now();
        Self {
            weak_gpu: lost.weak_gpu(),
            earlier_adapter: lost.description(),
            deadline: now + WAIT_FOR_SAME_ADAPTER,
            next_attempt_at: now + PAUSE_FOR_THREADS,
        }
    }

    /// Tries to open a device. Returns `None` if the caller should try again at `next_attempt_at`.
    pub fn attempt(&mut self, choice: &AdapterChoice, window: &Arc<Window>) -> Option<Result<Reopened>> {
        let now = Instant::now();
        let is_last_attempt = now >= self.deadline;
        if now < self.next_attempt_at {
            return None;
        }
        if !self.weak_gpu.is_closed() && !is_last_attempt {
            self.next_attempt_at = now + PAUSE_FOR_THREADS;
            return None;
        }
        let opened = Display::open(choice, window).map(|display| self.compare(display));
        let is_as_before = opened.as_ref().is_ok_and(|reopened| reopened.warning.is_none());
        self.next_attempt_at = Instant::now() + PAUSE_FOR_RESET;
        (is_as_before || is_last_attempt).then_some(opened)
    }

    fn compare(&self, display: Display) -> Reopened {
        let adapter = display.gpu.description();
        let warning = (adapter != self.earlier_adapter).then(|| {
            Diagnostic::warning(OTHER_ADAPTER, "the adapter did not come back, so another one draws")
                .note(format!("it was {}", self.earlier_adapter))
                .note(format!("it is now {adapter}"))
        });
        Reopened { display, warning }
    }
}
