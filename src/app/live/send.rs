//! `--send`: hands the picture to a GStreamer pipeline on another thread. No frame ever waits for the pipeline.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, bounded};
use grimoire_diagnostics::Diagnostic;
use grimoire_media::decode::stream::JoinOnDrop;
use grimoire_media::encode::LivePipeline;

use crate::app::code;
use crate::render::Renderer;
use crate::render::gpu::{Capture, Commands, Readback};

/// A failed pipeline is reopened this often, since servers and virtual cameras come back.
const RETRY_INTERVAL: Duration = Duration::from_secs(3);
/// On closing, a sink that hangs is abandoned after this time.
const TIME_TO_CLOSE: Duration = Duration::from_secs(4);
/// A sink is slow if it drops more than one frame in this many during `JUDGED_TIME`. Any sink drops a few as it starts.
const SLOW_SHARE: u64 = 5;
const JUDGED_TIME: Duration = Duration::from_secs(2);

#[derive(Default)]
struct SendStatus {
    dropped: AtomicU64,
    error: Mutex<Option<grimoire_media::Error>>,
}

/// How many frames had been offered and dropped by some instant.
#[derive(Clone, Copy)]
struct Counts {
    at: Instant,
    offered: u64,
    dropped: u64,
}

/// The window's handle on the sending thread. Dropping the handle lets the sink finish.
pub struct PipelineSender {
    captures: Sender<(Capture, [u32; 2])>,
    _thread: JoinOnDrop,
    shared: Arc<SendStatus>,
    readback: Option<Readback>,
    pub offered: u64,
    offered_at: Option<Instant>,
    /// A monitor may be much faster than the stream, whose pipeline would drop the frames in between.
    least_interval: Duration,
    /// The counts at the time when the sink's speed was last judged.
    judged: Counts,
    is_slow: bool,
}

fn failure(error: &grimoire_media::Error) -> Diagnostic {
    error.to_diagnostic("`--send` cannot send: ")
}

fn run(
    first: LivePipeline,
    reopen: impl Fn() -> grimoire_media::Result<LivePipeline>,
    captures: &Receiver<(Capture, [u32; 2])>,
    shared: &SendStatus,
) {
    let may_retry = !first.writes_files();
    let mut live_pipeline = Ok(first);
    let mut opened_at = Instant::now();
    for (capture, size) in captures {
        // The window reports errors of the device.
        let Ok(picture) = capture.image(true) else { continue };
        if live_pipeline.is_err() && may_retry && opened_at.elapsed() > RETRY_INTERVAL {
            live_pipeline = reopen();
            opened_at = Instant::now();
        }
        let pushed = live_pipeline
            .as_mut()
            .map_err(|cause| cause.clone())
            .and_then(|live_pipeline| live_pipeline.push(picture.into_rgba8(), size));
        if pushed != Ok(true) {
            shared.dropped.fetch_add(1, Ordering::Relaxed);
        }
        // A reopened pipeline may take a while to fail, so the old error stands until the retry interval has passed.
        if pushed.is_err() || opened_at.elapsed() > RETRY_INTERVAL {
            *shared.error.lock().unwrap_or_else(PoisonError::into_inner) = pushed.clone().err();
        }
        if let Err(cause) = pushed {
            live_pipeline = Err(cause);
        }
    }
    if let Ok(live_pipeline) = live_pipeline {
        live_pipeline.finish();
    }
}

impl PipelineSender {
    pub fn start(description: String, rate: f64) -> Result<Self, Diagnostic> {
        let open = move || LivePipeline::new(&description, rate);
        let live_pipeline = open().map_err(|cause| failure(&cause))?;
        let (captures, received) = bounded(2);
        let shared = Arc::<SendStatus>::default();
        let theirs = shared.clone();
        let thread = JoinOnDrop::spawn(TIME_TO_CLOSE, move || run(live_pipeline, open, &received, &theirs));
        Ok(Self {
            captures,
            _thread: thread,
            shared,
            readback: None,
            offered: 0,
            offered_at: None,
            least_interval: Duration::from_secs_f64(0.55 / rate),
            judged: Counts { at: Instant::now(), offered: 0, dropped: 0 },
            is_slow: false,
        })
    }

    /// `size` is the picture's full size, of which the renderer may draw a fraction.
    pub fn offer(
        &mut self,
        renderer: &Renderer,
        size: [u32; 2],
        commands: &mut Commands,
    ) -> Result<(), Diagnostic> {
        if self.offered_at.is_some_and(|earlier| earlier.elapsed() < self.least_interval) {
            return Ok(());
        }
        self.offered_at = Some(Instant::now());
        self.offered += 1;
        if self.captures.is_full() {
            self.shared.dropped.fetch_add(1, Ordering::Relaxed);
            return Ok(());
        }
        let readback = self.readback.get_or_insert_with(|| Readback::new(renderer.gpu()));
        _ = self.captures.try_send((renderer.capture(readback, commands)?, size));
        Ok(())
    }

    pub fn dropped(&self) -> u64 {
        self.shared.dropped.load(Ordering::Relaxed)
    }

    /// The pipeline's current error, or a warning that it is too slow.
    pub fn trouble(&mut self) -> Option<Diagnostic> {
        let Counts { at, offered, dropped } = self.judged;
        if at.elapsed() > JUDGED_TIME {
            self.is_slow = SLOW_SHARE * (self.dropped() - dropped) > self.offered - offered;
            self.judged = Counts { at: Instant::now(), offered: self.offered, dropped: self.dropped() };
        }
        let error = self.shared.error.lock().unwrap_or_else(PoisonError::into_inner).as_ref().map(failure);
        let slowness = || {
            Diagnostic::warning(
                code::SEND_TOO_SLOW,
                "the sink of `--send` cannot keep up, so frames are dropped",
            )
        };
        error.or_else(|| self.is_slow.then(slowness))
    }

    /// Call this when the device has been replaced.
    pub fn forget_device(&mut self) {
        self.readback = None;
    }
}
