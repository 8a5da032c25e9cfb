//! Opens a new device for the window after its device has been lost.
//!
//! While anything still holds the lost device, Direct3D hands that device out again, and so seems to have only its
//! software adapter. The system also takes a while to reset a GPU.

use std::time::{Duration, Instant};

use grimoire_diagnostics::Diagnostic;

use super::display::Surface;
use crate::Result;
use crate::render::code::OTHER_ADAPTER;
use crate::render::gpu::{Gpu, WeakGpu};

/// How long to wait for the lost device to close, and for the same adapter before accepting another.
const USUAL_WAIT: Duration = Duration::from_secs(5);
/// A kiosk waits longer for the same adapter, since nobody is there to move it back.
const KIOSK_WAIT: Duration = Duration::from_secs(30);
const PAUSE_FOR_THREADS: Duration = Duration::from_millis(20);
const PAUSE_FOR_RESET: Duration = Duration::from_millis(500);

pub struct Reopening {
    /// The lost device and its description. `None` for a kiosk that has had no monitor, and so no device, yet.
    lost: Option<(WeakGpu, String)>,
    started: Instant,
    wait_for_same_adapter: Duration,
    pub next_attempt_at: Instant,
}

pub struct Reopened {
    pub surface: Surface,
    /// Warns that the new device is on a different adapter.
    pub warning: Option<Diagnostic>,
}

impl Reopening {
    pub fn after(lost: Option<&Gpu>, is_kiosk: bool) -> Self {
        let now = Instant::now();
        Self {
            lost: lost.map(|gpu| (gpu.weak_gpu(), gpu.description())),
            started: now,
            wait_for_same_adapter: if is_kiosk { KIOSK_WAIT } else { USUAL_WAIT },
            next_attempt_at: now + PAUSE_FOR_THREADS,
        }
    }

    /// Tries to `open` a device. Returns `None` if the caller should try again at `next_attempt_at`.
    pub fn attempt(&mut self, open: impl FnOnce() -> Result<Surface>) -> Option<Result<Reopened>> {
        let now = Instant::now();
        if now < self.next_attempt_at {
            return None;
        }
        if self.lost.as_ref().is_some_and(|(gpu, _)| !gpu.is_closed()) && now - self.started < USUAL_WAIT {
            self.next_attempt_at = now + PAUSE_FOR_THREADS;
            return None;
        }
        let opened = open().map(|surface| self.compare(surface));
        let is_as_before = opened.as_ref().is_ok_and(|reopened| reopened.warning.is_none());
        self.next_attempt_at = Instant::now() + PAUSE_FOR_RESET;
        (is_as_before || now - self.started >= self.wait_for_same_adapter).then_some(opened)
    }

    fn compare(&self, surface: Surface) -> Reopened {
        let adapter = surface.display.gpu.description();
        let warning = self.lost.as_ref().filter(|(_, earlier)| *earlier != adapter).map(|(_, earlier)| {
            Diagnostic::warning(OTHER_ADAPTER, "the adapter did not come back, so another one draws")
                .note(format!("it was {earlier}"))
                .note(format!("it is now {adapter}"))
        });
        Reopened { surface, warning }
    }
}
